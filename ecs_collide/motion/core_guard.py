"""Which side of a wall a mover is on, while it overlaps that wall: the side that its core is on.

A sweep keeps a mover out of what it is clear of. In a solid that it has grown or turned into, the
nearest way out may be on the far side. So there, its core must enter no solid that it is not in.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import mypyc_attr

from ..forms.form import Form, Hull, Transformed
from ..forms.tiles import basis_of
from ..geometry.convex import SEGMENT
from ..geometry.ray import Ray, grazing_ray
from ..geometry.scalars import Pair, without_negative_zero
from ..geometry.tolerances import PAD, SLOP
from ..narrowphase.cast_rules import JUST_OUTSIDE, LETS_PASS
from ..narrowphase.point import NearestPoint
from ..narrowphase.shape_cast import POINT, ShapeCast
from .speculation import Posed
from .surroundings import NOT_SOLID, Surroundings


def core_of(form: Form) -> Pair:
    """A point that turns with a form, and is well within its convex hull."""
    inner = form.inner if isinstance(form, Transformed) else form
    x, y = inner.centre()
    if isinstance(inner, Hull):
        outline, x, y = inner.outline, inner.x, inner.y
        for i in range(outline.count):
            x += outline.xs[i] / float(outline.count)
            y += outline.ys[i] / float(outline.count)
    x, y = basis_of(form).apply(x, y)
    return without_negative_zero(x), without_negative_zero(y)


@final
@mypyc_attr(acyclic=True)
class Core:
    """That of a mover's first collider, from its position: now, and when it was last clear."""

    def __init__(self, surroundings: Surroundings) -> None:
        own = surroundings.own[0]
        self.is_segment = own.form.flags & SEGMENT != 0
        # A turn may have swung the core past a wall since.
        memory, clear = surroundings.speculation.state.movers.get(own.entity()), own.form
        if memory is not None and memory.key == own.key and memory.is_at(own.x, own.y):
            clear = memory.clear_form or clear
        offset_x, offset_y = own.x - surroundings.origin_x, own.y - surroundings.origin_y
        now, old = core_of(own.form), core_of(clear)
        self.x, self.y = now[0] + offset_x, now[1] + offset_y
        self.old_x, self.old_y = old[0] + offset_x, old[1] + offset_y

    def crosses(
        self, other: Posed, x: float, y: float, dx: float, dy: float, ends_clear: bool
    ) -> bool:
        """For a mover that goes from a position by (dx, dy). Until it is clear, both count."""
        x, y = x + self.old_x, y + self.old_y
        turn_x, turn_y = self.x - self.old_x, self.y - self.old_y
        has_turned = turn_x != 0.0 or turn_y != 0.0
        if has_turned and not ends_clear and self._enters(other, grazing_ray(x, y, dx, dy)):
            return True
        return self._enters(other, grazing_ray(x, y, dx + turn_x, dy + turn_y))

    def _enters(self, other: Posed, ray: Ray) -> bool:
        cast = ShapeCast(POINT, ray, NOT_SOLID)
        if ray.length == 0.0 or not cast.run(other.form, other.x, other.y, ray.length):
            return False
        if cast.distance <= PAD and _is_buried(ray, other):
            cast.start_rule = LETS_PASS
            if not cast.run(other.form, other.x, other.y, ray.length):
                return False
        # A segment lies flush with a thick solid when its core is on the surface.
        is_flush = self.is_segment and not cast.touched_flags & SEGMENT
        return not (is_flush and cast.distance > ray.length - PAD)


def _is_buried(ray: Ray, other: Posed) -> bool:
    """Whether a ray starts in a solid, perhaps on a seam, and not merely on its surface."""
    x, y = ray.at(-JUST_OUTSIDE)
    for side in (JUST_OUTSIDE, -JUST_OUTSIDE):
        behind = NearestPoint(x - ray.dy * side, y + ray.dx * side, 0.0, NOT_SOLID)
        other.form.visit_at(behind, other.x, other.y)
        if behind.distance > SLOP:
            return False
    return True
