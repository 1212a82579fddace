"""The pairs of a world as flat data: those that go on, and those that have just ended."""

from __future__ import annotations

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..colliders.collider import NO_FORM, ComponentTypes, Side, stand_in
from ..colliders.keys import entity_of
from ..components.shape import Shape
from ..contacts.contact_log import ContactLog
from ..contacts.hit import Hit, contacts_of, telling_trails
from ..contacts.lazy_contact import LazyContact, known_trail
from ..contacts.pair_table import ENDED, FREE, OVERLAPS, SKIPPED, A, B, PairTable
from ..contacts.sub_shapes import sub_side
from ..forms.form import Form
from ..placing import contact_of
from ..world import CollisionWorld
from .contacts import Record, load_contact, save_contact

# A record's flags. These numbers, and those of a pair's states, are part of the stored format.
_OVERLAPS: Final = 1
_SKIPPED: Final = 2
# Its enter or its exit was announced in the last frame.
_ANNOUNCED: Final = 4
# Side A's collider has left the world, although another may have its key by now. B's bit follows.
_IS_GONE: Final = 8


@final
class SavedPairs:
    """The contact of two convex forms, which never change, is worked out only for `records`."""

    def __init__(self, count: i64) -> None:
        # For each pair: the key and sub-shape of each side; its state and flags.
        self.ids, self.marks = vec[i64]([0] * (4 * count)), vec[i64]([0] * (2 * count))
        # The places of its sides, and its time.
        self.floats = vec[float]([0.0] * (5 * count))
        # For each side: its shape, form and entity's components.
        self.shapes: list[Shape] = []
        self.forms: list[Form] = []
        self.types: list[ComponentTypes | None] = []
        # For each pair, unless it is only an overlap of two convex forms.
        self.contacts: list[list[Record] | None] = []
        # A pair's number, the key of its map, and the cells that were crossed.
        self.trails: list[Record] = []

    def add_side(self, key: i64, sub: i64, shape: Shape, form: Form) -> None:
        self.ids[2 * len(self.shapes)], self.ids[2 * len(self.shapes) + 1] = key, sub
        self.shapes.append(shape)
        self.forms.append(form)

    def add_pair(self, state: i64, flags: i64, time: float, contacts: list[Record] | None) -> None:
        pair = len(self.contacts)
        self.marks[2 * pair], self.marks[2 * pair + 1] = state, flags
        self.floats[5 * pair + 4] = time
        self.contacts.append(contacts)

    def records(self) -> tuple[list[Record], list[Record], list[Record]]:
        """As they are stored, the component types that will route their exits, and the trails."""
        pairs = sorted(range(len(self.contacts)), key=self._rank)
        types = [None if kinds is None else tuple(kinds) for kinds in self.types]
        routes = [(types[2 * i], types[2 * i + 1]) for i in pairs]
        numbers = {pair: number for number, pair in enumerate(pairs)} if self.trails else {}
        trails = sorted([(numbers[pair], key, cells) for pair, key, cells in self.trails])
        return [self._record(i) for i in pairs], routes, trails

    def _rank(self, pair: int) -> Record:
        key_a, sub_a, key_b, sub_b = self.ids[4 * pair : 4 * pair + 4]
        part = 1 + (self.marks[2 * pair + 1] & _ANNOUNCED) if self.marks[2 * pair] == ENDED else 0
        return part, entity_of(key_a), entity_of(key_b), key_a, key_b, sub_a, sub_b

    def _record(self, pair: int) -> Record:
        key_a, sub_a, key_b, sub_b = self.ids[4 * pair : 4 * pair + 4]
        a_x, a_y, b_x, b_y, time = self.floats[5 * pair : 5 * pair + 5]
        contacts = self.contacts[pair]
        if contacts is None:
            contact = contact_of(self.forms[2 * pair], a_x, a_y, self.forms[2 * pair + 1], b_x, b_y)
            contacts = [(key_a, contact._values(), None, None)]
        a, b = (key_a, sub_a, self.shapes[2 * pair]), (key_b, sub_b, self.shapes[2 * pair + 1])
        return a, b, self.marks[2 * pair], self.marks[2 * pair + 1], time, contacts


def pairs_from(records: list[Any], routes: list[Any], trails: list[Any]) -> SavedPairs:
    saved = SavedPairs(len(records))
    saved.trails = trails
    saved.types = [None if one is None else dict.fromkeys(one) for both in routes for one in both]
    for a, b, *rest in records:
        for key, sub, shape in a, b:
            saved.add_side(key, sub, shape, NO_FORM)
        saved.add_pair(*rest)
    return saved


def save_pairs(world: CollisionWorld) -> SavedPairs:
    cache = world.pair_cache
    table, announced = cache.table, {*cache.entered, *cache.exited}
    saved = SavedPairs(table.used)
    for row in range(table.used):
        if table.state(row) == FREE:
            continue
        flags: i64 = _OVERLAPS if table.has(row, OVERLAPS) else 0
        is_plain = flags != 0 and table.logs[row] is None
        flags |= _SKIPPED if table.has(row, SKIPPED) else 0
        flags |= _ANNOUNCED if row in announced else 0
        for which in range(i64(2)):
            side = table.side(row, which)
            if not (side.collider.is_active() or world.registry.find(side.key) is side.collider):
                flags |= _IS_GONE << which
            is_plain = is_plain and side.form.is_convex()
            saved.add_side(side.key, side.sub, side.shape, side.form if is_plain else NO_FORM)
            saved.types.append(table.types[2 * row + which])
        floats, at = saved.floats, 5 * len(saved.contacts)
        floats[at], floats[at + 1], floats[at + 2], floats[at + 3] = table.places(row)
        contacts = None if is_plain else _save_contacts(table, row, saved)
        saved.add_pair(table.state(row), flags, table.time(row), contacts)
    return saved


def _save_contacts(table: PairTable, row: i64, saved: SavedPairs) -> list[Record]:
    a, b = table.side(row, A), table.side(row, B)
    hit = table.last_hit(row) if table.state(row) == ENDED else table.hit(row)
    saved.trails += [(len(saved.contacts), *trail) for trail in telling_trails(hit)]
    return [save_contact(met, *_shapes_from(a, b, met.first_key)) for met in contacts_of(hit)]


def load_pairs(world: CollisionWorld, saved: SavedPairs) -> None:
    """The proxies must have their marks back first, since those tell which pairs are at rest."""
    cache, log = world.pair_cache, ContactLog(0)
    cache.clear()
    world.lists.listings.clear()
    table, floats = cache.table, saved.floats
    trails: dict[int, list[LazyContact]] = {}
    for number, key, cells in saved.trails:
        trails.setdefault(number, []).append(known_trail(key, cells))
    for pair in range(len(saved.contacts)):
        state, flags = saved.marks[2 * pair], saved.marks[2 * pair + 1]
        a, b = _load_side(world, saved, pair, A), _load_side(world, saved, pair, B)
        row, at = cache.add_saved(a, b, state, flags & _ANNOUNCED != 0), 5 * pair
        table.types[2 * row], table.types[2 * row + B] = saved.types[2 * pair : 2 * pair + 2]
        if flags & _OVERLAPS:
            table.set_overlap(row, (floats[at], floats[at + 1], floats[at + 2], floats[at + 3]))
        if flags & _SKIPPED:
            cache.skip(row)
        records = saved.contacts[pair]
        if records is None:
            continue
        if state != ENDED and cache.is_resting(row):
            for which, side in enumerate((a, b)):
                table.set_side(row, which, sub_side(side.collider, side.sub))
            table.set_overlap(row, a.collider.place() + b.collider.place())
        contacts = [load_contact(record, *_shapes_from(a, b, record[0])) for record in records]
        contacts += trails.get(pair, [])
        # As impacts, they last for this frame only. Then a pair at rest works its own out again.
        for met in contacts:
            table.add_impact(row, log, log.add(None, None, met), floats[at + 4])
        table.hits[row] = Hit(a, b, floats[at + 4], contacts)


def _load_side(world: CollisionWorld, saved: SavedPairs, pair: i64, which: i64) -> Side:
    """One whose collider is gone gets an inactive stand-in."""
    at = 2 * pair + which
    key, sub = saved.ids[2 * at], saved.ids[2 * at + 1]
    shape, form = saved.shapes[at], saved.forms[at]
    is_gone = saved.marks[2 * pair + 1] & (_IS_GONE << which) != 0
    collider = None if is_gone else world.registry.find(key)
    if collider is None:
        return stand_in(key, sub, shape, form)
    if collider.shape is shape and collider.form is form:
        return sub_side(collider, sub)
    return Side(collider, sub, shape, form)


def _shapes_from(a: Side, b: Side, key: i64) -> tuple[Shape, Shape]:
    return (a.shape, b.shape) if key == a.key else (b.shape, a.shape)
