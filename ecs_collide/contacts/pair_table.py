"""Pairs of shapes that meet, as the rows of a chained hash table in flat arrays.

A pair is known by its keys and sub-shape ids, so it outlasts the replacement of a shape. It keeps
its row from its enter until its exit has been announced. Side A has the lower key.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i32, i64

from ..broadphase.proxies import INDEX
from ..colliders.collider import ComponentTypes, Side
from ..colliders.keys import entity_of
from ..forms.history import Revision, now
from .contact_log import NO_ENTRY, ContactLog
from .hit import Hit, all_contacts

NO_ROW: Final = -1
A: Final = 0
B: Final = 1

# The integers of a row. Side B's key and sub-shape follow side A's.
NUMBERS: Final = 8
KEY: Final = 0
SUB: Final = 2
NEXT: Final = 4
# The latest detection that found it.
FRAME: Final = 5
# A state in the lowest bits, and flags.
STATUS: Final = 6
# The latest entry of its log.
IMPACT: Final = 7

STATE_BITS: Final = 7
# These numbers are part of the stored format.
# The running detection has found it for the first time.
FOUND: Final = 0
# Its enter is to be announced. If it is not found again before that happens, it ends unheard.
ENTER_PENDING: Final = 1
# An exception or a change of world cut the frame short. Its enter comes next frame, found or not.
ENTER_OWED: Final = 2
# Its enter has been announced, so one exit must follow.
ENTERED: Final = 3
# One of its shapes was disabled when the frame ended. It exits next frame, found or not.
SEVERED: Final = 4
# It cannot be looked up, and has had its exit or is waiting for it.
ENDED: Final = 5
FREE: Final = 7
# The shapes overlap, as opposed to one having only run into the other.
OVERLAPS: Final = 8
# It is left out of this frame's lists, as a handler has taken one side away.
SKIPPED: Final = 16

# The floats of a row: the x and y of each side when they last overlapped, and the time of impact.
FLOATS: Final = 5
TIME: Final = 4

Places = tuple[float, float, float, float]


@final
class PairTable:
    def __init__(self) -> None:
        self.numbers = vec[i64]()
        self.floats = vec[float]()
        self.heads = vec[i32]([NO_ROW])
        # Two to a row: the sides, and each entity's components at the enter, which route the exit.
        self.sides: list[Side | None] = []
        self.types: list[ComponentTypes | None] = []
        # One to a row: what it ran into, and its Hit once a game has asked for that.
        self.logs: list[ContactLog | None] = []
        self.hits: list[Hit | None] = []
        # Rows below `used` have been handed out at some time; `count` of them can be looked up.
        self.used: i64 = 0
        self.count: i64 = 0
        self.first_free: i64 = NO_ROW
        # Chains of the sides, 2 * row and one more, by entity. Empty until something asks.
        self.entity_heads = self.entity_nexts = vec[i32]()
        # The cells and pixels at the latest detection, and at the one before.
        self.revision = self.earlier_revision = now()
        # What rows have let go of. It is freed after the search, as a `__del__` may do anything.
        self.dropped: list[object] = []

    def get(self, row: i64, field: i64) -> i64:
        at = (row & INDEX) * NUMBERS + field
        return self.numbers[at]

    def put(self, row: i64, field: i64, value: i64) -> None:
        self.numbers[(row & INDEX) * NUMBERS + field] = value

    def state(self, row: i64) -> i64:
        return self.get(row, STATUS) & STATE_BITS

    def set_state(self, row: i64, state: i64) -> None:
        self.put(row, STATUS, self.get(row, STATUS) & ~STATE_BITS | state)

    def has(self, row: i64, flag: i64) -> bool:
        return self.get(row, STATUS) & flag != 0

    def set_flag(self, row: i64, flag: i64, is_set: bool) -> None:
        numbers, at = self.numbers, (row & INDEX) * NUMBERS + STATUS
        numbers[at] = numbers[at] & ~flag | flag * i64(is_set)

    def time(self, row: i64) -> float:
        at = row * FLOATS + TIME
        return self.floats[at]

    def places(self, row: i64) -> Places:
        floats, at = self.floats, row * FLOATS
        return floats[at], floats[at + 1], floats[at + 2], floats[at + 3]

    def set_overlap(self, row: i64, places: Places) -> None:
        floats, at = self.floats, row * FLOATS
        floats[at], floats[at + 1], floats[at + 2], floats[at + 3] = places
        self.set_flag(row, OVERLAPS, True)

    def side(self, row: i64, which: i64) -> Side:
        side = self.sides[2 * row + which]
        assert side is not None
        return side

    def set_side(self, row: i64, which: i64, side: Side | None) -> None:
        old = self.sides[2 * row + which]
        if old is not side:
            self.dropped.append(old)
            self.sides[2 * row + which] = side

    def add_impact(self, row: i64, log: ContactLog, entry: i64, time: float) -> None:
        """All of a frame's impacts are in one log."""
        numbers, floats, at = self.numbers, self.floats, (row & INDEX) * NUMBERS
        log.earlier[entry], numbers[at + IMPACT] = numbers[at + IMPACT], entry
        floats[row * FLOATS + TIME] = min(floats[row * FLOATS + TIME], time)
        self.logs[row] = log

    def forget_details(self, row: i64) -> None:
        numbers, at = self.numbers, (row & INDEX) * NUMBERS
        self.hits[row] = None
        if numbers[at + IMPACT] != NO_ENTRY:
            self.dropped.append(self.logs[row])
            self.logs[row] = None
            numbers[at + IMPACT], self.floats[row * FLOATS + TIME] = NO_ENTRY, 1.0

    def hit(self, row: i64) -> Hit:
        return self._hit_in(row, self.revision)

    def last_hit(self, row: i64) -> Hit:
        """Of a pair that the latest detection did not find."""
        return self._hit_in(row, self.earlier_revision)

    def exit_hit(self, row: i64) -> Hit:
        """Has the contact of its last frame. Exits have no time of their own."""
        last = self.last_hit(row)
        if last.time == 1.0:
            return last
        return Hit(last._side_a, last._side_b, 1.0, all_contacts(last))

    def _hit_in(self, row: i64, revision: Revision) -> Hit:
        hit = self.hits[row]
        if hit is None:
            latest, time = self.get(row, IMPACT), self.time(row)
            log = None if latest == NO_ENTRY else self.logs[row]
            impacts = None if log is None else log.impacts(latest)
            hit = self.hits[row] = Hit(self.side(row, A), self.side(row, B), time, impacts)
            if log is None or (self.has(row, OVERLAPS) and time == 1.0):
                hit._revision, hit._places = revision, self.places(row)
        return hit

    def row_of(self, key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> i64:
        numbers, heads = self.numbers, self.heads
        row = i64(heads[_hash(key_a, sub_a, key_b, sub_b) & (len(heads) - 1) & INDEX])
        while row != NO_ROW:
            at = (row & INDEX) * NUMBERS
            same_keys = numbers[at + KEY] == key_a and numbers[at + KEY + B] == key_b
            if same_keys and numbers[at + SUB] == sub_a and numbers[at + SUB + B] == sub_b:
                break
            row = numbers[at + NEXT]
        return row

    def rows(self) -> vec[i64]:
        """All that can be looked up, in no fixed order."""
        return vec[i64]([row for row in range(self.used) if self.state(row) < ENDED])

    def rows_of(self, entities: list[int]) -> vec[i64]:
        """A pair comes once for each of its sides that is listed."""
        rows = vec[i64]()
        if entities and len(self.entity_heads) == 0:
            self._chain_by_entity()
        for entity in entities:
            side = i64(self.entity_heads[self._entity_bucket(entity)])
            while side != NO_ROW:
                if entity_of(self.get(side >> 1, KEY + (side & 1))) == entity:
                    rows = append(rows, side >> 1)
                side = i64(self.entity_nexts[side])
        return rows

    def _chain_by_entity(self) -> None:
        heads = self.entity_heads = vec[i32]([NO_ROW] * len(self.heads))
        nexts = self.entity_nexts = vec[i32]([0] * (2 * self.used))
        for row in self.rows():
            for which in range(i64(2)):
                bucket = self._entity_bucket(entity_of(self.get(row, KEY + which)))
                nexts[2 * row + which], heads[bucket] = heads[bucket], i32(2 * row + which)

    def _entity_bucket(self, entity: i64) -> i64:
        return (entity * 0x1E3779B97F4A7C15 >> 32) & (len(self.heads) - 1)

    def add(self, a: Side, b: Side, frame_id: i64, state: i64) -> i64:
        row = self.first_free
        if row == NO_ROW:
            row = self.used
            if row == len(self.hits):
                self._grow(max(row, 16))
            self.used += 1
        else:
            self.first_free = self.get(row, NEXT)
        numbers, at = self.numbers, row * NUMBERS
        numbers[at + KEY], numbers[at + KEY + B] = a.key, b.key
        numbers[at + SUB], numbers[at + SUB + B] = a.sub, b.sub
        numbers[at + FRAME], numbers[at + STATUS], numbers[at + IMPACT] = frame_id, state, NO_ENTRY
        self.sides[2 * row], self.sides[2 * row + B] = a, b
        self.floats[row * FLOATS + TIME] = 1.0
        self._link(row)
        self.count, self.entity_heads = self.count + 1, vec[i32]()
        return row

    def end(self, row: i64) -> None:
        """It can no longer be looked up, but can be read until it is freed."""
        bucket, following = self._bucket(row), self.get(row, NEXT)
        before = i64(self.heads[bucket])
        if before == row:
            self.heads[bucket] = i32(following)
        else:
            while self.get(before, NEXT) != row:
                before = self.get(before, NEXT)
            self.put(before, NEXT, following)
        self.set_state(row, ENDED)
        self.count, self.entity_heads = self.count - 1, vec[i32]()

    def free(self, row: i64) -> None:
        self.forget_details(row)
        for which in range(i64(2)):
            self.set_side(row, which, None)
            self.types[2 * row + which] = None
        self.put(row, STATUS, FREE)
        self.put(row, NEXT, self.first_free)
        self.first_free = row

    def packed(self) -> PairTable:
        """The same pairs with no free rows between them, in a table with none that have ended."""
        table = PairTable()
        table.revision, table.earlier_revision = self.revision, self.earlier_revision
        for old in self.rows():
            row = table.add(self.side(old, A), self.side(old, B), 0, FOUND)
            for field in range(i64(FRAME), NUMBERS):
                table.put(row, field, self.get(old, field))
            for field in range(i64(FLOATS)):
                table.floats[row * FLOATS + field] = self.floats[old * FLOATS + field]
            table.types[2 * row : 2 * row + 2] = self.types[2 * old : 2 * old + 2]
            table.logs[row], table.hits[row] = self.logs[old], self.hits[old]
        return table

    def _bucket(self, row: i64) -> i64:
        key_a, key_b = self.get(row, KEY), self.get(row, KEY + B)
        mixed = _hash(key_a, self.get(row, SUB), key_b, self.get(row, SUB + B))
        return mixed & (len(self.heads) - 1)

    def _link(self, row: i64) -> None:
        bucket = self._bucket(row)
        self.put(row, NEXT, i64(self.heads[bucket]))
        self.heads[bucket] = i32(row)

    def _grow(self, more: i64) -> None:
        self.numbers = extend(self.numbers, vec[i64]([0] * (more * NUMBERS)))
        self.floats = extend(self.floats, vec[float]([0.0] * (more * FLOATS)))
        self.sides += [None] * (2 * more)
        self.types += [None] * (2 * more)
        self.logs += [None] * more
        self.hits += [None] * more
        self.heads = vec[i32]([NO_ROW] * (2 * len(self.hits)))
        for row in self.rows():
            self._link(row)


def _hash(key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> i64:
    """Multiplicative hashing (Knuth). Only its lowest 28 bits are the same compiled and not."""
    mixed = entity_of(key_a) * 0x1E3779B97F4A7C15 + entity_of(key_b) * 0x42B2AE3D27D4EB4F
    return (mixed + (key_a + sub_a + (key_b + sub_b) * 31) * 0x165667B19E3779F9) >> 36
