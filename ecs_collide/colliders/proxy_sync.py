"""Keeps each collider's form and proxy in step with its components."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import u8

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.hash_grid import Entry
from ..broadphase.proxies import IS_CIRCLE, IS_CLEAR, IS_PRIMITIVE, RESHAPED, move_proxy
from ..broadphase.spine import SHORTEST_SIDE, Spine, spine_of
from ..components.component import Watcher, watchers_of
from ..components.position import Position, is_near_enough
from ..forms.form import Box, Disc, Form
from ..forms.tiles import tiles_of
from ..forms.visitor import Visitor
from ..geometry.convex import Convex
from ..geometry.polyline import Place
from ..geometry.scalars import Bounds
from .collider import NO_FORM, Collider, DirtyQueue, as_collider, is_tracked, live_form
from .observer import ColliderListener
from .pairing import may_pair
from .parent_chain import first_place
from .paths import Paths

# A circle is rebuilt from its box. Within this extent that rounds by far less than NOISE.
_LARGEST_PRIMITIVE: Final = 1e5


@final
class ProxySync:
    def __init__(
        self, dirty: DirtyQueue, broad_phase: BroadPhase, listener: ColliderListener
    ) -> None:
        self.dirty: Final = dirty
        self.broad_phase: Final = broad_phase
        self.listener: Final = listener
        self.paths: Final = Paths()

    def refresh(self) -> None:
        """Catch up with the colliders that have reported a change."""
        if self.dirty.colliders:
            self._update_all()
        if self.dirty.edits:
            for collider, bounds in self.dirty.edits:
                self._wake_neighbours(collider, bounds)
            self.dirty.edits.clear()

    def _update_all(self) -> None:
        reshaped = False
        for collider in self.dirty.colliders:
            if collider.queued:
                reshaped = reshaped or collider.reshaped
                self._update(collider)
        self.dirty.colliders.clear()
        if reshaped:
            self.broad_phase.rebuild_if_needed()

    def _update(self, collider: Collider) -> None:
        if not collider.is_active() or collider.was_disabled:
            self._put_down(collider)
            waiting = self.paths.waiting_starts
            if waiting and collider.is_active() and collider.key in waiting:
                self._travel_from(collider, waiting.pop(collider.key))
            return
        from_x, from_y = collider.place()
        may_have_been_tracked = collider.reshaped and not collider.is_simple
        if not self._place(collider):
            return
        if is_tracked(collider):
            self.listener.on_moved(collider, from_x, from_y)
        elif may_have_been_tracked:
            self.listener.on_untracked(collider)

    def _wake_neighbours(self, collider: Collider, edited: Bounds) -> None:
        """An edit of cells or pixels can begin or end only the pairs of what is near it."""
        if collider.has_moved():
            return
        x, y, own = collider.x, collider.y, collider.box()
        left, top, right, bottom = edited
        left, top, right, bottom = collider.basis().apply_to_box(left, top, right, bottom)
        left, top = max(own[0], x + left), max(own[1], y + top)
        box = left, top, min(own[2], x + right), min(own[3], y + bottom)
        near: list[Entry] = []
        self.broad_phase.query_box_except(box, collider.shape._collides_with, 0, near)
        for other in near:
            if may_pair(collider, as_collider(other)):
                other.home().touch(other.proxy, 0)

    def add(self, collider: Collider) -> None:
        """Place a collider that is new, or has another Position or other parents."""
        collider.reshaped = True
        collider.restart_swing()
        self._put_down(collider)
        if collider.is_active() and collider.position._is_new:
            self._travel_from(collider, first_place(collider.position, collider.parents))

    def _put_down(self, collider: Collider) -> None:
        """Place a collider that did not travel here: its first path starts at the next frame."""
        if self._place(collider):
            self.paths.drop(collider)
            self.listener.on_jumped(collider)

    def _travel_from(self, collider: Collider, start: Place) -> None:
        x, y = start
        if is_near_enough(x, y):
            self.paths.start_at(collider, x, y)
            if is_tracked(collider):
                self.listener.on_moved(collider, x, y)

    def remove(self, collider: Collider) -> None:
        """Make a collider inactive."""
        if collider.is_active():
            self.listener.on_removed(collider)
            self.paths.corners.pop(collider.key, None)
            self.broad_phase.remove(collider)
        collider.queued = collider.is_simple = False
        collider.on_proxy_changed()
        collider.form, collider.side = NO_FORM, None
        collider.reshaped = True

    def teleported(self, position: Position) -> None:
        """The watchers of a Position are the colliders of its descendants too."""
        for collider in watchers_of(position):
            if isinstance(collider, Collider) and collider.dirty is self.dirty:
                self._put_down(collider)
                collider.restart_swing()
                x, y = _place_by_components(collider)
                if collider.is_active():
                    self.paths.start_at(collider, x, y)
                else:
                    self.paths.waiting_starts[collider.key] = x, y

    def before_move_along(self, position: Position, offsets: list[Place] | None) -> None:
        """A mover finds its own way. Swept shapes keep it, and the others have no path."""
        self._note_way(position._watcher, position, offsets)
        if position._more_watchers is not None:
            for watcher in position._more_watchers:
                self._note_way(watcher, position, offsets)

    def _note_way(self, own: Watcher | None, mover: Position, offsets: list[Place] | None) -> None:
        if isinstance(own, Collider) and own.dirty is self.dirty and own.is_active():
            if offsets is not None and own.shape._swept:
                self.paths.add_turns(own, mover, offsets)
            else:
                self.paths.drop(own)

    def _place(self, collider: Collider) -> bool:
        """Returns whether it is active."""
        collider.queued = collider.was_disabled = False
        x, y = _place_by_components(collider)
        if is_near_enough(x, y):
            if not collider.reshaped:
                move_proxy(collider.home(), collider.proxy, x, y)
                return True
            basis = collider.basis()
            form = live_form(collider.shape, basis)
            if form is not None:
                self._reshape(collider, form.transformed(basis), x, y)
                return True
        self.remove(collider)
        return False

    def _reshape(self, collider: Collider, form: Form, x: float, y: float) -> None:
        collider.form, collider.side = form, None
        collider.reshaped = False
        collider.is_simple = collider.parents is None and not is_tracked(collider)
        tiles = tiles_of(form)
        collider.has_sensor_tiles = tiles is not None and tiles.has_sensor_tiles()
        collider.spine = _spine(form)
        extent = form.left, form.top, form.right, form.bottom
        self.broad_phase.put(collider, collider.rules(), x, y, extent)
        grid, proxy = collider.home(), collider.proxy
        grid.keys[proxy] = collider.key
        grid.clear_flags(proxy, IS_PRIMITIVE | IS_CIRCLE | IS_CLEAR)
        grid.set_flags(proxy, RESHAPED | _primitive_flags(form))
        collider.on_proxy_changed()


def _place_by_components(collider: Collider) -> Place:
    x, y = collider.position._x, collider.position._y
    return (x, y) if collider.parents is None else collider.parents.to_world(x, y)


def _primitive_flags(form: Form) -> u8:
    if max(max(-form.left, form.right), max(-form.top, form.bottom)) > _LARGEST_PRIMITIVE:
        return 0
    if isinstance(form, Disc):
        return IS_PRIMITIVE | IS_CIRCLE
    return IS_PRIMITIVE if isinstance(form, Box) else 0


@final
class _SpineFinder(Visitor):
    def __init__(self) -> None:
        super().__init__(Convex())
        self.spine: Spine | None = None

    def take(self, piece: Convex) -> None:
        self.spine = spine_of(piece)


def _spine(form: Form) -> Spine | None:
    if min(form.right - form.left, form.bottom - form.top) < SHORTEST_SIDE or not form.is_convex():
        return None
    finder = _SpineFinder()
    form.visit_at(finder, 0.0, 0.0)
    return finder.spine
