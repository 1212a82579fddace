"""The form of a tile map, and the two-byte cells behind it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i16, i64

from ..geometry.basis import IDENTITY, Basis
from ..geometry.convex import IN_TILE, SENSOR
from ..geometry.scalars import Bounds
from .bvh import CompoundForm
from .cell_grid import Block, CellGridForm
from .form import Form, Transformed
from .visitor import Visitor

_BLOCK_SIDE: Final = 6


@final
class Cells:
    """For each cell, the number of its entry in a palette."""

    def __init__(self, columns: i64, rows: i64) -> None:
        self.columns = columns
        self.rows = rows
        self.entries = vec[i16]([0] * (columns * rows))

    def copy(self) -> Cells:
        twin = Cells(0, 0)
        twin.columns = self.columns
        twin.rows = self.rows
        twin.entries = self.entries[:]
        return twin

    def to_bytes(self) -> bytes:
        """The entries as they lie in memory."""
        entries: Any = self.entries
        return bytes(memoryview(entries))

    def _place(self, column: i64, row: i64) -> i64:
        """Bands of eight rows are stored by column, so that neighbours share a cache line."""
        band_top = row & ~7
        return band_top * self.columns + column * min(self.rows - band_top, 8) + (row & 7)

    def get(self, column: i64, row: i64) -> i64:
        place = self._place(column, row)
        return i64(self.entries[place])

    def put(self, column: i64, row: i64, entry: i64) -> None:
        self.entries[self._place(column, row)] = i16(entry)

    def row_entries(self, row: i64) -> list[int]:
        return [int(self.get(column, row)) for column in range(self.columns)]

    def fill_row(
        self, row: i64, values: Iterable[object], entry_of: Callable[[object, int, int], int]
    ) -> None:
        """Write a row, asking `entry_of(value, column, row)` about each value not seen in it."""
        known: dict[object, int] = {}
        column: i64 = 0
        for value in values:
            # 1.0 and True hash as 1 does, and a list not at all: let `entry_of` judge those.
            plain = type(value) is int or type(value) is str
            entry = known.get(value) if plain else None
            if entry is None:
                entry = entry_of(value, column, row)
                if plain:
                    known[value] = entry
            self.put(column, row, entry)
            column += 1


@final
class Tile:
    """What one palette entry puts in its cell: all of it, a form, or nothing."""

    def __init__(self, fills: bool, form: Form | None) -> None:
        self.fills = fills
        self.form = form
        self.plain = None if form is None else form.filtered(False)
        self.sensor = None if form is None else form.filtered(True)


@final
class Tiles(CellGridForm):
    def __init__(
        self,
        cells: Cells,
        palette: list[Tile],
        width: float,
        height: float,
        x: float,
        y: float,
        flags: i64,
    ) -> None:
        left = top = right = bottom = 0.0
        tile_flags: i64 = 0
        for tile in palette:
            form = tile.form
            if form is not None:
                left = max(left, -form.left)
                top = max(top, -form.top)
                right = max(right, form.right - width)
                bottom = max(bottom, form.bottom - height)
                tile_flags |= form.any_flags()
        overhang = (left, top, right, bottom)
        super().__init__(
            cells.columns, cells.rows, width, height, x, y, overhang, _BLOCK_SIDE, flags
        )
        self.cells = cells
        self.palette = palette
        self.tile_flags = tile_flags
        self._plain: Tiles | None = None
        self._sensors: Tiles | None = None

    def any_flags(self) -> i64:
        return self.flags | self.tile_flags

    def visit_block(
        self, visitor: Visitor, block: Block, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        outermost = not flags & IN_TILE
        flags |= IN_TILE
        cells = self.cells
        for row in range(block[1], block[3]):
            for column in range(block[0], block[2]):
                entry = cells.get(column, row)
                # Entry 0 is empty; one past the palette was written after this form was made.
                if entry == 0 or entry >= len(self.palette):
                    continue
                if outermost:
                    visitor.column = column
                    visitor.row = row
                tile = self.palette[entry]
                left, top = self.column_edge(column), self.row_edge(row)
                form = tile.form
                if tile.fills:
                    right, bottom = self.column_edge(column + 1), self.row_edge(row + 1)
                    visitor.offer_rectangle(left, top, right, bottom, basis, x, y, flags)
                elif form is not None:
                    corner_x, corner_y = basis.apply(left, top)
                    form.visit(visitor, basis, x + corner_x, y + corner_y, flags)

    def cell_bounds(self, column: i64, row: i64) -> Bounds:
        """All that a tile in this cell can cover, in the map's frame."""
        return self.block_bounds((column, row, column + 1, row + 1))

    def has_sensor_tiles(self) -> bool:
        return self.tile_flags & SENSOR != 0

    def plain_tiles(self) -> Tiles:
        """The same map without its sensor tiles."""
        if self._plain is None:
            self._plain = self.with_palette([Tile(tile.fills, tile.plain) for tile in self.palette])
        return self._plain

    def sensor_tiles(self) -> Tiles:
        if self._sensors is None:
            self._sensors = self.with_palette([Tile(False, tile.sensor) for tile in self.palette])
        return self._sensors

    def with_palette(self, palette: list[Tile]) -> Tiles:
        return Tiles(
            self.cells, palette, self.cell_width, self.cell_height, self.x, self.y, self.flags
        )

    def sensor_in(self, column: i64, row: i64) -> Form:
        """The sensor of one cell, in the map's frame."""
        sensor = self.palette[self.cells.get(column, row)].sensor
        assert sensor is not None
        return CompoundForm([sensor], self.column_edge(column), self.row_edge(row), IN_TILE)


def tiles_of(form: Form) -> Tiles | None:
    """The tile map that a form is, however it is turned."""
    inner = form.inner if isinstance(form, Transformed) else form
    return inner if isinstance(inner, Tiles) else None


def basis_of(form: Form) -> Basis:
    return form.basis if isinstance(form, Transformed) else IDENTITY
