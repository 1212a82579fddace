"""Candidate pairs on their way from the broad phase to whoever tests them."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from .hash_grid import HashGrid

BATCH: Final = 256


def packed(proxy: i64, other: i64) -> i64:
    """Two proxies in one number."""
    return proxy << 32 | other


def unpacked(pair: i64) -> tuple[i64, i64]:
    return pair >> 32, pair & 0xFFFFFFFF


class PairCallback:
    def __init__(self) -> None:
        # False while the pairs that come still need their layer rules checked.
        self.layers_checked = True

    def on_candidates(
        self, grid: HashGrid, other_grid: HashGrid, pairs: vec[i64], count: i64
    ) -> None:
        """Take up to BATCH packed pairs, and overwrite them at will.

        A pair's boxes may only be close, and on rare occasions it comes twice.
        """
        raise NotImplementedError


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Candidates:
    """Collects the pairs between two grids, so that their tests can run as short loops."""

    def __init__(
        self, callback: PairCallback, grid: HashGrid, other_grid: HashGrid, buffer: vec[i64]
    ) -> None:
        self.callback: Final = callback
        self.grid: Final = grid
        self.other_grid: Final = other_grid
        self.pairs = buffer
        self.count: i64 = 0

    def add(self, proxy: i64, other: i64) -> None:
        self.pairs[self.count] = packed(proxy, other)
        self.count += 1
        if self.count == BATCH:
            self.flush()

    def flush(self) -> None:
        count, self.count = self.count, 0
        if count > 0:
            self.callback.on_candidates(self.grid, self.other_grid, self.pairs, count)
