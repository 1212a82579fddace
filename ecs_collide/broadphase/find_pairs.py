"""Finding the pairs of boxes that may touch, of which at least one has stirred."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from .broad_phase import BroadPhase
from .hash_grid import HashGrid
from .proxies import MOVED
from .slots import IN_USE, NOWHERE
from .small_vs_large import CELLS, SmallSetTable, shaded_cells
from .sweep_and_prune import MOST_SLOTS, STRIP_SWEEP

# The fixed cost of sorting into strips is that of about this many searches.
_SEARCHES_PER_SWEEP: Final = 100
# In boxes looked at: filing one box under its cell, and setting up a shadow.
_FILING_COST: Final = 5.0
_SHADOW_COST: Final = 500.0


class PairSink:
    def __init__(self) -> None:
        # False while the pairs that come still need their layer rules checked.
        self.layers_checked = True

    def meet(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> None:
        """Take a pair. Its boxes may only be close, and on rare occasions it comes twice."""
        raise NotImplementedError


def join(broad_phase: BroadPhase, sink: PairSink) -> None:
    groups = broad_phase.groups
    for i in range(len(groups)):
        one = groups[i]
        for j in range(i, len(groups)):
            other = groups[j]
            if not one.pairs_with(other.layer, other.collides_with, other.static):
                continue
            sink.layers_checked = not (one.mixed or other.mixed)
            for k in range(len(one.grids)):
                if one is other:
                    _join_within(one.grids[k], sink)
                for m in range(k + 1 if one is other else 0, len(other.grids)):
                    _join_across(one.grids[k], other.grids[m], sink)


def _join_within(grid: HashGrid, sink: PairSink) -> None:
    busy = grid.moved_count > (grid.used >> 3) + _SEARCHES_PER_SWEEP
    if busy and grid.used <= MOST_SLOTS and STRIP_SWEEP.load(grid):
        _join_by_strips(grid, sink)
        return
    for n in range(grid.moved_count):
        proxy = i64(grid.moved[n])
        for i in range(_search_round(grid, proxy, grid)):
            other = i64(grid.found[i])
            if other > proxy or not grid.has(other, MOVED):
                sink.meet(grid, proxy, grid, other)


def _join_by_strips(grid: HashGrid, sink: PairSink) -> None:
    sweep = STRIP_SWEEP
    while (count := sweep.next_batch()) > 0:
        for i in range(count):
            proxy, other = sweep.pair(i)
            if (grid.marks[proxy] | grid.marks[other]) & MOVED:
                sink.meet(grid, proxy, grid, other)


def _join_across(one: HashGrid, other: HashGrid, sink: PairSink) -> None:
    """By whichever of three ways is cheapest."""
    if one.moved_count == 0 and other.moved_count == 0:
        return
    crowd, few = (one, other) if one.used > other.used else (other, one)
    from_few = crowd.search_cost(few.widest, few.tallest) + 4.0
    from_crowd = few.search_cost(crowd.widest, crowd.tallest) + 4.0
    stirred_only = from_few * float(few.moved_count) + from_crowd * float(crowd.moved_count)
    all_of_few = from_few * float(few.used) + _FILING_COST * float(crowd.unhashed_count)
    listings = shaded_cells(crowd, few)
    # The largest of the few is the only size known, and most are smaller.
    by_shadow = _SHADOW_COST + listings * 0.25 + (1.0 + listings / float(CELLS)) * float(crowd.used)
    by_searching = min(stirred_only, all_of_few)
    if by_shadow < by_searching and _join_by_shadow(crowd, few, sink, i64(by_searching)):
        return
    if all_of_few < stirred_only:
        for proxy in range(few.used):
            _search_from(few, proxy, crowd, sink)
    else:
        _search_from_stirred(crowd, few, False, sink)
        _search_from_stirred(few, crowd, True, sink)


def _join_by_shadow(crowd: HashGrid, few: HashGrid, sink: PairSink, budget: i64) -> bool:
    """Gives up past the budget: things at regular distances can all share one cell of it."""
    shadow = SmallSetTable(crowd, few)
    listings, nexts, slots = shadow.first_listings(), shadow.nexts, shadow.slots
    marks, few_marks = crowd.marks, few.marks
    for proxy in range(crowd.used):
        listing = i64(listings[proxy])
        while listing != NOWHERE:
            other = i64(slots[listing])
            if marks[proxy] & IN_USE and (marks[proxy] | few_marks[other]) & MOVED:
                sink.meet(crowd, proxy, few, other)
            listing = i64(nexts[listing])
            budget -= 1
        if budget < 0:
            return False
    return True


def _search_from_stirred(
    source: HashGrid, target: HashGrid, only_still: bool, sink: PairSink
) -> None:
    for n in range(source.moved_count):
        proxy = i64(source.moved[n])
        for i in range(_search_round(source, proxy, target)):
            other = i64(target.found[i])
            if not (only_still and target.has(other, MOVED)):
                sink.meet(source, proxy, target, other)


def _search_from(source: HashGrid, proxy: i64, target: HashGrid, sink: PairSink) -> None:
    for i in range(_search_round(source, proxy, target)):
        other = i64(target.found[i])
        if (source.marks[proxy] | target.marks[other]) & MOVED:
            sink.meet(source, proxy, target, other)


def _search_round(source: HashGrid, proxy: i64, target: HashGrid) -> i64:
    return target.search(source.box(proxy)) if source.has(proxy, IN_USE) else 0
