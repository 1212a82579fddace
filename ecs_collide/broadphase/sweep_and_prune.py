"""Sweep and prune: all touching pairs of one grid at once, for frames in which much has moved.

Searching round each box in turn spends its time on mispredicted branches and scattered reads.
Here the world is cut into long, flat strips of fine cells, and each box becomes one integer (an
item) for every strip that it is in. Once a radix sort has put those in order from left to right, a
box can only touch the few that follow it.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ..geometry.tolerances import PAD
from .candidates import BATCH, packed
from .hash_grid import HashGrid
from .proxies import BOTTOM, IN_USE, LEFT, RECORD, RIGHT, TOP, X, Y

# A fine cell is this fraction of the grid's cell. A strip is 2**11 of them wide and 2**4 high.
_FINENESS: Final = 7.0
_COLUMN_BITS: Final = 11
_ROW_BITS: Final = 4
_COLUMNS: Final = 2048
_ROWS: Final = 16

# The fields of an item, from the top. Strips are hashed to 11 bits; sharing one costs only time.
_STRIP_AT: Final = 52
_COLUMN_AT: Final = 41
_WIDTH_AT: Final = 36
_TOP_AT: Final = 31
_BOTTOM_AT: Final = 26
# Set if the box began in the strip to the left, or in the one above.
_FROM_LEFT: Final = 1 << 25
_FROM_ABOVE: Final = 1 << 24
_MOST_PROXIES: Final = 1 << 24

# Beyond this many fine cells from the origin, rounding could make a box too wide for its field.
_FARTHEST_CELL: Final = 1e14
_FEW_ITEMS: Final = 512


@final
class SweepAndPrune:
    """Reusable buffers. After `load`, call `next_batch` until it returns 0."""

    def __init__(self) -> None:
        self.items = vec[i64]()
        self.spare = vec[i64]()
        self.count: i64 = 0
        self.one: i64 = 0
        self.other: i64 = 0
        # Pairs of proxies whose fine cells overlap, packed.
        self.pairs = vec[i64]([0] * BATCH)

    def load(self, grid: HashGrid) -> bool:
        """Returns False if the grid holds too much, or something too far away, for an item."""
        if grid.used > _MOST_PROXIES:
            return False
        # Some boxes reach into a second strip.
        self._reserve(grid.used + (grid.used >> 2), 0)
        items, records, flags = self.items, grid.records, grid.flags
        scale = grid.cells_per_pixel * _FINENESS
        count: i64 = 0
        for proxy in range(grid.used):
            if not flags[proxy] & IN_USE:
                continue
            at = proxy * RECORD
            x, y = records[at + X], records[at + Y]
            left_cells = (x + records[at + LEFT]) * scale
            top_cells = (y + records[at + TOP]) * scale
            if abs(left_cells) + abs(top_cells) > _FARTHEST_CELL:
                return False
            # Rounding towards zero is enough: cells need only be in order, not all of one size.
            left, right = i64(left_cells), i64((x + records[at + RIGHT] + PAD) * scale)
            top, bottom = i64(top_cells), i64((y + records[at + BOTTOM] + PAD) * scale)
            if count + 4 > len(items):
                self._reserve(count + (count >> 2), count)
                items = self.items
            if right <= left | (_COLUMNS - 1) and bottom <= top | (_ROWS - 1):
                items[count] = _item(proxy, left, top, right, bottom)
                count += 1
            else:
                count = _add_in_pieces(items, count, proxy, left, top, right, bottom)
        self.count = count
        self._radix_sort()
        self.one = 0
        self.other = 1
        return True

    def _reserve(self, size: i64, kept: i64) -> None:
        if len(self.items) < size + 8 or len(self.items) > 16 * size + 65536:
            items = vec[i64]([0] * (size + 8))
            for i in range(kept):
                items[i] = self.items[i]
            self.items = items
            self.spare = vec[i64]([0] * (size + 8))

    def _radix_sort(self) -> None:
        """By column, and then by strip.

        A few items are sorted in twice as many passes, with smaller tables to clear and sum.
        That takes a tenth off the frame of 100 circles.
        """
        items, spare, count = self.items, self.spare, self.count
        if count > _FEW_ITEMS:
            _radix_pass(items, spare, count, _COLUMN_AT, _COLUMN_BITS)
            _radix_pass(spare, items, count, _STRIP_AT, _COLUMN_BITS)
        else:
            for at in range(_COLUMN_AT, 63, _COLUMN_BITS):
                _radix_pass(items, spare, count, at, 6)
                _radix_pass(spare, items, count, at + 6, _COLUMN_BITS - 6)

    def next_batch(self) -> i64:
        """Find more pairs, and return how many."""
        items, pairs = self.items, self.pairs
        count, one, other = self.count, self.one, self.other
        found: i64 = 0
        while other < count or one + 2 < count:
            item = items[one]
            proxy = item & (_MOST_PROXIES - 1)
            last_column = (item >> _COLUMN_AT) + _field(item, _WIDTH_AT)
            top, bottom = _field(item, _TOP_AT), _field(item, _BOTTOM_AT)
            while other < count and items[other] >> _COLUMN_AT <= last_column:
                if found == BATCH:
                    self.one, self.other = one, other
                    return found
                neighbour = items[other]
                # Always written, and kept only if the verdict counts it: that needs no branch.
                pairs[found] = packed(proxy, neighbour & (_MOST_PROXIES - 1))
                # Negative if either lies below the other, or if both also met in an earlier strip.
                verdict = bottom - _field(neighbour, _TOP_AT)
                verdict |= _field(neighbour, _BOTTOM_AT) - top
                verdict |= -(item & neighbour & (_FROM_LEFT | _FROM_ABOVE))
                found += i64(verdict >= 0)
                other += 1
            one += 1
            other = one + 1
        self.one, self.other = one, other
        return found


def _add_in_pieces(
    items: vec[i64], count: i64, tag: i64, left: i64, top: i64, right: i64, bottom: i64
) -> i64:
    """Add a box that reaches into up to four strips. Returns the new count."""
    last_column, last_row = left | (_COLUMNS - 1), top | (_ROWS - 1)
    if right > last_column:
        count = _add_in_pieces(items, count, tag | _FROM_LEFT, last_column + 1, top, right, bottom)
        right = last_column
    items[count] = _item(tag, left, top, right, min(bottom, last_row))
    if bottom <= last_row:
        return count + 1
    items[count + 1] = _item(tag | _FROM_ABOVE, left, last_row + 1, right, bottom)
    return count + 2


def _item(tag: i64, left: i64, top: i64, right: i64, bottom: i64) -> i64:
    strip = _strip_number(left >> _COLUMN_BITS, top >> _ROW_BITS)
    return (
        (strip & (_COLUMNS - 1)) << _STRIP_AT
        | (left & (_COLUMNS - 1)) << _COLUMN_AT
        | (right - left) << _WIDTH_AT
        | (top & (_ROWS - 1)) << _TOP_AT
        | (bottom & (_ROWS - 1)) << _BOTTOM_AT
        | tag
    )


def _strip_number(across: i64, down: i64) -> i64:
    """Scattered in runs, so that things at regular distances do not all share a few numbers."""
    return down + ((across * 0x1E3779B97F4A7C15 + (down >> 4) * 0x42B2AE3D27D4EB4F) >> 48)


def _field(item: i64, at: i64) -> i64:
    return (item >> at) & (_ROWS - 1)


def _radix_pass(source: vec[i64], target: vec[i64], count: i64, at: i64, bits: i64) -> None:
    """A stable counting sort by some bits from `at` up."""
    values: i64 = 1 << bits
    places = vec[i32]([0] * values)
    for i in range(count):
        places[(source[i] >> at) & (values - 1)] += 1
    total: i32 = 0
    for value in range(values):
        tally = places[value]
        places[value] = total
        total += tally
    for i in range(count):
        item = source[i]
        digit = (item >> at) & (values - 1)
        place = places[digit]
        places[digit] = place + 1
        target[i64(place)] = item
