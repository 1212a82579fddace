"""A body: one shape of one entity, as the world last saw it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64

from ..broadphase.hash_grid import Entry, HashGrid
from ..broadphase.proxies import MOVED
from ..components.component import Watcher, unwatch, watch
from ..components.position import Position
from ..components.shape import Shape
from ..forms.form import Form
from ..geometry.basis import Basis
from .parent_chain import ParentChain

# A body's key is its entity's id, followed by this many bits for the type of its shape.
KIND_BITS: Final = 20
NO_FORM: Final = Form(0.0, 0.0, 0.0, 0.0, 0)


class EditListener:
    def has_hits(self) -> bool:
        return False

    def settle(self, collider: Collider) -> None:
        """Work out whatever still depends on the cells or pixels of a body."""


@final
class DirtyQueue:
    """What one world's components have reported since it last looked."""

    def __init__(self) -> None:
        self.colliders: list[Collider] = []
        self.entities: list[int] = []
        # Counts reports of anything but a move.
        self.edits: i64 = 0
        self.settler = EditListener()


@final
class Collider(Entry, Watcher):
    """It is in a grid, which holds its x and y, exactly while it can collide."""

    def __init__(self, dirty: DirtyQueue, key: i64, shape: Shape, position: Position) -> None:
        super().__init__()
        self.queued = False
        self.reshaped = True
        self.has_sensor_tiles = False
        # Whether it is just its form at its Position, with no parent and nothing to catch movers.
        self.is_simple = False
        self.times_enabled = wrapped(shape._times_enabled)
        # Whether its entity moves with the Crowd response.
        self.in_crowd = False
        self.key: Final = key
        self.dirty: Final = dirty
        self.position = position
        self.shape = shape
        self.form = NO_FORM
        self.parents: ParentChain | None = None
        self.sibling: Collider | None = None

    def is_active(self) -> bool:
        """Whether it can collide just now."""
        return self.grid is not None

    def home(self) -> HashGrid:
        grid = self.grid
        assert grid is not None
        return grid

    def place(self) -> tuple[float, float]:
        return self.home().place(i64(self.proxy))

    @property
    def x(self) -> float:
        return self.place()[0]

    @property
    def y(self) -> float:
        return self.place()[1]

    @property
    def root(self) -> i64:
        """The id of its root entity."""
        return self.entity() if self.parents is None else i64(self.parents.entities[-1])

    def entity(self) -> i64:
        return self.key >> KIND_BITS

    def kind(self) -> i64:
        return self.key & ((1 << KIND_BITS) - 1)

    def basis(self) -> Basis:
        parents = self.parents
        return self.position._basis if parents is None else parents.orient(self.position._basis)

    def root_position(self) -> Position:
        return self.position if self.parents is None else self.parents.positions[-1]

    def path_start(self) -> tuple[float, float]:
        return self.home().start(i64(self.proxy))

    def is_calm(self) -> bool:
        """Whether it is as it was in the last frame."""
        grid = self.grid
        return grid is not None and not grid.has(i64(self.proxy), MOVED)

    def moved(self) -> None:
        if not self.queued:
            self.queued = True
            self.dirty.colliders.append(self)

    def changed(self) -> None:
        self.reshaped = True
        self.dirty.edits += 1
        self.moved()

    def before_edit(self, left: float, top: float, right: float, bottom: float) -> None:
        self.dirty.settler.settle(self)

    def on_proxy_changed(self) -> None:
        """Have the Position write into the grid itself, if this is its first watcher."""
        position = self.position
        if position._watcher is self:
            position._spots = self.grid if self.is_simple else None
            position._spot = self.proxy

    def start_watching(self) -> None:
        watch(self.shape, self)
        watch(self.position, self)
        if self.parents is not None:
            for position in self.parents.positions:
                watch(position, self)

    def stop_watching(self) -> None:
        self.is_simple = False
        self.on_proxy_changed()
        unwatch(self.shape, self)
        unwatch(self.position, self)
        if self.parents is not None:
            for position in self.parents.positions:
                unwatch(position, self)


def wrapped(counter: i64) -> i32:
    return i32(counter & 0x7FFFFFFF)


def as_collider(entry: Entry) -> Collider:
    assert isinstance(entry, Collider)
    return entry


def sort_by_key(entries: list[Entry]) -> None:
    """Grids hand out bodies in an order that no answer may depend on."""
    if len(entries) > 16:
        entries.sort(key=_key_of)
        return
    for end in range(1, len(entries)):
        place = end
        while place > 0 and as_collider(entries[place - 1]).key > as_collider(entries[place]).key:
            entries[place - 1], entries[place] = entries[place], entries[place - 1]
            place -= 1


def _key_of(entry: Entry) -> int:
    return as_collider(entry).key
