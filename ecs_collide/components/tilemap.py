"""The TileMap component."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from pygame import Vector2

from .. import checks
from ..checks import Point
from ..forms.form import Form, PartForm
from ..forms.history import before_edit
from ..forms.slanted_tiles import SlantedTiles
from ..forms.tiles import Tile, Tiles
from .component import repr_of
from .compound import Assembly
from .loans import end_loan
from .shape import Shape, ShapeOptions, checked_shape
from .tile_grid import Axis, Orientation, Parity, TileGeometry, TileValues, Value, checked_geometry

if TYPE_CHECKING:
    from typing_extensions import Unpack

_NOTHING = Tile(False, None)
_FILLED = Tile(True, None)
_USUAL = TileGeometry._field_defaults | {"tiles": {}, "fill_unlisted": True}


def _layout(name: str, doc: str) -> Any:
    """A property for a field of the map's TileGeometry."""

    def assign(tilemap: TileMap, value: object) -> None:
        tilemap._lay_out(**{name: value})

    return property(lambda tilemap: getattr(tilemap._geometry, name), assign, doc=doc)


class TileMap(Assembly):
    """A grid of cells, with its top-left corner at the position. Static unless told otherwise.

    rows: rows of integers (lists, a 2-D numpy array) or of characters (a list of strings, or one
        multi-line string).
    tile_size: a number, or a width and height.
    tiles: maps a value to a shape measured from the top-left of the cell's box,
        or to None for no geometry.
    empty: the value that means nothing is there: 0 by default, or space and "." for characters.
    fill_unlisted: whether a value that is not in `tiles` fills its cell.
    orientation: "orthogonal", "isometric", "staggered" or "hexagonal", laid out as in Tiled.
    stagger_axis, stagger_index: on the last two, whether the "odd" or the "even" rows ("y") or
        columns ("x") are shifted by half a cell.
    hex_side: on a hexagonal map, the length of a cell's sides along the stagger axis.

    `tilemap[column, row]` reads and writes a cell. Outside the map it reads as empty.
    """

    __slots__ = ("_fill_unlisted", "_geometry", "_grid", "_palette", "_tile_ids", "_tiles")

    orientation: Orientation = _layout("orientation", "How the cells are laid out.")
    stagger_axis: Axis = _layout("stagger_axis", 'Rows ("y") or columns ("x") are staggered.')
    stagger_index: Parity = _layout("stagger_index", 'The "odd" or the "even" ones are shifted.')
    hex_side: float = _layout("hex_side", "The length of a hexagon's sides along the stagger axis.")

    def __init__(
        self,
        rows: str | Iterable[Any] | TileValues,
        tile_size: float | Point,
        *,
        tiles: Mapping[Any, Shape | None] | None = None,
        empty: Value | None = None,
        fill_unlisted: bool = True,
        orientation: Orientation = "orthogonal",
        stagger_axis: Axis = "y",
        stagger_index: Parity = "odd",
        hex_side: float = 0,
        **options: Unpack[ShapeOptions],
    ) -> None:
        options.setdefault("static", True)
        geometry = checked_geometry(tile_size, orientation, stagger_axis, stagger_index, hex_side)
        fills = checks.flag(fill_unlisted, "fill_unlisted")
        # The library itself may pass a grid that is ready made. The map then owns it.
        grid = rows if isinstance(rows, TileValues) else TileValues(rows, empty)
        checked_tiles = self._checked_tiles(grid, tiles)
        super().__init__(**options)
        self._geometry, self._fill_unlisted = geometry, fills
        self._set_cells(grid, checked_tiles)

    @property
    def size(self) -> tuple[int, int]:
        """The number of columns and of rows."""
        return self._grid.size

    @property
    def rows(self) -> list[Any]:
        """A copy of the cells: lists of integers, or strings. Assign to replace them all."""
        return self._grid.to_rows()

    @rows.setter
    def rows(self, rows: str | Iterable[Any]) -> None:
        self._replace(TileValues(rows, self._grid.empty), self._tiles)

    @property
    def tile_size(self) -> Vector2:
        """The width and height of a cell's box."""
        return Vector2(self._geometry.tile_size)

    @tile_size.setter
    def tile_size(self, value: float | Point) -> None:
        self._lay_out(tile_size=value)

    def _lay_out(self, **fields: object) -> None:
        self._geometry = checked_geometry(**self._geometry._asdict() | fields)
        self._reshape()

    @property
    def tiles(self) -> Mapping[Any, Shape | None]:
        """A read-only view of the shapes by value. Assign to replace them."""
        return MappingProxyType(self._tiles)

    @tiles.setter
    def tiles(self, tiles: Mapping[Any, Shape | None] | None) -> None:
        self._replace(self._grid, tiles)

    @property
    def empty(self) -> Value:
        """The value to write into a cell to clear it."""
        return self._grid.values[0]

    @empty.setter
    def empty(self, value: Value | None) -> None:
        self._replace(TileValues(self._grid.to_rows(), value), self._tiles)

    @property
    def fill_unlisted(self) -> bool:
        """Whether a value that is not in `tiles` fills its cell."""
        return self._fill_unlisted

    @fill_unlisted.setter
    def fill_unlisted(self, value: bool) -> None:
        self._fill_unlisted = checks.flag(value, "fill_unlisted")
        self._part_changed()

    def __getitem__(self, cell: tuple[int, int]) -> Any:
        return self._grid.get(*_checked_cell(cell))

    def __setitem__(self, cell: tuple[int, int], value: Value) -> None:
        column, row = _checked_cell(cell)
        grid = self._grid
        if not grid.has(column, row):
            columns, rows = grid.size
            raise IndexError(f"cell ({column}, {row}) is outside this {columns}x{rows} map")
        value = grid.checked_cell(value, "a cell")
        if value == grid.get(column, row):
            return
        end_loan(grid)
        if (entry := grid.entry_for(value)) is None:
            # In a new grid, the values that are no longer in any cell give up their places.
            lines = [list(line) for line in grid.to_rows()]
            lines[row][column] = value
            return self._replace(TileValues(lines, grid.empty), self._tiles)
        form = self._form
        before_edit(grid.cells, (column, row, column + 1, row + 1))
        grid.cells.put(column, row, entry)
        if entry == len(self._palette) or not isinstance(form, Tiles):
            self._reshape()
        else:
            self._after_edit(*form.cell_bounds(column, row))

    # Without this, `for x in tilemap` would try __getitem__ with plain numbers.
    __iter__ = None

    def _replace(self, grid: TileValues, tiles: object) -> None:
        self._set_cells(grid, self._checked_tiles(grid, tiles))

    def _checked_tiles(self, grid: TileValues, tiles: object) -> dict[Value, Shape | None]:
        if tiles is not None and not isinstance(tiles, Mapping):
            raise checks.wrong_type("tiles", "a dict from cell values to shapes", tiles)
        checked = {
            grid.checked(value, "each key of tiles"): (
                None if shape is None else checked_shape(shape, f"tiles[{value!r}]")
            )
            for value, shape in (tiles or {}).items()
        }
        self._check_nesting([shape for shape in checked.values() if shape is not None], "tiles")
        return checked

    def _set_cells(self, grid: TileValues, tiles: dict[Value, Shape | None]) -> None:
        shapes = {value: shape for value, shape in tiles.items() if shape is not None}
        self._grid, self._tiles = grid, tiles
        self._set_parts(tuple(shapes.values()))
        self._tile_ids = dict(zip(shapes, self._part_ids, strict=True))

    def _part_changed(self) -> None:
        # `_make_form` fills it again.
        self._palette: list[Tile] = []
        self._reshape()

    def _tile_for(self, value: Value) -> Tile:
        if self._grid.is_empty(value):
            return _NOTHING
        if value not in self._tiles:
            return _FILLED if self._fill_unlisted else _NOTHING
        shape = self._tiles[value]
        form = shape._form if shape is not None and shape._enabled else None
        return _NOTHING if form is None else Tile(False, PartForm(form, self._tile_ids[value]))

    def _make_form(self) -> Form | None:
        new_values = self._grid.values[len(self._palette) :]
        self._palette = self._palette + [self._tile_for(value) for value in new_values]
        if 0 in self._grid.size or not self._geometry.has_area():
            return None
        cells, x, y = self._grid.cells, self._offset_x, self._offset_y
        if layout := self._geometry.slanted_layout(cells.rows):
            return SlantedTiles(cells, self._palette, layout, x, y, self._flags)
        return Tiles(cells, self._palette, *self._geometry.tile_size, x, y, self._flags)

    def _settings(self) -> dict[str, Any]:
        own = self._geometry._asdict() | {"tiles": dict(self._tiles), "empty": self._grid.empty}
        own |= {"fill_unlisted": self._fill_unlisted} | super()._keywords()
        settings = {name: value for name, value in own.items() if value != _USUAL.get(name)}
        if not settings.pop("static", False):
            settings["static"] = False
        return settings

    def _keywords(self) -> dict[str, Any]:
        return {"rows": self._grid.to_rows()} | self._settings()

    def __repr__(self) -> str:
        cells, values = "{}x{} cells".format(*self._grid.size), f"{len(self._tiles)} values"
        return repr_of(self, {"rows": None} | self._settings(), rows=cells, tiles=values)


def _checked_cell(cell: Any) -> tuple[int, int]:
    try:
        column, row = cell
    except (TypeError, ValueError):
        raise checks.wrong_type("a cell", "given as tilemap[column, row]", cell) from None
    return checks.whole(column, "column"), checks.whole(row, "row")
