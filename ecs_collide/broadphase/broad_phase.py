"""The broad phase: hash grids by layer rules and by size, which keeps unlike things apart.

It creates and destroys proxies and answers box queries. `find_pairs` and `ray_traversal` search it
in other ways. It knows nothing of shapes: exact tests are left to the caller.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..geometry.scalars import Bounds, clamp, within_horizon
from ..geometry.tolerances import HORIZON
from .hash_grid import Entry, HashGrid
from .layers import Rules
from .proxies import NO_KIN

_DEFAULT_CELL: Final = 32.0
# Every group is tried against every other, so beyond the first few, different rules share them.
_MOST_PURE_GROUPS: Final = 48
_MOST_GROUPS: Final = 80
# Any smaller, and fine units at the horizon would not fit 64 bits.
_SMALLEST_CELL: Final = 1.0 / 16.0
# Each grid's cells are this many times as wide as the last one's.
_COARSENING: Final = 4.0
# A box that is this much larger than usual goes in the next grid, lest it widen the cells of all.
_CELL_TO_BOX: Final = 1.6
_SAMPLE_SIZE: Final = 128


@final
class LayerGroup:
    """The entries that have the same layer rules, with a grid for each class of size."""

    def __init__(self, rules: Rules, is_mixed: bool, cell_size: float) -> None:
        self.layer, self.collides_with, self.traits = rules
        # Whether its layer bits are only the union of its entries' bits.
        self.is_mixed: Final = is_mixed
        self.cell_size = cell_size
        self.grids: list[HashGrid] = []
        # The entries that have come since the cell size was last judged.
        self.arrivals: i64 = 0

    def rules(self) -> Rules:
        return self.layer, self.collides_with, self.traits

    def count(self) -> i64:
        count: i64 = 0
        for grid in self.grids:
            count += grid.count
        return count

    def entries(self) -> list[Entry]:
        return [entry for grid in self.grids for entry in grid.entries if entry is not None]

    def put(self, entry: Entry, x: float, y: float, extent: Bounds) -> None:
        grid = self._grid_for(_size_of(extent), entry.spine is not None)
        self.arrivals += i64(entry.grid is not grid)
        grid.put(entry, x, y, extent)

    def _grid_for(self, size: float, has_spine: bool) -> HashGrid:
        cell_size = self.cell_size
        while cell_size < size:
            cell_size *= _COARSENING
        # The main grid also takes rather small things, so that a typical game needs just one.
        if size * 8.0 < self.cell_size:
            while size * _COARSENING <= cell_size and cell_size >= _SMALLEST_CELL * _COARSENING:
                cell_size /= _COARSENING
        for grid in self.grids:
            if grid.cell_size == cell_size and grid.has_spines == has_spine:
                return grid
        self.grids.append(HashGrid(cell_size, has_spine))
        return self.grids[-1]

    def rebuild_if_needed(self, may_resize: bool) -> None:
        """Drop empty grids, and start afresh if the cells no longer suit or most lie idle."""
        count = self.count()
        used: i64 = 0
        for grid in self.grids:
            if grid.count == 0:
                self.grids = [kept for kept in self.grids if kept.count > 0]
            else:
                used += grid.used
        must_rebuild = used > 4 * count + 64
        if may_resize and self.arrivals > max(count >> 1, 8) and count > 0:
            self.arrivals = 0
            sample = self.entries()[:: 1 + count // _SAMPLE_SIZE]
            sizes = sorted([_size_of(entry.extent()) for entry in sample])
            # The usual size is that which nine in ten stay under.
            ideal = _usable_cell(sizes[(len(sizes) - 1) * 9 // 10] * _CELL_TO_BOX)
            if not 0.8 < ideal / self.cell_size < 1.25:
                self.cell_size, must_rebuild = ideal, True
        if must_rebuild:
            entries, self.grids = self.entries(), []
            for entry in entries:
                x, y = entry.place()
                self.put(entry, x, y, entry.extent())
                entry.on_proxy_changed()
            self.arrivals = 0


@final
class BroadPhase:
    def __init__(self, cell_size: float | None) -> None:
        self.sizes_itself: Final = cell_size is None
        self.cell_size: Final = _DEFAULT_CELL if cell_size is None else _usable_cell(cell_size)
        self.groups: list[LayerGroup] = []

    def put(self, entry: Entry, rules: Rules, x: float, y: float, extent: Bounds) -> None:
        """Give an entry a place and a box, in the grid that suits it."""
        self._group_for(rules).put(entry, x, y, extent)

    def remove(self, entry: Entry) -> None:
        grid = entry.grid
        if grid is not None:
            grid.remove(entry)

    def _group_for(self, rules: Rules) -> LayerGroup:
        layer, collides_with, traits = rules
        for group in self.groups:
            same_bits = group.layer == layer and group.collides_with == collides_with
            if same_bits and group.traits == traits:
                return group
        is_mixed = len(self.groups) >= _MOST_PURE_GROUPS
        shared = self._group_to_share(rules) if is_mixed else None
        if shared is not None:
            shared.layer |= layer
            shared.collides_with |= collides_with
            return shared
        self.groups.append(LayerGroup(rules, is_mixed, self.cell_size))
        return self.groups[-1]

    def _group_to_share(self, rules: Rules) -> LayerGroup | None:
        """Preferably one whose members would still be known not to pair among themselves."""
        layer, collides_with, traits = rules
        fallback: LayerGroup | None = None
        for group in self.groups:
            if group.is_mixed and group.traits == traits:
                before = group.layer & group.collides_with != 0
                after = (group.layer | layer) & (group.collides_with | collides_with) != 0
                if before == after == (layer & collides_with != 0):
                    return group
                fallback = group
        return fallback if len(self.groups) >= _MOST_GROUPS else None

    def rebuild_if_needed(self) -> None:
        for group in self.groups:
            group.rebuild_if_needed(self.sizes_itself)
            if not group.grids:
                self.groups = [kept for kept in self.groups if kept is not group]

    def has_trait(self, trait: i64) -> bool:
        return any(group.traits & trait for group in self.groups)

    def grids(self) -> list[HashGrid]:
        return [grid for group in self.groups for grid in group.grids]

    def query_box_except(
        self, box: Bounds, layers: i64, traits: i64, out: list[Entry], kin: i64 = NO_KIN
    ) -> None:
        """Append, in no fixed order, the entries that touch a box and may be on those layers.

        It leaves out those that have any of some traits, and most of a kin.
        """
        left, top = within_horizon(box[0]), within_horizon(box[1])
        right, bottom = within_horizon(box[2]), within_horizon(box[3])
        for group in self.groups:
            if group.layer & layers and not group.traits & traits:
                for grid in group.grids:
                    for i in range(grid.search_except((left, top, right, bottom), kin)):
                        out.append(grid.entry(grid.found[i]))

    def release(self) -> None:
        """Grids and their entries refer to each other: spare the garbage collector."""
        for grid in self.grids():
            grid.entries.clear()
        self.groups = []


def _size_of(extent: Bounds) -> float:
    return max(extent[2] - extent[0], extent[3] - extent[1])


def _usable_cell(size: float) -> float:
    return clamp(size, _SMALLEST_CELL, HORIZON)
