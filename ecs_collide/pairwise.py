"""Tests that need no world."""

from __future__ import annotations

from . import checks
from .checks import Point
from .components.position import Position
from .components.shape import Shape
from .geometry.scalars import length
from .geometry.tolerances import EPSILON
from .placing import contact_between
from .results import Contact


def collide(
    shape_a: Shape,
    at_a: Position | Point,
    shape_b: Shape,
    at_b: Position | Point,
    *,
    touching: bool = False,
) -> Contact | None:
    """How two shapes overlap, or None if they do not. Layers and flags are ignored.

    Each `at` is a Position or a pair. With `touching=True`, shapes that only touch count too.
    """
    return contact_between(shape_a, at_a, shape_b, at_b, touching)


def side_of_line(point: Point, start: Point, end: Point) -> int:
    """1 if a point is in front of a line, -1 if behind it, 0 if on it.

    The front is where `(-dy, dx)` points: below a line that runs to the right.
    """
    x, y = checks.pair(point, "point")
    start_x, start_y = checks.pair(start, "start")
    end_x, end_y = checks.pair(end, "end")
    dx, dy = end_x - start_x, end_y - start_y
    size = length(dx, dy)
    ahead = (y - start_y) * (dx / size) - (x - start_x) * (dy / size) if size else 0.0
    return 1 if ahead > EPSILON else -1 if ahead < -EPSILON else 0
