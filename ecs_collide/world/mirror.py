"""Keeps a body for every shape in one esper world."""

from __future__ import annotations

from typing import Any, final

from mypy_extensions import i64

from ..components.component import require_constructed
from ..components.parent import Parent
from ..components.position import Position
from ..components.shape import Shape
from .body import KIND_BITS, Body, Inbox, wrapped
from .esper_tables import Census
from .families import Families
from .index import Index
from .leavers import Leavers
from .lineage import Lineage, is_same_lineage
from .placer import Placer
from .positions import Positions, parent_in
from .snapshot import Components


@final
class Mirror:
    def __init__(self, cell_size: float | None, position_class: type | None) -> None:
        self.census = Census()
        self.inbox = Inbox()
        self.positions = Positions(self.census, position_class)
        self.families = Families(self.inbox)
        self.index = Index(cell_size)
        self.leavers = Leavers()
        self.placer = Placer(self.inbox, self.index)
        # Each entity's first body; the others follow through `sibling`.
        self.bodies: dict[int, Body] = {}
        # The types under which esper holds shapes, numbered as they turn up.
        self.kinds: list[type] = []
        self.kind_numbers: dict[type, int] = {}
        self.newly_seen: list[Position] = []

    def sync(self) -> None:
        """Catch up with esper and with the components. Costs next to nothing if nothing changed."""
        if self.is_behind_on_entities():
            self._update_entities()
        self.placer.refresh()

    def is_behind_on_entities(self) -> bool:
        return self.census.is_stale() or len(self.inbox.entities) > 0

    def _update_entities(self) -> None:
        inbox = self.inbox
        inbox.edits += 1
        self.census.take(inbox.entities)
        # After an error they all stay in the inbox, to be tried again once the game has mended it.
        entities: list[Any] = self.families.with_descendants(inbox.entities)
        for entity in entities:
            self._update_entity(entity, entity)
        inbox.entities.clear()
        for position in self.newly_seen:
            position._is_new = False
        self.newly_seen.clear()
        self.index.tidy()

    def _update_entity(self, entity: int, same_id: Any) -> None:
        """`same_id` is esper's own int object: as a key, it saves making one for every entity."""
        components = self.census.components(entity)
        self.positions.forget_if_replaced(entity, components)
        position: Position | None = None
        parent: Parent | None = None
        has_shape = False
        if components is not None:
            position, parent, has_shape = self._sort_out(components)
        self.families.set_parent(entity, parent)
        lineage: Lineage | None = None
        if parent is not None:
            lineage, whole = self.positions.lineage(entity, parent)
            has_shape = has_shape and whole
        if components is not None and has_shape and position is None:
            position = self.positions.find(entity, components)

        old = self.bodies.pop(same_id, None)
        if components is not None and has_shape and position is not None:
            first: Body | None = None
            for kind, component in components.items():
                if isinstance(component, Shape):
                    key = i64(entity) << KIND_BITS | self._number_of(kind)
                    body, old = _take_body(old, key)
                    body = self._bind(body, key, component, position, lineage)
                    body.sibling = first
                    first = body
            assert first is not None
            self.bodies[same_id] = first
        self._retire(old)

    def _sort_out(self, components: Components) -> tuple[Position | None, Parent | None, bool]:
        """An entity's Position, its Parent, and whether it has a shape."""
        position: Position | None = None
        parent: Parent | None = None
        has_shape = False
        for component in components.values():
            if isinstance(component, Position):
                require_constructed(component)
                self.newly_seen.append(component)
                position = component if position is None else position
            elif isinstance(component, Shape):
                require_constructed(component)
                has_shape = True
            elif isinstance(component, Parent):
                parent = parent_in(components)
        return position, parent, has_shape

    def _number_of(self, kind: type) -> i64:
        number = self.kind_numbers.get(kind)
        if number is None:
            number = self.kind_numbers[kind] = len(self.kinds)
            self.kinds.append(kind)
        return number

    def _bind(
        self, body: Body | None, key: i64, shape: Shape, position: Position, lineage: Lineage | None
    ) -> Body:
        """Make a body, or point an old one at what may be other components."""
        is_new = True
        if body is None:
            body = Body(self.inbox, key, shape, position)
        else:
            is_new = position is not body.position or not is_same_lineage(lineage, body.lineage)
            if shape is body.shape and not is_new:
                return body
            self.leavers.add(body)
            body.stop_watching()
            body.times_enabled = wrapped(shape._times_enabled)
            body.shape = shape
            body.position = position
        body.lineage = lineage
        body.start_watching()
        if is_new:
            self.placer.introduce(body)
        else:
            body.changed()
        return body

    def _retire(self, body: Body | None) -> None:
        """With its siblings."""
        while body is not None:
            self.placer.withdraw(body)
            self.leavers.add(body)
            body.stop_watching()
            following = body.sibling
            body.sibling = body.footing = None
            body = following

    def bodies_of(self, entity: int) -> list[Body]:
        """Whether they can collide just now or not."""
        bodies: list[Body] = []
        body = self.bodies.get(entity)
        while body is not None:
            bodies.append(body)
            body = body.sibling
        return bodies

    def family_bodies(self, entity: int) -> list[Body]:
        """Those of an entity and its descendants that can collide."""
        return [
            body
            for member in self.families.with_descendants([entity])
            for body in self.bodies_of(member)
            if body.grid is not None
        ]

    def locate(self, entity: int) -> tuple[Position, Lineage | None]:
        """An entity's Position and ancestors, even if it is deleted and waiting to go."""
        components = self.census.table.get(entity)
        if components is None:
            raise ValueError(f"entity {entity} does not exist in this world")
        position = self.positions.find(entity, components)
        if position is None:
            raise ValueError(f"entity {entity} has no Position")
        parent = parent_in(components)
        return position, None if parent is None else self.positions.lineage(entity, parent)[0]

    def teleport(self, entity: int, x: float, y: float) -> None:
        position, _ = self.locate(entity)
        self.positions.write(entity, position, x, y)
        self.placer.teleported(position)

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        for body in self.bodies.values():
            self._retire(body)
        self.bodies.clear()
        self.inbox.bodies.clear()
        self.families.release()
        self.leavers.release()


def _take_body(first: Body | None, key: i64) -> tuple[Body | None, Body | None]:
    """The body with a key, if there is one, and the first of the siblings that remain."""
    if first is None:
        return None, None
    if first.key == key:
        return first, first.sibling
    taken, first.sibling = _take_body(first.sibling, key)
    return taken, first
