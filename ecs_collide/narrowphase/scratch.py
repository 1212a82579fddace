"""The buffers that searches fill with the pieces that they are looking at.

Allocating them for each search would cost more than most searches do. None holds anything once its
search has returned, so any call may be made between two searches; but they are the reason that the
library is not thread-safe.
"""

from typing import Final

from ..geometry.convex import Convex

# For a search through pairs of pieces.
MOVING_PIECE: Final = Convex()
FIXED_PIECE: Final = Convex()
DIFFERENCE: Final = Convex()

# For the one pair search that runs inside another: see one_way.py.
INNER_MOVING_PIECE: Final = Convex()
INNER_FIXED_PIECE: Final = Convex()
INNER_DIFFERENCE: Final = Convex()

# For a search through one form. It may run inside a pair search, but starts no search itself.
LONE_PIECE: Final = Convex()
