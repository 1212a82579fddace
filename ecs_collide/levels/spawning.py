"""Turning a layer of the model into the components of its entities."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..components.position import Position
from ..components.primitives import AABB
from ..components.shape import Shape
from ..components.tilemap import TileMap
from .affine import IDENTITY, Point
from .chunks import unpack
from .errors import LevelError, listed
from .level_object import LevelObject
from .model import Figure, Flags, GridLayer, Layer, ObjectLayer, PlacedObject
from .record import copy_value
from .shapes import ShapeBuilder

Geometry = Literal["auto", "cells", "authored"]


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
        self.shapes = ShapeBuilder()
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
        self.shapes.spend(len(layer.tiles))
        whole_cell = (_whole_cell(layer),)
        shapes: dict[int, Shape | None] = {}
        # A tileset repeats a few shapes many times, and each tile comes in every flip.
        built: dict[object, Shape | None] = {}
        for value, tile in layer.tiles.items():
            flags = Flags().updated(tile.properties)
            if tile.figures and self.geometry != "cells":
                figures, affine = tile.figures, tile.affine
            elif any(flags) and self.geometry != "authored":
                figures, affine = whole_cell, IDENTITY
            else:
                continue
            key = figures, affine, *(flags.updated(figure.properties) for figure in figures)
            if key not in built:
                built[key] = self.shapes.build(figures, affine, flags)
            shapes[value] = built[key]
        return shapes

    def _object_shape(self, placed: PlacedObject, layer: Layer) -> Shape | None:
        flags = layer.flags.updated(placed.properties)
        upright = placed.angle % 360 == 0
        shape = self.shapes.build(self._figures(placed), placed.affine, flags, upright=upright)
        if shape is not None:
            keywords = {"static": True, **self.keywords, "offset": shape.offset + self._offset}
            for name, value in keywords.items():
                setattr(shape, name, value)
        return shape

    def _figures(self, placed: PlacedObject) -> tuple[Figure, ...]:
        if placed.tile_box is None or self.geometry == "authored":
            return placed.figures
        return placed.figures if placed.figures and self.geometry == "auto" else (placed.tile_box,)


def _whole_cell(layer: GridLayer) -> Figure:
    if layout := layer.geometry.slanted_layout(layer.bounds.rows):
        return Figure("polygon", points=tuple(layout.cell_corners), label="a cell")
    return Figure("rectangle", layer.geometry.tile_size, label="a cell")
