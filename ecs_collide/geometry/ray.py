"""A point that travels in a straight line, and where it first meets a convex shape.

The slab test is Kay and Kajiya's (1986), and the clipping Cyrus and Beck's (1978). Both are in
Ericson, Real-Time Collision Detection, section 5.3.
"""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from .convex import Convex
from .scalars import Bounds, clamp, length
from .signed_distance import distance_to_box, separation
from .tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP

# In place of a distance: the ray starts inside.
INSIDE: Final = -1.0

# A distance, and a normal.
Touch = tuple[float, float, float]


def miss() -> Touch:
    return INFINITY, 0.0, 0.0


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Ray:
    """From a start, along a unit direction, for a length.

    To hit, it must get deeper into a shape than `slop`; what is reported is still the exact
    distance to the outline. That is how sliding along a surface differs from running into it.
    A ray from `grazing_ray` has the other rule: it hits whatever it comes within `slop` of.
    """

    def __init__(self, x: float, y: float, move_x: float, move_y: float, slop: float) -> None:
        self.slop = slop
        self.grazes = False
        self.x = self.y = self.length = self.dx = self.dy = 0.0
        self.aim(x, y, move_x, move_y)

    def aim(self, x: float, y: float, move_x: float, move_y: float) -> None:
        size = length(move_x, move_y)
        self.x, self.y, self.length = x, y, size
        self.dx = move_x / size if size > 0.0 else 0.0
        self.dy = move_y / size if size > 0.0 else 1.0

    def with_path(self, x: float, y: float, move_x: float, move_y: float) -> Ray:
        """Another ray with the same rule for what it hits."""
        ray = Ray(x, y, move_x, move_y, self.slop)
        ray.grazes = self.grazes
        return ray

    def at(self, distance: float) -> tuple[float, float]:
        return self.x + self.dx * distance, self.y + self.dy * distance

    def seen(self, x: float, y: float) -> tuple[float, float]:
        """How far along it a point lies, and how far to its right."""
        x, y = x - self.x, y - self.y
        return x * self.dx + y * self.dy, y * self.dx - x * self.dy

    def box(self, distance: float) -> Bounds:
        """The bounds of the first `distance` of the ray."""
        end_x, end_y = self.at(distance)
        return min(self.x, end_x), min(self.y, end_y), max(self.x, end_x), max(self.y, end_y)

    def passes_by(self, left: float, top: float, right: float, bottom: float) -> bool:
        """A quick test, without divisions, of whether a box is all on one side of the line."""
        aside = (top + bottom - 2.0 * self.y) * self.dx - (left + right - 2.0 * self.x) * self.dy
        breadth = (bottom - top) * abs(self.dx) + (right - left) * abs(self.dy)
        return abs(aside) > breadth + PAD

    def reaches_box(self, left: float, top: float, right: float, bottom: float) -> float:
        """The slab test: the distance at which the ray is first in a box, or INFINITY."""
        enter_x, leave_x = _slab(left - self.x, right - self.x, self.dx)
        enter_y, leave_y = _slab(top - self.y, bottom - self.y, self.dy)
        enter = max(max(enter_x, enter_y), 0.0)
        return enter if enter <= min(min(leave_x, leave_y), self.length) else INFINITY

    def cast(self, shape: Convex) -> Touch:
        """The distance to the first touch, INFINITY or INSIDE; and the normal there."""
        if shape.radius > 0.0:
            return self._graze_rounded(shape) if self.grazes else self._hit_rounded(shape)
        if self.grazes:
            return self._graze_polygon(shape)
        shape.list_corners()
        return self._cross_segment(shape) if shape.count == 2 else self._hit_polygon(shape)

    def _hit_polygon(self, shape: Convex) -> Touch:
        """Cyrus-Beck clipping, by the edges' lines moved inwards by `slop`."""
        slop = self.slop
        enter = touch = gap = -INFINITY
        leave = INFINITY
        normal_x, normal_y = -self.dx, -self.dy
        for edge in range(shape.count):
            beyond = shape.beyond_edge(edge, self.x, self.y)
            rate = shape.normal_xs[edge] * self.dx + shape.normal_ys[edge] * self.dy
            gap = max(gap, beyond)
            if rate < 0.0:
                enter = max(enter, (beyond + slop) / -rate)
                if beyond / -rate > touch:
                    touch = beyond / -rate
                    normal_x, normal_y = shape.normal_xs[edge], shape.normal_ys[edge]
            elif beyond >= -slop:
                return miss()
            elif rate > 0.0:
                leave = min(leave, (beyond + slop) / -rate)
        if enter >= leave or enter >= self.length:
            return miss()
        if gap < -slop:
            return INSIDE, -self.dx, -self.dy
        return clamp(touch, 0.0, min(leave, self.length)), normal_x, normal_y

    def _graze_polygon(self, shape: Convex) -> Touch:
        """Cyrus-Beck clipping, by the edges' lines moved outwards by SLOP."""
        shape.list_corners()
        enter = touch = gap = -INFINITY
        leave = INFINITY
        normal_x, normal_y = -self.dx, -self.dy
        for edge in range(shape.count):
            beyond = shape.beyond_edge(edge, self.x, self.y)
            rate = shape.normal_xs[edge] * self.dx + shape.normal_ys[edge] * self.dy
            gap = max(gap, beyond)
            if rate < 0.0:
                enter = max(enter, (beyond - SLOP) / -rate)
                runs_along = rate > -NOISE and beyond <= SLOP
                if not runs_along and beyond / -rate > touch:
                    touch = beyond / -rate
                    normal_x, normal_y = shape.normal_xs[edge], shape.normal_ys[edge]
            elif beyond >= SLOP or (rate > NOISE and beyond >= -EPSILON):
                # It is outside this edge for good, or starts on it and heads away.
                return miss()
            elif rate > 0.0:
                leave = min(leave, (beyond - SLOP) / -rate)
        # The moved lines meet far beyond a sharp tip, or never, so clip by the bounds too.
        in_bounds = self.reaches_box(
            shape.left - SLOP, shape.top - SLOP, shape.right + SLOP, shape.bottom + SLOP
        )
        if max(enter, in_bounds) > min(leave, self.length):
            return miss()
        x, y = self.at(max(enter, in_bounds))
        if distance_to_box(x, y, shape.left, shape.top, shape.right, shape.bottom) > PAD:
            return miss()
        if in_bounds > max(touch, 0.0):
            # It meets a tip end on.
            return min(in_bounds + SLOP, self.length), -self.dx, -self.dy
        if gap < -SLOP:
            return INSIDE, -self.dx, -self.dy
        if touch < -EPSILON:
            # It starts on an edge and runs along it.
            return 0.0, -self.dx, -self.dy
        return clamp(touch, 0.0, min(leave, self.length)), normal_x, normal_y

    def _cross_segment(self, segment: Convex) -> Touch:
        """Two parallel segments have no depth to reach, but one may not pass through the other."""
        start = segment.beyond_edge(0, self.x, self.y)
        end_x, end_y = self.at(self.length)
        end = segment.beyond_edge(0, end_x, end_y)
        if min(start, end) >= -self.slop or max(start, end) <= self.slop:
            return miss()
        # Tip may pass tip, as corner may pass corner.
        cross_x, cross_y = self.at(self.length * start / (start - end))
        along = segment.along_edge(0, cross_x, cross_y)
        if not self.slop < along < segment.edge_length(0) - self.slop:
            return miss()
        return self._graze_polygon(segment)

    def _hit_rounded(self, shape: Convex) -> Touch:
        start = separation(shape, self.x, self.y)
        if start[0] < -self.slop:
            return INSIDE, -self.dx, -self.dy
        return self._approach_rounded(shape, start, self.slop)

    def _graze_rounded(self, shape: Convex) -> Touch:
        # Most rays start well outside, and need none of the care below.
        exact = self._enter_radius(shape, shape.radius)
        if PAD < exact[0] <= self.length:
            return exact
        gap, normal_x, normal_y = separation(shape, self.x, self.y)
        if gap < -SLOP:
            return INSIDE, -self.dx, -self.dy
        if gap <= SLOP:
            heads_away = normal_x * self.dx + normal_y * self.dy > NOISE
            return miss() if heads_away else (0.0, normal_x, normal_y)
        return self._approach_rounded(shape, (gap, normal_x, normal_y), -SLOP)

    def _approach_rounded(self, shape: Convex, start: Touch, depth: float) -> Touch:
        """The touch on the outline, if the ray gets `depth` past it. `start` is its separation."""
        gap, normal_x, normal_y = start
        if normal_x * self.dx + normal_y * self.dy >= 0.0 or gap + depth > self.length:
            return miss()
        deep = self._enter_radius(shape, max(shape.radius - depth, shape.radius * 0.5))
        if deep[0] > self.length:
            return miss()
        if gap <= 0.0:
            return 0.0, normal_x, normal_y
        exact = self._enter_radius(shape, shape.radius)
        found = exact if exact[0] <= deep[0] else deep
        return clamp(found[0], 0.0, self.length), found[1], found[2]

    def _enter_radius(self, shape: Convex, radius: float) -> Touch:
        """Where the ray's line first comes within `radius` of the core."""
        if shape.is_point():
            return self._enter_circle(shape.left, shape.top, radius)
        shape.list_corners()
        first = miss()
        for i in range(shape.count):
            at_corner = self._enter_circle(shape.xs[i], shape.ys[i], radius)
            if at_corner[0] < first[0] - NOISE:
                first = at_corner
            distance = self._enter_band(shape, i, radius)
            if distance < INFINITY and distance <= first[0] + NOISE:
                first = distance, shape.normal_xs[i], shape.normal_ys[i]
        return first

    def _enter_band(self, shape: Convex, edge: i64, radius: float) -> float:
        """Where the line enters the band along an edge, from the front or from either end.

        Entering from an end means having been in a corner's circle already; but a line that only
        skims it could otherwise slip between the two by rounding.
        """
        normal_x, normal_y = shape.normal_xs[edge], shape.normal_ys[edge]
        rate = normal_x * self.dx + normal_y * self.dy
        if rate >= 0.0:
            return INFINITY
        beyond = shape.beyond_edge(edge, self.x, self.y)
        along = shape.along_edge(edge, self.x, self.y)
        along_rate = normal_x * self.dy - normal_y * self.dx
        enter, leave = _slab(-along, shape.edge_length(edge) - along, along_rate)
        enter = max(enter, (beyond - radius) / -rate)
        return enter if enter <= min(leave, beyond / -rate) else INFINITY

    def _enter_circle(self, x: float, y: float, radius: float) -> Touch:
        """By closest approach: the textbook discriminant cancels to nothing on a long ray."""
        ahead = (x - self.x) * self.dx + (y - self.y) * self.dy
        aside = ((self.y - y) * self.dx - (self.x - x) * self.dy) / radius
        if not abs(aside) <= 1.0:
            return miss()
        back = math.sqrt(1.0 - aside * aside)
        normal_x, normal_y = -self.dy * aside - self.dx * back, self.dx * aside - self.dy * back
        return ahead - back * radius, normal_x, normal_y


def grazing_ray(x: float, y: float, move_x: float, move_y: float) -> Ray:
    """A ray that hits even what it only skims, so that it cannot slip between two pieces."""
    ray = Ray(x, y, move_x, move_y, SLOP)
    ray.grazes = True
    return ray


def event_ray(x: float, y: float, move_x: float, move_y: float, least_depth: float) -> Ray:
    """A ray that hits what it gets far enough into to count as overlapping."""
    if least_depth <= 0.0:
        return grazing_ray(x, y, move_x, move_y)
    return Ray(x, y, move_x, move_y, least_depth)


def exit_distance(shape: Convex, x: float, y: float, dx: float, dy: float) -> float:
    """How far a point inside must go in a direction to leave: found by coming back from beyond."""
    beyond = shape.support_distance(x, y, dx, dy) + 1.0
    back = Ray(x + dx * beyond, y + dy * beyond, -dx * beyond, -dy * beyond, 0.0).cast(shape)[0]
    return beyond - back if INSIDE < back < INFINITY else beyond


def _slab(low: float, high: float, rate: float) -> tuple[float, float]:
    """When something that leaves zero at `rate` enters and leaves a range."""
    if rate > 0.0:
        return low / rate, high / rate
    if rate < 0.0:
        return high / rate, low / rate
    return (-INFINITY, INFINITY) if low < 0.0 < high else (INFINITY, -INFINITY)
