"""Shapes inside shapes: who is told of a part's change, and how deep they may go."""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary, ref

from ..forms.visitor import PartId, PartList
from ..limits import MAX_COMPOUND_PARTS, MAX_NESTING
from .shape import Shape, owners_of


class PartRecord:
    """The shapes that an owner's part ids stand for.

    An earlier list is kept for as long as a hit or cast refers to it. The ids do not hold the
    shapes themselves, since forms are hidden from the garbage collector and could leak a cycle.
    """

    def __init__(self) -> None:
        self._lists: WeakKeyDictionary[PartList, dict[int, Shape]] = WeakKeyDictionary()

    def new_ids(self, shapes: list[Shape]) -> list[PartId]:
        part_list = PartList()
        self._lists[part_list] = dict(enumerate(shapes))
        return [PartId(part_list, index) for index in range(len(shapes))]

    def id_of(self, index: int, shape: Shape) -> PartId:
        part_list = PartList()
        self._lists[part_list] = {index: shape}
        return PartId(part_list, index)

    def shape_of(self, part: PartId | None, owner: Shape) -> Shape:
        """The owner for no part, or for one of another shape that it has since replaced."""
        shapes = None if part is None else self._lists.get(part.part_list)
        return owner if part is None or shapes is None else shapes[part.index]


def adopt(owner: Shape, part: Shape) -> None:
    if part._owners is None:
        part._owners = {}
    count = len(part._owners)
    # Clearing out dead owners only when their number doubles keeps this cheap for a shared part.
    if count >= 8 and count & (count - 1) == 0:
        owners_of(part)
    part._owners[id(owner)] = ref(owner)


def disown(owner: Shape, part: Shape) -> None:
    if part._owners is not None:
        part._owners.pop(id(owner), None)


def check_nesting(owner: Shape, parts: Iterable[Shape], field: str) -> None:
    """Refuse parts that would put `owner` inside itself, or go past a limit."""
    room = MAX_NESTING - (_levels_above(owner, {}) if owner._constructed else 0)
    measured: dict[int, tuple[int, int]] = {}

    def levels_and_leaves(shapes: Iterable[Shape]) -> tuple[int, int]:
        levels = leaves = 0
        for shape in shapes:
            if shape is owner:
                raise ValueError(f"{field}: a shape cannot be a part of itself")
            if id(shape) not in measured:
                inner = shape._inner_shapes()
                measured[id(shape)] = levels_and_leaves(inner) if inner else (0, 1)
            levels = max(levels, measured[id(shape)][0])
            leaves += measured[id(shape)][1]
        return levels + 1, leaves

    levels, leaves = levels_and_leaves(parts)
    if levels > room:
        raise ValueError(f"{field}: shapes are nested past the limit of {MAX_NESTING} levels")
    if leaves > MAX_COMPOUND_PARTS:
        raise ValueError(f"{field}: more than the limit of {MAX_COMPOUND_PARTS:,} parts in all")


def _levels_above(shape: Shape, measured: dict[int, int]) -> int:
    if id(shape) not in measured:
        above = [_levels_above(owner, measured) + 1 for owner in owners_of(shape)]
        measured[id(shape)] = max(above, default=0)
    return measured[id(shape)]
