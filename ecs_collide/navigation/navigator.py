"""The Navigator. Uncompiled, for its docstrings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from pygame import Vector2

from .. import checks
from ..checks import ALL, Point
from ..geometry.tolerances import FAR
from ..processor import CollisionProcessor, Ignored, Rectangle
from ..queries.query_filter import QueryFilter
from .body import Body, grown_box
from .obstacles import MAX_RADIUS, Obstacles
from .regions import Regions
from .search import Search

if TYPE_CHECKING:
    from ..selection import Pairs


class Navigator:
    """Finds ways among the colliders for a round body, seen from above.

    area: the rectangle in which the body's centre stays.
    layers: static solids on these are obstacles. Only a TileMap is static by default.
    moving_layers: solids on these that are not static are obstacles too.
    ignore: an entity or several, children included, that are never obstacles.

    It answers for the current world as it is now. A start or goal at which the body does not fit is
    first moved to the nearest place within twice the radius at which it does, never across a wall.
    """

    def __init__(
        self,
        collisions: CollisionProcessor,
        area: Rectangle,
        radius: float,
        *,
        layers: int = ALL,
        moving_layers: int = 0,
        ignore: Ignored = (),
    ) -> None:
        if not isinstance(collisions, CollisionProcessor):
            raise checks.wrong_type("collisions", "a CollisionProcessor", collisions)
        left, top, width, height = checks.rectangle(area, "area")
        self._area = left, top, left + width, top + height
        if max(map(abs, self._area)) > FAR:
            raise ValueError(f"area must lie within the limit of {FAR:g} from the origin")
        radius = checks.size(radius, "radius")
        if not 0 < radius <= MAX_RADIUS:
            raise ValueError(
                f"radius must be above zero and at most {MAX_RADIUS:,}, not {radius:g}"
            )
        self._body = Body(radius)
        self._layers = checks.layer_bits(layers, "layers")
        self._moving_layers = checks.layer_bits(moving_layers, "moving_layers")
        self._filter = QueryFilter(self._layers | self._moving_layers, ignore, False)
        self._collisions = collisions
        # One for each esper world that it has been used in.
        self._searches: list[Search] = []

    def __del__(self) -> None:
        for search in getattr(self, "_searches", ()):
            search.regions.obstacles.release()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Navigator cannot be pickled: make a new one after loading")

    def __deepcopy__(self, memo: object) -> Navigator:
        """It has no state to roll back, so a snapshot of a component that holds it shares it."""
        return self

    def __repr__(self) -> str:
        left, top, right, bottom = self._area
        area = left, top, right - left, bottom - top
        return f"Navigator(area={area}, radius={self._body.radius})"

    def path(self, start: Point, goal: Point) -> list[Vector2] | None:
        """The points from `start` to `goal` at which the way turns, or None if there is no way."""
        ends = *checks.pair(start, "start"), *checks.pair(goal, "goal")
        return [Vector2(point) for point in self._search().path(*ends)] or None

    def direction(self, point: Point, goal: Point) -> Vector2:
        """The unit vector to go by, or zero at the goal and where there is no way.

        Calls for one goal share one search, until another goal or a path is asked for.
        """
        ends = *checks.pair(point, "point"), *checks.pair(goal, "goal")
        return Vector2(self._search().direction(*ends))

    def directions(self, points: Pairs | Sequence[Point], goal: Point) -> Pairs:
        """`direction` for an (n, 2) array or a sequence of pairs, as a new numpy array."""
        try:
            import numpy
        except ImportError:
            raise ImportError(
                "directions() needs numpy: pip install numpy. direction() works without it"
            ) from None
        checks.sequence(points, "points", "an (n, 2) array or a sequence of pairs")
        values: Any = points
        is_plain = type(values) is numpy.ndarray and values.dtype.kind in "fiu"
        if not (is_plain and values.shape[1:] == (2,) and numpy.isfinite(values).all()):
            values = [checks.pair(point, f"points[{i}]") for i, point in enumerate(values)]
        numbers, goal = numpy.array(values, dtype=float).ravel(), checks.pair(goal, "goal")
        return numpy.array(self._search().directions(numbers, *goal), dtype=float).reshape(-1, 2)

    def _search(self) -> Search:
        world = self._collisions._worlds.synced()
        for search in self._searches:
            if search.regions.obstacles.world is world:
                break
        else:
            # A start or goal outside the area is moved into it, but not across a wall.
            bounds = grown_box(self._area, 3 * self._body.radius + 8)
            obstacles = Obstacles(world, bounds, self._filter, self._layers, self._moving_layers)
            obstacles.attach()
            search = Search(Regions(obstacles, self._area, self._body))
            live = [old for old in self._searches if not old.regions.obstacles.is_released]
            self._searches = [search, *live]
        search.catch_up()
        return search
