"""A quick test that a mover is near nothing, which most are in most frames."""

from __future__ import annotations

from mypy_extensions import i64

from ..broadphase.layers import IN_CROWD, layers_agree
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_block
from ..geometry.convex import SENSOR
from ..geometry.scalars import Bounds, within_horizon
from ..world import CollisionWorld


def is_open(
    world: CollisionWorld, own: Collider, box: Bounds, layers: i64, skips_crowd: bool
) -> bool:
    """True only if nothing that could block a collider touches a box of the world."""
    left, top = within_horizon(box[0]), within_horizon(box[1])
    right, bottom = within_horizon(box[2]), within_horizon(box[3])
    layer, wanted = own.shape._layer, own.shape._collides_with & layers
    for group in world.broad_phase.groups:
        if not layers_agree(layer, wanted, group.layer, group.collides_with):
            continue
        if skips_crowd and group.traits & IN_CROWD:
            continue
        for grid in group.grids:
            for i in range(grid.search((left, top, right, bottom))):
                proxy = i64(grid.found[i])
                other = as_collider(grid.entry(proxy))
                x, y = grid.place(proxy)
                if (
                    other.form.may_touch(left - x, top - y, right - x, bottom - y)
                    and not other.form.flags & SENSOR
                    and may_block(own, other, layers)
                ):
                    return False
    return True
