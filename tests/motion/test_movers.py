"""The options of move_and_slide and walk, and separate."""

import math
import random

import esper
import pytest
from bodies import BODIES, any_body, terrain, walker
from pygame import Vector2
from pytest import approx
from views import View, in_every_view

import ecs_collide
from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    Compound,
    Parent,
    Polygon,
    Position,
    Segment,
    TileMap,
)

SLOPES = {"/": Polygon([(0, 16), (16, 16), (16, 0)]), "L": Polygon([(0, 0), (0, 16), (16, 16)])}


@in_every_view
@any_body
@pytest.mark.parametrize("speed", [2.5, 160])
def test_it_keeps_its_speed_and_the_ground_over_hills_of_exactly_max_slope(
    collisions, view, body, speed
):
    view.spawn(0, 0, TileMap(["   /L", "  /##L /L", "#" * 12], 16, tiles=SLOPES))
    walk, position = walker(collisions, view, body, 10, 32)
    for _ in range(round(160 / speed)):
        move = walk(speed, 0)
        assert (move.on_floor, move.on_wall) == (True, False)
        assert view.points(move.clip(view.vector(speed, 5)), speed, 0)
    assert view.is_at(position, 170, 32)


@in_every_view
@any_body
@pytest.mark.parametrize("speed", [0.5, 30])
@pytest.mark.parametrize(("height", "climbs"), [(6, True), (6.1, False)])
def test_it_climbs_ledges_up_to_step(collisions, view, body, speed, height, climbs):
    view.box(0, 0, 200, 10)
    view.box(20, -height, 200, height)
    walk, position = walker(collisions, view, body, 10, 0, step=6)
    for _ in range(round(30 / speed)):
        move = walk(speed, 1)
        assert move.on_floor
    assert move.on_wall != climbs
    assert view.is_at(position, 40, -6) == climbs


@in_every_view
@pytest.mark.parametrize("speed", [0.5, 3, 20])
@pytest.mark.parametrize(("radius", "tread"), [(3, 4), (6, 4), (9, 4), (6, 2)])
def test_a_round_foot_climbs_stairs_of_any_tread_as_a_box_does(
    collisions, view, speed, radius, tread
):
    view.box(-50, 0, 200, 10)
    for stair in range(1, 6):
        view.box(20 + tread * stair, -4 * stair, 99, 4)
    capsule = Capsule((0, -radius - 8), (0, -radius), radius)
    walk, position = walker(collisions, view, capsule, 10, 0, step=4, snap=4)
    for _ in range(round(40 / speed)):
        move = walk(speed, 0.5)
        assert (move.on_floor, move.on_wall) == (True, False)
    assert view.is_at(position, 10 + speed * round(40 / speed), -20)


@pytest.mark.parametrize("radius", [6, 9])
def test_a_round_foot_stops_at_a_stair_that_is_too_high(collisions, radius):
    view = View()
    view.box(-50, 0, 200, 10), view.box(24, -4, 99, 4), view.box(28, -8.5, 99, 4.5)
    walk, position = walker(collisions, view, Circle(radius, offset=(0, -radius)), 10, 0, step=4)
    assert [walk(1, 0.5) for _ in range(30)][-1].on_wall
    assert position.x < 24


def test_a_step_fits_under_a_lintel_of_its_own_height(collisions):
    view = View()
    view.box(0, 0, 200, 10), view.box(20, -3, 200, 3), view.box(20, -40, 200, 21)
    walk, position = walker(collisions, view, "box", 10, 0, step=8)
    walk(30, 1)
    assert position.xy == (40, -3)


@pytest.mark.parametrize(
    ("snap", "rise", "y"), [(None, 0, 0), (5, 0, 5), (4.9, 0, 0), (5, -0.1, -0.1)]
)
def test_snap_reaches_down_that_far_and_never_when_moving_up(collisions, snap, rise, y):
    view = View()
    view.box(0, 0, 10, 10), view.box(0, 5, 99, 10)
    walk, position = walker(collisions, view, "box", 14, 0, snap=snap)
    assert walk(2, rise).on_floor == (y == 5)
    assert position.xy == (16, y)


@in_every_view
@any_body
def test_it_jumps_up_through_a_ledge_stands_on_it_and_drops(collisions, view, body):
    view.spawn(0, 0, TileMap(["--"], 16, tiles={"-": AABB(16, 4, one_way=True)}))
    walk, position = walker(collisions, view, body, 16, 30)
    assert walk(0, -40).contacts == []
    assert walk(0, 20).on_floor
    assert walk(0, 0).on_floor
    assert not walk(0, 1, drop=True).on_floor
    walk(0, 1)
    assert view.is_at(position, 16, 2)


@in_every_view
def test_steep_slopes_are_slid_down_and_a_crevice_is_a_floor(collisions, view):
    view.spawn(0, 0, Polygon([(-60, -100), (0, 0), (60, -100), (60, 10), (-60, 10)]))
    walk, position = walker(collisions, view, "circle", 40, -90)
    moves = [walk(2, 5) for _ in range(40)]
    assert all(move.moved.dot(view.up) < 1e-6 for move in moves)
    assert not moves[8].on_floor
    assert moves[-1].on_floor
    assert view.is_at(position, 0, 7 - 7 * math.hypot(60, 100) / 60)


@in_every_view
@pytest.mark.parametrize(("clipped", "passes"), [(3, True), (3.1, False)])
def test_nudge_slips_round_a_clipped_corner(collisions, view, clipped, passes):
    view.spawn(clipped - 5 - 32, -16, TileMap(["##"], 16))
    walk, jumper = walker(collisions, view, "box", 0, 20, nudge=3)
    assert walk(0, -10).on_ceiling != passes
    assert view.is_at(jumper, *((3, 10) if passes else (0, 16)))
    esper.delete_entity(2)
    entity, slider = view.spawn(0, 20, BODIES["box"]())
    collisions.move_and_slide(entity, view.vector(0, -10), nudge=3)
    assert view.is_at(slider, *((3, 10) if passes else (0, 16)))


@in_every_view
def test_it_rides_its_floor_once_until_it_is_teleported(collisions, view):
    floor, platform = view.box(0, 0, 60, 10)
    walk, position = walker(collisions, view, "capsule", 30, 0)
    walk(0, 1)
    for shift in [(4, 0), (-3, -20), (2, 30)]:
        platform.xy += view.vector(*shift)
        move = walk(1, 1)
        assert view.points(move.carried, *shift)
        assert view.points(move.moved, shift[0] + 1, shift[1])
        assert move.floor == floor
        assert walk(0, 1).moved.length() < 1e-6
    collisions.teleport(2, *position.xy)
    platform.xy += view.vector(5, 0)
    assert walk(0, 1).carried == (0, 0)


def test_it_rides_a_turning_floor(collisions):
    _, wheel = View().spawn(0, 0, Polygon.box(200, 10, anchor="midtop"))
    walk, position = walker(collisions, View(), "circle", 50, 0)
    walk(0, 1)
    for _ in range(20):
        wheel.angle += 1
        assert walk(0, 0).on_floor
    assert wheel.to_local(position.xy).x == approx(50, abs=3)


def test_it_steps_out_of_an_overlap_or_is_crushed(collisions):
    esper.create_entity(Position(), TileMap(["#" * 9] * 9, 16))
    position = Position(60, -4)
    entity = esper.create_entity(position, AABB(10, 10))
    assert collisions.move_and_slide(entity, (1, 0)).moved == (1, -6)
    position.y = 0.5
    assert collisions.walk(entity, (1, 0)).crushed
    assert position.xy == (61, 0.5)


@any_body
@pytest.mark.parametrize("speed", [0.7, 9] if ecs_collide.COMPILED else [9])
@pytest.mark.parametrize(
    ("grade", "climbs"), [(0.1, True), (0.6, True), (1, True), (1.4, False), (4, False)]
)
def test_pixel_slopes_are_judged_over_several_pixels(collisions, body, speed, grade, climbs):
    esper.create_entity(Position(), terrain(lambda x: 180 - grade * max(0, 30 - abs(x - 60))))
    walk, position = walker(collisions, View(), body, 15, 180)
    for _ in range(round(90 / speed)):
        move = walk(speed, 0.5)
        assert not climbs or (move.on_floor and not move.on_wall)
    if climbs:
        assert position.xy == (15 + speed * round(90 / speed), 180)
    else:
        assert position.x < 35
        assert position.y > 170


@any_body
def test_a_steep_pixel_slope_is_slid_down_and_an_overhang_does_not_end_a_jump(collisions, body):
    _, cliff = View().spawn(0, 0, terrain(lambda x: min(3 * x, 180), width=100))
    walk, position = walker(collisions, View(), body, 30, 40)
    floors = [walk(-1, 4).on_floor for _ in range(60)]
    assert not any(floors[:25])
    assert floors[-1]
    cliff.flip_y, position.xy = True, (35, -30)
    assert not any(walk(0, -4).on_ceiling for _ in range(25))
    assert position.y < -100


def test_what_stopped_a_mover_is_a_hit_of_no_depth(collisions):
    tiles = TileMap(["###", "...", "...", "###"], 16)
    level = esper.create_entity(Position(), tiles)
    spikes = esper.create_entity(Position(20, 48), AABB(16, 4, static=True))
    player = esper.create_entity(Position(12, 20), AABB(12, 12))
    (contact,) = collisions.walk(player, (0, -10)).contacts
    tiles[1, 0] = "."
    assert (contact.entity, contact.cell, contact.time, contact.distance) == (level, (1, 0), 0.4, 4)
    esper.process()
    (hit,) = collisions.hits_of(player)
    assert (hit.depth, hit.normal, hit.cells) == (0, (0, 1), [(1, 0), (0, 0)])
    for entered in ([spikes], []):
        collisions.walk(player, (0, 30))
        esper.process()
        assert [hit.a for hit in collisions.entered] == entered
        assert [hit.a for hit in collisions.hits] == [level, spikes]
    esper.process()
    assert len(collisions.exited) == 2


def test_the_cell_under_a_walker_is_never_one_buried_below_a_slope(collisions):
    esper.create_entity(Position(), TileMap(["../", "./#", "###"], 16, tiles={"/": SLOPES["/"]}))
    entity = esper.create_entity(Position(30, 18), AABB(10, 14, anchor="bottomright"))
    assert [contact.cell for contact in collisions.walk(entity, (2, 0.3)).contacts] == [(1, 1)]
    assert collisions.walk(entity, (0, 1)).contacts[0].cell in [(1, 1), (2, 0)]


def test_sensors_layers_and_family_do_not_stop_a_mover(collisions):
    mover = esper.create_entity(Position(), AABB(4, 4), Circle(30, sensor=True))
    esper.create_entity(Position(10, 0), AABB(4, 4), Parent(mover))
    esper.create_entity(Position(20, 0), AABB(4, 4, sensor=True))
    esper.create_entity(Position(30, 0), AABB(4, 4, collides_with=2))
    esper.create_entity(Position(40, 0), AABB(4, 4, layer=4))
    esper.create_entity(Position(50, 0), AABB(4, 4))
    move = collisions.move_and_slide(mover, (99, 0), layers=~4)
    assert (move.moved, move.on_wall, move.clip((5, 2))) == ((46, 0), True, (0, 2))


def test_a_child_moves_by_a_displacement_in_the_world(collisions):
    position = Position()
    child = esper.create_entity(
        position, Circle(1), Parent(esper.create_entity(Position(angle=90, scale=2)))
    )
    esper.create_entity(Position(12, -5), AABB(4, 10))
    assert collisions.move_and_slide(child, (50, 0)).moved == (10, 0)
    assert position.xy == (0, -5)


@pytest.mark.parametrize("mover", ["walk", "move_and_slide"])
def test_a_mover_that_cannot_move_says_why(collisions, mover):
    position = Position(1, 2)
    go = getattr(collisions, mover)
    for components, motion, words in [
        ([Circle(1)], (1, 0), "no Position"),
        ([position], (1, 0), "no solid shape"),
        ([position, Compound([Circle(1, sensor=True)])], (1, 0), "no solid shape"),
        ([position, Circle(1)], (math.inf, 0), "motion must be finite"),
    ]:
        with pytest.raises(ValueError, match=words):
            go(esper.create_entity(*components), motion)
    with pytest.raises(ValueError, match="does not exist"):
        go(99, (1, 0))
    assert position.xy == (1, 2)


def test_separate_shares_the_push_by_what_can_move(collisions):
    def separated(*others, **options):
        esper.clear_database()
        one, other = Position(0, 0), Position(6, 0)
        esper.create_entity(Position(), Parent(esper.create_entity(one)), Circle(5))
        esper.create_entity(other, Circle(5, **options))
        for components in others:
            esper.create_entity(*components)
        esper.process()
        for hit in collisions.hits * 2:
            collisions.separate(hit)
        return one.x, other.x

    assert separated() == (-2, 8)
    assert separated(static=True) == (-4, 6)
    assert separated(sensor=True) == separated(one_way=True) == (0, 6)
    assert separated((Position(-16, -20), AABB(10, 40, static=True))) == (-1, 9)


def test_a_crowd_that_chases_one_point_spreads_out_and_stays_out_of_walls(collisions):
    rng = random.Random(5)
    room = esper.create_entity(
        Position(-16, -16), TileMap(["#" * 22] + ["#" + " " * 20 + "#"] * 20 + ["#" * 22], 16)
    )
    count = 500 if ecs_collide.COMPILED else 40
    crowd = {}
    for _ in range(count):
        position = Position(rng.uniform(5, 9 * count**0.5), rng.uniform(5, 9 * count**0.5))
        crowd[esper.create_entity(position, Circle(4))] = position
    collisions.on_hit(Circle)(collisions.separate)
    for _ in range(100):
        for position in crowd.values():
            position.xy += (Vector2(0, 0) - position.xy).normalize() * 0.3
        esper.process()
        assert not any(collisions.overlaps(room, entity) for entity in crowd)
    places = [position.xy for position in crowd.values()]
    gaps = sorted(min(a.distance_to(b) for b in places if b is not a) for a in places)
    assert gaps[count // 2] > 5
    assert min(min(place) for place in places) > 4 - 1e-6


@in_every_view
@pytest.mark.parametrize("mover", ["walk", "move_and_slide"])
def test_a_segment_does_not_slip_into_a_seam_of_the_mover(collisions, view, mover):
    view.spawn(20, 0, Segment((0, 0), (9, 0)))
    halves = Compound([Polygon.box(8, 8), Polygon.box(8, 8, offset=(0, -8))])
    entity, position = view.spawn(0, 0, halves)
    options = {"up": view.up} if mover == "walk" else {}
    for _ in range(3):
        getattr(collisions, mover)(entity, view.vector(10, 0), **options)
    assert position.xy.distance_to(view.point(12, 0)) < 1e-5


@in_every_view
def test_the_tip_of_a_segment_rests_in_a_narrow_notch_without_overlap(collisions, view):
    spike, _ = view.spawn(0, 0, Segment((0, 0), (0, -20)))
    notched = Polygon([(-5, 0), (-1, 0), (0, 6), (1, 0), (5, 0), (5, 9), (-5, 9)])
    entity, position = view.spawn(0, 10, notched)
    collisions.move_and_slide(entity, view.vector(0, -30))
    assert view.is_at(position, 0, -6)
    assert not collisions.overlaps(entity, spike)


@in_every_view
def test_a_circle_that_rattles_into_a_gap_of_its_own_size_ends_flush(collisions, view):
    level, _ = view.spawn(0, 0, TileMap(["#.#"], 16))
    entity, position = view.spawn(0, 0, Circle(8))
    for step in range(60):
        position.xy = view.point(24, 20 + step / 37)
        collisions.move_and_slide(entity, view.vector(-11.3, -11.3))
        assert not collisions.overlaps(entity, level)
