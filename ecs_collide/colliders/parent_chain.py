"""Who is whose child, by the Parent components of one world."""

from __future__ import annotations

from typing import final

from ..components.component import Watcher, unwatch, watch
from ..components.parent import Parent
from ..components.position import Position
from ..geometry.basis import Basis


@final
class ParentChain:
    """An entity's ancestors and their positions, from its parent up to the root."""

    def __init__(self) -> None:
        self.entities: list[int] = []
        self.positions: list[Position] = []

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        for position in self.positions:
            x, y = position._basis.apply(x, y)
            x, y = x + position._x, y + position._y
        return x, y

    def orient(self, basis: Basis) -> Basis:
        for position in self.positions:
            basis = position._basis.compose(basis)
        return basis


def is_same_chain(one: ParentChain | None, other: ParentChain | None) -> bool:
    if one is None or other is None or one.entities != other.entities:
        return one is other
    return all(one.positions[i] is other.positions[i] for i in range(len(one.positions)))


def first_place(position: Position, parents: ParentChain | None) -> tuple[float, float]:
    """Where a new Position was constructed, in the world; and so were its ancestors, if new."""
    x, y = position._first.x, position._first.y
    if parents is not None:
        for ancestor in parents.positions:
            x, y = ancestor._basis.apply(x, y)
            x += ancestor._first.x if ancestor._is_new else ancestor._x
            y += ancestor._first.y if ancestor._is_new else ancestor._y
    return x, y


@final
class _Link(Watcher):
    """Hears when a child's Parent is pointed at another entity."""

    def __init__(self, dirty: dict[int, None], child: int, component: Parent) -> None:
        self.dirty = dirty
        self.child = child
        self.component = component
        self.parent: int = component._entity

    def changed(self) -> None:
        self.dirty[self.child] = None


@final
class Hierarchy:
    """A change to an entity is a change to all its descendants, which this finds."""

    def __init__(self, dirty: dict[int, None]) -> None:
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
            for child in self.children.get(entity, ()):
                if child not in known:
                    known.add(child)
                    found.append(child)
        return found

    def release(self) -> None:
        for child in list(self.links):
            self.set_parent(child, None)
