"""What tests and queries return. Vectors are made when they are read, as each costs 100 ns."""

from __future__ import annotations

from typing import Final, NamedTuple, final

from mypy_extensions import i64, mypyc_attr
from pygame import Vector2

from .components.shape import Shape
from .geometry.scalars import without_negative_zero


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
        self._normal_x = normal_x
        self._normal_y = normal_y
        self.depth: Final = depth
        self._point_x = point_x
        self._point_y = point_y

    @property
    def normal(self) -> Vector2:
        """The unit vector out of what was hit."""
        return Vector2(self._normal_x, self._normal_y)

    @property
    def point(self) -> Vector2:
        """Where they meet, in the world."""
        return Vector2(self._point_x, self._point_y)

    def _values(self) -> object:
        return self._normal_x, self._normal_y, self.depth, self._point_x, self._point_y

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
    point, normal: the place of the touch, and the unit vector out of what was hit.
    time, distance: how far along the path, from 0 to 1 and in pixels.
    cell: the (column, row) if it was a TileMap, else None.
    """

    def __init__(
        self,
        entity: i64,
        shape: Shape,
        contact: Contact,
        time: float,
        distance: float,
        cell: tuple[int, int] | None,
    ) -> None:
        self.entity: Final = entity
        self.shape: Final = shape
        self._contact = contact
        self.time: Final = time
        self.distance: Final = distance
        self.cell: Final = cell

    @property
    def normal(self) -> Vector2:
        """The unit vector out of what was hit."""
        return self._contact.normal

    @property
    def point(self) -> Vector2:
        """Where they meet, in the world."""
        return self._contact.point

    def _values(self) -> object:
        return self.entity, id(self.shape), self._contact, self.time, self.distance, self.cell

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
