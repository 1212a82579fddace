"""Decoding the cells of a Tiled layer."""

import base64
import sys
import zlib
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from ..chunks import BATCH_CELLS, Area, Chunk, pack, pack_list
from ..reading import LevelError, Record, inside, quote
from .tilesets import HEXAGONAL_TURN

_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32
_GID_BYTES = 4
_TOP_BYTE = _GID_BYTES - 1 if sys.byteorder == "little" else 0
_WITHOUT_TURN = bytes(byte & ~(HEXAGONAL_TURN >> 24) for byte in range(256))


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
