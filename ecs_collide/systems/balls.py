"""The Bounce response: balls fly, and then those that lean on one another are held apart.

The overlaps that the flight made are undone by the shared solver, and what that takes from a ball's
motion it takes from its velocity. Older overlaps are then opened without adding speed.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from ..broadphase.layers import IS_BALL
from ..geometry.scalars import length
from ..geometry.tolerances import NOISE
from ..motion.bounce import start_flight
from ..motion.velocity import capped, is_constant, last_step
from ..world import CollisionWorld
from .blows import Ball, Blows
from .body_shapes import BodyShape
from .grid import shapes_of
from .moving import Body
from .roster import Roster
from .solver import CONSTRAINT, NORMAL_X, NORMAL_Y, PUSH, ROOM, SEPARATION, SHARE, Impulses, Solver
from .walls import Walls

# The share of an old overlap that one step must undo.
_BAUMGARTE: Final = 0.2
# How much of the lower ball's share the upper one takes over. With all of it, piles never settle.
_UPPER_YIELDS: Final = 0.7
# A ball that is left with less than this share of what its acceleration moves it stays put.
_AT_REST: Final = 0.04
# The cosine of the steepest slope that a Move calls a floor.
_FLOOR: Final = 0.7071


def step_balls(world: CollisionWorld, roster: Roster, impulses: Impulses, dt: float) -> None:
    walls = Walls(world, IS_BALL, roster)
    if dt > 0.0 and roster.count > 1 and walls.clearings.can_meet:
        balls = vec[Ball]([Ball(body, dt) for body in roster.items if isinstance(body, Body)])
        Blows(balls, walls, dt).run()
        _lean(balls, walls, impulses, dt)
        return
    if dt > 0.0 and len(impulses.amounts) > 0:
        impulses.load([])
    may_coast = walls.clearings.others is None
    for body in roster.items:
        if isinstance(body, Body) and not (may_coast and _coasts(body, walls, dt)):
            _fly_alone(body, walls, dt)


def _coasts(body: Body, walls: Walls, dt: float) -> bool:
    """The short cut of a ball that keeps its velocity, and stays within its clearing."""
    x, y = body.position._x, body.position._y
    to_x, to_y = x + body.velocity._x * dt, y + body.velocity._y * dt
    way = min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y)
    is_steady = walls.clearings.covers(body, way) and is_constant(body.velocity) and body.is_fresh()
    if is_steady and walls.puts_plainly(body, to_x, to_y):
        last_step(body.velocity).restart(to_x - x, to_y - y)
        return True
    return False


def _fly_alone(body: Body, walls: Walls, dt: float) -> None:
    """For a ball that can meet no other."""
    old_x, old_y = body.velocity._x, body.velocity._y
    x, y = body.begin_step(dt)
    if walls.clearings.is_open(body, x, y, 0.0) and not walls.may_be_pushed(body, abs(x) + abs(y)):
        walls.go_straight(body, x, y)
    elif flight := start_flight(walls.world, body.entity, body.velocity, dt, 0.0):
        flight.finish(old_x, old_y)


def _lean(balls: vec[Ball], walls: Walls, impulses: Impulses, dt: float) -> None:
    solver = Solver(len(balls))
    solver.link(_read(solver, balls, dt), impulses)
    if not _share_out(solver, balls):
        impulses.load([])
        return
    leaning = [number for number in range(len(balls)) if balls[number].is_leaning]
    for number in leaning:
        walls.add_near(balls[number].body, number, 0.0, 0.0)
    order, records = _from_the_bottom_up(solver), solver.records
    solver.warm_start(1.0)
    solver.solve(order, walls.walls)
    solver.cache(impulses)
    for number in leaning:
        velocity = balls[number].velocity
        x, y = solver.move_of(number, balls[number].body.size)
        velocity._x, velocity._y = capped(velocity, velocity._x + x / dt, velocity._y + y / dt)
    for constraint in range(solver.count):
        at = constraint * CONSTRAINT
        records[at + ROOM] += (records[at + SEPARATION] - records[at + ROOM]) * _BAUMGARTE
        x, y = records[at + NORMAL_X], records[at + NORMAL_Y]
        if records[at + PUSH] > 0.0 and abs(y) >= _FLOOR:
            one, two = shapes_of(solver.shapes, solver.pairs[constraint])
            upper, lower, x = (one, two, x) if y < 0.0 else (two, one, -x)
            step = last_step(balls[upper.number].velocity)
            step.floor = lower.collider.entity(), x + 0.0, -abs(y)
    solver.solve(order, walls.walls)
    for number in leaning:
        _move(balls[number], number, solver, walls, dt)
        step = last_step(balls[number].velocity)
        step.finisher, step.entity = impulses, balls[number].body.entity
    solver.report_glances(walls.world)


def _read(solver: Solver, balls: vec[Ball], dt: float) -> vec[BodyShape]:
    shapes = vec[BodyShape](capacity=len(balls))
    for number in range(len(balls)):
        ball = balls[number]
        body, velocity, scale = ball.body, ball.velocity, dt * dt / ball.pull if ball.pull else 0.0
        ball.gone_x, ball.gone_y = body.position._x - ball.start_x, body.position._y - ball.start_y
        if not body.is_fresh():
            body.choose_shapes()
        solver.fastest = max(solver.fastest, body.look_past(ball.gone_x, ball.gone_y))
        down = velocity._acceleration_x * scale, velocity._acceleration_y * scale
        shapes = body.add_shapes(shapes, number, down)
    return shapes


def _share_out(solver: Solver, balls: vec[Ball]) -> bool:
    """The upper ball yields, so that a pile bears any load. Returns whether any two overlap."""
    records, any_overlap = solver.records, False
    for number in range(solver.count):
        at = number * CONSTRAINT
        gap, share = records[at + SEPARATION], records[at + SHARE]
        x, y = records[at + NORMAL_X], records[at + NORMAL_Y]
        one, two = shapes_of(solver.shapes, solver.pairs[number])
        a, b = balls[one.number], balls[two.number]
        a.is_leaning = b.is_leaning = True
        parted = (a.gone_x - b.gone_x) * x + (a.gone_y - b.gone_y) * y
        records[at + ROOM] = max(gap, min(parted, 0.0))
        any_overlap = any_overlap or gap < -NOISE
        above = -0.5 * ((one.heading_x + two.heading_x) * x + (one.heading_y + two.heading_y) * y)
        if 0.0 < share < 1.0:
            # In a pile, which has no friction, uneven shares would only keep it stirring.
            share = 0.5 if records[at + PUSH] > 0.0 and a.pull * b.pull > 0.0 else share
            upper = abs(above) * _UPPER_YIELDS
            records[at + SHARE] = share + ((1.0 if above > 0.0 else 0.0) - share) * upper
    return any_overlap


def _from_the_bottom_up(solver: Solver) -> vec[i64]:
    """Shock propagation: in this order one round takes a floor's support up a whole column."""
    heights: list[float] = []
    for number in range(solver.count):
        one, two = shapes_of(solver.shapes, solver.pairs[number])
        height = -one.x * one.heading_x - one.y * one.heading_y
        heights.append(max(height, -two.x * two.heading_x - two.y * two.heading_y))
    return vec[i64](sorted(range(len(heights)), key=heights.__getitem__))


def _move(ball: Ball, number: i64, solver: Solver, walls: Walls, dt: float) -> None:
    position, velocity = ball.body.position, ball.velocity
    move, from_x, from_y = last_step(velocity).move, position._x, position._y
    x, y = solver.move_of(number, ball.body.size)
    is_slow = length(velocity._x, velocity._y) * dt < ball.pull
    if is_slow and length(ball.gone_x + x, ball.gone_y + y) < ball.pull * _AT_REST:
        x, y, velocity._x, velocity._y = -ball.gone_x, -ball.gone_y, 0.0, 0.0
    if move is not None and move.crushed:
        velocity._x, velocity._y = ball.old_x, ball.old_y
    else:
        walls.move(ball.body, x, y)
    solver.set_move(number, position._x - from_x, position._y - from_y)
