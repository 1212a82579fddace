"""The processor that moves entities by their Velocity. Uncompiled, for its docstrings."""

from __future__ import annotations

import esper

from . import checks
from .processor import CollisionProcessor
from .systems.step import step_world


class MotionProcessor(esper.Processor):
    """Moves every entity that has a Position and a Velocity. Run it before `collisions`.

    dt: a fixed step. Without one, `process` takes it as its first argument, or by name.

    A step is `velocity += acceleration * dt`, the drag and the cap, then `position += velocity *
    dt`. Entities with no response move first, and then the rest, a floor before its riders.
    """

    def __init__(self, collisions: CollisionProcessor, *, dt: float | None = None) -> None:
        if not isinstance(collisions, CollisionProcessor):
            raise checks.wrong_type("collisions", "a CollisionProcessor", collisions)
        self._collisions = collisions
        self._dt = None if dt is None else checks.size(dt, "dt")

    def process(self, *args: object, **kwargs: object) -> None:
        """Take one step. Arguments other than `dt` are ignored."""
        if self._dt is None and not args and "dt" not in kwargs:
            raise TypeError(
                "MotionProcessor needs a time step: call esper.process(dt), or make it with "
                "MotionProcessor(collisions, dt=1 / 60)"
            )
        dt = kwargs.get("dt", *args[:1]) if self._dt is None else self._dt
        step_world(self._collisions._worlds, dt)
