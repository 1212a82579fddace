"""The one loop of every mover: go to the first hit, let a Deflector turn the rest, and repeat."""

from __future__ import annotations

from mypy_extensions import i64, mypyc_attr

from ..geometry.tolerances import SLOP
from .mover import Mover
from .obstacle_cast import ObstacleHit


@mypyc_attr(acyclic=True)
class Deflector:
    """What a mover does with the rest of its motion at a hit: slide, land or bounce."""

    def __init__(self, mover: Mover) -> None:
        self.mover = mover
        # The straight line to go next.
        self.leg_x = self.leg_y = 0.0
        # Of several hits at once, the one whose normal is nearest this direction counts.
        self.preferred_x = self.preferred_y = 0.0

    def deflect(self, hit: ObstacleHit, stalls: i64) -> bool:
        """Set the next leg, or return False to stop. `stalls` hits in a row came with no travel."""
        raise NotImplementedError

    def travel(self, max_legs: i64) -> None:
        stalls: i64 = 0
        for _ in range(max_legs):
            hit = self.mover.advance(self.leg_x, self.leg_y, self.preferred_x, self.preferred_y)
            if hit is None:
                return
            stalls = 0 if hit.distance > SLOP else stalls + 1
            if not self.deflect(hit, stalls):
                return
