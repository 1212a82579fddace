"""Walking: through the air until it lands, then along the ground."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..components.responses import Walk
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import EPSILON, NOISE, PAD, SLOP
from ..geometry.up_frame import split_motion, turned_by_wall
from .ground import Ground
from .move_result import meet_floor, meet_wall
from .mover import CollisionResponse, Mover
from .sweep import SweepHit

# Ground this near is being stood on.
_CONTACT: Final = 2.0 * PAD
_MAX_STALLS: Final = 3
_MAX_SWEEPS: Final = 200_000
_SHORTEST_SWEEP: Final = 0.01


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Walker(CollisionResponse):
    def __init__(self, mover: Mover, options: Walk) -> None:
        super().__init__(mover)
        self.move, self.frame = mover.move, options._frame
        self.preferred = self.frame.up_x, self.frame.up_y
        self.ground = Ground(mover, self.frame, options._step)
        self.snap = options._snap
        # Whether to reach down as far as the steepest floor could have fallen, in place of `snap`.
        self.snaps_to_slope = options._snaps_to_slope
        # What is left of the motion.
        self.across = self.rise = 0.0
        # On the ground, what is left of the sideways distance.
        self.stride = 0.0
        # Since it last touched the ground: how far it went, and how far it overshot a crest.
        self.floated = self.lifted = 0.0
        # The floor that ended a move through the air.
        self.landing: SweepHit | None = None
        # The last wall that it met, if that was made of pixels.
        self.pixel_wall: SweepHit | None = None

    def walk(self, move_x: float, move_y: float, off_ground: float) -> None:
        self.lifted = off_ground
        self.across, self.rise = split_motion(self.frame, move_x, move_y)
        if self.rise > 0.0:
            self.snap, self.snaps_to_slope = 0.0, False
        floor = self._land_within(self.lifted) if self.rise <= 0.0 else None
        if floor is None:
            floor = self._move_in_air()
            if floor is not None and self.across != 0.0:
                self.mover.record(floor)
        if floor is not None and self.across != 0.0:
            self._move_on_ground()
            floor = self._snap_down()
            if floor is None and self.rise < 0.0:
                floor = self._move_in_air()
        if floor is not None:
            meet_floor(self.move, self.mover.record(floor))
        if self.mover.surroundings.pixel_size > 0.0:
            self._judge_pixel_normals(floor)

    def _judge_pixel_normals(self, floor: SweepHit | None) -> None:
        move, wall = self.move, self.pixel_wall
        if floor is not None and floor.pixel_size > 0.0:
            move._floor_x, move._floor_y = self.ground.pixel_floor_normal(floor)
        if wall is not None:
            side = math.copysign(1.0, self.frame.across(move._wall_x, move._wall_y))
            move._wall_x, move._wall_y = self.ground.pixel_wall_normal(wall, side)

    def _advance(self, across: float, rise: float) -> SweepHit | None:
        x, y = self.frame.vector(across, rise)
        return self.mover.advance(x, y, self.preferred)

    def _look_down(self, reach: float) -> SweepHit | None:
        dx, dy = self.frame.vector(0.0, -(reach + _CONTACT))
        return self.mover.cast_from(self.mover.x, self.mover.y, dx, dy, self.preferred)

    def _land_within(self, reach: float) -> SweepHit | None:
        return self._land_on(self._look_down(reach))

    def _land_on(self, hit: SweepHit | None) -> SweepHit | None:
        if hit is None or not self.ground.supports(hit):
            return None
        self.mover.go_to(hit)
        self.floated = self.lifted = 0.0
        return hit

    def _snap_down(self) -> SweepHit | None:
        automatic = self.snaps_to_slope
        snap = self.floated * self.frame.tan_max_slope * (1.0 + EPSILON) if automatic else self.snap
        reach = max(snap, -self.rise) + self.lifted
        hit = self._look_down(reach)
        pixel_size = self.mover.surroundings.pixel_size
        if hit is None and automatic and pixel_size > 0.0:
            # Pixel terrain drops a whole riser at once, however short the stride.
            hit = self._look_down(reach + self.ground.tallest_riser(pixel_size))
            if hit is not None and hit.pixel_size == 0.0:
                return None
        return self._land_on(hit)

    def _move_in_air(self) -> SweepHit | None:
        """Go on in a straight line, turning along walls and ceilings, until it lands."""
        wanted = self.across
        self.sweep_x, self.sweep_y = self.frame.vector(self.across, self.rise)
        self.travel(_MAX_SWEEPS)
        landing, self.landing = self.landing, None
        if landing is not None:
            # Speed that a steep slope has lent it must not carry it up the next one.
            self.across = clamp(self.across, min(wanted, 0.0), max(wanted, 0.0))
            return landing
        self.across = 0.0
        return self._land_within(0.0) if self.rise <= 0.0 else None

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        if stalls > _MAX_STALLS + 1:
            return False
        share_left = 1.0 - hit.distance / length(self.across, self.rise)
        self.across *= share_left
        self.rise *= share_left
        self.landing = self._landing(hit)
        if self.landing is not None:
            return False
        if not self._corrects_corner(hit):
            self._turn_along(hit)
        if stalls == _MAX_STALLS - 1:
            # Wedged: going straight up or down may still be free.
            self.across = 0.0
        self.sweep_x, self.sweep_y = self.frame.vector(self.across, self.rise)
        return True

    def _landing(self, hit: SweepHit) -> SweepHit | None:
        if self.rise > 0.0:
            # A slope that rises faster than the jump takes it over.
            return hit if hit.normal_up >= self.frame.cos_max_slope else None
        if self.ground.supports(hit):
            return hit
        if hit.pixel_size > 0.0 and self.across != 0.0:
            side = math.copysign(1.0, self.across)
            return self._land_within(min(self.ground.climbable_riser(hit, side), -self.rise))
        return None

    def _corrects_corner(self, hit: SweepHit) -> bool:
        if self.mover.nudge_left <= 0.0:
            return False
        up_x, up_y = self.frame.up_x, self.frame.up_y
        if self.rise > 0.0 and hit.normal_up < -NOISE:
            return self.mover.correct_corner(up_x, up_y, self.across)
        if self.across * hit.normal_across >= 0.0:
            return False
        ahead_x, ahead_y = self.frame.vector(math.copysign(1.0, self.across), 0.0)
        return self.mover.correct_corner(ahead_x, ahead_y, 0.0)

    def _turn_along(self, hit: SweepHit) -> None:
        across, up = hit.normal_across, hit.normal_up
        self.mover.record(hit)
        is_flat = abs(up) >= self.frame.cos_max_slope
        side = self.ground.pixel_wall_side(hit) if is_flat and hit.pixel_size > 0.0 else 0.0
        if side != 0.0:
            self._slip_off_pixels(hit, side)
        elif is_flat and up < 0.0:
            self.move.on_ceiling = True
            self.rise = min(min(self.rise, 0.0), -self.across * across / up)
        else:
            self._meet_wall(hit, hit.normal_x, hit.normal_y)
            self.across, self.rise = turned_by_wall(self.across, self.rise, across, up)

    def _meet_wall(self, hit: SweepHit, normal_x: float, normal_y: float) -> None:
        meet_wall(self.move, normal_x, normal_y)
        self.pixel_wall = hit if hit.pixel_size > 0.0 else None

    def _slip_off_pixels(self, hit: SweepHit, side: float) -> None:
        """A steep pixel wall has flat steps: spend some motion on reaching the next riser."""
        side_x, side_y = self.frame.vector(side, 0.0)
        self._meet_wall(hit, side_x, side_y)
        if self.across * side < 0.0:
            self.across = 0.0
        to_edge = max(hit.face_ahead(side_x, side_y), _SHORTEST_SWEEP)
        way = min(to_edge, abs(self.across) + abs(self.rise))
        from_across = min(way, abs(self.across))
        self.across -= side * from_across
        self.rise = math.copysign(max(abs(self.rise) - (way - from_across), 0.0), self.rise)
        self._advance(side * way, 0.0)

    def _move_on_ground(self) -> None:
        """Spend the sideways motion on the ground, up slopes and over steps."""
        side = math.copysign(1.0, self.across)
        self.stride, self.across = abs(self.across), 0.0
        hit: SweepHit | None = None
        stalls: i64 = 0
        for _ in range(_MAX_SWEEPS):
            sweep, grade = self.stride, 0.0
            if hit is not None:
                normal_ahead = hit.normal_across * side
                is_ceiling = hit.normal_up <= -self.frame.cos_max_slope
                may_go_on = stalls <= _MAX_STALLS and normal_ahead <= -NOISE
                if may_go_on and (is_ceiling or self.ground.is_slope(hit)):
                    self.mover.record(hit)
                    self.move.on_ceiling = self.move.on_ceiling or is_ceiling
                    grade = -normal_ahead / hit.normal_up
                    sweep = sweep if is_ceiling else self._sweep_up(hit, side, sweep, grade)
                elif may_go_on and self._gets_over(hit, side):
                    stalls = 0 if sweep - self.stride > SLOP else stalls
                    sweep = self.stride
                else:
                    self._stop_at(hit)
                    return
            hit = self._advance(side * sweep, grade * sweep)
            gone = sweep if hit is None else hit.distance / length(1.0, grade)
            stalls = 0 if gone > SLOP else stalls + 1
            self.stride -= gone
            self.floated += gone
            if hit is None and self.stride <= 0.0:
                return

    def _sweep_up(self, hit: SweepHit, side: float, way: float, grade: float) -> float:
        """How far across to follow a slope: to its end, so that a ramp does not launch."""
        ahead_x, ahead_y = self.frame.vector(side, 0.0)
        on_face = max(hit.face_ahead(ahead_x, ahead_y), 0.0) * hit.normal_up
        # A curve has no straight part; follow its tangent a little way, and come down after.
        sweep = min(max(on_face, max(hit.radius * 0.25 * hit.normal_up, _SHORTEST_SWEEP)), way)
        self.floated = -min(sweep, on_face)
        self.lifted = max(sweep - on_face, 0.0) * grade
        return sweep

    def _stop_at(self, hit: SweepHit) -> None:
        self.mover.record(hit)
        if hit.normal_up <= -self.frame.cos_max_slope:
            self.move.on_ceiling = True
        elif hit.normal_up < self.frame.cos_max_slope:
            self._meet_wall(hit, hit.normal_x, hit.normal_y)

    def _gets_over(self, hit: SweepHit, side: float) -> bool:
        """Try to get past a wall, by coming down to the ground or by stepping up."""
        floor = self._snap_down()
        if floor is None or floor.distance > EPSILON:
            return floor is not None
        pixel_size, step, stride = hit.pixel_size, self.ground.step, self.stride
        if pixel_size > 0.0:
            riser = self.ground.climbable_riser(hit, side)
            if self._steps_up(side, min(stride, pixel_size), riser, False):
                return True
        if step == 0.0:
            return False
        if self._steps_up(side, min(stride, 1.0), step, True):
            return True
        # The edge of the step may be bevelled.
        return stride > 1.0 and self._steps_up(side, min(stride, 1.0 + step), step, True)

    def _steps_up(self, side: float, forward: float, max_height: float, is_step: bool) -> bool:
        """Up, forward and down onto a floor; failing that, it stays where it was."""
        mover, frame = self.mover, self.frame
        x, y, start = mover.x, mover.y, mover.mark()
        ahead_x, ahead_y = frame.vector(side * forward, 0.0)
        probe = mover.surroundings.probe(x + ahead_x, y + ahead_y, max_height, SLOP)
        needed = probe.exit_distance(frame.up_x, frame.up_y, max_height, False)
        # No higher than needed at first: there may be a lintel just above.
        for height in (min(needed, max_height), max_height):
            self._advance(0.0, height)
            raised = frame.rise(mover.x - x, mover.y - y)
            blocked = self._advance(side * forward, 0.0)
            gone = forward if blocked is None else blocked.distance
            floor = self._land_within(raised) if blocked is None or gone > _CONTACT else None
            if floor is not None:
                ledge = raised - floor.distance + floor.height
                if not is_step or ledge <= max_height + EPSILON:
                    self.stride -= gone
                    return True
            mover.rewind(start)
        return False
