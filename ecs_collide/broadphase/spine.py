"""A bounding capsule, along which a long diagonal shape seeks: its box is mostly empty."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.convex import Convex
from ..geometry.ray import Ray
from ..geometry.tolerances import INFINITY, NOISE, PAD

# A box is worth replacing if both its sides are this long, and this many times the shape's width.
SHORTEST_SIDE: Final = 64.0
_SIDE_TO_WIDTH: Final = 4.0


@final
class Spine:
    """The shape lies within `radius` of `line`, which is relative to the proxy's place."""

    def __init__(self, line: Ray, radius: float) -> None:
        self.line: Final = line
        self.radius: Final = radius


def spine_of(piece: Convex) -> Spine | None:
    """Along the longest edge of a piece, if that bounds it much better than its box does."""
    if piece.is_aabb:
        return None
    edge: i64 = 0
    for other in range(piece.count):
        if piece.edge_length(other) > piece.edge_length(edge):
            edge = other
    first, last, depth = INFINITY, -INFINITY, 0.0
    for corner in range(piece.count):
        x, y = piece.xs[corner], piece.ys[corner]
        along = piece.along_edge(edge, x, y)
        first, last = min(first, along), max(last, along)
        depth = max(depth, -piece.beyond_edge(edge, x, y))
    radius = depth * 0.5 + piece.radius + PAD + (last - first) * NOISE
    if 2.0 * radius * _SIDE_TO_WIDTH > min(piece.right - piece.left, piece.bottom - piece.top):
        return None
    normal_x, normal_y = piece.normal_xs[edge], piece.normal_ys[edge]
    x = piece.xs[edge] - normal_x * depth * 0.5 - normal_y * first
    y = piece.ys[edge] - normal_y * depth * 0.5 + normal_x * first
    size = last - first
    return Spine(Ray(x, y, -normal_y * size, normal_x * size, 0.0), radius)
