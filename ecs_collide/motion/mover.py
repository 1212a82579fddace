"""An entity in the middle of a move: where it has got to, and what it has hit."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..contacts.mover_contacts import MoverContact
from ..geometry.ray import Ray
from ..geometry.scalars import Bounds, length
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..results import Contact
from ..world import CollisionWorld
from .move_result import Move, name_surface
from .obstacle_cast import ObstacleHit, cast_obstacles, strike_on
from .obstacles import UNLIMITED, ObstacleSet
from .placements import Displaced

# How far past a corner to look when slipping round it.
_PAST_CORNER: Final = 1e-3
_SHORT_MOVE: Final = 48.0

# A motion, and the direction that decides between hits at once.
Leg = tuple[float, float, float, float]
Mark = tuple[float, float, float, i64, Displaced]


@mypyc_attr(acyclic=True)
class WayMaker:
    """Gets things out of a mover's way."""

    def make_way(self, mover: Mover, hit: ObstacleHit, leg: Leg) -> ObstacleHit | None:
        """Returns what still stops it."""
        raise NotImplementedError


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
        self.way_maker: WayMaker | None = None
        # What the world did to it before its own motion, and how far off the ground that left it.
        self.was_carried = self.was_pushed = False
        self.off_ground = 0.0

    def root(self) -> i64:
        return self.near.own_colliders[0].root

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
        count = 0 if self.corners is None else len(self.corners)
        return self.x, self.y, self.travelled, count, self.near.placements.displaced

    def rewind(self, mark: Mark) -> None:
        self.x, self.y, self.travelled, count, displaced = mark
        if self.corners is not None:
            del self.corners[count:]
        if self.near.placements.displaced is not displaced:
            self.near.placements.displaced = displaced
            self.near.forget_gathered()

    def box(self, margin: float) -> Bounds:
        """The box round its shapes, grown by a margin."""
        positions = self.x - margin, self.y - margin, self.x + margin, self.y + margin
        left = top = INFINITY
        right = bottom = -INFINITY
        for collider in self.near.own_colliders:
            box = self.near.own_box(collider, positions)
            left, top = min(left, box[0]), min(top, box[1])
            right, bottom = max(right, box[2]), max(bottom, box[3])
        return left, top, right, bottom

    def size(self) -> float:
        """The longer side of that box."""
        left, top, right, bottom = self.box(0.0)
        return max(right - left, bottom - top)

    def width(self) -> float:
        """The shorter side."""
        left, top, right, bottom = self.box(0.0)
        return min(right - left, bottom - top)

    def centre(self) -> tuple[float, float]:
        """The centre of that box, relative to its position."""
        left, top, right, bottom = self.box(0.0)
        return (left + right) * 0.5 - self.x, (top + bottom) * 0.5 - self.y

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
        if hit is not None and self.way_maker is not None:
            hit = self.way_maker.make_way(self, hit, (move_x, move_y, preferred_x, preferred_y))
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
        name_surface(self.move, self.record(hit))

    def follow_floor_cell(self) -> None:
        """It may have slid on to other cells since it met the floor."""
        met = self.move._floor_contact
        if met is None or met.second.is_convex():
            return
        contact, dx, dy = met.contact(), self.x - met.first_x, self.y - met.first_y
        is_along = abs(dx * contact._normal_x + dy * contact._normal_y) <= PAD
        if is_along and (dx != 0.0 or dy != 0.0):
            later = MoverContact(met.mover, self.x, self.y, met.other, contact, 1.0, 0.0)
            later.second_x, later.second_y = met.second_x, met.second_y
            self.move._slid_to = later

    def record(self, hit: ObstacleHit) -> MoverContact:
        """Note what stopped it, and any other collider that stopped it in the same place."""
        met = self.record_one(self.near, hit)
        near = self.near
        if len(near.others) < 2:
            return met
        normal_x, normal_y = hit.normal_x, hit.normal_y
        press = Ray(hit.x, hit.y, -normal_x * PAD, -normal_y * PAD, SLOP)
        recorded = {near.others[hit.obstacle.other]}
        for i in range(near.first, near.count):
            obstacle = near.obstacles[i]
            if near.others[obstacle.other] not in recorded:
                distance, other_x, other_y = strike_on(near, obstacle, press)
                if distance < INFINITY and other_x * normal_x + other_y * normal_y > 1.0 - NOISE:
                    recorded.add(near.others[obstacle.other])
                    also = ObstacleHit(obstacle, 0.0, hit.x, hit.y, normal_x, normal_y)
                    self.record_one(near, also)
        return met

    def record_one(self, near: ObstacleSet, hit: ObstacleHit) -> MoverContact:
        """`near` is the set in which the hit was found."""
        own, other = near.own_colliders[hit.obstacle.own], near.collider_of(hit.obstacle)
        point_x, point_y = hit.point()
        contact = Contact(hit.normal_x, hit.normal_y, 0.0, point_x, point_y)
        time = min(self.travelled / self.whole_distance, 1.0) if self.whole_distance > 0.0 else 0.0
        met = MoverContact(own, hit.x, hit.y, other, contact, time, self.travelled)
        if near.placements.has_any():
            met.second_x, met.second_y = near.placements.place_of(other)
            if near.form_of(other) is not other.form:
                met.second = near.form_of(other)
        self.move._contacts.append(met)
        return met
