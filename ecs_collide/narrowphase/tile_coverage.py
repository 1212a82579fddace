"""Which cells of a tile map another form covers, and by how much."""

from __future__ import annotations

from typing import Final, final

from ..forms.form import Form
from ..geometry.clipping import outline
from ..geometry.convex import Convex
from ..geometry.ray import Ray
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, PAD
from .piece_pairs import PlacedSearch, RaySearch

Cell = tuple[int, int]

# A segment has no area, so it is weighed as a strip this wide.
_HAIR: Final = 1e-3


@final
class Coverage(PlacedSearch):
    """Adds to `areas` what the moving form shares with each cell, within a range of depth."""

    def __init__(self, x: float, y: float, min_depth: float, areas: dict[Cell, float]) -> None:
        super().__init__(x, y)
        self.min_depth = min_depth
        self.max_depth = INFINITY
        # If set, only pieces that have an edge with this normal count.
        self.face: tuple[float, float] | None = None
        self.areas = areas

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        depth = -separation(difference, self.x, self.y)[0]
        face = self.face
        if self.min_depth < depth <= self.max_depth and (
            face is None or fixed.has_face(face[0], face[1])
        ):
            cell = (int(self.column), int(self.row))
            # The depth tells apart round shapes that reach in by less than a chord cuts off.
            area = _shared_area(self.moving, self.x, self.y, fixed) + depth * EPSILON
            self.areas[cell] = self.areas.get(cell, 0.0) + area


def _shared_area(moving: Convex, x: float, y: float, fixed: Convex) -> float:
    if moving.is_aabb and fixed.is_aabb and moving.radius == 0.0 and fixed.radius == 0.0:
        width = min(x + moving.right, fixed.right) - max(x + moving.left, fixed.left)
        height = min(y + moving.bottom, fixed.bottom) - max(y + moving.top, fixed.top)
        return max(width, 0.0) * max(height, 0.0)
    moving_polygon = outline(moving, 0.0, 0.0, _HAIR if moving.is_segment() else moving.radius)
    fixed_polygon = outline(fixed, -x, -y, _HAIR if fixed.is_segment() else fixed.radius)
    return moving_polygon.inside(fixed_polygon).moments()[0]


def cells_under(moving: Form, x: float, y: float, tiles: Form, min_depth: float) -> list[Cell]:
    """The cells, of a map at the origin, that a form overlaps, in reading order."""
    areas: dict[Cell, float] = {}
    Coverage(x, y, min_depth, areas).search(moving, tiles, 0.0, 0.0)
    return [(column, row) for row, column in sorted([(row, column) for column, row in areas])]


def most_covered_first(areas: dict[Cell, float]) -> list[Cell]:
    """Ties, up to rounding, go in reading order."""
    ranked = sorted([(-round(area, 9), row, column) for (column, row), area in areas.items()])
    return [(column, row) for _, row, column in ranked]


@final
class _CellsNearRay(RaySearch):
    def __init__(self, ray: Ray) -> None:
        super().__init__(ray)
        self.cells: dict[Cell, None] = {}

    def take(self, piece: Convex) -> None:
        grow = piece.radius + PAD
        left, top = piece.left - grow, piece.top - grow
        if self.rank(left, top, piece.right + grow, piece.bottom + grow) < INFINITY:
            self.cells[(int(self.column), int(self.row))] = None


def cells_near_ray(moving: Form, ray: Ray, tiles: Form) -> list[Cell]:
    """The cells, of a map at the origin, that a form might touch along a ray."""
    search = _CellsNearRay(ray)
    search.search(moving, tiles, 0.0, 0.0)
    return list(search.cells)
