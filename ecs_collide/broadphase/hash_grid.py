"""A spatial hash: one uniform grid of hashed cells, so that the world has no bounds.

A proxy is hashed once, under the cell of its box's top-left corner, and searches look back by the
size of the largest box. Proxies that have moved are hashed again only when searches need that.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ..geometry.scalars import Bounds
from ..geometry.tolerances import PAD
from .proxies import (
    IN_USE,
    IS_CIRCLE,
    IS_PRIMITIVE,
    LEFT,
    MOVED,
    NEEDS_REHASH,
    NO_PROXY,
    NO_SWEEP,
    RECORD,
    RESHAPED,
    TOP,
    Proxies,
    X,
    Y,
    bounding_radius,
    box_in,
    boxes_touch,
    grown,
    move_proxy,
)
from .spine import Spine

# Costs are counted in boxes looked at.
_CELL_COST: Final = 3.0
REHASH_COST: Final = 5
_FEWEST_BUCKETS: Final = 32
# A grid of no more proxies than this, such as a level's one map, is always scanned.
_FEW: Final = 3


def _floor(cells: float) -> i64:
    """The floor, but one too low at negative whole numbers: harmless, and a comparison less."""
    return i64(cells) - i64(cells < 0.0)


def _hash_cell(column: i64, row: i64) -> i64:
    """Runs of 16 cells in a row stay together in memory; the runs are scattered."""
    return column + ((row * 0x1E3779B97F4A7C15 + (column >> 4) * 0x42B2AE3D27D4EB4F) >> 32)


class Entry:
    """What a proxy stands for. It is in at most one grid."""

    def __init__(self) -> None:
        self.grid: HashGrid | None = None
        self.proxy: i32 = NO_PROXY

    def on_proxy_changed(self) -> None:
        """Is called when the broad phase has moved it to another grid of its own accord."""


@final
class HashGrid(Proxies):
    def __init__(self, cell_size: float, is_mixed: bool, has_spines: bool) -> None:
        super().__init__()
        # Whether its entries differ in their layer rules.
        self.is_mixed = is_mixed
        # Whether each entry has a Spine, in `spines`.
        self.has_spines: Final = has_spines
        self.spines: dict[int, Spine] = {}
        self.cell_size: Final = cell_size
        self.cells_per_pixel: Final = 1.0 / cell_size
        # Upper bounds on the boxes' sizes and bounding radii.
        self.widest = self.tallest = self.largest_radius = 0.0
        self.entries: list[Entry | None] = []
        # Each bucket is a chain of proxies, linked both ways. Free proxies form a chain too.
        self.heads = vec[i32]([NO_PROXY] * _FEWEST_BUCKETS)
        self.bucket_of = vec[i32]()
        self.nexts = vec[i32]()
        self.previouses = vec[i32]()
        self.first_free: i64 = NO_PROXY
        # The boxes that searches have looked at one by one, to put off a rehash.
        self.scanned: i64 = 0
        # The proxies that the latest search found.
        self.found = vec[i32]()

    def cell(self, coordinate: float) -> i64:
        return _floor(coordinate * self.cells_per_pixel)

    def first_in(self, column: i64, row: i64) -> i64:
        """The head of a cell's chain, which also holds the other cells of its bucket."""
        bucket = _hash_cell(column, row) & (len(self.heads) - 1)
        return i64(self.heads[bucket])

    def entry(self, proxy: i64) -> Entry:
        entry = self.entries[proxy]
        assert entry is not None
        return entry

    def add(self, entry: Entry) -> None:
        """Give an entry a proxy. Its box follows with `put`."""
        proxy = self.first_free
        if proxy == NO_PROXY:
            proxy = self.used
            self.used += 1
            self.entries.append(entry)
            if proxy == len(self.flags):
                self.grow(proxy + (proxy >> 4) + 8)
        else:
            self.first_free = i64(self.nexts[proxy])
            self.entries[proxy] = entry
        entry.grid = self
        entry.proxy = i32(proxy)
        self.set_flags(proxy, IN_USE)
        self.count += 1

    def take_over(self, old: HashGrid, entry: Entry) -> None:
        """Move an entry here from another grid, with its place, path and flags. `put` follows."""
        old_proxy = i64(entry.proxy)
        x, y = old.place(old_proxy)
        start_x, start_y = old.start(old_proxy)
        flags = old.flags[old_proxy] & (NO_SWEEP | RESHAPED | IS_PRIMITIVE | IS_CIRCLE)
        old.remove(entry)
        self.add(entry)
        proxy = i64(entry.proxy)
        self.keys[proxy] = old.keys[old_proxy]
        move_proxy(self, proxy, x, y)
        self.set_start(proxy, start_x, start_y)
        self.set_flags(proxy, flags)

    def put(self, proxy: i64, x: float, y: float, extent: Bounds) -> None:
        self.set_extent(proxy, extent)
        self.widest = max(self.widest, extent[2] - extent[0])
        self.tallest = max(self.tallest, extent[3] - extent[1])
        self.largest_radius = max(self.largest_radius, bounding_radius(extent))
        move_proxy(self, proxy, x, y)

    def remove(self, entry: Entry) -> None:
        proxy = i64(entry.proxy)
        self._unlink(proxy)
        self.entries[proxy] = None
        if self.has_spines:
            self.spines.pop(proxy, None)
        # The proxy stays in the two buffers, and these flags stop it being added to them twice.
        self.flags[proxy] = self.flags[proxy] & (MOVED | NEEDS_REHASH)
        self.nexts[proxy] = i32(self.first_free)
        self.first_free = proxy
        self.count -= 1
        entry.grid = None

    def grow(self, size: i64) -> None:
        super().grow(size)
        self.bucket_of = grown(self.bucket_of, size)
        self.nexts = grown(self.nexts, size)
        self.previouses = grown(self.previouses, size)

    def end_frame(self) -> None:
        # A rehash would have been undone by these moves, so the scans were worth it.
        self.scanned = max(self.scanned - self.moved_count * REHASH_COST, 0)
        self.clear_moved()

    def prepare_cells(self) -> bool:
        """Bring the chains up to date, or return False if it is cheaper to look at every box.

        This is the rent-or-buy rule: scan until the scans have cost as much as the rehash would.
        So one ray a frame does not make a busy grid rehash.
        """
        if self.unhashed_count > 0:
            if self.scanned + self.used < self.unhashed_count * REHASH_COST:
                self.scanned += self.used
                return False
            self.rehash_moved()
        return True

    def rehash_moved(self) -> None:
        if self.count * 3 > len(self.heads) * 2:
            self._add_buckets()
        records, flags, unhashed = self.records, self.flags, self.unhashed
        scale, last_bucket = self.cells_per_pixel, len(self.heads) - 1
        for i in range(self.unhashed_count):
            proxy = i64(unhashed[i])
            flags[proxy] = flags[proxy] & (255 - NEEDS_REHASH)
            if flags[proxy] & IN_USE:
                at = proxy * RECORD
                column = _floor((records[at + X] + records[at + LEFT]) * scale)
                row = _floor((records[at + Y] + records[at + TOP]) * scale)
                bucket = _hash_cell(column, row) & last_bucket
                if bucket != i64(self.bucket_of[proxy]):
                    self._relink(proxy, bucket)
        self.unhashed_count = self.scanned = 0

    def _relink(self, proxy: i64, bucket: i64) -> None:
        self._unlink(proxy)
        first = i64(self.heads[bucket])
        self.bucket_of[proxy] = i32(bucket)
        self.nexts[proxy] = i32(first)
        self.previouses[proxy] = NO_PROXY
        if first != NO_PROXY:
            self.previouses[first] = i32(proxy)
        self.heads[bucket] = i32(proxy)

    def _unlink(self, proxy: i64) -> None:
        bucket = i64(self.bucket_of[proxy])
        if bucket == NO_PROXY:
            return
        previous, following = i64(self.previouses[proxy]), i64(self.nexts[proxy])
        if previous == NO_PROXY:
            self.heads[bucket] = i32(following)
        else:
            self.nexts[previous] = i32(following)
        if following != NO_PROXY:
            self.previouses[following] = i32(previous)
        self.bucket_of[proxy] = NO_PROXY

    def _add_buckets(self) -> None:
        size: i64 = len(self.heads)
        while self.count * 3 > size * 2:
            size *= 2
        self.heads = vec[i32]([NO_PROXY] * size)
        for proxy in range(self.used):
            self.bucket_of[proxy] = NO_PROXY
            self.set_flags(proxy, NEEDS_REHASH)
            self.unhashed[proxy] = i32(proxy)
        self.unhashed_count = self.used

    def search_cost(self, width: float, height: float) -> float:
        columns = (width + self.widest) * self.cells_per_pixel + 1.0
        rows = (height + self.tallest) * self.cells_per_pixel + 1.0
        return min(columns * rows * _CELL_COST, float(self.used))

    def slack_at(self, x: float, y: float) -> float:
        """How much wider to look. Far out, rounding can make a box larger than its extent."""
        return 2.0 * PAD + (abs(x) + abs(y) + self.cell_size) * 1e-15

    def cells_round(self, window: Bounds) -> tuple[i64, i64, i64, i64]:
        """The first column and row, and the last, under which a box that touches can be hashed."""
        left, top, right, bottom = window
        slack = self.slack_at(left, top)
        first = self.cell(left - self.widest - slack), self.cell(top - self.tallest - slack)
        return first[0], first[1], self.cell(right + slack), self.cell(bottom + slack)

    def search(self, window: Bounds) -> i64:
        """Put the proxies whose boxes touch a window in `found`, and return how many there are."""
        return self._scan(window, 0) if self.used <= _FEW else self._search(window, 0)

    def search_along(self, spine: Spine, x: float, y: float) -> i64:
        """As `search`, with a chain of small windows that covers a spine placed at (x, y)."""
        stretches = self.stretches_for(spine.line.length)
        count = self._search(spine.stretch_box(x, y, 0, stretches), 0)
        for number in range(1, stretches):
            first = count
            before = spine.stretch_box(x, y, number - 1, stretches)
            for i in range(first, self._search(spine.stretch_box(x, y, number, stretches), first)):
                if not boxes_touch(self.box(i64(self.found[i])), before):
                    self.found[count] = self.found[i]
                    count += 1
        return count

    def stretches_for(self, length: float) -> i64:
        """Each about three cells long, but never so many that a scan would be quicker."""
        return 1 + i64(min(length * self.cells_per_pixel / 3.0, float(self.used >> 4)))

    def _search(self, window: Bounds, count: i64) -> i64:
        """Add to the first `count` of `found`."""
        left, top, right, bottom = window
        is_large = self.search_cost(right - left, bottom - top) >= float(self.used)
        if is_large or (self.unhashed_count > 0 and not self.prepare_cells()):
            return self._scan(window, count)
        records, scale = self.records, self.cells_per_pixel
        first_column, first_row, last_column, last_row = self.cells_round(window)
        for row in range(first_row, last_row + 1):
            for column in range(first_column, last_column + 1):
                proxy = self.first_in(column, row)
                while proxy != NO_PROXY:
                    box = box_in(records, proxy)
                    # Cells share buckets, so a box could be met again from another cell.
                    if (
                        boxes_touch(box, window)
                        and _floor(box[0] * scale) == column
                        and _floor(box[1] * scale) == row
                    ):
                        count = self._note_found(proxy, window, count)
                    proxy = i64(self.nexts[proxy])
        return count

    def _scan(self, window: Bounds, count: i64) -> i64:
        records = self.records
        for proxy in range(self.used):
            if boxes_touch(box_in(records, proxy), window) and self.has(proxy, IN_USE):
                count = self._note_found(proxy, window, count)
        return count

    def _note_found(self, proxy: i64, window: Bounds, count: i64) -> i64:
        if self.has_spines:
            x, y = self.place(proxy)
            if self.spines[proxy].misses(x, y, window):
                return count
        if count == len(self.found):
            self.found = grown(self.found, 2 * count + 8)
        self.found[count] = i32(proxy)
        return count + 1
