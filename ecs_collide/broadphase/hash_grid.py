"""One uniform grid of hashed cells, so that the world has no bounds.

A box is filed once, under the cell of its top-left corner, and searches reach back by the size of
the largest box. Boxes that have moved are filed again only when the grid is next searched.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ..geometry.scalars import Bounds
from ..geometry.tolerances import PAD
from .proxies import LEFT, MOVED, NEEDS_REHASH, RECORD, TOP, X, Y, move_proxy
from .slots import IN_USE, NOWHERE, Slots, boxes_touch, grown, reach_of

# Looking at this many boxes costs about as much as looking in one cell.
_BOXES_PER_CELL_VISIT: Final = 3.0
_FEWEST_BUCKETS: Final = 32


def _floor(cells: float) -> i64:
    """One less at negative whole numbers, which does no harm and saves a comparison."""
    return i64(cells) - i64(cells < 0.0)


def _hash_cell(column: i64, row: i64) -> i64:
    """Runs of 16 cells in a row stay together in memory; the runs are scattered."""
    return column + ((row * 0x1E3779B97F4A7C15 + (column >> 4) * 0x42B2AE3D27D4EB4F) >> 32)


class Entry:
    """Anything that can be filed in a grid."""

    def __init__(self) -> None:
        self.grid: HashGrid | None = None
        self.proxy: i32 = NOWHERE

    def on_proxy_changed(self) -> None:
        """Is called when it has been given another grid or slot without asking."""


@final
class HashGrid(Slots):
    def __init__(self, cell_size: float, is_mixed: bool) -> None:
        super().__init__()
        # Whether its entries differ in their layer rules.
        self.is_mixed = is_mixed
        self.cell_size = cell_size
        self.cells_per_pixel = 1.0 / cell_size
        self.widest = self.tallest = 0.0
        # No box reaches further than this from its place.
        self.reach = 0.0
        self.entries: list[Entry | None] = []
        # Each bucket is a chain of slots, linked both ways. Free slots form a chain too.
        self.heads = vec[i32]([NOWHERE] * _FEWEST_BUCKETS)
        self.bucket_of = vec[i32]()
        self.nexts = vec[i32]()
        self.previouses = vec[i32]()
        self.first_free: i64 = NOWHERE
        # The slots that the latest search found.
        self.found = vec[i32]()

    def cell(self, coordinate: float) -> i64:
        return _floor(coordinate * self.cells_per_pixel)

    def first_in(self, column: i64, row: i64) -> i64:
        bucket = _hash_cell(column, row) & (len(self.heads) - 1)
        return i64(self.heads[bucket])

    def entry(self, proxy: i64) -> Entry:
        entry = self.entries[proxy]
        assert entry is not None
        return entry

    def add(self, entry: Entry, key: i64) -> None:
        """Give an entry a slot. Its box follows with `put`."""
        proxy = self.first_free
        if proxy == NOWHERE:
            proxy = self.used
            self.used += 1
            self.entries.append(entry)
            if proxy == len(self.marks):
                self.grow(proxy + (proxy >> 4) + 8)
        else:
            self.first_free = i64(self.nexts[proxy])
            self.entries[proxy] = entry
        entry.grid = self
        entry.proxy = i32(proxy)
        self.keys[proxy] = key
        self.mark(proxy, IN_USE)
        self.count += 1

    def put(self, proxy: i64, x: float, y: float, extent: Bounds) -> None:
        self.set_extent(proxy, extent)
        self.widest = max(self.widest, extent[2] - extent[0])
        self.tallest = max(self.tallest, extent[3] - extent[1])
        self.reach = max(self.reach, reach_of(extent))
        move_proxy(self, proxy, x, y)

    def remove(self, entry: Entry) -> None:
        proxy = i64(entry.proxy)
        self._unlink(proxy)
        self.entries[proxy] = None
        # It stays on the lists that these marks stand for.
        self.marks[proxy] = self.marks[proxy] & (MOVED | NEEDS_REHASH)
        self.nexts[proxy] = i32(self.first_free)
        self.first_free = proxy
        self.count -= 1
        entry.grid = None

    def grow(self, size: i64) -> None:
        super().grow(size)
        self.bucket_of = grown(self.bucket_of, size)
        self.nexts = grown(self.nexts, size)
        self.previouses = grown(self.previouses, size)

    def rehash_moved(self) -> None:
        """Bring the chains up to date."""
        if self.count * 3 > len(self.heads) * 2:
            self._add_buckets()
        records, marks, bucket_of, unhashed = (
            self.records,
            self.marks,
            self.bucket_of,
            self.unhashed,
        )
        scale, last_bucket = self.cells_per_pixel, len(self.heads) - 1
        for i in range(self.unhashed_count):
            proxy = i64(unhashed[i])
            marks[proxy] = marks[proxy] & (255 - NEEDS_REHASH)
            if marks[proxy] & IN_USE:
                at = proxy * RECORD
                column = _floor((records[at + X] + records[at + LEFT]) * scale)
                row = _floor((records[at + Y] + records[at + TOP]) * scale)
                home = _hash_cell(column, row) & last_bucket
                if home != i64(bucket_of[proxy]):
                    self._relink(proxy, home)
        self.unhashed_count = 0

    def _relink(self, proxy: i64, home: i64) -> None:
        self._unlink(proxy)
        first = i64(self.heads[home])
        self.bucket_of[proxy] = i32(home)
        self.nexts[proxy] = i32(first)
        self.previouses[proxy] = NOWHERE
        if first != NOWHERE:
            self.previouses[first] = i32(proxy)
        self.heads[home] = i32(proxy)

    def _unlink(self, proxy: i64) -> None:
        home = i64(self.bucket_of[proxy])
        if home == NOWHERE:
            return
        previous, following = i64(self.previouses[proxy]), i64(self.nexts[proxy])
        if previous == NOWHERE:
            self.heads[home] = i32(following)
        else:
            self.nexts[previous] = i32(following)
        if following != NOWHERE:
            self.previouses[following] = i32(previous)
        self.bucket_of[proxy] = NOWHERE

    def _add_buckets(self) -> None:
        size: i64 = len(self.heads)
        while self.count * 3 > size * 2:
            size *= 2
        self.heads = vec[i32]([NOWHERE] * size)
        for proxy in range(self.used):
            self.bucket_of[proxy] = NOWHERE
            self.mark(proxy, NEEDS_REHASH)
            self.unhashed[proxy] = i32(proxy)
        self.unhashed_count = self.used

    def search_cost(self, width: float, height: float) -> float:
        """Roughly, in boxes looked at."""
        columns = (width + self.widest) * self.cells_per_pixel + 1.0
        rows = (height + self.tallest) * self.cells_per_pixel + 1.0
        return min(columns * rows * _BOXES_PER_CELL_VISIT, float(self.used))

    def slack_at(self, x: float, y: float) -> float:
        """How much wider to look. Far out, rounding can make a box larger than its extent."""
        return 2.0 * PAD + (abs(x) + abs(y) + self.cell_size) * 1e-15

    def search(self, window: Bounds) -> i64:
        """Put the slots whose boxes touch a window in `found`, and return how many there are."""
        left, top, right, bottom = window
        count: i64 = 0
        if self.search_cost(right - left, bottom - top) >= float(self.used):
            for proxy in range(self.used):
                if boxes_touch(self.box(proxy), window) and self.has(proxy, IN_USE):
                    count = self._note_found(proxy, count)
            return count
        if self.unhashed_count > 0:
            self.rehash_moved()
        slack = self.slack_at(left, top)
        scale = self.cells_per_pixel
        first_column = _floor((left - self.widest - slack) * scale)
        last_column = _floor((right + slack) * scale)
        first_row = _floor((top - self.tallest - slack) * scale)
        for row in range(first_row, _floor((bottom + slack) * scale) + 1):
            for column in range(first_column, last_column + 1):
                proxy = self.first_in(column, row)
                while proxy != NOWHERE:
                    box = self.box(proxy)
                    # Cells share buckets, so a box could be met again from another cell.
                    if (
                        boxes_touch(box, window)
                        and _floor(box[0] * scale) == column
                        and _floor(box[1] * scale) == row
                    ):
                        count = self._note_found(proxy, count)
                    proxy = i64(self.nexts[proxy])
        return count

    def _note_found(self, proxy: i64, count: i64) -> i64:
        if count == len(self.found):
            self.found = grown(self.found, 2 * count + 8)
        self.found[count] = i32(proxy)
        return count + 1
