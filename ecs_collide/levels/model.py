"""What every level format is read into: plain data, with no components and no entities."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .affine import IDENTITY, Frame, Point
from .chunks import Chunk

Properties = dict[str, Any]
Form = Literal["rectangle", "ellipse", "capsule", "polygon", "polyline"]


class Flags(NamedTuple):
    """The shape keywords that a level may set."""

    sensor: bool = False
    one_way: bool = False

    def updated(self, properties: Properties) -> "Flags":
        """Return these flags, overridden by the properties of the same names."""
        flags = self
        # LDtk capitalises names, and old Tiled maps hold every property as text.
        for name, value in properties.items():
            flag = name.strip().lower()
            if flag in self._fields and (word := str(value).lower()) in ("true", "false"):
                flags = flags._replace(**{flag: word == "true"})
        return flags


@dataclass(frozen=True)
class Figure:
    """One shape as it was drawn: `points`, or a box of `size` from the origin, put in `frame`."""

    form: Form
    size: Point = (0.0, 0.0)
    points: tuple[Point, ...] = ()
    frame: Frame = IDENTITY
    properties: Properties = field(default_factory=dict, compare=False)
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class Tile:
    """What a cell's value stands for. `frame` puts the figures in the cell."""

    properties: Properties
    figures: tuple[Figure, ...] = ()
    frame: Frame = IDENTITY


@dataclass(frozen=True)
class Thing:
    """An object of a layer. `frame` puts its figures round its position, before it is turned.

    Only an object that shows a tile has a `tile_box`, the stand-in for a tile's whole cell.
    """

    name: str
    kind: str
    id: int | str | None
    properties: Properties
    position: Point
    angle: float = 0.0
    figures: tuple[Figure, ...] = ()
    frame: Frame = IDENTITY
    tile_box: Figure | None = None


@dataclass(frozen=True)
class Layer:
    """`path` is the names of its groups, then its own. The groups count in `offset` and `flags`."""

    path: tuple[str, ...]
    offset: Point
    flags: Flags


@dataclass(frozen=True)
class GridLayer(Layer):
    """A layer of cells. `tiles` has the values about which the editor says anything."""

    cell_size: Point
    chunks: list[Chunk]
    tiles: Mapping[int, Tile]


@dataclass(frozen=True)
class ObjectLayer(Layer):
    """A layer of freely placed objects."""

    things: list[Thing]


def describe(name: str, identity: object) -> str:
    """Name an object in a message, so that it can be found in the editor."""
    words = ["object", repr(name) if name else "", "" if identity is None else f"(id {identity})"]
    return " ".join(filter(None, words))
