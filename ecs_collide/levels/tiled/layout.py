"""Where Tiled puts a map's cells and objects, in each orientation."""

import re
from typing import Any, NamedTuple, get_args

from ...components.tile_grid import Orientation, TileGeometry, checked_geometry
from ..affine import IDENTITY, Affine, Point
from ..chunks import Area
from ..errors import LevelError, inside, quote
from ..record import Record

# The versions before 1.10.1. A map keeps the grid of the editor that last saved it.
_ROUNDS_TO_EVEN = re.compile(r"0\.|1\.\d\b|1\.10\.0\b")


class MapLayout(NamedTuple):
    """A map's grid. `rows` counts because an isometric map's first cell is that far right.

    `stated_size` is that of a cell before Tiled has rounded it.
    """

    geometry: TileGeometry
    rows: int
    stated_size: Point

    def far_corner(self, area: Area) -> Point:
        """Return how far right and down the boxes of an area's cells reach."""
        # On a staggered map, the last line but one may stick out further than the last.
        columns, rows = (
            (start, start + max(count - 2, 0), start + count - 1)
            for start, count in ((area.left, area.columns), (area.top, area.rows))
        )
        corners = [self.geometry.corner(x, y, self.rows) for x in columns for y in rows]
        width, height = self.geometry.tile_size
        return max(x for x, _ in corners) + width, max(y for _, y in corners) + height

    def part(self, area: Area) -> tuple[TileGeometry, Point]:
        """Return the geometry and position of a TileMap that holds just an area of the map."""
        geometry = self.geometry
        first_line = area.left if geometry.stagger_axis == "x" else area.top
        if geometry.orientation in ("staggered", "hexagonal") and first_line % 2:
            other: Any = "even" if geometry.stagger_index == "odd" else "odd"
            geometry = geometry._replace(stagger_index=other)
        x, y = self.geometry.corner(area.left, area.top, self.rows)
        own_x, own_y = geometry.corner(0, 0, area.rows)
        return geometry, (x - own_x, y - own_y)

    @property
    def projection(self) -> Affine:
        """What takes the coordinates of objects to the map's pixels."""
        if self.geometry.orientation != "isometric":
            return IDENTITY
        return isometric_projection(self.geometry.tile_size, self.rows)


def isometric_projection(tile_size: Point, rows: int) -> Affine:
    """Isometric objects are measured along the grid's axes, with the tile height for one cell."""
    width, height = tile_size
    return Affine(width / height / 2, -width / height / 2, 0.5, 0.5, rows * width / 2, 0)


def read_layout(tiled_map: Record) -> MapLayout:
    orientation = tiled_map.keyword("orientation", "orthogonal")
    if orientation not in get_args(Orientation):
        raise LevelError(
            f"the map is {quote(orientation)}, and only orthogonal, isometric, staggered and "
            "hexagonal maps can be used"
        )
    staggered = orientation in ("staggered", "hexagonal")
    least = 2 if staggered else 1
    stated = tiled_map.count("tilewidth", least=least), tiled_map.count("tileheight", least=least)
    (width, height), axis, index, side = stated, "y", "odd", 0
    if staggered:
        axis = tiled_map.keyword("staggeraxis") or axis
        index = tiled_map.keyword("staggerindex") or index
        side = tiled_map.count("hexsidelength", 0) if orientation == "hexagonal" else 0
        if _ROUNDS_TO_EVEN.match(str(tiled_map.value("tiledversion", ""))):
            width, height, side = width & ~1, height & ~1, side & ~1
        # Tiled keeps a cell's corners on whole pixels: what lies beside a side must halve evenly.
        across, down = (side, 0) if axis == "x" else (0, side)
        width, height = across + int((width - across) / 2) * 2, down + int((height - down) / 2) * 2
    with inside("its grid", ValueError):
        geometry = checked_geometry((width, height), orientation, axis, index, side)
    rows = tiled_map.count("height", 0) if orientation == "isometric" else 0
    return MapLayout(geometry, rows, stated)
