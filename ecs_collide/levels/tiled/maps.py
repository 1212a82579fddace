"""Reading a Tiled map: its layers, and where their pictures are drawn."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .. import model
from ..chunks import Area, enclose
from ..drawing import parse_color, repeats
from ..model import Affine, Flags, Layer, LevelData, Measure, Picture, Point, Tint
from ..reading import LevelError, Record, check_cells, check_nesting, inside
from .cells import decode_chunk, find_chunks
from .documents import read_document
from .layout import MapLayout
from .objects import LayerObject, Sources, label_of
from .properties import Project, PropertyReader
from .tilesets import Palette, image_file

# A layer's groups, and then itself.
Lineage = tuple[Record, ...]
# A layer that is not yet decoded: the names of its lineage, that, and its chunks.
_Found = tuple[tuple[str, ...], Lineage, list[tuple[Area, object]]]


class MapFile:
    """A parsed map. Its size is known without reading its cells or its tilesets."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._record = record = read_document(path, "map")
        if "layers" not in record:
            raise LevelError("it has no 'layers', so it is not a Tiled map")
        self._layout = MapLayout(record)
        self._layers = list(self._find(record, (), ()))
        stated = Area(0, 0, record.count("width", 0), record.count("height", 0))
        areas = [stated]
        if record.boolean("infinite") or not stated.cells:
            areas = [area for _, _, chunks in self._layers for area, _ in chunks] or areas
        right, bottom = self._layout.far_corner(enclose(areas))
        self.size: Point = max(right, 0), max(bottom, 0)

    def _find(self, parent: Record, names: tuple[str, ...], groups: Lineage) -> Iterator[_Found]:
        check_nesting(len(names), "groups")
        for record in parent.records("layers"):
            path, lineage = (*names, record.text("name", "")), (*groups, record)
            with inside(_label(path)):
                kind = record.text("type").strip().lower()
                chunks = find_chunks(record, self._record) if kind == "tilelayer" else []
            if kind == "group":
                yield from self._find(record, path, lineage)
            elif kind in ("tilelayer", "objectgroup", "imagelayer"):
                yield path, lineage, chunks

    def read(self, project: Project) -> LevelData:
        # Every size is checked before any layer is decompressed. Chunks far apart need the cells
        # between them, and chunks that overlap each their own.
        grids = [[area for area, _ in chunks] for _, _, chunks in self._layers if chunks]
        check_cells(sum(max(enclose(grid).cells, sum(a.cells for a in grid)) for grid in grids))
        record, path, layers = self._record, self._path, []
        sources = Sources(self._layout, PropertyReader(path, project))
        palette = sources.palette(record.records("tilesets"), path)
        for found in self._layers:
            with inside(_label(found[0])):
                layers.append(self._layer(found, sources, palette))
        properties = sources.properties.with_class(record, "map", path)
        tile_size, color = self._layout.geometry.tile_size, str(record.value("backgroundcolor", ""))
        return LevelData(layers, self.size, tile_size, properties, color, tiles=palette)

    def _layer(self, found: _Found, sources: Sources, palette: Palette) -> Layer:
        path, layout, (names, lineage, encoded) = self._path, self._layout, found
        x, y, flags = 0.0, 0.0, Flags()
        for record in lineage:
            # Old maps place an image layer by its x and y.
            is_image = record.keyword("type") == "imagelayer"
            x += record.number("offsetx", record.number("x", 0) if is_image else 0)
            y += record.number("offsety", record.number("y", 0) if is_image else 0)
            properties = sources.properties.with_class(record, "layer", path)
            flags = flags.updated(properties)
        common: dict[str, Any] = {"path": names, "offset": (x, y), "flags": flags}
        common["properties"] = properties
        common["visible"] = all(each.boolean("visible", True) for each in lineage)
        if is_image:
            pictures = partial(_image_pictures, lineage, path.absolute(), (x, y), self.size)
            return Layer(**common, pictures=pictures)
        if record.keyword("type") == "tilelayer":
            orientation = layout.geometry.orientation
            chunks = [decode_chunk(record, *each, orientation == "hexagonal") for each in encoded]
            bounds = enclose(chunk.area for chunk in chunks)
            common["geometry"], common["corner"] = layout.part(bounds)
            # Slanted maps are always drawn from the top of the screen down.
            order = self._record.keyword("renderorder") if orientation == "orthogonal" else ""
            common["order"] = -1 if "left" in order else 1, -1 if "up" in order else 1
            common["tile_picture"] = partial(_tile_picture, lineage, palette)
            return model.GridLayer(**common, bounds=bounds, chunks=chunks, tiles=palette)
        shown, objects = [], []
        for item in record.records("objects"):
            with inside(label_of(item)):
                shown.append(sources.layer_object(item, path, palette))
                objects.append(sources.placed(*shown[-1]))
        pictures = partial(_object_pictures, lineage, layout.projection, shown)
        return model.ObjectLayer(**common, pictures=pictures, objects=objects)


def _label(path: tuple[str, ...]) -> str:
    return f"layer {'/'.join(path)!r}"


def _tile_picture(lineage: Lineage, palette: Palette, gid: int, measure: Measure) -> Picture | None:
    return palette.picture(gid, None, _tint(lineage), measure)


def _object_pictures(
    lineage: Lineage, projection: Affine, objects: list[LayerObject], measure: Measure
) -> Iterator[Picture]:
    if lineage[-1].keyword("draworder") != "index":
        objects = sorted(objects, key=lambda entry: entry[0].position[1])
    red, green, blue, alpha = _tint(lineage)
    for source, palette in objects:
        shown, tint = source.gid and source.visible, (red, green, blue, alpha * source.opacity)
        if shown and (picture := palette.picture(source.gid, source.size, tint, measure)):
            place = Affine.turned(source.angle, *projection.apply(*source.position))
            yield picture._replace(affine=picture.affine.then(place))


def _image_pictures(
    lineage: Lineage, path: Path, offset: Point, map_size: Point, measure: Measure
) -> Iterator[Picture]:
    """Yield an image layer's image: once, or if it repeats, as often as covers the map."""
    layer, tint = lineage[-1], _tint(lineage)
    if file := image_file(layer, path):
        width, height = measure(file)
        for y in repeats(offset[1], height, map_size[1]) if layer.boolean("repeaty") else [0]:
            for x in repeats(offset[0], width, map_size[0]) if layer.boolean("repeatx") else [0]:
                yield Picture(file, (0, 0, width, height), Affine(x=x, y=y), tint)


def _tint(lineage: Lineage) -> Tint:
    red = green = blue = alpha = 1.0
    for layer in lineage:
        color = [share / 255 for share in parse_color(layer.text("tintcolor", "") or "ffffff")]
        red, green, blue = red * color[0], green * color[1], blue * color[2]
        alpha *= color[3] * layer.number("opacity", 1)
    return red, green, blue, alpha
