"""Large masks deep among tiles and pixels, which are pushed out by way of boxes within them."""

import os
import random

import pygame
import pytest
from oracle import figure, moved

from ecs_collide import AABB, PixelMask, Position, TileMap, collide

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_the_push_frees_a_ring_and_ends_touching(seed):
    rng = random.Random(seed)
    image = pygame.Surface((36, 36), pygame.SRCALPHA)
    pygame.draw.circle(image, "white", (18, 18), 18, rng.choice([0, 6]))
    ring = PixelMask(image, anchor="center", offset=(3, -2))
    at = Position(
        *(rng.uniform(30, 60) for _ in "xy"), angle=[0, 90, 25][seed % 3], flip_x=seed % 2
    )
    tiles = TileMap([[int(rng.random() < 0.4) for _ in range(9)] for _ in range(9)], 10)
    for contact, sign in [
        (collide(ring, at, tiles, (0, 0)), 1),
        (collide(tiles, (0, 0), ring, at), -1),
    ]:
        freed = figure(ring, moved(at, contact.normal * contact.depth * sign))
        assert not freed.overlaps(figure(tiles, Position()))
        assert freed.gap(figure(tiles, Position())) < 1e-5


@pytest.mark.parametrize("scale", [1, 0.5])
def test_a_full_mask_gets_the_push_of_a_box(scale):
    block = PixelMask(pygame.Mask((40, 40), fill=True))
    tiles = TileMap(["#" * 20] * 3 + ["#" * 7 + "." * 6 + "#" * 7] * 6 + ["#" * 20] * 3, 8)
    for x, y in [(30, 10), (75, 45.5), (50, 2)]:
        at = Position(x, y, scale=scale)
        ours, box = (collide(shape, at, tiles, (0, 0)) for shape in (block, AABB(40, 40)))
        assert (ours and ours.depth) == pytest.approx(box and box.depth)
