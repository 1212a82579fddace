"""Finding the pairs of boxes that may touch, of which at least one has stirred."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..components.spots import STIRRED
from .grid import Grid
from .index import Index
from .slots import FILLED
from .strips import MOST_SLOTS, STRIP_SWEEP

# The fixed cost of sorting into strips is that of about this many searches.
_SEARCHES_PER_SWEEP: Final = 100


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
    """Whichever is cheapest: all of one side searches, or only the stirred of both sides do."""
    from_one = other.search_cost(one.widest, one.tallest) + 4.0
    from_other = one.search_cost(other.widest, other.tallest) + 4.0
    all_of_one = from_one * float(one.used)
    all_of_other = from_other * float(other.used)
    stirred_only = from_one * float(one.stirred_count) + from_other * float(other.stirred_count)
    if stirred_only <= min(all_of_one, all_of_other):
        _search_from_stirred(one, other, False, sink)
        _search_from_stirred(other, one, True, sink)
    elif all_of_one <= all_of_other:
        _search_from_all(one, other, sink)
    else:
        _search_from_all(other, one, sink)


def _search_from_stirred(source: Grid, target: Grid, only_still: bool, sink: PairSink) -> None:
    for n in range(source.stirred_count):
        slot = i64(source.stirred[n])
        for i in range(_search_round(source, slot, target)):
            other = i64(target.found[i])
            if not (only_still and target.has(other, STIRRED)):
                sink.meet(source, slot, target, other)


def _search_from_all(source: Grid, target: Grid, sink: PairSink) -> None:
    for slot in range(source.used):
        for i in range(_search_round(source, slot, target)):
            other = i64(target.found[i])
            if source.has(slot, STIRRED) or target.has(other, STIRRED):
                sink.meet(source, slot, target, other)


def _search_round(source: Grid, slot: i64, target: Grid) -> i64:
    return target.search(source.box(slot)) if source.has(slot, FILLED) else 0
