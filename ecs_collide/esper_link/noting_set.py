"""The set that stands in for each of esper's own. Uncompiled: mypyc cannot extend `set`."""

from __future__ import annotations

from typing import Any

_add = set.add
_discard = set.discard


class NotingSet(set[int]):
    """esper calls `add` or `discard` for every change to an entity, and these take note of it."""

    __slots__ = ("changed", "journal", "note_removal")

    def __init__(self, entities: set[int], journal: Any) -> None:
        super().__init__(entities)
        self.journal = journal
        # Looked up once, as these two methods run several times for every spawn.
        self.changed = journal.changed
        self.note_removal = journal.note_removal

    def add(self, entity: int) -> None:
        _add(self, entity)
        self.changed[entity] = None

    def discard(self, entity: Any) -> None:
        _discard(self, entity)
        self.note_removal(entity)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        """Some games save esper's tables, so a copy or a pickle is a plain set."""
        return set, (list(self),)
