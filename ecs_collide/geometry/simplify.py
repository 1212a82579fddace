"""Simplifying a closed outline (Douglas and Peucker, 1973), and keeping it from crossing itself."""

from __future__ import annotations

from .scalars import clamp, length

Point = tuple[float, float]
# A line that stands for the corners from one index to a later one, which may wrap round.
Chord = tuple[int, int]


def simplify(exact: list[Point], corners: list[Point], tolerance: float) -> list[Point]:
    """Some of `corners`, whose outline is within `tolerance` of that of `exact`.

    `corners` are the same points, nudged where necessary so that their outline is simple.
    """
    count = len(corners)
    # The outermost corners are always kept, so that the bounds stay as they are.
    turns = [[(y, x), (-x, y), (-y, -x), (x, -y)] for x, y in exact]
    ends = sorted({keys.index(min(keys)) for keys in zip(*turns, strict=True)})
    pending = list(zip(ends, [*ends[1:], ends[0] + count], strict=True))
    chords: set[Chord] = set()
    while pending:
        while pending:
            first, last = pending.pop()
            farthest, distance = _farthest(exact, corners, first, last)
            if distance > tolerance:
                pending += [(first, farthest), (farthest, last)]
            else:
                chords.add((first, last))
        for first, last in _crossing_chords(corners, chords):
            if last - first > 1:
                chords.remove((first, last))
                farthest = _farthest(exact, corners, first, last)[0]
                pending += [(first, farthest), (farthest, last)]
    return [corners[first % count] for first, _ in sorted(chords)]


def _farthest(exact: list[Point], corners: list[Point], first: int, last: int) -> tuple[int, float]:
    """The corner that a chord leaves out by most, and by how much."""
    count = len(corners)
    start, end = corners[first % count], corners[last % count]
    farthest, largest = first, -1.0
    for index in range(first + 1, last):
        distance = _distance_to_line(exact[index % count], start, end)
        if distance > largest:
            farthest, largest = index, distance
    return farthest, largest


def _distance_to_line(point: Point, start: Point, end: Point) -> float:
    x, y = point[0] - start[0], point[1] - start[1]
    dx, dy = end[0] - start[0], end[1] - start[1]
    squared = dx * dx + dy * dy
    share = clamp((x * dx + y * dy) / squared, 0.0, 1.0) if squared > 0.0 else 0.0
    return length(x - dx * share, y - dy * share)


def _crossing_chords(corners: list[Point], chords: set[Chord]) -> set[Chord]:
    """Those that meet another anywhere but at a shared end, by sweep and prune along x."""
    count = len(corners)
    lines = sorted([(min(corners[i % count][0], corners[j % count][0]), i, j) for i, j in chords])
    crossing: set[Chord] = set()
    for number in range(len(lines)):
        _, first, last = lines[number]
        a, b = corners[first % count], corners[last % count]
        for later in range(number + 1, len(lines)):
            left, other_first, other_last = lines[later]
            if left > max(a[0], b[0]):
                break
            c, d = corners[other_first % count], corners[other_last % count]
            if last % count == other_first % count:
                meet = _doubles_back(a, b, d)
            elif other_last % count == first % count:
                meet = _doubles_back(c, a, b)
            else:
                meet = _lines_meet(a, b, c, d)
            if meet:
                crossing.add((first, last))
                crossing.add((other_first, other_last))
    return crossing


def _side(start: Point, end: Point, point: Point) -> float:
    dx, dy = end[0] - start[0], end[1] - start[1]
    return dx * (point[1] - start[1]) - dy * (point[0] - start[0])


def _doubles_back(before: Point, corner: Point, after: Point) -> bool:
    in_x, in_y = corner[0] - before[0], corner[1] - before[1]
    onward = in_x * (after[0] - corner[0]) + in_y * (after[1] - corner[1])
    return onward < 0.0 and _side(before, corner, after) == 0.0


def _lines_meet(a: Point, b: Point, c: Point, d: Point) -> bool:
    """For two lines whose ranges of x overlap."""
    if max(a[1], b[1]) < min(c[1], d[1]) or max(c[1], d[1]) < min(a[1], b[1]):
        return False
    return _side(a, b, c) * _side(a, b, d) <= 0.0 and _side(c, d, a) * _side(c, d, b) <= 0.0
