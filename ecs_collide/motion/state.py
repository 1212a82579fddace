"""All that movers remember between moves, as plain data by entity id or collider key."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider, is_tracked
from ..colliders.listener import ColliderListener
from ..components.responses import Walk
from ..geometry.basis import IDENTITY
from ..world import CollisionWorld
from .obstacles import ObstaclePool
from .solid_paths import SolidPaths, load_basis, rank_of, save_basis

NO_KEY: Final = -1
# After so many forecasts with no move of its own, the game is taken to have stopped moving it.
_MAX_FORECASTS: Final = 16


@final
@mypyc_attr(acyclic=True)
class Neighbour:
    """Where a collider was when a rider last moved."""

    def __init__(self, key: i64, x: float, y: float) -> None:
        self.key: Final = key
        self.x: Final = x
        self.y: Final = y


# What a forecast was worked out from: the rider's place, and its floor's place and angle.
Given = tuple[float, float, float, float, float]


@final
@mypyc_attr(acyclic=True)
class Forecast:
    """Where a rider is going to be. It is kept so that a row of them is solved only once."""

    def __init__(self, given: Given, x: float, y: float, tick: i64, frame: i64) -> None:
        self.given: Final = given
        self.x: Final = x
        self.y: Final = y
        self.tick: Final = tick
        self.frame: Final = frame

    def is_for(self, given: Given) -> bool:
        return given == self.given


@final
class MoverMemory:
    """How an entity's last move ended."""

    def __init__(self, entity: i64) -> None:
        self.entity: Final = entity
        # The collider that it moved with (none once it is forgotten), where that ended, and when.
        self.key: i64 = NO_KEY
        self.x = self.y = 0.0
        self.tick: i64 = -1
        self.frame: i64 = 0
        # Whether something that pushes has pinned it.
        self.crushed = False
        # The options of the move if it was a walk, and the size of any pixels that were near.
        self.walk: Walk | None = None
        self.pixel_size = 0.0
        # The floor that it stood on, how that lay, and the point of contact.
        self.floor_key: i64 = NO_KEY
        self.floor_basis = IDENTITY
        self.floor_x = self.floor_y = self.foot_x = self.foot_y = 0.0
        # What was round it, if it was carried: this shows what moves along with its floor.
        self.neighbours: list[Neighbour] | None = None
        self.forecast: Forecast | None = None
        # The first entity that has since expected it to follow its floor, and how often.
        self.forecast_by: i64 = NO_KEY
        self.forecasts: i64 = 0
        # Set only during a move: it is taking an extra one, to get out of the way.
        self.is_making_way = False
        # Caches: the collider of `floor_key`, and the key that `MotionState.riders` has it under.
        self.floor: Collider | None = None
        self.listed_under: i64 = NO_KEY

    def leave_floor(self) -> None:
        self.floor_key = NO_KEY
        self.floor = None

    def is_at(self, x: float, y: float) -> bool:
        """If not, the game has placed it since."""
        return self.x == x and self.y == y

    def count_forecast(self, by: i64) -> None:
        if self.forecast_by == NO_KEY:
            self.forecast_by = by
        if self.forecast_by == by:
            self.forecasts = min(self.forecasts + 1, _MAX_FORECASTS)


@final
class MotionState(ColliderListener):
    def __init__(self) -> None:
        self.pool: Final = ObstaclePool()
        self.solids = SolidPaths()
        self.movers: dict[int, MoverMemory] = {}
        # A cache: by a floor's key, those whose latest floor it was. They may have left it since.
        self.riders: dict[int, dict[int, MoverMemory]] = {}

    def memory_of(self, entity: i64) -> MoverMemory:
        memory = self.movers.get(entity)
        if memory is None:
            memory = self.movers[entity] = MoverMemory(entity)
        return memory

    def forget(self, memory: MoverMemory) -> None:
        self._list(memory, NO_KEY)
        self.movers.pop(memory.entity, None)
        memory.key = NO_KEY

    def note_move(self, memory: MoverMemory, key: i64, x: float, y: float) -> None:
        memory.key, memory.x, memory.y = key, x, y
        memory.tick, memory.frame = self.solids.now(), self.solids.frame
        memory.forecast, memory.forecast_by, memory.forecasts = None, NO_KEY, 0

    def keep_forecast(self, memory: MoverMemory, given: Given, x: float, y: float) -> Forecast:
        forecast = memory.forecast = Forecast(given, x, y, self.solids.now(), self.solids.frame)
        return forecast

    def forecast_of(self, memory: MoverMemory) -> Forecast | None:
        known, solids = memory.forecast, self.solids
        if known is None or known.tick != solids.tick or known.frame != solids.frame:
            return None
        return known

    def stand_on(self, memory: MoverMemory, floor: Collider) -> None:
        memory.floor_key, memory.floor = floor.key, floor
        if memory.listed_under != floor.key:
            self._list(memory, floor.key)

    def active_walker(self, entity: i64) -> MoverMemory | None:
        """Its memory, if it can be expected to walk again."""
        memory = self.movers.get(entity)
        if memory is None or memory.walk is None or memory.crushed:
            return None
        is_recent = memory.frame >= self.solids.frame - 1 and memory.forecasts < _MAX_FORECASTS
        return memory if is_recent else None

    def expect_no_walk(self, entity: int) -> None:
        """Its neighbours must take it to stay where it is, whatever its floor does."""
        memory = self.movers.get(entity)
        if memory is not None:
            memory.walk = None

    def riders_of(self, key: i64) -> list[MoverMemory]:
        """By id."""
        listed = self.riders.get(key)
        if listed is None:
            return []
        return [listed[entity] for entity in sorted(listed) if listed[entity].floor_key == key]

    def _list(self, memory: MoverMemory, key: i64) -> None:
        listed = self.riders.get(memory.listed_under)
        if listed is not None:
            del listed[memory.entity]
            if not listed:
                del self.riders[memory.listed_under]
        memory.listed_under = key
        if key != NO_KEY:
            self.riders.setdefault(key, {})[memory.entity] = memory

    # What the world reports

    def on_moved(self, collider: Collider, from_x: float, from_y: float) -> None:
        self.solids.add_move(collider, from_x, from_y)

    def on_jumped(self, collider: Collider) -> None:
        if is_tracked(collider):
            self.solids.restart(collider)
        self.solids.note_arrival(collider.key)
        memory = self._end_rides(collider)
        if memory is not None:
            memory.crushed = False
            memory.x, memory.y = collider.place()
            memory.tick = self.solids.now()

    def on_untracked(self, collider: Collider) -> None:
        self.solids.forget(collider.key)

    def on_removed(self, collider: Collider) -> None:
        self.solids.forget(collider.key)
        if self.solids.late_arrivals:
            self.solids.late_arrivals.pop(collider.key, None)
        memory = self._end_rides(collider)
        if memory is not None:
            self.forget(memory)

    def on_frame_end(self) -> None:
        self.solids.end_frame()

    def _end_rides(self, collider: Collider) -> MoverMemory | None:
        """End the rides on a collider, and its own. Returns its memory, if it is a mover's."""
        if not self.movers:
            return None
        listed = self.riders.pop(collider.key, None) if self.riders else None
        if listed is not None:
            for rider in listed.values():
                rider.leave_floor()
                rider.listed_under = NO_KEY
        memory = self.movers.get(collider.entity())
        if memory is None or memory.key != collider.key:
            return None
        memory.leave_floor()
        return memory

    # Snapshots

    def save(self) -> tuple[Any, ...]:
        """Nested tuples of numbers, equal for states that would behave alike."""
        ticks = self.solids.ticks_in_use()
        movers = [self._save_mover(self.movers[entity], ticks) for entity in sorted(self.movers)]
        return self.solids.save(ticks), tuple(movers)

    def _save_mover(self, memory: MoverMemory, ticks: list[int]) -> tuple[Any, ...]:
        tick, frame = rank_of(memory.tick, ticks), self.solids.age_of(memory.frame)
        move = memory.key, memory.x, memory.y, tick, frame, int(memory.crushed), memory.pixel_size
        floor: object = ()
        if memory.floor_key != NO_KEY:
            places = memory.floor_x, memory.floor_y, memory.foot_x, memory.foot_y
            floor = memory.floor_key, save_basis(memory.floor_basis), places
        neighbours: object = ()
        if memory.neighbours is not None:
            neighbours = (tuple([(each.key, each.x, each.y) for each in memory.neighbours]),)
        forecasts: tuple[Any, ...] = memory.forecast_by, memory.forecasts
        known = self.forecast_of(memory)
        if known is not None:
            forecasts = (*forecasts, (known.given, known.x, known.y))
        return memory.entity, move, _save_walk(memory.walk), floor, neighbours, forecasts

    def load(self, value: Any) -> None:
        """Take back what `save` gave, once the world is in sync with its restored components."""
        solids, movers = value
        self.solids = SolidPaths()
        self.solids.load(solids)
        for old in list(self.movers.values()):
            self.forget(old)
        for entity, move, walk, floor, neighbours, forecasts in movers:
            memory = self.memory_of(entity)
            memory.key, memory.x, memory.y, memory.tick, memory.frame = move[:5]
            memory.crushed, memory.pixel_size = bool(move[5]), move[6]
            memory.walk = _load_walk(walk)
            memory.forecast_by, memory.forecasts = forecasts[:2]
            for given, x, y in forecasts[2:]:
                self.keep_forecast(memory, given, x, y)
            if floor:
                memory.floor_key, memory.floor_basis = floor[0], load_basis(floor[1])
                memory.floor_x, memory.floor_y, memory.foot_x, memory.foot_y = floor[2]
                self._list(memory, memory.floor_key)
            if neighbours:
                memory.neighbours = [Neighbour(key, x, y) for key, x, y in neighbours[0]]


def _save_walk(walk: Walk | None) -> object:
    """Only the options that bear on being carried and pushed."""
    if walk is None:
        return ()
    snap: object = () if walk._snaps_to_slope else (walk._snap,)
    up = walk._up_x, walk._up_y
    return walk._layers, up, walk._max_slope, snap, walk._step, int(walk._drop)


def _load_walk(value: Any) -> Walk | None:
    if not value:
        return None
    layers, up, max_slope, snap, step, drop = value
    reach = snap[0] if snap else None
    return Walk(layers=layers, up=up, max_slope=max_slope, snap=reach, step=step, drop=drop)


def floor_of(world: CollisionWorld, memory: MoverMemory) -> Collider | None:
    if memory.floor is None and memory.floor_key != NO_KEY:
        memory.floor = world.collider(memory.floor_key)
    return memory.floor


def motion_state(world: CollisionWorld) -> MotionState:
    state = world.listener
    assert isinstance(state, MotionState)
    return state
