"""One processor's state, kept apart for each esper world."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from .colliders.collider import EditListener
from .colliders.registry import ColliderRegistry
from .contacts.detect import ContactFinder
from .contacts.pair_cache import PairCache
from .esper_link.tables import is_added_elsewhere, is_added_here
from .events.dispatcher import EventDispatcher
from .events.handlers import Handlers


@final
class Settings:
    def __init__(
        self,
        cell_size: float | None,
        least_depth: float,
        position_class: type | None,
        max_hits: i64,
    ) -> None:
        self.cell_size = cell_size
        self.least_depth = least_depth
        self.position_class = position_class
        self.max_hits = max_hits


@final
class CollisionWorld:
    """Everything that is known about one world."""

    def __init__(self, settings: Settings, routes: Handlers) -> None:
        self.least_depth = settings.least_depth
        self.registry = ColliderRegistry(settings.cell_size, settings.position_class)
        self.pair_cache = PairCache(settings.max_hits)
        self.registry.dirty.settler = self.pair_cache
        self.detection = ContactFinder(self.registry, self.pair_cache, settings.least_depth)
        self.dispatcher = EventDispatcher(self.registry, self.pair_cache, routes)
        self.has_processor = False
        self.in_frame = False

    def sync_all(self) -> None:
        """Also reads a game's own position objects."""
        self.registry.sync()
        self.registry.positions.reread_all()
        self.registry.proxy_sync.refresh()

    def run_frame(self) -> None:
        if self.in_frame:
            raise RuntimeError("process was called from a hit handler of the same world")
        self.in_frame = True
        try:
            self.sync_all()
            self.detection.run()
            self.dispatcher.announce()
        finally:
            self.in_frame = False

    def release(self) -> None:
        self.registry.release()
        self.registry.dirty.settler = EditListener()


@final
class Worlds:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.routes = Handlers()
        self.worlds: list[CollisionWorld] = []
        self.latest: CollisionWorld | None = None
        self.was_added = False

    def current(self) -> CollisionWorld:
        world = self.latest
        if world is not None and world.registry.view.is_current():
            return world
        self._drop_ended()
        for world in self.worlds:
            if world.registry.view.is_current():
                break
        else:
            world = CollisionWorld(self.settings, self.routes)
            self.worlds.append(world)
        self.latest = world
        return world

    def synced(self) -> CollisionWorld:
        world = self.latest
        # A change of world makes the census stale too, so the usual case needs only that check.
        if world is not None and not world.registry.is_behind_on_entities():
            world.registry.proxy_sync.refresh()
            return world
        world = self.current()
        world.registry.sync()
        return world

    def process(self, processor: object) -> None:
        if len(self.worlds) > 1:
            self._drop_ended()
        if is_added_here(processor):
            self.was_added = self.current().has_processor = True
        elif self.was_added or is_added_elsewhere(processor):
            self.was_added = True
            # It may have been taken out of esper's list to be called by hand.
            if not self.current().has_processor:
                return
        self.current().run_frame()

    def _drop_ended(self) -> None:
        for world in self.worlds:
            if not world.registry.view.still_exists():
                world.release()
                self.worlds = [kept for kept in self.worlds if kept is not world]
                if world is self.latest:
                    self.latest = None

    def release(self) -> None:
        for world in self.worlds:
            world.release()
        self.worlds = []
        self.latest = None
