"""Where the path of a shape with `swept="arc"` began. Its methods take the chain of Positions
from the shape's own to the root's.
"""

from __future__ import annotations

import math
from typing import Any, Final, final

from ..components.position import Position
from ..forms.form import Form
from ..geometry.basis import Basis, make_basis
from ..geometry.polyline import Place, Polyline
from ..geometry.trig import shortest_turn
from .arc import Arc, Joint

# In degrees. Whole turns beyond a hundred in one frame cover next to nothing new, and are left out.
_MOST_SPIN: Final = 36000.0


@final
class _Start:
    """One Position as it was, in its parent's frame, and what its two ends cannot tell."""

    def __init__(self, place: Place, basis: Basis, spun: float, corners: list[Place]) -> None:
        self.place: Final = place
        self.basis: Final = basis
        # How far a Velocity has turned it since, and where movers have taken it.
        self.spun = spun
        self.corners: Final = corners

    def joint_to(self, position: Position) -> Joint:
        spun = self.spun
        turn = shortest_turn(self.basis.angle + spun, position._basis.angle)
        if abs(spun) > _MOST_SPIN:
            spun = math.copysign(_MOST_SPIN, spun) + math.fmod(spun, 360.0)
        path = Polyline(self.place, (position._x, position._y), self.corners)
        return Joint(path, position._basis, spun + (180.0 if turn == -180.0 else turn))


@final
class Swing:
    def __init__(self, chain: list[Position]) -> None:
        self.starts = [_start_of(position) for position in chain]

    def add_spin(self, chain: list[Position], turned: object, degrees: float) -> None:
        for i in range(len(chain)):
            if chain[i] is turned:
                self.starts[i].spun += degrees

    def add_corners(self, chain: list[Position], mover: Position, offsets: list[Place]) -> None:
        """A mover is about to go from where it is through these world offsets from there."""
        for i in range(len(chain) - 1, -1, -1):
            if chain[i] is mover:
                self.starts[i].corners.append((mover._x, mover._y))
                self.starts[i].corners.extend([(mover._x + x, mover._y + y) for x, y in offsets])
            offsets = [chain[i]._basis.apply_inverse(x, y) for x, y in offsets]

    def has_flipped(self, chain: list[Position]) -> bool:
        for i in range(len(chain)):
            old, new = self.starts[i].basis, chain[i]._basis
            if old.flip_x != new.flip_x or old.flip_y != new.flip_y:
                return True
        return False

    def arc(self, chain: list[Position], form: Form) -> Arc | None:
        """The way to where the chain is now, unless no turning has moved the form."""
        joints = [self.starts[i].joint_to(chain[i]) for i in range(len(chain))]
        if all(joint.turn == 0.0 for joint in joints):
            return None
        arc = Arc(form, joints)
        return arc if arc.turning_speed > 0.0 else None

    def save(self) -> list[Any]:
        return [
            (s.place, s.basis.angle, s.basis.flip_x, s.basis.flip_y, s.spun, s.corners.copy())
            for s in self.starts
        ]

    def load(self, record: list[Any]) -> None:
        self.starts = [
            _Start(place, make_basis(angle, 1.0, flip_x, flip_y), spun, corners.copy())
            for place, angle, flip_x, flip_y, spun, corners in record
        ]


def _start_of(position: Position) -> _Start:
    if position._is_new:
        return _Start((position._first.x, position._first.y), position._first.basis, 0.0, [])
    return _Start((position._x, position._y), position._basis, 0.0, [])
