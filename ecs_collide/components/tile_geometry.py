"""The size and arrangement of a tile map's cells, checked."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, get_args

from .. import checks
from ..forms.slanted_layout import IsometricLayout, SlantedLayout, StaggeredLayout

Orientation = Literal["orthogonal", "isometric", "staggered", "hexagonal"]
StaggerAxis = Literal["x", "y"]
StaggerIndex = Literal["odd", "even"]


class TileGeometry(NamedTuple):
    """The fields are TileMap's keywords, with their defaults."""

    tile_size: tuple[float, float]
    orientation: Orientation = "orthogonal"
    stagger_axis: StaggerAxis = "y"
    stagger_index: StaggerIndex = "odd"
    hex_side: float = 0.0

    @staticmethod
    def checked(
        tile_size: object,
        orientation: object,
        stagger_axis: object,
        stagger_index: object,
        hex_side: object,
    ) -> TileGeometry:
        geometry = TileGeometry(
            _checked_tile_size(tile_size),
            _one_of(Orientation, orientation, "orientation"),
            _one_of(StaggerAxis, stagger_axis, "stagger_axis"),
            _one_of(StaggerIndex, stagger_index, "stagger_index"),
            checks.size(hex_side, "hex_side"),
        )
        width, height = geometry.tile_size
        name, room = ("width", width) if geometry.stagger_axis == "x" else ("height", height)
        if geometry.orientation == "hexagonal" and 0 < room < geometry.hex_side:
            raise ValueError(
                f"hex_side is {geometry.hex_side:g}, which is more than the {name} in tile_size, "
                f"{room:g}"
            )
        return geometry

    def updated(self, **fields: object) -> TileGeometry:
        return TileGeometry.checked(**self._asdict() | fields)

    def keywords(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        defaults = self._field_defaults
        return {key: value for key, value in self._asdict().items() if value != defaults.get(key)}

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


def _checked_tile_size(value: object) -> tuple[float, float]:
    width, height = checks.pair(value, "tile_size") if hasattr(value, "__len__") else (value, value)
    return checks.size(width, "tile_size"), checks.size(height, "tile_size")


def _one_of(kind: object, value: object, field: str) -> Any:
    words = get_args(kind)
    wanted = " or ".join(map(repr, words))
    if not isinstance(value, str):
        raise checks.wrong_type(field, wanted, value)
    if value not in words:
        raise ValueError(f"{field} must be {wanted}, not {value!r}")
    return words[words.index(value)]
