"""Telling the game about a frame's pairs, while its handlers change the world."""

from __future__ import annotations

from collections.abc import Container
from typing import final

from mypy_extensions import i64

from ..colliders.collider import Collider
from ..colliders.registry import ColliderRegistry
from ..components.shape import Shape
from ..contacts.hit import Hit, swapped
from ..contacts.pair import Pair
from ..contacts.pair_cache import PairCache
from .handlers import Channel, Handlers
from .ordering import comes_before, in_order


@final
class EventDispatcher:
    def __init__(self, registry: ColliderRegistry, pair_cache: PairCache, routes: Handlers) -> None:
        self.registry = registry
        self.pair_cache = pair_cache
        self.routes = routes
        self.entered: list[Pair] = []
        self.edits_at_start: i64 = 0
        self.in_this_world = True
        # The three lists are made only if they are read.
        self.known_entered: list[Hit] | None = None
        self.known_hits: list[Hit] | None = None
        self.known_exited: list[Hit] | None = None
        self.hits_by_entity: dict[int, list[Pair]] | None = None

    def announce(self) -> None:
        pair_cache = self.pair_cache
        self.entered = []
        self.edits_at_start = self.registry.dirty.edits
        self.in_this_world = True
        self._forget_lists()
        self.hits_by_entity = None
        try:
            self._announce_exits()
            if self.in_this_world:
                self._announce_enters_and_hits()
        finally:
            for pair in pair_cache.entering:
                if not pair.announced and pair.skipped_in != pair_cache.stamp:
                    pair.owed = True
                    pair.skipped_in = pair_cache.stamp
            self._forget_lists()
            self.routes.let_go_of_listeners()

    def _forget_lists(self) -> None:
        self.known_entered = self.known_hits = self.known_exited = None

    def _announce_exits(self) -> None:
        pair_cache, channel = self.pair_cache, self.routes.exit
        if not _is_heard(channel):
            pair_cache.exited, pair_cache.exiting = pair_cache.exiting, []
            return
        waiting = pair_cache.exiting = in_order(pair_cache.exiting, False)
        waiting.reverse()
        while waiting and self.in_this_world:
            pair = waiting.pop()
            pair_cache.exited.append(pair)
            self._deliver(channel, pair.exit_hit(), pair.types_a, pair.types_b)

    def _announce_enters_and_hits(self) -> None:
        """Pairs that merely go on are passed over while nobody listens and nothing has changed."""
        routes = self.routes
        if not _is_heard(routes.hit):
            if not _is_heard(routes.enter) and not self._is_disturbed():
                for pair in self.pair_cache.entering:
                    self._mark_entered(pair)
                return
            last: Pair | None = None
            for pair in in_order(self.pair_cache.entering, True):
                if self._is_disturbed():
                    break
                self._enter(pair)
                last = pair
            if self._is_disturbed():
                self._announce_each_from(last)
        else:
            self._announce_each_from(None)

    def _announce_each_from(self, first: Pair | None) -> None:
        pair_cache = self.pair_cache
        hits_heard = _is_heard(self.routes.hit)
        pair_cache.pairs = in_order(pair_cache.pairs, True)
        for pair in pair_cache.pairs:
            if not self.in_this_world:
                return
            if first is not None and comes_before(pair, first, True):
                continue
            if not pair.announced and self._keep_or_skip(pair):
                self._enter(pair)
            if self.in_this_world and self._keep_or_skip(pair) and hits_heard:
                self._deliver(self.routes.hit, pair.hit(), None, None)

    def _mark_entered(self, pair: Pair) -> None:
        pair.announced = True
        self.entered.append(pair)
        if not self.routes.is_empty():
            pair.types_a = tuple(self._types_now(pair.a.entity()))
            pair.types_b = tuple(self._types_now(pair.b.entity()))

    def _enter(self, pair: Pair) -> None:
        self._mark_entered(pair)
        self._deliver(self.routes.enter, pair.hit(), None, None)

    def _deliver(
        self,
        channel: Channel,
        hit: Hit,
        types_a: Container[type] | None,
        types_b: Container[type] | None,
    ) -> None:
        # Routed before any handler runs, so that one cannot take the event from the next.
        deliveries = None
        if channel.routes:
            deliveries = channel.deliveries(
                hit,
                self._types_now(hit.a) if types_a is None else types_a,
                self._types_now(hit.b) if types_b is None else types_b,
            )
        for handler in channel.listeners.current():
            if self.in_this_world:
                handler(hit)
                self._after_handler()
        if deliveries is not None:
            for route, seen_from_a in deliveries:
                if route.active and self.in_this_world:
                    route.handler(seen_from_a)
                    self._after_handler()

    def _after_handler(self) -> None:
        self.in_this_world = self.registry.view.is_current()
        self._forget_lists()

    def _types_now(self, entity: int) -> dict[type, object]:
        components = self.registry.view.table.get(entity)
        return {} if components is None else components

    def _is_disturbed(self) -> bool:
        """Whether a handler has done more than move things."""
        return self.registry.dirty.edits != self.edits_at_start or self.registry.view.is_stale()

    def _keep_or_skip(self, pair: Pair) -> bool:
        """Returns whether the pair is still in this frame."""
        if self._is_disturbed() and not (
            self._is_still_there(pair.a, pair.shape_a)
            and self._is_still_there(pair.b, pair.shape_b)
        ):
            pair.skipped_in = self.pair_cache.stamp
        return pair.skipped_in != self.pair_cache.stamp

    def _is_still_there(self, collider: Collider, shape: Shape) -> bool:
        """Asks esper directly: catching up the mirror would cost a pass for every handler."""
        view = self.registry.view
        components = view.components(collider.entity())
        if components is None or components.get(self.registry.kinds[collider.kind()]) is not shape:
            return False
        if collider.parents is not None:
            for ancestor in collider.parents.entities:
                if view.components(ancestor) is None:
                    return False
        return shape._enabled and shape._form is not None and not collider.basis().collapses

    def entered_hits(self) -> list[Hit]:
        if self.known_entered is None:
            self.known_entered = [pair.hit() for pair in in_order(self.entered, True)]
        return self.known_entered

    def hits(self) -> list[Hit]:
        if self.known_hits is None:
            self.known_hits = [pair.hit() for pair in self._unskipped(self.pair_cache.pairs)]
        return self.known_hits

    def exited_hits(self) -> list[Hit]:
        if self.known_exited is None:
            self.known_exited = [
                pair.exit_hit() for pair in in_order(self.pair_cache.exited, False)
            ]
        return self.known_exited

    def hits_of(self, entity: i64) -> list[Hit]:
        by_entity = self.hits_by_entity
        if by_entity is None:
            by_entity = self.hits_by_entity = {}
            for pair in self.pair_cache.pairs:
                by_entity.setdefault(pair.a.entity(), []).append(pair)
                by_entity.setdefault(pair.b.entity(), []).append(pair)
        return [
            pair.hit() if pair.a.entity() == entity else swapped(pair.hit())
            for pair in self._unskipped(by_entity.get(entity, []))
        ]

    def _unskipped(self, pairs: list[Pair]) -> list[Pair]:
        return in_order([pair for pair in pairs if pair.skipped_in != self.pair_cache.stamp], True)


def _is_heard(channel: Channel) -> bool:
    return len(channel.routes) > 0 or len(channel.listeners.current()) > 0
