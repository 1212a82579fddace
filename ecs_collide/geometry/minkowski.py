"""The Minkowski difference, which turns every question about two shapes into one about a point."""

from typing import Final

from mypy_extensions import i64

from .convex import Convex
from .tolerances import INFINITY

# Pseudo-angles wrap at a direction that no level is likely to use, so that two edges that are
# parallel up to rounding never land on opposite ends of the order.
_WRAP: Final = -0.876543
# Edges whose pseudo-angles differ by less than this are merged into one.
_PARALLEL: Final = 1e-13


def minkowski_difference(out: Convex, moving: Convex, fixed: Convex) -> None:
    """Make `out` the set of shifts of `moving` at which it meets `fixed`."""
    radius = moving.radius + fixed.radius
    if moving.is_aabb and fixed.is_aabb:
        left, top = fixed.left - moving.right, fixed.top - moving.bottom
        out.set_box(left, top, fixed.right - moving.left, fixed.bottom - moving.top, radius)
    elif moving.is_point():
        out.set_shifted(fixed, -moving.left, -moving.top, radius)
    else:
        _merge_edges(out, moving, fixed, radius)


def _merge_edges(out: Convex, moving: Convex, fixed: Convex, radius: float) -> None:
    """Merge both lists of edges by angle (de Berg et al., Computational Geometry, chapter 13)."""
    moving.list_corners()
    fixed.list_corners()
    out.begin(radius)
    m = _first_edge(moving, -1.0)
    f = _first_edge(fixed, 1.0)
    moving_remaining = moving.count
    fixed_remaining = fixed.count
    while moving_remaining > 0 or fixed_remaining > 0:
        moving_angle = _pseudo_angle(moving, m, -1.0) if moving_remaining > 0 else INFINITY
        fixed_angle = _pseudo_angle(fixed, f, 1.0) if fixed_remaining > 0 else INFINITY
        x = fixed.xs[f] - moving.xs[m]
        y = fixed.ys[f] - moving.ys[m]
        takes_fixed = fixed_remaining > 0 and not fixed_angle > moving_angle + _PARALLEL
        takes_moving = moving_remaining > 0 and not moving_angle > fixed_angle + _PARALLEL
        if takes_fixed:
            out.add(x, y, fixed.normal_xs[f], fixed.normal_ys[f])
            f = fixed.after(f)
            fixed_remaining -= 1
        else:
            out.add(x, y, -moving.normal_xs[m], -moving.normal_ys[m])
        if takes_moving:
            m = moving.after(m)
            moving_remaining -= 1


def _pseudo_angle(shape: Convex, edge: i64, sign: float) -> float:
    """A number that grows with the angle of an edge's normal, without trigonometry."""
    x = sign * shape.normal_xs[edge]
    y = sign * shape.normal_ys[edge]
    slant = y / (abs(x) + abs(y))
    angle = slant if x >= 0.0 else 2.0 - slant
    return angle + 4.0 if angle < _WRAP else angle


def _first_edge(shape: Convex, sign: float) -> i64:
    """The edge at which pseudo-angles wrap round."""
    first: i64 = 0
    largest_drop = -INFINITY
    previous = _pseudo_angle(shape, shape.count - 1, sign)
    for edge in range(shape.count):
        angle = _pseudo_angle(shape, edge, sign)
        if previous - angle > largest_drop:
            largest_drop = previous - angle
            first = edge
        previous = angle
    return first
