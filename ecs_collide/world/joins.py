"""Finding the pairs of boxes that touch, of which at least one has stirred."""

from __future__ import annotations

from mypy_extensions import i64

from .grid import Entry, Grid
from .index import Index


class PairSink:
    def meet(self, a: Entry, b: Entry, known_to_agree: bool) -> None:
        """Take a pair, once. Unless `known_to_agree`, their layer rules are still to be checked."""
        raise NotImplementedError


def join(index: Index, sink: PairSink) -> None:
    strata = index.strata
    for i in range(len(strata)):
        one = strata[i]
        for j in range(i, len(strata)):
            other = strata[j]
            if not one.pairs_with(other.layer, other.collides_with, other.static):
                continue
            known_to_agree = not (one.mixed or other.mixed)
            for k in range(len(one.grids)):
                grid = one.grids[k]
                if one is other:
                    _join_within(grid, sink, known_to_agree)
                for other_grid in other.grids[k + 1 if one is other else 0 :]:
                    _join_across(grid, other_grid, sink, known_to_agree)


def _join_within(grid: Grid, sink: PairSink, known_to_agree: bool) -> None:
    if grid.stirred_count * 2 > grid.slots():
        for slot in range(grid.slots()):
            if grid.is_filled(slot):
                for i in range(grid.search_onward(slot)):
                    other = i64(grid.found[i])
                    if grid.is_stirred[slot] or grid.is_stirred[other]:
                        sink.meet(grid.entry(slot), grid.entry(other), known_to_agree)
        return
    for n in range(grid.stirred_count):
        slot = i64(grid.stirred[n])
        for i in range(_search_round(grid, slot, grid)):
            other = i64(grid.found[i])
            if other > slot or not grid.is_stirred[other]:
                sink.meet(grid.entry(slot), grid.entry(other), known_to_agree)


def _join_across(one: Grid, other: Grid, sink: PairSink, known_to_agree: bool) -> None:
    """Whichever is cheapest: all of one side searches, or only the stirred of both sides do."""
    from_one = other.search_cost(one.widest, one.tallest) + 4.0
    from_other = one.search_cost(other.widest, other.tallest) + 4.0
    all_of_one = from_one * float(one.slots())
    all_of_other = from_other * float(other.slots())
    stirred_only = from_one * float(one.stirred_count) + from_other * float(other.stirred_count)
    if stirred_only <= min(all_of_one, all_of_other):
        _search_from_stirred(one, other, False, sink, known_to_agree)
        _search_from_stirred(other, one, True, sink, known_to_agree)
    elif all_of_one <= all_of_other:
        _search_from_all(one, other, sink, known_to_agree)
    else:
        _search_from_all(other, one, sink, known_to_agree)


def _search_from_stirred(
    source: Grid, target: Grid, only_still: bool, sink: PairSink, known_to_agree: bool
) -> None:
    for n in range(source.stirred_count):
        slot = i64(source.stirred[n])
        for i in range(_search_round(source, slot, target)):
            other = i64(target.found[i])
            if not (only_still and target.is_stirred[other]):
                sink.meet(source.entry(slot), target.entry(other), known_to_agree)


def _search_from_all(source: Grid, target: Grid, sink: PairSink, known_to_agree: bool) -> None:
    for slot in range(source.slots()):
        for i in range(_search_round(source, slot, target)):
            other = i64(target.found[i])
            if source.is_stirred[slot] or target.is_stirred[other]:
                sink.meet(source.entry(slot), target.entry(other), known_to_agree)


def _search_round(source: Grid, slot: i64, target: Grid) -> i64:
    if not source.is_filled(slot):
        return 0
    return target.search(
        source.lefts[slot], source.tops[slot], source.rights[slot], source.bottoms[slot]
    )
