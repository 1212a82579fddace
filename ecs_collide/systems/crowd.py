"""The Crowd response: each member's wish, less what the others and the walls take from it.

Shared by weight alone, the pushes would lock a crowd into an arch at every door. So of two members
that are stuck, the one that heads more squarely into the other is blamed, and gives way.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..broadphase.layers import IN_CROWD
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import NOISE
from ..motion.velocity import last_step
from ..world import CollisionWorld
from .body_shapes import REST_DEPTH, SQUEEZED, BodyShape
from .grid import index, shapes_of
from .moving import Body
from .roster import Roster
from .solver import CONSTRAINT, NORMAL_X, NORMAL_Y, PUSH, ROOM, SEPARATION, SHARE, Impulses, Solver
from .walls import Walls

# With all of its last push, single members twitch.
_WARM_START: Final = 0.97
# The share of an overlap that one step must undo.
_BAUMGARTE: Final = 0.1
# A member is held if it made less than a share of its wish.
_HELD: Final = 4
_HELD_BELOW: Final = 0.25
# It is backed, and never blamed, if it is at a wall and was pushed within 60 degrees of its wish by
# a wall or by a backed member. Otherwise a file would be crushed into a corner.
_BACKED: Final = 8
_COS_BACKED: Final = 0.5
# How fast blame grows with the difference in aim, and how much heavier it makes the other.
_BLAME_RATE: Final = 8.0
_BLAME_AT_WALLS: Final = 40.0
_BLAME_IN_THE_OPEN: Final = 0.5
# Two that come at a door from both sides alike would wait for ever: the older goes first.
_TIE_BREAK: Final = 0.4
# Weight and blame cease to count against a member as it goes from SQUEEZED to this, or is pinned.
_SQUASHED: Final = 0.3
_COS_PINNED: Final = 0.9


def step_crowd(world: CollisionWorld, roster: Roster, impulses: Impulses, dt: float) -> None:
    members = vec[Body]([item for item in roster.items if isinstance(item, Body)])
    if dt == 0.0:
        # A paused crowd would otherwise go on opening its overlaps, and forget its impulses.
        for member in members:
            member.begin_step(dt)
        return
    walls = Walls(world, IN_CROWD, roster)
    solver = Solver(len(members))
    solver.link(_read(solver, members, walls, dt), impulses)
    _share_out(solver, members, walls)
    solver.warm_start(_WARM_START)
    solver.solve(vec[i64](range(solver.count)), walls.walls)
    solver.cache(impulses)
    _move(solver, members, walls, impulses, dt)
    _find_backed(solver, members, walls)
    solver.report_glances(world)


def _read(solver: Solver, members: vec[Body], walls: Walls, dt: float) -> vec[BodyShape]:
    shapes = vec[BodyShape](capacity=len(members))
    for number in range(len(members)):
        member = members[number]
        x, y = member.begin_step(dt)
        wish = member.look_past(x, y)
        walls.add_near(member, number, x, y)
        if walls.clearings.can_meet:
            heading = (x / wish, y / wish) if wish > 0.0 else (0.0, 0.0)
            shapes = member.add_shapes(shapes, number, heading)
        x, y = x + member.forced_x, y + member.forced_y
        solver.set_move(number, x, y)
        solver.fastest = max(solver.fastest, length(x, y) if member.must_slide else wish)
    return shapes


def _share_out(solver: Solver, members: vec[Body], walls: Walls) -> None:
    shapes, pairs, records = solver.shapes, solver.pairs, solver.records
    for number in range(solver.count):
        at = index(number, CONSTRAINT)
        gap, share = records[at + SEPARATION], records[at + SHARE]
        records[at + ROOM] = max(gap, gap * _BAUMGARTE)
        one, two = shapes_of(shapes, pairs[number])
        if share == 0.0 or share == 1.0:
            continue
        x, y = records[at + NORMAL_X], records[at + NORMAL_Y]
        is_at_wall = one.has_wall | two.has_wall
        if is_at_wall and share != 0.5:
            lighter, side = (one.number, 1.0) if share > 0.5 else (two.number, -1.0)
            share = 0.5 if _is_pinned(members[lighter], walls, x * side, y * side) else share
        # How much more squarely the first heads into the second than that into the first.
        aim = -(one.heading_x + two.heading_x) * x - (one.heading_y + two.heading_y) * y
        blame = _BLAME_RATE * aim - (_TIE_BREAK if is_at_wall else 0.0)
        blame = max(min(blame, _liable(one, two)), -_liable(two, one))
        heavier = (_BLAME_AT_WALLS if is_at_wall else _BLAME_IN_THE_OPEN) * blame
        own = share * (1.0 + heavier * max(blame, 0.0))
        share = own / (own + (1.0 - share) * (1.0 + heavier * min(blame, 0.0)))
        if one.squeeze + two.squeeze > 0.0:
            squeeze = one.squeeze if share > 0.5 else two.squeeze
            radius = max(min(one.radius, two.radius), NOISE)
            blend = (squeeze / radius - SQUEEZED) / (_SQUASHED - SQUEEZED)
            share += (0.5 - share) * clamp(blend, 0.0, 1.0)
        records[at + SHARE] = share


def _liable(shape: BodyShape, other: BodyShape) -> float:
    """1 if a member can be blamed for holding another up, and else 0."""
    return float(i64((shape.standing & _BACKED) | (other.standing & _HELD) == _HELD))


def _is_pinned(member: Body, walls: Walls, push_x: float, push_y: float) -> bool:
    """Whether a push would press it squarely into a wall, so that it cannot yield."""
    return any(
        -(wall.normal_x * push_x + wall.normal_y * push_y) > _COS_PINNED and wall.gap < REST_DEPTH
        for wall in walls.walls[member.first_wall : member.end_wall]
    )


def _move(solver: Solver, members: vec[Body], walls: Walls, impulses: Impulses, dt: float) -> None:
    for number in range(len(members)):
        member = members[number]
        position, velocity, step = member.position, member.velocity, last_step(member.velocity)
        from_x, from_y = position._x, position._y
        x, y = solver.move_of(number, member.size)
        walls.move(member, x, y)
        step.finisher, step.entity = impulses, member.entity
        x, y = position._x - from_x, position._y - from_y
        solver.set_move(number, x, y)
        wish_x, wish_y = velocity._x * dt, velocity._y * dt
        is_held = x * wish_x + y * wish_y < _HELD_BELOW * (wish_x * wish_x + wish_y * wish_y)
        member.standing = _HELD if is_held else 0


def _find_backed(solver: Solver, members: vec[Body], walls: Walls) -> None:
    for wall in walls.walls:
        _back(members[wall.body], wall.normal_x, wall.normal_y, wall.push)
    records = solver.records
    for number in range(solver.count):
        one, two = shapes_of(solver.shapes, solver.pairs[number])
        at = index(number, CONSTRAINT)
        x, y, push = records[at + NORMAL_X], records[at + NORMAL_Y], records[at + PUSH]
        if two.standing & _BACKED and one.has_wall:
            _back(members[one.number], x, y, push)
        if one.standing & _BACKED and two.has_wall:
            _back(members[two.number], -x, -y, push)


def _back(member: Body, normal_x: float, normal_y: float, push: float) -> None:
    x, y = member.velocity._x, member.velocity._y
    if push > 0.0 and x * normal_x + y * normal_y > _COS_BACKED * length(x, y):
        member.standing |= _BACKED
