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
STIRRED: Final = 1
ADRIFT: Final = 2


class Spots:
    def __init__(self) -> None:
        self.records = vec[float]()
        self.marks = vec[u8]()
        # The slots that have each mark.
        self.stirred = vec[i32]()
        self.stirred_count: i64 = 0
        self.adrift = vec[i32]()
        self.adrift_count: i64 = 0


def move_spot(spots: Spots, slot: i64, x: float, y: float) -> None:
    records, at = spots.records, slot * RECORD
    marks = spots.marks[slot]
    if marks & (STIRRED | ADRIFT) != STIRRED | ADRIFT:
        spots.marks[slot] = marks | (STIRRED | ADRIFT)
        if not marks & STIRRED:
            records[at + START_X] = records[at + X]
            records[at + START_Y] = records[at + Y]
            count = spots.stirred_count
            spots.stirred[count] = i32(slot)
            spots.stirred_count = count + 1
        if not marks & ADRIFT:
            count = spots.adrift_count
            spots.adrift[count] = i32(slot)
            spots.adrift_count = count + 1
    records[at + X] = x
    records[at + Y] = y
