"""The entities of one world that have a Position and a Velocity."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from ..broadphase.layers import IN_CROWD, IS_BALL
from ..colliders.observer import EntityObserver
from ..components.component import unwatch, watch, watchers_of
from ..components.responses import Bounce, Crowd
from ..esper_link.journal import Components
from ..motion.state import motion_state
from ..motion.velocity import velocity_in
from ..world import CollisionWorld
from .moving import Body, Moving
from .roster import Roster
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
            old = roster.remove(entity)
            if isinstance(old, Moving):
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
                moving = roster.remove(entity)
                assert isinstance(moving, Moving)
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
    table = world.observer("velocities")
    if table is None:
        table = VelocityTable(world)
        world.add_observer("velocities", table)
    assert isinstance(table, VelocityTable)
    return table
