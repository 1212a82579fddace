"""The values of a shape at one moment: its constructor's keywords."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import i64

from ..components.component import Component, reconstruct
from ..components.compound import parts_of
from ..components.loans import Grid, Loan, lend
from ..components.pixelmask import PixelMask
from ..components.shape import Shape
from ..components.tilemap import TileMap
from ..forms.form import Form
from .game_objects import Memo
from .values import SavedComponent


@final
class SavedShape(SavedComponent):
    """Shapes seldom change, so one of these serves every snapshot until its shape does.

    Any change of geometry makes a new form. So the form, and the few values that are no part of it,
    tell whether the shape is as it was. A part that changes tells its owners.
    """

    def __init__(self, shape: Shape, earlier: Records | None) -> None:
        super().__init__(shape)
        self.shape: Final = shape
        self.parts: Final = _saved_parts(shape, earlier)
        self.form: Form | None = shape._form
        self.layer: Final = shape._layer
        self.collides_with: Final = shape._collides_with
        self.collision_group: Final = shape._collision_group
        self.switches: Final = _switches(shape)
        # Cells and pixels are not among the keywords.
        self.loan: Loan | None = None
        if isinstance(shape, (TileMap, PixelMask)):
            self.loan = lend(_grid_of(shape))
            self.keywords = shape._settings()
        else:
            self.keywords = shape._keywords()
        # A hash of all this, once a checksum has needed it.
        self.digest: str | None = None

    def is_current(self) -> bool:
        shape, form, loan = self.shape, self.form, self.loan
        if form is None or shape._form is not form or _switches(shape) != self.switches:
            return False
        if shape._layer != self.layer or shape._collides_with != self.collides_with:
            return False
        if shape._collision_group != self.collision_group or shape._saved_parts is not self.parts:
            return False
        lender: Any = shape
        return loan is None or (
            loan.grid is _grid_of(shape) and lender._settings() == self.keywords
        )

    def write_back(self) -> None:
        """Its parts must come first, as a change of theirs gives it a new form."""
        if not self.is_current():
            shape: Any = self.shape
            grid = None if self.loan is None else self.loan.grid
            has_its_tiles = isinstance(shape, TileMap) and shape._saved_parts is self.parts
            if has_its_tiles and shape._settings() == self.keywords:
                # Only cells differ, so a large tileset need not be taken on again.
                shape._grid = grid
                shape._part_changed()
            else:
                _construct(shape, self.keywords, grid)
            self.form, self.shape._saved_parts = self.shape._form, self.parts

    def construct(self, blank: Component, twins: Memo) -> None:
        keywords = self.keywords.copy()
        if "parts" in keywords:
            keywords["parts"] = [twins[id(part)] for part in keywords["parts"]]
        if "tiles" in keywords:
            tiles = keywords["tiles"].items()
            keywords["tiles"] = {value: twins.get(id(tile)) for value, tile in tiles}
        _construct(blank, keywords, None if self.loan is None else self.loan.grid.copy())

    def plain(self) -> tuple[Any, ...]:
        return _own_class_name(self.shape), sorted(self.keywords.items()), self.loan


# By the id of the shape. Parts come before their owners.
Records = dict[int, SavedShape]


@final
class SavedParts:
    """All the shapes within one. It keeps this, so a tileset that stays as it is is saved once."""

    def __init__(self, parts: list[Shape], earlier: Records | None) -> None:
        self.records: Final[Records] = {}
        for part in parts:
            add_record(self.records, part, earlier)
        shapes = [saved.shape for saved in self.records.values()]
        self.subclassed: Final = [part for part in shapes if type(part).__module__ != "ecs_collide"]


def add_record(records: Records, shape: Shape, earlier: Records | None) -> SavedShape:
    """`earlier` has records that may still be good."""
    key: Any = id(shape)
    saved = None if earlier is None else earlier.get(key)
    if saved is None or not saved.is_current():
        saved = SavedShape(shape, earlier)
    if saved.parts is not None:
        records.update(saved.parts.records)
    records[key] = saved
    return saved


def _saved_parts(shape: Shape, earlier: Records | None) -> SavedParts | None:
    known = shape._saved_parts
    if isinstance(known, SavedParts):
        return known
    parts = list(parts_of(shape))
    shape._saved_parts = saved = SavedParts(parts, earlier) if parts else None
    return saved


def _switches(shape: Shape) -> i64:
    rules = i64(shape._static) | i64(shape._swept) << 1 | i64(shape._swings) << 4
    return rules | i64(shape._enabled) << 2 | i64(shape._pushes) << 3


def _grid_of(shape: Any) -> Grid:
    grid: Grid = shape._grid if isinstance(shape, TileMap) else shape._bitmap
    return grid


def _construct(shape: Any, keywords: dict[str, Any], grid: Grid | None) -> None:
    if grid is None:
        shape._restore(keywords)
    else:
        reconstruct(shape, grid, **keywords)


def _own_class_name(shape: object) -> str:
    """That of the library's class, so that a game can rename its subclasses."""
    return next(kind.__name__ for kind in type(shape).__mro__ if kind.__module__ == "ecs_collide")
