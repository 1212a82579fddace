"""The Crowd response: sequential impulses with warm starting, on each member's motion.

Each pair that could touch within the step may close its gap fully, and must open a tenth of any
overlap. Walls join the solve as planes, and a last slide guarantees them. Pushing overlaps apart
directly, with the same effort, leaves a crowd that shakes and is squashed at its core.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..colliders.pairing import may_block
from ..components.responses import Crowd
from ..geometry.scalars import length
from ..geometry.tolerances import LARGEST, PAD
from ..motion.obstacles import is_solid
from ..motion.open_space import is_open
from ..motion.solve import obstacles_for, slide_crowd_member
from ..motion.velocity import note_free_step, note_move
from ..world import CollisionWorld
from .crowd_neighbours import (
    Member,
    MemberShape,
    Neighbours,
    are_overlapping_circles,
    gap_and_normal,
)
from .crowd_pushes import Pushes, nearby_contact
from .crowd_walls import Wall, add_walls, report_if_missed
from .velocity_table import Moving

_ROUNDS: Final = 8
# A pair starts from this share of its last push. With all of it, single members twitch.
_WARMTH: Final = 0.97
_OPENING: Final = 0.1
# Members that press on each other rest this deep, in pixels, and so make a steady hit.
_REST_DEPTH: Final = 0.01
# As shares of a member's size: how far past its wish it looks, and can be thrown by an overlap.
_LOOK_PAST: Final = 0.1
_THROW: Final = 0.25
# A member leans on a wall that held it by this many pixels, so that the slide reports the wall.
_LEAN: Final = 1e-3


@final
@mypyc_attr(acyclic=True)
class _Constraint:
    """Two members may close in along a normal by no more than `room`."""

    def __init__(self, a: Member, b: Member) -> None:
        self.a = a
        self.b = b
        self.normal_x = self.normal_y = self.room = 0.0
        # The part of a push that moves each of them, and the push so far, which never pulls.
        self.share_a = self.share_b = self.push = 0.0
        self.key_a: i64 = 0
        self.key_b: i64 = 0
        # Places in the solver's shapes.
        self.pair: i64 = 0

    def solve(self) -> None:
        a, b = self.a, self.b
        closing = (b.move_x - a.move_x) * self.normal_x + (b.move_y - a.move_y) * self.normal_y
        self.apply(max(closing - self.room, -self.push))

    def apply(self, push: float) -> None:
        a, b = self.a, self.b
        x, y = self.normal_x * push, self.normal_y * push
        self.push += push
        a.move_x += x * self.share_a
        a.move_y += y * self.share_a
        b.move_x -= x * self.share_b
        b.move_y -= y * self.share_b


@final
class CrowdSolver:
    """It is kept from step to step only for its memory."""

    def __init__(self) -> None:
        self.neighbours = Neighbours()
        self.members: list[Member] = []
        self.constraints: list[_Constraint] = []
        self.constraint_count: i64 = 0
        self.walls: list[Wall] = []
        self.fastest = 0.0

    def step(self, world: CollisionWorld, crowd: list[Moving], dt: float, last: Pushes) -> Pushes:
        """`crowd` is in order of id, which makes the result repeatable."""
        del self.members[len(crowd) :]
        self.walls.clear()
        self.fastest = 0.0
        for i in range(len(crowd)):
            if i == len(self.members):
                self.members.append(Member())
            self._add_member(world, crowd[i], self.members[i], dt)
        self._make_constraints(last)
        self._solve()
        for i in range(len(crowd)):
            self._move(world, crowd[i], self.members[i])
        return self._pushes(world)

    def _add_member(self, world: CollisionWorld, moving: Moving, member: Member, dt: float) -> None:
        velocity = moving.velocity
        response = velocity._response
        assert isinstance(response, Crowd)
        member.move_x, member.move_y = velocity._x * dt, velocity._y * dt
        member.weight, member.layers = response._weight, response._layers
        wish = length(member.move_x, member.move_y)
        if not wish <= LARGEST:
            self.neighbours = Neighbours()
            raise ValueError(f"the Velocity of entity {moving.entity} is too large for a float")
        self.fastest = max(self.fastest, wish)
        member.is_solid = False
        member.size = 0.0
        collider = moving.first_collider
        while collider is not None:
            if collider.is_active():
                form = collider.form
                member.is_solid = member.is_solid or is_solid(collider.shape._form)
                member.size = max(member.size, form.right - form.left, form.bottom - form.top)
            collider = collider.sibling
        # Further out than its own size, a straight constraint would stop what would only pass by.
        member.margin = min(wish, member.size) + _LOOK_PAST * member.size
        member.is_near_wall = False
        member.first_wall = len(self.walls)
        first = moving.first_collider
        if first is not None and first.sibling is None:
            self._add_shape(world, member, first)
        else:
            for collider in world.colliders_by_key(moving.entity):
                if is_solid(collider.shape._form) == member.is_solid:
                    self._add_shape(world, member, collider)
        near = obstacles_for(world, moving.entity, member.layers) if member.is_near_wall else None
        if near is not None:
            near.skips_crowd = True
            add_walls(member, near, self.walls)
            near.release()
        member.end_wall = len(self.walls)

    def _add_shape(self, world: CollisionWorld, member: Member, collider: Collider) -> None:
        if collider.is_active():
            self.neighbours.add(member, collider)
            left, top, right, bottom = collider.box()
            reach = member.margin
            box = left - reach, top - reach, right + reach, bottom + reach
            if not is_open(world, collider, box, member.layers, True):
                member.is_near_wall = True

    def _make_constraints(self, last: Pushes) -> None:
        """Both the pairs and the last pushes are in order of keys, so a merge matches them up."""
        pairs, shapes = self.neighbours.pairs(), self.neighbours.shapes
        self.constraint_count = 0
        previous: i64 = -1
        old: i64 = 0
        for pair in pairs:
            if pair == previous:
                continue
            previous = pair
            constraint = self._constraint_between(shapes[pair >> 32], shapes[pair & 0xFFFFFFFF])
            if constraint is None:
                continue
            constraint.pair = pair
            key_a, key_b = constraint.key_a, constraint.key_b
            while old < len(last.amounts) and last.keys_a[old] <= key_a:
                if last.keys_a[old] == key_a and last.keys_b[old] >= key_b:
                    if last.keys_b[old] == key_b:
                        constraint.apply(last.amounts[old] * _WARMTH)
                    break
                old += 1
        del self.constraints[self.constraint_count + 1024 :]

    def _constraint_between(self, one: MemberShape, other: MemberShape) -> _Constraint | None:
        a, b = one.member, other.member
        reach = a.margin + b.margin
        gap, normal_x, normal_y = gap_and_normal(one, other, reach)
        if gap >= reach:
            return None
        a_yields = b.is_solid and may_block(one.collider, other.collider, a.layers)
        b_yields = a.is_solid and may_block(other.collider, one.collider, b.layers)
        if not (a_yields or b_yields):
            return None
        if self.constraint_count == len(self.constraints):
            self.constraints.append(_Constraint(a, b))
        constraint = self.constraints[self.constraint_count]
        self.constraint_count += 1
        constraint.a, constraint.b = a, b
        constraint.key_a, constraint.key_b = one.collider.key, other.collider.key
        constraint.normal_x, constraint.normal_y = normal_x, normal_y
        room = gap + _REST_DEPTH
        constraint.room = max(room, room * _OPENING)
        share = 1.0 if a_yields else 0.0
        if a_yields and b_yields:
            share = 1.0 / (1.0 + a.weight / b.weight)
        constraint.share_a, constraint.share_b = share, 1.0 - share
        constraint.push = 0.0
        return constraint

    def _solve(self) -> None:
        constraints, walls = self.constraints, self.walls
        for wall in walls:
            wall.solve()
        for _ in range(_ROUNDS):
            for i in range(self.constraint_count):
                constraints[i].solve()
            for wall in walls:
                wall.solve()
        for wall in walls:
            if wall.push > 0.0:
                wall.member.move_x -= wall.normal_x * _LEAN
                wall.member.move_y -= wall.normal_y * _LEAN
            if wall.gap < 0.0:
                # The slide begins by stepping out, which is this part of the motion.
                wall.member.move_x += wall.normal_x * wall.gap
                wall.member.move_y += wall.normal_y * wall.gap

    def _pushes(self, world: CollisionWorld) -> Pushes:
        """Two that glanced off each other no longer overlap, and are made a hit here."""
        pushes, shapes = Pushes(), self.neighbours.shapes
        for i in range(self.constraint_count):
            constraint = self.constraints[i]
            if constraint.push > 0.0:
                pushes.add(constraint.key_a, constraint.key_b, constraint.push)
                pair = constraint.pair
                if not are_overlapping_circles(shapes[pair >> 32], shapes[pair & 0xFFFFFFFF]):
                    contact = nearby_contact(world, constraint.key_a, constraint.key_b, -PAD)
                    if contact is not None:
                        world.add_mover_contact(contact)
        return pushes

    def _move(self, world: CollisionWorld, moving: Moving, member: Member) -> None:
        x, y = member.move_x, member.move_y
        distance, most = length(x, y), self.fastest + _THROW * member.size + _LEAN
        if distance > most:
            x, y = x * (most / distance), y * (most / distance)
        position, velocity = moving.position, moving.velocity
        from_x, from_y = position._x, position._y
        if member.is_near_wall or distance > member.margin:
            move = slide_crowd_member(world, moving.entity, x, y, member.layers)
            for i in range(member.first_wall, member.end_wall):
                if self.walls[i].push > 0.0:
                    report_if_missed(world, self.walls[i], move)
            note_move(velocity, move)
        else:
            if x != 0.0 or y != 0.0:
                world.move_along(moving.entity, position, from_x + x, from_y + y, None)
            note_free_step(velocity, position._x - from_x, position._y - from_y)
        member.move_x, member.move_y = position._x - from_x, position._y - from_y
        velocity._finisher = moving
