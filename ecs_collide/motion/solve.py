"""One move of one entity, with arguments that are already checked: begin, solve, commit.

Solving changes nothing outside the Mover, so one move may try out others on its way.
"""

from __future__ import annotations

from mypy_extensions import i64

from ..colliders.parent_chain import ParentChain
from ..components.position import Position
from ..components.responses import Slide, Walk
from ..geometry.basis import IDENTITY
from ..geometry.scalars import length
from ..geometry.tolerances import INFINITY
from ..geometry.up_frame import UPRIGHT
from ..world import CollisionWorld
from .move_result import Move
from .mover import Mover
from .obstacles import ObstacleSet
from .platforms import catch, remember_floor, ride
from .slide import slide
from .state import GroundState, motion_state
from .walk import Walker


def slide_entity(world: CollisionWorld, entity: i64, dx: float, dy: float, options: Slide) -> Move:
    near = obstacles_for(world, entity, options._layers)
    return _slide(world, entity, near, dx, dy, options._nudge)


def slide_crowd_member(
    world: CollisionWorld, entity: i64, dx: float, dy: float, layers: i64
) -> Move:
    """A slide that passes through the other members."""
    near = obstacles_for(world, entity, layers)
    if near is not None:
        near.skips_crowd = True
    return _slide(world, entity, near, dx, dy, 0.0)


def displacement_by_solids(world: CollisionWorld, entity: i64, layers: i64) -> tuple[float, float]:
    """How far solids that have moved will take a crowd member at its next slide."""
    near = obstacles_for(world, entity, layers)
    if near is None:
        return 0.0, 0.0
    near.skips_crowd = True
    mover = Mover(near, Move(UPRIGHT, False), 0.0, 0.0)
    mover.depenetrate()
    near.release()
    return mover.x - near.origin_x, mover.y - near.origin_y


def _slide(
    world: CollisionWorld, entity: i64, near: ObstacleSet | None, dx: float, dy: float, nudge: float
) -> Move:
    move = Move(UPRIGHT, False)
    if near is None:
        return move_freely(world, entity, dx, dy, move)
    mover = Mover(near, move, length(dx, dy), nudge)
    mover.start_path(world)
    # Sliding can turn the motion to any side.
    mover.look_ahead(0.0, 0.0, mover.whole_distance + nudge + 0.5)
    if mover.depenetrate():
        slide(mover, dx, dy, True)
    else:
        move.crushed = True
    ground_state = motion_state(world).grounds.get(near.own_colliders[0].key)
    if ground_state is not None:
        ground_state.floor = None
    return commit(world, mover)


def walk_entity(world: CollisionWorld, entity: i64, dx: float, dy: float, options: Walk) -> Move:
    frame = options._frame
    move = Move(frame, True)
    near = obstacles_for(world, entity, options._layers)
    if near is None:
        return move_freely(world, entity, dx, dy, move)
    if options._drop:
        near.skip_one_way()
    mover = Mover(near, move, length(dx, dy), options._nudge)
    mover.start_path(world)
    walker = Walker(mover, options)
    state, key = motion_state(world), near.own_colliders[0].key
    ground_state = state.grounds.get(key)
    if ground_state is None:
        ground_state = state.grounds[key] = GroundState()
    walker.lifted = ride(mover, ground_state, state)
    if state.recent and not options._drop:
        catch(mover, ground_state, state, frame.rise(dx, dy))
    state.clock += 1
    ground_state.walked_at = state.clock

    downhill = abs(frame.across(dx, dy)) * frame.tan_max_slope
    margin = max(options._snap, downhill) + max(options._step, options._nudge) + 0.5
    # The last walk tells whether this one is likely to have to judge pixel terrain.
    mover.look_ahead(dx, dy, margin + walker.ground.pixel_margin(ground_state.pixel_size))
    move.crushed = not mover.depenetrate()
    floor = None if move.crushed else walker.walk(dx, dy)
    ground_state.pixel_size = near.largest_pixel
    if floor is None:
        ground_state.floor = None
    else:
        move.on_floor = True
        move.floor = near.others[floor.obstacle.other].entity()
        remember_floor(ground_state, mover, floor, state)
    return commit(world, mover)


def obstacles_for(world: CollisionWorld, entity: i64, layers: i64) -> ObstacleSet | None:
    """A set from the world's pool, for the entity's solid shapes or else its sensors.

    None if it has no active shape. Give it back with `release`.
    """
    first = world.first_collider(entity)
    if first is None:
        return None
    near = motion_state(world).pool.take(world.broad_phase, layers)
    if near.add_own(first):
        return near
    near.release()
    return None


def commit(world: CollisionWorld, mover: Mover) -> Move:
    """Write a solved move into the world."""
    near, move = mover.near, mover.move
    x, y, own = near.origin_x, near.origin_y, near.own_colliders[0]
    near.release()
    if move.crushed:
        move._carried_x = move._carried_y = 0.0
        return move
    move._moved_x, move._moved_y = mover.x - x, mover.y - y
    if mover.x != x or mover.y != y:
        x, y = mover.x, mover.y
        if own.parents is not None:
            x, y = _shifted(own.position, own.parents, move._moved_x, move._moved_y)
        _check_range(x, y)
        world.move_along(own.entity(), own.position, x, y, mover.corners)
    for contact in move._contacts:
        world.add_mover_contact(contact)
    return move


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
