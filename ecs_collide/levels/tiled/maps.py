"""Reading a Tiled map and its layers."""

from collections.abc import Iterator
from pathlib import Path

from ..chunks import enclose
from ..errors import LevelError, check_cells, check_nesting, inside, quote
from ..files import FilePath
from ..level import Level
from ..model import Flags, GridLayer, Layer, ObjectLayer
from ..record import Record
from .cells import decode_chunk, find_chunks
from .documents import read_document
from .properties import read_properties
from .sources import Sources


def load_tiled(path: FilePath) -> Level:
    """Read an orthogonal Tiled map, saved as XML or JSON. No image is needed."""
    with inside(path):
        return _read_map(Path(path))


def _read_map(path: Path) -> Level:
    tiled_map = read_document(path, "map")
    if "layers" not in tiled_map:
        raise LevelError("it has no 'layers', so it is not a Tiled map")
    if (orientation := tiled_map.keyword("orientation", "orthogonal")) != "orthogonal":
        raise LevelError(f"the map is {quote(orientation)}, and only orthogonal maps can be used")
    found = list(_flatten(tiled_map, Layer((), (0.0, 0.0), Flags())))
    # Every size is checked before any layer is decompressed.
    check_cells(sum(_cells_needed(record, layer, tiled_map) for record, layer in found))

    cell_size = tiled_map.count("tilewidth", least=1), tiled_map.count("tileheight", least=1)
    sources = Sources(cell_size)
    palette = sources.palette(tiled_map.records("tilesets"), path)
    layers: list[Layer] = []
    for record, layer in found:
        common = layer.path, layer.offset, layer.flags
        with inside(_label(layer.path)):
            if record.keyword("type") == "tilelayer":
                chunks = [decode_chunk(record, *chunk) for chunk in find_chunks(record, tiled_map)]
                layers.append(GridLayer(*common, cell_size, chunks, palette))
            else:
                things = [sources.thing(item, path, palette) for item in record.records("objects")]
                layers.append(ObjectLayer(*common, things))
    return Level(path, layers, palette)


def _flatten(group: Record, parent: Layer) -> Iterator[tuple[Record, Layer]]:
    """Yield the tile and object layers in a group, each with what it inherits added in."""
    check_nesting(len(parent.path), "groups")
    for record in group.records("layers"):
        path = (*parent.path, record.text("name", ""))
        with inside(_label(path)):
            kind = record.text("type").strip().lower()
            x, y = record.number("offsetx", 0), record.number("offsety", 0)
            flags = parent.flags.updated(read_properties(record))
        layer = Layer(path, (parent.offset[0] + x, parent.offset[1] + y), flags)
        if kind == "group":
            yield from _flatten(record, layer)
        elif kind in ("tilelayer", "objectgroup"):
            yield record, layer


def _cells_needed(record: Record, layer: Layer, tiled_map: Record) -> int:
    if record.keyword("type") != "tilelayer":
        return 0
    with inside(_label(layer.path)):
        areas = [area for area, _ in find_chunks(record, tiled_map)]
    # Chunks far apart need the cells between them, and chunks that overlap each need their own.
    return max(enclose(areas).cells, sum(area.cells for area in areas))


def _label(path: tuple[str, ...]) -> str:
    return f"layer {'/'.join(path)!r}"
