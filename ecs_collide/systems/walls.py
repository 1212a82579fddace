"""The solids round each body, as a few planes for the solver, and its move among them."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.layers import STATIC, layers_agree
from ..broadphase.proxies import IS_CLEAR, NO_SWEEP, move_proxy
from ..checks import ALL
from ..colliders.collider import Collider, as_collider
from ..components.position import is_near_enough
from ..geometry.clipping import touch_point
from ..geometry.convex import ONE_WAY, SEGMENT, SENSOR, Convex
from ..geometry.scalars import Bounds, around, grown, length, swept
from ..geometry.signed_distance import separation
from ..geometry.tolerances import NOISE, PAD, SLOP
from ..motion.follow import speculate
from ..motion.move_result import add_contact
from ..motion.open_space import OpenSpace, is_undisturbed, may_stop
from ..motion.solve import displacement_by_solids, move_entity
from ..motion.surroundings import Surroundings, responding_colliders
from ..motion.velocity import LastStep, last_step
from ..narrowphase.piece_pairs import PairSearch
from ..world import CollisionWorld
from .moving import Body
from .roster import Roster

# Enough for a corner or the end of a corridor. The final slide sees to anything more.
_MOST_WALLS: Final = 3
# A depth that is only rounding, and needs no slide.
_GRAZE: Final = SLOP * 0.25
# Well beyond all that a move which meets nothing looks at.
_MARGIN: Final = 1e-3
_FEW_STATICS: Final = 8
_MOST_STEPS_AHEAD: Final = 32


@final
@mypyc_attr(acyclic=True)
class Wall:
    """A plane with a solid behind it. The body may go no more than `gap` against it."""

    def __init__(self, body: i64, own: Collider, other: Collider) -> None:
        self.body, self.own, self.other = body, own, other
        self.gap = self.normal_x = self.normal_y = self.push = 0.0
        # Where the body would be if it touched, and the point that it would touch.
        self.x = self.y = self.point_x = self.point_y = 0.0

    def excess(self, move_x: float, move_y: float) -> float:
        return -(move_x * self.normal_x + move_y * self.normal_y) - self.gap


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _NextWall(PairSearch):
    """The nearest piece that is not wholly behind one of a body's planes.

    Leaving out what is hidden keeps the corner of the next tile from being a ghost collision.
    """

    def __init__(self, body: Body, number: i64, walls: list[Wall], near: Surroundings) -> None:
        super().__init__()
        self.body, self.number, self.walls, self.near = body, number, walls, near
        self.x, self.y = near.origin_x + body.forced_x, near.origin_y + body.forced_y
        self.positions = around(self.x, self.y, body.margin)
        self.scene: Final = near.scene(self.positions)
        self.nearest: Wall | None = None
        # Whether the body is in a solid that can move.
        self.is_in_mover = False

    def find(self) -> Wall | None:
        skipped = self.near.skipped_flags
        self.near.search(self, self.scene)
        wall, self.nearest = self.nearest, None
        return wall if self.near.skipped_flags == skipped else self.find()

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        body, nearest = self.body, self.nearest
        body.must_slide |= (self.moving.flags | fixed.flags) & (SEGMENT | ONE_WAY) != 0
        for number in range(body.first_wall, len(self.walls)):
            wall = self.walls[number]
            front = difference.support_distance(wall.x, wall.y, wall.normal_x, wall.normal_y)
            if front <= PAD:
                body.must_slide |= front > _GRAZE
                return
        gap, normal_x, normal_y = separation(difference, self.x, self.y)
        other = self.scene.member_at_hand().collider
        if fixed.flags & ONE_WAY:
            if gap < -PAD:
                # It is passing through the platform. The slide sees to any other.
                self.near.skipped_flags |= ONE_WAY
            if normal_x * fixed.up_x + normal_y * fixed.up_y <= PAD:
                return
        elif gap < -2.0 * _GRAZE:
            body.must_slide = True
            self.is_in_mover |= not other.shape._static
        if -PAD <= gap < (body.margin + PAD if nearest is None else nearest.gap):
            wall = self.nearest = Wall(self.number, self.near.own_at_hand(), other)
            wall.gap, wall.normal_x, wall.normal_y = gap, normal_x, normal_y
            wall.x, wall.y = self.x - normal_x * gap, self.y - normal_y * gap
            wall.point_x, wall.point_y = touch_point(
                self.moving, wall.x, wall.y, fixed, normal_x, normal_y, fixed.radius
            )


@final
class Clearings:
    """Whether a body is near no wall, for one step. Bodies of one trait are none to each other.

    Where static walls are few, as a map or two are, each body keeps a fat box that is clear of
    them. That is only a cache: all that lies within such a box would be found open anyway.
    """

    def __init__(self, world: CollisionWorld, trait: i64, last_survey: object) -> None:
        groups = world.broad_phase.groups
        count = static_count = all_statics = i64(0)
        own = [(group.layer, group.collides_with) for group in groups if group.traits & trait]
        # False only if layers keep all these bodies from meeting one another.
        self.can_meet = False
        statics: list[Collider] = []
        for group in groups:
            if any(layers_agree(a, b, group.layer, group.collides_with) for a, b in own):
                self.can_meet |= group.traits & trait != 0
                count += 0 if group.traits & trait else group.count()
                static_count += group.count() if group.traits & (STATIC | trait) == STATIC else 0
                all_statics += group.count() if group.traits & STATIC else 0
                if len(statics) < static_count <= _FEW_STATICS:
                    statics += [as_collider(entry) for entry in group.entries()]
        # One that hangs on another's Position may move in the middle of the step.
        is_tied = any(wall.parents or wall.position._more_watchers for wall in statics)
        self.statics: Final = [] if is_tied or static_count > _FEW_STATICS else statics
        # Whether a clearing also rules out every hit with a static shape.
        has_sensors = any(wall.form.flags & SENSOR for wall in statics)
        self.is_of_all: Final = len(self.statics) == all_statics and not has_sensors
        # For all other walls, if there are any.
        skipped = trait | STATIC if self.statics else trait
        self.others: Final = OpenSpace(world, skipped) if count > len(self.statics) else None
        survey = [(wall, wall.form, wall.edit_count, wall.place()) for wall in self.statics]
        self.survey: Final = last_survey if survey == last_survey else survey

    def covers(self, body: Body, way: Bounds) -> bool:
        left, top, right, bottom = body.clearing
        beyond = max(max(left - way[0], top - way[1]), max(way[2] - right, way[3] - bottom))
        return beyond <= 0.0 and body.survey is self.survey

    def is_open(self, body: Body, dx: float, dy: float, margin: float) -> bool:
        """True only if no wall is within a margin of a straight way."""
        way = swept(around(body.position._x, body.position._y, margin), dx, dy)
        while not self.covers(body, way):
            # It looks further ahead after each success, and less far after a failure.
            steps = float(body.steps_ahead if body.survey is self.survey else 0)
            wide = grown(swept(way, dx * steps, dy * steps), margin * steps * 0.25)
            if self._is_clear(body, wide, None):
                body.clearing, body.survey = wide, self.survey
                body.steps_ahead = min(2 * i64(steps) + 2, _MOST_STEPS_AHEAD)
            elif steps == 0.0:
                return body.shape is None
            else:
                body.steps_ahead >>= 2
        return self.others is None or self._is_clear(body, way, self.others)

    def _is_clear(self, body: Body, positions: Bounds, others: OpenSpace | None) -> bool:
        """Of those walls, or else of the static ones."""
        left, top, right, bottom = grown(positions, _MARGIN)
        own, layers = body.first_collider, body.response._layers
        is_clear = is_near_enough(left, top) and is_near_enough(right, bottom)
        while is_clear and own is not None:
            form = own.form
            if own.is_active() and not form.flags & body.skipped:
                box = left + form.left, top + form.top, right + form.right, bottom + form.bottom
                if others is None:
                    is_clear = not any(may_stop(own, box, layers, wall) for wall in self.statics)
                else:
                    is_clear = others.is_open(own, box, layers, own)
            own = own.sibling
        return is_clear


@final
class Walls:
    """For one step of the bodies with one trait."""

    def __init__(self, world: CollisionWorld, trait: i64, roster: Roster) -> None:
        self.world, self.trait, self.speculation = world, trait, speculate(world)
        self.state: Final = self.speculation.state
        # Whether solids that push are on the move, and whether a move has nothing else to update.
        self.has_solids: Final = len(self.state.solids.moving) > 0
        has_paths = len(world.registry.proxy_sync.paths.corners) > 0
        self.is_calm: Final = not (self.has_solids or has_paths or world.has_foreign_positions())
        self.clearings: Final = Clearings(world, trait, roster.cache)
        roster.cache = self.clearings.survey
        self.walls: Final[list[Wall]] = []

    def may_be_pushed(self, body: Body, reach: float) -> bool:
        if not self.has_solids or body.shape is None:
            return False
        state, memory = self.state, body.memory(self.state)
        if body.shape.next is not None:
            return memory.crushed or state.solids.any_since(memory.tick)
        return not is_undisturbed(state, memory, body.shape.collider, reach)

    def add_near(self, body: Body, number: i64, wish_x: float, wish_y: float) -> None:
        body.first_wall = len(self.walls)
        body.must_slide, body.forced_x, body.forced_y = False, 0.0, 0.0
        if self.may_be_pushed(body, 0.0) or not (
            self.clearings.is_open(body, 0.0, 0.0, body.margin) or self._add_planes(body, number)
        ):
            # Its planes are those of the place that it will be moved to.
            del self.walls[body.first_wall :]
            x, y = displacement_by_solids(self.world, body.entity, body.response)
            body.must_slide, body.forced_x, body.forced_y = True, x, y
            body.look_past(wish_x + x, wish_y + y)
            self._add_planes(body, number)
        body.end_wall = len(self.walls)

    def _add_planes(self, body: Body, number: i64) -> bool:
        """Returns False if the body is inside a solid that is not static.

        The solver must then know how far that will move it, so that the bodies behind it give way.
        """
        own, x, y = responding_colliders(body.first_collider), body.position._x, body.position._y
        if not own:
            return True
        near = Surroundings(self.speculation, own, x, y, body.response._layers)
        near.skipped_traits = self.trait
        search = _NextWall(body, number, self.walls, near)
        while wall := search.find():
            if len(self.walls) - body.first_wall == _MOST_WALLS:
                body.must_slide = True
                break
            wall.gap -= body.forced_x * wall.normal_x + body.forced_y * wall.normal_y
            self.walls.append(wall)
        return not search.is_in_mover

    def move(self, body: Body, x: float, y: float) -> None:
        """Add to a body's step. Staying in front of its planes keeps it clear of all they hide."""
        is_clear = not body.must_slide and length(x, y) <= body.margin
        for number in range(body.first_wall, body.end_wall):
            is_clear = is_clear and self.walls[number].excess(x, y) <= _GRAZE
        if is_clear:
            self.go_straight(body, x, y)
        else:
            self.slide(body, x - body.forced_x, y - body.forced_y)
        for number in range(body.first_wall, body.end_wall):
            if self.walls[number].push > 0.0:
                self._report(last_step(body.velocity), self.walls[number])

    def go_straight(self, body: Body, x: float, y: float) -> None:
        """By a way that is known to be clear."""
        position, from_x, from_y = body.position, body.position._x, body.position._y
        if not self.puts_plainly(body, from_x + x, from_y + y):
            if x != 0.0 or y != 0.0:
                self.world.move_along(body.entity, position, from_x + x, from_y + y, None)
            needs_memory = self.has_solids or not body.is_plain
            if needs_memory and body.shape is not None and body.shape.collider.is_active():
                self.state.note_move(body.memory(self.state), body.shape.collider, None)
        last_step(body.velocity).add_motion(position._x - from_x, position._y - from_y)

    def puts_plainly(self, body: Body, x: float, y: float) -> bool:
        """All that `move_along` mostly comes to, with no look at the collider. False if not."""
        position, proxies = body.position, body.position._proxies
        is_plain = self.is_calm and body.is_plain and position._more_watchers is None
        if not is_plain or proxies is None or not is_near_enough(x, y):
            return False
        if x != position._x or y != position._y:
            position._x, position._y = x, y
            move_proxy(proxies, i64(position._proxy), x, y)
            is_clear = self.clearings.is_of_all and body.response._layers == ALL
            is_clear = is_clear and self.clearings.covers(body, (x, y, x, y))
            proxies.set_flags(i64(position._proxy), NO_SWEEP | IS_CLEAR if is_clear else NO_SWEEP)
        return True

    def slide(self, body: Body, x: float, y: float) -> None:
        step = last_step(body.velocity)
        move = move_entity(self.world, body.entity, x, y, body.response, False)
        if step.move is None and step.moved_x == 0.0 and step.moved_y == 0.0:
            step.set(move)
            return
        for met in move._contacts:
            add_contact(step.as_move(), met)
        step.add_motion(move._moved_x, move._moved_y)

    def _report(self, step: LastStep, wall: Wall) -> None:
        """A wall that has held a body is a contact, although the body never ran into it."""
        is_first, x, y = step.move is None and step.log is None, wall.normal_x, wall.normal_y
        if not is_first:
            for met in step.as_move()._contacts:
                agreement = met.contact()._normal_x * x + met.contact()._normal_y * y
                if met.other is wall.other and agreement > 1.0 - NOISE:
                    return
        log, at_x, at_y = self.world.contact_log(), wall.point_x, wall.point_y
        entry = log.add_stop(wall.own, wall.x, wall.y, wall.other, x, y, at_x, at_y, 0.0, 0.0)
        if is_first:
            step.log, step.entry, step.frame = log, entry, None
        else:
            add_contact(step.as_move(), log.mover_contact(entry))
