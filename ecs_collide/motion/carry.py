"""Riding: a walker follows the floor that it last stood on."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from ..colliders.collider import Collider
from ..forms.form import Box
from ..geometry.scalars import Pair
from ..geometry.tolerances import EPSILON, PAD
from ..geometry.trig import RADIAN, shortest_turn
from ..narrowphase.overlap import overlap
from .core_guard import Core
from .mover import Mover
from .shove import Shover
from .slide import slide
from .state import MoverMemory, floor_of


def carry(mover: Mover, memory: MoverMemory) -> None:
    """Slide the mover by what the point under its feet has moved, if anything."""
    speculation = mover.speculation
    floor = floor_of(speculation.world, memory)
    if floor is None:
        return
    speculation.predict(floor)
    has_moved = not memory.has_floor_at(floor, speculation.position_of(floor))
    if not (has_moved and _still_stands(mover, memory, floor)):
        return
    # A rider stays upright, so a turn may leave it off the surface.
    turn = abs(shortest_turn(memory.floor_basis.angle, floor.basis().angle))
    mover.was_carried, mover.off_ground = True, min(turn * RADIAN, 1.0) * mover.size()
    carrier, nudge = _Carrier(mover, memory, floor), mover.nudge_left
    mover.way_maker, mover.nudge_left = carrier, 0.0
    speculation.hidden.append(mover.root)
    mover.show_at(carrier.goal_x, carrier.goal_y)
    start = mover.mark()
    slide(mover, carrier.dx, carrier.dy, False)
    if abs(mover.x - carrier.goal_x) + abs(mover.y - carrier.goal_y) > EPSILON:
        if carrier.holds_to_companions(mover):
            mover.rewind(start)
            mover.surroundings.ignored = None
            slide(mover, carrier.dx, carrier.dy, False)
        # Its own riders were expected to go the whole way.
        speculation.unpredict(speculation.state.stack_on(speculation.world, mover.surroundings.own))
    speculation.hidden.pop()
    mover.way_maker, mover.nudge_left, mover.surroundings.ignored = None, nudge, None
    mover.move._carried_x, mover.move._carried_y = mover.x - start[0], mover.y - start[1]


def _still_stands(mover: Mover, memory: MoverMemory, floor: Collider) -> bool:
    """False if the game has since put the mover elsewhere, or changed what blocks it."""
    form, x, y = floor.shape._form, mover.x - memory.floor_x, mover.y - memory.floor_y
    if form is None or not mover.surroundings.may_stop(floor):
        return False
    if memory.is_at(mover.x, mover.y):
        return True
    form = form.transformed(memory.floor_basis)
    return any(overlap(own.form, x, y, form, -PAD) for own in mover.surroundings.own)


def _shift_by_turning(memory: MoverMemory, floor: Collider) -> Pair:
    """What a change of the floor's angle or scale did to the point that was stood on."""
    old, new = memory.floor_basis, floor.basis()
    if (old.angle == new.angle and old.scale == new.scale) or old.mirrors != new.mirrors:
        return 0.0, 0.0
    own_form = floor.shape._form
    if isinstance(own_form, Box):
        before, after = own_form.transformed(old), floor.form
        return (after.left + after.right - before.left - before.right) * 0.5, after.top - before.top
    x, y = memory.foot_x - memory.floor_x, memory.foot_y - memory.floor_y
    local_x, local_y = old.apply_inverse(x, y)
    new_x, new_y = new.apply(local_x, local_y)
    return new_x - x, new_y - y


@final
@mypyc_attr(acyclic=True)
class _Carrier(Shover):
    """Lets a rider through its companions: all that made the same trip, and is already there."""

    def __init__(self, mover: Mover, memory: MoverMemory, floor: Collider) -> None:
        super().__init__(0, None, True)
        self.memory: Final = memory
        self.floor: Final = floor
        x, y = mover.speculation.position_of(floor)
        turn_x, turn_y = _shift_by_turning(memory, floor)
        self.shift_x, self.shift_y = x - memory.floor_x, y - memory.floor_y
        self.dx, self.dy = self.shift_x + turn_x, self.shift_y + turn_y
        self.goal_x, self.goal_y = mover.x + self.dx, mover.y + self.dy
        # How deep in a companion the goal may be.
        self.allowance: Final = EPSILON + mover.off_ground
        self.companions: list[Collider] = []
        self.firm: list[Collider] = []

    def lets_through(self, mover: Mover, other: Collider) -> bool:
        solids = mover.speculation.state.solids
        # The floor is already where it went. What pushes has its turn afterwards.
        is_pushing = other.shape._pushes and solids.has_moved_since(other.key, self.memory.tick)
        if not (other.root == self.floor.root or is_pushing):
            if mover.speculation.predict(other):
                return True
            if other in self.firm or not self._is_companion(mover, other):
                return False
            self.companions.append(other)
        mover.surroundings.ignore([other])
        return True

    def holds_to_companions(self, mover: Mover) -> bool:
        """For a carry that was cut short: whether it ended in any, which then count as walls."""
        own, x, y, depth = mover.surroundings, mover.x, mover.y, self.allowance
        self.firm = [other for other in self.companions if own.overlaps(other, x, y, depth, False)]
        return len(self.firm) > 0

    def _is_companion(self, mover: Mover, other: Collider) -> bool:
        surroundings, speculation = mover.surroundings, mover.speculation
        if surroundings.overlaps(other, self.goal_x, self.goal_y, self.allowance, False):
            return False
        if speculation.displacement(other.root) is not None or self._has_moved_alike(other):
            return True
        walker = speculation.state.active_walker(other.root)
        if walker is not None and walker.neighbours is not None:
            return True
        # What is where the rider was has moved there, unless the rider has grown into a wall.
        if not surroundings.overlaps(other, self.memory.x, self.memory.y, EPSILON, True):
            return False
        x, y, dx, dy = self.goal_x - self.dx, self.goal_y - self.dy, self.dx, self.dy
        posed = speculation.pose_of(other)
        return not (other.shape._static or Core(surroundings).crosses(posed, x, y, dx, dy, True))

    def _has_moved_alike(self, other: Collider) -> bool:
        """Judged since the rider's last move if it was near then, and else since the last frame."""
        x, y = other.place()
        from_x, from_y = other.path_start()
        for key, seen_x, seen_y in self.memory.neighbours or []:
            if key == other.key:
                from_x, from_y = seen_x, seen_y
        lag = abs(x - from_x - self.shift_x) + abs(y - from_y - self.shift_y)
        return lag <= EPSILON and (x != from_x or y != from_y)
