"""Turning a layer of the model into the components of its entities."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal, get_args

from ..components.component import subclass_attributes
from ..components.compound import Compound
from ..components.polygon import Polygon
from ..components.position import Position
from ..components.primitives import AABB, Capsule, Circle, Segment
from ..components.shape import Shape
from ..components.tilemap import TileMap
from ..geometry.trig import cos_sin
from ..limits import MAX_POLYGON_POINTS
from ..pickling import FORMAT, check_format
from .chunks import unpack
from .model import Affine, Figure, Flags, GridLayer, Layer, ObjectLayer, PlacedObject, Point
from .reading import LevelError, copy_value, inside, listed

_FORMAT_KEY = "_ecs_collide_format"
Geometry = Literal["auto", "cells", "authored"]
# How far a polygon may fall short of the curve it stands for: inside the promised 0.1 px.
CURVE_TOLERANCE = 0.09
# Templates and tiles let a small file repeat a large outline without end.
MAX_LAYER_POINTS = 2_000_000
_ROUNDING = 1e-12


@dataclass
class LevelObject:
    """What the editor says about an object, beside its Position and shape.

    `kind` is Tiled's class or LDtk's entity identifier. `properties` are its custom properties or
    fields. `id` is what other objects' references hold: Tiled's object id or LDtk's iid.
    """

    name: str = ""
    kind: str = ""
    properties: dict[str, Any] = field(default_factory=dict)
    id: int | str | None = field(default=None, kw_only=True, compare=False)

    def __getstate__(self) -> Any:
        # Python's own layout with one more key, which suits a subclass that overrides either half.
        return subclass_attributes(self) | {_FORMAT_KEY: FORMAT}

    def __setstate__(self, state: Any) -> None:
        # The first release stored no format number, and a subclass's slots in a second dict.
        in_dict, in_slots = state if isinstance(state, tuple) else (state, {})
        attributes = (in_dict or {}) | in_slots
        check_format(type(self).__name__, attributes.pop(_FORMAT_KEY, 1))
        for name, value in attributes.items():
            object.__setattr__(self, name, value)


@dataclass
class Spawner:
    """Makes components by the arguments of one `Level.spawn`. It creates no entity."""

    at: Point
    geometry: Geometry
    tiles: Mapping[int, Shape | None] | None
    keywords: Mapping[str, Any]

    def __post_init__(self) -> None:
        if self.geometry not in (choices := get_args(Geometry)):
            raise LevelError(f"geometry must be one of {listed(choices)}, not {self.geometry!r}")
        # One message for each figure that could not be kept as drawn, by its label.
        self.warnings: dict[str, str] = {}
        self._points = 0
        # Checks the keywords even for a layer that has no shapes to give them to.
        self._offset = AABB(1, 1, **self.keywords).offset

    def entities(self, layer: Layer) -> list[tuple[object, ...]]:
        if isinstance(layer, GridLayer):
            return [(self._position(layer, *layer.corner), self._tilemap(layer))]
        return [
            (position, record) if shape is None else (position, shape, record)
            for record, position, shape in self.objects(layer)
        ]

    def objects(self, layer: Layer) -> list[tuple[LevelObject, Position, Shape | None]]:
        if not isinstance(layer, ObjectLayer):
            raise LevelError("it is a layer of cells, which has no objects: use spawn")
        return [
            (
                LevelObject(placed.name, placed.kind, copy_value(placed.properties), id=placed.id),
                self._position(layer, *placed.position, placed.angle),
                self._object_shape(placed, layer),
            )
            for placed in layer.objects
        ]

    def _position(self, layer: Layer, x: float, y: float, angle: float = 0.0) -> Position:
        left, top = layer.offset
        return Position(self.at[0] + left + x, self.at[1] + top + y, angle=angle)

    def _tilemap(self, layer: GridLayer) -> TileMap:
        return TileMap(
            unpack(layer.chunks, layer.bounds),
            tiles={**self._tile_shapes(layer), **({} if self.tiles is None else self.tiles)},
            fill_unlisted=self.geometry != "authored",
            **layer.geometry._asdict(),
            **{**layer.flags._asdict(), **self.keywords},
        )

    def _tile_shapes(self, layer: GridLayer) -> dict[int, Shape | None]:
        """Cover every tile, placed or not, because a game may write any of them into a cell."""
        self._spend(len(layer.tiles))
        cell = Figure("rectangle", layer.geometry.tile_size, label="a cell")
        if layout := layer.geometry.slanted_layout(layer.bounds.rows):
            cell = Figure("polygon", points=tuple(layout.cell_corners), label="a cell")
        shapes: dict[int, Shape | None] = {}
        # A tileset repeats a few shapes many times, and each tile comes in every flip.
        built: dict[object, Shape | None] = {}
        for value, tile in layer.tiles.items():
            flags = Flags().updated(tile.properties)
            if tile.figures and self.geometry != "cells":
                figures, affine = tile.figures, tile.affine
            elif any(flags) and self.geometry != "authored":
                figures, affine = (cell,), Affine()
            else:
                continue
            key = figures, affine, *(flags.updated(figure.properties) for figure in figures)
            if key not in built:
                built[key] = self._build(figures, affine, flags, upright=True)
            shapes[value] = built[key]
        return shapes

    def _object_shape(self, placed: PlacedObject, layer: Layer) -> Shape | None:
        flags = layer.flags.updated(placed.properties)
        drawn, box = placed.figures, (placed.tile_box,) if placed.tile_box else placed.figures
        figures = {"authored": drawn, "auto": drawn or box, "cells": box}[self.geometry]
        shape = self._build(figures, placed.affine, flags, upright=placed.angle % 360 == 0)
        if shape is not None:
            keywords = {"static": True, **self.keywords, "offset": shape.offset + self._offset}
            for name, value in keywords.items():
                setattr(shape, name, value)
        return shape

    def _spend(self, points: int) -> None:
        """Count points that are about to be made, refusing too many."""
        self._points += points
        if self._points > MAX_LAYER_POINTS:
            raise LevelError(f"the layer's shapes pass the limit of {MAX_LAYER_POINTS:,} points")

    def _build(
        self, figures: Sequence[Figure], affine: Affine, flags: Flags, *, upright: bool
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
        self._spend(len(figure.points) or 1)
        if figure.kind in ("polyline", "polygon"):
            points = [affine.apply(*point) for point in figure.points]
            return _segments(points) if figure.kind == "polyline" else self._polygon(figure, points)
        if 0 in figure.size:
            self._warn(figure.label, "it has no area")
            return _segments([affine.apply(0, 0), affine.apply(*figure.size)])
        if exact := _exact_shape(figure, affine, upright):
            return [exact]
        outline = _outline(figure, sum(affine.scales))
        self._spend(len(outline))
        return self._polygon(figure, [affine.apply(*point) for point in outline])

    def _polygon(self, figure: Figure, points: list[Point]) -> list[Shape]:
        _check_points(len(points))
        try:
            return [Polygon(points)]
        except ValueError as error:
            self._warn(figure.label, str(error))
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
    is_ellipse = figure.kind == "ellipse" or width == height
    if is_ellipse:
        affine = Affine(xx=width / 2, yy=height / 2, x=width / 2, y=height / 2).then(affine)
    if not min(affine.scales) <= _ROUNDING * (stretch := sum(affine.scales)):
        return None
    if is_ellipse:
        return Circle(stretch, offset=affine.apply(0, 0))
    radius = min(width, height) / 2
    start, end = affine.apply(radius, radius), affine.apply(width - radius, height - radius)
    return Capsule(start, end, radius * stretch)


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
    turns = zip(sines, reversed(sines), strict=True)
    corner = [(radius_x * (1 - cos), radius_y * (1 - sin)) for sin, cos in turns]
    top = corner + [(width - x, y) for x, y in reversed(corner)]
    return list(dict.fromkeys(top + [(x, height - y) for x, y in reversed(top)]))
