"""Floors that move: stacks, neighbours, floors of several entities, and one-way floors."""

import itertools

import esper
import pytest
from bodies import any_body, crate, in_some_views, walker
from pytest import approx
from views import View

from ecs_collide import AABB, Polygon, Segment, TileMap

LIFTS = pytest.mark.parametrize("kind", [{}, {"one_way": True}, {"pushes": True}], ids=str)
SHIFTS = [(0, -1), (0, -1), (2, -1), (0, 3), (-5, 0), (7, -20), (-9, 30), (0, 0), (1, -2)]


@in_some_views
@LIFTS
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_a_lift_carries_a_stack_in_any_order(collisions, view, kind, order):
    _, lift = view.box(-40, 0, 80, 6, **kind)
    stack = [
        walker(collisions, view, crate(), 0, 0),
        walker(collisions, view, crate(), 3, -16),
        walker(collisions, view, "capsule", 5, -32),
    ]
    for shift in [(0, 0), *SHIFTS]:
        lift.xy += view.vector(*shift)
        for i in order:
            move = stack[i][0]()
            assert (move.on_floor, move.crushed, move.floor) == (True, False, i + 1)
            assert view.points(move.moved, *shift)
            assert view.points(move.carried, *shift)
        esper.process()
        assert all(hit.depth == 0 for hit in collisions.hits)


@in_some_views
@LIFTS
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_riders_side_by_side_keep_their_places(collisions, view, kind, order):
    _, lift = view.box(-40, 0, 80, 6, **kind)
    riders = [walker(collisions, view, crate(), x, 0) for x in (-16, 0, 16)]
    for shift in [(0, 0), *SHIFTS]:
        lift.xy += view.vector(*shift)
        for i in order:
            assert view.points(riders[i][0](1 if i == 0 else 0).moved, *shift)
        esper.process()


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("apart", [(16, 0), (0, -16)], ids=["row", "stack"])
def test_there_is_no_limit_to_a_row_or_a_stack(collisions, order, apart):
    view = View()
    _, lift = view.box(-40, 0, 3000, 6)
    box = AABB(16, 16, anchor="midbottom")
    riders = [walker(collisions, view, box, apart[0] * i, apart[1] * i)[0] for i in range(130)]
    for shift in [(0, 0), (2, -1), (-2, 1)]:
        lift.xy += shift
        assert all(walk().moved == shift for walk in riders[::order])
        esper.process()


@pytest.mark.parametrize("order", [1, -1])
def test_a_row_is_held_back_by_a_wall_at_its_far_end(collisions, order):
    view = View()
    _, lift = view.box(-99, 0, 300, 6)
    view.box(77, -20, 5, 19)
    row = [walker(collisions, view, crate(), 16 * i, 0) for i in range(5)]
    for _ in range(5):
        assert not any(walk().crushed for walk, _ in row[::order])
        esper.process()
        lift.x += 2
    assert [tuple(position.xy) for _, position in row] == [(5 + 16 * i, 0) for i in range(5)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_stack_rides_in_a_game_that_never_calls_process(collisions, order):
    view = View()
    _, lift = view.box(-40, 0, 80, 6)
    stack = [walker(collisions, view, crate(), 0, -16 * i) for i in range(12)][::order]
    for frame in range(40):
        lift.y = -frame
        assert all(walk().on_floor for walk, _ in stack)
    assert sorted(position.y for _, position in stack) == [-39 - 16 * i for i in range(12)][::-1]


@LIFTS
@pytest.mark.parametrize("order", [1, -1])
def test_a_stack_that_lands_on_a_rising_lift_never_overlaps(collisions, kind, order):
    view = View()
    _, lift = view.box(-40, 20, 80, 6, **kind)
    stack = [walker(collisions, view, crate(), 0, -16 * i) for i in range(3)]
    for _ in range(12):
        lift.y -= 3
        assert not any(walk(0, 2).crushed for walk, _ in stack[::order])
        esper.process()
        assert all(hit.depth == 0 for hit in collisions.hits)
    assert [tuple(position.xy) for _, position in stack] == [(0, -16), (0, -32), (0, -48)]


@in_some_views
@any_body
@LIFTS
@pytest.mark.parametrize("shift", [(2, -1), (-3, 2), (20, -9)], ids=str)
def test_a_floor_of_many_entities_acts_as_one(collisions, view, body, kind, shift):
    boxes = [view.box(16 * i, 0, 16, 16, **kind)[1] for i in range(4)]
    walk, position = walker(collisions, view, body, 8, 0)
    walk()
    for _ in range(12):
        for box in boxes:
            box.xy += view.vector(*shift)
        move = walk(3)
        assert (move.on_floor, move.on_wall) == (True, False)
        esper.process()
    assert view.is_at(position, 8 + 12 * (3 + shift[0]), 12 * shift[1])


def test_a_still_wall_stops_a_rider_however_fast_the_floor(collisions):
    view = View()
    _, floor = view.box(-500, 0, 1000, 6)
    view.box(30, -40, 1, 39)
    walk, position = walker(collisions, view, "box", 0, 0)
    walk()
    floor.x += 100
    assert walk().carried == (25, 0)
    assert position.x == 25


@LIFTS
@pytest.mark.parametrize("order", [1, -1])
def test_a_rising_crate_picks_up_a_walker_in_the_air(collisions, kind, order):
    view = View()
    _, lift = view.box(-40, 0, 80, 6, **kind)
    both = [walker(collisions, view, crate(), 0, 0), walker(collisions, view, "box", 12, -18)]
    for rise in (0, 9, 9):
        lift.y -= rise
        assert not any(walk(0, 0).crushed for walk, _ in both[::order])
        esper.process()
        assert all(hit.depth == 0 for hit in collisions.hits)
    assert [tuple(position.xy) for _, position in both] == [(0, -18), (12, -34)]


PLANKS = {
    "polygon": lambda **kind: Polygon.box(240, 8, anchor="midtop", **kind),
    "segment": lambda **kind: Segment((-120, 0), (120, 0), **kind),
    "tiles": lambda **kind: TileMap(
        ["=" * 15], 16, tiles={"=": AABB(16, 4)}, offset=(-120, 0), static=False, **kind
    ),
}


@any_body
@LIFTS
@pytest.mark.parametrize("plank", PLANKS)
@pytest.mark.parametrize("turn", [0.1, -0.1, 3, -3])
def test_a_turning_plank_carries_its_rider(collisions, body, kind, plank, turn):
    _, pivot = View().spawn(0, 0, PLANKS[plank](**kind))
    walk, position = walker(collisions, View(), body, 50, 0)
    walk()
    for _ in range(10):
        pivot.angle += turn
        move = walk()
        assert (move.on_floor, move.crushed) == (True, False)
        esper.process()
    assert pivot.to_local(position.xy).x == approx(50, abs=6)


@any_body
@LIFTS
@pytest.mark.parametrize("turn", [1, -1])
def test_a_plank_of_many_entities_turns_as_one(collisions, body, kind, turn):
    parts = [Polygon.box(16, 8, offset=(16 * i, 0), **kind) for i in range(6)]
    pivots = [View().spawn(0, 0, part)[1] for part in parts]
    walk, position = walker(collisions, View(), body, 20, 0)
    walk()
    for _ in range(20):
        for pivot in pivots:
            pivot.angle += turn
        move = walk(2)
        assert (move.on_floor, move.on_wall) == (True, False)
        esper.process()
    assert pivots[0].to_local(position.xy).x == approx(61, abs=4)


@any_body
@pytest.mark.parametrize("plank", PLANKS)
@pytest.mark.parametrize(("rise", "turn"), [(30, 0), (0, -25), (12, -12)])
def test_a_one_way_floor_catches_however_it_comes(collisions, body, plank, rise, turn):
    floor, pivot = View().spawn(0, 0, PLANKS[plank](one_way=True))
    walk, position = walker(collisions, View(), body, 60, -10)
    assert not walk().on_floor
    pivot.y, pivot.angle = -rise, turn
    assert walk().floor == floor
    assert -6 < pivot.to_local(position.xy).y < 1


def test_a_one_way_floor_lets_go_of_a_rider_that_is_faster_or_meets_a_ceiling(collisions):
    view = View()
    _, lift = view.box(-40, 0, 80, 4, one_way=True)
    view.box(-40, -50, 80, 10)
    walk, position = walker(collisions, view, "box", 0, -1)
    walk(0, -1)
    lift.y -= 3
    assert walk(0, -5).moved == (0, -5)
    for _ in range(12):
        lift.y -= 3
        assert not walk(0, 0).crushed
    assert position.xy == (0, -24)
