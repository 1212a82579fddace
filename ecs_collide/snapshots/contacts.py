"""Contacts as plain data: all that can be read from one, worked out, and none of its forms."""

from __future__ import annotations

from typing import Any

from ..colliders.collider import NO_FORM
from ..components.shape import Shape
from ..contacts.contact_log import ContactLog
from ..contacts.lazy_contact import LazyContact
from ..contacts.mover_contacts import MoverContact
from ..forms.visitor import PartId
from ..narrowphase.coverage import Covered
from ..results import Contact
from ..world import CollisionWorld

Record = tuple[Any, ...]


def save_contact(met: LazyContact, first: Shape, second: Shape) -> Record:
    """The shapes are those that the contact's two forms came from."""
    values = met.contact()._values()
    of_first = None if met.first.is_convex() else _save_covered(met.covered(True), first)
    of_second = None if met.second.is_convex() else _save_covered(met.covered(False), second)
    return met.first_key, values, of_first, of_second


def load_contact(record: Any, first: Shape, second: Shape) -> LazyContact:
    met = LazyContact(record[0], NO_FORM, 0.0, 0.0, NO_FORM, 0.0, 0.0, Contact(*record[1]))
    _load_covers(met, record, first, second)
    return met


def save_mover_contacts(world: CollisionWorld) -> list[Record]:
    """Those that wait for the next frame, unless a collider of theirs has gone for good."""
    records: list[Record] = []
    for met in world.pair_cache.log.mover_contacts():
        mover, other = met.mover, met.other
        if world.registry.find(mover.key) is mover and world.registry.find(other.key) is other:
            contact = save_contact(met, mover.shape, other.shape)
            records.append((mover.key, other.key, met.time, met.distance, contact))
    return records


def load_mover_contacts(world: CollisionWorld, records: list[Any]) -> None:
    world.pair_cache.log = ContactLog(0)
    for mover_key, other_key, time, distance, record in records:
        mover, other = world.registry.find(mover_key), world.registry.find(other_key)
        if mover is not None and other is not None:
            met = MoverContact(mover, 0.0, 0.0, other, Contact(*record[1]), time, distance)
            met.first = met.second = NO_FORM
            _load_covers(met, record, mover.shape, other.shape)
            world.add_mover_contact(met)


def save_part(part: PartId | None, owner: Shape) -> Record | None:
    shape = owner._shape_of(part)
    return None if part is None or shape is owner else (part.index, shape)


def load_part(record: Any, owner: Shape) -> PartId | None:
    return None if record is None else owner._id_of(record[0], record[1])


def _save_covered(covered: Covered, owner: Shape) -> Record | None:
    in_cell = {cell: save_part(part, owner) for cell, part in covered.part_in_cell.items()}
    cells = [(cell, area, in_cell[cell]) for cell, area in covered.cells.items()]
    parts = [(save_part(part, owner), area) for part, area in covered.parts.items()]
    return (cells, parts) if parts else None


def _load_covers(met: LazyContact, record: Any, first: Shape, second: Shape) -> None:
    """With no form and nothing known, a side covers nothing."""
    met.revision = None
    met.first_covered = _load_covered(record[2], first) if record[2] else None
    met.second_covered = _load_covered(record[3], second) if record[3] else None


def _load_covered(record: Any, owner: Shape) -> Covered:
    covered = Covered()
    for cell, area, part in record[0]:
        covered.cells[cell], covered.part_in_cell[cell] = area, load_part(part, owner)
    covered.parts.update({load_part(part, owner): area for part, area in record[1]})
    return covered
