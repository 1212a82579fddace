"""A chained hash table of pairs, packed into arrays. Unlike a dict, it makes no object to look up.

In a crowd most pairs only go on from frame to frame, and visiting each one's object is a cache
miss. So a *steady* pair's latest frame and places are kept here, as a write-back cache. Without
that, the frame of a crowd of 2,000 takes 12% longer, and with a dict of tuples twice as long.
"""

from __future__ import annotations

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from ..colliders.keys import entity_of
from ..colliders.paths import Place
from .pair import Pair
from .sub_shapes import NO_SUB_SHAPE

NO_ROW: Final = -1
_FEWEST_ROWS: Final = 32

# The numbers of a row in `links`: its keys, the next row of its bucket, and the latest frame that
# found it if it is steady. Its four in `places` are the x and y of each side in that frame.
_ROW: Final = 4
_KEY_A: Final = 0
_KEY_B: Final = 1
_NEXT: Final = 2
_FRAME: Final = 3
_UNSTEADY: Final = -1


@final
class PairTable:
    """Rows are numbered from 0 with no gaps, in no fixed order."""

    def __init__(self) -> None:
        self.pairs: list[Pair] = []
        self.links = vec[i64]()
        self.places = vec[float]()
        self.hashes = vec[i32]()
        self.heads = vec[i32]()
        # What `prefetch` read. Storing it keeps the C compiler from dropping the reads.
        self.prefetched: i64 = 0
        self._resize(_FEWEST_ROWS)

    def count(self) -> i64:
        return len(self.pairs)

    def keys(self, row: i64) -> tuple[i64, i64]:
        links, at = self.links, row * _ROW
        return links[at + _KEY_A], links[at + _KEY_B]

    def pair(self, row: i64) -> Pair:
        """The pair of a row, after writing back what was kept here while it was steady."""
        pair, at, places = self.pairs[row], row * _ROW, self.places
        if self.links[at + _FRAME] != _UNSTEADY:
            a, b = (places[at], places[at + 1]), (places[at + 2], places[at + 3])
            pair.overlap_again(self.links[at + _FRAME], a, b)
            self.links[at + _FRAME] = _UNSTEADY
        return pair

    def is_steady(self, row: i64) -> bool:
        return not self.is_steady_in(row, _UNSTEADY)

    def is_steady_in(self, row: i64, frame_id: i64) -> bool:
        at = row * _ROW + _FRAME
        return self.links[at] == frame_id

    def keep_steady(self, row: i64, frame_id: i64, a: Place, b: Place) -> None:
        """Put off the pair's `overlap_again` until it is asked for."""
        places, at = self.places, row * _ROW
        self.links[at + _FRAME] = frame_id
        places[at], places[at + 1] = a
        places[at + 2], places[at + 3] = b

    def row_of(self, key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> i64:
        links, bucket = self.links, _hash(key_a, sub_a, key_b, sub_b) & (len(self.heads) - 1)
        row = i64(self.heads[bucket])
        while row != NO_ROW:
            at = row * _ROW
            if links[at + _KEY_A] == key_a and links[at + _KEY_B] == key_b:
                if links[at + _FRAME] != _UNSTEADY:
                    # Only a pair of whole shapes is ever steady.
                    if sub_a == NO_SUB_SHAPE and sub_b == NO_SUB_SHAPE:
                        break
                elif self.pairs[row].sub_a == sub_a and self.pairs[row].sub_b == sub_b:
                    break
            row = links[at + _NEXT]
        return row

    def prefetch(self, keys: vec[i64], count: i64) -> None:
        """Bring the rows of some pairs of whole shapes into the processor's cache.

        In so short a loop the cache misses overlap. In a loop of `row_of`, each waits for the last.
        """
        heads, links = self.heads, self.links
        total: i64 = 0
        for i in range(count):
            mixed = _hash(keys[2 * i], NO_SUB_SHAPE, keys[2 * i + 1], NO_SUB_SHAPE)
            total ^= links[max(i64(heads[mixed & (len(heads) - 1)]), 0) * _ROW]
        self.prefetched = total

    def add(self, pair: Pair) -> None:
        row = self.count()
        if row == len(self.hashes):
            self._resize(row + (row >> 2))
        at = row * _ROW
        self.pairs.append(pair)
        self.links[at + _KEY_A], self.links[at + _KEY_B] = pair.key_a, pair.key_b
        self.links[at + _FRAME] = _UNSTEADY
        self.hashes[row] = i32(_hash(pair.key_a, pair.sub_a, pair.key_b, pair.sub_b))
        self._link(row)

    def remove(self, row: i64) -> None:
        """The last row takes its number."""
        self._unlink(row)
        last, pair = self.count() - 1, self.pairs.pop()
        if row != last:
            self._unlink(last)
            self.pairs[row] = pair
            for i in range(_ROW):
                self.links[row * _ROW + i] = self.links[last * _ROW + i]
                self.places[row * _ROW + i] = self.places[last * _ROW + i]
            self.hashes[row] = self.hashes[last]
            self._link(row)
        if last * 16 < len(self.hashes) and len(self.hashes) > _FEWEST_ROWS:
            self._resize(max(len(self.hashes) >> 2, _FEWEST_ROWS))

    def _bucket(self, row: i64) -> i64:
        return i64(self.hashes[row]) & (len(self.heads) - 1)

    def _link(self, row: i64) -> None:
        bucket = self._bucket(row)
        self.links[row * _ROW + _NEXT] = i64(self.heads[bucket])
        self.heads[bucket] = i32(row)

    def _unlink(self, row: i64) -> None:
        bucket, following = self._bucket(row), self.links[row * _ROW + _NEXT]
        before = i64(self.heads[bucket])
        if before == row:
            self.heads[bucket] = i32(following)
            return
        while self.links[before * _ROW + _NEXT] != row:
            before = self.links[before * _ROW + _NEXT]
        self.links[before * _ROW + _NEXT] = following

    def _resize(self, rows: i64) -> None:
        count = self.count()
        spare = rows - count
        links = vec[i64](self.links[: count * _ROW], capacity=rows * _ROW)
        self.links = extend(links, vec[i64]([0] * (spare * _ROW)))
        places = vec[float](self.places[: count * _ROW], capacity=rows * _ROW)
        self.places = extend(places, vec[float]([0.0] * (spare * _ROW)))
        self.hashes = extend(vec[i32](self.hashes[:count], capacity=rows), vec[i32]([0] * spare))
        buckets: i64 = 1
        while buckets < 2 * rows:
            buckets *= 2
        self.heads = vec[i32]([NO_ROW] * buckets)
        for row in range(count):
            self._link(row)


def _hash(key_a: i64, sub_a: i64, key_b: i64, sub_b: i64) -> i64:
    """Multiplicative hashing, to 28 bits."""
    mixed = entity_of(key_a) * 0x1E3779B97F4A7C15 + entity_of(key_b) * 0x42B2AE3D27D4EB4F
    mixed += (key_a + sub_a + (key_b + sub_b) * 31) * 0x165667B19E3779F9
    return (mixed >> 36) & 0xFFFFFFF
