"""The Velocity component."""

from __future__ import annotations

from typing import Any, SupportsFloat

from mypy_extensions import mypyc_attr
from pygame import Vector2

from .. import checks
from ..checks import Point
from ..components.component import Component, report_change, require_constructed, watchers_of
from ..components.responses import Crowd, Response
from ..contacts.mover_contacts import MoverContact
from ..esper_link.journal import Components
from ..geometry.up_frame import UpFrame
from .move_result import Move, add_contact, flat_move, open_move


class MoveFinisher:
    """Adds to a Move what was not worth working out unless somebody reads it."""

    def finish(self, move: Move) -> None:
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True)
class Velocity(Component):
    """How an entity moves at each step of a MotionProcessor, in pixels for each unit of `dt`.

    x, y, xy: the velocity. `xy` reads a new Vector2 and takes any pair.
    spin: degrees for each unit of `dt`, added to the Position's angle.
    acceleration: a pair, added to the velocity before it moves.
    response: what it does about solids: None, or a Slide, Walk, Bounce or Crowd.
    move: the Move of the last step, or None if there is no response.
    """

    __slots__ = (
        "_acceleration_x",
        "_acceleration_y",
        "_finisher",
        "_frame",
        "_is_constant",
        "_is_packed",
        "_met",
        "_move",
        "_moved_x",
        "_moved_y",
        "_response",
        "_spin",
        "_stepped_in",
        "_was_written",
        "_x",
        "_y",
    )

    def __init__(
        self,
        x: SupportsFloat = 0.0,
        y: SupportsFloat = 0.0,
        *,
        spin: SupportsFloat = 0.0,
        acceleration: Point = (0.0, 0.0),
        response: object = None,
    ) -> None:
        new_x, new_y = checks.number(x, "x"), checks.number(y, "y")
        new_spin = checks.number(spin, "spin")
        acceleration_x, acceleration_y = checks.pair(acceleration, "acceleration")
        self._response = _checked_response(response, acceleration_x, acceleration_y)
        self._x = new_x
        self._y = new_y
        # Whether it has neither spin nor acceleration.
        self._is_constant = new_spin == 0.0 and acceleration_x == 0.0 and acceleration_y == 0.0
        # Whether the step has a copy of x and y, and whether they were written since it last ran.
        self._is_packed = self._was_written = False
        self._spin = new_spin
        self._acceleration_x = acceleration_x
        self._acceleration_y = acceleration_y
        # Marks the step that last accelerated it, as several entities may share it.
        self._stepped_in: object = None
        # The last step: a Move or, if it met one thing at most, what one is made from.
        # The frame is that of a walk on flat ground, or None.
        self._move: Move | None = None
        self._moved_x = 0.0
        self._moved_y = 0.0
        self._met: MoverContact | None = None
        self._frame: UpFrame | None = None
        self._finisher: MoveFinisher | None = None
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
        _judge_constancy(self)

    @property
    def acceleration(self) -> Vector2:
        """A new Vector2. Assign any pair."""
        return Vector2(self._acceleration_x, self._acceleration_y)

    @acceleration.setter
    def acceleration(self, value: Point) -> None:
        x, y = checks.pair(value, "acceleration")
        _checked_response(self._response, x, y)
        self._acceleration_x, self._acceleration_y = x, y
        _judge_constancy(self)

    @property
    def response(self) -> Response | None:
        """What it does about solids."""
        return self._response

    @response.setter
    def response(self, value: object) -> None:
        old = self._response
        self._response = _checked_response(value, self._acceleration_x, self._acceleration_y)
        if value is None:
            note_open_step(self, 0.0, 0.0)
        if type(old) is not type(value):
            report_change(self)

    @property
    def move(self) -> Move | None:
        """What the last step met."""
        if self._response is None:
            return None
        move = last_move(self)
        finisher = self._finisher
        if finisher is not None:
            self._finisher = None
            finisher.finish(move)
        return move

    def _keywords(self) -> dict[str, Any]:
        keywords: dict[str, Any] = {"x": self._x, "y": self._y}
        if self._spin != 0.0:
            keywords["spin"] = self._spin
        if self._acceleration_x != 0.0 or self._acceleration_y != 0.0:
            keywords["acceleration"] = self._acceleration_x, self._acceleration_y
        if self._response is not None:
            keywords["response"] = self._response
        return keywords


def note_written(velocity: Velocity) -> None:
    """Must follow any change to a Velocity with no response that is not the step's own."""
    velocity._was_written = True
    if velocity._is_packed:
        velocity._is_packed = False
        for watcher in watchers_of(velocity):
            watcher.moved()


def _judge_constancy(velocity: Velocity) -> None:
    note_written(velocity)
    is_accelerated = velocity._acceleration_x != 0.0 or velocity._acceleration_y != 0.0
    velocity._is_constant = velocity._spin == 0.0 and not is_accelerated


def _checked_response(
    value: object, acceleration_x: float, acceleration_y: float
) -> Response | None:
    if value is None:
        return None
    if not isinstance(value, Response):
        raise checks.wrong_type("response", "None, Slide(), Walk(), Bounce() or Crowd()", value)
    if isinstance(value, Crowd) and (acceleration_x != 0.0 or acceleration_y != 0.0):
        raise ValueError(
            "acceleration must be (0, 0) with the Crowd response: nothing slows a crowd member's "
            "velocity, so it would grow without end"
        )
    return value


def note_open_step(velocity: Velocity, moved_x: float, moved_y: float) -> None:
    velocity._move = velocity._finisher = velocity._met = None
    velocity._moved_x, velocity._moved_y = moved_x, moved_y


def note_only_contact(velocity: Velocity, met: MoverContact, frame: UpFrame | None) -> None:
    """Add to an open step the floor of a walk on flat ground or, with no frame, a slide's wall."""
    velocity._met, velocity._frame = met, frame


def last_move(velocity: Velocity) -> Move:
    move, met, frame = velocity._move, velocity._met, velocity._frame
    if move is not None:
        return move
    if met is not None and frame is not None:
        move = flat_move(met, velocity._moved_x, frame)
    else:
        move = open_move(velocity._moved_x, velocity._moved_y)
        if met is not None:
            add_contact(move, met)
    velocity._move = move
    return move


def note_move(velocity: Velocity, move: Move) -> None:
    velocity._move = move
    velocity._finisher = velocity._met = None


def velocity_in(components: Components) -> Velocity | None:
    for component in components.values():
        if isinstance(component, Velocity):
            require_constructed(component)
            return component
    return None
