"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.overlap import cores_within, is_within, overlap
from ..geometry.scalars import Bounds
from .body import Body, as_body, may_pair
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
        mirror.leavers.end_frame()

    def meet(self, grid: Grid, slot: i64, other_grid: Grid, other: i64) -> None:
        self.candidates += 1
        marks, other_marks = grid.marks[slot], other_grid.marks[other]
        shared_marks = marks & other_marks
        if not (shared_marks & PLAIN and self.known_to_agree):
            if boxes_touch(grid.box(slot), other_grid.box(other)):
                self._test(as_body(grid.entry(slot)), as_body(other_grid.entry(other)))
            return
        if shared_marks & ROUND:
            x, y, radius = grid.circle(slot)
            other_x, other_y, other_radius = other_grid.circle(other)
            reach = radius + other_radius - self.least_depth
            if not is_within(abs(x - other_x), abs(y - other_y), reach):
                return
        else:
            x, y = grid.place(slot)
            other_x, other_y = other_grid.place(other)
            core, radius = _core(grid, slot)
            other_core, other_radius = _core(other_grid, other)
            reach = radius + other_radius - self.least_depth
            if not cores_within(core, x - other_x, y - other_y, other_core, reach):
                return
        # Most pairs go on from the last frame, and then the bodies need not be looked at.
        key, other_key = grid.keys[slot], other_grid.keys[other]
        pair = self.ledger.table.find(min(key, other_key), WHOLE, max(key, other_key), WHOLE)
        if pair is None or not pair.overlaps or (marks | other_marks) & REMADE:
            self._test(as_body(grid.entry(slot)), as_body(other_grid.entry(other)))
        elif key < other_key:
            pair.overlap_again(self.ledger.stamp, (x, y), (other_x, other_y))
        else:
            pair.overlap_again(self.ledger.stamp, (other_x, other_y), (x, y))

    def _test(self, a: Body, b: Body) -> None:
        if a.family == b.family or not (self.known_to_agree or may_pair(a, b)):
            return
        if b.key < a.key:
            a, b = b, a
        a_x, a_y = a.place()
        b_x, b_y = b.place()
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


def _core(grid: Grid, slot: i64) -> tuple[Bounds, float]:
    """A PLAIN slot as an upright box and a radius."""
    extent = grid.extent(slot)
    return ((0.0, 0.0, 0.0, 0.0), extent[2]) if grid.has(slot, ROUND) else (extent, 0.0)
