"""A speculative move: where it takes other things to be, until it is committed or dropped.

Solving a move changes nothing outside its Speculation. So it can try out the moves of the crates
and riders in its way, and take them back.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..forms.form import Form
from ..geometry.scalars import Pair
from ..world import CollisionWorld
from .state import motion_state

# Past this many moves within one move, the rest of a pile stands firm.
_MAX_INNER_MOVES: Final = 4096


@final
@mypyc_attr(acyclic=True)
class Displacement:
    """A family whose root is at the origin in the world, and at (x, y) in this move."""

    def __init__(self, members: list[Collider], origin: Pair, x: float, y: float) -> None:
        self.members: Final = members
        self.origin_x, self.origin_y = origin
        self.x, self.y = x, y
        # If it includes a predicted ride: the position of the floor that it has followed.
        self.followed: Pair | None = None
        # The part of the way that is a shove.
        self.shove_x = self.shove_y = 0.0
        self.is_shoved = self.is_lifted = False

    def is_committed(self) -> bool:
        """A mere prediction is not: that rider will make the move itself."""
        return self.is_shoved or self.is_lifted


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Posed:
    """A collider as a move sees it."""

    def __init__(self, collider: Collider, form: Form, x: float, y: float) -> None:
        self.collider: Final = collider
        self.form, self.x, self.y = form, x, y


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Speculation:
    """Shared by a move and all the moves within it."""

    def __init__(
        self, world: CollisionWorld, predictor: Callable[[Speculation, Collider], bool]
    ) -> None:
        self.world: Final = world
        self.state: Final = motion_state(world)
        self.predictor: Final = predictor
        # A question, such as `fits`, must leave no predictions behind.
        self.is_question = False
        # By the id of the root, with the entries that each change replaced, and the longest of all.
        self.displaced: dict[int, Displacement] = {}
        self.undo_log: Final[list[tuple[int, Displacement | None]]] = []
        self.reach = 0.0
        # Solids that are part of the way along their paths.
        self.posed: list[Posed] = []
        # The roots whose moves are waiting for an inner one. They are in nobody's way.
        self.hidden: Final[list[int]] = []
        self.inner_moves: i64 = 0
        self.predictions_under_way: i64 = 0

    def predict(self, other: Collider) -> bool:
        """Displace a rider that has yet to follow its floor. Returns whether that was news."""
        return len(self.state.riders) > 0 and self.predictor(self, other)

    def may_move_another(self) -> bool:
        self.inner_moves += 1
        return self.inner_moves <= _MAX_INNER_MOVES

    def displacement(self, root: i64) -> Displacement | None:
        return self.displaced.get(root) if self.displaced else None

    def displace(self, root: i64, displacement: Displacement | None) -> None:
        self.undo_log.append((root, self.displacement(root)))
        self._set(root, displacement)

    def _set(self, root: int, new: Displacement | None) -> None:
        if new is None:
            self.displaced.pop(root, None)
        else:
            self.displaced[root] = new
            self.reach = max(self.reach, max(abs(new.x - new.origin_x), abs(new.y - new.origin_y)))

    def mark(self) -> i64:
        return len(self.undo_log)

    def undo(self, mark: i64) -> None:
        while len(self.undo_log) > mark:
            root, old = self.undo_log.pop()
            self._set(root, old)

    def unpredict(self, roots: list[int]) -> None:
        """For riders whose floor will not be where it was expected."""
        for root in roots:
            displacement = self.displacement(root)
            if displacement is not None and not displacement.is_committed():
                self.displace(root, None)

    def pose_of(self, collider: Collider) -> Posed:
        for posed in self.posed:
            if posed.collider is collider:
                return posed
        x, y = collider.place()
        if self.displaced and (moved := self.displaced.get(collider.root)):
            x, y = moved.x + (x - moved.origin_x), moved.y + (y - moved.origin_y)
        return Posed(collider, collider.form, x, y)

    def position_of(self, collider: Collider) -> Pair:
        posed = self.pose_of(collider)
        return posed.x, posed.y
