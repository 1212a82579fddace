"""The cells of a layer, kept as the rectangles in which the file gave them."""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from ..components.tile_grid import TileValues
from .reading import LevelError, to_integer

# Cells are decoded and kept in batches of this many, so a huge layer is never whole in memory at
# four bytes a cell.
BATCH_CELLS = 2**18

Cell = tuple[int, int]


class Area(NamedTuple):
    left: int
    top: int
    columns: int
    rows: int

    @property
    def cells(self) -> int:
        return self.columns * self.rows

    def cell(self, index: int) -> Cell:
        """Return the column and row of the cell at a place in reading order."""
        row, column = divmod(index, self.columns)
        return self.left + column, self.top + row


class Chunk:
    """The values of an area's cells in reading order, in compressed batches."""

    def __init__(self, area: Area, batches: Iterable["array[int]"]) -> None:
        self.area = area
        self._batches: dict[int, bytes] = {}
        count = 0
        for values in batches:
            if (content := values.tobytes()) != bytes(len(content)):
                self._batches[count] = zlib.compress(content, 1)
            count += len(values)
        if count != area.cells:
            fault = "truncated" if count < area.cells else "too long"
            needed = f"{area.columns}x{area.rows} needs {area.cells:,}"
            raise LevelError(f"the data is {fault}: {count:,} cells, where {needed}")

    def batches(self, bounds: Area) -> Iterator[tuple[Area, int, "array[int]"]]:
        """Yield each batch that is not all zeros, after its area within `bounds`, and its start."""
        area = self.area._replace(left=self.area.left - bounds.left, top=self.area.top - bounds.top)
        for start, content in self._batches.items():
            yield area, start, array("I", zlib.decompress(content))


def filled_cells(chunks: list[Chunk], bounds: Area) -> Iterator[tuple[Cell, int]]:
    for chunk in chunks:
        for area, start, values in chunk.batches(bounds):
            yield from ((area.cell(i), value) for i, value in enumerate(values, start) if value)


def scattered(area: Area, filled: Mapping[int, int]) -> Iterator["array[int]"]:
    """Yield an area's batches, given the values of some cells by their places in reading order."""
    if filled and max(filled) >= area.cells:
        raise LevelError(f"cell {max(filled)} is outside its {area.columns}x{area.rows} cells")
    waiting = sorted(zip(filled, pack(filled.values()), strict=True), reverse=True)
    for start in range(0, area.cells, BATCH_CELLS):
        values = pack([0]) * min(BATCH_CELLS, area.cells - start)
        while waiting and waiting[-1][0] < start + BATCH_CELLS:
            index, value = waiting.pop()
            values[index - start] = value
        yield values


def unpack(chunks: list[Chunk], bounds: Area) -> TileValues:
    """Return the cells of `bounds` as a TileMap keeps them."""
    grid = TileValues.blank(bounds.columns, bounds.rows)
    for chunk in chunks:
        for area, start, values in chunk.batches(bounds):
            grid.fill(*area.cell(start), (area.left, area.left + area.columns), values)
    return grid


def enclose(areas: Iterable[Area]) -> Area:
    """Return the smallest area round those that hold cells, or one cell if none does."""
    areas = [area for area in areas if area.cells] or [Area(0, 0, 1, 1)]
    left = min(area.left for area in areas)
    top = min(area.top for area in areas)
    right = max(area.left + area.columns for area in areas)
    bottom = max(area.top + area.rows for area in areas)
    return Area(left, top, right - left, bottom - top)


def pack(values: Iterable[int]) -> "array[int]":
    try:
        return array("I", values)
    except (ValueError, OverflowError) as error:
        raise LevelError(f"cells must be whole numbers from 0 to 2**32 - 1 ({error})") from error


def pack_list(values: list[Any]) -> "array[int]":
    """Store a JSON list of cells, which a script may have written as 1.0 or "1"."""
    plain = set(map(type, values)) <= {int}
    return pack(values if plain else [to_integer(value, "a cell") for value in values])
