"""The members of a selection in one world, and the reading and writing of them all at once."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, final

from librt.vecs import vec
from mypy_extensions import i64

from .. import checks
from ..colliders.observer import EntityObserver
from ..colliders.parent_chain import ParentChain
from ..components.position import FETCHED, Position, fetch
from ..esper_link.journal import Components
from ..esper_link.tables import EsperView
from ..geometry.tolerances import LARGEST
from ..motion.velocity import note_written, velocity_in
from ..world import CollisionWorld
from .roster import Roster


@final
class Selected(EntityObserver):
    """Kept up to date by the journal. Each row's item is the `(entity, components)` of a loop."""

    def __init__(self, world: CollisionWorld, types: tuple[type, ...]) -> None:
        self.world, self.types, self.roster = world, types, Roster()
        # The ancestors of the few members that have any.
        self.parents: dict[int, ParentChain] = {}
        # It is renewed when an entity joins or leaves. A Selection must not keep a world alive.
        self.version = object()

    def on_entity(self, entity: int, components: Components | None) -> None:
        world, roster, count = self.world, self.roster, self.roster.count
        self.parents.pop(entity, None)
        if components is None or not all(kind in components for kind in self.types):
            world.free_later(roster.remove(entity))
        else:
            item = entity, tuple([components[kind] for kind in self.types])
            position: Position | None = world.position_in(entity, components)
            world.free_later(roster.put(entity, item, position, velocity_in(components)))
            is_child = position is not None and world.is_child(entity)
            if is_child and (parents := world.locate(entity)[1]) is not None:
                self.parents[entity] = parents
        if roster.count != count:
            self.version = object()

    def entities(self) -> list[int]:
        return self.roster.all_entities()

    def release(self) -> None:
        self.roster, self.parents = Roster(), {}

    def components(self, kind: object) -> list[Any]:
        if not isinstance(kind, type):
            raise checks.wrong_type("type", "a component type", kind)
        if kind not in self.types:
            return [self._component(entity, kind) for entity in self.entities()]
        column = self.types.index(kind)
        rows: list[tuple[object, ...]] = [i[1] for i in self.roster.items if isinstance(i, tuple)]
        return [row[column] for row in rows]

    def _component(self, entity: int, kind: type) -> object:
        components = self.world.components(entity)
        if kind not in components:
            raise ValueError(f"entity {entity} has no {kind.__name__}")
        return components[kind]

    def _require_hole(self, row: i64, lacking: str) -> None:
        if self.roster.items[row] is not None:
            raise ValueError(f"entity {self.roster.entities[row]} has no {lacking}")

    def world_points(self, offset: object) -> list[Any]:
        offset_x, offset_y = checks.pair(offset, "offset")
        entities, positions, parents = self.roster.entities, self.roster.positions, self.parents
        points: list[Any] = []
        for row in range(len(positions)):
            if row & (FETCHED - 1) == 0:
                fetch(positions, row)
            if (position := positions[row]) is None:
                self._require_hole(row, "Position")
                continue
            x, y = position._x, position._y
            if len(parents) > 0 and entities[row] in parents:
                x, y = parents[entities[row]].to_world(x, y)
            points.append((x + offset_x, y + offset_y))
        return points

    def read(self, of_positions: bool) -> vec[float]:
        """x and y in turn, of each Position or else of each Velocity."""
        positions, velocities = self.roster.positions, self.roster.velocities
        values, at = vec[float]([0.0] * (2 * self.roster.count)), i64(0)
        for row in range(len(positions)):
            if of_positions and (position := positions[row]) is not None:
                values[at], values[at + 1], at = position._x, position._y, at + 2
            elif not of_positions and (velocity := velocities[row]) is not None:
                values[at], values[at + 1], at = velocity._x, velocity._y, at + 2
            else:
                self._require_hole(row, "Position" if of_positions else "Velocity")
        return values

    def write_positions(self, values: object, teleport: bool) -> None:
        numbers, roster, at = self._checked_pairs(values), self.roster, i64(0)
        # This finds any member that has none, before the first is written.
        self.read(True)
        for row in range(len(roster.positions)):
            if (position := roster.positions[row]) is not None:
                x, y, at = numbers[at], numbers[at + 1], at + 2
                if teleport:
                    self.world.teleport(roster.entities[row], x, y)
                else:
                    self.world.move_to(roster.entities[row], position, x, y)

    def write_velocities(self, values: object) -> None:
        numbers, at = self._checked_pairs(values), i64(0)
        self.read(False)
        for velocity in self.roster.velocities:
            if velocity is not None:
                velocity._x, velocity._y, at = numbers[at], numbers[at + 1], at + 2
                note_written(velocity)

    def _checked_pairs(self, values: Any) -> vec[float]:
        """One pair for each member, as x and y in turn."""
        count, kind = self.roster.count, type(values)
        checks.sequence(values, "values", "an (n, 2) array or a sequence of pairs")
        if len(values) != count:
            given = len(values)
            raise ValueError(f"values must have {count} pairs, one for each member, not {given}")
        # numpy is optional, so it is not imported.
        is_array = kind.__name__ == "ndarray" and kind.__module__ == "numpy"
        if is_array and values.dtype.kind in "fiu" and values.shape == (count, 2):
            numbers = vec[float](values.astype(float, order="C", copy=False).ravel())
            if all(abs(number) <= LARGEST for number in numbers):
                return numbers
        numbers = vec[float]([0.0] * (2 * count))
        for n, pair in enumerate(values):
            try:
                numbers[2 * n], numbers[2 * n + 1] = checks.pair(pair, "it")
            except (TypeError, ValueError) as error:
                entity = self.entities()[n]
                raise type(error)(f"values[{n}], for entity {entity}: {error}") from None
        return numbers


def members_of(world: CollisionWorld, types: tuple[type, ...]) -> Selected:
    """Ready for a loop. They are kept from the first time that a world is asked for them."""
    if (members := world.observer(types)) is None:
        members = Selected(world, types)
        world.add_observer(types, members)
    assert isinstance(members, Selected)
    members.roster.sort()
    return members


def still_alive(view: EsperView, items: list[Any]) -> Iterator[Any]:
    """A loop over the items of a roster, less those that are deleted while it runs."""
    for item in items:
        if not (view.is_current() or view.still_exists()):
            return
        if item is not None and view.is_alive(item[0]):
            yield item
