"""The Polygon component, and tracing polygons round an image."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

from pygame import Mask, Surface, Vector2

from .. import checks
from ..checks import Point
from ..forms.bvh import CompoundForm
from ..forms.contours import Corner, outer_contours
from ..forms.decompose import decompose
from ..forms.form import Form, Hull
from ..geometry.simplify import simplify
from ..geometry.trig import cos_sin
from ..limits import MAX_POLYGON_POINTS
from .component import repr_of
from .compound import Compound
from .pixelmask import checked_threshold, read_bitmap
from .shape import Anchor, Shape, ShapeOptions, anchored, checked_anchor

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_ELLIPSE_ERROR = 0.1
# Where two pixels meet only at a corner, the outline keeps this far from it, along each axis.
_BRIDGE = 1 / 8


class Polygon(Shape):
    """A convex or concave outline, in either winding, relative to the position.

    Repeated and collinear points are allowed. One that crosses itself or has no area is refused.
    """

    __slots__ = ("_pieces", "_points")

    def __init__(self, points: Iterable[Point], **options: Unpack[ShapeOptions]) -> None:
        checked = _points_and_pieces(points)
        super().__init__(**options)
        self._points, self._pieces = checked
        self._reshape()

    @classmethod
    def box(
        cls,
        width: float,
        height: float,
        *,
        anchor: Anchor = "topleft",
        **options: Unpack[ShapeOptions],
    ) -> Self:
        """A rectangle that turns with its Position, which an AABB does not."""
        size = checks.size(width, "width"), checks.size(height, "height")
        left, top, right, bottom = anchored(checked_anchor(anchor), *size)
        return cls([(left, top), (right, top), (right, bottom), (left, bottom)], **options)

    @classmethod
    def ellipse(
        cls,
        width: float,
        height: float,
        *,
        anchor: Anchor = "center",
        **options: Unpack[ShapeOptions],
    ) -> Self:
        """A polygon within 0.1 px of the ellipse that fills a box, with its corners on it."""
        half_width, half_height = checks.size(width, "width") / 2, checks.size(height, "height") / 2
        if half_width == 0 or half_height == 0:
            raise ValueError(f"width, height: an ellipse of {width}x{height} has no area")
        left, top, right, bottom = anchored(checked_anchor(anchor), 2 * half_width, 2 * half_height)
        # A chord over an angle of t radians is at most radius * t * t / 8 from its arc.
        steps_per_radian = math.sqrt(max(half_width, half_height) / 8 / _ELLIPSE_ERROR)
        count = 4 * max(3, math.ceil(steps_per_radian * math.pi / 2))
        if count > MAX_POLYGON_POINTS:
            raise ValueError(
                f"width, height: an ellipse of {width}x{height} is past the limit of "
                f"{MAX_POLYGON_POINTS:,} points"
            )
        x, y = (left + right) / 2, (top + bottom) / 2
        turns = [cos_sin(360 * step / count) for step in range(count)]
        return cls([(x + half_width * cos, y + half_height * sin) for cos, sin in turns], **options)

    @property
    def points(self) -> tuple[Vector2, ...]:
        """A copy of the points as they were given. Assign to change them."""
        return tuple(Vector2(point) for point in self._points)

    @points.setter
    def points(self, points: Iterable[Point]) -> None:
        self._points, self._pieces = _points_and_pieces(points)
        self._reshape()

    def _make_form(self) -> Form:
        first = self._pieces[0]
        if len(self._pieces) == 1 and isinstance(first, Hull):
            return Hull(first.outline, self._offset_x, self._offset_y, self._flags)
        return CompoundForm(self._pieces, self._offset_x, self._offset_y, self._flags)

    def _keywords(self) -> dict[str, Any]:
        return {"points": list(self._points)} | super()._keywords()

    def __repr__(self) -> str:
        count = len(self._points)
        return repr_of(self, self._keywords(), points=f"{count} points" if count > 12 else "")


def _points_and_pieces(points: Iterable[Point]) -> tuple[list[tuple[float, float]], list[Form]]:
    if not isinstance(points, Iterable):
        raise checks.wrong_type("points", "a list of pairs", points)
    checked = [checks.pair(point, "points") for point in islice(points, MAX_POLYGON_POINTS + 1)]
    if len(checked) > MAX_POLYGON_POINTS:
        raise ValueError(f"points: a polygon has a limit of {MAX_POLYGON_POINTS:,} points")
    return checked, decompose(checked)


def trace_outline(
    source: Surface | Mask,
    *,
    tolerance: float = 1,
    threshold: int = 127,
    anchor: Anchor = "topleft",
) -> Polygon | Compound:
    """A Polygon within `tolerance` pixels of an image's set pixels, with holes filled.

    Several islands give a Compound of one Polygon each. `threshold` and `anchor` are as for
    PixelMask, so the outline lies where that would.
    """
    tolerance, anchor = checks.size(tolerance, "tolerance"), checked_anchor(anchor)
    bitmap = read_bitmap(source, checked_threshold(threshold), "source")
    left, top, _, _ = anchored(anchor, float(bitmap.columns), float(bitmap.rows))
    polygons = [
        Polygon([(left + x, top + y) for x, y in _simplified(contour, tolerance)])
        for contour in outer_contours(bitmap)
    ]
    if not polygons:
        raise ValueError("source has no set pixels to trace")
    return polygons[0] if len(polygons) == 1 else Compound(polygons)


def _simplified(contour: list[Corner], tolerance: float) -> list[tuple[float, float]]:
    points = [point for point, _ in contour]
    if tolerance >= _BRIDGE * 2:
        nudged = [(x + dx * _BRIDGE, y + dy * _BRIDGE) for (x, y), (dx, dy) in contour]
        points = simplify(points, nudged, tolerance)
    if len(points) > MAX_POLYGON_POINTS:
        raise ValueError(
            f"source has an island whose outline is past the limit of {MAX_POLYGON_POINTS:,} "
            "points: raise the tolerance, or use a PixelMask"
        )
    return points
