"""Where one-way bodies have just come from, so that a rising one can catch a mover."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from .body import Body


@final
class Lift:
    def __init__(self, body: Body, x: float, y: float, moved_at: i64) -> None:
        self.body = body
        self.from_x = x
        self.from_y = y
        self.moved_at = moved_at


@final
class Lifts:
    """Games move lifts, walk and process in any order, so this keeps its own clock.

    It ticks at each walk and each frame. Moves between two ticks count as one.
    """

    def __init__(self) -> None:
        self.clock: i64 = 0
        self.last_frame_at: i64 = 0
        self.recent: dict[Body, Lift] = {}

    def note_move(self, body: Body, from_x: float, from_y: float) -> None:
        known = self.recent.get(body)
        if known is None or known.moved_at != self.clock:
            self.recent[body] = Lift(body, from_x, from_y, self.clock)

    def forget(self, body: Body) -> None:
        if self.recent:
            self.recent.pop(body, None)

    def end_frame(self) -> None:
        for lift in list(self.recent.values()):
            if lift.moved_at < self.last_frame_at:
                del self.recent[lift.body]
        self.clock += 1
        self.last_frame_at = self.clock
