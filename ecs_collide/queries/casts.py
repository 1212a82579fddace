"""Rays and cast shapes against a world."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from .. import checks
from ..broadphase.hash_grid import Entry
from ..broadphase.proxies import NO_KIN
from ..broadphase.ray_traversal import RayCallback
from ..colliders.collider import Collider, as_collider, sort_by_key
from ..forms.form import Form
from ..forms.tiles import basis_of, tiles_of
from ..geometry.convex import ONE_WAY
from ..geometry.ray import Ray, grazing_ray
from ..geometry.scalars import Bounds
from ..geometry.tolerances import EPSILON, SLOP
from ..narrowphase.coverage import Cell, cover
from ..narrowphase.shape_cast import POINT, CastTargets, PlacedForm, ShapeCast
from ..placing import placed_form
from ..results import Cast, Contact
from ..world import CollisionWorld
from ..worlds import Worlds
from .query_filter import QueryFilter

_MOST_WEIGHED: Final = 1024.0


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Accepted(CastTargets):
    """The colliders of a world that pass a filter."""

    def __init__(self, world: CollisionWorld, query_filter: QueryFilter) -> None:
        self.world, self.query_filter = world, query_filter

    def forms_in(self, box: Bounds) -> list[PlacedForm]:
        near: list[Entry] = []
        self.world.query_box(box, self.query_filter.layers, near)
        sort_by_key(near)
        colliders = [as_collider(entry) for entry in near]
        return [(one.form, one.x, one.y) for one in colliders if self.query_filter.accepts(one)]


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Touch:
    """What a ShapeCast found on one collider, kept while the cast goes on to others."""

    def __init__(self, cast: ShapeCast, collider: Collider) -> None:
        self.collider, self.distance = collider, cast.distance
        self.contact = Contact(cast.normal_x, cast.normal_y, 0.0, cast.point_x, cast.point_y)
        self.column, self.row, self.part = cast.touched_column, cast.touched_row, cast.touched_part
        self.yields = cast.yields_to_neighbour
        # A ray has no breadth, so it neither catches on a corner nor covers anything.
        self.at_corner = cast.at_corner and cast.form is not POINT
        self.is_tied = cast.is_tied and cast.form is not POINT
        self.starts_inside = cast.starts_inside
        self.met_one_way = cast.touched_flags & ONE_WAY != 0

    def rank(self) -> tuple[float, int]:
        return self.distance, self.collider.key

    def beats(self, other: _Touch) -> bool:
        """For two in one place. The collider that is hit on its face has the true normal."""
        if self.starts_inside != other.starts_inside:
            return self.starts_inside
        if self.yields != other.yields:
            return other.yields
        if self.at_corner != other.at_corner:
            return other.at_corner
        return self.rank() < other.rank()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Caster(RayCallback):
    def __init__(self, form: Form, ray: Ray, query_filter: QueryFilter, wants_all: bool) -> None:
        super().__init__(ray, (form.left, form.top, form.right, form.bottom), NO_KIN)
        self.query_filter, self.wants_all = query_filter, wants_all
        self.cast = ShapeCast(form, ray, query_filter.skipped_flags)
        self.found: list[_Touch] = []

    def run(self, world: CollisionWorld) -> list[_Touch]:
        self.cast.targets = _Accepted(world, self.query_filter)
        self.trace_through(world.broad_phase, self.query_filter.layers)
        return self.found

    def on_proxy(self, entry: Entry) -> None:
        collider, cast = as_collider(entry), self.cast
        x, y = collider.place()
        if not self.query_filter.accepts(collider):
            return
        if cast.run(collider.form, x, y, self.limit) and cast.distance <= self.limit:
            self.found.append(_Touch(cast, collider))
            self.limit = self.limit if self.wants_all else min(cast.distance + SLOP, self.limit)

    def first(self, world: CollisionWorld) -> Cast | None:
        """Touches within SLOP of the nearest are tied. The winner must not depend on order."""
        best: _Touch | None = None
        for touch in self.run(world):
            if touch.distance <= self.limit and (best is None or touch.beats(best)):
                best = touch
        return None if best is None else self.result(best)

    def result(self, touch: _Touch) -> Cast:
        collider, contact, distance = touch.collider, touch.contact, touch.distance
        cell: Cell | None = None if tiles_of(collider.form) is None else (touch.column, touch.row)
        form, part = self.cast.form, touch.part
        # Cells and parts that stop a shape together are weighed as they are for a Hit.
        if touch.is_tied and not (touch.starts_inside and _spans_many(form, collider)):
            x, y = self.ray.at(distance)
            normal = None if touch.starts_inside else (contact._normal_x, contact._normal_y)
            skipped = self.cast.skipped_flags | (0 if touch.met_one_way else ONE_WAY)
            covered = cover(form, x - collider.x, y - collider.y, collider.form, normal, skipped)
            if covered.parts:
                cell, part = covered.main_cell(), covered.main_part()
        time = distance / self.ray.length if self.ray.length > 0.0 else 0.0
        return Cast(collider.entity(), collider.shape, contact, time, distance, cell, part)


def _spans_many(form: Form, collider: Collider) -> bool:
    """Whether a form could cover too many of a map's cells to weigh them all."""
    tiles, scale = tiles_of(collider.form), basis_of(collider.form).scale
    if tiles is None:
        return False
    cell_area = tiles.cell_width * scale * tiles.cell_height * scale
    return (form.right - form.left) * (form.bottom - form.top) > cell_area * _MOST_WEIGHED


def _ray(start: object, end: object) -> Ray:
    x, y = checks.pair(start, "start")
    end_x, end_y = checks.pair(end, "end")
    return grazing_ray(x, y, end_x - x, end_y - y)


def raycast(
    worlds: Worlds, start: object, end: object, layers: object, ignore: object, sensors: object
) -> Cast | None:
    caster = _Caster(POINT, _ray(start, end), QueryFilter(layers, ignore, sensors), False)
    return caster.first(worlds.synced())


def raycast_all(
    worlds: Worlds, start: object, end: object, layers: object, ignore: object, sensors: object
) -> list[Cast]:
    caster = _Caster(POINT, _ray(start, end), QueryFilter(layers, ignore, sensors), True)
    by_entity: dict[int, _Touch] = {}
    for touch in sorted(caster.run(worlds.synced()), key=_Touch.rank):
        by_entity.setdefault(touch.collider.entity(), touch)
    return [caster.result(touch) for touch in by_entity.values()]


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
    ray, query_filter = Ray(x, y, move_x, move_y, EPSILON), QueryFilter(layers, ignore, sensors)
    return None if form is None else _Caster(form, ray, query_filter, False).first(worlds.synced())
