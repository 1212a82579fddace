"""Faults that users of other collision libraries have reported, each in many views."""

import esper
import pygame
import pytest
from pytest import approx
from views import View, in_every_view

from ecs_collide import AABB, Circle, CollisionProcessor, PixelMask, Polygon, TileMap, collide

FLOOR = ["", "", "#" * 8]


def only_hit(collisions):
    esper.process()
    (hit,) = collisions.hits
    return hit


def one_pixel(size, pixel):
    mask = pygame.Mask((size, size))
    mask.set_at(pixel)
    return PixelMask(mask)


@in_every_view
def test_fractions_are_not_lost(collisions, view):
    view.box(0.25, 0, 8, 8)
    view.box(8, 0, 8, 8)
    assert only_hit(collisions).depth == approx(0.25, abs=1e-7)


@in_every_view
def test_negative_cells_do_not_wrap(collisions, view):
    tiles, _ = view.spawn(-16, -16, TileMap([[1]], 16))
    assert collisions.at_point(view.point(-0.5, -0.5)) == [tiles]
    assert collisions.at_point(view.point(0.5, 0.5)) == []
    assert collisions.at_point(view.point(-16.5, -0.5)) == []


@in_every_view
def test_a_pair_is_not_reported_once_per_cell(view):
    collisions = CollisionProcessor(cell_size=32)
    esper.add_processor(collisions)
    view.box(24, 24, 16, 16)
    view.box(28, 28, 8, 8)
    assert only_hit(collisions).depth == approx(12)


@in_every_view
def test_a_huge_shape_does_not_hang_the_grid(collisions, view):
    view.box(0, 0, 1e6, 1e6)
    view.box(5, 5, 1, 1)
    assert only_hit(collisions).depth == approx(6)


@in_every_view
def test_answers_are_not_stale(collisions, view):
    circle = Circle(10)
    entity, position = view.spawn(0, 0, circle)
    assert collisions.at_point(view.point(0, 0)) == [entity]
    position.xy = view.point(200, 0)
    assert collisions.at_point(view.point(200, 0)) == [entity]
    assert collisions.at_point(view.point(0, 0)) == []
    circle.radius = 50
    assert collisions.at_point(view.point(240, 0)) == [entity]


@in_every_view
def test_coincident_centres_give_a_normal(view):
    at = view.position(7, 7)
    contact = collide(Circle(3), at, Circle(5), at)
    assert contact.depth == 8
    assert contact.normal == (0, -1)


@in_every_view
@pytest.mark.parametrize("shift", [0, -1000.5])
def test_mask_offsets_are_exact(view, shift):
    large, small = one_pixel(8, (6, 2)), one_pixel(4, (1, 1))
    at_large = view.position(100 + shift, 50 + shift)
    for dx, dy, expected in [(0, 0, 1), (0.9, 0, 1), (0, -0.9, 1), (1, 0, 0), (0, -1, 0)]:
        at_small = view.position(105 + shift + dx, 51 + shift + dy)
        assert bool(collide(large, at_large, small, at_small)) == expected
        assert bool(collide(small, at_small, large, at_large)) == expected


@in_every_view
def test_a_mask_hit_has_a_direction(collisions, view):
    mask = pygame.Mask((64, 64))
    mask.draw(pygame.Mask((64, 32), fill=True), (0, 32))
    view.box(20, 24, 10, 10)
    view.spawn(0, 0, PixelMask(mask))
    hit = only_hit(collisions)
    assert view.points(hit.normal, 0, -1)
    assert hit.depth == approx(2)


@in_every_view
def test_a_seam_does_not_push_sideways(collisions, view):
    view.box(7, 26, 10, 10)
    view.spawn(0, 0, TileMap(FLOOR, 16))
    hit = only_hit(collisions)
    assert view.points(hit.normal, 0, -1)
    assert hit.depth == approx(4)
    assert hit.cells == [(0, 2), (1, 2)]


@in_every_view
def test_a_cross_overlaps_with_no_corner_inside(collisions, view):
    view.box(0, 20, 60, 4)
    view.box(20, 0, 4, 60)
    assert only_hit(collisions).depth == approx(24)


@pytest.mark.parametrize("immediate", [False, True])
def test_deletion_gives_exactly_one_exit(collisions, immediate):
    visitor, _ = View().box(5, 5, 2, 2)
    View().box(0, 0, 20, 20, sensor=True)
    log = []
    for frame in range(6):
        if frame == 3:
            esper.delete_entity(visitor, immediate)
        esper.process()
        log.append((len(collisions.entered), len(collisions.hits), len(collisions.exited)))
    assert log == [(1, 1, 0), (0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0), (0, 0, 0)]


@in_every_view
@pytest.mark.parametrize("order", [1, -1])
def test_a_handler_gets_its_pair_in_its_own_order(collisions, view, order):
    class Player: ...

    class Coin: ...

    made = {}
    for kind, x in [(Player, 0), (Coin, 8)][::order]:
        made[kind], _ = view.box(x, 0, 10, 10)
        esper.add_component(made[kind], kind())
    seen = []
    collisions.on_enter(Player, Coin)(seen.append)
    esper.process()
    (hit,) = seen
    assert (hit.a, hit.b) == (made[Player], made[Coin])
    assert view.points(hit.normal, -1, 0)
    assert hit.depth == approx(2)


@in_every_view
def test_a_concave_polygon_is_not_its_hull(view):
    cup = Polygon([(0, 0), (10, 0), (10, 20), (20, 20), (20, 0), (30, 0), (30, 30), (0, 30)])
    assert collide(Circle(4), view.point(15, 8), cup, view.position(0, 0)) is None
    assert collide(Circle(6), view.point(15, 8), cup, view.position(0, 0)) is not None


@in_every_view
def test_a_bullet_does_not_skip_a_thin_sensor(collisions, view):
    _, bullet = view.spawn(60, 0, Circle(2, swept=True))
    view.box(100, -50, 2, 100, sensor=True)
    bullet.xy = view.point(120, 0)
    hit = only_hit(collisions)
    assert hit.time == approx(38 / 60)
    assert view.points(hit.normal, -1, 0)
    assert view.is_at(hit.point, 100, 0)


@in_every_view
def test_a_ray_from_inside_hits_at_once(collisions, view):
    view.spawn(0, 0, Circle(10))
    cast = collisions.raycast(view.point(2, 0), view.point(50, 0))
    assert cast.time == 0
    assert view.is_at(cast.point, 2, 0)
    assert view.points(cast.normal, -1, 0)


@in_every_view
def test_a_ray_along_a_seam_does_not_leak(collisions, view):
    view.spawn(0, 0, TileMap(["..#", "..#"], 16))
    cast = collisions.raycast(view.point(0, 16), view.point(64, 16))
    assert view.is_at(cast.point, 32, 16)
    assert view.points(cast.normal, -1, 0)
    assert cast.cell in [(2, 0), (2, 1)]


def both_movers(collisions, view):
    return {
        "slide": lambda entity, x, y: collisions.move_and_slide(entity, view.vector(x, y)),
        "walk": lambda entity, x, y: collisions.walk(entity, view.vector(x, y), up=view.up),
    }


either_mover = pytest.mark.parametrize("mover", ["slide", "walk"])


@in_every_view
@either_mover
@pytest.mark.parametrize("floor", ["tiles", "boxes"])
def test_a_mover_does_not_snag_on_seams(collisions, view, mover, floor):
    if floor == "tiles":
        view.spawn(0, 0, TileMap(FLOOR, 16))
    else:
        for column in reversed(range(8)):
            view.box(column * 16, 32, 16, 16, static=True)
    entity, position = view.box(2, 16, 14, 16)
    for _ in range(20):
        move = both_movers(collisions, view)[mover](entity, 3, 1)
        assert move.contacts
        assert all(view.points(contact.normal, 0, -1) for contact in move.contacts)
    assert view.is_at(position, 62, 16)


@in_every_view
@either_mover
def test_a_mover_does_not_snag_on_walls_or_ceilings(collisions, view, mover):
    view.spawn(0, 0, TileMap(["#" * 8] + ["#"] * 8, 16))
    entity, position = view.box(16, 16, 16, 16)
    for motion, normal in [((-1, 4), (1, 0)), ((-1, -4), (1, 0)), ((4, -1), (0, 1))]:
        for _ in range(12):
            move = both_movers(collisions, view)[mover](entity, *motion)
            assert view.points(move.contacts[0].normal, *normal)
    assert view.is_at(position, 64, 16)


@in_every_view
@either_mover
def test_a_gap_of_its_own_size_is_passable(collisions, view, mover):
    view.box(0, 16, 16, 32)
    view.box(32, 16, 16, 32)
    entity, position = view.box(16, 0, 16, 16)
    assert both_movers(collisions, view)[mover](entity, 0, 40).contacts == []
    assert view.is_at(position, 16, 40)


@in_every_view
def test_landing_leaves_no_overlap(collisions, view):
    floor, _ = view.box(-50, 100.1, 100, 10)
    entity, position = view.box(0, 3.7, 10, 13.3)
    move = collisions.walk(entity, view.vector(0, 500), up=view.up)
    assert (move.on_floor, move.floor) == (True, floor)
    assert view.is_at(position, 0, 86.8)
    assert not collisions.overlaps(entity, floor)


@in_every_view
@pytest.mark.parametrize(("y", "fall", "end", "lands"), [(88, 3, 91, False), (80, 10, 84, True)])
def test_a_ledge_does_not_lift_a_jump_that_fell_short(collisions, view, y, fall, end, lands):
    view.spawn(
        0, 100, Polygon.box(64, 8, one_way=True) if view.angle else AABB(64, 8, one_way=True)
    )
    entity, position = view.box(10, y, 10, 16)
    assert collisions.walk(entity, view.vector(0, fall), up=view.up).on_floor == lands
    assert view.is_at(position, 10, end)


@in_every_view
@pytest.mark.parametrize(
    "order", ["lift walk", "walk lift", "lift process walk", "lift walk process"]
)
def test_a_rider_does_not_fall_through_a_rising_lift(collisions, view, order):
    kind = Polygon.box if view.angle else AABB
    _, lift = view.spawn(0, 100, kind(64, 8, one_way=True))
    entity, position = view.box(10, 84, 10, 16)
    for step in order.split() * 10 + ["walk"]:
        if step == "lift":
            lift.xy += view.vector(0, -3)
        elif step == "walk":
            assert collisions.walk(entity, view.vector(0, 1), up=view.up).on_floor
        else:
            esper.process()
    assert view.is_at(position, 10, 54)


@in_every_view
def test_a_walker_neither_creeps_nor_hops_on_a_slope(collisions, view):
    view.spawn(0, 0, Polygon([(0, 0), (200, 100), (0, 100)], static=True))
    entity, position = view.box(20, 0, 10, 10)
    start = position.xy
    for _ in range(60):
        assert collisions.walk(entity, view.vector(0, 1), up=view.up).on_floor
        assert tuple(position.xy) == tuple(start)
    assert collisions.walk(entity, view.vector(4, 0), up=view.up).on_floor
    assert view.is_at(position, 24, 2)


@in_every_view
def test_a_walker_does_not_climb_a_steep_ramp(collisions, view):
    view.box(0, 100, 200, 10)
    view.spawn(0, 0, Polygon([(50, 100), (60, 80), (60, 100)]))
    entity, position = view.box(30, 90, 10, 10)
    for _ in range(10):
        move = collisions.walk(entity, view.vector(3, 1), up=view.up)
    assert view.is_at(position, 40, 90)
    assert move.on_floor
    assert move.on_wall
    assert move.clip(view.vector(3, 1)).length() < 1e-9
