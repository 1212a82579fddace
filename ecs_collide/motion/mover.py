"""An entity in the middle of a move: where it has got to, and what it has struck."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from ..contacts.mover_contacts import MoverContact
from ..geometry.ray import Ray
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..results import Contact
from .move_result import Move
from .obstacle_cast import ObstacleHit, cast_obstacles, strike_on
from .obstacles import UNLIMITED, ObstacleSet

# How far past a corner to look when slipping round it.
_PEEK: Final = 1e-3
_SHORT_MOVE: Final = 48.0


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Mover:
    def __init__(self, near: ObstacleSet, move: Move, whole_distance: float, nudge: float) -> None:
        self.near = near
        self.move = move
        self.x = near.origin_x
        self.y = near.origin_y
        self.whole_distance = whole_distance
        self.travelled = 0.0
        self.nudge_left = nudge

    def size(self) -> float:
        """The longer side of the box round its shapes."""
        left = top = INFINITY
        right = bottom = -INFINITY
        for collider in self.near.own_colliders:
            left = min(left, collider.x + collider.form.left)
            top = min(top, collider.y + collider.form.top)
            right = max(right, collider.x + collider.form.right)
            bottom = max(bottom, collider.y + collider.form.bottom)
        return max(right - left, bottom - top)

    def look_ahead(self, move_x: float, move_y: float, margin: float) -> None:
        """Gather in one go all that a usual move can need. Anything more is fetched on demand."""
        if abs(move_x) + abs(move_y) + margin <= _SHORT_MOVE:
            self.near.gather(
                self.x + min(move_x, 0.0) - margin,
                self.y + min(move_y, 0.0) - margin,
                self.x + max(move_x, 0.0) + margin,
                self.y + max(move_y, 0.0) + margin,
                UNLIMITED,
            )

    def depenetrate(self) -> bool:
        """Leave any overlap. Returns False if there is no way out within its own size."""
        depth = self.near.deepest_at(self.x, self.y)[1]
        # Well inside SLOP, so that what is left cannot catch on a seam.
        least = SLOP * 0.5
        if depth <= least:
            return True
        # Less than an overlap is worth a nudge, but not a jump.
        limit = self.size() + EPSILON if depth > EPSILON else PAD
        push = self.near.escape_from(self.x, self.y, limit, least)
        if push is not None:
            self.x += push[0]
            self.y += push[1]
        return push is not None or depth <= EPSILON

    def cast(
        self, move_x: float, move_y: float, preferred_x: float, preferred_y: float
    ) -> ObstacleHit | None:
        return cast_obstacles(self.near, self.x, self.y, move_x, move_y, preferred_x, preferred_y)

    def advance(
        self, move_x: float, move_y: float, preferred_x: float, preferred_y: float
    ) -> ObstacleHit | None:
        """Go as far as possible in a straight line."""
        if move_x == 0.0 and move_y == 0.0:
            return None
        hit = self.cast(move_x, move_y, preferred_x, preferred_y)
        if hit is None:
            self.x += move_x
            self.y += move_y
            self.travelled += length(move_x, move_y)
        else:
            self.go_to(hit)
        return hit

    def go_to(self, hit: ObstacleHit) -> None:
        self.x = hit.x
        self.y = hit.y
        self.travelled += hit.distance

    def correct_corner(self, ahead_x: float, ahead_y: float, normal_across: float) -> bool:
        """Shift sideways, by what is left of `nudge`, past a corner that blocks the way ahead.

        `lean` is the mover's own sideways motion, which the shift must not go against.
        """
        shift = INFINITY
        x, y = self.x + ahead_x * _PEEK, self.y + ahead_y * _PEEK
        limit = self.nudge_left + EPSILON
        for side in (1.0, -1.0):
            if normal_across * side > -NOISE:
                needed = self.near.clearance(x, y, -ahead_y * side, ahead_x * side, limit, True)
                if 0.0 < needed <= limit and needed < abs(shift):
                    shift = needed * side
        if shift == INFINITY or self.cast(-ahead_y * shift, ahead_x * shift, 0.0, 0.0) is not None:
            return False
        self.x -= ahead_y * shift
        self.y += ahead_x * shift
        self.nudge_left -= abs(shift)
        return True

    def record(self, hit: ObstacleHit) -> None:
        """Note what stopped it, and any other body that stopped it in the same place."""
        self._record_one(hit)
        near = self.near
        if len(near.others) < 2:
            return
        normal_x, normal_y = hit.normal_x, hit.normal_y
        press = Ray(hit.x, hit.y, -normal_x * PAD, -normal_y * PAD, SLOP)
        recorded = {near.others[hit.obstacle.other]}
        for i in range(near.first, near.count):
            obstacle = near.obstacles[i]
            if near.others[obstacle.other] not in recorded:
                distance, other_x, other_y = strike_on(near, obstacle, press)
                if distance < INFINITY and other_x * normal_x + other_y * normal_y > 1.0 - NOISE:
                    recorded.add(near.others[obstacle.other])
                    self._record_one(ObstacleHit(obstacle, 0.0, hit.x, hit.y, normal_x, normal_y))

    def _record_one(self, hit: ObstacleHit) -> None:
        own = self.near.own_colliders[hit.obstacle.own]
        other = self.near.others[hit.obstacle.other]
        point_x, point_y = hit.point()
        contact = Contact(hit.normal_x, hit.normal_y, 0.0, point_x, point_y)
        time = min(self.travelled / self.whole_distance, 1.0) if self.whole_distance > 0.0 else 0.0
        bump = MoverContact(own, hit.x, hit.y, other, contact, time, self.travelled)
        self.move._contacts.append(bump)
