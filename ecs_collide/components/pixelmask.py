"""The PixelMask component, and moving its pixels to and from pygame and stored bytes."""

from __future__ import annotations

import sys
from array import array
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakKeyDictionary

from pygame import Mask, Surface
from pygame.mask import from_surface

from .. import checks
from ..checks import Point
from ..forms.bitmap import Bitmap
from ..forms.form import Form
from ..forms.history import before_edit
from ..forms.pixels import Pixels
from ..geometry.scalars import within_horizon
from ..limits import MAX_CELLS
from .component import repr_of
from .loans import end_loan
from .shape import Anchor, Shape, ShapeOptions, anchored, checked_anchor

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The Surfaces that `_read_frame` has read: their settings and bytes at the time, and the result.
_frames: WeakKeyDictionary[Surface, tuple[object, bytes, Bitmap]] = WeakKeyDictionary()
# In pixels. Anything larger is no sprite, and not worth a second copy of its bytes.
_LARGEST_FRAME = 256 * 256


class PixelMask(Shape):
    """The set pixels of a Mask, or those of a Surface whose alpha is above `threshold`.

    The source is copied. Each pixel is a filled square, at any position, angle and scale.
    `anchor` is the point of the image that sits at the position, as for AABB.
    """

    __slots__ = ("_anchor", "_bitmap", "_threshold")

    def __init__(
        self,
        source: Surface | Mask | Bitmap,
        *,
        threshold: int = 127,
        anchor: Anchor = "topleft",
        **options: Unpack[ShapeOptions],
    ) -> None:
        anchor, threshold = checked_anchor(anchor), checked_threshold(threshold)
        # The library itself may pass a bitmap that is ready made. The mask then owns it.
        bitmap = source if isinstance(source, Bitmap) else read_bitmap(source, threshold, "source")
        super().__init__(**options)
        self._anchor, self._threshold, self._bitmap = anchor, threshold, bitmap
        self._reshape()

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the image, in its own pixels."""
        return self._bitmap.columns, self._bitmap.rows

    @property
    def anchor(self) -> Anchor:
        """The point of the image that sits at the position."""
        return self._anchor

    @anchor.setter
    def anchor(self, value: Anchor) -> None:
        self._anchor = checked_anchor(value)
        self._reshape()

    @property
    def threshold(self) -> int:
        """The alpha above which a pixel counts, for each Surface that is read from now on."""
        return self._threshold

    @threshold.setter
    def threshold(self, value: int) -> None:
        self._threshold = checked_threshold(value)
        self._spread_change()

    def set_mask(self, source: Surface | Mask) -> None:
        """Replace all pixels, with an image of any size: the next frame of an animation, say."""
        self._bitmap = _read_frame(source, self._threshold)
        self._reshape()

    def draw(self, mask: Surface | Mask, offset: Point = (0, 0)) -> None:
        """Set the pixels that are set in `mask`, whose top-left is `offset` from this one's."""
        self._stamp(mask, offset, erase=False)

    def erase(self, mask: Surface | Mask, offset: Point = (0, 0)) -> None:
        """Clear the pixels that are set in `mask`, whose top-left is `offset` from this one's."""
        self._stamp(mask, offset, erase=True)

    def to_mask(self) -> Mask:
        """A copy of the pixels."""
        bitmap, rows = self._bitmap, self._bitmap.rows
        mask = Mask((int(bitmap.columns), int(rows)))
        if bitmap.columns and rows:
            words, view = memoryview(array("I", bitmap.to_list())), memoryview(cast("bytes", mask))
            # pygame's strips are a C long wide: two of ours, interleaved, or on Windows just one.
            step, halves = view.itemsize // 4, view.cast("B").cast("I")
            for strip in range(bitmap.strips):
                start, half = strip // step * rows * step, strip % step
                half = step - 1 - half if sys.byteorder == "big" else half
                halves[start + half : start + rows * step : step] = words[strip * rows :][:rows]
        return mask

    def _stamp(self, mask: Surface | Mask, offset: Point, *, erase: bool) -> None:
        bitmap = read_bitmap(mask, self._threshold, "mask")
        # Truncated, as Mask does, so that a game's own copy of the mask stays in step.
        column, row = (int(within_horizon(value)) for value in checks.pair(offset, "offset"))
        if (form := self._form) is None:
            return
        left, top = form.left + column, form.top + row
        end_loan(self._bitmap)
        before_edit(self._bitmap, (column, row, column + bitmap.columns, row + bitmap.rows))
        self._bitmap.stamp(bitmap, column, row, erase)
        self._after_edit(left, top, left + float(bitmap.columns), top + float(bitmap.rows))

    def _make_form(self) -> Form | None:
        width, height = self._bitmap.columns, self._bitmap.rows
        if width == 0 or height == 0:
            return None
        left, top, _, _ = anchored(self._anchor, float(width), float(height))
        return Pixels(self._bitmap, self._offset_x + left, self._offset_y + top, self._flags)

    def _settings(self) -> dict[str, Any]:
        own = ("threshold", self._threshold, 127), ("anchor", self._anchor, "topleft")
        return {name: value for name, value, usual in own if value != usual} | super()._keywords()

    def _keywords(self) -> dict[str, Any]:
        source = self._bitmap.columns, self._bitmap.rows, bytes_from_bitmap(self._bitmap)
        return {"source": source} | self._settings()

    def __repr__(self) -> str:
        size = f"{self._bitmap.columns}x{self._bitmap.rows} pixels"
        return repr_of(self, {"source": None} | self._settings(), source=size)

    def _restore(self, keywords: dict[str, Any]) -> None:
        width, height, data = keywords["source"]
        super()._restore(keywords | {"source": Bitmap(width, height, data, 4)})


def checked_threshold(value: object) -> int:
    threshold = checks.whole(value, "threshold")
    if not 0 <= threshold <= 255:
        raise ValueError(f"threshold must be from 0 to 255, not {threshold}")
    return threshold


def read_bitmap(source: object, threshold: int, field: str) -> Bitmap:
    """The set pixels of a Mask, or those of a Surface whose alpha is above `threshold`."""
    if not isinstance(source, (Surface, Mask)):
        raise checks.wrong_type(field, "a pygame Surface or Mask", source)
    width, height = source.get_size()
    if width * height > MAX_CELLS:
        raise ValueError(f"{field} is {width}x{height}, past the limit of 2^28 pixels")
    # The buffer of an empty mask must not be read.
    if not (width and height):
        return Bitmap(width, height, b"", 4)
    mask = source if isinstance(source, Mask) else from_surface(source, threshold)
    view = memoryview(cast("bytes", mask))
    data = view.tobytes()
    if sys.byteorder == "big":
        data = _little_endian(array("L", data)).tobytes()
    return Bitmap(width, height, data, view.itemsize)


def _read_frame(source: object, threshold: int) -> Bitmap:
    """As `read_bitmap`, for an image that may come again.

    Comparing a Surface's bytes with those of last time takes under half as long as reading it.
    """
    if type(source) is not Surface:
        return read_bitmap(source, threshold, "source")
    settings = threshold, source.get_size(), source.get_colorkey(), source.get_masks()
    known = _frames.get(source)
    if known is not None and known[0] == settings:
        pixels: Any = source.get_buffer()
        # Unlike ==, this compares in place.
        if known[1].startswith(pixels):
            return known[2].copy()
    bitmap = read_bitmap(source, threshold, "source")
    # A palette changes pixels without their bytes, and a subsurface's buffer is its parent's.
    is_plain = source.get_bytesize() == 4 and source.get_parent() is None
    if is_plain and 0 < bitmap.columns * bitmap.rows <= _LARGEST_FRAME:
        _frames[source] = settings, source.get_buffer().raw, bitmap.copy()
    return bitmap


def bytes_from_bitmap(bitmap: Bitmap) -> bytes:
    """Little-endian 32-bit words, in the order that Bitmap keeps them."""
    return _little_endian(array("I", bitmap.to_list())).tobytes()


def _little_endian(words: array[int]) -> array[int]:
    if sys.byteorder == "big":
        words.byteswap()
    return words
