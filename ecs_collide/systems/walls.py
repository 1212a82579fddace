"""The solids round each body, as a few planes for the solver, and its move among them."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.find_pairs import packed
from ..broadphase.layers import layers_agree
from ..colliders.collider import Collider
from ..forms.form import Box, Disc
from ..geometry.clipping import touch_point
from ..geometry.convex import ONE_WAY, SEGMENT, Convex
from ..geometry.scalars import around, length
from ..geometry.signed_distance import separation
from ..geometry.tolerances import NOISE, PAD, SLOP
from ..motion.move_result import Move, add_contact
from ..motion.mover import Mover
from ..motion.open_space import is_undisturbed
from ..motion.solve import displacement_by_solids, slide_body, slider_of
from ..motion.state import motion_state
from ..motion.sweep import SweepHit
from ..motion.velocity import (
    Velocity,
    add_motion,
    last_move,
    last_step,
    note_move,
    note_only_contact,
)
from ..narrowphase.piece_pairs import PairSearch
from ..world import CollisionWorld
from .clearings import Clearings
from .moving import Body
from .solver import CONSTRAINT, NORMAL_X, NORMAL_Y, PUSH, ROOM, SHARE, Solver

# Enough for a corner or the end of a corridor. The final slide sees to anything more.
_MOST_WALLS: Final = 3
# A depth that is only rounding, and needs no slide.
_GRAZE: Final = SLOP * 0.25


@final
@mypyc_attr(acyclic=True)
class Wall:
    """A plane with an obstacle behind it. The body may go no more than `gap` against it."""

    def __init__(self, body: i64, hit: SweepHit) -> None:
        self.body: Final = body
        self.gap = hit.distance
        self.normal_x: Final = hit.normal_x
        self.normal_y: Final = hit.normal_y
        self.own: Final = hit.own
        self.other: Final = hit.other
        # Where the body would be if it touched, and the point that it would touch.
        self.x: Final = hit.x
        self.y: Final = hit.y
        self.point: Final = hit.point_x, hit.point_y

    def excess(self, move_x: float, move_y: float) -> float:
        return -(move_x * self.normal_x + move_y * self.normal_y) - self.gap


@final
class _NearestPlane(PairSearch):
    """Finds the nearest piece that is not wholly behind one of a body's planes."""

    def __init__(self, mover: Mover, body: Body, walls: list[Wall]) -> None:
        super().__init__()
        self.surroundings, self.body, self.walls = mover.surroundings, body, walls
        self.x, self.y = mover.x + body.forced_x, mover.y + body.forced_y
        self.positions = around(self.x, self.y, body.margin)
        self.scene = mover.surroundings.scene(self.positions)
        self.nearest: SweepHit | None = None
        self.is_clear = True

    def result(self) -> SweepHit | None:
        return self.nearest

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        body, x, y, other = self.body, self.x, self.y, self.scene.member_at_hand().collider
        if (self.moving.flags | fixed.flags) & (SEGMENT | ONE_WAY):
            body.must_slide = True
        for number in range(body.first_wall, len(self.walls)):
            wall = self.walls[number]
            front = difference.support_distance(wall.x, wall.y, wall.normal_x, wall.normal_y)
            if front <= PAD:
                body.must_slide = body.must_slide or front > _GRAZE
                return
        gap, normal_x, normal_y = separation(difference, x, y)
        if fixed.flags & ONE_WAY:
            if normal_x * fixed.up_x + normal_y * fixed.up_y <= PAD:
                return
        elif gap < -2.0 * _GRAZE:
            body.must_slide, self.is_clear = True, self.is_clear and other.shape._static
        if -PAD <= gap < (body.margin if self.nearest is None else self.nearest.distance):
            x, y, own = x - normal_x * gap, y - normal_y * gap, self.surroundings.own_at_hand()
            hit = self.nearest = SweepHit(own, other, x, y, (normal_x, normal_y))
            hit.distance = gap
            hit.point_x, hit.point_y = touch_point(
                self.moving, x, y, fixed, normal_x, normal_y, fixed.radius
            )


@final
class Walls:
    """For the bodies with one trait, which are no walls to each other."""

    def __init__(self, world: CollisionWorld, trait: i64) -> None:
        self.world: Final = world
        self.state: Final = motion_state(world)
        self.trait: Final = trait
        self.clearings: Final = Clearings(world, trait)
        self.walls: list[Wall] = []
        # The solver's number for the first wall.
        self.first: i64 = 0

    def start(self) -> None:
        self.clearings.start()
        self.walls.clear()

    def can_meet(self) -> bool:
        """False only if layers keep all these bodies from meeting one another."""
        groups = [group for group in self.world.broad_phase.groups if group.traits & self.trait]
        for one in groups:
            for other in groups:
                if layers_agree(one.layer, one.collides_with, other.layer, other.collides_with):
                    return True
        return False

    def add_near(self, body: Body, number: i64, wish_x: float, wish_y: float) -> None:
        body.first_wall = body.end_wall = len(self.walls)
        body.must_slide, body.forced_x, body.forced_y = False, 0.0, 0.0
        may_be_pushed = self.may_be_pushed(body, 0.0)
        if not may_be_pushed and self.clearings.is_open(body, 0.0, 0.0, body.margin):
            return
        mover = slider_of(self.world, body.entity, body.layers, self.trait)
        if mover is None:
            return
        if may_be_pushed or not self._add_planes(mover, body, number):
            # Its planes are those of the place that it will be moved to.
            del self.walls[body.first_wall :]
            x, y = displacement_by_solids(self.world, body.entity, body.layers, self.trait)
            body.must_slide, body.forced_x, body.forced_y = True, x, y
            body.look_past(wish_x + x, wish_y + y)
            self._add_planes(mover, body, number)
        body.end_wall = len(self.walls)

    def may_be_pushed(self, body: Body, reach: float) -> bool:
        state, own = self.state, body.collider
        if own is None or not state.solids.has_any():
            return False
        memory = body.memory(state)
        if body.more_colliders is not None:
            return memory.crushed or state.solids.any_since(memory.tick)
        return not is_undisturbed(state, memory, own, reach)

    def _add_planes(self, mover: Mover, body: Body, number: i64) -> bool:
        """The nearest obstacle, then the nearest that is not wholly behind that one, and so on.

        Leaving out what is hidden keeps the corner of the next tile from being a ghost collision.
        Returns False if the body is inside a solid that is not static. The solver must then know
        how far that will move it, so that the bodies behind it give way.
        """
        search = _NearestPlane(mover, body, self.walls)
        while True:
            search.nearest = None
            mover.surroundings.search(search, search.scene)
            nearest = search.result()
            if nearest is None:
                return search.is_clear
            if len(self.walls) - body.first_wall == _MOST_WALLS:
                body.must_slide = True
                return search.is_clear
            wall = Wall(number, nearest)
            wall.gap -= body.forced_x * wall.normal_x + body.forced_y * wall.normal_y
            self.walls.append(wall)

    def constrain(self, solver: Solver, ground: i64) -> None:
        """`ground` is the solver's number for the body that stands for all walls."""
        self.first = solver.count
        solver.reserve(len(self.walls))
        records = solver.records
        for wall in self.walls:
            at = solver.count * CONSTRAINT
            records[at + NORMAL_X], records[at + NORMAL_Y] = wall.normal_x, wall.normal_y
            records[at + ROOM], records[at + SHARE], records[at + PUSH] = wall.gap, 1.0, 0.0
            solver.bodies[solver.count] = packed(wall.body, ground)
            solver.count += 1

    def move(self, body: Body, x: float, y: float, solver: Solver) -> None:
        """Add to a body's step. Staying in front of its planes keeps it clear of all they hide."""
        is_clear = not body.must_slide and length(x, y) <= body.margin
        for number in range(body.first_wall, body.end_wall):
            is_clear = is_clear and self.walls[number].excess(x, y) <= _GRAZE
        if is_clear:
            self.go_straight(body, x, y)
        else:
            self.slide(body, x - body.forced_x, y - body.forced_y)
        for number in range(body.first_wall, body.end_wall):
            if solver.records[(self.first + number) * CONSTRAINT + PUSH] > 0.0:
                self._report(body.velocity, self.walls[number])

    def go_straight(self, body: Body, x: float, y: float) -> None:
        """By a way that is known to be clear."""
        position, own = body.position, body.collider
        from_x, from_y = position._x, position._y
        if x != 0.0 or y != 0.0:
            self.world.move_along(body.entity, position, from_x + x, from_y + y, None)
        add_motion(body.velocity, position._x - from_x, position._y - from_y)
        # A turn can swing other shapes past a thin wall, so they must know where they were clear.
        if (
            own is not None
            and own.is_active()
            and (self.state.solids.has_any() or not _is_upright(own))
        ):
            self.state.note_move(body.memory(self.state), own, None)

    def slide(self, body: Body, x: float, y: float) -> None:
        step = last_step(body.velocity)
        move = slide_body(self.world, body.entity, x, y, body.layers, self.trait)
        if step.move is None and step.moved_x == 0.0 and step.moved_y == 0.0:
            note_move(body.velocity, move)
            return
        for met in move._contacts:
            add_contact(last_move(body.velocity), met)
        add_motion(body.velocity, move._moved_x, move._moved_y)

    def _report(self, velocity: Velocity, wall: Wall) -> None:
        """A wall that has held a body is a contact, although the body never ran into it."""
        step = last_step(velocity)
        is_first = step.move is None and step.log is None
        if is_first or not _has_met(last_move(velocity), wall):
            log, (x, y) = self.world.contact_log(), wall.point
            entry = log.add_stop(
                wall.own, wall.x, wall.y, wall.other, wall.normal_x, wall.normal_y, x, y, 0.0, 0.0
            )
            if is_first:
                note_only_contact(velocity, log, entry, None)
            else:
                add_contact(last_move(velocity), log.mover_contact(entry))


def _is_upright(collider: Collider) -> bool:
    return isinstance(collider.form, (Disc, Box))


def _has_met(move: Move, wall: Wall) -> bool:
    for met in move._contacts:
        contact = met.contact()
        agreement = contact._normal_x * wall.normal_x + contact._normal_y * wall.normal_y
        if met.other is wall.other and agreement > 1.0 - NOISE:
            return True
    return False
