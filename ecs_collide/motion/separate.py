"""Pushing the two sides of a hit apart."""

from __future__ import annotations

from mypy_extensions import i64

from .. import checks
from ..colliders.collider import Collider
from ..colliders.pairing import are_related
from ..contacts.hit import Hit
from ..contacts.sub_shapes import NO_SUB_SHAPE
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, INFINITY, SLOP
from ..geometry.trig import GOLDEN_ANGLE, cos_sin
from ..geometry.up_frame import UPRIGHT
from ..narrowphase.depenetration import Depenetration
from ..narrowphase.overlap import overlap_except
from ..narrowphase.penetration import compute_contact
from ..world import CollisionWorld
from ..worlds import Worlds
from .depenetrate import depenetrate, depth_of
from .follow import speculate
from .mover import Mover, family_of
from .slide import slide
from .surroundings import NOT_SOLID


def separate(worlds: Worlds, hit: object) -> None:
    if not isinstance(hit, Hit):
        raise checks.wrong_type("hit", "a Hit", hit)
    world = worlds.synced()
    a, b = _collider_now(world, hit._side_a.key), _collider_now(world, hit._side_b.key)
    if a is None or b is None or max(hit._side_a.sub, hit._side_b.sub) != NO_SUB_SHAPE:
        return
    if a.shape._static:
        a, b = b, a
    if a.shape._static or are_related(a, b):
        return
    push_x, push_y = _push_apart(a, b)
    depth = length(push_x, push_y)
    if depth <= EPSILON:
        return
    if b.shape._static:
        # The shortest way out of one wall may lead into the next, so leave them all at once.
        mover = _among_static(world, a)
        if not depenetrate(mover, depth_of(mover), depth + mover.size()):
            slide(mover, push_x, push_y, False)
        world.move_to(a.root, a.root_position(), mover.x, mover.y)
        return
    dx, dy = push_x / depth, push_y / depth
    # What a wall keeps one from doing falls to the other.
    left = depth - _push(world, a, dx, dy, depth * 0.5)
    left -= _push(world, b, -dx, -dy, left)
    if left > SLOP:
        _push(world, a, dx, dy, left)


def _collider_now(world: CollisionWorld, key: i64) -> Collider | None:
    collider = world.collider(key)
    if collider is not None:
        world.sync_foreign_of(collider.root)
    return world.collider(key)


def _push_apart(a: Collider, b: Collider) -> tuple[float, float]:
    x, y = a.x - b.x, a.y - b.y
    if x == 0.0 and y == 0.0:
        # A crowd that starts on one spot should fan out, not form a line.
        cos, sin = cos_sin(float(a.entity() * 3 + b.entity()) * GOLDEN_ANGLE)
        x, y = cos * SLOP * 0.25, sin * SLOP * 0.25
    if not overlap_except(a.form, x, y, b.form, EPSILON, NOT_SOLID):
        return 0.0, 0.0
    if (a.form.any_flags() | b.form.any_flags()) & NOT_SOLID:
        return Depenetration(a.form, x, y, b.form, SLOP, NOT_SOLID).shortest(INFINITY) or (0.0, 0.0)
    normal_x, normal_y, depth, _, _ = compute_contact(a.form, x, y, b.form)
    return normal_x * depth, normal_y * depth


def _among_static(world: CollisionWorld, collider: Collider) -> Mover:
    mover = family_of(speculate(world), collider, UPRIGHT)
    mover.surroundings.skipped_flags, mover.surroundings.only_static = NOT_SOLID, True
    return mover


def _push(world: CollisionWorld, own: Collider, dx: float, dy: float, distance: float) -> float:
    """Returns how far it got in that direction."""
    mover = _among_static(world, own)
    x, y = mover.x, mover.y
    slide(mover, dx * distance, dy * distance, False)
    world.move_to(own.root, own.root_position(), mover.x, mover.y)
    return (mover.x - x) * dx + (mover.y - y) * dy
