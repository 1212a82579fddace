"""Crowds that press through doors and against walls. ECS_COLLIDE_ROUNDS=2 makes them 60 strong."""

import gc
import random

import esper
import numpy as np
import pytest
from stepping import ROUNDS, new_world, run, spawn

from ecs_collide import (
    AABB,
    COMPILED,
    Capsule,
    Circle,
    Crowd,
    MotionProcessor,
    Polygon,
    Position,
    Segment,
    TileMap,
    Velocity,
)

SHAPES = {
    "circle": Circle,
    "box": lambda half: AABB(2 * half, 2 * half, anchor="center"),
    "polygon": lambda half: Polygon.box(2 * half, 2 * half, anchor="center"),
    "capsule": lambda half: Capsule((0, -half / 4), (0, half / 4), half * 0.75),
}
# Each has a door from y = -16 to 16.
WALLS = {
    "tiles": lambda: [TileMap([*"#" * 12, ".", *"#" * 12], 32, offset=(0, -400))],
    "boxes": lambda: [AABB(8, 384, offset=(0, y)) for y in (-400, 16)],
    "segments": lambda: [Segment((0, 16 * side), (0, 400 * side)) for side in (-1, 1)],
}


def queue_at_a_door(seed, count, kinds, radii, weights, wall):
    rng = random.Random(seed)
    collisions = new_world()
    for shape in WALLS[wall]():
        esper.create_entity(Position(), shape)
    rows = 4 if count < 20 else 8
    for n in range(count):
        at = -20 - 30 * (n // rows), 30 * (n % rows - (rows - 1) / 2) + rng.uniform(-1, 1)
        shape = SHAPES[rng.choice(kinds)](rng.uniform(*radii))
        spawn(at, (0, 0), shape, response=Crowd(rng.choice(weights)))
    return collisions


def steer(crowd):
    """For the door, and on through it. Returns whether all have passed."""
    places = crowd.positions()
    ways = np.where(places[:, :1] < 8, (16, 0) - places, (1, 0))
    crowd.set_velocities(2 * ways / np.hypot(*ways.T)[:, None])
    return (places[:, 0] > 20).all()


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("kinds", "radii", "weights", "wall"),
    [
        (["circle"], (12, 12), [1], "tiles"),
        (["circle"], (8, 14), [1, 5, 30], "segments"),
        (["box"], (9, 9), [1], "tiles"),
        (list(SHAPES), (8, 14), [1, 3], "boxes"),
    ],
)
def test_all_get_through_a_door(seed, kinds, radii, weights, wall):
    count = 8 if ROUNDS == 1 else 60
    crowd = queue_at_a_door(seed, count, kinds, radii, weights, wall).select(Velocity)
    assert any(steer(crowd) or run(1) for _ in range(50 * count))


def test_a_queue_at_a_door_is_rolled_back_exactly():
    collisions = queue_at_a_door(0, 8, ["circle"], (12, 12), [1], "tiles")
    crowd = collisions.select(Velocity)

    def play():
        for _ in range(10):
            steer(crowd)
            run(1)
        return crowd.points(), collisions.snapshot().checksum

    for _ in range(4):
        state, ending = collisions.snapshot(), play()
        collisions.restore(state)
        assert play() == ending


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("weight", [100, 1e9])
@pytest.mark.parametrize("light_ones", [1, 3])
def test_the_heavy_do_not_squash_the_light_against_a_wall(kind, weight, light_ones):
    collisions = new_world()
    esper.create_entity(Position(0, -50), AABB(16, 100))
    weights = [1] * light_ones + [weight]
    row = [
        spawn((-8 - 16 * n, 0), (0, 0), SHAPES[kind](8), response=Crowd(weights[n]))
        for n in range(len(weights))
    ]
    row[-1].velocity.x = 1
    for _ in range(50):
        run(1)
        places = [body.position.x for body in row]
        assert places == sorted(places, reverse=True)
        assert max((hit.depth for hit in collisions.hits), default=0) < 4


def test_a_member_heeds_a_new_tile_at_once():
    new_world()
    level = TileMap(["......#"] * 9, 16)
    esper.create_entity(Position(), level)
    *_, last = [spawn((19, y), (1, 0), Circle(4), response=Crowd()) for y in (8, 40, 72, 104)]
    last.position.x = 27.5
    run(1)
    level[2, 6], last.position.x = "#", 27.5
    run(1)
    assert last.position.x == 28


@pytest.mark.skipif(not COMPILED, reason="uncompiled, every object is tracked")
def test_a_steady_step_leaves_nothing_for_the_collector():
    new_world()
    esper.create_entity(Position(0, -50), AABB(16, 9000, static=True))
    for n in range(400):
        spawn((-8 - n % 2 * 16, n // 2 * 40), (1, 0), Circle(8), response=Crowd())
    run(10)
    gc.collect()
    gc.disable()
    try:
        before = gc.get_count()[0]
        esper.get_processor(MotionProcessor).process(1)
        assert gc.get_count()[0] - before < 40
    finally:
        gc.enable()
