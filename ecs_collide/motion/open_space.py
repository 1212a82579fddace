"""A quick test that a mover is near nothing, which most are in most frames."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.hash_grid import Entry
from ..broadphase.layers import layers_agree
from ..colliders.collider import Collider, as_collider
from ..colliders.pairing import may_block
from ..forms.form import may_be_near
from ..geometry.convex import SENSOR
from ..geometry.scalars import Bounds, grown, shifted, swept
from ..world import CollisionWorld
from .state import NO_KEY, MotionState, MoverMemory

# Well beyond all that a move which meets nothing looks at.
_MARGIN: Final = 1e-3
_FEW: Final = 4


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class OpenSpace:
    """Good for as long as no collider is added, removed or given other rules: a move, or a step.

    Movers mostly have the same rules, and often nothing but a map or two can block them. So at the
    second question with the same rules, so few are listed, and asked from then on with no search.
    """

    def __init__(self, world: CollisionWorld, skipped_traits: i64) -> None:
        self.world: Final = world
        self.skipped_traits: Final = skipped_traits
        self.layer: i64 = 0
        self.wanted: i64 = 0
        self.is_listed = False
        self.few: list[Collider] | None = None

    def is_open(self, own: Collider, box: Bounds, layers: i64, known: Collider) -> bool:
        """True only if nothing that could block `own` touches a box of the world, but `known`."""
        layer, wanted = own.shape._layer, own.shape._collides_with & layers
        is_usual = layer == self.layer and wanted == self.wanted
        if not self.is_listed:
            self.layer, self.wanted, self.is_listed = layer, wanted, is_usual
            self.few = self._list_if_few() if is_usual else None
        few = self.few
        if few is None or not is_usual:
            return self._search(own, box, layers, known)
        for other in few:
            if other is not known and other.is_active() and may_stop(own, box, layers, other):
                return False
        return True

    def _list_if_few(self) -> list[Collider] | None:
        few: list[Collider] = []
        for group in self.world.broad_phase.groups:
            agree = layers_agree(self.layer, self.wanted, group.layer, group.collides_with)
            if agree and not group.traits & self.skipped_traits:
                if len(few) + group.count() > _FEW:
                    return None
                for grid in group.grids:
                    few += [as_collider(entry) for entry in grid.entries if entry is not None]
        return few

    def _search(self, own: Collider, box: Bounds, layers: i64, known: Collider) -> bool:
        near: list[Entry] = []
        wanted = own.shape._collides_with & layers
        self.world.broad_phase.query_box_except(box, wanted, self.skipped_traits, near, own.kin())
        return not any(may_stop(own, box, layers, as_collider(e)) for e in near if e is not known)


def may_stop(own: Collider, box: Bounds, layers: i64, other: Collider) -> bool:
    x, y = other.place()
    is_near = may_be_near(other.form, shifted(box, -x, -y))
    return is_near and not other.form.flags & SENSOR and may_block(own, other, layers)


def is_undisturbed(state: MotionState, memory: MoverMemory, own: Collider, reach: float) -> bool:
    """True only if no solid can have carried, pushed or pinned a collider that goes `reach`."""
    return (
        not memory.crushed
        and memory.floor_key == NO_KEY
        and memory.drop is None
        and memory.heap_proof is None
        and not may_be_pushed(state, memory, own, reach)
    )


def may_be_pushed(state: MotionState, memory: MoverMemory, own: Collider, reach: float) -> bool:
    solids = state.solids
    return solids.any_since(memory.tick) and len(solids.near(grown(own.box(), reach + _MARGIN))) > 0


def swept_box(own: Collider, dx: float, dy: float) -> Bounds:
    return grown(swept(own.box(), dx, dy), _MARGIN)
