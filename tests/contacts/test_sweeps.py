"""Swept shapes: what they hit on the way, and where their paths start."""

import copy
import random

import esper
import pygame
import pytest
from oracle import KINDS, figure, moved, random_position, random_shape
from pygame import Vector2
from pytest import approx

from ecs_collide import AABB, Circle, Parent, PixelMask, Position, TileMap


def wall(x, **options):
    return esper.create_entity(Position(x, -50), AABB(2, 100, **options))


def bullet(x=0, y=0):
    position, circle = Position(x, y), Circle(1, swept=True)
    return esper.create_entity(position, circle), position, circle


def frame(collisions):
    esper.process()
    return [(hit.a, hit.b, round(hit.time, 6)) for hit in collisions.hits]


def test_hits_come_in_order_of_time_so_a_wall_protects_what_is_behind_it(collisions):
    victim, shield = wall(81), wall(41, static=True)
    shot, position, _ = bullet()
    position.x = 100
    assert frame(collisions) == [(shield, shot, 0.4), (victim, shot, 0.8)]
    assert frame(collisions) == []
    assert len(collisions.exited) == 2

    struck = []
    collisions.on_enter(Circle)(lambda hit: (struck.append(hit.b), esper.delete_entity(hit.a)))
    collisions.teleport(shot, 0, 0)
    position.x = 100
    esper.process()
    assert struck == [shield]


def test_it_hits_what_crosses_its_path_at_the_same_time_and_nothing_else(collisions):
    shot, position, _ = bullet()
    on_time, too_early = Position(50, -100), Position(70, -10)
    target = esper.create_entity(on_time, Circle(1))
    esper.create_entity(too_early, Circle(1))
    esper.process()
    position.x, on_time.y, too_early.y = 100, 100, 190
    ((a, b, time),) = frame(collisions)
    assert (a, b) == (shot, target)
    assert time == approx(0.5 - 2 / Vector2(100, 200).length(), abs=1e-6)


def test_a_still_swept_shape_is_hit_by_what_jumps_over_it(collisions):
    shot, _, _ = bullet()
    runner = Position(-11, 0)
    other = esper.create_entity(runner, Circle(1))
    esper.process()
    runner.x = 89
    assert frame(collisions) == [(shot, other, 0.09)]


def test_leaving_what_it_was_in_is_an_exit_and_staying_is_a_plain_overlap(collisions):
    block = esper.create_entity(Position(10, -5), AABB(20, 10))
    shot, position, _ = bullet()
    position.x = 18
    assert frame(collisions) == [(block, shot, 0.5)]
    assert frame(collisions) == [(block, shot, 1)]
    position.x = 22
    assert frame(collisions) == [(block, shot, 1)]
    position.x = 90
    assert frame(collisions) == []


def test_leaving_one_wall_of_a_map_it_still_hits_the_next(collisions):
    tiles = esper.create_entity(Position(0, -5), TileMap(["##...#"], 10))
    shot, position, _ = bullet(9)
    esper.process()
    position.x = 109
    assert frame(collisions) == [(tiles, shot, 0.4)]
    assert collisions.hits[0].cells == [(5, 0)]


def test_sensor_tiles_and_pixels_are_hit_on_the_way(collisions):
    coin = AABB(2, 10, sensor=True)
    esper.create_entity(Position(1, -5), TileMap([".o.o.#"], 10, tiles={"o": coin}))
    esper.create_entity(Position(21, -5), PixelMask(pygame.Mask((1, 10), fill=True), static=True))
    _, position, _ = bullet()
    position.x = 100
    esper.process()
    assert [hit.time for hit in collisions.hits] == approx([0.1, 0.2, 0.3, 0.5])
    assert [hit.cells for hit in collisions.hits] == [[(1, 0)], [], [(3, 0)], [(5, 0)]]


@pytest.mark.parametrize("how", ["teleport", "copy", "re-enable", "reparent", "late shape"])
def test_no_path_is_swept_for_a_jump(collisions, how):
    wall(50, sensor=True)
    shot, position, circle = bullet()
    child = esper.create_entity(Position(), Parent(shot), Circle(1, swept=True))
    esper.process()
    if how == "teleport":
        collisions.teleport(shot, 100, 0)
    else:
        esper.delete_entity(child)
    if how == "copy":
        duplicate = copy.deepcopy(position)
        duplicate.x = 100
        esper.create_entity(duplicate, Circle(1, swept=True))
    elif how == "re-enable":
        circle.enabled = False
        position.x = 100
        circle.enabled = True
    elif how == "reparent":
        esper.add_component(shot, Parent(esper.create_entity(Position(100, 0))))
    elif how == "late shape":
        esper.remove_component(shot, Circle)
        esper.process()
        position.x = 100
        esper.add_component(shot, circle)
    assert frame(collisions) == []


def test_a_mover_sweeps_its_own_way_with_its_children(collisions):
    line = wall(50, sensor=True)
    shot, _, _ = bullet()
    child = esper.create_entity(Position(), Parent(shot), Circle(1, swept=True))
    esper.process()
    collisions.move_and_slide(shot, (100, 0))
    assert frame(collisions) == [(line, shot, 0.49), (line, child, 0.49)]


def test_a_query_in_mid_frame_does_not_shorten_the_path(collisions):
    shield = wall(41)
    shot, position, circle = bullet()
    for position.x in (60, 100):
        collisions.at_point((0, 0))
        circle.layer += 2
    assert frame(collisions) == [(shield, shot, 0.4)]


def test_a_child_is_swept_along_with_its_parent(collisions):
    shield = wall(41)
    carrier = Position(0, 30)
    child = esper.create_entity(
        Position(0, -30), Parent(esper.create_entity(carrier)), Circle(1, swept=True)
    )
    carrier.x = 100
    assert frame(collisions) == [(shield, child, 0.4)]


@pytest.mark.parametrize("kind", KINDS)
def test_two_moving_shapes_first_touch_when_shapely_says(collisions, kind):
    hits = 0
    for number, other_kind in enumerate(KINDS * 2):
        rng = random.Random(f"{kind.__name__} {number}")
        esper.clear_database()
        shapes = [random_shape(rng, kind, swept=True), random_shape(rng, other_kind)]
        motions = [Vector2(90, 0).rotate(rng.uniform(0, 360)) for _ in shapes]
        starts = [moved(random_position(rng), -motion / 2) for motion in motions]
        one, other = (figure(*each) for each in zip(shapes, starts, strict=True))
        for shape, start, motion in zip(shapes, starts, motions, strict=True):
            esper.create_entity(start, shape)
            start.xy += motion
        esper.process()
        relative = motions[0] - motions[1]
        if not collisions.hits:
            assert not one.swept(*relative).overlaps(other)
            continue
        (hit,) = collisions.hits
        hits += 1
        for shape, motion in zip((one, other), motions, strict=True):
            assert shape.shifted(*motion * hit.time).gap_to(*hit.point) < 1e-5
        assert hit.time == 0 or not one.swept(*relative * hit.time).overlaps(other)
        assert hit.normal.dot(relative) < 0
    assert hits > 4
