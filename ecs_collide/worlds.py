"""One processor's CollisionWorlds: one for each esper world that it has been used in."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from .colliders.observer import ColliderListener
from .esper_link.tables import is_added_elsewhere, is_added_here
from .events.handlers import Handlers
from .world import CollisionWorld, Settings


@final
class Worlds:
    def __init__(self, settings: Settings, make_listener: Callable[[], ColliderListener]) -> None:
        self.settings: Final = settings
        self.make_listener: Final = make_listener
        self.handlers: Final = Handlers()
        self.worlds: list[CollisionWorld] = []
        self.latest: CollisionWorld | None = None
        # Whether the processor has ever been seen in an esper world's list.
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
            world = CollisionWorld(self.settings, self.handlers, self.make_listener())
            self.worlds.append(world)
        self.latest = world
        return world

    def synced(self) -> CollisionWorld:
        """The current world, up to date."""
        world = self.latest
        # A change of world makes the view stale too, so the usual case needs only that check.
        if world is not None and not world.registry.is_behind_on_entities():
            world.registry.proxy_sync.refresh()
            return world
        world = self.current()
        world.sync()
        # A component that was freed in the sync may have ended the scene in its `__del__`.
        return world if world.registry.view.is_current() else self.synced()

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
                self.worlds = [kept for kept in self.worlds if kept is not world]
                if world is self.latest:
                    self.latest = None
                # Last, as the `__del__` of a component that this frees may come back here.
                world.release()

    def __reduce__(self) -> str:
        raise TypeError(
            "a CollisionProcessor cannot be deep-copied or pickled, as it watches the components "
            "of live worlds. Copy or pickle its snapshot(), and restore that into a new one"
        )

    def __del__(self) -> None:
        # Shared components would otherwise go on reporting to worlds that nobody asks about.
        for world in self.worlds:
            world.release()
        self.worlds = []
        self.latest = None
