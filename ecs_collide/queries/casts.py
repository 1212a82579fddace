"""Rays and cast shapes against a world."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from .. import checks
from ..geometry.cast import POINT, FirstTouch
from ..geometry.forms import Form
from ..geometry.path import GRAZING, Path
from ..geometry.tiles import tiles_of
from ..geometry.tolerances import EPSILON
from ..placing import placed_form
from ..results import Cast, Contact
from ..world.body import Body, as_body
from ..world.grid import Entry
from ..world.scenes import Scenes
from ..world.tracing import Tracer, trace, trace_to_first
from .sieve import Sieve


@mypyc_attr(acyclic=True)
class _Caster(Tracer):
    def __init__(self, form: Form, path: Path, sieve: Sieve) -> None:
        super().__init__(path, form.left, form.top, form.right, form.bottom)
        self.sieve = sieve
        self.touch = FirstTouch(form, path, sieve.skipped_flags)

    def touches(self, body: Body) -> bool:
        x, y = body.place()
        return self.sieve.admits(body) and self.touch.against(body.form, x, y, self.limit)

    def result(self, body: Body) -> Cast:
        touch, path = self.touch, self.path
        contact = Contact(touch.normal_x, touch.normal_y, 0.0, touch.point_x, touch.point_y)
        time = touch.distance / path.length if path.length > 0.0 else 0.0
        cell: tuple[int, int] | None = None
        if tiles_of(body.form) is not None:
            cell = (touch.touched_column, touch.touched_row)
        return Cast(body.entity(), body.shape, contact, time, touch.distance, cell)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _First(_Caster):
    def __init__(self, form: Form, path: Path, sieve: Sieve) -> None:
        super().__init__(form, path, sieve)
        self.first: Cast | None = None
        self.first_key: i64 = 0
        self.first_at_corner = False

    def cross(self, entry: Entry) -> None:
        body = as_body(entry)
        if self.touches(body) and self._beats_first(body):
            self.first = self.result(body)
            self.first_key = body.key
            self.first_at_corner = self._at_corner()
            self.limit = self.touch.distance

    def _at_corner(self) -> bool:
        return self.touch.at_corner and self.touch.form is not POINT

    def _beats_first(self, body: Body) -> bool:
        if self.touch.distance != self.limit:
            return self.touch.distance < self.limit
        # Where two colliders meet, the one that is hit on its face has the true normal.
        if self._at_corner() != self.first_at_corner:
            return self.first_at_corner
        return body.key < self.first_key


@final
class _All(_Caster):
    def __init__(self, form: Form, path: Path, sieve: Sieve) -> None:
        super().__init__(form, path, sieve)
        self.casts: dict[int, Cast] = {}

    def cross(self, entry: Entry) -> None:
        body = as_body(entry)
        if body.key not in self.casts and self.touches(body):
            self.casts[body.key] = self.result(body)

    def nearest_first(self) -> list[Cast]:
        by_entity: dict[int, Cast] = {}
        for _, key in sorted([(cast.distance, key) for key, cast in self.casts.items()]):
            by_entity.setdefault(self.casts[key].entity, self.casts[key])
        return list(by_entity.values())


def _ray(start: object, end: object) -> Path:
    x, y = checks.pair(start, "start")
    end_x, end_y = checks.pair(end, "end")
    return Path(x, y, end_x - x, end_y - y, GRAZING)


def raycast(
    scenes: Scenes, start: object, end: object, layers: object, ignore: object, sensors: object
) -> Cast | None:
    return _first(scenes, POINT, _ray(start, end), Sieve(layers, ignore, sensors))


def raycast_all(
    scenes: Scenes, start: object, end: object, layers: object, ignore: object, sensors: object
) -> list[Cast]:
    caster = _All(POINT, _ray(start, end), Sieve(layers, ignore, sensors))
    for stratum in scenes.synced().mirror.index.strata:
        if stratum.layer & caster.sieve.layers:
            for grid in stratum.grids:
                trace(grid, caster, caster.path.length)
    return caster.nearest_first()


def shapecast(
    scenes: Scenes,
    shape: object,
    at: object,
    motion: object,
    layers: object,
    ignore: object,
    sensors: object,
) -> Cast | None:
    form, x, y = placed_form(shape, at, "shape", "at")
    move_x, move_y = checks.pair(motion, "motion")
    sieve = Sieve(layers, ignore, sensors)
    return (
        None if form is None else _first(scenes, form, Path(x, y, move_x, move_y, EPSILON), sieve)
    )


def _first(scenes: Scenes, form: Form, path: Path, sieve: Sieve) -> Cast | None:
    caster = _First(form, path, sieve)
    trace_to_first(scenes.synced().mirror.index, caster, sieve.layers)
    return caster.first
