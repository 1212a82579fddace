"""Choosing the pictures of a layer: those in view, and those of its cells as they are now."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import product, starmap
from typing import Any

from ..components.tile_grid import TileValues
from ..geometry.scalars import Bounds
from .affine import Point
from .chunks import Cell, filled_cells, unpack
from .images import Images, Painter, Sprite, Stamp, limited
from .model import GridLayer, Layer

_FINEST_SQUARE = 128
_REMEMBERED_CELLS = 2**15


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
