"""Reading a Tiled map and its layers."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..affine import Point
from ..chunks import Area, enclose
from ..errors import LevelError, check_cells, check_nesting, inside
from ..files import FilePath
from ..level import Level, lone_level
from ..model import Flags, GridLayer, ImageLayer, Layer, LevelData, ObjectLayer
from ..record import Record
from .cells import decode_chunk, find_chunks
from .documents import read_document
from .layout import read_layout
from .objects import label_of, placed_object
from .pictures import Lineage, cell_pictures, image_pictures, object_pictures
from .properties import Project, PropertyReader, read_project
from .sources import Sources


def load_tiled(path: FilePath, *, project: FilePath | None = None) -> Level:
    """Read a Tiled map, saved as XML or JSON. No image is needed.

    With a `.tiled-project`, the map and its layers, objects and tiles get their class's defaults.
    """
    with inside(path):
        path = Path(path)
        return lone_level(path, path.name, read_map(path, read_project(project)))


def read_map(path: Path, project: Project) -> LevelData:
    """Read a map, with the tilesets and templates that it names."""
    tiled_map = _MapFile(path)
    # Every size is checked before any layer is decompressed.
    check_cells(sum(found.cells_needed() for found in tiled_map.layers))
    return _MapReader(tiled_map, project).level()


def measure_map(path: Path) -> Point:
    """Return a map's size in pixels, without reading its cells or its tilesets."""
    return _MapFile(path).size


class _FoundLayer(NamedTuple):
    """A layer, not yet decoded. `path` is the names of its groups, then its own."""

    path: tuple[str, ...]
    kind: str
    lineage: Lineage
    chunks: list[tuple[Area, object]]

    def cells_needed(self) -> int:
        """Chunks far apart need the cells between them, and chunks that overlap each their own."""
        areas = [area for area, _ in self.chunks]
        return max(enclose(areas).cells, sum(area.cells for area in areas)) if areas else 0


class _MapFile:
    """A parsed map, with its layers taken out of their groups."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.record = record = read_document(path, "map")
        if "layers" not in record:
            raise LevelError("it has no 'layers', so it is not a Tiled map")
        self.layout = read_layout(record)
        self.layers = list(_flatten(record, (), Lineage(path.absolute(), record)))
        stated = Area(0, 0, record.count("width", 0), record.count("height", 0))
        areas = [stated]
        if record.boolean("infinite") or not stated.cells:
            areas = [area for found in self.layers for area, _ in found.chunks] or areas
        right, bottom = self.layout.far_corner(enclose(areas))
        self.size = max(right, 0), max(bottom, 0)


def _flatten(parent: Record, names: tuple[str, ...], above: Lineage) -> Iterator[_FoundLayer]:
    check_nesting(len(names), "groups")
    for record in parent.records("layers"):
        lineage = above._replace(layers=(*above.layers, record))
        path = (*names, record.text("name", ""))
        with inside(_label(path)):
            kind = record.text("type").strip().lower()
            chunks = find_chunks(record, lineage.tiled_map) if kind == "tilelayer" else []
        if kind == "group":
            yield from _flatten(record, path, lineage)
        elif kind in ("tilelayer", "objectgroup", "imagelayer"):
            yield _FoundLayer(path, kind, lineage, chunks)


def _label(path: tuple[str, ...]) -> str:
    return f"layer {'/'.join(path)!r}"


class _MapReader:
    def __init__(self, file: _MapFile, project: Project) -> None:
        self._file = file
        self._properties = PropertyReader(file.path, project)
        self._sources = Sources(file.layout.geometry, self._properties)
        self._palette = self._sources.palette(file.record.records("tilesets"), file.path)

    def level(self) -> LevelData:
        file, layers = self._file, []
        for found in file.layers:
            with inside(_label(found.path)):
                layers.append(self._layer(found))
        properties = self._properties.with_class(file.record, "map", file.path)
        tile_size = file.layout.geometry.tile_size
        return LevelData(layers, file.size, tile_size, properties, tiles=self._palette)

    def _layer(self, found: _FoundLayer) -> Layer:
        path, layout, lineage = self._file.path, self._file.layout, found.lineage
        x, y, flags = 0.0, 0.0, Flags()
        for record in lineage.layers:
            # Old maps place an image layer by its x and y.
            old = record.keyword("type") == "imagelayer"
            x += record.number("offsetx", record.number("x", 0) if old else 0)
            y += record.number("offsety", record.number("y", 0) if old else 0)
            properties = self._properties.with_class(record, "layer", path)
            flags = flags.updated(properties)
        common = found.path, (x, y), flags, properties
        if found.kind == "imagelayer":
            return ImageLayer(*common, partial(image_pictures, lineage, (x, y), self._file.size))
        if found.kind == "tilelayer":
            hexagonal = layout.geometry.orientation == "hexagonal"
            chunks = [decode_chunk(lineage.layer, *chunk, hexagonal) for chunk in found.chunks]
            bounds = enclose(chunk.area for chunk in chunks)
            geometry, corner = layout.part(bounds)
            pictures = partial(cell_pictures, lineage, layout, self._palette, chunks)
            return GridLayer(*common, pictures, geometry, bounds, corner, chunks, self._palette)
        sources, objects = [], []
        for item in lineage.layer.records("objects"):
            with inside(label_of(item)):
                sources.append(self._sources.layer_object(item, path, self._palette))
                objects.append(placed_object(*sources[-1], layout.projection, self._properties))
        return ObjectLayer(*common, partial(object_pictures, lineage, layout, sources), objects)
