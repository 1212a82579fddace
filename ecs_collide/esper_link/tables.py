"""esper's private tables, for the current world. Each assumption made here has a test.

esper's public queries rebuild their lists after every spawn or deletion, which takes far longer
than finding the collisions. So the library reads the tables, and keeps a journal of changes.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

import esper
from mypy_extensions import i64

from .journal import Components, Journal, Reader, journal_of

# Switching worlds rebinds esper's globals, so they are looked up each time.
ESPER: Final[dict[str, Any]] = vars(esper)

# Places in an entry of esper's `_context_map`.
_COUNTER: Final = 0
_PROCESSORS: Final = 6
_BEYOND_IDS: Final = 1 << 60


class _Canary:
    """No entity has this component. Its cached query lives until the entities change."""


def component_types() -> dict[type, Any]:
    """Its keys are the types that the current world's entities have."""
    sets: dict[type, Any] = ESPER["_components"]
    return sets


def is_added_here(processor: object) -> bool:
    return _holds(ESPER["_processors"], processor)


def is_added_elsewhere(processor: object) -> bool:
    worlds = ESPER["_context_map"].values()
    return any([_holds(world[_PROCESSORS], processor) for world in worlds])


def _holds(processors: list[object], processor: object) -> bool:
    return any(candidate is processor for candidate in processors)


@final
class EsperView:
    """One processor's view of the esper world that was current when the view was made."""

    def __init__(self) -> None:
        self.table: Final[dict[int, Components]] = ESPER["_entities"]
        self.name: Final[str] = ESPER["current_world"]
        self.canary: object = self
        # The set of the deleted is never dropped, so that is where a world's journal is found.
        self.dying: set[int] = ESPER["_dead_entities"]
        self.journal: Final = journal_of(self.dying) or Journal(self.table)
        self.reader: Final = Reader(ESPER["_entity_count"])
        self.journal.readers.append(self.reader)
        self._watch_dying()

    def _watch_dying(self) -> None:
        if journal_of(ESPER["_dead_entities"]) is not self.journal:
            ESPER["_dead_entities"] = self.journal.noting(ESPER["_dead_entities"])
        self.dying = ESPER["_dead_entities"]

    def release(self) -> None:
        self.journal.readers = [other for other in self.journal.readers if other is not self.reader]

    def is_current(self) -> bool:
        """False once the world has been switched away from, or cleared."""
        return ESPER["_entity_count"] is self.reader.counter

    def replace_counter(self, counter: object) -> None:
        """Give the current world another id counter. To every processor it stays the same world."""
        for reader in self.journal.readers:
            if reader.counter is ESPER["_entity_count"]:
                reader.counter = counter
        ESPER["_entity_count"] = counter

    def still_exists(self) -> bool:
        """False once the world has been deleted or cleared."""
        if ESPER["_entities"] is self.table:
            return self.is_current()
        world = ESPER["_context_map"].get(self.name)
        return world is not None and world[_COUNTER] is self.reader.counter

    def is_stale(self) -> bool:
        """Whether anything may have changed since `poll_changes`, the current world included."""
        reader = self.reader
        if reader.is_lost or len(reader.backlog) + len(self.journal.changed) > 0:
            return True
        return self._is_canary_gone()

    def _is_canary_gone(self) -> bool:
        """This sees what no journal can: a new plain set, and a change of world."""
        cache: dict[type, object] = ESPER["_get_component_cache"]
        return ESPER["_cache_dirty"] is True or cache.get(_Canary) is not self.canary

    def components(self, entity: int) -> Components | None:
        """None for an entity that is gone, or deleted and waiting to go."""
        return None if self.dying and entity in self.dying else self.table.get(entity)

    def entities_with_rarest(self, kinds: list[type], most: i64) -> list[int] | None:
        """Those that have the rarest of some component types, or None if more than `most` do."""
        sets: dict[type, Any] = ESPER["_components"]
        rarest = min([sets.get(kind, ()) for kind in kinds], key=len, default=None)
        return None if rarest is None or len(rarest) > most else [int(each) for each in rarest]

    def is_alive(self, entity: Any) -> bool:
        table: dict[Any, Components] = self.table
        return entity in table and not (self.dying and entity in self.dying)

    def poll_changes(self, changed: dict[int, None]) -> bool:
        """Add every entity that has been made, deleted or altered since the last poll.

        Returns False if deletions may be missing. All entities that exist are then added.
        """
        if self._is_canary_gone():
            self.canary = esper.get_component(_Canary)
            self.journal.watch(ESPER["_components"])
            self._watch_dying()
        self.journal.hand_out()
        reader = self.reader
        if reader.is_lost:
            reader.is_lost = False
            changed.update(dict.fromkeys(self.table))
            return False
        backlog: dict[Any, None] = reader.backlog
        for entity in backlog:
            if type(entity) is int and 0 <= entity < _BEYOND_IDS:
                changed[entity] = None
            elif hasattr(entity, "__float__") and 0 <= entity < _BEYOND_IDS:
                # esper takes whatever equals an id, such as an item of a numpy array.
                changed[int(entity)] = None
        reader.backlog.clear()
        return True


@final
class Listeners:
    """The handlers given to `esper.set_handler` for one event, looked up again on a change.

    Following a weak reference to a method runs Python code, which costs more than most handlers.
    """

    def __init__(self, event: str) -> None:
        self.event: Final = event
        self.references: set[Callable[[], Any]] | None = None
        self.handlers: list[Any] = []

    def current(self) -> list[Any]:
        """A list that is never changed, so a handler may remove itself."""
        registry: dict[str, Any] = ESPER["event_registry"]
        references = registry.get(self.event)
        if references != self.references:
            self.references = None if references is None else set(references)
            found = [reference() for reference in self.references or ()]
            self.handlers = [handler for handler in found if handler is not None]
        return self.handlers

    def let_go(self) -> None:
        """Handlers are held weakly, so they must not be kept beyond a frame."""
        if self.references is not None:
            self.references, self.handlers = None, []
