"""What swept shapes ran into since the last frame."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..geometry.cast import FirstTouch
from ..geometry.forms import Form
from ..geometry.overlap import leads
from ..geometry.path import GRAZING, Path
from ..geometry.tolerances import EPSILON, INFINITY
from ..results import Contact
from .body import Body, as_body, may_pair
from .facets import facets_near
from .grid import Entry
from .index import Index, Stratum
from .ledger import Ledger
from .mirror import Mirror
from .slots import FILLED
from .touch import Touch
from .tracing import Tracer, trace


@final
class _Trail(Entry):
    """Stands in an index for the whole area that a body moved through."""

    def __init__(self, body: Body) -> None:
        super().__init__()
        self.body = body


@final
class _Passed(Tracer):
    def __init__(self, path: Path, form: Form) -> None:
        super().__init__(path, form.left, form.top, form.right, form.bottom)
        self.bodies: dict[Body, None] = {}

    def cross(self, entry: Entry) -> None:
        self.bodies[as_body(entry)] = None


@final
class Sweeps:
    """Still things are found along each path, and moving things by the trails they left."""

    def __init__(self, mirror: Mirror, ledger: Ledger, least_depth: float) -> None:
        self.mirror = mirror
        self.ledger = ledger
        self.slop = EPSILON if least_depth > 0.0 else GRAZING
        self.trails = Index(None)

    def run(self) -> None:
        self._lay_trails()
        for body in self.mirror.placer.swept:
            travelled = self._has_travelled(body)
            self.mirror.placer.swept[body] = body.path_start() if travelled else None
            if travelled:
                self._sweep_past_the_still(body)
            self._sweep_across_trails(body, travelled)
        # Grids and their entries refer to each other: spare the garbage collector.
        for grid in self.trails.grids():
            grid.entries.clear()

    def _has_travelled(self, body: Body) -> bool:
        start_x, start_y = body.path_start()
        return start_x != body.x or start_y != body.y

    def _swept_box(self, body: Body) -> tuple[float, float, float, float]:
        start_x, start_y = body.path_start()
        form = body.form
        return (
            min(start_x, body.x) + form.left,
            min(start_y, body.y) + form.top,
            max(start_x, body.x) + form.right,
            max(start_y, body.y) + form.bottom,
        )

    def _lay_trails(self) -> None:
        for stratum in self.mirror.index.strata:
            if not self._is_wanted(stratum):
                continue
            for grid in stratum.grids:
                for i in range(grid.stirred_count):
                    slot = i64(grid.stirred[i])
                    if grid.has(slot, FILLED):
                        self._lay_trail(as_body(grid.entry(slot)))

    def _is_wanted(self, stratum: Stratum) -> bool:
        for body in self.mirror.placer.swept:
            if _pairs_with(body, stratum):
                return True
        return False

    def _lay_trail(self, body: Body) -> None:
        if self._has_travelled(body):
            shape = body.shape
            left, top, right, bottom = self._swept_box(body)
            trail, size = _Trail(body), max(right - left, bottom - top)
            self.trails.file(trail, 0, shape._layer, shape._collides_with, shape._static, size)
            assert trail.grid is not None
            trail.grid.put(i64(trail.slot), 0.0, 0.0, (left, top, right, bottom))

    def _sweep_past_the_still(self, body: Body) -> None:
        start_x, start_y = body.path_start()
        path = Path(start_x, start_y, body.x - start_x, body.y - start_y, 0.0)
        passed = _Passed(path, body.form)
        for stratum in self.mirror.index.strata:
            if _pairs_with(body, stratum):
                for grid in stratum.grids:
                    trace(grid, passed, path.length)
        for other in passed.bodies:
            if not self._has_travelled(other):
                self._sweep(body, other)

    def _sweep_across_trails(self, body: Body, travelled: bool) -> None:
        swept_box = self._swept_box(body)
        for stratum in self.trails.strata:
            if not _pairs_with(body, stratum):
                continue
            for grid in stratum.grids:
                for i in range(grid.search(swept_box)):
                    trail = grid.entry(i64(grid.found[i]))
                    assert isinstance(trail, _Trail)
                    other = trail.body
                    # Another swept body finds this one on its own turn; once is enough.
                    if not other.shape._swept or (travelled and body.key < other.key):
                        self._sweep(body, other)

    def _sweep(self, one: Body, other: Body) -> None:
        if not may_pair(one, other):
            return
        mover, fixed = (other, one) if leads(other.form, one.form) else (one, other)
        mover_x, mover_y = mover.path_start()
        fixed_x, fixed_y = fixed.path_start()
        x, y = mover_x - fixed_x, mover_y - fixed_y
        move_x, move_y = (mover.x - fixed.x) - x, (mover.y - fixed.y) - y
        if move_x == 0.0 and move_y == 0.0:
            return
        path = Path(x, y, move_x, move_y, self.slop)
        for mover_facet, mover_form in facets_near(mover, fixed.form, -x, -y, -move_x, -move_y):
            for fixed_facet, fixed_form in facets_near(fixed, mover_form, x, y, move_x, move_y):
                self._sweep_facets(
                    mover, mover_facet, mover_form, fixed, fixed_facet, fixed_form, path
                )

    def _sweep_facets(
        self,
        mover: Body,
        mover_facet: i64,
        mover_form: Form,
        fixed: Body,
        fixed_facet: i64,
        fixed_form: Form,
        path: Path,
    ) -> None:
        a, facet_a, b, facet_b = mover, mover_facet, fixed, fixed_facet
        if b.key < a.key:
            a, facet_a, b, facet_b = b, facet_b, a, facet_a
        touch = FirstTouch(mover_form, path, 0)
        touch.honours_one_way = False
        # Coming out of what it was in last frame is no new hit.
        touch.leaves_start = self.ledger.met_last_frame(a, facet_a, b, facet_b)
        if not touch.against(fixed_form, 0.0, 0.0, INFINITY):
            return
        time = touch.distance / path.length
        start_x, start_y = fixed.path_start()
        fixed_x = start_x + (fixed.x - start_x) * time
        fixed_y = start_y + (fixed.y - start_y) * time
        x, y = path.at(touch.distance)
        contact = Contact(
            touch.normal_x, touch.normal_y, 0.0, fixed_x + touch.point_x, fixed_y + touch.point_y
        )
        pair = self.ledger.note(a, facet_a, b, facet_b)
        pair.time = time
        pair.add_impact(
            Touch(
                mover.key,
                mover_form,
                fixed_x + x,
                fixed_y + y,
                fixed_form,
                fixed_x,
                fixed_y,
                contact,
            )
        )


def _pairs_with(body: Body, stratum: Stratum) -> bool:
    shape = body.shape
    return stratum.pairs_with(shape._layer, shape._collides_with, shape._static)
