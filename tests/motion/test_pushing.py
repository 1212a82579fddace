"""Solids that move into a mover: with `pushes`, and without."""

import random

import esper
import pygame
import pytest
from bodies import BODIES, HALF_WIDTH, any_body, crate, in_some_views, terrain, walker
from pytest import approx
from stepping import ROUNDS
from test_random_solids import SOLIDS, random_view
from views import View

from ecs_collide import AABB, Circle, Parent, PixelMask, Polygon, Position, Segment, TileMap

WALLS = {
    "box": lambda **more: Polygon.box(4, 48, anchor="bottomright", **more),
    "segment": lambda **more: Segment((0, 0), (0, -48), **more),
    "tiles": lambda **more: TileMap(["#"] * 12, 4, offset=(-4, -48), static=False, **more),
}
any_wall = pytest.mark.parametrize("wall", WALLS)


def standing(collisions, view, body="box", **options):
    view.box(-500, 0, 1000, 10, static=True)
    walk, position = walker(collisions, view, body, 0, 0, **options)
    return walk, position


@any_body
@pytest.mark.parametrize("pushes", [False, True])
def test_a_wall_that_shoves_is_a_contact_and_a_hit(collisions, body, pushes):
    walk, position = standing(collisions, View(), body)
    wall, at = View().box(-16 - HALF_WIDTH[body], -40, 16, 40, pushes=pushes)
    walk()
    for frame in range(1, 6):
        at.x += 1
        move = walk()
        assert position.xy == (frame, 0)
        assert [cast.normal for cast in move.contacts if cast.entity == wall] == [(1, 0)]
        esper.process()
        assert [hit.depth for hit in collisions.hits_of(walk.entity) if hit.b == wall] == [0]


@in_some_views
@any_body
@any_wall
@pytest.mark.parametrize("speed", [8, 130])
def test_a_mover_stays_ahead_at_any_speed_and_thickness(collisions, view, body, wall, speed):
    walk, position = standing(collisions, view, body)
    _, at = view.spawn(-10, 0, WALLS[wall](pushes=True))
    walk()
    for frame in range(1, 4):
        at.xy += view.vector(speed, 0)
        move = walk(-1)
        assert (move.crushed, move.on_floor, move.on_wall) == (False, True, True)
        assert view.points(move.wall_normal, 1, 0)
        assert view.is_at(position, -10 + speed * frame + HALF_WIDTH[body], 0)
        esper.process()


@any_body
def test_a_wall_of_several_entities_pushes_straight(collisions, body):
    view = View()
    bricks = [view.box(-20, y, 4, 6, pushes=True)[1] for y in range(-33, 20, 6)]
    walk, position = walker(collisions, view, body, 0, 0)
    collisions.move_and_slide(walk.entity, (0, 0))
    for brick in bricks:
        brick.x += 60
    collisions.move_and_slide(walk.entity, (0, 0))
    assert view.is_at(position, 44 + HALF_WIDTH[body], 0)


@in_some_views
def test_a_box_is_pushed_along_the_face_that_met_it(collisions, view):
    _, block = view.box(-50, -30, 40, 40, pushes=True)
    walk, _ = walker(collisions, view, "box", 0, 0)
    walk(0, 0)
    block.xy += view.vector(25, 9)
    assert view.points(walk(0, 0).moved, 20, 0)


@in_some_views
@any_body
@pytest.mark.parametrize("speed", [2, 23])
def test_a_crusher_crushes_in_place_until_it_lifts(collisions, view, body, speed):
    walk, position = standing(collisions, view, body)
    _, block = view.box(-8, -32 - 17, 32, 32, pushes=True)
    walk()
    for _ in range(12 // speed + 1):
        block.xy += view.vector(0, speed)
        move = walk()
        esper.process()
    for _ in range(3):
        assert move.crushed
        assert view.is_at(position, 0, 0)
        assert move.clip((3, 3)) == (0, 0)
        move = walk(2)
    block.xy += view.vector(0, -40)
    assert not walk(2).crushed
    assert view.is_at(position, 2, 0)


def test_a_crushed_mover_goes_as_far_as_it_can_and_a_teleport_frees_it(collisions):
    view = View()
    walk, position = standing(collisions, view)
    _, at = view.box(-50, -40, 40, 40, pushes=True)
    view.box(20, -40, 1, 40)
    walk()
    for way, crushed, x in [(18, False, 13), (2, False, 15), (2, True, 15), (0, True, 15)]:
        at.x += way
        assert (walk().crushed, position.xy) == (crushed, (x, 0))
    collisions.teleport(walk.entity, 40, 0)
    assert not walk().crushed


def test_a_lift_that_pushes_crushes_against_a_ceiling(collisions):
    view = View()
    _, lift = view.box(-40, 0, 80, 4, pushes=True)
    ceiling, _ = view.box(-3, -30, 80, 4)
    walk, position = walker(collisions, view, "box", 0, 0)
    walk()
    lift.y -= 12
    move = walk()
    assert (move.crushed, position.xy) == (True, (0, -10))
    assert [cast.entity for cast in move.contacts] == [1, ceiling]


def test_one_way_shapes_never_crush(collisions):
    view = View()
    view.box(-40, 0, 80, 4, one_way=True)
    _, block = view.box(-16, -40, 32, 20, pushes=True)
    walk, position = walker(collisions, view, "box", 0, 0)
    walk()
    block.y += 10
    assert not walk(0, 0).crushed
    assert position.xy == (0, 6)
    _, riser = view.box(-40, 10, 80, 4, one_way=True, pushes=True)
    walk(0, 0)
    riser.y -= 9
    assert not walk(0, 0).crushed


@any_body
def test_a_turning_arm_sweeps_a_mover_round(collisions, body):
    _, pivot = View().spawn(0, 0, Segment((0, 0), (400, 0), pushes=True))
    walk, position = walker(collisions, View(), body, 60, -2)
    collisions.move_and_slide(walk.entity, (0, 0))
    for _ in range(4):
        pivot.angle -= 20
        assert not collisions.move_and_slide(walk.entity, (0, 0)).crushed
        assert pivot.to_local((position.x, position.y - 7)).y < -3


def test_a_child_pushes_when_its_parent_moves(collisions):
    walk, position = standing(collisions, View())
    root = Position(-30, -20)
    esper.create_entity(
        Position(10, 0), AABB(2, 20, pushes=True), Parent(esper.create_entity(root))
    )
    walk()
    root.x += 100
    walk()
    assert position.x == 87


def test_a_mover_that_skips_frames_is_still_pushed(collisions):
    walk, position = standing(collisions, View())
    _, at = View().spawn(-10, 0, WALLS["box"](pushes=True))
    walk()
    for frame in range(60):
        at.x += 8 * (frame < 20)
        esper.process()
    walk()
    assert position.x == 155


@pytest.mark.parametrize(
    "how", ["teleported", "spawned", "resized", "placed", "mover spawned", "switched off"]
)
def test_there_is_no_path_for_what_did_not_travel(collisions, how):
    view = View()
    walk, position = standing(collisions, view)
    shape = AABB(4, 40, pushes=True)
    wall, at = view.spawn(-50, -40, shape)
    walk()
    esper.process()
    if how == "teleported":
        collisions.teleport(wall, 50, -40)
    elif how == "spawned":
        at = view.spawn(-40, -40, AABB(4, 40, pushes=True))[1]
    at.x = 50
    if how == "resized":
        shape.width = 5
    elif how == "placed":
        position.x = 1
    elif how == "mover spawned":
        walk, position = walker(collisions, view, "box", 20, 0)
    elif how == "switched off":
        shape.pushes = False
    assert walk().moved == (0, 0)


def test_a_mover_that_has_never_moved_is_pushed(collisions):
    walk, position = standing(collisions, View())
    _, at = View().spawn(-10, 0, WALLS["box"](pushes=True))
    esper.process()
    at.x += 50
    walk()
    assert position.x == 45


def test_what_does_not_block_does_not_push(collisions):
    view = View()
    walk, _ = standing(collisions, view, layers=~4)
    kinds = [{"sensor": True}, {"layer": 4}, {"collides_with": 2}, {"one_way": True}]
    places = [view.spawn(-10, 0, WALLS["box"](pushes=True, **kind))[1] for kind in kinds]
    walk()
    for at in places:
        at.x += 50
    assert walk().moved == (0, 0)


def test_a_wall_drives_a_mover_up_a_slope_and_shoves_its_crate_along(collisions):
    view = View()
    walk, position = standing(collisions, view, push_layers=2)
    view.spawn(30, 0, Polygon([(0, 0), (200, -100), (200, 0)], static=True))
    box, box_at = view.spawn(20, 0, crate(layer=2))
    _, at = view.spawn(-10, 0, Segment((0, 0), (0, -200), pushes=True))
    walk()
    at.x += 75
    move = walk()
    assert (move.crushed, move.pushed) == (False, [box])
    assert (*position.xy, *box_at.xy) == approx((70, -22.5, 83, -30.5))


def test_a_round_pusher_brushes_a_mover_aside(collisions):
    _, boulder = View().spawn(-50, 0, Circle(10, pushes=True))
    entity, position = View().spawn(0, 9, Circle(5))
    collisions.move_and_slide(entity, (0, 0))
    boulder.x = 100
    collisions.move_and_slide(entity, (0, 0))
    assert position.y == approx(15, abs=0.5)
    assert 0 < position.x < 20


@any_body
def test_rough_ground_is_no_anvil(collisions, body):
    esper.create_entity(
        Position(-20, -60), terrain(lambda x: 60 - max(x - 30, 0) * 0.4 - x % 2, 150, 70)
    )
    walk, position = walker(collisions, View(), body, 0, -2)
    _, at = View().spawn(-10, 0, Segment((0, 0), (0, -200), pushes=True))
    walk(0, 2)
    for _ in range(12):
        at.x += 7
        move = walk()
        assert (move.crushed, move.on_floor) == (False, True)
    assert position.x == approx(74 + HALF_WIDTH[body], abs=1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("height", [8, 99])
def test_a_stack_that_is_pushed_stays_a_stack(collisions, order, height):
    view = View()
    stack = [standing(collisions, view, crate()), walker(collisions, view, crate(), 0, -16)]
    _, at = view.box(-12, -height, 4, height, pushes=True)
    for way in [0, 3, 3, 40, 0, 5, 0]:
        at.x += way
        assert [walk().moved for walk, _ in stack[::order]] == [(way, 0)] * 2
        esper.process()


def test_stepping_out_never_leads_through_a_shape_that_pushes(collisions):
    view = View()
    view.spawn(5, 0, Segment((0, -99), (0, 99), pushes=True))
    _, at = view.box(-45, -40, 40, 80)
    entity, position = view.spawn(0, 0, AABB(10, 10, anchor="center"))
    at.x += 1
    assert collisions.move_and_slide(entity, (0, 0)).crushed
    assert position.xy == (0, 0)


MOVERS = [
    *BODIES.values(),
    lambda: Circle(0.3),
    lambda: Segment((0, 0), (0, -12)),
    lambda: AABB(60, 4, anchor="midbottom"),
    lambda: PixelMask(pygame.Mask((9, 9), fill=True)),
]


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_one_solid_alone_never_crushes_or_swallows_a_mover(collisions, seed):
    rng = random.Random(seed)
    view = random_view(rng)
    _, at = view.spawn(-90, 0, rng.choice(SOLIDS)(pushes=True))
    entity, position = view.spawn(0, 0, rng.choice(MOVERS)())
    go = rng.choice([collisions.walk, collisions.move_and_slide])
    for _ in range(8):
        assert not go(entity, (0, 0)).crushed
        assert collisions.fits(entity)
        at.xy = at.xy.lerp(position.xy, 0.5) + (position.xy - at.xy) * rng.choice([0, 0.5, 2])
        at.angle += rng.choice([0, rng.uniform(-30, 30)])
