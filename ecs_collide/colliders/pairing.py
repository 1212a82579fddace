"""Which colliders may meet, before any geometry is looked at."""

from __future__ import annotations

from mypy_extensions import i64

from ..broadphase.layers import layers_agree, rules_pair
from ..components.shape import Shape
from .collider import Collider


def are_related(a: Collider, b: Collider) -> bool:
    """Whether the two are of one family, or of one collision group."""
    return _is_kin(a.shape, a.root, b)


def _is_kin(shape: Shape, root: i64, other: Collider) -> bool:
    group = shape._collision_group
    return root == other.root or (group != 0 and group == other.shape._collision_group)


def may_block(mover: Collider, other: Collider, layers: i64) -> bool:
    """Whether `other` counts for a mover that heeds only some layers."""
    return blocks_shape(mover.shape, mover.root, other, layers)


def blocks_shape(mine: Shape, root: i64, other: Collider, layers: i64) -> bool:
    """The same for a shape that the family of `root` need not have."""
    theirs = other.shape
    return layers_agree(
        mine._layer, mine._collides_with & layers, theirs._layer, theirs._collides_with
    ) and not _is_kin(mine, root, other)


def may_pair(a: Collider, b: Collider) -> bool:
    """Whether the two have events."""
    return rules_pair(a.rules(), b.rules()) and not are_related(a, b)
