"""Copy on write, so that a snapshot need not copy cells or pixels that are never edited."""

from weakref import WeakValueDictionary

from ..forms.bitmap import Bitmap
from .tile_grid import TileValues

Grid = Bitmap | TileValues


class Loan:
    """Cells or pixels as they were when lent: the shape's own, until that is about to edit them."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        # A hash of the contents, once a checksum has needed it.
        self.digest: str | None = None


# By the id of the grid, which its loan keeps alive.
_loans: WeakValueDictionary[int, Loan] = WeakValueDictionary()


def lend(grid: Grid) -> Loan:
    return _loans.setdefault(id(grid), Loan(grid))


def end_loan(grid: Grid) -> None:
    """Before an edit. The loan gets a copy, since forms refer to the grid itself."""
    if loan := _loans.pop(id(grid), None):
        loan.grid = grid.copy()
        _loans[id(loan.grid)] = loan
