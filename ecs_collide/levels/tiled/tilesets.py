"""Tilesets: which tile a gid means, and where that tile is drawn."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ..affine import Frame, Point
from ..model import Figure, Properties, Tile
from .gids import (
    ALL_FLIPS,
    DIAGONAL,
    HORIZONTAL,
    LARGEST_GID,
    TILE_BITS,
    VERTICAL,
)


@dataclass(frozen=True)
class TileImage:
    """A tile as its tileset describes it, with figures measured from the image's top-left."""

    size: Point
    kind: str = ""
    properties: Properties = field(default_factory=dict)
    figures: tuple[Figure, ...] = ()


@dataclass(frozen=True)
class Tileset:
    """A tileset. `anchor` is the point of a tile object at its position, as shares of its size."""

    tile_size: Point
    tiles: dict[int, TileImage] = field(default_factory=dict)
    offset: Point = (0.0, 0.0)
    anchor: Point = (0.0, 1.0)
    fits_cell: bool = False
    keeps_aspect: bool = False

    def frame(self, tile: TileImage, gid: int, box: Point, bottom_left: Point) -> Frame:
        """Return the frame that draws a tile, flipped as `gid` says, in a box of size `box`."""
        width, height = tile.size
        scale_x, scale_y = box[0] / width, box[1] / height
        if self.keeps_aspect:
            scale_x = scale_y = min(scale_x, scale_y)
        frame = Frame(xx=scale_x, yy=scale_y, x=-scale_x * width / 2, y=-scale_y * height / 2)
        if gid & DIAGONAL:
            frame = frame.then(Frame(0, 1, 1, 0))
            box = box[1], box[0]
        return frame.then(
            Frame(
                xx=-1 if gid & HORIZONTAL else 1,
                yy=-1 if gid & VERTICAL else 1,
                x=bottom_left[0] + box[0] / 2 + self.offset[0] * scale_x,
                y=bottom_left[1] - box[1] / 2 + self.offset[1] * scale_y,
            )
        )


class Palette(Mapping[int, Tile]):
    """A file's tilesets. As a mapping, the tiles with shapes or properties, placed in a cell."""

    def __init__(self, tilesets: Mapping[int, Tileset], cell_size: Point) -> None:
        # A gid that belongs to no tileset is a plain tile the size of a cell.
        self._tilesets = {0: Tileset(cell_size), **tilesets}
        self._first_gids = sorted(self._tilesets)
        self._cell_size = cell_size

    def find(self, gid: int) -> tuple[Tileset, TileImage]:
        """Return the tile that a gid means, with its tileset."""
        first = self._first_gids[bisect_right(self._first_gids, gid & TILE_BITS) - 1]
        tileset = self._tilesets[first]
        return tileset, tileset.tiles.get((gid & TILE_BITS) - first) or TileImage(tileset.tile_size)

    def __getitem__(self, gid: int) -> Tile:
        tileset, tile = self.find(gid)
        if not (0 < gid <= LARGEST_GID and (tile.figures or tile.properties)):
            raise KeyError(gid)
        box = self._cell_size if tileset.fits_cell else tile.size
        frame = tileset.frame(tile, gid, box, (0, self._cell_size[1]))
        return Tile(tile.properties, tile.figures, frame)

    def __iter__(self) -> Iterator[int]:
        return (gid | flips for gid in self._described() for flips in ALL_FLIPS)

    def __len__(self) -> int:
        return len(ALL_FLIPS) * sum(1 for _ in self._described())

    def _described(self) -> Iterable[int]:
        ends = [*self._first_gids[1:], TILE_BITS + 1]
        for first, end in zip(self._first_gids, ends, strict=True):
            for number, tile in self._tilesets[first].tiles.items():
                if first + number < min(end, TILE_BITS + 1) and (tile.figures or tile.properties):
                    yield first + number
