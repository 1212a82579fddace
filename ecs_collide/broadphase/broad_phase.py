"""The broad phase: grids by layer rules and by size, which keeps unlike things apart."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.scalars import clamp, within_horizon
from ..geometry.tolerances import HORIZON
from .hash_grid import Entry, HashGrid
from .layers import layers_agree
from .slots import IN_USE, IS_CIRCLE, IS_PRIMITIVE, NO_SWEEP, RESHAPED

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
class LayerGroup:
    """The entries that have the same layer rules, in a grid for each class of size."""

    def __init__(self, layer: i64, collides_with: i64, static: bool, cell_size: float) -> None:
        self.layer = layer
        self.collides_with = collides_with
        self.static = static
        # Whether the rules above are only the union of its entries' rules.
        self.mixed = False
        self.cell_size = cell_size
        self.grids: list[HashGrid] = []
        self.arrivals: i64 = 0

    def pairs_with(self, layer: i64, collides_with: i64, static: bool) -> bool:
        accepted = layers_agree(self.layer, self.collides_with, layer, collides_with)
        return accepted and not (self.static and static)

    def grid_for(self, size: float) -> HashGrid:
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
        self.grids.append(HashGrid(cell_size, self.mixed))
        return self.grids[-1]

    def count(self) -> i64:
        count: i64 = 0
        for grid in self.grids:
            count += grid.count
        return count

    def rebuild_if_needed(self, may_resize: bool) -> None:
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
            for proxy in range(grid.used):
                if grid.has(proxy, IN_USE):
                    if passed % stride == 0:
                        sizes.append(_size_of(grid, proxy))
                    passed += 1
        sizes.sort()
        return sizes[(len(sizes) - 1) * 9 // 10]

    def _refile(self) -> None:
        old_grids = self.grids
        self.grids = []
        for old in old_grids:
            for proxy in range(old.used):
                if old.has(proxy, IN_USE):
                    _hand_over(old, proxy, self.grid_for(_size_of(old, proxy)))


def _size_of(grid: HashGrid, proxy: i64) -> float:
    left, top, right, bottom = grid.extent(proxy)
    return max(right - left, bottom - top)


def _hand_over(old: HashGrid, old_proxy: i64, grid: HashGrid) -> None:
    entry = old.entry(old_proxy)
    grid.add(entry, old.keys[old_proxy])
    proxy = i64(entry.proxy)
    x, y = old.place(old_proxy)
    grid.put(proxy, x, y, old.extent(old_proxy))
    start_x, start_y = old.start(old_proxy)
    grid.set_start(proxy, start_x, start_y)
    grid.mark(proxy, old.marks[old_proxy] & (NO_SWEEP | RESHAPED | IS_PRIMITIVE | IS_CIRCLE))
    entry.on_proxy_changed()


def _usable_cell(size: float) -> float:
    return clamp(size, _SMALLEST_CELL, HORIZON)


@final
class BroadPhase:
    def __init__(self, cell_size: float | None) -> None:
        self.sizes_itself = cell_size is None
        self.cell_size = _DEFAULT_CELL if cell_size is None else _usable_cell(cell_size)
        self.groups: list[LayerGroup] = []

    def file(
        self, entry: Entry, key: i64, layer: i64, collides_with: i64, static: bool, size: float
    ) -> None:
        """Give an entry a slot in the grid that suits it. Its box follows with `Grid.put`."""
        group = self._stratum_for(layer, collides_with, static)
        grid = group.grid_for(size)
        if entry.grid is not grid:
            remove_proxy(entry)
            grid.add(entry, key)
            group.arrivals += 1

    def _stratum_for(self, layer: i64, collides_with: i64, static: bool) -> LayerGroup:
        for group in self.groups:
            same_bits = group.layer == layer and group.collides_with == collides_with
            if same_bits and group.static == static:
                return group
        mixed = len(self.groups) >= _MOST_PURE_STRATA
        shared = self._stratum_to_share(layer, collides_with, static) if mixed else None
        if shared is not None:
            shared.layer |= layer
            shared.collides_with |= collides_with
            return shared
        group = LayerGroup(layer, collides_with, static, self.cell_size)
        group.mixed = mixed
        self.groups.append(group)
        return group

    def _stratum_to_share(self, layer: i64, collides_with: i64, static: bool) -> LayerGroup | None:
        """Preferably one whose members would still be known not to pair among themselves."""
        fallback: LayerGroup | None = None
        pairs_with_itself = layer & collides_with != 0
        for group in self.groups:
            if group.mixed and group.static == static:
                paired_before = group.layer & group.collides_with != 0
                pairs_after = (group.layer | layer) & (group.collides_with | collides_with) != 0
                if paired_before == pairs_after == pairs_with_itself:
                    return group
                fallback = group
        return fallback if len(self.groups) >= _MOST_STRATA else None

    def rebuild_if_needed(self) -> None:
        for group in self.groups:
            group.rebuild_if_needed(self.sizes_itself)
            if not group.grids:
                self.groups = [kept for kept in self.groups if kept is not group]

    def grids(self) -> list[HashGrid]:
        return [grid for group in self.groups for grid in group.grids]

    def query_box(
        self, left: float, top: float, right: float, bottom: float, layers: i64, out: list[Entry]
    ) -> None:
        """Append, in no fixed order, the entries that touch a box and may be on those layers."""
        left, top = within_horizon(left), within_horizon(top)
        right, bottom = within_horizon(right), within_horizon(bottom)
        for group in self.groups:
            if group.layer & layers:
                for grid in group.grids:
                    for i in range(grid.search((left, top, right, bottom))):
                        out.append(grid.entry(i64(grid.found[i])))


def remove_proxy(entry: Entry) -> None:
    grid = entry.grid
    if grid is not None:
        grid.remove(entry)
