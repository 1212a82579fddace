"""Questions about a form and one point."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Box, Disc, Form
from ..forms.visitor import Visitor
from ..geometry.clipping import ClipPolygon, outline
from ..geometry.convex import Convex
from ..geometry.scalars import length, snap_to_zero
from ..geometry.signed_distance import distance_to_box, piece_contains, separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .penetration import compute_contact
from .piece_pairs import LONE_PIECE


@mypyc_attr(acyclic=True)
class _PointSearch(Visitor):
    def __init__(self, x: float, y: float, max_distance: float, skipped_flags: i64) -> None:
        super().__init__(LONE_PIECE)
        self.x = x
        self.y = y
        self.skipped_flags = skipped_flags
        self.look_at(x - max_distance, y - max_distance, x + max_distance, y + max_distance)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Containment(_PointSearch):
    def take(self, piece: Convex) -> None:
        if piece_contains(piece, self.x, self.y):
            self.stop()


def contains_point(
    form: Form, at_x: float, at_y: float, x: float, y: float, skipped_flags: i64
) -> bool:
    """Whether the form, placed at (at_x, at_y), holds the point (x, y)."""
    if form.flags & skipped_flags:
        return False
    if isinstance(form, Box):
        return (
            at_x + form.left <= x < at_x + form.right and at_y + form.top <= y < at_y + form.bottom
        )
    search = _Containment(x, y, 0.0, skipped_flags)
    form.visit_at(search, at_x, at_y)
    return search.stopped()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class NearestPoint(_PointSearch):
    """The point of a form nearest to (x, y), if one is within `max_distance`."""

    def __init__(self, x: float, y: float, max_distance: float, skipped_flags: i64) -> None:
        super().__init__(x, y, max_distance, skipped_flags)
        self.limit = min(max_distance + PAD, self.limit)
        self.distance = INFINITY
        self.normal_x = self.normal_y = 0.0

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        return distance_to_box(self.x, self.y, left, top, right, bottom)

    def take(self, piece: Convex) -> None:
        gap, normal_x, normal_y = separation(piece, self.x, self.y)
        if gap < self.distance and gap <= self.limit:
            self.distance = self.limit = max(gap, 0.0)
            self.normal_x = normal_x
            self.normal_y = normal_y
            if gap <= 0.0:
                self.stop()

    def point(self) -> tuple[float, float]:
        return self.x - self.normal_x * self.distance, self.y - self.normal_y * self.distance


@final
class _Mass(_PointSearch):
    """The first moment, about its centre, of the part of a form that lies in a circle."""

    def __init__(self, x: float, y: float, radius: float, skipped_flags: i64) -> None:
        super().__init__(x, y, radius, skipped_flags)
        LONE_PIECE.set_box(0.0, 0.0, 0.0, 0.0, radius)
        self.circle: ClipPolygon = outline(LONE_PIECE, 0.0, 0.0, radius)
        self.moment_x = self.moment_y = 0.0

    def take(self, piece: Convex) -> None:
        shared = outline(piece, -self.x, -self.y, piece.radius).inside(self.circle)
        _, moment_x, moment_y = shared.moments()
        self.moment_x += moment_x
        self.moment_y += moment_y


def averaged_normal(
    form: Form, at_x: float, at_y: float, x: float, y: float, radius: float, skipped_flags: i64
) -> tuple[float, float]:
    """Away from the mass of the form within `radius` of (x, y), or else from its nearest point."""
    x -= at_x
    y -= at_y
    nearest = NearestPoint(x, y, INFINITY, skipped_flags)
    form.visit_at(nearest, 0.0, 0.0)
    if nearest.distance == INFINITY:
        return 0.0, 0.0
    # A lone curve has an exact normal, which chords would only blur.
    if nearest.distance < radius and not isinstance(form, Disc):
        mass = _Mass(x, y, radius, skipped_flags)
        form.visit_at(mass, 0.0, 0.0)
        size = length(mass.moment_x, mass.moment_y)
        if size > NOISE * radius * radius * radius:
            return snap_to_zero(-mass.moment_x / size), snap_to_zero(-mass.moment_y / size)
    if nearest.distance > 0.0:
        return nearest.normal_x, nearest.normal_y
    buried = compute_contact(Disc(0.0, 0.0, 4.0 * EPSILON, 0), x, y, form)
    return buried[0], buried[1]
