"""What a mover returns."""

from __future__ import annotations

from typing import Final, final

from pygame import Vector2

from .. import checks
from ..checks import Point
from ..contacts.mover_contacts import MoverContact
from ..geometry.scalars import without_negative_zero
from ..geometry.tolerances import NOISE
from ..geometry.up_frame import UPRIGHT, UpFrame, turned_by_wall
from ..results import Cast, show


@final
class Move:
    """The outcome of `move_and_slide` or `walk`.

    moved: the whole displacement, in the world. carried: the floor's share of it.
    on_floor, on_wall, on_ceiling: what it met. floor: the entity that it stands on, or None.
    crushed: it overlapped something solid, found no way out within its own size, and stayed.
    contacts: a Cast for everything that stopped or turned it, in order.
    clip(velocity): the velocity without the part that was blocked.
    """

    def __init__(self, frame: UpFrame, walked: bool) -> None:
        self._frame: Final = frame
        self._walked: Final = walked
        self._moved_x = self._moved_y = self._carried_x = self._carried_y = 0.0
        self.on_floor = self.on_wall = self.on_ceiling = self.crushed = False
        self.floor: int | None = None
        self._contacts: list[MoverContact] = []
        # The normals that `clip` turns a velocity along.
        self._walls: list[tuple[float, float]] | None = None

    @property
    def moved(self) -> Vector2:
        """The whole displacement, in the world."""
        return Vector2(self._moved_x, self._moved_y)

    @property
    def carried(self) -> Vector2:
        """The floor's share of `moved`."""
        return Vector2(self._carried_x, self._carried_y)

    @property
    def contacts(self) -> list[Cast]:
        """What stopped or turned it, in order."""
        met = self._contacts
        return [
            _as_cast(met[i]) for i in range(len(met)) if i == 0 or not met[i].is_like(met[i - 1])
        ]

    def clip(self, velocity: Point) -> Vector2:
        """The velocity without the part that was blocked."""
        x, y = checks.pair(velocity, "velocity")
        x, y = clip(self, x, y)
        return Vector2(x, y)

    def __repr__(self) -> str:
        return (
            f"Move(moved={show(self._moved_x, self._moved_y)}, on_floor={self.on_floor}, "
            f"on_wall={self.on_wall}, on_ceiling={self.on_ceiling}, floor={self.floor}, "
            f"crushed={self.crushed})"
        )


def free_move(dx: float, dy: float) -> Move:
    """A Move that met nothing."""
    move = Move(UPRIGHT, False)
    move._moved_x, move._moved_y = dx, dy
    return move


def clip(move: Move, x: float, y: float) -> tuple[float, float]:
    """A velocity without the part that was blocked."""
    if move.crushed:
        return 0.0, 0.0
    if move._walked:
        x, y = _clipped_for_walk(move, x, y)
    elif move._walls is not None:
        x, y = _nearest_allowed(x, y, move._walls)
    return without_negative_zero(x), without_negative_zero(y)


def add_wall(move: Move, normal_x: float, normal_y: float) -> None:
    if move._walls is None:
        move._walls = [(normal_x, normal_y)]
    elif (normal_x, normal_y) not in move._walls:
        move._walls.append((normal_x, normal_y))


def name_surface(move: Move, met: MoverContact) -> None:
    """Tell a slide's Move what kind of surface it met."""
    contact = met.contact()
    add_wall(move, contact._normal_x, contact._normal_y)
    normal_up = move._frame.rise(contact._normal_x, contact._normal_y)
    if normal_up >= move._frame.cos_max_slope:
        move.on_floor = True
        move.floor = met.other.entity()
    elif normal_up <= -move._frame.cos_max_slope:
        move.on_ceiling = True
    else:
        move.on_wall = True


def _as_cast(met: MoverContact) -> Cast:
    covered = met.covered(False)
    cell, part = covered.main_cell(), covered.main_part()
    return Cast(
        met.other.entity(), met.other_shape, met.contact(), met.time, met.distance, cell, part
    )


def _clipped_for_walk(move: Move, x: float, y: float) -> tuple[float, float]:
    frame = move._frame
    across, rise = frame.across(x, y), frame.rise(x, y)
    if (move.on_floor and rise < 0.0) or (move.on_ceiling and rise > 0.0):
        rise = 0.0
    if move._walls is not None:
        for normal_x, normal_y in move._walls:
            normal_across, normal_up = (
                frame.across(normal_x, normal_y),
                frame.rise(normal_x, normal_y),
            )
            if move.on_floor:
                across = 0.0 if across * normal_across < 0.0 else across
            else:
                across, rise = turned_by_wall(across, rise, normal_across, normal_up)
    return frame.vector(across, rise)


def _nearest_allowed(x: float, y: float, normals: list[tuple[float, float]]) -> tuple[float, float]:
    """The velocity nearest to (x, y) that goes into none of the surfaces."""
    rounding = NOISE * (abs(x) + abs(y))
    if _is_allowed(x, y, normals, rounding):
        return x, y
    for normal_x, normal_y in normals:
        into = x * normal_x + y * normal_y
        along_x, along_y = x - normal_x * into, y - normal_y * into
        if into < 0.0 and _is_allowed(along_x, along_y, normals, rounding):
            return along_x, along_y
    return 0.0, 0.0


def _is_allowed(x: float, y: float, normals: list[tuple[float, float]], rounding: float) -> bool:
    return all(x * normal_x + y * normal_y >= -rounding for normal_x, normal_y in normals)
