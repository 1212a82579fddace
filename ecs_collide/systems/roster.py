"""Some entities in order of id, with the components that loops over all of them need."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..components.position import Position
from ..motion.velocity import Velocity

NOT_COPIED: Final = 1e999


@final
class Roster:
    """Rows, stored by column. A spawn or deletion costs the same in a roster of any size.

    A removed row leaves a hole, whose columns are None, and a row that comes out of order goes at
    the end. So call `sort` before a loop, and skip the holes.
    """

    def __init__(self) -> None:
        self.entities = vec[i64]()
        self.items: list[object] = []
        self.positions, self.velocities = vec[Position | None](), vec[Velocity | None]()
        # The x and y of each Velocity, for a loop that cares to keep them.
        self.copies = vec[float]()
        # By entity, the first row that is out of order and all after it.
        self.late: Final[dict[int, int]] = {}
        self.count: i64 = 0
        # What a loop over the rows keeps for the next one.
        self.cache: object = None

    def _row_of(self, entity: i64) -> i64:
        """By binary search. -1 if it has neither a row nor a hole."""
        if self.late and entity in self.late:
            return self.late[entity]
        entities, low, high = self.entities, i64(0), i64(len(self.entities) - len(self.late))
        if high == 0 or entity > entities[high - 1]:
            return -1
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if entities[middle] < entity else (low, middle)
        return low if entities[low] == entity else -1

    def item_of(self, entity: i64) -> object:
        row = self._row_of(entity)
        return None if row < 0 else self.items[row]

    def put(
        self, entity: i64, item: object, position: Position | None, velocity: Velocity | None
    ) -> object:
        """Add, replace or, with no item, remove an entity's row. Returns its old item, if any."""
        row, end = self._row_of(entity), len(self.entities)
        if row < 0 and item is None:
            return None
        if row < 0:
            if self.late or (end > 0 and entity < self.entities[end - 1]):
                self.late[entity] = end
            row, self.entities = end, append(self.entities, entity)
            self.items.append(None)
            self.positions = append(self.positions, None)
            self.velocities = append(self.velocities, None)
            self.copies = append(append(self.copies, 0.0), 0.0)
        old, self.copies[2 * row] = self.items[row], NOT_COPIED
        self.items[row], self.positions[row], self.velocities[row] = item, position, velocity
        self.count += i64(item is not None) - i64(old is not None)
        self.cache = self.cache if self.count > 0 else None
        if end > self.count + (self.count >> 2) + 16:
            self._rebuild()
        return old

    def remove(self, entity: i64) -> object:
        return self.put(entity, None, None, None)

    def drop_copy(self, entity: i64) -> None:
        if (row := self._row_of(entity)) >= 0:
            self.copies[2 * row] = NOT_COPIED

    def sort(self) -> None:
        if self.late:
            self._rebuild()

    def all_entities(self) -> list[int]:
        self.sort()
        return [self.entities[row] for row in self._rows()]

    def _rows(self) -> list[int]:
        return [row for row in range(len(self.items)) if self.items[row] is not None]

    def _rebuild(self) -> None:
        rows = self._rows()
        if self.late:
            rows.sort(key=list(self.entities).__getitem__)
            self.late.clear()
        self.copies = vec[float]([self.copies[2 * row + i] for row in rows for i in range(2)])
        self.entities = vec[i64]([self.entities[row] for row in rows])
        self.items = [self.items[row] for row in rows]
        self.positions = vec[Position | None]([self.positions[row] for row in rows])
        self.velocities = vec[Velocity | None]([self.velocities[row] for row in rows])
