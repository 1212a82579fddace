"""As much of pygame-ce as the replay uses. Its WebAssembly build is not on PyPI or npm."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

__version__ = "stand-in"
IS_CE = True

# It serves as `pygame.mask` too.
sys.modules["pygame.mask"] = sys.modules[__name__]
from_surface = None


class Surface: ...


class Rect: ...


class FRect: ...


class Vector2:
    def __init__(self, x: Any = 0.0, y: float | None = None) -> None:
        if y is None:
            x, y = x if isinstance(x, Iterable) else (x, x)
        self.x, self.y = float(x), float(y)

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> float:
        return (self.x, self.y)[index]

    def __add__(self, other: Sequence[float]) -> Vector2:
        return Vector2(self.x + other[0], self.y + other[1])

    def __sub__(self, other: Sequence[float]) -> Vector2:
        return Vector2(self.x - other[0], self.y - other[1])

    def __mul__(self, factor: float) -> Vector2:
        return Vector2(self.x * factor, self.y * factor)

    def __neg__(self) -> Vector2:
        return Vector2(-self.x, -self.y)


class Mask:
    """Laid out as pygame's is on a 32-bit machine: strips one word wide, from top to bottom."""

    def __init__(self, size: tuple[int, int], fill: bool = False) -> None:
        self.width, self.height = size
        self.words = array("I", [0] * ((self.width + 31) // 32 * self.height))
        if fill:
            for x, y in self._pixels():
                self.set_at((x, y))

    def __buffer__(self, flags: int) -> memoryview:
        return memoryview(self.words)

    def get_size(self) -> tuple[int, int]:
        return self.width, self.height

    def get_at(self, pixel: tuple[int, int]) -> int:
        x, y = pixel
        return self.words[x // 32 * self.height + y] >> x % 32 & 1

    def set_at(self, pixel: tuple[int, int]) -> None:
        x, y = pixel
        self.words[x // 32 * self.height + y] |= 1 << x % 32

    def draw(self, other: Mask, offset: Sequence[int]) -> None:
        for x, y in filter(other.get_at, other._pixels()):
            if 0 <= x + offset[0] < self.width and 0 <= y + offset[1] < self.height:
                self.set_at((x + offset[0], y + offset[1]))

    def _pixels(self) -> list[tuple[int, int]]:
        return [(x, y) for x in range(self.width) for y in range(self.height)]
