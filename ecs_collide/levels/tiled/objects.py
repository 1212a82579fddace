"""Tiled's objects, on a layer or drawn on a tile, and the templates and tilesets behind them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from ..model import IDENTITY, Affine, Figure, PlacedObject, Point, Properties, describe
from ..reading import LevelError, Record, beside, inside
from .documents import read_document
from .layout import MapLayout, isometric_projection
from .properties import PropertyReader
from .tilesets import LARGEST_GID, Palette, TiledTile, Tileset, read_class


class TiledObject:
    """An object, with whatever it does not say itself taken from its template.

    `figure` has no size yet, and is None for a point or text.
    """

    def __init__(self, record: Record, own: Properties, template: "TiledObject | None") -> None:
        base = vars(template) if template else {}
        size = record.point("width", "height", 0)
        if (gid := record.count("gid", 0)) > LARGEST_GID:
            raise LevelError(f"'gid' must fit in 32 bits, not {gid}")
        self.gid: int = gid or base.get("gid", 0)
        self.name: str = record.text("name", "") or base.get("name", "")
        self.kind: str = read_class(record) or base.get("kind", "")
        self.id = record.integer("id") if "id" in record else None
        self.position = record.point("x", "y", 0)
        self.size: Point = size if min(size) > 0 else base.get("size", size)
        self.angle = record.number("rotation", base.get("angle", 0))
        self.figure = _figure(record, base.get("figure", Figure("rectangle")))
        self.properties: Properties = base.get("properties", {}) | own
        self.visible = record.boolean("visible", base.get("visible", True))
        self.opacity = record.number("opacity", base.get("opacity", 1))

    def own_figures(self, label: str) -> tuple[Figure, ...]:
        """Return the figure it draws round its position, unless it is no more than a point."""
        if self.figure is None:
            return ()
        if self.figure.kind in ("polygon", "polyline"):
            return (replace(self.figure, label=label),)
        width, height = self.size
        # Old editors let a box be dragged out backwards.
        affine = Affine(x=min(width, 0), y=min(height, 0))
        size = abs(width), abs(height)
        return (replace(self.figure, size=size, affine=affine, label=label),) if any(size) else ()


# An object of a layer, and the tilesets in which its gid counts.
LayerObject = tuple[TiledObject, Palette]


def label_of(record: Record) -> str:
    return describe(record.text("name", ""), record.integer("id") if "id" in record else None)


def _figure(record: Record, default: Figure | None) -> Figure | None:
    for kind in ("polygon", "polyline"):
        if kind in record:
            return Figure(kind, points=tuple(each.point("x", "y") for each in record.records(kind)))
    for curve in ("ellipse", "capsule"):
        if record.boolean(curve):
            return Figure(curve)
    return None if record.boolean("point") or "text" in record else default


class Sources:
    """Reads the tilesets and objects of one map, opening each file they name once.

    Every `path` is that of the file in which a record stands, since references start from there.
    """

    def __init__(self, layout: MapLayout, properties: PropertyReader) -> None:
        self._layout, self.properties = layout, properties
        self._tilesets: dict[str, Tileset] = {}
        self._templates: dict[str, tuple[TiledObject, list[Record]]] = {}

    def palette(self, entries: Iterable[Record], path: Path) -> Palette:
        tilesets = {e.count("firstgid", 1, least=1): self._tileset(e, path) for e in entries}
        return Palette(tilesets, path, self._layout)

    def layer_object(self, record: Record, path: Path, palette: Palette) -> LayerObject:
        source, template = self._object(record, path)
        if template and source.gid and not record.count("gid", 0):
            # Read only for a layer's objects, so a tile that uses a template starts no cycle.
            with inside(f"template {template}"):
                palette = self.palette(self._template(template)[1], template)
        return source, palette

    def placed(self, source: TiledObject, palette: Palette) -> PlacedObject:
        """The map's projection moves every object, but slants only those that show no tile."""
        label, projection = describe(source.name, source.id), self._layout.projection
        tile = palette.tile(source.gid)
        kind = source.kind or tile.kind
        inherited = tile.defaults if kind == tile.kind else {}
        defaults = self.properties.defaults(kind, "object") or inherited
        properties = defaults | tile.properties | source.properties
        common = source.name, kind, source.id, properties, projection.apply(*source.position)
        if not source.gid:
            return PlacedObject(*common, source.angle, source.own_figures(label), projection.linear)
        # The box of an object that has a size is the same whatever its tile's.
        size = tile.size if tile.stated_size or tile.figures or 0 in source.size else source.size
        affine = palette.fit(source.gid, size, source.size)
        box = Figure("rectangle", size, label=label)
        return PlacedObject(*common, source.angle, tile.figures, affine, box)

    def _object(self, record: Record, path: Path) -> tuple[TiledObject, Path | None]:
        """Return an object and the path of its template."""
        reference = record.text("template", "")
        template = beside(path, reference) if reference else None
        defaults = self._template(template)[0] if template else None
        return TiledObject(record, self.properties.own(record, path), defaults), template

    def _template(self, path: Path) -> tuple[TiledObject, list[Record]]:
        if (key := os.path.normpath(path)) not in self._templates:
            with inside(f"template {path}"):
                document = read_document(path, "template")
                record = Record(document.value("object"), "'object'")
                if record.text("template", ""):
                    raise LevelError("a template cannot be based on a template")
                tilesets = [document.record("tileset")] if "tileset" in document else []
                self._templates[key] = self._object(record, path)[0], tilesets
        return self._templates[key]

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
        tileset = Tileset(record, path, self._layout)
        for entry in _tile_records(record):
            with inside(label := f"tile {entry.count('id')}"):
                tile = tileset.tiles[entry.count("id")] = TiledTile(entry, tileset.tile_size, path)
                # What is set in the collision editor, on no shape, lands on the shapes' group.
                shapes = entry.record("objectgroup")
                shared = self.properties.with_class(shapes, "layer", path)
                tile.properties = shared | self.properties.own(entry, path)
                tile.defaults = self.properties.defaults(tile.kind, "tile")
                if shapes.array("objects"):
                    label += f" in tileset {record.text('name', '')!r}"
                    tile.stated_size = tile.size
                    projection = _shape_projection(record.record("grid"), tile.size)
                    tile.figures = tuple(self._figures(shapes, shared, label, projection, path))
        return tileset

    def _figures(
        self, shapes: Record, shared: Properties, tile: str, projection: Affine, path: Path
    ) -> Iterator[Figure]:
        """Yield the collision shapes that were drawn on a tile."""
        for record in shapes.records("objects"):
            with inside(label_of(record)):
                source, _ = self._object(record, path)
                defaults = self.properties.defaults(source.kind, "object")
            properties = shared | defaults | source.properties
            # A tile stamped on a tile counts as its box, which rises from its position.
            own = Affine(y=-source.size[1]) if source.gid else projection.linear
            affine = own.then(Affine.turned(source.angle, *projection.apply(*source.position)))
            for figure in source.own_figures(f"{describe(source.name, source.id)} of {tile}"):
                yield replace(figure, affine=figure.affine.then(affine), properties=properties)


def _shape_projection(grid: Record, tile_size: Point) -> Affine:
    """An isometric tileset has its tiles' shapes drawn on one diamond at the foot of the image."""
    if grid.keyword("orientation") != "isometric":
        return IDENTITY
    width, height = grid.count("width", least=1), grid.count("height", least=1)
    return isometric_projection((width, height), 1).then(Affine(y=tile_size[1] - height))


def _tile_records(tileset: Record) -> list[Record]:
    if isinstance(tileset.fields.get("tiles"), list):
        return tileset.records("tiles")
    # JSON before Tiled 1.2 keys tiles by their id, and keeps their properties apart.
    tiles, properties = tileset.record("tiles"), tileset.record("tileproperties")
    return [
        Record({**tiles.record(key).fields, "id": key, "properties": properties.value(key, {})}, "")
        for key in tiles.fields | properties.fields
    ]
