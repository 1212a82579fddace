"""What the stores of tiles and of pixels share: square chunks, and a memory of the empty ones."""

from __future__ import annotations

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u8

# A range of cells: first column, first row, and the column and row just past its end.
Block = tuple[i64, i64, i64, i64]

_UNKNOWN: Final = 0
_EMPTY: Final = 1
_OCCUPIED: Final = 2
# What counts as empty depends on a map's tiles, of which its forms see a few selections.
_MOST_TREES: Final = 6


@final
class _Quadtree:
    """A region quadtree (Samet, 1984) over chunks, whose nodes are worked out when first needed."""

    def __init__(self, across: i64, down: i64) -> None:
        self.across: Final = across
        self.down: Final = down
        # Where each level begins among the nodes. A node of level n spans 2**n chunks each way.
        starts = [0, int(across * down)]
        while across > 1 or down > 1:
            across, down = (across + 1) >> 1, (down + 1) >> 1
            starts.append(starts[-1] + across * down)
        self.nodes = vec[u8](bytes(starts.pop()))
        self.starts: Final = vec[i64](starts)

    def index(self, level: i64, x: i64, y: i64) -> i64:
        return self.starts[level] + y * (((self.across - 1) >> level) + 1) + x

    def is_empty(self, grid: Grid, blanks: bytes, level: i64, x: i64, y: i64) -> bool:
        if x << level >= self.across or y << level >= self.down:
            return True
        index = self.index(level, x, y)
        if self.nodes[index] == _UNKNOWN:
            is_empty = level > 0 or grid.is_chunk_empty(x, y, blanks)
            for i in range(4 if level > 0 else 0):
                child_x, child_y = 2 * x + (i & 1), 2 * y + (i >> 1)
                is_empty = is_empty and self.is_empty(grid, blanks, level - 1, child_x, child_y)
            self.nodes[index] = _EMPTY if is_empty else _OCCUPIED
        return self.nodes[index] == _EMPTY


@mypyc_attr(weakrefs=True)
class Grid:
    """Cells, in chunks that are `1 << shift` of them each way."""

    def __init__(self, columns: i64, rows: i64, shift: i64) -> None:
        self.columns = columns
        self.rows = rows
        self.shift: Final = shift
        self.trees: dict[bytes, _Quadtree] | None = None

    def copy_chunk(self, x: i64, y: i64) -> Any:
        raise NotImplementedError

    def swap_chunk(self, x: i64, y: i64, copy: Any) -> None:
        """Exchange the contents of a chunk with those of a copy."""
        raise NotImplementedError

    def any_in(self, block: Block, blanks: bytes) -> bool:
        """Whether a cell may hold something. `blanks` tells the palette entries that do not."""
        raise NotImplementedError

    def is_chunk_empty(self, x: i64, y: i64, blanks: bytes) -> bool:
        left, top, side = x << self.shift, y << self.shift, i64(1) << self.shift
        return not self.any_in((left, top, left + side, min(top + side, self.rows)), blanks)

    def is_void(self, block: Block, blanks: bytes) -> bool:
        """Whether a block lies in empty space. Near anything, the answer may be False anyway."""
        tree, shift = self._tree(blanks), self.shift
        left, top = block[0] >> shift, block[1] >> shift
        right, bottom = (block[2] - 1) >> shift, (block[3] - 1) >> shift
        level: i64 = 0
        while right - left > 2 or bottom - top > 2:
            left, top, right, bottom = left >> 1, top >> 1, right >> 1, bottom >> 1
            level += 1
        for y in range(top, bottom + 1):
            for x in range(left, right + 1):
                if not tree.is_empty(self, blanks, level, x, y):
                    return False
        return True

    def _tree(self, blanks: bytes) -> _Quadtree:
        trees = self.trees
        tree = None if trees is None else trees.get(blanks)
        if tree is None:
            if trees is None or len(trees) >= _MOST_TREES:
                trees = self.trees = {}
            across, down = (self.columns - 1) >> self.shift, (self.rows - 1) >> self.shift
            tree = trees[blanks] = _Quadtree(across + 1, down + 1)
        return tree

    def forget_chunk(self, x: i64, y: i64) -> None:
        """Its contents are changing."""
        if self.trees is not None:
            for tree in self.trees.values():
                for level in range(len(tree.starts)):
                    tree.nodes[tree.index(level, x >> level, y >> level)] = _UNKNOWN
