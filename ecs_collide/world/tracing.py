"""Following a path through a grid."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..components.spots import RECORD, X, Y
from ..geometry.path import Path
from ..geometry.tolerances import HORIZON, LARGEST, PAD
from .grid import Entry, Grid
from .index import Index
from .slots import FILLED, NOWHERE, reach_of

_FIRST_SPAN: Final = 512.0


@mypyc_attr(acyclic=True)
class Tracer:
    """Is shown the entries that a box passes as it moves along a path. Some may come twice."""

    def __init__(self, path: Path, left: float, top: float, right: float, bottom: float) -> None:
        self.path: Final = path
        self.left = left - PAD
        self.top = top - PAD
        self.right = right + PAD
        self.bottom = bottom + PAD
        # Entries that the box cannot reach within this distance are of no interest.
        self.limit = LARGEST

    def cross(self, entry: Entry) -> None:
        raise NotImplementedError


def trace_to_first(index: Index, tracer: Tracer, layers: i64) -> None:
    """Go a growing way along the path in all grids, so that a hit in one spares the others."""
    span = min(_FIRST_SPAN, tracer.path.length)
    exhausted: list[Grid] | None = None
    while True:
        is_last_round = span >= tracer.path.length
        unfinished = False
        for stratum in index.strata:
            if not stratum.layer & layers:
                continue
            for grid in stratum.grids:
                if exhausted is not None and grid in exhausted:
                    continue
                if not trace(grid, tracer, span):
                    unfinished = True
                elif not is_last_round:
                    exhausted = [grid] if exhausted is None else [*exhausted, grid]
        if is_last_round or not unfinished or span >= tracer.limit:
            return
        span = min(span * 4.0, tracer.path.length)


def trace(grid: Grid, tracer: Tracer, span: float) -> bool:
    """Show a tracer what lies along the first `span` of its path, roughly nearest first.

    Returns whether it has now seen the whole grid, because that was cheaper.
    """
    if grid.used > 8 and _trace_cells(grid, tracer, span):
        return False
    for slot in range(grid.used):
        if grid.has(slot, FILLED):
            _show_if_crossed(grid, slot, tracer)
    return True


def _trace_cells(grid: Grid, tracer: Tracer, span: float) -> bool:
    """Cross the grid lane by lane along the path's main axis. Gives up if that takes long."""
    path = tracer.path
    size = abs(path.x) + abs(path.y) + (tracer.right - tracer.left) + (tracer.bottom - tracer.top)
    if size > HORIZON:
        return False
    if grid.adrift_count > 0:
        grid.file_drifters()
    # From the moving box's position, how far either way the corner of a box it meets can lie.
    slack = (size + min(span, HORIZON) + grid.cell_size) * 1e-14
    back_x, forth_x = grid.widest - tracer.left + slack, tracer.right + slack
    back_y, forth_y = grid.tallest - tracer.top + slack, tracer.bottom + slack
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
    corridor = grid.reach + reach_of((tracer.left, tracer.top, tracer.right, tracer.bottom))
    corridor += slack + grid.reach * 1e-14
    # The lane is counted as a float too, as converting it each time is slow.
    lanes, lane_step = float(lane), float(step)
    while True:
        lane_start = lanes * grid.cell_size - along
        one_side = (lane_start - along_forth) * distance_per_pixel
        other_side = (lane_start + grid.cell_size + along_back) * distance_per_pixel
        enter = max(min(one_side, other_side), 0.0)
        leave = min(max(one_side, other_side), path.length)
        if enter > min(span, tracer.limit + PAD):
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
            slot = grid.first_in(cell, lane) if steep else grid.first_in(lane, cell)
            while slot != NOWHERE:
                at = slot * RECORD
                if abs((records[at + Y] - y) * dx - (records[at + X] - x) * dy) <= corridor:
                    _show_if_crossed(grid, slot, tracer)
                slot = i64(nexts[slot])
        lane += step
        lanes += lane_step


def _show_if_crossed(grid: Grid, slot: i64, tracer: Tracer) -> None:
    left, top, right, bottom = grid.box(slot)
    left, top = left - tracer.right, top - tracer.bottom
    right, bottom = right - tracer.left, bottom - tracer.top
    if tracer.path.passes_by(left, top, right, bottom):
        return
    if tracer.path.reaches_box(left, top, right, bottom) <= tracer.limit + PAD:
        tracer.cross(grid.entry(slot))
