"""The handlers that were added with decorators, and which hits each one wants."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from ..checks import wrong_type
from ..colliders.collider import ComponentTypes
from ..components.shape import Shape
from ..contacts.hit import Hit
from ..esper_link.tables import Listeners

HIT_ENTER: Final = "ecs_collide.hit_enter"
HIT: Final = "ecs_collide.hit"
HIT_EXIT: Final = "ecs_collide.hit_exit"

Handler = Callable[[Hit], object]


@final
class TypeFilter:
    """What one side of a hit must have: components on its entity, and a type of shape."""

    def __init__(self, types: object, field: str) -> None:
        self.shape_types: list[type] = []
        self.component_types: list[type] = []
        listed = () if types is None else types if isinstance(types, tuple) else (types,)
        for kind in listed:
            if not isinstance(kind, type):
                wanted = "a component type, a tuple of them, or None, as in on_enter(Bullet, Enemy)"
                raise wrong_type(field, wanted, kind)
            (self.shape_types if issubclass(kind, Shape) else self.component_types).append(kind)

    def matches(self, shape: Shape, types: ComponentTypes) -> bool:
        has_all = all(kind in types for kind in self.component_types)
        return has_all and all(isinstance(shape, kind) for kind in self.shape_types)


@final
class Route:
    """A handler, and the hits that it wants."""

    def __init__(self, a: TypeFilter, b: TypeFilter, handler: Handler) -> None:
        self.a, self.b, self.handler = a, b, handler
        self.active = True


@final
class Channel:
    """One of the three events."""

    def __init__(self, event: str) -> None:
        self.listeners: Final = Listeners(event)
        # Replaced rather than changed, which is how a running frame notices.
        self.routes: list[Route] = []

    def is_heard(self) -> bool:
        return len(self.routes) > 0 or len(self.listeners.current()) > 0

    def add(self, a: TypeFilter, b: TypeFilter, handler: Handler) -> None:
        if not callable(handler):
            raise wrong_type("a handler", "callable", handler)
        self.routes = [*self.routes, Route(a, b, handler)]

    def remove(self, handler: object) -> None:
        for route in self.routes:
            # Not `is`: each mention of a bound method makes a new object.
            if route.handler == handler:
                route.active = False
        self.routes = [route for route in self.routes if route.active]

    def deliveries(
        self, a: Shape, types_a: ComponentTypes, b: Shape, types_b: ComponentTypes
    ) -> list[tuple[Route, bool]] | None:
        """The routes that want a pair, if any, and whether each wants its sides swapped."""
        found: list[tuple[Route, bool]] | None = None
        for route in self.routes:
            fits = route.a.matches(a, types_a) and route.b.matches(b, types_b)
            if fits or (route.a.matches(b, types_b) and route.b.matches(a, types_a)):
                found = [] if found is None else found
                found.append((route, not fits))
        return found


@final
class Handlers:
    """One processor's handlers, which serve all of its worlds."""

    def __init__(self) -> None:
        self.enter = Channel(HIT_ENTER)
        self.hit = Channel(HIT)
        self.exit = Channel(HIT_EXIT)
        self.channels: Final = [self.enter, self.hit, self.exit]

    def remove(self, handler: object) -> None:
        for channel in self.channels:
            channel.remove(handler)

    def has_routes(self) -> bool:
        return len(self.enter.routes) + len(self.hit.routes) + len(self.exit.routes) > 0
