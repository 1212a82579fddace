"""The broad phase: grids by layer rules and by size, which keeps unlike things apart."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.scalars import clamp, within_horizon
from ..geometry.tolerances import HORIZON
from .grid import Entry, Grid, Tracer

_DEFAULT_CELL: Final = 32.0
# Any smaller, and cell numbers at the horizon would not fit 64 bits.
_SMALLEST_CELL: Final = 1.0 / 128.0
_COARSENING: Final = 4.0
_CELL_TO_BODY: Final = 2.0
_SAMPLE_SIZE: Final = 128
# Every stratum is tried against every other, so beyond this many the rest share one.
_MOST_STRATA: Final = 48
_FIRST_TRACE_SPAN: Final = 512.0


@final
class Stratum:
    """The entries that have the same layer rules, in a grid for each class of size."""

    def __init__(self, layer: i64, collides_with: i64, static: bool, cell_size: float) -> None:
        self.layer = layer
        self.collides_with = collides_with
        self.static = static
        # Whether the rules above are only the union of its entries' rules.
        self.mixed = False
        self.cell_size = cell_size
        self.grids: list[Grid] = []
        self.arrivals: i64 = 0

    def pairs_with(self, layer: i64, collides_with: i64, static: bool) -> bool:
        accepted = self.collides_with & layer != 0 and collides_with & self.layer != 0
        return accepted and not (self.static and static)

    def grid_for(self, size: float) -> Grid:
        cell_size = self.cell_size
        while cell_size < size:
            cell_size *= _COARSENING
        # The main grid also takes rather small things, so that a typical game needs just one.
        if size * 8.0 < self.cell_size:
            while size * _COARSENING <= cell_size and cell_size >= _SMALLEST_CELL * _COARSENING:
                cell_size /= _COARSENING
        for grid in self.grids:
            if grid.cell_size == cell_size:
                return grid
        self.grids.append(Grid(cell_size))
        return self.grids[-1]

    def count(self) -> i64:
        count: i64 = 0
        for grid in self.grids:
            count += grid.count
        return count

    def tidy(self, may_resize: bool) -> None:
        """Drop empty grids, and refile everything if the cells no longer suit or lie idle."""
        count = self.count()
        slots: i64 = 0
        for grid in self.grids:
            if grid.count == 0:
                self.grids = [kept for kept in self.grids if kept.count > 0]
            else:
                slots += grid.slots()
        refile = slots > 4 * count + 64
        if may_resize and self.arrivals > max(count >> 1, 8) and count > 0:
            self.arrivals = 0
            ideal = _usable_cell(self._typical_size(count) * _CELL_TO_BODY)
            if not 0.8 < ideal / self.cell_size < 1.25:
                self.cell_size = ideal
                refile = True
        if refile:
            self._refile()

    def _typical_size(self, count: i64) -> float:
        """The size that nine in ten stay under."""
        sizes: list[float] = []
        stride = 1 + count // _SAMPLE_SIZE
        passed: i64 = 0
        for grid in self.grids:
            for slot in range(grid.slots()):
                if grid.is_filled(slot):
                    if passed % stride == 0:
                        width = grid.rights[slot] - grid.lefts[slot]
                        sizes.append(max(width, grid.bottoms[slot] - grid.tops[slot]))
                    passed += 1
        sizes.sort()
        return sizes[(len(sizes) - 1) * 9 // 10]

    def _refile(self) -> None:
        old_grids = self.grids
        self.grids = []
        for old in old_grids:
            for slot in range(old.slots()):
                if old.is_filled(slot):
                    left, top = old.lefts[slot], old.tops[slot]
                    right, bottom = old.rights[slot], old.bottoms[slot]
                    grid = self.grid_for(max(right - left, bottom - top))
                    grid.add(old.entry(slot), left, top, right, bottom)


def _usable_cell(size: float) -> float:
    return clamp(size, _SMALLEST_CELL, HORIZON)


@final
class Index:
    def __init__(self, cell_size: float | None) -> None:
        self.sizes_itself = cell_size is None
        self.cell_size = _DEFAULT_CELL if cell_size is None else _usable_cell(cell_size)
        self.strata: list[Stratum] = []

    def file(
        self,
        entry: Entry,
        layer: i64,
        collides_with: i64,
        static: bool,
        left: float,
        top: float,
        right: float,
        bottom: float,
    ) -> None:
        """Add an entry, or refile one whose size or rules may have changed."""
        stratum = self._stratum_for(layer, collides_with, static)
        grid = stratum.grid_for(max(right - left, bottom - top))
        if entry.grid is grid:
            grid.move(i64(entry.slot), left, top, right, bottom)
            return
        unfile(entry)
        grid.add(entry, left, top, right, bottom)
        stratum.arrivals += 1

    def _stratum_for(self, layer: i64, collides_with: i64, static: bool) -> Stratum:
        overflow: Stratum | None = None
        for stratum in self.strata:
            if stratum.static != static:
                continue
            if stratum.mixed:
                overflow = stratum
            elif stratum.layer == layer and stratum.collides_with == collides_with:
                return stratum
        if overflow is None or len(self.strata) < _MOST_STRATA:
            stratum = Stratum(layer, collides_with, static, self.cell_size)
            stratum.mixed = len(self.strata) >= _MOST_STRATA
            self.strata.append(stratum)
            return stratum
        overflow.layer |= layer
        overflow.collides_with |= collides_with
        return overflow

    def tidy(self) -> None:
        for stratum in self.strata:
            stratum.tidy(self.sizes_itself)
            if not stratum.grids:
                self.strata = [kept for kept in self.strata if kept is not stratum]

    def grids(self) -> list[Grid]:
        return [grid for stratum in self.strata for grid in stratum.grids]

    def collect(
        self, left: float, top: float, right: float, bottom: float, layers: i64, out: list[Entry]
    ) -> None:
        """Append, in no fixed order, the entries that touch a box and may be on those layers."""
        left, top = within_horizon(left), within_horizon(top)
        right, bottom = within_horizon(right), within_horizon(bottom)
        for stratum in self.strata:
            if stratum.layer & layers:
                for grid in stratum.grids:
                    for i in range(grid.search(left, top, right, bottom)):
                        out.append(grid.entry(i64(grid.found[i])))

    def trace_first(self, tracer: Tracer, layers: i64) -> None:
        """Go a growing way along the path in all grids, so a hit in one spares the others."""
        span = min(_FIRST_TRACE_SPAN, tracer.path.length)
        exhausted: list[Grid] = []
        while True:
            unfinished = False
            for stratum in self.strata:
                if stratum.layer & layers:
                    for grid in stratum.grids:
                        if exhausted and grid in exhausted:
                            continue
                        if grid.trace(tracer, span):
                            exhausted.append(grid)
                        else:
                            unfinished = True
            if not unfinished or span >= min(tracer.limit, tracer.path.length):
                return
            span = min(span * 4.0, tracer.path.length)


def unfile(entry: Entry) -> None:
    grid = entry.grid
    if grid is not None:
        grid.remove(entry)
