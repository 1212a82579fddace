"""The lists `entered`, `hits` and `exited`, which are made only if they are read."""

from __future__ import annotations

from typing import Any, Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from ..contacts.hit import Hit, swapped
from ..contacts.pair_cache import PairCache
from ..contacts.pair_table import SKIPPED
from .agenda import in_order
from .lent_list import LentList

# Compiled code would take a LentList for a list, and know none of its attributes.
_LENT_LIST: Final[Any] = LentList


@final
class _Listing:
    def __init__(self) -> None:
        self.rows = vec[i64]()
        # The list that was last handed out, its length, and how many pairs had been skipped then.
        self.lent: Any = None
        self.length: i64 = 0
        self.skipped: i64 = 0


@final
class HitLists:
    """A list that has been handed out is never changed by the library.

    A handler may read one for every pair of a frame, so it is kept until it is outdated.
    """

    def __init__(self, pair_cache: PairCache) -> None:
        self.pair_cache: Final = pair_cache
        self.listings: Final[dict[str, _Listing]] = {}

    def entered(self) -> list[Hit]:
        return self._read("entered", self.pair_cache.entered, 0)

    def exited(self) -> list[Hit]:
        return self._read("exited", self.pair_cache.exited, 0)

    def hits(self) -> list[Hit]:
        rows = vec[i64]() if "hits" in self.listings else self.pair_cache.table.rows()
        return self._read("hits", rows, len(self.pair_cache.skipped))

    def _read(self, name: str, rows: vec[i64], skipped: i64) -> list[Hit]:
        table, listing = self.pair_cache.table, self.listings.get(name)
        if listing is None:
            listing = self.listings[name] = _Listing()
        # While handlers run, pairs come in order. With no handler they all come at once.
        if len(rows) > len(listing.rows) or skipped != listing.skipped:
            news = in_order(table, name != "exited", rows[len(listing.rows) :])
            listing.rows, listing.skipped, listing.lent = extend(listing.rows, news), skipped, None
        # heapq changes a list without calling its methods.
        if listing.lent is None or listing.lent.is_changed or len(listing.lent) != listing.length:
            kept = [row for row in listing.rows if not (skipped and table.has(row, SKIPPED))]
            hits = [table.exit_hit(row) if name == "exited" else table.hit(row) for row in kept]
            listing.lent, listing.length = _LENT_LIST(hits), len(hits)
        lent: list[Hit] = listing.lent
        return lent

    def hits_of(self, entity: i64) -> list[Hit]:
        table = self.pair_cache.table
        rows = in_order(table, True, table.rows_of([entity]))
        hits = [table.hit(row) for row in rows if not table.has(row, SKIPPED)]
        return [hit if hit.a == entity else swapped(hit) for hit in hits]
