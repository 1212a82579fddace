"""Keeps each body's form, place and path in the index in step with its components."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, u8

from ..components.component import Watcher, watchers_of
from ..components.position import Position, is_near_enough
from ..components.spots import move_spot
from ..geometry.convex import ONE_WAY
from ..geometry.forms import Box, Disc
from ..geometry.tiles import tiles_of
from .body import NO_FORM, Body, Inbox, wrapped
from .index import Index, unfile
from .lifts import Lifts
from .lineage import first_place
from .slots import PATHLESS, PLAIN, REMADE, ROUND


@final
class Placer:
    def __init__(self, inbox: Inbox, index: Index) -> None:
        self.inbox = inbox
        self.index = index
        self.lifts = Lifts()
        # The swept bodies, each with the start of its latest path.
        self.swept: dict[Body, tuple[float, float] | None] = {}

    def refresh(self) -> None:
        """Catch up with the bodies that have reported a change."""
        bodies = self.inbox.bodies
        if not bodies:
            return
        reshaped = False
        for body in bodies:
            if body.queued:
                reshaped = reshaped or body.reshaped
                self._follow(body)
        bodies.clear()
        if reshaped:
            self.index.tidy()

    def _follow(self, body: Body) -> None:
        was_off = body.times_enabled != wrapped(body.shape._times_enabled)
        if body.grid is None or was_off:
            self._put_down(body)
            return
        from_x, from_y = body.x, body.y
        start_x, start_y = body.path_start()
        pathless = body.home().has(i64(body.slot), PATHLESS)
        if self._place(body):
            self._set_path(body, start_x, start_y, pathless)
            self._note_rise(body, from_x, from_y)

    def _put_down(self, body: Body) -> None:
        """Place a body that did not travel here: its first path starts at the next frame."""
        self.lifts.forget(body)
        body.note_jump()
        if self._place(body):
            self._set_path(body, body.x, body.y, True)

    def introduce(self, body: Body) -> None:
        """Place a body that is new, or has another Position or other parents."""
        body.reshaped = True
        self._put_down(body)
        if body.grid is not None and body.position._is_new:
            x, y = first_place(body.position, body.lineage)
            if is_near_enough(x, y):
                self._set_path(body, x, y, False)
                self._note_rise(body, x, y)

    def teleported(self, position: Position) -> None:
        """The watchers of a Position are the bodies of its descendants too."""
        for watcher in watchers_of(position):
            if isinstance(watcher, Body) and watcher.inbox is self.inbox:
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
        if isinstance(watcher, Body) and watcher.inbox is self.inbox and watcher.grid is not None:
            x, y = watcher.place()
            # Only a stirred slot has its marks cleared at the end of the frame.
            move_spot(watcher.grid, i64(watcher.slot), x, y)
            watcher.grid.mark(i64(watcher.slot), PATHLESS)

    def withdraw(self, body: Body) -> None:
        unfile(body)
        body.queued = body.is_simple = False
        body.refiled()
        body.form = NO_FORM
        body.reshaped = True
        self.lifts.forget(body)
        if self.swept:
            self.swept.pop(body, None)

    def _set_path(self, body: Body, start_x: float, start_y: float, pathless: bool) -> None:
        grid, slot = body.home(), i64(body.slot)
        grid.set_start(slot, start_x, start_y)
        if pathless:
            grid.mark(slot, PATHLESS)
        else:
            grid.unmark(slot, PATHLESS)

    def _note_rise(self, body: Body, from_x: float, from_y: float) -> None:
        if body.form.any_flags() & ONE_WAY and (body.x != from_x or body.y != from_y):
            self.lifts.note_move(body, from_x, from_y)

    def _place(self, body: Body) -> bool:
        """Returns whether it can collide."""
        shape, lineage = body.shape, body.lineage
        body.queued = False
        body.times_enabled = wrapped(shape._times_enabled)
        x, y = body.position._x, body.position._y
        if lineage is not None:
            x, y = lineage.to_world(x, y)
        if not is_near_enough(x, y) or (body.reshaped and not self._reshape(body)):
            self.withdraw(body)
            return False
        form = body.form
        body.home().put(i64(body.slot), x, y, (form.left, form.top, form.right, form.bottom))
        body.refiled()
        return True

    def _reshape(self, body: Body) -> bool:
        """Returns whether the body has any extent."""
        shape, basis = body.shape, body.basis()
        own_form = shape._form
        if own_form is None or not shape._enabled or basis.collapses:
            return False
        form = body.form = own_form.under(basis)
        body.reshaped = False
        body.is_simple = body.lineage is None and not form.any_flags() & ONE_WAY
        tiles = tiles_of(own_form)
        body.has_sensor_tiles = tiles is not None and tiles.has_sensor_tiles()
        if shape._swept:
            self.swept.setdefault(body, None)
        elif self.swept:
            self.swept.pop(body, None)
        size = max(form.right - form.left, form.bottom - form.top)
        self.index.file(body, body.key, shape._layer, shape._collides_with, shape._static, size)
        grid, slot = body.home(), i64(body.slot)
        grid.unmark(slot, PLAIN | ROUND)
        grid.mark(slot, REMADE | _kind_marks(body))
        return True


def _kind_marks(body: Body) -> u8:
    form = body.form
    if body.lineage is not None:
        return 0
    if isinstance(form, Disc) and form.x == 0.0 and form.y == 0.0 and form.right == form.radius:
        return PLAIN | ROUND
    return PLAIN if isinstance(form, Box) else 0
