"""Asking what a mover would meet, without moving it."""

from __future__ import annotations

from mypy_extensions import i64

from .. import checks
from ..broadphase.hash_grid import Entry
from ..colliders.collider import as_collider
from ..colliders.pairing import blocks_shape
from ..components.position import Position, is_near_enough, placement
from ..components.shape import Shape, checked_shape
from ..forms.form import Form
from ..geometry.convex import ONE_WAY, SENSOR
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON
from ..geometry.up_frame import UPRIGHT
from ..narrowphase.overlap import overlap_except
from ..results import Cast
from ..world import CollisionWorld
from ..worlds import Worlds
from .calls import solid_entity
from .move_result import Move
from .mover import Mover
from .solve import obstacles_of
from .surroundings import is_solid


def first_stop(
    worlds: Worlds, entity: object, motion: object, layers: object, drop: object
) -> Cast | None:
    dx, dy = checks.pair(motion, "motion")
    bits, drops = checks.layer_bits(layers, "layers"), checks.flag(drop, "drop")
    world = worlds.synced()
    near = obstacles_of(world, world.first_collider(solid_entity(world, entity)), bits)
    if near is None:
        return None
    if drops:
        near.skip_one_way()
    distance = length(dx, dy)
    mover = Mover(near, Move(UPRIGHT, False), distance, 0.0)
    hit = mover.advance(dx, dy, dx / distance, dy / distance) if distance > 0.0 else None
    if hit is not None:
        mover.record_one(near, hit)
    near.release()
    return None if hit is None else mover.move.contacts[0]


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
    for each in shapes:
        solid = None if each._form is None else each._form.filtered(False)
        if solid is not None and _is_blocked(
            world, each, solid.transformed(basis), x, y, root, bits
        ):
            return False
    return True


def _is_blocked(
    world: CollisionWorld, shape: Shape, form: Form, x: float, y: float, root: i64, layers: i64
) -> bool:
    found: list[Entry] = []
    box = x + form.left, y + form.top, x + form.right, y + form.bottom
    world.query_box(box, shape._collides_with & layers, found)
    for entry in found:
        other = as_collider(entry)
        if blocks_shape(shape, root, other, layers) and overlap_except(
            form, x - other.x, y - other.y, other.form, EPSILON, SENSOR | ONE_WAY
        ):
            return True
    return False
