"""An undo history of cells and pixels, so that a hit can be read after its map has been edited.

Revisions are linked forwards, and a shape holds only the latest. So an edit is kept only for as
long as some unread contact holds a revision from before it, and costs next to nothing otherwise.
"""

from __future__ import annotations

from typing import Final, final
from weakref import ref

from librt.vecs import append, vec
from mypy_extensions import i64, mypyc_attr

from .bitmap import Bitmap
from .cells import Cells

# A contact that a game keeps unread must not hold on to edits without end. So the chain is cut
# after this much weight, and before twice as much. One written cell weighs 1.
_WEIGHT_KEPT: Final = 250_000


class Patch:
    """Holds what some cells or pixels were before an edit."""

    def swap(self) -> None:
        """Exchange that with what they are now. Doing it twice changes nothing."""
        raise NotImplementedError

    def weight(self) -> i64:
        return 1


@final
class CellPatch(Patch):
    def __init__(self, cells: Cells, column: i64, row: i64) -> None:
        self.cells: Final = cells
        self.column: Final = column
        self.row: Final = row
        self.entry = cells.get(column, row)

    def swap(self) -> None:
        entry = self.cells.get(self.column, self.row)
        self.cells.put(self.column, self.row, self.entry)
        self.entry = entry


@final
class PixelPatch(Patch):
    """The words of a bitmap that a stamp covers, with its top-left at (column, row)."""

    def __init__(self, bitmap: Bitmap, stamp: Bitmap, column: i64, row: i64) -> None:
        self.bitmap: Final = bitmap
        self.first_strip, self.end_strip, self.first_row, self.end_row = bitmap.covered_by(
            stamp, column, row
        )
        words = vec[i64]()
        for strip in range(self.first_strip, self.end_strip):
            for y in range(self.first_row, self.end_row):
                words = append(words, bitmap.words[strip * bitmap.height + y])
        self.words = words

    def swap(self) -> None:
        live, kept = self.bitmap.words, self.words
        i: i64 = 0
        for strip in range(self.first_strip, self.end_strip):
            for y in range(self.first_row, self.end_row):
                at = strip * self.bitmap.height + y
                live[at], kept[i] = kept[i], live[at]
                i += 1

    def weight(self) -> i64:
        return 1 + (len(self.words) >> 5)


@final
@mypyc_attr(weakrefs=True)
class Revision:
    """A shape's cells and pixels at one moment. `patch` undoes the edit that came next."""

    def __init__(self) -> None:
        self.patch: Patch | None = None
        self.next: Revision | None = None


@final
class History:
    def __init__(self) -> None:
        self.latest = Revision()
        self.next_cut = ref(self.latest)
        self.weight: i64 = 0

    def record(self, patch: Patch) -> None:
        before = self.latest
        self.latest = before.next = Revision()
        before.patch = patch
        self.weight += patch.weight()
        if self.weight > _WEIGHT_KEPT:
            old = self.next_cut()
            if old is not None and old is not before:
                old.next = None
            self.next_cut = ref(before)
            self.weight = 0


def is_outdated(revision: Revision | None) -> bool:
    return revision is not None and revision.patch is not None


def rewind(one: Revision | None, other: Revision | None) -> list[Patch]:
    """Undo the edits since two shapes' revisions. Pass the result to `redo` afterwards."""
    # The two may be one shape, or share a part.
    found: dict[Patch, None] = {}
    for revision in (one, other):
        while revision is not None and revision.patch is not None:
            found[revision.patch] = None
            revision = revision.next
    patches = list(found)
    for patch in reversed(patches):
        patch.swap()
    return patches


def redo(patches: list[Patch]) -> None:
    for patch in patches:
        patch.swap()
