"""Continuous collision detection: what swept shapes ran into since the last frame."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase, LayerGroup
from ..broadphase.layers import SWEPT, SWINGS, rules_pair
from ..broadphase.proxies import IN_USE, boxes_touch
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_pair
from ..colliders.paths import Paths
from ..forms.form import Form
from ..forms.tiles import Tiles, tiles_of
from ..geometry.polyline import Place, between, relative_leg
from ..geometry.ray import event_ray
from ..geometry.tolerances import INFINITY
from ..narrowphase.cast_rules import LETS_PASS
from ..narrowphase.overlap import overlap, should_be_first
from ..narrowphase.shape_cast import ShapeCast
from ..results import Contact
from ..swings.advancement import Advancement
from ..swings.arc import Arc, Joint
from .lazy_contact import LazyContact, Trail
from .pair_cache import PairCache
from .sub_shapes import NO_SUB_SHAPE, sub_shape_in, sub_shapes_near, sub_side, without_sensor_tiles
from .swept_path import SweptPath, Travellers

# Not a list of tuples, as so many of those would set off the garbage collector.
_Ways = dict[Collider, SweptPath]


@final
class ContinuousPass:
    """Tests the pairs of which one is swept and at least one has travelled."""

    def __init__(
        self, broad_phase: BroadPhase, paths: Paths, pair_cache: PairCache, least_depth: float
    ) -> None:
        self.broad_phase: Final = broad_phase
        self.paths: Final = paths
        self.pair_cache: Final = pair_cache
        self.least_depth: Final = least_depth
        # The last frame's paths of swept colliders, by key, for drawing.
        self.last_paths: dict[int, SweptPath] = {}
        self.indexes: Final[dict[LayerGroup, Travellers]] = {}

    def run(self) -> None:
        self.last_paths.clear()
        if not self.broad_phase.has_trait(SWEPT):
            return
        groups = self.broad_phase.groups
        if self.paths.moved_swings or self.broad_phase.has_trait(SWINGS):
            swinging = [group for group in groups if group.traits & SWINGS]
            self.paths.find_arcs([moved for group in swinging for moved in _moved_in(group)])
        try:
            for i in range(len(groups)):
                if groups[i].traits & SWEPT:
                    earlier = [group for group in groups[:i] if not group.traits & SWEPT]
                    self._trace(groups[i], earlier + groups[i:])
        finally:
            while self.indexes:
                self.indexes.popitem()[1].far.release()

    def _trace(self, swept: LayerGroup, groups: list[LayerGroup]) -> None:
        travellers = self._paths_of(_moved_in(swept), False)
        self.last_paths.update({collider.key: path for collider, path in travellers.items()})
        for group in groups:
            if not rules_pair(swept.rules(), group.rules()):
                continue
            self._seek(travellers, group, True, group is swept)
            # That leaves still swept shapes against travellers. The fewer look for the others.
            if group is swept or self._index(group).count == 0:
                continue
            if swept.count() - len(travellers) <= self._index(group).count:
                still = self._paths_of([as_collider(entry) for entry in swept.entries()], True)
                self._seek(still, group, False, False)
            else:
                self._seek(self._paths_of(_moved_in(group), False), swept, False, False)

    def _seek(self, seekers: _Ways, group: LayerGroup, takes_two: bool, is_own: bool) -> None:
        """Test pairs of one traveller, and perhaps of two. Those of one group find each other."""
        for collider, path in seekers.items():
            for other in self._index(group).near(collider, path):
                other_path = SweptPath(other, self.paths)
                is_turn = takes_two and not (is_own and other.key <= collider.key)
                if is_turn or path.is_still() != other_path.is_still():
                    self._sweep(collider, path, other, other_path)

    def _index(self, group: LayerGroup) -> Travellers:
        if group not in self.indexes:
            self.indexes[group] = Travellers(group, self.paths)
        return self.indexes[group]

    def _paths_of(self, colliders: list[Collider], are_still: bool) -> _Ways:
        ways = {collider: SweptPath(collider, self.paths) for collider in colliders}
        return {collider: path for collider, path in ways.items() if path.is_still() == are_still}

    def _sweep(
        self, one: Collider, path: SweptPath, other: Collider, other_path: SweptPath
    ) -> None:
        box, other_box = path.swept_box(one.extent()), other_path.swept_box(other.extent())
        if not (boxes_touch(box, other_box) and may_pair(one, other)):
            return
        if _precedence(other, other_path) < _precedence(one, path):
            one, path, other, other_path = other, other_path, one, path
        if should_be_first(other.form, one.form):
            one, path, other, other_path = other, other_path, one, path
        if path.arc is not None or other_path.arc is not None:
            is_hit = self._swing(one, _arc_of(one, path), other, _arc_of(other, other_path))
        else:
            is_hit = self._cast(one, path, other, other_path)
        if tiles_of(other.form) is not None:
            self._add_trail(other, other_path, one, path, is_hit)
        if tiles_of(one.form) is not None:
            self._add_trail(one, path, other, other_path, is_hit)

    def _cast(self, a: Collider, path: SweptPath, b: Collider, b_path: SweptPath) -> bool:
        """Leg by leg, in the frame of `b`. Returns whether more than sensor tiles were hit."""
        is_hit, end, cache = False, 0.0, self.pair_cache
        while end < 1.0:
            start = end
            end, x, y, move_x, move_y = relative_leg(path, b_path, start)
            if move_x == 0.0 and move_y == 0.0:
                continue
            ray = event_ray(x, y, move_x, move_y, self.least_depth)
            for sub_a, form_a in sub_shapes_near(a, b.form, -x, -y, -move_x, -move_y):
                for sub_b, form_b in sub_shapes_near(b, form_a, x, y, move_x, move_y):
                    cast = ShapeCast(form_a, ray, 0)
                    cast.honours_one_way = False
                    # Coming out of what it was in last frame, or on the last leg, is no new hit.
                    if start > 0.0 or cache.met_last_frame(a, sub_a, b, sub_b):
                        cast.start_rule = LETS_PASS
                    if cast.run(form_b, 0.0, 0.0, INFINITY):
                        share = cast.distance / ray.length
                        at = between(b_path.at(start), b_path.at(end), share)
                        impact = _impact(a, form_a, form_b, cast, at)
                        self._add(a, sub_a, b, sub_b, impact, start + (end - start) * share)
                        is_hit = is_hit or sub_a == sub_b == NO_SUB_SHAPE
        return is_hit

    def _swing(self, a: Collider, arc_a: Arc, b: Collider, arc_b: Arc) -> bool:
        """As `_cast`, along arcs."""
        if tiles_of(a.form) is not None and tiles_of(b.form) is None:
            a, arc_a, b, arc_b = b, arc_b, a, arc_a
        is_hit = False
        for sub_a, form_a in self._sub_shapes_met(a, arc_a, arc_b.form, arc_b):
            for sub_b, form_b in self._sub_shapes_met(b, arc_b, form_a, arc_a):
                walk = Advancement(form_a, arc_a, form_b, arc_b, self.least_depth)
                cast = walk.first_touch(self.pair_cache.met_last_frame(a, sub_a, b, sub_b))
                if cast is not None:
                    impact = _impact(a, walk.a, walk.b, cast, walk.touch_place)
                    self._add(a, sub_a, b, sub_b, impact, walk.touch_time)
                    is_hit = is_hit or sub_a == sub_b == NO_SUB_SHAPE
        return is_hit

    def _add(
        self, a: Collider, sub_a: i64, b: Collider, sub_b: i64, impact: LazyContact, time: float
    ) -> None:
        entry = self.pair_cache.log.add(None, None, impact)
        self.pair_cache.add_logged(sub_side(a, sub_a), sub_side(b, sub_b), entry, time)

    def _add_trail(
        self, tiles: Collider, map_path: SweptPath, other: Collider, path: SweptPath, is_hit: bool
    ) -> None:
        """For a pair that has an impact, or else goes on overlapping."""
        if not (is_hit or self.pair_cache.met_last_frame(tiles, NO_SUB_SHAPE, other, NO_SUB_SHAPE)):
            return
        map_form, form = without_sensor_tiles(tiles), without_sensor_tiles(other)
        x, y = path.end[0] - map_path.end[0], path.end[1] - map_path.end[1]
        if not is_hit and not overlap(form, x, y, map_form, self.least_depth):
            return
        if path.arc is None and map_path.arc is None:
            trail = Trail(tiles.key, map_form, form, self.least_depth)
            trail.paths = map_path, path
        else:
            map_arc, arc = _arc_of(tiles, map_path), _arc_of(other, path)
            trail = Trail(tiles.key, _plain(map_arc.form), _plain(arc.form), self.least_depth)
            trail.arcs = map_arc, arc
        self._add(tiles, NO_SUB_SHAPE, other, NO_SUB_SHAPE, trail, 1.0)

    def _sub_shapes_met(
        self, collider: Collider, arc: Arc, other: Form, other_arc: Arc
    ) -> list[tuple[i64, Form]]:
        """As `sub_shapes_near`, for arcs. The forms are in the collider's own frame."""
        found = [(i64(NO_SUB_SHAPE), _plain(arc.form))]
        tiles = tiles_of(arc.form)
        if tiles is not None and collider.has_sensor_tiles:
            walk = Advancement(other, other_arc, tiles.sensor_tiles(), arc, self.least_depth)
            for column, row in walk.cells_met():
                found.append((sub_shape_in(column, row), tiles.sensor_in(column, row)))
        return found


def _moved_in(group: LayerGroup) -> list[Collider]:
    return [
        as_collider(grid.entry(i64(proxy)))
        for grid in group.grids
        for proxy in grid.moved[: grid.moved_count]
        if grid.has(i64(proxy), IN_USE)
    ]


def _arc_of(collider: Collider, path: SweptPath) -> Arc:
    if path.arc is not None:
        return path.arc
    form = collider.shape._form
    assert form is not None
    return Arc(form, [Joint(path, collider.basis(), 0.0)])


def _plain(form: Form) -> Form:
    """An untransformed form without its sensor tiles."""
    return form.plain_tiles() if isinstance(form, Tiles) and form.has_sensor_tiles() else form


def _precedence(collider: Collider, path: SweptPath) -> tuple[bool, bool, int]:
    """The cast is that of a swept shape; of two, of one that travelled, or of the lower key."""
    return not collider.shape._swept, path.is_still(), collider.key


def _impact(mover: Collider, form: Form, fixed: Form, cast: ShapeCast, at: Place) -> LazyContact:
    """`at` is where the fixed form was at the time of impact."""
    x, y = cast.ray.at(cast.distance)
    contact = Contact(cast.normal_x, cast.normal_y, 0.0, at[0] + cast.point_x, at[1] + cast.point_y)
    return LazyContact(mover.key, form, at[0] + x, at[1] + y, fixed, at[0], at[1], contact)
