"""The storage of a tile map: two bytes a cell."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i16, i64, u8

# A new grid grows by this many cells at a time, as a list of them all would take eight bytes each.
_GROWTH: Final = 1 << 16


@final
class Cells:
    """For each cell, the number of its entry in a palette."""

    def __init__(self, columns: i64, rows: i64) -> None:
        self.columns = columns
        self.rows = rows
        count = columns * rows
        zeros = vec[i16]([0] * min(count, _GROWTH))
        entries = vec[i16](capacity=count)
        while len(entries) < count:
            entries = extend(entries, zeros[: count - len(entries)])
        self.entries = entries

    def copy(self) -> Cells:
        twin = Cells(0, 0)
        twin.columns = self.columns
        twin.rows = self.rows
        twin.entries = self.entries[:]
        return twin

    def _index(self, column: i64, row: i64) -> i64:
        """Bands of eight rows are stored by column, so that neighbours share a cache line."""
        band_top = row & ~7
        return band_top * self.columns + column * min(self.rows - band_top, 8) + (row & 7)

    def get(self, column: i64, row: i64) -> i64:
        index = self._index(column, row)
        return i64(self.entries[index])

    def any_in(self, block: tuple[i64, i64, i64, i64], is_empty: vec[u8]) -> bool:
        """Whether any cell, from a first column and row up to two ends, may hold something."""
        entries = self.entries
        for row in range(block[1], block[3]):
            for column in range(block[0], block[2]):
                entry = i64(entries[self._index(column, row)])
                if entry >= len(is_empty) or not is_empty[entry]:
                    return True
        return False

    def put(self, column: i64, row: i64, entry: i64) -> None:
        self.entries[self._index(column, row)] = i16(entry)

    def row_entries(self, row: i64) -> list[int]:
        return [int(self.get(column, row)) for column in range(self.columns)]

    def fill(
        self,
        column: i64,
        row: i64,
        wrap: tuple[i64, i64],
        values: Iterable[object],
        entry_of: Callable[[object, int, int], int],
    ) -> None:
        """Write values in reading order from a cell on, within the range of columns `wrap`.

        `entry_of(value, column, row)` is asked about each value that has not been seen yet.
        """
        known: dict[object, int] = {}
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
            if column == wrap[1]:
                column = wrap[0]
                row += 1
