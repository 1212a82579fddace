"""Seeded random walks through closed rooms. ECS_COLLIDE_ROUNDS=80 takes a million steps."""

import math
import os
import random

import esper
import pygame
import pytest
from oracle import moved, random_shape
from pygame import Vector2
from views import View

from ecs_collide import AABB, Capsule, Circle, Compound, PixelMask, Polygon, Segment, TileMap

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
STEPS = 130
SIDE = 192

MOVERS = {
    "box": lambda: AABB(12, 16, anchor="center"),
    "tile-sized box": lambda: AABB(16, 16, anchor="center"),
    "circle": lambda: Circle(8),
    "capsule": lambda: Capsule((0, -4), (0, 4), 4),
    "polygon": lambda: Polygon([(0, 8), (-7, 0), (-3, -8), (0, -3), (3, -8), (7, 0)]),
    "compound": lambda: Compound([AABB(10, 8, anchor="midbottom"), Circle(5, offset=(0, 3))]),
}


def tile_room(rng, view):
    slopes = {
        2: Polygon([(0, 16), (16, 16), (16, 0)]),
        3: Polygon([(0, 0), (0, 16), (16, 16)]),
        4: Polygon([(0, 16), (16, 16), (16, 8)]),
        5: Polygon([(0, 0), (16, 0), (16, 16)]),
        6: Polygon([(10, 16), (16, 16), (16, 0)]),
        7: AABB(16, 3, one_way=True),
        8: AABB(16, 16, sensor=True),
    }
    rows = [[rng.choice([0] * 18 + [1] * 3 + list(slopes)) for _ in range(14)] for _ in range(14)]
    for i in range(14):
        rows[0][i] = rows[13][i] = rows[i][0] = rows[i][13] = 1
    view.spawn(-16, -16, TileMap(rows, 16, tiles=slopes))


def polygon_room(rng, view):
    corners = [(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)]
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        view.spawn(0, 0, Segment(start, end, static=True))
    for _ in range(22):
        kind = rng.choice([Polygon, Polygon, Circle, Capsule, Segment, AABB, Compound])
        _, position = view.spawn(
            rng.uniform(0, SIDE), rng.uniform(0, SIDE), random_shape(rng, kind)
        )
        position.scale = rng.uniform(1, 2.5)


def pixel_room(rng, view):
    image = pygame.Surface((SIDE + 2, SIDE + 2), pygame.SRCALPHA)
    pygame.draw.rect(image, "white", image.get_rect(), 1)
    hills = [(x, 160 + 14 * math.sin(x / 17) + 5 * math.sin(x / 5)) for x in range(SIDE + 2)]
    pygame.draw.polygon(image, "white", [*hills, (SIDE + 2, SIDE + 2), (0, SIDE + 2)])
    for _ in range(8):
        pygame.draw.circle(
            image, "white", (rng.randrange(SIDE), rng.randrange(SIDE)), rng.randint(1, 18)
        )
    view.spawn(-1, -1, PixelMask(image, static=True))


def is_in_something(collisions, entity, shape, position):
    """A cast hits what it starts in, but for one-way shapes, which a mover may overlap."""
    return collisions.shapecast(shape, position, (0, 0), ignore=entity) is not None


@pytest.mark.parametrize("walks", [False, True], ids=["move_and_slide", "walk"])
@pytest.mark.parametrize("mover", MOVERS)
@pytest.mark.parametrize("room", [tile_room, polygon_room, pixel_room])
def test_random_walks_stay_free_inside_and_calm(collisions, room, mover, walks):
    for seed in range(ROUNDS * (1 if ROUNDS == 1 else 3)):
        rng = random.Random(f"{room.__name__} {mover} {walks} {seed}")
        origin = rng.choice([(0, 0), (-1000.3, 77.7), (3e7 + 0.1, -8e7)])
        view = View(origin, rng.choice([0, 0, 90, 27]), rng.random() < 0.5)
        esper.clear_database()
        room(rng, view)
        shape = MOVERS[mover]()
        entity, position = view.spawn(0, 0, shape)
        while is_in_something(collisions, entity, shape, position):
            position.xy = view.point(rng.randrange(16, SIDE - 16, 8), rng.randrange(16, 120, 8))
        options = {"nudge": rng.choice([0, 0, 3])}
        if walks:
            options |= {
                "up": view.up,
                "step": rng.choice([0, 0, 6]),
                "max_slope": rng.choice([45, 45, 30, 60]),
            }
        go = collisions.walk if walks else collisions.move_and_slide

        for step in range(STEPS):
            speed = rng.choice([10 ** rng.uniform(-2, 3), 1, 4, 16])
            direction = rng.choice([rng.uniform(0, 360), rng.randrange(0, 360, 45)])
            motion = view.vector(*Vector2(speed, 0).rotate(direction))
            before = moved(position, (0, 0))
            way_is_free = collisions.shapecast(shape, before, motion, ignore=entity) is None
            move = go(entity, motion, **options)
            where = f"seed {seed}, step {step}, {view}, {options}: {before} by {tuple(motion)}"

            assert not move.crushed, where
            assert not is_in_something(collisions, entity, shape, position), where
            inside = (position.xy - origin).rotate(-view.angle)
            assert 0 < inside.x * (-1 if view.mirrored else 1) < SIDE, where
            assert 0 < inside.y < SIDE, where
            assert move.moved.distance_to(position.xy - before.xy) < 1e-7, where
            if walks:
                check_walk(move, motion, view, way_is_free, where)
            else:
                check_slide(collisions, entity, shape, before, move, motion, way_is_free, where)
            if step % 65 == 64:
                check_comes_to_rest(go, entity, position, view, options, where)


def check_slide(collisions, entity, shape, before, move, motion, way_is_free, where):
    assert move.moved.dot(motion) > -1e-6 * motion.length(), where
    if way_is_free:
        assert move.moved.distance_to(motion) < 1e-5, where
    elif move.moved.length() < 1e-6:
        for angle in range(-80, 81, 20):
            way = motion.normalize().rotate(angle) * 0.01
            assert collisions.shapecast(shape, before, way, ignore=entity), f"stuck: {where}"


def check_walk(move, motion, view, way_is_free, where):
    across = view.vector(1, 0)
    if way_is_free and motion.dot(view.up) > 1e-6:
        assert move.moved.distance_to(motion) < 1e-5, where
    if not (move.on_wall or move.on_ceiling):
        assert abs(move.moved.dot(across) - motion.dot(across)) < 3 + 1e-5, f"stuck: {where}"


def check_comes_to_rest(go, entity, position, view, options, where):
    """Under steady gravity it only ever goes down, and then it does not move at all."""
    gravity = view.vector(0, 8)
    options = {**options, "nudge": 0}
    for _ in range(3000):
        before = tuple(position.xy)
        move = go(entity, gravity, **options)
        assert move.moved.dot(gravity) > -1e-5, where
        if tuple(position.xy) == before:
            assert move.on_floor or "up" not in options, where
            return
        if go.__name__ == "move_and_slide" and 1e-4 < move.moved.length() < 0.5:
            return
    pytest.fail(f"never at rest: {where}")
