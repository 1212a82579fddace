"""What tests and queries return. Vectors are made when they are read, as each costs 100 ns."""

from __future__ import annotations

from typing import Any, Final, NamedTuple, final

from mypy_extensions import i64, mypyc_attr
from pygame import Vector2

from .components.shape import Shape
from .forms.visitor import PartId
from .geometry.scalars import without_negative_zero
from .pickling import check_format, stored

# A shape, which is None in a result that has been through pickle. Type checkers take it for a
# Shape, as nearly every program may.
ShapeOrNone = Shape | Any


def show(x: float, y: float) -> str:
    return f"({without_negative_zero(x):g}, {without_negative_zero(y):g})"


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Contact:
    """How two shapes overlap.

    normal: the unit vector out of `b`, towards `a`.
    depth: moving `a` by `normal * depth` ends the overlap.
    point: a world point on or in both shapes.
    """

    def __init__(
        self, normal_x: float, normal_y: float, depth: float, point_x: float, point_y: float
    ) -> None:
        self._normal_x, self._normal_y = normal_x, normal_y
        self.depth: Final = depth
        self._point_x, self._point_y = point_x, point_y

    @property
    def normal(self) -> Vector2:
        """The unit vector out of what was hit."""
        return Vector2(self._normal_x, self._normal_y)

    @property
    def point(self) -> Vector2:
        """Where they meet, in the world."""
        return Vector2(self._point_x, self._point_y)

    def _values(self) -> tuple[float, float, float, float, float]:
        return self._normal_x, self._normal_y, self.depth, self._point_x, self._point_y

    def __reduce__(self) -> tuple[Any, ...]:
        return stored(Contact, *self._values())

    @staticmethod
    def _unpickle(version: object, *values: Any) -> Contact:
        check_format("Contact", version)
        return Contact(*values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Contact) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        return (
            f"Contact(normal={show(self._normal_x, self._normal_y)}, depth={self.depth:g}, "
            f"point={show(self._point_x, self._point_y)})"
        )


@final
class Cast:
    """Where a ray, a cast shape or a mover met something.

    entity, shape: what was hit.
    part: the part of a Compound, or the shape from a TileMap's `tiles`, that was hit; else `shape`.
    point, normal: the place of the touch, and the unit vector out of what was hit.
    time, distance: how far along the path, from 0 to 1 and in pixels.
    cell: the (column, row) if it was a TileMap, else None.
    """

    def __init__(
        self,
        entity: i64,
        shape: ShapeOrNone,
        contact: Contact,
        time: float,
        distance: float,
        cell: tuple[int, int] | None,
        part: PartId | None,
    ) -> None:
        self.entity: Final = entity
        self.shape: Final = shape
        self._contact = contact
        self.time: Final = time
        self.distance: Final = distance
        self.cell: Final = cell
        self._part = part

    @property
    def part(self) -> ShapeOrNone:
        """The part or tile that was hit, or else the shape itself."""
        return self.shape if self._part is None else self.shape._shape_of(self._part)

    @property
    def normal(self) -> Vector2:
        """The unit vector out of what was hit."""
        return self._contact.normal

    @property
    def point(self) -> Vector2:
        """Where they meet, in the world."""
        return self._contact.point

    def _values(self) -> object:
        shapes = id(self.shape), id(self.part)
        return self.entity, shapes, self._contact, self.time, self.distance, self.cell

    def __copy__(self) -> Cast:
        return self

    def __deepcopy__(self, memo: object) -> Cast:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return stored(Cast, self.entity, self._contact, self.time, self.distance, self.cell)

    @staticmethod
    def _unpickle(version: object, *values: Any) -> Cast:
        check_format("Cast", version)
        entity, contact, time, distance, cell = values
        return Cast(entity, None, contact, time, distance, cell, None)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cast) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        contact = self._contact
        return (
            f"Cast(entity={self.entity}, point={show(contact._point_x, contact._point_y)}, "
            f"normal={show(contact._normal_x, contact._normal_y)}, time={self.time:g}, "
            f"distance={self.distance:g}, cell={self.cell})"
        )


class Nearest(NamedTuple):
    """The entity nearest to a point, its nearest point, and the distance (0 from inside)."""

    entity: int
    point: Vector2
    distance: float


class Gap(NamedTuple):
    """The distance between two entities (0 if they overlap), and the nearest point of each."""

    distance: float
    point_a: Vector2
    point_b: Vector2
