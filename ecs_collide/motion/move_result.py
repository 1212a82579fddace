"""What a mover returns."""

from __future__ import annotations

from typing import Any, Final, final

from pygame import Vector2

from .. import checks
from ..checks import Point
from ..contacts.mover_contacts import MoverContact
from ..geometry.scalars import Pair, without_negative_zero
from ..geometry.tolerances import NOISE
from ..geometry.up_frame import UPRIGHT, UpFrame, turned_by_wall
from ..pickling import check_format, stored
from ..results import Cast, show

# Enough for a slide round the inside of a bowl. A ball may meet many times more.
_MOST_NORMALS: Final = 512


@final
class Move:
    """The outcome of `move_and_slide` or `walk`.

    moved: the whole displacement, in the world. carried: the floor's share of it.
    on_floor, on_wall, on_ceiling: what it met. floor: the entity that it stands on, or None.
    floor_normal, wall_normal: the unit vector out of the last of each that it met, or None.
    floor_cell: the (column, row) most under it, if the floor is a TileMap.
    pushed: the entities that it shoved.
    crushed: it was pushed against a solid, or is in one with no way out within its own size.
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
        self._walls: list[Pair] | None = None
        self._floor_x = self._floor_y = self._wall_x = self._wall_y = 0.0
        # Where it met the floor, and where a slide along that ended.
        self._floor_contact: MoverContact | None = None
        self._slid_to: MoverContact | None = None
        self._pushed: list[int] | None = None
        # A copy has these in place of the contacts that they are worked out from.
        self._casts: list[Cast] | None = None
        self._floor_cell: tuple[int, int] | None = None

    @property
    def moved(self) -> Vector2:
        """The whole displacement, in the world."""
        return Vector2(self._moved_x, self._moved_y)

    @property
    def carried(self) -> Vector2:
        """The floor's share of `moved`."""
        return Vector2(self._carried_x, self._carried_y)

    @property
    def floor_normal(self) -> Vector2 | None:
        """The unit vector out of the floor."""
        return Vector2(self._floor_x, self._floor_y) if self.on_floor else None

    @property
    def wall_normal(self) -> Vector2 | None:
        """The unit vector out of the last wall that it met."""
        return Vector2(self._wall_x, self._wall_y) if self.on_wall else None

    @property
    def floor_cell(self) -> tuple[int, int] | None:
        """The floor's (column, row) most under the mover, if that is a TileMap."""
        for met in self._slid_to, self._floor_contact:
            if met is not None and (cell := met.covered(False).main_cell()):
                return cell
        return self._floor_cell

    @property
    def pushed(self) -> list[int]:
        """The entities that it shoved, in order of id."""
        return [] if self._pushed is None else self._pushed.copy()

    @property
    def contacts(self) -> list[Cast]:
        """What stopped or turned it, in order."""
        met = self._contacts
        return (self._casts or []) + [
            as_cast(met[i]) for i in range(len(met)) if i == 0 or not met[i].is_like(met[i - 1])
        ]

    def clip(self, velocity: Point) -> Vector2:
        """The velocity without the part that was blocked."""
        x, y = checks.pair(velocity, "velocity")
        x, y = clip(self, x, y)
        return Vector2(x, y)

    def __deepcopy__(self, memo: object) -> Move:
        return move_from(move_values(self), self.contacts)

    def __reduce__(self) -> tuple[Any, ...]:
        return stored(Move, move_values(self), self.contacts)

    @staticmethod
    def _unpickle(version: object, *values: Any) -> Move:
        check_format("Move", version)
        return move_from(values[0], values[1])

    def __repr__(self) -> str:
        return (
            f"Move(moved={show(self._moved_x, self._moved_y)}, on_floor={self.on_floor}, "
            f"on_wall={self.on_wall}, on_ceiling={self.on_ceiling}, floor={self.floor}, "
            f"crushed={self.crushed})"
        )


def move_values(move: Move) -> tuple[Any, ...]:
    """All but the contacts, as plain data. This is a stored format."""
    return (
        (move._frame.up_x, move._frame.up_y, move._walked),
        (move._moved_x, move._moved_y, move._carried_x, move._carried_y),
        (move.on_floor, move.on_wall, move.on_ceiling, move.crushed),
        (move._floor_x, move._floor_y, move._wall_x, move._wall_y),
        move.floor,
        move.floor_cell,
        () if move._walls is None else tuple(move._walls),
        tuple(move.pushed),
    )


def move_from(values: Any, casts: list[Cast]) -> Move:
    up, motion, flags, normals, floor, floor_cell, walls, pushed = values
    # Of the frame, a finished Move needs only which way is up.
    move = Move(UpFrame(up[0], up[1], 0.0), up[2])
    move._moved_x, move._moved_y, move._carried_x, move._carried_y = motion
    move.on_floor, move.on_wall, move.on_ceiling, move.crushed = flags
    move._floor_x, move._floor_y, move._wall_x, move._wall_y = normals
    move.floor, move._floor_cell = floor, floor_cell
    move._walls = list(walls) if walls else None
    move._pushed, move._casts = list(pushed), casts
    return move


def open_move(dx: float, dy: float) -> Move:
    """A Move that met nothing."""
    move = Move(UPRIGHT, False)
    move._moved_x, move._moved_y = dx, dy
    return move


def span_move(floor: MoverContact, dx: float, dy: float, frame: UpFrame) -> Move:
    """A walk that met nothing but its floor."""
    move = Move(frame, True)
    move._moved_x, move._moved_y = dx, dy
    move._contacts.append(floor)
    meet_floor(move, floor)
    return move


def clip(move: Move, x: float, y: float) -> Pair:
    """A velocity without the part that was blocked."""
    if move.crushed:
        return 0.0, 0.0
    if move._walked:
        x, y = _clipped_for_walk(move, x, y)
    elif move._walls is not None:
        x, y = _nearest_allowed(x, y, move._walls)
    return without_negative_zero(x), without_negative_zero(y)


def meet_floor(move: Move, met: MoverContact) -> None:
    contact = met.contact()
    move.on_floor, move.floor, move._floor_contact = True, met.other.entity(), met
    move._floor_x, move._floor_y = contact._normal_x, contact._normal_y


def meet_wall(move: Move, normal_x: float, normal_y: float) -> None:
    move.on_wall = True
    move._wall_x, move._wall_y = without_negative_zero(normal_x), without_negative_zero(normal_y)
    _add_normal(move, normal_x, normal_y)


def _add_normal(move: Move, normal_x: float, normal_y: float) -> None:
    walls = move._walls = move._walls or []
    if len(walls) < _MOST_NORMALS and (normal_x, normal_y) not in walls:
        walls.append((normal_x, normal_y))


def add_contact(move: Move, met: MoverContact) -> None:
    move._contacts.append(met)
    name_surface(move, met)


def name_surface(move: Move, met: MoverContact) -> None:
    """Tell a Move what kind of surface it met."""
    contact = met.contact()
    normal_x, normal_y = contact._normal_x, contact._normal_y
    normal_up = move._frame.rise(normal_x, normal_y)
    if abs(normal_up) < move._frame.cos_max_slope:
        meet_wall(move, normal_x, normal_y)
        return
    if normal_up < 0.0:
        move.on_ceiling = True
    # A walker's floor is the one that it ends on, and only walls turn its velocity.
    if not move._walked:
        _add_normal(move, normal_x, normal_y)
        if normal_up > 0.0:
            meet_floor(move, met)


def as_cast(met: MoverContact) -> Cast:
    covered, entity = met.covered(False), met.other.entity()
    cell, part = covered.main_cell(), covered.main_part()
    return Cast(entity, met.other_shape, met.contact(), met.time, met.distance, cell, part)


def _clipped_for_walk(move: Move, x: float, y: float) -> Pair:
    frame = move._frame
    across, rise = frame.split(x, y)
    if (move.on_floor and rise < 0.0) or (move.on_ceiling and rise > 0.0):
        rise = 0.0
    for normal_x, normal_y in move._walls or []:
        normal_across, normal_up = frame.split(normal_x, normal_y)
        if move.on_floor:
            across = 0.0 if across * normal_across < 0.0 else across
        else:
            across, rise = turned_by_wall(across, rise, normal_across, normal_up)
    return frame.vector(across, rise)


def _nearest_allowed(x: float, y: float, normals: list[Pair]) -> Pair:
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


def _is_allowed(x: float, y: float, normals: list[Pair], rounding: float) -> bool:
    return all(x * normal_x + y * normal_y >= -rounding for normal_x, normal_y in normals)
