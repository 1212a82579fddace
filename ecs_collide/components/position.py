"""The Position component."""

from __future__ import annotations

from typing import Any, Final, SupportsFloat, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr
from pygame import Vector2

from .. import checks
from ..broadphase.proxies import INDEX, Proxies, move_proxy
from ..checks import Point
from ..geometry.basis import IDENTITY, Basis, make_basis
from ..geometry.tolerances import FAR
from .component import Component, report_change, require_constructed, watchers_of

FETCHED: Final = 256


@final
@mypyc_attr(acyclic=True)
class FirstPose:
    """How a Position was constructed."""

    def __init__(self, x: float, y: float, basis: Basis) -> None:
        self.x, self.y, self.basis = x, y, basis


@mypyc_attr(allow_interpreted_subclasses=True)
class Position(Component):
    """Where an entity is, in pixels, with y pointing down: `Position(x, y)` or `Position(pair)`.

    Its shapes are flipped (`flip_x`, `flip_y`), scaled (`scale`) and turned (`angle`, in degrees,
    x towards y) about this point, in that order. `xy` reads a new Vector2 and takes any pair.
    `to_world(point)` takes a point out of this frame, and `to_local(point)` into it.
    """

    # So few that a Position fills two cache lines, and shares no memory pool with a Velocity.
    __slots__ = ("_basis", "_first", "_is_new", "_proxies", "_proxy", "_x", "_y")

    def __init__(
        self,
        x: SupportsFloat | Point = 0.0,
        y: SupportsFloat = 0.0,
        *,
        angle: SupportsFloat = 0.0,
        scale: SupportsFloat = 1.0,
        flip_x: object = False,
        flip_y: object = False,
    ) -> None:
        new_x, new_y = checks.point(x, y)
        basis = make_basis(
            checks.number(angle, "angle"),
            checks.size(scale, "scale"),
            checks.flag(flip_x, "flip_x"),
            checks.flag(flip_y, "flip_y"),
        )
        if not self._constructed:
            super().__init__()
            self._x, self._y, self._basis = new_x, new_y, basis
            # Where moves are written for the first watcher, instead of telling it.
            self._proxies: Proxies | None = None
            self._proxy: i32 = 0
            # Until a world has seen it, a swept path starts where it was constructed.
            self._is_new = True
        else:
            place(self, new_x, new_y)
            _orient(self, basis.angle, basis.scale, basis.flip_x, basis.flip_y)
        self._first = FirstPose(new_x, new_y, basis)

    @property
    def x(self) -> float:
        """Pixels to the right."""
        return self._x

    @x.setter
    def x(self, value: SupportsFloat) -> None:
        place(self, checks.number(value, "x"), self._y)

    @property
    def y(self) -> float:
        """Pixels down."""
        return self._y

    @y.setter
    def y(self, value: SupportsFloat) -> None:
        place(self, self._x, checks.number(value, "y"))

    @property
    def xy(self) -> Vector2:
        """A new Vector2. Assign any pair to set both at once."""
        return Vector2(self._x, self._y)

    @xy.setter
    def xy(self, value: Point) -> None:
        x, y = checks.pair(value, "xy")
        place(self, x, y)

    @property
    def angle(self) -> float:
        """Degrees, turning x towards y."""
        return self._basis.angle

    @angle.setter
    def angle(self, value: SupportsFloat) -> None:
        old = self._basis
        _orient(self, checks.number(value, "angle"), old.scale, old.flip_x, old.flip_y)

    @property
    def scale(self) -> float:
        """One factor for both axes. At 0 nothing collides."""
        return self._basis.scale

    @scale.setter
    def scale(self, value: SupportsFloat) -> None:
        old = self._basis
        _orient(self, old.angle, checks.size(value, "scale"), old.flip_x, old.flip_y)

    @property
    def flip_x(self) -> bool:
        """Whether its shapes are mirrored left to right."""
        return self._basis.flip_x

    @flip_x.setter
    def flip_x(self, value: object) -> None:
        old = self._basis
        _orient(self, old.angle, old.scale, checks.flag(value, "flip_x"), old.flip_y)

    @property
    def flip_y(self) -> bool:
        """Whether its shapes are mirrored top to bottom."""
        return self._basis.flip_y

    @flip_y.setter
    def flip_y(self, value: object) -> None:
        old = self._basis
        _orient(self, old.angle, old.scale, old.flip_x, checks.flag(value, "flip_y"))

    def to_world(self, point: Point) -> Vector2:
        """A point of this frame, seen from outside it. For a child, see `world_position`."""
        x, y = checks.pair(point, "point")
        x, y = self._basis.apply(x, y)
        return Vector2(self._x + x, self._y + y)

    def to_local(self, point: Point) -> Vector2:
        """The inverse of `to_world`."""
        x, y = checks.pair(point, "point")
        if self._basis.collapses:
            raise ValueError("a Position with a scale of zero has no frame of its own")
        return Vector2(self._basis.apply_inverse(x - self._x, y - self._y))

    def _keywords(self) -> dict[str, Any]:
        basis = self._basis
        keywords: dict[str, Any] = {"x": self._x, "y": self._y}
        if basis.angle != 0.0:
            keywords["angle"] = basis.angle
        if basis.scale != 1.0:
            keywords["scale"] = basis.scale
        if basis.flip_x:
            keywords["flip_x"] = True
        if basis.flip_y:
            keywords["flip_y"] = True
        return keywords

    def _restore(self, keywords: dict[str, Any]) -> None:
        super()._restore(keywords)
        self._is_new = False


def place(position: Position, x: float, y: float) -> None:
    if x != position._x or y != position._y:
        position._x, position._y = x, y
        proxies = position._proxies
        if proxies is not None and is_near_enough(x, y):
            move_proxy(proxies, i64(position._proxy), x, y)
        elif position._watcher is not None:
            position._watcher.moved()
        if position._more_watchers is not None:
            for watcher in position._more_watchers:
                watcher.moved()


def fetch(positions: vec[Position | None], first: i64) -> float:
    """Read some into the cache, unless they are few. In so short a loop, many misses overlap."""
    total = 0.0
    for row in range(first, min(first + FETCHED, len(positions) * i64(len(positions) > FETCHED))):
        if (position := positions[row & INDEX]) is not None:
            total += position._x
    return total


def is_near_enough(x: float, y: float) -> bool:
    """Whether a shape placed here can collide."""
    return abs(x) <= FAR and abs(y) <= FAR


def _orient(position: Position, angle: float, scale: float, flip_x: bool, flip_y: bool) -> None:
    old = position._basis
    if angle != old.angle or scale != old.scale or flip_x != old.flip_x or flip_y != old.flip_y:
        position._basis = make_basis(angle, scale, flip_x, flip_y)
        report_change(position)


def turn_by(position: Position, degrees: float) -> None:
    for watcher in watchers_of(position):
        watcher.spun(position, degrees)
    old = position._basis
    _orient(position, old.angle + degrees, old.scale, old.flip_x, old.flip_y)


def placement(at: object, field: str) -> tuple[float, float, Basis]:
    """Read an argument that is a Position or a pair."""
    if isinstance(at, Position):
        require_constructed(at)
        return at._x, at._y, at._basis
    x, y = checks.pair(at, field)
    return x, y, IDENTITY
