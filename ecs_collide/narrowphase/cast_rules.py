"""What stops a moving piece. Rays, shape casts, swept shapes and movers all ask here.

A piece that moves against a fixed one is a ray against their Minkowski difference. These rules add
what the pair alone cannot say: which side of a one-way piece is solid, and which edges are hidden.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..forms.form import Form
from ..geometry.convex import SENSOR, Convex
from ..geometry.ray import INSIDE, Ray, miss
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, SLOP
from .normal_cones import cone_at, is_corner
from .point import NearestPoint

# What a piece does to a cast that starts inside it.
STOPS_AT_START: Final = 0
LETS_PASS: Final = 1
# It may be left or slid along, but not entered further. This is the movers' rule.
STOPS_IF_DEEPER: Final = 2

# How far outside an edge to look for a neighbour: well clear of every tolerance.
JUST_OUTSIDE: Final = 16.0 * EPSILON


def cast_piece(
    ray: Ray, difference: Convex, fixed: Convex, one_way: bool, start_rule: i64
) -> tuple[float, float, float]:
    """The distance and normal at which `fixed` stops a piece, as from `Ray.cast`."""
    distance, normal_x, normal_y = ray.cast(difference)
    if distance == INSIDE:
        if start_rule != STOPS_IF_DEEPER:
            stops = start_rule == STOPS_AT_START and not one_way
            return (INSIDE, normal_x, normal_y) if stops else miss()
        gap, normal_x, normal_y = separation(difference, ray.x, ray.y)
        if normal_x * ray.dx + normal_y * ray.dy > -NOISE or (one_way and gap < -EPSILON):
            return miss()
        distance = 0.0
    if one_way and distance < INFINITY:
        normal_x, normal_y = _highest_normal(ray, distance, difference, fixed, normal_x, normal_y)
        # Far from the origin, rounding can tip the normal of an upright side by more than NOISE.
        if normal_x * fixed.up_x + normal_y * fixed.up_y <= EPSILON:
            return miss()
    return distance, normal_x, normal_y


def _highest_normal(
    ray: Ray, distance: float, difference: Convex, fixed: Convex, normal_x: float, normal_y: float
) -> tuple[float, float]:
    """At a corner of a one-way piece, the side that faces up most and still opposes the ray."""
    x, y = ray.at(distance)
    if is_corner(difference, x, y):
        cone = cone_at(difference, x, y)
        for side_x, side_y in ((cone[0], cone[1]), (cone[2], cone[3])):
            higher = (side_x - normal_x) * fixed.up_x + (side_y - normal_y) * fixed.up_y > 0.0
            if higher and side_x * ray.dx + side_y * ray.dy < -NOISE:
                normal_x, normal_y = side_x, side_y
    return normal_x, normal_y


def is_inner_edge(
    form: Form,
    at_x: float,
    at_y: float,
    piece: Convex,
    point: tuple[float, float],
    normal_x: float,
    normal_y: float,
) -> bool:
    """Whether more of the form lies just outside a point on one of its pieces.

    Only a cast that may pass through the form's pieces can get to such a point.
    """
    if form.is_convex():
        return False
    skipped_flags = 0 if piece.flags & SENSOR else SENSOR
    outside = NearestPoint(
        point[0] + normal_x * JUST_OUTSIDE, point[1] + normal_y * JUST_OUTSIDE, 0.0, skipped_flags
    )
    form.visit_at(outside, at_x, at_y)
    return outside.distance <= SLOP


def is_better_touch(
    at_corner: bool, preference: float, best_at_corner: bool, best_preference: float
) -> bool:
    """Choose between two touches at one distance.

    A corner may be one end of a seam, so it gives way to any face.
    """
    if at_corner != best_at_corner:
        return best_at_corner
    return preference > best_preference + NOISE
