"""Rays and cast shapes against a world."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from .. import checks
from ..broadphase.hash_grid import Entry
from ..broadphase.ray_traversal import RayCallback
from ..colliders.collider import Collider, as_collider
from ..forms.form import Form
from ..forms.tiles import tiles_of
from ..geometry.ray import Ray, grazing_ray
from ..geometry.tolerances import EPSILON
from ..narrowphase.shape_cast import POINT, ShapeCast
from ..placing import placed_form
from ..results import Cast, Contact
from ..worlds import Worlds
from .query_filter import QueryFilter


@mypyc_attr(acyclic=True)
class _Caster(RayCallback):
    def __init__(self, form: Form, path: Ray, query_filter: QueryFilter) -> None:
        super().__init__(path, form.left, form.top, form.right, form.bottom)
        self.query_filter = query_filter
        self.touch = ShapeCast(form, path, query_filter.skipped_flags)

    def touches(self, collider: Collider) -> bool:
        x, y = collider.place()
        return self.query_filter.accepts(collider) and self.touch.run(
            collider.form, x, y, self.limit
        )

    def result(self, collider: Collider) -> Cast:
        touch, path = self.touch, self.ray
        contact = Contact(touch.normal_x, touch.normal_y, 0.0, touch.point_x, touch.point_y)
        time = touch.distance / path.length if path.length > 0.0 else 0.0
        cell: tuple[int, int] | None = None
        if tiles_of(collider.form) is not None:
            cell = (touch.touched_column, touch.touched_row)
        return Cast(
            collider.entity(),
            collider.shape,
            contact,
            time,
            touch.distance,
            cell,
            touch.touched_part,
        )


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _First(_Caster):
    def __init__(self, form: Form, path: Ray, query_filter: QueryFilter) -> None:
        super().__init__(form, path, query_filter)
        self.first: Cast | None = None
        self.first_key: i64 = 0
        self.first_at_corner = False

    def on_proxy(self, entry: Entry) -> None:
        collider = as_collider(entry)
        if self.touches(collider) and self._beats_first(collider):
            self.first = self.result(collider)
            self.first_key = collider.key
            self.first_at_corner = self._at_corner()
            self.limit = self.touch.distance

    def _at_corner(self) -> bool:
        return self.touch.at_corner and self.touch.form is not POINT

    def _beats_first(self, collider: Collider) -> bool:
        if self.touch.distance != self.limit:
            return self.touch.distance < self.limit
        # Where two colliders meet, the one that is hit on its face has the true normal.
        if self._at_corner() != self.first_at_corner:
            return self.first_at_corner
        return collider.key < self.first_key


@final
class _All(_Caster):
    def __init__(self, form: Form, path: Ray, query_filter: QueryFilter) -> None:
        super().__init__(form, path, query_filter)
        self.casts: dict[int, Cast] = {}

    def on_proxy(self, entry: Entry) -> None:
        collider = as_collider(entry)
        if collider.key not in self.casts and self.touches(collider):
            self.casts[collider.key] = self.result(collider)

    def nearest_first(self) -> list[Cast]:
        by_entity: dict[int, Cast] = {}
        for _, key in sorted([(cast.distance, key) for key, cast in self.casts.items()]):
            by_entity.setdefault(self.casts[key].entity, self.casts[key])
        return list(by_entity.values())


def _ray(start: object, end: object) -> Ray:
    x, y = checks.pair(start, "start")
    end_x, end_y = checks.pair(end, "end")
    return grazing_ray(x, y, end_x - x, end_y - y)


def raycast(
    worlds: Worlds, start: object, end: object, layers: object, ignore: object, sensors: object
) -> Cast | None:
    return _first(worlds, POINT, _ray(start, end), QueryFilter(layers, ignore, sensors))


def raycast_all(
    worlds: Worlds, start: object, end: object, layers: object, ignore: object, sensors: object
) -> list[Cast]:
    caster = _All(POINT, _ray(start, end), QueryFilter(layers, ignore, sensors))
    worlds.synced().trace(caster, caster.query_filter.layers, False)
    return caster.nearest_first()


def shapecast(
    worlds: Worlds,
    shape: object,
    at: object,
    motion: object,
    layers: object,
    ignore: object,
    sensors: object,
) -> Cast | None:
    form, x, y = placed_form(shape, at, "shape", "at")
    move_x, move_y = checks.pair(motion, "motion")
    query_filter = QueryFilter(layers, ignore, sensors)
    return (
        None
        if form is None
        else _first(worlds, form, Ray(x, y, move_x, move_y, EPSILON), query_filter)
    )


def _first(worlds: Worlds, form: Form, path: Ray, query_filter: QueryFilter) -> Cast | None:
    caster = _First(form, path, query_filter)
    worlds.synced().trace(caster, query_filter.layers, True)
    return caster.first
