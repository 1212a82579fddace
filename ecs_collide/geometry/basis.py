"""The part of a transform that flips, scales and turns."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from .scalars import Bounds, Pair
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
        across, down = self.right_x * x + self.right_y * y, self.down_x * x + self.down_y * y
        return across / self.scale, down / self.scale

    def apply_to_box(self, left: float, top: float, right: float, bottom: float) -> Bounds:
        """The upright box round a transformed one."""
        if self is IDENTITY:
            return left, top, right, bottom
        box = left * self.scale, top * self.scale, right * self.scale, bottom * self.scale
        left, right = _range(box, self.right_x, self.down_x)
        top, bottom = _range(box, self.right_y, self.down_y)
        return left, top, right, bottom

    def apply_inverse_to_box(self, left: float, top: float, right: float, bottom: float) -> Bounds:
        if self is IDENTITY:
            return left, top, right, bottom
        box = left, top, right, bottom
        left, right = _range(box, self.right_x, self.right_y)
        top, bottom = _range(box, self.down_x, self.down_y)
        return left / self.scale, top / self.scale, right / self.scale, bottom / self.scale

    def compose(self, inner: Basis) -> Basis:
        """The basis of a child, `inner`, as seen from outside this one."""
        if inner is IDENTITY:
            return self
        if self is IDENTITY:
            return inner
        angle = self.angle - inner.angle if self.mirrors else self.angle + inner.angle
        if abs(angle) == INFINITY:
            angle = 0.0
        flip_x, flip_y = self.flip_x != inner.flip_x, self.flip_y != inner.flip_y
        return make_basis(angle, self.scale * inner.scale, flip_x, flip_y)


def _range(box: Bounds, x: float, y: float) -> Pair:
    """The projection of a box on a direction."""
    left, top, right, bottom = x * box[0], y * box[1], x * box[2], y * box[3]
    return min(left, right) + min(top, bottom), max(left, right) + max(top, bottom)


IDENTITY: Final = Basis(0.0, 1.0, False, False)


def make_basis(angle: float, scale: float, flip_x: bool, flip_y: bool) -> Basis:
    """Hands out IDENTITY itself where it can, since the fast paths look for that object."""
    if angle == 0.0 and scale == 1.0 and not flip_x and not flip_y:
        return IDENTITY
    return Basis(angle, scale, flip_x, flip_y)
