"""Tilesets: which tile a gid means, and where that tile is drawn."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ...components.tile_geometry import TileGeometry
from ..affine import IDENTITY, Affine, Point
from ..errors import inside
from ..images import read_image
from ..model import Crop, Figure, ImageFile, Measure, Properties, Tile
from .gids import DIAGONAL, HEXAGONAL_TURN, HORIZONTAL, LARGEST_GID, TILE_BITS, VERTICAL


@dataclass(frozen=True)
class TiledTile:
    """A tile as its tileset describes it, with figures measured from the image's top-left.

    Only a tile of a collection has an `image`, and may have a `crop` of it, or no `stated_size`.
    `defaults` are the properties of its class.
    """

    stated_size: Point | None
    kind: str = ""
    properties: Properties = field(default_factory=dict)
    defaults: Properties = field(default_factory=dict)
    figures: tuple[Figure, ...] = ()
    image: ImageFile | None = None
    crop: Crop | None = None

    @cached_property
    def size(self) -> Point:
        """The tile's size, from its image if nothing else tells."""
        if self.stated_size:
            return self.stated_size
        assert self.image
        with inside("the tileset does not state the width and height of an image"):
            return read_image(self.image).get_size()


@dataclass(frozen=True)
class Tileset:
    """A tileset. `anchor` is the point of a tile object at its position, as shares of its size."""

    tile_size: Point
    anchor: Point
    tiles: dict[int, TiledTile] = field(default_factory=dict)
    offset: Point = (0.0, 0.0)
    fits_cell: bool = False
    keeps_aspect: bool = False
    sheet: ImageFile | None = None
    margin: int = 0
    spacing: int = 0

    def artwork(self, number: int, measure: Measure) -> tuple[ImageFile, Crop] | None:
        """Return the part of an image that a tile shows, if there is such a tile."""
        if (tile := self.tiles.get(number)) and tile.image:
            return tile.image, tile.crop or (0, 0, *measure(tile.image))
        if self.sheet is None:
            return None
        width, height = map(int, self.tile_size)
        step_x, step_y = width + self.spacing, height + self.spacing
        sheet_width, sheet_height = measure(self.sheet)
        columns = max((sheet_width - self.margin + self.spacing) // step_x, 0)
        if number >= columns * ((sheet_height - self.margin + self.spacing) // step_y):
            return None
        row, column = divmod(number, columns)
        left, top = self.margin + column * step_x, self.margin + row * step_y
        return self.sheet, (left, top, width, height)


def default_anchor(geometry: TileGeometry) -> Point:
    """Return the anchor of a tileset that names none."""
    return 0.5 if geometry.orientation == "isometric" else 0.0, 1.0


class Palette(Mapping[int, Tile]):
    """A file's tilesets. As a mapping, the tiles that say anything, placed in a cell."""

    def __init__(self, tilesets: Mapping[int, Tileset], geometry: TileGeometry) -> None:
        # A gid that belongs to no tileset is a plain tile the size of a cell.
        self._tilesets = {0: Tileset(geometry.tile_size, default_anchor(geometry)), **tilesets}
        self._first_gids = sorted(self._tilesets)
        self._cell_size = geometry.tile_size
        self._hexagonal = geometry.orientation == "hexagonal"
        self._flips = range(0, LARGEST_GID, HEXAGONAL_TURN if self._hexagonal else DIAGONAL)

    def _find(self, gid: int) -> tuple[Tileset, int]:
        first = self._first_gids[bisect_right(self._first_gids, gid & TILE_BITS) - 1]
        return self._tilesets[first], (gid & TILE_BITS) - first

    def tile(self, gid: int) -> TiledTile:
        """Return the tile that a gid means."""
        tileset, number = self._find(gid)
        return tileset.tiles.get(number) or TiledTile(tileset.tile_size)

    def artwork(self, gid: int, measure: Measure) -> tuple[ImageFile, Crop] | None:
        """Return the part of an image that a gid shows, if there is such a tile."""
        tileset, number = self._find(gid)
        return tileset.artwork(number, measure)

    def in_cell(self, gid: int, size: Point) -> Affine:
        """Return what puts a tile of this size in a cell's box, standing on its bottom-left."""
        tileset, _ = self._find(gid)
        box = self._cell_size if tileset.fits_cell else size
        return self._in_box(tileset, gid, size, box, (0, self._cell_size[1]))

    def as_object(self, gid: int, size: Point, object_size: Point) -> Affine:
        """Return what puts a tile of this size round the position of an object that shows it."""
        tileset, _ = self._find(gid)
        width, height = object_size[0] or size[0], object_size[1] or size[1]
        bottom_left = -tileset.anchor[0] * width, (1 - tileset.anchor[1]) * height
        return self._in_box(tileset, gid, size, (width, height), bottom_left)

    def _in_box(
        self, tileset: Tileset, gid: int, size: Point, box: Point, bottom_left: Point
    ) -> Affine:
        """Scale a tile to a box, flip and turn it about its middle, and put it in its place."""
        scale_x, scale_y = box[0] / size[0], box[1] / size[1]
        if tileset.keeps_aspect:
            scale_x = scale_y = min(scale_x, scale_y)
        affine = Affine(scale_x, 0, 0, scale_y, -scale_x * size[0] / 2, -scale_y * size[1] / 2)
        angle = 0
        if self._hexagonal:
            angle = 60 * bool(gid & DIAGONAL) + 120 * bool(gid & HEXAGONAL_TURN)
        elif gid & DIAGONAL:
            affine = affine.then(Affine(0, 1, 1, 0))
            box = box[1], box[0]
        flips = Affine(xx=-1 if gid & HORIZONTAL else 1, yy=-1 if gid & VERTICAL else 1)
        x = bottom_left[0] + box[0] / 2 + tileset.offset[0] * scale_x
        y = bottom_left[1] - box[1] / 2 + tileset.offset[1] * scale_y
        return affine.then(flips).then(Affine.turned(angle, x, y))

    def __getitem__(self, gid: int) -> Tile:
        tile = self.tile(gid)
        if not (0 < gid <= LARGEST_GID and _says_anything(tile)):
            raise KeyError(gid)
        affine = self.in_cell(gid, tile.size) if tile.figures else IDENTITY
        return Tile(tile.defaults | tile.properties, tile.figures, affine, tile.kind)

    def __iter__(self) -> Iterator[int]:
        return (gid | flips for gid in self._described() for flips in self._flips)

    def __len__(self) -> int:
        return len(self._flips) * sum(1 for _ in self._described())

    def _described(self) -> Iterable[int]:
        """Yield the gids of the tiles that say anything, but for those another tileset hides."""
        ends = [*self._first_gids[1:], TILE_BITS + 1]
        for first, end in zip(self._first_gids, ends, strict=True):
            for number, tile in self._tilesets[first].tiles.items():
                if first + number < min(end, TILE_BITS + 1) and _says_anything(tile):
                    yield first + number


def _says_anything(tile: TiledTile) -> bool:
    return bool(tile.figures or tile.properties or tile.kind)
