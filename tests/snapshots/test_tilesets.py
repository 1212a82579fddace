"""The parts of a shape are saved once, and again whenever one of them changes."""

import copy

import esper
import pygame
import pytest

from ecs_collide import AABB, Circle, Compound, PixelMask, Position, TileMap

DOT = pygame.Mask((1, 1), fill=True)


class Spike(Circle):
    damage = 1


def two_layers():
    """Two maps that share a tileset, of which they use nothing."""
    tiles = {
        2: AABB(4, 4),
        3: Compound([Circle(1), Spike(2)]),
        4: PixelMask(pygame.Mask((4, 4))),
        5: TileMap([[0, 1]], 2),
    }
    layers = [TileMap([[0, 1]], 8, tiles=tiles) for _ in range(2)]
    for layer in layers:
        esper.create_entity(Position(), layer)
    return layers[0], tiles


CHANGES = {
    "size": lambda level, tiles: setattr(tiles[2], "width", 9),
    "layer": lambda level, tiles: setattr(tiles[2], "layer", 4),
    "group": lambda level, tiles: setattr(tiles[3].parts[0], "collision_group", 4),
    "swept": lambda level, tiles: setattr(tiles[3], "swept", "arc"),
    "parts": lambda level, tiles: setattr(tiles[3], "parts", []),
    "pixels": lambda level, tiles: tiles[4].draw(DOT),
    "threshold": lambda level, tiles: setattr(tiles[4], "threshold", 3),
    "inner cell": lambda level, tiles: tiles[5].__setitem__((0, 0), 1),
    "cell": lambda level, tiles: level.__setitem__((0, 0), 2),
    "tiles": lambda level, tiles: setattr(level, "tiles", {2: tiles[3]}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_of_a_part_is_saved_and_undone(collisions, change):
    level, tiles = two_layers()
    before, first = values_of(level), collisions.snapshot()
    CHANGES[change](level, tiles)
    second = collisions.snapshot()
    assert second.checksum != first.checksum
    for state in first, second, first, first:
        collisions.restore(state)
        assert (values_of(level) == before) == (state is first)
        assert copy.deepcopy(collisions.snapshot()).checksum == state.checksum


def values_of(level):
    return level.rows, {key: repr(tile._keywords()) for key, tile in level.tiles.items()}


def test_the_fields_of_a_subclassed_part_are_saved_every_time(collisions):
    spike = two_layers()[1][3].parts[1]
    collisions.snapshot()
    spike.damage = 2
    state = collisions.snapshot()
    spike.damage = 3
    collisions.restore(state)
    assert spike.damage == 2


def test_a_tileset_that_stays_as_it_is_is_neither_saved_nor_restored_again(collisions):
    level, tiles = two_layers()
    record, form = collisions.snapshot()._saved.shapes[id(tiles[2])], tiles[2]._form
    part_ids, state = level._part_ids, collisions.snapshot()
    level[0, 0] = 2
    collisions.restore(state)
    assert collisions.snapshot()._saved.shapes[id(tiles[2])] is record
    assert tiles[2]._form is form and level._part_ids is part_ids
