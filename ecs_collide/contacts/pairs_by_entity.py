"""An index from an entity to its pairs, for a frame in which something asks."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from ..colliders.keys import entity_of
from .pair import Pair
from .pair_table import NO_ROW, PairTable


@final
class PairsByEntity:
    """Good until a row is added or removed. A row has two sides, numbered 2 * row and one more."""

    def __init__(self, table: PairTable) -> None:
        self.table: Final = table
        buckets: i64 = 1
        while buckets < table.count():
            buckets *= 2
        heads, nexts = vec[i32]([NO_ROW] * buckets), vec[i32]([0] * (2 * table.count()))
        for side in range(len(nexts)):
            bucket = _bucket(self._entity_at(side), buckets)
            nexts[side] = heads[bucket]
            heads[bucket] = i32(side)
        self.heads, self.nexts = heads, nexts

    def _entity_at(self, side: i64) -> i64:
        key_a, key_b = self.table.keys(side >> 1)
        return entity_of(key_b if side & 1 else key_a)

    def add_pairs(self, entity: i64, out: list[Pair]) -> None:
        side = i64(self.heads[_bucket(entity, len(self.heads))])
        while side != NO_ROW:
            if self._entity_at(side) == entity:
                out.append(self.table.pair(side >> 1))
            side = i64(self.nexts[side])


def _bucket(entity: i64, buckets: i64) -> i64:
    return (entity * 0x1E3779B97F4A7C15 >> 32) & (buckets - 1)
