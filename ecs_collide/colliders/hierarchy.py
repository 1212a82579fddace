"""Who is whose child, by the Parent components of one world."""

from __future__ import annotations

from typing import final

from ..components.component import Watcher, unwatch, watch
from ..components.parent import Parent
from .collider import DirtyQueue


@final
class _Link(Watcher):
    """Hears when a child's Parent is pointed at another entity."""

    def __init__(self, dirty: DirtyQueue, child: int, component: Parent) -> None:
        self.dirty = dirty
        self.child = child
        self.component = component
        self.parent: int = component._entity

    def changed(self) -> None:
        self.dirty.entities[self.child] = None


@final
class Hierarchy:
    """A change to an entity is a change to all its descendants, which this finds."""

    def __init__(self, dirty: DirtyQueue) -> None:
        self.dirty = dirty
        self.links: dict[int, _Link] = {}
        self.children: dict[int, dict[int, None]] = {}

    def set_parent(self, child: int, component: Parent | None) -> None:
        old = self.links.pop(child, None) if self.links else None
        if old is not None:
            unwatch(old.component, old)
            del self.children[old.parent][child]
            if not self.children[old.parent]:
                del self.children[old.parent]
        if component is not None:
            link = self.links[child] = _Link(self.dirty, child, component)
            watch(component, link)
            self.children.setdefault(link.parent, {})[child] = None

    def with_descendants(self, entities: list[int]) -> list[int]:
        if not self.children:
            return entities
        found = entities.copy()
        known = set(found)
        # The list grows as it is read.
        for entity in found:
            children = self.children.get(entity)
            if children is not None:
                for child in children:
                    if child not in known:
                        known.add(child)
                        found.append(child)
        return found

    def release(self) -> None:
        for child in list(self.links):
            self.set_parent(child, None)
