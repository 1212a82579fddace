"""Depenetration: a mover that starts inside something solid takes the shortest way out.

This is the one displacement that is no sweep, so it has two guards. The way enters no other
collider, and the mover's core enters no solid that it is not in already. The first alone is not
enough, as a whole map is one collider.
"""

from __future__ import annotations

from typing import Final

from ..colliders.collider import Collider
from ..geometry.scalars import Pair, around
from ..geometry.tolerances import EPSILON, PAD, SLOP
from .core_guard import Core
from .mover import Mover
from .state import MoverMemory
from .surroundings import NOT_SOLID

# Well inside SLOP, so that what is left cannot catch on a seam.
_DEPTH_LEFT: Final = SLOP * 0.5
# A mover is in a heap if it is deep in this many colliders that are not static.
_HEAP: Final = 5


def depth_of(mover: Mover) -> float:
    """How deep in a solid it is."""
    return mover.surroundings.probe(mover.x, mover.y, 0.0, _DEPTH_LEFT).depth_at(0.0, 0.0)


def depenetrate(mover: Mover, depth: float, limit: float) -> bool:
    """From its `depth_of`. Returns False, having stayed, if there is no way out within `limit`."""
    surroundings, x, y = mover.surroundings, mover.x, mover.y
    mover.is_clear = depth <= EPSILON
    if mover.is_clear:
        # Less than an overlap is worth a nudge, but not a jump.
        way = surroundings.probe(x, y, PAD, _DEPTH_LEFT).shortest(PAD) if depth > 0.0 else None
        if way is not None and mover.cast(way[0], way[1]) is None:
            mover.go_by_clear_way(x + way[0], y + way[1])
        return True
    solids = surroundings.solids_at(x, y)
    if len(_heap_among(mover, solids)) == _HEAP:
        way = _way_out_of_heap(mover, solids)
    else:
        way = _way_with_riders(mover, solids, limit) or _shortest_way(mover, solids, limit)
    if way is None:
        return False
    mover.is_clear = True
    mover.go_by_clear_way(x + way[0], y + way[1])
    # Each solid that it was in is a contact: the one that it would meet if it went back.
    skipped, surroundings.skipped_flags = surroundings.skipped_flags, NOT_SOLID
    for other in solids:
        surroundings.only = other
        hit = mover.cast_from(mover.x, mover.y, -way[0], -way[1], way)
        if hit is not None:
            hit.x, hit.y = mover.x, mover.y
            mover.record_one(hit)
    surroundings.only, surroundings.skipped_flags = None, skipped
    return True


def _shortest_way(mover: Mover, solids: list[Collider], limit: float) -> Pair | None:
    probe = mover.surroundings.probe(mover.x, mover.y, limit, _DEPTH_LEFT)
    best = probe.shortest(limit)
    if best is None or _is_open(mover, solids, best[0], best[1]):
        return best
    exits = probe.straight_exits(limit, False)
    return next((way for way in exits if _is_open(mover, solids, way[0], way[1])), None)


def _way_with_riders(mover: Mover, solids: list[Collider], limit: float) -> Pair | None:
    """The way out if those who stand on it come along, and have the room to."""
    speculation, surroundings = mover.speculation, mover.surroundings
    roots = speculation.state.stack_on(speculation.world, surroundings.own)
    riders = [collider for root in roots for collider in speculation.world.family_colliders(root)]
    if not riders:
        return None
    surroundings.ignore(riders)
    way = _shortest_way(mover, [other for other in solids if other not in riders], limit)
    surroundings.heed(riders)
    if way is None:
        return None
    x, y, before = mover.x + way[0], mover.y + way[1], speculation.mark()
    speculation.unpredict(roots)
    mover.show_at(x, y)
    for collider in riders:
        speculation.predict(collider)
    if any(surroundings.overlaps(collider, x, y, EPSILON, True) for collider in riders):
        speculation.undo(before)
        return None
    return way


def _is_open(mover: Mover, solids: list[Collider], dx: float, dy: float) -> bool:
    """The two guards, for a way out of some solids."""
    surroundings, core = mover.surroundings, Core(mover.surroundings)
    reach = abs(dx) + abs(dy) + mover.size()
    near = surroundings.scene(around(mover.x, mover.y, reach)).members
    if any(core.crosses(other, mover.x, mover.y, dx, dy, True) for other in near):
        return False
    skipped, surroundings.skipped_flags = surroundings.skipped_flags, NOT_SOLID
    surroundings.ignore(solids)
    hit = mover.cast(dx, dy)
    surroundings.heed(solids)
    surroundings.skipped_flags = skipped
    return hit is None


# Heaps. The search for the shortest way out of many colliders would be dear for each of them. So
# only four ways are tried, and the few colliders that close them are kept as a proof that the next
# move, or the next mover in the heap, can check without looking at the rest.


def is_shut_in(mover: Mover, memory: MoverMemory) -> bool:
    """True only if `depenetrate` would fail. The proofs are caches, and change no answer."""
    for proof in [memory.heap_proof, mover.speculation.state.heap_proof]:
        if (
            proof is not None
            and all(other.is_active() for other in proof)
            and len(_heap_among(mover, proof)) == _HEAP
            and all(_closer_of(mover, proof, way) for way in _ways_out_of_heap(mover))
        ):
            memory.heap_proof = proof
            return True
    memory.heap_proof = None
    return False


def _heap_among(mover: Mover, others: list[Collider]) -> list[Collider]:
    heap: list[Collider] = []
    depth = max(mover.width() * 0.25, PAD)
    for other in others if len(others) >= _HEAP else []:
        if len(heap) < _HEAP and not other.shape._static and _is_in(mover, other, 0.0, 0.0, depth):
            heap.append(other)
    return heap


def _ways_out_of_heap(mover: Mover) -> list[Pair]:
    left, top, right, bottom = mover.box(0.0)
    return [(0.0, top - bottom), (right - left, 0.0), (left - right, 0.0), (0.0, bottom - top)]


def _is_in(mover: Mover, other: Collider, dx: float, dy: float, depth: float) -> bool:
    return mover.surroundings.overlaps(other, mover.x + dx, mover.y + dy, depth, True)


def _closer_of(mover: Mover, others: list[Collider], way: Pair) -> Collider | None:
    """One that is at the end of a way, or a wall that is half way along it."""
    dx, dy = way
    for other in others:
        if _is_in(mover, other, dx, dy, EPSILON) or (
            other.shape._static and _is_in(mover, other, dx * 0.5, dy * 0.5, mover.width() * 0.25)
        ):
            return other
    return None


def _way_out_of_heap(mover: Mover, solids: list[Collider]) -> Pair | None:
    x, y, state = mover.x, mover.y, mover.speculation.state
    near = [each.collider for each in mover.surroundings.scene(around(x, y, mover.size())).members]
    proof: list[Collider] = []
    for dx, dy in _ways_out_of_heap(mover):
        closer = _closer_of(mover, near, (dx, dy))
        if closer is not None:
            proof.append(closer)
        elif _is_open(mover, solids, dx, dy):
            back = mover.cast_from(x + dx, y + dy, -dx, -dy, (0.0, 0.0))
            return (dx, dy) if back is None else (back.x - x, back.y - y)
    # The last of a heap are the last to leave it.
    state.heap_proof = proof + _heap_among(mover, solids[::-1])
    memory = state.movers.get(mover.root)
    if memory is not None:
        memory.heap_proof = state.heap_proof
    return None
