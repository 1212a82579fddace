"""Reading an LDtk project into the model."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ..components.tile_grid import TileGeometry
from . import model, reading
from .chunks import Area, Cell, Chunk, enclose, pack_list, scattered
from .drawing import limited, repeats
from .model import Affine, Figure, ImageFile, Layer, Listing, Measure, Picture, Point, Tile
from .reading import LevelError, Record, beside, inside, quote, to_integer

_TOO_OLD = re.compile(r"0\.[0-4]\b")
_NOTHING = Record({}, "a definition")
# Along one axis, the start and length of some of a tile's pixels, their place, and their scale.
_Span = tuple[int, int, float, float]


def is_project(document: Record) -> bool:
    return "levels" in document or "worlds" in document


def list_levels(record: Record, path: Path) -> list[Listing]:
    """List the levels of all the worlds, without reading any layer."""
    # The first releases numbered their format with a whole number.
    version = record.value("jsonVersion", record.value("dataVersion", ""))
    if isinstance(version, int) or _TOO_OLD.match(str(version)):
        raise LevelError(
            f"its format, version {version}, is from before LDtk 0.5, which is too old to read: "
            "open it in a newer LDtk and save it"
        )
    project, listings = _Project(record, path.absolute()), []
    for number, world in enumerate([record, *record.records("worlds")]):
        layout, x, y = world.keyword("worldLayout"), 0.0, 0.0
        for level in world.records("levels"):
            # A linear layout stores no places, so its levels are laid end to end.
            linear = {"linearhorizontal": (x, 0.0), "linearvertical": (0.0, y)}.get(layout)
            topleft, name = linear or level.point("worldX", "worldY", 0), level.text("identifier")
            names = (world.text("identifier"), name) if number else (name,)
            measure, read = partial(_size, level), partial(project.read_level, level)
            depth, iid = level.integer("worldDepth", 0), level.text("iid", "")
            listings.append(Listing(names, topleft, measure, read, depth, number, iid))
            width, height = measure()
            x, y = x + width, y + height
    return listings


def _size(level: Record) -> tuple[int, int]:
    """A level that states no size has that of its largest layer."""
    if "pxWid" in level and "pxHei" in level:
        return level.count("pxWid"), level.count("pxHei")
    layers = level.records("layerInstances")
    width, height = (
        max([layer.count(cells, 0) * layer.count("__gridSize", 0) for layer in layers], default=0)
        for cells in ("__cWid", "__cHei")
    )
    return width, height


class _Project:
    """What a project says about all its levels."""

    def __init__(self, record: Record, path: Path) -> None:
        self._path, self._grid_size = path, record.count("defaultGridSize", 0)
        self._color = record.value("defaultLevelBgColor", record.value("bgColor", ""))
        self._definitions = {
            (kind, entry.integer("uid")): entry
            for kind in ("layers", "tilesets", "entities")
            for entry in record.record("defs").records(kind)
        }

    def definition(self, kind: str, owner: Record, key: str, default: int = -1) -> Record:
        """Return the definition whose uid is in a field. One that is missing is empty."""
        return self._definitions.get((kind, owner.integer(key, default)), _NOTHING)

    def image(self, reference: str) -> ImageFile:
        return ImageFile(str(beside(self._path, reference)))

    def read_level(self, level: Record) -> model.LevelData:
        with inside(f"level {level.text('identifier')!r}"):
            if "layerInstances" in level or "externalRelPath" not in level:
                return self._level(level)
            with inside(external := beside(self._path, level.text("externalRelPath"))):
                stored = reading.parse_json(reading.read_bytes(external))
                return self._level(Record(level.fields | stored.fields, "the file"))

    def _level(self, level: Record) -> model.LevelData:
        """Its layers are from the top down, with its background image as the last."""
        if "layerInstances" not in level:
            raise LevelError("'layerInstances' is missing")
        size, records = _size(level), level.records("layerInstances")
        grids = [each for each in records if each.keyword("__type") != "entities"]
        reading.check_cells(sum(_area(each).cells for each in grids))
        layers = [self._layer(record, size) for record in records]
        if "bgRelPath" in level:
            clip = size if level.keyword("bgPos") == "repeat" else None
            pictures = partial(self._background, level, clip)
            layers.append(Layer(path=("Background",), pictures=pictures, clip=clip))
        sizes = [layer.count("__gridSize", 0) for layer in records]
        grid = sizes[0] if sizes and self._grid_size not in sizes else self._grid_size
        depth = level.integer("worldDepth", 0)
        color = str(level.value("__bgColor", level.value("bgColor", self._color)))
        common = layers, size, (grid, grid), _fields(level), color
        return model.LevelData(*common, lists_top_first=True, depth=depth)

    def _layer(self, layer: Record, level_size: tuple[int, int]) -> Layer:
        name = layer.text("__identifier")
        with inside(f"layer {name!r}"):
            x = layer.number("__pxTotalOffsetX", layer.number("pxOffsetX", 0))
            y = layer.number("__pxTotalOffsetY", layer.number("pxOffsetY", 0))
            visible = layer.boolean("visible", True)
            common: dict[str, Any] = {"path": (name,), "offset": (x, y), "visible": visible}
            if layer.keyword("__type") != "entities":
                return _Grid(layer, self).read(**common, clip=level_size)
            objects = list(map(self._entity, layer.records("entityInstances")))
            pictures = partial(self._entity_pictures, layer)
            return model.ObjectLayer(**common, pictures=pictures, objects=objects)

    def _box(self, entity: Record) -> tuple[Record, tuple[int, int], Point]:
        """Return an entity's definition, and its size and pivot, which old projects keep there."""
        definition = self.definition("entities", entity, "defUid")
        width = (entity if "width" in entity else definition).count("width")
        height = (entity if "height" in entity else definition).count("height")
        has_pivot = "__pivot" in entity
        pivot = entity.pair("__pivot") if has_pivot else definition.point("pivotX", "pivotY")
        return definition, (width, height), pivot

    def _entity(self, entity: Record) -> model.PlacedObject:
        name, iid = entity.text("__identifier"), entity.text("iid", "") or None
        with inside(label := model.describe(name, iid)):
            _, size, pivot = self._box(entity)
            figures = (Figure("rectangle", size, label=label),) if any(size) else ()
            affine = Affine(x=-pivot[0] * size[0], y=-pivot[1] * size[1])
            fields, position = _fields(entity), entity.pair("px")
            return model.PlacedObject(name, name, iid, fields, position, 0.0, figures, affine)

    def _entity_pictures(self, layer: Record, _: Measure) -> Iterator[Picture]:
        """Yield the tiles that a layer's entities show. LDtk's built-in icons are in no file."""
        for entity in layer.records("entityInstances"):
            tile = entity.record("__tile")
            if "relPath" not in (tileset := self.definition("tilesets", tile, "tilesetUid")):
                continue
            file = self.image(tileset.text("relPath"))
            if "srcRect" in tile:
                # As projects before LDtk 1.0 store it.
                tile = Record(dict(zip("xywh", tile.numbers("srcRect", 4), strict=True)), "")
            left, top = tile.count("x"), tile.count("y")
            crop = [tile.count("w", least=1), tile.count("h", least=1)]
            (definition, size, pivot), (x, y) = self._box(entity), entity.pair("px")
            x, y = x - pivot[0] * size[0], y - pivot[1] * size[1]
            alpha = layer.number("__opacity", 1) * definition.number("tileOpacity", 1)
            spans = [list(limited(_spans(definition, crop, size, pivot[i], i))) for i in (0, 1)]
            for (u, width, shift_x, scale_x), (v, height, shift_y, scale_y) in product(*spans):
                affine = Affine(scale_x, 0, 0, scale_y, x + shift_x, y + shift_y)
                yield Picture(file, (left + u, top + v, width, height), affine, (1, 1, 1, alpha))

    def _background(
        self, level: Record, covered: tuple[int, int] | None, measure: Measure
    ) -> Iterator[Picture]:
        """Yield a level's background image, as the editor has cropped, scaled or repeated it."""
        file = self.image(level.text("bgRelPath"))
        width, height = measure(file)
        if covered:
            # One copy is aligned by the pivot, and the others follow on from it.
            x: float = math.floor((covered[0] - width) * level.number("bgPivotX", 0.5))
            y: float = math.floor((covered[1] - height) * level.number("bgPivotY", 0.5))
            for down in repeats(y, height, covered[1]):
                for across in repeats(x, width, covered[0]):
                    yield Picture(file, (0, 0, width, height), Affine(x=x + across, y=y + down))
        elif "__bgPos" in level:
            place = level.record("__bgPos")
            (x, y), (scale_x, scale_y) = place.pair("topLeftPx"), place.pair("scale")
            left, top, wide, high = place.numbers("cropRect", 4)
            # The crop is fractional. The nearest whole pixels are stretched over the same place.
            width = max(min(round(left + wide), width) - round(left), 1)
            height = max(min(round(top + high), height) - round(top), 1)
            affine = Affine(scale_x * wide / width, 0, 0, scale_y * high / height, x, y)
            yield Picture(file, (round(left), round(top), width, height), affine)
        else:
            yield Picture(file, (0, 0, width, height), Affine())


class _Grid:
    """A layer of cells, and the tiles that were painted on it or that its rules made."""

    def __init__(self, layer: Record, project: _Project) -> None:
        self._layer, self._kind = layer, layer.keyword("__type")
        self._grid_size = layer.count("__gridSize", least=1)
        self._definition = definition = project.definition("layers", layer, "layerDefUid")
        # Old projects name a layer's tileset only in its definition.
        old = definition.integer("tilesetDefUid", definition.integer("autoTilesetDefUid", -1))
        self._tileset = project.definition("tilesets", layer, "__tilesetDefUid", old)
        reference = self._tileset.text("relPath", layer.text("__tilesetRelPath", ""))
        self._file = project.image(reference) if reference else None

    def read(self, **common: Any) -> Layer:
        if self._kind not in ("intgrid", "tiles", "autolayer"):
            raise LevelError(f"unknown layer type {quote(self._layer.text('__type'))}")
        area = _area(self._layer)
        return model.GridLayer(
            **common,
            pictures=self._pictures,
            geometry=TileGeometry((self._grid_size, self._grid_size)),
            bounds=enclose([area]),
            chunks=[Chunk(area, self._cells(area))],
            tiles=self._meanings(),
            tile_picture=self._value_picture,
            order=(1, 1) if self._kind == "tiles" else (0, 0),
        )

    def _cells(self, area: Area) -> Any:
        """Return batches of an IntGrid's values, or else of one more than each top tile's id."""
        layer = self._layer
        if self._kind != "intgrid":
            filled = {
                row * area.columns + column: _tile_id(tile) + 1
                for (column, row), tile in self._placed()
                if 0 <= column < area.columns and 0 <= row < area.rows
            }
        elif "intGridCsv" in layer or "intGrid" not in layer:
            return [pack_list(layer.array("intGridCsv"))]
        else:
            # Old projects list only the filled cells, and count their values from 0.
            filled = {c.count("coordId"): c.integer("v") + 1 for c in layer.records("intGrid")}
        return scattered(area, filled)

    def _meanings(self) -> dict[int, Tile]:
        if self._kind == "intgrid":
            # Old projects have no `value`: their values count from 1.
            return {
                entry.integer("value", place): Tile({"identifier": entry.text("identifier")})
                for place, entry in enumerate(self._definition.records("intGridValues"), 1)
                if "identifier" in entry
            }
        tiles: dict[int, Tile] = {}
        for tag in self._tileset.records("enumTags"):
            for tile_id in tag.array("tileIds"):
                tile = tiles.setdefault(to_integer(tile_id, "each of 'tileIds'") + 1, Tile({}))
                tile.properties[tag.text("enumValueId")] = True
        for entry in self._tileset.records("customData"):
            tile = tiles.setdefault(entry.integer("tileId") + 1, Tile({}))
            tile.properties["customData"] = entry.text("data", "")
        return tiles

    def _placed(self) -> list[tuple[Cell, Record]]:
        """Return each tile after its cell, in drawing order."""
        placed = []
        for tile in self._layer.records("autoLayerTiles") + self._layer.records("gridTiles"):
            # A rule may shift a tile off the grid, so take the cell under its middle.
            column, row = (math.floor(edge / self._grid_size + 0.5) for edge in tile.pair("px"))
            placed.append(((column, row), tile))
        return sorted(placed, key=lambda each: each[0][::-1]) if self._kind == "tiles" else placed

    def _pictures(self, measure: Measure) -> Iterator[Picture]:
        return (self._picture(tile, cell, measure) for cell, tile in self._placed())

    def _value_picture(self, value: int, measure: Measure) -> Picture | None:
        """The values of an IntGrid are not tiles, and only the editor can run its rules."""
        if self._kind == "intgrid" or value < 1:
            return None
        return self._picture(Record({"px": [0, 0], "t": value - 1}, "a tile"), (0, 0), measure)

    def _picture(self, tile: Record, cell: Cell, measure: Measure) -> Picture:
        layer, tileset, file, grid = self._layer, self._tileset, self._file, self._grid_size
        if file is None:
            raise LevelError(f"its tileset {tileset.text('identifier', '')!r} has no image file")
        size = tileset.count("tileGridSize", grid, least=1)
        if "src" in tile:
            left, top = map(round, tile.pair("src"))
        else:
            padding, step = tileset.count("padding", 0), size + tileset.count("spacing", 0)
            fitting = math.ceil((measure(file)[0] - 2 * padding) / step)
            row, column = divmod(_tile_id(tile), tileset.count("__cWid", fitting, least=1))
            left, top = padding + column * step, padding + row * step
        (x, y), flips = tile.pair("px"), tile.integer("f", 0)
        flip_x, flip_y = flips & 1, flips >> 1 & 1
        pivot_x, pivot_y = self._definition.point("tilePivotX", "tilePivotY", 0)
        # As in the editor's LayerRender.hx, a flipped tile hangs from the far side of its cell.
        # Only a painted tile hangs by its own pivot, and the cell's is then that of x on both axes.
        painted = self._kind == "tiles"
        x += (pivot_x + flip_x) * grid
        y += ((pivot_x if painted else pivot_y) + flip_y) * grid
        own = Affine(x=-pivot_x * size, y=-pivot_y * size) if painted else Affine()
        affine = own.then(Affine(1 - 2 * flip_x, 0, 0, 1 - 2 * flip_y, x, y))
        alpha = layer.number("__opacity", 1) * tile.number("a", 1)
        return Picture(file, (left, top, size, size), affine, (1, 1, 1, alpha), cell)


def _fields(owner: Record) -> model.Properties:
    return {
        field.text("__identifier"): reading.copy_value(field.fields.get("__value"), 1)
        for field in owner.records("fieldInstances")
    }


def _area(layer: Record) -> Area:
    return Area(0, 0, layer.count("__cWid"), layer.count("__cHei"))


def _tile_id(tile: Record) -> int:
    """Old projects keep a tile's number at the end of `d`."""
    old_id = tile.array("d")[-1:] if "t" not in tile else []
    return to_integer(old_id[0], "'d'") if old_id else tile.count("t")


def _spans(
    definition: Record, tile_size: list[int], box_size: tuple[int, int], pivot: float, axis: int
) -> Iterator[_Span]:
    """Fit a tile to an entity's box along one axis, by the definition's render mode."""
    mode = definition.keyword("tileRenderMode", "FitInside")
    tile, box = tile_size[axis], box_size[axis]
    if mode == "repeat":
        yield from _repeated(0, tile, 0, box)
    elif mode == "nineslice":
        top, right, bottom, left = map(round, definition.numbers("nineSliceBorders", 4))
        first, last = (top, bottom) if axis else (left, right)
        yield 0, first, 0, 1
        yield from _repeated(first, tile - first - last, first, box - last)
        yield tile - last, last, box - last, 1
    else:
        ratios = [box_size[i] / tile_size[i] for i in (0, 1)]
        scales = {"stretch": ratios[axis], "fitinside": min(ratios), "cover": max(ratios)}
        scale = scales.get(mode, 1)
        cropped = mode in ("cover", "fullsizecropped") and tile * scale > box
        shown = round(box / scale) if cropped else tile
        yield round((tile - shown) * pivot), shown, (box - shown * scale) * pivot, scale


def _repeated(source: int, length: int, start: int, end: int) -> Iterator[_Span]:
    if length > 0:
        for place in range(start, end, length):
            yield source, min(length, end - place), place, 1
