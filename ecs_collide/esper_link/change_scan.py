"""Which components each entity had at the last look.

Comparing is bound by memory: every entity costs a few cache misses. So it touches as little as it
can, not even the ids.
"""

from __future__ import annotations

from itertools import islice
from typing import final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

Components = dict[type, object]


@final
class ChangeScan:
    def __init__(self) -> None:
        # By entry, in the table's order. An entry whose entity is gone has a size of 0.
        self.ids = vec[i64]()
        self.starts = vec[i32]()
        self.sizes = vec[i32]()
        # An entry's span of this holds the entity's dict, then its components.
        self.seen: list[object] = []
        self.unused: i64 = 0

    def update(self, table: dict[int, Components], changed: list[int]) -> None:
        """Append every entity that has been made, deleted or altered since the last time."""
        survivors = self._compare(list(table.values()), changed)
        # New entities always come last.
        newcomers = list(islice(reversed(table), len(table) - survivors))
        newcomers.reverse()
        for entity in newcomers:
            self._add(entity, table[entity])
        changed.extend(newcomers)
        if self.unused * 4 > len(self.seen):
            self._compact()

    def _compare(self, present: list[Components], changed: list[int]) -> i64:
        """Walk the table and the entries side by side. Returns how many entities remain."""
        starts, sizes, seen = self.starts, self.sizes, self.seen
        survivors: i64 = 0
        for entry in range(len(sizes)):
            place, size = i64(starts[entry]), i64(sizes[entry])
            if size == 0:
                continue
            components = present[survivors] if survivors < len(present) else None
            if components is None or components is not seen[place]:
                self._forget(entry, changed)
                continue
            survivors += 1
            last = place + size - 1
            is_same = len(components) == size - 1
            if is_same:
                for component in components.values():
                    place += 1
                    is_same = component is seen[place]
                    # Leaving early saves asking the dict whether there is more.
                    if place == last or not is_same:
                        break
            if not is_same:
                self._forget(entry, changed)
                self._remember(entry, components)
        return survivors

    def _add(self, entity: i64, components: Components) -> None:
        entry = len(self.ids)
        self.ids = append(self.ids, entity)
        self.starts = append(self.starts, 0)
        self.sizes = append(self.sizes, 0)
        self._remember(entry, components)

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
        for entry in range(len(sizes)):
            start, size = i64(starts[entry]), i64(sizes[entry])
            if size > 0:
                ids[kept], starts[kept], sizes[kept] = ids[entry], i32(len(seen)), i32(size)
                kept += 1
                for i in range(start, start + size):
                    seen.append(self.seen[i])
        self.ids, self.starts, self.sizes = ids[:kept], starts[:kept], sizes[:kept]
        self.seen = seen
        self.unused = 0
