"""Asking what a mover would meet, without moving it."""

from __future__ import annotations

from mypy_extensions import i64

from .. import checks
from ..broadphase.hash_grid import Entry
from ..colliders.collider import as_collider, sort_by_key
from ..colliders.pairing import blocks_shape
from ..components.position import Position, is_near_enough, placement
from ..components.shape import Shape, checked_shape
from ..geometry.scalars import grown, length, shifted
from ..geometry.tolerances import EPSILON
from ..geometry.up_frame import UPRIGHT
from ..narrowphase.overlap import overlap_except
from ..results import Cast
from ..world import CollisionWorld
from ..worlds import Worlds
from .calls import solid_entity
from .carry import carry
from .follow import speculate
from .move_result import Move, as_cast
from .mover import Mover, mover_of, walker_of
from .surroundings import NOT_SOLID, is_solid


def first_stop(
    worlds: Worlds, entity: object, motion: object, layers: object, drop: object
) -> Cast | None:
    dx, dy = checks.pair(motion, "motion")
    bits, drops = checks.layer_bits(layers, "layers"), checks.flag(drop, "drop")
    world = worlds.synced()
    number = solid_entity(world, entity)
    mover = after_ride(world, number, bits)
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
    speculation.is_question = True
    memory = speculation.state.movers.get(entity)
    rider: Mover | None = None
    if memory is not None and memory.walk is not None and not memory.crushed:
        rider = walker_of(speculation, entity, memory.walk, True)
        if rider is not None:
            carry(rider, memory)
    mover = mover_of(speculation, world.first_collider(entity), layers, Move(UPRIGHT, False))
    if mover is not None and rider is not None and rider.was_carried:
        rider.show_at(rider.x, rider.y)
        mover.x, mover.y, mover.was_carried = rider.x, rider.y, True
        mover.move._carried_x, mover.move._carried_y = rider.moved()
    return mover


def fits(worlds: Worlds, entity: object, shape: object, at: object, layers: object) -> bool:
    bits: i64 = checks.layer_bits(layers, "layers")
    world = worlds.synced()
    if shape is None:
        number = solid_entity(world, entity)
        shapes = [each for each in world.components(number).values() if isinstance(each, Shape)]
        shapes = [each for each in shapes if each._enabled]
    else:
        number = checks.entity_id(entity, "entity")
        world.sync_foreign_of(number)
        shapes = [checked_shape(shape, "shape")]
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
        form = solid.transformed(basis)
        near: list[Entry] = []
        world.query_box(
            grown(shifted(form.bounds(), x, y), drift), each._collides_with & bits, near
        )
        sort_by_key(near)
        for other in [as_collider(entry) for entry in near]:
            if blocks_shape(each, root, other, bits):
                if drift > 0.0:
                    speculation.predict(other)
                at_x, at_y = speculation.position_of(other)
                if overlap_except(form, x - at_x, y - at_y, other.form, EPSILON, NOT_SOLID):
                    return False
    return True
