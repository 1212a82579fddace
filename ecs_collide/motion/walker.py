"""Walking: through the air until it lands, then along the ground."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.scalars import clamp, length
from ..geometry.tolerances import EPSILON, NOISE, PAD, SLOP
from .ground import Ground
from .move import add_wall
from .mover import Mover
from .stance import turned_by_wall
from .strikes import Strike

# As `snap`: whatever the slope limit needs.
AUTOMATIC: Final = -1.0

# Ground this near is being stood on.
_CONTACT: Final = 2.0 * PAD
_MOST_STALLS: Final = 3
_MOST_LEGS: Final = 200_000
_SHORTEST_LEG: Final = 0.01


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Walker:
    def __init__(self, mover: Mover, snap: float, step: float) -> None:
        self.mover = mover
        self.move = mover.move
        self.stance = mover.move._stance
        self.ground = Ground(mover, self.stance, step)
        self.snap = snap
        # What is left of the motion.
        self.across = self.rise = 0.0
        # Since it last touched the ground: how far it went, and how far it overshot a crest.
        self.floated = self.lifted = 0.0

    def walk(self, move_x: float, move_y: float) -> Strike | None:
        """Returns the floor that it ends on."""
        rounding = NOISE * (abs(move_x) + abs(move_y))
        self.across = self.stance.across(move_x, move_y)
        self.rise = self.stance.rise(move_x, move_y)
        if abs(self.across) <= rounding:
            self.across = 0.0
        if abs(self.rise) <= rounding:
            self.rise = 0.0
        if self.rise > 0.0:
            self.snap = 0.0
        floor = self._land_within(self.lifted) if self.rise <= 0.0 else None
        if floor is None:
            floor = self._fly()
            if floor is not None and self.across != 0.0:
                self.mover.record(floor)
        if floor is not None and self.across != 0.0:
            self._stroll()
            floor = self._further_along(floor) or self._snap_down()
            if floor is None and self.rise < 0.0:
                floor = self._fly()
        if floor is not None:
            self.mover.record(floor)
        return floor

    def _further_along(self, floor: Strike) -> Strike | None:
        """The same floor, if the mover has only slid along the top of that box."""
        obstacle, x, y = floor.obstacle, self.mover.x, self.mover.y
        blocked = obstacle.blocked
        is_plain = blocked.boxy and obstacle.grain == 0.0 and not obstacle.is_one_way()
        if (
            is_plain
            and floor.normal_x == 0.0
            and y == floor.y
            and blocked.left + PAD < x < blocked.right - PAD
        ):
            return Strike(obstacle, 0.0, x, y, 0.0, floor.normal_y)
        return None

    def _advance(self, across: float, rise: float) -> Strike | None:
        x, y = self.stance.vector(across, rise)
        return self.mover.advance(x, y, self.stance.up_x, self.stance.up_y)

    def _look_down(self, reach: float) -> Strike | None:
        up_x, up_y = self.stance.up_x, self.stance.up_y
        return self.mover.cast(-up_x * (reach + _CONTACT), -up_y * (reach + _CONTACT), up_x, up_y)

    def _land_within(self, reach: float) -> Strike | None:
        return self._land_on(self._look_down(reach))

    def _land_on(self, strike: Strike | None) -> Strike | None:
        if strike is None or not self.ground.supports(strike):
            return None
        self.mover.go_to(strike)
        self.floated = self.lifted = 0.0
        return strike

    def _snap_down(self) -> Strike | None:
        automatic = self.snap == AUTOMATIC
        snap = self.floated * self.stance.grade * (1.0 + EPSILON) if automatic else self.snap
        reach = max(snap, -self.rise) + self.lifted
        strike = self._look_down(reach)
        grain = self.mover.near.coarsest_grain
        if strike is None and automatic and grain > 0.0:
            # Pixel terrain drops a whole riser at once, however short the stride.
            strike = self._look_down(reach + self.ground.tallest_riser(grain))
            if strike is not None and strike.obstacle.grain == 0.0:
                return None
        return self._land_on(strike)

    def _fly(self) -> Strike | None:
        """Go on in a straight line, turning along walls and ceilings, until it lands."""
        stalls: i64 = 0
        wanted = self.across
        for _ in range(_MOST_LEGS):
            leg = length(self.across, self.rise)
            strike = self._advance(self.across, self.rise)
            if strike is None or stalls > _MOST_STALLS:
                break
            self.across *= 1.0 - strike.distance / leg
            self.rise *= 1.0 - strike.distance / leg
            stalls = 0 if strike.distance > SLOP else stalls + 1
            floor = self._landing(strike)
            if floor is not None:
                # Speed that a steep slope has lent it must not carry it up the next one.
                self.across = clamp(self.across, min(wanted, 0.0), max(wanted, 0.0))
                return floor
            if not self._slips(strike):
                self._glance_off(strike)
            if stalls == _MOST_STALLS - 1:
                # Wedged: going straight up or down may still be free.
                self.across = 0.0
        self.across = 0.0
        return self._land_within(0.0) if self.rise <= 0.0 else None

    def _landing(self, strike: Strike) -> Strike | None:
        ground = self.ground
        if self.rise > 0.0:
            # A slope that rises faster than the jump takes it over.
            return strike if ground.level(strike) >= self.stance.least_level else None
        if ground.supports(strike):
            return strike
        if strike.obstacle.grain > 0.0 and self.across != 0.0:
            side = math.copysign(1.0, self.across)
            return self._land_within(min(ground.climbable_riser(strike, side), -self.rise))
        return None

    def _slips(self, strike: Strike) -> bool:
        if self.mover.nudge_left <= 0.0:
            return False
        up_x, up_y = self.stance.up_x, self.stance.up_y
        if self.rise > 0.0 and self.ground.level(strike) < -NOISE:
            return self.mover.slip_round(up_x, up_y, self.across)
        if self.across * self.ground.lean(strike) >= 0.0:
            return False
        ahead_x, ahead_y = self.stance.vector(math.copysign(1.0, self.across), 0.0)
        return self.mover.slip_round(ahead_x, ahead_y, 0.0)

    def _glance_off(self, strike: Strike) -> None:
        lean, level = self.ground.lean(strike), self.ground.level(strike)
        self.mover.record(strike)
        is_level = abs(level) >= self.stance.least_level
        side = (
            self.ground.pixel_wall_side(strike) if is_level and strike.obstacle.grain > 0.0 else 0.0
        )
        if side != 0.0:
            self._slip_off_pixels(strike, side)
        elif is_level and level < 0.0:
            self.move.on_ceiling = True
            self.rise = min(min(self.rise, 0.0), -self.across * lean / level)
        else:
            self._meet_wall(strike.normal_x, strike.normal_y)
            self.across, self.rise = turned_by_wall(self.across, self.rise, lean, level)

    def _meet_wall(self, normal_x: float, normal_y: float) -> None:
        self.move.on_wall = True
        add_wall(self.move, normal_x, normal_y)

    def _slip_off_pixels(self, strike: Strike, side: float) -> None:
        """A steep pixel wall has level steps: spend some motion on reaching the next riser."""
        side_x, side_y = self.stance.vector(side, 0.0)
        self._meet_wall(side_x, side_y)
        if self.across * side < 0.0:
            self.across = 0.0
        to_edge = max(strike.face_ahead(side_x, side_y), _SHORTEST_LEG)
        way = min(to_edge, abs(self.across) + abs(self.rise))
        from_across = min(way, abs(self.across))
        self.across -= side * from_across
        self.rise = math.copysign(max(abs(self.rise) - (way - from_across), 0.0), self.rise)
        self._advance(side * way, 0.0)

    def _stroll(self) -> None:
        """Spend the sideways motion on the ground, up slopes and over steps."""
        side = math.copysign(1.0, self.across)
        way = abs(self.across)
        self.across = 0.0
        strike: Strike | None = None
        stalls: i64 = 0
        for _ in range(_MOST_LEGS):
            leg, grade = way, 0.0
            if strike is not None:
                lean, level = self.ground.lean(strike) * side, self.ground.level(strike)
                is_ceiling = level <= -self.stance.least_level
                if stalls > _MOST_STALLS or lean > -NOISE:
                    self._stop_at(strike)
                    return
                if is_ceiling or self.ground.is_slope(strike):
                    self.mover.record(strike)
                    self.move.on_ceiling = self.move.on_ceiling or is_ceiling
                    grade = -lean / level
                    leg = way if is_ceiling else self._leg_up(strike, side, way, grade)
                else:
                    gone = self._get_over(strike, side, way)
                    if gone < 0.0:
                        self._stop_at(strike)
                        return
                    way = leg = way - gone
                    stalls = 0 if gone > SLOP else stalls
            strike = self._advance(side * leg, grade * leg)
            gone = leg if strike is None else strike.distance / length(1.0, grade)
            stalls = 0 if gone > SLOP else stalls + 1
            way -= gone
            self.floated += gone
            if strike is None and way <= 0.0:
                return

    def _leg_up(self, strike: Strike, side: float, way: float, grade: float) -> float:
        """How far across to follow a slope: to its end, so that a ramp does not launch."""
        ahead_x, ahead_y = self.stance.vector(side, 0.0)
        level = self.ground.level(strike)
        on_face = max(strike.face_ahead(ahead_x, ahead_y), 0.0) * level
        # A curve has no straight part; follow its tangent a little way, and come down after.
        leg = min(
            max(on_face, max(strike.obstacle.blocked.radius * 0.25 * level, _SHORTEST_LEG)), way
        )
        self.floated = -min(leg, on_face)
        self.lifted = max(leg - on_face, 0.0) * grade
        return leg

    def _stop_at(self, strike: Strike) -> None:
        self.mover.record(strike)
        level = self.ground.level(strike)
        if level <= -self.stance.least_level:
            self.move.on_ceiling = True
        elif level < self.stance.least_level:
            self._meet_wall(strike.normal_x, strike.normal_y)

    def _get_over(self, strike: Strike, side: float, way: float) -> float:
        """Try to get past a wall, by coming down to the ground or by a hop.

        Returns the way that this covered, or -1 if the wall holds.
        """
        floor = self._snap_down()
        if floor is None:
            return -1.0
        if floor.distance > EPSILON:
            return 0.0
        grain, step = strike.obstacle.grain, self.ground.step
        gone = -1.0
        if grain > 0.0:
            gone = self._hop(
                side, min(way, grain), self.ground.climbable_riser(strike, side), False
            )
        if gone < 0.0 and step > 0.0:
            gone = self._hop(side, min(way, 1.0), step, True)
        if gone < 0.0 and step > 0.0 and way > 1.0:
            # The edge of the step may be bevelled.
            gone = self._hop(side, min(way, 1.0 + step), step, True)
        return gone

    def _hop(self, side: float, forward: float, most: float, is_step: bool) -> float:
        """Up, forward and down. Returns the way covered, or -1 having stayed where it was."""
        mover, stance = self.mover, self.stance
        x, y, travelled = mover.x, mover.y, mover.travelled
        ahead_x, ahead_y = stance.vector(side * forward, 0.0)
        needed = mover.near.clearance(
            x + ahead_x, y + ahead_y, stance.up_x, stance.up_y, most, False
        )
        # No higher than needed at first: there may be a lintel just above.
        for height in (min(needed, most), most):
            self._advance(0.0, height)
            raised = stance.rise(mover.x - x, mover.y - y)
            blocked = self._advance(side * forward, 0.0)
            gone = forward if blocked is None else blocked.distance
            floor = self._land_within(raised) if blocked is None or gone > _CONTACT else None
            if floor is not None:
                ledge = raised - floor.distance + self.ground.height_of_contact(floor)
                if not is_step or ledge <= most + EPSILON:
                    return gone
            mover.x, mover.y, mover.travelled = x, y, travelled
        return -1.0
