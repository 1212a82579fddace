"""Being carried by a floor that has moved, or caught by one that has risen."""

from __future__ import annotations

import math

from ..colliders.collider import Collider
from ..forms.form import Box
from ..geometry.convex import SENSOR
from ..geometry.ray import Ray
from ..geometry.tolerances import INFINITY, PAD, SLOP
from ..narrowphase.overlap import overlap
from ..narrowphase.shape_cast import ShapeCast
from .mover import Mover
from .obstacle_cast import ObstacleHit
from .slide import slide
from .state import GroundState, MotionState, OneWayMove


def remember_floor(
    ground_state: GroundState, mover: Mover, hit: ObstacleHit, state: MotionState
) -> None:
    floor = ground_state.floor = mover.near.others[hit.obstacle.other]
    if floor.form is not ground_state.floor_form:
        ground_state.floor_form = floor.form
        ground_state.floor_basis = floor.basis()
    ground_state.floor_serial = state.floors.setdefault(floor.key, state.clock)
    ground_state.floor_x, ground_state.floor_y = floor.place()
    ground_state.x, ground_state.y = mover.x, mover.y
    contact = mover.move._contacts[-1].contact()
    ground_state.foot_x, ground_state.foot_y = contact._point_x, contact._point_y


def ride(mover: Mover, ground_state: GroundState, state: MotionState) -> float:
    """Follow the floor. Returns how far its turning may have left the mover above it."""
    floor = ground_state.floor
    if floor is None or state.floors.get(floor.key) != ground_state.floor_serial:
        return 0.0
    x, y = floor.place()
    move_x, move_y = x - ground_state.floor_x, y - ground_state.floor_y
    if move_x == 0.0 and move_y == 0.0 and floor.form is ground_state.floor_form:
        return 0.0
    if not _still_stands(mover, ground_state, floor):
        return 0.0
    turn_x, turn_y = _shift_by_turning(ground_state, floor)
    _carry(mover, floor, move_x + turn_x, move_y + turn_y)
    if turn_x == 0.0 and turn_y == 0.0:
        return 0.0
    # As the floor tips, the mover comes to rest on another of its corners.
    tipped = abs(floor.basis().angle - ground_state.floor_basis.angle) * (math.pi / 180.0)
    return min(tipped, 1.0) * mover.size()


def _still_stands(mover: Mover, ground_state: GroundState, floor: Collider) -> bool:
    for own in mover.near.own_colliders:
        if mover.near.blocks(own, floor):
            # The game may have put it somewhere else since.
            if mover.x == ground_state.x and mover.y == ground_state.y:
                return True
            x, y = mover.x - ground_state.floor_x, mover.y - ground_state.floor_y
            if overlap(own.form, x, y, ground_state.floor_form, -PAD):
                return True
    return False


def _shift_by_turning(ground_state: GroundState, floor: Collider) -> tuple[float, float]:
    """What a change of the floor's angle or scale did to the point that was stood on."""
    old, new = ground_state.floor_basis, floor.basis()
    if (old.angle == new.angle and old.scale == new.scale) or old.mirrors != new.mirrors:
        return 0.0, 0.0
    if isinstance(floor.shape._form, Box):
        before, after = ground_state.floor_form, floor.form
        return (after.left + after.right - before.left - before.right) * 0.5, after.top - before.top
    x, y = ground_state.foot_x - ground_state.floor_x, ground_state.foot_y - ground_state.floor_y
    local_x, local_y = old.apply_inverse(x, y)
    new_x, new_y = new.apply(local_x, local_y)
    return new_x - x, new_y - y


def _carry(mover: Mover, floor: Collider, move_x: float, move_y: float) -> None:
    x, y, nudge = mover.x, mover.y, mover.nudge_left
    mover.nudge_left = 0.0
    # The floor is already where it went, and must not stand in the way of its own rider.
    mover.near.ignore_root(floor.root)
    slide(mover, move_x, move_y, False)
    mover.near.ignore_root(-1)
    mover.nudge_left = nudge
    mover.travelled = 0.0
    mover.move._carried_x += mover.x - x
    mover.move._carried_y += mover.y - y


def catch(mover: Mover, ground_state: GroundState, lifts: MotionState, own_rise: float) -> None:
    """Lift the mover onto the highest one-way body that has risen through it."""
    frame = mover.move._frame
    highest = max(own_rise, 0.0)
    catcher: Collider | None = None
    for lift in lifts.recent.values():
        if lift.moved_at >= ground_state.walked_at and lift.collider is not ground_state.floor:
            rise = _rise_through(mover, lift)
            if rise > highest or (
                rise == highest and catcher is not None and lift.collider.key < catcher.key
            ):
                highest, catcher = rise, lift.collider
    if catcher is not None:
        _carry(mover, catcher, frame.up_x * highest, frame.up_y * highest)


def _rise_through(mover: Mover, lift: OneWayMove) -> float:
    """How far the lift went on rising after it reached the mover from below."""
    collider, frame = lift.collider, mover.move._frame
    rise = frame.rise(collider.x - lift.from_x, collider.y - lift.from_y)
    most = 0.0
    if rise <= 0.0:
        return most
    up_x, up_y = frame.vector(0.0, rise)
    for own in mover.near.own_colliders:
        reach = rise + PAD
        x, y = mover.x - collider.x, mover.y - collider.y
        if (
            x + own.form.left > collider.form.right + reach
            or x + own.form.right < collider.form.left - reach
        ):
            continue
        if (
            y + own.form.top > collider.form.bottom + reach
            or y + own.form.bottom < collider.form.top - reach
        ):
            continue
        touch = ShapeCast(own.form, Ray(x + up_x, y + up_y, -up_x, -up_y, SLOP), SENSOR)
        touch.skipped_moving_flags = SENSOR
        touch.leaves_start = True
        if mover.near.blocks(own, collider) and touch.run(collider.form, 0.0, 0.0, INFINITY):
            most = max(most, rise - touch.distance)
    return most
