"""The pairs that have yet to take their turn in a frame's announcements."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..contacts.pair import Pair
from .ordering import comes_before, in_order

# More new pairs than this are sorted in with the rest. Fewer are inserted one by one.
_FEW: Final = 32


@final
class Agenda:
    """Hands pairs out in order, each once. One that is added after its turn is left out."""

    def __init__(self) -> None:
        # From last to first.
        self.waiting: list[Pair] = []
        self.current: Pair | None = None
        self.has_all = False

    def add(self, pairs: list[Pair]) -> None:
        if len(pairs) > _FEW + (len(self.waiting) >> 3):
            self.waiting = in_order(self.waiting + pairs, True)
            self.waiting.reverse()
            return
        for pair in pairs:
            self.waiting.insert(self._place_for(pair), pair)

    def _place_for(self, pair: Pair) -> i64:
        """By binary search."""
        low: i64 = 0
        high: i64 = len(self.waiting)
        while low < high:
            middle = (low + high) >> 1
            if comes_before(pair, self.waiting[middle], True):
                low = middle + 1
            else:
                high = middle
        return low

    def next_pair(self) -> Pair | None:
        current = self.current
        while self.waiting:
            pair = self.waiting.pop()
            if current is None or comes_before(current, pair, True):
                self.current = pair
                return pair
        return None
