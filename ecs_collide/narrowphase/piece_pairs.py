"""Searching through pairs of convex pieces, one from each of two forms.

Searches share their buffers, as allocating them would cost more than most searches do. That is why
the library is not thread-safe.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Form
from ..forms.visitor import Visitor
from ..geometry.convex import Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.ray import Ray
from ..geometry.scalars import grown, shifted
from ..geometry.signed_distance import distance_to_box
from ..geometry.tolerances import INFINITY, PAD

_MOVING_PIECE: Final = Convex()
_FIXED_PIECE: Final = Convex()
_DIFFERENCE: Final = Convex()
# For a search through one form. It may run inside a pair search, but starts no search itself.
LONE_PIECE: Final = Convex()


@final
@mypyc_attr(acyclic=True)
class PiecePair:
    """Copies of two pieces and of their Minkowski difference."""

    def __init__(self) -> None:
        self.moving: Final = Convex()
        self.fixed: Final = Convex()
        self.difference: Final = Convex()

    def set(self, moving: Convex, fixed: Convex, difference: Convex) -> None:
        self.moving.set_copy(moving)
        self.fixed.set_copy(fixed)
        self.difference.set_copy(difference)


# The best pair of the latest search that kept one: the deepest, or the first that was hit.
KEPT: Final = PiecePair()


@mypyc_attr(acyclic=True)
class PairSearch(Visitor):
    """The midphase: offers each pair of pieces that could touch, from a moving and a fixed form.

    The moving form may be anywhere in the range `positions`. Its pieces stay relative to its
    position, so a pair's Minkowski difference is the set of positions at which the two overlap.
    """

    def __init__(self) -> None:
        super().__init__(_FIXED_PIECE)
        self.moving = _MOVING_PIECE
        self.positions = (0.0, 0.0, 0.0, 0.0)
        self.skipped_moving_flags: i64 = 0

    def on_pair(self, difference: Convex, fixed: Convex) -> None:
        raise NotImplementedError

    def rank_moving(self, left: float, top: float, right: float, bottom: float) -> float:
        """As `rank`, for a region of the moving form, relative to its position."""
        return 0.0

    def finish_moving_piece(self) -> None:
        """Called after all pairs of one moving piece."""

    def take(self, piece: Convex) -> None:
        minkowski_difference(_DIFFERENCE, self.moving, piece)
        self.on_pair(_DIFFERENCE, piece)

    def search(self, moving: Form, fixed: Form, x: float, y: float) -> None:
        """Search with `fixed` at (x, y), and `moving` anywhere in `positions`."""
        left, top, right, bottom = self.positions
        pieces = _MovingPieces(self, fixed, x, y)
        box = shifted(fixed.bounds(), x, y)
        pieces.look_at(box[0] - right, box[1] - bottom, box[2] - left, box[3] - top)
        moving.visit_at(pieces, 0.0, 0.0)

    def search_piece(self, fixed: Form, x: float, y: float) -> None:
        """Search with the one piece that is in `moving`."""
        left, top, right, bottom = self.positions
        box = self.moving.bounds()
        self.look_at(left + box[0], top + box[1], right + box[2], bottom + box[3])
        fixed.visit_at(self, x, y)
        self.finish_moving_piece()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _MovingPieces(Visitor):
    """The outer loop of a pair search."""

    def __init__(self, search: PairSearch, fixed: Form, x: float, y: float) -> None:
        super().__init__(search.moving)
        self.search, self.fixed, self.x, self.y = search, fixed, x, y

    def take(self, piece: Convex) -> None:
        if piece.flags & self.search.skipped_moving_flags:
            return
        self.search.search_piece(self.fixed, self.x, self.y)
        self.limit = self.search.limit

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        return self.search.rank_moving(left, top, right, bottom)


@mypyc_attr(acyclic=True)
class PlacedSearch(PairSearch):
    """A pair search with the moving form at one position."""

    def __init__(self, x: float, y: float) -> None:
        super().__init__()
        self.x, self.y, self.positions = x, y, (x, y, x, y)

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        """Rule out the parts of the window that a slanted or round piece is nowhere near."""
        moving = self.moving
        left, top, right, bottom = left - self.x, top - self.y, right - self.x, bottom - self.y
        if moving.is_point():
            gap = distance_to_box(moving.left, moving.top, left, top, right, bottom)
            return INFINITY if gap > moving.radius + PAD else 0.0
        for edge in range(moving.count):
            near_x = left if moving.normal_xs[edge] > 0.0 else right
            near_y = top if moving.normal_ys[edge] > 0.0 else bottom
            if moving.beyond_edge(edge, near_x, near_y) > moving.radius + PAD:
                return INFINITY
        return 0.0


@mypyc_attr(acyclic=True)
class RaySearch(PairSearch):
    """A pair search with the moving form anywhere along a ray, nearest regions first."""

    def __init__(self, ray: Ray) -> None:
        super().__init__()
        self.ray = ray
        self.positions = ray.box(ray.length)

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        box = grown(self.moving.bounds(), PAD)
        return self.ray.reaches_box(left - box[2], top - box[3], right - box[0], bottom - box[1])
