"""One processor's state, kept apart for each esper world."""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from .announcer import Announcer
from .body import Settler
from .detection import Detection
from .esper_tables import is_added_elsewhere, is_added_here
from .ledger import Ledger
from .mirror import Mirror
from .routes import Routes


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
class Scene:
    """Everything that is known about one world."""

    def __init__(self, settings: Settings, routes: Routes) -> None:
        self.least_depth = settings.least_depth
        self.mirror = Mirror(settings.cell_size, settings.position_class)
        self.ledger = Ledger(settings.max_hits)
        self.mirror.inbox.settler = self.ledger
        self.detection = Detection(self.mirror, self.ledger, settings.least_depth)
        self.announcer = Announcer(self.mirror, self.ledger, routes)
        self.has_processor = False
        self.in_frame = False

    def sync_all(self) -> None:
        """Also reads a game's own position objects."""
        self.mirror.sync()
        self.mirror.positions.reread_all()
        self.mirror.placer.refresh()

    def run_frame(self) -> None:
        if self.in_frame:
            raise RuntimeError("process was called from a hit handler of the same world")
        self.in_frame = True
        try:
            self.sync_all()
            self.detection.run()
            self.announcer.announce()
        finally:
            self.in_frame = False

    def release(self) -> None:
        self.mirror.release()
        self.mirror.inbox.settler = Settler()


@final
class Scenes:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.routes = Routes()
        self.scenes: list[Scene] = []
        self.latest: Scene | None = None
        self.was_added = False

    def current(self) -> Scene:
        scene = self.latest
        if scene is not None and scene.mirror.census.is_current():
            return scene
        self._drop_ended()
        for scene in self.scenes:
            if scene.mirror.census.is_current():
                break
        else:
            scene = Scene(self.settings, self.routes)
            self.scenes.append(scene)
        self.latest = scene
        return scene

    def synced(self) -> Scene:
        scene = self.latest
        # A change of world makes the census stale too, so the usual case needs only that check.
        if scene is not None and not scene.mirror.is_behind_on_entities():
            scene.mirror.placer.refresh()
            return scene
        scene = self.current()
        scene.mirror.sync()
        return scene

    def process(self, processor: object) -> None:
        if len(self.scenes) > 1:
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
        for scene in self.scenes:
            if not scene.mirror.census.still_exists():
                scene.release()
                self.scenes = [kept for kept in self.scenes if kept is not scene]
                if scene is self.latest:
                    self.latest = None

    def release(self) -> None:
        for scene in self.scenes:
            scene.release()
        self.scenes = []
        self.latest = None
