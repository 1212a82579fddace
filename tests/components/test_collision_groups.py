"""Shapes of one collision group never pair or block each other."""

import copy
import pickle
import random

import esper
import numpy
import pytest
from oracle import KINDS, random_shape

from ecs_collide import (
    AABB,
    Bounce,
    Circle,
    Compound,
    Crowd,
    MotionProcessor,
    Position,
    Slide,
    TileMap,
    Velocity,
    Walk,
    collide,
)

GROUPS = [(0, 0, True), (7, 0, True), (7, -7, True), (7, 7, False), (-(2**63), -(2**63), False)]
for_each_pair = pytest.mark.parametrize(("one", "other", "meet"), GROUPS)


def pairs(hits):
    return [(hit.a, hit.b) for hit in hits]


@for_each_pair
@pytest.mark.parametrize("kind", KINDS)
def test_overlaps(collisions, kind, one, other, meet):
    shape = random_shape(random.Random(2), kind, collision_group=one)
    esper.create_entity(Position(), shape)
    esper.create_entity(Position(), Circle(30, collision_group=other))
    esper.process()
    assert len(collisions.hits) == meet
    assert (f"collision_group {one}" in collisions.explain(1, 2)) == (not meet)
    # Questions about geometry ignore it.
    assert collisions.in_shape(Circle(40, collision_group=one), (0, 0)) == [1, 2]
    assert collisions.overlaps(1, 2) and collisions.distance(1, 2).distance == 0
    assert collide(shape, (0, 0), Circle(30, collision_group=one), (0, 0))
    assert collisions.shapecast(Circle(1, collision_group=other), (-50, 0), (50, 0)).entity == 2


def test_among_many_only_the_pairs_within_a_group_are_left_out(collisions):
    rng = random.Random(1)
    balls = [
        (Position(rng.uniform(0, 150), rng.uniform(0, 150)), Circle(4, collision_group=n % 3))
        for n in range(400)
    ]
    for ball in balls:
        esper.create_entity(*ball)
    esper.process()
    assert pairs(collisions.hits) == [
        (i + 1, j + 1)
        for i in range(400)
        for j in range(i + 1, 400)
        if balls[i][0].xy.distance_to(balls[j][0].xy) < 8 and not i % 3 == j % 3 != 0
    ]


@for_each_pair
def test_swept_shapes_and_sensor_tiles(collisions, one, other, meet):
    level = TileMap(["#o"], 8, tiles={"o": AABB(8, 8, sensor=True)}, collision_group=other)
    esper.create_entity(Position(20, -4), level)
    bullet = Position()
    esper.create_entity(bullet, Circle(1, swept=True, collision_group=one))
    bullet.x = 99
    esper.process()
    assert len(collisions.hits) == 2 * meet


@for_each_pair
@pytest.mark.parametrize("response", [Slide(), Walk(), Crowd(), Bounce(0)])
def test_movers(collisions, response, one, other, meet):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    esper.create_entity(Position(20, -9), AABB(8, 18, collision_group=other))
    position = Position()
    esper.create_entity(
        position, Circle(2, collision_group=one), Velocity(40, 0, response=response)
    )
    esper.process()
    assert position.xy == (18 if meet else 40, 0)


def test_a_change_of_group_ends_and_begins_a_pair(collisions):
    shot = Circle(2)
    shooter = esper.create_entity(Position(), Circle(5, collision_group=1))
    esper.create_entity(Position(1, 0), shot)
    esper.process()
    shot.collision_group = shooter
    collisions.separate(collisions.hits[0])
    assert collisions.world_position(shooter).xy == (0, 0)
    esper.process()
    assert (pairs(collisions.exited), collisions.hits) == ([(1, 2)], [])
    shot.collision_group = 0
    esper.process()
    assert pairs(collisions.entered) == [(1, 2)]


@pytest.mark.parametrize("owner", [Compound, TileMap])
def test_parts_go_by_their_owner(collisions, owner):
    part = AABB(8, 8, collision_group=3)
    whole = Compound([part]) if owner is Compound else TileMap(["a"], 8, tiles={"a": part})
    esper.create_entity(Position(), whole)
    esper.create_entity(Position(), Circle(2, collision_group=3))
    esper.process()
    assert len(collisions.hits) == 1
    whole.collision_group, part.collision_group = 3, 0
    esper.process()
    assert collisions.hits == []


@pytest.mark.parametrize("kind", KINDS)
def test_it_is_a_checked_attribute_that_is_stored(kind):
    shape = random_shape(random.Random(2), kind, collision_group=numpy.int16(5))
    for bad, error in [(1.5, TypeError), (None, TypeError), ("5", TypeError), (2**63, ValueError)]:
        with pytest.raises(error, match="collision_group"):
            shape.collision_group = bad
    for same in (shape, copy.deepcopy(shape), pickle.loads(pickle.dumps(shape))):
        assert same.collision_group == 5 and "collision_group=5" in repr(same)
