"""Finding the pairs of boxes that may touch, of which at least one has stirred."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..components.spots import STIRRED
from .grid import Grid
from .index import Index
from .shadow import CELLS, Shadow, shaded_cells
from .slots import FILLED, NOWHERE
from .strips import MOST_SLOTS, STRIP_SWEEP

# The fixed cost of sorting into strips is that of about this many searches.
_SEARCHES_PER_SWEEP: Final = 100
# In boxes looked at: filing one box under its cell, and setting up a shadow.
_FILING_COST: Final = 5.0
_SHADOW_COST: Final = 500.0


class PairSink:
    def __init__(self) -> None:
        # False while the pairs that come still need their layer rules checked.
        self.known_to_agree = True

    def meet(self, grid: Grid, slot: i64, other_grid: Grid, other: i64) -> None:
        """Take a pair. Its boxes may only be close, and on rare occasions it comes twice."""
        raise NotImplementedError


def join(index: Index, sink: PairSink) -> None:
    strata = index.strata
    for i in range(len(strata)):
        one = strata[i]
        for j in range(i, len(strata)):
            other = strata[j]
            if not one.pairs_with(other.layer, other.collides_with, other.static):
                continue
            sink.known_to_agree = not (one.mixed or other.mixed)
            for k in range(len(one.grids)):
                if one is other:
                    _join_within(one.grids[k], sink)
                for m in range(k + 1 if one is other else 0, len(other.grids)):
                    _join_across(one.grids[k], other.grids[m], sink)


def _join_within(grid: Grid, sink: PairSink) -> None:
    busy = grid.stirred_count > (grid.used >> 3) + _SEARCHES_PER_SWEEP
    if busy and grid.used <= MOST_SLOTS and STRIP_SWEEP.load(grid):
        _join_by_strips(grid, sink)
        return
    for n in range(grid.stirred_count):
        slot = i64(grid.stirred[n])
        for i in range(_search_round(grid, slot, grid)):
            other = i64(grid.found[i])
            if other > slot or not grid.has(other, STIRRED):
                sink.meet(grid, slot, grid, other)


def _join_by_strips(grid: Grid, sink: PairSink) -> None:
    sweep = STRIP_SWEEP
    while (count := sweep.next_batch()) > 0:
        for i in range(count):
            slot, other = sweep.pair(i)
            if (grid.marks[slot] | grid.marks[other]) & STIRRED:
                sink.meet(grid, slot, grid, other)


def _join_across(one: Grid, other: Grid, sink: PairSink) -> None:
    """By whichever of three ways is cheapest."""
    if one.stirred_count == 0 and other.stirred_count == 0:
        return
    crowd, few = (one, other) if one.used > other.used else (other, one)
    from_few = crowd.search_cost(few.widest, few.tallest) + 4.0
    from_crowd = few.search_cost(crowd.widest, crowd.tallest) + 4.0
    stirred_only = from_few * float(few.stirred_count) + from_crowd * float(crowd.stirred_count)
    all_of_few = from_few * float(few.used) + _FILING_COST * float(crowd.adrift_count)
    listings = shaded_cells(crowd, few)
    # The largest of the few is the only size known, and most are smaller.
    by_shadow = _SHADOW_COST + listings * 0.25 + (1.0 + listings / float(CELLS)) * float(crowd.used)
    by_searching = min(stirred_only, all_of_few)
    if by_shadow < by_searching and _join_by_shadow(crowd, few, sink, i64(by_searching)):
        return
    if all_of_few < stirred_only:
        for slot in range(few.used):
            _search_from(few, slot, crowd, sink)
    else:
        _search_from_stirred(crowd, few, False, sink)
        _search_from_stirred(few, crowd, True, sink)


def _join_by_shadow(crowd: Grid, few: Grid, sink: PairSink, budget: i64) -> bool:
    """Gives up past the budget: things at regular distances can all share one cell of it."""
    shadow = Shadow(crowd, few)
    listings, nexts, slots = shadow.first_listings(), shadow.nexts, shadow.slots
    marks, few_marks = crowd.marks, few.marks
    for slot in range(crowd.used):
        listing = i64(listings[slot])
        while listing != NOWHERE:
            other = i64(slots[listing])
            if marks[slot] & FILLED and (marks[slot] | few_marks[other]) & STIRRED:
                sink.meet(crowd, slot, few, other)
            listing = i64(nexts[listing])
            budget -= 1
        if budget < 0:
            return False
    return True


def _search_from_stirred(source: Grid, target: Grid, only_still: bool, sink: PairSink) -> None:
    for n in range(source.stirred_count):
        slot = i64(source.stirred[n])
        for i in range(_search_round(source, slot, target)):
            other = i64(target.found[i])
            if not (only_still and target.has(other, STIRRED)):
                sink.meet(source, slot, target, other)


def _search_from(source: Grid, slot: i64, target: Grid, sink: PairSink) -> None:
    for i in range(_search_round(source, slot, target)):
        other = i64(target.found[i])
        if (source.marks[slot] | target.marks[other]) & STIRRED:
            sink.meet(source, slot, target, other)


def _search_round(source: Grid, slot: i64, target: Grid) -> i64:
    return target.search(source.box(slot)) if source.has(slot, FILLED) else 0
