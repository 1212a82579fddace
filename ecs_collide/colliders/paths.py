"""The way that each collider has come since the last frame, for swept shapes to test.

A straight path needs only its start, which the proxy holds. The rest is plain data by key.
"""

from __future__ import annotations

from typing import Final, final

from ..broadphase.proxies import NO_SWEEP
from ..components.position import Position
from ..geometry.polyline import Place
from ..swings.arc import Arc
from .collider import Collider

# A game that moves things but never calls `process` must not pile up corners.
_MOST_CORNERS: Final = 4096


@final
class Paths:
    def __init__(self) -> None:
        # Where movers have turned swept colliders, in order.
        self.corners: dict[int, list[Place]] = {}
        # Where inactive colliders were teleported to. If they come back, their paths start there.
        self.waiting_starts: dict[int, Place] = {}
        # During a frame's search: the arcs of the shapes that have turned.
        self.arcs: Final[dict[int, Arc]] = {}
        self.moved_swings: list[Collider] = []

    def start_at(self, collider: Collider, x: float, y: float) -> None:
        """Make the path a straight line from a place."""
        self.drop(collider)
        collider.home().set_start(collider.proxy, x, y)
        collider.home().clear_flags(collider.proxy, NO_SWEEP)

    def drop(self, collider: Collider) -> None:
        """It has no path in this frame, however it moves from now on."""
        # Only a proxy in the move buffer has its flags cleared at the end of the frame.
        collider.home().touch(collider.proxy, NO_SWEEP)
        if self.corners:
            self.corners.pop(collider.key, None)

    def add_turns(self, collider: Collider, mover: Position, offsets: list[Place]) -> None:
        """A mover is about to take it from where it is through these offsets from there."""
        x, y = collider.place()
        corners = self.corners.get(collider.key)
        if is_dropped(collider) or (corners is not None and len(corners) > _MOST_CORNERS):
            self.start_at(collider, x, y)
            collider.restart_swing()
        collider.home().touch(collider.proxy, 0)
        if collider.swing is not None:
            collider.swing.add_corners(collider.chain(), mover, offsets)
        turns = [(x + offset_x, y + offset_y) for offset_x, offset_y in offsets]
        self.corners.setdefault(collider.key, []).extend([(x, y), *turns])

    def find_arcs(self, moved_swings: list[Collider]) -> None:
        """Takes the colliders with `swept="arc"` that have moved in this frame."""
        self.arcs.clear()
        self.moved_swings = moved_swings
        for collider in moved_swings:
            swing, chain, form = collider.swing, collider.chain(), collider.shape._form
            if swing is None or form is None or is_dropped(collider):
                continue
            if swing.has_flipped(chain):
                self.drop(collider)
            elif (arc := swing.arc(chain, form)) is not None:
                self.arcs[collider.key] = arc

    def end_frame(self) -> None:
        self.corners.clear()
        if self.moved_swings:
            for collider in self.moved_swings:
                collider.restart_swing()
            self.find_arcs([])


def is_dropped(collider: Collider) -> bool:
    return collider.home().has(collider.proxy, NO_SWEEP)
