"""The handlers that a game has given to `esper.set_handler`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

from .tables import ESPER


@final
class Listeners:
    """The handlers of one esper event, looked up again only when they have changed.

    Following a weak reference to a method runs Python code, which costs more than most handlers.
    """

    def __init__(self, event: str) -> None:
        self.event: Final = event
        self.references: set[Callable[[], Any]] | None = None
        self.handlers: list[Any] = []

    def current(self) -> list[Any]:
        """A list that is never changed, so a handler may remove itself."""
        registry: dict[str, Any] = ESPER["event_registry"]
        references = registry.get(self.event)
        if references != self.references:
            self.references = None if references is None else set(references)
            found = [reference() for reference in self.references or ()]
            self.handlers = [handler for handler in found if handler is not None]
        return self.handlers

    def let_go(self) -> None:
        """Handlers are held weakly, so they must not be kept beyond a frame."""
        if self.references is not None:
            self.references = None
            self.handlers = []
