"""Being carried by a floor that has moved, or caught by one that has risen."""

from __future__ import annotations

import math

from ..geometry.cast import FirstTouch
from ..geometry.convex import SENSOR
from ..geometry.forms import Box
from ..geometry.overlap import overlap
from ..geometry.path import Path
from ..geometry.tolerances import INFINITY, PAD, SLOP
from ..world.body import Body, Footing
from ..world.lifts import Lift, Lifts
from .mover import Mover
from .slide import slide
from .strikes import Strike


def remember_floor(footing: Footing, mover: Mover, strike: Strike) -> None:
    floor = footing.floor = mover.near.others[strike.obstacle.other]
    if floor.form is not footing.floor_form:
        footing.floor_form = floor.form
        footing.floor_basis = floor.basis()
    footing.floor_jumps = floor.jumps
    footing.floor_x, footing.floor_y = floor.place()
    footing.x, footing.y = mover.x, mover.y
    contact = mover.move._bumps[-1].contact()
    footing.foot_x, footing.foot_y = contact._point_x, contact._point_y


def ride(mover: Mover, footing: Footing) -> float:
    """Follow the floor. Returns how far its turning may have left the mover above it."""
    floor = footing.floor
    if floor is None or floor.grid is None or floor.jumps != footing.floor_jumps:
        return 0.0
    x, y = floor.place()
    move_x, move_y = x - footing.floor_x, y - footing.floor_y
    if move_x == 0.0 and move_y == 0.0 and floor.form is footing.floor_form:
        return 0.0
    if not _still_stands(mover, footing, floor):
        return 0.0
    turn_x, turn_y = _shift_by_turning(footing, floor)
    _carry(mover, floor, move_x + turn_x, move_y + turn_y)
    if turn_x == 0.0 and turn_y == 0.0:
        return 0.0
    # As the floor tips, the mover comes to rest on another of its corners.
    tipped = abs(floor.basis().angle - footing.floor_basis.angle) * (math.pi / 180.0)
    return min(tipped, 1.0) * mover.size()


def _still_stands(mover: Mover, footing: Footing, floor: Body) -> bool:
    for own in mover.near.own_bodies:
        if mover.near.blocks(own, floor):
            # The game may have put it somewhere else since.
            if mover.x == footing.x and mover.y == footing.y:
                return True
            x, y = mover.x - footing.floor_x, mover.y - footing.floor_y
            if overlap(own.form, x, y, footing.floor_form, -PAD):
                return True
    return False


def _shift_by_turning(footing: Footing, floor: Body) -> tuple[float, float]:
    """What a change of the floor's angle or scale did to the point that was stood on."""
    old, new = footing.floor_basis, floor.basis()
    if (old.angle == new.angle and old.scale == new.scale) or old.mirrors != new.mirrors:
        return 0.0, 0.0
    if isinstance(floor.shape._form, Box):
        before, after = footing.floor_form, floor.form
        return (after.left + after.right - before.left - before.right) * 0.5, after.top - before.top
    x, y = footing.foot_x - footing.floor_x, footing.foot_y - footing.floor_y
    local_x, local_y = old.undo(x, y)
    new_x, new_y = new.apply(local_x, local_y)
    return new_x - x, new_y - y


def _carry(mover: Mover, floor: Body, move_x: float, move_y: float) -> None:
    x, y, nudge = mover.x, mover.y, mover.nudge_left
    mover.nudge_left = 0.0
    # The floor is already where it went, and must not stand in the way of its own rider.
    mover.near.ignore_family(floor.family)
    slide(mover, move_x, move_y, False)
    mover.near.ignore_family(-1)
    mover.nudge_left = nudge
    mover.travelled = 0.0
    mover.move._carried_x += mover.x - x
    mover.move._carried_y += mover.y - y


def catch(mover: Mover, footing: Footing, lifts: Lifts, own_rise: float) -> None:
    """Lift the mover onto the highest one-way body that has risen through it."""
    stance = mover.move._stance
    highest = max(own_rise, 0.0)
    catcher: Body | None = None
    for lift in lifts.recent.values():
        if lift.moved_at >= footing.walked_at and lift.body is not footing.floor:
            rise = _rise_through(mover, lift)
            if rise > highest or (
                rise == highest and catcher is not None and lift.body.key < catcher.key
            ):
                highest, catcher = rise, lift.body
    if catcher is not None:
        _carry(mover, catcher, stance.up_x * highest, stance.up_y * highest)


def _rise_through(mover: Mover, lift: Lift) -> float:
    """How far the lift went on rising after it reached the mover from below."""
    body, stance = lift.body, mover.move._stance
    rise = stance.rise(body.x - lift.from_x, body.y - lift.from_y)
    most = 0.0
    if rise <= 0.0:
        return most
    up_x, up_y = stance.vector(0.0, rise)
    for own in mover.near.own_bodies:
        reach = rise + PAD
        x, y = mover.x - body.x, mover.y - body.y
        if (
            x + own.form.left > body.form.right + reach
            or x + own.form.right < body.form.left - reach
        ):
            continue
        if (
            y + own.form.top > body.form.bottom + reach
            or y + own.form.bottom < body.form.top - reach
        ):
            continue
        touch = FirstTouch(own.form, Path(x + up_x, y + up_y, -up_x, -up_y, SLOP), SENSOR)
        touch.skipped_mover_flags = SENSOR
        touch.leaves_start = True
        if mover.near.blocks(own, body) and touch.against(body.form, 0.0, 0.0, INFINITY):
            most = max(most, rise - touch.distance)
    return most
