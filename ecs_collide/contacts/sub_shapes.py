"""Each sensor tile pairs on its own. So a body meets others as facets: those, and all the rest."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..forms.form import Form
from ..forms.tiles import basis_of, tiles_of
from ..geometry.ray import Ray
from ..narrowphase.tile_coverage import Cell, cells_near_ray

# The facet that is no sensor tile. The others are numbered by their cell.
NO_SUB_SHAPE: Final = -1
_COLUMN_BITS: Final = 30


def cell_of(facet: i64) -> Cell:
    return facet & ((1 << _COLUMN_BITS) - 1), facet >> _COLUMN_BITS


def without_sensor_tiles(collider: Collider) -> Form:
    tiles = tiles_of(collider.form) if collider.has_sensor_tiles else None
    return (
        collider.form if tiles is None else tiles.plain_tiles().transformed(basis_of(collider.form))
    )


def facets_near(
    collider: Collider, other: Form, x: float, y: float, move_x: float, move_y: float
) -> list[tuple[i64, Form]]:
    """The facets that another form might meet as it moves on from (x, y), relative to the body."""
    facets: list[tuple[i64, Form]] = [(NO_SUB_SHAPE, without_sensor_tiles(collider))]
    tiles = tiles_of(collider.form)
    if tiles is not None and collider.has_sensor_tiles:
        basis = basis_of(collider.form)
        path = Ray(x, y, move_x, move_y, 0.0)
        for column, row in cells_near_ray(other, path, tiles.sensor_tiles().transformed(basis)):
            facets.append(
                (row << _COLUMN_BITS | column, tiles.sensor_in(column, row).transformed(basis))
            )
    return facets
