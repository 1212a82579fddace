"""What tile maps and pixel masks share: a grid of cells, searched block by block."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..geometry.basis import Basis
from ..geometry.scalars import Bounds, floor_up_to
from ..geometry.tolerances import PAD
from .form import Form
from .grid import Block, Grid
from .visitor import Visitor

# How far pieces stick out of their cells to the left, top, right and bottom.
Overhang = tuple[float, float, float, float]
# In smallest blocks: anything larger is not worth reading cell by cell, and may well be void.
_LARGE: Final = 4


class CellGridForm(Form):
    """Cells whose first has its top-left corner at (x, y)."""

    def __init__(
        self,
        grid: Grid,
        cell_width: float,
        cell_height: float,
        x: float,
        y: float,
        overhang: Overhang,
        block_side: i64,
        flags: i64,
    ) -> None:
        super().__init__(
            x - overhang[0],
            y - overhang[1],
            x + float(grid.columns) * cell_width + overhang[2],
            y + float(grid.rows) * cell_height + overhang[3],
            flags,
        )
        self.grid, self.columns, self.rows = grid, grid.columns, grid.rows
        self.cell_width, self.cell_height, self.x, self.y = cell_width, cell_height, x, y
        self.overhang, self.block_side = overhang, block_side
        # For each palette entry, whether it holds nothing. Those past the end hold something.
        self.blanks = b""

    def visit_block(
        self, visitor: Visitor, block: Block, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        """Offer the pieces of a block that is at most `block_side` cells either way."""
        raise NotImplementedError

    def blanks_for(self, visitor: Visitor) -> bytes:
        return self.blanks

    def may_touch(self, left: float, top: float, right: float, bottom: float) -> bool:
        block = self.block_near(left - PAD, top - PAD, right + PAD, bottom + PAD)
        area = (block[2] - block[0]) * (block[3] - block[1])
        is_large = area > self.block_side * self.block_side * _LARGE
        return is_large or self.grid.any_in(block, self.blanks)

    def column_edge(self, column: i64) -> float:
        return self.x + float(column) * self.cell_width

    def row_edge(self, row: i64) -> float:
        return self.y + float(row) * self.cell_height

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        left, top, right, bottom = basis.apply_inverse_to_box(
            visitor.left - x, visitor.top - y, visitor.right - x, visitor.bottom - y
        )
        block = self.block_near(left, top, right, bottom)
        if block[0] < block[2] and block[1] < block[3]:
            self._descend(visitor, block, basis, x, y, flags | self.flags)

    def block_near(self, left: float, top: float, right: float, bottom: float) -> Block:
        """The cells whose pieces may reach into a box."""
        overhang = self.overhang
        return (
            floor_up_to((left - self.x - overhang[2]) / self.cell_width, self.columns),
            floor_up_to((top - self.y - overhang[3]) / self.cell_height, self.rows),
            floor_up_to((right - self.x + overhang[0]) / self.cell_width + 1.0, self.columns),
            floor_up_to((bottom - self.y + overhang[1]) / self.cell_height + 1.0, self.rows),
        )

    def _descend(
        self, visitor: Visitor, block: Block, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        """Halve the block again and again, as an implicit BVH, and open the better half first."""
        column, row, end_column, end_row = block
        width, height = end_column - column, end_row - row
        if width <= self.block_side and height <= self.block_side:
            self.visit_block(visitor, block, basis, x, y, flags)
            return
        is_large = max(width, height) > self.block_side * _LARGE
        if is_large and self.grid.is_void(block, self.blanks_for(visitor)):
            return
        if width > height:
            first = (column, row, column + (width >> 1), end_row)
            second = (column + (width >> 1), row, end_column, end_row)
        else:
            first = (column, row, end_column, row + (height >> 1))
            second = (column, row + (height >> 1), end_column, end_row)
        first_rank = self._rank(visitor, first, basis, x, y)
        second_rank = self._rank(visitor, second, basis, x, y)
        if second_rank < first_rank:
            first, second = second, first
            first_rank, second_rank = second_rank, first_rank
        if first_rank <= visitor.limit:
            self._descend(visitor, first, basis, x, y, flags)
        if second_rank <= visitor.limit:
            self._descend(visitor, second, basis, x, y, flags)

    def block_bounds(self, block: Block) -> Bounds:
        """All that the pieces of a block can cover."""
        return (
            self.column_edge(block[0]) - self.overhang[0],
            self.row_edge(block[1]) - self.overhang[1],
            self.column_edge(block[2]) + self.overhang[2],
            self.row_edge(block[3]) + self.overhang[3],
        )

    def _rank(self, visitor: Visitor, block: Block, basis: Basis, x: float, y: float) -> float:
        left, top, right, bottom = self.block_bounds(block)
        left, top, right, bottom = basis.apply_to_box(left, top, right, bottom)
        return visitor.rank_if_seen(x + left, y + top, x + right, y + bottom)
