"""The contact manager: one world's pairs, and every change of their states (see pair.py)."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..colliders.paths import Place
from .pair import ENDED, ENTER_OWED, ENTER_PENDING, ENTERED, FOUND, SEVERED, Pair
from .pair_table import NO_ROW, PairTable
from .pairs_by_entity import PairsByEntity
from .sub_shapes import NO_SUB_SHAPE


@final
class PairCache:
    def __init__(self, max_hits: i64) -> None:
        self.max_hits: Final = max_hits
        self.table = PairTable()
        self.by_entity: PairsByEntity | None = None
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

    def count(self) -> i64:
        return self.table.count()

    def all_pairs(self) -> list[Pair]:
        """In no fixed order."""
        return [self.table.pair(row) for row in range(self.table.count())]

    def pairs_of(self, entities: list[int]) -> list[Pair]:
        """A pair comes once for each of its sides that is listed."""
        by_entity = self.by_entity
        if by_entity is None:
            by_entity = self.by_entity = PairsByEntity(self.table)
        pairs: list[Pair] = []
        for entity in entities:
            by_entity.add_pairs(entity, pairs)
        return pairs

    def add(self, pair: Pair) -> None:
        self.table.add(pair)
        self.by_entity = None

    def clear(self) -> None:
        """Forget every pair, with no exit."""
        self.table, self.by_entity, self.skipped = PairTable(), None, []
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
            for row in range(self.table.count() - 1, -1, -1):
                if not self.table.is_steady(row) and self.table.pair(row).state == SEVERED:
                    self._end(row)

    def renew(self, key_a: i64, key_b: i64, a_place: Place, b_place: Place) -> bool:
        """Carry on the pair of two primitives that have only moved, if they overlapped before."""
        table = self.table
        row = table.row_of(key_a, NO_SUB_SHAPE, key_b, NO_SUB_SHAPE)
        if row == NO_ROW:
            return False
        if not table.is_steady(row):
            pair = table.pair(row)
            if not pair.overlaps or pair.state != ENTERED:
                return False
        table.keep_steady(row, self.frame_id, a_place, b_place)
        return True

    def _find(self, a: Collider, sub_a: i64, b: Collider, sub_b: i64) -> Pair | None:
        row = self.table.row_of(a.key, sub_a, b.key, sub_b)
        return None if row == NO_ROW else self.table.pair(row)

    def add_or_refresh(self, a: Collider, sub_a: i64, b: Collider, sub_b: i64) -> Pair:
        """Record that two sub-shapes meet in this frame. `a` has the lower key."""
        pair = self._find(a, sub_a, b, sub_b)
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
        pair = self._find(a, sub_a, b, sub_b)
        return pair is not None and pair.state != FOUND

    def check_total(self) -> None:
        if self.count() > self.max_hits:
            self._check_count(len([pair for pair in self.all_pairs() if self._goes_on(pair)]))

    def _check_count(self, count: i64) -> None:
        if count > self.max_hits:
            raise RuntimeError(
                f"more than max_hits={self.max_hits} hits in one frame. Use layers (layer= and "
                "collides_with=) to keep apart what need not collide, or raise max_hits"
            )

    def abandon_frame(self) -> None:
        """Forget the pairs that a failed detection began."""
        while self.count() > 0 and self.table.pair(self.count() - 1).state == FOUND:
            self._end(self.count() - 1)

    def close_frame(self) -> None:
        """End the pairs that were not found again, and line up the enters and exits."""
        table = self.table
        for row in range(table.count() - 1, -1, -1):
            if table.is_steady_in(row, self.frame_id):
                continue
            pair = table.pair(row)
            if not self._goes_on(pair):
                self._end(row)
                continue
            if pair.frame_id != self.frame_id:
                _carry_over(pair)
            if pair.state != ENTERED:
                pair.state = ENTER_PENDING
                self.entering.append(pair)

    def _goes_on(self, pair: Pair) -> bool:
        if pair.frame_id == self.frame_id or pair.is_resting():
            return True
        if pair.state != ENTER_OWED or not (pair.a.is_active() and pair.b.is_active()):
            return False
        return pair.a.shape is pair.shape_a and pair.b.shape is pair.shape_b

    def _end(self, row: i64) -> None:
        pair = self.table.pair(row)
        self.table.remove(row)
        self.by_entity = None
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
    if pair.impact is not None and pair.state != ENTER_OWED:
        pair.forget_details()
    pair.rest()
