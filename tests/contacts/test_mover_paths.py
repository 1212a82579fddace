"""A swept shape's path is the one that it took, corners included."""

import esper
import pytest
from stepping import new_world, run, spawn

from ecs_collide import (
    AABB,
    Bounce,
    Circle,
    Crowd,
    Parent,
    Polygon,
    Position,
    Segment,
    Slide,
    TileMap,
    Velocity,
    Walk,
)


def mark(x, y):
    return esper.create_entity(Position(x, y), Circle(0.5, sensor=True))


def sensed(collisions, entity):
    return [(hit.b, round(hit.time, 2)) for hit in collisions.hits_of(entity) if hit.sensor]


def go(collisions, how, body, motion):
    if isinstance(how, str):
        getattr(collisions, how)(body.entity, motion)
    else:
        esper.add_component(body.entity, Velocity(*motion, response=how))
    run(1)


@pytest.mark.parametrize(
    "how", ["move_and_slide", "walk", Slide(), Walk(), Bounce(0), Crowd()], ids=repr
)
@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("holder", ["itself", "second shape", "child"])
def test_it_meets_what_lay_on_its_way_and_not_on_the_short_cut(how, is_new, holder):
    collisions = new_world()
    esper.create_entity(Position(-10, 31), AABB(200, 5, static=True))
    on_the_way_down, on_the_floor = mark(20, 20), mark(50, 30)
    mark(50, 15)
    body = spawn((0, 0), (0, 0), Circle(1, swept=holder == "itself"))
    entity, feeler = body.entity, AABB(2, 2, anchor="center", swept=True, sensor=True)
    if holder == "second shape":
        esper.add_component(entity, feeler)
    elif holder == "child":
        entity = esper.create_entity(Position(), feeler, Parent(entity))
    run(0 if is_new else 1)
    go(collisions, how, body, (100, 100))
    assert body.position.xy == (100, 30)
    met = [hit.b for hit in collisions.hits_of(entity) if hit.shape_b.sensor]
    assert met == [on_the_way_down, on_the_floor]


def test_a_circle_crosses_a_sensor_segment_in_one_slide(collisions):
    line = esper.create_entity(Position(51, -9), Segment((0, 0), (0, 18), sensor=True))
    body = spawn((0, 0), (0, 0), Circle(1, swept=True))
    go(collisions, "move_and_slide", body, (100, 0))
    assert sensed(collisions, body.entity) == [(line, 0.5)]
    run(1)
    assert collisions.hits == [] and len(collisions.exited) == 1


def test_moves_and_assignments_of_one_frame_make_one_path(collisions):
    marks = [mark(11.5, 0), mark(20, 11.5), mark(8.5, 20), mark(0, 8.5)]
    mark(10, 10)
    body = spawn((0, 0), (0, 0), Circle(1, swept=True))
    run(1)
    body.position.x = 20
    collisions.move_and_slide(body.entity, (0, 20))
    collisions.walk(body.entity, (-20, 0))
    body.position.y = 0
    run(1)
    assert [hit.b for hit in collisions.hits_of(body.entity)] == marks
    times = [hit.time for hit in collisions.hits_of(body.entity)]
    assert times == pytest.approx([1 / 8, 3 / 8, 5 / 8, 7 / 8])


def test_a_teleport_drops_the_way_before_it(collisions):
    mark(10, 0)
    mark(20, 25)
    after = mark(31.5, 50)
    body = spawn((0, 0), (0, 0), Circle(1, swept=True))
    collisions.move_and_slide(body.entity, (20, 0))
    collisions.teleport(body.entity, 20, 50)
    go(collisions, "move_and_slide", body, (20, 0))
    assert sensed(collisions, body.entity) == [(after, 0.5)]


def test_a_walk_over_a_hill_collects_the_coins_on_it(collisions):
    tiles = {"/": Polygon([(0, 16), (16, 0), (16, 16)]), "`": Polygon([(0, 0), (16, 16), (0, 16)])}
    esper.create_entity(Position(), TileMap(["./#`.", "#####"], 16, tiles=tiles))
    coins = [mark(22, 7), mark(40, -1)]
    body = spawn((4, 16), (0, 0), AABB(2, 4, anchor="midbottom", swept=True))
    go(collisions, "walk", body, (0, 1))
    go(collisions, "walk", body, (72, 1))
    assert body.position.xy == (76, 16)
    assert [entity for entity, _ in sensed(collisions, body.entity)] == coins


def test_a_bounce_is_followed_there_and_back():
    collisions = new_world()
    esper.create_entity(Position(51, -50), AABB(5, 100))
    near_the_wall = mark(41.5, 0)
    body = spawn((0, 0), (100, 0), Circle(1, swept=True), response=Bounce())
    run(1)
    assert body.position.xy == (0, 0)
    assert sensed(collisions, body.entity) == [(near_the_wall, 0.4)]


@pytest.mark.parametrize("swept", [False, True])
def test_a_still_swept_shape_does_not_meet_a_mover_on_the_short_cut(collisions, swept):
    esper.create_entity(Position(-10, 31), AABB(200, 5, static=True))
    beam = esper.create_entity(Position(50, 15), Circle(1, sensor=True, swept=True))
    body = spawn((0, 0), (0, 0), Circle(1, swept=swept))
    run(1)
    go(collisions, "move_and_slide", body, (100, 100))
    assert collisions.hits_of(beam) == []
