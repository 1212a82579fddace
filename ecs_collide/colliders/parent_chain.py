"""A chain of parents, as a transform."""

from __future__ import annotations

from typing import final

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
    if one is None or other is None:
        return one is other
    if one.entities != other.entities:
        return False
    return all(one.positions[i] is other.positions[i] for i in range(len(one.positions)))


def first_place(position: Position, parents: ParentChain | None) -> tuple[float, float]:
    """Where a new Position was constructed, in the world; and so were its ancestors, if new."""
    x, y = position._first_x, position._first_y
    if parents is not None:
        for ancestor in parents.positions:
            x, y = ancestor._basis.apply(x, y)
            x += ancestor._first_x if ancestor._is_new else ancestor._x
            y += ancestor._first_y if ancestor._is_new else ancestor._y
    return x, y
