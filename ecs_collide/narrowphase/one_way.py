"""One-way pieces that join up into one platform.

A shape that is partly inside a one-way piece passes through it. Judged pair by pair, it would still
catch on the corner of the next tile, or hang by a piece of its own that is higher up. So a touch
does not count while any piece of the shape is inside any piece of the same platform.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..geometry.convex import ONE_WAY, Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, NOISE, PAD
from .cast_rules import JUST_OUTSIDE
from .piece_pairs import PlacedSearch
from .scratch import INNER_DIFFERENCE, INNER_FIXED_PIECE, INNER_MOVING_PIECE


@final
class OneWayTouch(PlacedSearch):
    """A shape at (x, y) that touches a one-way piece. As a search, it stops if the touch is void.

    It has buffers of its own, so that it can run inside a cast.
    """

    def __init__(
        self,
        x: float,
        y: float,
        touched: Convex,
        point: tuple[float, float],
        normal_x: float,
        normal_y: float,
    ) -> None:
        super().__init__(x, y)
        self.moving = INNER_MOVING_PIECE
        self.piece = INNER_FIXED_PIECE
        self.touched = touched
        self.point_x, self.point_y = point
        self.normal_x = normal_x
        self.normal_y = normal_y

    def take(self, piece: Convex) -> None:
        if piece.flags & ONE_WAY:
            minkowski_difference(INNER_DIFFERENCE, self.moving, piece)
            if self.is_voided_by(INNER_DIFFERENCE, self.moving, piece):
                self.stop()

    def is_voided_by(self, difference: Convex, moving: Convex, other: Convex) -> bool:
        """Whether `moving` is inside another one-way piece, which continues the touched one."""
        x, y = self.x, self.y
        if other.is_segment() and (
            moving.is_segment() or other.has_face(self.normal_x, self.normal_y)
        ):
            # A segment has no depth, and is left just as the next touch is made.
            x += self.normal_x * JUST_OUTSIDE
            y += self.normal_y * JUST_OUTSIDE
        if separation(difference, x, y)[0] >= -EPSILON:
            return False
        return self._shares_corner_with(other) or self._shares_top_with(other)

    def _shares_corner_with(self, other: Convex) -> bool:
        on_corner = not self.touched.has_face(self.normal_x, self.normal_y)
        return on_corner and separation(other, self.point_x, self.point_y)[0] <= PAD

    def _shares_top_with(self, other: Convex) -> bool:
        touched = self.touched
        touched.list_corners()
        other.list_corners()
        for edge in range(touched.count):
            x, y = touched.normal_xs[edge], touched.normal_ys[edge]
            if x * touched.up_x + y * touched.up_y > NOISE and self._is_in_line(touched, edge):
                for other_edge in range(other.count):
                    cos = other.normal_xs[other_edge] * x + other.normal_ys[other_edge] * y
                    if cos > 1.0 - NOISE and self._is_in_line(other, other_edge):
                        return True
        return False

    def _is_in_line(self, piece: Convex, edge: i64) -> bool:
        return abs(piece.beyond_edge(edge, self.point_x, self.point_y) - piece.radius) <= PAD
