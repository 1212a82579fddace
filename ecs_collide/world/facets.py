"""Each sensor tile pairs on its own. So a body meets others as facets: those, and all the rest."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..geometry.coverage import Cell, cells_near_path
from ..geometry.forms import Form
from ..geometry.path import Path
from ..geometry.tiles import basis_of, tiles_of
from .body import Body

# The facet that is no sensor tile. The others are numbered by their cell.
WHOLE: Final = -1
_COLUMN_BITS: Final = 30


def cell_of(facet: i64) -> Cell:
    return facet & ((1 << _COLUMN_BITS) - 1), facet >> _COLUMN_BITS


def without_sensor_tiles(body: Body) -> Form:
    tiles = tiles_of(body.form) if body.has_sensor_tiles else None
    return body.form if tiles is None else tiles.plain_tiles().under(basis_of(body.form))


def facets_near(
    body: Body, other: Form, x: float, y: float, move_x: float, move_y: float
) -> list[tuple[i64, Form]]:
    """The facets that another form might meet as it moves on from (x, y), relative to the body."""
    facets: list[tuple[i64, Form]] = [(WHOLE, without_sensor_tiles(body))]
    tiles = tiles_of(body.form)
    if tiles is not None and body.has_sensor_tiles:
        basis = basis_of(body.form)
        path = Path(x, y, move_x, move_y, 0.0)
        for column, row in cells_near_path(other, path, tiles.sensor_tiles().under(basis)):
            facets.append((row << _COLUMN_BITS | column, tiles.sensor_in(column, row).under(basis)))
    return facets
