"""Copying the current esper world's tables, and writing a copy back."""

from __future__ import annotations

from itertools import count
from typing import Any, Final, final

import esper

from .journal import Components
from .tables import ESPER, EsperView


@final
class EntityTable:
    """Which entities there are, in order of id, and which component objects each one has."""

    def __init__(self, rows: dict[int, Components], dying: list[int], next_id: int) -> None:
        self.rows: Final = rows
        self.dying: Final = dying
        self.next_id: Final = next_id


def read_entities(view: EsperView) -> EntityTable:
    table: dict[Any, Components] = view.table
    rows = {entity: table[entity].copy() for entity in sorted(table)}
    # That set may hold anything that equals an id, such as a numpy number.
    dying = ESPER["_dead_entities"]
    return EntityTable(rows, [entity for entity in rows if entity in dying], _next_id())


def write_entities(view: EsperView, saved: EntityTable) -> list[Components]:
    """Touches only the entities that differ, through esper's sets, so that the journal hears.

    Returns what they had, to be freed once the world is whole again.
    """
    table: dict[Any, Components] = view.table
    rows: dict[Any, Components] = saved.rows
    dropped: list[Components] = []
    for entity, components in rows.items():
        current = table.get(entity)
        if current is None or not _is_same(current, components):
            dropped.append(_remove(table, entity))
            _add(table, entity, components)
    if len(table) > len(rows):
        for entity in [entity for entity in table if entity not in rows]:
            dropped.append(_remove(table, entity))
    if dropped:
        esper.clear_cache()
    dying = ESPER["_dead_entities"]
    for entity in dying.difference(saved.dying):
        dying.discard(entity)
    for entity in saved.dying:
        dying.add(entity)
    if _next_id() != saved.next_id:
        view.replace_counter(count(saved.next_id))
    return dropped


def processors() -> list[object]:
    return list(ESPER["_processors"])


def _next_id() -> int:
    """A counter's repr is the only way to read it without using up a number."""
    return int(repr(ESPER["_entity_count"]).removeprefix("count(").removesuffix(")"))


def _is_same(one: Components, other: Components) -> bool:
    """Also in order: of two Positions on one entity, the first counts."""
    return list(one) == list(other) and all(one[kind] is other[kind] for kind in one)


def _remove(table: dict[Any, Components], entity: object) -> Components:
    sets: dict[type, Any] = ESPER["_components"]
    components = table.pop(entity, {})
    for kind in components:
        sets[kind].discard(entity)
        if not sets[kind]:
            del sets[kind]
    return components


def _add(table: dict[Any, Components], entity: object, components: Components) -> None:
    sets: dict[type, Any] = ESPER["_components"]
    for kind in components:
        sets.setdefault(kind, set()).add(entity)
    table[entity] = components.copy()
