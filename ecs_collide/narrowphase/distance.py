"""The distance between two forms."""

from __future__ import annotations

from typing import final

from ..forms.form import Form
from ..geometry.convex import Convex
from ..geometry.signed_distance import distance_to_box, separation
from ..geometry.tolerances import HORIZON, INFINITY
from .overlap import should_be_first
from .piece_pairs import PairSearch


@final
class _SmallestGap(PairSearch):
    """Branch and bound on the distance from a position to each pair's Minkowski difference."""

    def __init__(self, x: float, y: float) -> None:
        super().__init__()
        self.x = x
        self.y = y
        self.positions = (-HORIZON, -HORIZON, HORIZON, HORIZON)
        self.gap = INFINITY

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        moving = self.moving
        left, top = left - moving.right, top - moving.bottom
        right, bottom = right - moving.left, bottom - moving.top
        return distance_to_box(self.x, self.y, left, top, right, bottom) - moving.radius

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        self.gap = self.limit = min(self.gap, max(separation(difference, self.x, self.y)[0], 0.0))


def gap_between(a: Form, x: float, y: float, b: Form) -> float:
    """For `a` at (x, y) from `b`. INFINITY if either has no pieces."""
    if should_be_first(b, a):
        return gap_between(b, -x, -y, a)
    search = _SmallestGap(x, y)
    search.search(a, b, 0.0, 0.0)
    return search.gap
