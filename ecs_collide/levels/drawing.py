"""Turning a layer's pictures into Surfaces, and choosing those in view. It needs no display."""

import base64
import io
import math
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import product, starmap
from pathlib import Path
from typing import Any, TypeVar

import pygame
from pygame import Surface

from ..components.tile_grid import TileValues
from ..geometry.scalars import Bounds
from .chunks import Cell, filled_cells, unpack
from .model import Affine, Crop, GridLayer, ImageFile, Layer, Picture, Point
from .reading import LevelError, inside, quote, read_bytes

# A small file can ask for any number of pictures, of any size.
MAX_PICTURES = 2**22
MAX_LAYER_PIXELS = 2**28
# Beyond this, pygame's scaling and turning overflow.
MAX_TRANSFORMED_SIDE = 2**14

_Item = TypeVar("_Item")
# A Surface and its top-left, before it is put in its place, and after.
Stamp = tuple[Surface, float, float]
Sprite = tuple[Surface, int, int, Cell]
_FINEST_SQUARE = 128
_REMEMBERED_CELLS = 2**15


def limited(pictures: Iterable[_Item]) -> Iterator[_Item]:
    """Pass on a layer's pictures, or whatever stands for them, refusing too many."""
    for count, picture in enumerate(pictures):
        if count == MAX_PICTURES:
            raise LevelError(f"its pictures pass the limit of {MAX_PICTURES:,} in a layer")
        yield picture


def repeats(start: float, step: int, extent: float) -> range:
    """Return the shifts by which copies of what lies at `start` cover from 0 to `extent`."""
    return range(int(-start // step) * step, int(-((start - extent) // step)) * step, step)


def read_image(file: ImageFile) -> Surface:
    """Return an image with an alpha channel, whatever its file's format."""
    with inside(f"image {file.path}", pygame.error, ValueError):
        content = base64.b64decode(file.base64) if file.base64 else read_bytes(Path(file.path))
        with inside("pygame cannot read it (export a PNG, and use that instead)", pygame.error):
            stored = pygame.image.load(io.BytesIO(content), file.path)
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


class Images(dict[ImageFile, Surface]):
    """Reads each image once, for all the levels that share it."""

    def __missing__(self, file: ImageFile) -> Surface:
        return self.setdefault(file, read_image(file))

    def __reduce__(self) -> tuple[Any, ...]:
        # Surfaces cannot be pickled, and can be read again.
        return Images, ()


class Painter:
    """Makes the Surfaces of one layer. Pictures that differ only in their place share one."""

    def __init__(self, layer: Layer, images: Images) -> None:
        self._origin, self._clip = layer.origin, layer.clip
        self._images = images
        self._surfaces: dict[object, Surface] = {}
        self._pixels = 0

    def measure(self, file: ImageFile) -> tuple[int, int]:
        return self._images[file].get_size()

    def paint(self, picture: Picture) -> Stamp | None:
        """Paint as much of a picture as its image holds."""
        file, wanted, affine, tint, _ = picture
        if (crop := _within(wanted, self.measure(file))) is None:
            if min(wanted[2:]) > 0:
                warnings.warn(f"{file.path}: {wanted} is left out: off the image", stacklevel=1)
            return None
        if (key := (file, crop, affine[:4], tint)) not in self._surfaces:
            with inside(f"image {file.path}", ValueError, pygame.error):
                part = self._images[file].subsurface(crop).copy()
                color = [round(255 * min(max(share, 0), 1)) for share in tint]
                part.fill(color, special_flags=pygame.BLEND_RGBA_MULT)
                self._keep(key, _transformed(part, affine))
        surface = self._surfaces[key]
        # Turning changes a Surface's size, but keeps its middle.
        x, y = affine.apply(crop[0] - wanted[0] + crop[2] / 2, crop[1] - wanted[1] + crop[3] / 2)
        return surface, x - surface.get_width() / 2, y - surface.get_height() / 2

    def place(self, stamp: Stamp | None, at: Point, cell: Cell) -> Sprite | None:
        """Put a stamp on the nearest whole pixel, less what the layer cuts off."""
        if stamp is None:
            return None
        surface, left, top = stamp
        x = math.floor(left + at[0] + self._origin[0] + 0.5)
        y = math.floor(top + at[1] + self._origin[1] + 0.5)
        box = x, y, *surface.get_size()
        if self._clip is None or (shown := _within(box, self._clip)) == box:
            return surface, x, y, cell
        if shown is None:
            return None
        crop = shown[0] - x, shown[1] - y, *shown[2:]
        if (surface, crop) not in self._surfaces:
            self._keep((surface, crop), surface.subsurface(crop).copy())
        return self._surfaces[surface, crop], *shown[:2], cell

    def _keep(self, key: object, surface: Surface) -> None:
        if (pixels := self._pixels + math.prod(surface.get_size())) > MAX_LAYER_PIXELS:
            raise LevelError(f"its pictures pass the limit of {MAX_LAYER_PIXELS:,} pixels")
        self._surfaces[key], self._pixels = surface, pixels


def _within(box: Crop, size: tuple[int, int]) -> Crop | None:
    """Return the part of a box that lies between the origin and `size`, if it has one."""
    left, top = max(box[0], 0), max(box[1], 0)
    width, height = min(box[0] + box[2], size[0]) - left, min(box[1] + box[3], size[1]) - top
    return (left, top, width, height) if width > 0 and height > 0 else None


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


class Drawing:
    """The pictures that a layer lists, in a hierarchical spatial hash that is filled on demand."""

    def __init__(self, layer: Layer, images: Images) -> None:
        self._layer, self._painter = layer, Painter(layer, images)

    def sprites(self, view: Bounds | None, cells: TileValues | None) -> list[Sprite]:
        """Return those that reach into a view, and some that are near it, in drawing order."""
        if view is None:
            return self._listed
        indices: list[int] = []
        for side, grid in self._grids.items():
            left, top, right, bottom = (math.floor(edge / side) for edge in view)
            squares: Iterable[Cell] = grid
            if (right - left + 2) * (bottom - top + 2) < len(grid):
                squares = product(range(left - 1, right + 1), range(top - 1, bottom + 1))
            indices += [index for square in squares for index in grid.get(square, ())]
        return [self._listed[index] for index in sorted(indices)]

    @cached_property
    def _listed(self) -> list[Sprite]:
        painter, pictures = self._painter, self._layer.pictures
        listed = limited(pictures(painter.measure) if pictures else ())
        placed = (painter.place(painter.paint(each), (0, 0), each.cell) for each in listed)
        return list(filter(None, placed))

    @cached_property
    def _grids(self) -> dict[int, dict[Cell, list[int]]]:
        """A sprite is kept under its top-left, in a grid whose squares are larger than it is."""
        grids: dict[int, dict[Cell, list[int]]] = {}
        for index, (surface, x, y, _) in enumerate(self._listed):
            side = max(1 << max(surface.get_size()).bit_length(), _FINEST_SQUARE)
            grids.setdefault(side, {}).setdefault((x // side, y // side), []).append(index)
        return grids


class GridDrawing(Drawing):
    """A cell shows the tile of its value, unless it is unedited and the layer lists pictures."""

    def __init__(self, layer: GridLayer, images: Images) -> None:
        super().__init__(layer, images)
        self._grid, self._layout = layer, layer.geometry.slanted_layout(layer.bounds.rows)
        self._stamps: dict[object, Stamp | None] = {0: None}
        # No stamp so far reaches further from its cell's corner, even when rounded.
        self._reach = 0.0
        # A game asks for nearly the same cells in every frame.
        self._tile = lru_cache(_REMEMBERED_CELLS)(self._tile_in)
        self._turn = lru_cache(_REMEMBERED_CELLS)(self._turn_of)

    def sprites(self, view: Bounds | None, cells: TileValues | None) -> list[Sprite]:
        if cells is None and self._grid.pictures:
            return super().sprites(view, None)
        if cells is None and view is None:
            return self._whole
        now = cells or self._stored
        (columns, rows), get, empty = self._near(view, now), now.get, now.values[0]
        filled = (((x, y), value) for y in rows for x in columns if (value := get(x, y)) != empty)
        if not self._grid.pictures:
            return self._merged([], filled)
        before, listed = self._stored, super().sprites(view, None)
        kept = [sprite for sprite in listed if now.get(*sprite[3]) == before.get(*sprite[3])]
        return self._merged(kept, (entry for entry in filled if entry[1] != before.get(*entry[0])))

    @cached_property
    def _stored(self) -> TileValues:
        return unpack(self._grid.chunks, self._grid.bounds)

    @cached_property
    def _whole(self) -> list[Sprite]:
        return self._merged([], filled_cells(self._grid.chunks, self._grid.bounds))

    def _merged(self, sprites: list[Sprite], filled: Iterable[tuple[Cell, Any]]) -> list[Sprite]:
        """Add the tiles of some cells to a list, in drawing order."""
        sprites += filter(None, starmap(self._tile, list(limited(filled))))
        return sorted(sprites, key=self._turn) if any(self._grid.order) else sprites

    def _tile_in(self, cell: Cell, value: int) -> Sprite | None:
        return self._painter.place(self._stamp(value), self._corner(cell), cell)

    def _turn_of(self, sprite: Sprite) -> Point:
        (x, y), (across, down) = self._corner(sprite[3]), self._grid.order
        return y * down, x * across

    def _corner(self, cell: Cell) -> Point:
        (column, row), (width, height) = cell, self._grid.geometry.tile_size
        return self._layout.corner(column, row) if self._layout else (column * width, row * height)

    def _stamp(self, value: Any) -> Stamp | None:
        if value not in self._stamps:
            picture = self._grid.tile_picture(value, self._painter.measure)
            self._stamps[value] = stamp = None if picture is None else self._painter.paint(picture)
            if stamp:
                surface, x, y = stamp
                reach = max(-x, -y, x + surface.get_width(), y + surface.get_height())
                self._reach = max(self._reach, reach + 1)
        return self._stamps[value]

    def _near(self, view: Bounds | None, cells: TileValues) -> tuple[range, range]:
        """Return the columns and rows whose tiles may reach into a view."""
        columns, rows = range(self._grid.bounds.columns), range(self._grid.bounds.rows)
        if view is None:
            return columns, rows
        for value in set(cells.values[1:]).difference(self._stamps):
            self._stamp(value)
        (x, y), reach, size = self._grid.origin, self._reach, self._grid.geometry.tile_size
        box = view[0] - x - reach, view[1] - y - reach, view[2] - x + reach, view[3] - y + reach
        upright = (math.ceil(edge / side) for edge, side in zip(box, size * 2, strict=True))
        block = self._layout.block_with_corners_in(*box) if self._layout else upright
        left, top, right, bottom = (max(edge, 0) for edge in block)
        return columns[left:right], rows[top:bottom]
