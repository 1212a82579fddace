"""Isometric, staggered and hexagonal maps: their keywords, cells and events."""

import pickle
import random
from itertools import pairwise, product

import esper
import pytest
import shapely
import slanted
from oracle import random_position
from pygame import Vector2

from ecs_collide import AABB, Circle, Position, Segment, TileMap

each_layout = pytest.mark.parametrize("layout", slanted.LAYOUTS)


def full_map(layout, columns=5, rows=4, **options):
    return TileMap(
        [[1] * columns] * rows, (32, 24), hex_side=8, **slanted.LAYOUTS[layout], **options
    )


@each_layout
def test_cells_are_where_shapely_has_them(collisions, layout):
    rng = random.Random(layout)
    for whole in (True, False, False):
        tilemap, at = slanted.random_map(rng, layout, whole), random_position(rng, whole=whole)
        entity = esper.create_entity(at, tilemap)
        cells = {
            (column, row): slanted.placed_cell(tilemap, at, column, row)
            for row, column in product(range(-2, 5), range(-2, 6))
        }
        for cell, polygon in cells.items():
            centre = collisions.cell_center(entity, cell)
            assert centre.distance_to(polygon.centroid.coords[0]) < 1e-9
            for corner in polygon.exterior.coords:
                assert collisions.cell_at(entity, centre.lerp(corner, 0.999)) == cell
        for _ in range(10):
            x, y = random_position(rng).xy
            box = shapely.box(x, y, x + 7, y + 3)
            under = [c for c, polygon in cells.items() if tilemap[c] and polygon.intersects(box)]
            assert collisions.cells_in(entity, (x, y, 7, 3)) == under


@each_layout
@pytest.mark.parametrize("angle", [0, 90, 180, 33])
def test_a_point_on_a_seam_is_solid_and_in_the_cell_to_its_right_or_else_below(
    collisions, layout, angle
):
    tilemap, at = full_map(layout, 5, 5), Position(3, -7, angle=angle, flip_x=angle == 90)
    entity = esper.create_entity(at, tilemap)
    corners = slanted.placed_cell(tilemap, at, 2, 2).exterior.coords
    for start, end in pairwise(corners):
        for share in (0, 0.25, 0.5):
            point = Vector2(start).lerp(end, share)
            beside = shapely.Point(point.x + 1e-3, point.y + 1e-5)
            cell = collisions.cell_at(entity, point)
            assert slanted.placed_cell(tilemap, at, *cell).contains(beside)
            assert collisions.contains(entity, point)


@each_layout
def test_nothing_slips_through_a_seam(collisions, layout):
    tilemap = full_map(layout, 7, 7)
    entity = esper.create_entity(Position(), tilemap)
    corners = slanted.cell_polygon(tilemap, 3, 3).exterior.coords
    for start, end in pairwise(corners):
        assert collisions.in_shape(Segment(start, end), Position()) == [entity]
        assert collisions.raycast(start, end).time == 0


@each_layout
@pytest.mark.parametrize("size", [(1, 1), (1, 3), (3, 1), (4, 5)])
def test_bounds_reach_from_the_position_to_the_last_cell(collisions, layout, size):
    tilemap = full_map(layout, *size)
    cells = [slanted.cell_polygon(tilemap, *cell) for cell in product(*map(range, size))]
    bounds = collisions.bounds(esper.create_entity(Position(), tilemap))
    assert (*bounds.topleft, *bounds.bottomright) == (0, 0, *shapely.union_all(cells).bounds[2:])


@each_layout
def test_hits_name_cells_and_each_sensor_tile_has_its_own_events(collisions, layout):
    tilemap = full_map(layout, tiles={2: Circle(3, offset=(16, 12), sensor=True)})
    tilemap[1, 1] = tilemap[2, 1] = 2
    ground = esper.create_entity(Position(5, 9), tilemap)
    position = Position()
    esper.create_entity(position, AABB(2, 2, anchor="center"))
    seen = []
    for cell in [(1, 1), (2, 1), (3, 2), (4, 3)]:
        position.xy = collisions.cell_center(ground, cell)
        esper.process()
        assert [hit.cells for hit in collisions.hits] == [[cell]]
        seen.append((len(collisions.entered), len(collisions.exited)))
    assert seen == [(1, 0), (1, 1), (1, 1), (0, 0)]
    tilemap[4, 3] = 0
    esper.process()
    assert len(collisions.exited) == 1


def test_the_keywords_are_attributes_and_are_stored(collisions):
    tilemap = TileMap(["#"], 16)
    entity = esper.create_entity(Position(), tilemap)
    assert collisions.contains(entity, (1, 1))
    tilemap.orientation, tilemap.hex_side = "hexagonal", 8
    assert not collisions.contains(entity, (1, 1))
    tilemap.stagger_axis, tilemap.stagger_index = "x", "even"
    assert collisions.cell_center(entity, (0, 0)) == (8, 16)
    assert repr(pickle.loads(pickle.dumps(tilemap))) == (
        "TileMap(rows=<1x1 cells>, tile_size=(16.0, 16.0), orientation='hexagonal', "
        "stagger_axis='x', stagger_index='even', hex_side=8.0)"
    )


@pytest.mark.parametrize(
    ("field", "value", "error"),
    [
        ("orientation", "oblique", ValueError),
        ("orientation", None, TypeError),
        ("stagger_axis", "z", ValueError),
        ("stagger_index", 1, TypeError),
        ("hex_side", -1, ValueError),
        ("hex_side", 25, ValueError),
        ("tile_size", 7, ValueError),
    ],
)
def test_bad_values_are_refused_by_name(field, value, error):
    tilemap = full_map("hexagonal-y-odd")
    before = repr(tilemap)
    with pytest.raises(error, match=field):
        setattr(tilemap, field, value)
    assert repr(tilemap) == before


@each_layout
@pytest.mark.parametrize("size", [5e-324, 1e-300, 1e300, (1e-300, 1e300)])
def test_absurd_sizes_and_points_do_no_harm(collisions, layout, size):
    entity = esper.create_entity(Position(), TileMap(["##"], size, **slanted.LAYOUTS[layout]))
    assert collisions.at_point((-5, -5)) == []
    assert collisions.raycast((-1e300, -9), (1e300, -9)) is None
    if size != 5e-324:
        assert len(collisions.cell_at(entity, (1e300, -1e300))) == 2
    with pytest.raises(ValueError, match="limit"):
        collisions.cell_center(entity, (10**30, 0))
