"""What stops a moving piece, which is a ray against its Minkowski difference with a fixed one.

These rules add what the pair alone cannot say: which side of a one-way piece is solid, which edges
are hidden, and which one-way pieces join up into one platform.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..forms.form import Form
from ..geometry.convex import ONE_WAY, SENSOR, Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.ray import INSIDE, Ray, miss
from ..geometry.scalars import Pair
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from .normal_cones import cone_at, is_corner
from .piece_pairs import PiecePair, PlacedSearch
from .point import NearestPoint

# What a piece does to a cast that starts inside it.
STOPS_AT_START: Final = 0
LETS_PASS: Final = 1
# It may be left or slid along, but not entered further. This is the movers' rule.
STOPS_IF_DEEPER: Final = 2

# How far outside an edge to look for a neighbour: well clear of every tolerance.
JUST_OUTSIDE: Final = 16.0 * EPSILON
# The buffers of the one pair search that runs inside another.
_INNER: Final = PiecePair()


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
    form: Form, at_x: float, at_y: float, piece: Convex, point: Pair, normal: Pair
) -> bool:
    """Whether more of the form lies just outside a point on one of its pieces.

    Only a cast that may pass through the form's pieces can get to such a point.
    """
    if form.is_convex():
        return False
    x, y = point[0] + normal[0] * JUST_OUTSIDE, point[1] + normal[1] * JUST_OUTSIDE
    outside = NearestPoint(x, y, 0.0, 0 if piece.flags & SENSOR else SENSOR)
    form.visit_at(outside, at_x, at_y)
    return outside.distance <= SLOP


@final
class OneWayTouch(PlacedSearch):
    """A shape at (x, y) that touches a one-way piece. The search stops if the touch is void.

    A shape that is partly inside a one-way piece passes through it. Judged pair by pair, it would
    still catch on the corner of the next tile, or hang by a piece of its own that is higher up. So
    a touch is void while any piece of the shape is inside any piece of the same platform.
    """

    def __init__(self, x: float, y: float, touched: Convex, point: Pair, normal: Pair) -> None:
        super().__init__(x, y)
        self.moving, self.piece, self.touched = _INNER.moving, _INNER.fixed, touched
        self.point_x, self.point_y = point
        self.normal_x, self.normal_y = normal

    def take(self, piece: Convex) -> None:
        if not piece.flags & ONE_WAY:
            return
        x, y, normal_x, normal_y = self.x, self.y, self.normal_x, self.normal_y
        if piece.is_segment() and (self.moving.is_segment() or piece.has_face(normal_x, normal_y)):
            # A segment has no depth, and is left just as the next touch is made.
            x, y = x + normal_x * JUST_OUTSIDE, y + normal_y * JUST_OUTSIDE
        minkowski_difference(_INNER.difference, self.moving, piece)
        is_inside = separation(_INNER.difference, x, y)[0] < -EPSILON
        if is_inside and (self._shares_corner_with(piece) or self._shares_top_with(piece)):
            self.stop()

    def _shares_corner_with(self, other: Convex) -> bool:
        on_corner = not self.touched.has_face(self.normal_x, self.normal_y)
        return on_corner and separation(other, self.point_x, self.point_y)[0] <= PAD

    def _shares_top_with(self, other: Convex) -> bool:
        touched = self.touched
        touched.list_corners()
        other.list_corners()
        for edge in range(touched.count):
            x, y = touched.normal_xs[edge], touched.normal_ys[edge]
            if x * touched.up_x + y * touched.up_y > NOISE and self._is_in_line(touched, edge):
                for other_edge in range(other.count):
                    cos = other.normal_xs[other_edge] * x + other.normal_ys[other_edge] * y
                    if cos > 1.0 - NOISE and self._is_in_line(other, other_edge):
                        return True
        return False

    def _is_in_line(self, piece: Convex, edge: i64) -> bool:
        return abs(piece.beyond_edge(edge, self.point_x, self.point_y) - piece.radius) <= PAD
