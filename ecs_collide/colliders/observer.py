"""How movers, selections and the motion table hear of changes, unknown to the core."""

from __future__ import annotations

from ..esper_link.journal import Components
from .collider import Collider


class EntityObserver:
    def on_entity(self, entity: int, components: Components | None) -> None:
        """An entity is new or has other components or ancestors. With None, it is deleted."""

    def entities(self) -> list[int]:
        """All that it knows of, to be looked at again if the journal has lost track."""
        return []

    def release(self) -> None:
        """Let go of all components."""


class ColliderListener:
    """Is called while the world catches up with its components. It must not change them."""

    def on_moved(self, collider: Collider, from_x: float, from_y: float) -> None:
        """A collider that is one-way or pushes has travelled, turned or changed its shape."""

    def on_untracked(self, collider: Collider) -> None:
        """A collider has changed, and now is neither one-way nor pushes."""

    def on_jumped(self, collider: Collider) -> None:
        """Any collider has been put down without travelling: spawned, teleported or enabled."""

    def on_removed(self, collider: Collider) -> None:
        """A collider can no longer collide, for now or for good."""

    def on_frame_end(self) -> None:
        """The frame's pairs have been found, and are about to be announced."""
