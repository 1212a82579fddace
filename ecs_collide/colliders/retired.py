"""Maps and masks that have left the world, while hits on them may still be read."""

from __future__ import annotations

from typing import final

from ..components.component import Watcher, unwatch, watch
from .collider import Collider


@final
class _Leaver(Watcher):
    def __init__(self, collider: Collider) -> None:
        self.collider = collider
        self.shape = collider.shape

    def before_edit(self, left: float, top: float, right: float, bottom: float) -> None:
        self.collider.before_edit(left, top, right, bottom)


@final
class RetiredShapes:
    """Goes on watching them for edits, until the frame of their exits is over."""

    def __init__(self) -> None:
        self.before_their_exits: list[_Leaver] = []
        self.exiting: list[_Leaver] = []

    def add(self, collider: Collider) -> None:
        """Call this just before a body lets go of its shape."""
        form = collider.shape._form
        if form is not None and not form.is_convex() and collider.dirty.settler.has_hits():
            leaver = _Leaver(collider)
            watch(leaver.shape, leaver)
            self.before_their_exits.append(leaver)

    def end_frame(self) -> None:
        for leaver in self.exiting:
            unwatch(leaver.shape, leaver)
        self.exiting, self.before_their_exits = self.before_their_exits, []

    def release(self) -> None:
        self.end_frame()
        self.end_frame()
