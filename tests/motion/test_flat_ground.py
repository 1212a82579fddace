"""A lone box on flat ground takes a short cut, which must give what the full walk gives."""

import random

import esper
import pytest
from stepping import ROUNDS, new_world

from ecs_collide import AABB, Circle, Polygon, Position, TileMap

TILES = {2: Polygon([(0, 16), (16, 16), (16, 8)]), 3: AABB(16, 16, sensor=True), 4: None}


def walks(seed, has_second_shape):
    rng = random.Random(seed)
    collisions = new_world()
    x, y = rng.choice([(0, 0), (-1000.3, 77.7), (3e7 + 0.1, -8e7)])
    rows = [[rng.choice([0, 4] * 20 + [1, 2, 3]) for _ in range(12)] for _ in range(3)]
    rows.append([rng.choice([1] * 20 + [0, 2]) for _ in range(12)])
    tiles = TileMap(rows, 16, tiles=TILES)
    esper.create_entity(Position(x, y), tiles)
    slab = Position(x - 200, y + rng.choice([48, 64]))
    esper.create_entity(slab, AABB(rng.choice([200, 600]), 9))
    esper.create_entity(Position(x + 100, y + 48), AABB(20, 4, one_way=True))
    position = Position()
    shapes = [AABB(rng.choice([10, 16, 40]), rng.choice([14, 16]), anchor="midbottom")]
    hero = esper.create_entity(position, *shapes, *[Circle(1, sensor=True)] * has_second_shape)
    options = {"step": rng.choice([0, 4]), "snap": rng.choice([None, 3])}
    for step in range(120):
        if step % 30 == 0:
            position.xy = x + rng.randrange(-60, 190), y + 47
            slab.x += 1
            tiles[rng.randrange(12), 3] = rng.choice([0, 1])
        dx = rng.choice([0, 1, -1, 3, -8, rng.uniform(-30, 30)])
        move = collisions.walk(hero, (dx, rng.choice([0, 0.25, 0.25, 9, 9, -1])), **options)
        casts = [(c.entity, *c.point, *c.normal, c.time, c.distance, c.cell) for c in move.contacts]
        yield (*position.xy, *move.moved, *move.clip((3, 4)), move.floor, move.floor_cell, casts)


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_the_short_cut_changes_nothing(seed):
    assert list(walks(seed, False)) == list(walks(seed, True))


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
@pytest.mark.parametrize("nothing", [".", " ", "scenery"])
def test_cells_that_hold_nothing_are_open_space_whatever_their_value(nothing, orientation):
    nothing = nothing[0]
    tiles = TileMap(
        ["#" + nothing * 8] + [nothing * 9] * 8, 16, tiles={"s": None}, orientation=orientation
    )
    assert not tiles._form.may_touch(70, 70, 74, 74)
    tiles[4, 4] = "#"
    assert tiles._form.may_touch(70, 70, 74, 74)
