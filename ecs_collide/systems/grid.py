"""A uniform grid of the bodies' bounding circles, hashed and counting-sorted anew for each step.

The cells of a row are consecutive, so a search reads a few runs of one array.
"""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from ..broadphase.layers import layers_agree
from ..geometry.scalars import clamp
from ..geometry.tolerances import FAR, NOISE
from .body_shapes import BodyShape

# The numbers of a slot: its centre, its reach, and the core that only a heap gets into.
_SLOT: Final = 4
_Y: Final = 1
_REACH: Final = 2
_CORE: Final = 3
_CORE_SHARE: Final = 0.75
# The more of a run's circles are in a heap with one, the fewer it takes. A few will part them.
_MOST_HEAPED: Final = 16


@final
class Grid:
    """A pair is the lower of two shapes' numbers << 32 | the higher. It may be found twice."""

    def __init__(self, shapes: vec[BodyShape]) -> None:
        count, buckets = len(shapes), i64(16)
        while buckets < count:
            buckets *= 2
        self.shapes, self.buckets = shapes, buckets
        self.row_length: Final = i64(math.sqrt(float(buckets))) | 1
        # The circles in order of their buckets, which shape each is, and where each bucket starts.
        self.slots: Final = vec[float]([0.0] * (count * _SLOT))
        self.numbers: Final = vec[i64]([0] * count)
        self.starts: Final = vec[i64]([0] * (buckets + 2))
        self.found, self.found_count = vec[i64]([0] * (4 * count)), i64(0)
        self.largest = self.usual = self.cells_per_pixel = 0.0
        self.has_one_rule = False

    def _cell(self, offset: float) -> i64:
        return i64(clamp(offset * self.cells_per_pixel, -FAR, FAR))

    def _bucket(self, column: i64, row: i64) -> i64:
        return (row * self.row_length + column) & (self.buckets - 1)

    def _sort(self, sample: BodyShape) -> None:
        shapes, slots, numbers, starts = self.shapes, self.slots, self.numbers, self.starts
        total = usual = 0.0
        for shape in shapes:
            total, self.largest = total + shape.reach, max(self.largest, shape.reach)
            self.has_one_rule = self.has_one_rule and shape.rules == sample.rules
        # The cells suit all that are not far above the mean.
        limit = 1.5 * total / float(len(shapes))
        for shape in shapes:
            usual = max(usual, shape.reach if shape.reach <= limit else 0.0)
        self.usual, self.cells_per_pixel = usual, 0.5 / clamp(usual, NOISE, FAR)
        for shape in shapes:
            shape.slot = self._bucket(self._cell(shape.x), self._cell(shape.y))
            starts[index(shape.slot, 1) + 2] += 1
        for bucket in range(self.buckets):
            starts[bucket + 2] += starts[bucket + 1]
        for number in range(len(shapes)):
            shape = shapes[number]
            bucket = index(shape.slot, 1)
            slot, at = index(starts[bucket + 1], 1), index(starts[bucket + 1], _SLOT)
            starts[bucket + 1], numbers[slot], shape.slot = slot + 1, number, slot
            slots[at + _CORE], slots[at + _REACH] = shape.radius * _CORE_SHARE, shape.reach
            slots[at + _Y], slots[at] = shape.y, shape.x

    def all_pairs(self) -> vec[i64]:
        """In order. Usual circles look only ahead, and a larger one finds all that are smaller.

        If most ignore their like, they may be heaped without limit. Then only the others look.
        """
        count, starts = len(self.shapes), self.starts
        if count == 0:
            return vec[i64]()
        sample = self.shapes[count >> 1]
        all_look = self.has_one_rule = _may_pair(sample, sample)
        self._sort(sample)
        for bucket in range(self.buckets if all_look else 0):
            below = self._bucket(bucket - 1, 1)
            for slot in range(starts[bucket], starts[bucket + 1]):
                self._scan(slot, slot + 1, bucket + 2)
                self._scan(slot, starts[below], below + 3)
        for shape in self.shapes:
            if shape.reach > self.usual if all_look else shape.rules != sample.rules:
                self._search(shape, shape.reach if all_look else self.largest)
        return _sorted_by(_sorted_by(self.found[: self.found_count], 0, count), 32, count)

    def pairs_of(self, shape: BodyShape) -> vec[i64]:
        """After `all_pairs`, for a shape with a new reach. It also pairs with itself."""
        self.slots[index(shape.slot, _SLOT) + _REACH] = shape.reach
        self.found_count, self.largest = 0, max(self.largest, shape.reach)
        self._search(shape, self.largest)
        return self.found[: self.found_count]

    def _search(self, shape: BodyShape, other_reach: float) -> None:
        x, y, window = shape.x, shape.y, shape.reach + other_reach
        column, first_row = self._cell(x - window), self._cell(y - window)
        columns, rows = self._cell(x + window) + 1 - column, self._cell(y + window) + 1 - first_row
        if float(columns) * float(rows) > float(self.buckets):
            columns, rows = self.buckets, 1
        for row in range(first_row, first_row + rows):
            bucket = self._bucket(column, row)
            self._scan(shape.slot, self.starts[bucket], bucket + columns)

    def _scan(self, slot: i64, first: i64, end_bucket: i64) -> None:
        """A run of slots, which may wrap round."""
        end, before = self.starts[index(min(end_bucket, self.buckets), 1)], self.found_count
        if before + (end - first) > len(self.found):
            self.found = extend(self.found, vec[i64]([0] * (before + end - first)))
        slots, numbers, found, own = self.slots, self.numbers, self.found, index(slot, _SLOT)
        core, reach, y, x = slots[own + _CORE], slots[own + _REACH], slots[own + _Y], slots[own]
        number, count, heaped = numbers[index(slot, 1)], before, i64(0)
        while first < end and heaped * (count - before) <= _MOST_HEAPED:
            at, other = index(first, _SLOT), numbers[index(first, 1)]
            cores, reaches = core + slots[at + _CORE], reach + slots[at + _REACH]
            dy, dx = slots[at + _Y] - y, slots[at] - x
            # Each is written, and kept only if it counts: a branch would be a coin toss.
            counts = i64(dx * dx + dy * dy <= reaches * reaches)
            if not self.has_one_rule and counts:
                counts = i64(_may_pair(self.shapes[number], self.shapes[other]))
            heaped += counts & i64(dx * dx + dy * dy < cores * cores)
            found[index(count, 1)] = min(number, other) << 32 | max(number, other)
            count, first = count + counts, first + 1
        self.found_count = count
        if end_bucket > self.buckets:
            self._scan(slot, 0, end_bucket - self.buckets)


def _may_pair(one: BodyShape, two: BodyShape) -> bool:
    is_kin = one.rules[2] != 0 and one.rules[2] == two.rules[2]
    return layers_agree(one.rules[0], one.rules[1], two.rules[0], two.rules[1]) and not is_kin


def _sorted_by(pairs: vec[i64], shift: i64, count: i64) -> vec[i64]:
    """One pass of a radix sort: by one half of each pair, which is below `count`."""
    starts, ordered = vec[i64]([0] * (count + 1)), vec[i64]([0] * len(pairs))
    for pair in pairs:
        starts[index(pair >> shift, 1) + 1] += 1
    for number in range(count):
        starts[number + 1] += starts[number]
    for pair in pairs:
        ordered[index(starts[index(pair >> shift, 1)], 1)] = pair
        starts[index(pair >> shift, 1)] += 1
    return ordered


def index(number: i64, size: i64) -> i64:
    """Where a record begins, by the low half of a number. The compiler sees it is not negative."""
    return (number & 0xFFFFFFFF) * size


def shapes_of(shapes: vec[BodyShape], pair: i64) -> tuple[BodyShape, BodyShape]:
    return shapes[index(pair >> 32, 1)], shapes[index(pair, 1)]
