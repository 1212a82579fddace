"""Turning the pictures of a layer into Surfaces. Nothing here needs a display."""

import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import pygame
from pygame import Surface

from .affine import Affine
from .errors import LevelError, inside, quote
from .files import read_bytes
from .model import Crop, ImageFile, Layer, Picture, Tint

# A small file can ask for any number of pictures, of any size.
MAX_PICTURES = 2**22
MAX_LAYER_PIXELS = 2**28
# Beyond this, pygame's scaling and turning overflow.
MAX_TRANSFORMED_SIDE = 2**14

_Item = TypeVar("_Item")
Blit = tuple[Surface, int, int]


def limited(pictures: Iterable[_Item]) -> Iterator[_Item]:
    """Pass on a layer's pictures, or whatever stands for them, refusing too many."""
    for count, picture in enumerate(pictures):
        if count == MAX_PICTURES:
            raise LevelError(f"its pictures pass the limit of {MAX_PICTURES:,} in a layer")
        yield picture


def read_image(file: ImageFile) -> Surface:
    """Return an image with an alpha channel, whatever its file's format."""
    with inside(f"image {file.path}", pygame.error):
        stored = pygame.image.load(io.BytesIO(read_bytes(Path(file.path))), file.path)
        image = Surface(stored.get_size(), pygame.SRCALPHA, 32)
        image.blit(stored, (0, 0))
        if file.transparent:
            with pygame.PixelArray(image) as pixels:
                pixels.replace(parse_color(file.transparent), (0, 0, 0, 0))
    return image


def parse_color(text: str) -> pygame.Color:
    """Read RRGGBB or AARRGGBB, with or without a #."""
    digits = text.strip().removeprefix("#")
    with inside(f"the colour {quote(text)}", ValueError):
        return pygame.Color(f"#{digits[-6:]}{digits[:-6]}")


class Painter:
    """Makes the Surfaces of layers. It reads each image once, for all the levels that share it."""

    def __init__(self) -> None:
        self._images: dict[ImageFile, Surface] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # Surfaces cannot be pickled, and can be read again.
        return Painter, ()

    def _image(self, file: ImageFile) -> Surface:
        if file not in self._images:
            self._images[file] = read_image(file)
        return self._images[file]

    def blits(self, layer: Layer) -> list[Blit]:
        """Return each picture's Surface, and the whole pixel that is nearest to its top-left."""
        # Pictures that differ only in their place share a Surface.
        surfaces: dict[object, Surface] = {}
        blits = []
        pixels = 0
        for picture in limited(layer.pictures(lambda file: self._image(file).get_size())):
            file, crop, affine, tint = picture
            if (key := (file, crop, affine[:4], tint)) not in surfaces:
                surfaces[key] = self._paint(picture)
                pixels += math.prod(surfaces[key].get_size())
                if pixels > MAX_LAYER_PIXELS:
                    raise LevelError(f"its pictures pass the limit of {MAX_LAYER_PIXELS:,} pixels")
            surface = surfaces[key]
            # Turning changes a Surface's size, but keeps its middle.
            x, y = affine.apply(crop[2] / 2, crop[3] / 2)
            left = x + layer.offset[0] - surface.get_width() / 2
            top = y + layer.offset[1] - surface.get_height() / 2
            blits.append((surface, math.floor(left + 0.5), math.floor(top + 0.5)))
        return blits

    def _paint(self, picture: Picture) -> Surface:
        image = self._image(picture.file)
        with inside(f"image {picture.file.path}", ValueError, pygame.error):
            part = _cropped(image, picture.crop)
            return _transformed(_tinted(part, picture.tint), picture.affine)


def _cropped(image: Surface, crop: Crop) -> Surface:
    left, top, width, height = crop
    if min(crop) < 0 or left + width > image.get_width() or top + height > image.get_height():
        raise LevelError("it is {}x{}, which does not hold {}".format(*image.get_size(), crop))
    return image.subsurface(crop).copy()


def _tinted(surface: Surface, tint: Tint) -> Surface:
    if min(tint) < 1:
        color = [round(255 * min(max(share, 0), 1)) for share in tint]
        surface.fill(color, special_flags=pygame.BLEND_RGBA_MULT)
    return surface


def _transformed(surface: Surface, affine: Affine) -> Surface:
    """Apply an affine that has no shear, as a stretch, then a flip, then a turn."""
    width = surface.get_width() * math.hypot(affine.xx, affine.yx)
    height = surface.get_height() * math.hypot(affine.xy, affine.yy)
    angle = round(math.degrees(math.atan2(affine.yx, affine.xx)), 6)
    size = round(width), round(height)
    if (angle or size != surface.get_size()) and max(size) > MAX_TRANSFORMED_SIDE:
        raise LevelError(f"it is scaled or turned past the limit of {MAX_TRANSFORMED_SIDE:,} px")
    if size != surface.get_size():
        surface = pygame.transform.scale(surface, size)
    if affine.xx * affine.yy < affine.xy * affine.yx:
        surface = pygame.transform.flip(surface, False, True)
    return pygame.transform.rotate(surface, -angle) if angle else surface
