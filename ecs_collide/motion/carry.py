"""Riding: a walker follows the floor that it last stood on."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..contacts.mover_contacts import MoverContact
from ..forms.form import Box
from ..geometry.tolerances import EPSILON, PAD
from ..narrowphase.overlap import overlap
from .mover import Mover
from .obstacle_cast import ObstacleHit
from .pushers import RADIAN, shortest_turn
from .shove import Shover
from .slide import slide
from .state import MoverMemory, Neighbour
from .trial import Trial

# How far beyond its motion a rider notes its neighbours.
_NEIGHBOURHOOD: Final = 2.0


def remember_floor(trial: Trial, memory: MoverMemory, contact: MoverContact) -> None:
    floor = contact.other
    trial.state.stand_on(memory, floor)
    memory.floor_basis = floor.basis()
    memory.floor_x, memory.floor_y = contact.second_x, contact.second_y
    point = contact.contact()
    memory.foot_x, memory.foot_y = point._point_x, point._point_y


def floor_has_moved(trial: Trial, memory: MoverMemory, floor: Collider) -> bool:
    x, y = trial.place_of(floor)
    return x != memory.floor_x or y != memory.floor_y or has_turned(memory, floor)


def has_turned(memory: MoverMemory, floor: Collider) -> bool:
    """Whether the floor's angle or scale has changed since it was stood on."""
    old, new = memory.floor_basis, floor.basis()
    return old.angle != new.angle or old.scale != new.scale


def still_stands(mover: Mover, memory: MoverMemory, floor: Collider) -> bool:
    """False if the game has since put the mover elsewhere, or changed what blocks it."""
    own_form = floor.shape._form
    for own in mover.near.own_colliders:
        if own_form is not None and mover.near.may_stop(own, floor):
            if memory.is_at(mover.x, mover.y):
                return True
            x, y = mover.x - memory.floor_x, mover.y - memory.floor_y
            if overlap(own.form, x, y, own_form.transformed(memory.floor_basis), -PAD):
                return True
    return False


def tipping(mover: Mover, memory: MoverMemory, floor: Collider) -> float:
    """How far off a floor's surface its turning may leave a rider, which stays upright."""
    turn = abs(shortest_turn(memory.floor_basis.angle, floor.basis().angle))
    return 0.0 if turn == 0.0 else min(turn * RADIAN, 1.0) * mover.size()


def carry(trial: Trial, mover: Mover, memory: MoverMemory, floor: Collider) -> None:
    """Slide the mover by what the point under its feet has moved."""
    x, y = trial.place_of(floor)
    shift_x, shift_y = x - memory.floor_x, y - memory.floor_y
    turn_x, turn_y = _shift_by_turning(memory, floor)
    dx, dy = shift_x + turn_x, shift_y + turn_y
    near, nudge = mover.near, mover.nudge_left
    carrier = _Carrier(trial, memory, floor, shift_x, shift_y)
    carrier.goal_x, carrier.goal_y = mover.x + dx, mover.y + dy
    carrier.allowance += tipping(mover, memory, floor)
    mover.way_maker, mover.nudge_left = carrier, 0.0
    trial.wait(mover)
    trial.show_at(mover, carrier.goal_x, carrier.goal_y)
    start = mover.mark()
    slide(mover, dx, dy, False)
    if abs(mover.x - carrier.goal_x) + abs(mover.y - carrier.goal_y) > EPSILON:
        if carrier.holds_to_companions(mover):
            mover.rewind(start)
            near.heed_all()
            slide(mover, dx, dy, False)
        # Its own riders were expected to go the whole way.
        trial.unforecast(trial.riders_of(mover))
    trial.resume()
    near.heed_all()
    mover.way_maker, mover.nudge_left = None, nudge
    mover.move._carried_x, mover.move._carried_y = mover.x - start[0], mover.y - start[1]


def _shift_by_turning(memory: MoverMemory, floor: Collider) -> tuple[float, float]:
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


def drift_of(mover: Mover) -> float:
    """How far off those who ride with a carried mover may be, until they have followed too."""
    return abs(mover.move._carried_x) + abs(mover.move._carried_y) + _NEIGHBOURHOOD


def note_neighbours(trial: Trial, mover: Mover) -> list[Neighbour]:
    """The places of all that the next carry could run into, with riders where they will be."""
    neighbours: list[Neighbour] = []
    for other in trial.forecast_round(mover, drift_of(mover) + mover.whole_distance):
        x, y = trial.place_of(other)
        neighbours.append(Neighbour(other.key, x, y))
    return neighbours


@final
@mypyc_attr(acyclic=True)
class _Carrier(Shover):
    """Lets a rider through its companions: all that made the same trip, and is already there."""

    def __init__(
        self, trial: Trial, memory: MoverMemory, floor: Collider, shift_x: float, shift_y: float
    ) -> None:
        super().__init__(trial, 0, None)
        self.lifts = True
        self.memory = memory
        self.floor = floor
        self.shift_x, self.shift_y = shift_x, shift_y
        self.goal_x = self.goal_y = 0.0
        # How deep in a companion the goal may be.
        self.allowance = EPSILON
        self.companions: list[Collider] = []
        self.firm: list[Collider] = []

    def gives_way(self, mover: Mover, hit: ObstacleHit, dx: float, dy: float) -> bool:
        other = mover.near.collider_of(hit.obstacle)
        # The floor is already where it went. What pushes has its turn afterwards.
        if other.root == self.floor.root or self._is_pushing(other, self.memory.tick):
            mover.near.ignore(other)
            return True
        if self.trial.forecast(other):
            return True
        if other not in self.firm and self._is_companion(mover, other):
            self.companions.append(other)
            mover.near.ignore(other)
            return True
        return super().gives_way(mover, hit, dx, dy)

    def holds_to_companions(self, mover: Mover) -> bool:
        """For a carry that was cut short: whether it ended in any, which then count as walls."""
        for other in self.companions:
            if mover.near.overlaps(other, mover.x, mover.y, self.allowance, False):
                self.firm.append(other)
        return len(self.firm) > 0

    def _is_pushing(self, other: Collider, tick: i64) -> bool:
        if not other.shape._pushes:
            return False
        path = self.trial.state.solids.moving.get(other.key)
        return path is not None and path.pose_at(tick) is not None

    def _is_companion(self, mover: Mover, other: Collider) -> bool:
        near, trial = mover.near, self.trial
        if near.overlaps(other, self.goal_x, self.goal_y, self.allowance, False):
            return False
        if trial.displacement(other.root) is not None or self._has_moved_alike(other):
            return True
        walker = trial.state.active_walker(other.root)
        if walker is not None and walker.neighbours is not None:
            return True
        # What stands still cannot be where the rider was.
        return near.overlaps(other, self.memory.x, self.memory.y, EPSILON, True)

    def _has_moved_alike(self, other: Collider) -> bool:
        """Judged since the rider's last move if it was near then, and else since the last frame."""
        x, y = other.place()
        from_x, from_y = other.path_start()
        if self.memory.neighbours is not None:
            for neighbour in self.memory.neighbours:
                if neighbour.key == other.key:
                    from_x, from_y = neighbour.x, neighbour.y
        if x == from_x and y == from_y:
            return False
        return abs(x - from_x - self.shift_x) + abs(y - from_y - self.shift_y) <= EPSILON
