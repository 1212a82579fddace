"""The minimum translation vector: the shortest push that frees a form from many pieces at once.

The deepest piece's own push often leads straight into its neighbour. So this is a best-first
search: take the shortest candidate; if the form is free there, stop; otherwise, for each side of
the piece still in the way, add the shortest push that clears that side and all the earlier ones.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Form
from ..forms.inner_boxes import inner_box
from ..geometry.convex import PIXEL, SEGMENT, Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.ray import exit_distance
from ..geometry.scalars import Pair, clamp, length
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, HORIZON, INFINITY, NOISE, PAD, SLOP
from ..geometry.trig import cos_sin
from .overlap import DeepestPair
from .piece_pairs import KEPT

# Probes grow with the square of the depth, so a deeply buried form settles for a straight exit.
_MOST_PROBES: Final = 160
_EXIT_DIRECTIONS: Final = 16
_MOST_SIDES: Final = 24
_PAIRS_PER_PROBE: Final = 64
# A mask is made of thin rows, each worth only a short push. One that is still blocked after this
# many probes is tested by large boxes within it first, each of which is worth a long push.
_PROBES_WITHOUT_BOXES: Final = 4
_MOST_BOXES: Final = 32


@final
class _Push:
    """The shortest push that goes at least `clearance` along a normal, and meets its parent's."""

    def __init__(
        self, parent: _Push | None, normal_x: float, normal_y: float, clearance: float
    ) -> None:
        self.parent, self.clearance = parent, clearance
        self.normal_x, self.normal_y = normal_x, normal_y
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
@mypyc_attr(acyclic=True, free_list_len=1)
class Depenetration:
    """A form at (x, y), in one at the origin. It is free where no pair exceeds `min_depth`."""

    def __init__(
        self, moving: Form, x: float, y: float, fixed: Form, min_depth: float, skipped_flags: i64
    ) -> None:
        self.moving, self.x, self.y, self.fixed = moving, x, y, fixed
        self.min_depth = min_depth
        self.skipped_flags = self.skipped_moving_flags = skipped_flags
        # Whether what blocks it only touches, being a segment and a piece on one side of a seam.
        self.in_seam = self.or_pinch = False
        self.probes: i64 = 0
        # Boxes within a moving mask, the largest first.
        self.inner_boxes: list[Form] = []

    def depth_at(self, push_x: float, push_y: float) -> float:
        """How deep it is after a push, or 0 if it is free. What blocks it is KEPT."""
        x, y = self.x + push_x, self.y + push_y
        self.probes, self.in_seam = self.probes + 1, False
        search = DeepestPair(x, y, self.min_depth, self.skipped_flags, self.skipped_moving_flags)
        search.wanted, search.or_pinch = _PAIRS_PER_PROBE, self.or_pinch
        for box in self.inner_boxes:
            if search.among(box, self.fixed):
                return search.depth
        if not search.among(self.moving, self.fixed):
            self.in_seam = self._has_segment_in_seam(x, y)
            return PAD if self.in_seam else 0.0
        if KEPT.moving.flags & PIXEL and self.probes > _PROBES_WITHOUT_BOXES:
            self._add_inner_box()
        return search.depth

    def _add_inner_box(self) -> None:
        boxes = self.inner_boxes
        box = inner_box(self.moving, KEPT.moving) if len(boxes) < _MOST_BOXES else None
        if box is not None:
            larger = [each for each in boxes if each.half_perimeter() >= box.half_perimeter()]
            boxes.insert(len(larger), box)

    def _has_segment_in_seam(self, x: float, y: float) -> bool:
        """Only moving segments are checked against seams, so see it from the other side."""
        if not self.fixed.any_flags() & SEGMENT or self.moving.is_convex():
            return False
        reverse = DeepestPair(-x, -y, EPSILON, self.skipped_moving_flags, self.skipped_flags)
        reverse.wanted, reverse.or_pinch = _PAIRS_PER_PROBE, self.or_pinch
        if reverse.among(self.fixed, self.moving):
            minkowski_difference(KEPT.difference, KEPT.fixed, KEPT.moving)
        return reverse.found > 0

    def shortest(self, limit: float) -> Pair | None:
        """The push, or None if there is none within `limit`."""
        queue = [_Push(None, 0.0, 0.0, 0.0)]
        tried: list[_Push] = []
        while queue and len(tried) < _MOST_PROBES:
            push = _pop_shortest(queue)
            if push.length > limit:
                break
            if any(max(abs(old.x - push.x), abs(old.y - push.y)) <= NOISE for old in tried):
                continue
            tried.append(push)
            if self.depth_at(push.x, push.y) == 0.0:
                return push.x, push.y
            self._branch(push, KEPT.difference, queue)
        exits = self.straight_exits(limit, True)
        return exits[0] if exits else None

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

    def straight_exits(self, limit: float, only_shortest: bool) -> list[Pair]:
        """The shortest first. Ties go clockwise from straight up."""
        exits: list[Pair] = []
        for step in range(_EXIT_DIRECTIONS):
            dx, dy = cos_sin(360.0 * step / _EXIT_DIRECTIONS - 90.0)
            distance = self.exit_distance(dx, dy, limit, False)
            if distance <= limit:
                place = len([x for x, y in exits if length(x, y) < distance + EPSILON])
                exits.insert(place, (dx * distance, dy * distance))
                limit = distance - EPSILON if only_shortest else limit
        return exits

    def exit_distance(self, dx: float, dy: float, limit: float, whole: bool) -> float:
        """Hop out of one piece after another, in growing strides once that has gone on long.

        With `whole`, it clears each piece's whole width, not just the part that is in its way.
        """
        distance, hops, blocker = 0.0, 0, KEPT.difference
        while distance <= limit and self.depth_at(dx * distance, dy * distance) > 0.0:
            x, y, hops = self.x + dx * distance, self.y + dy * distance, hops + 1
            if whole or self.in_seam:
                hop = blocker.support_distance(x, y, dx, dy)
            else:
                hop = exit_distance(blocker, x, y, dx, dy)
            distance += max(max(hop, distance * 0.25 if hops > 48 else 0.0), EPSILON)
            if not distance < 4.0 * HORIZON:
                return 4.0 * HORIZON
        return distance


def _pop_shortest(queue: list[_Push]) -> _Push:
    shortest = 0
    for i in range(1, len(queue)):
        if queue[i].length < queue[shortest].length - NOISE:
            shortest = i
    return queue.pop(shortest)
