"""Turning drawn figures into shape components."""

import math
from collections.abc import Sequence
from itertools import pairwise

from ..components.compound import Compound
from ..components.polygon import Polygon
from ..components.primitives import AABB, Capsule, Circle, Segment
from ..components.shape import Shape
from ..geometry.trig import cos_sin
from ..limits import MAX_POLYGON_POINTS
from .affine import Affine, Point
from .errors import LevelError, inside
from .model import Figure, Flags

# How far a polygon may fall short of the curve it stands for: inside the promised 0.1 px.
CURVE_TOLERANCE = 0.09
# Templates and tiles let a small file repeat a large outline without end.
MAX_LAYER_POINTS = 2_000_000


class ShapeBuilder:
    """Builds the shapes of one layer, and notes those that could not be kept as drawn."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}
        """One message for each faulty figure, by its label."""
        self._points = 0

    def spend(self, points: int) -> None:
        """Count points that are about to be made, refusing too many."""
        self._points += points
        if self._points > MAX_LAYER_POINTS:
            raise LevelError(f"the layer's shapes pass the limit of {MAX_LAYER_POINTS:,} points")

    def build(
        self, figures: Sequence[Figure], affine: Affine, flags: Flags, *, upright: bool = True
    ) -> Shape | None:
        """Return one shape for all the figures, or None if they cover nothing.

        A figure's own properties override `flags`. `upright` says that the shape's Position has no
        angle: an AABB would not turn with it.
        """
        parts: list[Shape] = []
        for figure in figures:
            with inside(figure.label, ValueError):
                own_parts = self._parts(figure, figure.affine.then(affine), upright)
            own_flags = flags.updated(figure.properties)
            for part in own_parts:
                part.sensor, part.one_way = own_flags
            parts += own_parts
        if len(parts) < 2:
            return parts[0] if parts else None
        # A flag that all parts share belongs to the whole, where a game can read and change it.
        shared = {name: all(getattr(part, name) for part in parts) for name in Flags._fields}
        for name in filter(shared.get, shared):
            for part in parts:
                setattr(part, name, False)
        return Compound(parts, sensor=shared["sensor"], one_way=shared["one_way"])

    def _parts(self, figure: Figure, affine: Affine, upright: bool) -> list[Shape]:
        self.spend(len(figure.points) or 1)
        if figure.kind == "polyline":
            return _segments([affine.apply(*point) for point in figure.points])
        if figure.kind == "polygon":
            return self._polygon(figure.label, [affine.apply(*point) for point in figure.points])
        if 0 in figure.size:
            self._warn(figure.label, "it has no area")
            return _segments([affine.apply(0, 0), affine.apply(*figure.size)])
        if exact := _exact_shape(figure, affine, upright):
            return [exact]
        outline = _outline(figure, affine.stretch)
        self.spend(len(outline))
        return self._polygon(figure.label, [affine.apply(*point) for point in outline])

    def _polygon(self, label: str, points: list[Point]) -> list[Shape]:
        _check_points(len(points))
        try:
            return [Polygon(points)]
        except ValueError as error:
            self._warn(label, str(error))
            return _segments(points + points[:1] if len(points) > 2 else points)

    def _warn(self, label: str, cause: str) -> None:
        self.warnings.setdefault(label, f"{label} is kept as an outline with no inside: {cause}")


def _check_points(count: float) -> None:
    if not count <= MAX_POLYGON_POINTS:
        raise LevelError(f"its outline is past the limit of {MAX_POLYGON_POINTS:,} points")


def _segments(points: list[Point]) -> list[Shape]:
    return [Segment(start, end) for start, end in pairwise(points) if start != end]


def _exact_shape(figure: Figure, affine: Affine, upright: bool) -> Shape | None:
    """Return the box, circle or capsule that is exactly this figure, if there is one."""
    width, height = figure.size
    if figure.kind == "rectangle":
        if not (upright and (affine.xy == affine.yx == 0 or affine.xx == affine.yy == 0)):
            return None
        (x0, y0), (x1, y1) = affine.apply(0, 0), affine.apply(width, height)
        return AABB(abs(x1 - x0), abs(y1 - y0), offset=(min(x0, x1), min(y0, y1)))
    if figure.kind == "ellipse" or width == height:
        from_circle = Affine(xx=width / 2, yy=height / 2, x=width / 2, y=height / 2).then(affine)
        if not from_circle.keeps_circles:
            return None
        return Circle(from_circle.stretch, offset=from_circle.apply(0, 0))
    if not affine.keeps_circles:
        return None
    radius = min(width, height) / 2
    start, end = affine.apply(radius, radius), affine.apply(width - radius, height - radius)
    return Capsule(start, end, radius * affine.stretch)


def _outline(figure: Figure, stretch: float) -> list[Point]:
    """Trace a box whose corners are rounded not at all, to an ellipse or to a capsule."""
    width, height = figure.size
    if figure.kind == "rectangle":
        return [(0, 0), (width, 0), (width, height), (0, height)]
    radius_x, radius_y = width / 2, height / 2
    if figure.kind == "capsule":
        radius_x = radius_y = min(radius_x, radius_y)
    # A chord over the angle a lies at most r * a**2 / 8 inside its arc.
    radius = max(radius_x, radius_y) * stretch
    needed = math.pi / 2 * math.sqrt(radius / (8 * CURVE_TOLERANCE))
    _check_points(4 * (needed + 2))
    steps = max(2, math.ceil(needed))
    sines = [cos_sin(90 * step / steps)[1] for step in range(steps + 1)]
    corner = [
        (radius_x * (1 - cos), radius_y * (1 - sin))
        for sin, cos in zip(sines, reversed(sines), strict=True)
    ]
    top = corner + [(width - x, y) for x, y in reversed(corner)]
    return list(dict.fromkeys(top + [(x, height - y) for x, y in reversed(top)]))
