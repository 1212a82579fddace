"""An entity in the middle of a move: where it has got to, and what it has hit."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..contacts.mover_contacts import MoverContact
from ..geometry.ray import Ray
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..results import Contact
from ..world import CollisionWorld
from .move_result import Move, add_wall
from .obstacle_cast import ObstacleHit, cast_obstacles, strike_on
from .obstacles import UNLIMITED, ObstacleSet

# How far past a corner to look when slipping round it.
_PAST_CORNER: Final = 1e-3
_SHORT_MOVE: Final = 48.0

Mark = tuple[float, float, float, i64]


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
        # Where it has turned, as offsets from its start. Only swept shapes need them.
        self.corners: list[tuple[float, float]] | None = None

    def start_path(self, world: CollisionWorld) -> None:
        if world.has_swept():
            self.corners = []

    def place(self, x: float, y: float) -> None:
        """Go in a straight line that is known to be free."""
        corners = self.corners
        if corners is not None and (x != self.x or y != self.y):
            near = self.near
            if corners or self.x != near.origin_x or self.y != near.origin_y:
                corners.append((self.x - near.origin_x, self.y - near.origin_y))
        self.x = x
        self.y = y

    def mark(self) -> Mark:
        """What `rewind` needs to take back a trial."""
        return self.x, self.y, self.travelled, 0 if self.corners is None else len(self.corners)

    def rewind(self, mark: Mark) -> None:
        self.x, self.y, self.travelled, count = mark
        if self.corners is not None:
            del self.corners[count:]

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
            self.place(self.x + push[0], self.y + push[1])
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
            self.place(self.x + move_x, self.y + move_y)
            self.travelled += length(move_x, move_y)
        else:
            self.go_to(hit)
        return hit

    def go_to(self, hit: ObstacleHit) -> None:
        self.place(hit.x, hit.y)
        self.travelled += hit.distance

    def correct_corner(self, ahead_x: float, ahead_y: float, drift: float) -> bool:
        """Corner correction: shift sideways, by what is left of `nudge`, past what is ahead.

        `drift` is the mover's own sideways motion, which the shift must not go against.
        """
        shift = INFINITY
        x, y = self.x + ahead_x * _PAST_CORNER, self.y + ahead_y * _PAST_CORNER
        limit = self.nudge_left + EPSILON
        for side in (1.0, -1.0):
            if drift * side > -NOISE:
                needed = self.near.clearance(x, y, -ahead_y * side, ahead_x * side, limit, True)
                if 0.0 < needed <= limit and needed < abs(shift):
                    shift = needed * side
        if shift == INFINITY or self.cast(-ahead_y * shift, ahead_x * shift, 0.0, 0.0) is not None:
            return False
        self.place(self.x - ahead_y * shift, self.y + ahead_x * shift)
        self.nudge_left -= abs(shift)
        return True

    def report(self, hit: ObstacleHit) -> None:
        """Record a hit, and tell the Move what kind of surface it was."""
        move = self.move
        self.record(hit)
        add_wall(move, hit.normal_x, hit.normal_y)
        normal_up = move._frame.rise(hit.normal_x, hit.normal_y)
        if normal_up >= move._frame.cos_max_slope:
            move.on_floor = True
            move.floor = self.near.others[hit.obstacle.other].entity()
        elif normal_up <= -move._frame.cos_max_slope:
            move.on_ceiling = True
        else:
            move.on_wall = True

    def record(self, hit: ObstacleHit) -> None:
        """Note what stopped it, and any other collider that stopped it in the same place."""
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
        self.move._contacts.append(
            MoverContact(own, hit.x, hit.y, other, contact, time, self.travelled)
        )
