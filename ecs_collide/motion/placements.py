"""Where a move that is still being solved takes other things to be."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..forms.form import Form
from ..geometry.scalars import Bounds


@final
@mypyc_attr(acyclic=True)
class Displacement:
    """A family whose root is at the origin in the world, and at (x, y) in this move."""

    def __init__(
        self, members: list[Collider], origin_x: float, origin_y: float, x: float, y: float
    ) -> None:
        self.members: Final = members
        self.origin_x: Final = origin_x
        self.origin_y: Final = origin_y
        self.x: Final = x
        self.y: Final = y
        # The part of the way that is a shove, and will be written to its Position.
        self.is_shoved = False
        self.shoved_from_x, self.shoved_from_y = x, y
        # A walker that was lifted out of the way is written all of it.
        self.is_lifted = False

    def is_written_whole(self) -> bool:
        is_all_shove = self.shoved_from_x == self.origin_x and self.shoved_from_y == self.origin_y
        return self.is_lifted or (self.is_shoved and is_all_shove)

    def place_of(self, member: Collider) -> tuple[float, float]:
        x, y = member.place()
        return self.x + (x - self.origin_x), self.y + (y - self.origin_y)


# By the id of the root. It is never changed, so putting an old one back undoes a trial.
Displaced = dict[int, Displacement] | None


@final
@mypyc_attr(acyclic=True)
class PosedSolid:
    """A solid part of the way along its path."""

    def __init__(self, collider: Collider, form: Form, x: float, y: float) -> None:
        self.collider: Final = collider
        self.form = form
        self.x = x
        self.y = y


@mypyc_attr(acyclic=True)
class Placements:
    """Shared by a move and all the moves within it."""

    def __init__(self) -> None:
        self.displaced: Displaced = None
        self.posed: list[PosedSolid] | None = None
        # The roots whose moves are waiting for an inner one. They are in nobody's way.
        self.waiting: list[int] | None = None

    def has_any(self) -> bool:
        return self.displaced is not None or self.posed is not None

    def elsewhere(self) -> list[Collider]:
        """All that may not be where the broad phase has it."""
        colliders = [] if self.posed is None else [posed.collider for posed in self.posed]
        if self.displaced is not None:
            for displacement in self.displaced.values():
                colliders.extend(displacement.members)
        return colliders

    def displacement(self, root: i64) -> Displacement | None:
        return None if self.displaced is None else self.displaced.get(root)

    def displace(self, root: i64, displacement: Displacement) -> None:
        displaced = {} if self.displaced is None else self.displaced.copy()
        displaced[root] = displacement
        self.displaced = displaced

    def _pose_of(self, collider: Collider) -> PosedSolid | None:
        if self.posed is not None:
            for posed in self.posed:
                if posed.collider is collider:
                    return posed
        return None

    def place_of(self, collider: Collider) -> tuple[float, float]:
        posed = self._pose_of(collider)
        if posed is not None:
            return posed.x, posed.y
        displacement = None if self.displaced is None else self.displaced.get(collider.root)
        return collider.place() if displacement is None else displacement.place_of(collider)

    def form_of(self, collider: Collider) -> Form:
        posed = self._pose_of(collider)
        return collider.form if posed is None else posed.form

    def box_of(self, collider: Collider) -> Bounds:
        x, y = self.place_of(collider)
        form = self.form_of(collider)
        return x + form.left, y + form.top, x + form.right, y + form.bottom

    def is_waiting(self, root: i64) -> bool:
        return self.waiting is not None and root in self.waiting


# For a mover that tries out no other moves.
AS_THEY_LIE: Final = Placements()
