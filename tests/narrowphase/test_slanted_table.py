"""Isometric, staggered and hexagonal maps in the shape table, checked by shapely."""

import esper
import oracle
import pytest
import shapely
import slanted
import test_shape_table as table

from ecs_collide import TileMap


class Slanted:
    """Stands in the table for a kind of shape."""

    __name__ = TileMap.__name__

    def __init__(self, *layouts):
        self.layouts = layouts


ANY_LAYOUT = Slanted(*slanted.LAYOUTS, "isometric", "isometric")


@pytest.fixture(autouse=True)
def table_with_slanted_maps(monkeypatch):
    def random_shape(rng, kind, whole):
        if isinstance(kind, Slanted):
            return slanted.random_map(rng, rng.choice(kind.layouts), whole)
        return oracle.random_shape(rng, kind, whole)

    monkeypatch.setattr(table, "random_shape", random_shape)
    monkeypatch.setattr(table, "figure", slanted.figure)


@pytest.mark.parametrize("kind", [*oracle.KINDS, ANY_LAYOUT])
def test_every_shape_against_a_slanted_map(collisions, kind):
    table.test_every_pair_overlaps_parts_and_casts_as_shapely_says(collisions, kind, ANY_LAYOUT)


@pytest.mark.parametrize("kind", oracle.KINDS)
def test_a_slanted_map_against_every_shape(collisions, kind):
    table.test_every_pair_overlaps_parts_and_casts_as_shapely_says(collisions, ANY_LAYOUT, kind)


@pytest.mark.parametrize("layouts", [["isometric"], slanted.LAYOUTS], ids=["isometric", "any"])
def test_points_and_bounds(collisions, layouts):
    table.test_points_nearest_and_bounds_agree_with_shapely(collisions, Slanted(*layouts))


@pytest.mark.parametrize("layout", slanted.LAYOUTS)
def test_rays_hit_where_shapely_says_and_name_their_cell(collisions, layout):
    hits = 0
    for rng, origin, whole in table.layouts(1, "ray", layout):
        tilemap = slanted.random_map(rng, layout, whole)
        at = oracle.random_position(rng, origin, whole, spread=3)
        esper.clear_database()
        esper.create_entity(at, tilemap)
        target = slanted.figure(tilemap, at, origin)
        for _ in range(12):
            motion = table.random_motion(rng, whole)
            start = oracle.random_position(rng, origin, whole, spread=6).xy - motion * 0.5
            cast = collisions.raycast(start, start + motion)
            table.check_cast(cast, oracle.point_figure(*start - origin), motion, target, origin)
            if cast is not None and tilemap[cast.cell] == 1:
                hits += 1
                cell = slanted.placed_cell(tilemap, oracle.moved(at, -origin), *cast.cell)
                assert cell.distance(shapely.Point(*cast.point - origin)) < table.TOLERANCE
    assert hits > 5
