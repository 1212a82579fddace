"""Whether two forms overlap, and which of their pieces overlap most."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Box, Disc, Form
from ..forms.pixels import Pixels, pixels_overlap
from ..geometry.convex import SEGMENT, Convex
from ..geometry.scalars import Bounds
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .internal_edges import enters_seam, segment_ray
from .piece_pairs import KEPT, PlacedSearch


def least_depth(touching: bool) -> float:
    """The depth that two shapes must exceed to count as a hit."""
    return -EPSILON if touching else EPSILON


def overlap(a: Form, x: float, y: float, b: Form, depth: float) -> bool:
    """Whether `a`, at (x, y) from `b`, is more than `depth` deep in it."""
    if isinstance(a, (Box, Disc)) and isinstance(b, (Box, Disc)):
        return cores_within(_core(a), x, y, _core(b), _radius(a) + _radius(b) - depth)
    if isinstance(a, Pixels) and isinstance(b, Pixels):
        return pixels_overlap(a, x, y, b, depth)
    if should_be_first(b, a):
        a, b, x, y = b, a, -x, -y
    return DeepestPair(x, y, depth, 0, 0).among(a, b)


def overlap_except(a: Form, x: float, y: float, b: Form, depth: float, skipped_flags: i64) -> bool:
    """As `overlap`, without the pieces of `b` that have any of these flags."""
    if not b.any_flags() & skipped_flags:
        return overlap(a, x, y, b, depth)
    return DeepestPair(x, y, depth, skipped_flags, 0).among(a, b)


def should_be_first(a: Form, b: Form) -> bool:
    """Whether a search should have `a` as its moving form rather than `b`.

    One piece is cheaper to move than many, and only moving segments are checked against seams.
    """
    if b.is_convex():
        return False
    return a.is_convex() or (a.any_flags() & ~b.any_flags() & SEGMENT) != 0


def _core(form: Form) -> Bounds:
    """A box or a circle is an upright box grown by a radius."""
    if isinstance(form, Disc):
        return form.x, form.y, form.x, form.y
    return form.left, form.top, form.right, form.bottom


def _radius(form: Form) -> float:
    return form.radius if isinstance(form, Disc) else 0.0


def cores_within(a: Bounds, x: float, y: float, b: Bounds, distance: float) -> bool:
    """Whether box `a`, at (x, y) from box `b`, is less than `distance` from it."""
    a_left, a_top, a_right, a_bottom = a
    b_left, b_top, b_right, b_bottom = b
    gap_x = max(x + (a_left - b_right), (b_left - a_right) - x)
    gap_y = max(y + (a_top - b_bottom), (b_top - a_bottom) - y)
    if distance <= 0.0:
        return max(gap_x, gap_y) < distance
    # The same as max(gap, 0), which the C compiler would turn into a branch.
    gap_x = (gap_x + abs(gap_x)) * 0.5
    gap_y = (gap_y + abs(gap_y)) * 0.5
    return gap_x * gap_x + gap_y * gap_y < distance * distance


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class DeepestPair(PlacedSearch):
    """Looks for pairs that are more than `min_depth` deep, with the fixed form at the origin."""

    def __init__(
        self, x: float, y: float, min_depth: float, skipped_flags: i64, skipped_moving_flags: i64
    ) -> None:
        super().__init__(x, y)
        self.min_depth = min_depth
        self.skipped_flags, self.skipped_moving_flags = skipped_flags, skipped_moving_flags
        # With more than one wanted, it compares so many, and the deepest is KEPT.
        self.wanted: i64 = 1
        # For a mover, a segment is also in where it is pinched between two corners.
        self.or_pinch = False
        self.found: i64 = 0
        self.depth = -INFINITY
        self.fixed: Form | None = None
        self.segment_touches: i64 = 0

    def among(self, moving: Form, fixed: Form) -> bool:
        self.fixed = fixed
        self.search(moving, fixed, 0.0, 0.0)
        return self.found > 0

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        depth = -separation(difference, self.x, self.y)[0]
        if depth > self.min_depth:
            if depth > self.depth + NOISE:
                self.depth = depth
                self._keep(difference, fixed, 0.0)
            self._count()
        elif self.found == 0 and depth >= -EPSILON and self.moving.is_segment():
            self.segment_touches += 1
            # Should this turn out to be a seam, the piece must count as being in the way.
            self._keep(difference, fixed, PAD)

    def finish_moving_piece(self) -> None:
        if self.segment_touches > 1 and self.found == 0 and self.fixed is not None:
            ray = segment_ray(self.moving, self.x, self.y)
            if enters_seam(ray, self.fixed, 0.0, 0.0, self.skipped_flags, self.or_pinch) < INFINITY:
                self.depth = PAD
                self._count()
        self.segment_touches = 0

    def _keep(self, difference: Convex, fixed: Convex, grow: float) -> None:
        if self.wanted > 1:
            KEPT.set(self.moving, fixed, difference)
            KEPT.difference.radius += grow

    def _count(self) -> None:
        self.found += 1
        if self.found >= self.wanted:
            self.stop()
