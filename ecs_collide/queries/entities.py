"""Questions about particular entities, their children included."""

from __future__ import annotations

import math

from pygame import FRect, Vector2

from .. import checks
from ..components.position import Position
from ..geometry.convex import SENSOR
from ..geometry.forms import Box
from ..geometry.overlap import overlap
from ..geometry.points import NearestPoint, averaged_normal, holds
from ..geometry.tolerances import INFINITY
from ..world.body import Body
from ..world.scenes import Scenes


def _family(scenes: Scenes, entity: object, field: str) -> list[Body]:
    return scenes.synced().mirror.family_bodies(checks.entity_id(entity, field))


def _box_round(bodies: list[Body]) -> Box:
    return Box(
        min([body.x + body.form.left for body in bodies]),
        min([body.y + body.form.top for body in bodies]),
        max([body.x + body.form.right for body in bodies]),
        max([body.y + body.form.bottom for body in bodies]),
        0,
    )


def contains(scenes: Scenes, entity: object, point: object, exact: object) -> bool:
    x, y = checks.pair(point, "point")
    bodies = _family(scenes, entity, "entity")
    if not checks.flag(exact, "exact") and bodies:
        return holds(_box_round(bodies), 0.0, 0.0, x, y, 0)
    return any(holds(body.form, body.x, body.y, x, y, 0) for body in bodies)


def overlaps(scenes: Scenes, a: object, b: object, exact: object) -> bool:
    ones, others = _family(scenes, a, "a"), _family(scenes, b, "b")
    depth = scenes.current().least_depth
    if not checks.flag(exact, "exact") and ones and others:
        return overlap(_box_round(ones), 0.0, 0.0, _box_round(others), depth)
    for one in ones:
        for other in others:
            if one is not other and overlap(
                one.form, one.x - other.x, one.y - other.y, other.form, depth
            ):
                return True
    return False


def world_position(scenes: Scenes, entity: object) -> Position:
    position, lineage = scenes.synced().mirror.locate(checks.entity_id(entity, "entity"))
    x, y, basis = position._x, position._y, position._basis
    if lineage is not None:
        x, y = lineage.to_world(x, y)
        basis = lineage.orient(basis)
    return Position(
        x, y, angle=basis.angle, scale=basis.scale, flip_x=basis.flip_x, flip_y=basis.flip_y
    )


def bounds(scenes: Scenes, entity: object) -> FRect:
    bodies = _family(scenes, entity, "entity")
    if not bodies:
        return FRect(world_position(scenes, entity).xy, (0.0, 0.0))
    box = _box_round(bodies)
    left, width = _single_precision_span(box.left, box.right)
    top, height = _single_precision_span(box.top, box.bottom)
    return FRect(left, top, width, height)


def _single_precision_span(low: float, high: float) -> tuple[float, float]:
    """A start and a size that FRect stores exactly, and whose sum it also does, round a range."""
    spacing = 2.0 ** max(math.frexp(max(abs(low), abs(high), high - low))[1] - 23, -100)
    start = math.floor(low / spacing) * spacing
    return start, math.ceil(high / spacing) * spacing - start


def surface_normal(scenes: Scenes, entity: object, point: object, radius: object) -> Vector2 | None:
    x, y = checks.pair(point, "point")
    reach = checks.size(radius, "radius")
    bodies = _family(scenes, entity, "entity")
    # A ladder does not bend the floor's normal; but something that is all sensor has a surface too.
    for skipped_flags in (SENSOR, 0):
        nearest: Body | None = None
        distance = INFINITY
        for body in bodies:
            search = NearestPoint(x, y, INFINITY, skipped_flags)
            body.form.visit_at(search, body.x, body.y)
            if search.distance < distance:
                nearest, distance = body, search.distance
        if nearest is not None:
            return Vector2(
                averaged_normal(nearest.form, nearest.x, nearest.y, x, y, reach, skipped_flags)
            )
    return None
