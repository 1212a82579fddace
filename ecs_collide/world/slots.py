"""The boxes of one grid, packed into arrays by slot."""

from __future__ import annotations

from typing import Final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, u8

from ..components.spots import (
    BOTTOM,
    LEFT,
    RECORD,
    RIGHT,
    START_X,
    START_Y,
    STIRRED,
    TOP,
    Spots,
    X,
    Y,
)
from ..geometry.scalars import Bounds, length
from ..geometry.tolerances import PAD

NOWHERE: Final = -1

# More marks of a slot, beside those of Spots.
FILLED: Final = 4
# In this frame it arrived where it is without travelling; it changed in more than its place.
PATHLESS: Final = 8
REMADE: Final = 16
# The box, or the circle in it, is the whole shape, so a test needs nothing but the record.
PLAIN: Final = 32
ROUND: Final = 64


class Slots(Spots):
    def __init__(self) -> None:
        super().__init__()
        self.keys = vec[i64]()
        # Slots below `used` have been handed out at some time; `count` of them are filled.
        self.used: i64 = 0
        self.count: i64 = 0

    def place(self, slot: i64) -> tuple[float, float]:
        records, at = self.records, slot * RECORD
        return records[at + X], records[at + Y]

    def extent(self, slot: i64) -> Bounds:
        """The box, relative to its place."""
        records, at = self.records, slot * RECORD
        return records[at + LEFT], records[at + TOP], records[at + RIGHT], records[at + BOTTOM]

    def set_extent(self, slot: i64, extent: Bounds) -> None:
        records, at = self.records, slot * RECORD
        records[at + LEFT], records[at + TOP] = extent[0], extent[1]
        records[at + RIGHT], records[at + BOTTOM] = extent[2], extent[3]

    def box(self, slot: i64) -> Bounds:
        records, at = self.records, slot * RECORD
        x, y = records[at + X], records[at + Y]
        return (
            x + records[at + LEFT],
            y + records[at + TOP],
            x + records[at + RIGHT],
            y + records[at + BOTTOM],
        )

    def circle(self, slot: i64) -> tuple[float, float, float]:
        """The centre and radius of a ROUND slot."""
        records, at = self.records, slot * RECORD
        return records[at + X], records[at + Y], records[at + RIGHT]

    def start(self, slot: i64) -> tuple[float, float]:
        """Where this frame's path begins."""
        if self.has(slot, PATHLESS) or not self.has(slot, STIRRED):
            return self.place(slot)
        records, at = self.records, slot * RECORD
        return records[at + START_X], records[at + START_Y]

    def set_start(self, slot: i64, x: float, y: float) -> None:
        records, at = self.records, slot * RECORD
        records[at + START_X], records[at + START_Y] = x, y

    def has(self, slot: i64, mark: u8) -> bool:
        return self.marks[slot] & mark != 0

    def mark(self, slot: i64, mark: u8) -> None:
        self.marks[slot] = self.marks[slot] | mark

    def unmark(self, slot: i64, mark: u8) -> None:
        self.marks[slot] = self.marks[slot] & (255 - mark)

    def calm(self) -> None:
        """End a frame."""
        marks, stirred = self.marks, self.stirred
        for i in range(self.stirred_count):
            slot = i64(stirred[i])
            marks[slot] = marks[slot] & (255 - STIRRED - PATHLESS - REMADE)
        self.stirred_count = 0

    def grow(self, size: i64) -> None:
        """To an exact size: growing by doubling would leave up to half of the memory idle."""
        more = size - len(self.marks)
        self.records = extend(
            vec[float](self.records, capacity=size * RECORD), vec[float]([0.0] * (more * RECORD))
        )
        self.marks = extend(vec[u8](self.marks, capacity=size), vec[u8]([0] * more))
        self.keys = extend(vec[i64](self.keys, capacity=size), vec[i64]([0] * more))
        self.stirred = grown(self.stirred, size)
        self.adrift = grown(self.adrift, size)


def boxes_touch(one: Bounds, other: Bounds) -> bool:
    # One comparison instead of four: each would be a coin toss to the branch predictor.
    one_left, one_top, one_right, one_bottom = one
    left, top, right, bottom = other
    apart_x = max(one_left - right, left - one_right)
    apart_y = max(one_top - bottom, top - one_bottom)
    return max(apart_x, apart_y) <= PAD


def reach_of(extent: Bounds) -> float:
    """The distance from its place to the furthest corner of a box."""
    return length(max(abs(extent[0]), abs(extent[2])), max(abs(extent[1]), abs(extent[3])))


def grown(numbers: vec[i32], size: i64) -> vec[i32]:
    return extend(vec[i32](numbers, capacity=size), vec[i32]([NOWHERE] * (size - len(numbers))))
