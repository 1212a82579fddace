"""Judging whether a surface can be stood on or climbed, where its normal alone would mislead."""

from __future__ import annotations

import math
from typing import Final, final

from mypy_extensions import mypyc_attr

from ..geometry.ray import grazing_ray
from ..geometry.scalars import Pair, around, clamp, length, without_negative_zero
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD
from ..geometry.up_frame import UpFrame
from ..narrowphase.shape_cast import POINT, ShapeCast
from .mover import Mover
from .sweep import PROBE, SweepHit

# Pixel terrain is all treads and risers, so its slope is judged over this many pixels.
_PIXEL_SPAN: Final = 6.0
_STEEPEST_PIXEL_GRADE: Final = 8.0
# A contact that is more upright than this bears no weight.
_LEAST_BEARING: Final = 0.05


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Ground:
    def __init__(self, mover: Mover, frame: UpFrame, step: float) -> None:
        self.mover, self.frame, self.step = mover, frame, step

    def is_slope(self, hit: SweepHit) -> bool:
        """Whether the mover may walk up along the surface that it hit."""
        return hit.normal_up >= self.frame.cos_max_slope or self._is_ledge(hit)

    def supports(self, hit: SweepHit) -> bool:
        if hit.pixel_size > 0.0 and hit.normal_up > _LEAST_BEARING:
            if self.pixel_wall_side(hit) == 0.0:
                return True
        elif self.is_slope(hit):
            return True
        return NOISE < hit.normal_up < self.frame.cos_max_slope and self._is_wedged(hit)

    def _is_ledge(self, hit: SweepHit) -> bool:
        """A round foot meets the corner of a low step at a steep angle, though its top is flat."""
        if self.step == 0.0 or hit.normal_up <= _LEAST_BEARING:
            return False
        if hit.height > self.step + EPSILON and not self._is_next_stair(hit):
            return False
        up, inward = PROBE * (self.frame.tan_max_slope + PROBE), -hit.normal_across
        over_the_top = self._ray_near(hit, (0.0, up), (math.copysign(PROBE, inward), 0.0))
        return over_the_top.distance == INFINITY

    def _is_next_stair(self, hit: SweepHit) -> bool:
        """A foot that is wider than a tread hangs below it, so measure the riser itself."""
        out = math.copysign(PROBE, hit.normal_across)
        tread = self._ray_near(hit, (out, 0.0), (0.0, -self.step - EPSILON))
        is_level = self.frame.rise(tread.normal_x, tread.normal_y) >= self.frame.cos_max_slope
        return hit.pixel_size == 0.0 and is_level and not tread.starts_inside

    def _ray_near(self, hit: SweepHit, start: Pair, way: Pair) -> ShapeCast:
        """Cast a ray from near the point of a hit. Both pairs are across and up."""
        x, y = self.frame.vector(start[0], start[1])
        dx, dy = self.frame.vector(way[0], way[1])
        ray = grazing_ray(hit.point_x + x, hit.point_y + y, dx, dy)
        scene = self.mover.surroundings.scene(around(hit.x, hit.y, ray.length + 1.0))
        cast = ShapeCast(POINT, ray, self.mover.surroundings.skipped_flags)
        cast.honours_one_way = False
        cast.run(scene, 0.0, 0.0, ray.length)
        return cast

    def _is_wedged(self, hit: SweepHit) -> bool:
        """Held between two steep surfaces, a mover must be able to jump out."""
        across, rise = math.copysign(hit.normal_up, hit.normal_across), -abs(hit.normal_across)
        down_x, down_y = self.frame.vector(across * PROBE, rise * PROBE)
        other = self.mover.cast_from(hit.x, hit.y, down_x, down_y, (0.0, 0.0))
        if other is None or other.distance > PAD:
            return False
        return other.normal_across * hit.normal_across < 0.0

    def tallest_riser(self, pixel_size: float) -> float:
        return self._max_rise(_PIXEL_SPAN * 0.5) * pixel_size

    def _max_rise(self, pixels: float) -> float:
        grade = min(self.frame.tan_max_slope, _STEEPEST_PIXEL_GRADE)
        return float(math.ceil(pixels * grade - EPSILON))

    def climbable_riser(self, hit: SweepHit, side: float) -> float:
        """How high the mover may hop at pixels that are in its way on one side."""
        pixel_size = hit.pixel_size
        if self._is_gentle(hit, side, 1.0):
            return self.tallest_riser(pixel_size)
        # Something steep is close ahead; gentle ground still leads right up to it.
        riser = self._max_rise(1.0)
        drop = self._max_rise(_PIXEL_SPAN) - riser + 0.5
        return 0.0 if self._is_free(hit, -side * (_PIXEL_SPAN - 1.0), -drop) else riser * pixel_size

    def pixel_wall_side(self, hit: SweepHit) -> float:
        """If a tread or underside is part of a steep wall, the side it faces; else 0."""
        away = 1.0 if hit.normal_up > 0.0 else -1.0
        past = -away * (self._max_rise(_PIXEL_SPAN) + 0.5)
        for side in (1.0, -1.0):
            recedes = self._is_free(hit, side * _PIXEL_SPAN, past)
            if recedes and not self._is_gentle(hit, -side, away):
                return side
        return 0.0

    def _is_gentle(self, hit: SweepHit, side: float, away: float) -> bool:
        """Whether there is room a few pixels to one side, within the slope limit up or down."""
        most = int(self._max_rise(_PIXEL_SPAN))
        return any(self._is_free(hit, side * _PIXEL_SPAN, away * up) for up in range(most, -1, -1))

    def pixel_floor_normal(self, hit: SweepHit) -> Pair:
        grade = min(self.frame.tan_max_slope, _STEEPEST_PIXEL_GRADE)
        return self._pixel_normal(hit, self.frame.up_x, self.frame.up_y, grade)

    def pixel_wall_normal(self, hit: SweepHit, side: float) -> Pair:
        out_x, out_y = self.frame.vector(side, 0.0)
        grade = 1.0 / max(self.frame.tan_max_slope, 1.0 / _STEEPEST_PIXEL_GRADE)
        return self._pixel_normal(hit, out_x, out_y, grade)

    def _pixel_normal(self, hit: SweepHit, out_x: float, out_y: float, grade: float) -> Pair:
        """That of the line through where the mover would rest a few pixels to either side.

        It leans from the direction `out` by no more than `grade`.
        """
        slope, span = 0.0, _PIXEL_SPAN * hit.pixel_size
        # Beside a cliff or a wall, all of the span lies on the other side.
        for start in (-0.5 * span, -span, 0.0):
            first = self._pixel_height(hit, out_x, out_y, start, grade)
            last = self._pixel_height(hit, out_x, out_y, start + span, grade)
            if first < INFINITY and last < INFINITY:
                slope = clamp((last - first) / span, -grade, grade)
                break
        size = length(1.0, slope)
        x, y = (out_x + out_y * slope) / size, (out_y - out_x * slope) / size
        return without_negative_zero(x), without_negative_zero(y)

    def _pixel_height(
        self, hit: SweepHit, out_x: float, out_y: float, along: float, grade: float
    ) -> float:
        """How much further out the mover would rest after a way along a surface, or INFINITY."""
        mover, reach = self.mover, abs(along) * grade + hit.pixel_size
        for height in (reach, 0.0):
            x, y = hit.x - out_y * along + out_x * height, hit.y + out_x * along + out_y * height
            if mover.surroundings.is_free(x, y):
                way = height + reach
                rest = mover.cast_from(x, y, -out_x * way, -out_y * way, (out_x, out_y))
                return INFINITY if rest is None else height - rest.distance
        return INFINITY

    def _is_free(self, hit: SweepHit, pixels_across: float, pixels_up: float) -> bool:
        x, y = self.frame.vector(pixels_across * hit.pixel_size, pixels_up * hit.pixel_size)
        return self.mover.surroundings.is_free(hit.x + x, hit.y + y)
