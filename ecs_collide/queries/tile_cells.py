"""The cells of an entity's TileMap, by world coordinates."""

from __future__ import annotations

import math

from .. import checks
from ..components import TileMap
from ..forms.tiles import Tile, Tiles
from ..geometry.basis import Basis
from ..geometry.scalars import within_horizon
from ..narrowphase.tile_coverage import Cell, cells_under
from ..worlds import Worlds
from .areas import box_form
from .entities import world_position


def _placed_map(worlds: Worlds, entity: object) -> tuple[TileMap, float, float, Basis]:
    position = world_position(worlds, entity)
    number = checks.entity_id(entity, "entity")
    for component in worlds.current().components(number).values():
        if isinstance(component, TileMap):
            return component, position.x, position.y, position._basis
    raise ValueError(f"entity {number} has no TileMap")


def cell_at(worlds: Worlds, entity: object, point: object) -> Cell:
    x, y = checks.pair(point, "point")
    tilemap, map_x, map_y, basis = _placed_map(worlds, entity)
    width, height = tilemap.tile_size
    if basis.collapses or width == 0 or height == 0:
        raise ValueError(f"the TileMap of entity {entity} has a tile size or scale of zero")
    x, y = basis.apply_inverse(within_horizon(x - map_x), within_horizon(y - map_y))
    offset = tilemap.offset
    return (
        _cell_number((x - offset.x) / width, basis.right_x, basis.right_y),
        _cell_number((y - offset.y) / height, basis.down_x, basis.down_y),
    )


def _cell_number(cells: float, axis_x: float, axis_y: float) -> int:
    """A point on an edge is in the cell to the right of it on screen, or else below it."""
    cells = within_horizon(cells)
    return math.floor(cells) if (axis_x, axis_y) > (0.0, 0.0) else math.ceil(cells) - 1


def cells_in(worlds: Worlds, entity: object, rect: object) -> list[Cell]:
    box = box_form(rect)
    tilemap, x, y, basis = _placed_map(worlds, entity)
    form = tilemap._form
    if box is None or basis.collapses or not isinstance(form, Tiles):
        return []
    grid = tilemap._grid
    whole_cells = form.with_palette([Tile(not grid.is_empty(value), None) for value in grid.values])
    return cells_under(box, -x, -y, whole_cells.transformed(basis), worlds.current().least_depth)
