"""Colliders and pictures agree with what Tiled's own `tmxrasterizer` draws."""

import os
import random
import shutil
from itertools import product

import esper
import pygame
import pytest
from random_maps import LAYERS, MARK, ORIENTATIONS, RENDERED, write_and_render

from ecs_collide import load_tiled

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
AROUND = list(product((-1, 0, 1), repeat=2))


def tileds_picture(folder, level, layer):
    """Its pixels by their places in the map, without the mark."""
    image = pygame.image.load(folder / f"tiled_{layer}.png")
    marked = pygame.mask.from_threshold(image, MARK, (1, 1, 1, 255))
    assert marked.count() == 1
    mark = marked.centroid()
    ((_, (x, y)),) = level.images("Mark")
    pixels = pixels_of(image, int(x) - mark[0], int(y) - mark[1])
    del pixels[x, y]
    return pixels


def pixels_of(image, left, top):
    content = iter(pygame.image.tobytes(image, "RGBA"))
    places = product(range(image.get_height()), range(image.get_width()))
    colors = zip(content, content, content, content, strict=True)
    return {
        (left + x, top + y): c if c[3] else None for (y, x), c in zip(places, colors, strict=True)
    }


def check_picture(level, layer, theirs, exact):
    (left, top), (right, bottom) = min(theirs), max(theirs)
    canvas = pygame.Surface((right - left + 3, bottom - top + 3), pygame.SRCALPHA)
    canvas.blits(level.images(layer, at=(1 - left, 1 - top)))
    ours = pixels_of(canvas, left - 1, top - 1)
    wrong = [place for place, color in theirs.items() if ours[place] != color]
    if exact:
        assert wrong == [], layer
    # The edges of a scaled or turned picture may fall on the next pixel.
    far = [(x, y) for x, y in wrong if all(ours[x + i, y + j] != theirs[x, y] for i, j in AROUND)]
    assert len(far) <= 0.01 * sum(map(bool, theirs.values())), layer


def check_colliders(collisions, level, layer, theirs, isometric):
    esper.clear_database()
    level.spawn(layer)
    # Tiled draws a line and a shadow round a shape, and a dot on a polygon's first corner.
    reach = (7 if isometric else 4.5) if layer == "Shapes" else 1.5
    rng = random.Random(layer)
    painted = [place for place, color in theirs.items() if color]
    for x, y in rng.sample(painted, min(len(painted), 60)):
        assert collisions.nearest((x + 0.5, y + 0.5)).distance < reach, (layer, x, y)
    for x, y in rng.sample(list(theirs), 300):
        if not any(theirs.get((x + i, y + j), True) for i, j in AROUND):
            assert not collisions.at_point((x + 0.5, y + 0.5)), (layer, x, y)
    return len(painted)


def check(collisions, folder, orientation):
    level = load_tiled(folder / "map.tmx")
    painted = 0
    for layer in LAYERS:
        theirs = tileds_picture(folder, level, layer)
        if layer != "Shapes":
            turned = layer == "Props" or (layer, orientation) == ("Tiles", "hexagonal")
            check_picture(level, layer, theirs, exact=not turned)
        if layer != "Backdrop":
            painted += check_colliders(collisions, level, layer, theirs, orientation == "isometric")
    assert painted > 1000


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_kept_maps(collisions, orientation):
    check(collisions, RENDERED / orientation, orientation)


@pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")
@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_random_maps(collisions, tmp_path, orientation, seed):
    write_and_render(seed, tmp_path, orientation)
    check(collisions, tmp_path, orientation)
