"""Which colliders may meet, before any geometry is looked at."""

from __future__ import annotations

from mypy_extensions import i64

from ..broadphase.layers import layers_agree, rules_pair
from .collider import Collider


def are_related(a: Collider, b: Collider) -> bool:
    """Whether the two are of one family, or of one collision group."""
    group = a.shape._collision_group
    return a.root == b.root or (group != 0 and group == b.shape._collision_group)


def may_block(mover: Collider, other: Collider, layers: i64) -> bool:
    """Whether `other` counts for a mover that heeds only some layers."""
    mine, theirs = mover.shape, other.shape
    return layers_agree(
        mine._layer, mine._collides_with & layers, theirs._layer, theirs._collides_with
    ) and not are_related(mover, other)


def may_pair(a: Collider, b: Collider) -> bool:
    """Whether the two have events."""
    return rules_pair(a.rules(), b.rules()) and not are_related(a, b)
