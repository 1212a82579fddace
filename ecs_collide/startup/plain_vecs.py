"""What the package uses of librt.vecs, for a Python that has no librt, as in a browser.

Numbers go in an array, which converts them and checks their range as a vec does.
"""

from array import array
from collections.abc import Callable, Iterable, MutableSequence
from typing import Any

from mypy_extensions import i16, i32, i64, u8

Items = MutableSequence[Any]

_TYPE_CODES: dict[object, str] = {float: "d", i64: "q", i32: "i", i16: "h", u8: "B"}


class vec:
    def __class_getitem__(cls, item_type: object) -> Callable[..., Items]:
        code = _TYPE_CODES.get(item_type)

        def create(items: Iterable[Any] = (), /, *, capacity: int = 0) -> Items:
            return array(code, items) if code else list(items)

        return create


def append(items: Items, item: object, /) -> Items:
    items.append(item)
    return items


def extend(items: Items, more: Iterable[Any], /) -> Items:
    items.extend(more)
    return items
