"""The only module that reads esper's private tables. Each assumption made here has a test.

esper's public queries rebuild their lists after every spawn or deletion, which takes ten times as
long as finding the collisions. Comparing its entity table with a snapshot does not.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from typing import Any, Final, final

import esper
from librt.vecs import append, vec
from mypy_extensions import i32, i64

Components = dict[type, object]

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
class Census:
    """Which entities of the world that was current at its creation have changed."""

    def __init__(self) -> None:

        self.table: dict[int, Components] = _ESPER["_entities"]
        self.dying: set[int] = _ESPER["_dead_entities"]
        self.name: str = _ESPER["current_world"]
        # A world is known by its id counter: names are reused, and clear_database keeps the table.
        self.counter: object = _ESPER["_entity_count"]
        self.canary: object = self
        self.known_dying: set[int] = set()
        # The snapshot, in id order: a span of `seen` holds an entity's dict, then its components.
        self.ids = vec[i64]()
        self.starts = vec[i32]()
        self.sizes = vec[i32]()
        self.count: i64 = 0
        self.seen: list[object] = []
        self.unused: i64 = 0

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
            self._compare(changed)
            self.canary = esper.get_component(_Canary)
        if self.dying or self.known_dying:
            changed.extend(sorted(self.dying - self.known_dying))
            self.known_dying = set(self.dying)

    def _compare(self, changed: list[int]) -> None:
        """Walk the table and the snapshot side by side.

        This is bound by memory, so it touches as little as it can: not even the ids.
        """
        tables = list(self.table.values())
        known = self.count
        entry: i64 = 0
        kept: i64 = 0
        # New entities always come last.
        while kept < len(tables) and entry < known:
            start = i64(self.starts[entry])
            if self.sizes[entry] == 0:
                entry += 1
            elif self.seen[start] is not tables[kept]:
                self._forget(entry, changed)
            else:
                same = self._unchanged_run(tables, kept, entry)
                if same == 0:
                    self._forget(entry, changed)
                    self._remember(entry, tables[kept])
                entry += max(same, 1)
                kept += max(same, 1)
        for gone in range(entry, known):
            if self.sizes[gone] > 0:
                self._forget(gone, changed)
        newcomers = list(islice(reversed(self.table), len(self.table) - kept))
        newcomers.reverse()
        for entity in newcomers:
            self._add(entity)
        changed.extend(newcomers)
        if self.unused * 4 > len(self.seen):
            self._compact()

    def _unchanged_run(self, tables: list[Components], first: i64, first_entry: i64) -> i64:
        """How many entities in a row are as they were, and have their spans in a row too."""
        seen, starts, sizes = self.seen, self.starts, self.sizes
        place = i64(self.starts[first_entry])
        most = min(len(tables) - first, self.count - first_entry)
        for run in range(most):
            components, entry = tables[first + run], first_entry + run
            size = i64(sizes[entry])
            if size != len(components) + 1 or place != i64(starts[entry]):
                return run
            if components is not seen[place]:
                return run
            end = place + size
            place += 1
            for component in components.values():
                if component is not seen[place]:
                    return run
                place += 1
                # Leaving early saves asking the dict whether there is more.
                if place == end:
                    break
        return most

    def _add(self, entity: i64) -> None:
        if self.count == len(self.ids):
            self.ids = append(self.ids, 0)
            self.starts = append(self.starts, 0)
            self.sizes = append(self.sizes, 0)
        self.ids[self.count] = entity
        self._remember(self.count, self.table[entity])
        self.count += 1

    def _remember(self, entry: i64, components: Components) -> None:
        self.starts[entry] = i32(len(self.seen))
        self.sizes[entry] = i32(len(components) + 1)
        self.seen.append(components)
        for component in components.values():
            self.seen.append(component)

    def _forget(self, entry: i64, changed: list[int]) -> None:
        changed.append(self.ids[entry])
        start, size = i64(self.starts[entry]), i64(self.sizes[entry])
        for i in range(start, start + size):
            self.seen[i] = None
        self.unused += size
        self.sizes[entry] = 0

    def _compact(self) -> None:
        ids, starts, sizes = self.ids, self.starts, self.sizes
        seen: list[object] = []
        kept: i64 = 0
        for entry in range(self.count):
            start, size = i64(starts[entry]), i64(sizes[entry])
            if size > 0:
                ids[kept], starts[kept], sizes[kept] = ids[entry], i32(len(seen)), i32(size)
                kept += 1
                for i in range(start, start + size):
                    seen.append(self.seen[i])
        self.count = kept
        self.seen = seen
        self.unused = 0
