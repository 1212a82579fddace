"""Tiled's tilesets: which tile a gid means, and where that tile is drawn."""

import warnings
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from ..drawing import read_image
from ..model import IDENTITY, Affine, Crop, Figure, ImageFile, Measure, Picture, Point, Tile, Tint
from ..reading import LevelError, Record, beside, inside, quote
from .layout import MapLayout

# The bits of a gid, the number by which a map refers to a tile and flips it.
HORIZONTAL = 0x8000_0000
VERTICAL = 0x4000_0000
# On a hexagonal map, this turns a tile by 60 degrees instead.
DIAGONAL = 0x2000_0000
# A turn of 120 degrees. Other maps ignore it, yet one that was once hexagonal may still have it.
HEXAGONAL_TURN = 0x1000_0000
TILE_BITS = HEXAGONAL_TURN - 1
LARGEST_GID = 0xFFFF_FFFF
# The point of a tile object that is at its position, as shares of its size.
_ANCHORS = {
    vertical + horizontal or "center": (x, y)
    for vertical, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for horizontal, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}


def read_class(record: Record) -> str:
    """Return the class of an object or tile, which only Tiled 1.9 saves as `class`."""
    return record.text("type", "") or record.text("class", "")


def image_file(owner: Record, path: Path) -> ImageFile | None:
    """Return the image of a tileset, tile or image layer that stands in the file at `path`."""
    transparent = owner.text("transparentcolor", "")
    if reference := owner.text("image", ""):
        return ImageFile(str(beside(path, reference).absolute()), transparent)
    embedded = owner.text("imagedata", "").strip()
    return ImageFile(f"embedded in {path}", transparent, embedded) if embedded else None


class TiledTile:
    """A tile as its tileset describes it. Its reader fills in its properties and its figures.

    Only a tile of a collection has an `image`, and may have a `crop` of it, or no `stated_size`.
    """

    def __init__(self, record: Record, usual_size: Point, path: Path) -> None:
        left, top, width, height = (record.count(key, 0) for key in ("x", "y", "width", "height"))
        self.crop = (left, top, width, height) if width and height else None
        size = width or record.count("imagewidth", 0), height or record.count("imageheight", 0)
        self.image, self.kind = image_file(record, path), read_class(record)
        stated = size[0] or usual_size[0], size[1] or usual_size[1]
        self.stated_size = None if self.image and 0 in size else stated
        frames = record.records("animation")
        self.first_frame = frames[0].integer("tileid") if frames else None
        # Its own, and those of its class.
        self.properties: dict[str, Any] = {}
        self.defaults: dict[str, Any] = {}
        # Measured from the image's top-left.
        self.figures: tuple[Figure, ...] = ()

    @property
    def says_anything(self) -> bool:
        return bool(self.figures or self.properties or self.kind)

    @cached_property
    def size(self) -> Point:
        """The tile's size, from its image if nothing else tells."""
        if self.stated_size:
            return self.stated_size
        assert self.image
        with inside("the tileset does not state the width and height of an image"):
            return read_image(self.image).get_size()


class Tileset:
    """A tileset that stands in the file at `path`. Its `tiles` are filled in by its reader."""

    def __init__(self, record: Record, path: Path, layout: MapLayout) -> None:
        # A collection with no images yet has a size of 0.
        width, height = layout.geometry.tile_size
        self.tile_size = record.count("tilewidth") or width, record.count("tileheight") or height
        self.tiles: dict[int, TiledTile] = {}
        self.plain_tile = TiledTile(Record({}, ""), self.tile_size, path)
        alignment = record.keyword("objectalignment") or "unspecified"
        if alignment == "unspecified":
            alignment = "bottom" if layout.geometry.orientation == "isometric" else "bottomleft"
        if alignment not in _ANCHORS:
            raise LevelError(f"unknown objectalignment {quote(alignment)}")
        self.anchor = _ANCHORS[alignment]
        self.offset = record.record("tileoffset").point("x", "y", 0)
        self.fits_cell = record.keyword("tilerendersize") == "grid"
        self.keeps_aspect = record.keyword("fillmode") == "preserve-aspect-fit"
        self.sheet = image_file(record, path)
        numbers = (max(record.integer(key, 0), 0) for key in ("margin", "spacing", "columns"))
        self.margin, self.spacing, self.stated_columns = numbers

    def artwork(self, number: int, measure: Measure) -> tuple[ImageFile, Crop] | None:
        """Return the part of an image that a tile shows, if there is such a tile."""
        if (tile := self.tiles.get(number)) and tile.image:
            if not tile.crop and tile.stated_size not in (None, measure(tile.image)):
                _warn_resized(tile.image, f"size is {measure(tile.image)}, not {tile.stated_size}")
            return tile.image, tile.crop or (0, 0, *measure(tile.image))
        if self.sheet is None:
            return None
        width, height = map(int, self.tile_size)
        step_x, step_y = width + self.spacing, height + self.spacing
        sheet_width, sheet_height = measure(self.sheet)
        columns = max((sheet_width - self.margin + self.spacing) // step_x, 0)
        if self.stated_columns not in (0, columns):
            _warn_resized(self.sheet, f"columns are {columns}, not {self.stated_columns}")
        if number >= columns * ((sheet_height - self.margin + self.spacing) // step_y):
            return None
        row, column = divmod(number, columns)
        left, top = self.margin + column * step_x, self.margin + row * step_y
        return self.sheet, (left, top, width, height)


def _warn_resized(image: ImageFile, fault: str) -> None:
    # Colliders go by the tileset alone, so that they are the same without the images.
    cure = "colliders may not match it until its tileset is saved in Tiled again"
    warnings.warn(f"{image.path} was resized (its {fault}): {cure}", stacklevel=1)


class Palette(Mapping[int, Tile]):
    """A file's tilesets. As a mapping, the tiles that say anything, placed in a cell."""

    def __init__(self, tilesets: Mapping[int, Tileset], path: Path, layout: MapLayout) -> None:
        # A gid that belongs to no tileset is a plain tile the size of a cell.
        plain = Tileset(Record({"tilewidth": 0, "tileheight": 0}, ""), path, layout)
        self._tilesets = {0: plain, **tilesets}
        self._first_gids = sorted(self._tilesets)
        self._path, self._layout = path.absolute(), layout
        self._hexagonal = layout.geometry.orientation == "hexagonal"
        self._flips = range(0, LARGEST_GID, HEXAGONAL_TURN if self._hexagonal else DIAGONAL)

    def _find(self, gid: int) -> tuple[Tileset, int]:
        first = self._first_gids[bisect_right(self._first_gids, gid & TILE_BITS) - 1]
        return self._tilesets[first], (gid & TILE_BITS) - first

    def tile(self, gid: int) -> TiledTile:
        tileset, number = self._find(gid)
        return tileset.tiles.get(number, tileset.plain_tile)

    def picture(
        self, gid: int, object_size: Point | None, tint: Tint, measure: Measure
    ) -> Picture | None:
        """Return what a gid shows in a cell, or as an object. An animation is at its start."""
        (tileset, number), tile = self._find(gid), self.tile(gid)
        own = tileset.artwork(number, measure) if 0 < gid <= LARGEST_GID else None
        shown = own if tile.first_frame is None else tileset.artwork(tile.first_frame, measure)
        if not (own and shown):
            # Tiled lets such a tile stay in a map, and marks it with a cross.
            fault = f"tile {gid & TILE_BITS} is left out: no tileset has its image"
            warnings.warn(f"{self._path}: {fault}", stacklevel=1)
            return None
        return Picture(*shown, self.fit(gid, own[1][2:], object_size, shown[1][2:]), tint)

    def fit(
        self, gid: int, size: Point, object_size: Point | None = None, frame: Point | None = None
    ) -> Affine:
        """Return what puts a tile of this size in a cell, or round the position of an object.

        It is scaled to its box, and flipped and turned about its middle. So is a `frame` of it.
        """
        tileset, _ = self._find(gid)
        if object_size is None:
            box = self._layout.stated_size if tileset.fits_cell else size
            bottom_left = 0.0, self._layout.geometry.tile_size[1]
        else:
            box = object_size[0] or size[0], object_size[1] or size[1]
            bottom_left = -tileset.anchor[0] * box[0], (1 - tileset.anchor[1]) * box[1]
        size = frame or size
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
        if not (0 < gid <= LARGEST_GID and tile.says_anything):
            raise KeyError(gid)
        affine = self.fit(gid, tile.size) if tile.figures else IDENTITY
        return Tile(tile.defaults | tile.properties, tile.figures, affine, tile.kind)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __iter__(self) -> Iterator[int]:
        """Leave out the tiles that another tileset hides."""
        ends = [*self._first_gids[1:], TILE_BITS + 1]
        for first, end in zip(self._first_gids, ends, strict=True):
            for number, tile in self._tilesets[first].tiles.items():
                if first + number < min(end, TILE_BITS + 1) and tile.says_anything:
                    yield from (first + number | flips for flips in self._flips)
