"""Collide and slide: going on along whatever is in the way, freely or forced by a solid."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..components.responses import Walk
from ..geometry.scalars import around, length
from ..geometry.tolerances import NOISE, SLOP
from ..narrowphase.normal_cones import ConeSearch
from .move_result import Move
from .mover import CollisionResponse, Mover
from .sweep import PROBE, SweepHit
from .walk import Walker

# Enough to go right round the inside of a finely drawn bowl.
_MAX_SWEEPS: Final = 512
_MAX_STALLS: Final = 4
# `nudge` applies only to a corner that is met more head-on than sideways.
_COS_HEAD_ON: Final = 0.7
# The sine of the narrowest wedge that squeezes a mover out, 25 degrees. A narrower one grips it.
GRIP: Final = 0.42
_MAX_FORCED_SWEEPS: Final = 64
_MAX_FORCED_STALLS: Final = 2


def slide(mover: Mover, move_x: float, move_y: float, reports: bool) -> None:
    """With `reports`, what it meets becomes part of the mover's Move."""
    if move_x != 0.0 or move_y != 0.0:
        Slider(mover, move_x, move_y, reports).travel(_MAX_SWEEPS)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Slider(CollisionResponse):
    """At each surface, keeps the part of the original motion that runs along it.

    Starting from the original each time is what keeps a mover from rocking in a corner.
    """

    def __init__(self, mover: Mover, move_x: float, move_y: float, reports: bool) -> None:
        super().__init__(mover)
        self.sweep_x = self.move_x = move_x
        self.sweep_y = self.move_y = move_y
        self.distance = length(move_x, move_y)
        self.preferred = move_x / self.distance, move_y / self.distance
        self.reports, self.time_left = reports, 1.0
        self.last_hit: SweepHit | None = None

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        move_x, move_y = self.move_x, self.move_y
        self.time_left *= 1.0 - hit.distance / length(self.sweep_x, self.sweep_y)
        if self.mover.nudge_left > 0.0 and self._corrects_corner(hit):
            self.last_hit = None
            self.sweep_x, self.sweep_y = move_x * self.time_left, move_y * self.time_left
            return True
        if self.reports:
            self.mover.report(hit)
        if stalls > _MAX_STALLS:
            return False
        into = min(move_x * hit.normal_x + move_y * hit.normal_y, 0.0)
        along_x, along_y = move_x - hit.normal_x * into, move_y - hit.normal_y * into
        # The surface that held it before counts only if the mover has not left it since.
        before = self.last_hit if stalls > 0 else None
        self.last_hit = hit
        rounding = NOISE * self.distance
        wedged = before is not None and (
            along_x * before.normal_x + along_y * before.normal_y < -rounding
        )
        if wedged or length(along_x, along_y) <= rounding:
            if not (hit.is_at_corner or (before is not None and before.is_at_corner)):
                return False
            along_x, along_y = self._way_past_corners()
            self.last_hit = None
        self.sweep_x, self.sweep_y = along_x * self.time_left, along_y * self.time_left
        return True

    def _way_past_corners(self) -> tuple[float, float]:
        """A corner can be passed on either side, and the side first chosen may be a dead end."""
        mover = self.mover
        best, best_x, best_y = NOISE * self.distance, 0.0, 0.0
        touching, surroundings = ConeSearch(mover.x, mover.y), mover.surroundings
        surroundings.search(touching, surroundings.scene(around(mover.x, mover.y, 0.0)))
        for cone in touching.cones.cones:
            for normal_x, normal_y in ((cone[0], cone[1]), (cone[2], cone[3])):
                speed = self.move_y * normal_x - self.move_x * normal_y
                if abs(speed) > best:
                    probe = math.copysign(PROBE, speed)
                    if mover.cast(-normal_y * probe, normal_x * probe) is None:
                        best, best_x, best_y = abs(speed), -normal_y * speed, normal_x * speed
        return best_x, best_y

    def _corrects_corner(self, hit: SweepHit) -> bool:
        dx, dy = self.preferred
        if hit.radius > 0.0 and hit.normal_x * hit.normal_y != 0.0:
            return self.mover.correct_corner(dx, dy, 0.0)
        ahead_x, ahead_y = -hit.normal_x, -hit.normal_y
        if ahead_x * dx + ahead_y * dy < _COS_HEAD_ON:
            return False
        return self.mover.correct_corner(ahead_x, ahead_y, ahead_x * dy - ahead_y * dx)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Forcer(CollisionResponse):
    """Loses no pace on a slant: it goes along until it has made its distance in its direction."""

    def __init__(self, mover: Mover, dx: float, dy: float, grip: float) -> None:
        super().__init__(mover)
        self.sweep_x, self.sweep_y = dx, dy
        self.distance_left = length(dx, dy)
        self.preferred = dx / self.distance_left, dy / self.distance_left
        self.grip = grip
        self.stopped_by: SweepHit | None = None

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        self.distance_left *= 1.0 - hit.distance / length(self.sweep_x, self.sweep_y)
        dx, dy = self.preferred
        into = dx * hit.normal_x + dy * hit.normal_y
        along_x, along_y = dx - hit.normal_x * into, dy - hit.normal_y * into
        pace = length(along_x, along_y)
        if pace < self.grip or stalls > _MAX_FORCED_STALLS:
            self.stopped_by = hit
            return False
        scale = self.distance_left / (pace * pace)
        self.sweep_x, self.sweep_y = along_x * scale, along_y * scale
        return True


def force(
    mover: Mover, dx: float, dy: float, grip: float, walk: Walk | None, takes_steps: bool
) -> SweepHit | None:
    """Returns what stopped it short. With `walk`, a sideways force takes it over rough ground."""
    if dx == 0.0 and dy == 0.0:
        return None
    forcer = _Forcer(mover, dx, dy, grip)
    forcer.travel(_MAX_FORCED_SWEEPS)
    hit = forcer.stopped_by
    if hit is None or walk is None:
        return hit
    sideways = walk._frame.across(forcer.preferred[0], forcer.preferred[1])
    step = walk._step if takes_steps else 0.0
    if abs(sideways) < GRIP or (hit.pixel_size == 0.0 and step == 0.0):
        return hit
    return None if _walks(mover, walk, forcer.distance_left / sideways, step) else hit


def _walks(mover: Mover, walk: Walk, across: float, step: float) -> bool:
    """Whether it gets all the way on foot. What it meets is not part of its Move."""
    x, y, move, nudge = mover.x, mover.y, mover.move, mover.nudge_left
    mover.move, mover.nudge_left = Move(walk._frame, True), 0.0
    walker = Walker(mover, walk)
    walker.ground.step = step
    dx, dy = walk._frame.vector(across, 0.0)
    walker.walk(dx, dy, 0.0)
    mover.move, mover.nudge_left = move, nudge
    return abs(walk._frame.across(mover.x - x, mover.y - y) - across) <= SLOP
