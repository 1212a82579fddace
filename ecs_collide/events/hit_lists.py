"""The lists `entered`, `hits` and `exited`, which are made only if they are read."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..contacts.hit import Hit, swapped
from ..contacts.pair import Pair
from ..contacts.pair_cache import PairCache
from .ordering import in_order


@final
class HitLists:
    """A handler may read them for every pair of a frame, so each is kept until it changes.

    A list that has been handed out is never changed.
    """

    def __init__(self, pair_cache: PairCache) -> None:
        self.pair_cache: Final = pair_cache
        self.is_used = False
        self.known_entered: list[Hit] = []
        self.known_exited: list[Hit] = []
        self.known_hits: list[Hit] = []
        # The pairs of `known_hits`, and how many had been skipped when that was made.
        self.listed: list[Pair] | None = None
        self.skipped_count: i64 = 0

    def forget(self) -> None:
        if self.is_used:
            self.is_used = False
            self.known_entered, self.known_exited, self.known_hits = [], [], []
            self.listed = None

    def entered(self) -> list[Hit]:
        # While handlers run, pairs are added in order. With no handler they all come at once.
        self.is_used = True
        pairs, known = self.pair_cache.entered, self.known_entered
        if len(pairs) > len(known):
            self.known_entered = known + [p.hit() for p in in_order(pairs[len(known) :], True)]
        return self.known_entered

    def exited(self) -> list[Hit]:
        self.is_used = True
        pairs, known = self.pair_cache.exited, self.known_exited
        if len(pairs) > len(known):
            self.known_exited = known + [p.exit_hit() for p in in_order(pairs[len(known) :], False)]
        return self.known_exited

    def hits(self) -> list[Hit]:
        self.is_used = True
        pair_cache, listed = self.pair_cache, self.listed
        if listed is None or self.skipped_count != len(pair_cache.skipped):
            if listed is None:
                listed = in_order(pair_cache.all_pairs(), True)
            listed = self.listed = [pair for pair in listed if not pair.is_skipped]
            self.skipped_count = len(pair_cache.skipped)
            self.known_hits = [pair.hit() for pair in listed]
        return self.known_hits

    def hits_of(self, entity: i64) -> list[Hit]:
        pairs = [pair for pair in self.pair_cache.pairs_of([entity]) if not pair.is_skipped]
        return [
            pair.hit() if pair.a.entity() == entity else swapped(pair.hit())
            for pair in in_order(pairs, True)
        ]
