"""Work on shapes of many pieces: python benchmarks/shape_costs.py

As in costs.py, each case is timed at its usual size and at ten times that, beside like work.
"""

from __future__ import annotations

import itertools
import math
import random

import esper
import pygame
from costs import Frame, report

from ecs_collide import Circle, CollisionProcessor, Compound, PixelMask, Position, TileMap, collide


def ball_image(diameter: int) -> pygame.Surface:
    image = pygame.Surface((diameter, diameter), pygame.SRCALPHA)
    pygame.draw.circle(image, "white", (diameter / 2, diameter / 2), diameter / 2)
    return image


def every_part_moved(collisions: CollisionProcessor, size: int, trap: bool) -> Frame:
    """The like work has each shape on an entity of its own."""
    parts = [Circle(3, offset=(n % 40 * 8, n // 40 * 8)) for n in range(size)]
    for shape in [Compound(parts)] if trap else parts:
        esper.create_entity(Position(), shape)

    def frame() -> None:
        for part in parts:
            part.offset += (0.1, 0)
        esper.process(1)

    return frame


def normals_among_tiles(collisions: CollisionProcessor, size: int, trap: bool) -> Frame:
    """Ten normals, for a round mask of `size` pixels. The like work has a Circle."""
    rng = random.Random(1)
    tiles = TileMap([[int(rng.random() < 0.3) for _ in range(100)] for _ in range(100)], 16)
    diameter = math.isqrt(size)
    shape = PixelMask(ball_image(diameter), anchor="center") if trap else Circle(diameter / 2)
    places = [(rng.uniform(200, 1400), rng.uniform(200, 1400)) for _ in range(10)]
    pairs = [(shape, place, tiles, (0, 0)) for place in places[:5]]
    pairs += [(tiles, (0, 0), shape, place) for place in places[5:]]
    return lambda: [collide(*pair) for pair in pairs]


def animate(size: int, trap: bool, frames: list[pygame.Surface] | list[pygame.Mask]) -> Frame:
    """The like work has a PixelMask for each frame, and swaps them with `add_component`."""
    ready = [PixelMask(frame) for frame in frames]
    sprites = []
    for n in range(size):
        shape = PixelMask(frames[0])
        sprites.append((esper.create_entity(Position(n % 50 * 60, n // 50 * 60), shape), shape))
    clock = itertools.count()

    def frame() -> None:
        now = next(clock)
        for entity, shape in sprites:
            if trap:
                shape.set_mask(frames[(now + entity) % len(frames)])
            else:
                esper.add_component(entity, ready[(now + entity) % len(frames)])
        esper.process(1)

    return frame


def set_mask_from_masks(collisions: CollisionProcessor, size: int, trap: bool) -> Frame:
    return animate(size, trap, [pygame.mask.from_surface(ball_image(44 + n)) for n in range(8)])


def set_mask_from_surfaces(collisions: CollisionProcessor, size: int, trap: bool) -> Frame:
    return animate(size, trap, [ball_image(44 + n) for n in range(8)])


CASES = [
    (every_part_moved, 100),
    (normals_among_tiles, 64 * 64),
    (set_mask_from_masks, 200),
    (set_mask_from_surfaces, 200),
]

if __name__ == "__main__":
    report(CASES)
