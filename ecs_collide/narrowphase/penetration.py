"""Penetration: the normal, depth and point of two forms that overlap or touch."""

from __future__ import annotations

from typing import Final

from ..forms.form import Form
from ..geometry.clipping import shared_point
from ..geometry.convex import PIXEL
from ..geometry.scalars import length, without_negative_zero
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, PAD, SLOP
from .depenetration import Depenetration
from .normal_cones import ConeSearch
from .overlap import DeepestPair, should_be_first
from .piece_pairs import KEPT

_PAIRS_TO_COMPARE: Final = 256


def compute_contact(
    a: Form, x: float, y: float, b: Form
) -> tuple[float, float, float, float, float]:
    """Normal x and y, depth, and point x and y, for `a` at (x, y) from `b`."""
    if should_be_first(b, a) or _is_mask_in(b, a):
        normal_x, normal_y, depth, point_x, point_y = compute_contact(b, -x, -y, a)
        normal_x, normal_y = without_negative_zero(-normal_x), without_negative_zero(-normal_y)
        return normal_x, normal_y, depth, point_x + x, point_y + y

    search = DeepestPair(x, y, -PAD, 0, 0)
    search.wanted = _PAIRS_TO_COMPARE
    if not search.among(a, b):
        # Only a hit that is read after its map or mask has been rewritten gets here.
        return 0.0, -1.0, 0.0, x, y
    gap, normal_x, normal_y = separation(KEPT.difference, x, y)
    point_x, point_y = shared_point(KEPT.moving, x, y, KEPT.fixed, gap, normal_x, normal_y)
    depth = max(0.0, -gap)
    if not (a.is_convex() and b.is_convex()):
        normal_x, normal_y, depth = _push_out_of_all(a, x, y, b, depth)
    return without_negative_zero(normal_x), without_negative_zero(normal_y), depth, point_x, point_y


def _is_mask_in(a: Form, b: Form) -> bool:
    """Whether `a` is a mask in something larger. Only the moving side's pixels get inner boxes."""
    if not a.flags & PIXEL or b.is_convex() or should_be_first(b, a):
        return False
    return a.half_perimeter() < b.half_perimeter()


def _push_out_of_all(
    a: Form, x: float, y: float, b: Form, deepest: float
) -> tuple[float, float, float]:
    # A real overlap is pushed well clear of EPSILON, so that rounding cannot leave it over.
    push = Depenetration(a, x, y, b, SLOP if deepest > EPSILON else EPSILON, 0).shortest(INFINITY)
    assert push is not None
    depth = length(push[0], push[1])
    if depth > 0.0:
        return push[0] / depth, push[1] / depth, depth
    touching = ConeSearch(x, y)
    touching.search(a, b, 0.0, 0.0)
    normal_x, normal_y = touching.cones.best_normal(0.0, 0.0, 0.0, -1.0)
    if normal_x == 0.0 and normal_y == 0.0:
        normal_y = -1.0
    return normal_x, normal_y, deepest
