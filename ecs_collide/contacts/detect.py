"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.candidates import BATCH, PairCallback, unpacked
from ..broadphase.find_pairs import PairFinder
from ..broadphase.hash_grid import HashGrid
from ..broadphase.proxies import (
    IS_CIRCLE,
    IS_PRIMITIVE,
    NO_PROXY,
    RESHAPED,
    extent_in,
    place_in,
)
from ..colliders.collider import NO_FORM, as_collider
from ..colliders.pairing import are_related, may_pair
from ..colliders.paths import Paths, Place
from ..forms.form import may_be_near
from ..geometry.scalars import Bounds
from ..geometry.tolerances import NOISE, PAD
from ..narrowphase.overlap import is_within, overlap
from .continuous import ContinuousPass
from .mover_contacts import MoverContacts
from .pair_cache import PairCache
from .sub_shapes import NO_SUB_SHAPE, sub_shapes_near

# A primitive as the centre and half sides of a box, and the radius by which that is grown.
_RoundedBox = tuple[float, float, float, float, float]


@final
class ContactFinder(PairCallback):
    """Drives the narrow phase over the broad phase's candidates, and fills the pair cache."""

    def __init__(
        self, broad_phase: BroadPhase, paths: Paths, pair_cache: PairCache, least_depth: float
    ) -> None:
        super().__init__()
        self.broad_phase: Final = broad_phase
        self.paths: Final = paths
        self.pair_cache: Final = pair_cache
        self.least_depth: Final = least_depth
        # A primitive is taken to be this much smaller when asking what is near it. So one that only
        # stands on a floor, which is no overlap, needs no exact test.
        self.inset: Final = PAD + least_depth * 0.5 if least_depth > 0.0 else 0.0
        self.pair_finder: Final = PairFinder()
        self.continuous: Final = ContinuousPass(broad_phase, paths, pair_cache, least_depth)
        self.mover_contacts: Final = MoverContacts()
        # Two for each pair of a batch.
        self.keys = vec[i64]([0] * (2 * BATCH))
        # The last frame's counts.
        self.colliders: i64 = 0
        self.moved: i64 = 0
        self.candidates: i64 = 0

    def run(self) -> None:
        pair_cache = self.pair_cache
        self.candidates = 0
        pair_cache.open_frame()
        try:
            self.pair_finder.find_pairs(self.broad_phase, self)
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
        self.mover_contacts.clear()
        pair_cache.replaced.clear()

    def on_candidates(
        self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64
    ) -> None:
        """Between boxes and circles, the records alone decide all but new pairs and close calls."""
        self.candidates += count
        records, other_records = grid.records, other_grid.records
        overlapping: i64 = 0
        # Many in a row are against one map, whose form is looked up once.
        latest: i64 = NO_PROXY
        latest_form = NO_FORM
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            flags, other_flags = grid.flags[proxy], other_grid.flags[other]
            x, y = _offset(records, proxy, other_records, other)
            if not flags & other_flags & IS_PRIMITIVE:
                # Most things in a level are within its bounds, and near none of its tiles.
                if not other_flags & IS_PRIMITIVE and other != latest:
                    latest, latest_form = other, as_collider(other_grid.entry(other)).form
                is_near = bool(other_flags & IS_PRIMITIVE) or may_be_near(
                    latest_form, self._box_at(extent_in(records, proxy), flags, x, y)
                )
                if is_near and not flags & IS_PRIMITIVE:
                    box = self._box_at(extent_in(other_records, other), other_flags, -x, -y)
                    is_near = may_be_near(as_collider(grid.entry(proxy)).form, box)
                if is_near:
                    self._test(grid, proxy, other_grid, other)
                continue
            one = _rounded_box(extent_in(records, proxy), flags)
            two = _rounded_box(extent_in(other_records, other), other_flags)
            gap_x, gap_y, radii = _gaps(one, x, y, two)
            reach = radii - self.least_depth
            is_close = i64(is_within(gap_x, gap_y, reach + NOISE))
            is_deep = i64(is_within(gap_x, gap_y, reach - NOISE))
            if (flags | other_flags) & RESHAPED or is_close != is_deep:
                if is_close:
                    self._test(grid, proxy, other_grid, other)
            else:
                # Always written, and kept only if it counts: a branch would be a coin toss.
                pairs[overlapping] = pairs[i]
                overlapping += is_deep
        self._renew(grid, other_grid, pairs, overlapping)

    def _box_at(self, extent: Bounds, flags: u8, x: float, y: float) -> Bounds:
        """A proxy's box, moved to (x, y), and less the inset if it is a primitive's."""
        left, top, right, bottom = extent
        inset = self.inset
        if not flags & IS_PRIMITIVE or min(right - left, bottom - top) < 4.0 * inset:
            inset = 0.0
        return x + (left + inset), y + (top + inset), x + (right - inset), y + (bottom - inset)

    def _renew(self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64) -> None:
        """Carry on the pairs of primitives that overlap, and test those that are new."""
        keys, records, other_records = self.keys, grid.records, other_grid.records
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            key, other_key = grid.keys[proxy], other_grid.keys[other]
            keys[2 * i], keys[2 * i + 1] = min(key, other_key), max(key, other_key)
        pair_cache = self.pair_cache
        pair_cache.table.prefetch(keys, count)
        for i in range(count):
            proxy, other = unpacked(pairs[i])
            a, b = place_in(records, proxy), place_in(other_records, other)
            if grid.keys[proxy] != keys[2 * i]:
                a, b = b, a
            if not pair_cache.renew(keys[2 * i], keys[2 * i + 1], a, b):
                self._test(grid, proxy, other_grid, other)

    def _test(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> None:
        a, b = as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other))
        if are_related(a, b) if self.layers_checked else not may_pair(a, b):
            return
        if b.key < a.key:
            a, b = b, a
        a_x, a_y = a.place()
        b_x, b_y = b.place()
        x, y = a_x - b_x, a_y - b_y
        pair_cache = self.pair_cache
        if not (a.has_sensor_tiles or b.has_sensor_tiles):
            # The loops below would run once, for the whole forms. This spares their lists.
            if overlap(a.form, x, y, b.form, self.least_depth):
                pair = pair_cache.add_or_refresh(a, NO_SUB_SHAPE, b, NO_SUB_SHAPE)
                pair.set_overlap(a.form, b.form)
            return
        for sub_a, form_a in sub_shapes_near(a, b.form, -x, -y, 0.0, 0.0):
            for sub_b, form_b in sub_shapes_near(b, form_a, x, y, 0.0, 0.0):
                if overlap(form_a, x, y, form_b, self.least_depth):
                    pair_cache.add_or_refresh(a, sub_a, b, sub_b).set_overlap(form_a, form_b)

    def _add_mover_contacts(self) -> None:
        for contact in self.mover_contacts.waiting:
            a, b = contact.mover, contact.other
            if b.key < a.key:
                a, b = b, a
            if a.is_active() and b.is_active() and may_pair(a, b):
                self.pair_cache.add_or_refresh(a, NO_SUB_SHAPE, b, NO_SUB_SHAPE).add_impact(contact)


def _offset(records: vec[float], proxy: i64, other_records: vec[float], other: i64) -> Place:
    x, y = place_in(records, proxy)
    other_x, other_y = place_in(other_records, other)
    return x - other_x, y - other_y


def _gaps(one: _RoundedBox, x: float, y: float, other: _RoundedBox) -> tuple[float, float, float]:
    """The gaps in x and y between two cores, the first at (x, y), and the sum of their radii."""
    centre_x, centre_y, half_x, half_y, radius = one
    at_x, at_y, other_half_x, other_half_y, other_radius = other
    gap_x = abs(x + (centre_x - at_x)) - (half_x + other_half_x)
    gap_y = abs(y + (centre_y - at_y)) - (half_y + other_half_y)
    return gap_x, gap_y, radius + other_radius


def _rounded_box(extent: Bounds, flags: u8) -> _RoundedBox:
    left, top, right, bottom = extent
    x, y, half_x = (left + right) * 0.5, (top + bottom) * 0.5, (right - left) * 0.5
    if flags & IS_CIRCLE:
        return x, y, 0.0, 0.0, half_x
    return x, y, half_x, (bottom - top) * 0.5, 0.0
