"""Writing a solved move into the world."""

from __future__ import annotations

from mypy_extensions import i64

from ..colliders.parent_chain import ParentChain
from ..components.position import Position
from ..components.responses import Walk
from ..geometry.basis import IDENTITY
from ..geometry.tolerances import INFINITY
from ..world import CollisionWorld
from .carry import remember_floor
from .move_result import Move
from .mover import Mover
from .placements import Displacement
from .state import MoverMemory, floor_of
from .trial import Trial


def commit(
    trial: Trial, mover: Mover, memory: MoverMemory, is_pinned: bool, walk: Walk | None
) -> None:
    """`is_pinned`: it is crushed by something that pushes."""
    world, near, move = trial.world, mover.near, mover.move
    own, x, y = near.own_colliders[0], mover.x, mover.y
    move._moved_x, move._moved_y = x - near.origin_x, y - near.origin_y
    # A bounce may end where it began, and still have a path.
    has_moved = x != near.origin_x or y != near.origin_y or bool(mover.corners)
    pixel_size = near.largest_pixel if move._contacts else 0.0
    near.release()
    if has_moved:
        if own.parents is not None:
            x, y = _shifted(own.position, own.parents, move._moved_x, move._moved_y)
        _check_range(x, y)
        world.move_along(own.entity(), own.position, x, y, mover.corners)
    if trial.displaced is not None:
        _commit_others(trial, trial.displaced, own.root, move)
    for contact in move._contacts:
        world.add_mover_contact(contact)
    memory.leave_floor()
    memory.crushed, memory.walk, memory.neighbours = is_pinned, walk, None
    memory.pixel_size = pixel_size
    if own.is_active():
        x, y = own.place()
        trial.state.note_move(memory, own.key, x, y)
        floor = move._floor_contact
        if walk is not None and floor is not None and floor.other.is_active():
            remember_floor(trial, memory, floor)
    else:
        # It has gone too far to collide.
        trial.state.forget(memory)


def _commit_others(
    trial: Trial, displaced: dict[int, Displacement], own_root: i64, move: Move
) -> None:
    for root in sorted(displaced):
        displacement, memory = displaced[root], trial.state.movers.get(root)
        if root == own_root:
            continue
        if displacement.is_shoved or displacement.is_lifted:
            _move_other(trial.world, root, displacement, memory)
        elif memory is not None:
            memory.count_forecast(own_root)
        if displacement.is_lifted and memory is not None:
            _keep_to_floor(trial, memory, displacement, own_root)
        if displacement.is_shoved:
            move._pushed = [root] if move._pushed is None else [*move._pushed, root]


def _move_other(
    world: CollisionWorld, root: i64, displacement: Displacement, memory: MoverMemory | None
) -> None:
    old_x, old_y, x, y = (
        displacement.origin_x,
        displacement.origin_y,
        displacement.x,
        displacement.y,
    )
    if not displacement.is_lifted:
        # Only the shove counts: a crate that rides still follows its floor at its own next move.
        x, y = x - (displacement.shoved_from_x - old_x), y - (displacement.shoved_from_y - old_y)
    _check_range(x, y)
    world.move_along(root, displacement.members[0].root_position(), x, y, None)
    if memory is not None and memory.is_at(old_x, old_y):
        memory.x, memory.y = x, y
        memory.foot_x += x - old_x
        memory.foot_y += y - old_y


def _keep_to_floor(
    trial: Trial, memory: MoverMemory, displacement: Displacement, own_root: i64
) -> None:
    """One that was lifted by its floor has had that much of its ride. Any other has left it."""
    floor = floor_of(trial.world, memory)
    if floor is not None and (floor.root == own_root or trial.displacement(floor.root) is not None):
        memory.floor_x += displacement.x - displacement.origin_x
        memory.floor_y += displacement.y - displacement.origin_y
    else:
        memory.leave_floor()


def move_freely(world: CollisionWorld, entity: i64, dx: float, dy: float, move: Move) -> Move:
    """For a mover that collides with nothing: shapeless, deleted, orphaned, or too far away."""
    position, parents = world.locate(entity)
    x, y = _shifted(position, parents, dx, dy)
    _check_range(x, y)
    move._moved_x, move._moved_y = dx, dy
    world.move_along(entity, position, x, y, None)
    return move


def _shifted(
    position: Position, parents: ParentChain | None, dx: float, dy: float
) -> tuple[float, float]:
    """The x and y of a Position, which may be a child's, after a displacement in the world."""
    if parents is not None:
        basis = parents.orient(IDENTITY)
        dx, dy = (0.0, 0.0) if basis.collapses else basis.apply_inverse(dx, dy)
    return position._x + dx, position._y + dy


def _check_range(x: float, y: float) -> None:
    if not (abs(x) < INFINITY and abs(y) < INFINITY):
        raise ValueError("motion would take the Position beyond what a float can hold")
