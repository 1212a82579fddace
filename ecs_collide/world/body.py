"""A body: one shape of one entity, as the world last saw it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64

from ..components.component import Watcher, unwatch, watch
from ..components.position import Position
from ..components.shape import Shape
from ..geometry.basis import Basis
from ..geometry.forms import Form
from .grid import Entry

# A body's key is its entity's id, followed by this many bits for the type of its shape.
KIND_BITS: Final = 20


@final
class Lineage:
    """An entity's ancestors and their positions, from its parent up to the root."""

    def __init__(self) -> None:
        self.entities: list[int] = []
        self.positions: list[Position] = []

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        for position in self.positions:
            x, y = position._basis.apply(x, y)
            x, y = x + position._x, y + position._y
        return x, y

    def to_world_at_first(self, x: float, y: float) -> tuple[float, float]:
        """As `to_world`, with new ancestors where they were constructed."""
        for position in self.positions:
            x, y = position._basis.apply(x, y)
            first_x, first_y = first_place(position)
            x, y = x + first_x, y + first_y
        return x, y

    def orient(self, basis: Basis) -> Basis:
        for position in self.positions:
            basis = position._basis.around(basis)
        return basis


def first_place(position: Position) -> tuple[float, float]:
    if position._is_new:
        return position._first_x, position._first_y
    return position._x, position._y


class Settler:
    def settle(self, body: Body) -> None:
        """Work out whatever still depends on the cells or pixels of a body."""


@final
class Inbox:
    """What one world's components have reported since it last looked."""

    def __init__(self) -> None:
        self.bodies: list[Body] = []
        self.entities: list[int] = []
        # Counts reports of anything but a move.
        self.edits: i64 = 0
        self.settler = Settler()


@final
class Footing:
    """The floor that a mover stood on after its last walk, and where both were."""

    def __init__(self, floor: Body) -> None:
        self.floor = floor
        self.floor_basis = floor.basis()
        self.floor_form = floor.form
        self.floor_teleports = floor.teleports
        self.floor_x = self.floor_y = self.x = self.y = self.foot_x = self.foot_y = 0.0

    def is_on(self, floor: Body) -> bool:
        """Whether this still describes that floor, but for its place."""
        same_shape = floor is self.floor and floor.form is self.floor_form
        return same_shape and floor.teleports == self.floor_teleports


@final
class Body(Entry, Watcher):
    """It is in a grid exactly while it can collide."""

    def __init__(
        self, inbox: Inbox, key: i64, shape: Shape, position: Position, form: Form
    ) -> None:
        super().__init__()
        self.queued = False
        self.reshaped = True
        # Whether a move needs more than copying x and y into the grid.
        self.elaborate = True
        # Whether it arrived where it is without travelling, in this frame.
        self.pathless = False
        self.inbox = inbox
        self.position = position
        self.form = form
        self.x = self.y = 0.0
        # Where it stood when frame `stirred_in` began. In any other frame it has not moved.
        self.start_x = self.start_y = 0.0
        self.stirred_in: i64 = -1
        self.key = key
        self.family: i64 = key >> KIND_BITS
        self.shape = shape
        self.lineage: Lineage | None = None
        self.sibling: Body | None = None
        self.footing: Footing | None = None
        self.walked_at: i64 = 0
        self.times_enabled = wrapped(shape._times_enabled)
        self.teleports: i32 = 0
        self.has_sensor_tiles = False
        self.teleported = False
        self.arriving = True

    def entity(self) -> i64:
        return self.key >> KIND_BITS

    def kind(self) -> i64:
        return self.key & ((1 << KIND_BITS) - 1)

    def basis(self) -> Basis:
        lineage = self.lineage
        return self.position._basis if lineage is None else lineage.orient(self.position._basis)

    def root_position(self) -> Position:
        return self.position if self.lineage is None else self.lineage.positions[-1]

    def path_start(self, frame: i64) -> tuple[float, float]:
        if self.stirred_in == frame and not self.pathless:
            return self.start_x, self.start_y
        return self.x, self.y

    def stir(self, frame: i64) -> None:
        if self.stirred_in != frame:
            self.stirred_in = frame
            self.start_x = self.x
            self.start_y = self.y
            self.pathless = False

    def moved(self) -> None:
        if not self.queued:
            self.queued = True
            self.inbox.bodies.append(self)

    def changed(self) -> None:
        self.reshaped = self.elaborate = True
        self.inbox.edits += 1
        self.moved()

    def before_edit(self) -> None:
        self.inbox.settler.settle(self)

    def start_watching(self) -> None:
        watch(self.shape, self)
        watch(self.position, self)
        if self.lineage is not None:
            for position in self.lineage.positions:
                watch(position, self)

    def stop_watching(self) -> None:
        unwatch(self.shape, self)
        unwatch(self.position, self)
        if self.lineage is not None:
            for position in self.lineage.positions:
                unwatch(position, self)


def wrapped(counter: i64) -> i32:
    return i32(counter & 0x7FFFFFFF)


def rules_agree(a: Body, b: Body) -> bool:
    """Whether layers and `static` let two bodies pair."""
    one, other = a.shape, b.shape
    accepted = one._collides_with & other._layer != 0 and other._collides_with & one._layer != 0
    return accepted and not (one._static and other._static)


def as_body(entry: Entry) -> Body:
    assert isinstance(entry, Body)
    return entry


def sort_by_key(entries: list[Entry]) -> None:
    """Grids hand out bodies in an order that no answer may depend on."""
    if len(entries) > 16:
        entries.sort(key=_key_of)
        return
    for end in range(1, len(entries)):
        place = end
        while place > 0 and as_body(entries[place - 1]).key > as_body(entries[place]).key:
            entries[place - 1], entries[place] = entries[place], entries[place - 1]
            place -= 1


def _key_of(entry: Entry) -> int:
    return as_body(entry).key
