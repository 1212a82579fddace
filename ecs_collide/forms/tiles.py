"""The form of a tile map."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.basis import IDENTITY, Basis
from ..geometry.convex import IN_TILE, SENSOR
from ..geometry.scalars import Bounds
from .bvh import CompoundForm
from .cell_grid import CellGridForm
from .cells import Cells
from .form import Form, Transformed
from .grid import Block
from .visitor import Visitor

_BLOCK_SIDE: Final = 6

Cell = tuple[i64, i64]


@final
class Tile:
    """What one palette entry puts in its cell: all of it, a form, or nothing."""

    def __init__(self, fills: bool, form: Form | None) -> None:
        self.fills = fills
        self.form = form
        self.plain = None if form is None else form.filtered(False)
        self.sensor = None if form is None else form.filtered(True)


class Tiles(CellGridForm):
    """Rectangular cells, each with the tile of its palette entry. A cell is its own box."""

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
                left, right = max(left, -form.left), max(right, form.right - width)
                top, bottom = max(top, -form.top), max(bottom, form.bottom - height)
                tile_flags |= form.any_flags()
        overhang = (left, top, right, bottom)
        super().__init__(cells, width, height, x, y, overhang, _BLOCK_SIDE, flags)
        self.cells = cells
        self.palette = palette
        # Besides 0, there are "." and " ", and scenery. A new solid tile leaves this as it is.
        blanks = [not tile.fills and tile.form is None for tile in palette]
        self.blanks = bytes(blanks).rstrip(b"\0")
        self.tile_flags = tile_flags
        self._plain: Tiles | None = None
        self._sensors: Tiles | None = None

    def any_flags(self) -> i64:
        return self.flags | self.tile_flags

    def blanks_for(self, visitor: Visitor) -> bytes:
        skips_some = visitor.skipped_flags & self.tile_flags & SENSOR
        return self.plain_tiles().blanks if skips_some else self.blanks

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
                form = tile.form
                if tile.fills:
                    self.offer_whole_cell(visitor, column, row, basis, x, y, flags)
                elif form is not None:
                    self.visit_in_cell(form, visitor, (column, row), basis, x, y, flags)

    def offer_whole_cell(
        self, visitor: Visitor, column: i64, row: i64, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        left, top = self.column_edge(column), self.row_edge(row)
        right, bottom = self.column_edge(column + 1), self.row_edge(row + 1)
        visitor.offer_rectangle((left, top, right, bottom), basis, x, y, flags)

    def visit_in_cell(
        self, form: Form, visitor: Visitor, cell: Cell, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        left, top = self.cell_corner(cell[0], cell[1])
        corner_x, corner_y = basis.apply(left, top)
        form.visit(visitor, basis, x + corner_x, y + corner_y, flags)

    def cell_corner(self, column: i64, row: i64) -> tuple[float, float]:
        """The top-left of a cell's box, from which its tile is measured."""
        return self.column_edge(column), self.row_edge(row)

    def cell_bounds(self, column: i64, row: i64) -> Bounds:
        """All that a tile in this cell can cover, in the map's frame."""
        return self.block_bounds((column, row, column + 1, row + 1))

    def has_sensor_tiles(self) -> bool:
        return self.tile_flags & SENSOR != 0

    def filtered(self, sensors: bool) -> Form | None:
        if self.flags & SENSOR or not self.has_sensor_tiles():
            return super().filtered(sensors)
        return self.sensor_tiles() if sensors else self.plain_tiles()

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
        left, top = self.cell_corner(column, row)
        return CompoundForm([sensor], left, top, IN_TILE)


def tiles_of(form: Form) -> Tiles | None:
    """The tile map that a form is, however it is turned."""
    inner = form.inner if isinstance(form, Transformed) else form
    return inner if isinstance(inner, Tiles) else None


def basis_of(form: Form) -> Basis:
    return form.basis if isinstance(form, Transformed) else IDENTITY
