"""Whether two forms overlap, and which of their pieces overlap most."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from .convex import SEGMENT, Convex
from .distance import distance_to_box, separation
from .forms import Box, Disc, Form
from .pairs import PlacedSearch
from .pixels import Pixels, pixels_overlap
from .scalars import length
from .seams import enters_seam, segment_path
from .tolerances import EPSILON, INFINITY, NOISE, PAD


def least_depth(touching: bool) -> float:
    """The depth that two shapes must exceed to count as a hit."""
    return -EPSILON if touching else EPSILON


def overlap(a: Form, x: float, y: float, b: Form, depth: float) -> bool:
    """Whether `a`, at (x, y) from `b`, is more than `depth` deep in it."""
    if isinstance(a, Disc):
        if isinstance(b, Disc):
            return a.radius + b.radius - length(x + a.x - b.x, y + a.y - b.y) > depth
        if isinstance(b, Box):
            return _disc_in_box(a, x, y, b) > depth
    elif isinstance(a, Box):
        if isinstance(b, Disc):
            return _disc_in_box(b, -x, -y, a) > depth
        # Boxes that do not quite touch are apart by a diagonal, which the general test measures.
        if isinstance(b, Box) and depth > 0.0:
            return (
                min(b.right - a.left - x, x + a.right - b.left) > depth
                and min(b.bottom - a.top - y, y + a.bottom - b.top) > depth
            )
    elif isinstance(a, Pixels) and isinstance(b, Pixels):
        return pixels_overlap(a, x, y, b, depth)
    if leads(b, a):
        a, b, x, y = b, a, -x, -y
    search = DeepestPair(x, y, depth, 1)
    search.among(a, b, 0.0, 0.0)
    return search.found > 0


def overlap_except(a: Form, x: float, y: float, b: Form, depth: float, skipped_flags: i64) -> bool:
    """As `overlap`, without the pieces of `b` that have any of these flags."""
    if not b.any_flags() & skipped_flags:
        return overlap(a, x, y, b, depth)
    search = DeepestPair(x, y, depth, 1)
    search.skipped_flags = skipped_flags
    search.among(a, b, 0.0, 0.0)
    return search.found > 0


def leads(a: Form, b: Form) -> bool:
    """Whether a search should have `a` as its mover rather than `b`.

    One piece is cheaper to move than many, and only a mover's segments are checked against seams.
    """
    if b.is_convex():
        return False
    return a.is_convex() or (a.any_flags() & ~b.any_flags() & SEGMENT) != 0


def _disc_in_box(disc: Disc, x: float, y: float, box: Box) -> float:
    x += disc.x
    y += disc.y
    inside = min(min(x - box.left, box.right - x), min(y - box.top, box.bottom - y))
    if inside > 0.0:
        return disc.radius + inside
    return disc.radius - distance_to_box(x, y, box.left, box.top, box.right, box.bottom)


# The pair that the latest DeepestPair found.
DEEPEST_MOVER: Final = Convex()
DEEPEST_FIXED: Final = Convex()
DEEPEST_DIFFERENCE: Final = Convex()


@final
class DeepestPair(PlacedSearch):
    """Finds the deepest of the first `enough` pairs that are more than `least` deep."""

    def __init__(self, x: float, y: float, least: float, enough: i64) -> None:
        super().__init__(x, y)
        self.least = least
        self.enough = enough
        self.found: i64 = 0
        self.depth = -INFINITY
        self.fixed: Form | None = None
        self.fixed_x = self.fixed_y = 0.0
        self.segment_touches: i64 = 0

    def among(self, mover: Form, fixed: Form, x: float, y: float) -> None:
        self.fixed = fixed
        self.fixed_x = x
        self.fixed_y = y
        self.run(mover, fixed, x, y)

    def meet(self, difference: Convex, fixed: Convex) -> None:
        depth = -separation(difference, self.x, self.y)[0]
        if depth > self.least:
            if depth > self.depth + NOISE:
                self.depth = depth
                self._keep(difference, fixed)
            self._count()
        elif self.found == 0 and depth >= -EPSILON and self.mover.is_segment():
            self.segment_touches += 1
            self._keep(difference, fixed)
            # Should this turn out to be a seam, the piece must count as being in the way.
            DEEPEST_DIFFERENCE.radius += PAD

    def finish_mover_piece(self) -> None:
        fixed = self.fixed
        if self.segment_touches > 1 and self.found == 0 and fixed is not None:
            path = segment_path(self.mover, self.x, self.y)
            if enters_seam(path, fixed, self.fixed_x, self.fixed_y, self.skipped_flags) < INFINITY:
                self.depth = PAD
                self._count()
        self.segment_touches = 0

    def _keep(self, difference: Convex, fixed: Convex) -> None:
        DEEPEST_MOVER.set_copy(self.mover)
        DEEPEST_FIXED.set_copy(fixed)
        DEEPEST_DIFFERENCE.set_copy(difference)

    def _count(self) -> None:
        self.found += 1
        if self.found >= self.enough:
            self.stop()
