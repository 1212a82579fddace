"""What the world does to a mover before its own motion: carry it, push it, or crush it.

Riders move one at a time, in any order, so some have followed their floor and some have not. A move
sees each of the latter at its predicted pose, which it finds by solving that part of its move.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..components.responses import Walk
from ..geometry.scalars import Pair
from ..geometry.tolerances import EPSILON
from ..world import CollisionWorld
from .carry import carry
from .depenetrate import depenetrate, depth_of
from .kinematic import find_kinematic_solids
from .mover import Mover, mover_of
from .open_space import may_be_pushed
from .push import PushSolver
from .shove import Shover
from .speculation import Displacement, Speculation
from .state import NO_KEY, Given, MoverMemory, floor_of

# Predictions within predictions. Uncompiled, each takes a dozen frames of the recursion limit.
_MAX_NESTED: Final = 60


def speculate(world: CollisionWorld) -> Speculation:
    return Speculation(world, _predict)


def is_still_crushed(mover: Mover, memory: MoverMemory) -> bool:
    return memory.crushed and memory.is_at(mover.x, mover.y) and mover.is_in_solid()


def follow_solids(
    mover: Mover, memory: MoverMemory, walk: Walk | None, push_layers: i64, own_rise: float
) -> None:
    """Carry and push a mover, which is about to go up by `own_rise`. Sets the Move's `crushed`."""
    if is_still_crushed(mover, memory):
        mover.move.crushed = True
        return
    if walk is not None:
        carry(mover, memory)
    has_any = mover.speculation.state.solids.any_since(memory.tick)
    solids = find_kinematic_solids(mover, memory, 0.0) if has_any else None
    if solids:
        solver = PushSolver(mover, solids, Shover(push_layers, walk, True))
        solver.walk, solver.floor_key = walk, NO_KEY if walk is None else memory.floor_key
        _push(solver, memory, own_rise)
    mover.travelled = 0.0


def _push(solver: PushSolver, memory: MoverMemory, own_rise: float) -> None:
    mover, solids = solver.mover, solver.solids
    move, start = mover.move, mover.mark()
    carried_x, carried_y = move._carried_x, move._carried_y
    move.crushed = not solver.run(0.0)
    frame, dx, dy = move._frame, mover.x - start[0], mover.y - start[1]
    if solver.was_pushed:
        mover.was_pushed = True
        if memory.floor_key != NO_KEY:
            mover.off_ground += abs(frame.across(dx, dy)) * frame.tan_max_slope
    elif not move.crushed and frame.rise(dx, dy) <= own_rise and not any(s.pushes for s in solids):
        # It jumps faster than the one-way floor rose.
        mover.rewind(start)
        move._carried_x, move._carried_y = carried_x, carried_y


def _predict(speculation: Speculation, other: Collider) -> bool:
    memory = _yet_to_follow(speculation, other)
    if memory is None:
        return False
    stack: list[MoverMemory] = []
    while memory is not None and len(stack) < len(speculation.state.movers):
        stack.append(memory)
        floor = floor_of(speculation.world, memory)
        memory = None if floor is None else _yet_to_follow(speculation, floor)
    # From the bottom up. One may already settle those above it.
    while stack:
        memory = stack.pop()
        if speculation.displacement(memory.entity) is None:
            _expect(speculation, memory)
    return speculation.displacement(other.root) is not None


def _yet_to_follow(speculation: Speculation, collider: Collider) -> MoverMemory | None:
    root = collider.root
    if speculation.displacement(root) is not None or root in speculation.hidden:
        return None
    return speculation.state.active_walker(root)


def _expect(speculation: Speculation, memory: MoverMemory) -> None:
    world, state = speculation.world, speculation.state
    own, floor = world.collider(memory.key), floor_of(world, memory)
    if own is None or speculation.posed:
        return
    floor_x, floor_y = (0.0, 0.0) if floor is None else speculation.position_of(floor)
    is_carried = floor is not None and not memory.has_floor_at(floor, (floor_x, floor_y))
    if not (is_carried or may_be_pushed(state, memory, own, 0.0)):
        return
    x, y = own.place()
    given = x, y, floor_x, floor_y, 0.0 if floor is None else floor.basis().angle
    known = state.prediction_of(memory)
    goal = known[1] if known and known[0] == given else _solve(speculation, memory, given)
    if goal is None and is_carried:
        # So far along a row or up a stack, it is simply taken to come along.
        goal = x + (floor_x - memory.floor_x), y + (floor_y - memory.floor_y)
    if goal is not None:
        displacement = Displacement(world.family_colliders(memory.entity), (x, y), goal[0], goal[1])
        displacement.followed = floor_x, floor_y
        speculation.displace(memory.entity, displacement)


def _solve(speculation: Speculation, memory: MoverMemory, given: Given) -> Pair | None:
    walk, depth = memory.walk, speculation.predictions_under_way
    if walk is None or depth >= _MAX_NESTED or not speculation.may_move_another():
        return None
    mover = mover_of(speculation, memory.entity, walk, True)
    if mover is None:
        return None
    speculation.predictions_under_way = depth + 1
    follow_solids(mover, memory, walk, 0, 0.0)
    speculation.hidden.append(mover.root)
    if not mover.move.crushed:
        depenetrate(mover, depth_of(mover), mover.size() + EPSILON)
    speculation.hidden.pop()
    speculation.predictions_under_way = depth
    if not speculation.is_question:
        speculation.state.keep_prediction(memory, given, (mover.x, mover.y))
    return mover.x, mover.y
