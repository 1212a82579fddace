"""Finding candidate pairs: boxes that may touch, of which at least one has moved.

Each pair of grids is joined by whichever strategy is estimated to be cheapest. Costs are counted in
boxes looked at.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from .broad_phase import BroadPhase
from .candidates import BATCH, Candidates, PairCallback, unpacked
from .hash_grid import REHASH_COST, HashGrid
from .layers import rules_pair
from .proxies import IN_USE, MOVED, NO_PROXY
from .small_vs_large import SmallSetTable, table_cost
from .sweep_and_prune import SweepAndPrune

# Sweep and prune pays once an eighth of a grid has moved, and this many proxies more.
_FEWEST_FOR_SWEEP: Final = 16
# The cost of setting up any search.
_SEARCH_COST: Final = 4.0


@final
class Tally:
    """How often each strategy has run or given up, so that tests can tell that all are reached."""

    def __init__(self) -> None:
        self.searches_from_moved: i64 = 0
        self.searches_from_small: i64 = 0
        self.sweeps: i64 = 0
        self.sweeps_given_up: i64 = 0
        self.tables: i64 = 0
        self.tables_given_up: i64 = 0


@final
class PairFinder:
    """Keeps its buffers from frame to frame."""

    def __init__(self) -> None:
        self.sweep: Final = SweepAndPrune()
        self.tally: Final = Tally()
        self.buffer = vec[i64]([0] * BATCH)

    def find_pairs(self, broad_phase: BroadPhase, callback: PairCallback) -> None:
        groups = broad_phase.groups
        for i in range(len(groups)):
            one = groups[i]
            for j in range(i, len(groups)):
                other = groups[j]
                if not rules_pair(one.rules(), other.rules()):
                    continue
                callback.layers_checked = not (one.is_mixed or other.is_mixed)
                for k in range(len(one.grids)):
                    if one is other:
                        self._join(one.grids[k], one.grids[k], callback)
                    for m in range(k + 1 if one is other else 0, len(other.grids)):
                        self._join(one.grids[k], other.grids[m], callback)

    def _join(self, one: HashGrid, other: HashGrid, callback: PairCallback) -> None:
        if one.moved_count == 0 and other.moved_count == 0:
            return
        large, small = (one, other) if one.used > other.used else (other, one)
        out = Candidates(callback, large, small, self.buffer)
        if large is small:
            self._within(large, out)
        else:
            self._across(large, small, out)
        out.flush()

    def _within(self, grid: HashGrid, out: Candidates) -> None:
        if grid.moved_count > (grid.used >> 3) + _FEWEST_FOR_SWEEP and not grid.has_spines:
            if self.sweep.load(grid):
                self.tally.sweeps += 1
                _pairs_by_sweep(self.sweep, grid, out)
                return
            self.tally.sweeps_given_up += 1
        for n in range(grid.moved_count):
            proxy = i64(grid.moved[n])
            for i in range(_search_round(grid, proxy, grid)):
                other = i64(grid.found[i])
                # Two that have both moved find each other: once is enough.
                if other > proxy or not grid.has(other, MOVED):
                    out.add(proxy, other)

    def _across(self, large: HashGrid, small: HashGrid, out: Candidates) -> None:
        each_small, each_large = _search_cost(small, large), _search_cost(large, small)
        from_moved = each_small * float(small.moved_count) + each_large * float(large.moved_count)
        from_small = each_small * float(small.used) + float(REHASH_COST * large.unhashed_count)
        from_small = min(from_small, float(small.used * large.used))
        by_searching = min(from_moved, from_small)
        if table_cost(large, small) < by_searching:
            if _pairs_by_table(large, small, out, i64(by_searching)):
                self.tally.tables += 1
                return
            self.tally.tables_given_up += 1
        if from_small < from_moved:
            self.tally.searches_from_small += 1
            _search_from_small(large, small, out)
        else:
            self.tally.searches_from_moved += 1
            _search_from_moved(large, small, out)


def _pairs_by_sweep(sweep: SweepAndPrune, grid: HashGrid, out: Candidates) -> None:
    pairs, flags = sweep.pairs, grid.flags
    while (count := sweep.next_batch()) > 0:
        kept: i64 = 0
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            pairs[kept] = pairs[i]
            kept += i64((flags[proxy] | flags[other]) & MOVED != 0)
        out.callback.on_candidates(grid, grid, pairs, kept)


def _pairs_by_table(large: HashGrid, small: HashGrid, out: Candidates, budget: i64) -> bool:
    """Gives up past the budget: things at regular distances can all share one cell of the table."""
    table = SmallSetTable(large, small)
    links, nexts, proxies = table.first_links(), table.nexts, table.proxies
    flags, small_flags = large.flags, small.flags
    for proxy in range(large.used):
        link = i64(links[proxy])
        while link != NO_PROXY:
            other = i64(proxies[link])
            if flags[proxy] & IN_USE and (flags[proxy] | small_flags[other]) & MOVED:
                out.add(proxy, other)
            link = i64(nexts[link])
            budget -= 1
        if budget < 0:
            return False
    return True


def _search_from_moved(large: HashGrid, small: HashGrid, out: Candidates) -> None:
    for n in range(large.moved_count):
        proxy = i64(large.moved[n])
        for i in range(_search_round(large, proxy, small)):
            out.add(proxy, i64(small.found[i]))
    for n in range(small.moved_count):
        other = i64(small.moved[n])
        for i in range(_search_round(small, other, large)):
            proxy = i64(large.found[i])
            if not large.has(proxy, MOVED):
                out.add(proxy, other)


def _search_from_small(large: HashGrid, small: HashGrid, out: Candidates) -> None:
    """For many movers on one map. It takes a tenth off the frame of 2,000 balls."""
    for other in range(small.used):
        for i in range(_search_round(small, other, large)):
            proxy = i64(large.found[i])
            if (large.flags[proxy] | small.flags[other]) & MOVED:
                out.add(proxy, other)


def _search_round(source: HashGrid, proxy: i64, target: HashGrid) -> i64:
    if not source.has(proxy, IN_USE):
        return 0
    if source.has_spines and not target.has_spines:
        x, y = source.place(proxy)
        return target.search_along(source.spines[proxy], x, y)
    return target.search(source.box(proxy))


def _search_cost(source: HashGrid, target: HashGrid) -> float:
    """Of one `_search_round`, for the largest box of the source."""
    width, height, windows = source.widest, source.tallest, 1.0
    if source.has_spines and not target.has_spines:
        windows = float(target.stretches_for(max(width, height)))
    return (target.search_cost(width / windows, height / windows) + _SEARCH_COST) * windows
