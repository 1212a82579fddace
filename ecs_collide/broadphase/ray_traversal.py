"""Following a path through a grid."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..geometry.ray import Ray
from ..geometry.tolerances import HORIZON, LARGEST, PAD
from .broad_phase import BroadPhase
from .hash_grid import Entry, HashGrid
from .proxies import RECORD, X, Y
from .slots import IN_USE, NOWHERE, reach_of

_FIRST_SPAN: Final = 512.0


@mypyc_attr(acyclic=True)
class RayCallback:
    """Is shown the entries that a box passes as it moves along a path. Some may come twice."""

    def __init__(self, path: Ray, left: float, top: float, right: float, bottom: float) -> None:
        self.path: Final = path
        self.left = left - PAD
        self.top = top - PAD
        self.right = right + PAD
        self.bottom = bottom + PAD
        # Entries that the box cannot reach within this distance are of no interest.
        self.limit = LARGEST

    def cross(self, entry: Entry) -> None:
        raise NotImplementedError


def trace_to_first(broad_phase: BroadPhase, callback: RayCallback, layers: i64) -> None:
    """Go a growing way along the path in all grids, so that a hit in one spares the others."""
    span = min(_FIRST_SPAN, callback.path.length)
    exhausted: list[HashGrid] | None = None
    while True:
        is_last_round = span >= callback.path.length
        unfinished = False
        for group in broad_phase.groups:
            if not group.layer & layers:
                continue
            for grid in group.grids:
                if exhausted is not None and grid in exhausted:
                    continue
                if not trace(grid, callback, span):
                    unfinished = True
                elif not is_last_round:
                    exhausted = [grid] if exhausted is None else [*exhausted, grid]
        if is_last_round or not unfinished or span >= callback.limit:
            return
        span = min(span * 4.0, callback.path.length)


def trace(grid: HashGrid, callback: RayCallback, span: float) -> bool:
    """Show a tracer what lies along the first `span` of its path, roughly nearest first.

    Returns whether it has now seen the whole grid, because that was cheaper.
    """
    if grid.used > 8 and _trace_cells(grid, callback, span):
        return False
    for proxy in range(grid.used):
        if grid.has(proxy, IN_USE):
            _show_if_crossed(grid, proxy, callback)
    return True


def _trace_cells(grid: HashGrid, callback: RayCallback, span: float) -> bool:
    """Cross the grid lane by lane along the path's main axis. Gives up if that takes long."""
    path = callback.path
    size = (
        abs(path.x)
        + abs(path.y)
        + (callback.right - callback.left)
        + (callback.bottom - callback.top)
    )
    if size > HORIZON:
        return False
    if grid.unhashed_count > 0:
        grid.rehash_moved()
    # From the moving box's position, how far either way the corner of a box it meets can lie.
    slack = (size + min(span, HORIZON) + grid.cell_size) * 1e-14
    back_x, forth_x = grid.widest - callback.left + slack, callback.right + slack
    back_y, forth_y = grid.tallest - callback.top + slack, callback.bottom + slack
    steep = abs(path.dy) > abs(path.dx)
    along, along_rate, along_back, along_forth = path.x, path.dx, back_x, forth_x
    across, across_rate, across_back, across_forth = path.y, path.dy, back_y, forth_y
    if steep:
        along, along_rate, along_back, along_forth = path.y, path.dy, back_y, forth_y
        across, across_rate, across_back, across_forth = path.x, path.dx, back_x, forth_x
    step: i64 = 1 if along_rate > 0.0 else -1
    lane = grid.cell(along - along_back if step > 0 else along + along_forth)
    distance_per_pixel = 1.0 / along_rate
    budget = grid.used
    records, nexts = grid.records, grid.nexts
    x, y, dx, dy = path.x, path.y, path.dx, path.dy
    # Most boxes can be ruled out by how far their place lies to the side of the path.
    corridor = grid.reach + reach_of((callback.left, callback.top, callback.right, callback.bottom))
    corridor += slack + grid.reach * 1e-14
    # The lane is counted as a float too, as converting it each time is slow.
    lanes, lane_step = float(lane), float(step)
    while True:
        lane_start = lanes * grid.cell_size - along
        one_side = (lane_start - along_forth) * distance_per_pixel
        other_side = (lane_start + grid.cell_size + along_back) * distance_per_pixel
        enter = max(min(one_side, other_side), 0.0)
        leave = min(max(one_side, other_side), path.length)
        if enter > min(span, callback.limit + PAD):
            return True
        if leave > HORIZON:
            return False
        entered_at, left_at = across + across_rate * enter, across + across_rate * leave
        first = grid.cell(min(entered_at, left_at) - across_back)
        last = grid.cell(max(entered_at, left_at) + across_forth)
        budget -= max(last - first, 0) + 1
        if budget < 0:
            return False
        for cell in range(first, last + 1):
            proxy = grid.first_in(cell, lane) if steep else grid.first_in(lane, cell)
            while proxy != NOWHERE:
                at = proxy * RECORD
                if abs((records[at + Y] - y) * dx - (records[at + X] - x) * dy) <= corridor:
                    _show_if_crossed(grid, proxy, callback)
                proxy = i64(nexts[proxy])
        lane += step
        lanes += lane_step


def _show_if_crossed(grid: HashGrid, proxy: i64, callback: RayCallback) -> None:
    left, top, right, bottom = grid.box(proxy)
    left, top = left - callback.right, top - callback.bottom
    right, bottom = right - callback.left, bottom - callback.top
    if callback.path.passes_by(left, top, right, bottom):
        return
    if callback.path.reaches_box(left, top, right, bottom) <= callback.limit + PAD:
        callback.cross(grid.entry(proxy))
