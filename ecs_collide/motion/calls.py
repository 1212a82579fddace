"""The public calls of the movers: checking their arguments, and refusing what cannot move."""

from __future__ import annotations

from typing import Any

from mypy_extensions import i64

from .. import checks
from ..components.responses import Slide, Walk
from ..components.shape import Shape
from ..world import CollisionWorld
from ..worlds import Worlds
from .move_result import Move, span_move
from .open_space import OpenSpace
from .solve import slide_entity, walk_entity
from .state import motion_state
from .support_span import walk_on_span
from .surroundings import is_solid


def move_and_slide(
    worlds: Worlds, entity: object, motion: object, layers: Any, nudge: Any, push_layers: Any
) -> Move:
    dx, dy = checks.pair(motion, "motion")
    options = Slide(layers=layers, nudge=nudge, push_layers=push_layers)
    world = worlds.synced()
    return slide_entity(world, solid_entity(world, entity), dx, dy, options)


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
    return walk_entity(world, number, dx, dy, options, False)


def solid_entity(world: CollisionWorld, entity: object) -> i64:
    """The id of an entity that has a Position and a solid shape."""
    number = checks.entity_id(entity, "entity")
    world.sync_foreign_of(number)
    collider = world.first_collider(number)
    if collider is not None and collider.is_active() and is_solid(collider.shape._form):
        return number
    world.locate(number)
    for shape in world.components(number).values():
        if isinstance(shape, Shape) and shape._enabled and is_solid(shape._form):
            return number
    raise ValueError(
        f"entity {number} has no solid shape to move: it needs one that is enabled, has a "
        "size, and is not a sensor"
    )
