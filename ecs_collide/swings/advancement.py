"""Time of impact of two forms on arcs, by conservative advancement (Mirtich, 1996).

Neither can reach the other sooner than their gap over their top speed, so time leaps by that much.
That alone never arrives, and cannot tell touching from entering. So near pieces go in short steps,
in each of which the motion of their nearest point is as good as straight, and is cast.
"""

from __future__ import annotations

from typing import Final, final

from ..forms.form import Form
from ..forms.tiles import tiles_of
from ..geometry.clipping import touch_point
from ..geometry.convex import Convex
from ..geometry.polyline import Place
from ..geometry.ray import INSIDE, event_ray
from ..geometry.scalars import clamp
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY
from ..narrowphase.cast_rules import LETS_PASS, STOPS_AT_START
from ..narrowphase.coverage import Cell, cells_under, earliest_first
from ..narrowphase.distance import GapSearch
from ..narrowphase.overlap import overlap
from ..narrowphase.shape_cast import ShapeCast
from .arc import Arc

# The length of a short step. Pieces that are further apart never hit.
_NEAR: Final = 0.05
# Steps grow rather than exceed this number, which takes thousands of pixels in one frame.
_MOST_STEPS: Final = 65536.0
# While it comes out of what it began in, a step is as long as this many short ones.
_LEAVING_STEPS: Final = 16.0


@final
class Advancement(GapSearch):
    """Walks two forms through the frame. If only one is a tile map, it must be the second."""

    def __init__(self, a: Form, arc_a: Arc, b: Form, arc_b: Arc, least_depth: float) -> None:
        super().__init__(0.0, 0.0, b, 0.0)
        self.own_a: Final = a
        self.own_b: Final = b
        self.arc_a: Final = arc_a
        self.arc_b: Final = arc_b
        self.least_depth: Final = least_depth
        self.is_map: Final = tiles_of(b) is not None
        self.speed: Final = arc_a.speed + arc_b.speed
        self.step: Final = clamp(_NEAR / self.speed, 1.0 / _MOST_STEPS, 1.0)
        self.time = self.next_time = 0.0
        self.pose_a, self.pose_b = arc_a.pose(0.0), arc_b.pose(0.0)
        self.a, self.b = a.transformed(self.pose_a[2]), b.transformed(self.pose_b[2])
        # When each cell was entered. Those are not looked at again.
        self.entered: Final[dict[Cell, float]] = {}
        # The earliest touch of the latest step, as a cast of `a` at `b`, and where `b` then was.
        self.touch: ShapeCast | None = None
        self.touch_time = INFINITY
        self.touch_place: Place = (0.0, 0.0)
        self._go_to(0.0)

    def first_touch(self, leaves_start: bool) -> ShapeCast | None:
        """With `leaves_start`, the form or the cells that it begins in do not count."""
        if leaves_start and self.is_map:
            for cell in cells_under(self.a, self.x, self.y, self.b, self.least_depth):
                self.entered[cell] = 0.0
        elif leaves_start:
            while self.time < 1.0 and overlap(self.a, self.x, self.y, self.b, self.least_depth):
                self._go_to(min(self.time + self.step * _LEAVING_STEPS, 1.0))
            self.next_time = self.time
        while self.next_time < 1.0 and self.touch_time == INFINITY:
            self._advance()
        touch = self.touch
        if touch is None:
            return None
        # One piece alone may name an edge that its neighbour hides.
        whole = ShapeCast(self.a, touch.ray, 0)
        whole.honours_one_way = False
        whole.start_rule = LETS_PASS if leaves_start else STOPS_AT_START
        return whole if whole.run(self.b, 0.0, 0.0, INFINITY) else touch

    def cells_met(self) -> list[Cell]:
        """Go on to the end of the frame."""
        while self.next_time < 1.0:
            self._advance()
        return earliest_first(self.entered)

    def _go_to(self, time: float) -> None:
        pose_a, pose_b = self.arc_a.pose(time), self.arc_b.pose(time)
        if pose_a[2] is not self.pose_a[2]:
            self.a = self.own_a.transformed(pose_a[2])
        if pose_b[2] is not self.pose_b[2]:
            self.b = self.own_b.transformed(pose_b[2])
        self.time, self.pose_a, self.pose_b = time, pose_a, pose_b
        self.x, self.y = pose_a[0] - pose_b[0], pose_a[1] - pose_b[1]

    def _advance(self) -> None:
        if self.next_time > self.time:
            self._go_to(self.next_time)
        b, left = self.b, self.speed * (1.0 - self.time)
        self.fixed_bounds = (b.left, b.top, b.right, b.bottom)
        self.positions = (self.x - left, self.y - left, self.x + left, self.y + left)
        self.limit = reach = self.speed + _NEAR
        self.search(self.a, b, 0.0, 0.0)
        leap = 1.0 if self.limit == reach else clamp(self.limit / self.speed, self.step, 1.0)
        self.next_time = min(self.time + leap, 1.0)

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        cell = (int(self.column), int(self.row))
        if self.entered.get(cell, INFINITY) <= self.time and self.is_map:
            return
        gap, normal_x, normal_y = separation(difference, self.x, self.y)
        near = self.speed * self.step
        self.limit = min(self.limit, max(gap, near))
        if gap > near:
            return
        x, y = touch_point(self.moving, self.x, self.y, fixed, normal_x, normal_y, fixed.radius)
        b_x, b_y, end = self.pose_b[0], self.pose_b[1], min(self.time + self.step, 1.0)
        # Turning leaves a radius as it is, so the points to follow are those of the cores.
        to_a, to_b = gap + self.moving.radius, -fixed.radius
        a_dx, a_dy = self.arc_a.shift(
            b_x + x + normal_x * to_a, b_y + y + normal_y * to_a, self.pose_a, end
        )
        b_dx, b_dy = self.arc_b.shift(
            b_x + x + normal_x * to_b, b_y + y + normal_y * to_b, self.pose_b, end
        )
        # Two segments that come to lie in one line pass each other without ever having a depth.
        grazes = gap > EPSILON and self.moving.is_segment() and fixed.is_segment()
        depth = 0.0 if grazes else self.least_depth
        ray = event_ray(self.x, self.y, a_dx - b_dx, a_dy - b_dy, depth)
        distance = INSIDE if gap < -abs(self.least_depth) else ray.cast(difference)[0]
        if distance == INFINITY:
            return
        share = distance / ray.length if distance > 0.0 else 0.0
        time = self.time + (end - self.time) * share
        self.entered[cell] = min(time, self.entered.get(cell, time))
        if time < self.touch_time:
            touch = self.touch = ShapeCast(self.a, ray, 0)
            touch.keep(max(distance, 0.0), (x, y), (normal_x, normal_y))
            self.touch_time, self.touch_place = time, (b_x + b_dx * share, b_y + b_dy * share)
