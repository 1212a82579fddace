"""Judging whether a surface can be stood on or climbed, where its normal alone would mislead."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.path import GRAZING, Path
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from .mover import Mover
from .stance import Stance
from .strikes import Strike, first_strike

# Pixel terrain is all treads and risers, so its slope is judged over this many pixels.
_PIXEL_SPAN: Final = 6.0
_STEEPEST_PIXEL_GRADE: Final = 8.0
# A contact that is more upright than this bears no weight.
_LEAST_BEARING: Final = 0.05
_PEEK: Final = 0.01


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Ground:
    def __init__(self, mover: Mover, stance: Stance, step: float) -> None:
        self.mover = mover
        self.stance = stance
        self.step = step

    def level(self, strike: Strike) -> float:
        return self.stance.rise(strike.normal_x, strike.normal_y)

    def lean(self, strike: Strike) -> float:
        return self.stance.across(strike.normal_x, strike.normal_y)

    def is_slope(self, strike: Strike) -> bool:
        """Whether the mover may walk up along the struck surface."""
        return self.level(strike) >= self.stance.least_level or self._is_ledge(strike)

    def supports(self, strike: Strike) -> bool:
        level = self.level(strike)
        if strike.obstacle.grain > 0.0 and level > _LEAST_BEARING:
            if self.pixel_wall_side(strike) == 0.0:
                return True
        elif self.is_slope(strike):
            return True
        return NOISE < level < self.stance.least_level and self._is_wedged(strike)

    def height_of_contact(self, strike: Strike) -> float:
        """How far above the lowest point of the mover it touches."""
        x, y = strike.point()
        down_x, down_y = -self.stance.up_x, -self.stance.up_y
        return strike.obstacle.own_piece.reach(x - strike.x, y - strike.y, down_x, down_y)

    def _is_ledge(self, strike: Strike) -> bool:
        """A round foot meets the corner of a low step at a steep angle, though its top is flat."""
        if self.step == 0.0 or self.level(strike) <= _LEAST_BEARING:
            return False
        if self.height_of_contact(strike) > self.step + EPSILON:
            return False
        x, y = strike.point()
        up_x, up_y = self.stance.vector(0.0, _PEEK * (self.stance.grade + _PEEK))
        in_x, in_y = self.stance.vector(-math.copysign(_PEEK, self.lean(strike)), 0.0)
        over_the_top = Path(x + up_x, y + up_y, in_x, in_y, GRAZING)
        near = self.mover.near
        for i in range(near.first, near.count):
            if over_the_top.hit(near.obstacles[i].piece)[0] < INFINITY:
                return False
        return True

    def _is_wedged(self, strike: Strike) -> bool:
        """Held between two steep surfaces, a mover must be able to jump out."""
        lean, level = self.lean(strike), self.level(strike)
        down_x, down_y = self.stance.vector(math.copysign(level, lean) * _PEEK, -abs(lean) * _PEEK)
        other = first_strike(self.mover.near, strike.x, strike.y, down_x, down_y, 0.0, 0.0)
        return other is not None and other.distance <= PAD and self.lean(other) * lean < 0.0

    def tallest_riser(self, grain: float) -> float:
        return self._most_rise(_PIXEL_SPAN * 0.5) * grain

    def _most_rise(self, pixels: float) -> float:
        return float(math.ceil(pixels * min(self.stance.grade, _STEEPEST_PIXEL_GRADE) - EPSILON))

    def climbable_riser(self, strike: Strike, side: float) -> float:
        """How high the mover may hop at pixels that are in its way on one side."""
        grain = strike.obstacle.grain
        if self._is_gentle(strike, side, 1.0):
            return self.tallest_riser(grain)
        # Something steep is close ahead; gentle ground still leads right up to it.
        riser = self._most_rise(1.0)
        drop = self._most_rise(_PIXEL_SPAN) - riser + 0.5
        return 0.0 if self._is_free(strike, -side * (_PIXEL_SPAN - 1.0), -drop) else riser * grain

    def pixel_wall_side(self, strike: Strike) -> float:
        """If a struck tread or underside is part of a steep wall, the side it faces; else 0."""
        away = 1.0 if self.level(strike) > 0.0 else -1.0
        past = -away * (self._most_rise(_PIXEL_SPAN) + 0.5)
        for side in (1.0, -1.0):
            recedes = self._is_free(strike, side * _PIXEL_SPAN, past)
            if recedes and not self._is_gentle(strike, -side, away):
                return side
        return 0.0

    def _is_gentle(self, strike: Strike, side: float, away: float) -> bool:
        """Whether there is room a few pixels to one side, within the slope limit up or down."""
        rise = i64(self._most_rise(_PIXEL_SPAN))
        while rise >= 0:
            if self._is_free(strike, side * _PIXEL_SPAN, away * float(rise)):
                return True
            rise -= 1
        return False

    def pixel_margin(self, grain: float) -> float:
        """How far round the mover the tests above look."""
        return (
            (max(self._most_rise(_PIXEL_SPAN), _PIXEL_SPAN) + 1.0) * grain if grain > 0.0 else 0.0
        )

    def _is_free(self, strike: Strike, pixels_across: float, pixels_up: float) -> bool:
        grain = strike.obstacle.grain
        x, y = self.stance.vector(pixels_across * grain, pixels_up * grain)
        return self.mover.near.is_free(strike.x + x, strike.y + y)
