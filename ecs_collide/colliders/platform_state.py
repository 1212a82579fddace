"""Where one-way bodies have just come from, so that a rising one can catch a mover."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from .collider import Collider


@final
class OneWayMove:
    def __init__(self, collider: Collider, x: float, y: float, moved_at: i64) -> None:
        self.collider = collider
        self.from_x = x
        self.from_y = y
        self.moved_at = moved_at


@final
class OneWayMoves:
    """Games move lifts, walk and process in any order, so this keeps its own clock.

    It ticks at each walk and each frame. Moves between two ticks count as one.
    """

    def __init__(self) -> None:
        self.clock: i64 = 0
        self.last_frame_at: i64 = 0
        self.recent: dict[Collider, OneWayMove] = {}

    def note_move(self, collider: Collider, from_x: float, from_y: float) -> None:
        known = self.recent.get(collider)
        if known is None or known.moved_at != self.clock:
            self.recent[collider] = OneWayMove(collider, from_x, from_y, self.clock)

    def forget(self, collider: Collider) -> None:
        if self.recent:
            self.recent.pop(collider, None)

    def end_frame(self) -> None:
        for lift in list(self.recent.values()):
            if lift.moved_at < self.last_frame_at:
                del self.recent[lift.collider]
        self.clock += 1
        self.last_frame_at = self.clock
