"""What swept shapes ran into since the last frame."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase, LayerGroup
from ..broadphase.hash_grid import Entry
from ..broadphase.ray_traversal import RayCallback, trace
from ..broadphase.slots import IN_USE
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_pair
from ..colliders.registry import ColliderRegistry
from ..forms.form import Form
from ..geometry.ray import Ray, grazing_ray
from ..geometry.tolerances import EPSILON, INFINITY
from ..narrowphase.overlap import should_be_first
from ..narrowphase.shape_cast import ShapeCast
from ..results import Contact
from .lazy_contact import LazyContact
from .pair_cache import PairCache
from .sub_shapes import facets_near


@final
class _SweptBox(Entry):
    """Stands in an broad_phase for the whole area that a body moved through."""

    def __init__(self, collider: Collider) -> None:
        super().__init__()
        self.collider = collider


@final
class _Passed(RayCallback):
    def __init__(self, path: Ray, form: Form) -> None:
        super().__init__(path, form.left, form.top, form.right, form.bottom)
        self.colliders: dict[Collider, None] = {}

    def cross(self, entry: Entry) -> None:
        self.colliders[as_collider(entry)] = None


@final
class ContinuousPass:
    """Still things are found along each path, and moving things by the trails they left."""

    def __init__(
        self, registry: ColliderRegistry, pair_cache: PairCache, least_depth: float
    ) -> None:
        self.registry = registry
        self.pair_cache = pair_cache
        self.grazes = least_depth <= 0.0
        self.trails = BroadPhase(None)

    def run(self) -> None:
        self._lay_trails()
        for collider in self.registry.proxy_sync.swept:
            travelled = self._has_travelled(collider)
            self.registry.proxy_sync.swept[collider] = collider.path_start() if travelled else None
            if travelled:
                self._sweep_past_the_still(collider)
            self._sweep_across_trails(collider, travelled)
        # Grids and their entries refer to each other: spare the garbage collector.
        for grid in self.trails.grids():
            grid.entries.clear()

    def _has_travelled(self, collider: Collider) -> bool:
        start_x, start_y = collider.path_start()
        return start_x != collider.x or start_y != collider.y

    def _swept_box(self, collider: Collider) -> tuple[float, float, float, float]:
        start_x, start_y = collider.path_start()
        form = collider.form
        return (
            min(start_x, collider.x) + form.left,
            min(start_y, collider.y) + form.top,
            max(start_x, collider.x) + form.right,
            max(start_y, collider.y) + form.bottom,
        )

    def _lay_trails(self) -> None:
        for group in self.registry.broad_phase.groups:
            if not self._is_wanted(group):
                continue
            for grid in group.grids:
                for i in range(grid.moved_count):
                    proxy = i64(grid.moved[i])
                    if grid.has(proxy, IN_USE):
                        self._lay_trail(as_collider(grid.entry(proxy)))

    def _is_wanted(self, group: LayerGroup) -> bool:
        for collider in self.registry.proxy_sync.swept:
            if _pairs_with(collider, group):
                return True
        return False

    def _lay_trail(self, collider: Collider) -> None:
        if self._has_travelled(collider):
            shape = collider.shape
            left, top, right, bottom = self._swept_box(collider)
            trail, size = _SweptBox(collider), max(right - left, bottom - top)
            self.trails.file(trail, 0, shape._layer, shape._collides_with, shape._static, size)
            assert trail.grid is not None
            trail.grid.put(i64(trail.proxy), 0.0, 0.0, (left, top, right, bottom))

    def _sweep_past_the_still(self, collider: Collider) -> None:
        start_x, start_y = collider.path_start()
        path = Ray(start_x, start_y, collider.x - start_x, collider.y - start_y, 0.0)
        passed = _Passed(path, collider.form)
        for group in self.registry.broad_phase.groups:
            if _pairs_with(collider, group):
                for grid in group.grids:
                    trace(grid, passed, path.length)
        for other in passed.colliders:
            if not self._has_travelled(other):
                self._sweep(collider, other)

    def _sweep_across_trails(self, collider: Collider, travelled: bool) -> None:
        swept_box = self._swept_box(collider)
        for group in self.trails.groups:
            if not _pairs_with(collider, group):
                continue
            for grid in group.grids:
                for i in range(grid.search(swept_box)):
                    trail = grid.entry(i64(grid.found[i]))
                    assert isinstance(trail, _SweptBox)
                    other = trail.collider
                    # Another swept body finds this one on its own turn; once is enough.
                    if not other.shape._swept or (travelled and collider.key < other.key):
                        self._sweep(collider, other)

    def _sweep(self, one: Collider, other: Collider) -> None:
        if not may_pair(one, other):
            return
        mover, fixed = (other, one) if should_be_first(other.form, one.form) else (one, other)
        mover_x, mover_y = mover.path_start()
        fixed_x, fixed_y = fixed.path_start()
        x, y = mover_x - fixed_x, mover_y - fixed_y
        move_x, move_y = (mover.x - fixed.x) - x, (mover.y - fixed.y) - y
        if move_x == 0.0 and move_y == 0.0:
            return
        path = (
            grazing_ray(x, y, move_x, move_y) if self.grazes else Ray(x, y, move_x, move_y, EPSILON)
        )
        for mover_facet, mover_form in facets_near(mover, fixed.form, -x, -y, -move_x, -move_y):
            for fixed_facet, fixed_form in facets_near(fixed, mover_form, x, y, move_x, move_y):
                self._sweep_facets(
                    mover, mover_facet, mover_form, fixed, fixed_facet, fixed_form, path
                )

    def _sweep_facets(
        self,
        mover: Collider,
        mover_facet: i64,
        mover_form: Form,
        fixed: Collider,
        fixed_facet: i64,
        fixed_form: Form,
        path: Ray,
    ) -> None:
        a, facet_a, b, facet_b = mover, mover_facet, fixed, fixed_facet
        if b.key < a.key:
            a, facet_a, b, facet_b = b, facet_b, a, facet_a
        touch = ShapeCast(mover_form, path, 0)
        touch.honours_one_way = False
        # Coming out of what it was in last frame is no new hit.
        touch.leaves_start = self.pair_cache.met_last_frame(a, facet_a, b, facet_b)
        if not touch.run(fixed_form, 0.0, 0.0, INFINITY):
            return
        time = touch.distance / path.length
        start_x, start_y = fixed.path_start()
        fixed_x = start_x + (fixed.x - start_x) * time
        fixed_y = start_y + (fixed.y - start_y) * time
        x, y = path.at(touch.distance)
        contact = Contact(
            touch.normal_x, touch.normal_y, 0.0, fixed_x + touch.point_x, fixed_y + touch.point_y
        )
        pair = self.pair_cache.note(a, facet_a, b, facet_b)
        pair.time = time
        pair.add_impact(
            LazyContact(
                mover.key,
                mover_form,
                fixed_x + x,
                fixed_y + y,
                fixed_form,
                fixed_x,
                fixed_y,
                contact,
            )
        )


def _pairs_with(collider: Collider, group: LayerGroup) -> bool:
    shape = collider.shape
    return group.pairs_with(shape._layer, shape._collides_with, shape._static)
