"""Turning a layer of the model into the components of its entities."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from ..components import AABB, Position, Shape, TileMap
from .affine import IDENTITY
from .chunks import enclose, join_rows
from .errors import LevelError, listed
from .level_object import LevelObject
from .model import Figure, Flags, GridLayer, Layer, ObjectLayer, Thing
from .record import copy_value
from .shapes import ShapeBuilder

Geometry = Literal["auto", "cells", "authored"]
Components = tuple[object, ...]


class Spawner:
    """Makes components by the arguments of one `Level.spawn`. It creates no entity."""

    def __init__(
        self,
        at: Position,
        geometry: Geometry,
        tiles: Mapping[int, Shape | None],
        keywords: dict[str, Any],
    ) -> None:
        if geometry not in get_args(Geometry):
            choices = listed(get_args(Geometry))
            raise LevelError(f"geometry must be one of {choices}, not {geometry!r}")
        self.shapes = ShapeBuilder()
        self._at = at
        self._geometry = geometry
        self._tiles = tiles
        self._keywords = keywords
        # Checks the keywords even for a layer that has no shapes to give them to.
        self._offset = AABB(1, 1, **keywords).offset

    def entities(self, layer: Layer) -> list[Components]:
        """Return the components of each of a layer's entities."""
        if isinstance(layer, ObjectLayer):
            return [self._object(thing, layer) for thing in layer.things]
        assert isinstance(layer, GridLayer)
        return [self._grid(layer)]

    def _position(self, layer: Layer, x: float, y: float, angle: float = 0.0) -> Position:
        left, top = layer.offset
        return Position(self._at.x + left + x, self._at.y + top + y, angle=angle)

    def _grid(self, layer: GridLayer) -> Components:
        bounds = enclose(chunk.area for chunk in layer.chunks)
        tilemap = TileMap(
            join_rows(layer.chunks, bounds),
            layer.cell_size,
            tiles={**self._tile_shapes(layer), **self._tiles},
            fill_unlisted=self._geometry != "authored",
            **{**layer.flags._asdict(), **self._keywords},
        )
        width, height = layer.cell_size
        return self._position(layer, bounds.left * width, bounds.top * height), tilemap

    def _tile_shapes(self, layer: GridLayer) -> dict[int, Shape | None]:
        """Cover every tile, placed or not, because a game may write any of them into a cell."""
        self.shapes.spend(len(layer.tiles))
        whole_cell = (Figure("rectangle", layer.cell_size, label="a cell"),)
        shapes: dict[int, Shape | None] = {}
        # A tileset repeats a few shapes many times, and each tile comes in eight flips.
        built: dict[object, Shape | None] = {}
        for value, tile in layer.tiles.items():
            flags = Flags().updated(tile.properties)
            if tile.figures and self._geometry != "cells":
                figures, frame = tile.figures, tile.frame
            elif any(flags) and self._geometry != "authored":
                figures, frame = whole_cell, IDENTITY
            else:
                continue
            key = figures, frame, *(flags.updated(figure.properties) for figure in figures)
            if key not in built:
                built[key] = self.shapes.build(figures, frame, flags)
            shapes[value] = built[key]
        return shapes

    def _object(self, thing: Thing, layer: Layer) -> Components:
        position = self._position(layer, *thing.position, thing.angle)
        record = LevelObject(thing.name, thing.kind, copy_value(thing.properties), id=thing.id)
        flags = layer.flags.updated(thing.properties)
        upright = thing.angle % 360 == 0
        shape = self.shapes.build(self._figures(thing), thing.frame, flags, upright=upright)
        if shape is None:
            return position, record
        keywords = {"static": True, **self._keywords, "offset": shape.offset + self._offset}
        for name, value in keywords.items():
            setattr(shape, name, value)
        return position, shape, record

    def _figures(self, thing: Thing) -> tuple[Figure, ...]:
        if thing.tile_box is None or self._geometry == "authored":
            return thing.figures
        return thing.figures if thing.figures and self._geometry == "auto" else (thing.tile_box,)
