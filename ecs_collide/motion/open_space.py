"""A quick test that a mover is near nothing, which most are in most frames."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..broadphase.layers import IN_CROWD, layers_agree
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_block
from ..components.position import is_near_enough
from ..components.responses import Walk
from ..geometry.convex import SENSOR
from ..geometry.scalars import Bounds, within_horizon
from ..world import CollisionWorld
from .state import NO_KEY, MotionState, MoverMemory

# Well beyond all that a move which meets nothing looks at.
_MARGIN: Final = 1e-3


def is_open(
    world: CollisionWorld, own: Collider, box: Bounds, layers: i64, skips_crowd: bool
) -> bool:
    """True only if nothing that could block a collider touches a box of the world."""
    return _is_open(world, own, box, layers, skips_crowd, own)


def is_open_but_for(
    world: CollisionWorld, own: Collider, box: Bounds, layers: i64, known: Collider
) -> bool:
    """The same, leaving out one collider that the caller has dealt with."""
    return _is_open(world, own, box, layers, False, known)


def _is_open(
    world: CollisionWorld,
    own: Collider,
    box: Bounds,
    layers: i64,
    skips_crowd: bool,
    known: Collider,
) -> bool:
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
                    other is not known
                    and other.form.may_touch(left - x, top - y, right - x, bottom - y)
                    and not other.form.flags & SENSOR
                    and may_block(own, other, layers)
                ):
                    return False
    return True


def is_undisturbed(state: MotionState, memory: MoverMemory, own: Collider, reach: float) -> bool:
    """True only if no solid can have carried, pushed or pinned a collider that goes `reach`."""
    return (
        not memory.crushed
        and memory.floor_key == NO_KEY
        and not may_be_pushed(state, memory, own, reach)
    )


def may_be_pushed(state: MotionState, memory: MoverMemory, own: Collider, reach: float) -> bool:
    if not state.solids.any_since(memory.tick):
        return False
    left, top, right, bottom = own.box()
    reach += _MARGIN
    return state.solids.any_near((left - reach, top - reach, right + reach, bottom + reach))


def note_open_move(
    state: MotionState, memory: MoverMemory, own: Collider, walk: Walk | None
) -> None:
    """Remember a move that met nothing new, and has been written to the world."""
    memory.walk, memory.neighbours, memory.pixel_size = walk, None, 0.0
    x, y = own.place()
    state.note_move(memory, own.key, x, y)


def swept_box(own: Collider, dx: float, dy: float) -> Bounds:
    left, top, right, bottom = own.box()
    return (
        left + min(dx, 0.0) - _MARGIN,
        top + min(dy, 0.0) - _MARGIN,
        right + max(dx, 0.0) + _MARGIN,
        bottom + max(dy, 0.0) + _MARGIN,
    )


def is_way_open(world: CollisionWorld, own: Collider, dx: float, dy: float, layers: i64) -> bool:
    """True only if a collider with no parent would meet nothing on a straight way."""
    position = own.position
    return is_near_enough(position._x + dx, position._y + dy) and _is_open(
        world, own, swept_box(own, dx, dy), layers, False, own
    )
