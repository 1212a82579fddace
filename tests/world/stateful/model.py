"""The world as esper's public functions and the components' public fields show it."""

import math

import esper
from pygame import Vector2
from test_changing_worlds import Placed

from ecs_collide import (
    AABB,
    Parent,
    Position,
    Shape,
    TileMap,
    collide,
)

SPREAD = 14
# Sensor tiles keep to the top row of a map, so a hit's cells tell which pair it is.
COIN = 4
SOLID_PART = -1


class Hurtbox(AABB):
    pass


class Tag:
    pass


def living():
    return [entity for entity in esper.get_entities() if esper.entity_exists(entity)]


def shapes_of(entity):
    return [c for c in esper.components_for_entity(entity) if isinstance(c, Shape)]


def under(parent, child):
    mirrored = parent.flip_x != parent.flip_y
    flipped = Vector2(
        -child.x if parent.flip_x else child.x, -child.y if parent.flip_y else child.y
    )
    turn = math.radians(parent.angle)
    across = Vector2(math.cos(turn), math.sin(turn)) * parent.scale
    return Position(
        *(parent.xy + across * flipped.x + Vector2(-across.y, across.x) * flipped.y),
        angle=parent.angle + (-child.angle if mirrored else child.angle),
        scale=parent.scale * child.scale,
        flip_x=parent.flip_x != child.flip_x,
        flip_y=parent.flip_y != child.flip_y,
    )


def locate(entity):
    """Its place in the world and its ancestors, or None if it has no place."""
    position = esper.try_component(entity, Position)
    if position is None or not esper.entity_exists(entity):
        return None
    parent = esper.try_component(entity, Parent)
    if parent is None:
        return position, ()
    above = locate(parent.entity)
    return above and (under(above[0], position), (parent.entity, *above[1]))


def placed_shapes():
    return [
        Placed(entity, shape, located[0], ancestors=located[1])
        for entity in living()
        if (located := locate(entity)) and located[0].scale > 0
        for shape in shapes_of(entity)
        if shape.enabled
    ]


def facets_of(shape):
    """What makes pairs of its own: each sensor tile, by its column, and all the rest."""
    if not isinstance(shape, TileMap) or COIN not in shape.rows[0]:
        return {SOLID_PART: shape}
    top, *below = shape.rows
    rows = {SOLID_PART: [[0] * len(top), *below]}
    rows |= {n: [[0] * n + [COIN]] for n, value in enumerate(top) if value == COIN}
    options = {"tiles": shape.tiles, "offset": shape.offset}
    return {facet: TileMap(cells, shape.tile_size, **options) for facet, cells in rows.items()}


def key_of(hit):
    facet = SOLID_PART
    for shape in (hit.shape_a, hit.shape_b):
        if isinstance(shape, TileMap) and COIN in shape.tiles and hit.cells:
            column, row = hit.cells[0]
            facet = column if row == 0 else SOLID_PART
    return hit.a, hit.b, type(hit.shape_a), type(hit.shape_b), facet


def has_extent(shape):
    return collide(shape, (0, 0), AABB(1e4, 1e4, anchor="center"), (0, 0)) is not None
