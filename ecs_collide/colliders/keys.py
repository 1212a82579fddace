"""A collider's key: its entity's id, followed by a number for the type of its shape."""

from __future__ import annotations

from typing import Final, final
from zlib import crc32

from mypy_extensions import i64

KIND_BITS: Final = 20
_KINDS: Final = 1 << 20

# These come first, in this order. The order of keys breaks ties, so it must never change.
_OWN_SHAPES: Final = [
    "TileMap", "AABB", "Circle", "Segment", "Capsule", "Polygon", "PixelMask", "Compound",
]  # fmt: skip


def entity_of(key: i64) -> i64:
    return key >> KIND_BITS


def kind_of(key: i64) -> i64:
    return key & (_KINDS - 1)


@final
class ShapeKinds:
    """Numbers the types under which esper holds shapes.

    A number comes from the type's name, not from the order in which types turn up, so that two
    players' games break ties alike.
    """

    def __init__(self) -> None:
        self.numbers: dict[type, int] = {}
        self.types: dict[int, type] = {}

    def key(self, entity: i64, kind: type) -> i64:
        number = self.numbers.get(kind)
        if number is None:
            number = _preferred_number(kind)
            while number in self.types:
                number = (number + 1) % _KINDS
            self.numbers[kind], self.types[number] = number, kind
        return entity << KIND_BITS | i64(number)

    def adopt(self, types: dict[int, type]) -> bool:
        """Number some types as another world did. Returns whether the others keep their numbers."""
        agrees = all(
            self.numbers.get(kind, number) == number and self.types.get(number, kind) is kind
            for number, kind in types.items()
        )
        if not agrees:
            self.numbers, self.types = {}, {}
        for number, kind in types.items():
            self.numbers[kind], self.types[number] = number, kind
        return agrees

    def type_of(self, key: i64) -> type:
        return self.types[kind_of(key)]


def _preferred_number(kind: type) -> int:
    name = str(getattr(kind, "__qualname__", kind))
    if name in _OWN_SHAPES and kind.__module__ == "ecs_collide":
        return _OWN_SHAPES.index(name)
    return len(_OWN_SHAPES) + crc32(name.encode()) % (_KINDS - len(_OWN_SHAPES))
