"""Large rectangles within a mask: an inner approximation, to test in place of many thin rows."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..geometry.convex import Convex
from ..geometry.scalars import floor_up_to
from .bitmap import WORD, Bitmap, low_bits
from .form import Box, Form, Hull, Transformed
from .grid import Block
from .pixels import Pixels
from .tiles import basis_of

# Of width plus height. Growing a box over all of a terrain would cost more than it saves.
_LARGEST_SIZE: Final = 512


def inner_box(form: Form, piece: Convex) -> Form | None:
    """A large rectangle of set pixels round the middle of a piece, if the form is a mask."""
    pixels = form.inner if isinstance(form, Transformed) else form
    if not isinstance(pixels, Pixels):
        return None
    basis = basis_of(form)
    x, y = basis.apply_inverse((piece.left + piece.right) * 0.5, (piece.top + piece.bottom) * 0.5)
    column = floor_up_to(x - pixels.x, pixels.columns)
    row = floor_up_to(y - pixels.y, pixels.rows)
    if not _is_full(pixels.bitmap, column, row, column + 1, row + 1):
        return None
    left, top, right, bottom = pixels.block_bounds(_grown(pixels.bitmap, column, row))
    if basis.keeps_boxes:
        left, top, right, bottom = basis.apply_to_box(left, top, right, bottom)
        return Box(left, top, right, bottom, 0)
    upright, outline = Convex(), Convex()
    upright.set_box(left, top, right, bottom, 0.0)
    outline.set_placed(upright, basis, 0.0, 0.0)
    return Hull(outline, 0.0, 0.0, 0)


def _grown(bitmap: Bitmap, column: i64, row: i64) -> Block:
    """Move each side out in turn for as long as any can go, in long steps and then in short."""
    left, top, right, bottom = column, row, column + 1, row + 1
    step: i64 = 16
    while step > 0 and right - left + bottom - top < _LARGEST_SIZE:
        before = right - left + bottom - top
        if _is_full(bitmap, left, top - step, right, top):
            top -= step
        if _is_full(bitmap, left, bottom, right, bottom + step):
            bottom += step
        if _is_full(bitmap, left - step, top, left, bottom):
            left -= step
        if _is_full(bitmap, right, top, right + step, bottom):
            right += step
        if right - left + bottom - top == before:
            step >>= 2
    return left, top, right, bottom


def _is_full(bitmap: Bitmap, left: i64, top: i64, right: i64, bottom: i64) -> bool:
    if top < 0 or bottom > bitmap.rows:
        return False
    while left < right:
        wanted = low_bits(min(right - left, WORD))
        for row in range(top, bottom):
            if bitmap.span(left, row) & wanted != wanted:
                return False
        left += WORD
    return True
