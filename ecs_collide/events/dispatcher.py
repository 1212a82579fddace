"""Telling the game about a frame's pairs, while its handlers change the world."""

from __future__ import annotations

from collections.abc import Container
from typing import Final, final

from mypy_extensions import i64

from ..colliders.collider import Collider, live_form
from ..colliders.keys import entity_of
from ..colliders.registry import ColliderRegistry
from ..components.shape import Shape
from ..contacts.hit import swapped
from ..contacts.pair import ENDED, ENTER_PENDING, Pair
from ..contacts.pair_cache import PairCache
from .agenda import Agenda
from .handlers import Channel, Handlers, Route
from .ordering import in_order


@final
class EventDispatcher:
    """Announces the exits, and then for each pair in order its enter, if new, and its hit.

    The result is as if every pair took its turn. Only these really do: new pairs, those that a
    handler may want, and those of entities that handlers have changed.
    """

    def __init__(
        self, registry: ColliderRegistry, pair_cache: PairCache, handlers: Handlers
    ) -> None:
        self.registry: Final = registry
        self.pair_cache: Final = pair_cache
        self.handlers: Final = handlers
        # False once a handler has switched or cleared the world, which ends the announcements.
        self.in_this_world = True
        # The entities to which handlers have done more than move them, in this frame.
        self.changed: Final[dict[int, None]] = {}
        # Whether a handler has run since the last look for such changes.
        self.may_have_changed = False

    def announce(self) -> None:
        self.in_this_world = self.may_have_changed = True
        self.registry.dirty.log = []
        try:
            self._announce_exits()
            if self.in_this_world:
                self._announce_enters_and_hits()
        finally:
            self.pair_cache.owe_unannounced_enters()
            self._sever_disabled()
            self.registry.dirty.log = None
            self.changed.clear()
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
            self._deliver(channel, pair, pair.types_a, pair.types_b)

    def _announce_enters_and_hits(self) -> None:
        entering, handlers = self.pair_cache.entering, self.handlers
        hits_heard, agenda = handlers.hit.is_heard(), Agenda()
        self._add_changed(agenda)
        if not (hits_heard or self.changed or (entering and handlers.enter.is_heard())):
            for pair in entering:
                self._mark_entered(pair)
            return
        agenda.add(entering)
        routes: list[Route] | None = None
        while self.in_this_world:
            if hits_heard and not agenda.has_all:
                self._add_wanted(agenda, routes)
                routes = handlers.hit.routes
            turn = agenda.next_pair()
            if turn is None:
                return
            if turn.state == ENTER_PENDING and self._keep_or_skip(turn):
                self._mark_entered(turn)
                self._deliver(handlers.enter, turn, None, None)
                self._add_changed(agenda)
            if self.in_this_world and self._keep_or_skip(turn) and hits_heard:
                self._deliver(handlers.hit, turn, None, None)
                self._add_changed(agenda)

    def _add_wanted(self, agenda: Agenda, known_routes: list[Route] | None) -> None:
        """A route can want only the pairs of entities that have the rarest of its components."""
        channel = self.handlers.hit
        wants_all = len(channel.listeners.current()) > 0
        entities: list[int] = []
        if channel.routes is not known_routes:
            most = self.pair_cache.count()
            for route in channel.routes:
                kinds = route.a.component_types + route.b.component_types
                rarest = self.registry.view.entities_with_rarest(kinds, most - len(entities))
                wants_all = wants_all or rarest is None
                entities += rarest or []
        if wants_all:
            agenda.has_all = True
            agenda.add(self.pair_cache.all_pairs())
        elif entities:
            agenda.add(self.pair_cache.pairs_of(entities))

    def _add_changed(self, agenda: Agenda) -> None:
        """Each of their pairs must find out at its turn whether it is still there."""
        if not (self.may_have_changed and self.in_this_world):
            return
        self.may_have_changed = False
        logged = self.registry.take_log()
        if logged is not None:
            news = [entity for entity in dict.fromkeys(logged) if entity not in self.changed]
            self.changed.update(dict.fromkeys(news))
            if not agenda.has_all:
                agenda.add(self.pair_cache.pairs_of(news))

    def _mark_entered(self, pair: Pair) -> None:
        self.pair_cache.mark_entered(pair)
        if self.handlers.has_routes():
            pair.types_a = tuple(self._types_now(pair.key_a))
            pair.types_b = tuple(self._types_now(pair.key_b))

    def _deliver(
        self,
        channel: Channel,
        pair: Pair,
        types_a: Container[type] | None,
        types_b: Container[type] | None,
    ) -> None:
        # Routed before any handler runs, so that one cannot take the event from the next.
        deliveries = None
        if channel.routes:
            deliveries = channel.deliveries(
                pair,
                self._types_now(pair.key_a) if types_a is None else types_a,
                self._types_now(pair.key_b) if types_b is None else types_b,
            )
        listeners = channel.listeners.current()
        if not listeners and deliveries is None:
            return
        self.may_have_changed = True
        hit = pair.exit_hit() if pair.state == ENDED else pair.hit()
        for handler in listeners:
            if self.in_this_world:
                handler(hit)
                self.in_this_world = self.registry.view.is_current()
        if deliveries is None:
            return
        for route, is_swapped in deliveries:
            if route.active and self.in_this_world:
                route.handler(swapped(hit) if is_swapped else hit)
                self.in_this_world = self.registry.view.is_current()

    def _types_now(self, key: i64) -> dict[type, object]:
        components = self.registry.view.table.get(entity_of(key))
        return {} if components is None else components

    def _keep_or_skip(self, pair: Pair) -> bool:
        """Returns whether the pair is still in this frame."""
        if pair.is_skipped:
            return False
        if self.changed and not (
            self._is_still_there(pair.a, pair.shape_a)
            and self._is_still_there(pair.b, pair.shape_b)
        ):
            self.pair_cache.skip(pair)
        return not pair.is_skipped

    def _is_still_there(self, collider: Collider, shape: Shape) -> bool:
        return not _is_off(collider, shape) and self.registry.still_holds(collider, shape)

    def _sever_disabled(self) -> None:
        """A shape that is disabled when a frame ends has left its pairs, even if it comes back."""
        log = self.registry.dirty.log
        if log:
            self.changed.update(dict.fromkeys(log))
        if self.changed:
            for pair in self.pair_cache.pairs_of(list(self.changed)):
                if self._is_disabled(pair.a, pair.shape_a) or self._is_disabled(
                    pair.b, pair.shape_b
                ):
                    self.pair_cache.sever(pair)

    def _is_disabled(self, collider: Collider, shape: Shape) -> bool:
        return _is_off(collider, shape) and self.registry.still_holds(collider, shape)


def _is_off(collider: Collider, shape: Shape) -> bool:
    return live_form(shape, collider.basis()) is None
