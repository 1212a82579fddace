"""Keeps each body's form, place and path in the broad_phase in step with its components."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, u8

from ..broadphase.broad_phase import BroadPhase, remove_proxy
from ..broadphase.proxies import move_proxy
from ..broadphase.slots import IS_CIRCLE, IS_PRIMITIVE, NO_SWEEP, RESHAPED
from ..components.component import Watcher, watchers_of
from ..components.position import Position, is_near_enough
from ..forms.form import Box, Disc
from ..forms.tiles import tiles_of
from ..geometry.convex import ONE_WAY
from .collider import NO_FORM, Collider, DirtyQueue, wrapped
from .listener import ColliderListener
from .parent_chain import first_place


@final
class ProxySync:
    def __init__(
        self, dirty: DirtyQueue, broad_phase: BroadPhase, listener: ColliderListener
    ) -> None:
        self.dirty = dirty
        self.broad_phase = broad_phase
        self.listener = listener
        # The swept bodies, each with the start of its latest path.
        self.swept: dict[Collider, tuple[float, float] | None] = {}

    def refresh(self) -> None:
        """Catch up with the bodies that have reported a change."""
        colliders = self.dirty.colliders
        if not colliders:
            return
        reshaped = False
        for collider in colliders:
            if collider.queued:
                reshaped = reshaped or collider.reshaped
                self._follow(collider)
        colliders.clear()
        if reshaped:
            self.broad_phase.rebuild_if_needed()

    def _follow(self, collider: Collider) -> None:
        was_off = collider.times_enabled != wrapped(collider.shape._times_enabled)
        if collider.grid is None or was_off:
            self._put_down(collider)
            return
        from_x, from_y = collider.x, collider.y
        start_x, start_y = collider.path_start()
        pathless = collider.home().has(i64(collider.proxy), NO_SWEEP)
        if self._place(collider):
            self._set_path(collider, start_x, start_y, pathless)
            self._report_move(collider, from_x, from_y)

    def _put_down(self, collider: Collider) -> None:
        """Place a body that did not travel here: its first path starts at the next frame."""
        if self._place(collider):
            self._set_path(collider, collider.x, collider.y, True)
            self.listener.on_jumped(collider)

    def introduce(self, collider: Collider) -> None:
        """Place a body that is new, or has another Position or other parents."""
        collider.reshaped = True
        self._put_down(collider)
        if collider.grid is not None and collider.position._is_new:
            x, y = first_place(collider.position, collider.parents)
            if is_near_enough(x, y):
                self._set_path(collider, x, y, False)
                self._report_move(collider, x, y)

    def teleported(self, position: Position) -> None:
        """The watchers of a Position are the bodies of its descendants too."""
        for watcher in watchers_of(position):
            if isinstance(watcher, Collider) and watcher.dirty is self.dirty:
                self._put_down(watcher)
                if watcher.grid is not None:
                    self._set_path(watcher, watcher.x, watcher.y, False)

    def walked(self, position: Position) -> None:
        """A mover has found its own way here, so there is no straight path to sweep."""
        if position._more_watchers is None:
            self._drop_path(position._watcher)
        else:
            for watcher in watchers_of(position):
                self._drop_path(watcher)

    def _drop_path(self, watcher: Watcher | None) -> None:
        if (
            isinstance(watcher, Collider)
            and watcher.dirty is self.dirty
            and watcher.grid is not None
        ):
            x, y = watcher.place()
            # Only a stirred slot has its marks cleared at the end of the frame.
            move_proxy(watcher.grid, i64(watcher.proxy), x, y)
            watcher.grid.mark(i64(watcher.proxy), NO_SWEEP)

    def withdraw(self, collider: Collider) -> None:
        if collider.is_active():
            self.listener.on_removed(collider)
        remove_proxy(collider)
        collider.queued = collider.is_simple = False
        collider.on_proxy_changed()
        collider.form = NO_FORM
        collider.reshaped = True
        if self.swept:
            self.swept.pop(collider, None)

    def _set_path(self, collider: Collider, start_x: float, start_y: float, pathless: bool) -> None:
        grid, proxy = collider.home(), i64(collider.proxy)
        grid.set_start(proxy, start_x, start_y)
        if pathless:
            grid.mark(proxy, NO_SWEEP)
        else:
            grid.unmark(proxy, NO_SWEEP)

    def _report_move(self, collider: Collider, from_x: float, from_y: float) -> None:
        if _is_tracked(collider):
            self.listener.on_moved(collider, from_x, from_y)

    def _place(self, collider: Collider) -> bool:
        """Returns whether it can collide."""
        shape, parents = collider.shape, collider.parents
        collider.queued = False
        collider.times_enabled = wrapped(shape._times_enabled)
        x, y = collider.position._x, collider.position._y
        if parents is not None:
            x, y = parents.to_world(x, y)
        if not is_near_enough(x, y) or (collider.reshaped and not self._reshape(collider)):
            self.withdraw(collider)
            return False
        form = collider.form
        collider.home().put(
            i64(collider.proxy), x, y, (form.left, form.top, form.right, form.bottom)
        )
        collider.on_proxy_changed()
        return True

    def _reshape(self, collider: Collider) -> bool:
        """Returns whether the body has any extent."""
        shape, basis = collider.shape, collider.basis()
        own_form = shape._form
        if own_form is None or not shape._enabled or basis.collapses:
            return False
        form = collider.form = own_form.transformed(basis)
        collider.reshaped = False
        collider.is_simple = collider.parents is None and not _is_tracked(collider)
        tiles = tiles_of(own_form)
        collider.has_sensor_tiles = tiles is not None and tiles.has_sensor_tiles()
        if shape._swept:
            self.swept.setdefault(collider, None)
        elif self.swept:
            self.swept.pop(collider, None)
        size = max(form.right - form.left, form.bottom - form.top)
        self.broad_phase.file(
            collider, collider.key, shape._layer, shape._collides_with, shape._static, size
        )
        grid, proxy = collider.home(), i64(collider.proxy)
        grid.unmark(proxy, IS_PRIMITIVE | IS_CIRCLE)
        grid.mark(proxy, RESHAPED | _kind_marks(collider))
        return True


def _is_tracked(collider: Collider) -> bool:
    """Whether movers need to know how it travels."""
    return collider.shape._pushes or collider.form.any_flags() & ONE_WAY != 0


def _kind_marks(collider: Collider) -> u8:
    form = collider.form
    if collider.parents is not None:
        return 0
    if isinstance(form, Disc) and form.x == 0.0 and form.y == 0.0 and form.right == form.radius:
        return IS_PRIMITIVE | IS_CIRCLE
    return IS_PRIMITIVE if isinstance(form, Box) else 0
