"""Affine frames: how a drawn shape is moved, turned, flipped and stretched into its place."""

import math
from typing import NamedTuple

Point = tuple[float, float]

_QUARTER_TURNS = {0.0: (1.0, 0.0), 90.0: (0.0, 1.0), 180.0: (-1.0, 0.0), 270.0: (0.0, -1.0)}
_ROUNDING = 1e-12


class Frame(NamedTuple):
    """Takes (u, v) to (xx * u + xy * v + x, yx * u + yy * v + y). By default, to itself."""

    xx: float = 1.0
    xy: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @staticmethod
    def turned(degrees: float, x: float, y: float) -> "Frame":
        """Turn x towards y, exactly for quarter turns, then move to (x, y)."""
        radians = math.radians(degrees)
        cos, sin = _QUARTER_TURNS.get(degrees % 360) or (math.cos(radians), math.sin(radians))
        return Frame(cos, -sin, sin, cos, x, y)

    def apply(self, u: float, v: float) -> Point:
        """Return where a point ends up."""
        return self.xx * u + self.xy * v + self.x, self.yx * u + self.yy * v + self.y

    def then(self, outer: "Frame") -> "Frame":
        """Return the frame that applies this one first and `outer` second."""
        return Frame(
            outer.xx * self.xx + outer.xy * self.yx,
            outer.xx * self.xy + outer.xy * self.yy,
            outer.yx * self.xx + outer.yy * self.yx,
            outer.yx * self.xy + outer.yy * self.yy,
            *outer.apply(self.x, self.y),
        )

    @property
    def keeps_axes(self) -> bool:
        """Whether an upright box stays upright."""
        return self.xy == self.yx == 0 or self.xx == self.yy == 0

    @property
    def keeps_circles(self) -> bool:
        """Whether a circle stays a circle."""
        return min(self._turning, self._mirroring) <= _ROUNDING * self.stretch

    @property
    def stretch(self) -> float:
        """The largest factor by which a length grows."""
        return self._turning + self._mirroring

    # Every 2x2 matrix is the sum of a scaled turn and a scaled mirror; these are the two scales.
    @property
    def _turning(self) -> float:
        return math.hypot(self.xx + self.yy, self.yx - self.xy) / 2

    @property
    def _mirroring(self) -> float:
        return math.hypot(self.xx - self.yy, self.yx + self.xy) / 2


IDENTITY = Frame()
