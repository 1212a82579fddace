"""The public calls that move one entity, or ask what it would meet. They check the arguments."""

from __future__ import annotations

from typing import Any

from mypy_extensions import i64

from .. import checks
from ..broadphase.hash_grid import Entry
from ..colliders.collider import as_collider, sort_by_key
from ..colliders.pairing import blocks_shape
from ..components.position import Position, is_near_enough, placement
from ..components.responses import Slide, Walk
from ..components.shape import Shape, checked_shape
from ..geometry.scalars import grown, length, shifted
from ..geometry.tolerances import EPSILON
from ..narrowphase.overlap import overlap_except
from ..results import Cast
from ..world import CollisionWorld
from ..worlds import Worlds
from .carry import carry
from .follow import speculate
from .move_result import Move, as_cast, span_move
from .mover import Mover, mover_of
from .open_space import OpenSpace
from .solve import move_entity
from .state import motion_state
from .support_span import walk_on_span
from .surroundings import NOT_SOLID, is_solid


def move_and_slide(
    worlds: Worlds, entity: object, motion: object, layers: Any, nudge: Any, push_layers: Any
) -> Move:
    dx, dy = checks.pair(motion, "motion")
    options = Slide(layers=layers, nudge=nudge, push_layers=push_layers)
    world = worlds.synced()
    return move_entity(world, solid_entity(world, entity), dx, dy, options, False)


def walk(worlds: Worlds, entity: object, motion: object, settings: tuple[Any, ...]) -> Move:
    dx, dy = checks.pair(motion, "motion")
    options = Walk(
        layers=settings[0],
        nudge=settings[1],
        up=settings[2],
        max_slope=settings[3],
        snap=settings[4],
        step=settings[5],
        drop=settings[6],
        push_layers=settings[7],
    )
    world = worlds.synced()
    number, state = solid_entity(world, entity), motion_state(world)
    first, memory = world.first_collider(number), state.movers.get(number)
    if first is not None and memory is not None:
        x, y = memory.x, memory.y
        log = walk_on_span(OpenSpace(world, 0), state, first, memory, dx, dy, options)
        if log is not None:
            floor = log.mover_contact(log.count - 1)
            return span_move(floor, memory.x - x, memory.y - y, options._frame)
    return move_entity(world, number, dx, dy, options, False)


def solid_entity(world: CollisionWorld, entity: object) -> i64:
    """The id of an entity that has a Position and a solid shape."""
    number = checks.entity_id(entity, "entity")
    world.sync_foreign_of(number)
    collider = world.first_collider(number)
    if collider is not None and collider.is_active() and is_solid(collider.shape._form):
        return number
    world.locate(number)
    if any(is_solid(shape._form) for shape in _enabled_shapes(world, number)):
        return number
    raise ValueError(
        f"entity {number} has no solid shape to move: it needs one that is enabled, has a "
        "size, and is not a sensor"
    )


def _enabled_shapes(world: CollisionWorld, entity: i64) -> list[Shape]:
    return [c for c in world.components(entity).values() if isinstance(c, Shape) and c._enabled]


def first_stop(
    worlds: Worlds, entity: object, motion: object, layers: object, drop: object
) -> Cast | None:
    dx, dy = checks.pair(motion, "motion")
    bits, drops = checks.layer_bits(layers, "layers"), checks.flag(drop, "drop")
    world = worlds.synced()
    mover = after_ride(world, solid_entity(world, entity), bits)
    if mover is None:
        return None
    if drops:
        mover.surroundings.skipped_flags = NOT_SOLID
    distance = mover.whole_distance = length(dx, dy)
    mover.is_clear = True
    if mover.was_carried:
        mover.predict_round(mover.drift() + distance)
    hit = mover.advance(dx, dy, (dx / distance, dy / distance)) if distance > 0.0 else None
    return None if hit is None else as_cast(mover.record_one(hit))


def after_ride(world: CollisionWorld, entity: i64, layers: i64) -> Mover | None:
    """A mover at the position that its floor will take the entity to at its next walk."""
    speculation = speculate(world)
    speculation.is_question, memory = True, speculation.state.movers.get(entity)
    mover = mover_of(speculation, entity, Slide(layers=layers), True)
    walk = None if memory is None or memory.crushed else memory.walk
    if mover and memory and walk and (rider := mover_of(speculation, entity, walk, True)):
        carry(rider, memory)
        if rider.was_carried:
            rider.show_at(rider.x, rider.y)
            mover.x, mover.y, mover.was_carried = rider.x, rider.y, True
            mover.move._carried_x, mover.move._carried_y = rider.moved()
    return mover


def fits(worlds: Worlds, entity: object, shape: object, at: object, layers: object) -> bool:
    bits: i64 = checks.layer_bits(layers, "layers")
    world = worlds.synced()
    if shape is None:
        number = solid_entity(world, entity)
        shapes = _enabled_shapes(world, number)
    else:
        number, shapes = checks.entity_id(entity, "entity"), [checked_shape(shape, "shape")]
        world.sync_foreign_of(number)
        if not is_solid(shapes[0]._form):
            raise ValueError("shape must be solid: it needs a size, and must not be a sensor")
    position, parents = world.locate(number)
    x, y, basis, root = position._x, position._y, position._basis, number
    if parents is not None:
        x, y = parents.to_world(x, y)
        basis, root = parents.orient(basis), i64(parents.entities[-1])
    if at is not None:
        x, y, turned = placement(at, "at")
        basis = turned if isinstance(at, Position) else basis
    if basis.collapses or not is_near_enough(x, y):
        return True
    mover = after_ride(world, number, bits) if at is None else None
    # A rider's neighbours are taken to be where their own rides take them.
    speculation, drift = speculate(world), 0.0
    if mover is not None and mover.was_carried:
        speculation, drift, x, y = mover.speculation, mover.drift(), mover.x, mover.y
    for each in shapes:
        solid = None if each._form is None else each._form.filtered(False)
        if solid is None:
            continue
        form, wanted = solid.transformed(basis), each._collides_with & bits
        near: list[Entry] = []
        world.query_box(grown(shifted(form.bounds(), x, y), drift), wanted, near)
        sort_by_key(near)
        for other in [as_collider(entry) for entry in near]:
            if blocks_shape(each, root, other, bits):
                if drift > 0.0:
                    speculation.predict(other)
                at_x, at_y = speculation.position_of(other)
                if overlap_except(form, x - at_x, y - at_y, other.form, EPSILON, NOT_SOLID):
                    return False
    return True
