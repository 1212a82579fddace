"""An entity in the middle of a move: where it has got to, and what it has struck."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from ..geometry.path import Path
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..results import Contact
from ..world.bumps import Bump
from .move import Move
from .strikes import Strike, first_strike, strike_on
from .surroundings import UNLIMITED, Surroundings

# How far past a corner to look when slipping round it.
_PEEK: Final = 1e-3
_SHORT_MOVE: Final = 48.0


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Mover:
    def __init__(self, near: Surroundings, move: Move, whole_distance: float, nudge: float) -> None:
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
        for body in self.near.own_bodies:
            left = min(left, body.x + body.form.left)
            top = min(top, body.y + body.form.top)
            right = max(right, body.x + body.form.right)
            bottom = max(bottom, body.y + body.form.bottom)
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

    def step_out(self) -> bool:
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

    def cast(self, move_x: float, move_y: float, liked_x: float, liked_y: float) -> Strike | None:
        return first_strike(self.near, self.x, self.y, move_x, move_y, liked_x, liked_y)

    def advance(
        self, move_x: float, move_y: float, liked_x: float, liked_y: float
    ) -> Strike | None:
        """Go as far as possible in a straight line."""
        if move_x == 0.0 and move_y == 0.0:
            return None
        strike = self.cast(move_x, move_y, liked_x, liked_y)
        if strike is None:
            self.x += move_x
            self.y += move_y
            self.travelled += length(move_x, move_y)
        else:
            self.go_to(strike)
        return strike

    def go_to(self, strike: Strike) -> None:
        self.x = strike.x
        self.y = strike.y
        self.travelled += strike.distance

    def slip_round(self, ahead_x: float, ahead_y: float, lean: float) -> bool:
        """Shift sideways, by what is left of `nudge`, past a corner that blocks the way ahead.

        `lean` is the mover's own sideways motion, which the shift must not go against.
        """
        shift = INFINITY
        x, y = self.x + ahead_x * _PEEK, self.y + ahead_y * _PEEK
        limit = self.nudge_left + EPSILON
        for side in (1.0, -1.0):
            if lean * side > -NOISE:
                needed = self.near.clearance(x, y, -ahead_y * side, ahead_x * side, limit, True)
                if 0.0 < needed <= limit and needed < abs(shift):
                    shift = needed * side
        if shift == INFINITY or self.cast(-ahead_y * shift, ahead_x * shift, 0.0, 0.0) is not None:
            return False
        self.x -= ahead_y * shift
        self.y += ahead_x * shift
        self.nudge_left -= abs(shift)
        return True

    def record(self, strike: Strike) -> None:
        """Note what stopped it, and any other body that stopped it in the same place."""
        self._record_one(strike)
        near = self.near
        if len(near.others) < 2:
            return
        normal_x, normal_y = strike.normal_x, strike.normal_y
        press = Path(strike.x, strike.y, -normal_x * PAD, -normal_y * PAD, SLOP)
        recorded = {near.others[strike.obstacle.other]}
        for i in range(near.first, near.count):
            obstacle = near.obstacles[i]
            if near.others[obstacle.other] not in recorded:
                distance, other_x, other_y = strike_on(near, obstacle, press)
                if distance < INFINITY and other_x * normal_x + other_y * normal_y > 1.0 - NOISE:
                    recorded.add(near.others[obstacle.other])
                    self._record_one(Strike(obstacle, 0.0, strike.x, strike.y, normal_x, normal_y))

    def _record_one(self, strike: Strike) -> None:
        own = self.near.own_bodies[strike.obstacle.own]
        other = self.near.others[strike.obstacle.other]
        point_x, point_y = strike.point()
        contact = Contact(strike.normal_x, strike.normal_y, 0.0, point_x, point_y)
        time = min(self.travelled / self.whole_distance, 1.0) if self.whole_distance > 0.0 else 0.0
        bump = Bump(own, strike.x, strike.y, other, contact, time, self.travelled)
        self.move._bumps.append(bump)
