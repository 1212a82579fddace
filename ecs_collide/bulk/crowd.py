"""The Crowd response: sequential impulses with warm starting, on each member's motion.

Each pair that could touch within the step may close its gap fully, and must open a tenth of any
overlap. Walls join the solve as planes, and a last slide guarantees them. Pushing overlaps apart
directly, with the same effort, leaves a crowd that shakes and is squashed at its core.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.candidates import unpacked
from ..broadphase.layers import layers_agree
from ..colliders.pairing import may_block
from ..geometry.scalars import length
from ..geometry.tolerances import PAD
from ..motion.move_result import free_move
from ..motion.open_space import note_open_move
from ..motion.solve import slide_crowd_member
from ..motion.state import motion_state
from ..motion.velocity import note_free_step, note_move
from ..world import CollisionWorld
from .crowd_constraints import Constraints
from .crowd_members import Member
from .crowd_neighbours import MemberShape, Neighbours, gap_and_normal
from .crowd_pushes import Pushes, nearby_contact
from .crowd_walls import Walls
from .velocity_table import Moving

_ROUNDS: Final = 8
# A pair starts from this share of its last push. With all of it, single members twitch.
_WARMTH: Final = 0.97
_OPENING: Final = 0.1
# Members that press on each other rest this deep, in pixels, and so make a steady hit.
_REST_DEPTH: Final = 0.01
# How far an overlap can throw a member, as a share of its size.
_THROW: Final = 0.25


@final
class CrowdSolver:
    """It is kept from step to step only for its memory."""

    def __init__(self) -> None:
        self.neighbours: Final = Neighbours()
        self.constraints: Final = Constraints()
        self.walls: Final = Walls()
        self.members: list[Member] = []
        self.fastest = 0.0

    def step(self, world: CollisionWorld, crowd: list[Moving], dt: float, last: Pushes) -> Pushes:
        """`crowd` is in order of id, which makes the result repeatable."""
        self._add_members(world, crowd, dt)
        self._add_constraints(last)
        self.walls.solve(self.constraints)
        for _ in range(_ROUNDS):
            self.constraints.solve()
            self.walls.solve(self.constraints)
        for number in range(len(crowd)):
            self._move(world, crowd[number], self.members[number])
        self.walls.clear()
        return self._pushes(world, last)

    def _add_members(self, world: CollisionWorld, crowd: list[Moving], dt: float) -> None:
        members = self.members
        del members[len(crowd) :]
        while len(members) < len(crowd):
            members.append(Member(len(members)))
        self.constraints.start(len(crowd))
        self.neighbours.start()
        self.walls.clear()
        self.fastest = 0.0
        for number in range(len(crowd)):
            moving, member = crowd[number], members[number]
            member.read(moving.entity, moving.velocity, moving.first_collider, dt)
            self.walls.add_near(world, moving, member)
            self.neighbours.add(member)
            x, y = member.wish_x + member.forced_x, member.wish_y + member.forced_y
            self.constraints.set_move(number, x, y)
            self.fastest = max(self.fastest, member.speed)

    def _add_constraints(self, last: Pushes) -> None:
        """Both the pairs and the last pushes are in order of keys, so a merge matches them up."""
        pairs, shapes, constraints = (
            self.neighbours.pairs(),
            self.neighbours.shapes,
            self.constraints,
        )
        constraints.reserve(len(pairs))
        keys_a, keys_b = last.keys_a, last.keys_b
        previous: i64 = -1
        old: i64 = 0
        for pair in pairs:
            first, second = unpacked(pair)
            one, other = shapes[first], shapes[second]
            if pair != previous and self._add_constraint(one, other, pair):
                while old < last.count and keys_a[old] <= one.key:
                    if keys_a[old] == one.key and keys_b[old] >= other.key:
                        if keys_b[old] == other.key:
                            constraints.apply(constraints.count - 1, last.amounts[old] * _WARMTH)
                            old += 1
                        break
                    old += 1
            previous = pair

    def _add_constraint(self, one: MemberShape, other: MemberShape, pair: i64) -> bool:
        reach = one.margin + other.margin
        gap, normal_x, normal_y = gap_and_normal(one, other, reach)
        if gap >= reach or one.number == other.number:
            return False
        share = 1.0 / (1.0 + one.weight / other.weight)
        if not layers_agree(one.layer, one.heeded, other.layer, other.heeded):
            one_yields, other_yields = _yields(one, other), _yields(other, one)
            if not (one_yields or other_yields):
                return False
            if one_yields != other_yields:
                share = 1.0 if one_yields else 0.0
        room = gap + _REST_DEPTH
        room = max(room, room * _OPENING)
        self.constraints.add(one.number, other.number, pair, (normal_x, normal_y), room, share)
        return True

    def _move(self, world: CollisionWorld, moving: Moving, member: Member) -> None:
        x, y = self.constraints.move_of(member.number)
        distance, most = length(x, y), self.fastest + _THROW * member.size
        if distance > most:
            x, y = x * (most / distance), y * (most / distance)
        position, velocity, walls = moving.position, moving.velocity, self.walls
        from_x, from_y = position._x, position._y
        if member.must_slide or distance > member.margin or not walls.allow(member, x, y):
            own_x, own_y = x - member.forced_x, y - member.forced_y
            move = slide_crowd_member(world, moving.entity, own_x, own_y, member.layers)
            walls.report(world, member, move)
            note_move(velocity, move)
        else:
            if x != 0.0 or y != 0.0:
                world.move_along(moving.entity, position, from_x + x, from_y + y, None)
            note_free_step(velocity, position._x - from_x, position._y - from_y)
            own, state = member.collider, motion_state(world)
            if state.solids.has_any() and own is not None and own.is_active():
                note_open_move(state, moving.memory(state), own, None)
            if walls.have_held(member):
                move = free_move(velocity._moved_x, velocity._moved_y)
                walls.report(world, member, move)
                note_move(velocity, move)
        self.constraints.set_move(member.number, position._x - from_x, position._y - from_y)
        velocity._finisher = moving

    def _pushes(self, world: CollisionWorld, last: Pushes) -> Pushes:
        """Two that glanced off each other no longer overlap, and are made a hit here."""
        constraints, keys, shapes = self.constraints, self.neighbours.keys, self.neighbours.shapes
        pushes = last.emptied(constraints.count)
        for number in range(constraints.count):
            push = constraints.push_of(number)
            if push > 0.0:
                first, second = unpacked(constraints.tags[number])
                pushes.add(keys[first], keys[second], push)
                if self._may_have_parted(number):
                    contact = nearby_contact(shapes[first].collider, shapes[second].collider, -PAD)
                    if contact is not None:
                        world.add_mover_contact(contact)
        return pushes

    def _may_have_parted(self, number: i64) -> bool:
        """Once their members have moved. A gap grows by no more than their relative motion."""
        constraints = self.constraints
        x, y = constraints.relative_move(number)
        room = constraints.room_of(number)
        if min(room, room * (1.0 / _OPENING)) - _REST_DEPTH + abs(x) + abs(y) < -PAD:
            return False
        first, second = unpacked(constraints.tags[number])
        one, other = self.neighbours.shapes[first], self.neighbours.shapes[second]
        radii = one.radius + other.radius - PAD
        are_circles = min(one.radius, other.radius) > PAD
        return not are_circles or length(one.x - other.x + x, one.y - other.y + y) >= radii


def _yields(one: MemberShape, other: MemberShape) -> bool:
    return other.member.is_solid and may_block(one.collider, other.collider, one.member.layers)
