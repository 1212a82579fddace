"""Where LDtk draws a layer's tiles and entities, and a level's background."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..affine import IDENTITY, Affine
from ..errors import LevelError
from ..images import limited
from ..model import Crop, Measure, Picture
from ..record import Record
from .definitions import Definitions
from .instances import entity_box, placed_tiles, tile_id


def background_pictures(
    level: Record, definitions: Definitions, measure: Measure
) -> Iterator[Picture]:
    """Yield a level's background image, as the editor has cropped and scaled it."""
    file = definitions.image(level.text("bgRelPath"))
    width, height = measure(file)
    if "__bgPos" not in level:
        yield Picture(file, (0, 0, width, height), IDENTITY)
        return
    place = level.record("__bgPos")
    (x, y), (scale_x, scale_y) = place.pair("topLeftPx"), place.pair("scale")
    left, top, shown_width, shown_height = place.numbers("cropRect", 4)
    # The crop is fractional. The whole pixels nearest to it are stretched over the same place.
    right, bottom = min(round(left + shown_width), width), min(round(top + shown_height), height)
    crop = round(left), round(top), max(right - round(left), 1), max(bottom - round(top), 1)
    affine = Affine(scale_x * shown_width / crop[2], 0, 0, scale_y * shown_height / crop[3], x, y)
    yield Picture(file, crop, affine)


def tile_pictures(layer: Record, definitions: Definitions, _: Measure) -> Iterator[Picture]:
    """Yield the tiles that were painted on a layer, or that its rules made."""
    if not (tiles := placed_tiles(layer)):
        return
    tileset = definitions.tileset(definitions.tileset_uid(layer))
    definition = definitions.layer(layer)
    if not (reference := tileset.text("relPath", layer.text("__tilesetRelPath", ""))):
        raise LevelError(f"its tileset {tileset.text('identifier', '')!r} has no image file")
    file = definitions.image(reference)
    grid_size = layer.count("__gridSize")
    size = tileset.count("tileGridSize", grid_size, least=1)
    # The pivot aligns a tile that is not the size of its cell.
    shift_x = (grid_size - size) * definition.number("tilePivotX", 0)
    shift_y = (grid_size - size) * definition.number("tilePivotY", 0)
    for tile in tiles:
        (x, y), flips = tile.pair("px"), tile.integer("f", 0)
        flip_x, flip_y = flips & 1, flips >> 1 & 1
        x, y = x + shift_x + flip_x * size, y + shift_y + flip_y * size
        affine = Affine(1 - 2 * flip_x, 0, 0, 1 - 2 * flip_y, x, y)
        alpha = layer.number("__opacity", 1) * tile.number("a", 1)
        yield Picture(file, (*_source(tile, tileset, size), size, size), affine, (1, 1, 1, alpha))


def _source(tile: Record, tileset: Record, size: int) -> tuple[int, int]:
    if "src" in tile:
        left, top = tile.pair("src")
        return round(left), round(top)
    row, column = divmod(tile_id(tile), tileset.count("__cWid", least=1))
    padding, step = tileset.count("padding", 0), size + tileset.count("spacing", 0)
    return padding + column * step, padding + row * step


class _Span(NamedTuple):
    """Along one axis, a stretch of a tile's pixels, and where it starts in the entity's box."""

    source: int
    length: int
    start: float
    scale: float = 1


def entity_pictures(layer: Record, definitions: Definitions, _: Measure) -> Iterator[Picture]:
    """Yield the tiles that a layer's entities show. LDtk's built-in icons are not in any file."""
    for entity in layer.records("entityInstances"):
        tile, definition = entity.record("__tile"), definitions.entity(entity)
        tileset = definitions.tileset(tile.integer("tilesetUid", -1))
        if "relPath" not in tileset:
            continue
        file = definitions.image(tileset.text("relPath"))
        left, top, *tile_size = _tile_crop(tile)
        size, pivot = entity_box(entity, definition)
        x, y = entity.pair("px")
        x, y = x - pivot[0] * size[0], y - pivot[1] * size[1]
        alpha = layer.number("__opacity", 1) * definition.number("tileOpacity", 1)
        spans = [list(limited(_spans(definition, tile_size, size, pivot[i], i))) for i in (0, 1)]
        for across, down in product(*spans):
            crop = left + across.source, top + down.source, across.length, down.length
            affine = Affine(across.scale, 0, 0, down.scale, x + across.start, y + down.start)
            yield Picture(file, crop, affine, (1, 1, 1, alpha))


def _tile_crop(tile: Record) -> Crop:
    if "srcRect" in tile:
        # As projects before LDtk 1.0 store it.
        tile = Record(dict(zip("xywh", tile.numbers("srcRect", 4), strict=True)), "'srcRect'")
    return tile.count("x"), tile.count("y"), tile.count("w", least=1), tile.count("h", least=1)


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
        yield _Span(0, first, 0)
        yield from _repeated(first, tile - first - last, first, box - last)
        yield _Span(tile - last, last, box - last)
    else:
        ratios = [box_size[i] / tile_size[i] for i in (0, 1)]
        scales = {"stretch": ratios[axis], "fitinside": min(ratios), "cover": max(ratios)}
        scale = scales.get(mode, 1)
        cropped = mode in ("cover", "fullsizecropped") and tile * scale > box
        shown = round(box / scale) if cropped else tile
        yield _Span(round((tile - shown) * pivot), shown, (box - shown * scale) * pivot, scale)


def _repeated(source: int, length: int, start: int, end: int) -> Iterator[_Span]:
    if length > 0:
        for place in range(start, end, length):
            yield _Span(source, min(length, end - place), place)
