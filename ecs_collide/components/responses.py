"""What an entity with a Velocity does when it meets a solid: immutable values, to be shared."""

from __future__ import annotations

from typing import Any, Final, SupportsFloat, SupportsIndex, TypeVar, final

from mypy_extensions import i64, mypyc_attr
from pygame import Vector2

from .. import checks
from ..checks import ALL, Point
from ..geometry.scalars import length
from ..geometry.up_frame import UPRIGHT, UpFrame
from ..pickling import check_format, stored
from .component import repr_of

_Kind = TypeVar("_Kind", bound="Response")
# The settings of all the responses, in the order in which each takes its own.
_DEFAULTS: Final[dict[str, object]] = {
    "restitution": 1.0,
    "weight": 1.0,
    "layers": ALL,
    "nudge": 0.0,
    "up": (0.0, -1.0),
    "max_slope": 45.0,
    "snap": None,
    "step": 0.0,
    "drop": False,
    "push_layers": 0,
}


@mypyc_attr(acyclic=True)
class Response:
    """The base of Slide, Walk, Bounce and Crowd.

    layers: only these stop the entity.
    replace(**changes): a copy with those settings changed.
    """

    __slots__ = ("_frame", "_layers", "_nudge", "_push_layers")

    def __init__(self, layers: SupportsIndex) -> None:
        self._layers = checks.layer_bits(layers, "layers")
        self._frame, self._nudge = UPRIGHT, 0.0
        self._push_layers: i64 = 0

    @property
    def layers(self) -> int:
        """The layers that stop the entity."""
        return self._layers

    def replace(self: _Kind, /, **changes: Any) -> _Kind:
        """A copy with those settings changed."""
        settings = self._settings()
        kind: Any = type(self)
        for name in changes:
            if name not in settings:
                known = ", ".join(settings)
                raise TypeError(f"{kind.__name__} has no setting {name!r}; it has {known}")
        changed: _Kind = kind(**(settings | changes))
        return changed

    def __replace__(self: _Kind, /, **changes: Any) -> _Kind:
        return self.replace(**changes)

    def _settings(self) -> dict[str, Any]:
        settings = {name: getattr(self, name) for name in _DEFAULTS if hasattr(self, name)}
        if isinstance(self, Walk):
            settings["up"] = self._up_x, self._up_y
        return settings

    def _keywords(self) -> dict[str, Any]:
        return {name: value for name, value in self._settings().items() if value != _DEFAULTS[name]}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Response) and other._settings() == self._settings()

    def __hash__(self) -> int:
        return hash(tuple(self._settings().items()))

    def __repr__(self) -> str:
        return repr_of(self, self._keywords())

    def __copy__(self) -> Response:
        return self

    def __deepcopy__(self, memo: object) -> Response:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Not by `__setstate__`: compiled, calling `__init__` on an instance does nothing."""
        return stored(type(self), self._keywords())

    @classmethod
    def _unpickle(cls, version: object, keywords: Any) -> object:
        check_format(cls.__name__, version)
        kind: Any = cls
        return kind(**keywords)


@final
@mypyc_attr(acyclic=True)
class Slide(Response):
    """Move as by `move_and_slide`, with that call's keywords, and lose the blocked velocity."""

    __slots__ = ()

    def __init__(
        self,
        *,
        layers: SupportsIndex = ALL,
        nudge: SupportsFloat = 0.0,
        push_layers: SupportsIndex = 0,
    ) -> None:
        super().__init__(layers)
        self._nudge = checks.size(nudge, "nudge")
        self._push_layers = checks.layer_bits(push_layers, "push_layers")

    @property
    def nudge(self) -> float:
        """How far it steers round a corner that it clips."""
        return self._nudge

    @property
    def push_layers(self) -> int:
        """The layers whose solids it shoves ahead."""
        return self._push_layers


@final
@mypyc_attr(acyclic=True)
class Walk(Response):
    """Move as by `walk`, with that call's keywords, and lose the blocked velocity."""

    __slots__ = ("_drop", "_max_slope", "_snap", "_snaps_to_slope", "_step", "_up_x", "_up_y")

    def __init__(
        self,
        *,
        layers: SupportsIndex = ALL,
        nudge: SupportsFloat = 0.0,
        up: Point = (0.0, -1.0),
        max_slope: SupportsFloat = 45.0,
        snap: SupportsFloat | None = None,
        step: SupportsFloat = 0.0,
        drop: object = False,
        push_layers: SupportsIndex = 0,
    ) -> None:
        super().__init__(layers)
        self._nudge = checks.size(nudge, "nudge")
        self._step = checks.size(step, "step")
        self._snaps_to_slope = snap is None
        self._snap = 0.0 if snap is None else checks.size(snap, "snap")
        self._up_x, self._up_y = checks.pair(up, "up")
        self._max_slope = checks.size(max_slope, "max_slope")
        self._frame = _checked_frame(self._up_x, self._up_y, self._max_slope)
        self._drop = checks.flag(drop, "drop")
        self._push_layers = checks.layer_bits(push_layers, "push_layers")

    @property
    def nudge(self) -> float:
        """How far it steers, in the air, round a corner that it clips."""
        return self._nudge

    @property
    def up(self) -> Vector2:
        """A copy of the direction against gravity."""
        return Vector2(self._up_x, self._up_y)

    @property
    def max_slope(self) -> float:
        """The steepest floor, in degrees."""
        return self._max_slope

    @property
    def snap(self) -> float | None:
        """How far it reaches down to stay on the ground; None for what `max_slope` needs."""
        return None if self._snaps_to_slope else self._snap

    @property
    def step(self) -> float:
        """The highest ledge that it climbs."""
        return self._step

    @property
    def drop(self) -> bool:
        """Whether it falls through one-way shapes."""
        return self._drop

    @property
    def push_layers(self) -> int:
        """The layers whose solids it shoves sideways."""
        return self._push_layers


@final
@mypyc_attr(acyclic=True)
class Bounce(Response):
    """Be reflected by solids.

    restitution: the share of the speed into a surface that comes back, from 0 to 1.
    weight: two Bounce entities share the impulse by it.
    """

    __slots__ = ("_restitution", "_weight")

    def __init__(
        self,
        restitution: SupportsFloat = 1.0,
        *,
        weight: SupportsFloat = 1.0,
        layers: SupportsIndex = ALL,
    ) -> None:
        super().__init__(layers)
        self._restitution = checks.size(restitution, "restitution")
        if self._restitution > 1.0:
            raise ValueError(f"restitution must be from 0 to 1, not {self._restitution:g}")
        self._weight = _checked_weight(weight)

    @property
    def restitution(self) -> float:
        """The share of the speed into a surface that comes back."""
        return self._restitution

    @property
    def weight(self) -> float:
        """The heavier of two yields less."""
        return self._weight


@final
@mypyc_attr(acyclic=True)
class Crowd(Response):
    """Give way to other Crowd members, the less the greater `weight` is, and slide along walls."""

    __slots__ = ("_weight",)

    def __init__(self, weight: SupportsFloat = 1.0, *, layers: SupportsIndex = ALL) -> None:
        super().__init__(layers)
        self._weight = _checked_weight(weight)

    @property
    def weight(self) -> float:
        """The heavier of two yields less."""
        return self._weight


def _checked_weight(value: object) -> float:
    weight = checks.number(value, "weight")
    if weight <= 0.0:
        raise ValueError(f"weight must be more than 0, not {weight:g}")
    return weight


def _checked_frame(up_x: float, up_y: float, max_slope: float) -> UpFrame:
    if up_x == 0.0 and up_y == -1.0 and max_slope == 45.0:
        return UPRIGHT
    size = length(up_x, up_y)
    if size == 0.0:
        raise ValueError("up must have a direction, not be (0, 0)")
    if max_slope > 90.0:
        raise ValueError(f"max_slope must be from 0 to 90 degrees, not {max_slope:g}")
    return UpFrame(up_x / size, up_y / size, max_slope)
