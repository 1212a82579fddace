"""Following a ray, or a box that moves along one, through the grids: a few cells at a time."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.ray import Ray
from ..geometry.scalars import Bounds, within_horizon
from ..geometry.tolerances import INFINITY, LARGEST, PAD
from .broad_phase import BroadPhase
from .hash_grid import Entry, HashGrid
from .proxies import IS_CIRCLE

_CELLS_IN_STRETCH: Final = 3.0
_FIRST_SPAN: Final = 512.0
_ROUNDING: Final = 1e-14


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
            self._show_stretch(grid, start, stop)
            start = stop

    def _show_stretch(self, grid: HashGrid, start: float, end: float) -> None:
        """The nearest comes first, as it may draw the limit in."""
        count = self._search(grid, start, end)
        found, nearest = grid.found, INFINITY
        kept: i64 = 0
        for i in range(count):
            proxy = found[i]
            distance = self._distance_to(grid.box(proxy), grid.has(proxy, IS_CIRCLE))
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
            if self._distance_to(grid.box(proxy), False) <= self.limit + PAD:
                self.on_proxy(grid.entry(proxy))

    def _search(self, grid: HashGrid, start: float, end: float) -> i64:
        ray = self.ray
        end = min(min(end, ray.length), self.limit + PAD)
        x, y = ray.at(start)
        end_x, end_y = ray.at(end)
        slack = (abs(ray.x) + abs(ray.y) + end) * _ROUNDING
        left = within_horizon(min(x, end_x) + self.left - slack)
        top = within_horizon(min(y, end_y) + self.top - slack)
        right = within_horizon(max(x, end_x) + self.right + slack)
        bottom = within_horizon(max(y, end_y) + self.bottom + slack)
        if not grid.look_up((left, top, right, bottom), self.kin):
            return grid.scan((left, top, right, bottom), self.kin)
        reach = self.reach * (1.0 + _ROUNDING) + 2.0 * slack
        count = grid.walk.keep_near_line(grid.chains, x - left, y - top, ray.dx, ray.dy, reach)
        grid.fetch(count)
        return count

    def _distance_to(self, box: Bounds, is_circle: bool) -> float:
        """Passing a circle by spares a visit to its entry, which is a cache miss."""
        left, top, right, bottom = box
        ray = self.ray
        if is_circle:
            x, y = (left + right) * 0.5 - ray.x, (top + bottom) * 0.5 - ray.y
            reach = (right - left) * 0.5 + (abs(left) + abs(top) + abs(x) + abs(y)) * _ROUNDING
            if abs(y * ray.dx - x * ray.dy) > reach + self.reach:
                return INFINITY
        left, top = left - self.right, top - self.bottom
        right, bottom = right - self.left, bottom - self.top
        misses = ray.passes_by(left, top, right, bottom)
        return INFINITY if misses else ray.reaches_box(left, top, right, bottom)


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
