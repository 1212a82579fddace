"""The chains of a spatial hash, and a way to follow many of them at once.

Here a box is in whole *fine units*, of which a cell has 32 each way. Its four sides are packed into
one number, so that one subtraction compares two boxes (SWAR).
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from ..geometry.scalars import Bounds
from ..geometry.tolerances import PAD
from .proxies import IN_USE, INDEX, NO_KIN, NO_PROXY, Proxies, box_in

_FINE_BITS: Final = 5
# A cell's hash counts in 2**-32 buckets. A column is a little over a bucket, which keeps a row
# together in memory, and a row is the golden ratio of the table (Knuth).
_COLUMN_STEP: Final = 0x10C6EF373
_GOLDEN: Final = 0x9E3779B9
# The sign of each field. It is right for boxes that are fewer cells apart than this.
_SIGNS: Final = 0x4000400040004000
_MOST_CELLS: Final = 500


def _fine(box: Bounds, scale: float) -> tuple[i64, i64, i64, i64]:
    """Rounding towards zero is enough: units need only be in order, not all of one size."""
    right, bottom = box[2] + PAD, box[3] + PAD
    return i64(box[0] * scale), i64(box[1] * scale), i64(right * scale), i64(bottom * scale)


def _bucket(column: i64, row: i64, size: i64) -> i64:
    return (column * _COLUMN_STEP + row * (size * _GOLDEN)) >> 32 & ((size - 1) & INDEX)


def _fields(first: i64, second: i64, third: i64, fourth: i64) -> i64:
    return (first + (second << 16) - (third << 32) - (fourth << 48)) & 0x7FFFFFFFFFFFFFFF


@final
class Chains:
    """A box is linked once, under the cell of its top-left corner."""

    def __init__(self, cell_size: float) -> None:
        self.scale: Final = float(1 << _FINE_BITS) / cell_size
        self.heads = vec[i32]()
        # For each proxy: its box, its bucket and its neighbours. `previouses` is shifted by one, so
        # that linking to an empty chain needs no branch.
        self.boxes = vec[i64]()
        self.buckets = self.nexts = self.previouses = vec[i32]()
        # Searches look back by the size of the largest box.
        self.width: i64 = 0
        self.height: i64 = 0
        # A heap of kin makes long runs, which are jumped over as in a skip list. For each proxy:
        # a later one of its run, and when it was last linked or unlinked. Empty without kin.
        self.jumps = self.linked_at = vec[i64]()
        self.clock: i64 = 0

    def clear(self, used: i64, has_kin: bool) -> None:
        if len(self.boxes) < used or has_kin != (len(self.jumps) > 0):
            size = used + (used >> 2) + 8
            self.boxes, self.buckets = vec[i64]([0] * size), vec[i32]([NO_PROXY] * size)
            self.nexts, self.previouses = vec[i32]([0] * size), vec[i32]([0] * (size + 1))
            self.jumps = vec[i64]([0] * (size * i64(has_kin)))
            self.linked_at = self.jumps[:]
        buckets: i64 = 64
        while buckets < 2 * used:
            buckets *= 2
        self.heads, self.width, self.height = vec[i32]([NO_PROXY] * buckets), 0, 0

    def link(self, proxies: Proxies, first: i64, end: i64) -> None:
        records, flags, boxes, buckets = proxies.records, proxies.flags, self.boxes, self.buckets
        heads, nexts, previouses = self.heads, self.nexts, self.previouses
        scale, width, height, has_kin = self.scale, self.width, self.height, len(self.jumps) > 0
        for i in range(first, end):
            if flags[proxy := i & INDEX] & IN_USE:
                left, top, right, bottom = _fine(box_in(records, proxy), scale)
                width, height = max(width, right - left), max(height, bottom - top)
                bucket = _bucket(left >> _FINE_BITS, top >> _FINE_BITS, len(heads))
                boxes[proxy], buckets[proxy] = _fields(left, top, right, bottom), i32(bucket)
                nexts[proxy] = head = heads[bucket]
                heads[bucket] = previouses[(i64(head) + 1) & INDEX] = i32(proxy)
                if has_kin:
                    self.note_relinked(proxy)
        self.width, self.height = width, height

    def unlink(self, proxy: i64) -> None:
        if proxy >= len(self.buckets) or self.buckets[proxy] == NO_PROXY:
            return
        bucket, self.buckets[proxy] = i64(self.buckets[proxy]), NO_PROXY
        previous, following = self.previouses[proxy + 1], self.nexts[proxy]
        if i64(self.heads[bucket]) == proxy:
            self.heads[bucket] = following
        else:
            self.nexts[i64(previous)] = following
        self.previouses[i64(following) + 1] = previous
        if len(self.jumps) > 0:
            self.note_relinked(proxy)

    def note_relinked(self, proxy: i64) -> None:
        """Chains only grow at their heads, so a jump holds until either end of it is unlinked."""
        self.clock += 1
        self.linked_at[proxy], self.jumps[proxy] = self.clock, proxy

    def past_kin(self, first: i64, kins: vec[i64]) -> i64:
        """The first proxy after this one in its chain that is not its kin."""
        jumps, linked_at, last = self.jumps, self.linked_at, first
        while True:
            following = i64(self.nexts[last])
            if linked_at[jumps[last]] < linked_at[last]:
                last = jumps[last]
            elif following != NO_PROXY and kins[following] == kins[first]:
                last = following
            else:
                jumps[first] = last
                return following


@final
class Walk:
    """Follows the chains of many windows in step, from a work list.

    One by one, each link would mispredict a branch and wait for its cache miss in turn. Here a
    result is always written, and then counted or not.
    """

    def __init__(self, windows: i64) -> None:
        # For each window: its proxy, its packed box, and the kin that it leaves out.
        self.seekers = vec[i64]([0] * windows)
        self.windows, self.kins = vec[i64]([0] * windows), vec[i64]([NO_KIN] * windows)
        # Each item is a window's number << 32 | a proxy: those to look at, and those found.
        self.work, self.found = vec[i64]([0] * (4 * windows)), vec[i64]()
        self.waiting: i64 = 0
        self.count: i64 = 0
        # How many links it has followed, by which tests tell what was passed over.
        self.followed: i64 = 0

    def add(self, chains: Chains, number: i64, window: Bounds) -> bool:
        """List the chains of a window's cells. Returns False if they are too many."""
        left, top, right, bottom = _fine(window, chains.scale)
        column, row = (left - chains.width) >> _FINE_BITS, (top - chains.height) >> _FINE_BITS
        columns, rows = (right >> _FINE_BITS) - column + 1, (bottom >> _FINE_BITS) - row + 1
        waiting, heads, tag = self.waiting, chains.heads, number << 32
        # In a third of the table, no two cells share a bucket (the three-gap theorem).
        if max(columns, rows) > _MOST_CELLS or 3 * columns * rows > len(heads):
            return False
        if (room := waiting + columns * rows + 4 * len(self.windows)) > len(self.work):
            self.work = extend(self.work, vec[i64]([0] * room))
        work, self.windows[number] = self.work, _fields(right, bottom, left, top)
        for down in range(row, row + rows):
            for across in range(column, column + columns):
                waiting = _enlist(work, waiting, tag, heads[_bucket(across, down, len(heads))])
        self.waiting = waiting
        return True

    def add_small(self, chains: Chains, source: Proxies, first: i64, end: i64, links: bool) -> i64:
        """`add` some seekers, up to one that needs over two cells each way, and return its number.

        With `links`, each is linked just after it has looked, so each pair is met once.
        """
        records, seekers, windows, work = source.records, self.seekers, self.windows, self.work
        heads, nexts, previouses = chains.heads, chains.nexts, chains.previouses
        boxes, buckets, width, height = chains.boxes, chains.buckets, chains.width, chains.height
        scale, size, waiting, number = chains.scale, len(heads), self.waiting, first
        while number < end:
            proxy, tag = seekers[number & INDEX] & INDEX, number << 32
            left, top, right, bottom = _fine(box_in(records, proxy), scale)
            column, row = (left - width) >> _FINE_BITS, (top - height) >> _FINE_BITS
            if ((right >> _FINE_BITS) - column) | ((bottom >> _FINE_BITS) - row) > 1:
                break
            windows[number & INDEX] = _fields(right, bottom, left, top)
            one, two = heads[_bucket(column, row, size)], heads[_bucket(column + 1, row, size)]
            row += 1
            three, four = heads[_bucket(column, row, size)], heads[_bucket(column + 1, row, size)]
            waiting = _enlist(work, _enlist(work, waiting, tag, one), tag, two)
            waiting = _enlist(work, _enlist(work, waiting, tag, three), tag, four)
            if links:
                width, height = max(width, right - left), max(height, bottom - top)
                bucket = _bucket(left >> _FINE_BITS, top >> _FINE_BITS, size)
                boxes[proxy], buckets[proxy] = _fields(left, top, right, bottom), i32(bucket)
                nexts[proxy] = head = heads[bucket]
                heads[bucket] = previouses[(i64(head) + 1) & INDEX] = i32(proxy)
                if len(chains.jumps) > 0:
                    chains.note_relinked(proxy)
            number += 1
        self.waiting, chains.width, chains.height = waiting, width, height
        return number

    def step(self, chains: Chains, kins: vec[i64]) -> None:
        """Test one link of every chain that is waiting."""
        if self.count + self.waiting > len(self.found):
            self.found = extend(self.found, vec[i64]([0] * (self.count + self.waiting)))
        work, found, windows, count = self.work, self.found, self.windows, self.count
        nexts, boxes, has_kin = chains.nexts, chains.boxes, len(chains.jumps) > 0
        kept: i64 = 0
        for i in range(self.waiting):
            item = found[count & INDEX] = work[i & INDEX]
            number, proxy = item >> 32 & INDEX, item & INDEX
            if has_kin and kins[proxy] != NO_KIN and kins[proxy] == self.kins[number]:
                kept = _enlist(work, kept, number << 32, i32(chains.past_kin(proxy, kins)))
            else:
                count += i64((windows[number] - boxes[proxy]) & _SIGNS == 0)
                kept = _enlist(work, kept, number << 32, nexts[proxy])
        self.followed += self.waiting
        self.waiting, self.count = kept, count


def _enlist(work: vec[i64], count: i64, tag: i64, proxy: i32) -> i64:
    work[count & INDEX] = tag | i64(proxy)
    return count + i64(proxy != NO_PROXY)
