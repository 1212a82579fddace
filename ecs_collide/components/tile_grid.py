"""A tile map's cells: their size and arrangement, and their values in two bytes each."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, Literal, NamedTuple, get_args

from .. import checks
from ..forms.cells import Cells
from ..forms.slanted_layout import IsometricLayout, SlantedLayout, StaggeredLayout
from ..limits import MAX_CELLS, MAX_TILE_VALUES

Orientation = Literal["orthogonal", "isometric", "staggered", "hexagonal"]
Axis = Literal["x", "y"]
Parity = Literal["odd", "even"]
Value = int | str


class TileGeometry(NamedTuple):
    """The fields are TileMap's keywords, with their defaults."""

    tile_size: tuple[float, float]
    orientation: Orientation = "orthogonal"
    stagger_axis: Axis = "y"
    stagger_index: Parity = "odd"
    hex_side: float = 0.0

    def has_area(self) -> bool:
        # Slanted layouts divide by half a cell.
        return min(self.tile_size) * 0.5 > 0.0

    def slanted_layout(self, rows: int) -> SlantedLayout | None:
        """Where the cells of a map with so many rows lie, unless it is orthogonal."""
        width, height = self.tile_size
        if self.orientation == "orthogonal":
            return None
        if self.orientation == "isometric":
            return IsometricLayout(width, height, rows)
        side = self.hex_side if self.orientation == "hexagonal" else 0.0
        by_column, shifts_odd = self.stagger_axis == "x", self.stagger_index == "odd"
        return StaggeredLayout(width, height, side, by_column, shifts_odd)

    def corner(self, column: int, row: int, rows: int) -> tuple[float, float]:
        """The top-left of a cell's box, in a map with so many rows. The cell may be off the map."""
        layout = self.slanted_layout(rows)
        width, height = self.tile_size
        return (column * width, row * height) if layout is None else layout.corner(column, row)


def checked_geometry(
    tile_size: Any, orientation: Any, stagger_axis: Any, stagger_index: Any, hex_side: object
) -> TileGeometry:
    is_pair = hasattr(tile_size, "__len__")
    sides = checks.pair(tile_size, "tile_size") if is_pair else (tile_size, tile_size)
    width, height = (checks.size(side, "tile_size") for side in sides)
    orientation = _one_of(Orientation, orientation, "orientation")
    axis = _one_of(Axis, stagger_axis, "stagger_axis")
    index = _one_of(Parity, stagger_index, "stagger_index")
    side = checks.size(hex_side, "hex_side")
    name, room = ("width", width) if axis == "x" else ("height", height)
    if orientation == "hexagonal" and 0 < room < side:
        raise ValueError(
            f"hex_side is {side:g}, which is more than the {name} in tile_size, {room:g}"
        )
    return TileGeometry((width, height), orientation, axis, index, side)


def _one_of(kind: object, value: object, field: str) -> Any:
    words = get_args(kind)
    wanted = " or ".join(map(repr, words))
    if not isinstance(value, str):
        raise checks.wrong_type(field, wanted, value)
    if value not in words:
        raise ValueError(f"{field} must be {wanted}, not {value!r}")
    return words[words.index(value)]


class TileValues:
    """Cells hold numbers into `values`, whose first entry is the empty value."""

    def __init__(self, rows: object, empty: object) -> None:
        lines = _lines(rows)
        self.is_text = isinstance(lines[0] if len(lines) else empty, str)
        columns = self._width(lines)
        self.empty: Value | None = None if empty is None else self.checked(empty, "empty")
        blank = self.empty if self.empty is not None else " " if self.is_text else 0
        self.values: list[Value] = [blank]
        self._entries: dict[Value, int] = {blank: 0}
        self.cells = Cells(columns, len(lines))
        for row, line in enumerate(lines):
            self.fill(0, row, (0, columns), line.tolist() if hasattr(line, "tolist") else line)

    @staticmethod
    def blank(columns: int, rows: int) -> TileValues:
        """A grid of zeros."""
        _check_size(columns, rows)
        grid = TileValues([], None)
        grid.cells = Cells(columns, rows)
        return grid

    def fill(self, column: int, row: int, wrap: tuple[int, int], values: Iterable[object]) -> None:
        """Write values in reading order from a cell on, within the range of columns `wrap`."""
        self.cells.fill(column, row, wrap, values, self._entry_for_cell)

    def copy(self) -> TileValues:
        """A grid of its own, for the price of copying two bytes a cell."""
        twin = copy.copy(self)
        twin.values, twin._entries = self.values.copy(), self._entries.copy()
        twin.cells = self.cells.copy()
        return twin

    def _width(self, lines: Sequence[Any]) -> int:
        if len(lines) and isinstance(lines[0], Sized):
            _check_size(len(lines[0]), len(lines))
        for row, line in enumerate(lines):
            if not isinstance(line, Sized) or isinstance(line, str) != self.is_text:
                wanted = "text, like the first" if self.is_text else "a row of integers"
                raise checks.wrong_type(f"rows[{row}]", wanted, line)
            if not self.is_text and len(line) != len(lines[0]):
                raise ValueError(
                    f"rows are ragged: row {row} has {len(line)} cells, row 0 has {len(lines[0])}"
                )
        columns = max(map(len, lines), default=0)
        _check_size(columns, len(lines))
        return columns

    def checked(self, value: object, field: str) -> Value:
        """A value of the kind that this map holds."""
        if not self.is_text:
            return checks.whole(value, field)
        if not isinstance(value, str) or len(value) != 1:
            raise checks.wrong_type(field, "one character, as the rows are text", value)
        return str(value)

    def checked_cell(self, value: object, field: str) -> Value:
        checked = self.checked(value, field)
        if self.empty is None and isinstance(checked, int) and checked < 0:
            raise ValueError(
                f"{field} is {checked}. If negative cells mean nothing is there, as in "
                "Tiled's CSV export, pass empty=-1"
            )
        return checked

    def is_empty(self, value: Value) -> bool:
        return value == self.values[0] or (value == "." and self.empty is None)

    @property
    def size(self) -> tuple[int, int]:
        return self.cells.columns, self.cells.rows

    def has(self, column: int, row: int) -> bool:
        return 0 <= column < self.cells.columns and 0 <= row < self.cells.rows

    def get(self, column: int, row: int) -> Value:
        return self.values[self.cells.get(column, row) if self.has(column, row) else 0]

    def entry_for(self, value: Value) -> int | None:
        """The value's number, new if need be; None if the palette is full."""
        if value not in self._entries:
            if len(self.values) > MAX_TILE_VALUES:
                return None
            self._entries[value] = len(self.values)
            self.values.append(value)
        return self._entries[value]

    def _entry_for_cell(self, value: object, column: int, row: int) -> int:
        entry = self._entries.get(value) if type(value) is int else None
        if entry is None:
            entry = self.entry_for(self.checked_cell(value, f"rows[{row}][{column}]"))
        if entry is None:
            raise ValueError(f"rows hold more than the limit of {MAX_TILE_VALUES:,} tile values")
        return entry

    def to_rows(self) -> list[Any]:
        entries = map(self.cells.row_entries, range(self.cells.rows))
        rows: list[list[Any]] = [[self.values[entry] for entry in row] for row in entries]
        return ["".join(row) for row in rows] if self.is_text else rows


def _check_size(columns: int, rows: int) -> None:
    if max(columns, 1) * rows > MAX_CELLS:
        raise ValueError(f"rows make a {columns}x{rows} map, past the limit of 2^28 cells")


def _lines(rows: Any) -> Any:
    if isinstance(rows, str):
        lines: Any = rows.removeprefix("\ufeff").splitlines()
        # The line breaks that follow and precede triple quotes are not rows.
        if lines and not lines[0]:
            del lines[0]
        if len(lines) > 1 and not lines[-1].strip() and not rows.endswith(("\n", "\r")):
            del lines[-1]
        return lines
    if not hasattr(rows, "__iter__") or isinstance(rows, (bytes, Mapping)):
        raise checks.wrong_type("rows", "rows of integers or of characters", rows)
    lines = rows if isinstance(rows, Sized) and hasattr(rows, "__getitem__") else list(rows)
    if len(lines) and isinstance(lines[0], str):
        lines = [line.rstrip("\r\n") if isinstance(line, str) else line for line in lines]
        lines[0] = lines[0].removeprefix("\ufeff")
    elif len(lines) and _is_row_of_characters(lines[0]):
        lines = ["".join(line) if _is_row_of_characters(line) else line for line in lines]
    return lines


def _is_row_of_characters(line: Any) -> bool:
    is_row = isinstance(line, Sized) and hasattr(line, "__iter__") and len(line) > 0
    return is_row and all(isinstance(value, str) and len(value) == 1 for value in line)
