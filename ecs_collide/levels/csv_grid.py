"""Grids of numbers, as Tiled and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..components.tilemap import TileMap
from ..limits import MAX_TILE_VALUES
from .reading import FilePath, LevelError, check_cells, inside, quote, read_bytes, to_integer

_SEPARATORS = ",;\t"
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]*)?([eE][+-]?[0-9]+)?")
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WORD = re.compile(r"[^\W\d_]{2}")
_LETTER = re.compile(r"[^\W\d_]")
_NAMED_TILE = (
    ". Tiled's export writes a tile's `name` property in place of its id: "
    "rename that property, or read the map itself with load_tiled"
)


def load_csv(path: FilePath, tile_size: float | tuple[float, float], **options: Any) -> TileMap:
    """Read a grid of whole numbers, separated by commas, semicolons or tabs, as a TileMap.

    `options` are TileMap's keywords; Tiled's export needs `empty=-1`. A blank cell is empty. Blank
    lines, trailing separators and a title above the grid are skipped.
    """
    with inside(path, ValueError, TypeError, csv.Error):
        content = read_bytes(Path(path))
        with inside("not UTF-8 text (save it as 'CSV UTF-8')", UnicodeError):
            text = content.decode("utf-8-sig")
        empty = options.get("empty")
        return TileMap(_rows(text, 0 if empty is None else empty), tile_size, **options)


def _lines(text: str) -> Iterator[tuple[int, list[str], int]]:
    """Yield each line's number, its cells up to the last that is not blank, and its length."""
    separator = max(_SEPARATORS, key=text.count)
    check_cells(text.count(separator))
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    for cells in reader:
        length = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        # Separators alone are a row of blank cells, but a line with nothing on it is no row.
        if cells or length > 1:
            yield reader.line_num, cells, length


def _rows(text: str, empty: int) -> list[list[int]]:
    @lru_cache(MAX_TILE_VALUES)
    def value(cell: str) -> int:
        return _number(cell.strip()) if cell.strip() else empty

    rows: list[list[int]] = []
    lengths, titled = [], False
    for number, cells, length in _lines(text):
        if not rows and len(cells) == 1 and _WORD.search(cells[0]):
            titled = True
            continue
        with inside(f"line {number}"):
            if titled and not rows and not cells:
                raise LevelError("a blank row under a title may be part of the map: drop the title")
            rows.append(list(map(value, cells)))
        lengths += [(length, number)] if cells else []
    if not lengths:
        raise LevelError("it has no row of numbers separated by commas, semicolons or tabs")
    while not rows[-1]:
        rows.pop()
    width, (shortest, number) = max(map(len, rows)), min(lengths)
    if shortest < width:
        raise LevelError(f"line {number} has {shortest} cells, where another has {width}")
    check_cells(width * len(rows))
    blank = [empty] * width
    return [row + blank[len(row) :] if 0 < len(row) < width else row or blank for row in rows]


def _number(cell: str) -> int:
    if not _NUMBER.fullmatch(cell):
        hint = _NAMED_TILE if _LETTER.search(cell) else ""
        raise LevelError(
            f"{quote(cell)} is not a whole number: the file must hold only the grid, "
            f"with commas, semicolons or tabs between its cells{hint}"
        )
    if _PERHAPS_THOUSANDS.fullmatch(cell):
        raise LevelError(f"the point in {cell} may mark decimals or thousands: write it without")
    return to_integer(cell, "a cell")
