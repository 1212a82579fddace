"""Reading the layers of an LDtk level."""

from functools import partial
from typing import Any

from ...components.tile_grid import TileGeometry
from ..affine import Affine
from ..chunks import Area, Chunk, enclose, pack_list, scattered
from ..errors import LevelError, check_cells, inside, quote
from ..model import Figure, GridLayer, Layer, ObjectLayer, PlacedObject, Properties, describe
from ..record import Record, copy_value
from .definitions import Definitions, entity_box, int_grid_values, tileset_values
from .pictures import background_pictures, entity_pictures
from .tiles import LayerTiles


def read_layers(level: Record, definitions: Definitions, size: tuple[int, int]) -> list[Layer]:
    """Return a level's layers from the top down, with its background image as the last."""
    if "layerInstances" not in level:
        raise LevelError("'layerInstances' is missing")
    records = level.records("layerInstances")
    check_cells(sum(_area(each).cells for each in records if each.keyword("__type") != "entities"))
    layers = [_layer(record, definitions, size) for record in records]
    if "bgRelPath" in level:
        clip = size if level.keyword("bgPos") == "repeat" else None
        pictures = partial(background_pictures, level, definitions, clip)
        layers.append(Layer(path=("Background",), pictures=pictures, clip=clip))
    return layers


def read_fields(owner: Record) -> Properties:
    return {
        field.text("__identifier"): copy_value(field.fields.get("__value"), 1)
        for field in owner.records("fieldInstances")
    }


def _area(layer: Record) -> Area:
    return Area(0, 0, layer.count("__cWid"), layer.count("__cHei"))


def _layer(layer: Record, definitions: Definitions, level_size: tuple[int, int]) -> Layer:
    name = layer.text("__identifier")
    with inside(f"layer {name!r}"):
        x = layer.number("__pxTotalOffsetX", layer.number("pxOffsetX", 0))
        y = layer.number("__pxTotalOffsetY", layer.number("pxOffsetY", 0))
        visible = layer.boolean("visible", True)
        common: dict[str, Any] = {"path": (name,), "offset": (x, y), "visible": visible}
        kind = layer.keyword("__type")
        if kind == "entities":
            objects = [_entity(entity, definitions) for entity in layer.records("entityInstances")]
            pictures = partial(entity_pictures, layer, definitions)
            return ObjectLayer(**common, pictures=pictures, objects=objects)
        area, tiles = _area(layer), LayerTiles(layer, definitions)
        if kind == "intgrid":
            chunk, values = _int_grid(layer, area), int_grid_values(definitions.layer(layer))
        elif kind in ("tiles", "autolayer"):
            chunk, values = tiles.chunk(area), tileset_values(definitions.layer_tileset(layer))
        else:
            raise LevelError(f"unknown layer type {quote(layer.text('__type'))}")
        return GridLayer(
            **common,
            pictures=tiles.pictures,
            clip=level_size,
            geometry=TileGeometry((tiles.grid_size, tiles.grid_size)),
            bounds=enclose([area]),
            chunks=[chunk],
            tiles=values,
            tile_picture=tiles.value_picture,
            order=(1, 1) if kind == "tiles" else (0, 0),
        )


def _int_grid(layer: Record, area: Area) -> Chunk:
    if "intGridCsv" in layer or "intGrid" not in layer:
        return Chunk(area, [pack_list(layer.array("intGridCsv"))])
    # Old projects list only the filled cells, and count their values from 0.
    filled = {cell.count("coordId"): cell.integer("v") + 1 for cell in layer.records("intGrid")}
    return Chunk(area, scattered(area, filled))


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
