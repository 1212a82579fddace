"""The pairs of a world as plain data: those that go on, and those that have just ended."""

from __future__ import annotations

from typing import Any, Final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..components.position import Position
from ..components.shape import Shape
from ..contacts.hit import Hit, contacts_of
from ..contacts.lazy_contact import LazyContact
from ..contacts.pair import ENDED, SEVERED, Pair
from ..contacts.sub_shapes import form_of
from ..events.ordering import in_order
from ..world import CollisionWorld
from .contacts import Record, load_contact, save_contact

# A record's flags. These numbers, and those of a pair's states, are part of the stored format.
_OVERLAPS: Final = 1
_SKIPPED: Final = 2
# Its enter or its exit was announced in the last frame.
_ANNOUNCED: Final = 4
# The collider has left the world, although another may have its key by now.
_A_IS_GONE: Final = 8
_B_IS_GONE: Final = 16


def save_pairs(world: CollisionWorld) -> tuple[list[Record], list[Record]]:
    """The records, and for each the component types that will route its exit."""
    cache = world.pair_cache
    announced = {*cache.entered, *cache.exited}
    records: list[Record] = []
    routes: list[Record] = []
    for pairs in [cache.all_pairs(), cache.exiting, cache.exited]:
        for pair in in_order(pairs, False):
            records.append(_save_pair(world, pair, pair in announced))
            routes.append((pair.types_a, pair.types_b))
    return records, routes


def _save_pair(world: CollisionWorld, pair: Pair, is_announced: bool) -> Record:
    flags: i64 = _OVERLAPS if pair.overlaps else 0
    flags |= _SKIPPED if pair.is_skipped else 0
    flags |= _ANNOUNCED if is_announced else 0
    flags |= 0 if world.registry.find(pair.key_a) is pair.a else _A_IS_GONE
    flags |= 0 if world.registry.find(pair.key_b) is pair.b else _B_IS_GONE
    contacts: list[Record] = []
    for met in contacts_of(pair.hit()):
        first, second = _shapes_from(pair, met.first_key)
        contacts.append(save_contact(met, first, second))
    a, b = (pair.key_a, pair.sub_a, pair.shape_a), (pair.key_b, pair.sub_b, pair.shape_b)
    return a, b, int(pair.state), flags, pair.time, contacts


def load_pairs(world: CollisionWorld, records: list[Any], routes: list[Any]) -> None:
    """The proxies must have their marks back first, since those tell which pairs are at rest."""
    cache = world.pair_cache
    cache.clear()
    world.lists.forget()
    for i in range(len(records)):
        pair, flags = _load_pair(world, records[i]), records[i][3]
        pair.types_a, pair.types_b = routes[i]
        if pair.state == ENDED:
            (cache.exited if flags & _ANNOUNCED else cache.exiting).append(pair)
            continue
        cache.add(pair)
        cache.has_severed = cache.has_severed or pair.state == SEVERED
        if flags & _ANNOUNCED:
            cache.entered.append(pair)
        if flags & _SKIPPED:
            cache.skip(pair)


def _load_pair(world: CollisionWorld, record: Any) -> Pair:
    side_a, side_b, state, _, time, saved_contacts = record
    flags: i64 = record[3]
    a = _collider(world, side_a, flags & _A_IS_GONE != 0)
    b = _collider(world, side_b, flags & _B_IS_GONE != 0)
    pair = Pair(a, side_a[1], b, side_b[1], world.pair_cache.frame_id)
    pair.shape_a, pair.shape_b = side_a[2], side_b[2]
    pair.state, pair.time, pair.overlaps = state, time, flags & _OVERLAPS != 0
    if pair.state != ENDED and pair.is_resting():
        pair.set_overlap(form_of(a, pair.sub_a), form_of(b, pair.sub_b))
    contacts: list[LazyContact] = []
    for saved in saved_contacts:
        first, second = _shapes_from(pair, saved[0])
        contacts.append(load_contact(saved, first, second))
        # As impacts, they last for this frame only. Then a pair at rest works its own out again.
        pair.add_impact(contacts[-1])
    pair.known_hit = Hit(
        a.key, pair.shape_a, pair.sub_a, b.key, pair.shape_b, pair.sub_b,
        pair.time, contacts[0], contacts[1:],
    )  # fmt: skip
    return pair


def _collider(world: CollisionWorld, side: Any, is_gone: bool) -> Collider:
    """For one that is gone, an inactive stand-in."""
    collider = None if is_gone else world.registry.find(side[0])
    return collider or Collider(world.registry.dirty, side[0], side[2], _NOWHERE)


def _shapes_from(pair: Pair, key: i64) -> tuple[Shape, Shape]:
    return (pair.shape_a, pair.shape_b) if key == pair.key_a else (pair.shape_b, pair.shape_a)


_NOWHERE: Final = Position()
