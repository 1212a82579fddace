"""The bits of a gid: the number by which a Tiled map refers to a tile and flips it."""

HORIZONTAL = 0x8000_0000
VERTICAL = 0x4000_0000
# On a hexagonal map, this turns a tile by 60 degrees instead.
DIAGONAL = 0x2000_0000
# A turn of 120 degrees. Other maps ignore it, yet one that was once hexagonal may still have it.
HEXAGONAL_TURN = 0x1000_0000
TILE_BITS = HEXAGONAL_TURN - 1
LARGEST_GID = 0xFFFF_FFFF
