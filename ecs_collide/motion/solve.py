"""One move of one entity, with arguments that are already checked: solve it, then commit it."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..components.responses import Response, Walk
from ..geometry.convex import ONE_WAY
from ..geometry.scalars import Pair, length
from ..geometry.tolerances import EPSILON
from ..world import CollisionWorld
from .commit import commit, move_freely
from .depenetrate import depenetrate, depth_of, is_shut_in
from .follow import follow_solids, speculate
from .move_result import Move
from .mover import Mover, mover_of
from .shove import Shover
from .slide import slide
from .state import MoverMemory, Neighbour
from .walk import Walker

# Among crates, the way out is looked for no further than this many times the depth.
_DEPTHS_AMONG_CRATES: Final = 4.0


def move_entity(
    world: CollisionWorld, entity: i64, dx: float, dy: float, how: Response, is_extra: bool
) -> Move:
    """Walk, or else slide. An extra walk is not the game's: it gets a rider out of the way."""
    walk = how if isinstance(how, Walk) else None
    mover, rise = mover_of(speculate(world), entity, how, False), how._frame.rise(dx, dy)
    if mover is None:
        return move_freely(world, entity, dx, dy, Move(how._frame, walk is not None))
    move, push_layers = mover.move, 0 if is_extra else how._push_layers
    memory = mover.speculation.state.memory_of(entity)
    mover.whole_distance, mover.nudge_left = length(dx, dy), how._nudge
    drop = _go_on_dropping(mover, memory, walk) if walk is not None and rise <= 0.0 else None
    follow_solids(mover, memory, walk, push_layers, rise)
    is_pinned = move.crushed
    neighbours: list[Neighbour] | None = None
    if mover.was_carried and not is_pinned:
        # All that the next carry could run into, with riders where they will be.
        mover.show_at(mover.x, mover.y)
        near = mover.predict_round(mover.drift() + mover.whole_distance)
        poses = [mover.speculation.pose_of(other) for other in near]
        neighbours = [(each.collider.key, each.x, each.y) for each in poses]
    if not is_pinned and _starts_clear(mover, memory, push_layers):
        if push_layers:
            mover.way_maker = shover = Shover(push_layers, walk, False)
            shover.drift = mover.drift() if mover.was_carried else 0.0
        if walk is None:
            slide(mover, dx, dy, True)
            mover.follow_floor_cell()
        else:
            Walker(mover, walk).walk(dx, dy, mover.off_ground)
    finish(mover, memory, is_pinned, walk, is_extra)
    memory.neighbours, memory.drop = neighbours, None if move.on_floor else drop
    return move


def displacement_by_solids(world: CollisionWorld, entity: i64, how: Response) -> Pair:
    """How far solids that have moved will take a body at its next slide."""
    mover = mover_of(speculate(world), entity, how, False)
    if mover is None:
        return 0.0, 0.0
    memory = mover.speculation.state.memory_of(entity)
    follow_solids(mover, memory, None, 0, 0.0)
    if not mover.move.crushed:
        _starts_clear(mover, memory, 0)
    return mover.moved()


def _go_on_dropping(mover: Mover, memory: MoverMemory, options: Walk) -> Neighbour | None:
    """One step with `drop` takes a walker through a one-way floor, even if that sinks faster.

    While it is still above where it stood, floors that are moving do not catch it.
    """
    speculation, drop = mover.speculation, memory.drop
    if options._drop and memory.floor_key >= 0:
        drop = memory.floor_key, memory.x - memory.floor_x, memory.y - memory.floor_y
    floor = None if drop is None else speculation.world.collider(drop[0])
    if drop is None or floor is None or not floor.form.any_flags() & ONE_WAY:
        return None
    x, y = floor.place()
    height = options._frame.rise(mover.x - x - drop[1], mover.y - y - drop[2])
    if height < -mover.size() or not memory.is_at(mover.x, mover.y):
        return None
    if height >= -EPSILON:
        paths = speculation.state.solids.near(mover.box(mover.whole_distance + EPSILON))
        moved = [speculation.world.collider(one.key) for one in paths if one.pose_at(memory.tick)]
        mover.surroundings.dropped = [solid for solid in moved if solid is not None]
    return drop


def _starts_clear(mover: Mover, memory: MoverMemory, push_layers: i64) -> bool:
    """Get out of any solid. If it cannot, it is crushed, unless it can shove all that it is in."""
    if not is_shut_in(mover, memory):
        depth, limit = depth_of(mover), mover.size() + EPSILON
        if push_layers and EPSILON < depth < limit / _DEPTHS_AMONG_CRATES:
            others = mover.surroundings.solids_at(mover.x, mover.y)
            if all(each.shape._layer & push_layers and not each.shape._static for each in others):
                depenetrate(mover, depth, depth * _DEPTHS_AMONG_CRATES)
                return True
        if depenetrate(mover, depth, limit):
            return True
    mover.move.crushed = True
    if not mover.was_pushed:
        mover.rewind((mover.surroundings.origin_x, mover.surroundings.origin_y, 0.0, 0, 0))
        mover.move._carried_x = mover.move._carried_y = 0.0
    return False


def finish(
    mover: Mover, memory: MoverMemory, is_pinned: bool, walk: Walk | None, is_extra: bool
) -> None:
    """Commit, and then clear the way of riders that were predicted to leave it.

    One that has already moved in this frame would stay in the way, so it takes an extra walk of no
    length. `is_extra` says that this move is such a walk.
    """
    speculation = mover.speculation
    is_first_turn = memory.frame < speculation.state.solids.frame
    late = _left_in_the_way(mover) if speculation.displaced and (is_first_turn or is_extra) else []
    commit(mover, memory, is_pinned, walk)
    for other in late:
        if other.walk is not None and not other.is_making_way:
            other.is_making_way = True
            try:
                move_entity(speculation.world, other.entity, 0.0, 0.0, other.walk, True)
            finally:
                other.is_making_way = False


def _left_in_the_way(mover: Mover) -> list[MoverMemory]:
    speculation, state, x, y = mover.speculation, mover.speculation.state, mover.x, mover.y
    displaced, speculation.displaced = speculation.displaced, {}
    late: list[MoverMemory] = []
    for root in sorted(displaced):
        other, moved = state.movers.get(root), displaced[root]
        if other is not None and other.frame == state.solids.frame:
            is_whole = moved.is_lifted or (moved.is_shoved and not moved.followed)
            members = [] if is_whole else moved.members
            if any(mover.surroundings.overlaps(each, x, y, EPSILON, False) for each in members):
                late.append(other)
    speculation.displaced = displaced
    return late
