"""A collider: one shape of one entity, as the world last saw it."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i32, i64

from ..broadphase.hash_grid import Entry
from ..broadphase.layers import STATIC, SWEPT, SWINGS, Rules
from ..broadphase.proxies import MOVED, NO_KIN, boxes_touch, move_proxy
from ..components.component import Component, Watcher, unwatch, watch
from ..components.position import Position, is_near_enough
from ..components.shape import Shape
from ..forms.form import Form
from ..geometry.basis import Basis
from ..geometry.convex import ONE_WAY
from ..geometry.scalars import Bounds
from ..swings.swing import Swing
from .keys import entity_of
from .parent_chain import ParentChain

NO_FORM: Final = Form(0.0, 0.0, 0.0, 0.0, 0)
# Past this many edits between two syncs, a map counts as changed all over.
_MOST_EDITS: Final = 1024
_RECENT_EDITS: Final = 32
# Families are numbered from here down, where hardly a collision group is.
_FAMILY_KIN: Final = -0x7000000000000000

# The types of an entity's components, in order.
ComponentTypes = dict[type, None]


@final
class DirtyQueue:
    """What one world's components have reported since it last looked."""

    def __init__(self) -> None:
        self.colliders: list[Collider] = []
        self.entities: dict[int, None] = {}
        # Cells or pixels that were written, with their bounds in the shape's own frame.
        self.edits: list[tuple[Collider, Bounds]] = []
        # While handlers run: the entities whose changes could have taken a shape out of the frame.
        self.log: list[int] | None = None


@final
class Collider(Entry, Watcher):
    """It is *active* while it can collide. Only then has it a form, and a proxy with its place."""

    def __init__(self, dirty: DirtyQueue, key: i64, shape: Shape, position: Position) -> None:
        super().__init__()
        # What searches read comes first, to share a cache line.
        self.key: Final = key
        self.shape = shape
        self.form = NO_FORM
        self.parents: ParentChain | None = None
        # These are worked out when a pair first needs them.
        self.side: Side | None = None
        self.types: ComponentTypes | None = None
        # Whether it is in the dirty queue, and whether more than its place has changed.
        self.queued = False
        self.reshaped = True
        # Whether it has been disabled since the last sync, if only for a moment.
        self.was_disabled = False
        self.has_sensor_tiles = False
        # Whether a move of its Position needs nothing but a move of its proxy.
        self.is_simple = False
        # IN_CROWD or IS_BALL if its entity moves with the Crowd or the Bounce response.
        self.body_trait: i64 = 0
        self.dirty: Final = dirty
        self.position = position
        # Where its path began, if it has `swept="arc"`.
        self.swing: Swing | None = None
        # How many edits its cells or pixels have had, and the bounds of the latest.
        self.edit_count: i64 = 0
        self.edits: list[Bounds] | None = None
        # The next collider of the same entity.
        self.sibling: Collider | None = None

    def is_active(self) -> bool:
        return self.grid is not None

    @property
    def x(self) -> float:
        return self.place()[0]

    @property
    def y(self) -> float:
        return self.place()[1]

    def box(self) -> Bounds:
        """In the world."""
        return self.home().box(self.proxy)

    @property
    def root(self) -> i64:
        """The id of the entity at the top of its family."""
        return self.entity() if self.parents is None else i64(self.parents.entities[-1])

    def entity(self) -> i64:
        return entity_of(self.key)

    def basis(self) -> Basis:
        parents = self.parents
        return self.position._basis if parents is None else parents.orient(self.position._basis)

    def root_position(self) -> Position:
        return self.position if self.parents is None else self.parents.positions[-1]

    def chain(self) -> list[Position]:
        """Its own Position, and its ancestors' up to the root."""
        return [self.position] if self.parents is None else [self.position, *self.parents.positions]

    def restart_swing(self) -> None:
        self.swing = Swing(self.chain()) if self.shape._swings else None

    def spun(self, position: Component, degrees: float) -> None:
        if self.swing is not None:
            self.swing.add_spin(self.chain(), position, degrees)

    def rules(self) -> Rules:
        shape = self.shape
        traits: i64 = STATIC if shape._static else 0
        if shape._swept:
            traits |= SWEPT | SWINGS if shape._swings else SWEPT
        return shape._layer, shape._collides_with, traits | self.body_trait

    def kin(self) -> i64:
        """A number that only related colliders share. It has one if it has a group or a parent."""
        group = self.shape._collision_group
        if group != 0 and group > _FAMILY_KIN:
            return group
        return NO_KIN if group == 0 and self.parents is None else _FAMILY_KIN - self.root

    def has_moved(self) -> bool:
        """Whether it has moved, changed or gone since the last frame."""
        grid = self.grid
        return grid is None or grid.has(self.proxy, MOVED)

    def moved(self) -> None:
        grid, x, y = self.grid, self.position._x, self.position._y
        if self.is_simple and grid is not None and is_near_enough(x, y):
            move_proxy(grid, self.proxy, x, y)
        else:
            self._enqueue()

    def changed(self) -> None:
        self.edit_count, self.edits = self.edit_count + 1, None
        self.reshaped = True
        if self.shape._swings != (self.swing is not None):
            self.restart_swing()
        self.was_disabled = self.was_disabled or not self.shape._enabled
        if self.dirty.log is not None:
            self.dirty.log.append(self.entity())
        self._enqueue()

    def edited(self, left: float, top: float, right: float, bottom: float) -> None:
        edits = self.edits = [] if self.edits is None else self.edits
        edits.append((left, top, right, bottom))
        del edits[:-_RECENT_EDITS]
        self.edit_count += 1
        if len(self.dirty.edits) < _MOST_EDITS:
            self.dirty.edits.append((self, (left, top, right, bottom)))
        else:
            self.changed()

    def is_edited_in(self, box: Bounds, count: i64) -> bool:
        """Whether a box of the world may have been edited since `edit_count` was that."""
        edits, (x, y), basis = self.edits or [], self.place(), self.basis()
        if self.edit_count - count > len(edits):
            return True
        for i in range(len(edits) - (self.edit_count - count), len(edits)):
            left, top, right, bottom = edits[i]
            left, top, right, bottom = basis.apply_to_box(left, top, right, bottom)
            if boxes_touch((x + left, y + top, x + right, y + bottom), box):
                return True
        return False

    def _enqueue(self) -> None:
        if not self.queued:
            self.queued = True
            self.dirty.colliders.append(self)

    def on_proxy_changed(self) -> None:
        """Have the Position write into the proxy itself, if this is its first watcher."""
        position = self.position
        if position._watcher is self:
            position._proxies = self.grid if self.is_simple else None
            position._proxy = i32(self.proxy)

    def start_watching(self) -> None:
        watch(self.shape, self)
        for position in self.chain():
            watch(position, self)

    def stop_watching(self) -> None:
        self.is_simple = False
        self.on_proxy_changed()
        unwatch(self.shape, self)
        for position in self.chain():
            unwatch(position, self)


@final
class Side:
    """A collider or a sub-shape of it, as its pairs last saw it. It never changes."""

    def __init__(self, collider: Collider, sub: i64, shape: Shape, form: Form) -> None:
        self.collider: Final = collider
        self.key: Final = collider.key
        self.sub: Final = sub
        self.shape: Final = shape
        self.form: Final = form

    def is_current(self) -> bool:
        return self.collider.is_active() and self.collider.shape is self.shape


def stand_in(key: i64, sub: i64, shape: Shape, form: Form = NO_FORM) -> Side:
    """For a collider that is in no world."""
    return Side(Collider(DirtyQueue(), key, shape, Position()), sub, shape, form)


def live_form(shape: Shape, basis: Basis) -> Form | None:
    """A shape's own form, or None if it cannot collide: disabled, or of zero size or scale."""
    return shape._form if shape._enabled and not basis.collapses else None


def is_tracked(collider: Collider) -> bool:
    """Whether movers need to know how it travels."""
    return collider.shape._pushes or collider.form.any_flags() & ONE_WAY != 0


def as_collider(entry: Entry) -> Collider:
    assert isinstance(entry, Collider)
    return entry


def sort_by_key(entries: list[Entry]) -> None:
    """Grids hand out colliders in an order that no answer may depend on."""
    if len(entries) > 1:
        entries.sort(key=key_of)


def key_of(entry: Entry) -> int:
    return as_collider(entry).key
