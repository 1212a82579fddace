"""Forms: the geometry of a shape, relative to its position.

A form never changes (cell contents aside): editing a shape makes a new one. A hit can therefore
keep the forms it was found with, and work out its contact only if somebody reads it.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.basis import IDENTITY, Basis
from ..geometry.convex import HAS_PARTS, IN_TILE, ONE_WAY, SEGMENT, SENSOR, Convex, convex_through
from ..geometry.scalars import Bounds, Pair, around, grown, nowhere, shifted, union, within_horizon
from ..geometry.tolerances import PAD
from .visitor import PartId, Visitor


@mypyc_attr(acyclic=True)
class Form:
    """Bounds, flags, and the answer to "which convex pieces lie near this window?"."""

    def __init__(self, left: float, top: float, right: float, bottom: float, flags: i64) -> None:
        self.left = within_horizon(left)
        self.top = within_horizon(top)
        self.right = within_horizon(right)
        self.bottom = within_horizon(bottom)
        self.flags = flags

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        """Offer the pieces, transformed by `basis`, moved to (x, y) and marked with `flags`."""
        raise NotImplementedError

    def visit_at(self, visitor: Visitor, x: float, y: float) -> None:
        self.visit(visitor, IDENTITY, x, y, 0)

    def may_touch(self, left: float, top: float, right: float, bottom: float) -> bool:
        """A quick test for a box within the bounds. If False, no piece is within PAD of it."""
        return True

    def bounds(self) -> Bounds:
        return self.left, self.top, self.right, self.bottom

    def centre(self) -> Pair:
        """That of its bounds."""
        return (self.left + self.right) * 0.5, (self.top + self.bottom) * 0.5

    def half_perimeter(self) -> float:
        """Its width plus its height, for telling which of two forms is the smaller."""
        return (self.right - self.left) + (self.bottom - self.top)

    def is_convex(self) -> bool:
        """Whether it is a single piece."""
        return False

    def any_flags(self) -> i64:
        """The flags that at least one piece has."""
        return self.flags

    def upright_overhang(self) -> float:
        """How far boxes that refuse to turn can stick out of the turned bounds."""
        return 0.0

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        """The bounds under a basis, for pieces that inherit `flags`."""
        return basis.apply_to_box(self.left, self.top, self.right, self.bottom)

    def filtered(self, sensors: bool) -> Form | None:
        """Only the sensor pieces, or only the others."""
        return self if (self.flags & SENSOR != 0) == sensors else None

    def transformed(self, basis: Basis) -> Form:
        """This form, flipped, scaled and turned."""
        if basis is IDENTITY:
            return self
        # A one-way form must remember which way is up.
        return Transformed(self, basis) if self.flags & ONE_WAY else self.baked(basis)

    def baked(self, basis: Basis) -> Form:
        """As `transformed`; a box or a circle folds the basis into its own numbers."""
        return Transformed(self, basis)


@final
@mypyc_attr(acyclic=True)
class Transformed(Form):
    """Another form under a basis. Only ever the outermost form."""

    def __init__(self, inner: Form, basis: Basis) -> None:
        left, top, right, bottom = inner.transformed_bounds(basis, 0)
        super().__init__(left, top, right, bottom, inner.flags)
        self.inner = inner
        self.basis = basis

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        self.inner.visit(visitor, self.basis, x, y, flags)

    def is_convex(self) -> bool:
        return self.inner.is_convex()

    def any_flags(self) -> i64:
        return self.inner.any_flags()

    def filtered(self, sensors: bool) -> Form | None:
        rest = self.inner.filtered(sensors)
        return None if rest is None else Transformed(rest, self.basis)


@final
@mypyc_attr(acyclic=True)
class PartForm(Form):
    """Marks the pieces of a form as those of one part."""

    def __init__(self, inner: Form, part: PartId) -> None:
        super().__init__(inner.left, inner.top, inner.right, inner.bottom, inner.flags)
        self.inner: Final = inner
        self.part: Final = part

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        # Of parts within parts, the outermost is the one that is named.
        outer = visitor.part
        if outer is None:
            visitor.part = self.part
        self.inner.visit(visitor, basis, x, y, flags)
        visitor.part = outer

    def any_flags(self) -> i64:
        return self.inner.any_flags() | HAS_PARTS

    def upright_overhang(self) -> float:
        return self.inner.upright_overhang()

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        return self.inner.transformed_bounds(basis, flags)

    def filtered(self, sensors: bool) -> Form | None:
        rest = self.inner.filtered(sensors)
        if rest is None:
            return None
        return self if rest is self.inner else PartForm(rest, self.part)


@final
@mypyc_attr(acyclic=True)
class Box(Form):
    """A box that stays upright, unless it is part of a tile and so turns with its cell."""

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        flags |= self.flags
        if flags & IN_TILE:
            visitor.offer_rectangle(self.bounds(), basis, x, y, flags)
            return
        left, top, right, bottom = self.transformed_bounds(basis, flags)
        visitor.piece.set_box(x + left, y + top, x + right, y + bottom, 0.0)
        visitor.offer(_UPSIDE_DOWN if basis.flip_y else IDENTITY, flags)

    def is_convex(self) -> bool:
        return True

    def upright_overhang(self) -> float:
        return max(self.right - self.left, self.bottom - self.top)

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        if basis.angle == 0.0 or flags & IN_TILE:
            return basis.apply_to_box(self.left, self.top, self.right, self.bottom)
        x, y = basis.apply((self.left + self.right) * 0.5, (self.top + self.bottom) * 0.5)
        half_width = (self.right - self.left) * 0.5 * basis.scale
        half_height = (self.bottom - self.top) * 0.5 * basis.scale
        return x - half_width, y - half_height, x + half_width, y + half_height

    def baked(self, basis: Basis) -> Form:
        left, top, right, bottom = self.transformed_bounds(basis, 0)
        return Box(left, top, right, bottom, self.flags)


@final
@mypyc_attr(acyclic=True)
class Disc(Form):
    """A circle round (x, y)."""

    def __init__(self, x: float, y: float, radius: float, flags: i64) -> None:
        super().__init__(x - radius, y - radius, x + radius, y + radius, flags)
        self.x, self.y, self.radius = x, y, radius

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        centre_x, centre_y = basis.apply(self.x, self.y)
        x, y = x + centre_x, y + centre_y
        visitor.piece.set_box(x, y, x, y, self.radius * basis.scale)
        visitor.offer(basis, flags | self.flags)

    def is_convex(self) -> bool:
        return True

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        x, y = basis.apply(self.x, self.y)
        return around(x, y, self.radius * basis.scale)

    def baked(self, basis: Basis) -> Form:
        x, y = basis.apply(self.x, self.y)
        return Disc(x, y, self.radius * basis.scale, self.flags)


@final
@mypyc_attr(acyclic=True)
class Hull(Form):
    """A segment, a capsule or a convex polygon, shifted by (x, y)."""

    def __init__(self, outline: Convex, x: float, y: float, flags: i64) -> None:
        left, top, right, bottom = outline.bounds()
        super().__init__(x + left, y + top, x + right, y + bottom, flags)
        self.outline, self.x, self.y = outline, x, y

    def visit(self, visitor: Visitor, basis: Basis, x: float, y: float, flags: i64) -> None:
        shift_x, shift_y = basis.apply(self.x, self.y)
        piece = visitor.piece
        piece.set_placed(self.outline, basis, x + shift_x, y + shift_y)
        if piece.radius > 0.0 and (piece.left == piece.right or piece.top == piece.bottom):
            # An upright capsule is a box of no width, and boxes have the quickest tests.
            piece.set_box(piece.left, piece.top, piece.right, piece.bottom, piece.radius)
        visitor.offer(basis, flags | self.flags)

    def is_convex(self) -> bool:
        return True

    def transformed_bounds(self, basis: Basis, flags: i64) -> Bounds:
        shift_x, shift_y = basis.apply(self.x, self.y)
        outline, box = self.outline, nowhere()
        for i in range(outline.count):
            x, y = basis.apply(outline.xs[i], outline.ys[i])
            box = union(box, (x, y, x, y))
        return grown(shifted(box, shift_x, shift_y), outline.radius * basis.scale)


def capsule_form(
    start_x: float, start_y: float, end_x: float, end_y: float, radius: float, flags: i64
) -> Form | None:
    """A segment grown by a radius. With neither length nor radius there is nothing."""
    if start_x == end_x and start_y == end_y:
        return Disc(start_x, start_y, radius, flags) if radius > 0.0 else None
    outline = convex_through([(end_x, end_y), (start_x, start_y)], radius)
    return Hull(outline, 0.0, 0.0, flags if radius > 0.0 else flags | SEGMENT)


_UPSIDE_DOWN: Final = Basis(0.0, 1.0, False, True)


def may_be_near(form: Form, box: Bounds) -> bool:
    """`may_touch`, for a box anywhere in the form's frame."""
    left, top, right, bottom = box
    apart_x = max(left - form.right, form.left - right)
    apart_y = max(top - form.bottom, form.top - bottom)
    if max(apart_x, apart_y) > PAD:
        return False
    # With a box near its own size, the quick test costs as much as the exact one and finds little.
    is_large = (right - left) + (bottom - top) > form.half_perimeter() * 0.5
    return is_large or form.may_touch(left, top, right, bottom)
