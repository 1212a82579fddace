"""Seams between tiles, pixels and entities stop nothing, and give no normal."""

import os
import random

import esper
import pygame
import pytest
from pytest import approx
from views import VIEWS, View, in_every_view

from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    Compound,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
)

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
SOME_VIEWS = [VIEWS[0], VIEWS[4], View((3.3, -7.1), 4), VIEWS[7]]
in_some_views = pytest.mark.parametrize("view", SOME_VIEWS, ids=lambda view: str(view.angle))


def round_mask(radius):
    image = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    pygame.draw.circle(image, "white", (radius, radius), radius)
    return PixelMask(image, anchor="center")


# Each reaches 6 px below its position.
MOVERS = {
    "box": lambda: Polygon.box(8, 12, anchor="center"),
    "circle": lambda: Circle(6),
    "capsule": lambda: Capsule((0, -4), (0, 2), 4),
    "diamond": lambda: Polygon([(0, -6), (6, 0), (0, 6), (-6, 0)]),
    "stick": lambda: Segment((-5, 6), (5, -6)),
    "snowman": lambda: Compound([Circle(4, offset=(0, 2)), Circle(3, offset=(0, -4))]),
    "mask": lambda: round_mask(6),
}
# Each has its top along y = 0.
PLANKS = {
    "box": lambda length, **options: Polygon.box(length, 4, **options),
    "segment": lambda length, **options: Segment((0, 0), (length, 0), **options),
    "capsule": lambda length, **options: Capsule((0, 2), (length, 2), 2, **options),
}


def lay_row(view, layout, plank, **options):
    esper.clear_database()
    if layout == "whole":
        view.spawn(0, 0, plank(128, **options))
    elif layout == "tiles":
        view.spawn(0, 0, TileMap(["=" * 8], 16, tiles={"=": plank(16, **options)}))
    else:
        for column in (3, 0, 2, 5, 1, 4, 7, 6):
            view.spawn(16 * column, 0, plank(16, **options))


@pytest.mark.parametrize("layout", ["whole", "tiles", "entities"])
def test_a_circle_partly_through_one_way_boxes_walks_on(collisions, layout):
    lay_row(View(), layout, lambda length, **options: AABB(length, 4, **options), one_way=True)
    move = collisions.walk(esper.create_entity(Position(25, -2), Circle(6)), (3, 0))
    assert (move.moved, move.contacts, move.on_wall) == ((3, 0), [], False)


@in_some_views
@pytest.mark.parametrize("layout", ["whole", "tiles", "entities"])
@pytest.mark.parametrize("plank", PLANKS)
@pytest.mark.parametrize("mover", MOVERS)
def test_what_is_partly_through_a_one_way_row_passes_and_what_is_above_lands(
    collisions, view, layout, plank, mover
):
    lay_row(view, layout, PLANKS[plank], one_way=True)
    shape = MOVERS[mover]()
    for y, motion in [(-2, (30, 0)), (-4.5, (-17, 2)), (-5, (9, 20))]:
        motion = view.vector(*motion)
        assert collisions.shapecast(shape, view.position(41, y), motion) is None
        for move in (collisions.move_and_slide, lambda *both: collisions.walk(*both, up=view.up)):
            entity, _ = view.spawn(41, y, shape)
            done = move(entity, motion)
            assert done.contacts == [] and done.moved.distance_to(motion) < 1e-6
            esper.delete_entity(entity)
    cast = collisions.shapecast(shape, view.position(48, -10), view.vector(0, 9))
    assert cast.distance == approx(4, abs=1e-6) and view.points(cast.normal, 0, -1)
    entity, position = view.spawn(48, -10, shape)
    for _ in range(3):
        assert collisions.walk(entity, view.vector(8, 9), up=view.up).on_floor
    assert view.is_at(position, 72, -6)


@in_every_view
def test_a_capsule_that_is_level_with_a_one_way_row_passes_its_sides(collisions, view):
    lay_row(view, "entities", PLANKS["box"], one_way=True)
    for x in range(20, 100, 7):
        assert not collisions.shapecast(
            MOVERS["capsule"](), view.position(x, -2), view.vector(19, 0)
        )


def test_a_one_way_floor_holds_what_is_inside_a_ramp_that_stands_on_it(collisions):
    esper.create_entity(Position(0, 0), AABB(99, 4, one_way=True))
    esper.create_entity(Position(30, 0), Polygon([(0, 0), (30, -20), (30, 0)], one_way=True))
    for name, mover in MOVERS.items():
        position = Position(80, -6)
        entity = esper.create_entity(position, mover())
        for _ in range(60):
            assert collisions.walk(entity, (-1, 1)).on_floor, name
        esper.delete_entity(entity)


@pytest.mark.parametrize("plank", ["box", "segment"])
def test_a_ball_rests_in_a_gap_between_one_way_platforms(collisions, plank):
    for x in (-21, 5):
        esper.create_entity(Position(x, 0), PLANKS[plank](16, one_way=True))
    position = Position(0.5, -9)
    ball = esper.create_entity(position, Circle(6))
    for _ in range(9):
        collisions.move_and_slide(ball, (0, 3))
    assert position.xy == (0, -(11**0.5))


@in_every_view
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("layout", ["tiles", "entities"])
def test_a_cast_onto_a_seam_gets_the_normal_of_the_floor(collisions, view, layout, one_way):
    lay_row(view, layout, PLANKS["box"], one_way=one_way)
    corners = {"box": 4, "circle": 0, "diamond": 0, "stick": -5, "mask": 2}
    for seam in range(16, 128, 16):
        for motion in [(5, 1), (-5, 1)]:
            # It starts on the seam, or lands on it.
            for back in (0, 0.5):
                x, y = seam - motion[0] * back, -motion[1] * back
                start, way = view.point(x, y), view.vector(*motion)
                casts = [collisions.raycast(start, start + way)]
                casts += collisions.raycast_all(start, start + way)
                for mover, corner in corners.items():
                    at = view.position(x - corner, y - 6)
                    casts.append(collisions.shapecast(MOVERS[mover](), at, way))
                for cast in casts:
                    assert cast.time == approx(back, abs=1e-6)
                    assert cast.normal.distance_to(view.up) < 1e-4


@in_some_views
@pytest.mark.parametrize("depth", [0.5, 1, 2, 5])
@pytest.mark.parametrize("layout", ["whole", "tiles", "entities"])
@pytest.mark.parametrize("mover", [*MOVERS, "slabs"])
def test_a_mover_steps_out_of_a_segment_floor(collisions, view, depth, layout, mover):
    lay_row(view, layout, PLANKS["segment"])
    slabs = Compound([Polygon.box(12, 1, offset=(-6, y)) for y in range(-6, 6)])
    shape = slabs if mover == "slabs" else MOVERS[mover]()
    for move in (collisions.move_and_slide, lambda *both: collisions.walk(*both, up=view.up)):
        if mover == "stick" and layout != "whole":
            continue
        entity, position = view.spawn(47, depth - 6, shape)
        assert not move(entity, (0, 0)).crushed
        assert view.is_at(position, 47, -6)
        esper.delete_entity(entity)


@in_some_views
def test_a_segment_steps_out_of_a_seam_between_tiles(collisions, view):
    view.spawn(0, 0, TileMap(["#" * 20] * 9, 2))
    entity, position = view.spawn(20, 2, Segment((-4, 0), (4, 0)))
    collisions.move_and_slide(entity, (0, 0))
    assert position.xy.distance_to(view.point(20, 0)) < 1e-5


def test_a_mask_fits_between_two_segments(collisions):
    for y in (-6, 6):
        esper.create_entity(Position(-50, y), Segment((0, 0), (100, 0)))
    assert collisions.move_and_slide(
        esper.create_entity(Position(), round_mask(6)), (9, 1)
    ).moved == (9, 0)


@pytest.mark.parametrize("layout", ["whole", "tiles", "entities"])
def test_a_cast_that_starts_inside_a_row_says_so_although_it_touches_a_seam(collisions, layout):
    lay_row(View(), layout, PLANKS["box"])
    for seam in range(16, 128, 16):
        cast = collisions.shapecast(MOVERS["diamond"](), (seam - 1, -5), (20, 0))
        assert (cast.time, cast.normal) == (0, (-1, 0))


def lay_cells(view, layout, rows):
    esper.clear_database()
    cells = [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "#"]
    if layout == "tiles":
        view.spawn(0, 0, TileMap(rows, 16))
    elif layout == "parts":
        view.spawn(0, 0, Compound([Polygon.box(16, 16, offset=(16 * x, 16 * y)) for x, y in cells]))
    elif layout == "pixels":
        mask = pygame.Mask((len(rows[0]), len(rows)))
        for cell in cells:
            mask.set_at(cell)
        view.spawn(0, 0, PixelMask(mask))[1].scale = 16
    else:
        for x, y in random.Random(1).sample(cells, len(cells)):
            view.box(16 * x, 16 * y, 16, 16)


every_layout = pytest.mark.parametrize("layout", ["tiles", "parts", "pixels", "entities"])


@in_every_view
@every_layout
def test_a_ray_that_starts_on_a_surface_and_heads_in_gets_its_normal(collisions, view, layout):
    lay_cells(view, layout, ["..#", "..#", "###"])
    for start, way, normal in [
        ((32, 8), (10, 10), (-1, 0)),
        ((32, 16), (10, 10), (-1, 0)),
        ((32, 16), (10, 0), (-1, 0)),
        ((32, 32), (10, -10), (-1, 0)),
        ((32, 32), (-10, 3), (0, -1)),
        ((16, 32), (30, 1), (0, -1)),
    ]:
        start = view.point(*start)
        cast = collisions.raycast(start, start + view.vector(*way))
        assert cast.distance < 1e-6 and view.points(cast.normal, *normal)


@in_some_views
@every_layout
@pytest.mark.parametrize("way", [(1, 1), (1, 3), (-3, 1)])
def test_a_reflected_beam_neither_sticks_nor_leaks(collisions, view, layout, way):
    # Inner corners, and tiles that share only a corner.
    rows = ["######", "#..#.#", "#...##", "#..#.#", ".##..#", "######"]
    room = {(1, 1), (2, 1), (1, 2), (2, 2), (3, 2), (1, 3), (2, 3)}
    lay_cells(view, layout, rows)
    for column, row in sorted(room)[: 3 * ROUNDS]:
        point, heading = view.point(16 * column + 8, 16 * row + 8), view.vector(*way)
        stalls = 0
        for _ in range(8):
            cast = collisions.raycast(point, point + heading * 1000)
            stalls = stalls + 1 if cast.distance < 1e-3 else 0
            assert stalls < 2
            if not stalls:
                middle = view.position(0, 0).to_local(point.lerp(cast.point, 0.37))
                assert (middle.x // 16, middle.y // 16) in room
            point, heading = cast.point, heading.reflect(cast.normal)


@in_every_view
def test_a_cast_shape_names_the_cell_and_part_that_it_covers_most(collisions, view):
    bricks = [Polygon.box(32, 16, offset=(x, 0)) for x in (0, 32)]
    for target in (TileMap(["bb"], (32, 16)), Compound(bricks)):
        esper.clear_database()
        view.spawn(0, 0, target)
        for shape, centre in [(Polygon.box(10, 10), 5), (round_mask(6), 0)]:
            for x, column in [(36.9, 1), (33, 1), (31, 0), (27.1, 0)]:
                # From below, and from inside.
                for y in (40, 8):
                    at = view.position(x - centre, y)
                    cast = collisions.shapecast(shape, at, view.vector(0, -40))
                    if isinstance(target, TileMap):
                        assert cast.cell == (column, 0)
                    else:
                        assert cast.part is bricks[column]


def test_a_cast_shape_names_no_cell_that_let_it_pass(collisions):
    tiles = {"-": AABB(16, 16, one_way=True), "o": AABB(16, 16, sensor=True)}
    esper.create_entity(Position(), TileMap(["-##o", "#--#"], 16, tiles=tiles))
    assert collisions.shapecast(AABB(34, 4), (0, -9), (0, 40)).cell == (0, 0)
    assert collisions.shapecast(AABB(33, 4), (31, -9), (0, 40)).cell == (2, 0)
    assert collisions.shapecast(AABB(35, 4), (15, 50), (0, -40)).cell == (3, 1)
