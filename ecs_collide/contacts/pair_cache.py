"""The contact manager: one world's pairs, and every change of their states.

FOUND -> ENTER_PENDING -> ENTERED -> ENDED
            ^   |            |         ^
            |   v            v         |
         ENTER_OWED       SEVERED -----+
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..colliders.collider import Collider, Side
from ..forms.history import now
from .contact_log import NO_ENTRY, ContactLog
from .pair_table import (
    ENDED,
    ENTER_OWED,
    ENTER_PENDING,
    ENTERED,
    FOUND,
    FRAME,
    IMPACT,
    NO_ROW,
    OVERLAPS,
    SEVERED,
    SKIPPED,
    A,
    B,
    PairTable,
)


@final
class PairCache:
    """A pair is the number of its row in `table`."""

    def __init__(self, max_hits: i64) -> None:
        self.max_hits: Final = max_hits
        self.table = PairTable()
        self.log = ContactLog(0)
        # Counts detections, failed ones too.
        self.frame_id: i64 = 0
        self.new_count: i64 = 0
        # Those that wait for their enter, and ended ones that wait for their exit.
        self.entering, self.exiting = vec[i64](), vec[i64]()
        # Those whose enter or exit has been announced in this frame.
        self.entered, self.exited = vec[i64](), vec[i64]()
        self.skipped, self.severed = vec[i64](), vec[i64]()

    def clear(self) -> None:
        """Forget every pair, with no exit."""
        self.table, self.exiting = PairTable(), vec[i64]()
        self._clear_lists()

    def _clear_lists(self) -> None:
        self.entering, self.entered, self.exited = vec[i64](), vec[i64](), vec[i64]()
        self.skipped, self.severed = vec[i64](), vec[i64]()

    def add_saved(self, a: Side, b: Side, state: i64, is_announced: bool) -> i64:
        row = self.table.add(a, b, self.frame_id, state)
        if state == ENDED:
            self.table.end(row)
        if state == ENDED and is_announced:
            self.exited = append(self.exited, row)
        elif state == ENDED:
            self.exiting = append(self.exiting, row)
        elif is_announced:
            self.entered = append(self.entered, row)
        if state == SEVERED:
            self.severed = append(self.severed, row)
        return row

    # Detection

    def open_frame(self) -> None:
        table = self.table
        self.frame_id += 1
        self.new_count = 0
        for row in self.exited:
            table.free(row)
        # Exits that an exception has put off are about to lose their revision.
        for row in self.exiting:
            table.last_hit(row)
        table.earlier_revision, table.revision = table.revision, now()
        for row in self.skipped:
            table.set_flag(row, SKIPPED, False)
        for row in self.severed:
            self._end(row)
        self._clear_lists()
        if table.used > 4 * table.count + 64 and len(self.exiting) == 0:
            self.table = table.packed()
            self.table.dropped.append(table)

    def add_overlap(self, a: Side, b: Side) -> None:
        if b.key < a.key:
            a, b = b, a
        a_x, a_y = a.collider.place()
        b_x, b_y = b.collider.place()
        self.table.set_overlap(self._found(a, b), (a_x, a_y, b_x, b_y))

    def add_logged(self, a: Side, b: Side, entry: i64, time: float) -> None:
        row = self._found(a, b) if a.key < b.key else self._found(b, a)
        self.table.add_impact(row, self.log, entry, time)

    def _found(self, a: Side, b: Side) -> i64:
        table = self.table
        row = table.row_of(a.key, a.sub, b.key, b.sub)
        if row == NO_ROW:
            self.new_count += 1
            self._check_count(self.new_count)
            return table.add(a, b, self.frame_id, FOUND)
        if table.get(row, FRAME) != self.frame_id:
            table.put(row, FRAME, self.frame_id)
            table.set_flag(row, OVERLAPS, self.is_resting(row))
            table.forget_details(row)
            table.set_side(row, A, a)
            table.set_side(row, B, b)
        return row

    def met_last_frame(self, a: Collider, sub_a: i64, b: Collider, sub_b: i64) -> bool:
        if b.key < a.key:
            return self.met_last_frame(b, sub_b, a, sub_a)
        row = self.table.row_of(a.key, sub_a, b.key, sub_b)
        return row != NO_ROW and self.table.state(row) != FOUND

    def is_resting(self, row: i64) -> bool:
        """Whether it overlaps as it did, so that detection has not looked at it again."""
        table = self.table
        return table.has(row, OVERLAPS) and not (
            table.side(row, A).collider.has_moved() or table.side(row, B).collider.has_moved()
        )

    def check_total(self) -> None:
        table = self.table
        if table.count > self.max_hits:
            unfound = [row for row in table.rows() if table.get(row, FRAME) != self.frame_id]
            ending = [row for row in unfound if not (self.is_resting(row) or self._is_owed(row))]
            self._check_count(table.count - len(ending))

    def _check_count(self, count: i64) -> None:
        if count > self.max_hits:
            raise RuntimeError(
                f"more than max_hits={self.max_hits} hits in one frame. Use layers (layer= and "
                "collides_with=) to keep apart what need not collide, or raise max_hits"
            )

    def abandon_frame(self) -> None:
        """Forget the pairs that a failed detection began."""
        for row in self.table.rows():
            if self.table.state(row) == FOUND:
                self._end(row)
        self.table.dropped.clear()

    def close_frame(self) -> None:
        """End the pairs that were not found again, and line up the enters and exits."""
        table = self.table
        for row in range(table.used):
            state, is_found = table.state(row), table.get(row, FRAME) == self.frame_id
            if state >= ENDED or (is_found and state == ENTERED):
                continue
            if not (is_found or self._carry_over(row)):
                self._end(row)
            elif state != ENTERED:
                table.set_state(row, ENTER_PENDING)
                self.entering = append(self.entering, row)
        if self.log.count > 0:
            self.table.dropped.append(self.log)
            self.log = ContactLog(self.log.count)

    def _is_owed(self, row: i64) -> bool:
        table = self.table
        is_owed = table.state(row) == ENTER_OWED
        return is_owed and table.side(row, A).is_current() and table.side(row, B).is_current()

    def _carry_over(self, row: i64) -> bool:
        """Returns whether a pair goes on although it was not found again."""
        table = self.table
        if not self.is_resting(row):
            if not self._is_owed(row):
                return False
            # It is here only for its enter, and ends in the next frame.
            table.last_hit(row)
            table.set_flag(row, OVERLAPS, False)
            return True
        if table.get(row, IMPACT) != NO_ENTRY and table.state(row) != ENTER_OWED:
            table.forget_details(row)
        if table.earlier_revision.is_outdated:
            # It goes on with the cells and pixels as they are now.
            table.hits[row] = None
        return True

    def _end(self, row: i64) -> None:
        was_announced = self.table.state(row) >= ENTERED
        self.table.end(row)
        if was_announced:
            self.exiting = append(self.exiting, row)
        else:
            self.table.free(row)

    # Dispatch

    def mark_entered(self, row: i64) -> None:
        self.table.set_state(row, ENTERED)
        self.entered = append(self.entered, row)

    def skip(self, row: i64) -> None:
        self.table.set_flag(row, SKIPPED, True)
        self.skipped = append(self.skipped, row)

    def owe_unannounced_enters(self) -> None:
        for row in self.entering:
            if self.table.state(row) == ENTER_PENDING and not self.table.has(row, SKIPPED):
                self.table.set_state(row, ENTER_OWED)
                self.skip(row)

    def sever(self, row: i64) -> None:
        if self.table.state(row) == ENTERED:
            self.table.set_state(row, SEVERED)
            self.severed = append(self.severed, row)
