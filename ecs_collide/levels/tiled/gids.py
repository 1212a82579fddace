"""The bits of a gid: the number by which a Tiled map refers to a tile and flips it."""

HORIZONTAL = 0x8000_0000
VERTICAL = 0x4000_0000
DIAGONAL = 0x2000_0000
# It means nothing on a rectangular grid, yet a map that was once hexagonal may still have it.
HEXAGONAL_TURN = 0x1000_0000
TILE_BITS = HEXAGONAL_TURN - 1
LARGEST_GID = 0xFFFF_FFFF

ALL_FLIPS = tuple(flips * DIAGONAL for flips in range(8))
