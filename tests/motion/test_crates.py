"""Shoving solids by push_layers."""

import esper
import pytest
from bodies import HALF_WIDTH, any_body, crate, in_some_views, walker
from pytest import approx
from views import View

from ecs_collide import AABB, Circle, Parent, Polygon, Position, TileMap

CRATES = 2


@in_some_views
@any_body
@pytest.mark.parametrize("speed", [3, 90])
def test_a_chain_goes_as_far_as_it_can(collisions, view, body, speed):
    view.spawn(-16, 0, TileMap(["#" * 9], 16))
    view.box(100, -40, 1, 40)
    chain = [view.spawn(x, 0, crate(layer=CRATES)) for x in (20, 40, 57)]
    walk, position = walker(collisions, view, body, 0, 0, push_layers=CRATES)
    moves = [walk(speed) for _ in range(90 // speed)]
    assert [entity for entity, _ in chain] in [move.pushed for move in moves]
    assert moves[-1].on_wall
    assert all(move.on_floor for move in moves)
    assert all(move.on_wall or view.points(move.moved, speed, 0) for move in moves)
    assert view.is_at(position, 52 - HALF_WIDTH[body], 0)
    assert all(view.is_at(at, x, 0) for (_, at), x in zip(chain, (60, 76, 92), strict=True))
    assert walk(speed).pushed == []


@pytest.mark.parametrize("kind", [{"layer": 4}, {"layer": CRATES, "static": True}])
def test_other_layers_and_static_solids_stand_firm(collisions, kind):
    _, at = View().spawn(20, 0, crate(**kind))
    walk, position = walker(collisions, View(), "box", 0, 0, push_layers=CRATES)
    assert walk(30, 0).pushed == []
    assert (position.x, at.x) == (7, 20)


def test_walk_shoves_only_sideways_and_a_slide_any_way(collisions):
    view = View()
    (under, low), (_, high) = [view.spawn(0, y, crate(layer=CRATES)) for y in (20, -20)]
    walk, _ = walker(collisions, view, "box", 0, 0, push_layers=CRATES)
    assert walk(0, -9).on_ceiling
    assert walk(1, 30).floor == under
    assert (low.xy, high.xy) == ((0, 20), (0, -20))
    move = collisions.move_and_slide(walk.entity, (2, 5), push_layers=CRATES)
    assert (move.moved, move.pushed, low.xy) == ((2, 5), [under], (0, 25))


def test_of_two_crates_at_once_neither_goes_further_than_the_mover(collisions):
    one, other = Position(20, -8), Position(20, 2)
    for at in (one, other):
        esper.create_entity(at, AABB(8, 8, layer=CRATES))
    esper.create_entity(Position(33, 4), AABB(8, 8))
    hero = esper.create_entity(Position(0, -5), AABB(10, 10))
    assert collisions.move_and_slide(hero, (40, 0), push_layers=CRATES).moved == (15, 0)
    assert (one.x, other.x) == (25, 25)


@any_body
def test_a_crate_is_shoved_up_a_slope_at_full_speed(collisions, body):
    view = View()
    view.spawn(0, 0, Polygon([(-50, 0), (40, 0), (240, -100), (240, 9), (-50, 9)]))
    _, at = view.spawn(20, 0, crate(layer=CRATES))
    walk, position = walker(collisions, view, body, 0, 0, push_layers=CRATES)
    assert not any(walk(4).on_wall for _ in range(25))
    assert position.x == approx(100)
    assert at.y == approx(-(at.x + 8 - 40) / 2)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("shift", [(3, -2), (-4, 1)], ids=str)
def test_crates_are_shoved_along_a_moving_floor_with_their_riders(collisions, order, shift):
    view = View()
    _, lift = view.box(-40, 0, 200, 6)
    hero, position = walker(collisions, view, "box", 0, 0, push_layers=CRATES)
    crates = [walker(collisions, view, crate(layer=CRATES), x, 0) for x in (13, 29)]
    crates.append(walker(collisions, view, crate(), 31, -16))
    steps = [lambda: hero(1), *[walk for walk, _ in crates]][::order]
    for walk, _ in [(hero, None), *crates]:
        walk()
    for _ in range(20):
        lift.xy += shift
        assert all(step().on_floor for step in steps)
        esper.process()
        assert all(hit.depth == 0 for hit in collisions.hits)
    crates[2][0]()
    places = [tuple(at.xy - lift.xy) for at in [position, *[at for _, at in crates]]]
    assert places == [(60, 0), (73, 0), (89, 0), (91, -16)]


def test_a_family_is_shoved_as_one(collisions):
    root = Position(40, 0)
    cart = esper.create_entity(root, Circle(3))
    esper.create_entity(Position(-20, -5), AABB(4, 10, layer=CRATES), Parent(cart))
    esper.create_entity(Position(50, -20), AABB(4, 40))
    hero = esper.create_entity(Position(0, -5), AABB(10, 10))
    move = collisions.move_and_slide(hero, (40, 0), push_layers=CRATES)
    assert (move.moved, move.pushed, root.xy) == ((17, 0), [cart], (47, 0))


@pytest.mark.parametrize("mover", ["walk", "move_and_slide"])
def test_bad_push_layers_are_refused(collisions, mover):
    hero = esper.create_entity(Position(), Circle(1))
    with pytest.raises(TypeError, match="push_layers"):
        getattr(collisions, mover)(hero, (1, 0), push_layers="crates")
