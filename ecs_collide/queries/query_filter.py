"""The `layers`, `ignore` and `sensors` arguments of world-wide queries."""

from __future__ import annotations

from typing import Any, final

from mypy_extensions import i64, mypyc_attr

from .. import checks
from ..colliders.collider import Collider
from ..geometry.convex import SENSOR


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class QueryFilter:
    """Which colliders, and which of their pieces, a query may find."""

    def __init__(self, layers: object, ignore: Any, sensors: object) -> None:
        self.layers = checks.layer_bits(layers, "layers")
        self.skipped_flags: i64 = 0 if checks.flag(sensors, "sensors") else SENSOR
        self.ignored = _entities(ignore)

    def accepts(self, collider: Collider) -> bool:
        form, shape = collider.form, collider.shape
        if form.flags & self.skipped_flags or not shape._layer & self.layers:
            return False
        ignored, parents = self.ignored, collider.parents
        if ignored is None:
            return True
        is_descendant = parents is not None and not ignored.isdisjoint(parents.entities)
        return not (is_descendant or collider.entity() in ignored)


def _entities(ignore: Any) -> set[int] | None:
    if ignore is None or (isinstance(ignore, tuple) and len(ignore) == 0):
        return None
    is_many = not isinstance(ignore, int) and hasattr(ignore, "__iter__")
    if not is_many or getattr(ignore, "ndim", 1) == 0:
        return {checks.entity_id(ignore, "ignore")}
    return {checks.entity_id(entity, "each entity in ignore") for entity in ignore}
