"""The first touch of a ray, or of a moving form, on a fixed form."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Disc, Form
from ..geometry.clipping import shared_point, touch_point
from ..geometry.convex import ONE_WAY, SEGMENT, SENSOR, Convex
from ..geometry.ray import INSIDE, Ray
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from .internal_edges import enters_seam, segment_path
from .normal_cones import ConeSearch, cone_at, is_corner
from .piece_pairs import PathSearch
from .point import NearestPoint

# A ray is a point that moves.
POINT: Final = Disc(0.0, 0.0, 0.0, 0)


def one_way_normal(
    difference: Convex, piece: Convex, path: Ray, distance: float, normal_x: float, normal_y: float
) -> tuple[float, float]:
    """The normal with which a one-way piece stops a path that has touched it, or (0, 0)."""
    x, y = path.at(distance)
    if is_corner(difference, x, y):
        cone = cone_at(difference, x, y)
        for side_x, side_y in ((cone[0], cone[1]), (cone[2], cone[3])):
            higher = (side_x - normal_x) * piece.up_x + (side_y - normal_y) * piece.up_y > 0.0
            if higher and side_x * path.dx + side_y * path.dy < -NOISE:
                normal_x, normal_y = side_x, side_y
    if normal_x * piece.up_x + normal_y * piece.up_y > NOISE:
        return normal_x, normal_y
    return 0.0, 0.0


def is_inner_edge(
    form: Form,
    at_x: float,
    at_y: float,
    piece: Convex,
    point: tuple[float, float],
    normal_x: float,
    normal_y: float,
) -> bool:
    """Whether more of the form lies just outside a point on one of its pieces."""
    if form.is_convex():
        return False
    step = 16.0 * EPSILON
    skipped_flags = 0 if piece.flags & SENSOR else SENSOR
    outside = NearestPoint(
        point[0] + normal_x * step, point[1] + normal_y * step, 0.0, skipped_flags
    )
    form.visit_at(outside, at_x, at_y)
    return outside.distance <= SLOP


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class ShapeCast(PathSearch):
    """Casts a form along a path. One search can be sent against many fixed forms in turn."""

    def __init__(self, form: Form, path: Ray, skipped_flags: i64) -> None:
        super().__init__(path)
        self.form = form
        self.skipped_flags = skipped_flags
        self.honours_one_way = True
        # Whether to pass out of whatever the path starts in, and hit only what comes after.
        self.leaves_start = False
        self.fixed = form
        self.fixed_x = self.fixed_y = 0.0
        # The touch that `against` found.
        self.distance = INFINITY
        self.normal_x = self.normal_y = self.point_x = self.point_y = 0.0
        self.touched_column: i64 = 0
        self.touched_row: i64 = 0
        self.at_corner = False
        self.settled = True
        self.starts_in_seam = False

    def against(self, fixed: Form, x: float, y: float, limit: float) -> bool:
        """Whether the form at (x, y) is touched. Touches past `limit` may go unnoticed."""
        self.fixed = fixed
        self.fixed_x = x
        self.fixed_y = y
        self.distance = INFINITY
        self.limit = min(limit + PAD, self.path.length)
        if self.form is POINT and isinstance(fixed, Disc) and fixed.flags == 0:
            # The commonest target of all is one piece, and needs no search.
            self.piece.set_box(x + fixed.x, y + fixed.y, x + fixed.x, y + fixed.y, fixed.radius)
            self.piece.flags = 0
            self.meet(self.piece, self.piece)
            return self.distance < INFINITY
        if self.form is POINT:
            self.mover.set_box(0.0, 0.0, 0.0, 0.0, 0.0)
            self.run_piece(fixed, x, y)
        else:
            self.run(self.form, fixed, x, y)
        if self.distance < INFINITY and not self.settled:
            self._settle_normal()
        if fixed.any_flags() & SEGMENT and not self.form.is_convex():
            self._look_for_segment_in_own_seam()
        return self.distance < INFINITY

    def _look_for_segment_in_own_seam(self) -> None:
        """Only a mover's segments are checked against seams, so see it from the other side."""
        path = self.path
        move_x, move_y = -path.dx * path.length, -path.dy * path.length
        back = Ray(self.fixed_x - path.x, self.fixed_y - path.y, move_x, move_y, path.slop)
        reverse = ShapeCast(self.fixed, back, 0)
        reverse.skipped_mover_flags = self._flags_without_seams()
        reverse.honours_one_way = False
        reverse.leaves_start = self.leaves_start
        reverse.fixed = self.form
        reverse.run(self.fixed, self.form, 0.0, 0.0)
        if reverse.distance < self.distance - EPSILON or reverse.starts_in_seam:
            x, y = path.at(reverse.distance)
            point = (x + reverse.point_x, y + reverse.point_y)
            self._keep(reverse.distance, -path.dx, -path.dy, point)

    def take(self, piece: Convex) -> None:
        if self.form is POINT:
            self.meet(piece, piece)
        else:
            super().take(piece)

    def meet(self, difference: Convex, fixed: Convex) -> None:
        path = self.path
        distance, normal_x, normal_y = path.cast(difference)
        if distance >= self.distance:
            return
        one_way = self.honours_one_way and fixed.flags & ONE_WAY != 0
        if distance == INSIDE:
            if not one_way and not self.leaves_start:
                self._keep_start_inside(difference, fixed)
            return
        if one_way:
            normal_x, normal_y = one_way_normal(
                difference, fixed, path, distance, normal_x, normal_y
            )
            if normal_x == 0.0 and normal_y == 0.0:
                return
        x, y = path.at(distance)
        point = (x, y)
        if self.form is not POINT:
            point = touch_point(self.mover, x, y, fixed, normal_x, normal_y, fixed.radius)
        if (one_way or self.leaves_start) and is_inner_edge(
            self.fixed, self.fixed_x, self.fixed_y, fixed, point, normal_x, normal_y
        ):
            return
        self._keep(distance, normal_x, normal_y, point)
        self.at_corner = is_corner(difference, x, y)
        on_seam = self.at_corner or (distance <= EPSILON and self._mover_is_thin())
        self.settled = one_way or not on_seam or (self.fixed.is_convex() and self.form.is_convex())

    def _flags_without_seams(self) -> i64:
        """The pieces to leave out when asking how pieces join: one-way ones are judged alone."""
        return self.skipped_flags | (ONE_WAY if self.honours_one_way else 0)

    def _mover_is_thin(self) -> bool:
        return self.form is POINT or self.mover.is_segment()

    def _keep(
        self, distance: float, normal_x: float, normal_y: float, point: tuple[float, float]
    ) -> None:
        self.distance = distance
        self.limit = min(distance + PAD, self.limit)
        self.normal_x = normal_x + 0.0
        self.normal_y = normal_y + 0.0
        self.point_x, self.point_y = point
        self.touched_column = self.column
        self.touched_row = self.row
        self.at_corner = False
        self.settled = True

    def _keep_start_inside(self, difference: Convex, fixed: Convex) -> None:
        path = self.path
        point = (path.x, path.y)
        if self.form is not POINT:
            gap, normal_x, normal_y = separation(difference, path.x, path.y)
            point = shared_point(self.mover, path.x, path.y, fixed, gap, normal_x, normal_y)
        self._keep(0.0, -path.dx, -path.dy, point)
        self.stop()

    def finish_mover_piece(self) -> None:
        """A segment can slide lengthwise into a seam, or start in one, without entering a piece."""
        if self.stopped() or not self.mover.is_segment() or self.fixed.is_convex():
            return
        path = self.path
        lane = segment_path(self.mover, path.x, path.y)
        size = lane.length
        if abs(lane.dx * path.dy - lane.dy * path.dx) * path.length <= EPSILON:
            if lane.dx * path.dx + lane.dy * path.dy < 0.0:
                end_x, end_y = lane.at(size)
                lane.aim(end_x, end_y, lane.x - end_x, lane.y - end_y)
            lane.length += path.length
        skipped_flags = self._flags_without_seams()
        entry = enters_seam(lane, self.fixed, self.fixed_x, self.fixed_y, skipped_flags)
        distance = max(entry - size, 0.0)
        starts_in_seam = entry < size - EPSILON
        if entry == INFINITY or distance > self.distance or (self.leaves_start and starts_in_seam):
            return
        self._keep(distance, -path.dx, -path.dy, lane.at(entry))
        self.starts_in_seam = starts_in_seam

    def _settle_normal(self) -> None:
        """Ask all the pieces that touch, since one alone may name an edge inside the form."""
        path = self.path
        x, y = path.at(self.distance)
        touching = ConeSearch(x, y)
        touching.skipped_flags = self._flags_without_seams()
        touching.run(self.form, self.fixed, self.fixed_x, self.fixed_y)
        cones = touching.cones
        enclosed = cones.buried or cones.agreement(-path.dx, -path.dy) <= NOISE
        if enclosed and self.distance <= EPSILON and self._mover_is_thin():
            normal_x, normal_y = -path.dx, -path.dy
        else:
            normal_x, normal_y = cones.best_normal(path.dx, path.dy, path.dx, path.dy)
        self.normal_x = normal_x + 0.0
        self.normal_y = normal_y + 0.0
