"""The commonest walk: along a straight stretch of a floor that stands still.

A support span is a line that a body can stand on, merged from the faces of the floor's pieces, with
the barriers that cross it. While nothing else is near, a walk on it is a range check and a
multiply-add, for any shape, slope or one-way floor.

Spans are cached by squares of positions. Those of a square depend on the floor and the body alone,
so walkers of one shape share them, and a restored game takes the same steps.
"""

from __future__ import annotations

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..colliders.pairing import may_block
from ..components.responses import Walk
from ..contacts.contact_log import ContactLog
from ..forms.form import Form
from ..geometry.clipping import facing_span
from ..geometry.convex import ONE_WAY, PIXEL, SEGMENT, Convex
from ..geometry.ray import INSIDE, Ray
from ..geometry.scalars import Pair, around, length, without_negative_zero
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..geometry.up_frame import UpFrame, split_motion
from ..narrowphase.piece_pairs import PairSearch
from .follow import speculate
from .open_space import OpenSpace, may_be_pushed, swept_box
from .state import MotionState, MoverMemory, floor_of
from .surroundings import Surroundings, only_collider

# Half the side of a square, which is the longest step too, and how far from its middle one ends.
_HALF: Final = 16.0
_REACH: Final = 32.1
# Downhill, a full walk goes across and then down. So what is above a slope bars it too, as high
# as it falls in one step, which may go this far across and this far down.
_SLOPE_STEP: Final = 8.0
_ON_LINE: Final = SLOP * 0.5
_MOST_SQUARES: Final = 8192

# A floor's form, x, y and count of edits, and a walker's form.
Source = tuple[Form, float, float, i64, Form]


@final
@mypyc_attr(acyclic=True)
class SupportSpan:
    """At first, one side of a Minkowski difference. It runs from `low` to `high` across.

    Those of a square are a chain. Its first also holds all that they were found from, so that a
    walker mostly reads one object.
    """

    def __init__(self, source: Source, frame: UpFrame, x: float, y: float) -> None:
        self.floor_form, self.floor_x, self.floor_y, self.edits, self.body = source
        # The middle of the square.
        self.frame, self.x, self.y = frame, x, y
        self.next: SupportSpan | None = None
        # The ends of each stretch that is barred.
        self.barriers = vec[float]()
        self.low = self.high = self.height = self.grade = self.normal_x = self.normal_y = 0.0
        # What `touch_point` needs: the two sides that face each other, along the line.
        self.piece_low = self.piece_high = self.own_low = self.own_high = self.front = 0.0
        self.is_one_way = False

    def set_face(self, blocked: Convex, edge: i64, own: Convex, piece: Convex) -> None:
        frame, normal_x, normal_y = self.frame, blocked.normal_xs[edge], blocked.normal_ys[edge]
        x = blocked.xs[edge] + normal_x * blocked.radius
        y = blocked.ys[edge] + normal_y * blocked.radius
        self.low, self.height = frame.split(x, y)
        self.high = self.low + blocked.edge_length(edge) * frame.rise(normal_x, normal_y)
        self.grade = -frame.across(normal_x, normal_y) / frame.rise(normal_x, normal_y)
        self.normal_x = without_negative_zero(normal_x)
        self.normal_y = without_negative_zero(normal_y)
        self.piece_low, self.piece_high = facing_span(piece, 0.0, 0.0, normal_x, normal_y)
        self.own_low, self.own_high = facing_span(own, 0.0, 0.0, -normal_x, -normal_y)
        self.front = piece.support_distance(0.0, 0.0, normal_x, normal_y)
        self.is_one_way = piece.flags & ONE_WAY != 0

    def is_for(self, floor: Collider, memory: MoverMemory, body: Form, frame: UpFrame) -> bool:
        return (
            self.x - _HALF <= memory.x < self.x + _HALF
            and self.y - _HALF <= memory.y < self.y + _HALF
            and floor.form is self.floor_form
            and memory.floor_x == self.floor_x
            and memory.floor_y == self.floor_y
            and body is self.body
            and (frame is self.frame or frame.is_like(self.frame))
        )

    def height_at(self, across: float) -> float:
        return self.height + (across - self.low) * self.grade

    def bears(self, across: float, height: float, step: float) -> bool:
        """Whether a position is on it, and a step from there is open. Its corners bear nobody."""
        low, high = across + min(step, 0.0), across + max(step, 0.0)
        barriers = self.barriers
        for i in range(len(barriers) >> 1):
            if barriers[2 * i] < high and low < barriers[2 * i + 1]:
                return False
        is_on_line = abs(self.height_at(across) - height) <= _ON_LINE
        return is_on_line and self.low + PAD < low and high < self.high - PAD

    def foot(self, x: float, y: float) -> Pair:
        """The point of contact of a walker at a position."""
        normal_x, normal_y, front = self.normal_x, self.normal_y, self.front
        at = y * normal_x - x * normal_y
        low, high = max(self.piece_low, at - self.own_high), min(self.piece_high, at - self.own_low)
        along = (low + high) * 0.5
        return normal_x * front - normal_y * along, normal_y * front + normal_x * along

    def absorbs(self, other: SupportSpan) -> bool:
        """Take in one that starts further along, if it continues this one."""
        if (
            abs(self.grade - other.grade) > NOISE
            or abs(self.height_at(other.low) - other.height) > _ON_LINE * 0.5
            or other.piece_low > self.piece_high + SLOP
            or (other.own_low, other.own_high) != (self.own_low, self.own_high)
            or other.is_one_way != self.is_one_way
        ):
            return False
        self.high = max(self.high, other.high)
        self.piece_high = max(self.piece_high, other.piece_high)
        return True

    def bar(self, low: float, high: float) -> None:
        self.barriers = append(append(self.barriers, low), high)


@final
@mypyc_attr(acyclic=True)
class _Survey(PairSearch):
    """Goes through a square's pieces twice: for its spans, and then for what bars them."""

    def __init__(self, source: Source, frame: UpFrame, near: Surroundings, middle: Pair) -> None:
        super().__init__()
        self.source, self.frame, self.surroundings = source, frame, near
        self.x, self.y = middle
        self.positions = around(self.x, self.y, _REACH)
        self.faces: list[SupportSpan] = []
        self.spans: list[SupportSpan] = []

    def run(self) -> SupportSpan:
        surroundings, spans = self.surroundings, self.spans
        body, scene = surroundings.body, surroundings.scene(self.positions)
        # A seam may stop a segment, and no one piece shows that.
        if not (body.any_flags() | (0 if body.is_convex() else scene.any_flags())) & SEGMENT:
            surroundings.search(self, scene)
        for face in sorted(self.faces, key=lambda face: face.low):
            if not any(span.absorbs(face) for span in spans):
                face.next = spans[-1] if spans else None
                spans.append(face)
        if spans:
            surroundings.search(self, scene)
        return spans[-1] if spans else SupportSpan(self.source, self.frame, self.x, self.y)

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        frame, across = self.frame, self.frame.across(self.x, self.y)
        for span in self.spans:
            x, y = frame.vector(across, span.height_at(across))
            if difference.support_distance(x, y, span.normal_x, span.normal_y) > SLOP:
                self._cut(span, difference, fixed, 0.0)
                if span.grade != 0.0:
                    self._cut(span, difference, fixed, _SLOPE_STEP * min(abs(span.grade), 1.0))
        # Pixel terrain is judged over several pixels, which takes a full walk.
        if self.spans or fixed.flags & PIXEL:
            return
        difference.list_corners()
        for edge in range(difference.count):
            x, y = difference.normal_xs[edge], difference.normal_ys[edge]
            is_open_side = fixed.flags & ONE_WAY and x * fixed.up_x + y * fixed.up_y <= EPSILON
            gap = difference.beyond_edge(edge, self.x, self.y) - difference.radius
            passes_by = abs(gap) > _HALF * (abs(x) + abs(y)) + PAD
            if frame.rise(x, y) >= frame.cos_max_slope and not (is_open_side or passes_by):
                face = SupportSpan(self.source, frame, self.x, self.y)
                face.set_face(difference, edge, self.moving, fixed)
                self.faces.append(face)

    def _cut(self, span: SupportSpan, difference: Convex, fixed: Convex, above: float) -> None:
        """Bar where a piece crosses the line of a span, or one that far above it."""
        frame, reach = self.frame, 3.0 * _HALF
        middle, is_one_way = frame.across(self.x, self.y), fixed.flags & ONE_WAY
        x, y = frame.vector(middle, span.height_at(middle) + above)
        dx, dy = frame.vector(reach, reach * span.grade)
        low, high = -INFINITY, INFINITY
        for end_number in range(2):
            side = 1.0 - 2.0 * float(end_number)
            ray = Ray(x - dx * side, y - dy * side, 2.0 * dx * side, 2.0 * dy * side, SLOP)
            distance, normal_x, normal_y = ray.cast(difference)
            if distance == INFINITY:
                return
            if distance != INSIDE:
                end = middle + side * reach * (distance / length(dx, dy) - 1.0)
                if is_one_way and normal_x * fixed.up_x + normal_y * fixed.up_y > 0.0:
                    margin = _SLOPE_STEP if above > 0.0 else 2.0 * PAD
                    span.bar(end - margin, end + margin)
                # A walker may end flush with a wall, but not where it would stand on something.
                end += side * (-2.0 * PAD if frame.rise(normal_x, normal_y) > EPSILON else _ON_LINE)
                low, high = (end, high) if side > 0.0 else (low, end)
        # A walker passes through a one-way piece, and then through any such floor too.
        if span.is_one_way or not is_one_way:
            span.bar(low, high)


def _spans_at(
    space: OpenSpace, memory: MoverMemory, floor: Collider, own: Collider, options: Walk
) -> SupportSpan:
    """For a walker that stands as it did."""
    speculation, frame, body = speculate(space.world), options._frame, own.form
    column, row = math.floor(memory.x / (2.0 * _HALF)), math.floor(memory.y / (2.0 * _HALF))
    squares = speculation.state.spans.setdefault(floor.key, {})
    old = squares.get((column, row, body))
    span = old if isinstance(old, SupportSpan) and old.is_for(floor, memory, body, frame) else None
    if span is not None and span.edits == floor.edit_count:
        return span
    near = Surroundings(speculation, [own], memory.x, memory.y, options._layers)
    near.only, x, y = floor, (2 * column + 1) * _HALF, (2 * row + 1) * _HALF
    if span is None or floor.is_edited_in(near.box(around(x, y, _REACH + PAD)), span.edits):
        if len(squares) == _MOST_SQUARES:
            squares.clear()
        source = floor.form, memory.floor_x, memory.floor_y, floor.edit_count, body
        span = squares[column, row, body] = _Survey(source, frame, near, (x, y)).run()
    span.edits = floor.edit_count
    return span


def walk_on_span(
    space: OpenSpace,
    state: MotionState,
    first: Collider,
    memory: MoverMemory,
    dx: float,
    dy: float,
    options: Walk,
) -> ContactLog | None:
    """Walk an entity, by its first collider, and return the log whose last entry is its floor.

    None, with nothing changed, if it needs a full walk.
    """
    world, frame, x, y = space.world, options._frame, first.position._x, first.position._y
    floor = floor_of(world, memory)
    step, rise = split_motion(frame, dx, dy)
    if floor is None or rise > 0.0 or abs(step) > _HALF or options._drop or first.parents:
        return None
    if not (memory.is_at(x, y) and memory.has_floor_at(floor, floor.place())):
        return None
    # A floor that walks may have a ride yet to take.
    if floor.form.flags & PIXEL or not (floor.shape._static or not state.active_walker(floor.root)):
        return None
    own = only_collider(first)
    if own is None or not may_block(own, floor, options._layers):
        return None
    last = memory.span
    span = last if isinstance(last, SupportSpan) and last.edits == floor.edit_count else None
    if span is None or not span.is_for(floor, memory, own.form, frame):
        span = memory.span = _spans_at(space, memory, floor, own, options)
    across, height = frame.split(x, y)
    while not span.bears(across, height, step):
        span = span.next
        if span is None:
            return None
    climb = 0.0
    if step != 0.0 and span.grade != 0.0:
        climb = span.height_at(across + step) - height
        is_snapped = options._snaps_to_slope or -climb <= max(options._snap, -rise)
        if max(abs(step), abs(climb)) > _SLOPE_STEP or not is_snapped:
            return None
    move_x, move_y = frame.vector(step, climb)
    is_open = space.is_open(own, swept_box(own, move_x, move_y), options._layers, floor)
    if not is_open or may_be_pushed(state, memory, own, 0.0):
        return None

    if step != 0.0:
        x, y = x + move_x, y + move_y
        world.move_along(memory.entity, own.position, x, y, None)
    state.note_move(memory, own, options)
    foot_x, foot_y = memory.foot_x, memory.foot_y = span.foot(x, y)
    distance, log = length(move_x, move_y), world.contact_log()
    time = min(distance / length(dx, dy), 1.0) if step != 0.0 else 0.0
    log.add_stop(own, x, y, floor, span.normal_x, span.normal_y, foot_x, foot_y, time, distance)
    return log
