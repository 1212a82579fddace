"""What has been run into since the last frame, as numbers. Objects are made for what is read."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from ..colliders.collider import Collider, Side
from ..forms.history import Revision, now
from ..results import Contact
from .lazy_contact import LazyContact
from .mover_contacts import MoverContact
from .sub_shapes import side_of

NO_ENTRY: Final = -1
# An entry's floats: the mover's x and y, the other's, the normal, the point, time and distance.
_FLOATS: Final = 10
_FIRST_THINNING: Final = 16_384


@final
class ContactLog:
    """Entries never change, and each frame begins a new log. So a log and a number name a contact.

    What stopped movers comes first, and becomes hits at the frame, which adds swept impacts.
    """

    def __init__(self, room: i64) -> None:
        self.count: i64 = 0
        self.floats = vec[float]([0.0] * (room * _FLOATS))
        # For each entry, the one before it of the same pair.
        self.earlier = vec[i64]([0] * room)
        # Two to an entry, if it is a mover's: the mover, and what it met.
        self.sides: list[Side | None] = []
        # Each contact or, until that is made, the cells and pixels that it is to see.
        self.made: list[LazyContact | Revision] = []
        self.thin_at: i64 = _FIRST_THINNING

    def add_stop(
        self,
        mover: Collider,
        x: float,
        y: float,
        other: Collider,
        normal_x: float,
        normal_y: float,
        point_x: float,
        point_y: float,
        time: float,
        distance: float,
    ) -> i64:
        """As `add_mover_contact`, with no object until `mover_contact` is asked for it."""
        entry = self.add(side_of(mover), side_of(other), now())
        floats, at = self.floats, entry * _FLOATS
        floats[at], floats[at + 1] = x, y
        floats[at + 2], floats[at + 3] = other.place()
        floats[at + 4], floats[at + 5] = normal_x, normal_y
        floats[at + 6], floats[at + 7] = point_x, point_y
        floats[at + 8], floats[at + 9] = time, distance
        return entry

    def add_mover_contact(self, contact: MoverContact) -> i64:
        return self.add(side_of(contact.mover), side_of(contact.other), contact)

    def add(self, mover: Side | None, other: Side | None, made: LazyContact | Revision) -> i64:
        entry = self.count
        if entry == len(self.earlier):
            self.earlier = extend(self.earlier, vec[i64]([0] * (entry + 4)))
            self.floats = extend(self.floats, vec[float]([0.0] * ((entry + 4) * _FLOATS)))
        self.sides.append(mover)
        self.sides.append(other)
        self.made.append(made)
        self.count += 1
        return entry

    def mover_contact(self, entry: i64) -> MoverContact:
        made = self.made[entry]
        if isinstance(made, MoverContact):
            return made
        mover, other = self.sides[2 * entry], self.sides[2 * entry + 1]
        assert mover is not None and other is not None and isinstance(made, Revision)
        floats, at = self.floats, entry * _FLOATS
        contact = Contact(floats[at + 4], floats[at + 5], 0.0, floats[at + 6], floats[at + 7])
        x, y, time, distance = floats[at], floats[at + 1], floats[at + 8], floats[at + 9]
        met = MoverContact(mover.collider, x, y, other.collider, contact, time, distance)
        # The colliders may have changed since.
        met.first, met.second = mover.form, other.form
        met.date_back(made)
        met.second_x, met.second_y, met.other_shape = floats[at + 2], floats[at + 3], other.shape
        self.made[entry] = met
        return met

    def mover_contacts(self) -> list[MoverContact]:
        return [self.mover_contact(i) for i in range(self.count) if self.sides[2 * i] is not None]

    def impacts(self, latest: i64) -> list[LazyContact]:
        """Those of one pair, in order."""
        found: list[LazyContact] = []
        while latest != NO_ENTRY:
            met = self.made[latest]
            found.append(self.mover_contact(latest) if isinstance(met, Revision) else met)
            latest = self.earlier[latest]
        found.reverse()
        return found

    def thinned(self) -> ContactLog:
        """A game that never calls `process` must not pile these up: keep each pair's latest."""
        latest: dict[tuple[int, int], i64] = {}
        for entry in range(self.count):
            mover, other = self.sides[2 * entry], self.sides[2 * entry + 1]
            if mover and other and mover.collider.is_active() and other.collider.is_active():
                latest[mover.key, other.key] = entry
        log = ContactLog(len(latest))
        for entry in latest.values():
            log.add_mover_contact(self.mover_contact(entry))
        log.thin_at = max(_FIRST_THINNING, 8 * log.count)
        return log
