"""The contact manager: one world's pairs, and every change of their states (see pair.py)."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider
from .pair import ENDED, ENTER_OWED, ENTER_PENDING, ENTERED, FOUND, SEVERED, Pair
from .pair_table import PairTable


@final
class PairCache:
    def __init__(self, max_hits: i64) -> None:
        self.max_hits: Final = max_hits
        self.table: Final = PairTable()
        # All that are in the table, in no fixed order.
        self.pairs: list[Pair] = []
        # Counts detections, failed ones too.
        self.frame_id: i64 = 0
        self.new_count: i64 = 0
        # Those that wait for their enter, and ended ones that wait for their exit.
        self.entering: list[Pair] = []
        self.exiting: list[Pair] = []
        # Those whose enter or exit has been announced in this frame.
        self.entered: list[Pair] = []
        self.exited: list[Pair] = []
        self.skipped: list[Pair] = []
        self.has_severed = False
        # What pairs have let go of. It is freed after the search, as a `__del__` may do anything.
        self.replaced: list[object] = []

    def add(self, pair: Pair) -> None:
        self.table.add(pair)
        self.pairs.append(pair)

    def clear(self) -> None:
        """Forget every pair, with no exit."""
        for pair in self.pairs:
            self.table.remove(pair)
        self.pairs, self.skipped = [], []
        self.entering, self.exiting, self.entered, self.exited = [], [], [], []
        self.has_severed = False

    # Detection

    def open_frame(self) -> None:
        self.frame_id += 1
        self.new_count = 0
        self.entering.clear()
        self.entered.clear()
        self.exited.clear()
        for pair in self.skipped:
            pair.is_skipped = False
        self.skipped.clear()
        if self.has_severed:
            self.has_severed = False
            for pair in self.pairs:
                if pair.state == SEVERED:
                    self._end(pair)
            self.pairs = [pair for pair in self.pairs if pair.state != ENDED]

    def add_or_refresh(self, a: Collider, sub_a: i64, b: Collider, sub_b: i64) -> Pair:
        """Record that two sub-shapes meet in this frame. `a` has the lower key."""
        pair = self.table.find(a.key, sub_a, b.key, sub_b)
        if pair is None:
            self.new_count += 1
            self._check_count(self.new_count)
            pair = Pair(a, sub_a, b, sub_b, self.frame_id)
            self.add(pair)
        elif pair.frame_id != self.frame_id and pair.is_resting():
            # It is found by an impact alone, and its overlap still holds.
            pair.frame_id = self.frame_id
            pair.forget_details()
            pair.rest()
        else:
            is_same = pair.a is a and pair.b is b
            if not (is_same and pair.shape_a is a.shape and pair.shape_b is b.shape):
                self.replaced.append((pair.a, pair.shape_a, pair.b, pair.shape_b))
            pair.refresh(a, b, self.frame_id)
        return pair

    def met_last_frame(self, a: Collider, sub_a: i64, b: Collider, sub_b: i64) -> bool:
        pair = self.table.find(a.key, sub_a, b.key, sub_b)
        return pair is not None and pair.state != FOUND

    def check_total(self) -> None:
        if len(self.pairs) > self.max_hits:
            self._check_count(len([pair for pair in self.pairs if self._goes_on(pair)]))

    def _check_count(self, count: i64) -> None:
        if count > self.max_hits:
            raise RuntimeError(
                f"more than max_hits={self.max_hits} hits in one frame. Use layers (layer= and "
                "collides_with=) to keep apart what need not collide, or raise max_hits"
            )

    def abandon_frame(self) -> None:
        """Forget the pairs that a failed detection began."""
        while self.pairs and self.pairs[-1].state == FOUND:
            self._end(self.pairs.pop())

    def close_frame(self) -> None:
        """End the pairs that were not found again, and line up the enters and exits."""
        pairs = self.pairs
        i: i64 = 0
        while i < len(pairs):
            pair = pairs[i]
            if pair.frame_id == self.frame_id and pair.state == ENTERED:
                i += 1
            elif self._goes_on(pair):
                if pair.frame_id != self.frame_id:
                    _carry_over(pair)
                if pair.state != ENTERED:
                    pair.state = ENTER_PENDING
                    self.entering.append(pair)
                i += 1
            else:
                self._end(pair)
                # Their order here does not matter, and this leaves the others untouched.
                pairs[i] = pairs[-1]
                pairs.pop()

    def _goes_on(self, pair: Pair) -> bool:
        if pair.frame_id == self.frame_id or pair.is_resting():
            return True
        if pair.state != ENTER_OWED or not (pair.a.is_active() and pair.b.is_active()):
            return False
        return pair.a.shape is pair.shape_a and pair.b.shape is pair.shape_b

    def _end(self, pair: Pair) -> None:
        self.table.remove(pair)
        if pair.state == ENTERED or pair.state == SEVERED:
            self.exiting.append(pair)
        pair.state = ENDED

    # Dispatch

    def mark_entered(self, pair: Pair) -> None:
        pair.state = ENTERED
        self.entered.append(pair)

    def skip(self, pair: Pair) -> None:
        pair.is_skipped = True
        self.skipped.append(pair)

    def owe_unannounced_enters(self) -> None:
        for pair in self.entering:
            if pair.state == ENTER_PENDING and not pair.is_skipped:
                pair.state = ENTER_OWED
                self.skip(pair)

    def sever(self, pair: Pair) -> None:
        if pair.state == ENTERED:
            pair.state = SEVERED
            self.has_severed = True


def _carry_over(pair: Pair) -> None:
    """For a pair that goes on although it was not found again."""
    if not pair.is_resting():
        # It is here only for its owed enter, and ends in the next frame.
        pair.hit()
        pair.overlaps = False
        return
    if pair.impacts is not None and pair.state != ENTER_OWED:
        pair.forget_details()
    pair.rest()
