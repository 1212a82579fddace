"""Turning what a user passes into plain values, or into an error that names the field."""

import operator
import reprlib
from collections.abc import Mapping
from typing import Any, Final, Protocol

from mypy_extensions import i64
from pygame import Vector2

from .geometry.tolerances import LARGEST

ALL: Final = 0xFFFFFFFF
_VECTOR: Final[object] = Vector2


class Point(Protocol):
    """Any pair of numbers: a tuple, a list, a Vector2, a numpy array."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Any: ...


def wrong_type(field: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{field} must be {wanted}, not {type(value).__name__} {reprlib.repr(value)}")


def number(value: object, field: str) -> float:
    result = value if isinstance(value, float) else _as_float(value, field)
    if not abs(result) <= LARGEST:
        raise ValueError(f"{field} must be finite, not {result}")
    return float(result)


def _as_float(value: Any, field: str) -> float:
    try:
        # float() would also parse text.
        if isinstance(value, int) or (
            hasattr(value, "__float__") and not isinstance(value, (str, bytes, complex))
        ):
            return float(value)
    except OverflowError:
        raise ValueError(f"{field} is too large to be a float") from None
    except (TypeError, ValueError):
        pass
    raise wrong_type(field, "a number", value)


def size(value: object, field: str) -> float:
    result = number(value, field)
    if result < 0.0:
        raise ValueError(f"{field} must not be negative, not {result:g}")
    return result


def pair(value: Any, field: str) -> tuple[float, float]:
    if type(value) is tuple:
        both: tuple[object, ...] = value
        if len(both) == 2:
            return number(both[0], field), number(both[1], field)
    items = sequence(value, field, "a pair of numbers")
    if len(items) != 2:
        raise ValueError(f"{field} must be a pair of numbers, but has {len(items)} items")
    return number(items[0], field), number(items[1], field)


def point(x: Any, y: object) -> tuple[float, float]:
    """From two numbers, or from a pair in `x` with `y` left at its default of 0.0."""
    if isinstance(x, (float, int)) or not isinstance(y, float) or y != 0.0 or not is_sequence(x):
        return number(x, "x"), number(y, "y")
    return pair(x, "x, y")


def rectangle(value: object, field: str, signed: bool = False) -> tuple[float, float, float, float]:
    """Left, top, width and height, from four numbers or from two pairs."""
    items = sequence(value, field, "(left, top, width, height)")
    if len(items) == 2:
        items = pair(items[0], field) + pair(items[1], field)
    if len(items) != 4:
        raise ValueError(f"{field} must be (left, top, width, height), but has {len(items)} items")
    return (
        number(items[0], field),
        number(items[1], field),
        number(items[2], field + " width") if signed else size(items[2], field + " width"),
        number(items[3], field + " height") if signed else size(items[3], field + " height"),
    )


def sequence(value: Any, field: str, wanted: str) -> Any:
    kind = type(value)
    if kind is tuple or kind is list or kind is _VECTOR or is_sequence(value):
        return value
    raise wrong_type(field, wanted, value)


def is_sequence(value: Any) -> bool:
    if not hasattr(value, "__getitem__") or isinstance(value, (str, bytes, Mapping)):
        return False
    # A numpy scalar has those methods too.
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0


def whole(value: Any, field: str) -> int:
    if type(value) is int:
        return value
    try:
        return int(operator.index(value))
    except TypeError:
        raise wrong_type(field, "an integer", value) from None


def whole_i64(value: object, field: str) -> i64:
    result = whole(value, field)
    if not -(1 << 63) <= result < 1 << 63:
        raise ValueError(f"{field} must fit in 64 bits with a sign, not {reprlib.repr(result)}")
    return i64(result)


def flag(value: object, field: str) -> bool:
    if isinstance(value, bool):
        return value
    # numpy's bool is not an int, and has had two names.
    if isinstance(value, int) or type(value).__name__ in ("bool", "bool_"):
        return bool(value)
    raise wrong_type(field, "True or False", value)


def layer_bits(value: object, field: str) -> i64:
    """Negative values come from `~x`."""
    bits = whole(value, field)
    if not -ALL - 1 <= bits <= ALL:
        raise ValueError(f"{field} must fit in 32 bits, not {bits:#x}")
    return i64(bits & ALL)


def component_types(kinds: tuple[object, ...], call: str) -> None:
    for kind in kinds:
        if not isinstance(kind, type):
            raise wrong_type(f"each argument of {call}", "a component type", kind)


def entity_id(value: object, field: str) -> i64:
    entity = whole(value, field)
    if not 0 <= entity < 1 << 60:
        raise ValueError(f"{field} must be an entity id, not {entity}")
    return i64(entity)
