"""Tiled's syntaxes and encodings as one: XML is rewritten in the layout of Tiled's JSON.

Numbers stay text here, because a Record converts them as they are read.
"""

import base64
import sys
import zlib
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..chunks import BATCH_CELLS, Area, Chunk, pack, pack_list
from ..reading import (
    LevelError,
    Record,
    check_nesting,
    inside,
    is_xml,
    parse_json,
    quote,
    read_bytes,
    to_integer,
)
from .tilesets import HEXAGONAL_TURN

_Fields = dict[str, Any]

_LAYER_TAGS = ("layer", "objectgroup", "imagelayer", "group")
# For each kind of element: the children that become a list, and those that become a field.
_LISTS = {"map": "tileset", "objectgroup": "object", "tileset": "tile"}
_SINGLES = {
    "template": ("tileset", "object"),
    "tileset": ("tileoffset", "grid"),
    "tile": ("objectgroup",),
}
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_GID_BYTES = 4
_TOP_BYTE = _GID_BYTES - 1 if sys.byteorder == "little" else 0
_WITHOUT_TURN = bytes(byte & ~(HEXAGONAL_TURN >> 24) for byte in range(256))


def read_document(path: Path, kind: str) -> Record:
    """Read a "map", "tileset" or "template" file in either syntax, whatever its extension."""
    content = read_bytes(path)
    document = _parse_xml(content) if is_xml(content) else parse_json(content)
    if (found := document.keyword("type", kind)) != kind:
        raise LevelError(f"expected a Tiled {kind}, but found {quote(found)}")
    return document


def _parse_xml(content: bytes) -> Record:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = _refuse_declarations
    try:
        parser.Parse(content, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise LevelError(f"not valid XML: {error}") from error
    root = builder.close()
    return Record(_fields(root) | {"type": root.tag}, "the file")


def _refuse_declarations(name: str, system: object, public: object, has_subset: bool) -> None:
    # Entities can expand without bound. The bare DOCTYPE of old maps declares none.
    if has_subset:
        raise LevelError("a DOCTYPE may not declare entities or anything else")


def _fields(element: Element, depth: int = 0) -> _Fields:
    """`depth` is the number of groups that it lies in, itself included."""
    kind = element.tag
    fields: _Fields = {**element.attrib, "properties": _properties(element, 1)}
    if kind in _LAYER_TAGS:
        fields["type"] = "tilelayer" if kind == "layer" else kind
    if kind in ("map", "group"):
        check_nesting(depth, "groups")
        fields["layers"] = [_fields(each, depth + 1) for each in element if each.tag in _LAYER_TAGS]
    if tag := _LISTS.get(kind):
        fields[f"{tag}s"] = [_fields(child) for child in element.iterfind(tag)]
    for child in element:
        if (tag := child.tag) in _SINGLES.get(kind, ()):
            fields[tag] = _fields(child)
        elif tag in ("ellipse", "capsule", "point", "text"):
            fields[tag] = True
        elif tag in ("polygon", "polyline"):
            pairs = [pair.partition(",") for pair in child.get("points", "").split()]
            fields[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag == "animation":
            fields[tag] = [frame.attrib for frame in child.iterfind("frame")]
        elif tag == "image":
            fields |= {"imagewidth": child.get("width"), "imageheight": child.get("height")}
            fields |= {"image": child.get("source"), "imagedata": child.findtext("data")}
            fields["transparentcolor"] = child.get("trans")
        elif tag == "data":
            encoding, chunks = child.get("encoding"), child.iterfind("chunk")
            fields |= {"encoding": encoding, "compression": child.get("compression")}
            fields["data"] = _cells(child, encoding)
            fields["chunks"] = [{**each.attrib, "data": _cells(each, encoding)} for each in chunks]
    return fields


def _properties(owner: Element, depth: int, path: str = "properties/property") -> list[_Fields]:
    found = []
    for element in owner.iterfind(path):
        check_nesting(depth, "properties")
        fields: _Fields = {**element.attrib, "properties": _properties(element, depth + 1)}
        if (kind := element.get("type", "").lower()) == "list":
            fields["value"] = _properties(element, depth + 1, "item")
        elif kind != "class":
            fields.setdefault("value", element.text or "")
        found.append(fields)
    return found


def _cells(element: Element, encoding: str | None) -> str | list[int]:
    if encoding:
        return (element.text or "").strip()
    return [to_integer(tile.get("gid", 0), "'gid'") for tile in element.iterfind("tile")]


def find_chunks(layer: Record, tiled_map: Record) -> list[tuple[Area, object]]:
    """Return each area of a layer with its data, still encoded, so that sizes can be checked."""
    # Old maps may shift a layer by whole cells.
    x, y = layer.integer("x", 0), layer.integer("y", 0)
    chunks = layer.records("chunks")
    if chunks or (tiled_map.boolean("infinite") and not layer.value("data", "")):
        return [(_chunk_area(chunk, x, y), chunk.value("data")) for chunk in chunks]
    columns = (layer if "width" in layer else tiled_map).count("width")
    rows = (layer if "height" in layer else tiled_map).count("height")
    return [(Area(x, y, columns, rows), layer.value("data"))]


def _chunk_area(chunk: Record, x: int, y: int) -> Area:
    left, top = x + chunk.integer("x"), y + chunk.integer("y")
    return Area(left, top, chunk.count("width"), chunk.count("height"))


def decode_chunk(layer: Record, area: Area, data: object, hexagonal: bool) -> Chunk:
    encoding = layer.keyword("encoding")
    batches: Iterable[array[int]]
    if isinstance(data, list):
        batches = [pack_list(data)]
    elif not isinstance(data, str):
        raise LevelError(f"'data' must be a list or text, not {quote(data)}")
    elif encoding == "csv":
        batches = _from_csv(data)
    elif encoding in ("base64", ""):
        batches = _from_base64(data, layer.keyword("compression"), area.cells * _GID_BYTES)
    else:
        raise LevelError(f"unknown encoding {quote(encoding)}")
    return Chunk(area, batches if hexagonal else map(_without_turn, batches))


def _without_turn(gids: "array[int]") -> "array[int]":
    content = bytearray(gids)
    content[_TOP_BYTE::_GID_BYTES] = content[_TOP_BYTE::_GID_BYTES].translate(_WITHOUT_TURN)
    return array("I", content)


def _from_csv(text: str) -> Iterator["array[int]"]:
    gids = pack([])
    for line in text.splitlines():
        gids += pack(map(int, line.replace(",", " ").split()))
        if len(gids) >= BATCH_CELLS:
            yield gids
            gids = pack([])
    yield gids


def _from_base64(text: str, compression: str, size: int) -> Iterator["array[int]"]:
    with inside("the base64 data is truncated or damaged", ValueError):
        content = base64.b64decode("".join(text.split()), validate=True)
    for block in _decompress(content, compression, size) if compression else [content]:
        if len(block) % _GID_BYTES:
            raise LevelError("the data is truncated in the middle of a cell")
        gids = array("I", block)
        if sys.byteorder == "big":
            gids.byteswap()
        yield gids


def _decompress(content: bytes, compression: str, size: int) -> Iterator[bytes]:
    stream, damage = _decompressor(compression)
    room = size
    while not stream.eof:
        # One byte too many shows that the data is too long, however far it would expand.
        wanted = min(BATCH_CELLS * _GID_BYTES, room + 1)
        with inside(f"the {compression} data is damaged", damage):
            block = stream.decompress(content, wanted)
        # zlib hands back the input that it has not used, and zstd keeps it.
        content = getattr(stream, "unconsumed_tail", b"")
        room -= len(block)
        if room < 0:
            raise LevelError(f"the {compression} data expands past its limit of {size:,} bytes")
        if len(block) < wanted and not stream.eof:
            raise LevelError(f"the {compression} data is truncated")
        yield block


def _decompressor(compression: str) -> tuple[Any, type[Exception]]:
    """Return a new stream, and the error that it raises."""
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(_ZLIB_OR_GZIP), zlib.error
    if compression != "zstd":
        raise LevelError(f"unknown compression {quote(compression)}")
    # Imported late, because some Pythons have no zstd, as in a browser.
    with inside("this Python cannot read zstd (save the map with zlib)", ImportError):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    return zstd.ZstdDecompressor(), zstd.ZstdError
