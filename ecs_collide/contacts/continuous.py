"""Continuous collision detection: what swept shapes ran into since the last frame."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.layer_group import LayerGroup
from ..broadphase.layers import SWEPT, SWINGS, rules_pair
from ..broadphase.proxies import IN_USE, boxes_touch
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_pair
from ..colliders.paths import Paths, Place
from ..forms.form import Form
from ..forms.tiles import Tiles, tiles_of
from ..geometry.polyline import between, relative_leg
from ..geometry.ray import event_ray
from ..geometry.scalars import Bounds
from ..geometry.tolerances import INFINITY
from ..narrowphase.cast_rules import LETS_PASS
from ..narrowphase.overlap import overlap, should_be_first
from ..narrowphase.shape_cast import ShapeCast
from ..results import Contact
from ..swings.advancement import Advancement
from ..swings.arc import Arc, Joint
from .lazy_contact import LazyContact
from .pair_cache import PairCache
from .sub_shapes import NO_SUB_SHAPE, sub_shape_in, sub_shapes_near, without_sensor_tiles
from .swept_path import SweptPath
from .trail import Trail
from .travellers import Travellers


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

    def run(self) -> None:
        if self.last_paths:
            self.last_paths = {}
        if not self.broad_phase.has_trait(SWEPT):
            return
        groups = self.broad_phase.groups
        if self.paths.moved_swings or self.broad_phase.has_trait(SWINGS):
            swinging = [group for group in groups if group.traits & SWINGS]
            self.paths.find_arcs([moved for group in swinging for moved in _moved_in(group)])
        indexes: dict[LayerGroup, Travellers] = {}
        for i in range(len(groups)):
            if not groups[i].traits & SWEPT:
                continue
            travellers = self._travellers_in(groups[i])
            for collider, path in travellers:
                self.last_paths[collider.key] = path
            for j in range(len(groups)):
                is_done = j < i and groups[j].traits & SWEPT != 0
                if not is_done and rules_pair(groups[i].rules(), groups[j].rules()):
                    self._between(groups[i], travellers, groups[j], indexes)
        for index in indexes.values():
            index.far.release()

    def _between(
        self,
        swept: LayerGroup,
        travellers: list[tuple[Collider, SweptPath]],
        group: LayerGroup,
        indexes: dict[LayerGroup, Travellers],
    ) -> None:
        others = self._index(group, indexes)
        for collider, path in travellers:
            for other in others.near(path, _extent(collider), collider.kin()):
                other_path = SweptPath(other, self.paths)
                # Two travellers of one group find each other: once is enough.
                if group is not swept or collider.key < other.key or other_path.is_still():
                    self._sweep(collider, path, other, other_path)
        if group is swept or others.count == 0:
            return
        # That leaves still swept shapes against travellers. The fewer look for the others.
        if swept.count() - len(travellers) <= others.count:
            self._seek(self._still_in(swept), others)
        else:
            self._seek(self._travellers_in(group), self._index(swept, indexes))

    def _seek(self, seekers: list[tuple[Collider, SweptPath]], index: Travellers) -> None:
        """Still seekers look for travellers, and travellers for the still."""
        for collider, path in seekers:
            for other in index.near(path, _extent(collider), collider.kin()):
                other_path = SweptPath(other, self.paths)
                if path.is_still() and not other_path.is_still():
                    self._sweep(collider, path, other, other_path)
                elif other_path.is_still() and not path.is_still():
                    self._sweep(other, other_path, collider, path)

    def _index(self, group: LayerGroup, indexes: dict[LayerGroup, Travellers]) -> Travellers:
        if group not in indexes:
            indexes[group] = Travellers(group, self.paths)
        return indexes[group]

    def _travellers_in(self, group: LayerGroup) -> list[tuple[Collider, SweptPath]]:
        found: list[tuple[Collider, SweptPath]] = []
        for collider in _moved_in(group):
            path = SweptPath(collider, self.paths)
            if not path.is_still():
                found.append((collider, path))
        return found

    def _still_in(self, group: LayerGroup) -> list[tuple[Collider, SweptPath]]:
        found: list[tuple[Collider, SweptPath]] = []
        for grid in group.grids:
            for entry in grid.entries:
                if entry is not None:
                    path = SweptPath(as_collider(entry), self.paths)
                    if path.is_still():
                        found.append((as_collider(entry), path))
        return found

    def _sweep(
        self, one: Collider, path: SweptPath, other: Collider, other_path: SweptPath
    ) -> None:
        if not boxes_touch(path.swept_box(_extent(one)), other_path.swept_box(_extent(other))):
            return
        if not may_pair(one, other):
            return
        if other.shape._swept and _goes_first(other, other_path, one, path):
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
        is_hit, end = False, 0.0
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
                    if start > 0.0 or self.pair_cache.met_last_frame(a, sub_a, b, sub_b):
                        cast.start_rule = LETS_PASS
                    if cast.run(form_b, 0.0, 0.0, INFINITY):
                        share = cast.distance / ray.length
                        at = between(b_path.at(start), b_path.at(end), share)
                        impact = _impact(a, form_a, form_b, cast, at)
                        self.pair_cache.add_impact(
                            a, sub_a, b, sub_b, impact, start + (end - start) * share
                        )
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
                    self.pair_cache.add_impact(a, sub_a, b, sub_b, impact, walk.touch_time)
                    is_hit = is_hit or sub_a == sub_b == NO_SUB_SHAPE
        return is_hit

    def _add_trail(
        self, tiles: Collider, map_path: SweptPath, other: Collider, path: SweptPath, is_hit: bool
    ) -> None:
        """For a pair that has an impact, or else goes on overlapping."""
        if not is_hit and not self.pair_cache.met_last_frame(
            tiles, NO_SUB_SHAPE, other, NO_SUB_SHAPE
        ):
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
        self.pair_cache.add_impact(tiles, NO_SUB_SHAPE, other, NO_SUB_SHAPE, trail, 1.0)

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
    found: list[Collider] = []
    for grid in group.grids:
        for i in range(grid.moved_count):
            if grid.has(i64(grid.moved[i]), IN_USE):
                found.append(as_collider(grid.entry(i64(grid.moved[i]))))
    return found


def _arc_of(collider: Collider, path: SweptPath) -> Arc:
    if path.arc is not None:
        return path.arc
    form = collider.shape._form
    assert form is not None
    return Arc(form, [Joint(path, collider.basis(), 0.0)])


def _plain(form: Form) -> Form:
    """An untransformed form without its sensor tiles."""
    return form.plain_tiles() if isinstance(form, Tiles) and form.has_sensor_tiles() else form


def _goes_first(one: Collider, path: SweptPath, other: Collider, other_path: SweptPath) -> bool:
    """Of two swept shapes, the cast is that of the one that travelled, or else of the lower key."""
    return not path.is_still() and (other_path.is_still() or one.key < other.key)


def _extent(collider: Collider) -> Bounds:
    form = collider.form
    return form.left, form.top, form.right, form.bottom


def _impact(
    mover: Collider, form: Form, fixed_form: Form, cast: ShapeCast, at: Place
) -> LazyContact:
    """`at` is where the fixed form was at the time of impact."""
    fixed_x, fixed_y = at
    x, y = cast.ray.at(cast.distance)
    point_x, point_y = fixed_x + cast.point_x, fixed_y + cast.point_y
    contact = Contact(cast.normal_x, cast.normal_y, 0.0, point_x, point_y)
    return LazyContact(
        mover.key, form, fixed_x + x, fixed_y + y, fixed_form, fixed_x, fixed_y, contact
    )
