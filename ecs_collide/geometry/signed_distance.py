"""The signed distance from a convex piece to a point."""

from typing import Final

from mypy_extensions import i64

from .convex import Convex
from .scalars import length
from .tolerances import INFINITY, NOISE

# What rounding can add to a distance from an edge: near the origin, and for each pixel from it.
_ROUNDING: Final = 1e-12
_ROUNDING_PER_PIXEL: Final = 1e-15


def separation(shape: Convex, x: float, y: float) -> tuple[float, float, float]:
    """The gap from the outline to a point, negative inside, and the outward normal there."""
    if shape.is_aabb:
        return _from_box(shape, x, y)
    nearest_edge: i64 = 0
    gap = -INFINITY
    for edge in range(shape.count):
        beyond = shape.beyond_edge(edge, x, y)
        if beyond > gap:
            gap = beyond
            nearest_edge = edge
    normal_x = shape.normal_xs[nearest_edge]
    normal_y = shape.normal_ys[nearest_edge]
    # Edge lines alone cannot tell a point on a segment from one in line with it.
    inside = gap < -NOISE and shape.count > 2
    if not inside and not _faces_edge(shape, nearest_edge, x, y):
        distance, away_x, away_y = _from_outline(shape, x, y)
        if distance > NOISE:
            return distance - shape.radius, away_x, away_y
    return gap - shape.radius, normal_x, normal_y


def _from_box(box: Convex, x: float, y: float) -> tuple[float, float, float]:
    gap_x = max(box.left - x, x - box.right)
    gap_y = max(box.top - y, y - box.bottom)
    side_x = -1.0 if box.left - x >= x - box.right else 1.0
    side_y = -1.0 if box.top - y >= y - box.bottom else 1.0
    if gap_x > 0.0 and gap_y > 0.0:
        distance = length(gap_x, gap_y)
        return distance - box.radius, side_x * gap_x / distance, side_y * gap_y / distance
    if gap_x > gap_y:
        return gap_x - box.radius, side_x, 0.0
    return gap_y - box.radius, 0.0, side_y


def _faces_edge(shape: Convex, edge: i64, x: float, y: float) -> bool:
    return 0.0 <= shape.along_edge(edge, x, y) <= shape.edge_length(edge)


def _from_outline(shape: Convex, x: float, y: float) -> tuple[float, float, float]:
    """The distance and direction from the core's outline to a point that is not inside."""
    best, away_x, away_y = INFINITY, 0.0, -1.0
    for i in range(shape.count):
        from_corner_x, from_corner_y = x - shape.xs[i], y - shape.ys[i]
        distance = length(from_corner_x, from_corner_y)
        if distance == 0.0:
            return 0.0, away_x, away_y
        if distance < best:
            best, away_x, away_y = distance, from_corner_x / distance, from_corner_y / distance
        beyond = shape.beyond_edge(i, x, y)
        if -NOISE <= beyond <= best and _faces_edge(shape, i, x, y):
            best, away_x, away_y = max(beyond, 0.0), shape.normal_xs[i], shape.normal_ys[i]
    return best, away_x, away_y


def piece_contains(shape: Convex, x: float, y: float) -> bool:
    """Sharp shapes own their top and left edges, so a point on a seam is in just one piece."""
    if shape.radius > 0.0:
        return separation(shape, x, y)[0] < 0.0
    if shape.is_aabb:
        return shape.left <= x < shape.right and shape.top <= y < shape.bottom
    if shape.count == 2:
        return False
    # An owned edge also takes the rounding on its far side, or a slanted seam would leak.
    rounding = _ROUNDING + (abs(x) + abs(y)) * _ROUNDING_PER_PIXEL
    for edge in range(shape.count):
        normal_x = shape.normal_xs[edge]
        owned = normal_x < 0.0 or (normal_x == 0.0 and shape.normal_ys[edge] < 0.0)
        if shape.beyond_edge(edge, x, y) >= (rounding if owned else 0.0):
            return False
    return True


def distance_to_box(
    x: float, y: float, left: float, top: float, right: float, bottom: float
) -> float:
    return length(max(max(left - x, x - right), 0.0), max(max(top - y, y - bottom), 0.0))
