"""The Polygon component."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from pygame import Vector2

from .. import checks
from ..checks import Point
from ..forms.bvh import CompoundForm
from ..forms.decompose import decompose
from ..forms.form import Form, Hull
from ..limits import MAX_POLYGON_POINTS
from .anchors import anchored, checked_anchor
from .component import Summary
from .shape import Shape, ShapeOptions

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Polygon(Shape):
    """A convex or concave outline, in either winding, relative to the position.

    Repeated and collinear points are allowed. One that crosses itself or has no area is refused.
    """

    __slots__ = ("_pieces", "_points")

    def __init__(self, points: Iterable[Point], **options: Unpack[ShapeOptions]) -> None:
        super().__init__(**options)
        self._set_points(points)

    @classmethod
    def box(
        cls,
        width: float,
        height: float,
        *,
        anchor: str = "topleft",
        **options: Unpack[ShapeOptions],
    ) -> Self:
        """A rectangle that turns with its Position, which an AABB does not."""
        left, top, right, bottom = anchored(
            checked_anchor(anchor), checks.size(width, "width"), checks.size(height, "height")
        )
        return cls([(left, top), (right, top), (right, bottom), (left, bottom)], **options)

    @property
    def points(self) -> tuple[Vector2, ...]:
        """A copy of the points as they were given. Assign to change them."""
        return tuple(Vector2(point) for point in self._points)

    @points.setter
    def points(self, points: Iterable[Point]) -> None:
        self._set_points(points)

    def _set_points(self, points: Iterable[Point]) -> None:
        if not isinstance(points, Iterable):
            raise checks.wrong_type("points", "a list of pairs", points)
        checked = [checks.pair(point, "points") for point in islice(points, MAX_POLYGON_POINTS + 1)]
        if len(checked) > MAX_POLYGON_POINTS:
            raise ValueError(f"points: a polygon has a limit of {MAX_POLYGON_POINTS:,} points")
        self._pieces = decompose(checked)
        self._points = checked
        self._reshape()

    def _make_form(self) -> Form:
        first = self._pieces[0]
        if len(self._pieces) == 1 and isinstance(first, Hull):
            return Hull(first.outline, self._offset_x, self._offset_y, self._flags)
        return CompoundForm(self._pieces, self._offset_x, self._offset_y, self._flags)

    def _keywords(self) -> dict[str, Any]:
        return {"points": list(self._points)} | super()._keywords()

    def _shown(self) -> dict[str, Any]:
        shown = self._keywords()
        if len(self._points) > 12:
            shown["points"] = Summary(f"{len(self._points)} points")
        return shown
