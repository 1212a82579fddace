"""Seams: the edges that two pieces of one form share.

A segment that lies along a seam only touches each piece, yet it is inside the whole.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..forms.form import Form
from ..forms.visitor import Visitor
from ..geometry.convex import Convex
from ..geometry.ray import Ray
from ..geometry.scalars import Pair
from ..geometry.tolerances import EPSILON, INFINITY, PAD, SLOP
from .piece_pairs import LONE_PIECE

# The sine of an angle at which an edge still runs along a ray.
_ALONG: Final = 1e-3


@final
class _SeamSearch(Visitor):
    """Collects the stretches of a ray that have a piece close by on its left, and on its right."""

    def __init__(self, ray: Ray, or_pinch: bool) -> None:
        super().__init__(LONE_PIECE)
        self.ray = ray
        self.or_pinch = or_pinch
        self.on_left: list[Pair] = []
        self.on_right: list[Pair] = []
        self.on_line: list[Pair] = []

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        return self.ray.reaches_box(left - PAD, top - PAD, right + PAD, bottom + PAD)

    def take(self, piece: Convex) -> None:
        if piece.is_segment() and self.or_pinch:
            self._add_tip(piece, 0)
            self._add_tip(piece, 1)
        if piece.radius == 0.0:
            piece.list_corners()
            self._add_stretch(piece, -PAD, 0.0, self.on_left)
            self._add_stretch(piece, PAD, 0.0, self.on_right)
            self._add_stretch(piece, 0.0, SLOP * 0.5, self.on_line)

    def _add_tip(self, segment: Convex, tip: i64) -> None:
        """A segment that ends on the ray has no thickness, but may be one side of a joint."""
        ray = self.ray
        along, aside = ray.seen(segment.xs[tip], segment.ys[tip])
        side = ray.seen(segment.xs[1 - tip], segment.ys[1 - tip])[1]
        if abs(aside) <= SLOP and abs(side) > PAD and 0.0 < along < ray.length - SLOP:
            (self.on_left if side < 0.0 else self.on_right).append((along, along + PAD))
            self.on_line.append((along, along + PAD))

    def _add_stretch(self, piece: Convex, aside: float, grow: float, out: list[Pair]) -> None:
        ray = self.ray
        x, y = ray.x - ray.dy * aside, ray.y + ray.dx * aside
        start, end = 0.0, ray.length
        for edge in range(piece.count):
            beyond = piece.beyond_edge(edge, x, y) - grow
            rate = piece.normal_xs[edge] * ray.dx + piece.normal_ys[edge] * ray.dy
            if rate < 0.0:
                start = max(start, beyond / -rate)
            elif rate > 0.0:
                end = min(end, beyond / -rate)
            elif beyond > 0.0:
                return
        if end > start and (self.or_pinch or self._has_face_at(piece, (start + end) * 0.5)):
            out.append((start, end))

    def _has_face_at(self, piece: Convex, distance: float) -> bool:
        x, y = self.ray.at(distance)
        for edge in range(piece.count):
            rate = piece.normal_xs[edge] * self.ray.dx + piece.normal_ys[edge] * self.ray.dy
            if abs(rate) < _ALONG and piece.beyond_edge(edge, x, y) >= -PAD:
                return True
        return False


def enters_seam(ray: Ray, form: Form, x: float, y: float, skipped: i64, or_pinch: bool) -> float:
    """The distance at which a ray first has the form on both sides of it, or INFINITY.

    At a pinch, a side has only a corner. That stops what moves, but what lies there only touches.
    """
    search = _SeamSearch(ray, or_pinch)
    search.skipped_flags = skipped
    left, top, right, bottom = ray.box(ray.length)
    search.look_at(left, top, right, bottom)
    form.visit_at(search, x, y)
    on_left, on_right = sorted(search.on_left), sorted(search.on_right)
    i = j = 0
    while i < len(on_left) and j < len(on_right):
        start = max(on_left[i][0], on_right[j][0])
        end = min(on_left[i][1], on_right[j][1])
        # The tip of a segment in a narrow notch has both sides close by, and is still outside.
        middle = (start + end) * 0.5
        if end - start > EPSILON and any(low <= middle <= high for low, high in search.on_line):
            return start
        if on_left[i][1] < on_right[j][1]:
            i += 1
        else:
            j += 1
    return INFINITY


def segment_ray(segment: Convex, x: float, y: float) -> Ray:
    """A segment piece, shifted by (x, y), as a ray from one end to the other."""
    start_x, start_y = segment.xs[0], segment.ys[0]
    return Ray(x + start_x, y + start_y, segment.xs[1] - start_x, segment.ys[1] - start_y, 0.0)
