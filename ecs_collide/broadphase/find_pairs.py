"""Finding candidate pairs: boxes that may touch, of which at least one has moved.

Each pair of grids is joined by whichever strategy is estimated to be cheapest. Costs are counted in
boxes looked at.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from .broad_phase import BroadPhase
from .hash_grid import REHASH_COST, HashGrid
from .layers import rules_pair
from .proxies import IN_USE, MOVED, NO_PROXY
from .small_vs_large import SmallSetTable, table_cost
from .sweep_and_prune import SweepAndPrune

# Sweep and prune pays once an eighth of a grid has moved, and this many proxies more.
_FEWEST_FOR_SWEEP: Final = 100
# The cost of setting up any search.
_SEARCH_COST: Final = 4.0


class PairCallback:
    def __init__(self) -> None:
        # False while the pairs that come still need their layer rules checked.
        self.layers_checked = True

    def on_candidate(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> None:
        """Take a pair. Its boxes may only be close, and on rare occasions it comes twice."""
        raise NotImplementedError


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
                        self._within(one.grids[k], callback)
                    for m in range(k + 1 if one is other else 0, len(other.grids)):
                        self._across(one.grids[k], other.grids[m], callback)

    def _within(self, grid: HashGrid, callback: PairCallback) -> None:
        if grid.moved_count > (grid.used >> 3) + _FEWEST_FOR_SWEEP and not grid.has_spines:
            if self.sweep.load(grid):
                self.tally.sweeps += 1
                _pairs_by_sweep(self.sweep, grid, callback)
                return
            self.tally.sweeps_given_up += 1
        for n in range(grid.moved_count):
            proxy = i64(grid.moved[n])
            for i in range(_search_round(grid, proxy, grid)):
                other = i64(grid.found[i])
                # Two that have both moved find each other: once is enough.
                if other > proxy or not grid.has(other, MOVED):
                    callback.on_candidate(grid, proxy, grid, other)

    def _across(self, one: HashGrid, other: HashGrid, callback: PairCallback) -> None:
        if one.moved_count == 0 and other.moved_count == 0:
            return
        large, small = (one, other) if one.used > other.used else (other, one)
        each_small, each_large = _search_cost(small, large), _search_cost(large, small)
        from_moved = each_small * float(small.moved_count) + each_large * float(large.moved_count)
        from_small = each_small * float(small.used) + float(REHASH_COST * large.unhashed_count)
        from_small = min(from_small, float(small.used * large.used))
        by_searching = min(from_moved, from_small)
        if table_cost(large, small) < by_searching:
            if _pairs_by_table(large, small, callback, i64(by_searching)):
                self.tally.tables += 1
                return
            self.tally.tables_given_up += 1
        if from_small < from_moved:
            self.tally.searches_from_small += 1
            _search_from_all(small, large, callback)
        else:
            self.tally.searches_from_moved += 1
            _search_from_moved(large, small, False, callback)
            _search_from_moved(small, large, True, callback)


def _pairs_by_sweep(sweep: SweepAndPrune, grid: HashGrid, callback: PairCallback) -> None:
    while (count := sweep.next_batch()) > 0:
        for i in range(count):
            proxy, other = sweep.pair(i)
            if (grid.flags[proxy] | grid.flags[other]) & MOVED:
                callback.on_candidate(grid, proxy, grid, other)


def _pairs_by_table(large: HashGrid, small: HashGrid, callback: PairCallback, budget: i64) -> bool:
    """Gives up past the budget: things at regular distances can all share one cell of the table."""
    table = SmallSetTable(large, small)
    links, nexts, proxies = table.first_links(), table.nexts, table.proxies
    flags, small_flags = large.flags, small.flags
    for proxy in range(large.used):
        link = i64(links[proxy])
        while link != NO_PROXY:
            other = i64(proxies[link])
            if flags[proxy] & IN_USE and (flags[proxy] | small_flags[other]) & MOVED:
                callback.on_candidate(large, proxy, small, other)
            link = i64(nexts[link])
            budget -= 1
        if budget < 0:
            return False
    return True


def _search_from_moved(
    source: HashGrid, target: HashGrid, only_still: bool, callback: PairCallback
) -> None:
    for n in range(source.moved_count):
        proxy = i64(source.moved[n])
        for i in range(_search_round(source, proxy, target)):
            other = i64(target.found[i])
            if not (only_still and target.has(other, MOVED)):
                callback.on_candidate(source, proxy, target, other)


def _search_from_all(source: HashGrid, target: HashGrid, callback: PairCallback) -> None:
    for proxy in range(source.used):
        for i in range(_search_round(source, proxy, target)):
            other = i64(target.found[i])
            if (source.flags[proxy] | target.flags[other]) & MOVED:
                callback.on_candidate(source, proxy, target, other)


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
