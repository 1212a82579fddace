"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..geometry.overlap import overlap
from .body import Body, as_body, rules_agree
from .facets import WHOLE, facets_near
from .grid import Entry
from .joins import PairSink, join
from .ledger import Ledger
from .mirror import Mirror
from .sweeps import Sweeps


@final
class Detection(PairSink):
    def __init__(self, mirror: Mirror, ledger: Ledger, least_depth: float) -> None:
        self.mirror = mirror
        self.ledger = ledger
        self.least_depth = least_depth
        self.colliders: i64 = 0
        self.moved: i64 = 0
        self.candidates: i64 = 0

    def run(self) -> None:
        mirror, ledger = self.mirror, self.ledger
        self.candidates = 0
        mirror.index.tidy()
        ledger.open_frame()
        try:
            join(mirror.index, self)
            if mirror.swept:
                Sweeps(mirror, ledger, self.least_depth).run()
            self._add_bumps()
            ledger.check_total(mirror.frame)
        except BaseException:
            ledger.abandon_frame()
            raise
        ledger.close_frame(mirror.frame)
        ledger.bumps.clear()
        self.colliders = self.moved = 0
        for grid in mirror.index.grids():
            self.colliders += grid.count
            self.moved += min(grid.stirred_count, grid.count)
            grid.calm()
        mirror.lifts.end_frame()
        mirror.frame += 1

    def meet(self, a: Entry, b: Entry, known_to_agree: bool) -> None:
        one, other = as_body(a), as_body(b)
        if one.key < other.key:
            self._test(one, other, known_to_agree)
        else:
            self._test(other, one, known_to_agree)

    def _test(self, a: Body, b: Body, known_to_agree: bool) -> None:
        if a.family == b.family or not (known_to_agree or rules_agree(a, b)):
            return
        self.candidates += 1
        x, y = a.x - b.x, a.y - b.y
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
            if (
                a.grid is not None
                and b.grid is not None
                and a.family != b.family
                and rules_agree(a, b)
            ):
                self.ledger.note_impact(a, WHOLE, b, WHOLE, self.mirror.frame).add_impact(bump)
