"""As much of shapely as the replay uses, which is to pick its random polygons."""

from __future__ import annotations

from itertools import combinations

Point = tuple[float, float]

affinity = None


def _is_left(a: Point, b: Point, point: Point) -> bool:
    return (b[0] - a[0]) * (point[1] - a[1]) > (b[1] - a[1]) * (point[0] - a[0])


def _cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    if {a, b} & {c, d}:
        return False
    return _is_left(a, b, c) != _is_left(a, b, d) and _is_left(c, d, a) != _is_left(c, d, b)


class Polygon:
    """Right for points in general position, as random ones are."""

    def __init__(self, points: list[Point]) -> None:
        edges = list(zip(points, points[1:] + points[:1], strict=True))
        self.area = abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in edges)) / 2
        self.is_valid = not any(_cross(*one, *other) for one, other in combinations(edges, 2))
