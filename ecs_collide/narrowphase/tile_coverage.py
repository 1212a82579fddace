"""Which cells of a tile map another form covers, and by how much."""

from __future__ import annotations

from typing import Final, final

from ..forms.form import Form
from ..geometry.clipping import outline
from ..geometry.convex import Convex
from ..geometry.ray import Ray
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .piece_pairs import PathSearch, PlacedSearch

Cell = tuple[int, int]

# A segment has no area, so it is weighed as a strip this wide.
_HAIR: Final = 1e-3


@final
class Coverage(PlacedSearch):
    """Adds to `areas` what the mover shares with each cell, from pieces within a range of depth."""

    def __init__(self, x: float, y: float, least: float, areas: dict[Cell, float]) -> None:
        super().__init__(x, y)
        self.least = least
        self.most = INFINITY
        # If set, only pieces that have an edge with this normal count.
        self.face: tuple[float, float] | None = None
        self.areas = areas

    def meet(self, difference: Convex, fixed: Convex) -> None:
        depth = -separation(difference, self.x, self.y)[0]
        if self.least < depth <= self.most and (self.face is None or _has_face(fixed, self.face)):
            cell = (int(self.column), int(self.row))
            # The depth tells apart round shapes that reach in by less than a chord cuts off.
            area = _shared_area(self.mover, self.x, self.y, fixed) + depth * EPSILON
            self.areas[cell] = self.areas.get(cell, 0.0) + area


def _has_face(piece: Convex, normal: tuple[float, float]) -> bool:
    piece.list_corners()
    for edge in range(piece.count):
        if piece.normal_xs[edge] * normal[0] + piece.normal_ys[edge] * normal[1] > 1.0 - NOISE:
            return True
    return False


def _shared_area(mover: Convex, x: float, y: float, fixed: Convex) -> float:
    if mover.is_aabb and fixed.is_aabb and mover.radius == 0.0 and fixed.radius == 0.0:
        width = min(x + mover.right, fixed.right) - max(x + mover.left, fixed.left)
        height = min(y + mover.bottom, fixed.bottom) - max(y + mover.top, fixed.top)
        return max(width, 0.0) * max(height, 0.0)
    mover_loop = outline(mover, 0.0, 0.0, _HAIR if mover.is_segment() else mover.radius)
    fixed_loop = outline(fixed, -x, -y, _HAIR if fixed.is_segment() else fixed.radius)
    return mover_loop.inside(fixed_loop).moments()[0]


def cells_under(mover: Form, x: float, y: float, tiles: Form, least: float) -> list[Cell]:
    """The cells, of a map at the origin, that a mover overlaps, in reading order."""
    areas: dict[Cell, float] = {}
    Coverage(x, y, least, areas).run(mover, tiles, 0.0, 0.0)
    return [(column, row) for row, column in sorted([(row, column) for column, row in areas])]


def most_covered_first(areas: dict[Cell, float]) -> list[Cell]:
    """Ties, up to rounding, go in reading order."""
    ranked = sorted([(-round(area, 9), row, column) for (column, row), area in areas.items()])
    return [(column, row) for _, row, column in ranked]


@final
class _CellsNearPath(PathSearch):
    def __init__(self, path: Ray) -> None:
        super().__init__(path)
        self.cells: dict[Cell, None] = {}

    def take(self, piece: Convex) -> None:
        grow = piece.radius + PAD
        left, top = piece.left - grow, piece.top - grow
        if self.rank(left, top, piece.right + grow, piece.bottom + grow) < INFINITY:
            self.cells[(int(self.column), int(self.row))] = None


def cells_near_path(mover: Form, path: Ray, tiles: Form) -> list[Cell]:
    """The cells, of a map at the origin, that a mover might touch along a path."""
    search = _CellsNearPath(path)
    search.run(mover, tiles, 0.0, 0.0)
    return list(search.cells)
