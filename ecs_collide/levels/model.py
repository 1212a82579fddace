"""What every level format is read into: plain data, with no components and no entities."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from ..components.tile_grid import TileGeometry
from ..geometry.scalars import length
from ..geometry.trig import cos_sin
from .chunks import Area, Cell, Chunk

Point = tuple[float, float]

Properties = dict[str, Any]
# Old Tiled maps hold every property as text, and a flag may have been made an int or a float.
_FLAG_VALUES = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}


class Affine(NamedTuple):
    """Takes (u, v) to (xx * u + xy * v + x, yx * u + yy * v + y). By default, to itself."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @staticmethod
    def turned(degrees: float, x: float, y: float) -> "Affine":
        """Turn x towards y, exactly for quarter turns, then move to (x, y)."""
        cos, sin = cos_sin(degrees)
        return Affine(cos, -sin, sin, cos, x, y)

    def apply(self, u: float, v: float) -> Point:
        return self.xx * u + self.xy * v + self.x, self.yx * u + self.yy * v + self.y

    def then(self, outer: "Affine") -> "Affine":
        """Return the affine that applies this one first and `outer` second."""
        return Affine(
            outer.xx * self.xx + outer.xy * self.yx,
            outer.xx * self.xy + outer.xy * self.yy,
            outer.yx * self.xx + outer.yy * self.yx,
            outer.yx * self.xy + outer.yy * self.yy,
            *outer.apply(self.x, self.y),
        )

    @property
    def linear(self) -> "Affine":
        """This one without its shift."""
        return Affine(self.xx, self.xy, self.yx, self.yy)

    @property
    def scales(self) -> Point:
        """Every 2x2 matrix is the sum of a scaled turn and a scaled mirror.

        The sum of these is the most that a length grows. With only one, circles stay circles.
        """
        xx, xy, yx, yy = self[:4]
        return length(xx + yy, yx - xy) / 2, length(xx - yy, yx + xy) / 2


IDENTITY = Affine()


class Flags(NamedTuple):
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
    """An image, and the colour in it that stands for nothing. An embedded one has `base64`."""

    path: str
    transparent: str = ""
    base64: str = ""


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
    cell: Cell = (0, 0)


# Gives the width and height of an image.
Measure = Callable[[ImageFile], tuple[int, int]]


@dataclass(frozen=True, kw_only=True)
class Layer:
    """A layer. Unless it is of a subclass, it is one image, and has nothing to spawn.

    `path` is the names of its groups, then its own. The groups count in `offset`, `flags` and
    `visible`. `pictures` lists them in drawing order, only on demand as it needs the images. They
    are cut off outside a level of the size `clip`. `tiles` has the values that mean anything.
    """

    path: tuple[str, ...]
    offset: Point = (0, 0)
    corner: Point = (0, 0)
    flags: Flags = field(default_factory=Flags)
    properties: Properties = field(default_factory=dict)
    visible: bool = True
    tiles: Mapping[int, Tile] = field(default_factory=dict)
    pictures: Callable[[Measure], Iterable[Picture]] | None = None
    clip: tuple[int, int] | None = None

    @property
    def origin(self) -> Point:
        return self.offset[0] + self.corner[0], self.offset[1] + self.corner[1]


@dataclass(frozen=True, kw_only=True)
class GridLayer(Layer):
    """A layer of cells. Its TileMap holds those of `bounds`, and stands at `corner`.

    `order` is the way across and down that cells are drawn, or zeros if rules decide that.
    """

    geometry: TileGeometry
    bounds: Area
    chunks: list[Chunk]
    tile_picture: Callable[[int, Measure], Picture | None]
    order: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class ObjectLayer(Layer):
    objects: list[PlacedObject]


@dataclass(frozen=True)
class LevelData:
    """All that a file says about one level. `layers` are in the file's order."""

    layers: list[Layer]
    size: Point
    tile_size: Point
    properties: Properties
    background_color: str
    lists_top_first: bool = False
    depth: int = 0
    # Tiled numbers its tiles across the map. LDtk does so for each layer, and leaves this None.
    tiles: Mapping[int, Tile] | None = None


@dataclass
class Listing:
    """What a world says about one of its levels. `read` and `measure` may open its file.

    `path` ends with its name, and `world` tells apart the worlds of one LDtk project.
    """

    path: tuple[str, ...]
    topleft: Point
    measure: Callable[[], Point]
    read: Callable[[], LevelData]
    depth: int = 0
    world: int = 0
    iid: str = ""

    @cached_property
    def size(self) -> Point:
        return self.measure()


def describe(name: str, identity: object) -> str:
    """Name an object in a message, so that it can be found in the editor."""
    words = ["object", repr(name) if name else "", "" if identity is None else f"(id {identity})"]
    return " ".join(filter(None, words))
