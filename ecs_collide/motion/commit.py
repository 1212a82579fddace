"""Writing a solved move into the world."""

from __future__ import annotations

from mypy_extensions import i64

from ..colliders.parent_chain import ParentChain
from ..components.position import Position
from ..components.responses import Walk
from ..geometry.basis import IDENTITY
from ..geometry.scalars import Pair, clamp
from ..geometry.tolerances import INFINITY
from ..geometry.up_frame import UPRIGHT
from ..world import CollisionWorld
from .move_result import Move
from .mover import Mover, family_of
from .speculation import Displacement, Speculation
from .state import MoverMemory, floor_of


def commit(mover: Mover, memory: MoverMemory, is_pinned: bool, walk: Walk | None) -> None:
    """`is_pinned`: it is crushed by something that pushes."""
    speculation, move = mover.speculation, mover.move
    world, state, own = speculation.world, speculation.state, mover.surroundings.own[0]
    was_placed = not memory.is_at(mover.surroundings.origin_x, mover.surroundings.origin_y)
    move._moved_x, move._moved_y = mover.moved()
    # A bounce may end where it began, and still have a path.
    if move._moved_x != 0.0 or move._moved_y != 0.0 or mover.corners:
        x, y = mover.x, mover.y
        if own.parents is not None:
            x, y = _shifted(own.position, own.parents, move._moved_x, move._moved_y)
        _put(world, own.entity(), own.position, (x, y), mover.corners)
    if speculation.displaced:
        _commit_others(speculation, mover.root, move)
    for contact in move._contacts:
        world.add_mover_contact(contact)
    if not own.is_active():
        # It has gone too far to collide.
        state.forget(memory)
        return
    clear_form = memory.clear_form if move.crushed and not was_placed else own.form
    state.note_move(memory, own, walk)
    memory.crushed, memory.clear_form = is_pinned, clear_form
    memory.leave_floor()
    floor = move._floor_contact
    if walk is not None and floor is not None and floor.other.is_active():
        state.stand_on(memory, floor.other)
        memory.floor_x, memory.floor_y = floor.second_x, floor.second_y
        memory.foot_x, memory.foot_y = floor.contact()._point_x, floor.contact()._point_y


def _commit_others(speculation: Speculation, own_root: i64, move: Move) -> None:
    others = [root for root in sorted(speculation.displaced) if root != own_root]
    move._pushed = [root for root in others if speculation.displaced[root].is_shoved]
    for root in others:
        new, memory = speculation.displaced[root], speculation.state.movers.get(root)
        if new.is_committed():
            # A crate that rides follows its floor at its own next move, unless a wall is between.
            is_whole = new.is_lifted or new.followed is None or not _can_lag(speculation, new)
            x = new.x if is_whole else new.origin_x + new.shove_x
            y = new.y if is_whole else new.origin_y + new.shove_y
            _put(speculation.world, root, new.members[0].root_position(), (x, y), None)
            if memory is not None:
                if memory.is_at(new.origin_x, new.origin_y):
                    memory.x, memory.y = x, y
                    memory.foot_x += x - new.origin_x
                    memory.foot_y += y - new.origin_y
                _credit_ride(speculation, memory, new, own_root, is_whole)
        elif memory is not None:
            memory.count_prediction(own_root)


def _can_lag(speculation: Speculation, crate: Displacement) -> bool:
    """Whether the shove alone, without the ride, takes a crate into nothing that stands still."""
    unmoved = Speculation(speculation.world, speculation.predictor)
    mover = family_of(unmoved, crate.members[0], UPRIGHT)
    while hit := mover.cast(crate.shove_x, crate.shove_y):
        other = hit.other
        if speculation.displacement(other.root) is None and other.path_start() == other.place():
            return False
        mover.surroundings.ignore([other])
    return True


def _credit_ride(
    speculation: Speculation, memory: MoverMemory, moved: Displacement, own_root: i64, whole: bool
) -> None:
    """A rider that has been moved must not be carried the same way again at its own next move."""
    dx, dy = moved.x - moved.origin_x, moved.y - moved.origin_y
    floor = floor_of(speculation.world, memory)
    if floor is None:
        return
    if not moved.is_lifted:
        if whole and moved.followed is not None:
            memory.floor_x, memory.floor_y = moved.followed
            memory.floor_basis = floor.basis()
        dx, dy = _shove_shared_with_floor(speculation, memory, moved, own_root)
    elif floor.root != own_root and speculation.displacement(floor.root) is None:
        memory.leave_floor()
    memory.floor_x += dx
    memory.floor_y += dy


def _shove_shared_with_floor(
    speculation: Speculation, memory: MoverMemory, moved: Displacement, own_root: i64
) -> Pair:
    """How much of a shove that the stack under a rider has had, the rider has had too."""
    below: MoverMemory | None = memory
    for _ in range(len(speculation.state.movers)):
        floor = None if below is None else floor_of(speculation.world, below)
        if floor is None:
            break
        if floor.root == own_root:
            return moved.shove_x, moved.shove_y
        under = speculation.displacement(floor.root)
        if under is not None and under.is_shoved:
            x, y = under.shove_x, under.shove_y
            shared, whole = moved.shove_x * x + moved.shove_y * y, x * x + y * y
            share = clamp(shared / whole, 0.0, 1.0) if whole > 0.0 else 0.0
            return x * share, y * share
        below = speculation.state.movers.get(floor.root)
    return 0.0, 0.0


def move_freely(world: CollisionWorld, entity: i64, dx: float, dy: float, move: Move) -> Move:
    """For a mover that collides with nothing: shapeless, deleted, orphaned, or too far away."""
    position, parents = world.locate(entity)
    _put(world, entity, position, _shifted(position, parents, dx, dy), None)
    move._moved_x, move._moved_y = dx, dy
    return move


def _shifted(position: Position, parents: ParentChain | None, dx: float, dy: float) -> Pair:
    """The x and y of a Position, which may be a child's, after a displacement in the world."""
    if parents is not None:
        basis = parents.orient(IDENTITY)
        dx, dy = (0.0, 0.0) if basis.collapses else basis.apply_inverse(dx, dy)
    return position._x + dx, position._y + dy


def _put(world: CollisionWorld, who: i64, at: Position, to: Pair, via: list[Pair] | None) -> None:
    if not (abs(to[0]) < INFINITY and abs(to[1]) < INFINITY):
        raise ValueError("motion would take the Position beyond what a float can hold")
    world.move_along(who, at, to[0], to[1], via)
