"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.find_pairs import PairSink, join
from ..broadphase.hash_grid import HashGrid
from ..broadphase.slots import IS_CIRCLE, IS_PRIMITIVE, RESHAPED, boxes_touch
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import are_related, may_pair
from ..colliders.registry import ColliderRegistry
from ..geometry.scalars import Bounds
from ..narrowphase.overlap import cores_within, is_within, overlap
from .continuous import ContinuousPass
from .pair_cache import PairCache
from .sub_shapes import NO_SUB_SHAPE, facets_near


@final
class ContactFinder(PairSink):
    def __init__(
        self, registry: ColliderRegistry, pair_cache: PairCache, least_depth: float
    ) -> None:
        super().__init__()
        self.registry: Final = registry
        self.pair_cache: Final = pair_cache
        self.least_depth = least_depth
        self.colliders: i64 = 0
        self.moved: i64 = 0
        self.candidates: i64 = 0

    def run(self) -> None:
        registry, pair_cache = self.registry, self.pair_cache
        self.candidates = 0
        pair_cache.open_frame()
        try:
            join(registry.broad_phase, self)
            if registry.proxy_sync.swept:
                ContinuousPass(registry, pair_cache, self.least_depth).run()
            self._add_bumps()
            pair_cache.check_total()
        except BaseException:
            pair_cache.abandon_frame()
            raise
        pair_cache.close_frame()
        pair_cache.bumps.clear()
        self.colliders = self.moved = 0
        for grid in registry.broad_phase.grids():
            self.colliders += grid.count
            self.moved += min(grid.moved_count, grid.count)
            grid.clear_moved()
        registry.retired.end_frame()

    def meet(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> None:
        self.candidates += 1
        marks, other_marks = grid.marks[proxy], other_grid.marks[other]
        shared_marks = marks & other_marks
        if not (shared_marks & IS_PRIMITIVE and self.layers_checked):
            if boxes_touch(grid.box(proxy), other_grid.box(other)):
                self._test(as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other)))
            return
        if shared_marks & IS_CIRCLE:
            x, y, radius = grid.circle(proxy)
            other_x, other_y, other_radius = other_grid.circle(other)
            reach = radius + other_radius - self.least_depth
            if not is_within(abs(x - other_x), abs(y - other_y), reach):
                return
        else:
            x, y = grid.place(proxy)
            other_x, other_y = other_grid.place(other)
            core, radius = _core(grid, proxy)
            other_core, other_radius = _core(other_grid, other)
            reach = radius + other_radius - self.least_depth
            if not cores_within(core, x - other_x, y - other_y, other_core, reach):
                return
        # Most pairs go on from the last frame, and then the bodies need not be looked at.
        key, other_key = grid.keys[proxy], other_grid.keys[other]
        pair = self.pair_cache.table.find(
            min(key, other_key), NO_SUB_SHAPE, max(key, other_key), NO_SUB_SHAPE
        )
        if pair is None or not pair.overlaps or (marks | other_marks) & RESHAPED:
            self._test(as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other)))
        elif key < other_key:
            pair.overlap_again(self.pair_cache.stamp, (x, y), (other_x, other_y))
        else:
            pair.overlap_again(self.pair_cache.stamp, (other_x, other_y), (x, y))

    def _test(self, a: Collider, b: Collider) -> None:
        if are_related(a, b) or not (self.layers_checked or may_pair(a, b)):
            return
        if b.key < a.key:
            a, b = b, a
        a_x, a_y = a.place()
        b_x, b_y = b.place()
        x, y = a_x - b_x, a_y - b_y
        if not (a.has_sensor_tiles or b.has_sensor_tiles):
            if overlap(a.form, x, y, b.form, self.least_depth):
                self.pair_cache.note(a, NO_SUB_SHAPE, b, NO_SUB_SHAPE).set_overlap(a.form, b.form)
            return
        for facet_a, form_a in facets_near(a, b.form, -x, -y, 0.0, 0.0):
            for facet_b, form_b in facets_near(b, form_a, x, y, 0.0, 0.0):
                if overlap(form_a, x, y, form_b, self.least_depth):
                    self.pair_cache.note(a, facet_a, b, facet_b).set_overlap(form_a, form_b)

    def _add_bumps(self) -> None:
        for bump in self.pair_cache.bumps.waiting:
            a, b = bump.mover, bump.other
            if b.key < a.key:
                a, b = b, a
            if a.grid is not None and b.grid is not None and may_pair(a, b):
                self.pair_cache.note_impact(a, NO_SUB_SHAPE, b, NO_SUB_SHAPE).add_impact(bump)


def _core(grid: HashGrid, proxy: i64) -> tuple[Bounds, float]:
    """A PLAIN slot as an upright box and a radius."""
    extent = grid.extent(proxy)
    return ((0.0, 0.0, 0.0, 0.0), extent[2]) if grid.has(proxy, IS_CIRCLE) else (extent, 0.0)
