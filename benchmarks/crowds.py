"""The scenes that are raced against pymunk: swarm, bullets, mixed, scenery, rays and points."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import esper
import pymunk
from timing import Contestant, Ours, Races

from ecs_collide import AABB, ALL, HIT_ENTER, HIT_EXIT, Circle, Hit, Position, Velocity

BULLET, ENEMY = 1, 2
# Positions and speeds are whole steps of this, so both libraries add them up without rounding.
GRAIN = 1 / 1024


@dataclass
class Ball:
    x: float
    y: float
    radius: float
    vx: float
    vy: float
    layer: int = 1
    collides_with: int = ALL


@dataclass
class Layout:
    side: tuple[float, float]
    balls: list[Ball]
    boxes: list[tuple[float, float]] = field(default_factory=list)
    # This many of the oldest bullets are replaced every frame.
    turnover: int = 0

    def arrivals(self, rng: random.Random) -> list[Ball]:
        return [bullet(rng, self.side) for _ in range(self.turnover)]


def ball(
    rng: random.Random, side: tuple[float, float], radius: float, speed: float, *rules: int
) -> Ball:
    def between(low: float, high: float) -> float:
        return round(rng.uniform(low, high) / GRAIN) * GRAIN

    place = between(0, side[0]), between(0, side[1])
    # The odd fraction keeps shapes from touching exactly, which the libraries count differently.
    odd_radius = between(radius, radius) + GRAIN / math.pi
    return Ball(*place, odd_radius, between(-speed, speed), between(-speed, speed), *rules)


def swarm(count: int = 10_000) -> Layout:
    rng = random.Random(1)
    side = (math.sqrt(count * 600),) * 2
    return Layout(side, [ball(rng, side, rng.uniform(2, 6), 1) for _ in range(count)])


def small() -> Layout:
    return swarm(100)


def mixed() -> Layout:
    rng = random.Random(2)
    layout = swarm()
    layout.balls += [ball(rng, layout.side, rng.uniform(100, 400), 1) for _ in range(20)]
    return layout


def bullet(rng: random.Random, side: tuple[float, float]) -> Ball:
    return ball(rng, side, 3, 4, BULLET, ENEMY)


def bullets(
    count: int = 10_000, enemies: int = 100, side: tuple[float, float] = (1920, 1080)
) -> Layout:
    rng = random.Random(3)
    targets = [ball(rng, side, 16, 1, ENEMY, BULLET) for _ in range(enemies)]
    return Layout(side, [bullet(rng, side) for _ in range(count)] + targets, turnover=count // 100)


def scenery() -> Layout:
    rng = random.Random(4)
    side = (11_000, 11_000)
    boxes = [(float(rng.randrange(side[0])), float(rng.randrange(side[1]))) for _ in range(50_000)]
    return Layout(side, [ball(rng, side, rng.uniform(2, 6), 1) for _ in range(500)], boxes)


class OurCrowd(Ours):
    """Moves by a Python loop, which `prepare` holds, or else by Velocity."""

    def __init__(self, layout: Layout, *, by_velocity: bool = False) -> None:
        super().__init__(with_motion=by_velocity)
        self.by_velocity = by_velocity
        self.layout = layout
        self.rng = random.Random(5)
        self.entered: list[tuple[int, int]] = []
        self.exited: list[tuple[int, int]] = []
        esper.set_handler(HIT_ENTER, self.on_enter)
        esper.set_handler(HIT_EXIT, self.on_exit)
        for x, y in layout.boxes:
            esper.create_entity(Position(x, y), AABB(16, 16, static=True))
        self.movers = deque(self.spawn(each) for each in layout.balls)
        self.lasting = [self.movers.pop() for _ in range(len(layout.balls) - 100 * layout.turnover)]

    def spawn(self, new: Ball) -> tuple[int, Position, float, float]:
        position = Position(new.x, new.y)
        circle = Circle(new.radius, layer=new.layer, collides_with=new.collides_with)
        if self.by_velocity:
            entity = esper.create_entity(position, circle, Velocity(new.vx, new.vy))
        else:
            entity = esper.create_entity(position, circle)
        return entity, position, new.vx, new.vy

    def on_enter(self, hit: Hit) -> None:
        self.entered.append((hit.a, hit.b))

    def on_exit(self, hit: Hit) -> None:
        self.exited.append((hit.a, hit.b))

    def plan(self) -> None:
        self.entered.clear()
        self.exited.clear()
        self.arrivals = self.layout.arrivals(self.rng)

    def prepare(self) -> None:
        for new in self.arrivals:
            esper.delete_entity(self.movers.popleft()[0])
            self.movers.append(self.spawn(new))
        if not self.by_velocity:
            for movers in (self.movers, self.lasting):
                for _, position, vx, vy in movers:
                    position.x += vx
                    position.y += vy

    def work(self) -> None:
        esper.process(1)

    def answer(self) -> object:
        return len(self.entered), len(self.exited)


class PymunkCrowd(Contestant):
    def __init__(self, layout: Layout, spatial_hash: bool) -> None:
        self.layout = layout
        self.rng = random.Random(5)
        self.entered: list[object] = []
        self.exited: list[object] = []
        self.space = pymunk.Space()
        if spatial_hash:
            self.space.use_spatial_hash(24, 10 * (len(layout.balls) + len(layout.boxes)))
        self.space.on_collision(begin=self.on_enter, separate=self.on_exit)
        for x, y in layout.boxes:
            corners = [(x, y), (x + 16, y), (x + 16, y + 16), (x, y + 16)]
            self.space.add(pymunk.Poly(self.space.static_body, corners))
        self.movers = deque(self.spawn(each) for each in layout.balls)
        for _ in range(len(layout.balls) - 100 * layout.turnover):
            self.movers.pop()

    def spawn(self, new: Ball) -> tuple[pymunk.Body, pymunk.Circle]:
        body = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        body.position = new.x, new.y
        body.velocity = new.vx, new.vy
        circle = pymunk.Circle(body, new.radius)
        circle.filter = pymunk.ShapeFilter(categories=new.layer, mask=new.collides_with)
        self.space.add(body, circle)
        return body, circle

    def on_enter(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        self.entered.append(arbiter.shapes)

    def on_exit(self, arbiter: pymunk.Arbiter, space: pymunk.Space, data: object) -> None:
        self.exited.append(arbiter.shapes)

    def plan(self) -> None:
        self.entered.clear()
        self.exited.clear()
        self.arrivals = self.layout.arrivals(self.rng)

    def prepare(self) -> None:
        for new in self.arrivals:
            self.space.remove(*self.movers.popleft())
            self.movers.append(self.spawn(new))

    def work(self) -> None:
        self.space.step(1)

    def answer(self) -> object:
        return len(self.entered), len(self.exited)


def against_both(make: Callable[[bool], tuple[Contestant, Contestant]]) -> Races:
    return {"pymunk, tree": lambda: make(False), "pymunk, hash": lambda: make(True)}


def crowd_races(layout: Callable[[], Layout], *, by_velocity: bool = False) -> Races:
    return against_both(
        lambda spatial_hash: (
            OurCrowd(layout(), by_velocity=by_velocity),
            PymunkCrowd(layout(), spatial_hash),
        )
    )


Ray = tuple[tuple[float, float], tuple[float, float]]


def rays_in(layout: Layout) -> list[Ray]:
    """They start in the open: from inside a shape, pymunk reports no hit and we do."""
    rng = random.Random(6)
    space = PymunkCrowd(layout, False).space
    rays: list[Ray] = []
    while len(rays) < 2000:
        x, y, turn = (
            rng.uniform(0, layout.side[0]),
            rng.uniform(0, layout.side[1]),
            rng.uniform(0, math.tau),
        )
        if not space.point_query((x, y), 0, pymunk.ShapeFilter()):
            rays.append(((x, y), (x + 300 * math.cos(turn), y + 300 * math.sin(turn))))
    return rays


class OurRays(OurCrowd):
    def __init__(self, layout: Layout, rays: list[Ray]) -> None:
        super().__init__(layout)
        self.rays = rays

    def prepare(self) -> None:
        pass

    def work(self) -> None:
        raycast = self.collisions.raycast
        self.casts = [raycast(start, end) for start, end in self.rays]

    def answer(self) -> object:
        return [cast and round(cast.time, 5) for cast in self.casts]


class PymunkRays(PymunkCrowd):
    def __init__(self, layout: Layout, rays: list[Ray], spatial_hash: bool) -> None:
        super().__init__(layout, spatial_hash)
        self.rays = rays

    def work(self) -> None:
        query, everything = self.space.segment_query_first, pymunk.ShapeFilter()
        self.casts = [query(start, end, 0, everything) for start, end in self.rays]

    def answer(self) -> object:
        return [cast and round(cast.alpha, 5) for cast in self.casts]


def ray_contestants(spatial_hash: bool) -> tuple[Contestant, Contestant]:
    layout = swarm()
    rays = rays_in(layout)
    return OurRays(layout, rays), PymunkRays(layout, rays, spatial_hash)


class OurPoints(OurCrowd):
    def __init__(self, layout: Layout, points: list[tuple[float, float]]) -> None:
        super().__init__(layout)
        self.points = points

    def prepare(self) -> None:
        pass

    def work(self) -> None:
        at_point = self.collisions.at_point
        self.found = [at_point(point) for point in self.points]

    def answer(self) -> object:
        return [len(found) for found in self.found]


class PymunkPoints(PymunkCrowd):
    def __init__(
        self, layout: Layout, points: list[tuple[float, float]], spatial_hash: bool
    ) -> None:
        super().__init__(layout, spatial_hash)
        self.points = points

    def work(self) -> None:
        query, everything = self.space.point_query, pymunk.ShapeFilter()
        self.found = [query(point, 0, everything) for point in self.points]

    def answer(self) -> object:
        return [len(found) for found in self.found]


def point_contestants(spatial_hash: bool) -> tuple[Contestant, Contestant]:
    rng = random.Random(7)
    layout = swarm()
    points = [(rng.uniform(0, layout.side[0]), rng.uniform(0, layout.side[1])) for _ in range(2000)]
    return OurPoints(layout, points), PymunkPoints(layout, points, spatial_hash)
