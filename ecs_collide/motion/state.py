"""What movers remember from one call to the next."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..colliders.collider import NO_FORM, Collider
from ..colliders.listener import ColliderListener
from ..geometry.basis import IDENTITY
from ..geometry.convex import ONE_WAY
from ..world import CollisionWorld
from .obstacles import ObstaclePool


@final
class GroundState:
    """A walker's last walk: when it was, the floor that it ended on, and where both were."""

    def __init__(self) -> None:
        self.walked_at: i64 = 0
        # The size of the pixels that were near, if any.
        self.pixel_size = 0.0
        self.floor: Collider | None = None
        self.floor_form = NO_FORM
        self.floor_basis = IDENTITY
        self.floor_serial: i64 = 0
        self.floor_x = self.floor_y = self.x = self.y = self.foot_x = self.foot_y = 0.0


@final
class OneWayMove:
    def __init__(self, collider: Collider, x: float, y: float, moved_at: i64) -> None:
        self.collider = collider
        self.from_x = x
        self.from_y = y
        self.moved_at = moved_at


@final
class MotionState(ColliderListener):
    """Games move lifts, walk and process in any order, so this keeps its own clock.

    It ticks at each walk and each frame. Moves between two ticks count as one.
    """

    def __init__(self) -> None:
        self.pool = ObstaclePool()
        self.clock: i64 = 0
        self.last_frame_at: i64 = 0
        self.recent: dict[int, OneWayMove] = {}
        self.grounds: dict[int, GroundState] = {}
        # For each floor that has been stood on since it last jumped: when that began.
        self.floors: dict[int, int] = {}

    def on_moved(self, collider: Collider, from_x: float, from_y: float) -> None:
        if collider.form.any_flags() & ONE_WAY and (collider.x != from_x or collider.y != from_y):
            known = self.recent.get(collider.key)
            if known is None or known.moved_at != self.clock:
                self.recent[collider.key] = OneWayMove(collider, from_x, from_y, self.clock)

    def on_jumped(self, collider: Collider) -> None:
        if self.recent:
            self.recent.pop(collider.key, None)
        if self.grounds:
            self.floors.pop(collider.key, None)
            ground = self.grounds.get(collider.key)
            if ground is not None:
                ground.floor = None

    def on_removed(self, collider: Collider) -> None:
        self.on_jumped(collider)
        if self.grounds:
            self.grounds.pop(collider.key, None)

    def on_frame_end(self) -> None:
        for key, move in list(self.recent.items()):
            if move.moved_at < self.last_frame_at:
                del self.recent[key]
        self.clock += 1
        self.last_frame_at = self.clock


def motion_state(world: CollisionWorld) -> MotionState:
    state = world.listener
    assert isinstance(state, MotionState)
    return state
