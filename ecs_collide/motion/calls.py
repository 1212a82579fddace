"""`move_and_slide` and `walk`: from an entity and arguments to a moved Position."""

from __future__ import annotations

from mypy_extensions import i64

from .. import checks
from ..colliders.collider import Collider
from ..colliders.parent_chain import ParentChain
from ..components.position import Position
from ..components.shape import Shape
from ..forms.form import Form
from ..geometry.basis import IDENTITY
from ..geometry.convex import SENSOR
from ..geometry.scalars import length
from ..geometry.tolerances import INFINITY
from ..world import CollisionWorld
from ..worlds import Worlds
from .move_result import Move
from .mover import Mover
from .obstacles import SURROUNDINGS
from .platforms import catch, remember_floor, ride
from .slide import slide
from .state import GroundState, motion_state
from .up_frame import UPRIGHT, checked_frame
from .walk import AUTOMATIC, Walker


def move_and_slide(
    worlds: Worlds, entity: object, motion: object, layers: object, nudge: object
) -> Move:
    move_x, move_y = checks.pair(motion, "motion")
    slack = checks.size(nudge, "nudge")
    move = Move(UPRIGHT, False)
    world = worlds.synced()
    rider = _begin(world, entity, checks.layer_bits(layers, "layers"), False)
    if rider is None:
        return _move_freely(world, entity, move_x, move_y, move)
    mover = Mover(SURROUNDINGS, move, length(move_x, move_y), slack)
    # Sliding can turn the motion to any side.
    mover.look_ahead(0.0, 0.0, mover.whole_distance + slack + 0.5)
    if mover.depenetrate():
        slide(mover, move_x, move_y, True)
    else:
        move.crushed = True
    ground_state = motion_state(world).grounds.get(rider.key)
    if ground_state is not None:
        ground_state.floor = None
    return _finish(world, rider, mover)


def walk(
    worlds: Worlds,
    entity: object,
    motion: object,
    layers: object,
    nudge: object,
    up: object,
    max_slope: object,
    snap: object,
    step: object,
    drop: object,
) -> Move:
    move_x, move_y = checks.pair(motion, "motion")
    slack, step_height = checks.size(nudge, "nudge"), checks.size(step, "step")
    snap_reach = AUTOMATIC if snap is None else checks.size(snap, "snap")
    frame, drops = checked_frame(up, max_slope), checks.flag(drop, "drop")
    move = Move(frame, True)
    world = worlds.synced()
    rider = _begin(world, entity, checks.layer_bits(layers, "layers"), drops)
    if rider is None:
        return _move_freely(world, entity, move_x, move_y, move)

    mover = Mover(SURROUNDINGS, move, length(move_x, move_y), slack)
    walker = Walker(mover, snap_reach, step_height)
    lifts = motion_state(world)
    ground_state = lifts.grounds.get(rider.key)
    if ground_state is None:
        ground_state = lifts.grounds[rider.key] = GroundState()
    walker.lifted = ride(mover, ground_state, lifts)
    if lifts.recent and not drops:
        catch(mover, ground_state, lifts, frame.rise(move_x, move_y))
    lifts.clock += 1
    ground_state.walked_at = lifts.clock

    downhill = abs(frame.across(move_x, move_y)) * frame.tan_max_slope
    margin = max(snap_reach, downhill) + max(step_height, slack) + 0.5
    # The last walk tells whether this one is likely to have to judge pixel terrain.
    mover.look_ahead(move_x, move_y, margin + walker.ground.pixel_margin(ground_state.pixel_size))
    move.crushed = not mover.depenetrate()
    floor = None if move.crushed else walker.walk(move_x, move_y)
    ground_state.pixel_size = SURROUNDINGS.largest_pixel
    if floor is None:
        ground_state.floor = None
    else:
        move.on_floor = True
        move.floor = SURROUNDINGS.others[floor.obstacle.other].entity()
        remember_floor(ground_state, mover, floor, lifts)
    return _finish(world, rider, mover)


def is_solid(form: Form | None) -> bool:
    if form is None:
        return False
    return not form.any_flags() & SENSOR or form.filtered(False) is not None


def _begin(
    world: CollisionWorld, entity: object, layers: i64, through_one_way: bool
) -> Collider | None:
    """Set up the surroundings. Returns the body that keeps the entity's footing, if it is solid."""
    number = checks.entity_id(entity, "entity")
    world.sync_foreign_of(number)
    near = SURROUNDINGS
    if near.own_colliders:
        # The last move ended in an error.
        near.end()
    first = collider = world.first_collider(number)
    while collider is not None:
        if collider.is_active() and is_solid(collider.shape._form):
            near.own_colliders.append(collider)
        collider = collider.sibling
    if not near.own_colliders:
        return None
    x, y = near.own_colliders[0].place()
    near.begin(world.broad_phase, x, y, layers, through_one_way)
    return first


def _finish(world: CollisionWorld, rider: Collider, mover: Mover) -> Move:
    near, move = mover.near, mover.move
    x, y = near.origin_x, near.origin_y
    near.end()
    if move.crushed:
        move._carried_x = move._carried_y = 0.0
        return move
    move._moved_x, move._moved_y = mover.x - x, mover.y - y
    if mover.x != x or mover.y != y:
        if rider.parents is None:
            _place(world, rider.entity(), rider.position, mover.x, mover.y)
        else:
            _shift(world, rider.entity(), rider.position, rider.parents, move)
    for bump in move._contacts:
        world.add_mover_contact(bump)
    return move


def _shift(
    world: CollisionWorld,
    entity: i64,
    position: Position,
    parents: ParentChain | None,
    move: Move,
) -> None:
    """Move a Position, which may be a child's, by a displacement in the world."""
    x, y = move._moved_x, move._moved_y
    if parents is not None:
        basis = parents.orient(IDENTITY)
        x, y = (0.0, 0.0) if basis.collapses else basis.apply_inverse(x, y)
    _place(world, entity, position, position._x + x, position._y + y)


def _place(world: CollisionWorld, entity: i64, position: Position, x: float, y: float) -> None:
    if not (abs(x) < INFINITY and abs(y) < INFINITY):
        raise ValueError("motion would take the Position beyond what a float can hold")
    world.move_along(entity, position, x, y, None)


def _move_freely(
    world: CollisionWorld, entity: object, move_x: float, move_y: float, move: Move
) -> Move:
    """For a mover that collides with nothing: deleted just now, orphaned, or too far away."""
    number = checks.entity_id(entity, "entity")
    position, parents = world.locate(number)
    shapes = [shape for shape in world.components(number).values() if isinstance(shape, Shape)]
    if not any(shape._enabled and is_solid(shape._form) for shape in shapes):
        raise ValueError(
            f"entity {number} has no solid shape to move: it needs one that is enabled, has a "
            "size, and is not a sensor"
        )
    move._moved_x, move._moved_y = move_x, move_y
    _shift(world, number, position, parents, move)
    return move
