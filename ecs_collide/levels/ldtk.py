"""Reading LDtk projects into the model."""

import math
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import SupportsIndex

from .affine import Frame
from .chunks import Area, Chunk, pack, pack_list, whole_chunk
from .errors import LevelError, check_cells, inside, quote
from .files import FilePath, beside, parse_json, read_bytes
from .level import Level
from .model import (
    Figure,
    Flags,
    GridLayer,
    Layer,
    ObjectLayer,
    Thing,
    Tile,
    describe,
)
from .names import Names
from .record import Record, copy_value, to_integer


def load_ldtk(path: FilePath, level: int | str = 0) -> Level:
    """Read one level of an LDtk project, in the level's own pixels. No image is needed.

    `level` is a name, `world/name`, an iid, or an index that counts through all the worlds.
    """
    with inside(path):
        path = Path(path)
        project = parse_json(read_bytes(path))
        if "levels" not in project and "worlds" not in project:
            raise LevelError("it has no 'levels', so it is not an LDtk project (.ldtk)")
        definitions = _Definitions(project.record("defs"))
        chosen = _choose(project, level)
        with inside(f"level {chosen.text('identifier')!r}"):
            if "layerInstances" in chosen or "externalRelPath" not in chosen:
                return Level(path, _layers(chosen, definitions))
            external = beside(path, chosen.text("externalRelPath"))
            with inside(external):
                return Level(path, _layers(parse_json(read_bytes(external)), definitions))


def _choose(project: Record, wanted: int | str) -> Record:
    levels = project.records("levels")
    paths: list[tuple[str, ...]] = [(level.text("identifier"),) for level in levels]
    for world in project.records("worlds"):
        for level in world.records("levels"):
            levels.append(level)
            paths.append((world.text("identifier"), level.text("identifier")))
    names = Names("level", paths)
    if isinstance(wanted, str):
        by_iid = {level.text("iid"): level for level in levels if "iid" in level}
        return by_iid[wanted] if wanted in by_iid else levels[names.index(wanted)]
    if isinstance(wanted, SupportsIndex) and -len(levels) <= wanted < len(levels):
        return levels[wanted]
    raise names.unknown(wanted)


class _Definitions:
    """What the project says about values, tiles and entities, by the uid that layers refer to."""

    def __init__(self, defs: Record) -> None:
        self.int_grids = {d.integer("uid"): _int_grid_values(d) for d in defs.records("layers")}
        self.tilesets = {d.integer("uid"): _tileset_values(d) for d in defs.records("tilesets")}
        self.entities = {d.integer("uid"): d for d in defs.records("entities")}
        self.layer_tilesets = {
            d.integer("uid"): d.integer("tilesetDefUid", d.integer("autoTilesetDefUid", -1))
            for d in defs.records("layers")
        }


def _int_grid_values(definition: Record) -> dict[int, Tile]:
    # Old projects have no `value`: their values count from 1.
    return {
        entry.integer("value", place): Tile({"identifier": entry.text("identifier")})
        for place, entry in enumerate(definition.records("intGridValues"), 1)
        if "identifier" in entry
    }


def _tileset_values(definition: Record) -> dict[int, Tile]:
    tiles: dict[int, Tile] = {}
    for tag in definition.records("enumTags"):
        for tile_id in tag.array("tileIds"):
            tile = tiles.setdefault(to_integer(tile_id, "each of 'tileIds'") + 1, Tile({}))
            tile.properties[tag.text("enumValueId")] = True
    for entry in definition.records("customData"):
        tile = tiles.setdefault(entry.integer("tileId") + 1, Tile({}))
        tile.properties["customData"] = entry.text("data", "")
    return tiles


def _layers(level: Record, definitions: _Definitions) -> list[Layer]:
    if "layerInstances" not in level:
        raise LevelError("'layerInstances' is missing")
    layers = level.records("layerInstances")
    check_cells(
        sum(_area(layer).cells for layer in layers if layer.keyword("__type") != "entities")
    )
    return [_layer(layer, definitions) for layer in layers]


def _area(layer: Record) -> Area:
    return Area(0, 0, layer.count("__cWid"), layer.count("__cHei"))


def _layer(layer: Record, definitions: _Definitions) -> Layer:
    name = layer.text("__identifier")
    with inside(f"layer {name!r}"):
        offset = (
            layer.number("__pxTotalOffsetX", layer.number("pxOffsetX", 0)),
            layer.number("__pxTotalOffsetY", layer.number("pxOffsetY", 0)),
        )
        kind = layer.keyword("__type")
        if kind == "entities":
            things = [_entity(entity, definitions) for entity in layer.records("entityInstances")]
            return ObjectLayer((name,), offset, Flags(), things)
        size = layer.count("__gridSize", least=1)
        uid = layer.integer("layerDefUid", -1)
        if kind == "intgrid":
            chunk = _int_grid(layer, _area(layer))
            tiles = definitions.int_grids.get(uid, {})
        elif kind in ("tiles", "autolayer"):
            chunk = _scatter(_area(layer), _placed_tiles(layer, _area(layer), size))
            tileset = layer.integer("__tilesetDefUid", definitions.layer_tilesets.get(uid, -1))
            tiles = definitions.tilesets.get(tileset, {})
        else:
            raise LevelError(f"unknown layer type {quote(layer.text('__type'))}")
        return GridLayer((name,), offset, Flags(), (size, size), [chunk], tiles)


def _int_grid(layer: Record, area: Area) -> Chunk:
    if "intGridCsv" in layer or "intGrid" not in layer:
        return whole_chunk(area, pack_list(layer.array("intGridCsv")))
    # Old projects list only the filled cells, and count their values from 0.
    cells = layer.records("intGrid")
    return _scatter(area, ((cell.count("coordId"), cell.integer("v") + 1) for cell in cells))


def _placed_tiles(layer: Record, area: Area, size: int) -> Iterator[tuple[int, int]]:
    """Yield each tile's cell and value, from the bottom of a stack to its top."""
    for tile in layer.records("autoLayerTiles") + layer.records("gridTiles"):
        x, y = tile.pair("px")
        # A rule may shift a tile off the grid, so take the cell under its middle.
        column, row = math.floor(x / size + 0.5), math.floor(y / size + 0.5)
        if 0 <= column < area.columns and 0 <= row < area.rows:
            # Old projects keep the tile's id at the end of `d`.
            old_id = tile.array("d")[-1:] if "t" not in tile else []
            tile_id = to_integer(old_id[0], "'d'") if old_id else tile.count("t")
            yield row * area.columns + column, tile_id + 1


def _scatter(area: Area, cells: Iterator[tuple[int, int]]) -> Chunk:
    filled = dict(cells)
    if filled and max(filled) >= area.cells:
        raise LevelError(f"cell {max(filled)} is outside its {area.columns}x{area.rows} cells")
    values = array("I", [0]) * area.cells
    for index, value in zip(filled, pack(filled.values()), strict=True):
        values[index] = value
    return Chunk(area, values)


def _entity(entity: Record, definitions: _Definitions) -> Thing:
    name = entity.text("__identifier")
    iid = entity.text("iid", "") or None
    with inside(label := describe(name, iid)):
        # Old projects keep the size and the pivot only in the definition.
        definition = definitions.entities.get(entity.integer("defUid", -1), Record({}, label))
        width = (entity if "width" in entity else definition).count("width")
        height = (entity if "height" in entity else definition).count("height")
        if "__pivot" in entity:
            pivot_x, pivot_y = entity.pair("__pivot")
        else:
            pivot_x, pivot_y = definition.number("pivotX"), definition.number("pivotY")
        fields = {
            field.text("__identifier"): field.fields.get("__value")
            for field in entity.records("fieldInstances")
        }
        box = Figure("rectangle", (width, height), label=label)
        return Thing(
            name=name,
            kind=name,
            id=iid,
            properties=copy_value(fields),
            position=entity.pair("px"),
            figures=(box,) if width or height else (),
            frame=Frame(x=-pivot_x * width, y=-pivot_y * height),
        )
