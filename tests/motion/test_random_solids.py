"""Seeded random walks among solids that move and turn.

ECS_COLLIDE_ROUNDS=80 takes over a million steps.
"""

import math
import random

import esper
import pytest
from bodies import BODIES, crate
from stepping import ROUNDS, new_world
from views import View

from ecs_collide import (
    AABB,
    COMPILED,
    Bounce,
    Capsule,
    Circle,
    Compound,
    Polygon,
    Segment,
    Slide,
    TileMap,
    Velocity,
    Walk,
)
from ecs_collide.motion.state import motion_state
from ecs_collide.snapshots.movers import load_movers, save_movers

SEEDS = pytest.mark.parametrize("seed", range(6 * ROUNDS if ROUNDS > 1 else 4 if COMPILED else 2))
FRAMES = 40 if ROUNDS == 1 else 150
SIDE, CRATES = 200, 2

SOLIDS = [
    lambda **kind: Polygon.box(70, 6, anchor="center", **kind),
    lambda **kind: AABB(30, 30, anchor="center", **kind),
    lambda **kind: Segment((-40, 0), (40, 0), **kind),
    lambda **kind: Capsule((-30, 0), (30, 0), 3, **kind),
    lambda **kind: Circle(14, **kind),
    lambda **kind: Polygon([(-30, 10), (30, 10), (30, -15)], **kind),
    lambda **kind: TileMap(["#...", "####"], 12, offset=(-24, -12), static=False, **kind),
    lambda **kind: Compound([Polygon.box(50, 5, anchor="center"), Circle(8)], **kind),
]
KINDS = [
    {},
    {"one_way": True},
    {"pushes": True},
    {"pushes": True},
    {"one_way": True, "pushes": True},
]


def random_view(rng):
    origin = rng.choice([(0, 0), (-1000.3, 77.7), (3e6 + 0.1, -8e6)])
    return View(origin, rng.choice([0, 0, 90, 27]), rng.random() < 0.5)


def any_crate(view, **kind):
    is_upright = view.angle == 0 and not view.mirrored
    return AABB(16, 16, anchor="midbottom", **kind) if is_upright else crate(**kind)


class Swinging:
    """A solid that goes to and fro, and turns."""

    def __init__(self, rng, view, x, y, shape, reach=50, swing=60, fastest=0.4):
        self.entity, self.position = view.spawn(x, y, shape)
        self.home, self.angle = self.position.xy, self.position.angle
        self.reach = [rng.choice([0, rng.uniform(0, reach)]) for _ in "xy"]
        self.swing = rng.choice([0, rng.uniform(0, swing)])
        self.rates = [rng.choice([0.03, 0.1, fastest]) * rng.uniform(0.5, 1) for _ in "xya"]
        self.view = view

    def go_to(self, frame):
        x, y, turn = [math.sin(rate * frame) for rate in self.rates]
        self.position.xy = self.home + self.view.vector(x * self.reach[0], y * self.reach[1])
        self.position.angle = self.angle + turn * self.swing


class Actor:
    """A mover that the test moves by calls, or that has the like response."""

    def __init__(self, collisions, view, x, y, shape, response, is_idle, by_calls):
        self.collisions, self.view, self.response = collisions, view, response
        self.is_idle, self.by_calls = is_idle, by_calls and not isinstance(response, Bounce)
        self.gravity = view.vector(0, 0 if isinstance(response, Slide) else 0.25)
        self.velocity = Velocity(acceleration=self.gravity, response=response)
        parts = [shape] if self.by_calls else [shape, self.velocity]
        self.entity, self.position = view.spawn(x, y, *parts)
        self.call = None
        self.wish = 0

    def steer(self, rng):
        if self.is_idle or isinstance(self.response, Bounce):
            if self.velocity.xy.length() > 40:
                self.velocity.xy *= 0.5
            return
        fall = self.velocity.xy.dot(-self.view.up)
        if rng.random() < 0.1:
            self.wish = rng.choice([0, 1, -1, rng.uniform(-9, 9)])
            fall = rng.choice([fall, rng.uniform(-6, 3)])
        self.velocity.xy = self.view.vector(self.wish, fall)

    def step(self):
        if self.by_calls:
            response, velocity = self.response, self.velocity.xy + self.gravity
            options = {"push_layers": response.push_layers}
            if isinstance(response, Walk):
                options |= {"up": self.view.up, "step": response.step}
            go = self.collisions.walk if "up" in options else self.collisions.move_and_slide
            self.call = go(self.entity, velocity, **options)
            self.velocity.xy = self.call.clip(velocity)

    @property
    def move(self):
        return self.call if self.by_calls else self.velocity.move


class Room:
    def __init__(self, seed, by_calls, has_plough=False, meets_others=True):
        rng = self.rng = random.Random(seed)
        self.collisions, view = new_world(), random_view(rng)
        self.view, self.frame = view, 0
        for x, y in [(-350, -900), (SIDE, -350), (-350, SIDE), (-900, -350)]:
            view.box(x, y, 900, 900, static=True)
        self.solids = [
            Swinging(rng, view, *self.somewhere(), rng.choice(SOLIDS)(**rng.choice(KINDS)))
            for _ in range(5)
        ]
        if has_plough:
            shape = rng.choice(
                [Segment((0, -999), (0, 999)), Polygon.box(2, 2000, anchor="center")]
            )
            shape.pushes = True
            self.solids.append(Swinging(rng, view, SIDE / 2, SIDE / 2, shape, 70, 40))
        self.actors = []
        for number in range(7):
            options = {"push_layers": rng.choice([0, CRATES])}
            kind = {} if meets_others else {"collision_group": 1}
            if number < 3:
                shape, response = any_crate(view, layer=CRATES, **kind), Walk(up=view.up)
            else:
                shape = BODIES[rng.choice(list(BODIES))](**kind)
                walk = Walk(up=view.up, step=rng.choice([0, 4]), **options)
                response = rng.choice([walk, walk, Slide(**options), Bounce(rng.choice([0.5, 1]))])
            actor = Actor(self.collisions, view, 0, 0, shape, response, number < 3, by_calls)
            actor.position.xy = view.point(*self.somewhere())
            if 0 < number < 4:
                actor.position.xy = self.actors[-1].position.xy + view.vector(3, -16)
            while not self.collisions.fits(actor.entity):
                actor.position.xy = view.point(*self.somewhere())
            self.actors.append(actor)
        self.order = rng.sample(self.actors, len(self.actors))
        esper.process(0)

    def somewhere(self):
        return self.rng.uniform(15, SIDE - 15), self.rng.uniform(25, SIDE - 10)

    def step(self):
        self.frame += 1
        for solid in self.solids:
            solid.go_to(self.frame)
        for actor in self.order:
            actor.steer(self.rng)
            actor.step()
        esper.process(1)

    def state(self):
        return [
            (*actor.position.xy, *actor.velocity.xy, actor.move.crushed) for actor in self.actors
        ]


def overlapped(collisions, actor):
    """The entities that it is in, but for one-way ones, and for a ball those that it leans on."""
    return [
        hit.b
        for hit in collisions.hits_of(actor.entity)
        if hit.depth > (0.011 if is_ball(hit.a) and is_ball(hit.b) else 1e-5)
        and not hit.shape_b.one_way
    ]


def is_ball(entity):
    velocity = esper.try_component(entity, Velocity)
    return velocity is not None and isinstance(velocity.response, Bounce)


def check_overlaps(room, frames):
    for _ in range(frames):
        room.step()
        crushed = [actor.entity for actor in room.actors if actor.move.crushed]
        for actor in room.actors:
            inside = set(overlapped(room.collisions, actor)) - set(crushed)
            assert actor.move.crushed or not inside, f"frame {room.frame}: {actor.entity} {inside}"


@SEEDS
@pytest.mark.parametrize("by_calls", [True, False])
def test_no_mover_ends_in_an_overlap_unless_crushed(seed, by_calls):
    check_overlaps(Room(seed, by_calls), FRAMES)


@pytest.mark.parametrize(
    ("seed", "by_calls", "frames"), [(81, True, 77), (160, False, 124), (379, True, 78)]
)
def test_nor_in_rooms_where_crates_are_jostled_among_solids(seed, by_calls, frames):
    check_overlaps(Room(seed, by_calls), frames)


@SEEDS
@pytest.mark.parametrize("by_calls", [True, False])
def test_no_mover_gets_behind_a_shape_that_pushes(seed, by_calls):
    room = Room(seed, by_calls, has_plough=True)
    plough = room.solids[-1].position

    def side(actor):
        return plough.to_local(actor.position.xy + room.view.vector(0, -7)).x > 0

    sides = [side(actor) for actor in room.actors]
    for _ in range(FRAMES):
        room.step()
        for number, actor in enumerate(room.actors):
            was, sides[number] = sides[number], None if actor.move.crushed else side(actor)
            assert {was, sides[number]} != {True, False}, f"frame {room.frame}: {actor.entity}"


@SEEDS
def test_no_rider_is_lost(seed, frames=FRAMES):
    rng = random.Random(seed)
    collisions, view = new_world(), random_view(rng)
    kind = rng.choice(KINDS)
    shape = rng.choice([Polygon.box(400, 6, anchor="midtop"), Segment((-200, 0), (200, 0))])
    shape.one_way, shape.pushes = kind.get("one_way", False), kind.get("pushes", False)
    raft = Swinging(rng, view, 0, 0, shape, reach=80, swing=20, fastest=0.25)
    by_calls, gap, actors = rng.random() < 0.7, 40 if raft.swing else 16, []
    for x in (-gap, 0, gap):
        height = rng.randrange(3)
        for level in range(height + 1):
            shape = any_crate(view) if level < height else BODIES[rng.choice(list(BODIES))]()
            actors.append(
                Actor(collisions, view, x, -16 * level, shape, Walk(up=view.up), 1, by_calls)
            )
    floors = None
    for frame in range(frames):
        raft.go_to(frame)
        for actor in rng.sample(actors, len(actors)):
            actor.step()
        esper.process(1)
        floors = floors or [actor.move.floor for actor in actors]
        assert [actor.move.floor for actor in actors] == floors, f"frame {frame}"
        assert not any(overlapped(collisions, actor) for actor in actors), f"frame {frame}"
        assert all(actor.move.on_floor and not actor.move.crushed for actor in actors)


def test_nor_one_whose_way_leads_through_a_neighbour_that_rode_first():
    test_no_rider_is_lost(444, 65)


@SEEDS
def test_responses_equal_the_calls_bit_for_bit(seed):
    """The movers pass through one another, as the two ways take them in different orders."""
    runs = []
    for by_calls in (True, False):
        room = Room(seed, by_calls, meets_others=False)
        runs.append([room.step() or room.state() for _ in range(FRAMES)])
    assert repr(runs[0]) == repr(runs[1])


@SEEDS
def test_all_that_movers_remember_is_saved(seed):
    runs = []
    for reloads in (False, True):
        room = Room(seed, seed % 2 == 0)
        state = motion_state(room.collisions._worlds.synced())
        runs.append([])
        for _ in range(FRAMES):
            room.step()
            runs[-1].append((room.state(), save_movers(state)))
            if reloads:
                load_movers(state, save_movers(state))
    assert runs[0] == runs[1]
