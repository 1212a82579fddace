"""The geometry of one meeting, worked out when it is first read."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..forms.form import Form
from ..forms.history import Revision, is_outdated, redo, rewind
from ..forms.tiles import tiles_of
from ..geometry.tolerances import EPSILON
from ..narrowphase.tile_coverage import Cell, Coverage
from ..placing import contact_of
from ..results import Contact

# What was run into has no overlap to weigh, so it is pressed in by this much.
_PRESS: Final = 1e-3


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
        self.first = first
        self.first_x = first_x
        self.first_y = first_y
        self.second = second
        self.second_x = second_x
        self.second_y = second_y
        # The cells and pixels of the two at that moment, which may be edited before it is read.
        self.first_revision: Revision | None = None
        self.second_revision: Revision | None = None
        self.known_contact = contact
        # A contact that is known beforehand comes from running into something.
        self.ran_into = contact is not None
        self.first_cells: dict[Cell, float] | None = None
        self.second_cells: dict[Cell, float] | None = None

    def contact(self) -> Contact:
        if self.known_contact is None:
            self._resolve_if_edited()
        if self.known_contact is None:
            self.known_contact = contact_of(
                self.first, self.first_x, self.first_y, self.second, self.second_x, self.second_y
            )
        return self.known_contact

    def cells(self, of_first: bool) -> dict[Cell, float]:
        """The area covered in each cell of one of the two, if that is a tile map."""
        self._resolve_if_edited()
        known = self.first_cells if of_first else self.second_cells
        if known is None:
            known = self._cover(of_first)
            if of_first:
                self.first_cells = known
            else:
                self.second_cells = known
        return known

    def _resolve_if_edited(self) -> None:
        """Work everything out with the cells and pixels as they were."""
        first, second = self.first_revision, self.second_revision
        if is_outdated(first) or is_outdated(second):
            self.first_revision = self.second_revision = None
            patches = rewind(first, second)
            try:
                self.resolve()
            finally:
                redo(patches)

    def resolve(self) -> None:
        """Work out all that depends on cells or pixels."""
        self.contact()
        self.cells(True)
        self.cells(False)

    def _cover(self, of_first: bool) -> dict[Cell, float]:
        areas: dict[Cell, float] = {}
        if tiles_of(self.first if of_first else self.second) is None:
            return areas
        x, y = self._from_map(of_first)
        if self.ran_into:
            # The tile under a slope reaches the surface with one corner: prefer faces.
            self._press(of_first, True, areas)
            if not areas:
                self._press(of_first, False, areas)
        if not areas:
            self._weigh(of_first, Coverage(x, y, EPSILON, areas))
        if not areas:
            # Shapes that only touch, or a segment along a seam.
            self._weigh(of_first, Coverage(x, y, -EPSILON, areas))
        return areas

    def _from_map(self, map_is_first: bool) -> tuple[float, float]:
        """Where the other form is, relative to the map."""
        x, y = self.first_x - self.second_x, self.first_y - self.second_y
        return (-x, -y) if map_is_first else (x, y)

    def _press(self, map_is_first: bool, faces_only: bool, areas: dict[Cell, float]) -> None:
        x, y = self._from_map(map_is_first)
        sign = -1.0 if map_is_first else 1.0
        out_x, out_y = self.contact()._normal_x * sign, self.contact()._normal_y * sign
        coverage = Coverage(x - out_x * _PRESS, y - out_y * _PRESS, EPSILON, areas)
        # Anything deeper was being passed through, not run into.
        coverage.max_depth = _PRESS * 1.01
        if faces_only:
            coverage.face = (out_x, out_y)
        self._weigh(map_is_first, coverage)

    def _weigh(self, map_is_first: bool, coverage: Coverage) -> None:
        if map_is_first:
            coverage.search(self.second, self.first, 0.0, 0.0)
        else:
            coverage.search(self.first, self.second, 0.0, 0.0)
