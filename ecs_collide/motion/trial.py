"""A move that is being solved, and the moves of others that it tries out on its way."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.hash_grid import Entry
from ..checks import ALL
from ..colliders.collider import Collider, as_collider, sort_by_key
from ..geometry.up_frame import UpFrame
from ..world import CollisionWorld
from .move_result import Move
from .mover import Mover
from .obstacles import ObstacleSet
from .placements import Displacement, Placements, PosedSolid
from .state import MotionState, MoverMemory

# The longest chain of crates, set by Python's recursion limit.
MAX_DEPTH: Final = 100
# A pile can pass a shove on in very many ways, so past this the rest of it stands firm.
_MAX_INNER_MOVES: Final = 4096


@mypyc_attr(acyclic=True)
class Trial(Placements):
    def __init__(self, world: CollisionWorld, state: MotionState) -> None:
        super().__init__()
        self.world: Final = world
        self.state: Final = state
        self.inner_moves: i64 = 0

    def forecast(self, other: Collider) -> bool:
        """Displace a rider that has yet to follow its floor. Returns whether that was news."""
        raise NotImplementedError

    def forecast_round(self, mover: Mover, reach: float) -> list[Collider]:
        """Forecast all that could block a mover within a distance, and return it by key."""
        entries: list[Entry] = []
        self.world.query_box(mover.box(reach), mover.near.layers, entries)
        sort_by_key(entries)
        found = [as_collider(entry) for entry in entries]
        found = [other for other in found if mover.near.may_stop_any(other)]
        for other in found:
            self.forecast(other)
        mover.near.forget_gathered()
        return found

    def riders_of(self, mover: Mover) -> list[int]:
        """The whole stack that stands on it."""
        keys = [own.key for own in mover.near.own_colliders]
        roots: list[int] = []
        while keys:
            for rider in self.state.riders_of(keys.pop()):
                if rider.entity not in roots and self.state.active_walker(rider.entity) is not None:
                    roots.append(rider.entity)
                    keys.extend([each.key for each in self.world.family_colliders(rider.entity)])
        return roots

    def unforecast(self, roots: list[int]) -> None:
        """For riders whose floor will not be where it was expected."""
        if roots and self.displaced is not None:
            self.displaced = {
                root: each
                for root, each in self.displaced.items()
                if root not in roots or each.is_shoved or each.is_lifted
            }

    def posed_for(self, root: i64) -> list[PosedSolid] | None:
        """The solids that another mover sees on their way: those that have moved since it did."""
        memory, moving = self.state.movers.get(root), self.state.solids.moving
        if self.posed is None or memory is None:
            return self.posed
        return [
            posed
            for posed in self.posed
            if moving[posed.collider.key].pose_at(memory.tick) is not None
        ]

    def obstacles_for(self, entity: i64, layers: i64) -> ObstacleSet | None:
        """For an entity's solid shapes, or else its sensors. None if it has no active shape."""
        return self.obstacles_of(self.world.first_collider(entity), layers)

    def obstacles_of(self, first: Collider | None, layers: i64) -> ObstacleSet | None:
        """The same, by the entity's first collider."""
        if first is None:
            return None
        near = self.state.pool.take(self.world.broad_phase, layers)
        if not near.add_own(first):
            near.release()
            return None
        near.placements = self
        return near

    def may_go_deeper(self, limit: i64) -> bool:
        self.inner_moves += 1
        depth = 0 if self.waiting is None else len(self.waiting)
        return depth < limit and self.inner_moves <= _MAX_INNER_MOVES

    def walker_as_mover(self, memory: MoverMemory) -> Mover | None:
        """Another walker, as it would move itself. Release its `near` afterwards."""
        walk = memory.walk
        assert walk is not None
        near = self.obstacles_for(memory.entity, walk._layers)
        if near is None:
            return None
        if walk._drop:
            near.skip_one_way()
        return self._inner_mover(near, walk._frame)

    def family_as_mover(self, member: Collider, frame: UpFrame) -> Mover:
        """All that is solid in a collider's family. Release its `near` afterwards."""
        near = self.state.pool.take(self.world.broad_phase, ALL)
        root = member.root_position()
        near.add_family(self.world.family_colliders(member.root), root._x, root._y)
        near.placements = self
        return self._inner_mover(near, frame)

    def _inner_mover(self, near: ObstacleSet, frame: UpFrame) -> Mover:
        mover = Mover(near, Move(frame, False), 0.0, 0.0)
        displacement = self.displacement(mover.root())
        if displacement is not None:
            mover.x, mover.y = displacement.x, displacement.y
        return mover

    def show_at(self, mover: Mover, x: float, y: float) -> Displacement:
        """Let the other moves see a mover at a place."""
        root, near = mover.root(), mover.near
        known = self.displacement(root)
        members = self.world.family_colliders(root) if known is None else known.members
        displacement = Displacement(members, near.origin_x, near.origin_y, x, y)
        self.displace(root, displacement)
        return displacement

    def wait(self, mover: Mover) -> None:
        """Hide a mover from the moves that it sets off, until `resume`."""
        if self.waiting is None:
            self.waiting = []
        self.waiting.append(mover.root())

    def resume(self) -> None:
        assert self.waiting is not None
        self.waiting.pop()
