"""Telling the game about a frame's pairs, while its handlers change the world."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..colliders.collider import ComponentTypes, Side, live_form
from ..colliders.registry import ColliderRegistry
from ..contacts.hit import swapped
from ..contacts.pair_cache import PairCache
from ..contacts.pair_table import ENTER_PENDING, NO_ROW, SKIPPED, A, B
from .agenda import Agenda, in_order
from .handlers import Channel, Handlers, Route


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

    def announce(self) -> None:
        self.in_this_world = True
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
            for channel in self.handlers.channels:
                channel.listeners.let_go()

    def _announce_exits(self) -> None:
        cache, channel = self.pair_cache, self.handlers.exit
        if len(cache.exiting) == 0:
            return
        if not channel.is_heard():
            cache.exited, cache.exiting = cache.exiting, cache.exited
            return
        waiting = in_order(cache.table, False, cache.exiting)
        try:
            for row in waiting:
                if self.in_this_world:
                    cache.exited = append(cache.exited, row)
                    self._deliver(channel, row)
        finally:
            cache.exiting = waiting[len(cache.exited) :]

    def _announce_enters_and_hits(self) -> None:
        handlers, table, entering = self.handlers, self.pair_cache.table, self.pair_cache.entering
        hits_heard, agenda = handlers.hit.is_heard(), Agenda(table, True, vec[i64]())
        self._add_changed(agenda)
        if not (hits_heard or self.changed or (len(entering) > 0 and handlers.enter.is_heard())):
            for row in entering:
                self._mark_entered(row)
            return
        agenda.add(entering)
        routes: list[Route] | None = None
        while self.in_this_world:
            if hits_heard and not agenda.has_all:
                self._add_wanted(agenda, routes)
                routes = handlers.hit.routes
            row = agenda.next_pair()
            if row == NO_ROW:
                return
            if table.state(row) == ENTER_PENDING and self._keep_or_skip(row):
                self._mark_entered(row)
                if self._deliver(handlers.enter, row):
                    self._add_changed(agenda)
            is_wanted = self.in_this_world and self._keep_or_skip(row) and hits_heard
            if is_wanted and self._deliver(handlers.hit, row):
                self._add_changed(agenda)

    def _add_wanted(self, agenda: Agenda, known_routes: list[Route] | None) -> None:
        """A route can want only the pairs of entities that have the rarest of its components."""
        channel = self.handlers.hit
        wants_all = len(channel.listeners.current()) > 0
        entities: list[int] = []
        if channel.routes is not known_routes:
            most = self.pair_cache.table.count
            for route in channel.routes:
                kinds = route.a.component_types + route.b.component_types
                rarest = self.registry.view.entities_with_rarest(kinds, most - len(entities))
                wants_all = wants_all or rarest is None
                entities += rarest or []
        if wants_all:
            agenda.has_all = True
            agenda.add(self.pair_cache.table.rows())
        elif entities:
            agenda.add(self.pair_cache.table.rows_of(entities))

    def _add_changed(self, agenda: Agenda) -> None:
        """Each of their pairs must find out at its turn whether it is still there."""
        logged = self.registry.take_log() if self.in_this_world else None
        if logged is not None:
            news = [entity for entity in dict.fromkeys(logged) if entity not in self.changed]
            self.changed.update(dict.fromkeys(news))
            if not agenda.has_all:
                agenda.add(self.pair_cache.table.rows_of(news))

    def _mark_entered(self, row: i64) -> None:
        self.pair_cache.mark_entered(row)
        if self.handlers.has_routes():
            table = self.pair_cache.table
            for which in range(i64(2)):
                table.types[2 * row + which] = self._types_now(table.side(row, which))

    def _types_now(self, side: Side) -> ComponentTypes:
        collider = side.collider
        if collider.types is None or (self.changed and collider.entity() in self.changed):
            collider.types = self.registry.types_of(collider.entity())
        return collider.types

    def _types(self, row: i64, which: i64, is_exit: bool) -> ComponentTypes:
        table = self.pair_cache.table
        if not is_exit:
            return self._types_now(table.side(row, which))
        types = table.types[2 * row + which]
        entity = table.side(row, which).collider.entity()
        return self.registry.types_of(entity) if types is None else types

    def _deliver(self, channel: Channel, row: i64) -> bool:
        """Returns whether any handler ran."""
        table, is_exit = self.pair_cache.table, channel is self.handlers.exit
        # Routed before any handler runs, so that one cannot take the event from the next.
        deliveries = None
        if channel.routes:
            a, b = table.side(row, A).shape, table.side(row, B).shape
            types_a, types_b = self._types(row, A, is_exit), self._types(row, B, is_exit)
            deliveries = channel.deliveries(a, types_a, b, types_b)
        listeners = channel.listeners.current()
        if not listeners and deliveries is None:
            return False
        hit = table.exit_hit(row) if is_exit else table.hit(row)
        for handler in listeners:
            if self.in_this_world:
                handler(hit)
                self.in_this_world = self.registry.view.is_current()
        for route, is_swapped in deliveries or ():
            if route.active and self.in_this_world:
                route.handler(swapped(hit) if is_swapped else hit)
                self.in_this_world = self.registry.view.is_current()
        return True

    def _keep_or_skip(self, row: i64) -> bool:
        """Returns whether the pair is still in this frame."""
        table = self.pair_cache.table
        if table.has(row, SKIPPED):
            return False
        for which in range(2 * i64(len(self.changed) > 0)):
            side = table.side(row, which)
            if _is_off(side) or not self.registry.still_holds(side.collider, side.shape):
                self.pair_cache.skip(row)
                return False
        return True

    def _sever_disabled(self) -> None:
        """A shape that is disabled when a frame ends has left its pairs, even if it comes back."""
        table, log = self.pair_cache.table, self.registry.dirty.log
        if log or self.changed:
            for row in table.rows_of(list({*self.changed, *(log or ())})):
                for side in table.side(row, A), table.side(row, B):
                    if _is_off(side) and self.registry.still_holds(side.collider, side.shape):
                        self.pair_cache.sever(row)


def _is_off(side: Side) -> bool:
    return live_form(side.shape, side.collider.basis()) is None
