"""The Move of each Velocity's last step, as plain data.

A body's contacts with those that it leans on are worked out when its Move is first read, and that
costs many times what its step did. So a Move that is unfinished is saved as such.
"""

from __future__ import annotations

from typing import Any

from ..components.responses import Bounce
from ..esper_link.journal import Components
from ..motion.move_result import Move, move_from, move_values, open_move
from ..motion.velocity import Velocity, last_step
from ..results import Cast, Contact
from ..systems.step import VelocityTable
from .contacts import Record, load_part, save_part


def save_moves(rows: dict[int, Components]) -> tuple[list[Record], list[Record]]:
    """For each Velocity with a response: what is the same whether read or not, and the rest."""
    moves: list[Record] = []
    contacts: list[Record] = []
    for components in rows.values():
        for velocity in components.values():
            if isinstance(velocity, Velocity) and velocity._response is not None:
                step = last_step(velocity)
                is_free = step.move is None and step.log is None and step.floor is None
                move, finisher = None if is_free else step.as_move(), step.finisher
                casts = None if move is None else [_save_cast(cast) for cast in move.contacts]
                moves.append((velocity, _values(velocity, move)))
                contacts.append((casts, None if finisher is None else step.entity))
    return moves, contacts


def load_moves(table: VelocityTable, moves: list[Any], contacts: list[Any]) -> None:
    for i in range(len(moves)):
        velocity: Velocity = moves[i][0]
        values, (casts, unfinished_by) = moves[i][1], contacts[i]
        if casts is None:
            last_step(velocity).restart(values[0], values[1])
        else:
            values = move_values(open_move(values[0], values[1])) if len(values) == 2 else values
            last_step(velocity).set(move_from(values, [_load_cast(cast) for cast in casts]))
        if unfinished_by is not None:
            step, is_ball = last_step(velocity), isinstance(velocity._response, Bounce)
            step.finisher = table.ball_impulses if is_ball else table.crowd_impulses
            step.entity = unfinished_by


def _values(velocity: Velocity, move: Move | None) -> Any:
    """Only how far it went, if there is no more to say."""
    if move is None:
        return last_step(velocity).moved_x, last_step(velocity).moved_y
    values, x, y = move_values(move), move._moved_x, move._moved_y
    return (x, y) if not move._walked and values == move_values(open_move(x, y)) else values


def _save_cast(cast: Cast) -> Record:
    contact, part = cast._contact._values(), save_part(cast._part, cast.shape)
    return cast.entity, cast.shape, contact, cast.time, cast.distance, cast.cell, part


def _load_cast(record: Any) -> Cast:
    entity, shape, contact, time, distance, cell, part = record
    return Cast(entity, shape, Contact(*contact), time, distance, cell, load_part(part, shape))
