"""The cells of a layer, kept as the rectangles in which the file gave them."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from .errors import LevelError
from .record import to_integer

# Cells are decoded and kept in batches of this many, so a huge layer is never whole in memory at
# four bytes a cell.
BATCH_CELLS = 2**18


class Area(NamedTuple):
    """A rectangle of cells."""

    left: int
    top: int
    columns: int
    rows: int

    @property
    def cells(self) -> int:
        """How many cells it holds."""
        return self.columns * self.rows

    def cell(self, index: int) -> tuple[int, int]:
        """Return the column and row of the cell at a place in reading order."""
        row, column = divmod(index, self.columns)
        return self.left + column, self.top + row


class Chunk:
    """The values of an area's cells in reading order, in compressed batches."""

    def __init__(self, area: Area) -> None:
        self.area = area
        self._batches: dict[int, bytes] = {}

    @staticmethod
    def dense(area: Area, batches: Iterable["array[int]"]) -> "Chunk":
        """Take a value for every cell. There must be exactly enough."""
        chunk, count = Chunk(area), 0
        for values in batches:
            chunk._keep(count, values)
            count += len(values)
        if count != area.cells:
            fault = "truncated" if count < area.cells else "too long"
            raise LevelError(
                f"the data is {fault}: {count:,} cells, "
                f"where {area.columns}x{area.rows} needs {area.cells:,}"
            )
        return chunk

    @staticmethod
    def sparse(area: Area, filled: Mapping[int, int]) -> "Chunk":
        """Take the values of some cells, by their places in reading order."""
        if filled and max(filled) >= area.cells:
            raise LevelError(f"cell {max(filled)} is outside its {area.columns}x{area.rows} cells")
        chunk = Chunk(area)
        for start, indices in groupby(sorted(filled), lambda index: index - index % BATCH_CELLS):
            values = [0] * min(BATCH_CELLS, area.cells - start)
            for index in indices:
                values[index - start] = filled[index]
            chunk._keep(start, pack(values))
        return chunk

    def _keep(self, start: int, values: "array[int]") -> None:
        content = values.tobytes()
        if content != bytes(len(content)):
            self._batches[start] = zlib.compress(content, 1)

    def batches(self) -> Iterator[tuple[int, "array[int]"]]:
        """Yield each batch that is not all zeros, after the place of its first cell."""
        for start, content in self._batches.items():
            yield start, array("I", zlib.decompress(content))

    def filled_cells(self) -> Iterator[tuple[int, int, int]]:
        """Yield the column, row and value of each cell that is not empty."""
        for start, values in self.batches():
            for index, value in enumerate(values, start):
                if value:
                    yield *self.area.cell(index), value


def enclose(areas: Iterable[Area]) -> Area:
    """Return the smallest area round those that hold cells, or one cell if none does."""
    areas = [area for area in areas if area.cells] or [Area(0, 0, 1, 1)]
    left = min(area.left for area in areas)
    top = min(area.top for area in areas)
    right = max(area.left + area.columns for area in areas)
    bottom = max(area.top + area.rows for area in areas)
    return Area(left, top, right - left, bottom - top)


def pack(values: Iterable[int]) -> "array[int]":
    """Store cell values in four bytes each."""
    try:
        return array("I", values)
    except (ValueError, OverflowError) as error:
        raise LevelError(f"cells must be whole numbers from 0 to 2**32 - 1 ({error})") from error


def pack_list(values: list[Any]) -> "array[int]":
    """Store a JSON list of cells, which a script may have written as 1.0 or "1"."""
    plain = set(map(type, values)) <= {int}
    return pack(values if plain else [to_integer(value, "a cell") for value in values])
