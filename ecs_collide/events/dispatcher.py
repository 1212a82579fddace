"""Telling the game about a frame's pairs, while its handlers change the world."""

from __future__ import annotations

from collections.abc import Container
from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider, live_form
from ..colliders.registry import ColliderRegistry
from ..components.shape import Shape
from ..contacts.hit import Hit
from ..contacts.pair import ENTER_PENDING, Pair
from ..contacts.pair_cache import PairCache
from .handlers import Channel, Handlers
from .ordering import comes_before, in_order


@final
class EventDispatcher:
    """Announces the exits, and then for each pair in order its enter, if new, and its hit."""

    def __init__(
        self, registry: ColliderRegistry, pair_cache: PairCache, handlers: Handlers
    ) -> None:
        self.registry: Final = registry
        self.pair_cache: Final = pair_cache
        self.handlers: Final = handlers
        self.changes_at_start: i64 = 0
        # False once a handler has switched or cleared the world, which ends the announcements.
        self.in_this_world = True

    def announce(self) -> None:
        self.changes_at_start = self.registry.dirty.change_count
        self.in_this_world = True
        try:
            self._announce_exits()
            if self.in_this_world:
                self._announce_enters_and_hits()
        finally:
            self.pair_cache.owe_unannounced_enters()
            if self.registry.dirty.change_count != self.changes_at_start:
                self._sever_disabled()
            self.handlers.let_go_of_listeners()

    def _announce_exits(self) -> None:
        pair_cache, channel = self.pair_cache, self.handlers.exit
        if not pair_cache.exiting:
            return
        if not channel.is_heard():
            pair_cache.exited, pair_cache.exiting = pair_cache.exiting, pair_cache.exited
            return
        waiting = pair_cache.exiting = in_order(pair_cache.exiting, False)
        waiting.reverse()
        while waiting and self.in_this_world:
            pair = waiting.pop()
            pair_cache.exited.append(pair)
            self._deliver(channel, pair.exit_hit(), pair.types_a, pair.types_b)

    def _announce_enters_and_hits(self) -> None:
        """Pairs that merely go on are passed over while nobody listens and nothing has changed."""
        if self.handlers.hit.is_heard():
            self._announce_each_from(None)
            return
        entering = self.pair_cache.entering
        if not (entering and self.handlers.enter.is_heard()) and not self._is_disturbed():
            for pair in entering:
                self._mark_entered(pair)
            return
        last: Pair | None = None
        for pair in in_order(entering, True):
            if self._is_disturbed():
                break
            self._enter(pair)
            last = pair
        if self._is_disturbed():
            self._announce_each_from(last)

    def _announce_each_from(self, first: Pair | None) -> None:
        pair_cache = self.pair_cache
        hits_heard = self.handlers.hit.is_heard()
        pair_cache.pairs = in_order(pair_cache.pairs, True)
        for pair in pair_cache.pairs:
            if not self.in_this_world:
                return
            if first is not None and comes_before(pair, first, True):
                continue
            if pair.state == ENTER_PENDING and self._keep_or_skip(pair):
                self._enter(pair)
            if self.in_this_world and self._keep_or_skip(pair) and hits_heard:
                self._deliver(self.handlers.hit, pair.hit(), None, None)

    def _mark_entered(self, pair: Pair) -> None:
        self.pair_cache.mark_entered(pair)
        if self.handlers.has_routes():
            pair.types_a = tuple(self._types_now(pair.a.entity()))
            pair.types_b = tuple(self._types_now(pair.b.entity()))

    def _enter(self, pair: Pair) -> None:
        self._mark_entered(pair)
        self._deliver(self.handlers.enter, pair.hit(), None, None)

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
                self.in_this_world = self.registry.view.is_current()
        if deliveries is not None:
            for route, seen_from_a in deliveries:
                if route.active and self.in_this_world:
                    route.handler(seen_from_a)
                    self.in_this_world = self.registry.view.is_current()

    def _types_now(self, entity: int) -> dict[type, object]:
        components = self.registry.view.table.get(entity)
        return {} if components is None else components

    def _is_disturbed(self) -> bool:
        """Whether a handler has done more than move things."""
        registry = self.registry
        return registry.dirty.change_count != self.changes_at_start or registry.view.is_stale()

    def _keep_or_skip(self, pair: Pair) -> bool:
        """Returns whether the pair is still in this frame."""
        if pair.is_skipped:
            return False
        if self._is_disturbed() and not (
            self._is_still_there(pair.a, pair.shape_a)
            and self._is_still_there(pair.b, pair.shape_b)
        ):
            self.pair_cache.skip(pair)
        return not pair.is_skipped

    def _is_still_there(self, collider: Collider, shape: Shape) -> bool:
        return not _is_off(collider, shape) and self.registry.still_holds(collider, shape)

    def _sever_disabled(self) -> None:
        """A shape that is disabled when a frame ends has left its pairs, even if it comes back."""
        holds = self.registry.still_holds
        for pair in self.pair_cache.pairs:
            if (_is_off(pair.a, pair.shape_a) and holds(pair.a, pair.shape_a)) or (
                _is_off(pair.b, pair.shape_b) and holds(pair.b, pair.shape_b)
            ):
                self.pair_cache.sever(pair)


def _is_off(collider: Collider, shape: Shape) -> bool:
    return live_form(shape, collider.basis()) is None
