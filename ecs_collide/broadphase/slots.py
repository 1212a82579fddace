"""The boxes of one grid, packed into arrays by slot."""

from __future__ import annotations

from typing import Final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64, u8

from ..geometry.scalars import Bounds, length
from ..geometry.tolerances import PAD
from .proxies import (
    BOTTOM,
    LEFT,
    MOVED,
    RECORD,
    RIGHT,
    START_X,
    START_Y,
    TOP,
    Spots,
    X,
    Y,
)

NOWHERE: Final = -1

# More marks of a slot, beside those of Spots.
IN_USE: Final = 4
# In this frame it arrived where it is without travelling; it changed in more than its place.
NO_SWEEP: Final = 8
RESHAPED: Final = 16
# The box, or the circle in it, is the whole shape, so a test needs nothing but the record.
IS_PRIMITIVE: Final = 32
IS_CIRCLE: Final = 64


class Slots(Spots):
    def __init__(self) -> None:
        super().__init__()
        self.keys = vec[i64]()
        # Slots below `used` have been handed out at some time; `count` of them are filled.
        self.used: i64 = 0
        self.count: i64 = 0

    def place(self, proxy: i64) -> tuple[float, float]:
        records, at = self.records, proxy * RECORD
        return records[at + X], records[at + Y]

    def extent(self, proxy: i64) -> Bounds:
        """The box, relative to its place."""
        records, at = self.records, proxy * RECORD
        return records[at + LEFT], records[at + TOP], records[at + RIGHT], records[at + BOTTOM]

    def set_extent(self, proxy: i64, extent: Bounds) -> None:
        records, at = self.records, proxy * RECORD
        records[at + LEFT], records[at + TOP] = extent[0], extent[1]
        records[at + RIGHT], records[at + BOTTOM] = extent[2], extent[3]

    def box(self, proxy: i64) -> Bounds:
        records, at = self.records, proxy * RECORD
        x, y = records[at + X], records[at + Y]
        return (
            x + records[at + LEFT],
            y + records[at + TOP],
            x + records[at + RIGHT],
            y + records[at + BOTTOM],
        )

    def circle(self, proxy: i64) -> tuple[float, float, float]:
        """The centre and radius of a ROUND slot."""
        records, at = self.records, proxy * RECORD
        return records[at + X], records[at + Y], records[at + RIGHT]

    def start(self, proxy: i64) -> tuple[float, float]:
        """Where this frame's path begins."""
        if self.has(proxy, NO_SWEEP) or not self.has(proxy, MOVED):
            return self.place(proxy)
        records, at = self.records, proxy * RECORD
        return records[at + START_X], records[at + START_Y]

    def set_start(self, proxy: i64, x: float, y: float) -> None:
        records, at = self.records, proxy * RECORD
        records[at + START_X], records[at + START_Y] = x, y

    def has(self, proxy: i64, mark: u8) -> bool:
        return self.marks[proxy] & mark != 0

    def mark(self, proxy: i64, mark: u8) -> None:
        self.marks[proxy] = self.marks[proxy] | mark

    def unmark(self, proxy: i64, mark: u8) -> None:
        self.marks[proxy] = self.marks[proxy] & (255 - mark)

    def clear_moved(self) -> None:
        """End a frame."""
        marks, moved = self.marks, self.moved
        for i in range(self.moved_count):
            proxy = i64(moved[i])
            marks[proxy] = marks[proxy] & (255 - MOVED - NO_SWEEP - RESHAPED)
        self.moved_count = 0

    def grow(self, size: i64) -> None:
        """To an exact size: growing by doubling would leave up to half of the memory idle."""
        more = size - len(self.marks)
        self.records = extend(
            vec[float](self.records, capacity=size * RECORD), vec[float]([0.0] * (more * RECORD))
        )
        self.marks = extend(vec[u8](self.marks, capacity=size), vec[u8]([0] * more))
        self.keys = extend(vec[i64](self.keys, capacity=size), vec[i64]([0] * more))
        self.moved = grown(self.moved, size)
        self.unhashed = grown(self.unhashed, size)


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
