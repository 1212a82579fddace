"""Small numeric helpers that stay unboxed when compiled."""

import math
from typing import Final

from mypy_extensions import i64

from .tolerances import HORIZON, NOISE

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
