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


def listeners(event: str) -> list[Callable[[], Any]]:
    """Weak references to an event's handlers: a copy, so that one may remove itself."""
    registry: dict[str, Any] = _ESPER["event_registry"]
    references = registry.get(event)
    return [] if references is None else list(references)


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
        """Walk the table and the snapshot side by side, closing up the snapshot on the way.

        This is bound by memory, so it touches as little as it can: not even the ids.
        """
        ids, starts, sizes, seen = self.ids, self.starts, self.sizes, self.seen
        known = self.count
        old: i64 = 0
        kept: i64 = 0
        for components in list(self.table.values()):
            while old < known and seen[i64(starts[old])] is not components:
                changed.append(ids[old])
                self._forget(starts[old], sizes[old])
                old += 1
            # New entities always come last.
            if old == known:
                break
            start, size = starts[old], sizes[old]
            if not _is_unchanged(components, seen, i64(start), i64(size)):
                changed.append(ids[old])
                self._forget(start, size)
                start, size = self._remember(components)
            ids[kept], starts[kept], sizes[kept] = ids[old], start, size
            old += 1
            kept += 1
        for gone in range(old, known):
            changed.append(ids[gone])
            self._forget(starts[gone], sizes[gone])
        self.count = kept
        newcomers = list(islice(reversed(self.table), len(self.table) - kept))
        newcomers.reverse()
        for entity in newcomers:
            self._add(entity)
        changed.extend(newcomers)
        if self.unused * 2 > len(seen):
            self._compact()

    def _add(self, entity: i64) -> None:
        if self.count == len(self.ids):
            self.ids = append(self.ids, 0)
            self.starts = append(self.starts, 0)
            self.sizes = append(self.sizes, 0)
        self.ids[self.count] = entity
        self.starts[self.count], self.sizes[self.count] = self._remember(self.table[entity])
        self.count += 1

    def _remember(self, components: Components) -> tuple[i32, i32]:
        start = len(self.seen)
        self.seen.append(components)
        for component in components.values():
            self.seen.append(component)
        return i32(start), i32(len(components) + 1)

    def _forget(self, start: i32, size: i32) -> None:
        for i in range(i64(start), i64(start + size)):
            self.seen[i] = None
        self.unused += i64(size)

    def _compact(self) -> None:
        seen: list[object] = []
        for entry in range(self.count):
            start = i64(self.starts[entry])
            self.starts[entry] = i32(len(seen))
            for i in range(start, start + i64(self.sizes[entry])):
                seen.append(self.seen[i])
        self.seen = seen
        self.unused = 0


def _is_unchanged(components: Components, seen: list[object], start: i64, size: i64) -> bool:
    if len(components) + 1 != size:
        return False
    place = start
    for component in components.values():
        place += 1
        if component is not seen[place]:
            return False
        # Saves asking the dict whether there is more.
        if place + 1 == start + size:
            break
    return True
