"""What a Move says of the surfaces that it met, and asking without moving."""

import copy
import math
import pickle

import esper
import pytest
from bodies import any_body, in_some_views, terrain, walker
from pygame import Vector2
from pytest import approx
from views import View

from ecs_collide import AABB, Circle, Compound, Parent, Polygon, Position, TileMap


@in_some_views
@any_body
def test_the_normals_of_floor_and_wall(collisions, view, body):
    view.spawn(0, 0, Polygon([(-40, 30), (40, -30), (40, 30)]))
    view.box(30, -99, 10, 99)
    walk, _ = walker(collisions, view, body, 0, -30)
    move = walk(0, 1)
    assert (move.floor_normal, move.wall_normal, move.floor_cell) == (None, None, None)
    move = walk(0, 99)
    assert view.points(move.floor_normal, -0.6, -0.8)
    assert (move.wall_normal, move.floor_cell) == (None, None)
    assert view.points(walk(99, 1).wall_normal, -1, 0)


@any_body
@pytest.mark.parametrize("grade", [0, 0.5, -1])
def test_on_pixels_the_floor_normal_is_the_slope(collisions, body, grade):
    esper.create_entity(Position(), terrain(lambda x: 100 - grade * (x - 50), width=100))
    walk, _ = walker(collisions, View(), body, 40, 60)
    walk(0, 99)
    for _ in range(9):
        normal = walk(1.3, 1).floor_normal
        assert (normal.x / normal.y, normal.length()) == approx((grade, 1), abs=0.17)


def test_on_pixels_the_wall_normal_is_the_slope(collisions):
    esper.create_entity(Position(), terrain(lambda x: min(3 * x, 180), width=100))
    walk, _ = walker(collisions, View(), "box", 30, 60)
    normals = [move.wall_normal for move in [walk(-1, 4) for _ in range(20)] if move.on_wall]
    assert len(normals) > 9
    assert all(normal.distance_to(Vector2(3, -1) / math.sqrt(10)) < 0.17 for normal in normals)


@pytest.mark.parametrize("mover", ["walk", "move_and_slide"])
def test_the_floor_cell_is_the_one_most_under_it_at_the_end(collisions, mover):
    esper.create_entity(Position(), TileMap(["....", "####"], 16))
    hero = esper.create_entity(Position(5, 15), AABB(10, 14, anchor="midbottom"))
    cells = [getattr(collisions, mover)(hero, (way, 4)).floor_cell for way in (10, 2, 30)]
    assert cells == [(0, 1), (1, 1), (2, 1)]


@pytest.mark.parametrize("how", ["copy", "deepcopy", "pickle"])
def test_a_move_can_be_copied_and_pickled(collisions, how):
    tiles = TileMap(["...#", "####"], 16)
    esper.create_entity(Position(), tiles)
    esper.create_entity(Position(20, 8), AABB(8, 8, layer=2))
    hero = esper.create_entity(Position(0, 6), AABB(10, 10))
    move = collisions.walk(hero, (99, 1), push_layers=2)
    twin = pickle.loads(pickle.dumps(move)) if how == "pickle" else getattr(copy, how)(move)
    names = "moved carried on_floor on_wall on_ceiling floor floor_normal wall_normal floor_cell"
    for name in [*names.split(), "pushed", "crushed"]:
        assert getattr(twin, name) == getattr(move, name)
    assert (twin.floor_cell, twin.pushed, twin.clip((5, 5))) == ((2, 1), [2], (0, 0))
    assert [cast.point for cast in twin.contacts] == [cast.point for cast in move.contacts]
    assert twin.contacts[-1].shape is (None if how == "pickle" else tiles)


def test_test_move_finds_the_first_stop_and_changes_nothing(collisions):
    level = esper.create_entity(Position(), TileMap(["...#", "####"], 16))
    ledge = esper.create_entity(Position(0, 8), AABB(16, 2, one_way=True, layer=2))
    position = Position(4, -2)
    hero = esper.create_entity(position, AABB(10, 10))
    cast = collisions.test_move(hero, (68, 0))
    assert (cast.entity, cast.cell, cast.normal) == (level, (3, 0), (-1, 0))
    assert (cast.distance, cast.time) == (34, 0.5)
    assert collisions.test_move(hero, (0, 20)).entity == ledge
    assert collisions.test_move(hero, (0, 20), drop=True).distance == 8
    assert collisions.test_move(hero, (0, 20), layers=1).entity == level
    for free in [(34, 0), (0, -9), (0, 0)]:
        assert collisions.test_move(hero, free) is None
    esper.process()
    assert (position.xy, collisions.hits) == ((4, -2), [])


def test_fits_tries_a_shape_or_a_place(collisions):
    esper.create_entity(Position(0, -30), AABB(40, 20, layer=2))
    esper.create_entity(Position(0, 0), AABB(99, 9))
    for kind in [{"one_way": True}, {"sensor": True}, {"collision_group": 7}]:
        esper.create_entity(Position(0, -8), AABB(99, 4, **kind))
    crouched, tall = [AABB(10, size, anchor="midbottom", collision_group=7) for size in (10, 16)]
    hero = esper.create_entity(Position(20, 0), crouched, Circle(30, sensor=True))
    esper.create_entity(Position(), Circle(3), Parent(hero))
    assert collisions.fits(hero)
    assert not collisions.fits(hero, tall)
    assert collisions.fits(hero, tall, layers=1)
    assert collisions.fits(hero, tall, (45, 0))
    assert collisions.fits(hero, tall, Position(20, 0, scale=0.5))
    assert not collisions.fits(hero, at=(20, 0.1))
    armed = Compound([AABB(4, 4, anchor="midbottom"), Circle(30, sensor=True)], collision_group=7)
    assert collisions.fits(hero, armed)


def test_bad_questions_are_refused(collisions):
    hero, ghost = esper.create_entity(Position(), Circle(1)), esper.create_entity(Position())
    for ask, error, words in [
        (lambda: collisions.test_move(ghost, (1, 0)), ValueError, "no solid shape"),
        (lambda: collisions.test_move(hero, (math.nan, 0)), ValueError, "motion"),
        (lambda: collisions.test_move(hero, (1, 0), layers="a"), TypeError, "layers"),
        (lambda: collisions.fits(ghost), ValueError, "no solid shape"),
        (lambda: collisions.fits(99, Circle(1)), ValueError, "does not exist"),
        (lambda: collisions.fits(hero, (1, 2)), TypeError, "shape"),
        (lambda: collisions.fits(hero, Circle(1, sensor=True)), ValueError, "must be solid"),
        (lambda: collisions.fits(hero, at=(0, math.inf)), ValueError, "at"),
    ]:
        with pytest.raises(error, match=words):
            ask()
