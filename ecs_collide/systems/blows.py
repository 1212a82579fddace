"""The flight of balls that can meet: their hits on walls and on each other, in order of time.

This is the event-driven method of hard-sphere simulations. Each ball is on a straight path, a heap
holds the predicted hits, and a hit outdates what was predicted for the balls in it. Walls stay with
the swept cast. Balls that merely lean on each other are left to the solver.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from ..components.responses import Bounce
from ..contacts.mover_contacts import MoverContact
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, SLOP
from ..motion.bounce import Flight, start_flight
from ..motion.move_result import add_contact
from ..motion.velocity import capped, last_step
from ..results import Contact
from .body_shapes import BodyShape, ClosestPieces, first_touch, share_by_weight
from .grid import Grid, shapes_of
from .moving import Body
from .walls import Walls

# Packed balls would trade ever smaller blows without end. After so many in one step a ball stops
# rebounding, and passes on the firmness of any wall behind it. After twice as many it only leans.
_LIVELY_BLOWS: Final = 16
# Its time, its pair of shapes (or, for a wall, ~ its ball), its balls' turns, and its normal.
_Event = tuple[float, int, int, float, float]


@final
@mypyc_attr(acyclic=True)
class Ball:
    """A body in one step, which runs from time 0 to 1. Making it applies the acceleration."""

    def __init__(self, body: Body, dt: float) -> None:
        velocity, response = body.velocity, body.velocity._response
        assert isinstance(response, Bounce)
        self.body, self.velocity, self.restitution = body, velocity, response._restitution
        # How far one step's acceleration moves it, and the velocity that it keeps if crushed.
        self.pull: Final = length(velocity._acceleration_x, velocity._acceleration_y) * dt * dt
        self.old_x, self.old_y = velocity._x, velocity._y
        # At `time` it is `gone` from its start, on a `path` that would take a whole step.
        self.start_x, self.start_y = body.position._x, body.position._y
        self.time = self.gone_x = self.gone_y = 0.0
        self.path_x, self.path_y = body.begin_step(dt)
        # Each turn, which is a change of path, outdates what was predicted for it.
        self.turns = self.blows = i64(0)
        # Braced: it was last stopped by a wall, or by a ball that was braced itself.
        # Driven: moving solids are near, so it took its whole step ahead of the other balls.
        self.is_braced = self.is_driven = self.is_leaning = False
        # It has one only once a solid is near it.
        self.flight: Flight | None = None

    def gone_at(self, time: float) -> tuple[float, float]:
        since = time - self.time
        return self.gone_x + self.path_x * since, self.gone_y + self.path_y * since

    def way(self) -> float:
        """How far from its start it can be for the rest of the step."""
        x, y = self.gone_at(1.0)
        return max(length(x, y), length(self.gone_x, self.gone_y))


@final
class Blows:
    def __init__(self, balls: vec[Ball], walls: Walls, dt: float) -> None:
        self.balls, self.walls, self.dt = balls, walls, dt
        self.events: Final[list[_Event]] = []
        shapes = vec[BodyShape](capacity=len(balls))
        for number in range(len(balls)):
            shapes = balls[number].body.add_shapes(shapes, number, (0.0, 0.0))
        self.shapes, self.grid = shapes, Grid(shapes)

    def run(self) -> None:
        balls, shapes = self.balls, self.shapes
        for number in range(len(balls)):
            self._launch(balls[number], number)
        for shape in shapes:
            shape.reach = shape.outer_radius + balls[shape.number].way()
        for pair in self.grid.all_pairs():
            self._predict(pair, 0.0)
        while self.events:
            time, which, turns, normal_x, normal_y = heappop(self.events)
            if which >= 0:
                one, two = shapes_of(shapes, which)
                if balls[one.number].turns + balls[two.number].turns == turns:
                    self._strike(one, two, time, normal_x, normal_y)
            elif balls[~which].turns == turns:
                self._bounce(balls[~which], ~which)
        for ball in balls:
            self._land(ball)

    def _launch(self, ball: Ball, number: i64) -> None:
        if self.walls.may_be_pushed(ball.body, length(ball.path_x, ball.path_y)):
            flight, position = self._take_off(ball), ball.body.position
            if flight is not None and flight.is_over:
                self._land(ball)
                ball.is_driven = True
                ball.path_x, ball.path_y = position._x - ball.start_x, position._y - ball.start_y
        self._plan(ball, number)

    def _take_off(self, ball: Ball) -> Flight | None:
        world, entity = self.walls.world, ball.body.entity
        ball.flight = start_flight(world, entity, ball.velocity, self.dt, ball.time)
        return ball.flight

    def _plan(self, ball: Ball, number: i64) -> None:
        """Take up its new path, and predict its next wall."""
        ball.turns += 1
        flight, clearings = ball.flight, self.walls.clearings
        x, y = ball.path_x * (1.0 - ball.time), ball.path_y * (1.0 - ball.time)
        if ball.is_driven or (flight is None and clearings.is_open(ball.body, x, y, 0.0)):
            return
        if (flight := flight or self._take_off(ball)) is None:
            return
        ball.gone_x, ball.gone_y = flight.mover.x - ball.start_x, flight.mover.y - ball.start_y
        ball.path_x, ball.path_y = flight.path()
        time = flight.time_of_next_hit()
        if time <= 1.0:
            heappush(self.events, (time, ~number, ball.turns, 0.0, 0.0))

    def _predict_for(self, ball: Ball) -> None:
        shape = ball.body.shape
        while shape is not None:
            shape.reach = shape.outer_radius + ball.way()
            for pair in self.grid.pairs_of(shape):
                self._predict(pair, ball.time)
            shape = shape.next

    def _predict(self, pair: i64, now: float) -> None:
        one, two = shapes_of(self.shapes, pair)
        a, b = self.balls[one.number], self.balls[two.number]
        path_x, path_y, blows = a.path_x - b.path_x, a.path_y - b.path_y, max(a.blows, b.blows)
        # Balls that close in no faster than one step's acceleration only lean, unless elastic.
        is_elastic = blows < _LIVELY_BLOWS and min(a.restitution, b.restitution) == 1.0
        least = SLOP if is_elastic else max(max(a.pull, b.pull) * (1.0 + EPSILON), SLOP)
        if blows >= 2 * _LIVELY_BLOWS or now >= 1.0 or length(path_x, path_y) <= least:
            return
        x, y = a.gone_at(now)
        other_x, other_y = b.gone_at(now)
        x, y = (one.x + x) - (two.x + other_x), (one.y + y) - (two.y + other_y)
        distance, x, y = first_touch(one, two, x, y, (path_x * (1.0 - now), path_y * (1.0 - now)))
        time = now + distance / length(path_x, path_y)
        if time < 1.0 and self._closing(a, b, x, y) > least and share_by_weight(one, two) >= 0.0:
            heappush(self.events, (time, pair, a.turns + b.turns, x, y))

    def _closing(self, a: Ball, b: Ball, normal_x: float, normal_y: float) -> float:
        """By their velocities, which a floor that sinks leaves faster than their paths."""
        if a.is_driven or b.is_driven:
            return (b.path_x - a.path_x) * normal_x + (b.path_y - a.path_y) * normal_y
        x, y = b.velocity._x - a.velocity._x, b.velocity._y - a.velocity._y
        return (x * normal_x + y * normal_y) * self.dt

    def _bounce(self, ball: Ball, number: i64) -> None:
        flight = ball.flight
        assert flight is not None
        flight.restitution = ball.restitution if ball.blows < _LIVELY_BLOWS else 0.0
        flight.go(1)
        ball.time, ball.is_braced = flight.time, True
        self._plan(ball, number)
        self._predict_for(ball)

    def _strike(self, one: BodyShape, two: BodyShape, time: float, x: float, y: float) -> None:
        """(x, y) is the normal."""
        a, b = self.balls[one.number], self.balls[two.number]
        self._go_until(a, time)
        self._go_until(b, time)
        share, closing = share_by_weight(one, two), self._closing(a, b, x, y)
        rebound = closing * min(a.restitution, b.restitution)
        is_lively = max(a.blows, b.blows) < _LIVELY_BLOWS
        if not is_lively or (rebound < closing and rebound <= max(a.pull, b.pull)):
            rebound = 0.0
        if not is_lively and a.is_braced != b.is_braced and 0.0 < share < 1.0:
            share = 0.0 if a.is_braced else 1.0
        a.is_braced = b.is_braced = not is_lively and (a.is_braced or b.is_braced)
        self._report(one, two, x, y)
        change, other_change = (closing + rebound) * share, (closing + rebound) * (share - 1.0)
        self._kick(a, one.number, x * change, y * change)
        self._kick(b, two.number, x * other_change, y * other_change)
        self._predict_for(a)
        self._predict_for(b)

    def _go_until(self, ball: Ball, time: float) -> None:
        since = time - ball.time
        if ball.flight is not None:
            ball.flight.go_until(time)
        elif not ball.is_driven:
            self.walls.go_straight(ball.body, ball.path_x * since, ball.path_y * since)
        ball.gone_x, ball.gone_y = ball.gone_at(time)
        ball.time = time

    def _kick(self, ball: Ball, number: i64, x: float, y: float) -> None:
        velocity, dt = ball.velocity, self.dt
        old_x, old_y = velocity._x, velocity._y
        velocity._x, velocity._y = capped(velocity, old_x + x / dt, old_y + y / dt)
        ball.path_x += (velocity._x - old_x) * dt
        ball.path_y += (velocity._y - old_y) * dt
        ball.blows += 1
        if ball.flight is not None and not ball.flight.is_over:
            ball.flight.aim(ball.time, 1.0)
        self._plan(ball, number)

    def _report(self, one: BodyShape, two: BodyShape, normal_x: float, normal_y: float) -> None:
        own, other = one.collider, two.collider
        a, b = self.balls[one.number], self.balls[two.number]
        if not (own.is_active() and other.is_active()):
            return
        move = last_step(a.velocity).as_move()
        if a.blows > 1 and any(met.other is other for met in move._contacts):
            # Packed balls trade many blows, and one contact says enough.
            return
        x, y = a.start_x + a.gone_x, a.start_y + a.gone_y
        other_x, other_y = b.start_x + b.gone_x, b.start_y + b.gone_y
        touch = ClosestPieces(own, other, (x - other_x, y - other_y), EPSILON, 0.0)
        point_x, point_y = other_x + touch.point_x, other_y + touch.point_y
        contact = Contact(normal_x + 0.0, normal_y + 0.0, 0.0, point_x, point_y)
        met = MoverContact(own, x, y, other, contact, a.time, length(a.gone_x, a.gone_y))
        met.second_x, met.second_y = other_x, other_y
        self.walls.world.add_mover_contact(met)
        add_contact(move, met)
        add_contact(last_step(b.velocity).as_move(), met.seen_by_other())

    def _land(self, ball: Ball) -> None:
        flight, position = ball.flight, ball.body.position
        if flight is not None:
            ball.flight = None
            flight.finish(ball.old_x, ball.old_y)
        elif not ball.is_driven:
            self._go_until(ball, 1.0)
        elif ball.blows > 0:
            x, y = ball.gone_at(1.0)
            x, y = ball.start_x + x - position._x, ball.start_y + y - position._y
            self.walls.slide(ball.body, x, y)
