"""Searching through pairs of convex pieces, one from each of two forms."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Form
from ..forms.visitor import Visitor
from ..geometry.convex import Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.ray import Ray
from ..geometry.signed_distance import distance_to_box
from ..geometry.tolerances import INFINITY, PAD

# Pair searches never run inside one another, so they share these buffers.
_MOVER_PIECE: Final = Convex()
_FIXED_PIECE: Final = Convex()
_DIFFERENCE: Final = Convex()


@mypyc_attr(acyclic=True)
class PairSearch(Visitor):
    """Meets every pair of pieces that could touch while the mover's position is in a range.

    The mover's pieces stay relative to its position, so the difference of a pair is the set of
    positions at which the two meet.
    """

    def __init__(self) -> None:
        super().__init__(_FIXED_PIECE)
        self.mover = _MOVER_PIECE
        self.positions = (0.0, 0.0, 0.0, 0.0)
        self.skipped_mover_flags: i64 = 0

    def meet(self, difference: Convex, fixed: Convex) -> None:
        raise NotImplementedError

    def finish_mover_piece(self) -> None:
        """Called after all pairs of one piece of the mover."""

    def take(self, piece: Convex) -> None:
        minkowski_difference(_DIFFERENCE, self.mover, piece)
        self.meet(_DIFFERENCE, piece)

    def run(self, mover: Form, fixed: Form, x: float, y: float) -> None:
        """Search with `fixed` at (x, y), and the mover anywhere in `positions`."""
        left, top, right, bottom = self.positions
        pieces = _MoverPieces(self, fixed, x, y)
        pieces.look_at(
            x + fixed.left - right,
            y + fixed.top - bottom,
            x + fixed.right - left,
            y + fixed.bottom - top,
        )
        mover.visit_at(pieces, 0.0, 0.0)

    def run_piece(self, fixed: Form, x: float, y: float) -> None:
        """Search with the one piece that is in `mover`."""
        left, top, right, bottom = self.positions
        mover = self.mover
        self.look_at(
            left + mover.left - mover.radius,
            top + mover.top - mover.radius,
            right + mover.right + mover.radius,
            bottom + mover.bottom + mover.radius,
        )
        fixed.visit_at(self, x, y)
        self.finish_mover_piece()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _MoverPieces(Visitor):
    def __init__(self, search: PairSearch, fixed: Form, x: float, y: float) -> None:
        super().__init__(search.mover)
        self.search = search
        self.fixed = fixed
        self.x = x
        self.y = y

    def take(self, piece: Convex) -> None:
        if piece.flags & self.search.skipped_mover_flags:
            return
        self.search.run_piece(self.fixed, self.x, self.y)
        if self.search.stopped():
            self.stop()


@mypyc_attr(acyclic=True)
class PlacedSearch(PairSearch):
    """A pair search with the mover at one position."""

    def __init__(self, x: float, y: float) -> None:
        super().__init__()
        self.x = x
        self.y = y
        self.positions = (x, y, x, y)

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        """Rule out the parts of the window that a slanted or round mover is nowhere near."""
        mover = self.mover
        left, top, right, bottom = left - self.x, top - self.y, right - self.x, bottom - self.y
        if mover.is_point():
            gap = distance_to_box(mover.left, mover.top, left, top, right, bottom)
            return INFINITY if gap > mover.radius + PAD else 0.0
        for edge in range(mover.count):
            near_x = left if mover.normal_xs[edge] > 0.0 else right
            near_y = top if mover.normal_ys[edge] > 0.0 else bottom
            if mover.beyond_edge(edge, near_x, near_y) > mover.radius + PAD:
                return INFINITY
        return 0.0


@mypyc_attr(acyclic=True)
class PathSearch(PairSearch):
    """A pair search with the mover anywhere along a path, nearest regions first."""

    def __init__(self, path: Ray) -> None:
        super().__init__()
        self.path = path
        self.positions = path.box(path.length)

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        mover = self.mover
        grow = mover.radius + PAD
        return self.path.reaches_box(
            left - mover.right - grow,
            top - mover.bottom - grow,
            right - mover.left + grow,
            bottom - mover.top + grow,
        )
