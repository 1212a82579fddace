"""The PixelMask component."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pygame
from pygame import Mask, Surface

from .. import checks
from ..checks import Point
from ..forms.bitmap import Bitmap
from ..forms.form import Form
from ..forms.history import PixelPatch
from ..forms.pixels import Pixels
from ..geometry.scalars import within_horizon
from ..limits import MAX_CELLS
from .anchors import anchored, checked_anchor
from .component import Summary
from .mask_io import bitmap_from_bytes, bitmap_from_mask, bytes_from_bitmap, mask_from_bitmap
from .shape import Shape, ShapeOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


class PixelMask(Shape):
    """The set pixels of a Mask, or those of a Surface whose alpha is above `threshold`.

    The source is copied. Each pixel is a filled square, at any position, angle and scale.
    `anchor` is the point of the image that sits at the position, as for AABB.
    """

    __slots__ = ("_anchor", "_bitmap", "_edit_count", "_threshold")

    def __init__(
        self,
        source: Surface | Mask,
        *,
        threshold: int = 127,
        anchor: str = "topleft",
        **options: Unpack[ShapeOptions],
    ) -> None:
        super().__init__(**options)
        self._anchor = checked_anchor(anchor)
        self._threshold = _checked_threshold(threshold)
        # Grows with every change of pixels, so that a copy can tell whether it is still good.
        self._edit_count: int = getattr(self, "_edit_count", 0)
        self._set_bitmap(self._read(source, "source"))

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the image, in its own pixels."""
        return self._bitmap.width, self._bitmap.height

    @property
    def anchor(self) -> str:
        """The point of the image that sits at the position."""
        return self._anchor

    @anchor.setter
    def anchor(self, value: str) -> None:
        self._anchor = checked_anchor(value)
        self._reshape()

    @property
    def threshold(self) -> int:
        """The alpha above which a pixel counts, for each Surface that is read from now on."""
        return self._threshold

    @threshold.setter
    def threshold(self, value: int) -> None:
        self._threshold = _checked_threshold(value)

    def set_mask(self, source: Surface | Mask) -> None:
        """Replace all pixels, with an image of any size: the next frame of an animation, say."""
        self._set_bitmap(self._read(source, "source"))

    def draw(self, mask: Surface | Mask, offset: Point = (0, 0)) -> None:
        """Set the pixels that are set in `mask`, whose top-left is `offset` from this one's."""
        self._stamp(mask, offset, erase=False)

    def erase(self, mask: Surface | Mask, offset: Point = (0, 0)) -> None:
        """Clear the pixels that are set in `mask`, whose top-left is `offset` from this one's."""
        self._stamp(mask, offset, erase=True)

    def to_mask(self) -> Mask:
        """A copy of the pixels."""
        return mask_from_bitmap(self._bitmap)

    def _set_bitmap(self, bitmap: Bitmap) -> None:
        self._bitmap = bitmap
        self._edit_count += 1
        self._reshape()

    def _stamp(self, mask: Surface | Mask, offset: Point, *, erase: bool) -> None:
        bitmap = self._read(mask, "mask")
        # Truncated, as Mask does, so that a game's own copy of the mask stays in step.
        column, row = (int(within_horizon(value)) for value in checks.pair(offset, "offset"))
        form = self._form
        if form is None:
            return
        left, top = form.left + column, form.top + row
        bounds = left, top, left + float(bitmap.width), top + float(bitmap.height)
        self._before_edit(PixelPatch(self._bitmap, bitmap, column, row))
        self._bitmap.stamp(bitmap, column, row, erase)
        self._edit_count += 1
        self._after_edit(*bounds)

    def _read(self, source: object, field: str) -> Bitmap:
        if not isinstance(source, (Surface, Mask)):
            raise checks.wrong_type(field, "a pygame Surface or Mask", source)
        width, height = source.get_size()
        if width * height > MAX_CELLS:
            raise ValueError(f"{field} is {width}x{height}, past the limit of 2^28 pixels")
        if isinstance(source, Surface):
            source = pygame.mask.from_surface(source, self._threshold)
        return bitmap_from_mask(source)

    def _make_form(self) -> Form | None:
        width, height = self.size
        if width == 0 or height == 0:
            return None
        left, top, _, _ = anchored(self._anchor, width, height)
        return Pixels(self._bitmap, self._offset_x + left, self._offset_y + top, self._flags)

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        if self._threshold != 127:
            settings["threshold"] = self._threshold
        if self._anchor != "topleft":
            settings["anchor"] = self._anchor
        return settings | super()._keywords()

    def _keywords(self) -> dict[str, Any]:
        return {"source": (*self.size, bytes_from_bitmap(self._bitmap))} | self._settings()

    def _shown(self) -> dict[str, Any]:
        return {"source": Summary("{}x{} pixels".format(*self.size))} | self._settings()

    def _restore(self, keywords: dict[str, Any]) -> None:
        super()._restore(keywords | {"source": Mask((0, 0))})
        self._set_bitmap(bitmap_from_bytes(*keywords["source"]))


def _checked_threshold(value: object) -> int:
    threshold = checks.whole(value, "threshold")
    if not 0 <= threshold <= 255:
        raise ValueError(f"threshold must be from 0 to 255, not {threshold}")
    return threshold
