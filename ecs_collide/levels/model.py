"""What every level format is read into: plain data, with no components and no entities."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..components.tile_geometry import TileGeometry
from .affine import IDENTITY, Affine, Point
from .chunks import Area, Chunk

Properties = dict[str, Any]

# Old Tiled maps hold every property as text, and a flag may have been made an int or a float.
_FLAG_VALUES = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


class Flags(NamedTuple):
    """The shape keywords that a level may set."""

    sensor: bool = False
    one_way: bool = False

    def updated(self, properties: Properties) -> "Flags":
        """Return these flags, overridden by the properties of the same names."""
        flags = self
        for name, value in properties.items():
            # LDtk capitalises names.
            flag = name.strip().lower()
            if flag in self._fields and (word := str(value).strip().lower()) in _FLAG_VALUES:
                flags = flags._replace(**{flag: _FLAG_VALUES[word]})
        return flags


@dataclass(frozen=True)
class Figure:
    """One shape as it was drawn: `points`, or a box of `size` from the origin, under `affine`."""

    kind: Literal["rectangle", "ellipse", "capsule", "polygon", "polyline"]
    size: Point = (0.0, 0.0)
    points: tuple[Point, ...] = ()
    affine: Affine = IDENTITY
    properties: Properties = field(default_factory=dict, compare=False)
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class Tile:
    """What a cell's value stands for. `affine` puts the figures in the cell."""

    properties: Properties
    figures: tuple[Figure, ...] = ()
    affine: Affine = IDENTITY
    kind: str = ""


@dataclass(frozen=True)
class PlacedObject:
    """An object of a layer. `affine` puts its figures round its position, before it is turned.

    Only an object that shows a tile has a `tile_box`, the stand-in for a tile's whole cell.
    """

    name: str
    kind: str
    id: int | str | None
    properties: Properties
    position: Point
    angle: float = 0.0
    figures: tuple[Figure, ...] = ()
    affine: Affine = IDENTITY
    tile_box: Figure | None = None


class ImageFile(NamedTuple):
    """An image on disk, and the colour in it that stands for nothing, if it has one."""

    path: str
    transparent: str = ""


# Left, top, width and height.
Crop = tuple[int, int, int, int]
# What red, green, blue and alpha are multiplied by.
Tint = tuple[float, float, float, float]


class Picture(NamedTuple):
    """A part of an image. `affine` puts it in its layer, and may scale, flip and turn it."""

    file: ImageFile
    crop: Crop
    affine: Affine
    tint: Tint = (1, 1, 1, 1)


# Gives the width and height of an image.
Measure = Callable[[ImageFile], tuple[int, int]]


@dataclass(frozen=True)
class Layer:
    """What all layers have.

    `path` is the names of its groups, then its own. The groups count in `offset` and `flags`.
    `pictures` gives them in drawing order. It is called only on demand, as it needs the images.
    """

    path: tuple[str, ...]
    offset: Point
    flags: Flags
    properties: Properties
    pictures: Callable[[Measure], Iterable[Picture]]


@dataclass(frozen=True)
class ImageLayer(Layer):
    """A layer that is one image, and has nothing to spawn."""


@dataclass(frozen=True)
class GridLayer(Layer):
    """A layer of cells. `tiles` has the values about which the editor says anything.

    Its TileMap holds the cells of `bounds`, lays them out by `geometry`, and stands at `corner`.
    """

    geometry: TileGeometry
    bounds: Area
    corner: Point
    chunks: list[Chunk]
    tiles: Mapping[int, Tile]


@dataclass(frozen=True)
class ObjectLayer(Layer):
    """A layer of freely placed objects."""

    objects: list[PlacedObject]


@dataclass(frozen=True)
class LevelData:
    """All that a file says about one level, but for its place in a world."""

    layers: list[Layer]
    size: Point
    tile_size: Point
    properties: Properties
    depth: int = 0
    # Tiled numbers its tiles across the map. LDtk does so for each layer, and leaves this None.
    tiles: Mapping[int, Tile] | None = None


def describe(name: str, identity: object) -> str:
    """Name an object in a message, so that it can be found in the editor."""
    words = ["object", repr(name) if name else "", "" if identity is None else f"(id {identity})"]
    return " ".join(filter(None, words))
