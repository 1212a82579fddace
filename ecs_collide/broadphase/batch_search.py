"""Searching one hashed grid round all the moved boxes of another, breadth first.

One search at a time spends most of its time on mispredicted branches: whether a bucket is empty,
where its chain ends, whether a box touches. Here those only decide whether a queue grows.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from .candidates import Candidates, packed, unpacked
from .hash_grid import HashGrid
from .proxies import IN_USE, MOVED, NO_PROXY, box_in, boxes_touch

_BOXES_AT_ONCE: Final = 64


def suits_batch_search(source: HashGrid, target: HashGrid) -> bool:
    """Whether the target's chains are up to date, and no search looks at more than 2x2 cells."""
    window = max(source.widest + target.widest, source.tallest + target.tallest)
    is_plain = not (source.has_spines or target.has_spines) and target.unhashed_count == 0
    return is_plain and window <= target.cell_size * 0.99 and source.moved_count >= _BOXES_AT_ONCE


def batch_search(source: HashGrid, target: HashGrid, out: Candidates) -> bool:
    """Add (target's, source's) pairs, but for those where both have moved.

    Gives up at a box so far out that rounding makes it span more cells.
    """
    # Each entry is a proxy of the target, and the proxy of the source that is to be tried on it.
    queue = vec[i64]([0] * (4 * _BOXES_AT_ONCE + 1))
    touching = vec[i64]([0] * (4 * _BOXES_AT_ONCE + 1))
    records, other_records = source.records, target.records
    done: i64 = 0
    while done < source.moved_count:
        waiting: i64 = 0
        for n in range(done, min(done + _BOXES_AT_ONCE, source.moved_count)):
            proxy = i64(source.moved[n])
            if not source.has(proxy, IN_USE):
                continue
            column, row, last_column, last_row = target.cells_round(box_in(records, proxy))
            if last_column - column > 1 or last_row - row > 1:
                return False
            is_wide, is_tall = last_column - column, last_row - row
            waiting = _enqueue(queue, waiting, target.first_in(column, row), proxy, 1)
            waiting = _enqueue(queue, waiting, target.first_in(column + 1, row), proxy, is_wide)
            waiting = _enqueue(queue, waiting, target.first_in(column, row + 1), proxy, is_tall)
            head = target.first_in(column + 1, row + 1)
            waiting = _enqueue(queue, waiting, head, proxy, is_wide & is_tall)
        done += _BOXES_AT_ONCE
        while waiting > 0:
            count, waiting = waiting, 0
            found: i64 = 0
            for i in range(count):
                other, proxy = unpacked(queue[i])
                touching[found] = queue[i]
                found += i64(boxes_touch(box_in(records, proxy), box_in(other_records, other)))
                waiting = _enqueue(queue, waiting, i64(target.nexts[other]), proxy, 1)
            for i in range(found):
                other, proxy = unpacked(touching[i])
                if not target.has(other, MOVED):
                    out.add(other, proxy)
    return True


def _enqueue(queue: vec[i64], count: i64, other: i64, proxy: i64, is_wanted: i64) -> i64:
    """Always written, and kept only if it counts. Returns the new count."""
    queue[count] = packed(other, proxy)
    return count + (is_wanted & i64(other != NO_PROXY))
