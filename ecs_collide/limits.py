"""Sizes past which input is refused, before any large allocation."""

from typing import Final

MAX_CELLS: Final = 1 << 28
MAX_TILE_VALUES: Final = 32_767
MAX_POLYGON_POINTS: Final = 10_000
MAX_NESTING: Final = 100
# Compounds may share parts, so a few nested ones can describe astronomically many.
MAX_COMPOUND_PARTS: Final = 1_000_000
