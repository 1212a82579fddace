"""Sliding along whatever is in the way."""

from __future__ import annotations

import math
from typing import Final

from ..geometry.scalars import length
from ..geometry.tolerances import NOISE, SLOP
from .move_result import add_wall
from .mover import Mover
from .obstacle_cast import ObstacleHit, cones_at

# Enough to go right round the inside of a finely drawn bowl.
_MOST_TURNS: Final = 512
_MOST_STALLS: Final = 4
_PEEK: Final = 0.01
# A corner is "clipped" only if it is met more head-on than sideways.
_HEAD_ON: Final = 0.7


def slide(mover: Mover, move_x: float, move_y: float, reported: bool) -> None:
    """At each surface, keep the part of the original motion that runs along it.

    Starting from the original each time is what keeps a mover from rocking in a corner.
    """
    whole = length(move_x, move_y)
    if whole == 0.0:
        return
    dx, dy = move_x / whole, move_y / whole
    along_x, along_y = move_x, move_y
    time_left = 1.0
    held_by: ObstacleHit | None = None
    stalls = 0
    for _ in range(_MOST_TURNS):
        leg_x, leg_y = along_x * time_left, along_y * time_left
        hit = mover.advance(leg_x, leg_y, dx, dy)
        if hit is None:
            return
        time_left *= 1.0 - hit.distance / length(leg_x, leg_y)
        if mover.nudge_left > 0.0 and _slips(mover, hit, dx, dy):
            along_x, along_y, held_by = move_x, move_y, None
            continue
        if reported:
            _report(mover, hit)
        into = min(move_x * hit.normal_x + move_y * hit.normal_y, 0.0)
        along_x, along_y = move_x - hit.normal_x * into, move_y - hit.normal_y * into
        stalls = 0 if hit.distance > SLOP else stalls + 1
        if stalls > _MOST_STALLS:
            return
        # The surface that held it before counts only if the mover has not left it since.
        before, held_by = held_by if stalls > 0 else None, hit
        wedged = before is not None and (
            along_x * before.normal_x + along_y * before.normal_y < -NOISE * whole
        )
        if wedged or length(along_x, along_y) <= NOISE * whole:
            if not (hit.is_at_corner() or (before is not None and before.is_at_corner())):
                return
            along_x, along_y = _way_past_corners(mover, move_x, move_y)
            held_by = None


def _way_past_corners(mover: Mover, move_x: float, move_y: float) -> tuple[float, float]:
    """A corner can be passed on either side, and the side first chosen may be a dead end."""
    best_x = best_y = 0.0
    best = NOISE * length(move_x, move_y)
    for cone in cones_at(mover.near, mover.x, mover.y, True).cones:
        for normal_x, normal_y in ((cone[0], cone[1]), (cone[2], cone[3])):
            speed = move_y * normal_x - move_x * normal_y
            if abs(speed) > best:
                peek = math.copysign(_PEEK, speed)
                if mover.cast(-normal_y * peek, normal_x * peek, 0.0, 0.0) is None:
                    best, best_x, best_y = abs(speed), -normal_y * speed, normal_x * speed
    return best_x, best_y


def _slips(mover: Mover, hit: ObstacleHit, dx: float, dy: float) -> bool:
    if hit.obstacle.minkowski.radius > 0.0 and hit.normal_x * hit.normal_y != 0.0:
        return mover.correct_corner(dx, dy, 0.0)
    ahead_x, ahead_y = -hit.normal_x, -hit.normal_y
    if ahead_x * dx + ahead_y * dy < _HEAD_ON:
        return False
    return mover.correct_corner(ahead_x, ahead_y, ahead_x * dy - ahead_y * dx)


def _report(mover: Mover, hit: ObstacleHit) -> None:
    move = mover.move
    mover.record(hit)
    add_wall(move, hit.normal_x, hit.normal_y)
    normal_up = move._frame.rise(hit.normal_x, hit.normal_y)
    if normal_up >= move._frame.cos_max_slope:
        move.on_floor = True
        move.floor = mover.near.others[hit.obstacle.other].entity()
    elif normal_up <= -move._frame.cos_max_slope:
        move.on_ceiling = True
    else:
        move.on_wall = True
