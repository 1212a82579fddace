"""Random edits of a shape's geometry."""

import pygame
from oracle import ANCHORS, random_shape
from pygame import Vector2

from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    Compound,
    PixelMask,
    Polygon,
    Segment,
)

from .model import COIN


def reshape(rng, shape, coins=False):
    size = rng.choice([0, 0.01, 2, 5, 9, 12.5, 40, 300])
    if isinstance(shape, AABB):
        name = rng.choice(["width", "height", "anchor"])
        setattr(shape, name, rng.choice(ANCHORS) if name == "anchor" else size)
    elif isinstance(shape, Circle) or (isinstance(shape, Capsule) and rng.random() < 0.5):
        shape.radius = size
    elif isinstance(shape, (Segment, Capsule)):
        setattr(shape, rng.choice(["start", "end"]), (rng.randint(-20, 20), size))
    elif isinstance(shape, Polygon):
        shape.points = random_shape(rng, Polygon).points
    elif isinstance(shape, Compound):
        reshape_compound(rng, shape)
    elif isinstance(shape, PixelMask):
        reshape_mask(rng, shape)
    else:
        reshape_map(rng, shape, coins)


def reshape_compound(rng, compound):
    part, choice = rng.choice(compound.parts), rng.random()
    if choice < 0.3:
        compound.parts = [part, random_shape(rng, Circle)]
    elif choice < 0.6:
        part.enabled = not part.enabled
    else:
        reshape(rng, part)


def reshape_mask(rng, mask):
    block = pygame.Mask((rng.randint(1, 12), rng.randint(1, 12)), fill=True)
    choice = rng.random()
    if choice < 0.15:
        mask.set_mask(block)
    elif choice < 0.3:
        mask.anchor = rng.choice(ANCHORS)
    else:
        rng.choice([mask.draw, mask.erase])(block, (rng.randint(-3, 6), rng.randint(-3, 6)))


def reshape_map(rng, tilemap, coins):
    choice = rng.random()
    if choice < 0.1:
        # Tile shapes must still fit their cells.
        tilemap.tile_size += Vector2(1, 2)
    elif choice < 0.2:
        tilemap.rows = [row[::-1] for row in tilemap.rows]
    elif choice < 0.3:
        tilemap.tiles = {**tilemap.tiles, 2: rng.choice([None, AABB(1, 2)])}
    elif choice < 0.4:
        tilemap.tiles[3].height = rng.choice([0, 1, 2])
    else:
        for _ in range(4):
            column, row = rng.randrange(4), rng.randrange(3)
            values = [0, COIN] if coins and row == 0 else [0, 0, 1, 2, 3]
            tilemap[column, row] = rng.choice(values)
