"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.overlap import cores_within, is_within, overlap
from ..geometry.scalars import Bounds
from .body import KIND_BITS, Body, as_body, may_pair
from .facets import WHOLE, facets_near
from .grid import Grid
from .joins import PairSink, join
from .ledger import Ledger
from .mirror import Mirror
from .slots import PLAIN, REMADE, ROUND, boxes_touch
from .sweeps import Sweeps


@final
class Detection(PairSink):
    def __init__(self, mirror: Mirror, ledger: Ledger, least_depth: float) -> None:
        super().__init__()
        self.mirror: Final = mirror
        self.ledger: Final = ledger
        self.least_depth = least_depth
        self.colliders: i64 = 0
        self.moved: i64 = 0
        self.candidates: i64 = 0

    def run(self) -> None:
        mirror, ledger = self.mirror, self.ledger
        self.candidates = 0
        ledger.open_frame()
        try:
            join(mirror.index, self)
            if mirror.placer.swept:
                Sweeps(mirror, ledger, self.least_depth).run()
            self._add_bumps()
            ledger.check_total()
        except BaseException:
            ledger.abandon_frame()
            raise
        ledger.close_frame()
        ledger.bumps.clear()
        self.colliders = self.moved = 0
        for grid in mirror.index.grids():
            self.colliders += grid.count
            self.moved += min(grid.stirred_count, grid.count)
            grid.calm()
        mirror.placer.lifts.end_frame()

    def meet(self, grid: Grid, slot: i64, other_grid: Grid, other: i64) -> None:
        self.candidates += 1
        shared_marks = grid.marks[slot] & other_grid.marks[other]
        if not (shared_marks & PLAIN and self.known_to_agree):
            if boxes_touch(grid.box(slot), other_grid.box(other)):
                self._test(as_body(grid.entry(slot)), as_body(other_grid.entry(other)))
            return
        if shared_marks & ROUND:
            x, y, radius = grid.circle(slot)
            other_x, other_y, other_radius = other_grid.circle(other)
            reach = radius + other_radius - self.least_depth
            overlaps = is_within(abs(x - other_x), abs(y - other_y), reach)
        else:
            overlaps = _plainly_overlap(grid, slot, other_grid, other, self.least_depth)
        if overlaps:
            if grid.keys[slot] < other_grid.keys[other]:
                self._note_plain_overlap(grid, slot, other_grid, other)
            else:
                self._note_plain_overlap(other_grid, other, grid, slot)

    def _note_plain_overlap(self, grid_a: Grid, slot_a: i64, grid_b: Grid, slot_b: i64) -> None:
        """Most pairs go on from the last frame, and then the bodies need not be looked at."""
        ledger = self.ledger
        key_a, key_b = grid_a.keys[slot_a], grid_b.keys[slot_b]
        pair = ledger.table.find(key_a, WHOLE, key_b, WHOLE)
        remade = grid_a.has(slot_a, REMADE) or grid_b.has(slot_b, REMADE)
        if pair is not None and pair.overlaps and not remade:
            pair.overlap_again(ledger.stamp, grid_a.place(slot_a), grid_b.place(slot_b))
        elif key_a >> KIND_BITS != key_b >> KIND_BITS:
            a, b = as_body(grid_a.entry(slot_a)), as_body(grid_b.entry(slot_b))
            ledger.note(a, WHOLE, b, WHOLE).set_overlap(a.form, b.form)

    def _test(self, a: Body, b: Body) -> None:
        if a.family == b.family or not (self.known_to_agree or may_pair(a, b)):
            return
        if b.key < a.key:
            a, b = b, a
        (a_x, a_y), (b_x, b_y) = a.place(), b.place()
        x, y = a_x - b_x, a_y - b_y
        if not (a.has_sensor_tiles or b.has_sensor_tiles):
            if overlap(a.form, x, y, b.form, self.least_depth):
                self.ledger.note(a, WHOLE, b, WHOLE).set_overlap(a.form, b.form)
            return
        for facet_a, form_a in facets_near(a, b.form, -x, -y, 0.0, 0.0):
            for facet_b, form_b in facets_near(b, form_a, x, y, 0.0, 0.0):
                if overlap(form_a, x, y, form_b, self.least_depth):
                    self.ledger.note(a, facet_a, b, facet_b).set_overlap(form_a, form_b)

    def _add_bumps(self) -> None:
        for bump in self.ledger.bumps.waiting:
            a, b = bump.mover, bump.other
            if b.key < a.key:
                a, b = b, a
            if a.grid is not None and b.grid is not None and may_pair(a, b):
                self.ledger.note_impact(a, WHOLE, b, WHOLE).add_impact(bump)


def _plainly_overlap(one: Grid, a: i64, other: Grid, b: i64, depth: float) -> bool:
    """What `overlap` does for boxes and circles, from their records alone."""
    (a_x, a_y), (b_x, b_y) = one.place(a), other.place(b)
    (a_core, a_radius), (b_core, b_radius) = _core(one, a), _core(other, b)
    return cores_within(a_core, a_x - b_x, a_y - b_y, b_core, a_radius + b_radius - depth)


def _core(grid: Grid, slot: i64) -> tuple[Bounds, float]:
    extent = grid.extent(slot)
    return ((0.0, 0.0, 0.0, 0.0), extent[2]) if grid.has(slot, ROUND) else (extent, 0.0)
