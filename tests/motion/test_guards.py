"""Nothing that the library moves goes through a solid. With no way out, it is crushed."""

import random

import esper
import pygame
import pytest
from pytest import approx
from stepping import ROUNDS, new_world

from ecs_collide import (
    AABB,
    Bounce,
    Capsule,
    Circle,
    Compound,
    Crowd,
    PixelMask,
    Polygon,
    Position,
    Segment,
    Slide,
    TileMap,
    Velocity,
    Walk,
)

either_call = pytest.mark.parametrize("call", ["walk", "move_and_slide"])
WALLS = {
    "tiles": lambda: TileMap(["#"] * 20, 16, offset=(0, -160)),
    "box": lambda: AABB(16, 320, offset=(0, -160)),
    "pixels": lambda: PixelMask(pygame.Mask((1, 320), fill=True), offset=(0, -160)),
    "segment": lambda: Segment((0, -160), (0, 160)),
}


@either_call
@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("depth", [1, 7, 20])
def test_a_plain_door_does_not_put_a_mover_through_a_wall(collisions, call, wall, depth):
    esper.create_entity(Position(), WALLS[wall]())
    door, position = Position(-72, -80), Position(-12, 0)
    esper.create_entity(door, AABB(60, 160))
    hero = esper.create_entity(position, AABB(12, 28))
    assert not getattr(collisions, call)(hero, (0, 0)).crushed
    door.x += depth
    assert getattr(collisions, call)(hero, (0, 0)).crushed and position.xy == (-12, 0)
    door.x -= depth
    assert getattr(collisions, call)(hero, (-0.0, 1)).moved == (0, 1)


@pytest.mark.parametrize("response", [Slide(), Walk(), Bounce(), Crowd()], ids=repr)
@pytest.mark.parametrize("rock", [1, 5])
def test_what_outgrows_its_corridor_stays_in_it(response, rock):
    new_world()
    esper.create_entity(Position(), TileMap(["#" * 40] * rock + ["." * 40] + ["#" * 40] * rock, 16))
    position, ball = Position(100, rock * 16 + 8), Circle(6)
    velocity = Velocity(response=response)
    esper.create_entity(position, ball, velocity)
    for radius in 6, 8.5, 12, 30:
        ball.radius = radius
        esper.process(1)
        assert position.xy == (100, rock * 16 + 8) and velocity.move.crushed == (radius > 8)


@either_call
@pytest.mark.parametrize("wall", WALLS)
def test_a_plank_that_swings_its_middle_past_a_wall_comes_back(collisions, call, wall):
    esper.create_entity(Position(), WALLS[wall]())
    position = Position(-4, 0, angle=90)
    plank = esper.create_entity(position, Polygon.box(60, 4, anchor="midleft"))
    getattr(collisions, call)(plank, (0, 0))
    position.angle = 0
    assert not getattr(collisions, call)(plank, (0, 0)).crushed
    assert position.xy == (-60, 0)


def test_separate_takes_no_way_through_another_wall(collisions):
    esper.create_entity(Position(), Segment((0, -99), (0, 99), static=True))
    esper.create_entity(Position(-69, -99), AABB(60, 198, static=True))
    position = Position(-10, 0)
    esper.create_entity(position, AABB(10, 20))
    collisions.on_hit(None)(collisions.separate)
    esper.process()
    assert position.x <= -10


@either_call
@pytest.mark.parametrize("is_one_entity", [False, True])
@pytest.mark.parametrize("dip", [0, -3, 3], ids=["flat", "ridge", "valley"])
def test_a_segment_is_not_impaled_on_a_joint(collisions, call, is_one_entity, dip):
    halves = [Segment((-40, 0), (0, dip)), Segment((0, dip), (40, 0))]
    for shape in [Compound(halves)] if is_one_entity else halves:
        esper.create_entity(Position(), shape)
    position = Position(0, -10)
    pole = esper.create_entity(position, Segment((0, -12), (0, 0)))
    cast = collisions.shapecast(Segment((0, -12), (0, 0)), (0, -10), (0, 20), ignore=pole)
    assert not is_one_entity or cast.distance == approx(10 + dip)
    assert getattr(collisions, call)(pole, (0, 20)).on_floor
    assert position.y == approx(dip * (1 - abs(position.x) / 40))
    assert getattr(collisions, call)(pole, (5, 0)).moved.x == approx(5, abs=0.1)

    position.xy = 0, dip + 2
    move = getattr(collisions, call)(pole, (5, 0))
    assert not move.crushed and move.moved.x > 4
    assert position.y <= dip * (1 - position.x / 40) + 1e-6


def test_a_segment_rests_on_a_parallel_segment(collisions):
    esper.create_entity(Position(), Segment((-40, 0), (40, 0)))
    position = Position(0, -10)
    rod = esper.create_entity(position, Segment((-5, 0), (5, 0)))
    for _ in range(5):
        assert collisions.move_and_slide(rod, (1, 20)).on_floor
    assert tuple(position.xy) == approx((5, 0), abs=2e-6)


@pytest.mark.parametrize("dip", [2e-8, -2e-8, 1e-6, 1e-4])
def test_a_segment_that_skims_a_floor_into_a_seam_goes_no_further(collisions, dip):
    esper.create_entity(Position(-50, 0), AABB(900, 9))
    esper.create_entity(Position(10, -9), AABB(9, 9))
    position = Position(4.995, 0)
    rod = esper.create_entity(position, Segment((-5, 0), (5, 0)))
    for _ in range(5):
        collisions.move_and_slide(rod, (1, dip))
        assert tuple(position.xy) == approx((5, 0), abs=1e-3)


SIDE = 192
RESPONSES = [
    Slide(),
    Slide(push_layers=2, nudge=2),
    Walk(),
    Walk(step=4, push_layers=2),
    Bounce(),
    Bounce(0.5),
    Crowd(),
    Crowd(20),
]


def enclose(rng):
    """Thin walls round the square from 0 to SIDE."""
    corners = [(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)]
    sides = [Segment(corners[i - 1], corners[i], static=rng.random() < 0.5) for i in range(4)]
    frame = pygame.Mask((SIDE + 2, SIDE + 2), fill=True)
    frame.erase(pygame.Mask((SIDE, SIDE), fill=True), (1, 1))
    tile = rng.choice([4, 16])
    count = SIDE // tile
    rows = ["#" * (count + 2), *["#" + "." * count + "#"] * count, "#" * (count + 2)]
    kinds = [
        sides,
        [Compound([Segment(corners[i - 1], corners[i]) for i in range(4)])],
        [PixelMask(frame, offset=(-1, -1), static=rng.random() < 0.5)],
        [TileMap(rows, tile, offset=(-tile, -tile))],
    ]
    for shape in rng.choice(kinds):
        esper.create_entity(Position(), shape)


def random_shape(rng, size, **options):
    """Its position is within its hull, so a position outside the arena has crossed a wall."""
    blob = pygame.Mask((6, 6), fill=True)
    blob.erase(pygame.Mask((2, 2), fill=True), (0, 0))
    parts = [Circle(size, offset=(-size / 2, 0)), AABB(size, size / 2, anchor="midleft")]
    shapes = [
        lambda: Circle(size, **options),
        lambda: AABB(size, size * 2, anchor="center", **options),
        lambda: Capsule((-size, 0), (size, 0), size / 2, **options),
        lambda: Polygon([(-size, size / 2), (0, -size), (size, size / 2)], **options),
        lambda: Polygon.box(size * 3, 3, offset=(-2, -1.5), **options),
        lambda: Segment((-size, 0), (size, 0), **options),
        lambda: Compound(parts, **options),
        lambda: PixelMask(blob, anchor="center", **options),
    ]
    return rng.choice(shapes)()


def play(seed, frames):
    """Yields the positions of the bodies after each frame."""
    rng = random.Random(seed)
    new_world()
    enclose(rng)
    bodies, solids = [], []
    for number in range(20):
        position = Position(25 + number % 5 * 35, 25 + number // 5 * 45)
        response = rng.choice(RESPONSES)
        gravity = 0 if isinstance(response, Crowd) else rng.choice([0, 0.3])
        spin = rng.choice([0, 0, 3, -11, 50])
        velocity = Velocity(response=response, acceleration=(0, gravity), spin=spin, max_speed=40)
        shape = random_shape(rng, rng.uniform(3, 7), layer=rng.choice([1, 2]))
        esper.create_entity(position, shape, velocity)
        bodies.append((position, velocity))
    for _ in range(rng.randrange(4)):
        options = {"pushes": rng.random() < 0.5, "one_way": rng.random() < 0.2}
        position, velocity = Position(-40, rng.uniform(0, SIDE)), Velocity(spin=rng.choice([0, 2]))
        esper.create_entity(position, velocity, random_shape(rng, rng.uniform(8, 40), **options))
        solids.append((position, velocity))
    for frame in range(frames):
        for position, velocity in bodies:
            if rng.random() < 0.05:
                speed = rng.choice([1, 4, 30])
                velocity.xy = rng.uniform(-speed, speed), rng.uniform(-speed, speed)
            if rng.random() < 0.01:
                position.scale = rng.uniform(0.5, 2.5)
        for position, velocity in solids:
            if frame % 40 == 0:
                goal = pygame.Vector2(rng.uniform(-20, SIDE + 20), rng.uniform(-20, SIDE + 20))
                velocity.xy = (goal - position.xy) / 40
        esper.process(1)
        yield [position.xy for position, _ in bodies]


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_nobody_leaves_a_closed_arena(seed):
    for frame, positions in enumerate(play(seed, 20 if ROUNDS == 1 else 250)):
        outside = [xy for xy in positions if min(xy) < -1e-3 or max(xy) > SIDE + 1e-3]
        assert not outside, frame


@pytest.mark.parametrize("height", [1, 3])
def test_a_rider_that_its_floor_shoves_is_not_carried_that_way_again(collisions, height):
    lift, positions = esper.create_entity(Position(0, 16), AABB(40, 8)), []
    for level in range(height):
        positions.append(Position(4, -16 * level))
        esper.create_entity(positions[-1], AABB(16, 16, layer=2))
    crates = [lift + 1 + level for level in range(height)]
    for step in range(5):
        assert all(collisions.walk(crate, (0, 0.25)).on_floor for crate in crates)
        assert [p.xy for p in positions] == [(4 + step, -16 * n - 2 * step) for n in range(height)]
        esper.process()
        collisions.move_and_slide(lift, (1, -2), push_layers=2)
