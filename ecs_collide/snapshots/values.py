"""The values of one library component at one moment."""

from math import copysign, nan
from typing import Any, Final, final
from weakref import ref

from mypy_extensions import mypyc_attr

from ..components.component import Component, library_class, reconstruct, report_change
from ..components.compound import Assembly
from ..components.loans import Grid, Loan, lend
from ..components.parent import Parent
from ..components.pixelmask import PixelMask
from ..components.position import Position, place
from ..components.shape import Shape
from ..components.tilemap import TileMap
from ..motion.velocity import Velocity, note_written
from .game_objects import Memo


@mypyc_attr(weakrefs=True)
class SavedComponent:
    def __init__(self, component: Component) -> None:
        self.component: Final = component

    def write(self, target: Component) -> None:
        """Into the component itself or a twin, which reports any change as usual."""
        raise NotImplementedError

    def construct(self, blank: Component, twins: Memo) -> None:
        """Make a new object into a component with these values."""
        blank._restore({"entity": 0} if isinstance(blank, Parent) else {})
        self.write(blank)

    def plain(self) -> tuple[Any, ...]:
        """For the checksum, which is stored: the layout is part of the stored format."""
        raise NotImplementedError


@final
class SavedPosition(SavedComponent):
    def __init__(self, position: Position) -> None:
        super().__init__(position)
        self.x: Final = position._x
        self.y: Final = position._y
        self.basis: Final = position._basis
        self.is_new: Final = position._is_new

    def write(self, target: Component) -> None:
        assert isinstance(target, Position)
        if _differs_in_sign(target._x, self.x) or _differs_in_sign(target._y, self.y):
            # Or else `place` would take 0.0 and -0.0 for the same.
            target._x = nan
        place(target, self.x, self.y)
        target._is_new = self.is_new and target is self.component
        if target._basis is not self.basis:
            target._basis = self.basis
            report_change(target)

    def plain(self) -> tuple[Any, ...]:
        basis = self.basis
        return "Position", self.x, self.y, basis.angle, basis.scale, basis.flip_x, basis.flip_y


@final
class SavedVelocity(SavedComponent):
    """Its `move` is not here, but in the memory of the processors."""

    def __init__(self, velocity: Velocity) -> None:
        super().__init__(velocity)
        self.x: Final = velocity._x
        self.y: Final = velocity._y
        self.spin: Final = velocity._spin
        self.acceleration_x: Final = velocity._acceleration_x
        self.acceleration_y: Final = velocity._acceleration_y
        self.limits: Final = velocity._limits
        self.response: Final = velocity._response

    def write(self, target: Component) -> None:
        assert isinstance(target, Velocity)
        target._x, target._y, target._spin = self.x, self.y, self.spin
        target._acceleration_x, target._acceleration_y = self.acceleration_x, self.acceleration_y
        target._limits = self.limits
        note_written(target)
        target._last_step = None
        if target._response is not self.response:
            target._response = self.response
            report_change(target)

    def plain(self) -> tuple[Any, ...]:
        acceleration = self.acceleration_x, self.acceleration_y
        values = "Velocity", self.x, self.y, self.spin, acceleration, self.response
        limits = self.limits
        return values if limits is None else (*values, limits.drag, limits.max_speed())


@final
class SavedParent(SavedComponent):
    def __init__(self, parent: Parent) -> None:
        super().__init__(parent)
        self.entity: Final = parent._entity

    def write(self, target: Component) -> None:
        assert isinstance(target, Parent)
        if target._entity != self.entity:
            target._entity = self.entity
            report_change(target)

    def plain(self) -> tuple[Any, ...]:
        return "Parent", self.entity


def value_record(component: Component) -> SavedComponent:
    """For any but a shape."""
    if isinstance(component, Position):
        return SavedPosition(component)
    if isinstance(component, Velocity):
        return SavedVelocity(component)
    assert isinstance(component, Parent)
    return SavedParent(component)


def _differs_in_sign(one: float, other: float) -> bool:
    return one == 0.0 and copysign(1.0, one) != copysign(1.0, other)


@final
@mypyc_attr(weakrefs=True)
class SavedShape(SavedComponent):
    """Its constructor's keywords. One record serves every snapshot until the shape changes."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape)
        if shape._saved_parts is None and isinstance(shape, Assembly) and shape._parts:
            shape._saved_parts = SavedParts(shape._parts)
        self.shape: Final = shape
        self.parts: Final[SavedParts | None] = shape._saved_parts
        # Cells and pixels are not among the keywords.
        self.loan: Loan | None = None
        if isinstance(shape, (TileMap, PixelMask)):
            self.loan = lend(shape._grid if isinstance(shape, TileMap) else shape._bitmap)
            self.keywords = shape._settings()
        else:
            self.keywords = shape._keywords()
        # A hash of all this, once a checksum has needed it.
        self.digest: str | None = None
        # Weak, so that cells are not copied for a snapshot that the game has dropped.
        self.link: Final[object] = ref(self)
        shape._saved = self.link

    def write_back(self) -> None:
        """Its parts must come first, as a change of theirs is a change of its own."""
        shape = self.shape
        if shape._saved is self.link:
            return
        grid: Any = None if self.loan is None else self.loan.grid
        has_its_parts = shape._saved_parts is self.parts
        if isinstance(shape, TileMap) and has_its_parts and shape._settings() == self.keywords:
            # Only cells differ, so a large tileset need not be taken on again.
            shape._grid = grid
            shape._part_changed()
        else:
            _construct(shape, self.keywords, grid)
        shape._saved, shape._saved_parts = self.link, self.parts

    def construct(self, blank: Component, twins: Memo) -> None:
        keywords = self.keywords.copy()
        if "parts" in keywords:
            keywords["parts"] = [twins[id(part)] for part in keywords["parts"]]
        if "tiles" in keywords:
            tiles = keywords["tiles"].items()
            keywords["tiles"] = {value: twins.get(id(tile)) for value, tile in tiles}
        _construct(blank, keywords, None if self.loan is None else self.loan.grid.copy())

    def plain(self) -> tuple[Any, ...]:
        """It names the library's class, so that a game can rename its subclasses."""
        return library_class(type(self.shape)).__name__, sorted(self.keywords.items()), self.loan


@final
class SavedParts:
    """All the shapes within one. It keeps this, so a tileset that stays as it is is saved once."""

    def __init__(self, parts: tuple[Shape, ...]) -> None:
        self.records: Final[dict[int, SavedShape]] = {}
        for part in parts:
            add_record(self.records, part)
        shapes = [saved.shape for saved in self.records.values()]
        self.subclassed: Final = [part for part in shapes if type(part).__module__ != "ecs_collide"]


def add_record(records: dict[int, SavedShape], shape: Shape) -> SavedShape:
    """By the id of the shape. Parts come before their owners."""
    known: SavedShape | None = None if shape._saved is None else shape._saved()
    saved = SavedShape(shape) if known is None else known
    if saved.parts is not None:
        records.update(saved.parts.records)
    records[id(shape)] = saved
    return saved


def _construct(shape: Component, keywords: dict[str, Any], grid: Grid | None) -> None:
    reconstruct(shape, *([] if grid is None else [grid]), **keywords)
