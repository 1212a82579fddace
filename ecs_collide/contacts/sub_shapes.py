"""Sub-shapes: the parts of a collider that make pairs of their own.

Each sensor tile is one, so that a coin has an enter although the player already stands on that map.
All the rest of a collider pairs as one.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..colliders.collider import Collider, Side
from ..forms.form import Form, may_be_near
from ..forms.tiles import basis_of, tiles_of
from ..geometry.ray import Ray
from ..geometry.scalars import shifted, swept
from ..narrowphase.coverage import Cell, cells_near_ray

# The id of all the rest. A sensor tile's id is made from its cell.
NO_SUB_SHAPE: Final = -1
_COLUMN_BITS: Final = 30


def cell_of(sub_shape: i64) -> Cell:
    return sub_shape & ((1 << _COLUMN_BITS) - 1), sub_shape >> _COLUMN_BITS


def sub_shape_in(column: i64, row: i64) -> i64:
    return row << _COLUMN_BITS | column


def without_sensor_tiles(collider: Collider) -> Form:
    tiles = tiles_of(collider.form) if collider.has_sensor_tiles else None
    form = collider.form
    return form if tiles is None else tiles.plain_tiles().transformed(basis_of(form))


def _tile_form(collider: Collider, sub_shape: i64) -> Form:
    tiles = tiles_of(collider.form)
    if tiles is None:
        return collider.form
    column, row = cell_of(sub_shape)
    return tiles.sensor_in(column, row).transformed(basis_of(collider.form))


def side_of(collider: Collider) -> Side:
    """All of it but its sensor tiles."""
    side = collider.side
    if side is None:
        form = without_sensor_tiles(collider)
        side = collider.side = Side(collider, NO_SUB_SHAPE, collider.shape, form)
    return side


def sub_side(collider: Collider, sub_shape: i64) -> Side:
    if sub_shape == NO_SUB_SHAPE:
        return side_of(collider)
    return Side(collider, sub_shape, collider.shape, _tile_form(collider, sub_shape))


def sub_shapes_near(
    collider: Collider, other: Form, x: float, y: float, move_x: float, move_y: float
) -> list[tuple[i64, Form]]:
    """Those that another form might meet as it moves on from (x, y), relative to the collider."""
    found: list[tuple[i64, Form]] = [(NO_SUB_SHAPE, without_sensor_tiles(collider))]
    tiles = tiles_of(collider.form)
    if tiles is not None and collider.has_sensor_tiles:
        sensors = tiles.sensor_tiles().transformed(basis_of(collider.form))
        if may_be_near(sensors, swept(shifted(other.bounds(), x, y), move_x, move_y)):
            for column, row in cells_near_ray(other, Ray(x, y, move_x, move_y, 0.0), sensors):
                sub_shape = sub_shape_in(column, row)
                found.append((sub_shape, _tile_form(collider, sub_shape)))
    return found
