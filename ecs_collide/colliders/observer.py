"""How selections and the motion table hear of esper's changes."""

from __future__ import annotations

from ..esper_link.journal import Components


class EntityObserver:
    def on_entity(self, entity: int, components: Components | None) -> None:
        """An entity is new or has other components or ancestors. With None, it is deleted."""

    def entities(self) -> list[int]:
        """All that it knows of, to be looked at again if the journal has lost track."""
        return []

    def release(self) -> None:
        """Let go of all components."""
