"""Movers of every kind of shape, each with its feet at its position."""

import pygame
import pytest
from views import VIEWS

from ecs_collide import Capsule, Circle, Compound, PixelMask, Polygon

BODIES = {
    "box": lambda **more: Polygon.box(10, 16, anchor="midbottom", **more),
    "circle": lambda **more: Circle(7, offset=(0, -7), **more),
    "capsule": lambda **more: Capsule((0, -12), (0, -5), 5, **more),
    "compound": lambda **more: Compound(
        [Circle(5, offset=(0, -5)), Polygon.box(6, 10, offset=(-3, -16))], **more
    ),
}
any_body = pytest.mark.parametrize("body", BODIES)
# Upright, on its side, and tilted far from the origin.
in_some_views = pytest.mark.parametrize(
    "view", [VIEWS[0], VIEWS[4], VIEWS[7]], ids=["up", "side", "far"]
)
HALF_WIDTH = {"box": 5, "circle": 7, "capsule": 5, "compound": 5}


def walker(collisions, view, body, x, y, **options):
    """A function that walks a new entity, and its Position. `body` is a name or a shape."""
    entity, position = view.spawn(x, y, BODIES[body]() if isinstance(body, str) else body)

    def walk(x=0, y=0.25, **more):
        return collisions.walk(entity, view.vector(x, y), up=view.up, **options, **more)

    walk.entity = entity
    return walk, position


def crate(**more):
    return Polygon.box(16, 16, anchor="midbottom", **more)


def terrain(height_at, width=300, depth=200):
    mask = pygame.Mask((width, depth))
    for x in range(width):
        mask.draw(pygame.Mask((1, depth), fill=True), (x, round(height_at(x))))
    return PixelMask(mask, static=True)
