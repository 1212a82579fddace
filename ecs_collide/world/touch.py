"""The geometry of one meeting, worked out when it is first read."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from ..geometry.coverage import Cell, Coverage
from ..geometry.forms import Form
from ..geometry.tiles import tiles_of
from ..geometry.tolerances import EPSILON, INFINITY
from ..placing import contact_of
from ..results import Contact

# What was run into has no overlap to weigh, so it is pressed in by this much.
_PRESS: Final = 1e-3


class Touch:
    """Two placed forms. The contact is that of the first, whose body has the key `first_key`."""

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
        self.known_contact = contact
        # A contact that is known beforehand comes from running into something.
        self.ran_into = contact is not None
        self.first_cells: dict[Cell, float] | None = None
        self.second_cells: dict[Cell, float] | None = None

    def contact(self) -> Contact:
        if self.known_contact is None:
            self.known_contact = contact_of(
                self.first, self.first_x, self.first_y, self.second, self.second_x, self.second_y
            )
        return self.known_contact

    def cells(self, of_first: bool) -> dict[Cell, float]:
        """The area covered in each cell of one of the two, if that is a tile map."""
        known = self.first_cells if of_first else self.second_cells
        if known is None:
            known = self._cover(of_first)
            if of_first:
                self.first_cells = known
            else:
                self.second_cells = known
        return known

    def settle(self) -> None:
        self.contact()
        self.cells(True)
        self.cells(False)

    def _cover(self, of_first: bool) -> dict[Cell, float]:
        areas: dict[Cell, float] = {}
        if tiles_of(self.first if of_first else self.second) is None:
            return areas
        if self.ran_into:
            # A piece that is any deeper was being passed through, not run into.
            self._weigh(of_first, _PRESS, EPSILON, _PRESS + 2.0 * EPSILON, areas)
        if not areas:
            self._weigh(of_first, 0.0, EPSILON, INFINITY, areas)
        if not areas:
            # Shapes that only touch, or a segment along a seam.
            self._weigh(of_first, 0.0, -EPSILON, INFINITY, areas)
        return areas

    def _weigh(
        self, of_first: bool, press: float, least: float, most: float, areas: dict[Cell, float]
    ) -> None:
        x, y = self.first_x - self.second_x, self.first_y - self.second_y
        if press > 0.0:
            x -= self.contact()._normal_x * press
            y -= self.contact()._normal_y * press
        if of_first:
            Coverage(-x, -y, least, most, areas).run(self.second, self.first, 0.0, 0.0)
        else:
            Coverage(x, y, least, most, areas).run(self.first, self.second, 0.0, 0.0)
