"""The Selection that `CollisionProcessor.select` returns. Uncompiled, for its docstrings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar

import esper

from . import checks
from .checks import Point
from .systems.selected import Selected, members_of, still_alive
from .world import CollisionWorld

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

    Pairs = NDArray[numpy.float64]

Components = TypeVar("Components")
Component = TypeVar("Component")


class Selection(Generic[Components]):
    """The entities of the current world that have some component types, in order of id.

    It is always up to date, and unlike esper's queries is not rebuilt after a spawn. A loop over it
    gives `(entity, components)`, and may spawn and delete: it sees the members of its start, less
    those deleted since. Get one from `CollisionProcessor.select`.
    """

    def __init__(self, world: Callable[[], CollisionWorld], types: tuple[type, ...]) -> None:
        if not types:
            raise TypeError("select needs at least one component type, as in select(Position)")
        checks.component_types(types, "select")
        self._world = world
        self._types = types
        # The version of the members at the last read, which writes must agree with.
        self._last_read: object = None

    def _read(self) -> Selected:
        members = members_of(self._world(), self._types)
        self._last_read = members.version
        return members

    def _as_last_read(self) -> Selected:
        members = members_of(self._world(), self._types)
        if self._last_read not in (None, members.version):
            raise RuntimeError(
                "the members of this selection have changed since it was last read, so the values "
                "would go to the wrong entities. Read it again after spawning or deleting"
            )
        return members

    def __len__(self) -> int:
        return self._read().roster.count

    def __iter__(self) -> Iterator[tuple[int, Components]]:
        members = self._read()
        return still_alive(members.world.registry.view, members.roster.items.copy())

    def __contains__(self, item: object) -> bool:
        """Whether an entity is a member. It also takes the `(entity, components)` of a loop."""
        if not isinstance(item, SupportsIndex):
            return item in list(self)
        entity = checks.whole(item, "entity")
        self._read()  # It counts as a read, like any other.
        return esper.entity_exists(entity) and esper.has_components(entity, *self._types)

    def __repr__(self) -> str:
        return f"Selection({', '.join(kind.__name__ for kind in self._types)})"

    @property
    def entities(self) -> list[int]:
        """A new list of the members."""
        return self._read().entities()

    def components(self, type: type[Component]) -> list[Component]:
        """A new list of each member's component of a type."""
        return self._read().components(type)

    def points(self, offset: Point = (0, 0)) -> list[tuple[float, float]]:
        """Each member's position in the world, plus `offset`: where to draw it."""
        members = self._read()
        members.world.sync_foreign()
        return members.world_points(offset)

    def positions(self) -> Pairs:
        """A new (n, 2) numpy array of each Position's own x and y."""
        members = self._read()
        members.world.sync_foreign()
        return _as_array(members.read(True))

    def velocities(self) -> Pairs:
        """A new (n, 2) numpy array of each Velocity's x and y."""
        return _as_array(self._read().read(False))

    def set_positions(self, values: Pairs | Sequence[Point], *, teleport: bool = False) -> None:
        """Set each Position's x and y: all of them or, on bad input, none.

        With `teleport`, as by `CollisionProcessor.teleport`. It raises RuntimeError if the members
        have changed since the selection was last read.
        """
        self._as_last_read().write_positions(values, checks.flag(teleport, "teleport"))

    def set_velocities(self, values: Pairs | Sequence[Point]) -> None:
        """As `set_positions`, for each Velocity."""
        self._as_last_read().write_velocities(values)


def _as_array(numbers: Any) -> Pairs:
    try:
        import numpy
    except ImportError:
        raise ImportError(
            "positions() and velocities() need numpy: pip install numpy. points() works without it"
        ) from None
    return numpy.array(numbers, dtype=numpy.float64).reshape(-1, 2)
