"""One uniform grid of hashed cells, so that the world has no bounds.

A box is filed once, under the cell of its top-left corner, and searches reach back by the size of
the largest box. Moving inside a cell therefore costs four stores, and no pair is met twice.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from ..geometry.path import Path
from ..geometry.tolerances import HORIZON, INFINITY, LARGEST, PAD

NOWHERE: Final = -1

# Looking at this many boxes costs about as much as looking in one cell.
_BOXES_PER_CELL_VISIT: Final = 3.0
_FEWEST_BUCKETS: Final = 32


class Entry:
    """Anything that can be filed in a grid."""

    def __init__(self) -> None:
        self.grid: Grid | None = None
        self.slot: i32 = NOWHERE


class Tracer:
    """Is shown the entries that a box passes as it moves along a path. Some may come twice."""

    def __init__(self, path: Path, left: float, top: float, right: float, bottom: float) -> None:
        self.path = path
        self.left = left - PAD
        self.top = top - PAD
        self.right = right + PAD
        self.bottom = bottom + PAD
        # Entries that the box cannot reach within this distance are of no interest.
        self.limit = LARGEST

    def cross(self, entry: Entry) -> None:
        raise NotImplementedError


@final
class Grid:
    def __init__(self, cell_size: float) -> None:
        self.cell_size = cell_size
        self.cells_per_pixel = 1.0 / cell_size
        self.widest = self.tallest = 0.0
        self.count: i64 = 0
        # By slot. A free slot has no entry, and a box that meets nothing.
        self.entries = vec[Entry | None]()
        self.lefts = vec[float]()
        self.tops = vec[float]()
        self.rights = vec[float]()
        self.bottoms = vec[float]()
        self.homes = vec[i32]()
        self.nexts = vec[i32]()
        self.previouses = vec[i32]()
        self.is_stirred = vec[bool]()
        self.first_free: i64 = NOWHERE
        # The first slot in each bucket's chain.
        self.heads = vec[i32]([NOWHERE] * _FEWEST_BUCKETS)
        # Slots that were filled or moved since `calm`.
        self.stirred = vec[i32]()
        self.stirred_count: i64 = 0
        # The slots that the latest search found.
        self.found = vec[i32]()

    def cell(self, coordinate: float) -> i64:
        cells = coordinate * self.cells_per_pixel
        return i64(cells) - 1 if cells < 0.0 else i64(cells)

    def bucket(self, column: i64, row: i64) -> i64:
        """Runs of 16 cells in a row stay together in memory; the runs are scattered."""
        scattered = (row * 0x1E3779B97F4A7C15 + (column >> 4) * 0x42B2AE3D27D4EB4F) >> 32
        return (scattered + column) & (len(self.heads) - 1)

    def slots(self) -> i64:
        return len(self.lefts)

    def entry(self, slot: i64) -> Entry:
        entry = self.entries[slot]
        assert entry is not None
        return entry

    def add(self, entry: Entry, left: float, top: float, right: float, bottom: float) -> None:
        if self.first_free == NOWHERE:
            self._add_slot()
        slot = self.first_free
        self.first_free = i64(self.nexts[slot])
        self.entries[slot] = entry
        entry.grid = self
        entry.slot = i32(slot)
        self.count += 1
        self._link(slot, 0)
        self.move(slot, left, top, right, bottom)
        if self.count * 2 > len(self.heads):
            self._double_buckets()

    def move(self, slot: i64, left: float, top: float, right: float, bottom: float) -> None:
        self.lefts[slot] = left
        self.tops[slot] = top
        self.rights[slot] = right
        self.bottoms[slot] = bottom
        self.widest = max(self.widest, right - left)
        self.tallest = max(self.tallest, bottom - top)
        home = self.bucket(self.cell(left), self.cell(top))
        if home != i64(self.homes[slot]):
            self._unlink(slot)
            self._link(slot, home)
        if not self.is_stirred[slot]:
            self.is_stirred[slot] = True
            self.stirred[self.stirred_count] = i32(slot)
            self.stirred_count += 1

    def remove(self, entry: Entry) -> None:
        slot = i64(entry.slot)
        self._unlink(slot)
        self.entries[slot] = None
        self.lefts[slot] = self.tops[slot] = INFINITY
        self.rights[slot] = self.bottoms[slot] = -INFINITY
        self.nexts[slot] = i32(self.first_free)
        self.first_free = slot
        self.count -= 1
        entry.grid = None

    def dissolve(self) -> None:
        """Let go of all entries. The grid is of no use afterwards."""
        self.entries = vec[Entry | None]()

    def is_filled(self, slot: i64) -> bool:
        return self.lefts[slot] < INFINITY

    def calm(self) -> None:
        for i in range(self.stirred_count):
            self.is_stirred[i64(self.stirred[i])] = False
        self.stirred_count = 0

    def _add_slot(self) -> None:
        self.first_free = self.slots()
        self.entries = append(self.entries, None)
        self.lefts = append(self.lefts, INFINITY)
        self.tops = append(self.tops, INFINITY)
        self.rights = append(self.rights, -INFINITY)
        self.bottoms = append(self.bottoms, -INFINITY)
        self.homes = append(self.homes, NOWHERE)
        self.nexts = append(self.nexts, NOWHERE)
        self.previouses = append(self.previouses, NOWHERE)
        self.is_stirred = append(self.is_stirred, False)
        self.stirred = append(self.stirred, NOWHERE)
        self.found = append(self.found, NOWHERE)

    def _link(self, slot: i64, home: i64) -> None:
        first = self.heads[home]
        self.homes[slot] = i32(home)
        self.nexts[slot] = first
        self.previouses[slot] = NOWHERE
        if first != NOWHERE:
            self.previouses[i64(first)] = i32(slot)
        self.heads[home] = i32(slot)

    def _unlink(self, slot: i64) -> None:
        previous, following = self.previouses[slot], self.nexts[slot]
        if previous == NOWHERE:
            self.heads[i64(self.homes[slot])] = following
        else:
            self.nexts[i64(previous)] = following
        if following != NOWHERE:
            self.previouses[i64(following)] = previous

    def _double_buckets(self) -> None:
        self.heads = vec[i32]([NOWHERE] * (len(self.heads) * 2))
        for slot in range(self.slots()):
            if self.is_filled(slot):
                self._link(
                    slot, self.bucket(self.cell(self.lefts[slot]), self.cell(self.tops[slot]))
                )

    def search_cost(self, width: float, height: float) -> float:
        """Roughly, in boxes looked at."""
        columns = (width + self.widest) * self.cells_per_pixel + 1.0
        rows = (height + self.tallest) * self.cells_per_pixel + 1.0
        return min(columns * rows * _BOXES_PER_CELL_VISIT, float(self.slots()))

    def search(self, left: float, top: float, right: float, bottom: float) -> i64:
        """Put the slots whose boxes touch this one in `found`, and return how many there are."""
        left, top, right, bottom = left - PAD, top - PAD, right + PAD, bottom + PAD
        count: i64 = 0
        if self.search_cost(right - left, bottom - top) >= float(self.slots()):
            for slot in range(self.slots()):
                if self._touches(slot, left, top, right, bottom):
                    self.found[count] = i32(slot)
                    count += 1
            return count
        first_column, last_column = self.cell(left - self.widest), self.cell(right)
        for row in range(self.cell(top - self.tallest), self.cell(bottom) + 1):
            for column in range(first_column, last_column + 1):
                first = i64(self.heads[self.bucket(column, row)])
                count = self._search_chain(first, column, row, left, top, right, bottom, count)
        return count

    def search_onward(self, slot: i64) -> i64:
        """Search round a slot, but only what comes after it in reading order.

        Done for every slot, this meets each pair once, for half the work.
        """
        own_column, own_row = self.cell(self.lefts[slot]), self.cell(self.tops[slot])
        left, top = self.lefts[slot] - PAD, self.tops[slot] - PAD
        right, bottom = self.rights[slot] + PAD, self.bottoms[slot] + PAD
        first_column, last_column = self.cell(left - self.widest), self.cell(right)
        first = i64(self.nexts[slot])
        count = self._search_chain(first, own_column, own_row, left, top, right, bottom, 0)
        for row in range(own_row, self.cell(bottom) + 1):
            for column in range(
                own_column + 1 if row == own_row else first_column, last_column + 1
            ):
                first = i64(self.heads[self.bucket(column, row)])
                count = self._search_chain(first, column, row, left, top, right, bottom, count)
        return count

    def _search_chain(
        self,
        slot: i64,
        column: i64,
        row: i64,
        left: float,
        top: float,
        right: float,
        bottom: float,
        count: i64,
    ) -> i64:
        while slot != NOWHERE:
            # Cells share buckets, so a box could otherwise be met again from another cell.
            if (
                self._touches(slot, left, top, right, bottom)
                and self.cell(self.lefts[slot]) == column
                and self.cell(self.tops[slot]) == row
            ):
                self.found[count] = i32(slot)
                count += 1
            slot = i64(self.nexts[slot])
        return count

    def _touches(self, slot: i64, left: float, top: float, right: float, bottom: float) -> bool:
        # One comparison instead of four: these branches are a coin toss to the processor.
        apart_x = max(self.lefts[slot] - right, left - self.rights[slot])
        apart_y = max(self.tops[slot] - bottom, top - self.bottoms[slot])
        return max(apart_x, apart_y) <= 0.0

    def trace(self, tracer: Tracer, span: float) -> bool:
        """Show a tracer what lies along the first `span` of its path, roughly nearest first.

        Returns whether it has now seen everything, because that was cheaper.
        """
        if self.slots() > 8 and self._trace_cells(tracer, span):
            return False
        for slot in range(self.slots()):
            if self.is_filled(slot):
                self._show_if_crossed(slot, tracer)
        return True

    def _trace_cells(self, tracer: Tracer, span: float) -> bool:
        """Cross the grid lane by lane along the path's main axis. Gives up if that takes long."""
        path = tracer.path
        size = (
            abs(path.x) + abs(path.y) + (tracer.right - tracer.left) + (tracer.bottom - tracer.top)
        )
        if size > HORIZON:
            return False
        # From the moving box's position, how far either way the corner of a box it meets can lie.
        slack = size * 1e-14
        back_x, forth_x = self.widest - tracer.left + slack, tracer.right + slack
        back_y, forth_y = self.tallest - tracer.top + slack, tracer.bottom + slack
        steep = abs(path.dy) > abs(path.dx)
        along, along_rate, along_back, along_forth = path.x, path.dx, back_x, forth_x
        across, across_rate, across_back, across_forth = path.y, path.dy, back_y, forth_y
        if steep:
            along, along_rate, along_back, along_forth = path.y, path.dy, back_y, forth_y
            across, across_rate, across_back, across_forth = path.x, path.dx, back_x, forth_x
        step: i64 = 1 if along_rate > 0.0 else -1
        lane = self.cell(along - along_back if step > 0 else along + along_forth)
        distance_per_pixel = 1.0 / along_rate
        budget = self.slots()
        while True:
            lane_start = float(lane) * self.cell_size - along
            one_side = (lane_start - along_forth) * distance_per_pixel
            other_side = (lane_start + self.cell_size + along_back) * distance_per_pixel
            enter = max(min(one_side, other_side), 0.0)
            if enter > min(span, tracer.limit + PAD):
                return True
            entered_at = across + across_rate * enter
            left_at = across + across_rate * min(max(one_side, other_side), path.length)
            first = self.cell(min(entered_at, left_at) - across_back)
            last = self.cell(max(entered_at, left_at) + across_forth)
            budget -= max(last - first, 0) + 1
            if budget < 0:
                return False
            for cell in range(first, last + 1):
                bucket = self.bucket(cell, lane) if steep else self.bucket(lane, cell)
                slot = i64(self.heads[bucket])
                while slot != NOWHERE:
                    self._show_if_crossed(slot, tracer)
                    slot = i64(self.nexts[slot])
            lane += step

    def _show_if_crossed(self, slot: i64, tracer: Tracer) -> None:
        distance = tracer.path.reaches_box(
            self.lefts[slot] - tracer.right,
            self.tops[slot] - tracer.bottom,
            self.rights[slot] - tracer.left,
            self.bottoms[slot] - tracer.top,
        )
        if distance <= tracer.limit + PAD:
            tracer.cross(self.entry(slot))
