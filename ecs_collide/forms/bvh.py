"""Several forms as one, in a bounding volume hierarchy (BVH).

It is built from the top down: see Ericson, Real-Time Collision Detection, section 6.2.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.basis import Basis
from ..geometry.convex import SENSOR
from ..geometry.scalars import Bounds, grown, nowhere, shifted, union
from .form import Form
from .visitor import Visitor

_LEAF_SIZE: Final = 4


@final
class CompoundForm(Form):
    """Forms shifted together by (x, y). Pass long lists through `build_bvh` first."""

    def __init__(self, members: list[Form], x: float, y: float, flags: i64) -> None:
        self.members, self.x, self.y = members, x, y
        member_flags: i64 = 0
        box, member_overhang = nowhere(), 0.0
        for member in members:
            box = union(box, member.bounds())
            member_flags |= member.any_flags()
            member_overhang = max(member_overhang, member.upright_overhang())
        self.member_flags, self.member_overhang = member_flags, member_overhang
        super().__init__(x + box[0], y + box[1], x + box[2], y + box[3], flags)

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        flags |= self.flags
        shift_x, shift_y = basis.apply(self.x, self.y)
        x, y = x + shift_x, y + shift_y
        if len(self.members) == 2:
            self._visit_better_half_first(visitor, basis, x, y, flags)
            return
        for member in self.members:
            if _rank(member, visitor, basis, x, y) <= visitor.limit:
                member.visit(visitor, basis, x, y, flags)

    def _visit_better_half_first(
        self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64
    ) -> None:
        first, second = self.members[0], self.members[1]
        first_rank = _rank(first, visitor, basis, x, y)
        second_rank = _rank(second, visitor, basis, x, y)
        if second_rank < first_rank:
            first, second = second, first
            first_rank, second_rank = second_rank, first_rank
        if first_rank <= visitor.limit:
            first.visit(visitor, basis, x, y, flags)
        if second_rank <= visitor.limit:
            second.visit(visitor, basis, x, y, flags)

    def any_flags(self) -> i64:
        return self.flags | self.member_flags

    def upright_overhang(self) -> float:
        return self.member_overhang

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        box = nowhere()
        for member in self.members:
            box = union(box, member.transformed_bounds(basis, flags | self.flags))
        x, y = basis.apply(self.x, self.y)
        return shifted(box, x, y)

    def filtered(self, sensors: bool) -> Form | None:
        if self.flags & SENSOR or not self.member_flags & SENSOR:
            return super().filtered(sensors)
        kept = [rest for member in self.members if (rest := member.filtered(sensors)) is not None]
        return CompoundForm(kept, self.x, self.y, self.flags) if kept else None


def _rank(member: Form, visitor: Visitor, basis: Basis, x: float, y: float) -> float:
    box = basis.apply_to_box(member.left, member.top, member.right, member.bottom)
    slack = 0.0 if basis.angle == 0.0 else member.upright_overhang() * basis.scale
    left, top, right, bottom = grown(shifted(box, x, y), slack)
    return visitor.rank_if_seen(left, top, right, bottom)


@final
@mypyc_attr(acyclic=True)
class _Leaf:
    """A form while a tree is built, with twice the x and y of its centre."""

    def __init__(self, form: Form) -> None:
        self.form = form
        self.x = form.left + form.right
        self.y = form.top + form.bottom
        self.in_first_half = False


def build_bvh(members: list[Form]) -> list[Form]:
    """The same forms as a tree, by median splits along the axis on which they spread most.

    They are sorted once along each axis, and every split keeps both orders.
    """
    if len(members) <= _LEAF_SIZE:
        return members
    leaves = [_Leaf(member) for member in members]
    return _split(sorted(leaves, key=lambda leaf: leaf.x), sorted(leaves, key=lambda leaf: leaf.y))


def _split(by_x: list[_Leaf], by_y: list[_Leaf]) -> list[Form]:
    is_wide = by_x[-1].x - by_x[0].x > by_y[-1].y - by_y[0].y
    along, across = (by_x, by_y) if is_wide else (by_y, by_x)
    count: i64 = len(along)
    if count <= _LEAF_SIZE:
        return [leaf.form for leaf in along]
    middle = count >> 1
    for i in range(count):
        along[i].in_first_half = i < middle
    first = [leaf for leaf in across if leaf.in_first_half]
    second = [leaf for leaf in across if not leaf.in_first_half]
    if is_wide:
        first_half, second_half = _split(along[:middle], first), _split(along[middle:], second)
    else:
        first_half, second_half = _split(first, along[:middle]), _split(second, along[middle:])
    return [CompoundForm(first_half, 0.0, 0.0, 0), CompoundForm(second_half, 0.0, 0.0, 0)]
