"""Decoding the cells of a tile layer."""

import base64
import sys
import zlib
from array import array

from ..chunks import Area, Chunk, pack, pack_list, whole_chunk
from ..errors import LevelError, inside, quote
from ..record import Record
from .gids import HEXAGONAL_TURN

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_GID_BYTES = 4


def find_chunks(layer: Record, tiled_map: Record) -> list[tuple[Area, object]]:
    """Return each area of a layer with its data, still encoded, so that sizes can be checked."""
    chunks = layer.records("chunks")
    if chunks or (tiled_map.boolean("infinite") and not layer.value("data", "")):
        return [(_chunk_area(chunk), chunk.value("data")) for chunk in chunks]
    columns = (layer if "width" in layer else tiled_map).count("width")
    rows = (layer if "height" in layer else tiled_map).count("height")
    return [(Area(0, 0, columns, rows), layer.value("data"))]


def _chunk_area(chunk: Record) -> Area:
    return Area(chunk.integer("x"), chunk.integer("y"), chunk.count("width"), chunk.count("height"))


def decode_chunk(layer: Record, area: Area, data: object) -> Chunk:
    """Return the gids of one of the areas that `find_chunks` found."""
    encoding = layer.keyword("encoding")
    if isinstance(data, list):
        gids = pack_list(data)
    elif not isinstance(data, str):
        raise LevelError(f"'data' must be a list or text, not {quote(data)}")
    elif encoding == "csv":
        gids = pack([])
        for line in data.splitlines():
            gids += pack(map(int, line.replace(",", " ").split()))
    elif encoding in ("base64", ""):
        gids = _from_base64(data, layer.keyword("compression"), area.cells * _GID_BYTES)
    else:
        raise LevelError(f"unknown encoding {quote(encoding)}")
    if any(map(HEXAGONAL_TURN.__and__, gids)):
        gids = pack(gid & ~HEXAGONAL_TURN for gid in gids)
    return whole_chunk(area, gids)


def _from_base64(text: str, compression: str, size: int) -> "array[int]":
    with inside("the base64 data is truncated or damaged", ValueError):
        content = base64.b64decode("".join(text.split()), validate=True)
    if compression:
        content = _decompress(content, compression, size)
    if len(content) % _GID_BYTES:
        raise LevelError("the data is truncated in the middle of a cell")
    gids = array("I", content)
    if sys.byteorder == "big":
        gids.byteswap()
    return gids


def _decompress(content: bytes, compression: str, size: int) -> bytes:
    if compression not in ("zlib", "gzip", "zstd"):
        raise LevelError(f"unknown compression {quote(compression)}")
    stream = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(_ZLIB_OR_GZIP)
    with inside(f"the {compression} data is damaged", zlib.error, zstd.ZstdError):
        # One byte too many shows that the data is too long, however far it would expand.
        expanded = stream.decompress(content, size + 1)
    if len(expanded) > size:
        raise LevelError(f"the {compression} data expands past its limit of {size:,} bytes")
    if not stream.eof:
        raise LevelError(f"the {compression} data is truncated")
    return expanded
