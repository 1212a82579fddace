"""A hash of a saved world that is the same in any process and on any platform."""

from __future__ import annotations

from hashlib import blake2b
from struct import Struct
from typing import Any, Final, final

from ..components.component import Component
from ..components.loans import Loan
from ..components.mask_io import bytes_from_bitmap
from ..components.responses import Response
from ..components.shape import Shape
from ..forms.bitmap import Bitmap
from .memory import DECISIVE
from .saved_world import SavedWorld
from .shapes import SavedShape

_pack_float: Final = Struct("<cd").pack


def checksum_of(saved: SavedWorld) -> int:
    records, hasher = saved.components.all_saved(), _Hasher(saved.components.shapes)
    numbers = {kind: number for number, kind in saved.kinds.items()}
    entities: list[object] = []
    for entity, components in saved.table.rows.items():
        # The order in which they were added does not count.
        found: list[bytes] = []
        for kind, component in components.items():
            if isinstance(component, Shape):
                found.append(hasher.encoded((numbers[kind], component)))
            elif isinstance(component, Component):
                found.append(hasher.encoded(records[id(component)].plain()))
        entities.append((entity, sorted(found)))
    memory = [saved.memory[name] for name in DECISIVE]
    return number_for((saved.table.next_id, saved.table.dying, entities, memory))


def number_for(value: object) -> int:
    """A hash of plain data, from 0 to 2^63 - 1."""
    return int.from_bytes(_Hasher(None).digest(value), "little") >> 1


@final
class _Hasher:
    """Writes values so that no two unequal ones give the same bytes.

    Without the records of the shapes, all components look alike.
    """

    def __init__(self, shapes: dict[int, SavedShape] | None) -> None:
        self.shapes: Final = shapes
        self.known: Final[dict[int, bytes]] = {}

    def digest(self, value: object) -> bytes:
        return blake2b(self.encoded(value), digest_size=8).digest()

    def encoded(self, value: object) -> bytes:
        out: list[bytes] = []
        self._write(value, out)
        return b"".join(out)

    def _write(self, value: Any, out: list[bytes]) -> None:
        if isinstance(value, float):
            out.append(_pack_float(b"f", 0.0 if value == 0.0 else value))
        elif isinstance(value, int):
            out.append(b"i%d;" % int(value))
        elif isinstance(value, (tuple, list)):
            out.append(b"(")
            for member in value:
                self._write(member, out)
            out.append(b")")
        elif value is None:
            out.append(b"n")
        elif isinstance(value, bytes):
            out.append(b"b%d;" % len(value))
            out.append(value)
        elif isinstance(value, str):
            self._write(value.encode("utf-8", "surrogatepass"), out)
        else:
            self._write(self._plain(value), out)

    def _plain(self, value: object) -> object:
        if isinstance(value, Component):
            return None if self.shapes is None else self._shape_digest(self.shapes[id(value)])
        if isinstance(value, Response):
            return type(value).__name__, sorted(value._keywords().items())
        if isinstance(value, Loan):
            return self._grid_digest(value)
        if isinstance(value, dict):
            return list(value.items())
        raise TypeError(f"a {type(value).__name__} is not plain data")

    def _shape_digest(self, saved: SavedShape) -> bytes:
        digest = saved.digest or self.known.get(id(saved))
        if digest is None:
            digest = self.known[id(saved)] = self.digest(saved.plain())
            if not saved.parts:
                saved.digest = digest
        return digest

    def _grid_digest(self, loan: Loan) -> bytes:
        digest, grid = loan.digest, loan.grid
        if digest is None:
            if isinstance(grid, Bitmap):
                digest = self.digest((grid.width, grid.height, bytes_from_bitmap(grid)))
            else:
                digest = self.digest([_row_text(row) for row in grid.to_rows()])
            loan.digest = digest
        return digest


def _row_text(row: object) -> str:
    """A list of whole numbers has one repr, which is far quicker to make than its encoding."""
    return row if isinstance(row, str) else repr(row)
