"""Finding an entity's Position and ancestors, with a game's own position class standing in."""

from __future__ import annotations

from typing import Any, final

from .. import checks
from ..components.component import require_constructed
from ..components.parent import Parent
from ..components.position import Position, place
from ..esper_link.journal import Components
from ..esper_link.tables import EsperView
from ..limits import MAX_NESTING
from .parent_chain import ParentChain


@final
class _ForeignPosition:
    """A Position that is kept in step with an object that cannot report its changes."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.x_field, self.y_field = f"{type(source).__name__}.x", f"{type(source).__name__}.y"
        self.position = Position(self.read())

    def read(self) -> tuple[float, float]:
        source = self.source
        return checks.number(source.x, self.x_field), checks.number(source.y, self.y_field)

    def reread(self) -> None:
        x, y = self.read()
        place(self.position, x, y)


@final
class PositionLookup:
    def __init__(self, view: EsperView, own_class: type | None) -> None:
        self.view = view
        self.own_class = own_class
        self.foreign: dict[int, _ForeignPosition] = {}

    def find(self, entity: int, components: Components) -> Position | None:
        for component in components.values():
            if isinstance(component, Position):
                require_constructed(component)
                return component
        source = self._own_position(components)
        if source is None:
            return None
        mirror = self.foreign.get(entity)
        if mirror is None or mirror.source is not source:
            mirror = self.foreign[entity] = _ForeignPosition(source)
        return mirror.position

    def _own_position(self, components: Components) -> object | None:
        if self.own_class is not None:
            for component in components.values():
                if isinstance(component, self.own_class):
                    return component
        return None

    def forget_if_replaced(self, entity: int, components: Components | None) -> None:
        mirror = self.foreign.get(entity) if self.foreign else None
        if mirror is not None and (
            components is None or self._own_position(components) is not mirror.source
        ):
            del self.foreign[entity]

    def write(self, entity: int, position: Position, x: float, y: float) -> None:
        mirror = self.foreign.get(entity) if self.foreign else None
        if mirror is not None and mirror.position is position:
            mirror.source.x, mirror.source.y = x, y
        place(position, x, y)

    def parents(self, entity: int, parent: Parent) -> tuple[ParentChain, bool]:
        """The ancestors as far as they can be followed, and whether all are there and alive."""
        parents = ParentChain()
        alive = entity not in self.view.dying
        link: Parent | None = parent
        while link is not None:
            ancestor: int = link._entity
            fault = _fault_in_descent(entity, parents.entities, ancestor)
            # Deleting a member is a fair way to correct a family.
            if fault and alive:
                raise ValueError(fault)
            components = None if fault else self.view.table.get(ancestor)
            position = None if components is None else self.find(ancestor, components)
            if components is None or position is None:
                return parents, False
            parents.entities.append(ancestor)
            parents.positions.append(position)
            alive = alive and ancestor not in self.view.dying
            link = parent_in(components)
        return parents, alive


def parent_in(components: Components) -> Parent | None:
    for component in components.values():
        if isinstance(component, Parent):
            require_constructed(component)
            return component
    return None


def _fault_in_descent(entity: int, ancestors: list[int], ancestor: int) -> str:
    if ancestor == entity or ancestor in ancestors:
        chain = [entity, *ancestors, ancestor]
        cycle = " -> ".join([str(member) for member in chain[chain.index(ancestor) :]])
        return f"a cycle of parents among entities {cycle}; change or remove one Parent"
    if len(ancestors) >= MAX_NESTING:
        return f"entity {entity} is past the limit of {MAX_NESTING} levels of parents"
    return ""
