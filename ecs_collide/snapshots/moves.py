"""The Move of each Velocity's last step, as plain data."""

from __future__ import annotations

from typing import Any

from ..esper_link.journal import Components
from ..motion.move_result import move_from, move_values
from ..motion.velocity import Velocity, note_move
from ..results import Cast, Contact
from .contacts import Record, load_part, save_part


def save_moves(rows: dict[int, Components]) -> list[Record]:
    records: list[Record] = []
    for components in rows.values():
        for velocity in components.values():
            move = velocity.move if isinstance(velocity, Velocity) else None
            if move is not None:
                casts = [_save_cast(cast) for cast in move.contacts]
                records.append((velocity, move_values(move), casts))
    return records


def load_moves(records: list[Any]) -> None:
    for velocity, values, casts in records:
        note_move(velocity, move_from(values, [_load_cast(cast) for cast in casts]))


def _save_cast(cast: Cast) -> Record:
    contact, part = cast._contact._values(), save_part(cast._part, cast.shape)
    return cast.entity, cast.shape, contact, cast.time, cast.distance, cast.cell, part


def _load_cast(record: Any) -> Cast:
    entity, shape, contact, time, distance, cell, part = record
    return Cast(entity, shape, Contact(*contact), time, distance, cell, load_part(part, shape))
