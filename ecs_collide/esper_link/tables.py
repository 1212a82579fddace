"""The only module that reads esper's private tables. Each assumption made here has a test.

esper's public queries rebuild their lists after every spawn or deletion, which takes ten times as
long as finding the collisions. Comparing its entity table with a snapshot does not.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

import esper

from .change_scan import ChangeScan, Components

# Switching worlds rebinds esper's globals, so they are looked up each time.
_ESPER: Final[dict[str, Any]] = vars(esper)

# Places in an entry of esper's `_context_map`.
_COUNTER: Final = 0
_PROCESSORS: Final = 6


class _Canary:
    """No entity has this component. Its cached query lives until the entities change."""


def is_added_here(processor: object) -> bool:
    return _holds(_ESPER["_processors"], processor)


def is_added_elsewhere(processor: object) -> bool:
    worlds = _ESPER["_context_map"].values()
    return any([_holds(world[_PROCESSORS], processor) for world in worlds])


def _holds(processors: list[object], processor: object) -> bool:
    for candidate in processors:
        if candidate is processor:
            return True
    return False


@final
class Listeners:
    """The handlers of one esper event, looked up again only when they have changed.

    Following a weak reference to a method runs Python code, which costs more than most handlers.
    """

    def __init__(self, event: str) -> None:
        self.event: Final = event
        self.references: set[Callable[[], Any]] | None = None
        self.handlers: list[Any] = []

    def current(self) -> list[Any]:
        """A list that is never changed, so a handler may remove itself."""
        registry: dict[str, Any] = _ESPER["event_registry"]
        references = registry.get(self.event)
        if references != self.references:
            self.references = None if references is None else set(references)
            found = [reference() for reference in self.references or ()]
            self.handlers = [handler for handler in found if handler is not None]
        return self.handlers

    def let_go(self) -> None:
        """Handlers are held weakly, so they must not be kept beyond a frame."""
        if self.references is not None:
            self.references = None
            self.handlers = []


@final
class EsperView:
    """Which entities of the world that was current at its creation have changed."""

    def __init__(self) -> None:

        self.table: dict[int, Components] = _ESPER["_entities"]
        self.dying: set[int] = _ESPER["_dead_entities"]
        self.name: str = _ESPER["current_world"]
        # A world is known by its id counter: names are reused, and clear_database keeps the table.
        self.counter: object = _ESPER["_entity_count"]
        self.canary: object = self
        self.known_dying: set[int] = set()
        self.snapshot: Final = ChangeScan()

    def is_current(self) -> bool:
        """False once the world has been switched away from, or cleared."""
        return _ESPER["_entity_count"] is self.counter

    def still_exists(self) -> bool:
        """False once the world has been deleted or cleared."""
        if _ESPER["_entities"] is self.table:
            return self.is_current()
        world = _ESPER["_context_map"].get(self.name)
        return world is not None and world[_COUNTER] is self.counter

    def is_stale(self) -> bool:
        """Whether anything may have changed since `take`, the current world included."""
        return self._table_changed() or len(self.dying) != len(self.known_dying)

    def _table_changed(self) -> bool:
        cache: dict[type, object] = _ESPER["_get_component_cache"]
        return _ESPER["_cache_dirty"] is True or cache.get(_Canary) is not self.canary

    def components(self, entity: int) -> Components | None:
        """None for an entity that is gone, or deleted and waiting to go."""
        return None if self.dying and entity in self.dying else self.table.get(entity)

    def take(self, changed: list[int]) -> None:
        """Append every entity that has been made, deleted or altered since the last time."""
        if self._table_changed():
            self.snapshot.update(self.table, changed)
            self.canary = esper.get_component(_Canary)
        if self.dying or self.known_dying:
            changed.extend(sorted(self.dying - self.known_dying))
            self.known_dying = set(self.dying)
