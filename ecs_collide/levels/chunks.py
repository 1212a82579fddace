"""The cells of a layer, kept as the rectangles in which the file gave them."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .errors import LevelError
from .record import to_integer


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


class Chunk(NamedTuple):
    """The values of an area's cells, row by row."""

    area: Area
    values: "array[int]"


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


def whole_chunk(area: Area, values: "array[int]") -> Chunk:
    """Pair an area with its values, of which there must be exactly enough."""
    if len(values) != area.cells:
        fault = "truncated" if len(values) < area.cells else "too long"
        raise LevelError(
            f"the data is {fault}: {len(values):,} cells, "
            f"where {area.columns}x{area.rows} needs {area.cells:,}"
        )
    return Chunk(area, values)


def join_rows(chunks: Sequence[Chunk], bounds: Area) -> list["array[int]"]:
    """Lay chunks out as the rows of `bounds`, with 0 between them."""
    # Empty rows are all one object, so the gap between far chunks costs little.
    blank = array("I", [0]) * bounds.columns
    rows = [blank] * bounds.rows
    for area, values in chunks:
        left = area.left - bounds.left
        for row in range(area.rows if area.columns else 0):
            index = area.top - bounds.top + row
            piece = values[row * area.columns : (row + 1) * area.columns]
            if rows[index] is blank:
                if not any(piece):
                    continue
                rows[index] = blank[:]
            rows[index][left : left + area.columns] = piece
    return rows
