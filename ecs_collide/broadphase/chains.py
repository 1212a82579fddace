"""The chains of a spatial hash, and a way to follow many of them at once.

Here a box is in whole *fine units*, of which a cell has 64 each way. Its four sides are packed into
one number, so that one addition compares two boxes (SWAR). Work is split into short loops: in a
long one, each load would wait for a store whose address is still being worked out.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from ..geometry.scalars import Bounds
from ..geometry.tolerances import PAD
from .proxies import IN_USE, INDEX, NO_KIN, NO_PROXY, STALE, Proxies, box_in, boxes_touch

_FINE_BITS: Final = 6
_CELL: Final = 64.0
_HALF_UNIT: Final = 0.0078125
# No box is larger, so the corners of all that touch one lie in two cells each way.
_HALF_CELL: Final = 32
# A cell's hash counts in 2**-32 buckets. A column is a little over a bucket, which keeps a row
# together in memory, and a row is the golden ratio of the table (Knuth).
_COLUMN_STEP: Final = 0x10C6EF373
_GOLDEN: Final = 0x9E3779B9
_UNLINKED: Final = -1
_FIELD: Final = 0x7FFF
# The sign of each field. It is right for boxes that are fewer cells apart than this.
_SIGNS: Final = 0x4000400040004000
_MOST_CELLS: Final = 250


def _fine(box: Bounds, scale: float) -> tuple[i64, i64, i64, i64]:
    """Rounding towards zero is enough: units need only be in order, not all of one size."""
    right, bottom = box[2] + PAD, box[3] + PAD
    return i64(box[0] * scale), i64(box[1] * scale), i64(right * scale), i64(bottom * scale)


def _fields(first: i64, second: i64, third: i64, fourth: i64) -> i64:
    low = first & _FIELD | (second & _FIELD) << 16
    return low | (third & _FIELD) << 32 | (fourth & _FIELD) << 48


def _bucket(column: i64, row: i64, buckets: i64) -> i64:
    return (column * _COLUMN_STEP + row * buckets * _GOLDEN) >> 32 & (buckets - 1) & INDEX


def square_round(box: i64, column: i64, row: i64) -> tuple[float, float, float]:
    """The middle of a packed box from a cell's corner, and half of its longer side, in cells."""
    left = (box - (column << _FINE_BITS)) & _FIELD
    top = ((box >> 16) - (row << _FINE_BITS)) & _FIELD
    width, height = (~(box >> 32) - box) & _FIELD, (~(box >> 48) - (box >> 16)) & _FIELD
    x, y, side = float(2 * left + width), float(2 * top + height), float(max(width, height))
    return x * _HALF_UNIT, y * _HALF_UNIT, side * _HALF_UNIT


@final
class Chains:
    """A box is linked once, under the cell of its top-left corner."""

    def __init__(self, cell_size: float) -> None:
        self.scale = _CELL / cell_size
        self.heads = vec[i32]()
        # Two to a proxy, which share a cache line: its packed box, and the next in its chain.
        self.links = vec[i64]()
        # For each proxy: its cell's hash and, if there is kin, the next that may be of another.
        self.homes, self.skips = vec[i64](), vec[i32]()
        # How many more links `unlink` may follow. Below zero, the chains have to be made afresh.
        self.credit: i64 = -1

    def cells_per_pixel(self) -> float:
        return self.scale * 2.0 * _HALF_UNIT

    def cells_for(self, window: Bounds) -> tuple[i64, i64, i64, i64, i64]:
        """A window packed, its first column and row, and how many of each: none if too many."""
        left, top, right, bottom = _fine(window, self.scale)
        column, row = (left - _HALF_CELL) >> _FINE_BITS, (top - _HALF_CELL) >> _FINE_BITS
        columns, rows = (right >> _FINE_BITS) - column + 1, (bottom >> _FINE_BITS) - row + 1
        # In a third of the table, no two cells share a bucket (the three-gap theorem).
        if max(columns, rows) > _MOST_CELLS or 3 * columns * rows > len(self.heads):
            rows = 0
        return _fields(~right, ~bottom, left, top), column, row, columns, rows

    def find(self, proxies: Proxies, window: Bounds, kin: i64, found: vec[i64]) -> i64:
        """List and count the boxes that touch a window, less a kin. -1 if it is too large."""
        packed, column, row, columns, rows = self.cells_for(window)
        heads, links, count = self.heads, self.links, i64(0)
        for down in range(row, row + rows):
            for across in range(column, column + columns):
                proxy = i64(heads[_bucket(across, down, len(heads))])
                while proxy != NO_PROXY:
                    if kin != NO_KIN and proxies.kins[proxy] == kin:
                        proxy = i64(self.skips[proxy])
                        continue
                    if ~(packed + links[2 * (proxy & INDEX)]) & _SIGNS == 0:
                        found[count] = proxy
                        count += i64(boxes_touch(proxies.box(proxy), window))
                    proxy = links[2 * (proxy & INDEX) + 1]
        return count if rows > 0 else -1

    def clear(self, proxies: Proxies, has_kin: bool) -> None:
        """Pack all boxes, in cells that fit the largest. The caller links them and gives credit."""
        used, self.credit = proxies.used, -1
        if len(self.homes) < used:
            self.homes = vec[i64]([_UNLINKED] * (used + (used >> 3) + 8))
            self.links = vec[i64]([0] * (2 * len(self.homes)))
        if has_kin and len(self.skips) < len(self.homes):
            self.skips = vec[i32]([0] * len(self.homes))
        buckets: i64 = 64
        while 2 * buckets < 3 * used:
            buckets *= 2
        self.heads = vec[i32]([NO_PROXY] * buckets)
        while (largest := self._pack(proxies, 0, used)) > _HALF_CELL:
            self.scale *= float(_HALF_CELL - 2) / float(largest)

    def _pack(self, proxies: Proxies, first: i64, end: i64) -> i64:
        """Returns the longest side."""
        records, flags, links, homes = proxies.records, proxies.flags, self.links, self.homes
        scale, row_step, largest = self.scale, len(self.heads) * _GOLDEN, i64(0)
        for i in range(first, end):
            proxy = i & INDEX
            marks = flags[proxy] = flags[proxy] & (255 - STALE)
            if not marks & IN_USE:
                homes[proxy] = _UNLINKED
                continue
            left, top, right, bottom = _fine(box_in(records, proxy), scale)
            largest = max(largest, max(right - left, bottom - top))
            links[2 * proxy] = _fields(left, top, ~right, ~bottom)
            home = (left >> _FINE_BITS) * _COLUMN_STEP + (top >> _FINE_BITS) * row_step
            homes[proxy] = home & 0x7FFFFFFFFFFFFFFF
        return largest

    def link(self, proxies: Proxies, first: i64, end: i64) -> None:
        heads, links, homes = self.heads, self.links, self.homes
        for i in range(first, end):
            if (home := homes[proxy := i & INDEX]) != _UNLINKED:
                bucket = home >> 32 & (len(heads) - 1) & INDEX
                links[2 * proxy + 1], heads[bucket] = i64(heads[bucket]), i32(proxy)
        self.note_runs(proxies, first, end)

    def note_runs(self, proxies: Proxies, first: i64, end: i64) -> None:
        """A heap of kin makes long runs in a chain, which searches jump over."""
        for proxy in range(first, end if len(self.skips) > 0 else first):
            if self.homes[proxy] != _UNLINKED:
                after = self.links[2 * proxy + 1]
                is_run = after != NO_PROXY and proxies.kins[after] == proxies.kins[proxy]
                self.skips[proxy] = self.skips[after] if is_run else i32(after)

    def update(self, proxies: Proxies, proxy: i64) -> None:
        """Catch up with one that has moved, which mostly stays in its cell."""
        home = self.homes[proxy]
        if self._pack(proxies, proxy, proxy + 1) > _HALF_CELL:
            self.credit = -1
        elif self.homes[proxy] != home:
            self._unlink(proxy, home)
            self.link(proxies, proxy, proxy + 1)

    def remove(self, proxy: i64) -> None:
        if proxy < len(self.homes):
            self._unlink(proxy, self.homes[proxy])
            self.homes[proxy] = _UNLINKED

    def _unlink(self, proxy: i64, home: i64) -> None:
        """In a heap the way from the head is long, and at some point starting afresh is cheaper."""
        if home == _UNLINKED or self.credit < 0:
            return
        links, bucket = self.links, home >> 32 & (len(self.heads) - 1)
        earlier, after = i64(self.heads[bucket]), links[2 * proxy + 1]
        self.credit += 2
        if earlier == proxy:
            self.heads[bucket] = i32(after)
            return
        while True:
            if len(self.skips) > 0 and i64(self.skips[earlier]) == proxy:
                self.skips[earlier] = i32(after)
            if links[2 * earlier + 1] == proxy:
                break
            earlier, self.credit = links[2 * earlier + 1], self.credit - 1
        links[2 * earlier + 1] = after


@final
class Walk:
    """Follows the chains of many windows in step, from a work list.

    One by one, each link would mispredict a branch and wait for its cache miss in turn. Here a
    result is always written, and then counted or not.
    """

    def __init__(self) -> None:
        # For each seeker: its packed window, and the kin that it leaves out.
        self.windows, self.kins = vec[i64]([0]), vec[i64]([NO_KIN])
        # The first cell of the latest window.
        self.column: i64 = 0
        self.row: i64 = 0
        # Each item is a seeker << 32 | a proxy: those to look at, and those found.
        self.work, self.found = vec[i64](), vec[i64]()
        self.waiting: i64 = 0
        self.count: i64 = 0
        # How many links it has followed, by which tests tell what was passed over.
        self.followed: i64 = 0

    def begin(self, seekers: Proxies) -> None:
        if len(self.windows) < seekers.used:
            self.windows = vec[i64]([0] * (seekers.used + (seekers.used >> 3)))
        self.kins, self.waiting, self.count = seekers.kins, 0, 0

    def _work_for(self, cells: i64) -> vec[i64]:
        if self.waiting + cells > len(self.work):
            self.work = extend(self.work, vec[i64]([0] * (self.waiting + cells)))
        return self.work

    def add(self, chains: Chains, seeker: i64, window: Bounds) -> bool:
        """List the chains of a window's cells. Returns False if they are too many."""
        self.windows[seeker], column, row, columns, rows = chains.cells_for(window)
        work, waiting, heads = self._work_for(columns * rows), self.waiting, chains.heads
        for down in range(row, row + rows):
            for across in range(column, column + columns):
                first = i64(heads[_bucket(across, down, len(heads))])
                waiting = _enlist(work, waiting, seeker << 32, first)
        self.waiting, self.column, self.row = waiting, column, row
        return rows > 0

    def search(self, chains: Chains, window: Bounds, kin: i64, kins: vec[i64]) -> bool:
        """`add` and `follow` for one window."""
        self.kins[0], self.waiting, self.count = kin, 0, 0
        fits = self.add(chains, 0, window)
        self.follow(chains, kins, INDEX)
        return fits

    def add_and_link(self, chains: Chains, proxies: Proxies, first: i64, end: i64) -> None:
        """Each box looks in its four cells just before it is linked, so a pair meets once."""
        heads, links, homes, windows = chains.heads, chains.links, chains.homes, self.windows
        work, waiting = self._work_for(4 * (end - first)), self.waiting
        last, row_step = (len(heads) - 1) & INDEX, len(heads) * _GOLDEN
        for i in range(first, end):
            if (home := homes[proxy := i & INDEX]) == _UNLINKED:
                continue
            box, tag = links[2 * proxy], proxy << 32
            windows[proxy] = box >> 32 | (box & INDEX) << 32
            # From the first half of a cell it looks back, and from the second ahead.
            cell = home - (~box >> 5 & 1) * _COLUMN_STEP - (~box >> 21 & 1) * row_step
            waiting = _enlist(work, waiting, tag, i64(heads[cell >> 32 & last]))
            waiting = _enlist(work, waiting, tag, i64(heads[(cell + _COLUMN_STEP) >> 32 & last]))
            cell += row_step
            waiting = _enlist(work, waiting, tag, i64(heads[cell >> 32 & last]))
            waiting = _enlist(work, waiting, tag, i64(heads[(cell + _COLUMN_STEP) >> 32 & last]))
            bucket = home >> 32 & last
            links[2 * proxy + 1], heads[bucket] = i64(heads[bucket]), i32(proxy)
        self.waiting = waiting
        chains.note_runs(proxies, first, end)

    def follow(self, chains: Chains, kins: vec[i64], most: i64) -> None:
        """Test one link of every chain in turn, until all have ended or `most` are found."""
        work, windows, links, has_kin = self.work, self.windows, chains.links, len(chains.skips) > 0
        waiting, count = self.waiting, self.count
        while waiting > 0 and count < most:
            if count + waiting > len(self.found):
                self.found = extend(self.found, vec[i64]([0] * (count + waiting)))
            found, kept = self.found, i64(0)
            for i in range(waiting):
                item = found[count & INDEX] = work[i & INDEX]
                seeker, proxy = item >> 32 & INDEX, item & INDEX
                if has_kin and kins[proxy] != NO_KIN and kins[proxy] == self.kins[seeker]:
                    kept = _enlist(work, kept, item - proxy, i64(chains.skips[proxy]))
                else:
                    kept = _enlist(work, kept, item - proxy, links[2 * proxy + 1])
                    count += i64(~(windows[seeker] + links[2 * proxy]) & _SIGNS == 0)
            self.followed, waiting = self.followed + waiting, kept
        self.waiting, self.count = waiting, count


def _enlist(work: vec[i64], count: i64, tag: i64, proxy: i64) -> i64:
    """It counts unless the proxy is NO_PROXY."""
    work[count & INDEX] = tag | proxy
    return (count + 1 + (proxy >> 63)) & INDEX
