"""Pairing a crowd with a few other things, without filing the crowd under its cells.

Each of the few is listed in every cell from which one of the crowd could touch it. The crowd then
costs one look each.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from .hash_grid import HashGrid
from .proxies import LEFT, RECORD, TOP, X, Y
from .slots import IN_USE, NOWHERE

# The shadow is a square of this many of the crowd's cells, which repeats across the world.
_SIDE: Final = 128
CELLS: Final = _SIDE * _SIDE


def shaded_cells(crowd: HashGrid, few: HashGrid) -> float:
    """The most listings that the few can need."""
    columns = (few.widest + crowd.widest) * crowd.cells_per_pixel + 2.0
    rows = (few.tallest + crowd.tallest) * crowd.cells_per_pixel + 2.0
    return min(columns, float(_SIDE)) * min(rows, float(_SIDE)) * float(few.count)


@final
class SmallSetTable:
    def __init__(self, crowd: HashGrid, few: HashGrid) -> None:
        self.crowd: Final = crowd
        # Each cell has a chain of listings, and each listing a slot of the few.
        self.heads = vec[i32]([NOWHERE] * CELLS)
        self.nexts = vec[i32]()
        self.slots = vec[i32]()
        for proxy in range(few.used):
            if few.has(proxy, IN_USE):
                self._cast(few, proxy)

    def _cast(self, few: HashGrid, proxy: i64) -> None:
        crowd = self.crowd
        left, top, right, bottom = few.box(proxy)
        slack = crowd.slack_at(left, top)
        scale = crowd.cells_per_pixel
        first_column = i64((left - crowd.widest - slack) * scale)
        first_row = i64((top - crowd.tallest - slack) * scale)
        end_column = min(i64((right + slack) * scale) + 1, first_column + _SIDE)
        end_row = min(i64((bottom + slack) * scale) + 1, first_row + _SIDE)
        heads, nexts, slots = self.heads, self.nexts, self.slots
        for row in range(first_row, end_row):
            for column in range(first_column, end_column):
                cell = _cell(column, row)
                nexts = append(nexts, heads[cell])
                heads[cell] = i32(len(slots))
                slots = append(slots, i32(proxy))
        self.nexts, self.slots = nexts, slots

    def first_listings(self) -> vec[i32]:
        """For each slot of the crowd, the start of the chain in its top-left corner's cell."""
        crowd = self.crowd
        records, heads, scale = crowd.records, self.heads, crowd.cells_per_pixel
        listings = vec[i32]([NOWHERE] * crowd.used)
        for proxy in range(crowd.used):
            at = proxy * RECORD
            column = i64((records[at + X] + records[at + LEFT]) * scale)
            row = i64((records[at + Y] + records[at + TOP]) * scale)
            listings[proxy] = heads[_cell(column, row)]
        return listings


def _cell(column: i64, row: i64) -> i64:
    return (row & (_SIDE - 1)) * _SIDE + (column & (_SIDE - 1))
