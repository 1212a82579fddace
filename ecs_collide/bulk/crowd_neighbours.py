"""Which shapes of a crowd could touch within a step, and how they lie to each other."""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, mypyc_attr

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.candidates import PairCallback, packed, unpacked
from ..broadphase.find_pairs import PairFinder
from ..broadphase.hash_grid import Entry, HashGrid
from ..colliders.collider import Collider
from ..forms.form import Disc, Form
from ..geometry.clipping import touch_point
from ..geometry.convex import SENSOR, Convex
from ..geometry.scalars import length
from ..geometry.signed_distance import separation
from ..geometry.tolerances import INFINITY, NOISE, PAD
from ..geometry.trig import cos_sin
from ..narrowphase.piece_pairs import PairSearch

_GOLDEN_ANGLE: Final = 137.50776405003785
_SPIRAL_LENGTH: Final = 4096


@final
@mypyc_attr(acyclic=True)
class Member:
    """One entity of a crowd, during a step."""

    def __init__(self) -> None:
        # The motion that the solver has arrived at. It starts as the wish.
        self.move_x = self.move_y = 0.0
        self.weight = 1.0
        self.layers: i64 = 0
        # If its only shapes are sensors, it gives way and is not given way to.
        self.is_solid = True
        # The longest side of its shapes' boxes, and how far round itself it looks.
        self.size = self.margin = 0.0
        self.is_near_wall = False
        # Its range in the solver's walls.
        self.first_wall: i64 = 0
        self.end_wall: i64 = 0


@final
class MemberShape(Entry):
    """One collider of a Member."""

    def __init__(self, member: Member, collider: Collider) -> None:
        super().__init__()
        self.member = member
        self.collider = collider
        # Its place or, for a circle, its centre. Anything else has a radius of 0.
        self.x = self.y = self.radius = 0.0


@final
class Neighbours(PairCallback):
    """Has a broad phase of its own, as its boxes are wider than the world's by a step."""

    def __init__(self) -> None:
        super().__init__()
        self.broad_phase: Final = BroadPhase(None)
        self.pair_finder: Final = PairFinder()
        # In order of key. They are reused from step to step.
        self.shapes: list[MemberShape] = []
        self.count: i64 = 0
        # Two places in `shapes` to a number, the lower one in the high half.
        self.found = vec[i64]()
        self.found_count: i64 = 0

    def add(self, member: Member, collider: Collider) -> None:
        if self.count == len(self.shapes):
            self.shapes.append(MemberShape(member, collider))
        shape = self.shapes[self.count]
        shape.member, shape.collider = member, collider
        x, y = collider.place()
        form, margin = collider.form, member.margin
        shape.x, shape.y, shape.radius = x, y, 0.0
        if isinstance(form, Disc):
            shape.x, shape.y, shape.radius = x + form.x, y + form.y, form.radius
        size = max(form.right - form.left, form.bottom - form.top) + 2.0 * margin
        rules = collider.shape._layer, collider.shape._collides_with, i64(0)
        grid = self.broad_phase.insert(shape, self.count, rules, size, None)
        extent = form.left - margin, form.top - margin, form.right + margin, form.bottom + margin
        grid.put(i64(shape.proxy), x, y, extent)
        self.count += 1

    def pairs(self) -> vec[i64]:
        """Of the shapes that have been added since the last call, in order, some of them twice."""
        while len(self.shapes) > self.count:
            self.broad_phase.remove(self.shapes.pop())
        self.broad_phase.rebuild_if_needed()
        self.found_count = 0
        self.pair_finder.find_pairs(self.broad_phase, self)
        for grid in self.broad_phase.grids():
            grid.end_frame()
        self.count = 0
        return _sorted_pairs(self.found, self.found_count, len(self.shapes))

    def on_candidates(
        self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64
    ) -> None:
        if self.found_count + count > len(self.found):
            self.found = extend(self.found, vec[i64]([0] * (self.found_count + count)))
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            one, two = grid.keys[proxy], other_grid.keys[other]
            self.found[self.found_count + i] = packed(min(one, two), max(one, two))
        self.found_count += count


def _sorted_pairs(pairs: vec[i64], count: i64, shape_count: i64) -> vec[i64]:
    """A counting sort by the second shape, and then a stable one by the first."""
    return _counting_sort(_counting_sort(pairs, count, 0, shape_count), count, 32, shape_count)


def _counting_sort(items: vec[i64], count: i64, shift: i64, limit: i64) -> vec[i64]:
    starts = vec[i32]([0] * (limit + 1))
    for i in range(count):
        starts[((items[i] >> shift) & 0xFFFFFFFF) + 1] += 1
    for value in range(limit):
        starts[value + 1] += starts[value]
    ordered = vec[i64]([0] * count)
    for i in range(count):
        value = (items[i] >> shift) & 0xFFFFFFFF
        ordered[i64(starts[value])] = items[i]
        starts[value] += 1
    return ordered


def gap_and_normal(a: MemberShape, b: MemberShape, reach: float) -> tuple[float, float, float]:
    """The gap, negative in an overlap, and the normal out of `b`. Past `reach`, any larger gap."""
    x, y = a.x - b.x, a.y - b.y
    if a.radius > 0.0 and b.radius > 0.0:
        radii = a.radius + b.radius
        if x * x + y * y > (radii + reach) * (radii + reach):
            return INFINITY, 0.0, 0.0
        distance = length(x, y)
        if distance > NOISE:
            return distance - radii, x / distance, y / distance
        x, y = _fan_out(a.collider.entity(), b.collider.entity())
        return -radii, x, y
    closest = ClosestPieces(a.collider, b.collider, reach)
    if abs(x) + abs(y) <= NOISE and closest.gap < 0.0:
        x, y = _fan_out(a.collider.entity(), b.collider.entity())
        return closest.gap, x, y
    return closest.gap, closest.normal_x, closest.normal_y


def are_overlapping_circles(a: MemberShape, b: MemberShape) -> bool:
    """Once their members have moved."""
    x = (a.x + a.member.move_x) - (b.x + b.member.move_x)
    y = (a.y + a.member.move_y) - (b.y + b.member.move_y)
    radii = a.radius + b.radius - PAD
    return a.radius > PAD and b.radius > PAD and x * x + y * y < radii * radii


def _fan_out(entity: i64, other: i64) -> tuple[float, float]:
    """A normal for two on one spot. Each has a seat in a sunflower spiral, so all can agree."""
    x, y = _seat(entity)
    other_x, other_y = _seat(other)
    size = length(x - other_x, y - other_y)
    return ((x - other_x) / size, (y - other_y) / size) if size > 0.0 else (1.0, 0.0)


def _seat(entity: i64) -> tuple[float, float]:
    number = float(entity % _SPIRAL_LENGTH)
    cos, sin = cos_sin(number * _GOLDEN_ANGLE)
    return cos * math.sqrt(number), sin * math.sqrt(number)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class ClosestPieces(PairSearch):
    """The two pieces with the least gap, if within `reach`. The point is relative to `b`."""

    def __init__(self, a: Collider, b: Collider, reach: float) -> None:
        super().__init__()
        self.x, self.y = a.x - b.x, a.y - b.y
        self.positions = (self.x - reach, self.y - reach, self.x + reach, self.y + reach)
        self.skipped_moving_flags = _sensors_beside_solids(a.form)
        self.skipped_flags = _sensors_beside_solids(b.form)
        self.gap = INFINITY
        self.normal_x = self.normal_y = self.point_x = self.point_y = 0.0
        self.search(a.form, b.form, 0.0, 0.0)

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        gap, normal_x, normal_y = separation(difference, self.x, self.y)
        if gap < self.gap:
            self.gap, self.normal_x, self.normal_y = gap, normal_x, normal_y
            self.point_x, self.point_y = touch_point(
                self.moving, self.x, self.y, fixed, normal_x, normal_y, fixed.radius
            )


def _sensors_beside_solids(form: Form) -> i64:
    """The flags of the pieces to leave out: sensors count only in a form that has nothing else."""
    return SENSOR if form.any_flags() & SENSOR and form.filtered(False) is not None else 0
