"""Following a map's references to tilesets and templates."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..affine import Point
from ..errors import LevelError, inside, quote
from ..files import beside
from ..model import Figure, Thing
from ..record import Record
from .documents import read_document
from .objects import (
    TiledObject,
    as_thing,
    as_tile_figures,
    label_of,
    read_class,
    read_object,
)
from .properties import read_properties
from .tilesets import Palette, TileImage, Tileset

_ANCHORS = {
    "unspecified": (0.0, 1.0),
    "topleft": (0.0, 0.0),
    "top": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "left": (0.0, 0.5),
    "center": (0.5, 0.5),
    "right": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "bottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}


class _Template(NamedTuple):
    path: Path
    defaults: TiledObject
    tilesets: list[Record]


class Sources:
    """Reads the tilesets and objects of one map, opening each file they name once.

    Every `path` is that of the file in which a record stands, since references start from there.
    """

    def __init__(self, cell_size: Point) -> None:
        self._cell_size = cell_size
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[str, _Template] = {}
        self._template_palettes: dict[Path, Palette] = {}

    def palette(self, entries: Iterable[Record], path: Path) -> Palette:
        """Read a file's list of tilesets."""
        tilesets = {e.count("firstgid", 1, least=1): self._tileset(e, path) for e in entries}
        return Palette(tilesets, self._cell_size)

    def thing(self, record: Record, path: Path, palette: Palette) -> Thing:
        """Read an object of a layer."""
        with inside(label_of(record)):
            template = self._template(record, path)
            source = read_object(record, template.defaults if template else None)
            if template and source.gid and not record.count("gid", 0):
                palette = self._template_palette(template)
            return as_thing(source, palette, templated=template is not None)

    def _template(self, instance: Record, path: Path) -> _Template | None:
        if not (reference := instance.text("template", "")):
            return None
        path = beside(path, reference)
        if (key := os.path.normpath(path)) not in self._templates:
            with inside(f"template {path}"):
                document = read_document(path, "template")
                record = Record(document.value("object"), "'object'")
                if record.text("template", ""):
                    raise LevelError("a template cannot be based on a template")
                tilesets = [document.record("tileset")] if "tileset" in document else []
                self._templates[key] = _Template(path, read_object(record, None), tilesets)
        return self._templates[key]

    def _template_palette(self, template: _Template) -> Palette:
        # Read only for a layer's objects, so a tile that uses a template starts no cycle.
        if template.path not in self._template_palettes:
            with inside(f"template {template.path}"):
                palette = self.palette(template.tilesets, template.path)
            self._template_palettes[template.path] = palette
        return self._template_palettes[template.path]

    def _tileset(self, entry: Record, path: Path) -> Tileset:
        if not (reference := entry.text("source", "")):
            with inside(f"tileset {entry.text('name', '')!r}"):
                return self._read_tileset(entry, path)
        path = beside(path, reference)
        if (key := os.path.normpath(path)) not in self._tilesets:
            with inside(f"tileset {path}"):
                self._tilesets[key] = self._read_tileset(read_document(path, "tileset"), path)
        return self._tilesets[key]

    def _read_tileset(self, record: Record, path: Path) -> Tileset:
        # A collection with no images yet has a size of 0.
        width = record.count("tilewidth") or self._cell_size[0]
        height = record.count("tileheight") or self._cell_size[1]
        tiles = {}
        for tile in _tile_records(record):
            number = tile.count("id")
            with inside(f"tile {number}"):
                size = (
                    tile.count("width", 0) or tile.count("imagewidth", 0) or width,
                    tile.count("height", 0) or tile.count("imageheight", 0) or height,
                )
                label = f"tile {number} in tileset {record.text('name', '')!r}"
                figures = tuple(self._tile_figures(tile.record("objectgroup"), label, path))
                tiles[number] = TileImage(size, read_class(tile), read_properties(tile), figures)
        alignment = record.keyword("objectalignment") or "unspecified"
        if alignment not in _ANCHORS:
            raise LevelError(f"unknown objectalignment {quote(alignment)}")
        offset = record.record("tileoffset")
        return Tileset(
            tile_size=(width, height),
            tiles=tiles,
            offset=(offset.number("x", 0), offset.number("y", 0)),
            anchor=_ANCHORS[alignment],
            fits_cell=record.keyword("tilerendersize") == "grid",
            keeps_aspect=record.keyword("fillmode") == "preserve-aspect-fit",
        )

    def _tile_figures(self, group: Record, tile: str, path: Path) -> Iterator[Figure]:
        inherited = read_properties(group)
        for record in group.records("objects"):
            with inside(label_of(record)):
                template = self._template(record, path)
                source = read_object(record, template.defaults if template else None)
            yield from as_tile_figures(source, tile, inherited)


def _tile_records(tileset: Record) -> list[Record]:
    if isinstance(tileset.fields.get("tiles"), list):
        return tileset.records("tiles")
    # JSON before Tiled 1.2 keys tiles by their id, and keeps their properties apart.
    tiles, properties = tileset.record("tiles"), tileset.record("tileproperties")
    return [
        Record({**tiles.record(key).fields, "id": key, "properties": properties.value(key, {})}, "")
        for key in tiles.fields | properties.fields
    ]
