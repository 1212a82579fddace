"""Copy on write, so that a snapshot need not copy cells or pixels that are never edited."""

from __future__ import annotations

from weakref import ref

from ..forms.bitmap import Bitmap
from .tile_values import TileValues

Grid = Bitmap | TileValues


class Loan:
    """Cells or pixels as they were when lent: the shape's own, until that is about to edit them."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        # A hash of the contents, once a checksum has needed it.
        self.digest: str | None = None


class Lender:
    """Lends a shape's grid to snapshots, and copies it for them before the shape edits it."""

    __slots__ = ("_latest",)

    def __init__(self) -> None:
        self._latest: ref[Loan] | None = None

    def lend(self, grid: Grid) -> Loan:
        loan = self._loan_of(grid) or Loan(grid)
        self._latest = ref(loan)
        return loan

    def take_back(self, loan: Loan) -> Grid:
        """The lent grid, to be the shape's own again. The loan goes on."""
        self._latest = ref(loan)
        return loan.grid

    def before_edit(self, grid: Grid) -> None:
        """The loan gets the copy, since forms refer to the grid itself."""
        loan = self._loan_of(grid)
        if loan is not None:
            loan.grid = grid.copy()
        self._latest = None

    def _loan_of(self, grid: Grid) -> Loan | None:
        loan = None if self._latest is None else self._latest()
        return loan if loan is not None and loan.grid is grid else None
