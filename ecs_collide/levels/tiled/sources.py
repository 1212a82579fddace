"""Following a map's references to tilesets and templates."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...components.tile_geometry import TileGeometry
from ..affine import IDENTITY, Affine, Point
from ..errors import LevelError, inside, quote
from ..files import beside
from ..model import Figure, Properties
from ..record import Record
from .documents import read_document
from .layout import isometric_projection
from .objects import TiledObject, label_of, read_class, read_object, tile_figures
from .pictures import image_file
from .properties import PropertyReader
from .tilesets import Palette, TiledTile, Tileset, default_anchor

_ANCHORS = {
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

    def __init__(self, geometry: TileGeometry, properties: PropertyReader) -> None:
        self._geometry = geometry
        self._properties = properties
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[str, _Template] = {}
        self._template_palettes: dict[Path, Palette] = {}

    def palette(self, entries: Iterable[Record], path: Path) -> Palette:
        """Read a file's list of tilesets."""
        tilesets = {e.count("firstgid", 1, least=1): self._tileset(e, path) for e in entries}
        return Palette(tilesets, self._geometry)

    def layer_object(
        self, record: Record, path: Path, palette: Palette
    ) -> tuple[TiledObject, Palette]:
        """Read an object of a layer, with the tilesets in which its gid counts."""
        source, template = self._object(record, path)
        if template and source.gid and not record.count("gid", 0):
            return source, self._template_palette(template)
        return source, palette

    def _object(self, record: Record, path: Path) -> tuple[TiledObject, _Template | None]:
        template = self._template(record, path)
        properties = self._properties.own(record, path)
        return read_object(record, properties, template.defaults if template else None), template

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
                self._templates[key] = _Template(path, self._object(record, path)[0], tilesets)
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
        cell_width, cell_height = self._geometry.tile_size
        size = record.count("tilewidth") or cell_width, record.count("tileheight") or cell_height
        tiles = {}
        for tile in _tile_records(record):
            with inside(f"tile {tile.count('id')}"):
                tiles[tile.count("id")] = self._tile(tile, record, size, path)
        alignment = record.keyword("objectalignment") or "unspecified"
        if alignment not in (*_ANCHORS, "unspecified"):
            raise LevelError(f"unknown objectalignment {quote(alignment)}")
        offset = record.record("tileoffset")
        return Tileset(
            tile_size=size,
            anchor=_ANCHORS.get(alignment) or default_anchor(self._geometry),
            tiles=tiles,
            offset=(offset.number("x", 0), offset.number("y", 0)),
            fits_cell=record.keyword("tilerendersize") == "grid",
            keeps_aspect=record.keyword("fillmode") == "preserve-aspect-fit",
            sheet=image_file(record, path),
            margin=max(record.integer("margin", 0), 0),
            spacing=max(record.integer("spacing", 0), 0),
        )

    def _tile(self, tile: Record, tileset: Record, usual_size: Point, path: Path) -> TiledTile:
        left, top, width, height = (tile.count(key, 0) for key in ("x", "y", "width", "height"))
        size = width or tile.count("imagewidth", 0), height or tile.count("imageheight", 0)
        image, kind, shapes = image_file(tile, path), read_class(tile), tile.record("objectgroup")
        # Properties that are set in the collision editor, on no shape, land on the shapes' group.
        shared = self._properties.with_class(shapes, "layer", path)
        plain = TiledTile(
            None if image and 0 in size else (size[0] or usual_size[0], size[1] or usual_size[1]),
            kind,
            properties=shared | self._properties.own(tile, path),
            defaults=self._properties.defaults(kind, "tile"),
            image=image,
            crop=(left, top, width, height) if width and height else None,
        )
        if not shapes.array("objects"):
            return plain
        label = f"tile {tile.count('id')} in tileset {tileset.text('name', '')!r}"
        projection = _shape_projection(tileset.record("grid"), plain.size)
        figures = tuple(self._figures(shapes, shared, label, projection, path))
        return replace(plain, stated_size=plain.size, figures=figures)

    def _figures(
        self, shapes: Record, shared: Properties, tile: str, projection: Affine, path: Path
    ) -> Iterator[Figure]:
        for record in shapes.records("objects"):
            with inside(label_of(record)):
                source, _ = self._object(record, path)
                defaults = self._properties.defaults(source.kind, "object")
            yield from tile_figures(source, tile, projection, shared | defaults | source.properties)


def _shape_projection(grid: Record, tile_size: Point) -> Affine:
    """An isometric tileset has its tiles' shapes drawn on one diamond at the foot of the image."""
    if grid.keyword("orientation") != "isometric":
        return IDENTITY
    width, height = grid.count("width", least=1), grid.count("height", least=1)
    return isometric_projection((width, height), 1).moved(0, tile_size[1] - height)


def _tile_records(tileset: Record) -> list[Record]:
    if isinstance(tileset.fields.get("tiles"), list):
        return tileset.records("tiles")
    # JSON before Tiled 1.2 keys tiles by their id, and keeps their properties apart.
    tiles, properties = tileset.record("tiles"), tileset.record("tileproperties")
    return [
        Record({**tiles.record(key).fields, "id": key, "properties": properties.value(key, {})}, "")
        for key in tiles.fields | properties.fields
    ]
