"""`distance` and `nearest_all`, checked by shapely."""

import math
import os
import random

import esper
import numpy
import pytest
from oracle import KINDS, figure, random_position, random_shape
from pygame import Vector2

from ecs_collide import AABB, Circle, Gap, Parent, Position, TileMap

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))


@pytest.mark.parametrize("kind_b", KINDS)
@pytest.mark.parametrize("kind_a", KINDS)
def test_distance_agrees_with_shapely(collisions, kind_a, kind_b):
    for seed in range(6 * ROUNDS):
        rng = random.Random(f"{kind_a.__name__} {kind_b.__name__} {seed}")
        whole, origin = seed % 2 == 0, Vector2((7e6, -3e7) if seed % 3 == 0 else (0, 0))
        placed = [
            (random_shape(rng, kind, whole), random_position(rng, origin, whole, spread=18))
            for kind in (kind_a, kind_b)
        ]
        one, other = (figure(shape, at, origin) for shape, at in placed)
        gap = collisions.distance(*(esper.create_entity(*pair) for pair in placed))
        assert gap.distance == pytest.approx(max(one.gap(other), 0), abs=1e-6)
        assert gap.point_a.distance_to(gap.point_b) == pytest.approx(gap.distance, abs=1e-6)
        assert one.gap_to(*gap.point_a - origin) < 1e-5
        assert other.gap_to(*gap.point_b - origin) < 1e-5


def test_distance_includes_children_and_needs_geometry(collisions):
    hero = esper.create_entity(Position(0, 0), Circle(2))
    wall = esper.create_entity(Position(30, -5), AABB(10, 10, layer=2, collides_with=0))
    assert collisions.distance(hero, wall) == Gap(28, (2, 0), (30, 0))
    esper.create_entity(Position(10, 0), Parent(hero), Circle(1, sensor=True))
    assert collisions.distance(wall, hero) == (19, (30, 0), (11, 0))
    assert collisions.distance(hero, hero).distance == 0
    for nothing in [[], [Circle(1, enabled=False)], [TileMap(["..."], 8)]]:
        entity = esper.create_entity(Position(0, 0), *nothing)
        assert collisions.distance(hero, entity) is collisions.distance(entity, hero) is None
    assert collisions.distance(hero, 999) is None


@pytest.mark.parametrize("seed", range(4 * ROUNDS))
def test_nearest_all_agrees_with_shapely(collisions, seed):
    rng = random.Random(seed)
    figures = {}
    for kind in KINDS * 3:
        at = random_position(rng, spread=rng.choice([30, 300, 1e5]))
        shapes = [random_shape(rng, each) for each in dict.fromkeys([kind, rng.choice(KINDS)])]
        figures[esper.create_entity(at, *shapes)] = [figure(shape, at) for shape in shapes]
    for count, limit in [(1, math.inf), (5, math.inf), (99, math.inf), (99, 80), (3, 200)]:
        point = random_position(rng, spread=60).xy
        gaps = {e: max(min(f.gap_to(*point) for f in each), 0) for e, each in figures.items()}
        expected = sorted((gap, entity) for entity, gap in gaps.items() if gap <= limit)[:count]
        found = collisions.nearest_all(point, count, limit)
        assert [near.entity for near in found] == [entity for _, entity in expected]
        for near in found:
            assert near.distance == pytest.approx(gaps[near.entity], abs=1e-6)
            assert min(f.gap_to(*near.point) for f in figures[near.entity]) < 1e-5
        assert found[:1] == [near for near in [collisions.nearest(point, limit)] if near]


def test_nearest_all_breaks_ties_by_id_and_takes_the_filters(collisions):
    a, b, c = (
        esper.create_entity(Position(*at), Circle(1, **options))
        for at, options in [((17, 0), {}), ((0, -17), {"layer": 2}), ((-17, 0), {"sensor": True})]
    )

    def found(*arguments, **filters):
        return [near.entity for near in collisions.nearest_all((0, 0), *arguments, **filters)]

    assert (found(2), found(0), found(9, 16), found(9, 15.9)) == ([a, b], [], [a, b, c], [])
    assert found(9, layers=2) == found(9, ignore=a, sensors=False) == [b]
    assert found(numpy.int8(9), numpy.float32("inf"), ignore=numpy.array(a)) == [b, c]
    assert found(9, numpy.float64(16)) == found(9, numpy.int32(16)) == [a, b, c]
    with pytest.raises(ValueError, match="count"):
        found(-1)
    with pytest.raises(TypeError, match="count"):
        found(2.5)
