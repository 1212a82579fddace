"""How a search is handed the convex pieces of a form."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.basis import IDENTITY, Basis
from ..geometry.convex import ONE_WAY, Convex
from ..geometry.scalars import Bounds, within_horizon
from ..geometry.tolerances import HORIZON, INFINITY, LARGEST, PAD

_UNTURNED: Final = Convex()


@final
@mypyc_attr(weakrefs=True)
class PartList:
    """Stands for a compound's parts, or a map's tiles, as they were once assigned."""


@final
@mypyc_attr(acyclic=True)
class PartId:
    """Which part or tile of a shape some pieces came from."""

    def __init__(self, part_list: PartList, index: int) -> None:
        self.part_list: Final = part_list
        self.index: Final = index


@mypyc_attr(acyclic=True)
class Visitor:
    """A search through the pieces that reach into a window.

    Forms with many pieces split themselves into regions, open the one of lowest `rank` first, and
    skip those ranked above `limit`: branch and bound. So one traversal serves overlaps, rays and
    nearest points.
    """

    def __init__(self, piece: Convex) -> None:
        # Filled anew for each call of `take`. A search inside a search needs its own.
        self.piece = piece
        self.left = self.top = -HORIZON
        self.right = self.bottom = HORIZON
        self.limit = LARGEST
        self.skipped_flags: i64 = 0
        # The cell of a tile map that the current piece belongs to.
        self.column: i64 = 0
        self.row: i64 = 0
        # The part that it belongs to, if any.
        self.part: PartId | None = None

    def rank(self, left: float, top: float, right: float, bottom: float) -> float:
        """A lower bound on the score of any piece in a box."""
        return 0.0

    def take(self, piece: Convex) -> None:
        """Look at one piece. It is overwritten afterwards: copy it to keep it."""
        raise NotImplementedError

    def stop(self) -> None:
        self.limit = -1.0

    def stopped(self) -> bool:
        return self.limit < 0.0

    def look_at(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left = within_horizon(left - PAD)
        self.top = within_horizon(top - PAD)
        self.right = within_horizon(right + PAD)
        self.bottom = within_horizon(bottom + PAD)

    def sees(self, left: float, top: float, right: float, bottom: float) -> bool:
        return (
            left <= self.right and right >= self.left and top <= self.bottom and bottom >= self.top
        )

    def rank_if_seen(self, left: float, top: float, right: float, bottom: float) -> float:
        if self.sees(left, top, right, bottom):
            return self.rank(left, top, right, bottom)
        return INFINITY

    def offer(self, basis: Basis, flags: i64) -> None:
        """Hand over the piece that a form has just filled in."""
        piece, is_wanted = self.piece, not (flags & self.skipped_flags or self.stopped())
        left, top, right, bottom = piece.bounds()
        if is_wanted and self.sees(left, top, right, bottom):
            piece.flags = flags
            if flags & ONE_WAY:
                piece.up_x, piece.up_y = -basis.down_x, -basis.down_y
            self.take(piece)

    def offer_rectangle(self, box: Bounds, basis: Basis, x: float, y: float, flags: i64) -> None:
        """Hand over a rectangle that turns with its basis."""
        left, top, right, bottom = box
        piece = self.piece
        if basis is IDENTITY or basis.keeps_boxes:
            left, top, right, bottom = basis.apply_to_box(left, top, right, bottom)
            piece.set_box(x + left, y + top, x + right, y + bottom, 0.0)
        else:
            _UNTURNED.set_box(left, top, right, bottom, 0.0)
            piece.set_placed(_UNTURNED, basis, x, y)
        self.offer(basis, flags)
