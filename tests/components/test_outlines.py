"""Ellipses and traced outlines, checked by shapely."""

import math
import os
import random

import pygame
import pytest
import shapely

from ecs_collide import Circle, Compound, PixelMask, Polygon, collide, trace_outline

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))


def as_shapely(polygon):
    return shapely.Polygon([tuple(point) for point in polygon.points])


def mask_of(*rows):
    mask = pygame.Mask((len(rows[0]), len(rows)))
    for y, row in enumerate(rows):
        for x, pixel in enumerate(row):
            mask.set_at((x, y), pixel == "#")
    return mask


@pytest.mark.parametrize("size", [(1, 1), (10, 6), (7, 300), (640, 480), (5000, 0.5), (3e4, 3e4)])
def test_an_ellipse_is_within_a_tenth_of_a_pixel(size):
    width, height = size
    ours = as_shapely(Polygon.ellipse(width, height))
    turns = [math.tau * step / 4001 for step in range(4001)]
    exact = shapely.points([(width / 2 * math.cos(t), height / 2 * math.sin(t)) for t in turns])
    assert shapely.distance(ours.exterior, exact).max() <= 0.1
    assert ours.bounds == (-width / 2, -height / 2, width / 2, height / 2)


def test_an_ellipse_takes_an_anchor_and_keywords_and_refuses_bad_sizes():
    ellipse = Polygon.ellipse(20, 10, anchor="midbottom", sensor=True)
    assert ellipse.sensor and as_shapely(ellipse).bounds == (-10, -10, 10, 0)
    for size, message in [
        ((-1, 5), "width"),
        ((0, 5), "width, height: .* no area"),
        ((1e300, 5), "limit"),
    ]:
        with pytest.raises(ValueError, match=message):
            Polygon.ellipse(*size)


def random_mask(rng):
    size = rng.randint(1, 40), rng.randint(1, 24)
    surface = pygame.Surface(size, pygame.SRCALPHA)
    for _ in range(rng.randint(0, 5)):
        a, b = ((rng.randrange(size[0]), rng.randrange(size[1])) for _ in "ab")
        pygame.draw.circle(surface, "red", a, rng.randint(1, 9), rng.choice([0, 1, 2]))
        pygame.draw.line(surface, rng.choice(["red", (0, 0, 0, 0)]), a, b)
    for _ in range(rng.choice([1, 10, size[0] * size[1] // 2 + 1])):
        surface.set_at((rng.randrange(size[0]), rng.randrange(size[1])), "red")
    return pygame.mask.from_surface(surface)


def filled_islands(mask):
    width, height = mask.get_size()
    pixels = [(x, y) for x in range(width) for y in range(height) if mask.get_at((x, y))]
    grown = shapely.union_all([shapely.box(x, y, x + 1.0001, y + 1.0001) for x, y in pixels])
    return shapely.union_all([shapely.Polygon(part.exterior) for part in shapely.get_parts(grown)])


@pytest.mark.parametrize("tolerance", [0, 0.3, 1, 2.5, 50])
def test_an_outline_is_within_its_tolerance_of_the_pixels(tolerance):
    for seed in range(25 * ROUNDS):
        mask = random_mask(random.Random(seed))
        traced = trace_outline(mask, tolerance=tolerance)
        parts = traced.parts if isinstance(traced, Compound) else [traced]
        polygons = [as_shapely(part) for part in parts]
        islands = filled_islands(mask)
        assert len(polygons) == shapely.get_num_geometries(islands), seed
        assert tolerance == 0 or all(polygon.is_valid for polygon in polygons), seed
        ours = shapely.union_all([shapely.make_valid(polygon) for polygon in polygons])
        margin = tolerance * 1.002 + 0.001
        assert ours.buffer(margin).covers(islands) and islands.buffer(margin).covers(ours), seed


def test_outlines_are_simple_where_the_image_is():
    assert len(trace_outline(mask_of("#")).points) == 4
    assert as_shapely(trace_outline(mask_of(".....", ".###."))).equals(shapely.box(1, 1, 4, 2))
    ring = mask_of("#####", "#...#", "#.#.#", "#...#", "#####")
    assert as_shapely(trace_outline(ring)).equals(shapely.box(0, 0, 5, 5))
    ball = pygame.Surface((64, 64), pygame.SRCALPHA)
    pygame.draw.circle(ball, "red", (32, 32), 30)
    assert 8 <= len(trace_outline(ball).points) <= 32


def test_an_outline_lies_where_a_pixel_mask_does():
    image = pygame.Surface((12, 8), pygame.SRCALPHA)
    image.fill((0, 0, 0, 100), (0, 0, 12, 8))
    image.fill((0, 0, 0, 200), (2, 1, 3, 4))
    for options in [{"anchor": "center"}, {"threshold": 50, "anchor": "midbottom"}]:
        traced, pixels = trace_outline(image, **options), PixelMask(image, **options)
        for at in [(x + 0.5, y + 0.5) for x in range(-8, 8) for y in range(-10, 6)]:
            ours, theirs = (collide(Circle(0.1), at, shape, (0, 0)) for shape in (traced, pixels))
            assert (ours is None) == (theirs is None)


def test_what_cannot_be_traced_is_refused_by_name():
    for empty in (pygame.Mask((4, 4)), pygame.Mask((0, 0))):
        with pytest.raises(ValueError, match="no set pixels"):
            trace_outline(empty)
    with pytest.raises(TypeError, match="source"):
        trace_outline("ship.png")
    for name, value in [("tolerance", -1), ("threshold", 256), ("anchor", "middle")]:
        with pytest.raises(ValueError, match=name):
            trace_outline(mask_of("#"), **{name: value})
    with pytest.raises(ValueError, match="raise the tolerance"):
        trace_outline(mask_of("#." * 3000, "##" * 3000), tolerance=0)
