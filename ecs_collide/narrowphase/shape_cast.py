"""The one shape cast: the first touch of a ray, or of a moving form, on a fixed form.

Queries, swept shapes and movers all use it.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Disc, Form
from ..forms.visitor import PartId
from ..geometry.clipping import shared_point, touch_point
from ..geometry.convex import ONE_WAY, SEGMENT, Convex
from ..geometry.ray import INSIDE, Ray
from ..geometry.scalars import Bounds, Pair, without_negative_zero
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .cast_rules import (
    LETS_PASS,
    STOPS_AT_START,
    STOPS_IF_DEEPER,
    OneWayTouch,
    cast_piece,
    is_inner_edge,
)
from .internal_edges import enters_seam, segment_ray
from .normal_cones import Cones, ConeSearch, choose_face, is_corner
from .piece_pairs import RaySearch

# A ray is a point that moves.
POINT: Final = Disc(0.0, 0.0, 0.0, 0)

# A form, and its x and y.
PlacedForm = tuple[Form, float, float]


@mypyc_attr(acyclic=True)
class CastTargets:
    """All that a cast may hit. With it, the seams between separate forms are hidden too."""

    def forms_in(self, box: Bounds) -> list[PlacedForm]:
        """In an order that depends on no grid."""
        raise NotImplementedError


@mypyc_attr(acyclic=True, free_list_len=1)
class ShapeCast(RaySearch):
    """Casts a form along a ray. One cast can be run against many fixed forms in turn."""

    def __init__(self, form: Form, ray: Ray, skipped_flags: i64) -> None:
        super().__init__(ray)
        self.form = form
        self.skipped_flags = skipped_flags
        self.honours_one_way = True
        self.start_rule: i64 = STOPS_AT_START
        self.targets: CastTargets | None = None
        self.fixed = form
        self.fixed_x = self.fixed_y = 0.0
        # The touch that `run` found.
        self.distance = INFINITY
        self.normal_x = self.normal_y = self.point_x = self.point_y = 0.0
        self.touched_column: i64 = 0
        self.touched_row: i64 = 0
        self.touched_part: PartId | None = None
        self.at_corner = False
        # Whether other pieces may stop it in the same place, and the flags of all that do.
        self.is_tied = False
        self.touched_flags: i64 = 0
        self.starts_inside = False
        # Whether the face that best explains the touch is another form's.
        self.yields_to_neighbour = False
        # Whether the normal is one piece's alone, and may be that of a hidden edge.
        self.may_be_hidden = False
        self.starts_in_seam = False

    def run(self, fixed: Form, x: float, y: float, limit: float) -> bool:
        """Whether the form at (x, y) is touched. Touches past `limit` may go unnoticed."""
        self.fixed, self.fixed_x, self.fixed_y = fixed, x, y
        self.distance, self.yields_to_neighbour = INFINITY, False
        self.limit = min(limit + PAD, self.ray.length)
        if self.form is POINT and isinstance(fixed, Disc) and fixed.flags == 0:
            # The commonest target of all is one piece, and needs no search.
            self.piece.set_box(x + fixed.x, y + fixed.y, x + fixed.x, y + fixed.y, fixed.radius)
            self.piece.flags = 0
            self.on_pair(self.piece, self.piece)
            return self.distance < INFINITY
        if self.form is POINT:
            self.moving.set_box(0.0, 0.0, 0.0, 0.0, 0.0)
            self.search_piece(fixed, x, y)
        else:
            self.search(self.form, fixed, x, y)
        if self.distance < INFINITY:
            self.choose_normal()
        if fixed.any_flags() & SEGMENT and not self.form.is_convex():
            self._look_for_segment_in_own_seam()
        return self.distance < INFINITY

    def _look_for_segment_in_own_seam(self) -> None:
        """Only moving segments are checked against seams, so see it from the other side."""
        ray = self.ray
        move_x, move_y = -ray.dx * ray.length, -ray.dy * ray.length
        back = ray.with_path(self.fixed_x - ray.x, self.fixed_y - ray.y, move_x, move_y)
        reverse = ShapeCast(self.fixed, back, self.skipped_moving_flags)
        reverse.skipped_moving_flags = self._flags_without_seams()
        reverse.honours_one_way, reverse.fixed = False, self.form
        reverse.start_rule = min(self.start_rule, LETS_PASS)
        reverse.search(self.fixed, self.form, 0.0, 0.0)
        if reverse.distance < self.distance - EPSILON or reverse.starts_in_seam:
            x, y = ray.at(reverse.distance)
            self.on_seam(reverse.distance, (x + reverse.point_x, y + reverse.point_y))

    def take(self, piece: Convex) -> None:
        if self.form is POINT:
            self.on_pair(piece, piece)
        else:
            super().take(piece)

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        ray = self.ray
        one_way = self._is_one_way(fixed.flags)
        distance, normal_x, normal_y = cast_piece(ray, difference, fixed, one_way, self.start_rule)
        if distance == INFINITY or distance > self.distance + EPSILON:
            return
        if distance == INSIDE:
            self._keep_start_inside(difference, fixed)
            return
        x, y = ray.at(distance)
        point, normal = (x, y), (normal_x, normal_y)
        if self.form is not POINT:
            point = touch_point(self.moving, x, y, fixed, normal_x, normal_y, fixed.radius)
        if one_way or self.start_rule == LETS_PASS:
            form, at_x, at_y = self.form_at_hand()
            if is_inner_edge(form, at_x, at_y, fixed, point, normal):
                return
        if not (one_way and self._is_passing_through(x, y, fixed, point, normal)):
            self.on_touch(difference, fixed, distance, point, normal)

    def form_at_hand(self) -> PlacedForm:
        """That of the one shape whose piece is being looked at."""
        return self.fixed, self.fixed_x, self.fixed_y

    def on_touch(
        self, difference: Convex, fixed: Convex, distance: float, point: Pair, normal: Pair
    ) -> None:
        """A piece stops it, no later than the best so far, or tied with that."""
        is_tied = distance >= self.distance - EPSILON
        flags = fixed.flags | self.touched_flags if is_tied else fixed.flags
        if distance < self.distance:
            self.keep(distance, point, normal)
            x, y = self.ray.at(distance)
            self.at_corner = is_corner(difference, x, y)
            if (self.at_corner or self._starts_on_surface()) and not self._is_one_way(fixed.flags):
                self.may_be_hidden = not (self.fixed.is_convex() and self.form.is_convex())
        self.is_tied, self.touched_flags = is_tied, flags

    def on_seam(self, distance: float, point: Pair) -> None:
        """A segment is stopped by a seam, where it only grazes the pieces on either side."""
        self.keep(distance, point, (-self.ray.dx, -self.ray.dy))

    def _is_one_way(self, flags: i64) -> bool:
        return self.honours_one_way and flags & ONE_WAY != 0

    def _is_passing_through(
        self, x: float, y: float, piece: Convex, point: Pair, normal: Pair
    ) -> bool:
        """Whether the form is already inside the platform that a one-way piece belongs to."""
        if self.form is POINT or (self.form.is_convex() and piece.has_face(normal[0], normal[1])):
            return False
        touch = OneWayTouch(x, y, piece, point, normal)
        touch.skipped_flags = self.skipped_flags
        touch.skipped_moving_flags = self.skipped_moving_flags
        for form, form_x, form_y in self._forms_at(x, y):
            touch.search(self.form, form, form_x, form_y)
        return touch.stopped()

    def _forms_at(self, x: float, y: float) -> list[PlacedForm]:
        """The fixed forms that the moving one may touch at a position."""
        if self.targets is None:
            return [(self.fixed, self.fixed_x, self.fixed_y)]
        form = self.form
        left, top, right, bottom = x + form.left, y + form.top, x + form.right, y + form.bottom
        return self.targets.forms_in((left - PAD, top - PAD, right + PAD, bottom + PAD))

    def _flags_without_seams(self) -> i64:
        """The pieces to leave out when asking how pieces join: one-way ones are judged alone."""
        return self.skipped_flags | (ONE_WAY if self.honours_one_way else 0)

    def _starts_on_surface(self) -> bool:
        """For a point or a segment, that surface may be a seam deep inside the form."""
        return self.distance <= EPSILON and (self.form is POINT or self.moving.is_segment())

    def keep(self, distance: float, point: Pair, normal: Pair) -> None:
        self.distance = distance
        self.limit = min(distance + PAD, self.limit)
        self.set_normal(normal)
        self.point_x, self.point_y = point
        self.touched_column, self.touched_row = self.column, self.row
        self.touched_part, self.touched_flags = self.part, 0
        self.at_corner = self.is_tied = self.starts_inside = self.may_be_hidden = False

    def set_normal(self, normal: Pair) -> None:
        self.normal_x = without_negative_zero(normal[0])
        self.normal_y = without_negative_zero(normal[1])

    def _keep_start_inside(self, difference: Convex, fixed: Convex) -> None:
        ray = self.ray
        point = (ray.x, ray.y)
        if self.form is not POINT:
            gap, normal_x, normal_y = separation(difference, ray.x, ray.y)
            point = shared_point(self.moving, ray.x, ray.y, fixed, gap, normal_x, normal_y)
        self.keep(0.0, point, (-ray.dx, -ray.dy))
        self.is_tied = self.starts_inside = True
        self.stop()

    def finish_moving_piece(self) -> None:
        """A segment can slide lengthwise into a seam, or start in one, without entering a piece."""
        if self.stopped() or not self.moving.is_segment() or self.fixed.is_convex():
            return
        ray = self.ray
        lengthwise = segment_ray(self.moving, ray.x, ray.y)
        size = lengthwise.length
        if abs(lengthwise.dx * ray.dy - lengthwise.dy * ray.dx) * ray.length <= EPSILON:
            if lengthwise.dx * ray.dx + lengthwise.dy * ray.dy < 0.0:
                end_x, end_y = lengthwise.at(size)
                lengthwise.aim(end_x, end_y, lengthwise.x - end_x, lengthwise.y - end_y)
            lengthwise.length += ray.length
        skipped = self._flags_without_seams()
        into_seam = enters_seam(lengthwise, self.fixed, self.fixed_x, self.fixed_y, skipped, True)
        starts_in_seam = into_seam < size - EPSILON
        is_let_out = starts_in_seam and self.start_rule != STOPS_AT_START
        if is_let_out and self.start_rule == STOPS_IF_DEEPER and lengthwise.length > size:
            # The seam that it is in must not hide another one ahead of its tip.
            x, y = lengthwise.at(size)
            tip = Ray(x, y, ray.dx * ray.length, ray.dy * ray.length, 0.0)
            ahead = enters_seam(tip, self.fixed, self.fixed_x, self.fixed_y, skipped, True)
            into_seam, starts_in_seam, is_let_out = size + ahead, False, False
        distance = max(into_seam - size, 0.0)
        if into_seam < INFINITY and distance <= self.distance and not is_let_out:
            self.on_seam(distance, lengthwise.at(into_seam))
            self.starts_in_seam = starts_in_seam

    def cones_of(self, form: Form, form_x: float, form_y: float) -> Cones:
        x, y = self.ray.at(self.distance)
        touching = ConeSearch(x, y)
        touching.skipped_flags = self._flags_without_seams()
        touching.skipped_moving_flags = self.skipped_moving_flags
        touching.search(self.form, form, form_x, form_y)
        return touching.cones

    def _best_of(self, exposed: list[Pair]) -> Pair:
        starts_here = self.form is POINT and self.distance <= EPSILON
        return choose_face(exposed, self.ray.dx, self.ray.dy, starts_here)

    def choose_normal(self) -> None:
        if self.may_be_hidden:
            self._check_normal_with_pieces()
        if self.at_corner and not self._is_one_way(self.touched_flags):
            self._check_normal_with_neighbours()

    def _check_normal_with_pieces(self) -> None:
        """Ask all the pieces that touch, since one alone may name an edge inside the form."""
        dx, dy = self.ray.dx, self.ray.dy
        cones = self.cones_of(self.fixed, self.fixed_x, self.fixed_y)
        exposed = cones.exposed_normals(dx, dy, cones)
        if exposed:
            self.set_normal(self._best_of(exposed))
        elif self._starts_on_surface():
            self.set_normal((-dx, -dy))
        else:
            self.set_normal(cones.best_normal(dx, dy, dx, dy))

    def _check_normal_with_neighbours(self) -> None:
        """At a corner, another form may hide the face that this one named."""
        x, y = self.ray.at(self.distance)
        forms = self._forms_at(x, y)
        if len(forms) < 2:
            return
        together = Cones()
        touching = 0
        for form, form_x, form_y in forms:
            cones = self.cones_of(form, form_x, form_y)
            if cones.cones and not cones.buried:
                together.cones.extend(cones.cones)
                touching += 1
        dx, dy = self.ray.dx, self.ray.dy
        exposed = together.exposed_normals(dx, dy, together)
        if touching > 1 and exposed:
            cones = self.cones_of(self.fixed, self.fixed_x, self.fixed_y)
            best = self._best_of(exposed)
            own = cones.exposed_normals(dx, dy, together)
            self.set_normal(self._best_of(own) if own else best)
            agreement = self.normal_x * best[0] + self.normal_y * best[1]
            self.yields_to_neighbour = not own or agreement < 1.0 - NOISE
