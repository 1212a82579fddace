"""The Minkowski difference, which turns every question about two shapes into one about a point."""

from typing import Final

from mypy_extensions import i64

from .convex import Convex
from .tolerances import INFINITY

# Bearings wrap at a direction that no level is likely to use, so that two edges that are parallel
# up to rounding never land on opposite ends of the order.
_WRAP: Final = -0.876543
_PARALLEL: Final = 1e-13


def minkowski_difference(out: Convex, mover: Convex, fixed: Convex) -> None:
    """Make `out` the set of shifts of `mover` at which it meets `fixed`."""
    radius = mover.radius + fixed.radius
    if mover.is_aabb and fixed.is_aabb:
        out.set_box(
            fixed.left - mover.right,
            fixed.top - mover.bottom,
            fixed.right - mover.left,
            fixed.bottom - mover.top,
            radius,
        )
    elif mover.is_point():
        out.set_shifted(fixed, -mover.left, -mover.top, radius)
    else:
        _merge_edges(out, mover, fixed, radius)


def _merge_edges(out: Convex, mover: Convex, fixed: Convex, radius: float) -> None:
    """Walk round both outlines at once, always taking the edge whose normal comes next."""
    mover.list_corners()
    fixed.list_corners()
    out.begin(radius)
    m = _first_edge(mover, -1.0)
    f = _first_edge(fixed, 1.0)
    mover_left = mover.count
    fixed_left = fixed.count
    while mover_left > 0 or fixed_left > 0:
        mover_bearing = _pseudo_angle(mover, m, -1.0) if mover_left > 0 else INFINITY
        fixed_bearing = _pseudo_angle(fixed, f, 1.0) if fixed_left > 0 else INFINITY
        x = fixed.xs[f] - mover.xs[m]
        y = fixed.ys[f] - mover.ys[m]
        takes_fixed = fixed_left > 0 and not fixed_bearing > mover_bearing + _PARALLEL
        takes_mover = mover_left > 0 and not mover_bearing > fixed_bearing + _PARALLEL
        if takes_fixed:
            out.add(x, y, fixed.normal_xs[f], fixed.normal_ys[f])
            f = fixed.after(f)
            fixed_left -= 1
        else:
            out.add(x, y, -mover.normal_xs[m], -mover.normal_ys[m])
        if takes_mover:
            m = mover.after(m)
            mover_left -= 1


def _pseudo_angle(shape: Convex, edge: i64, sign: float) -> float:
    """A number that grows with the angle of an edge's normal, without trigonometry."""
    x = sign * shape.normal_xs[edge]
    y = sign * shape.normal_ys[edge]
    slant = y / (abs(x) + abs(y))
    bearing = slant if x >= 0.0 else 2.0 - slant
    return bearing + 4.0 if bearing < _WRAP else bearing


def _first_edge(shape: Convex, sign: float) -> i64:
    """The edge at which bearings wrap round."""
    first: i64 = 0
    largest_drop = -INFINITY
    previous = _pseudo_angle(shape, shape.count - 1, sign)
    for edge in range(shape.count):
        bearing = _pseudo_angle(shape, edge, sign)
        if previous - bearing > largest_drop:
            largest_drop = previous - bearing
            first = edge
        previous = bearing
    return first
