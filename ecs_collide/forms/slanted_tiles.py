"""The form of an isometric, staggered or hexagonal tile map."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..geometry.basis import Basis
from ..geometry.scalars import Bounds, within_horizon
from .cells import Cells
from .grid import Block
from .slanted_layout import SlantedLayout
from .tiles import Tile, Tiles
from .visitor import Visitor


@final
class SlantedTiles(Tiles):
    """Tiles whose layout says where each cell's box lies, and what a whole cell is."""

    def __init__(
        self, cells: Cells, tiles: list[Tile], layout: SlantedLayout, x: float, y: float, flags: i64
    ) -> None:
        super().__init__(cells, tiles, layout.width, layout.height, x, y, flags)
        self.layout = layout
        _, _, right, bottom = self.block_bounds((0, 0, cells.columns, cells.rows))
        self.right = within_horizon(right)
        self.bottom = within_horizon(bottom)

    def cell_corner(self, column: i64, row: i64) -> tuple[float, float]:
        x, y = self.layout.corner(column, row)
        return self.x + x, self.y + y

    def block_near(self, left: float, top: float, right: float, bottom: float) -> Block:
        overhang = self.overhang
        column, row, end_column, end_row = self.layout.block_with_corners_in(
            left - self.x - self.cell_width - overhang[2],
            top - self.y - self.cell_height - overhang[3],
            right - self.x + overhang[0],
            bottom - self.y + overhang[1],
        )
        return (
            min(max(column, 0), self.columns),
            min(max(row, 0), self.rows),
            min(max(end_column, 0), self.columns),
            min(max(end_row, 0), self.rows),
        )

    def block_bounds(self, block: Block) -> Bounds:
        left, top, right, bottom = self.layout.corner_bounds(block)
        return (
            self.x + left - self.overhang[0],
            self.y + top - self.overhang[1],
            self.x + right + self.cell_width + self.overhang[2],
            self.y + bottom + self.cell_height + self.overhang[3],
        )

    def offer_whole_cell(
        self, visitor: Visitor, column: i64, row: i64, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        self.visit_in_cell(self.layout.whole_cell, visitor, (column, row), basis, x, y, flags)

    def with_palette(self, palette: list[Tile]) -> Tiles:
        return SlantedTiles(self.cells, palette, self.layout, self.x, self.y, self.flags)
