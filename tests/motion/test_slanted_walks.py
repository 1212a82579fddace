"""Random walks among diamonds and hexagons, and slides along their seams."""

import random

import pytest
import shapely
import slanted
import test_random_walks as walks
from pygame import Vector2
from views import in_every_view

from ecs_collide import AABB, Circle, TileMap


def slanted_room(rng, view):
    """Cells that reach out of the room are its walls, so that only seams keep a mover in."""
    layout = slanted.LAYOUTS[rng.choice([*slanted.LAYOUTS, "isometric", "isometric"])]
    size = rng.choice([(32, 16), (24, 24), (28, 32)])
    count = 32
    tiles = {2: Circle(4, offset=(9, 9)), 3: AABB(16, 3, one_way=True), 4: AABB(9, 9, sensor=True)}
    tilemap = TileMap([[0] * count] * count, size, tiles=tiles, hex_side=12, **layout)
    middle = slanted.cell_polygon(tilemap, count // 2, count // 2).centroid
    left, top = middle.x - walks.SIDE / 2, middle.y - walks.SIDE / 2
    room = shapely.box(left, top, left + walks.SIDE, top + walks.SIDE)
    for row in range(count):
        for column in range(count):
            inside = room.contains(slanted.cell_polygon(tilemap, column, row))
            tilemap[column, row] = rng.choice([0] * 30 + [1, 1, 1, 2, 3, 4]) if inside else 1
    view.spawn(-left, -top, tilemap)


@pytest.mark.parametrize("walking", [False, True], ids=["move_and_slide", "walk"])
@pytest.mark.parametrize("mover", walks.MOVERS)
def test_random_walks_in_slanted_rooms(collisions, mover, walking):
    walks.test_random_walks_stay_free_inside_and_calm(collisions, slanted_room, mover, walking)


@in_every_view
@pytest.mark.parametrize("mover", walks.MOVERS)
def test_a_row_of_diamonds_is_one_smooth_wall(collisions, view, mover):
    view.spawn(0, 0, TileMap([[1] * 30], (32, 16), orientation="isometric"))
    along, out = Vector2(2, 1).normalize(), Vector2(1, -2).normalize()
    entity, _ = view.spawn(*Vector2(48, 16) + out * 30, walks.MOVERS[mover]())
    assert collisions.move_and_slide(entity, view.vector(*out * -40)).contacts
    rng = random.Random(mover)
    for _ in range(40):
        ahead = along * rng.choice([1, 4, 320**0.5, rng.uniform(-3, 9)])
        move = collisions.move_and_slide(entity, view.vector(*ahead - out * rng.choice([0, 1, 5])))
        assert view.points(move.moved, *ahead)
        assert all(view.points(contact.normal, *out) for contact in move.contacts)
