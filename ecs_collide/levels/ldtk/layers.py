"""Reading the layers of an LDtk level."""

import math
from collections.abc import Iterator
from functools import partial

from ...components.tile_geometry import TileGeometry
from ..affine import Affine
from ..chunks import Area, Chunk, enclose, pack_list
from ..errors import LevelError, check_cells, inside, quote
from ..model import (
    Figure,
    Flags,
    GridLayer,
    ImageLayer,
    Layer,
    ObjectLayer,
    PlacedObject,
    Properties,
    describe,
)
from ..record import Record, copy_value
from .definitions import Definitions
from .instances import entity_box, placed_tiles, tile_id
from .pictures import background_pictures, entity_pictures, tile_pictures


def read_layers(level: Record, definitions: Definitions) -> list[Layer]:
    """Return a level's layers from the top down, with its background image as the last."""
    if "layerInstances" not in level:
        raise LevelError("'layerInstances' is missing")
    records = level.records("layerInstances")
    check_cells(sum(_area(each).cells for each in records if each.keyword("__type") != "entities"))
    layers = [_layer(record, definitions) for record in records]
    if "bgRelPath" in level:
        pictures = partial(background_pictures, level, definitions)
        layers.append(ImageLayer(("Background",), (0, 0), Flags(), {}, pictures))
    return layers


def read_fields(owner: Record) -> Properties:
    """Return the custom fields of a level or an entity."""
    return {
        field.text("__identifier"): copy_value(field.fields.get("__value"), 1)
        for field in owner.records("fieldInstances")
    }


def _area(layer: Record) -> Area:
    return Area(0, 0, layer.count("__cWid"), layer.count("__cHei"))


def _layer(layer: Record, definitions: Definitions) -> Layer:
    name = layer.text("__identifier")
    with inside(f"layer {name!r}"):
        offset = (
            layer.number("__pxTotalOffsetX", layer.number("pxOffsetX", 0)),
            layer.number("__pxTotalOffsetY", layer.number("pxOffsetY", 0)),
        )
        common = (name,), offset, Flags(), Properties()
        kind = layer.keyword("__type")
        if kind == "entities":
            objects = [_entity(entity, definitions) for entity in layer.records("entityInstances")]
            return ObjectLayer(*common, partial(entity_pictures, layer, definitions), objects)
        area, size = _area(layer), layer.count("__gridSize", least=1)
        if kind == "intgrid":
            chunk, tiles = _int_grid(layer, area), definitions.int_grid_values(layer)
        elif kind in ("tiles", "autolayer"):
            chunk = Chunk.sparse(area, dict(_tile_cells(layer, area, size)))
            tiles = definitions.tile_values(layer)
        else:
            raise LevelError(f"unknown layer type {quote(layer.text('__type'))}")
        return GridLayer(
            *common,
            pictures=partial(tile_pictures, layer, definitions),
            geometry=TileGeometry((size, size)),
            bounds=enclose([area]),
            corner=(0, 0),
            chunks=[chunk],
            tiles=tiles,
        )


def _int_grid(layer: Record, area: Area) -> Chunk:
    if "intGridCsv" in layer or "intGrid" not in layer:
        return Chunk.dense(area, [pack_list(layer.array("intGridCsv"))])
    # Old projects list only the filled cells, and count their values from 0.
    cells = layer.records("intGrid")
    return Chunk.sparse(area, {cell.count("coordId"): cell.integer("v") + 1 for cell in cells})


def _tile_cells(layer: Record, area: Area, size: int) -> Iterator[tuple[int, int]]:
    """Yield each tile's place in reading order, and its value."""
    for tile in placed_tiles(layer):
        x, y = tile.pair("px")
        # A rule may shift a tile off the grid, so take the cell under its middle.
        column, row = math.floor(x / size + 0.5), math.floor(y / size + 0.5)
        if 0 <= column < area.columns and 0 <= row < area.rows:
            yield row * area.columns + column, tile_id(tile) + 1


def _entity(entity: Record, definitions: Definitions) -> PlacedObject:
    name = entity.text("__identifier")
    iid = entity.text("iid", "") or None
    with inside(label := describe(name, iid)):
        (width, height), (pivot_x, pivot_y) = entity_box(entity, definitions.entity(entity))
        box = Figure("rectangle", (width, height), label=label)
        return PlacedObject(
            name=name,
            kind=name,
            id=iid,
            properties=read_fields(entity),
            position=entity.pair("px"),
            figures=(box,) if width or height else (),
            affine=Affine(x=-pivot_x * width, y=-pivot_y * height),
        )
