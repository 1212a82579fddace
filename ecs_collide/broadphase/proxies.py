"""Proxies: the bounding boxes of one grid, packed into arrays.

A proxy is an index into these arrays. A Position writes its moves straight into them, so that a
frame runs through a few arrays instead of visiting ten thousand objects.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64, u8

from ..geometry.scalars import Bounds
from ..geometry.tolerances import PAD

NO_PROXY: Final = -1
NO_KIN: Final = 0
# Masking an index shows the C compiler that it is not negative, which spares a branch at each use.
INDEX: Final = 0x7FFFFFFF

# A record is eight numbers, which fill a cache line: the proxy's place in the world, its extent
# (the box, relative to that place), and its place before its first move of the frame.
RECORD: Final = 8
X: Final = 0
Y: Final = 1
LEFT: Final = 2
TOP: Final = 3
RIGHT: Final = 4
BOTTOM: Final = 5
START_X: Final = 6
START_Y: Final = 7

# It is in the move buffer: it has moved or changed since the last frame.
MOVED: Final = 1
# It is in the stale buffer: it has moved since it was last hashed under a cell.
STALE: Final = 2
# It stands for an entry. Without this flag it is free, but may still be in either buffer.
IN_USE: Final = 4
# In this frame it came to its place without travelling, so there is no path to sweep.
NO_SWEEP: Final = 8
# In this frame it changed in more than its place.
RESHAPED: Final = 16
# The shape is the box itself or, with IS_CIRCLE, the circle in it. The record is enough for a test.
IS_PRIMITIVE: Final = 32
IS_CIRCLE: Final = 64
# Its last move ended clear of all static entries, as they lay then. Any other move clears this.
IS_CLEAR: Final = 128


class Proxies:
    def __init__(self) -> None:
        self.records = vec[float]()
        self.flags = vec[u8]()
        # A number of the caller's for each proxy in use. Those of free proxies chain them.
        self.keys = vec[i64]()
        self.first_free: i64 = NO_PROXY
        # Proxies of one kin never pair with one another, whatever their layers.
        self.kins = vec[i64]()
        self.moved = vec[i32]()
        self.moved_count: i64 = 0
        self.stale = vec[i32]()
        self.stale_count: i64 = 0
        # Proxies below `used` have been handed out at some time; `count` of them are in use.
        self.used: i64 = 0
        self.count: i64 = 0

    def allocate(self) -> i64:
        if self.first_free == NO_PROXY:
            self._grow()
        proxy = self.first_free
        self.first_free = self.keys[proxy]
        self.set_flags(proxy, IN_USE)
        self.count += 1
        return proxy

    def _grow(self) -> None:
        if self.used * RECORD == len(self.records):
            # To an exact size: growing by doubling would leave up to half of the memory idle.
            more = vec[float]([0.0] * (((self.used >> 3) + 1) * RECORD))
            room = vec[float](capacity=len(self.records) + len(more))
            self.records = extend(extend(room, self.records), more)
        self.flags, self.kins = append(self.flags, 0), append(self.kins, NO_KIN)
        self.moved, self.stale = append(self.moved, 0), append(self.stale, 0)
        self.keys, self.first_free = append(self.keys, NO_PROXY), self.used
        self.used += 1

    def free(self, proxy: i64) -> None:
        if not self.has(proxy, STALE):
            self.stale[self.stale_count] = i32(proxy)
            self.stale_count += 1
        # It stays in the two buffers, and these flags stop it being added to them twice.
        self.flags[proxy] = self.flags[proxy] & MOVED | STALE
        self.keys[proxy], self.first_free = self.first_free, proxy
        self.count -= 1

    def place(self, proxy: i64) -> tuple[float, float]:
        return place_in(self.records, proxy)

    def extent(self, proxy: i64) -> Bounds:
        return extent_in(self.records, proxy)

    def set_extent(self, proxy: i64, extent: Bounds) -> None:
        records, at = self.records, proxy * RECORD
        records[at + LEFT], records[at + TOP], records[at + RIGHT], records[at + BOTTOM] = extent

    def box(self, proxy: i64) -> Bounds:
        """In the world."""
        return box_in(self.records, proxy)

    def start(self, proxy: i64) -> tuple[float, float]:
        """Where this frame's path begins."""
        if self.flags[proxy] & (MOVED | NO_SWEEP) != MOVED:
            return self.place(proxy)
        at = (proxy & INDEX) * RECORD
        return self.records[at + START_X], self.records[at + START_Y]

    def set_start(self, proxy: i64, x: float, y: float) -> None:
        records, at = self.records, proxy * RECORD
        records[at + START_X], records[at + START_Y] = x, y

    def has(self, proxy: i64, flag: u8) -> bool:
        return self.flags[proxy] & flag != 0

    def set_flags(self, proxy: i64, flags: u8) -> None:
        self.flags[proxy] = self.flags[proxy] | flags

    def clear_flags(self, proxy: i64, flags: u8) -> None:
        self.flags[proxy] = self.flags[proxy] & (255 - flags)

    def touch(self, proxy: i64, flags: u8) -> None:
        """Put a proxy in the move buffer where it is, so that its pairs are found anew."""
        if not self.has(proxy, MOVED):
            x, y = self.place(proxy)
            move_proxy(self, proxy, x, y)
        self.clear_flags(proxy, IS_CLEAR)
        self.set_flags(proxy, flags)

    def end_frame(self) -> None:
        flags, moved = self.flags, self.moved
        for i in range(self.moved_count):
            proxy = i64(moved[i]) & INDEX
            flags[proxy] = flags[proxy] & (255 - MOVED - NO_SWEEP - RESHAPED - IS_CLEAR)
        self.moved_count = 0


def place_in(records: vec[float], proxy: i64) -> tuple[float, float]:
    at = (proxy & INDEX) * RECORD
    return records[at + X], records[at + Y]


def extent_in(records: vec[float], proxy: i64) -> Bounds:
    at = (proxy & INDEX) * RECORD
    return records[at + LEFT], records[at + TOP], records[at + RIGHT], records[at + BOTTOM]


def box_in(records: vec[float], proxy: i64) -> Bounds:
    at = (proxy & INDEX) * RECORD
    x, y = records[at + X], records[at + Y]
    left, right = x + records[at + LEFT], x + records[at + RIGHT]
    return left, y + records[at + TOP], right, y + records[at + BOTTOM]


def move_proxy(proxies: Proxies, proxy: i64, x: float, y: float) -> None:
    """Only takes note. Hashing waits until a search needs it."""
    proxy &= INDEX
    records, flags, at = proxies.records, proxies.flags, proxy * RECORD
    marks = flags[proxy]
    if not marks & MOVED:
        records[at + START_X], records[at + START_Y] = records[at + X], records[at + Y]
        proxies.moved[proxies.moved_count & INDEX] = i32(proxy)
        proxies.moved_count += 1
    if not marks & STALE:
        proxies.stale[proxies.stale_count & INDEX] = i32(proxy)
        proxies.stale_count += 1
    flags[proxy] = marks & (255 - IS_CLEAR) | (MOVED | STALE)
    records[at + X], records[at + Y] = x, y


def boxes_touch(one: Bounds, other: Bounds) -> bool:
    # One comparison instead of four: each would be a coin toss to the branch predictor.
    one_left, one_top, one_right, one_bottom = one
    left, top, right, bottom = other
    apart_x = max(one_left - right, left - one_right)
    apart_y = max(one_top - bottom, top - one_bottom)
    return max(apart_x, apart_y) <= PAD
