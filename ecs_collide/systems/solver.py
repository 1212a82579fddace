"""What crowds and balls share: sequential impulses on the motions of bodies, on flat arrays.

Each pair that could touch may close its gap, and must open some of any overlap. Walls join the
solve as planes. The solver only proposes moves, which `Walls.move` then makes.
"""

from __future__ import annotations

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..colliders.keys import entity_of
from ..contacts.contact_log import ContactLog
from ..geometry.ray import miss
from ..geometry.scalars import length
from ..geometry.tolerances import INFINITY, PAD
from ..motion.move_result import Move
from ..motion.velocity import MoveFinisher
from ..world import CollisionWorld
from .body_shapes import REST_DEPTH, SQUEEZED, BodyShape, log_nearby, separation_of, share_by_weight
from .grid import Grid, index, shapes_of
from .walls import Wall

# The numbers of one constraint. Two bodies may close in along a normal by no more than ROOM.
# SHARE is the part of a push that moves the first of them, and PUSH the total, which never pulls.
CONSTRAINT: Final = 6
NORMAL_X: Final = 0
NORMAL_Y: Final = 1
ROOM: Final = 2
SHARE: Final = 3
PUSH: Final = 4
SEPARATION: Final = 5

# How far an overlap can throw a body, as a share of its size.
_THROW: Final = 0.25
_ROUNDS: Final = 8


@final
class Impulses(MoveFinisher):
    """How hard some bodies pressed on one another in the last step, in order of their two keys.

    They start the next solve, and tell a Move which bodies it met.
    """

    def __init__(self, world: CollisionWorld) -> None:
        self.world: CollisionWorld | None = world
        self.keys, self.amounts = vec[i64](), vec[float]()
        self.by_entity: dict[int, list[tuple[int, int]]] | None = None

    def replace(self, keys: vec[i64], amounts: vec[float]) -> None:
        self.keys, self.amounts, self.by_entity = keys, amounts, None

    def rows(self) -> list[tuple[int, int, float]]:
        """Those that pushed."""
        keys, pushes = self.keys, self.amounts
        return [(keys[2 * i], keys[2 * i + 1], pushes[i]) for i in range(len(pushes)) if pushes[i]]

    def load(self, rows: list[Any]) -> None:
        rows.sort()
        keys = vec[i64]([row[column] for row in rows for column in range(2)])
        self.replace(keys, vec[float]([row[2] for row in rows]))

    def finish(self, entity: i64, move: Move) -> None:
        world, by_entity = self.world, self.by_entity
        if by_entity is None:
            by_entity = self.by_entity = {}
            for a, b, _ in self.rows():
                by_entity.setdefault(entity_of(a), []).append((a, b))
                by_entity.setdefault(entity_of(b), []).append((b, a))
        for own_key, other_key in by_entity.get(entity, []):
            own, other = world and world.collider(own_key), world and world.collider(other_key)
            is_known = any(met.other is other and met.mover is own for met in move._contacts)
            if own is not None and other is not None and not is_known:
                log = ContactLog(1)
                log_nearby(log, own, other, -INFINITY)
                move._contacts += log.mover_contacts()


@final
class Solver:
    """Projected Gauss-Seidel, for one step."""

    def __init__(self, body_count: i64) -> None:
        self.shapes = vec[BodyShape]()
        # x and y of the motion that each body has arrived at, and the longest that any began with.
        self.moves: Final = vec[float]([0.0] * (2 * body_count))
        self.fastest = 0.0
        # For each constraint: its two shapes, its two bodies likewise, and the keys of the shapes.
        self.pairs = self.bodies = self.keys = vec[i64]()
        self.records, self.count = vec[float](), i64(0)

    def set_move(self, body: i64, x: float, y: float) -> None:
        moves = self.moves
        moves[index(body, 2) + 1], moves[index(body, 2)] = y, x

    def link(self, shapes: vec[BodyShape], cached: Impulses) -> None:
        """Constrain the pairs that could touch, with their shares by weight and no room yet."""
        self.shapes, count, last = shapes, i64(0), i64(-1)
        pairs = self.pairs = Grid(shapes).all_pairs()
        bodies = self.bodies = vec[i64]([0] * len(pairs))
        keys = self.keys = vec[i64]([0] * (2 * len(pairs)))
        records = self.records = vec[float]([0.0] * (CONSTRAINT * len(pairs)))
        for pair in pairs:
            one, two = shapes_of(shapes, pair)
            share, last = -1.0 if pair == last else share_by_weight(one, two), pair
            gap, normal_x, normal_y = separation_of(one, two) if share >= 0.0 else miss()
            if gap >= one.margin + two.margin:
                continue
            if gap < -SQUEEZED * min(one.radius, two.radius):
                one.squeeze, two.squeeze = max(one.squeeze, -gap), max(two.squeeze, -gap)
            at = index(count, CONSTRAINT)
            records[at + SEPARATION], records[at + SHARE] = gap + REST_DEPTH, share
            records[at + NORMAL_X], records[at + NORMAL_Y] = normal_x, normal_y
            keys[index(count, 2) + 1], keys[index(count, 2)] = two.key, one.key
            pairs[index(count, 1)], bodies[index(count, 1)] = pair, one.number << 32 | two.number
            count += 1
        self.count = count
        # The cached impulses come by a merge, as both lists are in order.
        old_keys, amounts, number, old = cached.keys, cached.amounts, i64(0), i64(0)
        while number < count and old < len(amounts):
            at, old_at = index(number, 2), index(old, 2)
            ahead = (keys[at] - old_keys[old_at]) or (keys[at + 1] - old_keys[old_at + 1])
            if ahead == 0:
                records[index(number, CONSTRAINT) + PUSH] = amounts[index(old, 1)]
            number, old = number + i64(ahead <= 0), old + i64(ahead >= 0)

    def cache(self, impulses: Impulses) -> None:
        pushes = vec[float]([self.records[index(n, CONSTRAINT) + PUSH] for n in range(self.count)])
        impulses.replace(self.keys, pushes)

    def warm_start(self, share: float) -> None:
        """Apply a share of the cached impulses."""
        moves, records, bodies = self.moves, self.records, self.bodies
        for number in range(self.count):
            at, pair = index(number, CONSTRAINT), bodies[number]
            push = records[at + PUSH] = records[at + PUSH] * share
            normal_x, normal_y = records[at + NORMAL_X], records[at + NORMAL_Y]
            own, a, b = push * records[at + SHARE], index(pair >> 32, 2), index(pair, 2)
            moves[a], moves[a + 1] = moves[a] + normal_x * own, moves[a + 1] + normal_y * own
            moves[b] -= normal_x * (push - own)
            moves[b + 1] -= normal_y * (push - own)

    def solve(self, order: vec[i64], walls: list[Wall]) -> None:
        """`order` is that of the constraints. Walls have the first word and the last."""
        self._relax_walls(walls)
        for _ in range(_ROUNDS):
            self._relax(order)
            self._relax_walls(walls)

    def _relax(self, order: vec[i64]) -> None:
        moves, records, bodies = self.moves, self.records, self.bodies
        for number in order:
            at, pair = index(number, CONSTRAINT), bodies[index(number, 1)]
            a, b = index(pair >> 32, 2), index(pair, 2)
            pushed, share, room = records[at + PUSH], records[at + SHARE], records[at + ROOM]
            normal_y, normal_x = records[at + NORMAL_Y], records[at + NORMAL_X]
            y, x, other_y, other_x = moves[a + 1], moves[a], moves[b + 1], moves[b]
            push = max((other_x - x) * normal_x + (other_y - y) * normal_y - room, -pushed)
            own, other = push * share, push * (1.0 - share)
            records[at + PUSH] = pushed + push
            moves[a], moves[a + 1] = x + normal_x * own, y + normal_y * own
            moves[b], moves[b + 1] = other_x - normal_x * other, other_y - normal_y * other

    def _relax_walls(self, walls: list[Wall]) -> None:
        moves = self.moves
        for wall in walls:
            at = index(wall.body, 2)
            push = max(wall.excess(moves[at], moves[at + 1]), -wall.push)
            wall.push += push
            moves[at] += wall.normal_x * push
            moves[at + 1] += wall.normal_y * push

    def move_of(self, body: i64, size: float) -> tuple[float, float]:
        x, y = self.moves[index(body, 2)], self.moves[index(body, 2) + 1]
        most = self.fastest + _THROW * size
        scale = 1.0 if length(x, y) <= most else most / length(x, y)
        return x * scale, y * scale

    def report_glances(self, world: CollisionWorld) -> None:
        """Given the moves as made: a pair that glanced apart has no overlap, so give it a hit."""
        shapes, records, moves, bodies = self.shapes, self.records, self.moves, self.bodies
        for number in range(self.count):
            at, pair = index(number, CONSTRAINT), bodies[number]
            a, b = index(pair >> 32, 2), index(pair, 2)
            x, y = moves[a] - moves[b], moves[a + 1] - moves[b + 1]
            # A gap grows by no more than the relative motion.
            most = records[at + SEPARATION] - REST_DEPTH + abs(x) + abs(y)
            if min(most + PAD, records[at + PUSH]) <= 0.0:
                continue
            one, two = shapes_of(shapes, self.pairs[number])
            x, y, touching = x + one.x - two.x, y + one.y - two.y, one.radius + two.radius - PAD
            if not (one.is_round and two.is_round and length(x, y) < touching):
                log_nearby(world.contact_log(), one.collider, two.collider, -PAD)
