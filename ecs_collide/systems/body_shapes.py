"""The shapes of bodies, and how two of them lie to each other."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..contacts.contact_log import ContactLog
from ..forms.form import Disc, Form
from ..geometry.clipping import touch_point
from ..geometry.convex import SENSOR, Convex
from ..geometry.ray import Ray
from ..geometry.scalars import Pair, around, length
from ..geometry.signed_distance import separation
from ..geometry.tolerances import INFINITY, NOISE, SLOP
from ..geometry.trig import GOLDEN_ANGLE, cos_sin
from ..motion.surroundings import is_solid
from ..narrowphase.cast_rules import STOPS_IF_DEEPER
from ..narrowphase.piece_pairs import PairSearch
from ..narrowphase.shape_cast import ShapeCast

# Bodies that press on each other rest this deep, in pixels, and so make a steady hit.
REST_DEPTH: Final = 0.01
# An overlap that is worth noting, as a share of the smaller radius.
SQUEEZED: Final = 0.2
# How much corners are rounded off, as a share of the radius. Boxes rest a little way in one
# another, so sharp corners would catch, and lock them together.
_ROUNDING: Final = 0.15
_SPIRAL_LENGTH: Final = 4096
# The gap between two shapes, negative in an overlap, and the normal out of the second.
Separation = tuple[float, float, float]


@final
@mypyc_attr(acyclic=True)
class BodyShape:
    """All that the loops over pairs need, side by side in memory."""

    def __init__(self, own: Collider, layers: i64, weight: float, after: BodyShape | None) -> None:
        form, shape = own.form, own.shape
        half_x, half_y = (form.right - form.left) * 0.5, (form.bottom - form.top) * 0.5
        x, y, radius = form.left + half_x, form.top + half_y, min(half_x, half_y)
        if isinstance(form, Disc):
            x, y, radius = form.x, form.y, form.radius
        # For one step: the centre of its box, and its deepest overlap, if that is worth noting.
        self.x = self.y = self.squeeze = 0.0
        # These are its body's. The heading is a unit vector: a member's wish, or a ball's fall.
        self.number = self.standing = i64(0)
        self.margin = self.heading_x = self.heading_y = 0.0
        self.has_wall = False
        self.is_round: Final = isinstance(form, Disc)
        self.key, self.weight = own.key, weight
        # The layers on which it is solid, and those that it gives way to.
        self.layer: Final[i64] = shape._layer if is_solid(form) else 0
        self.heeded: Final = shape._collides_with & layers
        # The radii of the circles in and round its box.
        self.radius: Final = radius
        self.outer_radius: Final = radius if self.is_round else length(half_x, half_y)
        self.offset_x, self.offset_y = x, y
        # How far from its centre it can meet another in this step, and its place in the Grid.
        self.reach, self.slot = 0.0, i64(0)
        self.rules: Final = shape._layer, shape._collides_with, shape._collision_group
        # `next` is the next shape of the same body.
        self.collider, self.next = own, after


def size_of(collider: Collider) -> float:
    form = collider.form
    return max(form.right - form.left, form.bottom - form.top)


def share_by_weight(one: BodyShape, two: BodyShape) -> float:
    """The part of a push between two shapes that moves the first. -1 if neither gives way."""
    one_yields, two_yields = one.heeded & two.layer != 0, two.heeded & one.layer != 0
    if one.number == two.number or not (one_yields or two_yields):
        return -1.0
    if one_yields != two_yields:
        return 1.0 if one_yields else 0.0
    # Never quite 0 or 1, which say that only one of them heeds the other.
    return min(max(1.0 / (1.0 + one.weight / two.weight), 1e-300), 0.9999999999999999)


def separation_of(one: BodyShape, two: BodyShape) -> Separation:
    """Beyond their margins, any larger gap."""
    x, y = one.x - two.x, one.y - two.y
    distance = math.sqrt(x * x + y * y)
    if not (one.is_round and two.is_round and distance > NOISE):
        return _separation_of_any(one, two, x, y)
    return distance - (one.radius + two.radius), x / distance, y / distance


def _separation_of_any(one: BodyShape, two: BodyShape, x: float, y: float) -> Separation:
    own, other, radius = one.collider, two.collider, min(one.radius, two.radius)
    offset = x - (one.offset_x - two.offset_x), y - (one.offset_y - two.offset_y)
    closest = ClosestPieces(own, other, offset, one.margin + two.margin, radius * _ROUNDING)
    gap, normal_x, normal_y = closest.gap, closest.normal_x, closest.normal_y
    if gap < 0.0 and length(x, y) <= NOISE:
        # Each on one spot has a seat in a sunflower spiral, so that all can agree.
        x, y = _seat(own.entity())
        other_x, other_y = _seat(other.entity())
        x, y = (1.0, 0.0) if x == other_x and y == other_y else (x - other_x, y - other_y)
    elif gap >= -0.5 * radius or normal_x * x + normal_y * y >= 0.0:
        return gap, normal_x, normal_y
    # Concave shapes that are deep in each other would be hooked together by their own normal.
    return gap, x / length(x, y), y / length(x, y)


def _seat(entity: i64) -> tuple[float, float]:
    number = float(entity % _SPIRAL_LENGTH)
    cos, sin = cos_sin(number * GOLDEN_ANGLE)
    return cos * math.sqrt(number), sin * math.sqrt(number)


def first_touch(one: BodyShape, two: BodyShape, x: float, y: float, way: Pair) -> Separation:
    """How far the first goes on a way from (x, y), between the centres, and the normal there."""
    if one.is_round and two.is_round:
        radius, dx, dy = one.radius + two.radius, way[0], way[1]
        dx, dy = dx / length(dx, dy), dy / length(dx, dy)
        ahead, aside = -(x * dx + y * dy), y * dx - x * dy
        if ahead <= 0.0 or abs(aside) >= radius - SLOP:
            return INFINITY, 0.0, 0.0
        distance = max(ahead - math.sqrt(radius * radius - aside * aside), 0.0)
        x, y = x + dx * distance, y + dy * distance
        return distance, x / length(x, y), y / length(x, y)
    x, y = x - (one.offset_x - two.offset_x), y - (one.offset_y - two.offset_y)
    form, other, ray = one.collider.form, two.collider.form, Ray(x, y, way[0], way[1], SLOP)
    cast = ShapeCast(form, ray, sensors_of(other))
    cast.start_rule, cast.honours_one_way = STOPS_IF_DEEPER, False
    cast.skipped_moving_flags = sensors_of(form)
    if one.collider.is_active() and two.collider.is_active():
        cast.run(other, 0.0, 0.0, ray.length)
    return cast.distance, cast.normal_x, cast.normal_y


def sensors_of(form: Form) -> i64:
    return SENSOR if is_solid(form) else 0


def log_nearby(log: ContactLog, own: Collider, other: Collider, least_gap: float) -> None:
    """Where a body would touch what has just turned it, unless the gap is below `least_gap`."""
    if not (own.is_active() and other.is_active()):
        return
    x, y = own.place()
    other_x, other_y = other.place()
    found = ClosestPieces(own, other, (x - other_x, y - other_y), size_of(own), 0.0)
    if least_gap <= found.gap < INFINITY:
        x, y = x - found.normal_x * max(found.gap, 0.0), y - found.normal_y * max(found.gap, 0.0)
        point_x, point_y = other_x + found.point_x, other_y + found.point_y
        log.add_stop(own, x, y, other, found.normal_x, found.normal_y, point_x, point_y, 0.0, 0.0)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class ClosestPieces(PairSearch):
    """The two pieces with the least gap, if within `reach`, with the first at an offset."""

    def __init__(self, a: Collider, b: Collider, at: Pair, reach: float, rounding: float) -> None:
        super().__init__()
        self.x, self.y = at
        self.rounding, self.gap = rounding, INFINITY
        self.normal_x = self.normal_y = self.point_x = self.point_y = 0.0
        self.positions = around(self.x, self.y, reach)
        self.skipped_moving_flags, self.skipped_flags = sensors_of(a.form), sensors_of(b.form)
        self.search(a.form, b.form, 0.0, 0.0)

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        x, y = self.x, self.y
        gap, normal_x, normal_y = separation(difference, x, y)
        if abs(gap) < self.rounding and difference.radius == 0.0:
            gap, normal_x, normal_y = _rounded(difference, x, y, self.rounding)
        if gap < self.gap:
            self.gap, self.normal_x, self.normal_y = gap, normal_x, normal_y
            self.point_x, self.point_y = touch_point(
                self.moving, x, y, fixed, normal_x, normal_y, fixed.radius
            )


def _rounded(shape: Convex, x: float, y: float, radius: float) -> Separation:
    """From a polygon whose corners are rounded off, near its outline."""
    shape.list_corners()
    nearest: i64 = 0
    for edge in range(shape.count):
        if shape.beyond_edge(edge, x, y) > shape.beyond_edge(nearest, x, y):
            nearest = edge
    out, side = shape.beyond_edge(nearest, x, y) + radius, 0.0
    normal_x, normal_y = shape.normal_xs[nearest], shape.normal_ys[nearest]
    away_x = away_y = 0.0
    for edge in range(shape.count):
        beyond = shape.beyond_edge(edge, x, y) + radius
        side_x, side_y = shape.normal_xs[edge], shape.normal_ys[edge]
        if beyond > side and abs(side_x * normal_x + side_y * normal_y) < 0.5:
            side = beyond
            away_x, away_y = normal_x * out + side_x * side, normal_y * out + side_y * side
    if side == 0.0:
        return separation(shape, x, y)
    away = length(away_x, away_y)
    return length(out, side) - radius, away_x / away, away_y / away
