"""The form of a pixel mask."""

from __future__ import annotations

import math
from typing import final

from mypy_extensions import i64

from ..geometry.basis import Basis
from ..geometry.convex import PIXEL
from .bitmap import WORD, Bitmap, low_bits
from .cell_grid import CellGridForm
from .grid import Block
from .visitor import Visitor


@final
class Pixels(CellGridForm):
    """Offers runs of pixels, merged down over equal rows, as rectangles."""

    def __init__(self, bitmap: Bitmap, x: float, y: float, flags: i64) -> None:
        super().__init__(bitmap, 1.0, 1.0, x, y, (0.0, 0.0, 0.0, 0.0), WORD, flags | PIXEL)
        self.bitmap = bitmap

    def visit_block(
        self, visitor: Visitor, block: Block, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        column, row, end_column, end_row = block
        in_block = low_bits(end_column - column)
        while row < end_row and not visitor.stopped():
            pixels = self.bitmap.span(column, row) & in_block
            top = self.row_edge(row)
            row += 1
            while row < end_row and self.bitmap.span(column, row) & in_block == pixels:
                row += 1
            while pixels:
                # Adding its lowest bit clears the first run, and sets the bit just past it.
                carried = pixels + (pixels & -pixels)
                left = self.column_edge(column + _lowest_bit(pixels))
                right = self.column_edge(column + _lowest_bit(carried))
                visitor.offer_rectangle((left, top, right, self.row_edge(row)), basis, x, y, flags)
                pixels &= carried


def _lowest_bit(word: i64) -> i64:
    return int(word & -word).bit_length() - 1


def pixels_overlap(a: Pixels, x: float, y: float, b: Pixels, depth: float) -> bool:
    """Whether a pixel of `a`, at (x, y), is more than `depth` deep in one of `b`.

    At a fractional offset each pixel straddles up to four, so up to four whole offsets are tried.
    """
    x += a.x - b.x
    y += a.y - b.y
    if abs(x) > float(a.columns + b.columns) or abs(y) > float(a.rows + b.rows):
        return False
    for row in range(i64(math.floor(y + depth)), i64(math.ceil(y - depth)) + 1):
        for column in range(i64(math.floor(x + depth)), i64(math.ceil(x - depth)) + 1):
            if b.bitmap.meets(a.bitmap, column, row):
                return True
    return False
