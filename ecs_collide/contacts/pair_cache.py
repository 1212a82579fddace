"""The pairs of one world, from one frame to the next."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider, EditListener
from .hit import touches_of
from .mover_contacts import MoverContacts
from .pair import Pair, PairTable


@final
class PairCache(EditListener):
    def __init__(self, max_hits: i64) -> None:
        self.max_hits = max_hits
        self.table: Final = PairTable()
        self.pairs: list[Pair] = []
        self.bumps = MoverContacts()
        # Counts detections, failed ones too.
        self.stamp: i64 = 0
        self.found: i64 = 0
        # Pairs that wait for their enter, and ended ones that wait for their exit.
        self.entering: list[Pair] = []
        self.exiting: list[Pair] = []
        # Ended pairs whose exit came this frame.
        self.exited: list[Pair] = []
        self.settled: set[Collider] = set()

    def open_frame(self) -> None:
        self.stamp += 1
        self.found = 0
        self.entering = []
        self.exited = []
        if self.settled:
            self.settled.clear()

    def note(self, a: Collider, facet_a: i64, b: Collider, facet_b: i64) -> Pair:
        """Record that two facets meet in this frame. `a` has the lower key."""
        pair = self.table.find(a.key, facet_a, b.key, facet_b)
        if pair is None:
            self.found += 1
            self._check_count(self.found)
            pair = Pair(a, facet_a, b, facet_b, self.stamp)
            self.table.add(pair)
            self.pairs.append(pair)
        else:
            pair.renew(a, b, self.stamp)
        return pair

    def note_impact(self, a: Collider, facet_a: i64, b: Collider, facet_b: i64) -> Pair:
        """As `note`, for two bodies whose overlap, if neither stirred, was not looked at again."""
        pair = self.table.find(a.key, facet_a, b.key, facet_b)
        if pair is not None and pair.stamp != self.stamp and _still_overlaps(pair):
            pair.stamp = self.stamp
            pair.forget_impacts()
        return self.note(a, facet_a, b, facet_b)

    def met_last_frame(self, a: Collider, facet_a: i64, b: Collider, facet_b: i64) -> bool:
        pair = self.table.find(a.key, facet_a, b.key, facet_b)
        return pair is not None and pair.began != self.stamp

    def check_total(self) -> None:
        if len(self.pairs) > self.max_hits:
            self._check_count(len([pair for pair in self.pairs if self._goes_on(pair)]))

    def _check_count(self, count: i64) -> None:
        if count > self.max_hits:
            raise RuntimeError(
                f"more than max_hits={self.max_hits} hits in one frame. Use layers (layer= and "
                "collides_with=) to keep apart what need not collide, or raise max_hits"
            )

    def abandon_frame(self) -> None:
        """Forget the pairs that a failed detection began."""
        while self.pairs and self.pairs[-1].began == self.stamp:
            self.table.remove(self.pairs.pop())

    def _goes_on(self, pair: Pair) -> bool:
        if pair.stamp == self.stamp or _still_overlaps(pair):
            return True
        if not pair.owed or pair.a.grid is None or pair.b.grid is None:
            return False
        return pair.a.shape is pair.shape_a and pair.b.shape is pair.shape_b

    def close_frame(self) -> None:
        """End the pairs that were not found again, and line up the enters and exits."""
        pairs = self.pairs
        place: i64 = 0
        while place < len(pairs):
            pair = pairs[place]
            if pair.stamp == self.stamp and pair.announced:
                place += 1
            elif self._goes_on(pair):
                if not pair.announced:
                    self.entering.append(pair)
                if pair.stamp != self.stamp:
                    _carry_over(pair)
                pair.owed = False
                place += 1
            else:
                self.table.remove(pair)
                if pair.announced:
                    self.exiting.append(pair)
                # Their order here does not matter, and this leaves the others untouched.
                pairs[place] = pairs[-1]
                pairs.pop()

    def has_hits(self) -> bool:
        return len(self.pairs) + len(self.exiting) + len(self.exited) > 0

    def settle(self, collider: Collider) -> None:
        self.bumps.settle()
        if collider in self.settled:
            return
        self.settled.add(collider)
        for pairs in (self.pairs, self.exiting, self.exited):
            for pair in pairs:
                if pair.a is collider or pair.b is collider:
                    for touch in touches_of(pair.hit()):
                        touch.settle()


def _carry_over(pair: Pair) -> None:
    """For a pair that goes on although it was not found again."""
    if not _still_overlaps(pair):
        # It is here only for its owed enter, and ends in the next frame.
        pair.hit()
        pair.overlaps = False
    elif pair.impacts is not None and not pair.owed:
        pair.forget_impacts()


def _still_overlaps(pair: Pair) -> bool:
    return pair.overlaps and pair.a.is_calm() and pair.b.is_calm()
