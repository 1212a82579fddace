"""The ways of colliders through one frame, and finding those that come near another."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.broad_phase import BroadPhase, LayerGroup
from ..broadphase.hash_grid import Entry, HashGrid
from ..broadphase.proxies import IN_USE, NO_SWEEP, RECORD, START_X, START_Y, place_in
from ..broadphase.ray_traversal import entries_along
from ..colliders.collider import Collider, as_collider
from ..colliders.paths import Paths
from ..geometry.polyline import Place, Polyline
from ..geometry.ray import Ray
from ..geometry.scalars import Bounds

_DRAWN_CHORDS: Final = 16
# Along a path that spans fewer cells than this, a box search beats a traversal.
_FEW_CELLS: Final = 3.0


@final
@mypyc_attr(acyclic=True)
class SweptPath(Polyline):
    """If it has an `arc`, it follows that instead of its corners."""

    def __init__(self, collider: Collider, paths: Paths) -> None:
        corners = paths.corners.get(collider.key) if paths.corners else None
        super().__init__(collider.path_start(), collider.place(), corners)
        self.arc: Final = paths.arcs.get(collider.key) if paths.arcs else None

    def is_still(self) -> bool:
        start, end = self.start, self.end
        is_straight = self.places is None and self.arc is None
        return is_straight and start[0] == end[0] and start[1] == end[1]

    def swept_box(self, extent: Bounds) -> Bounds:
        """Round all that the collider covers on the way, given its local bounds at the end."""
        return self.box(extent) if self.arc is None else self.arc.box

    def drawn(self) -> list[Place]:
        arc = self.arc
        if arc is None:
            return self.points()
        return [arc.pose(i / _DRAWN_CHORDS)[:2] for i in range(_DRAWN_CHORDS + 1)]


@final
class _SweptBox(Entry):
    """Stands for the whole area that a collider moved through."""

    def __init__(self, collider: Collider) -> None:
        super().__init__()
        self.collider: Final = collider

    def kin(self) -> i64:
        return self.collider.kin()


@final
class Travellers:
    """One frame's index of a group's paths.

    Most things travel less than a cell, and are found where they now are by a search that is wider
    by the longest such step. Only the others get a box round their whole path.
    """

    def __init__(self, group: LayerGroup, paths: Paths) -> None:
        self.group: Final = group
        self.count: i64 = 0
        self.far = BroadPhase(None)
        self.longest_steps: Final = [self._survey(grid, paths) for grid in group.grids]

    def _survey(self, grid: HashGrid, paths: Paths) -> float:
        records, flags, moved = grid.records, grid.flags, grid.moved
        corners, arcs = paths.corners, paths.arcs
        may_bend = len(corners) + len(arcs) > 0
        longest = 0.0
        for i in range(grid.moved_count):
            proxy = i64(moved[i])
            if flags[proxy] & (IN_USE | NO_SWEEP) != IN_USE:
                continue
            x, y = place_in(records, proxy)
            at = proxy * RECORD
            step = max(abs(x - records[at + START_X]), abs(y - records[at + START_Y]))
            bends = may_bend and (grid.keys[proxy] in corners or grid.keys[proxy] in arcs)
            self.count += i64(step > 0.0 or bends)
            if step > grid.cell_size or bends:
                collider = as_collider(grid.entry(proxy))
                box = SweptPath(collider, paths).swept_box(grid.extent(proxy))
                self.far.put(_SweptBox(collider), (1, 1, 0), 0.0, 0.0, box)
            else:
                longest = max(longest, step)
        return longest

    def near(self, collider: Collider, path: SweptPath) -> dict[Collider, None]:
        """Those of the group, still or not, that a collider might meet on its way, less its kin."""
        found: list[Entry] = []
        extent, kin = collider.extent(), collider.kin()
        left, top, right, bottom = path.box((0.0, 0.0, 0.0, 0.0))
        span = max(right - left, bottom - top)
        for number in range(len(self.group.grids)):
            grid, step = self.group.grids[number], self.longest_steps[number]
            if path.arc is not None or span < _FEW_CELLS * grid.cell_size:
                for i in range(grid.search_except(_grown(path.swept_box(extent), step), kin)):
                    found.append(grid.entry(grid.found[i]))
                continue
            points = path.points()
            for leg in range(1, len(points)):
                x, y = points[leg - 1]
                ray = Ray(x, y, points[leg][0] - x, points[leg][1] - y, 0.0)
                found += entries_along(grid, ray, _grown(extent, step), kin)
        self.far.query_box_except(path.swept_box(extent), 1, 0, found, kin)
        return {
            each.collider if isinstance(each, _SweptBox) else as_collider(each): None
            for each in found
        }


def _grown(box: Bounds, by: float) -> Bounds:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by
