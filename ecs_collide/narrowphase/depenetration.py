"""The minimum translation vector: the shortest push that frees a form from many pieces at once.

The deepest piece's own push often leads straight into its neighbour. So this is a best-first
search: take the shortest candidate; if the form is free there, stop; otherwise, for each side of
the piece still in the way, add the shortest push that clears that side and all the earlier ones.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.convex import Convex
from ..geometry.ray import exit_distance
from ..geometry.scalars import clamp, length
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, HORIZON, INFINITY, NOISE, PAD, SLOP
from ..geometry.trig import cos_sin
from .overlap_probe import OverlapProbe

# Probes grow with the square of the depth, so a deeply buried form settles for a straight exit.
_MOST_PROBES: Final = 160
_EXIT_DIRECTIONS: Final = 16
_MOST_SIDES: Final = 24


@final
class _Push:
    """The shortest push that goes at least `clearance` along a normal, and meets its parent's."""

    def __init__(
        self, parent: _Push | None, normal_x: float, normal_y: float, clearance: float
    ) -> None:
        self.parent = parent
        self.normal_x = normal_x
        self.normal_y = normal_y
        self.clearance = clearance
        # The push ends on the new side's line; earlier sides limit where along it.
        low, high = -INFINITY, INFINITY
        while parent is not None:
            missing = parent.clearance - clearance * (
                parent.normal_x * normal_x + parent.normal_y * normal_y
            )
            rate = parent.normal_y * normal_x - parent.normal_x * normal_y
            if rate > NOISE:
                low = max(low, missing / rate)
            elif rate < -NOISE:
                high = min(high, missing / rate)
            elif missing > SLOP:
                low, high = INFINITY, -INFINITY
            parent = parent.parent
        aside = clamp(0.0, low, high)
        self.x = normal_x * clearance - normal_y * aside
        self.y = normal_y * clearance + normal_x * aside
        self.length = length(self.x, self.y) if low <= high + NOISE else INFINITY


@final
class Depenetration(OverlapProbe):
    """Finds the push that frees the moving forms of a probe."""

    def shortest(self, limit: float) -> tuple[float, float] | None:
        """The push, or None if there is none within `limit`."""
        queue = [_Push(None, 0.0, 0.0, 0.0)]
        tried: list[_Push] = []
        while queue and len(tried) < _MOST_PROBES:
            push = _pop_shortest(queue)
            if push.length > limit:
                break
            if _is_among(push, tried):
                continue
            tried.append(push)
            if not self.is_blocked(push.x, push.y):
                return push.x, push.y
            self._branch(push, self.deepest.difference, queue)
        return self._shortest_straight_exit(limit)

    def _branch(self, push: _Push, blocker: Convex, queue: list[_Push]) -> None:
        # A rounded corner has endless sides: try those nearest to this push and to no push.
        _, normal_x, normal_y = separation(blocker, self.x + push.x, self.y + push.y)
        self._add_side(push, blocker, normal_x, normal_y, queue)
        if blocker.radius > 0.0:
            _, normal_x, normal_y = separation(blocker, self.x, self.y)
            self._add_side(push, blocker, normal_x, normal_y, queue)
        blocker.list_corners()
        edge: i64 = 0
        while edge < blocker.count:
            self._add_side(push, blocker, blocker.normal_xs[edge], blocker.normal_ys[edge], queue)
            edge += 1 + blocker.count // _MOST_SIDES

    def _add_side(
        self, push: _Push, blocker: Convex, normal_x: float, normal_y: float, queue: list[_Push]
    ) -> None:
        clearance = blocker.support_distance(self.x, self.y, normal_x, normal_y)
        if self.in_seam:
            # Go on into the piece across the seam, which then has sides of its own to clear.
            clearance = max(clearance, push.x * normal_x + push.y * normal_y + PAD)
        longer = _Push(push, normal_x, normal_y, clearance)
        if longer.length < INFINITY:
            queue.append(longer)

    def _shortest_straight_exit(self, limit: float) -> tuple[float, float] | None:
        best: tuple[float, float] | None = None
        for step in range(_EXIT_DIRECTIONS):
            # Clockwise from straight up, which wins a tie.
            dx, dy = cos_sin(360.0 * step / _EXIT_DIRECTIONS - 90.0)
            distance = self._exit_distance(dx, dy, limit)
            if distance <= limit:
                best = (dx * distance, dy * distance)
                limit = distance - EPSILON
        return best

    def _exit_distance(self, dx: float, dy: float, limit: float) -> float:
        """Hop out of one piece after another, in growing strides once that has gone on long."""
        distance = 0.0
        hops = 0
        while distance <= limit and self.is_blocked(dx * distance, dy * distance):
            x, y = self.x + dx * distance, self.y + dy * distance
            hops += 1
            least_hop = distance * 0.25 if hops > 48 else 0.0
            distance += max(
                max(exit_distance(self.deepest.difference, x, y, dx, dy), least_hop), EPSILON
            )
            if not distance < 4.0 * HORIZON:
                return 4.0 * HORIZON
        return distance


def _pop_shortest(queue: list[_Push]) -> _Push:
    shortest = 0
    for i in range(1, len(queue)):
        if queue[i].length < queue[shortest].length - NOISE:
            shortest = i
    return queue.pop(shortest)


def _is_among(push: _Push, others: list[_Push]) -> bool:
    for other in others:
        if abs(other.x - push.x) <= NOISE and abs(other.y - push.y) <= NOISE:
            return True
    return False
