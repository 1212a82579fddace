"""The cells of an entity's TileMap, by world coordinates."""

from __future__ import annotations

import math
from itertools import product
from typing import Any

from pygame import Vector2

from .. import checks
from ..components.tilemap import TileMap
from ..forms.form import Transformed
from ..forms.slanted_layout import SlantedLayout
from ..forms.tiles import Tile, Tiles
from ..geometry.basis import Basis
from ..geometry.scalars import within_horizon
from ..geometry.tolerances import HORIZON, NOISE
from ..narrowphase.coverage import Cell, cells_under
from ..narrowphase.point import contains_point
from ..worlds import Worlds
from .areas import box_form
from .entities import world_position


def _placed_map(worlds: Worlds, entity: object) -> tuple[TileMap, float, float, Basis]:
    position = world_position(worlds, entity)
    number = checks.entity_id(entity, "entity")
    for component in worlds.current().components(number).values():
        if isinstance(component, TileMap):
            return component, position._x, position._y, position._basis
    raise ValueError(f"entity {number} has no TileMap")


def cell_at(worlds: Worlds, entity: object, point: object) -> Cell:
    x, y = checks.pair(point, "point")
    tilemap, map_x, map_y, basis = _placed_map(worlds, entity)
    geometry = tilemap._geometry
    if basis.collapses or not geometry.has_area():
        raise ValueError(f"the TileMap of entity {entity} has a tile size or scale of zero")
    x, y = basis.apply_inverse(within_horizon(x - map_x), within_horizon(y - map_y))
    x, y = x - tilemap._offset_x, y - tilemap._offset_y
    if layout := geometry.slanted_layout(tilemap._grid.cells.rows):
        return _slanted_cell_at(layout, within_horizon(x), within_horizon(y), basis)
    width, height = geometry.tile_size
    return (
        _cell_number(x / width, basis.right_x, basis.right_y),
        _cell_number(y / height, basis.down_x, basis.down_y),
    )


def _slanted_cell_at(layout: SlantedLayout, x: float, y: float, basis: Basis) -> Cell:
    """Of the cells whose boxes are at the point, the one whose diamond or hexagon holds it."""
    width, height = layout.width, layout.height
    # The margin of a quarter cell keeps rounding from leaving out a cell that the point touches.
    column, row, _, _ = layout.block_with_corners_in(x - 1.25 * width, y - 1.25 * height, x, y)
    whole_cell = Transformed(layout.whole_cell, basis)
    x, y = basis.apply(x, y)
    # As on a square map, a point on an edge is in the cell to the right of it on screen.
    x += NOISE * min(width, height) * basis.scale
    for cell in product(range(column, column + 4), range(row, row + 4)):
        corner = basis.apply(*layout.corner(*cell))
        if contains_point(whole_cell, *corner, x, y, 0):
            return cell
    # So far out that floats no longer tell cells apart.
    return column, row


def _cell_number(cells: float, axis_x: float, axis_y: float) -> int:
    """A point on an edge is in the cell to the right of it on screen, or else below it."""
    cells = within_horizon(cells)
    return math.floor(cells) if (axis_x, axis_y) > (0.0, 0.0) else math.ceil(cells) - 1


def cell_center(worlds: Worlds, entity: object, cell: Any) -> Vector2:
    checks.pair(cell, "cell")
    column, row = checks.whole(cell[0], "column"), checks.whole(cell[1], "row")
    if max(abs(column), abs(row)) > HORIZON:
        raise ValueError(f"cell ({column}, {row}) is past the limit of {HORIZON:g} from the map")
    tilemap, map_x, map_y, basis = _placed_map(worlds, entity)
    corner = tilemap._geometry.corner(column, row, tilemap._grid.cells.rows)
    offset = Vector2(tilemap._offset_x, tilemap._offset_y)
    x, y = basis.apply(*offset + corner + Vector2(tilemap._geometry.tile_size) * 0.5)
    return Vector2(map_x + x, map_y + y)


def cells_in(worlds: Worlds, entity: object, rect: object) -> list[Cell]:
    box = box_form(rect)
    tilemap, x, y, basis = _placed_map(worlds, entity)
    form = tilemap._form
    if box is None or basis.collapses or not isinstance(form, Tiles):
        return []
    grid = tilemap._grid
    whole_cells = form.with_palette([Tile(not grid.is_empty(value), None) for value in grid.values])
    return cells_under(box, -x, -y, whole_cells.transformed(basis), worlds.current().least_depth)
