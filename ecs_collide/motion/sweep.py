"""Where a mover that goes in a straight line first hits something: its use of the shape cast."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from ..colliders.collider import Collider
from ..forms.tiles import basis_of
from ..geometry.clipping import facing_span, touch_point
from ..geometry.convex import ONE_WAY, PIXEL, Convex
from ..geometry.ray import Ray
from ..geometry.scalars import Pair, clamp, swept
from ..geometry.tolerances import NOISE, PAD, SLOP
from ..geometry.up_frame import UpFrame
from ..narrowphase.cast_rules import STOPS_IF_DEEPER
from ..narrowphase.normal_cones import is_corner
from ..narrowphase.piece_pairs import KEPT
from ..narrowphase.shape_cast import PlacedForm, ShapeCast
from .surroundings import Group, Surroundings

# The length of a cast that only asks whether a direction is open.
PROBE: Final = 0.01
# A long way is searched in strides, each twice as long as the last.
_FIRST_STRIDE: Final = 64.0
# Of two parallel segments, neither has a side once they touch. So they are kept just apart.
_BETWEEN_SEGMENTS: Final = 1.5e-6


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class SweepHit:
    """The mover stops at (x, y) after `distance`, with its own collider flush with another."""

    def __init__(self, own: Collider, other: Collider, x: float, y: float, normal: Pair) -> None:
        self.own, self.other, self.x, self.y = own, other, x, y
        self.normal_x, self.normal_y = normal
        # The same normal, in the mover's frame.
        self.normal_across = self.normal_up = 0.0
        self.distance = self.point_x = self.point_y = 0.0
        self.is_one_way = self.is_at_corner = False
        # The size of a pixel, if it met some, and how round the two pieces are together.
        self.pixel_size = self.radius = 0.0
        # How far above the lowest point of its own piece it touches.
        self.height = 0.0
        # How far the face that it met goes on, anticlockwise and clockwise.
        self.face_low = self.face_high = 0.0

    def face_ahead(self, dx: float, dy: float) -> float:
        """How far the mover can slide in a direction before that face ends."""
        return self.face_high if dy * self.normal_x - dx * self.normal_y > 0.0 else -self.face_low


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Sweep(ShapeCast):
    """Of several touches at once, it keeps the one whose normal is nearest a direction."""

    def __init__(self, surroundings: Surroundings, scene: Group, ray: Ray, preferred: Pair) -> None:
        super().__init__(surroundings.body, ray, surroundings.skipped_flags)
        self.start_rule, self.skipped_moving_flags = STOPS_IF_DEEPER, surroundings.skipped_own_flags
        self.surroundings, self.scene, self.preferred = surroundings, scene, preferred
        self.own = self.other = surroundings.own[0]
        self.preference = 0.0
        self.heeds_seams = True

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        if difference.is_segment():
            difference.radius = _BETWEEN_SEGMENTS
        super().on_pair(difference, fixed)

    def form_at_hand(self) -> PlacedForm:
        member = self.scene.member_at_hand()
        return member.form, member.x, member.y

    def on_touch(
        self, difference: Convex, fixed: Convex, distance: float, point: Pair, normal: Pair
    ) -> None:
        x, y = self.ray.at(distance)
        nearest, at_corner = self.distance, is_corner(difference, x, y)
        preference = normal[0] * self.preferred[0] + normal[1] * self.preferred[1]
        # A corner may be one end of a seam, so it gives way to any face.
        is_alike = at_corner == self.at_corner
        wins_tie = preference > self.preference + NOISE if is_alike else self.at_corner
        if distance < nearest - SLOP or (distance <= nearest + SLOP and wins_tie):
            self.keep(distance, point, normal)
            self.at_corner, self.preference = at_corner, preference
            self.own = self.surroundings.own_at_hand()
            self.other = self.scene.member_at_hand().collider
            KEPT.set(self.moving, fixed, difference)
        self.distance = min(nearest, distance)

    def on_seam(self, distance: float, point: Pair) -> None:
        """What stops it is the face that it would meet just beside the seam."""
        ray, start = self.ray, self.ray.at(distance - PROBE)
        for side in (PAD, -PAD):
            aside_x, aside_y, size = -ray.dy * side, ray.dx * side, 2.0 * PROBE
            path = Ray(start[0] + aside_x, start[1] + aside_y, ray.dx * size, ray.dy * size, SLOP)
            beside = _Sweep(self.surroundings, self.scene, path, self.preferred)
            beside.heeds_seams = False
            if self.heeds_seams and beside.run(self.scene, 0.0, 0.0, size):
                normal_x, normal_y = beside.normal_x, beside.normal_y
                rate = normal_x * ray.dx + normal_y * ray.dy
                way = beside.distance + (aside_x * normal_x + aside_y * normal_y) / rate
                # A face that it only skims would put the touch anywhere.
                distance += way - PROBE if abs(way) < size else 0.0
                self.keep(clamp(distance, 0.0, self.distance), point, (normal_x, normal_y))
                self.own, self.other = beside.own, beside.other
                return

    def choose_normal(self) -> None:
        # Closing a gap that is only rounding would make a resting mover shiver.
        if self.distance < SLOP * 0.25:
            self.distance = 0.0
        if self.at_corner and not KEPT.fixed.flags & ONE_WAY:
            cones, ray, way = self.cones_of(self.scene, 0.0, 0.0), self.ray, self.preferred
            self.set_normal(cones.best_normal(ray.dx, ray.dy, way[0], way[1]))

    def hit(self, frame: UpFrame) -> SweepHit:
        blocked, normal_x, normal_y = KEPT.difference, self.normal_x, self.normal_y
        x, y = self.ray.at(self.distance)
        if blocked.is_aabb:
            # On the side of an upright box, land on the very number, so whole pixels stay whole.
            left, top, right, bottom = blocked.bounds()
            side_x, side_y = left if normal_x < 0.0 else right, top if normal_y < 0.0 else bottom
            x = side_x if normal_y == 0.0 and abs(side_x - x) <= SLOP else x
            y = side_y if normal_x == 0.0 and abs(side_y - y) <= SLOP else y
        hit = SweepHit(self.own, self.other, x, y, (normal_x, normal_y))
        hit.distance, hit.is_at_corner, hit.radius = self.distance, self.at_corner, blocked.radius
        hit.normal_across, hit.normal_up = frame.split(normal_x, normal_y)
        own, piece = KEPT.moving, KEPT.fixed
        hit.point_x, hit.point_y = touch_point(own, x, y, piece, normal_x, normal_y, piece.radius)
        hit.is_one_way = piece.flags & ONE_WAY != 0
        hit.pixel_size = basis_of(self.other.form).scale if piece.flags & PIXEL else 0.0
        down_x, down_y = frame.vector(0.0, -1.0)
        hit.height = own.support_distance(hit.point_x - x, hit.point_y - y, down_x, down_y)
        hit.face_low, hit.face_high = facing_span(blocked, x, y, normal_x, normal_y)
        return hit


def first_hit(
    surroundings: Surroundings, ray: Ray, preferred: Pair, frame: UpFrame
) -> SweepHit | None:
    """A mover hits only what it would get deeper into than SLOP, but stops on the very outline."""
    start, end = 0.0, min(_FIRST_STRIDE, ray.length)
    while True:
        stride = end - start
        x, y = ray.at(start)
        scene = surroundings.scene(swept((x, y, x, y), ray.dx * stride, ray.dy * stride))
        if scene.members:
            sweep = _Sweep(surroundings, scene, ray, preferred)
            if sweep.run(scene, 0.0, 0.0, end) and (sweep.distance <= end or end == ray.length):
                return sweep.hit(frame)
        if not end < ray.length:
            return None
        start, end = end, min(2.0 * end, ray.length)
