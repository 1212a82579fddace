"""The Velocity component."""

from __future__ import annotations

from typing import Any, Final, SupportsFloat, final

from mypy_extensions import i64, mypyc_attr
from pygame import Vector2

from .. import checks
from ..checks import Point
from ..components.component import Component, report_change, require_constructed, watchers_of
from ..components.position import Position, turn_by
from ..components.responses import Bounce, Crowd, Response, Slide, Walk
from ..contacts.contact_log import ContactLog
from ..esper_link.journal import Components
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import INFINITY, LARGEST
from ..geometry.up_frame import UpFrame
from .move_result import Move, add_contact, open_move, span_move

# After so many steps with no write, the step may keep a copy of a Velocity.
_STEADY: Final = 2
# The float just below 1.
_NEARLY_ALL: Final = 0.9999999999999999


class MoveFinisher:
    """Adds to a Move what was not worth working out unless somebody reads it."""

    def finish(self, entity: i64, move: Move) -> None:
        raise NotImplementedError


@final
class LastStep:
    """A response's last step: its Move or, if it met one thing at most, what one is made from."""

    def __init__(self) -> None:
        self.move: Move | None = None
        self.moved_x = self.moved_y = 0.0
        self.log: ContactLog | None = None
        self.entry: i64 = 0
        # That of a walk whose floor is that entry of the log.
        self.frame: UpFrame | None = None
        self.finisher: MoveFinisher | None = None
        self.entity: i64 = 0
        # For a ball that leant on another, that one and the normal out of it.
        self.floor: tuple[int, float, float] | None = None

    def restart(self, moved_x: float, moved_y: float) -> None:
        """As a step that has met nothing so far."""
        self.move = self.finisher = self.log = self.floor = None
        self.moved_x, self.moved_y = moved_x, moved_y

    def set(self, move: Move) -> Move:
        self.restart(0.0, 0.0)
        self.move = move
        return move

    def add_motion(self, x: float, y: float) -> None:
        if self.move is None:
            self.moved_x, self.moved_y = self.moved_x + x, self.moved_y + y
        else:
            self.move._moved_x, self.move._moved_y = self.move._moved_x + x, self.move._moved_y + y

    def as_move(self) -> Move:
        move, log, frame = self.move, self.log, self.frame
        met = log.mover_contact(self.entry) if move is None and log is not None else None
        if move is None and met is not None and frame is not None:
            move = span_move(met, self.moved_x, self.moved_y, frame)
        elif move is None:
            move = open_move(self.moved_x, self.moved_y)
            if met is not None:
                add_contact(move, met)
        if self.floor is not None and not move.on_floor:
            move.on_floor, (move.floor, move._floor_x, move._floor_y) = True, self.floor
        self.move, self.log = move, None
        return move


@final
@mypyc_attr(acyclic=True)
class Limits:
    """A drag, and a cap on the speed: on its length or, `by_axis`, on x and y apart."""

    def __init__(self, drag: object, max_speed: object) -> None:
        self.drag: Final = checks.size(drag, "drag")
        self.by_axis: Final = not _is_number(max_speed)
        pair = max_speed if self.by_axis else (max_speed, max_speed)
        caps = checks.sequence(pair, "max_speed", "a number or a pair")
        if len(caps) != 2:
            raise ValueError(f"max_speed must be a number or a pair, but has {len(caps)} items")
        self.max_x, self.max_y = _checked_cap(caps[0]), _checked_cap(caps[1])

    def max_speed(self) -> float | tuple[float, float]:
        return (self.max_x, self.max_y) if self.by_axis else self.max_x


def _is_number(value: object) -> bool:
    return hasattr(value, "__float__") and getattr(value, "ndim", 0) == 0


def _checked_cap(value: Any) -> float:
    is_infinite = _is_number(value) and bool(value == INFINITY)
    return INFINITY if is_infinite else checks.size(value, "max_speed")


def _limits(drag: object, max_speed: object) -> Limits | None:
    """None at the defaults."""
    are_floats = isinstance(drag, float) and isinstance(max_speed, float)
    if are_floats and drag == 0.0 and max_speed == INFINITY:
        return None
    limits = Limits(drag, max_speed)
    return None if limits.drag == 0.0 and limits.max_speed() == INFINITY else limits


@mypyc_attr(allow_interpreted_subclasses=True)
class Velocity(Component):
    """How an entity moves at each step of a MotionProcessor, in pixels for each unit of `dt`.

    x, y, xy: the velocity, given as two numbers or a pair. `xy` reads a new Vector2.
    spin: degrees for each unit of `dt`, added to the Position's angle.
    acceleration: a pair, added to the velocity before it moves.
    drag: after that, the velocity is divided by `1 + drag * dt`.
    max_speed: and then capped. A number caps its length, and a pair each axis, both ways.
    response: what it does about solids: None, or a Slide, Walk, Bounce or Crowd.
    move: the Move of the last step, or None if there is no response.
    """

    __slots__ = (
        "_acceleration_x",
        "_acceleration_y",
        "_last_step",
        "_limits",
        "_response",
        "_spin",
        "_steps_to_copy",
        "_x",
        "_y",
    )

    def __init__(
        self,
        x: SupportsFloat | Point = 0.0,
        y: SupportsFloat = 0.0,
        *,
        spin: SupportsFloat = 0.0,
        acceleration: Point = (0.0, 0.0),
        drag: SupportsFloat = 0.0,
        max_speed: SupportsFloat | Point = 1e999,
        response: object = None,
    ) -> None:
        new_x, new_y = checks.point(x, y)
        new_spin = checks.number(spin, "spin")
        acceleration_x, acceleration_y = checks.pair(acceleration, "acceleration")
        limits = _limits(drag, max_speed)
        self._response = _checked_response(response, acceleration_x, acceleration_y, limits)
        self._x, self._y, self._spin = new_x, new_y, new_spin
        self._acceleration_x, self._acceleration_y = acceleration_x, acceleration_y
        self._limits = limits
        self._last_step: LastStep | None = None
        self._steps_to_copy: i64 = _STEADY
        super().__init__()
        report_change(self)

    @property
    def x(self) -> float:
        """To the right."""
        return self._x

    @x.setter
    def x(self, value: SupportsFloat) -> None:
        self._x = checks.number(value, "x")
        note_written(self)

    @property
    def y(self) -> float:
        """Downwards."""
        return self._y

    @y.setter
    def y(self, value: SupportsFloat) -> None:
        self._y = checks.number(value, "y")
        note_written(self)

    @property
    def xy(self) -> Vector2:
        """A new Vector2. Assign any pair to set both at once."""
        return Vector2(self._x, self._y)

    @xy.setter
    def xy(self, value: Point) -> None:
        self._x, self._y = checks.pair(value, "xy")
        note_written(self)

    @property
    def spin(self) -> float:
        """In degrees, turning x towards y."""
        return self._spin

    @spin.setter
    def spin(self, value: SupportsFloat) -> None:
        self._spin = checks.number(value, "spin")
        note_written(self)

    @property
    def acceleration(self) -> Vector2:
        """A new Vector2. Assign any pair."""
        return Vector2(self._acceleration_x, self._acceleration_y)

    @acceleration.setter
    def acceleration(self, value: Point) -> None:
        x, y = checks.pair(value, "acceleration")
        _checked_response(self._response, x, y, self._limits)
        self._acceleration_x, self._acceleration_y = x, y
        note_written(self)

    @property
    def drag(self) -> float:
        """Each step divides the velocity by `1 + drag * dt`."""
        return 0.0 if self._limits is None else self._limits.drag

    @drag.setter
    def drag(self, value: SupportsFloat) -> None:
        limits = _limits(value, self.max_speed)
        _checked_response(self._response, 0.0, 0.0, limits)
        self._limits = limits
        note_written(self)

    @property
    def max_speed(self) -> float | tuple[float, float]:
        """A number caps the velocity's length, and a pair each axis."""
        return INFINITY if self._limits is None else self._limits.max_speed()

    @max_speed.setter
    def max_speed(self, value: SupportsFloat | Point) -> None:
        self._limits = _limits(self.drag, value)
        note_written(self)

    @property
    def response(self) -> Response | None:
        """What it does about solids."""
        return self._response

    @response.setter
    def response(self, value: object) -> None:
        old, x, y = self._response, self._acceleration_x, self._acceleration_y
        self._response = _checked_response(value, x, y, self._limits)
        if value is None:
            self._last_step = None
        if type(old) is not type(value):
            report_change(self)

    @property
    def move(self) -> Move | None:
        """What the last step met."""
        if self._response is None:
            return None
        step = last_step(self)
        move, finisher, step.finisher = step.as_move(), step.finisher, None
        if finisher is not None:
            finisher.finish(step.entity, move)
        return move

    def _keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {"x": self._x, "y": self._y}
        if self._spin != 0.0:
            keywords["spin"] = self._spin
        if self._acceleration_x != 0.0 or self._acceleration_y != 0.0:
            keywords["acceleration"] = self._acceleration_x, self._acceleration_y
        if self.drag != 0.0:
            keywords["drag"] = self.drag
        if self.max_speed != INFINITY:
            keywords["max_speed"] = self.max_speed
        if self._response is not None:
            keywords["response"] = self._response
        return keywords


def note_written(velocity: Velocity) -> None:
    """Must follow any change to a Velocity that is not the step's own."""
    if velocity._steps_to_copy <= 0:
        for watcher in watchers_of(velocity):
            watcher.moved()
    velocity._steps_to_copy = _STEADY


def is_constant(velocity: Velocity) -> bool:
    """Whether a step changes neither it nor the angle of its Position."""
    is_accelerated = velocity._acceleration_x != 0.0 or velocity._acceleration_y != 0.0
    return velocity._spin == 0.0 and not is_accelerated and velocity._limits is None


def accelerate(entity: i64, position: Position, velocity: Velocity, dt: float) -> None:
    """All that a step does before it moves an entity: acceleration, drag, the cap and spin."""
    x = velocity._x + velocity._acceleration_x * dt
    y = velocity._y + velocity._acceleration_y * dt
    check_finite(entity, x, y)
    limits = velocity._limits
    if limits is not None:
        x, y = capped(velocity, x / (1.0 + limits.drag * dt), y / (1.0 + limits.drag * dt))
    velocity._x, velocity._y = x, y
    spin(entity, position, velocity, dt)


def spin(entity: i64, position: Position, velocity: Velocity, dt: float) -> None:
    if velocity._spin != 0.0:
        check_finite(entity, position._basis.angle + velocity._spin * dt, 0.0)
        turn_by(position, velocity._spin * dt)


def capped(velocity: Velocity, x: float, y: float) -> tuple[float, float]:
    """An x and y within a Velocity's `max_speed`."""
    limits = velocity._limits
    if limits is None:
        return x, y
    if limits.by_axis:
        return clamp(x, -limits.max_x, limits.max_x), clamp(y, -limits.max_y, limits.max_y)
    if length(x, y) > limits.max_x:
        # Halved, so that the length cannot overflow.
        half = length(x * 0.5, y * 0.5)
        x, y = x * 0.5 / half * limits.max_x, y * 0.5 / half * limits.max_x
        for _ in range(3):
            if length(x, y) > limits.max_x:
                x, y = x * _NEARLY_ALL, y * _NEARLY_ALL
    return x, y


def check_finite(entity: i64, x: float, y: float) -> None:
    if not (abs(x) <= LARGEST and abs(y) <= LARGEST):
        raise ValueError(f"the Velocity of entity {entity} takes it beyond what a float can hold")


def _checked_response(
    value: object, acceleration_x: float, acceleration_y: float, limits: Limits | None
) -> Response | None:
    if value is None:
        return None
    if not isinstance(value, (Slide, Walk, Bounce, Crowd)):
        raise checks.wrong_type("response", "None, Slide(), Walk(), Bounce() or Crowd()", value)
    if isinstance(value, Crowd) and (acceleration_x != 0.0 or acceleration_y != 0.0):
        raise ValueError(
            "acceleration must be (0, 0) with the Crowd response: nothing slows a crowd member's "
            "velocity, so it would grow without end"
        )
    if isinstance(value, Crowd) and limits is not None and limits.drag != 0.0:
        raise ValueError("drag must be 0 with the Crowd response: a member's velocity is a wish")
    return value


def last_step(velocity: Velocity) -> LastStep:
    step = velocity._last_step
    if step is None:
        step = velocity._last_step = LastStep()
    return step


def velocity_in(components: Components) -> Velocity | None:
    for component in components.values():
        if isinstance(component, Velocity):
            require_constructed(component)
            return component
    return None
