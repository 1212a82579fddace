"""The broad phase: grids by layer rules and by size, which keeps unlike things apart."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.scalars import clamp, within_horizon
from ..geometry.tolerances import HORIZON
from .grid import Entry, Grid
from .slots import FILLED, PATHLESS, PLAIN, REMADE, ROUND

_DEFAULT_CELL: Final = 32.0
# Any smaller, and cell numbers at the horizon would not fit 64 bits.
_SMALLEST_CELL: Final = 1.0 / 128.0
_COARSENING: Final = 4.0
_CELL_TO_BODY: Final = 2.0
_SAMPLE_SIZE: Final = 128
# Every stratum is tried against every other, so beyond the first few, different rules share them.
_MOST_PURE_STRATA: Final = 48
_MOST_STRATA: Final = 80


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
        self.grids.append(Grid(cell_size, self.mixed))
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
                slots += grid.used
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
            for slot in range(grid.used):
                if grid.has(slot, FILLED):
                    if passed % stride == 0:
                        sizes.append(_size_of(grid, slot))
                    passed += 1
        sizes.sort()
        return sizes[(len(sizes) - 1) * 9 // 10]

    def _refile(self) -> None:
        old_grids = self.grids
        self.grids = []
        for old in old_grids:
            for slot in range(old.used):
                if old.has(slot, FILLED):
                    _hand_over(old, slot, self.grid_for(_size_of(old, slot)))


def _size_of(grid: Grid, slot: i64) -> float:
    left, top, right, bottom = grid.extent(slot)
    return max(right - left, bottom - top)


def _hand_over(old: Grid, old_slot: i64, grid: Grid) -> None:
    entry = old.entry(old_slot)
    grid.add(entry, old.keys[old_slot])
    slot = i64(entry.slot)
    x, y = old.place(old_slot)
    grid.put(slot, x, y, old.extent(old_slot))
    start_x, start_y = old.start(old_slot)
    grid.set_start(slot, start_x, start_y)
    grid.mark(slot, old.marks[old_slot] & (PATHLESS | REMADE | PLAIN | ROUND))
    entry.refiled()


def _usable_cell(size: float) -> float:
    return clamp(size, _SMALLEST_CELL, HORIZON)


@final
class Index:
    def __init__(self, cell_size: float | None) -> None:
        self.sizes_itself = cell_size is None
        self.cell_size = _DEFAULT_CELL if cell_size is None else _usable_cell(cell_size)
        self.strata: list[Stratum] = []

    def file(
        self, entry: Entry, key: i64, layer: i64, collides_with: i64, static: bool, size: float
    ) -> None:
        """Give an entry a slot in the grid that suits it. Its box follows with `Grid.put`."""
        stratum = self._stratum_for(layer, collides_with, static)
        grid = stratum.grid_for(size)
        if entry.grid is not grid:
            unfile(entry)
            grid.add(entry, key)
            stratum.arrivals += 1

    def _stratum_for(self, layer: i64, collides_with: i64, static: bool) -> Stratum:
        for stratum in self.strata:
            same_bits = stratum.layer == layer and stratum.collides_with == collides_with
            if same_bits and stratum.static == static:
                return stratum
        mixed = len(self.strata) >= _MOST_PURE_STRATA
        shared = self._stratum_to_share(layer, collides_with, static) if mixed else None
        if shared is not None:
            shared.layer |= layer
            shared.collides_with |= collides_with
            return shared
        stratum = Stratum(layer, collides_with, static, self.cell_size)
        stratum.mixed = mixed
        self.strata.append(stratum)
        return stratum

    def _stratum_to_share(self, layer: i64, collides_with: i64, static: bool) -> Stratum | None:
        """Preferably one whose members would still be known not to pair among themselves."""
        fallback: Stratum | None = None
        pairs_with_itself = layer & collides_with != 0
        for stratum in self.strata:
            if stratum.mixed and stratum.static == static:
                paired_before = stratum.layer & stratum.collides_with != 0
                pairs_after = (stratum.layer | layer) & (stratum.collides_with | collides_with) != 0
                if paired_before == pairs_after == pairs_with_itself:
                    return stratum
                fallback = stratum
        return fallback if len(self.strata) >= _MOST_STRATA else None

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
                    for i in range(grid.search((left, top, right, bottom))):
                        out.append(grid.entry(i64(grid.found[i])))


def unfile(entry: Entry) -> None:
    grid = entry.grid
    if grid is not None:
        grid.remove(entry)
