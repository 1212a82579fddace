"""Keeps a body for every shape in one esper world."""

from __future__ import annotations

from typing import Any, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase
from ..components.component import require_constructed
from ..components.parent import Parent
from ..components.position import Position
from ..components.shape import Shape
from ..esper_link.change_scan import Components
from ..esper_link.tables import EsperView
from .collider import KIND_BITS, Collider, DirtyQueue, wrapped
from .hierarchy import Hierarchy
from .listener import ColliderListener
from .parent_chain import ParentChain, is_same_chain
from .positions import PositionLookup, parent_in
from .proxy_sync import ProxySync
from .retired import RetiredShapes


@final
class ColliderRegistry:
    def __init__(
        self, broad_phase: BroadPhase, position_class: type | None, listener: ColliderListener
    ) -> None:
        self.view = EsperView()
        self.dirty = DirtyQueue()
        self.positions = PositionLookup(self.view, position_class)
        self.hierarchy = Hierarchy(self.dirty)
        self.broad_phase = broad_phase
        self.retired = RetiredShapes()
        self.proxy_sync = ProxySync(self.dirty, broad_phase, listener)
        # Each entity's first body; the others follow through `sibling`.
        self.colliders: dict[int, Collider] = {}
        # The types under which esper holds shapes, numbered as they turn up.
        self.kinds: list[type] = []
        self.kind_numbers: dict[type, int] = {}
        self.newly_seen: list[Position] = []

    def sync(self) -> None:
        """Catch up with esper and with the components. Costs next to nothing if nothing changed."""
        if self.is_behind_on_entities():
            self._update_entities()
        self.proxy_sync.refresh()

    def is_behind_on_entities(self) -> bool:
        return self.view.is_stale() or len(self.dirty.entities) > 0

    def _update_entities(self) -> None:
        dirty = self.dirty
        dirty.edits += 1
        self.view.take(dirty.entities)
        # After an error they all stay in the inbox, to be tried again once the game has mended it.
        entities: list[Any] = self.hierarchy.with_descendants(dirty.entities)
        for entity in entities:
            self._update_entity(entity, entity)
        dirty.entities.clear()
        for position in self.newly_seen:
            position._is_new = False
        self.newly_seen.clear()
        self.broad_phase.rebuild_if_needed()

    def _update_entity(self, entity: int, same_id: Any) -> None:
        """`same_id` is esper's own int object: as a key, it saves making one for every entity."""
        components = self.view.components(entity)
        self.positions.forget_if_replaced(entity, components)
        position: Position | None = None
        parent: Parent | None = None
        has_shape = False
        if components is not None:
            position, parent, has_shape = self._sort_out(components)
        self.hierarchy.set_parent(entity, parent)
        parents: ParentChain | None = None
        if parent is not None:
            parents, whole = self.positions.parents(entity, parent)
            has_shape = has_shape and whole
        if components is not None and has_shape and position is None:
            position = self.positions.find(entity, components)

        old = self.colliders.pop(same_id, None)
        if components is not None and has_shape and position is not None:
            first: Collider | None = None
            for kind, component in components.items():
                if isinstance(component, Shape):
                    key = i64(entity) << KIND_BITS | self._number_of(kind)
                    collider, old = _take_body(old, key)
                    collider = self._bind(collider, key, component, position, parents)
                    collider.sibling = first
                    first = collider
            assert first is not None
            self.colliders[same_id] = first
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
        self,
        collider: Collider | None,
        key: i64,
        shape: Shape,
        position: Position,
        parents: ParentChain | None,
    ) -> Collider:
        """Make a body, or point an old one at what may be other components."""
        is_new = True
        if collider is None:
            collider = Collider(self.dirty, key, shape, position)
        else:
            is_new = position is not collider.position or not is_same_chain(
                parents, collider.parents
            )
            if shape is collider.shape and not is_new:
                return collider
            self.retired.add(collider)
            collider.stop_watching()
            collider.times_enabled = wrapped(shape._times_enabled)
            collider.shape = shape
            collider.position = position
        collider.parents = parents
        collider.start_watching()
        if is_new:
            self.proxy_sync.introduce(collider)
        else:
            collider.changed()
        return collider

    def _retire(self, collider: Collider | None) -> None:
        """With its siblings."""
        while collider is not None:
            self.proxy_sync.withdraw(collider)
            self.retired.add(collider)
            collider.stop_watching()
            following = collider.sibling
            collider.sibling = None
            collider = following

    def colliders_of(self, entity: int) -> list[Collider]:
        """Whether they can collide just now or not."""
        colliders: list[Collider] = []
        collider = self.colliders.get(entity)
        while collider is not None:
            colliders.append(collider)
            collider = collider.sibling
        return colliders

    def family_colliders(self, entity: int) -> list[Collider]:
        """Those of an entity and its descendants that can collide."""
        return [
            collider
            for member in self.hierarchy.with_descendants([entity])
            for collider in self.colliders_of(member)
            if collider.grid is not None
        ]

    def components_of(self, entity: int) -> Components:
        components = self.view.table.get(entity)
        if components is None:
            raise ValueError(f"entity {entity} does not exist in this world")
        return components

    def locate(self, entity: int) -> tuple[Position, ParentChain | None]:
        """An entity's Position and ancestors, even if it is deleted and waiting to go."""
        components = self.components_of(entity)
        position = self.positions.find(entity, components)
        if position is None:
            raise ValueError(f"entity {entity} has no Position")
        parent = parent_in(components)
        return position, None if parent is None else self.positions.parents(entity, parent)[0]

    def teleport(self, entity: int, x: float, y: float) -> None:
        position, _ = self.locate(entity)
        self.positions.write(entity, position, x, y)
        self.proxy_sync.teleported(position)

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        for collider in self.colliders.values():
            self._retire(collider)
        self.colliders.clear()
        self.dirty.colliders.clear()
        self.hierarchy.release()
        self.retired.release()


def _take_body(first: Collider | None, key: i64) -> tuple[Collider | None, Collider | None]:
    """The body with a key, if there is one, and the first of the siblings that remain."""
    if first is None:
        return None, None
    if first.key == key:
        return first, first.sibling
    taken, first.sibling = _take_body(first.sibling, key)
    return taken, first
