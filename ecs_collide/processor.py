"""The front of the library. It stays uncompiled, which keeps its docstrings and signatures."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import esper
from pygame import FRect, Rect, Vector2

from . import checks
from .build_info import COMPILED
from .checks import ALL, Point
from .components.position import Position
from .components.shape import Shape
from .components.subclasses import check_subclasses
from .contacts.hit import Hit
from .esper_link.tables import component_types
from .events.handlers import Channel, TypeFilter
from .levels.spawning import LevelObject
from .motion import calls
from .motion.move_result import Move
from .motion.nearest_fit import nearest_fit
from .motion.separate import separate
from .motion.state import MotionState
from .narrowphase.overlap import least_depth
from .queries import areas, casts, entities, tile_cells
from .queries.explain import explain
from .results import Cast, Gap, Nearest
from .selection import Selection
from .sight import view
from .snapshots.snapshot import Snapshot, restore_snapshot, take_snapshot
from .world import CollisionWorld, Settings
from .worlds import Worlds

Handler = TypeVar("Handler", bound=Callable[[Hit], object])
_A = TypeVar("_A")
_B = TypeVar("_B")
_C = TypeVar("_C")
_D = TypeVar("_D")
_E = TypeVar("_E")
_F = TypeVar("_F")
Types = type | tuple[type, ...] | None
Ignored = int | Iterable[int]
Rectangle = Rect | FRect | Sequence[float] | Sequence[Point]


class Stats(NamedTuple):
    """Counts of the last frame.

    colliders: shapes that can collide. moved: those that were new, moved or changed.
    candidates: pairs that got an exact test. hits, entered, exited: pairs; `hits` is as
    found, before any handler removed a shape.
    """

    colliders: int
    moved: int
    candidates: int
    hits: int
    entered: int
    exited: int


class CollisionProcessor(esper.Processor):
    """Finds what overlaps, announces it, answers queries and moves characters.

    cell_size: the side of a grid cell. By default it picks one. It never changes an answer.
    touching: whether shapes that only touch count as overlapping.
    position: a game's own class with `x` and `y`, to be accepted as well as Position.
    max_hits: past this many in one frame, `process` raises RuntimeError.

    It keeps its state per esper world, and answers for the current one. Queries that search the
    whole world take `layers` (bits to look for), `ignore` (an entity or several, children
    included) and `sensors` (whether to include them).
    """

    _has_warned = False

    def __init__(
        self,
        *,
        cell_size: float | None = None,
        touching: bool = False,
        position: type | None = None,
        max_hits: int = 1_000_000,
    ) -> None:
        if cell_size is not None and checks.size(cell_size, "cell_size") == 0:
            raise ValueError("cell_size must be above zero, or None to have it picked")
        if position is not None and not isinstance(position, type):
            raise checks.wrong_type("position", "a class with x and y", position)
        if checks.whole(max_hits, "max_hits") < 0:
            raise ValueError(f"max_hits must not be negative, not {max_hits}")
        side = None if cell_size is None else float(cell_size)
        depth, most = least_depth(checks.flag(touching, "touching")), min(int(max_hits), 1 << 60)
        self._worlds = Worlds(Settings(side, depth, position, most), MotionState)
        if not COMPILED and not CollisionProcessor._has_warned:
            CollisionProcessor._has_warned = True
            warnings.warn(
                "ecs_collide is running uncompiled, which is up to 100 times slower. "
                "Install it again with `pip install -v`, which says why it did not compile.",
                RuntimeWarning,
                stacklevel=2,
            )

    # Frames and events

    def process(self, *args: object, **kwargs: object) -> None:
        """Find this frame's pairs, then announce exits, enters and hits. Arguments are ignored."""
        check_subclasses(component_types)
        self._worlds.process(self)

    def sync(self) -> None:
        """Read a game's own position objects now, rather than at the next `process`."""
        self._worlds.current().sync_foreign()

    @property
    def entered(self) -> list[Hit]:
        """The pairs that began in the last frame."""
        return self._worlds.current().lists.entered()

    @property
    def hits(self) -> list[Hit]:
        """All pairs of the last frame, by time and then by ids."""
        return self._worlds.current().lists.hits()

    @property
    def exited(self) -> list[Hit]:
        """The pairs that ended in the last frame. They may name entities that are gone."""
        return self._worlds.current().lists.exited()

    def hits_of(self, entity: int) -> list[Hit]:
        """The last frame's hits of one entity, turned so that `a` is that entity."""
        return self._worlds.current().lists.hits_of(checks.entity_id(entity, "entity"))

    @property
    def stats(self) -> Stats:
        """The last frame's counts."""
        world = self._worlds.current()
        found, pair_cache = world.finder, world.pair_cache
        counts = pair_cache.table.count, len(pair_cache.entered), len(pair_cache.exited)
        return Stats(found.colliders, found.moved, found.candidates, *counts)

    def on_enter(self, A: Types, B: Types = None) -> Callable[[Handler], Handler]:
        """Decorate a handler for the first frame of each pair where one has A and the other B.

        The hit is turned so that `a` has A. A shape type matches the shape that hit, a tuple
        means all of its types, and None means anything.
        """
        return _decorator(self._worlds.handlers.enter, A, B)

    def on_hit(self, A: Types, B: Types = None) -> Callable[[Handler], Handler]:
        """As `on_enter`, for every frame of a pair."""
        return _decorator(self._worlds.handlers.hit, A, B)

    def on_exit(self, A: Types, B: Types = None) -> Callable[[Handler], Handler]:
        """As `on_enter`, for when a pair has ended. It goes by the components at the enter."""
        return _decorator(self._worlds.handlers.exit, A, B)

    def off(self, handler: Callable[[Hit], object]) -> None:
        """Remove a handler from every event that it was added to."""
        self._worlds.handlers.remove(handler)

    # Many entities at once

    @overload
    def select(self, a: type[_A], /) -> Selection[tuple[_A]]: ...
    @overload
    def select(self, a: type[_A], b: type[_B], /) -> Selection[tuple[_A, _B]]: ...
    @overload
    def select(self, a: type[_A], b: type[_B], c: type[_C], /) -> Selection[tuple[_A, _B, _C]]: ...
    @overload
    def select(
        self, a: type[_A], b: type[_B], c: type[_C], d: type[_D], /
    ) -> Selection[tuple[_A, _B, _C, _D]]: ...
    @overload
    def select(
        self, a: type[_A], b: type[_B], c: type[_C], d: type[_D], e: type[_E], /
    ) -> Selection[tuple[_A, _B, _C, _D, _E]]: ...
    @overload
    def select(
        self, a: type[_A], b: type[_B], c: type[_C], d: type[_D], e: type[_E], f: type[_F], /
    ) -> Selection[tuple[_A, _B, _C, _D, _E, _F]]: ...
    @overload
    def select(self, *types: type) -> Selection[tuple[Any, ...]]: ...

    def select(self, *types: type) -> Selection[Any]:
        """The entities that have all of these component types (exactly, as in esper), by id.

        The Selection stays up to date, and follows whichever world is current.
        """
        return Selection(self._synced_world, types)

    def _synced_world(self) -> CollisionWorld:
        """A Selection holds this method, so that a snapshot's copy of it shares the processor."""
        return self._worlds.synced()

    # Snapshots

    def snapshot(self, *types: type) -> Snapshot:
        """Save the current world, with deep copies of the components of these types.

        This library's components, and all that its processors remember, are always saved.
        """
        return take_snapshot(self._worlds, self, (*types, LevelObject))

    def restore(self, state: Snapshot) -> None:
        """Bring a snapshot back into the current world, announcing nothing.

        The values are written into the same component objects. If it raises, nothing has changed.
        """
        restore_snapshot(self._worlds, state)

    # Questions about particular entities

    def contains(
        self, entity: int, point: Point, *, exact: bool = True, sensors: bool = True
    ) -> bool:
        """Whether a point is in an entity or its children; if not `exact`, in their box."""
        return entities.contains(self._worlds, entity, point, exact, sensors)

    def overlaps(self, a: int, b: int, *, exact: bool = True, sensors: bool = True) -> bool:
        """Whether two entities overlap, children included, whatever their layers."""
        return entities.overlaps(self._worlds, a, b, exact, sensors)

    def distance(self, a: int, b: int, *, sensors: bool = True) -> Gap | None:
        """The gap between two entities, children included. None if either has no geometry."""
        return entities.distance(self._worlds, a, b, sensors)

    def bounds(self, entity: int, *, sensors: bool = True) -> FRect:
        """The world box round an entity and its children, rounded outwards.

        With no shape that can collide, it is an empty box at the entity's position.
        """
        return entities.bounds(self._worlds, entity, sensors)

    def world_position(self, entity: int) -> Position:
        """A new Position with the entity's parents applied: where to draw it."""
        return entities.world_position(self._worlds, entity)

    def cell_at(self, entity: int, point: Point) -> tuple[int, int]:
        """The (column, row) of an entity's TileMap at a world point. It may be outside the map."""
        return tile_cells.cell_at(self._worlds, entity, point)

    def cell_center(self, entity: int, cell: tuple[int, int]) -> Vector2:
        """The world point in the middle of a cell of an entity's TileMap, on the map or off it."""
        return tile_cells.cell_center(self._worlds, entity, cell)

    def cells_in(self, entity: int, rect: Rectangle) -> list[tuple[int, int]]:
        """The non-empty cells of an entity's TileMap in a world rectangle, in reading order."""
        return tile_cells.cells_in(self._worlds, entity, rect)

    def surface_normal(self, entity: int, point: Point, radius: float = 4) -> Vector2 | None:
        """An entity's outward normal, averaged within `radius` of a point.

        Further from the surface it is that of the nearest point; None if there is no surface.
        """
        return entities.surface_normal(self._worlds, entity, point, radius)

    def explain(self, a: int, b: int) -> str:
        """A sentence on why two entities do or do not collide."""
        return explain(self._worlds, a, b)

    # Questions about the whole world

    def at_point(
        self, point: Point, *, layers: int = ALL, ignore: Ignored = (), sensors: bool = True
    ) -> list[int]:
        """The entities at a point, by id."""
        return areas.at_point(self._worlds, point, layers, ignore, sensors)

    def in_rect(
        self, rect: Rectangle, *, layers: int = ALL, ignore: Ignored = (), sensors: bool = True
    ) -> list[int]:
        """The entities that overlap a rectangle, by id."""
        return areas.in_rect(self._worlds, rect, layers, ignore, sensors)

    def in_shape(
        self,
        shape: Shape,
        at: Position | Point,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = True,
    ) -> list[int]:
        """The entities that overlap a shape, by id. Its own layers and flags are ignored."""
        return areas.in_shape(self._worlds, shape, at, layers, ignore, sensors)

    def nearest(
        self,
        point: Point,
        max_distance: float = math.inf,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = True,
    ) -> Nearest | None:
        """The entity whose shape is nearest to a point, or None."""
        return areas.nearest(self._worlds, point, max_distance, layers, ignore, sensors)

    def nearest_all(
        self,
        point: Point,
        count: int,
        max_distance: float = math.inf,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = True,
    ) -> list[Nearest]:
        """Up to `count` entities, nearest to a point first, and then by id."""
        return areas.nearest_all(self._worlds, point, count, max_distance, layers, ignore, sensors)

    def raycast(
        self,
        start: Point,
        end: Point,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> Cast | None:
        """The first thing that a ray hits, or None. Starting inside something hits it at once."""
        return casts.raycast(self._worlds, start, end, layers, ignore, sensors)

    def raycast_all(
        self,
        start: Point,
        end: Point,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> list[Cast]:
        """Where a ray first hits each entity, nearest first."""
        return casts.raycast_all(self._worlds, start, end, layers, ignore, sensors)

    def shapecast(
        self,
        shape: Shape,
        at: Position | Point,
        motion: Point,
        *,
        layers: int = ALL,
        ignore: Ignored = (),
        sensors: bool = False,
    ) -> Cast | None:
        """The first thing that a moving shape runs into, or None. Sliding along is no hit."""
        return casts.shapecast(self._worlds, shape, at, motion, layers, ignore, sensors)

    # Sight

    def visibility(
        self,
        origin: Point,
        radius: float,
        *,
        angle: float = 0.0,
        spread: float = 360.0,
        blocked_by: int = ALL,
        ignore: Ignored = (),
    ) -> list[Vector2]:
        """The outline of all that rays from a point reach, clockwise. Empty from inside a solid.

        The view is `spread` degrees wide, centred on `angle`. Under 360, the origin comes first.
        """
        return view.visibility(self._worlds, origin, radius, angle, spread, blocked_by, ignore)

    def in_sight(
        self,
        origin: Point,
        radius: float,
        *,
        angle: float = 0.0,
        spread: float = 360.0,
        blocked_by: int = ALL,
        ignore: Ignored = (),
        layers: int = ALL,
        sensors: bool = True,
    ) -> list[int]:
        """The entities on `layers` of which any part is seen, by id. None hides itself.

        The view is that of `visibility`.
        """
        return view.in_sight(
            self._worlds, origin, radius, angle, spread, blocked_by, ignore, layers, sensors
        )

    # Moving

    def move_and_slide(
        self,
        entity: int,
        motion: Point,
        *,
        layers: int = ALL,
        nudge: float = 0.0,
        push_layers: int = 0,
    ) -> Move:
        """Move an entity as far as solid shapes allow, sliding along them. For top-down games.

        `nudge` slips round a corner that is clipped by at most that many pixels. Solids on
        `push_layers`, unless static, are shoved ahead.
        """
        return calls.move_and_slide(self._worlds, entity, motion, layers, nudge, push_layers)

    def walk(
        self,
        entity: int,
        motion: Point,
        *,
        layers: int = ALL,
        nudge: float = 0.0,
        up: Point = (0.0, -1.0),
        max_slope: float = 45.0,
        snap: float | None = None,
        step: float = 0.0,
        drop: bool = False,
        push_layers: int = 0,
    ) -> Move:
        """Move a platformer character, riding the floor that it stands on.

        nudge: in the air, slip round a corner that is clipped by at most this many pixels.
        up: the direction against gravity.
        max_slope: the steepest floor, in degrees.
        snap: how far to reach down to stay on the ground; by default, what `max_slope` needs.
        step: the highest ledge to climb.
        drop: fall through one-way shapes.
        push_layers: solids on these layers, unless static, are shoved sideways.
        """
        settings = layers, nudge, up, max_slope, snap, step, drop, push_layers
        return calls.walk(self._worlds, entity, motion, settings)

    def test_move(
        self, entity: int, motion: Point, *, layers: int = ALL, drop: bool = False
    ) -> Cast | None:
        """The first thing that would stop a mover, or None. Nothing moves, and no hit follows."""
        return calls.first_stop(self._worlds, entity, motion, layers, drop)

    def fits(
        self,
        entity: int,
        shape: Shape | None = None,
        at: Point | Position | None = None,
        *,
        layers: int = ALL,
    ) -> bool:
        """Whether an entity is clear of what blocks it. One-way shapes never count.

        shape: try this one in place of its own.
        at: try this place in the world. A Position also gives the angle, scale and flips.
        """
        return calls.fits(self._worlds, entity, shape, at, layers)

    def nearest_fit(self, entity: int, max_distance: float, *, layers: int = ALL) -> Vector2 | None:
        """The nearest place in the world at which `fits` holds, or None. Nothing moves.

        It may lie beyond a wall: it is for spawning, and for freeing a crushed mover by `teleport`.
        """
        found = nearest_fit(self._worlds, entity, max_distance, layers)
        return None if found is None else Vector2(found)

    def separate(self, hit: Hit) -> None:
        """Push the two sides of a hit apart, never into a static solid.

        Each goes half the way, or one all of it if the other is static. The overlap is measured
        afresh, and sensors and one-way shapes are ignored.
        """
        separate(self._worlds, hit)

    def teleport(self, entity: int, x: float | Point, y: float | None = None) -> None:
        """Set an entity's Position without sweeping it or its children, and end riding a floor.

        It takes two numbers or a pair.
        """
        if y is None:
            place = checks.pair(x, "x, y")
        else:
            place = checks.number(x, "x"), checks.number(y, "y")
        self._worlds.synced().teleport(checks.entity_id(entity, "entity"), *place)


def _decorator(channel: Channel, a: Types, b: Types) -> Callable[[Handler], Handler]:
    wanted_a, wanted_b = TypeFilter(a, "A"), TypeFilter(b, "B")

    def add(handler: Handler) -> Handler:
        channel.add(wanted_a, wanted_b, handler)
        return handler

    return add
