"""How the movers hear of what happens to colliders, without the core knowing about movers."""

from __future__ import annotations

from .collider import Collider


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
