"""The Hit that events pass."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64
from pygame import Vector2

from ..colliders.keys import entity_of
from ..components.shape import Shape
from ..geometry.convex import SENSOR
from ..narrowphase.tile_coverage import Cell, most_covered_first
from ..results import show
from .lazy_contact import LazyContact
from .sub_shapes import NO_SUB_SHAPE, cell_of


@final
class Hit:
    """Two shapes that meet in a frame. Read it before the next `process`.

    a, b: the entities. shape_a, shape_b: their components.
    normal: the unit vector out of `b`, towards `a`.
    depth: how far to move `a` along it to part them; 0 for something that was run into.
    point: a world point on or in both.
    time: when a swept shape first touched, from 0 to 1; 1 for anything else.
    cells: with a TileMap, each (column, row) overlapped or run into, the most covered first.
    sensor: whether either side is a sensor or a sensor tile.
    """

    def __init__(
        self,
        key_a: i64,
        shape_a: Shape,
        sub_a: i64,
        key_b: i64,
        shape_b: Shape,
        sub_b: i64,
        time: float,
        first: LazyContact,
        more: list[LazyContact] | None,
    ) -> None:
        self.a: Final = entity_of(key_a)
        self.b: Final = entity_of(key_b)
        self.shape_a: Final = shape_a
        self.shape_b: Final = shape_b
        self.time: Final = time
        self._key_a = key_a
        self._key_b = key_b
        self._sub_a = sub_a
        self._sub_b = sub_b
        self._first = first
        self._more = more

    @property
    def normal(self) -> Vector2:
        """The unit vector out of `b`, towards `a`."""
        contact = self._first.contact()
        if self._first.first_key == self._key_a:
            return contact.normal
        return Vector2(0.0 - contact._normal_x, 0.0 - contact._normal_y)

    @property
    def depth(self) -> float:
        """How far to move `a` along the normal to part them."""
        return self._first.contact().depth

    @property
    def point(self) -> Vector2:
        """A world point on or in both shapes."""
        return self._first.contact().point

    @property
    def cells(self) -> list[Cell]:
        """The cells of a TileMap that were met, the most covered first."""
        return _cells_of(self, self._key_b, self._sub_b) or _cells_of(
            self, self._key_a, self._sub_a
        )

    @property
    def sensor(self) -> bool:
        """Whether either side is a sensor or a sensor tile."""
        is_tile = self._sub_a != NO_SUB_SHAPE or self._sub_b != NO_SUB_SHAPE
        return is_tile or (self.shape_a._flags | self.shape_b._flags) & SENSOR != 0

    def __repr__(self) -> str:
        normal = self.normal
        return (
            f"Hit(a={self.a}, b={self.b}, shape_a={type(self.shape_a).__name__}, "
            f"shape_b={type(self.shape_b).__name__}, normal={show(normal.x, normal.y)}, "
            f"depth={self.depth:g}, time={self.time:g})"
        )


def _cells_of(hit: Hit, key: i64, sub_shape: i64) -> list[Cell]:
    if sub_shape != NO_SUB_SHAPE:
        return [cell_of(sub_shape)]
    areas: dict[Cell, float] = {}
    for contact in contacts_of(hit):
        for cell, area in contact.cells(contact.first_key == key).items():
            areas[cell] = max(area, areas.get(cell, area))
    return most_covered_first(areas)


def contacts_of(hit: Hit) -> list[LazyContact]:
    return [hit._first] if hit._more is None else [hit._first, *hit._more]


def swapped(hit: Hit) -> Hit:
    """The same hit, seen from the other side."""
    return Hit(
        hit._key_b,
        hit.shape_b,
        hit._sub_b,
        hit._key_a,
        hit.shape_a,
        hit._sub_a,
        hit.time,
        hit._first,
        hit._more,
    )
