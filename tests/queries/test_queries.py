"""Rules of queries that random shapes do not reach: filters, families, one-way shapes, edges."""

import math
import random
import re

import esper
import pygame
import pytest
from oracle import figure, point_figure, random_position
from pytest import approx
from views import in_every_view

from ecs_collide import (
    AABB,
    Circle,
    Compound,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
    collide,
    draw_debug,
)


def test_layers_ignore_and_sensors_narrow_every_query(collisions):
    parent = esper.create_entity(Position(), Circle(5), AABB(5, 5, anchor="center"))
    child = esper.create_entity(Position(), Parent(parent), Circle(4))
    sensor = esper.create_entity(Position(), Circle(3, sensor=True))
    ladder = esper.create_entity(
        Position(-2, -2), TileMap("H", 4, tiles={"H": AABB(4, 4, sensor=True)})
    )
    other = esper.create_entity(Position(), Circle(1, layer=2, collides_with=0))
    for options, expected in [
        ({"sensors": True}, [parent, child, sensor, ladder, other]),
        ({"sensors": False}, [parent, child, other]),
        ({"sensors": True, "layers": ~1}, [other]),
        ({"sensors": True, "ignore": parent}, [sensor, ladder, other]),
        ({"sensors": False, "ignore": {child, other}}, [parent]),
    ]:
        assert collisions.at_point((0, 0), **options) == expected
        assert collisions.in_rect(pygame.Rect(0, 0, 1, 1), **options) == expected
        assert collisions.in_shape(Circle(1), (0, 0), **options) == expected
        assert [
            cast.entity for cast in collisions.raycast_all((-9, 0), (9, 0), **options)
        ] == expected
        assert collisions.raycast((-9, 0), (9, 0), **options).entity == expected[0]
        assert collisions.shapecast(Circle(1), (-9, 0), (9, 0), **options).entity == expected[0]
        assert collisions.nearest((-9, 0), **options).entity == expected[0]
    assert collisions.raycast((-9, 0), (9, 0), ignore=parent).entity == other
    assert collisions.nearest((-9, 0), ignore=parent) == (sensor, (-3, 0), 6)
    assert collisions.nearest((-9, 0), 3.9) is None
    assert collisions.nearest((-9, 0), 4).entity == parent


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("angle", [0, 90, 180])
def test_boxes_pixels_and_tiles_own_their_top_and_left_edges(collisions, angle, flip):
    shapes = [
        AABB(4, 4, anchor="center"),
        Polygon.box(4, 4, anchor="center"),
        PixelMask(pygame.Mask((4, 4), fill=True), anchor="center"),
        TileMap(["##", "##"], 2, offset=(-2, -2)),
    ]
    entities = [
        esper.create_entity(Position(2, 2, angle=angle, flip_x=flip), shape) for shape in shapes
    ]
    for x in range(-1, 6):
        for y in range(-1, 6):
            inside = pygame.Rect(0, 0, 4, 4).collidepoint(x, y)
            assert collisions.at_point((x, y)) == (entities if inside else [])
            assert (
                min(cell := collisions.cell_at(entities[3], (x, y))) >= 0 and max(cell) < 2
            ) == inside


@in_every_view
def test_a_segment_along_a_seam_is_inside_and_along_the_outside_is_not(collisions, view):
    tiles, at = TileMap(["##", "##", "##"], 16), view.position(0, 0)
    contact = collide(Segment((8, 16), (24, 16)), at, tiles, at)
    assert contact.depth == approx(16)
    assert view.points(contact.normal, 0, -1)
    assert collide(tiles, at, Compound([Segment((8, 16), (24, 16))]), at) is not None
    assert collide(Segment((8, 0), (24, 0)), at, tiles, at) is None
    esper.create_entity(at, tiles)
    assert collisions.shapecast(
        Segment((-20, 16), (-10, 16)), at, view.vector(20, 0)
    ).time == approx(0.5)
    assert collisions.shapecast(Segment((-20, 0), (-10, 0)), at, view.vector(99, 0)) is None


def test_a_box_less_than_a_cell_deep_gets_the_shortest_push():
    rng = random.Random(3)
    checked = 0
    for _ in range(150):
        rows = [[int(rng.random() < 0.45) for _ in range(5)] for _ in range(5)]
        x, y, width, height = (rng.uniform(*span) for span in [(8, 50), (8, 50), (2, 22), (2, 22)])
        contact = collide(AABB(width, height), (x, y), TileMap(rows, 16), (0, 0))
        cells = [(c * 16, r * 16) for r in range(5) for c in range(5) if rows[r][c]]
        free = [
            math.dist((left, top), (x, y))
            for left in [x, *range(0, 81, 16), *(edge - width for edge in range(0, 81, 16))]
            for top in [y, *range(0, 81, 16), *(edge - height for edge in range(0, 81, 16))]
            if not any(
                -width + 1e-9 < left - cx < 16 and -height + 1e-9 < top - cy < 16
                for cx, cy in cells
            )
        ]
        checked += contact is not None
        assert (contact.depth if contact else 0) == approx(min(free))
    assert checked > 80


@in_every_view
def test_rays_graze_but_do_not_hit_what_they_leave(collisions, view):
    view.spawn(0, 0, TileMap(["#.", ".#"], 10))

    def ray(*numbers):
        return collisions.raycast(view.point(*numbers[:2]), view.point(*numbers[2:]))

    assert view.is_at(ray(20, 0, 0, 20).point, 10, 10)
    assert view.is_at(ray(-5, 0, 30, 0).point, 0, 0)
    assert ray(5, -5, 5, 0).time == approx(1)
    assert ray(5, 0, 9, -5) is None
    assert ray(5, 0, 9, 5).time == approx(0, abs=1e-7)
    assert view.points(ray(5, 0, 9, 5).normal, 0, -1)


@in_every_view
def test_a_one_way_shape_stops_only_what_comes_from_above(collisions, view):
    view.spawn(0, 0, TileMap(["##", "##"], 10, one_way=True))
    for start, motion, stops in [
        ((10, -9), (1, 40), True),
        ((10, 29), (0, -40), False),
        ((-9, 5), (40, 1), False),
        ((5, 5), (0, 40), False),
    ]:
        start, motion = view.point(*start), view.vector(*motion)
        for cast in (
            collisions.raycast(start, start + motion),
            collisions.shapecast(Circle(2), start, motion),
        ):
            assert (cast is not None) == stops
            assert cast is None or view.points(cast.normal, 0, -1)


def test_enormous_rays_find_what_is_on_them(collisions):
    balls = [esper.create_entity(Position(100 * i, i % 2 * 50), Circle(3)) for i in range(40)]
    for far in (1e6, 1e12):
        assert collisions.raycast((-far, 0), (far, 0)).point == (-3, 0)
        assert [cast.entity for cast in collisions.raycast_all((far, 50), (-far, 50))] == balls[
            ::-2
        ]
    for far in (1e300, 1.7e308):
        assert collisions.raycast((-10, 0), (far, 0)).distance == 7
        assert collisions.raycast((-far, 20), (far, 20)) is None
        assert collisions.in_rect((-far / 2, -far / 2, far, far)) == balls
    assert collisions.nearest((1e13, 50)).entity == balls[-1]


def test_a_nested_figure_is_where_its_transforms_put_it(collisions):
    rng = random.Random(4)
    for _ in range(30):
        esper.clear_database()
        chain = [random_position(rng) for _ in range(3)]
        root = entity = esper.create_entity(chain[0])
        for position in chain[1:]:
            entity = esper.create_entity(position, Parent(entity))
        corners = [(0, 0), (9, 0), (0, 4)]
        esper.add_component(entity, shape := Polygon(corners))
        collisions.at_point((0, 0))
        chain[0].x += 5
        chain[1].angle += 20
        for position in reversed(chain):
            corners = [position.to_world(corner) for corner in corners]
        assert chain[0].to_world(chain[0].to_local((3, 4))) == (3, 4)
        placed = figure(shape, collisions.world_position(entity))
        assert all(point_figure(*corner).gap(placed) < 1e-9 for corner in corners)
        assert collisions.contains(root, sum(corners, pygame.Vector2()) / 3)
        box = collisions.bounds(root)
        assert (box.left, box.top, box.right, box.bottom) == approx(placed.bounds(), abs=1e-4)


def test_inexact_tests_use_the_box_round_a_family(collisions):
    root = esper.create_entity(Position(), Circle(1))
    esper.create_entity(Position(10, 10), Parent(root), Circle(1))
    between = esper.create_entity(Position(8, 2), Circle(1, layer=0))
    assert [collisions.contains(root, (8, 2), exact=exact) for exact in (True, False)] == [
        False,
        True,
    ]
    assert [collisions.overlaps(root, between, exact=exact) for exact in (True, False)] == [
        False,
        True,
    ]


def test_bad_families_are_named_and_can_be_mended(collisions):
    link = Parent(2)
    first = esper.create_entity(Position(), link, Circle(1))
    esper.create_entity(Position(), Parent(first))
    for ask in (esper.process, lambda: collisions.at_point((0, 0))):
        with pytest.raises(ValueError, match=r"cycle.*1 -> 2 -> 1"):
            ask()
    link.entity = last = esper.create_entity(Position(5, 0))
    assert collisions.at_point((5, 0)) == [first]
    for _ in range(101):
        last = esper.create_entity(Position(), Parent(last))
    with pytest.raises(ValueError, match="100 levels"):
        esper.process()
    esper.delete_entity(last)
    esper.delete_entity(link.entity)
    assert collisions.at_point((5, 0)) == []
    assert collisions.world_position(first).xy == (5, 0)


def test_surface_normals_follow_the_true_slope_of_pixels(collisions):
    image = pygame.Surface((200, 200), pygame.SRCALPHA)
    pygame.draw.circle(image, "white", (100, 100), 80)
    terrain = esper.create_entity(Position(), PixelMask(image))
    for angle in range(0, 360, 7):
        outward = pygame.Vector2(1, 0).rotate(angle)
        cast = collisions.raycast(outward * 99 + (100, 100), (100, 100))
        assert collisions.surface_normal(terrain, cast.point, 6).dot(outward) > math.cos(
            math.radians(8)
        )
    line = esper.create_entity(Position(), Segment((0, 0), (9, 0)))
    assert collisions.surface_normal(line, (4, 1)) == (0, 1)
    assert collisions.surface_normal(esper.create_entity(Position()), (0, 0)) is None


@pytest.mark.parametrize(
    ("components", "words"),
    [
        (lambda: [Position(13.2, 0), Circle(5)], "3.2 px apart"),
        (lambda: [Position(10, 0), Circle(5)], "only touch"),
        (lambda: [Position(8, 0), Circle(5)], "collide: .* overlap by 2 px"),
        (lambda: [Position(), Circle(5, collides_with=2)], "layers"),
        (lambda: [Position(), Circle(5, static=True)], "both static"),
        (lambda: [Position(), Circle(5, enabled=False)], "disabled"),
        (lambda: [Position(), Circle(0)], "zero"),
        (lambda: [Position(1e16), Circle(5)], "1e15"),
        (lambda: [Position(), Circle(5), Parent(1)], "family"),
        (lambda: [Position(), Circle(5), Parent(99)], "parent that is gone"),
        (lambda: [Circle(5)], "no Position"),
        (lambda: [Position()], "no shape"),
    ],
)
def test_explain_names_the_cause(collisions, components, words):
    one = esper.create_entity(Position(), Circle(5, static=True))
    assert re.search(words, collisions.explain(one, esper.create_entity(*components())))


def test_debug_drawing_follows_the_camera_and_copes_with_huge_shapes(collisions):
    esper.create_entity(Position(110, 110), AABB(10, 10))
    esper.create_entity(Position(0, 140), AABB(1e14, 1e14, static=True))
    esper.create_entity(Position(), Circle(1e9, static=True, layer=0))
    surface = pygame.Surface((100, 100))
    draw_debug(surface, collisions, camera=(100, 100), zoom=2)
    lit = [
        surface.get_at(pixel)[:3] != (0, 0, 0) for pixel in [(20, 30), (30, 30), (50, 80), (50, 90)]
    ]
    assert lit == [True, False, True, False]
    with pytest.raises(ValueError, match="zoom"):
        draw_debug(surface, collisions, zoom=0, grid=True)


def test_contacts_and_casts_compare_by_value(collisions):
    circle = Circle(5)
    esper.create_entity(Position(), circle)
    casts = [collisions.raycast((-9, y), (9, y)) for y in (0, 0, 1)]
    contacts = [collide(circle, (x, 0), circle, (0, 0)) for x in (2, 2, 3)]
    for same, again, other in (casts, contacts):
        assert same == again != other
        assert len({same, again, other}) == 2


def test_parallel_segments_stop_each_other_unless_only_their_tips_pass(collisions):
    line = Segment((0, 0), (7, 0))
    esper.create_entity(Position(), line)
    assert collisions.shapecast(line, (6, -5), (0, 10)).time == 0.5
    assert collisions.shapecast(line, (7, -5), (0, 10)) is None


@pytest.mark.parametrize("size", [1.5, 900])
def test_a_cast_that_starts_inside_a_map_names_a_cell_that_it_overlaps(collisions, size):
    esper.create_entity(Position(), TileMap(["#" * 1000] * 1000, 1))
    cast = collisions.shapecast(AABB(size, size), (10.75, 20.75), (5, 0))
    column, row = cast.cell
    assert cast.time == 0 and 10 <= column < 11 + size and 20 <= row < 21 + size
    assert size > 2 or cast.cell == (11, 21)
