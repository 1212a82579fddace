"""A chained hash table of pairs. Unlike a dict, it makes no object for a look-up."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from ..colliders.keys import entity_of
from .pair import Pair
from .sub_shapes import NO_SUB_SHAPE

_FEWEST_BUCKETS: Final = 64


@final
class PairTable:
    def __init__(self) -> None:
        self.buckets = vec[Pair | None]([None] * _FEWEST_BUCKETS)
        self.count: i64 = 0
        # What `prefetch` read. Storing it keeps the C compiler from dropping the read.
        self.prefetched = 0.0

    def _bucket(self, key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> i64:
        mixed = entity_of(key_a) * 0x1E3779B97F4A7C15 + entity_of(key_b) * 0x42B2AE3D27D4EB4F
        mixed += (key_a + sub_a + (key_b + sub_b) * 31) * 0x165667B19E3779F9
        return (mixed >> 36) & (len(self.buckets) - 1)

    def find(self, key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> Pair | None:
        pair = self.buckets[self._bucket(key_a, sub_a, key_b, sub_b)]
        while pair is not None:
            same_keys = pair.key_a == key_a and pair.key_b == key_b
            if same_keys and pair.sub_a == sub_a and pair.sub_b == sub_b:
                return pair
            pair = pair.next_in_bucket
        return None

    def prefetch(self, key_a: i64, key_b: i64) -> None:
        """Bring a pair of whole shapes into the processor's cache.

        In a loop of these the cache misses overlap. In a loop of `find`, each waits for the last.
        """
        pair = self.buckets[self._bucket(key_a, NO_SUB_SHAPE, key_b, NO_SUB_SHAPE)]
        if pair is not None:
            self.prefetched += float(pair.key_a) + pair.b_y

    def add(self, pair: Pair) -> None:
        self.count += 1
        if self.count * 2 > len(self.buckets):
            self._resize(len(self.buckets) * 2)
        self._link(pair)

    def remove(self, pair: Pair) -> None:
        bucket = self._bucket(pair.key_a, pair.sub_a, pair.key_b, pair.sub_b)
        before = self.buckets[bucket]
        if before is pair:
            self.buckets[bucket] = pair.next_in_bucket
        else:
            while before is not None and before.next_in_bucket is not pair:
                before = before.next_in_bucket
            assert before is not None
            before.next_in_bucket = pair.next_in_bucket
        pair.next_in_bucket = None
        self.count -= 1
        if self.count * 32 < len(self.buckets) and len(self.buckets) > _FEWEST_BUCKETS:
            self._resize(len(self.buckets) >> 1)

    def _link(self, pair: Pair) -> None:
        bucket = self._bucket(pair.key_a, pair.sub_a, pair.key_b, pair.sub_b)
        pair.next_in_bucket = self.buckets[bucket]
        self.buckets[bucket] = pair

    def _resize(self, size: i64) -> None:
        old = self.buckets
        self.buckets = vec[Pair | None]([None] * size)
        for first in old:
            pair = first
            while pair is not None:
                following = pair.next_in_bucket
                self._link(pair)
                pair = following
