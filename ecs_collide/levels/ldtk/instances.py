"""The tiles and entities of an LDtk layer, as new and old projects store them."""

from typing import NamedTuple

from ..affine import Point
from ..record import Record, to_integer


def placed_tiles(layer: Record) -> list[Record]:
    """Return a layer's tiles, from the bottom of a stack to its top."""
    return layer.records("autoLayerTiles") + layer.records("gridTiles")


def tile_id(tile: Record) -> int:
    """Return a tile's number in its tileset, which old projects keep at the end of `d`."""
    old_id = tile.array("d")[-1:] if "t" not in tile else []
    return to_integer(old_id[0], "'d'") if old_id else tile.count("t")


class EntityBox(NamedTuple):
    """An entity's size, and the point of it that is at its position, as shares of that size."""

    size: tuple[int, int]
    pivot: Point


def entity_box(entity: Record, definition: Record) -> EntityBox:
    """Return an entity's box, which old projects keep only in its definition."""
    width = (entity if "width" in entity else definition).count("width")
    height = (entity if "height" in entity else definition).count("height")
    if "__pivot" in entity:
        return EntityBox((width, height), entity.pair("__pivot"))
    return EntityBox((width, height), (definition.number("pivotX"), definition.number("pivotY")))
