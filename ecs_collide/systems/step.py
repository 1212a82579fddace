"""One step of the MotionProcessor, and its table of the entities that have a Velocity."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from .. import checks
from ..broadphase.layers import IN_CROWD, IS_BALL
from ..colliders.observer import EntityObserver
from ..components.component import unwatch, watch, watchers_of
from ..components.position import FETCHED, fetch, is_near_enough, place
from ..components.responses import Bounce, Crowd, Walk
from ..esper_link.journal import Components
from ..geometry.scalars import without_negative_zero
from ..geometry.up_frame import split_motion
from ..motion.move_result import clip
from ..motion.open_space import OpenSpace, is_undisturbed, swept_box
from ..motion.solve import move_entity
from ..motion.state import floor_of, motion_state
from ..motion.support_span import walk_on_span
from ..motion.surroundings import only_collider
from ..motion.velocity import accelerate, check_finite, is_constant, last_step, spin, velocity_in
from ..world import CollisionWorld
from ..worlds import Worlds
from .balls import step_balls
from .crowd import step_crowd
from .grid import index
from .moving import Body, Moving
from .roster import NOT_COPIED, Roster
from .solver import Impulses


@final
class VelocityTable(EntityObserver):
    """Each stage of the step has a roster, whose items are Movings."""

    def __init__(self, world: CollisionWorld) -> None:
        self.world: Final = world
        # The last is of those that slide or walk.
        self.rosters: Final = [Roster() for _ in range(4)]
        self.free, self.crowd, self.balls, self.movers = self.rosters
        self.crowd_impulses, self.ball_impulses = Impulses(world), Impulses(world)
        # Whether a response may be on a child or on a shared Velocity.
        self.needs_check = False

    def on_entity(self, entity: int, components: Components | None) -> None:
        old = self._remove(entity)
        new = None if components is None else self._add(entity, components)
        if old is not None and old.is_walker and not (new is not None and new.is_walker):
            motion_state(self.world).expect_no_walk(entity)
        if isinstance(new, Body):
            self.world.set_body_trait(entity, IN_CROWD if new.roster is self.crowd else IS_BALL)
            if isinstance(old, Body) and new.roster is self.crowd:
                new.standing = old.standing
        elif isinstance(old, Body):
            self.world.set_body_trait(entity, 0)
        if isinstance(old, Body) and old.roster.count == 0:
            (self.crowd_impulses if old.roster is self.crowd else self.ball_impulses).load([])

    def _remove(self, entity: i64) -> Moving | None:
        for roster in self.rosters:
            if isinstance(old := roster.remove(entity), Moving):
                unwatch(old.velocity, old)
                self.world.free_later(old)
                return old
        return None

    def _add(self, entity: i64, components: Components) -> Moving | None:
        world, velocity = self.world, velocity_in(components)
        if velocity is None or (position := world.position_in(entity, components)) is None:
            return None
        response = velocity._response
        if isinstance(response, (Crowd, Bounce)):
            roster = self.crowd if isinstance(response, Crowd) else self.balls
            moving: Moving = Body(world, roster, entity, position, velocity)
        else:
            roster = self.free if response is None else self.movers
            moving = Moving(world, roster, entity, position, velocity)
        watch(velocity, moving)
        roster.put(entity, moving, position, velocity)
        if response is not None and (world.is_child(entity) or velocity._more_watchers is not None):
            self.needs_check = True
        return moving

    def prepare(self) -> None:
        """For a step."""
        for roster in self.rosters:
            roster.sort()
        if self.needs_check:
            for moving in self.movers.items + self.crowd.items + self.balls.items:
                if isinstance(moving, Moving):
                    self._check_response(moving)
            self.needs_check = False

    def _check_response(self, moving: Moving) -> None:
        """A response needs a frame and a Velocity of its own."""
        if self.world.is_child(moving.entity):
            parent = self.world.parent_of(moving.entity)
            raise ValueError(
                f"entity {moving.entity} is a child of entity {parent}, so its Velocity can "
                "have no response. Give the response to the root of the family"
            )
        watchers = [each for each in watchers_of(moving.velocity) if isinstance(each, Moving)]
        sharers = [str(each.entity) for each in watchers if each.world is self.world]
        if len(sharers) > 1:
            names = ", ".join(sorted(sharers, key=int)[:10])
            more = f" and {len(sharers) - 10} more" if len(sharers) > 10 else ""
            raise ValueError(
                f"entities {names}{more} share one Velocity, so it can have no response. Give "
                "each a Velocity of its own; they may share the response"
            )

    def entities(self) -> list[int]:
        return [entity for roster in self.rosters for entity in roster.all_entities()]

    def release(self) -> None:
        for roster in self.rosters:
            for entity in roster.all_entities():
                if isinstance(moving := roster.remove(entity), Moving):
                    unwatch(moving.velocity, moving)
        self.crowd_impulses.world = self.ball_impulses.world = None

    def save(self) -> list[tuple[Any, ...]]:
        """This is a stored format: the crowd's impulses, and then rows that say what they are."""
        rows: list[tuple[Any, ...]] = list(self.crowd_impulses.rows())
        members = [item for item in self.crowd.items if isinstance(item, Body) and item.standing]
        rows += sorted([("member", member.entity, member.standing) for member in members])
        return rows + [("balls", *row) for row in self.ball_impulses.rows()]

    def load(self, rows: list[Any]) -> None:
        self.crowd_impulses.load([row for row in rows if not isinstance(row[0], str)])
        self.ball_impulses.load([row[1:] for row in rows if row[0] == "balls"])
        standings = {row[1]: row[2] for row in rows if row[0] == "member"}
        for member in self.crowd.items:
            if isinstance(member, Body):
                member.standing = standings.get(member.entity, 0)


def velocity_table(world: CollisionWorld) -> VelocityTable:
    """A world keeps track of velocities from the first time that it is asked to."""
    if (table := world.observer("velocities")) is None:
        table = VelocityTable(world)
        world.add_observer("velocities", table)
    assert isinstance(table, VelocityTable)
    return table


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
                velocity._steps_to_copy -= 1
                if velocity._steps_to_copy <= 0:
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
        may_go = is_left_alone and is_near_enough(x + dx, y + dy)
        if not (may_go and self.space.is_open(own, swept_box(own, dx, dy), layers, own)):
            return False
        if x + dx != x or y + dy != y:
            self.world.move_along(moving.entity, position, x + dx, y + dy, None)
        self.state.note_move(memory, own, walk)
        last_step(moving.velocity).restart(position._x - x, position._y - y)
        return True
