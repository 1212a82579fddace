"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.find_pairs import PairFinder, unpacked
from ..broadphase.hash_grid import HashGrid
from ..broadphase.proxies import (
    INDEX,
    IS_CIRCLE,
    IS_CLEAR,
    IS_PRIMITIVE,
    MOVED,
    RESHAPED,
    extent_in,
    place_in,
)
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_pair
from ..colliders.paths import Paths
from ..forms.form import may_be_near
from ..geometry.convex import SEGMENT
from ..geometry.scalars import Bounds, grown, shifted
from ..geometry.tolerances import PAD
from ..narrowphase.overlap import cores_within, overlap
from .continuous import ContinuousPass
from .pair_cache import PairCache
from .pair_table import ENTERED, FLOATS, FRAME, NO_ROW, NUMBERS, OVERLAPS, STATUS
from .sub_shapes import NO_SUB_SHAPE, side_of, sub_shapes_near, sub_side


@final
class ContactFinder(PairFinder):
    """Drives the narrow phase over the broad phase's candidates, and fills the pair cache."""

    def __init__(
        self, broad_phase: BroadPhase, paths: Paths, pair_cache: PairCache, least_depth: float
    ) -> None:
        super().__init__()
        self.broad_phase: Final = broad_phase
        self.paths: Final = paths
        self.pair_cache: Final = pair_cache
        self.least_depth: Final = least_depth
        # A shape is taken to be this much smaller when asking what is near it. So one that only
        # stands on a floor, which is no overlap, needs no exact test.
        self.inset: Final = PAD + least_depth * 0.5 if least_depth > 0.0 else 0.0
        self.continuous: Final = ContinuousPass(broad_phase, paths, pair_cache, least_depth)
        # The last frame's counts.
        self.colliders: i64 = 0
        self.moved: i64 = 0
        self.candidates: i64 = 0

    def run(self) -> None:
        pair_cache = self.pair_cache
        self.candidates = 0
        pair_cache.open_frame()
        try:
            self.find_pairs(self.broad_phase)
            self.continuous.run()
            self._add_mover_contacts()
            pair_cache.check_total()
        except BaseException:
            pair_cache.abandon_frame()
            raise
        pair_cache.close_frame()
        self.paths.end_frame()
        self.colliders = self.moved = 0
        for group in self.broad_phase.groups:
            for grid in group.grids:
                self.colliders += grid.count
                self.moved += min(grid.moved_count, grid.count)
                grid.end_frame()
        pair_cache.table.dropped.clear()

    def on_candidates(
        self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64
    ) -> None:
        """Two boxes or circles need only their records. Other forms are asked."""
        records, flags = grid.records, grid.flags
        other_records, other_flags = other_grid.records, other_grid.flags
        overlapping: i64 = 0
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            marks, other_marks = flags[proxy], other_flags[other]
            if not (marks | other_marks) & MOVED or (grid is other_grid and proxy == other):
                continue
            self.candidates += 1
            a_x, a_y = place_in(records, proxy)
            b_x, b_y = place_in(other_records, other)
            x, y = a_x - b_x, a_y - b_y
            extent, other_extent = extent_in(records, proxy), extent_in(other_records, other)
            if marks & other_marks & IS_PRIMITIVE:
                core, radius = _core(extent, marks)
                other_core, other_radius = _core(other_extent, other_marks)
                reach = radius + other_radius - self.least_depth
                pairs[overlapping & INDEX] = pairs[i]
                overlapping += i64(cores_within(core, x, y, other_core, reach))
            # Most things in a level are within its bounds, and near none of its tiles.
            elif (marks & IS_PRIMITIVE or self._may_meet(grid, proxy, other_grid, other)) and (
                other_marks & IS_PRIMITIVE or self._may_meet(other_grid, other, grid, proxy)
            ):
                self._test(as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other)))
        self._renew(grid, other_grid, pairs, overlapping)

    def _renew(self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64) -> None:
        """A pair of primitives that have only moved goes on with no look at an object."""
        table, frame_id = self.pair_cache.table, self.pair_cache.frame_id
        numbers, floats, keys, other_keys = table.numbers, table.floats, grid.keys, other_grid.keys
        records, flags = grid.records, grid.flags
        other_records, other_flags = other_grid.records, other_grid.flags
        kept: i64 = 0
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            key, other_key = keys[proxy], other_keys[other]
            row = table.row_of(min(key, other_key), NO_SUB_SHAPE, max(key, other_key), NO_SUB_SHAPE)
            status = i64(0) if row == NO_ROW else numbers[(row & INDEX) * NUMBERS + STATUS]
            if status != ENTERED | OVERLAPS or (flags[proxy] | other_flags[other]) & RESHAPED:
                pairs[kept] = pairs[i]
                kept += 1
                continue
            table.forget_details(row)
            numbers[(row & INDEX) * NUMBERS + FRAME] = frame_id
            at, flip = (row & INDEX) * FLOATS, 2 * i64(key > other_key)
            floats[at + flip], floats[at + flip + 1] = place_in(records, proxy)
            floats[at + 2 - flip], floats[at + 3 - flip] = place_in(other_records, other)
        # Only now, as a new row may replace the table's arrays.
        for i in range(kept):
            proxy, other = unpacked(pairs[i])
            a, b = as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other))
            if may_pair(a, b):
                self.pair_cache.add_overlap(side_of(a), side_of(b))

    def _may_meet(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> bool:
        """A quick test of a proxy's form against another proxy's box."""
        own, is_clear = as_collider(grid.entry(proxy)), other_grid.flags[other] & IS_CLEAR
        if is_clear and own.shape._static and not grid.flags[proxy] & MOVED:
            return False
        x, y = place_in(grid.records, proxy)
        other_x, other_y = place_in(other_grid.records, other)
        left, top, right, bottom = extent_in(other_grid.records, other)
        inset = self.inset if min(right - left, bottom - top) >= 4.0 * self.inset else 0.0
        # A segment may lie in a seam, with no depth.
        if not other_grid.flags[other] & IS_PRIMITIVE:
            inset *= float(not as_collider(other_grid.entry(other)).form.any_flags() & SEGMENT)
        box = shifted(grown((left, top, right, bottom), -inset), other_x - x, other_y - y)
        return may_be_near(own.form, box)

    def _test(self, a: Collider, b: Collider) -> None:
        if not may_pair(a, b):
            return
        if b.key < a.key:
            a, b = b, a
        x, y = a.x - b.x, a.y - b.y
        if not (a.has_sensor_tiles or b.has_sensor_tiles):
            if overlap(a.form, x, y, b.form, self.least_depth):
                self.pair_cache.add_overlap(side_of(a), side_of(b))
            return
        for sub_a, form_a in sub_shapes_near(a, b.form, -x, -y, 0.0, 0.0):
            for sub_b, form_b in sub_shapes_near(b, form_a, x, y, 0.0, 0.0):
                if overlap(form_a, x, y, form_b, self.least_depth):
                    self.pair_cache.add_overlap(sub_side(a, sub_a), sub_side(b, sub_b))

    def _add_mover_contacts(self) -> None:
        log = self.pair_cache.log
        for entry in range(log.count):
            mover, other = log.sides[2 * entry], log.sides[2 * entry + 1]
            if mover is not None and other is not None:
                a, b = mover.collider, other.collider
                if a.is_active() and b.is_active() and may_pair(a, b):
                    self.pair_cache.add_logged(side_of(a), side_of(b), entry, 1.0)


def _core(extent: Bounds, marks: u8) -> tuple[Bounds, float]:
    """A box or a circle is an upright box grown by a radius."""
    if not marks & IS_CIRCLE:
        return extent, 0.0
    left, top, right, bottom = extent
    x, y = (left + right) * 0.5, (top + bottom) * 0.5
    return (x, y, x, y), (right - left) * 0.5
