"""The Hit that events pass."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64
from pygame import Vector2

from ..colliders.collider import NO_FORM, Side, stand_in
from ..colliders.keys import entity_of
from ..components.primitives import Circle
from ..components.shape import Shape
from ..forms.history import Revision
from ..geometry.convex import SENSOR
from ..narrowphase.coverage import Cell, Covered, most_covered_first
from ..pickling import check_format, stored
from ..results import Contact, ShapeOrNone, show
from .lazy_contact import LazyContact, Trail
from .sub_shapes import NO_SUB_SHAPE, cell_of

_NO_SHAPE: Final = Circle(0.0)


@final
class _Unpickled(LazyContact):
    """All that a stored hit knows. It has no shapes to work anything out from."""

    def __init__(self, a: Any, b: Any, contact: Contact, *known: Any) -> None:
        super().__init__(a[0], NO_FORM, 0.0, 0.0, NO_FORM, 0.0, 0.0, contact)
        self.revision, self.parts_a, self.parts_b = None, int(a[2]), int(b[2])
        self.cells: list[Cell] = known[0]
        self.sensor: bool = known[1]
        self.cells_crossed: list[Cell] = known[2] if len(known) > 2 else self.cells


@final
class Hit:
    """Two shapes that meet in a frame. Read it before the next `process`.

    a, b: the entities. shape_a, shape_b: their components.
    normal: the unit vector out of `b`, towards `a`.
    depth: how far to move `a` along it to part them; 0 for something that was run into.
    point: a world point on or in both.
    time: when a swept shape first touched, from 0 to 1; 1 for anything else.
    cells: with a TileMap, each (column, row) overlapped or run into, the most covered first.
    cells_crossed: each cell that a swept shape met on its way, in the order met; else `cells`.
    parts_a, parts_b: the parts of a Compound, or the shapes from a TileMap's `tiles`, that were
        hit, in their own order. A plain shape, or a map on a plain cell, gives itself.
    sensor: whether either side is a sensor or a sensor tile.
    """

    def __init__(self, a: Side, b: Side, time: float, impacts: list[LazyContact] | None) -> None:
        self.a: Final = entity_of(a.key)
        self.b: Final = entity_of(b.key)
        self.time: Final = time
        self._side_a: Final = a
        self._side_b: Final = b
        # The first gives the normal.
        self._contacts = impacts
        # With a revision, the contact of an overlap at these places has yet to be put before them.
        self._revision: Revision | None = None
        self._places = 0.0, 0.0, 0.0, 0.0

    @property
    def _first(self) -> LazyContact:
        return all_contacts(self)[0]

    @property
    def shape_a(self) -> ShapeOrNone:
        """The component of `a` that hit."""
        return None if self._side_a.shape is _NO_SHAPE else self._side_a.shape

    @property
    def shape_b(self) -> ShapeOrNone:
        """The component of `b` that hit."""
        return None if self._side_b.shape is _NO_SHAPE else self._side_b.shape

    @property
    def normal(self) -> Vector2:
        """The unit vector out of `b`, towards `a`."""
        contact = self._first.contact()
        if self._first.first_key == self._side_a.key:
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
        if isinstance(first := self._first, _Unpickled):
            return list(first.cells)
        return _cells_of(self, self._side_b) or _cells_of(self, self._side_a)

    @property
    def cells_crossed(self) -> list[Cell]:
        """Every cell that a swept shape met on its way, in the order met. Otherwise `cells`."""
        if isinstance(first := self._first, _Unpickled):
            return list(first.cells_crossed)
        is_tile = self._side_a.sub != NO_SUB_SHAPE or self._side_b.sub != NO_SUB_SHAPE
        if is_tile or not (trails_of(self) or self.shape_a._swept or self.shape_b._swept):
            return self.cells
        return _cells_crossed(self, self._side_b.key) or _cells_crossed(self, self._side_a.key)

    @property
    def parts_a(self) -> list[ShapeOrNone]:
        """The parts or tiles of `shape_a` that were hit, in their own order."""
        if isinstance(first := self._first, _Unpickled):
            return [None] * first.parts_a
        return _parts_of(self, self._side_a.key, self.shape_a)

    @property
    def parts_b(self) -> list[ShapeOrNone]:
        """The parts or tiles of `shape_b` that were hit, in their own order."""
        if isinstance(first := self._first, _Unpickled):
            return [None] * first.parts_b
        return _parts_of(self, self._side_b.key, self.shape_b)

    @property
    def sensor(self) -> bool:
        """Whether either side is a sensor or a sensor tile."""
        if isinstance(first := self._first, _Unpickled):
            return first.sensor
        is_tile = self._side_a.sub != NO_SUB_SHAPE or self._side_b.sub != NO_SUB_SHAPE
        return is_tile or (self.shape_a._flags | self.shape_b._flags) & SENSOR != 0

    def __copy__(self) -> Hit:
        # A copy is made to be kept, and edits of cells and pixels are remembered only so long.
        for contact in contacts_of(self):
            contact.resolve()
        for trail in trails_of(self):
            trail.cells()
        return swapped(swapped(self))

    def __deepcopy__(self, memo: object) -> Hit:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        normal, point = self.normal, self.point
        contact = Contact(normal.x, normal.y, self.depth, point.x, point.y)
        a = self._side_a.key, self._side_a.sub, len(self.parts_a)
        b = self._side_b.key, self._side_b.sub, len(self.parts_b)
        cells, crossed = self.cells, self.cells_crossed
        more = () if crossed == cells else (crossed,)
        return stored(Hit, a, b, self.time, contact, cells, self.sensor, *more)

    @staticmethod
    def _unpickle(version: object, *values: Any) -> Hit:
        check_format("Hit", version)
        a, b, time = values[:3]
        known = _Unpickled(a, b, *values[3:])
        return Hit(stand_in(a[0], a[1], _NO_SHAPE), stand_in(b[0], b[1], _NO_SHAPE), time, [known])

    def __repr__(self) -> str:
        normal = self.normal
        return (
            f"Hit(a={self.a}, b={self.b}, shape_a={type(self.shape_a).__name__}, "
            f"shape_b={type(self.shape_b).__name__}, normal={show(normal.x, normal.y)}, "
            f"depth={self.depth:g}, time={self.time:g})"
        )


def _covers(hit: Hit, key: i64) -> list[Covered]:
    return [contact.covered(contact.first_key == key) for contact in contacts_of(hit)]


def _cells_of(hit: Hit, side: Side) -> list[Cell]:
    if side.sub != NO_SUB_SHAPE:
        return [cell_of(side.sub)]
    areas: dict[Cell, float] = {}
    for covered in _covers(hit, side.key):
        for cell, area in covered.cells.items():
            areas[cell] = max(area, areas.get(cell, area))
    return most_covered_first(areas)


def _cells_crossed(hit: Hit, key: i64) -> list[Cell]:
    """What stopped a mover is only touched, and so is not on its trail."""
    cells = [cell for trail in trails_of(hit) if trail.first_key == key for cell in trail.cells()]
    return list(dict.fromkeys(cells + _cells_in_order(hit, key)))


def _cells_in_order(hit: Hit, key: i64) -> list[Cell]:
    cells = [cell for one in _covers(hit, key) for cell in most_covered_first(one.cells)]
    return list(dict.fromkeys(cells))


def telling_trails(hit: Hit) -> list[tuple[int, list[Cell]]]:
    """By the key of a map, the cells crossed, where the contacts alone do not tell them."""
    crossed = [(trail.first_key, _cells_crossed(hit, trail.first_key)) for trail in trails_of(hit)]
    return [(key, cells) for key, cells in crossed if cells != _cells_in_order(hit, key)]


def _parts_of(hit: Hit, key: i64, shape: Shape) -> list[Shape]:
    """A map that was hit on plain cells too comes after its tiles."""
    met = [part for covered in _covers(hit, key) for part in covered.parts]
    named = sorted([part for part in met if part is not None], key=lambda part: part.index)
    parts = [shape._shape_of(part) for part in named]
    if None in met or not met:
        parts.append(shape)
    # One shape may be listed twice, or be met twice in a frame.
    return list({id(part): part for part in parts}.values())


def all_contacts(hit: Hit) -> list[LazyContact]:
    contacts, revision = hit._contacts or [], hit._revision
    if revision is not None:
        a, b = hit._side_a, hit._side_b
        if b.key < a.key:
            a, b = b, a
        a_x, a_y, b_x, b_y = hit._places
        contacts = [LazyContact(a.key, a.form, a_x, a_y, b.form, b_x, b_y, None), *contacts]
        contacts[0].date_back(revision)
        hit._contacts, hit._revision = contacts, None
    return contacts


def contacts_of(hit: Hit) -> list[LazyContact]:
    return [contact for contact in all_contacts(hit) if not isinstance(contact, Trail)]


def trails_of(hit: Hit) -> list[Trail]:
    return [contact for contact in all_contacts(hit) if isinstance(contact, Trail)]


def swapped(hit: Hit) -> Hit:
    """The same hit, seen from the other side."""
    turned = Hit(hit._side_b, hit._side_a, hit.time, hit._contacts)
    turned._revision, turned._places = hit._revision, hit._places
    return turned
