"""The one convex shape: a core of points, grown by a radius."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from .basis import Basis
from .scalars import Bounds, grown, length
from .tolerances import INFINITY, NOISE

# Flags of a piece, inherited from every form that it sits in.
SENSOR: Final = 1
ONE_WAY: Final = 2
IN_TILE: Final = 4
PIXEL: Final = 8
SEGMENT: Final = 16
# Only in a form's `any_flags`: some piece belongs to a part.
HAS_PARTS: Final = 32


@final
@mypyc_attr(acyclic=True)
class Convex:
    """A reusable buffer for one convex piece.

    Corners run clockwise on screen, and normal `i` points out of the edge from corner `i` to the
    next. A segment has two corners. An upright box or a lone point has `is_aabb`: its bounds say it
    all, and its corners are listed only on demand. So a circle is a point with a radius, and a
    capsule a segment with one.
    """

    def __init__(self) -> None:
        # The bounds of the core, without the radius.
        self.left = self.top = self.right = self.bottom = 0.0
        self.radius = 0.0
        self.is_aabb = True
        self.count: i64 = 0
        self.xs = vec[float]()
        self.ys = vec[float]()
        self.normal_xs = vec[float]()
        self.normal_ys = vec[float]()
        self.flags: i64 = 0
        # The side from which a ONE_WAY piece is solid.
        self.up_x = 0.0
        self.up_y = -1.0

    def set_box(self, left: float, top: float, right: float, bottom: float, radius: float) -> None:
        self.left, self.top, self.right, self.bottom = left, top, right, bottom
        self.radius, self.is_aabb, self.count = radius, True, 0

    def begin(self, radius: float) -> None:
        """Start on a list of corners."""
        self.set_box(INFINITY, INFINITY, -INFINITY, -INFINITY, radius)
        self.is_aabb = False

    def add(self, x: float, y: float, normal_x: float, normal_y: float) -> None:
        i = self.count
        if i == len(self.xs):
            self._grow()
        self.xs[i] = x
        self.ys[i] = y
        self.normal_xs[i] = normal_x
        self.normal_ys[i] = normal_y
        self.count = i + 1
        self.left, self.right = min(self.left, x), max(self.right, x)
        self.top, self.bottom = min(self.top, y), max(self.bottom, y)

    def _grow(self) -> None:
        self.xs = append(self.xs, 0.0)
        self.ys = append(self.ys, 0.0)
        self.normal_xs = append(self.normal_xs, 0.0)
        self.normal_ys = append(self.normal_ys, 0.0)

    def list_corners(self) -> None:
        if self.count == 0:
            while len(self.xs) < 4:
                self._grow()
            xs, ys, out_x, out_y = self.xs, self.ys, self.normal_xs, self.normal_ys
            xs[0], ys[0], out_x[0], out_y[0] = self.left, self.top, 0.0, -1.0
            xs[1], ys[1], out_x[1], out_y[1] = self.right, self.top, 1.0, 0.0
            xs[2], ys[2], out_x[2], out_y[2] = self.right, self.bottom, 0.0, 1.0
            xs[3], ys[3], out_x[3], out_y[3] = self.left, self.bottom, -1.0, 0.0
            self.count = 4

    def set_placed(self, source: Convex, basis: Basis, x: float, y: float) -> None:
        """Become `source`, transformed.

        Normals are turned rather than worked out again from the placed corners, which far from
        the origin would lose most of their digits.
        """
        source.list_corners()
        self.begin(source.radius * basis.scale)
        last = source.count - 1
        for step in range(source.count):
            corner = edge = step
            if basis.mirrors:
                corner = last - step
                edge = corner - 1 if corner > 0 else last
            corner_x, corner_y = basis.apply(source.xs[corner], source.ys[corner])
            normal_x, normal_y = basis.turn(source.normal_xs[edge], source.normal_ys[edge])
            self.add(x + corner_x, y + corner_y, normal_x, normal_y)

    def set_copy(self, source: Convex) -> None:
        self.set_shifted(source, 0.0, 0.0, source.radius)
        self.flags = source.flags
        self.up_x = source.up_x
        self.up_y = source.up_y

    def set_shifted(self, source: Convex, x: float, y: float, radius: float) -> None:
        self.set_box(source.left + x, source.top + y, source.right + x, source.bottom + y, radius)
        if source.is_aabb:
            return
        while len(self.xs) < source.count:
            self._grow()
        xs, ys, out_x, out_y = self.xs, self.ys, self.normal_xs, self.normal_ys
        for i in range(source.count):
            xs[i], ys[i] = source.xs[i] + x, source.ys[i] + y
            out_x[i], out_y[i] = source.normal_xs[i], source.normal_ys[i]
        self.is_aabb, self.count = False, source.count

    def bounds(self) -> Bounds:
        """With the radius."""
        return grown((self.left, self.top, self.right, self.bottom), self.radius)

    def after(self, corner: i64) -> i64:
        return corner + 1 if corner + 1 < self.count else 0

    def beyond_edge(self, edge: i64, x: float, y: float) -> float:
        """How far a point lies outside the line of one edge of the core."""
        x, y = x - self.xs[edge], y - self.ys[edge]
        return self.normal_xs[edge] * x + self.normal_ys[edge] * y

    def along_edge(self, edge: i64, x: float, y: float) -> float:
        """How far a point lies from the start of an edge, measured along it."""
        x, y = x - self.xs[edge], y - self.ys[edge]
        return self.normal_xs[edge] * y - self.normal_ys[edge] * x

    def edge_length(self, edge: i64) -> float:
        end = self.after(edge)
        return self.along_edge(edge, self.xs[end], self.ys[end])

    def support_distance(self, x: float, y: float, toward_x: float, toward_y: float) -> float:
        """The support function: how far the shape extends past a point in a unit direction."""
        if self.is_aabb:
            across = max((self.left - x) * toward_x, (self.right - x) * toward_x)
            down = max((self.top - y) * toward_y, (self.bottom - y) * toward_y)
            return across + down + self.radius
        farthest = -INFINITY
        for i in range(self.count):
            farthest = max(farthest, (self.xs[i] - x) * toward_x + (self.ys[i] - y) * toward_y)
        return farthest + self.radius

    def has_face(self, normal_x: float, normal_y: float) -> bool:
        """Whether an edge of the core has this normal."""
        self.list_corners()
        for edge in range(self.count):
            if self.normal_xs[edge] * normal_x + self.normal_ys[edge] * normal_y > 1.0 - NOISE:
                return True
        return False

    def is_point(self) -> bool:
        """Whether the core is a single point, as a circle's is."""
        return self.left == self.right and self.top == self.bottom

    def is_segment(self) -> bool:
        return self.count == 2 and self.radius == 0.0


def convex_through(corners: list[tuple[float, float]], radius: float) -> Convex:
    """The corners run clockwise. The last is listed first."""
    piece = Convex()
    piece.begin(radius)
    for i in range(len(corners)):
        x, y = corners[i - 1]
        next_x, next_y = corners[i]
        size = length(next_x - x, next_y - y)
        piece.add(x, y, (next_y - y) / size, (x - next_x) / size)
    return piece
