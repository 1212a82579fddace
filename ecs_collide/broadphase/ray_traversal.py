"""Following a ray, or a box that moves along one, through the grids: a few cells at a time."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.ray import Ray
from ..geometry.scalars import Bounds, within_horizon
from ..geometry.tolerances import INFINITY, LARGEST, PAD
from .broad_phase import BroadPhase
from .chains import Walk, square_round
from .hash_grid import Entry, HashGrid
from .proxies import INDEX, IS_CIRCLE

_CELLS_IN_STRETCH: Final = 3.0
_FIRST_SPAN: Final = 512.0
_ROUNDING: Final = 1e-14
# In cells: more than packing can shift a box by.
_PACKING: Final = 0.05
_WALK: Final = Walk()


@mypyc_attr(acyclic=True)
class RayCallback:
    """Is shown, once each, the entries that a box passes as it moves along a ray."""

    def __init__(self, ray: Ray, extent: Bounds, kin: i64) -> None:
        self.ray: Final = ray
        self.left, self.top = extent[0] - PAD, extent[1] - PAD
        self.right, self.bottom = extent[2] + PAD, extent[3] + PAD
        # How far to either side of the ray the box extends.
        wide, tall = max(-self.left, self.right), max(-self.top, self.bottom)
        self.reach: Final = wide * abs(ray.dy) + tall * abs(ray.dx)
        # Entries of this kin are of no interest, nor those further along the ray than `limit`.
        self.kin: Final = kin
        self.limit = LARGEST
        self.fetched = 0.0

    def on_proxy(self, entry: Entry) -> None:
        raise NotImplementedError

    def trace_through(self, broad_phase: BroadPhase, layers: i64) -> None:
        """Span by span, so that a near hit in one grid spares the others."""
        start, end = 0.0, _FIRST_SPAN
        while start <= min(self.ray.length, self.limit + PAD):
            for group in broad_phase.groups:
                if group.layer & layers:
                    for grid in group.grids:
                        self.trace(grid, start, end)
            start, end = end, 4.0 * end if end < 1e4 else INFINITY

    def trace(self, grid: HashGrid, start: float, end: float) -> None:
        """What it gets to between two distances. Once a scan would be quicker, the rest is one."""
        size = max(self.right - self.left, self.bottom - self.top)
        stretch = _CELLS_IN_STRETCH * grid.cell_size + size
        budget, cost = float(grid.used), grid.search_cost(stretch, stretch)
        while start < end and start <= min(self.ray.length, self.limit + PAD):
            budget -= cost
            stop = min(start + stretch, end) if budget > 0.0 else end
            self._show_stretch(grid, start, stop, self._search(grid, start, stop, budget > 0.0))
            start = stop

    def _search(self, grid: HashGrid, start: float, end: float, by_cells: bool) -> i64:
        """Put the proxies that are near a stretch in the grid's `found`, and count them."""
        ray, walk, chains = self.ray, _WALK, grid.chains
        end = min(min(end, ray.length), self.limit + PAD)
        x, y = ray.at(start)
        end_x, end_y = ray.at(end)
        slack = (abs(ray.x) + abs(ray.y) + end + self.reach) * _ROUNDING
        window = (
            within_horizon(min(x, end_x) + self.left - slack),
            within_horizon(min(y, end_y) + self.top - slack),
            within_horizon(max(x, end_x) + self.right + slack),
            within_horizon(max(y, end_y) + self.bottom + slack),
        )
        if by_cells:
            grid.rehash()
        if not (by_cells and walk.search(chains, window, self.kin, grid.kins)):
            return grid.scan(window, self.kin)
        # The packed boxes rule most out, with no cache miss at their records. This is in cells.
        scale, slant, count = chains.cells_per_pixel(), abs(ray.dx) + abs(ray.dy), i64(0)
        aside = (float(walk.row) - y * scale) * ray.dx - (float(walk.column) - x * scale) * ray.dy
        reach = (self.reach + 2.0 * slack) * scale + _PACKING
        near, found, links, flags = walk.found, grid.found, chains.links, grid.flags
        for i in range(walk.count):
            proxy = found[count & INDEX] = near[i & INDEX] & INDEX
            across, down, half = square_round(links[2 * proxy], walk.column, walk.row)
            breadth = half * (1.0 if flags[proxy] & IS_CIRCLE else slant) + reach
            count += i64(not abs(aside + down * ray.dx - across * ray.dy) > breadth)
        return count

    def _show_stretch(self, grid: HashGrid, start: float, end: float, count: i64) -> None:
        """The nearest comes first, as it may draw the limit in."""
        found, nearest, kept = grid.found, INFINITY, i64(0)
        for i in range(count):
            # In so short a loop, the cache misses of records and entries overlap.
            self.fetched = grid.place(found[i])[0] + float(grid.entry(found[i]).proxy)
        for i in range(count):
            distance = self._distance_to(grid.box(proxy := found[i]))
            if start <= distance < end:
                found[kept] = proxy
                if distance < nearest:
                    found[kept], found[0], nearest = found[0], proxy, distance
                kept += 1
        if kept == 0 or nearest > self.limit + PAD:
            return
        # The callback may search this grid too.
        others = found[1:kept]
        self.on_proxy(grid.entry(found[0]))
        for proxy in others:
            if self._distance_to(grid.box(proxy)) <= self.limit + PAD:
                self.on_proxy(grid.entry(proxy))

    def _distance_to(self, box: Bounds) -> float:
        left, top = box[0] - self.right, box[1] - self.bottom
        right, bottom = box[2] - self.left, box[3] - self.top
        misses = self.ray.passes_by(left, top, right, bottom)
        return INFINITY if misses else self.ray.reaches_box(left, top, right, bottom)


@final
class _Collector(RayCallback):
    def __init__(self, ray: Ray, extent: Bounds, kin: i64) -> None:
        super().__init__(ray, extent, kin)
        self.entries: Final[list[Entry]] = []

    def on_proxy(self, entry: Entry) -> None:
        self.entries.append(entry)


def entries_along(grid: HashGrid, ray: Ray, extent: Bounds, kin: i64) -> list[Entry]:
    collector = _Collector(ray, extent, kin)
    collector.trace(grid, 0.0, INFINITY)
    return collector.entries
