"""Which way is up, and what that makes a floor, a wall and a ceiling."""

from __future__ import annotations

import math
from typing import Final, final

from .. import checks
from ..geometry.scalars import length

# Lets a slope of exactly the limit count as a floor, however its corners were rounded.
_LENIENCE: Final = 1e-7
_STEEPEST: Final = 89.0


@final
class UpFrame:
    """Splits vectors into `across` and `rise`; for a normal these are its `lean` and `level`."""

    def __init__(self, up_x: float, up_y: float, max_slope: float) -> None:
        self.up_x = up_x
        self.up_y = up_y
        radians = min(max_slope, _STEEPEST) * (math.pi / 180.0)
        self.cos_max_slope = math.cos(radians) - _LENIENCE
        # The rise of the steepest floor, for each pixel across.
        self.tan_max_slope = math.tan(radians)

    def across(self, x: float, y: float) -> float:
        return y * self.up_x - x * self.up_y

    def rise(self, x: float, y: float) -> float:
        return x * self.up_x + y * self.up_y

    def vector(self, across: float, rise: float) -> tuple[float, float]:
        return rise * self.up_x - across * self.up_y, rise * self.up_y + across * self.up_x


UPRIGHT: Final = UpFrame(0.0, -1.0, 45.0)


def checked_frame(up: object, max_slope: object) -> UpFrame:
    x, y = checks.pair(up, "up")
    degrees = checks.size(max_slope, "max_slope")
    if x == 0.0 and y == -1.0 and degrees == 45.0:
        return UPRIGHT
    size = length(x, y)
    if size == 0.0:
        raise ValueError("up must have a direction, not be (0, 0)")
    if degrees > 90.0:
        raise ValueError(f"max_slope must be from 0 to 90 degrees, not {degrees:g}")
    return UpFrame(x / size, y / size, degrees)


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
