"""Keeps a collider for every shape in one esper world."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase
from ..components.component import require_constructed
from ..components.parent import Parent
from ..components.position import Position
from ..components.shape import Shape
from ..esper_link.tables import EsperView
from .collider import Collider, ComponentTypes, DirtyQueue, live_form
from .keys import ShapeKinds, entity_of
from .observer import ColliderListener, EntityObserver
from .parent_chain import Hierarchy, ParentChain, is_same_chain
from .positions import PositionLookup
from .proxy_sync import ProxySync


@final
class ColliderRegistry:
    def __init__(
        self, broad_phase: BroadPhase, position_class: type | None, listener: ColliderListener
    ) -> None:
        self.view: Final = EsperView()
        self.dirty: Final = DirtyQueue()
        self.positions: Final = PositionLookup(self.view, position_class)
        self.hierarchy: Final = Hierarchy(self.dirty.entities)
        self.proxy_sync: Final = ProxySync(self.dirty, broad_phase, listener)
        self.kinds: Final = ShapeKinds()
        self.observers: Final[list[EntityObserver]] = []
        # Each entity's first collider; the others follow through `sibling`.
        self.colliders: Final[dict[int, Collider]] = {}
        self.known_types: Final[dict[tuple[type, ...], ComponentTypes]] = {}
        self.new_positions: Final[list[Position]] = []
        # What has left the world is freed only after an update, as a `__del__` may do anything.
        self.departed: list[object] = []

    def sync(self) -> None:
        while self.is_behind_on_entities():
            # A solid's move is taken to have come before any spawn, so it pushes nothing new.
            self.proxy_sync.refresh()
            self._update_entities()
            self.proxy_sync.refresh()
            # Compiled, an assignment frees the old list while a `__del__` can still reach it.
            self.departed.clear()
            if not self.view.is_current():
                break
        self.proxy_sync.refresh()

    def is_behind_on_entities(self) -> bool:
        return self.view.is_stale() or len(self.dirty.entities) > 0

    def _update_entities(self) -> None:
        dirty = self.dirty
        self._poll(dirty.entities)
        # After an error they all stay in the queue, to be tried again once the game has mended it.
        entities: list[Any] = self.hierarchy.with_descendants(list(dirty.entities))
        if dirty.log is not None:
            dirty.log.extend(entities)
        for entity in entities:
            self._update_entity(entity, entity)
        dirty.entities.clear()
        for position in self.new_positions:
            position._is_new = False
        self.new_positions.clear()
        self.proxy_sync.broad_phase.rebuild_if_needed()

    def _poll(self, changed: dict[int, None]) -> None:
        if not self.view.poll_changes(changed):
            known = [*self.colliders, *self.hierarchy.links, *self.positions.foreign]
            known += [entity for observer in self.observers for entity in observer.entities()]
            changed.update(dict.fromkeys(known))

    def take_log(self) -> list[int] | None:
        """The entities that have changed since the last call, if any. They still await a sync."""
        log = self.dirty.log
        assert log is not None
        if self.view.is_stale():
            changed: dict[int, None] = {}
            self._poll(changed)
            self.dirty.entities.update(changed)
            log.extend(self.hierarchy.with_descendants(list(changed)))
        if not log:
            return None
        self.dirty.log = []
        return log

    def _update_entity(self, entity: int, same_id: Any) -> None:
        """`same_id` is esper's own int object: as a key, it saves making one for every entity."""
        components = self.view.components(same_id)
        self.positions.forget_if_replaced(entity, components)
        position: Position | None = None
        parent: Parent | None = None
        has_shape = False
        owned = components or {}
        for component in owned.values():
            if isinstance(component, Position):
                require_constructed(component)
                self.new_positions.append(component)
                position = component if position is None else position
            elif isinstance(component, Shape):
                require_constructed(component)
                has_shape = True
            elif isinstance(component, Parent) and parent is None:
                require_constructed(component)
                parent = component
        self.hierarchy.set_parent(entity, parent)
        parents: ParentChain | None = None
        if parent is not None:
            parents, is_complete = self.positions.parents(entity, parent)
            has_shape = has_shape and is_complete
        if has_shape and position is None:
            position = self.positions.find(entity, owned)

        old = self.colliders.pop(same_id, None)
        if has_shape and position is not None:
            first: Collider | None = None
            for kind, component in owned.items():
                if isinstance(component, Shape):
                    key = self.kinds.key(entity, kind)
                    collider, old = _take_collider(old, key)
                    collider = self._bind(collider, key, component, position, parents)
                    collider.sibling, collider.types = first, None
                    first = self.colliders[same_id] = collider
        self._retire(old)
        for observer in self.observers:
            observer.on_entity(entity, components)

    def _bind(
        self,
        collider: Collider | None,
        key: i64,
        shape: Shape,
        position: Position,
        parents: ParentChain | None,
    ) -> Collider:
        """Make a collider, or point an old one at what may be other components."""
        is_new = True
        if collider is None:
            collider = Collider(self.dirty, key, shape, position)
        else:
            is_new = not is_same_chain(parents, collider.parents)
            is_new = is_new or position is not collider.position
            if shape is collider.shape and not is_new:
                return collider
            collider.stop_watching()
            self.departed.append((collider.shape, collider.position, collider.parents))
            collider.shape, collider.position, collider.was_disabled = shape, position, False
        collider.parents = parents
        collider.start_watching()
        if is_new:
            self.proxy_sync.add(collider)
        else:
            collider.changed()
        return collider

    def _retire(self, collider: Collider | None) -> None:
        """Take a collider out of the world, and the siblings that follow it."""
        while collider is not None:
            self.proxy_sync.remove(collider)
            collider.stop_watching()
            if self.proxy_sync.paths.waiting_starts:
                self.proxy_sync.paths.waiting_starts.pop(collider.key, None)
            self.departed.append(collider)
            following = collider.sibling
            collider.sibling = None
            collider = following

    def colliders_of(self, entity: int) -> list[Collider]:
        """Active or not."""
        colliders: list[Collider] = []
        collider = self.colliders.get(entity)
        while collider is not None:
            colliders.append(collider)
            collider = collider.sibling
        return colliders

    def find(self, key: i64) -> Collider | None:
        """Active or not."""
        collider = self.colliders.get(entity_of(key))
        while collider is not None and collider.key != key:
            collider = collider.sibling
        return collider

    def types_of(self, entity: int) -> ComponentTypes:
        """As they are now, with no sync. Entities that are alike share one dict."""
        kinds = tuple(self.view.table.get(entity, ()))
        types = self.known_types.get(kinds)
        if types is None:
            types = self.known_types[kinds] = dict.fromkeys(kinds)
        return types

    def still_holds(self, collider: Collider, shape: Shape) -> bool:
        """Whether a shape is still its entity's, in a living family. This needs no sync."""
        components = self.view.components(collider.entity())
        if components is None or components.get(self.kinds.type_of(collider.key)) is not shape:
            return False
        parents = collider.parents
        return parents is None or all(self.view.is_alive(each) for each in parents.entities)

    def expire_waiting_starts(self) -> None:
        """A teleport counts only for a shape that is enabled before the frame is over."""
        waiting = self.proxy_sync.paths.waiting_starts
        if waiting:
            for key in list(waiting):
                collider = self.find(key)
                if collider is None or live_form(collider.shape, collider.basis()) is None:
                    del waiting[key]

    def release(self) -> None:
        """Let go of all components: they may live on in other worlds."""
        for collider in self.colliders.values():
            self._retire(collider)
        self.colliders.clear()
        self.dirty.colliders.clear()
        self.dirty.edits.clear()
        self.hierarchy.release()
        for observer in self.observers:
            observer.release()
        self.observers.clear()
        self.view.release()
        self.departed.clear()


def _take_collider(first: Collider | None, key: i64) -> tuple[Collider | None, Collider | None]:
    """The collider with a key, if there is one, and the first of the siblings that remain."""
    if first is None:
        return None, None
    if first.key == key:
        return first, first.sibling
    taken, first.sibling = _take_collider(first.sibling, key)
    return taken, first
