"""Pairing a large grid with a small one by a hash join, without hashing the large one.

Each box of the small grid is listed in every cell from which a box of the large one could touch
it. The large grid then costs one look-up for each box. Without this, detection among 10,000 bullets
and 100 enemies takes 1.5 times as long.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from ..geometry.tolerances import INFINITY
from .hash_grid import HashGrid
from .proxies import IN_USE, LEFT, NO_PROXY, RECORD, TOP, X, Y

# The table is a square of this many of the large grid's cells, which repeats across the world.
_SIDE: Final = 128
_CELLS: Final = _SIDE * _SIDE
# In boxes looked at: clearing the table, and adding one link. The second is low, since only the
# largest size in the small grid is known, and most boxes need fewer links.
_SETUP_COST: Final = 500.0
_LINK_COST: Final = 0.25


def table_cost(large: HashGrid, small: HashGrid) -> float:
    if large.has_spines or small.has_spines:
        return INFINITY
    columns = (small.widest + large.widest) * large.cells_per_pixel + 2.0
    rows = (small.tallest + large.tallest) * large.cells_per_pixel + 2.0
    links = min(columns, float(_SIDE)) * min(rows, float(_SIDE)) * float(small.count)
    return _SETUP_COST + links * _LINK_COST + (1.0 + links / float(_CELLS)) * float(large.used)


@final
class SmallSetTable:
    def __init__(self, large: HashGrid, small: HashGrid) -> None:
        self.large: Final = large
        # Each cell has a chain of links, and each link a proxy of the small grid.
        self.heads = vec[i32]([NO_PROXY] * _CELLS)
        self.nexts = vec[i32]()
        self.proxies = vec[i32]()
        for proxy in range(small.used):
            if small.has(proxy, IN_USE):
                self._insert(small, proxy)

    def _insert(self, small: HashGrid, proxy: i64) -> None:
        large = self.large
        left, top, right, bottom = small.box(proxy)
        slack = large.slack_at(left, top)
        scale = large.cells_per_pixel
        first_column = i64((left - large.widest - slack) * scale)
        first_row = i64((top - large.tallest - slack) * scale)
        end_column = min(i64((right + slack) * scale) + 1, first_column + _SIDE)
        end_row = min(i64((bottom + slack) * scale) + 1, first_row + _SIDE)
        heads, nexts, proxies = self.heads, self.nexts, self.proxies
        for row in range(first_row, end_row):
            for column in range(first_column, end_column):
                cell = _cell(column, row)
                nexts = append(nexts, heads[cell])
                heads[cell] = i32(len(proxies))
                proxies = append(proxies, i32(proxy))
        self.nexts, self.proxies = nexts, proxies

    def first_links(self) -> vec[i32]:
        """For each proxy of the large grid, the head of the chain in its top-left corner's cell."""
        large = self.large
        records, heads, scale = large.records, self.heads, large.cells_per_pixel
        links = vec[i32]([NO_PROXY] * large.used)
        for proxy in range(large.used):
            at = proxy * RECORD
            column = i64((records[at + X] + records[at + LEFT]) * scale)
            row = i64((records[at + Y] + records[at + TOP]) * scale)
            links[proxy] = heads[_cell(column, row)]
        return links


def _cell(column: i64, row: i64) -> i64:
    return (row & (_SIDE - 1)) * _SIDE + (column & (_SIDE - 1))
