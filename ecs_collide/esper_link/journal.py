"""Being told of esper's changes: which entities were made, deleted or altered.

esper keeps a set of entities for each component type, and one of those waiting to be deleted. The
journal replaces those sets with NotingSets, and leaves esper's functions as they are.
"""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from .noting_set import NotingSet

Components = dict[type, object]

# A reader that is further behind than this, plus twice the world's size, starts afresh instead.
_SHORTEST_BACKLOG: Final = 1024


@final
class Reader:
    """What one processor has yet to hear."""

    def __init__(self, counter: object) -> None:
        # A world is known by its id counter: names are reused, and clear_database keeps the table.
        self.counter = counter
        self.backlog: dict[int, None] = {}
        # If set, the backlog is incomplete: anything may have changed.
        self.is_lost = True


@final
class Journal:
    """There is one for each esper world, however many processors read it."""

    def __init__(self, table: dict[int, Components]) -> None:
        self.table: Final = table
        self.changed: Final[dict[int, None]] = {}
        self.readers: list[Reader] = []
        self.limit: i64 = _SHORTEST_BACKLOG
        # The sets as they were last seen, by component type.
        self.sets: dict[type, Any] = {}

    def note_removal(self, entity: object) -> None:
        changed: dict[Any, None] = self.changed
        changed[entity] = None
        # Only removals can make the notes outgrow the world.
        if len(changed) > self.limit:
            self.hand_out()

    def hand_out(self) -> None:
        """Move the notes into the readers' backlogs."""
        self.limit = _SHORTEST_BACKLOG + 2 * len(self.table)
        for reader in self.readers:
            if not reader.is_lost:
                reader.backlog.update(self.changed)
                if len(reader.backlog) > self.limit:
                    reader.backlog, reader.is_lost = {}, True
        self.changed.clear()

    def watch(self, sets: dict[type, Any]) -> None:
        """Replace any plain sets. esper drops a set that is empty, and later makes a plain one."""
        known = self.sets
        is_same = len(sets) == len(known)
        for kind, entities in sets.items():
            if known.get(kind) is not entities:
                sets[kind] = self.noting(entities)
                is_same = False
        if not is_same:
            for kind, old in known.items():
                # Only a game that writes to esper's tables itself drops a set with members.
                if sets.get(kind) is not old:
                    self.changed.update(dict.fromkeys(old))
            self.sets = sets.copy()

    def noting(self, entities: Any) -> Any:
        """A set that reports to this journal. The members of any other are all news."""
        self.changed.update(dict.fromkeys(entities))
        return NotingSet(entities, self)


def journal_of(entities: object) -> Journal | None:
    journal = entities.journal if isinstance(entities, NotingSet) else None
    return journal if isinstance(journal, Journal) else None
