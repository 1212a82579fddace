"""The order of events: by time, then ids."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from ..colliders.keys import KIND_BITS
from ..contacts.pair_table import FLOATS, NO_ROW, NUMBERS, TIME, PairTable


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Agenda:
    """A binary heap that hands pairs out in order, each once.

    One that is added after its turn is left out.
    """

    def __init__(self, table: PairTable, by_time: bool, rows: vec[i64]) -> None:
        self.numbers: Final = table.numbers
        self.floats: Final = table.floats
        self.by_time: Final = by_time
        self.heap = vec[i64](capacity=len(rows))
        self.count: i64 = 0
        self.current: i64 = NO_ROW
        self.has_all = False
        self.add(rows)

    def add(self, rows: vec[i64]) -> None:
        for row in rows:
            if self.count == len(self.heap):
                self.heap = append(self.heap, row)
            self._sift_up(self.count, row)
            self.count += 1

    def next_pair(self) -> i64:
        heap = self.heap
        while self.count > 0:
            first = heap[0]
            self.count -= 1
            # Floyd's way: the hole sinks to a leaf, and the last row rises from there.
            hole: i64 = 0
            while (child := 2 * hole + 1) < self.count:
                child += i64(self._precedes(heap[child + 1], heap[child]))
                heap[hole], hole = heap[child], child
            self._sift_up(hole, heap[self.count])
            if self.current == NO_ROW or self._precedes(self.current, first):
                self.current = first
                return first
        return NO_ROW

    def _sift_up(self, hole: i64, row: i64) -> None:
        heap = self.heap
        while hole > 0 and self._precedes(row, heap[(hole - 1) >> 1]):
            heap[hole], hole = heap[(hole - 1) >> 1], (hole - 1) >> 1
        heap[hole] = row

    def _precedes(self, one: i64, other: i64) -> bool:
        numbers, floats = self.numbers, self.floats
        time, other_time = floats[one * FLOATS + TIME], floats[other * FLOATS + TIME]
        if time != other_time and self.by_time:
            return time < other_time
        one, other = one * NUMBERS, other * NUMBERS
        for field in range(i64(6)):
            # First the entities, which are the keys' high bits, and then the keys and sub-shapes.
            at, shift = (field, i64(KIND_BITS)) if field < 2 else (field - 2, i64(0))
            if numbers[one + at] >> shift != numbers[other + at] >> shift:
                return numbers[one + at] < numbers[other + at]
        return False


def in_order(table: PairTable, by_time: bool, rows: vec[i64]) -> vec[i64]:
    agenda, ordered = Agenda(table, by_time, rows), vec[i64](capacity=len(rows))
    while (row := agenda.next_pair()) != NO_ROW:
        ordered = append(ordered, row)
    return ordered
