"""A collider's way through one frame, as a function of time from 0 to 1."""

from __future__ import annotations

from bisect import bisect_right
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..colliders.paths import Paths, Place
from ..geometry.scalars import Bounds, length


@final
@mypyc_attr(acyclic=True)
class SweptPath:
    """It is travelled at a constant speed."""

    def __init__(self, collider: Collider, paths: Paths) -> None:
        self.start: Final = collider.home().start(i64(collider.proxy))
        self.end: Final = collider.place()
        # All its places and their times, unless it is straight.
        self.places: list[Place] | None = None
        self.times: list[float] | None = None
        corners = paths.corners.get(collider.key) if paths.corners else None
        if corners is not None:
            self._bend([*corners, self.end])

    def _bend(self, onward: list[Place]) -> None:
        places, distances = [self.start], [0.0]
        for x, y in onward:
            distance = distances[-1] + length(x - places[-1][0], y - places[-1][1])
            if distance > distances[-1]:
                places.append((x, y))
                distances.append(distance)
        if len(places) > 2:
            self.places = places
            self.times = [distance / distances[-1] for distance in distances]

    def is_still(self) -> bool:
        start, end = self.start, self.end
        return self.places is None and start[0] == end[0] and start[1] == end[1]

    def points(self) -> list[Place]:
        return [self.start, self.end] if self.places is None else self.places

    def next_turn(self, time: float) -> float:
        """When the straight leg that it is on at a time before 1 ends."""
        return 1.0 if self.times is None else self.times[bisect_right(self.times, time)]

    def at(self, time: float) -> Place:
        if time == 1.0:
            return self.end
        places, times = self.places, self.times
        if places is None or times is None:
            return between(self.start, self.end, time)
        leg = bisect_right(times, time)
        share = (time - times[leg - 1]) / (times[leg] - times[leg - 1])
        return between(places[leg - 1], places[leg], share)

    def box(self, extent: Bounds) -> Bounds:
        """Round all that a box covers on the way."""
        left, right = min(self.start[0], self.end[0]), max(self.start[0], self.end[0])
        top, bottom = min(self.start[1], self.end[1]), max(self.start[1], self.end[1])
        if self.places is not None:
            for x, y in self.places:
                left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        return left + extent[0], top + extent[1], right + extent[2], bottom + extent[3]


def between(start: Place, end: Place, share: float) -> Place:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share
