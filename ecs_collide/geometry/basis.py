"""The part of a transform that flips, scales and turns."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from .tolerances import INFINITY
from .trig import cos_sin


@final
@mypyc_attr(acyclic=True)
class Basis:
    """Flips first, then scales, then turns. Immutable."""

    def __init__(self, angle: float, scale: float, flip_x: bool, flip_y: bool) -> None:
        cos, sin = cos_sin(angle)
        self.angle = angle
        self.scale = scale
        self.flip_x = flip_x
        self.flip_y = flip_y
        # Where the unit vectors right and down point afterwards, still of length 1.
        self.right_x = -cos if flip_x else cos
        self.right_y = -sin if flip_x else sin
        self.down_x = sin if flip_y else -sin
        self.down_y = -cos if flip_y else cos
        self.mirrors = flip_x != flip_y
        self.keeps_boxes = cos == 0.0 or sin == 0.0
        self.collapses = scale == 0.0 or scale == INFINITY

    def turn(self, x: float, y: float) -> tuple[float, float]:
        """Flip and turn a direction."""
        return self.right_x * x + self.down_x * y, self.right_y * x + self.down_y * y

    def apply(self, x: float, y: float) -> tuple[float, float]:
        return self.turn(x * self.scale, y * self.scale)

    def apply_inverse(self, x: float, y: float) -> tuple[float, float]:
        return (
            (self.right_x * x + self.right_y * y) / self.scale,
            (self.down_x * x + self.down_y * y) / self.scale,
        )

    def apply_to_box(
        self, left: float, top: float, right: float, bottom: float
    ) -> tuple[float, float, float, float]:
        """The upright box round a transformed one."""
        if self is IDENTITY:
            return left, top, right, bottom
        ax, ay = self.apply(left, top)
        bx, by = self.apply(right, top)
        cx, cy = self.apply(right, bottom)
        dx, dy = self.apply(left, bottom)
        return _box_round(ax, ay, bx, by, cx, cy, dx, dy)

    def apply_inverse_to_box(
        self, left: float, top: float, right: float, bottom: float
    ) -> tuple[float, float, float, float]:
        if self is IDENTITY:
            return left, top, right, bottom
        ax, ay = self.apply_inverse(left, top)
        bx, by = self.apply_inverse(right, top)
        cx, cy = self.apply_inverse(right, bottom)
        dx, dy = self.apply_inverse(left, bottom)
        return _box_round(ax, ay, bx, by, cx, cy, dx, dy)

    def compose(self, inner: Basis) -> Basis:
        """The basis of a child, `inner`, as seen from outside this one."""
        if inner is IDENTITY:
            return self
        if self is IDENTITY:
            return inner
        angle = self.angle - inner.angle if self.mirrors else self.angle + inner.angle
        if abs(angle) == INFINITY:
            angle = 0.0
        return make_basis(
            angle,
            self.scale * inner.scale,
            self.flip_x != inner.flip_x,
            self.flip_y != inner.flip_y,
        )


def _box_round(
    ax: float, ay: float, bx: float, by: float, cx: float, cy: float, dx: float, dy: float
) -> tuple[float, float, float, float]:
    return (
        min(min(ax, bx), min(cx, dx)),
        min(min(ay, by), min(cy, dy)),
        max(max(ax, bx), max(cx, dx)),
        max(max(ay, by), max(cy, dy)),
    )


IDENTITY: Final = Basis(0.0, 1.0, False, False)


def make_basis(angle: float, scale: float, flip_x: bool, flip_y: bool) -> Basis:
    """Hands out IDENTITY itself where it can, since the fast paths look for that object."""
    if angle == 0.0 and scale == 1.0 and not flip_x and not flip_y:
        return IDENTITY
    return Basis(angle, scale, flip_x, flip_y)
