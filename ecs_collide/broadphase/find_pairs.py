"""Finding candidate pairs: boxes that may touch, of which at least one has moved."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..geometry.ray import Ray
from ..geometry.tolerances import NOISE
from .broad_phase import BroadPhase
from .chains import Walk
from .hash_grid import HASH_COST, HashGrid
from .layers import rules_pair
from .proxies import IN_USE, INDEX
from .ray_traversal import entries_along

# About so many boxes look in step, and so many candidates are handed on at once.
_BATCH: Final = 1024


def packed(one: i64, other: i64) -> i64:
    """Two indices in one number."""
    return one << 32 | other


def unpacked(pair: i64) -> tuple[i64, i64]:
    return pair >> 32 & INDEX, pair & INDEX


class PairFinder:
    def __init__(self) -> None:
        self.walk: Final = Walk()

    def on_candidates(self, grid: HashGrid, other: HashGrid, pairs: vec[i64], count: i64) -> None:
        """Take packed pairs. They may both be still, may come twice, and may be one proxy twice."""
        raise NotImplementedError

    def find_pairs(self, broad_phase: BroadPhase) -> None:
        groups = broad_phase.groups
        for i in range(len(groups)):
            one = groups[i]
            for j in range(i, len(groups)):
                other = groups[j]
                if not rules_pair(one.rules(), other.rules()):
                    continue
                for k in range(len(one.grids)):
                    if one is other:
                        self._within(one.grids[k])
                    for m in range(k + 1 if one is other else 0, len(other.grids)):
                        self._across(one.grids[k], other.grids[m])

    def _within(self, grid: HashGrid) -> None:
        """If many have moved, all are taken out, and each seeks just before it is put back."""
        if grid.count < 2:
            return
        if 3 * grid.moved_count < grid.used or grid.has_spines:
            self._seek(grid, grid.moved_count, grid)
            return
        grid.unhash_all()
        self.walk.begin(grid)
        for first in range(0, grid.used, _BATCH):
            self.walk.add_and_link(grid.chains, grid, first, min(first + _BATCH, grid.used))
            self._follow(grid, grid)
        grid.chains.credit = grid.used

    def _across(self, one: HashGrid, other: HashGrid) -> None:
        """Those that have moved seek in the other grid, or else all of the smaller grid do."""
        if one.moved_count == 0 and other.moved_count == 0:
            return
        large, small = (one, other) if one.used > other.used else (other, one)
        for_still = _cost(small, large) * float(small.used - small.moved_count)
        for_still += float(min(HASH_COST, small.used) * large.stale_count)
        for_moved = (_cost(large, small) + float(HASH_COST)) * float(large.moved_count)
        if small.used == small.moved_count or for_still < for_moved:
            self._seek(small, small.used, large)
        else:
            self._seek(large, large.moved_count, small)
            self._seek(small, small.moved_count, large)

    def _seek(self, source: HashGrid, count: i64, grid: HashGrid) -> None:
        """The seekers are all of the source's proxies, or else those in its move buffer."""
        walk, chains, flags, moved = self.walk, grid.chains, source.flags, source.moved
        is_few = count * grid.used <= HASH_COST * grid.stale_count
        is_batched = not (is_few or source.has_spines)
        if is_batched:
            grid.rehash()
        walk.begin(source)
        for i in range(count):
            proxy = i if count == source.used else i64(moved[i])
            if not flags[proxy] & IN_USE:
                continue
            if not (is_batched and walk.add(chains, proxy, source.box(proxy))):
                self._seek_alone(source, proxy, grid)
            elif walk.waiting > _BATCH:
                self._follow(source, grid)
        self._follow(source, grid)

    def _follow(self, source: HashGrid, grid: HashGrid) -> None:
        walk = self.walk
        while walk.waiting > 0:
            walk.follow(grid.chains, grid.kins, _BATCH)
            count, walk.count = walk.count, 0
            self.on_candidates(source, grid, walk.found, count)

    def _seek_alone(self, source: HashGrid, proxy: i64, grid: HashGrid) -> None:
        box, kin = source.box(proxy), source.kins[proxy]
        spine = source.entry(proxy).spine if source.has_spines else None
        if spine is None:
            count, found = grid.scan(box, kin), grid.found
        else:
            x, y = source.place(proxy)
            line, grow = spine.line, spine.radius + (abs(x) + abs(y)) * NOISE
            ray = Ray(x + line.x, y + line.y, line.dx * line.length, line.dy * line.length, 0.0)
            near = entries_along(grid, ray, (-grow, -grow, grow, grow), kin)
            count, found = len(near), vec[i64]([entry.proxy for entry in near])
        for i in range(count):
            found[i] = packed(proxy, found[i])
        self.on_candidates(source, grid, found, count)


def _cost(source: HashGrid, grid: HashGrid) -> float:
    """Of one search for the largest box of the source."""
    if grid.has_spines:
        # Their boxes may all cover it, wherever it is.
        return float(grid.used)
    if source.has_spines:
        return grid.search_cost(source.widest + source.tallest, 0.0)
    return grid.search_cost(source.widest, source.tallest)
