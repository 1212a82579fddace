"""Where Tiled draws a layer's pictures, and in which order."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..affine import Affine, Point
from ..chunks import Chunk
from ..files import beside
from ..images import limited, parse_color
from ..model import Crop, ImageFile, Measure, Picture, Tint
from ..record import Record
from .gids import TILE_BITS
from .layout import MapLayout
from .objects import TiledObject
from .tilesets import Palette


class Lineage(NamedTuple):
    """A layer's map, and the records of the groups that it is in followed by its own."""

    path: Path
    tiled_map: Record
    layers: tuple[Record, ...] = ()

    @property
    def layer(self) -> Record:
        """The layer's own record."""
        return self.layers[-1]


def image_file(owner: Record, path: Path) -> ImageFile | None:
    """Return the image that a tileset, tile or image layer names in the file at `path`."""
    if not (reference := owner.text("image", "")):
        return None
    return ImageFile(str(beside(path, reference).absolute()), owner.text("transparentcolor", ""))


def cell_pictures(
    lineage: Lineage, layout: MapLayout, palette: Palette, chunks: list[Chunk], measure: Measure
) -> Iterator[Picture]:
    """Yield the tiles of a tile layer. Slanted maps are drawn from the top of the screen down."""
    orthogonal = layout.geometry.orientation == "orthogonal"
    order = lineage.tiled_map.keyword("renderorder") if orthogonal else ""
    across, down = -1 if "left" in order else 1, -1 if "up" in order else 1
    cells = limited(cell for chunk in chunks for cell in chunk.filled_cells())
    placed = [(*layout.corner(column, row), gid) for column, row, gid in cells]
    placed.sort(key=lambda cell: (cell[1] * down, cell[0] * across))
    tint = _tint(lineage)
    in_cell = {}
    for gid in dict.fromkeys(gid for _, _, gid in placed):
        if artwork := _artwork(lineage, palette, gid, measure):
            in_cell[gid] = *artwork, palette.in_cell(gid, artwork[1][2:])
    for x, y, gid in placed:
        if gid in in_cell:
            file, crop, affine = in_cell[gid]
            yield Picture(file, crop, affine.moved(x, y), tint)


def object_pictures(
    lineage: Lineage,
    layout: MapLayout,
    objects: list[tuple[TiledObject, Palette]],
    measure: Measure,
) -> Iterator[Picture]:
    """Yield the tiles that the visible objects of a layer show."""
    if lineage.layer.keyword("draworder") != "index":
        objects = sorted(objects, key=lambda entry: entry[0].position[1])
    red, green, blue, alpha = _tint(lineage)
    for source, palette in objects:
        shown = source.gid and source.visible
        if shown and (artwork := _artwork(lineage, palette, source.gid, measure)):
            place = Affine.turned(source.angle, *layout.projection.apply(*source.position))
            affine = palette.as_object(source.gid, artwork[1][2:], source.size).then(place)
            yield Picture(*artwork, affine, (red, green, blue, alpha * source.opacity))


def image_pictures(
    lineage: Lineage, offset: Point, map_size: Point, measure: Measure
) -> Iterator[Picture]:
    """Yield an image layer's image: once, or if it repeats, as often as covers the map."""
    layer, tint = lineage.layer, _tint(lineage)
    if file := image_file(layer, lineage.path):
        width, height = measure(file)
        for y in _places(layer.boolean("repeaty"), height, offset[1], map_size[1]):
            for x in _places(layer.boolean("repeatx"), width, offset[0], map_size[0]):
                yield Picture(file, (0, 0, width, height), Affine(x=x, y=y), tint)


def _places(repeats: bool, step: int, offset: float, extent: float) -> range:
    if not repeats:
        return range(1)
    return range(int(-offset // step) * step, int(-((offset - extent) // step)) * step, step)


def _artwork(
    lineage: Lineage, palette: Palette, gid: int, measure: Measure
) -> tuple[ImageFile, Crop] | None:
    artwork = palette.artwork(gid, measure)
    if artwork is None:
        # Tiled lets such a tile stay in a map, and marks it with a cross.
        fault = f"tile {gid & TILE_BITS} is left out: no tileset has its image"
        warnings.warn(f"{lineage.path}: {fault}", stacklevel=1)
    return artwork


def _tint(lineage: Lineage) -> Tint:
    red = green = blue = alpha = 1.0
    for layer in lineage.layers:
        color = parse_color(layer.text("tintcolor", "") or "ffffff").normalize()
        red, green, blue = red * color[0], green * color[1], blue * color[2]
        alpha *= color[3] * layer.number("opacity", 1)
    return red, green, blue, alpha
