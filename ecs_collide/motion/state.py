"""All that movers remember between moves, as plain data by entity id or collider key."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider, is_tracked
from ..colliders.observer import ColliderListener
from ..components.responses import Walk
from ..forms.form import Form
from ..geometry.basis import IDENTITY
from ..geometry.scalars import Pair
from ..world import CollisionWorld
from .solid_paths import SolidPaths

NO_KEY: Final = -1
# After so many predictions with no move of its own, the game is taken to have stopped moving it.
_MAX_PREDICTIONS: Final = 16

# The key of a collider, and a position that a rider remembers for it.
Neighbour = tuple[i64, float, float]
# What a prediction was worked out from: the rider's position, and its floor's position and angle.
Given = tuple[float, float, float, float, float]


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
        # The form of that collider when a move last left it clear.
        self.clear_form: Form | None = None
        # The options of the move, if it was a walk.
        self.walk: Walk | None = None
        # The floor that it stood on, how that lay, and the point of contact.
        self.floor_key: i64 = NO_KEY
        self.floor_basis = IDENTITY
        self.floor_x = self.floor_y = self.foot_x = self.foot_y = 0.0
        # A one-way floor that it is dropping through, and where it stood relative to that.
        self.drop: Neighbour | None = None
        # What was round it, if it was carried: this shows what moves along with its floor.
        self.neighbours: list[Neighbour] | None = None
        # Where it is going to be, as of a tick and frame. So a row of riders is solved only once.
        self.prediction: tuple[tuple[i64, i64], Given, Pair] | None = None
        # The first entity that has since expected it to follow its floor, and how often.
        self.predicted_by: i64 = NO_KEY
        self.predictions: i64 = 0
        # Set only during a move: it is taking an extra one, to get out of the way.
        self.is_making_way = False
        # Caches: the collider of `floor_key`, and the key that `MotionState.riders` has it under.
        self.floor: Collider | None = None
        self.listed_under: i64 = NO_KEY
        # Those of support_span.py and depenetrate.py.
        self.span: object = None
        self.heap_proof: list[Collider] | None = None

    def leave_floor(self) -> None:
        self.floor, self.floor_key = None, NO_KEY

    def is_at(self, x: float, y: float) -> bool:
        """If not, the game has placed it since."""
        return self.x == x and self.y == y

    def has_floor_at(self, floor: Collider, position: Pair) -> bool:
        """Whether its floor, at a position, lies as it did when it was stood on."""
        old, new = self.floor_basis, floor.basis()
        has_turned = old is not new and (old.angle != new.angle or old.scale != new.scale)
        return position[0] == self.floor_x and position[1] == self.floor_y and not has_turned

    def count_prediction(self, by: i64) -> None:
        if self.predicted_by in (NO_KEY, by):
            self.predicted_by, self.predictions = by, min(self.predictions + 1, _MAX_PREDICTIONS)


@final
class MotionState(ColliderListener):
    def __init__(self) -> None:
        self.solids = SolidPaths()
        self.movers: dict[int, MoverMemory] = {}
        # A cache: by a floor's key, those whose latest floor it was. They may have left it since.
        self.riders: dict[int, dict[int, MoverMemory]] = {}
        # Caches too: each floor's support spans, and the latest proof that a heap is shut in.
        self.spans: dict[int, dict[object, object]] = {}
        self.heap_proof: list[Collider] | None = None

    def memory_of(self, entity: i64) -> MoverMemory:
        return self.movers.get(entity) or self.movers.setdefault(entity, MoverMemory(entity))

    def forget(self, memory: MoverMemory) -> None:
        self.list_under(memory, NO_KEY)
        self.movers.pop(memory.entity, None)
        memory.key = NO_KEY

    def note_move(self, memory: MoverMemory, own: Collider, walk: Walk | None) -> None:
        """Remember a move that has been written to the world, and has left its mover clear."""
        memory.key, memory.walk, memory.clear_form = own.key, walk, own.form
        memory.x, memory.y = own.place()
        memory.neighbours = memory.drop = None
        memory.tick, memory.frame = self.solids.now(), self.solids.frame
        memory.prediction, memory.predicted_by, memory.predictions = None, NO_KEY, 0

    def keep_prediction(self, memory: MoverMemory, given: Given, goal: Pair) -> None:
        memory.prediction = (self.solids.now(), self.solids.frame), given, goal

    def prediction_of(self, memory: MoverMemory) -> tuple[Given, Pair] | None:
        known, now = memory.prediction, (self.solids.tick, self.solids.frame)
        return (known[1], known[2]) if known is not None and known[0] == now else None

    def stand_on(self, memory: MoverMemory, floor: Collider) -> None:
        memory.floor_key, memory.floor, memory.floor_basis = floor.key, floor, floor.basis()
        if memory.listed_under != floor.key:
            self.list_under(memory, floor.key)

    def active_walker(self, entity: i64) -> MoverMemory | None:
        """Its memory, if it can be expected to walk again."""
        memory = self.movers.get(entity)
        if memory is None or memory.walk is None or memory.crushed:
            return None
        is_recent = memory.frame >= self.solids.frame - 1 and memory.predictions < _MAX_PREDICTIONS
        return memory if is_recent else None

    def expect_no_walk(self, entity: int) -> None:
        """Its neighbours must take it to stay where it is, whatever its floor does."""
        if entity in self.movers:
            self.movers[entity].walk = None

    def stack_on(self, world: CollisionWorld, floors: list[Collider]) -> list[int]:
        """The active walkers that stand on some colliders, or on one another on those."""
        keys = [floor.key for floor in floors]
        roots: list[int] = []
        while keys:
            key = keys.pop()
            listed = self.riders.get(key) or {}
            for entity in sorted(listed):
                is_on = listed[entity].floor_key == key and entity not in roots
                if is_on and self.active_walker(entity) is not None:
                    roots.append(entity)
                    keys.extend([each.key for each in world.family_colliders(entity)])
        return roots

    def list_under(self, memory: MoverMemory, key: i64) -> None:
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
            memory.crushed, memory.clear_form, memory.drop = False, None, None
            memory.x, memory.y = collider.place()
            memory.tick = self.solids.now()

    def on_untracked(self, collider: Collider) -> None:
        self.solids.forget(collider.key)

    def on_removed(self, collider: Collider) -> None:
        self.solids.forget(collider.key)
        if self.spans or self.solids.late_arrivals:
            self.spans.pop(collider.key, None)
            self.solids.late_arrivals.pop(collider.key, None)
        memory = self._end_rides(collider)
        if memory is not None:
            self.forget(memory)

    def on_frame_end(self) -> None:
        self.solids.end_frame()
        self.heap_proof = None

    def _end_rides(self, collider: Collider) -> MoverMemory | None:
        """End the rides on a collider, and its own. Returns its memory, if it is a mover's."""
        if not self.movers:
            return None
        listed = self.riders.pop(collider.key, None) if self.riders else None
        if listed is not None:
            for rider in listed.values():
                rider.floor, rider.floor_key, rider.listed_under = None, NO_KEY, NO_KEY
        memory = self.movers.get(collider.entity())
        if memory is None or memory.key != collider.key:
            return None
        memory.leave_floor()
        return memory


def floor_of(world: CollisionWorld, memory: MoverMemory) -> Collider | None:
    if memory.floor is None and memory.floor_key != NO_KEY:
        memory.floor = world.collider(memory.floor_key)
    return memory.floor


def motion_state(world: CollisionWorld) -> MotionState:
    state = world.listener
    assert isinstance(state, MotionState)
    return state
