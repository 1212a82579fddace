"""The shapes that are a few numbers: AABB, Circle, Segment and Capsule."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsFloat

from mypy_extensions import mypyc_attr
from pygame import Vector2

from .. import checks
from ..checks import Point
from ..forms.form import Box, Disc, Form, capsule_form
from .shape import Anchor, Shape, ShapeOptions, Unchecked, anchored, checked_anchor

if TYPE_CHECKING:
    from typing_extensions import Unpack


@mypyc_attr(allow_interpreted_subclasses=True)
class AABB(Shape):
    """A box whose sides stay upright: under an angle only its centre travels.

    `anchor` is the point of the box that sits at the position, by any of Rect's nine names. A
    flip mirrors the box about it: "midbottom" suits `flip_x`, and "center" `flip_y` too.
    """

    __slots__ = ("_anchor", "_height", "_width")

    def __init__(
        self,
        width: SupportsFloat,
        height: SupportsFloat,
        *,
        anchor: Anchor | Unchecked = "topleft",
        **options: Unpack[ShapeOptions],
    ) -> None:
        checked = checks.size(width, "width"), checks.size(height, "height"), checked_anchor(anchor)
        super().__init__(**options)
        self._width, self._height, self._anchor = checked
        self._reshape()

    @property
    def width(self) -> float:
        """In pixels, before any scale."""
        return self._width

    @width.setter
    def width(self, value: SupportsFloat) -> None:
        self._width = checks.size(value, "width")
        self._reshape()

    @property
    def height(self) -> float:
        """In pixels, before any scale."""
        return self._height

    @height.setter
    def height(self, value: SupportsFloat) -> None:
        self._height = checks.size(value, "height")
        self._reshape()

    @property
    def anchor(self) -> Anchor:
        """The point of the box that sits at the position."""
        return self._anchor

    @anchor.setter
    def anchor(self, value: Anchor | Unchecked) -> None:
        self._anchor = checked_anchor(value)
        self._reshape()

    def _make_form(self) -> Form | None:
        if self._width == 0.0 or self._height == 0.0:
            return None
        left, top, right, bottom = anchored(self._anchor, self._width, self._height)
        x, y = self._offset_x, self._offset_y
        return Box(x + left, y + top, x + right, y + bottom, self._flags)

    def _keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {"width": self._width, "height": self._height}
        if self._anchor != "topleft":
            keywords["anchor"] = self._anchor
        return keywords | super()._keywords()


@mypyc_attr(allow_interpreted_subclasses=True)
class Circle(Shape):
    """A circle of `radius`, centred on the position."""

    __slots__ = ("_radius",)

    def __init__(self, radius: SupportsFloat, **options: Unpack[ShapeOptions]) -> None:
        checked = checks.size(radius, "radius")
        super().__init__(**options)
        self._radius = checked
        self._reshape()

    @property
    def radius(self) -> float:
        """In pixels, before any scale."""
        return self._radius

    @radius.setter
    def radius(self, value: SupportsFloat) -> None:
        self._radius = checks.size(value, "radius")
        self._reshape()

    def _make_form(self) -> Form | None:
        if self._radius == 0.0:
            return None
        return Disc(self._offset_x, self._offset_y, self._radius, self._flags)

    def _keywords(self) -> dict[str, Any]:
        return {"radius": self._radius, **super()._keywords()}


@mypyc_attr(allow_interpreted_subclasses=True)
class _Line(Shape):
    """What Segment and Capsule share."""

    __slots__ = ("_end", "_radius", "_start")

    def __init__(
        self, start: Point, end: Point, radius: SupportsFloat, **options: Unpack[ShapeOptions]
    ) -> None:
        ends = checks.pair(start, "start"), checks.pair(end, "end")
        checked_radius = checks.size(radius, "radius")
        super().__init__(**options)
        self._start, self._end, self._radius = ends[0], ends[1], checked_radius
        self._reshape()

    @property
    def start(self) -> Vector2:
        """A copy of one end, relative to the position."""
        return Vector2(self._start)

    @start.setter
    def start(self, value: Point) -> None:
        self._start = checks.pair(value, "start")
        self._reshape()

    @property
    def end(self) -> Vector2:
        """A copy of the other end."""
        return Vector2(self._end)

    @end.setter
    def end(self, value: Point) -> None:
        self._end = checks.pair(value, "end")
        self._reshape()

    def _make_form(self) -> Form | None:
        x, y, (x0, y0), (x1, y1) = self._offset_x, self._offset_y, self._start, self._end
        return capsule_form(x + x0, y + y0, x + x1, y + y1, self._radius, self._flags)

    def _keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {"start": self._start, "end": self._end}
        if isinstance(self, Capsule):
            keywords["radius"] = self._radius
        return keywords | super()._keywords()


@mypyc_attr(allow_interpreted_subclasses=True)
class Segment(_Line):
    """A line of no width from `start` to `end`, both relative to the position."""

    __slots__ = ()

    def __init__(self, start: Point, end: Point, **options: Unpack[ShapeOptions]) -> None:
        super().__init__(start, end, 0.0, **options)


@mypyc_attr(allow_interpreted_subclasses=True)
class Capsule(_Line):
    """Everything within `radius` of the line from `start` to `end`, relative to the position."""

    __slots__ = ()

    def __init__(
        self, start: Point, end: Point, radius: SupportsFloat, **options: Unpack[ShapeOptions]
    ) -> None:
        super().__init__(start, end, radius, **options)

    @property
    def radius(self) -> float:
        """In pixels, before any scale."""
        return self._radius

    @radius.setter
    def radius(self, value: SupportsFloat) -> None:
        self._radius = checks.size(value, "radius")
        self._reshape()
