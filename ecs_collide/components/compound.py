"""The Compound component."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .. import checks
from ..forms.bvh import CompoundForm, build_bvh
from ..forms.form import Form
from .component import Summary
from .nesting import adopt, check_nesting, disown
from .shape import Shape, ShapeOptions, checked_shape

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Compound(Shape):
    """Several shapes as one collider.

    A part keeps its own `offset`, `enabled`, `sensor` and `one_way`, and may be edited later.
    Layers, `static` and `swept` are the compound's.
    """

    __slots__ = ("_parts",)

    def __init__(self, parts: Iterable[Shape], **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        self._parts: tuple[Shape, ...] = ()
        self._set_parts(parts)

    @property
    def parts(self) -> tuple[Shape, ...]:
        """The shapes themselves. Assign to add or remove some."""
        return self._parts

    @parts.setter
    def parts(self, parts: Iterable[Shape]) -> None:
        self._set_parts(parts)

    def _set_parts(self, parts: Iterable[Shape]) -> None:
        if not isinstance(parts, Iterable):
            raise checks.wrong_type("parts", "a list of shapes", parts)
        checked = tuple(checked_shape(part, "each of parts") for part in parts)
        check_nesting(self, checked, "parts")
        for part in self._parts:
            disown(self, part)
        for part in checked:
            adopt(self, part)
        self._parts = checked
        self._reshape()

    def _inner_shapes(self) -> list[Shape]:
        return list(self._parts)

    def _make_form(self) -> Form | None:
        forms = [part._form for part in self._parts if part._enabled and part._form is not None]
        return (
            CompoundForm(build_bvh(forms), self._offset_x, self._offset_y, self._flags)
            if forms
            else None
        )

    def _keywords(self) -> dict[str, Any]:
        return {"parts": list(self._parts)} | super()._keywords()

    def _shown(self) -> dict[str, Any]:
        shown = self._keywords()
        if len(self._parts) > 8 or any(part._inner_shapes() for part in self._parts):
            shown["parts"] = Summary(f"{len(self._parts)} parts")
        return shown
