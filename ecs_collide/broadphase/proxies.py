"""Packed storage that a Position writes its moves straight into.

A frame then runs through a few arrays instead of visiting ten thousand objects.
"""

from __future__ import annotations

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64, u8

# Each slot has a record of eight numbers, which fills a cache line: its position, its box
# relative to that, and where it was before its first move of the frame.
RECORD: Final = 8
X: Final = 0
Y: Final = 1
LEFT: Final = 2
TOP: Final = 3
RIGHT: Final = 4
BOTTOM: Final = 5
START_X: Final = 6
START_Y: Final = 7

# Marks of a slot: it has moved since the last frame; since it was last filed under a cell.
MOVED: Final = 1
NEEDS_REHASH: Final = 2


class Spots:
    def __init__(self) -> None:
        self.records = vec[float]()
        self.marks = vec[u8]()
        # The slots that have each mark.
        self.moved = vec[i32]()
        self.moved_count: i64 = 0
        self.unhashed = vec[i32]()
        self.unhashed_count: i64 = 0


def move_proxy(spots: Spots, proxy: i64, x: float, y: float) -> None:
    records, at = spots.records, proxy * RECORD
    marks = spots.marks[proxy]
    if marks & (MOVED | NEEDS_REHASH) != MOVED | NEEDS_REHASH:
        spots.marks[proxy] = marks | (MOVED | NEEDS_REHASH)
        if not marks & MOVED:
            records[at + START_X] = records[at + X]
            records[at + START_Y] = records[at + Y]
            count = spots.moved_count
            spots.moved[count] = i32(proxy)
            spots.moved_count = count + 1
        if not marks & NEEDS_REHASH:
            count = spots.unhashed_count
            spots.unhashed[count] = i32(proxy)
            spots.unhashed_count = count + 1
    records[at + X] = x
    records[at + Y] = y
