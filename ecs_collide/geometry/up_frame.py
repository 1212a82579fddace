"""Which way is up, and what that makes a floor, a wall and a ceiling."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from .tolerances import NOISE
from .trig import cos_sin

# Lets a slope of exactly the limit count as a floor, however its corners were rounded.
_LENIENCE: Final = 1e-7
_STEEPEST: Final = 89.0


@final
@mypyc_attr(acyclic=True)
class UpFrame:
    """Splits vectors into `across`, the sideways part, and `rise`, the part along a unit `up`."""

    def __init__(self, up_x: float, up_y: float, max_slope: float) -> None:
        self.up_x: Final = up_x
        self.up_y: Final = up_y
        cos, sin = cos_sin(min(max_slope, _STEEPEST))
        # A normal that rises at least this much is a floor's.
        self.cos_max_slope: Final = cos - _LENIENCE
        # The rise of the steepest floor, for each pixel across.
        self.tan_max_slope: Final = sin / cos

    def is_like(self, other: UpFrame) -> bool:
        is_parallel = self.up_x == other.up_x and self.up_y == other.up_y
        return is_parallel and self.cos_max_slope == other.cos_max_slope

    def across(self, x: float, y: float) -> float:
        return y * self.up_x - x * self.up_y

    def rise(self, x: float, y: float) -> float:
        return x * self.up_x + y * self.up_y

    def split(self, x: float, y: float) -> tuple[float, float]:
        return self.across(x, y), self.rise(x, y)

    def vector(self, across: float, rise: float) -> tuple[float, float]:
        return rise * self.up_x - across * self.up_y, rise * self.up_y + across * self.up_x


UPRIGHT: Final = UpFrame(0.0, -1.0, 45.0)


def split_motion(frame: UpFrame, x: float, y: float) -> tuple[float, float]:
    """Across and rise, each exactly zero if it is only rounding."""
    rounding = NOISE * (abs(x) + abs(y))
    across, rise = frame.split(x, y)
    return 0.0 if abs(across) <= rounding else across, 0.0 if abs(rise) <= rounding else rise


def turned_by_wall(
    across: float, rise: float, normal_across: float, normal_up: float
) -> tuple[float, float]:
    """Motion in the air along a wall. Pressing on a steep slope neither climbs it nor clings."""
    if across * normal_across + rise * normal_up >= 0.0:
        return across, rise
    if normal_up >= 0.0 and across * normal_across < 0.0:
        if rise > 0.0:
            return -rise * normal_up / normal_across, rise
        across = 0.0
    into = across * normal_across + rise * normal_up
    return across - normal_across * into, rise - normal_up * into
