"""The geometry of one meeting, worked out when it is first read."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import NO_FORM
from ..forms.form import Form
from ..forms.history import Revision, now, redo, rewind
from ..geometry.polyline import Polyline, relative_leg
from ..geometry.ray import event_ray
from ..narrowphase.coverage import Cell, Covered, cells_along_ray, cover, earliest_first
from ..placing import contact_of
from ..results import Contact
from ..swings.advancement import Advancement
from ..swings.arc import Arc


@mypyc_attr(acyclic=True)
class LazyContact:
    """Two placed forms. The contact is that of the first, whose collider has `first_key`."""

    def __init__(
        self,
        first_key: i64,
        first: Form,
        first_x: float,
        first_y: float,
        second: Form,
        second_x: float,
        second_y: float,
        contact: Contact | None,
    ) -> None:
        self.first_key = first_key
        self.first, self.first_x, self.first_y = first, first_x, first_y
        self.second, self.second_x, self.second_y = second, second_x, second_y
        # The cells and pixels of the two at that moment, which may be edited before it is read.
        self.revision: Revision | None = None if first.is_convex() and second.is_convex() else now()
        self.known_contact = contact
        # A contact that is known beforehand comes from running into something.
        self.ran_into = contact is not None
        self.first_covered: Covered | None = None
        self.second_covered: Covered | None = None

    def date_back(self, revision: Revision) -> None:
        """For one that is made later than the meeting that it stands for."""
        self.revision = None if self.first.is_convex() and self.second.is_convex() else revision

    def contact(self) -> Contact:
        if self.known_contact is None:
            self._resolve_if_edited()
        if self.known_contact is None:
            self.known_contact = contact_of(
                self.first, self.first_x, self.first_y, self.second, self.second_x, self.second_y
            )
        return self.known_contact

    def covered(self, of_first: bool) -> Covered:
        """The cells and parts of one of the two that the other meets."""
        self._resolve_if_edited()
        if of_first:
            self.first_covered = known = self.first_covered or self._cover(True)
        else:
            self.second_covered = known = self.second_covered or self._cover(False)
        return known

    def _resolve_if_edited(self) -> None:
        """Work everything out with the cells and pixels as they were."""
        revision = self.revision
        if revision is not None and revision.is_outdated:
            self.revision = None
            patches = rewind(revision)
            try:
                self.resolve()
            finally:
                redo(patches)

    def resolve(self) -> None:
        """Work out all that depends on cells or pixels."""
        self.contact()
        self.covered(True)
        self.covered(False)
        self.revision = None

    def _cover(self, of_first: bool) -> Covered:
        fixed, moving = (self.first, self.second) if of_first else (self.second, self.first)
        sign = -1.0 if of_first else 1.0
        x, y = (self.first_x - self.second_x) * sign, (self.first_y - self.second_y) * sign
        normal: tuple[float, float] | None = None
        if self.ran_into:
            normal = self.contact()._normal_x * sign, self.contact()._normal_y * sign
        skipped = self.skipped_flags() & (fixed.any_flags() | moving.any_flags())
        covered = cover(moving, x, y, fixed, normal, skipped, skipped)
        if skipped:
            # A mover that is all sensor is stopped by way of those.
            for of_fixed, of_moving in (skipped, 0), (0, skipped), (0, 0):
                if not covered.parts:
                    covered = cover(moving, x, y, fixed, normal, of_fixed, of_moving)
        return covered

    def skipped_flags(self) -> i64:
        """Marks the pieces that had no share in the meeting."""
        return 0


@final
@mypyc_attr(acyclic=True)
class Trail(LazyContact):
    """The cells of a tile map, its first form, that a swept shape met on its way.

    It is kept among a pair's impacts. With `arcs`, the forms are in their own frames.
    """

    def __init__(self, map_key: i64, tiles: Form, form: Form, least_depth: float) -> None:
        super().__init__(map_key, tiles, 0.0, 0.0, form, 0.0, 0.0, None)
        self.least_depth: Final = least_depth
        # The ways of the map and of the other form.
        self.paths: tuple[Polyline, Polyline] | None = None
        self.arcs: tuple[Arc, Arc] | None = None
        self.known: list[Cell] | None = None

    def cells(self) -> list[Cell]:
        """In the order met."""
        if self.known is None:
            patches = rewind(self.revision)
            try:
                self.known, self.revision = self._follow(), None
            finally:
                redo(patches)
        return self.known

    def _follow(self) -> list[Cell]:
        tiles, form, depth = self.first, self.second, self.least_depth
        if self.arcs is not None:
            return Advancement(form, self.arcs[1], tiles, self.arcs[0], depth).cells_met()
        assert self.paths is not None
        map_path, path = self.paths
        cells: list[Cell] = []
        time = 0.0
        while time < 1.0:
            time, x, y, move_x, move_y = relative_leg(path, map_path, time)
            ray = event_ray(x, y, move_x, move_y, depth)
            cells += earliest_first(cells_along_ray(form, ray, tiles))
        return cells


def known_trail(map_key: i64, cells: list[Cell]) -> Trail:
    trail = Trail(map_key, NO_FORM, NO_FORM, 0.0)
    trail.known, trail.revision = cells, None
    return trail
