"""One frame's search for pairs: overlaps, then swept paths, then what stopped movers."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.find_pairs import PairCallback, PairFinder
from ..broadphase.hash_grid import HashGrid
from ..broadphase.proxies import IS_CIRCLE, IS_PRIMITIVE, RESHAPED, boxes_touch
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import are_related, may_pair
from ..colliders.paths import Paths
from ..forms.form import Form
from ..geometry.tolerances import NOISE
from ..narrowphase.overlap import is_within, overlap
from .continuous import ContinuousPass
from .mover_contacts import MoverContacts
from .pair_cache import PairCache
from .sub_shapes import NO_SUB_SHAPE, sub_shapes_near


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
        self.pair_finder: Final = PairFinder()
        self.continuous: Final = ContinuousPass(broad_phase, paths, pair_cache, least_depth)
        self.mover_contacts: Final = MoverContacts()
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
        self.mover_contacts.clear()
        self.paths.end_frame()
        self.colliders = self.moved = 0
        for group in self.broad_phase.groups:
            for grid in group.grids:
                self.colliders += grid.count
                self.moved += min(grid.moved_count, grid.count)
                grid.end_frame()

    def on_candidate(self, grid: HashGrid, proxy: i64, other_grid: HashGrid, other: i64) -> None:
        """Between boxes and circles, the records alone decide all but new pairs and close calls."""
        self.candidates += 1
        flags, other_flags = grid.flags[proxy], other_grid.flags[other]
        if flags & other_flags & IS_PRIMITIVE:
            x, y = grid.place(proxy)
            other_x, other_y = other_grid.place(other)
            centre_x, centre_y, half_x, half_y, radius = _rounded_box(grid, proxy)
            at_x, at_y, other_half_x, other_half_y, other_radius = _rounded_box(other_grid, other)
            gap_x = abs((x - other_x) + (centre_x - at_x)) - (half_x + other_half_x)
            gap_y = abs((y - other_y) + (centre_y - at_y)) - (half_y + other_half_y)
            reach = radius + other_radius - self.least_depth
            if not is_within(gap_x, gap_y, reach + NOISE):
                return
            if is_within(gap_x, gap_y, reach - NOISE) and not (flags | other_flags) & RESHAPED:
                key, other_key = grid.keys[proxy], other_grid.keys[other]
                pair = self.pair_cache.table.find(
                    min(key, other_key), NO_SUB_SHAPE, max(key, other_key), NO_SUB_SHAPE
                )
                if pair is not None and pair.overlaps:
                    if key < other_key:
                        pair.overlap_again(self.pair_cache.frame_id, (x, y), (other_x, other_y))
                    else:
                        pair.overlap_again(self.pair_cache.frame_id, (other_x, other_y), (x, y))
                    return
        elif not boxes_touch(grid.box(proxy), other_grid.box(other)):
            return
        self._test(as_collider(grid.entry(proxy)), as_collider(other_grid.entry(other)))

    def _test(self, a: Collider, b: Collider) -> None:
        if are_related(a, b) if self.layers_checked else not may_pair(a, b):
            return
        if b.key < a.key:
            a, b = b, a
        a_x, a_y = a.place()
        b_x, b_y = b.place()
        x, y = a_x - b_x, a_y - b_y
        if not (_may_touch(a.form, x, y, b.form) and _may_touch(b.form, -x, -y, a.form)):
            return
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


def _may_touch(a: Form, x: float, y: float, b: Form) -> bool:
    """Most things in a level are within its bounds, and near none of its tiles."""
    return b.may_touch(x + a.left, y + a.top, x + a.right, y + a.bottom)


def _rounded_box(grid: HashGrid, proxy: i64) -> tuple[float, float, float, float, float]:
    """A primitive as the centre and half sides of a box, and the radius by which that is grown."""
    left, top, right, bottom = grid.extent(proxy)
    x, y, half_x = (left + right) * 0.5, (top + bottom) * 0.5, (right - left) * 0.5
    if grid.has(proxy, IS_CIRCLE):
        return x, y, 0.0, 0.0, half_x
    return x, y, half_x, (bottom - top) * 0.5, 0.0
