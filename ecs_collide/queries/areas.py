"""Which entities are at a point, in an area, or nearest."""

from __future__ import annotations

from numbers import Real
from typing import Any, Final

from pygame import Vector2

from .. import checks
from ..broadphase.hash_grid import Entry
from ..colliders.collider import as_collider, sort_by_key
from ..forms.form import Box, Form
from ..geometry.scalars import Bounds
from ..geometry.tolerances import HORIZON, INFINITY
from ..narrowphase.overlap import overlap_except
from ..narrowphase.point import NearestPoint, contains_point
from ..placing import placed_form
from ..results import Nearest
from ..world import CollisionWorld
from ..worlds import Worlds
from .query_filter import QueryFilter

_FIRST_RADIUS: Final = 16.0


def at_point(
    worlds: Worlds, point: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    x, y = checks.pair(point, "point")
    query_filter = QueryFilter(layers, ignore, sensors)
    skipped = query_filter.skipped_flags
    entities: list[int] = []
    for entry in _near(worlds.synced(), (x, y, x, y), query_filter):
        collider = as_collider(entry)
        is_inside = contains_point(collider.form, collider.x, collider.y, x, y, skipped)
        if is_inside and query_filter.accepts(collider):
            entities.append(collider.entity())
    return _each_once(entities)


def _near(world: CollisionWorld, box: Bounds, query_filter: QueryFilter) -> list[Entry]:
    near: list[Entry] = []
    world.query_box(box, query_filter.layers, near)
    return near


def box_form(rect: object) -> Form | None:
    """A rectangle argument as a form at the origin; None if it has no area."""
    x, y, width, height = checks.rectangle(rect, "rect", True)
    box = Box(min(x, x + width), min(y, y + height), max(x, x + width), max(y, y + height), 0)
    return box if width != 0.0 and height != 0.0 else None


def in_rect(
    worlds: Worlds, rect: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    form = box_form(rect)
    return _overlapping(worlds.synced(), form, 0.0, 0.0, QueryFilter(layers, ignore, sensors))


def in_shape(
    worlds: Worlds, shape: object, at: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    form, x, y = placed_form(shape, at, "shape", "at")
    return _overlapping(worlds.synced(), form, x, y, QueryFilter(layers, ignore, sensors))


def _overlapping(
    world: CollisionWorld, form: Form | None, x: float, y: float, query_filter: QueryFilter
) -> list[int]:
    if form is None:
        return []
    box = x + form.left, y + form.top, x + form.right, y + form.bottom
    depth, skipped = world.least_depth, query_filter.skipped_flags
    near = [as_collider(entry) for entry in _near(world, box, query_filter)]
    entities: list[int] = [
        one.entity()
        for one in near
        if query_filter.accepts(one)
        and overlap_except(form, x - one.x, y - one.y, one.form, depth, skipped)
    ]
    return _each_once(entities)


def _each_once(entities: list[int]) -> list[int]:
    return sorted(set(entities)) if len(entities) > 1 else entities


def nearest(
    worlds: Worlds, point: object, limit: object, layers: object, ignore: object, sensors: object
) -> Nearest | None:
    found = nearest_all(worlds, point, 1, limit, layers, ignore, sensors)
    return found[0] if found else None


def checked_max_distance(value: object) -> float:
    # numpy's narrower floats are not instances of float, and an int may be too large for one.
    if isinstance(value, (float, Real)) and not isinstance(value, int):
        number: Any = value
        if float(number) == INFINITY:
            return INFINITY
    return checks.size(value, "max_distance")


def nearest_all(
    worlds: Worlds,
    point: object,
    count: object,
    max_distance: object,
    layers: object,
    ignore: object,
    sensors: object,
) -> list[Nearest]:
    x, y = checks.pair(point, "point")
    wanted = checks.whole(count, "count")
    if wanted < 0:
        raise ValueError(f"count must not be negative, not {wanted}")
    farthest = checked_max_distance(max_distance)
    query_filter = QueryFilter(layers, ignore, sensors)
    world = worlds.synced()
    radius = _FIRST_RADIUS
    while True:
        found = _all_within(world, x, y, min(radius, farthest), query_filter, wanted)
        if len(found) >= wanted or radius >= farthest:
            break
        # Once it has to look at everything, more rounds only repeat the work.
        radius *= 4.0 if radius < 1e4 else 4096.0
        radius = INFINITY if radius > HORIZON else radius
    ranked = sorted([(search.distance, entity) for entity, search in found.items()])[:wanted]
    return [Nearest(entity, Vector2(found[entity].point()), gap) for gap, entity in ranked]


def _all_within(
    world: CollisionWorld, x: float, y: float, radius: float, query_filter: QueryFilter, count: int
) -> dict[int, NearestPoint]:
    """If only one is wanted, each that is found draws the radius in."""
    near = _near(world, (x - radius, y - radius, x + radius, y + radius), query_filter)
    sort_by_key(near)
    found: dict[int, NearestPoint] = {}
    for entry in near:
        collider = as_collider(entry)
        if query_filter.accepts(collider):
            search = NearestPoint(x, y, radius, query_filter.skipped_flags)
            collider.form.visit_at(search, collider.x, collider.y)
            earlier = found.get(collider.entity())
            to_beat = INFINITY if earlier is None else earlier.distance
            to_beat = radius if count == 1 and found else to_beat
            if search.distance <= radius and search.distance < to_beat:
                found[collider.entity()] = search
                radius = search.distance if count == 1 else radius
    return found
