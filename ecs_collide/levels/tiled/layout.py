"""Where Tiled puts a map's cells and objects."""

import re
from typing import get_args

from ...components.tile_grid import Orientation, TileGeometry, checked_geometry
from ..chunks import Area
from ..model import IDENTITY, Affine, Point
from ..reading import LevelError, Record, inside, quote

# The versions before 1.10.1. A map keeps the grid of the editor that last saved it.
_ROUNDS_TO_EVEN = re.compile(r"0\.|1\.\d\b|1\.10\.0\b")


class MapLayout:
    """A map's grid. `stated_size` is that of a cell before Tiled has rounded it."""

    def __init__(self, tiled_map: Record) -> None:
        orientation = tiled_map.keyword("orientation", "orthogonal")
        if orientation not in get_args(Orientation):
            raise LevelError(
                f"the map is {quote(orientation)}, and only orthogonal, isometric, staggered and "
                "hexagonal maps can be used"
            )
        self._staggered = orientation in ("staggered", "hexagonal")
        least = 2 if self._staggered else 1
        width, height = (tiled_map.count(key, least=least) for key in ("tilewidth", "tileheight"))
        self.stated_size: Point = width, height
        axis, index, side = "y", "odd", 0
        if self._staggered:
            axis = tiled_map.keyword("staggeraxis") or axis
            index = tiled_map.keyword("staggerindex") or index
            side = tiled_map.count("hexsidelength", 0) if orientation == "hexagonal" else 0
            if _ROUNDS_TO_EVEN.match(str(tiled_map.value("tiledversion", ""))):
                width, height, side = width & ~1, height & ~1, side & ~1
            # Tiled keeps a cell's corners on whole pixels: what is beside a side must halve evenly.
            x, y = (side, 0) if axis == "x" else (0, side)
            width, height = x + int((width - x) / 2) * 2, y + int((height - y) / 2) * 2
        with inside("its grid", ValueError):
            self.geometry = checked_geometry((width, height), orientation, axis, index, side)
        # An isometric map's first cell is as far right as it has rows, and its objects are slanted.
        self.rows, self.projection = 0, IDENTITY
        if orientation == "isometric":
            self.rows = tiled_map.count("height", 0)
            self.projection = isometric_projection(self.geometry.tile_size, self.rows)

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
        if self._staggered and first_line % 2:
            is_odd = geometry.stagger_index == "odd"
            geometry = geometry._replace(stagger_index="even" if is_odd else "odd")
        x, y = self.geometry.corner(area.left, area.top, self.rows)
        own_x, own_y = geometry.corner(0, 0, area.rows)
        return geometry, (x - own_x, y - own_y)


def isometric_projection(tile_size: Point, rows: int) -> Affine:
    """Isometric objects are measured along the grid's axes, with the tile height for one cell."""
    width, height = tile_size
    return Affine(width / height / 2, -width / height / 2, 0.5, 0.5, rows * width / 2, 0)
