"""Small numeric helpers that stay unboxed when compiled."""

import math
from typing import Final

from mypy_extensions import i64

from .tolerances import HORIZON, INFINITY, NOISE

# An x and a y.
Pair = tuple[float, float]
# Left, top, right, bottom.
Bounds = tuple[float, float, float, float]

# 2**600. Scaling by a power of two is exact.
_RESCALE: Final = 4.149515568880993e180


def length(x: float, y: float) -> float:
    """The length of a vector, even one whose square would overflow or underflow."""
    squared = x * x + y * y
    if 1e-200 < squared < 1e200:
        return math.sqrt(squared)
    if x == 0.0 and y == 0.0:
        return 0.0
    scale = _RESCALE if squared < 1.0 else 1.0 / _RESCALE
    x *= scale
    y *= scale
    return math.sqrt(x * x + y * y) / scale


def clamp(value: float, low: float, high: float) -> float:
    """NaN, which only overflowing input can produce, comes out as `low`."""
    if value > low:
        return value if value < high else high
    return low


def around(x: float, y: float, reach: float) -> Bounds:
    return x - reach, y - reach, x + reach, y + reach


def shifted(box: Bounds, x: float, y: float) -> Bounds:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def swept(box: Bounds, dx: float, dy: float) -> Bounds:
    """Round all that a box covers on a straight way."""
    left, top, right, bottom = box
    return left + min(dx, 0.0), top + min(dy, 0.0), right + max(dx, 0.0), bottom + max(dy, 0.0)


def grown(box: Bounds, margin: float) -> Bounds:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def union(a: Bounds, b: Bounds) -> Bounds:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def nowhere() -> Bounds:
    """What a union starts from."""
    return INFINITY, INFINITY, -INFINITY, -INFINITY


def within_horizon(value: float) -> float:
    return clamp(value, -HORIZON, HORIZON)


def floor_up_to(value: float, high: i64) -> i64:
    """The floor of `value`, held between zero and `high`."""
    return min(i64(clamp(value, 0.0, HORIZON)), high)


def snap_to_zero(component: float) -> float:
    """A component of a unit vector, made exactly zero if it is only rounding."""
    return 0.0 if abs(component) < NOISE else component


def without_negative_zero(value: float) -> float:
    """Adding zero turns -0.0, which prints oddly and has other bits, into 0.0, and nothing else."""
    return value + 0.0
