"""Cells and pixels as they were, so that a hit can be read after its map has been edited.

A Revision stands for all grids at one moment, so a contact needs only to hold the current one.
While it is held, each chunk is copied before its first edit: copy on write. A revision that a game
keeps therefore costs at most one copy of each chunk, and with none held an edit copies nothing.
"""

from __future__ import annotations

from typing import Any, Final, final
from weakref import WeakKeyDictionary, ref

from mypy_extensions import i64, mypyc_attr

from .grid import Block, Grid

# A grid, the x and y of a chunk of it, and other contents for that chunk.
Patch = tuple[Grid, int, int, Any]


@final
@mypyc_attr(weakrefs=True)
class Revision:
    def __init__(self) -> None:
        self.is_outdated = False


@final
class _Era:
    """The chunks that were edited from one revision until the next that is held, as they were."""

    def __init__(self, revision: ref[Revision]) -> None:
        self.revision: Final = revision
        self.chunks: WeakKeyDictionary[Grid, dict[tuple[int, int], Any]] = WeakKeyDictionary()


@final
class _History:
    def __init__(self) -> None:
        self.latest = Revision()
        self.eras: list[_Era] = []
        self.merge_at: i64 = 0

    def begin_edit(self) -> _Era | None:
        """The era that is to have the copies, if any revision is held."""
        self.latest.is_outdated = True
        outdated = ref(self.latest)
        self.latest = Revision()
        if outdated() is not None:
            self.eras.append(_Era(outdated))
        if len(self.eras) > self.merge_at or (self.eras and self.eras[-1].revision() is None):
            self._merge()
        return self.eras[-1] if self.eras else None

    def _merge(self) -> None:
        """An era whose revision nobody holds becomes a part of the one before."""
        held: list[_Era] = []
        for era in self.eras:
            if era.revision() is not None:
                held.append(era)
            elif held:
                for grid, copies in era.chunks.items():
                    older = held[-1].chunks.setdefault(grid, {})
                    for chunk, copy in copies.items():
                        older.setdefault(chunk, copy)
        self.eras, self.merge_at = held, 2 * len(held)


_HISTORY: Final = _History()


def now() -> Revision:
    return _HISTORY.latest


def before_edit(grid: Grid, block: Block) -> None:
    """Call this before writing into a block, which may reach beyond the grid."""
    era, shift = _HISTORY.begin_edit(), grid.shift
    copies = None if era is None else era.chunks.setdefault(grid, {})
    for y in range(max(block[1], 0) >> shift, ((min(block[3], grid.rows) - 1) >> shift) + 1):
        for x in range(max(block[0], 0) >> shift, ((min(block[2], grid.columns) - 1) >> shift) + 1):
            grid.forget_chunk(x, y)
            if copies is not None and (x, y) not in copies:
                copies[x, y] = grid.copy_chunk(x, y)


def rewind(revision: Revision | None) -> list[Patch]:
    """Undo all edits since a revision. Pass the result to `redo` afterwards."""
    patches: list[Patch] = []
    if revision is None or not revision.is_outdated:
        return patches
    for era in reversed(_HISTORY.eras):
        for grid, copies in era.chunks.items():
            patches.extend([(grid, x, y, copy) for (x, y), copy in copies.items()])
        if era.revision() is revision:
            break
    _swap(patches)
    return patches


def redo(patches: list[Patch]) -> None:
    _swap(patches[::-1])


def _swap(patches: list[Patch]) -> None:
    for grid, x, y, copy in patches:
        grid.forget_chunk(x, y)
        grid.swap_chunk(x, y, copy)
