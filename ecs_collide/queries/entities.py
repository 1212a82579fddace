"""Questions about particular entities, their children included."""

from __future__ import annotations

import math

from pygame import FRect, Vector2

from .. import checks
from ..colliders.collider import Collider
from ..components.position import Position
from ..forms.form import Box
from ..geometry.convex import SENSOR
from ..geometry.tolerances import INFINITY
from ..narrowphase.distance import nearest_points
from ..narrowphase.overlap import overlap
from ..narrowphase.point import NearestPoint, averaged_normal, contains_point
from ..results import Gap
from ..worlds import Worlds


def _family(worlds: Worlds, entity: object, field: str) -> list[Collider]:
    return worlds.synced().family_colliders(checks.entity_id(entity, field))


def _box_round(colliders: list[Collider]) -> Box:
    return Box(
        min([collider.x + collider.form.left for collider in colliders]),
        min([collider.y + collider.form.top for collider in colliders]),
        max([collider.x + collider.form.right for collider in colliders]),
        max([collider.y + collider.form.bottom for collider in colliders]),
        0,
    )


def contains(worlds: Worlds, entity: object, point: object, exact: object) -> bool:
    x, y = checks.pair(point, "point")
    colliders = _family(worlds, entity, "entity")
    if not checks.flag(exact, "exact") and colliders:
        return contains_point(_box_round(colliders), 0.0, 0.0, x, y, 0)
    return any(
        contains_point(collider.form, collider.x, collider.y, x, y, 0) for collider in colliders
    )


def overlaps(worlds: Worlds, a: object, b: object, exact: object) -> bool:
    ones, others = _family(worlds, a, "a"), _family(worlds, b, "b")
    depth = worlds.current().least_depth
    if not checks.flag(exact, "exact") and ones and others:
        return overlap(_box_round(ones), 0.0, 0.0, _box_round(others), depth)
    for one in ones:
        for other in others:
            if one is not other and overlap(
                one.form, one.x - other.x, one.y - other.y, other.form, depth
            ):
                return True
    return False


def distance(worlds: Worlds, a: object, b: object) -> Gap | None:
    ones, others = _family(worlds, a, "a"), _family(worlds, b, "b")
    best: Gap | None = None
    limit = INFINITY
    for one in ones:
        for other in others:
            x, y = other.place()
            gap, a_x, a_y, b_x, b_y = nearest_points(
                one.form, one.x - x, one.y - y, other.form, limit
            )
            if gap < limit:
                limit = gap
                best = Gap(gap, Vector2(x + a_x, y + a_y), Vector2(x + b_x, y + b_y))
    return best


def world_position(worlds: Worlds, entity: object) -> Position:
    position, parents = worlds.synced().locate(checks.entity_id(entity, "entity"))
    x, y, basis = position._x, position._y, position._basis
    if parents is not None:
        x, y = parents.to_world(x, y)
        basis = parents.orient(basis)
    return Position(
        x, y, angle=basis.angle, scale=basis.scale, flip_x=basis.flip_x, flip_y=basis.flip_y
    )


def bounds(worlds: Worlds, entity: object) -> FRect:
    colliders = _family(worlds, entity, "entity")
    if not colliders:
        return FRect(world_position(worlds, entity).xy, (0.0, 0.0))
    box = _box_round(colliders)
    left, width = _single_precision_span(box.left, box.right)
    top, height = _single_precision_span(box.top, box.bottom)
    return FRect(left, top, width, height)


def _single_precision_span(low: float, high: float) -> tuple[float, float]:
    """A start and a size that FRect stores exactly, and whose sum it also does, round a range."""
    spacing = math.ldexp(1.0, max(math.frexp(max(abs(low), abs(high), high - low))[1] - 23, -100))
    start = math.floor(low / spacing) * spacing
    return start, math.ceil(high / spacing) * spacing - start


def surface_normal(worlds: Worlds, entity: object, point: object, radius: object) -> Vector2 | None:
    x, y = checks.pair(point, "point")
    within = checks.size(radius, "radius")
    colliders = _family(worlds, entity, "entity")
    # A ladder does not bend the floor's normal; but something that is all sensor has a surface too.
    for skipped_flags in (SENSOR, 0):
        nearest: Collider | None = None
        distance = INFINITY
        for collider in colliders:
            search = NearestPoint(x, y, INFINITY, skipped_flags)
            collider.form.visit_at(search, collider.x, collider.y)
            if search.distance < distance:
                nearest, distance = collider, search.distance
        if nearest is not None:
            return Vector2(
                averaged_normal(nearest.form, nearest.x, nearest.y, x, y, within, skipped_flags)
            )
    return None
