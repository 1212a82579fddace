"""One step of the MotionProcessor."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from .. import checks
from ..components.position import FETCHED, fetch, is_near_enough, place
from ..components.responses import Walk
from ..geometry.scalars import without_negative_zero
from ..geometry.up_frame import split_motion
from ..motion.move_result import clip
from ..motion.open_space import OpenSpace, is_undisturbed
from ..motion.solve import move_entity
from ..motion.state import floor_of, motion_state
from ..motion.support_span import walk_on_span
from ..motion.surroundings import only_collider
from ..motion.velocity import COPIED, accelerate, check_finite, is_constant, last_step, spin
from ..world import CollisionWorld
from ..worlds import Worlds
from .balls import step_balls
from .crowd import step_crowd
from .grid import index
from .moving import Moving
from .roster import NOT_COPIED, Roster
from .velocity_table import VelocityTable, velocity_table


def step_world(worlds: Worlds, dt: object) -> None:
    """What a stage moves is in place for the next: lifts, then bodies, and riders last."""
    seconds = checks.size(dt, "dt")
    world = worlds.synced()
    if world.has_foreign_positions():
        world.sync_foreign()
    table = velocity_table(world)
    table.prepare()
    _step_free(world, table.free, seconds)
    if table.crowd.count > 0:
        step_crowd(world, table.crowd, table.crowd_impulses, seconds)
    if table.balls.count > 0:
        step_balls(world, table.balls, table.ball_impulses, seconds)
    if table.movers.count > 0:
        _Movers(table, seconds).step()


def _step_free(world: CollisionWorld, roster: Roster, dt: float) -> None:
    """Those with no response. Cache misses take the time, so a steady Velocity is copied."""
    entities, positions, copies = roster.entities, roster.positions, roster.copies
    has_foreign = world.has_foreign_positions()
    # The ids of the shared Velocities that have been accelerated.
    accelerated: set[int] = set()
    for row in range(len(positions)):
        if row & (FETCHED - 1) == 0:
            fetch(positions, row)
        position, at = positions[row], index(row, 2)
        if position is None:
            continue
        speed_y, speed_x = copies[at + 1], copies[at]
        if speed_x == NOT_COPIED and (velocity := roster.velocities[row]) is not None:
            if is_constant(velocity):
                velocity._steady_steps += 1
                if velocity._steady_steps >= COPIED:
                    copies[at], copies[at + 1] = velocity._x, velocity._y
            elif velocity._more_watchers is not None and id(velocity) in accelerated:
                spin(entities[row], position, velocity, dt)
            else:
                accelerate(entities[row], position, velocity, dt)
                if velocity._more_watchers is not None:
                    accelerated.add(id(velocity))
            speed_x, speed_y = velocity._x, velocity._y
        x, y = position._x + speed_x * dt, position._y + speed_y * dt
        if is_near_enough(x, y) and not has_foreign:
            place(position, x, y)
        else:
            check_finite(entities[row], x, y)
            world.move_to(entities[row], position, x, y)
    world.registry.proxy_sync.refresh()


@final
class _Movers:
    """The step of those that slide or walk."""

    def __init__(self, table: VelocityTable, dt: float) -> None:
        self.movers, self.world, self.dt = table.movers, table.world, dt
        self.state, self.space = motion_state(table.world), OpenSpace(table.world, 0)

    def step(self) -> None:
        """A floor moves ahead of its turn, before its riders. A stack may be of any height."""
        early: set[Moving] = set()
        stack: list[Moving] = []
        for moving in self.movers.items.copy():
            if not isinstance(moving, Moving) or (early and moving in early):
                continue
            floor = self._floor_under(moving)
            while floor is not None and floor.entity > moving.entity and floor not in early:
                early.add(floor)
                stack.append(floor)
                floor = self._floor_under(floor)
            while stack:
                self._move(stack.pop())
            self._move(moving)

    def _floor_under(self, walker: Moving) -> Moving | None:
        memory = walker.last_move(self.state) if walker.is_walker else None
        collider = None if memory is None else floor_of(self.world, memory)
        if collider is None or collider.shape._static:
            return None
        floor = self.movers.item_of(collider.root)
        return floor if isinstance(floor, Moving) else None

    def _move(self, moving: Moving) -> None:
        """The two short cuts give the full move's result, bit for bit."""
        dx, dy = moving.accelerate(self.dt)
        velocity, response = moving.velocity, moving.velocity._response
        x, y, walk = velocity._x, velocity._y, response if isinstance(response, Walk) else None
        assert response is not None
        if walk is not None and self._walks_on_span(moving, walk, dx, dy):
            x, y = walk._frame.vector(walk._frame.across(x, y), max(walk._frame.rise(x, y), 0.0))
        elif not self._moves_in_the_open(moving, walk, response._layers, dx, dy):
            move = move_entity(self.world, moving.entity, dx, dy, response, False)
            x, y = clip(last_step(velocity).set(move), x, y)
        elif walk is not None:
            x, y = walk._frame.vector(walk._frame.across(x, y), walk._frame.rise(x, y))
        velocity._x, velocity._y = without_negative_zero(x), without_negative_zero(y)

    def _walks_on_span(self, moving: Moving, walk: Walk, dx: float, dy: float) -> bool:
        first, memory = moving.first_collider, moving.last_move(self.state)
        if first is None or memory is None:
            return False
        x, y, step = memory.x, memory.y, last_step(moving.velocity)
        log = walk_on_span(self.space, self.state, first, memory, dx, dy, walk)
        if log is not None:
            step.restart(memory.x - x, memory.y - y)
            step.log, step.entry, step.frame = log, log.count - 1, walk._frame
        return log is not None

    def _moves_in_the_open(
        self, moving: Moving, walk: Walk | None, layers: i64, dx: float, dy: float
    ) -> bool:
        own, position = only_collider(moving.first_collider), moving.position
        if own is None:
            return False
        if walk is not None:
            across, rise = split_motion(walk._frame, dx, dy)
            dx, dy = walk._frame.vector(across, rise)
        memory, x, y = moving.memory(self.state), position._x, position._y
        is_left_alone = is_undisturbed(self.state, memory, own, abs(dx) + abs(dy))
        if not (is_left_alone and self.space.is_way_open(own, dx, dy, layers)):
            return False
        if x + dx != x or y + dy != y:
            self.world.move_along(moving.entity, position, x + dx, y + dy, None)
        self.state.note_move(memory, own, walk)
        last_step(moving.velocity).restart(position._x - x, position._y - y)
        return True
