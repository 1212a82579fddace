"""Choosing a normal where corner meets corner, by the normal cones of all the pieces there.

One piece alone may name an edge that its neighbour hides: a ghost collision.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.convex import Convex
from ..geometry.scalars import Pair
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .piece_pairs import PlacedSearch

# The first and last outward normal at a point of an outline, clockwise. On a face they are equal.
Cone = tuple[float, float, float, float]

_MOST_CONES: Final = 32
# The slope of a step that goes along a face and only just leaves it.
_LIFT: Final = 1e-4


def cone_at(shape: Convex, x: float, y: float) -> Cone:
    """The normals at a point on the outline."""
    _, normal_x, normal_y = separation(shape, x, y)
    if shape.radius > 0.0:
        return normal_x, normal_y, normal_x, normal_y
    shape.list_corners()
    first: i64 = -1
    last: i64 = -1
    before = shape.count - 1
    for edge in range(shape.count):
        if _is_on(shape, edge, x, y):
            if not _is_on(shape, before, x, y):
                first = edge
            if not _is_on(shape, shape.after(edge), x, y):
                last = edge
        before = edge
    if first < 0 or last < 0:
        return normal_x, normal_y, normal_x, normal_y
    xs, ys = shape.normal_xs, shape.normal_ys
    return xs[first], ys[first], xs[last], ys[last]


def _is_on(shape: Convex, edge: i64, x: float, y: float) -> bool:
    return shape.beyond_edge(edge, x, y) >= -PAD


def is_corner(shape: Convex, x: float, y: float) -> bool:
    """Whether a point on the outline has more than one normal."""
    if shape.radius > 0.0:
        return False
    if shape.is_aabb:
        on_side = x <= shape.left + PAD or x >= shape.right - PAD
        return on_side and (y <= shape.top + PAD or y >= shape.bottom - PAD)
    cone = cone_at(shape, x, y)
    return cone[0] != cone[2] or cone[1] != cone[3]


def _agreement(cone: Cone, x: float, y: float) -> float:
    """1 for a direction in the cone; else the cosine to its nearer side."""
    first_x, first_y, last_x, last_y = cone
    opens = first_x * last_y - first_y * last_x > 0.0
    if opens and first_x * y - first_y * x >= 0.0 and x * last_y - y * last_x >= 0.0:
        return 1.0
    return max(first_x * x + first_y * y, last_x * x + last_y * y)


@final
class Cones:
    """The normals of all the pieces that touch at one position."""

    def __init__(self) -> None:
        self.cones: list[Cone] = []
        self.buried = False

    def add_if_touching(self, shape: Convex, x: float, y: float) -> None:
        gap = separation(shape, x, y)[0]
        if gap < -EPSILON:
            self.buried = True
        elif gap <= EPSILON and len(self.cones) < _MOST_CONES:
            cone = cone_at(shape, x, y)
            if cone not in self.cones:
                self.cones.append(cone)

    def agreement(self, x: float, y: float) -> float:
        """Positive if a step in this direction leaves every piece."""
        least = 1.0
        for cone in self.cones:
            least = min(least, _agreement(cone, x, y))
        return least

    def exposed_normals(self, motion_x: float, motion_y: float, among: Cones) -> list[Pair]:
        """Those that oppose a motion, of the faces that no piece of `among` covers."""
        normals: list[Pair] = []
        for cone in self.cones:
            # The first face runs anticlockwise from the point, and the last one clockwise.
            for x, y, turn in ((cone[0], cone[1], -1.0), (cone[2], cone[3], 1.0)):
                opposes = x * motion_x + y * motion_y < -NOISE and not among.buried
                if opposes and among.agreement(x * _LIFT - y * turn, y * _LIFT + x * turn) > 0.0:
                    normals.append((x, y))
        return normals

    def best_normal(
        self, motion_x: float, motion_y: float, preferred_x: float, preferred_y: float
    ) -> tuple[float, float]:
        """Of the normals that oppose a motion, the one that suits all pieces best.

        A tie goes to the one nearest the preferred direction. With no motion, any normal will do.
        """
        best_x, best_y = -motion_x, -motion_y
        best_score = -INFINITY
        still = motion_x == 0.0 and motion_y == 0.0
        for cone in self.cones:
            for x, y in ((cone[0], cone[1]), (cone[2], cone[3])):
                if still or x * motion_x + y * motion_y < -NOISE:
                    score = self.agreement(x, y) + EPSILON * (x * preferred_x + y * preferred_y)
                    if score > best_score:
                        best_score, best_x, best_y = score, x, y
        return best_x, best_y


def choose_face(normals: list[Pair], motion_x: float, motion_y: float, head_on: bool) -> Pair:
    """Of several faces at one point, the one that is met most glancingly, or else most head-on.

    A beam that is reflected in a corner needs both faces in turn, so a ray that arrives takes the
    one order and a ray that starts there the other. Reflection changes neither score, so even
    between two tiles that share only a corner, the beam goes back the way that it came.
    """
    best = normals[0]
    best_score = -INFINITY
    for x, y in normals:
        # The second term settles the tie of a beam at 45 degrees.
        score = x * motion_x + y * motion_y + EPSILON * abs(2.0 * x + y)
        if head_on:
            score = -score
        if score > best_score:
            best, best_score = (x, y), score
    return best


@final
class ConeSearch(PlacedSearch):
    """Collects the cones of the pieces that touch the moving form."""

    def __init__(self, x: float, y: float) -> None:
        super().__init__(x, y)
        self.cones = Cones()

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        self.cones.add_if_touching(difference, self.x, self.y)
