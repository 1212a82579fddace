"""The nearest position at which an entity is clear, by branch and bound over a quadtree.

A square of positions is dropped if its centre is so deep in one obstacle that all of it is. Each
free position that turns up is slid towards the entity, which takes it to the nearest in its pocket.
"""

from __future__ import annotations

import heapq
import math

from .. import checks
from ..geometry.scalars import Pair, length
from ..geometry.tolerances import EPSILON, FAR, SLOP
from ..queries.areas import checked_max_distance
from ..worlds import Worlds
from .calls import after_ride, solid_entity
from .depenetrate import depth_of
from .mover import Mover
from .slide import slide
from .surroundings import NOT_SOLID

# Half the side of a square that is searched exactly, for a pocket of just the entity's size.
_SMALLEST = 0.125
_MOST_SQUARES = 200_000
_MOST_SLIDES = 32


def nearest_fit(
    worlds: Worlds, entity: object, max_distance: object, layers: object
) -> Pair | None:
    limit, bits = checked_max_distance(max_distance), checks.layer_bits(layers, "layers")
    world = worlds.synced()
    number = solid_entity(world, entity)
    mover = after_ride(world, number, bits)
    if mover is None:
        position, parents = world.locate(number)
        x, y = position._x, position._y
        return (x, y) if parents is None else parents.to_world(x, y)
    # It is slid only from free positions.
    mover.is_clear, mover.surroundings.skipped_flags = True, NOT_SOLID
    return _search(mover, min(limit, FAR)) if mover.is_in_solid() else (mover.x, mover.y)


def _search(mover: Mover, limit: float) -> Pair | None:
    x, y = mover.x, mover.y
    best = _free_near(mover, x, y, limit)
    if best is not None:
        best = _slid_towards(mover, best, x, y)
        limit = length(best[0] - x, best[1] - y) - EPSILON
    squares = [(0.0, limit, 0.0, 0.0)]
    for _ in range(_MOST_SQUARES):
        if not squares or squares[0][0] > limit:
            break
        _, half, dx, dy = heapq.heappop(squares)
        mover.x, mover.y = x + dx, y + dy
        depth, diagonal = depth_of(mover), half * math.sqrt(2.0)
        if depth > diagonal + EPSILON:
            continue
        if depth <= SLOP or half <= _SMALLEST:
            free = _free_near(mover, x + dx, y + dy, diagonal)
            found = None if free is None else _slid_towards(mover, free, x, y)
            distance = math.inf if found is None else length(found[0] - x, found[1] - y)
            if distance <= limit + (SLOP if best is None else 0.0):
                best, limit = found, distance - EPSILON
        if half > _SMALLEST:
            half *= 0.5
            for at_x in dx - half, dx + half:
                for at_y in dy - half, dy + half:
                    gap = length(max(abs(at_x) - half, 0.0), max(abs(at_y) - half, 0.0))
                    heapq.heappush(squares, (gap, half, at_x, at_y))
    return best


def _free_near(mover: Mover, x: float, y: float, limit: float) -> Pair | None:
    way = mover.surroundings.probe(x, y, limit + SLOP, SLOP * 0.5).shortest(limit + SLOP)
    return None if way is None else (x + way[0], y + way[1])


def _slid_towards(mover: Mover, start: Pair, x: float, y: float) -> Pair:
    best = mover.x, mover.y = start
    for _ in range(_MOST_SLIDES):
        distance = length(x - mover.x, y - mover.y)
        slide(mover, x - mover.x, y - mover.y, False)
        if length(x - mover.x, y - mover.y) > distance - SLOP:
            break
        best = mover.x, mover.y
    return best
