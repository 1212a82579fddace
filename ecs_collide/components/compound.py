"""Shapes inside shapes: the Compound, and what it shares with a TileMap."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, ref

from .. import checks
from ..forms.bvh import CompoundForm, build_bvh
from ..forms.form import Form, PartForm
from ..forms.visitor import PartId, PartList
from ..limits import MAX_COMPOUND_PARTS, MAX_NESTING
from .component import repr_of
from .shape import Shape, ShapeOptions, checked_shape, owners_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Assembly(Shape):
    """A shape that holds others, which tell it when they change.

    Forms name a part by an id: they are hidden from the garbage collector, and could leak a cycle
    if they held the shape. An earlier list of parts is kept while a hit or cast refers to it.
    """

    __slots__ = ("_part_ids", "_part_lists", "_parts")

    def __init__(self, **options: Unpack[ShapeOptions]) -> None:
        if not self._constructed:
            self._parts: tuple[Shape, ...] = ()
            self._part_lists: WeakKeyDictionary[PartList, dict[int, Shape]] = WeakKeyDictionary()
        super().__init__(**options)

    def _set_parts(self, parts: tuple[Shape, ...]) -> None:
        for part in self._parts:
            (part._owners or {}).pop(id(self), None)
        for part in parts:
            # Clearing out dead owners only when their number doubles is cheap for a shared part.
            if (count := len(part._owners or ())) >= 8 and count & (count - 1) == 0:
                owners_of(part)
            part._owners = part._owners or {}
            part._owners[id(self)] = ref(self)
        self._parts, self._saved_parts = parts, None
        self._part_lists[part_list := PartList()] = dict(enumerate(parts))
        self._part_ids = [PartId(part_list, index) for index in range(len(parts))]
        self._part_changed()

    def _shape_of(self, part: PartId | None) -> Shape:
        """Itself for no part, or for one of another shape that it has since replaced."""
        shapes = None if part is None else self._part_lists.get(part.part_list)
        return self if part is None or shapes is None else shapes[part.index]

    def _id_of(self, index: int, part: Shape) -> PartId | None:
        self._part_lists[part_list := PartList()] = {index: part}
        return PartId(part_list, index)

    def _check_nesting(self, parts: Iterable[Shape], field: str) -> None:
        """Refuse parts that would put this inside itself, or go past a limit."""
        measured: dict[int, tuple[int, int]] = {}

        def levels_and_leaves(shapes: Iterable[Shape]) -> tuple[int, int]:
            levels = leaves = 0
            for shape in shapes:
                if shape is self:
                    raise ValueError(f"{field}: a shape cannot be a part of itself")
                if id(shape) not in measured:
                    inner = parts_of(shape)
                    measured[id(shape)] = levels_and_leaves(inner) if inner else (0, 1)
                levels = max(levels, measured[id(shape)][0])
                leaves += measured[id(shape)][1]
            return levels + 1, leaves

        levels, leaves = levels_and_leaves(parts)
        owners: list[Shape] = [self] if self._constructed else []
        while owners := [*{id(up): up for each in owners for up in owners_of(each)}.values()]:
            levels += 1
        if levels > MAX_NESTING:
            raise ValueError(f"{field}: shapes are nested past the limit of {MAX_NESTING} levels")
        if leaves > MAX_COMPOUND_PARTS:
            raise ValueError(f"{field}: more than the limit of {MAX_COMPOUND_PARTS:,} parts in all")


def parts_of(shape: Shape) -> tuple[Shape, ...]:
    return shape._parts if isinstance(shape, Assembly) else ()


class Compound(Assembly):
    """Several shapes as one collider.

    A part keeps its own `offset`, `enabled`, `sensor` and `one_way`, and may be edited later.
    Layers, `static`, `swept`, `pushes` and `collision_group` are the compound's.
    """

    __slots__ = ()

    def __init__(self, parts: Iterable[Shape], **options: Unpack[ShapeOptions]) -> None:
        checked = self._checked_parts(parts)
        super().__init__(**options)
        self._set_parts(checked)

    @property
    def parts(self) -> tuple[Shape, ...]:
        """The shapes themselves. Assign to add or remove some."""
        return self._parts

    @parts.setter
    def parts(self, parts: Iterable[Shape]) -> None:
        self._set_parts(self._checked_parts(parts))

    def _checked_parts(self, parts: Iterable[Shape]) -> tuple[Shape, ...]:
        if not isinstance(parts, Iterable):
            raise checks.wrong_type("parts", "a list of shapes", parts)
        checked = tuple(checked_shape(part, "each of parts") for part in parts)
        self._check_nesting(checked, "parts")
        return checked

    def _make_form(self) -> Form | None:
        forms: list[Form] = [
            PartForm(form, part_id)
            for part, part_id in zip(self._parts, self._part_ids, strict=True)
            if part._enabled and (form := part._form) is not None
        ]
        if not forms:
            return None
        return CompoundForm(build_bvh(forms), self._offset_x, self._offset_y, self._flags)

    def _keywords(self) -> dict[str, Any]:
        return {"parts": list(self._parts)} | super()._keywords()

    def __repr__(self) -> str:
        count = len(self._parts)
        is_large = count > 8 or any(map(parts_of, self._parts))
        return repr_of(self, self._keywords(), parts=f"{count} parts" if is_large else "")
