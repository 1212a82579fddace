"""`set_mask` with an image that it has seen before is never out of date."""

import weakref

import pygame
import pytest

from ecs_collide import PixelMask

IMAGES = {
    "alpha": lambda: pygame.Surface((40, 9), pygame.SRCALPHA),
    "opaque": lambda: pygame.Surface((40, 9), depth=32),
    "palette": lambda: pygame.Surface((40, 9), depth=8),
    "subsurface": lambda: pygame.Surface((60, 20), pygame.SRCALPHA).subsurface((20, 11, 40, 9)),
}


@pytest.mark.parametrize("kind", IMAGES)
def test_it_agrees_with_pygame_after_each_kind_of_change(kind):
    image, shape = IMAGES[kind](), PixelMask(pygame.Mask((1, 1)))
    for change in [
        lambda: image.fill((255, 0, 0, 200), (3, 2, 33, 4)),
        lambda: image.set_at((39, 8), (0, 255, 0, 130)),
        lambda: shape.erase(pygame.Mask((9, 9), fill=True)),
        lambda: setattr(shape, "threshold", 150),
        lambda: image.set_colorkey(image.get_at((39, 8))),
        lambda: image.set_colorkey(None),
        lambda: image.set_alpha(0),
    ]:
        change()
        for _ in range(2):
            shape.set_mask(image)
            expected, found = pygame.mask.from_surface(image, shape.threshold), shape.to_mask()
            assert found.count() == found.overlap_area(expected, (0, 0)) == expected.count()
        assert not image.get_locked()


def test_it_keeps_no_surface_alive():
    image = IMAGES["alpha"]()
    PixelMask(image).set_mask(image)
    watched = weakref.ref(image)
    del image
    assert watched() is None
