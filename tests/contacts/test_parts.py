"""Which parts and tiles were hit, and results that are copied or pickled."""

import copy
import gc
import os
import pickle
import random
import weakref

import esper
import pytest
from oracle import KINDS, figure, random_position, random_shape

from ecs_collide import AABB, Circle, Compound, Polygon, Position, TileMap, collide

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))


def only_hit(collisions):
    esper.process()
    (hit,) = collisions.hits
    return hit


@pytest.mark.parametrize("kind", KINDS)
def test_the_parts_are_those_that_shapely_says_overlap(collisions, kind):
    hits = 0
    for seed in range(8 * ROUNDS):
        rng = random.Random(f"{kind.__name__} {seed}")
        parts = [random_shape(rng, rng.choice(KINDS)) for _ in range(7)]
        other, at, other_at = random_shape(rng, kind), random_position(rng), random_position(rng)
        esper.clear_database()
        esper.create_entity(at, Compound(parts))
        esper.create_entity(other_at, other)
        esper.process()
        expected = [part for part in parts if figure(part, at).overlaps(figure(other, other_at))]
        assert [hit.parts_a for hit in collisions.hits] == ([expected] if expected else [])
        hits += bool(expected)
    assert hits > 0


def test_a_map_names_its_tiles_and_itself_for_plain_cells(collisions):
    spike, coin = Polygon([(0, 16), (8, 0), (16, 16)]), Circle(4, offset=(8, 8), sensor=True)
    slab = Compound([AABB(16, 4)])
    level = TileMap(["#-^^o"], 16, tiles={"^": spike, "o": coin, "-": slab})
    esper.create_entity(Position(0, 0), level)
    position, box = Position(), AABB(4, 16)
    esper.create_entity(position, box)
    for x, expected in [(2, [level]), (14, [slab, level]), (30, [spike, slab]), (46, [spike])]:
        position.x = x
        hit = only_hit(collisions)
        assert (hit.parts_a, hit.parts_b) == (expected, [box])
    position.x = 70
    assert only_hit(collisions).parts_a == [coin]
    rays = [collisions.raycast((x, -9), (x, 30), ignore=2, sensors=True) for x in (8, 24, 40, 72)]
    assert [cast.part for cast in rays] == [level, slab, spike, coin]


def figure_of_two():
    head, chest = Circle(5, offset=(0, -20)), AABB(10, 20, anchor="center")
    aura = AABB(10, 20, anchor="center", sensor=True)
    return Compound([aura, head, chest]), head, chest


@pytest.mark.parametrize("angle", [0, 90])
def test_casts_movers_and_swept_shapes_name_what_they_ran_into(collisions, angle):
    whole, head, chest = figure_of_two()
    at = Position(0, 0, angle=angle)
    esper.create_entity(at, whole)
    for y, part in [(-20, head), (0, chest)]:
        start, end = at.to_world((-40, y)), at.to_world((40, y))
        assert collisions.raycast(start, end).part is part
        assert collisions.shapecast(Circle(1), start, end - start).part is part
        ball = esper.create_entity(Position(*start), Circle(1))
        assert collisions.move_and_slide(ball, end - start).contacts[0].part is part
        assert only_hit(collisions).parts_a == [part]
        esper.delete_entity(ball)
    bullet = Position(*at.to_world((-40, -20)))
    esper.create_entity(bullet, Circle(1, swept=True))
    bullet.xy = at.to_world((40, -20))
    assert only_hit(collisions).parts_a == [head]


def test_parts_stay_right_when_they_are_read_after_an_edit(collisions):
    whole, head, chest = figure_of_two()
    spike = AABB(8, 8)
    level = TileMap(["^"], 8, tiles={"^": spike})
    esper.create_entity(Position(0, 0), whole)
    esper.create_entity(Position(-4, -24), level)
    hit, cast = only_hit(collisions), collisions.raycast((-40, 0), (0, 0))
    head.offset = (99, 99)
    whole.parts = [Circle(1)]
    level[0, 0] = "#"
    level.tiles = {"x": Circle(1)}
    assert collisions.at_point((0, -20)) == [2]
    assert (hit.parts_a, hit.parts_b, cast.part) == ([head], [spike], chest)


def test_a_part_that_keeps_its_own_hit_is_still_collected(collisions):
    class Limb(Circle): ...

    limb = Limb(5)
    esper.create_entity(Position(0, 0, angle=10), Compound([limb]))
    esper.create_entity(Position(1, 0), Circle(1))
    limb.last_hit = only_hit(collisions)
    assert limb.last_hit.parts_a == [limb]
    watched = weakref.ref(limb)
    del limb
    esper.clear_database()
    for _ in range(3):
        esper.process()
    gc.collect()
    assert watched() is None


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, through_pickle])
def test_results_can_be_copied_and_pickled(collisions, duplicate):
    spike = AABB(8, 8)
    level = TileMap(["#^"], 8, tiles={"^": spike})
    esper.create_entity(Position(0, 0), level)
    esper.create_entity(Position(9, -1), Circle(3, sensor=True))
    hit, cast = only_hit(collisions), collisions.raycast((12, -9), (12, 9))
    hit_copy, cast_copy = duplicate(duplicate(hit)), duplicate(duplicate(cast))
    for name in ["a", "b", "normal", "depth", "point", "time", "cells", "sensor"]:
        assert getattr(hit_copy, name) == getattr(hit, name)
    for name in ["entity", "normal", "point", "time", "distance", "cell"]:
        assert getattr(cast_copy, name) == getattr(cast, name)
    shapes = [hit_copy.shape_a, *hit_copy.parts_a, cast_copy.shape, cast_copy.part]
    assert shapes == (
        [None] * 5 if duplicate is through_pickle else [level, spike, level, level, spike]
    )
    assert repr(cast_copy) == repr(cast) and repr(hit_copy).startswith("Hit(a=1, b=2")
    for value in (collide(Circle(2), (0, 0), spike, (1, 1)), collisions.distance(1, 2)):
        assert duplicate(value) == value and type(duplicate(value)) is type(value)


def test_a_stored_result_names_no_private_module_and_has_a_format():
    contact = collide(Circle(2), (0, 0), Circle(2), (1, 0))
    data = pickle.dumps(contact, protocol=0)
    assert b"ecs_collide\nContact" in data and b"results" not in data
    with pytest.raises(ValueError, match="format 9; upgrade"):
        pickle.loads(data.replace(b"I1\n", b"I9\n"))
