"""A hash of a saved world that is the same in any process and on any platform.

It is stored with a saved game, so what goes into it, and how, is part of the stored format.
"""

from hashlib import blake2b
from operator import itemgetter
from struct import pack
from typing import Any, Final, final

from ..components.component import Component
from ..components.loans import Loan
from ..components.pixelmask import bytes_from_bitmap
from ..components.responses import Response
from ..components.shape import Shape
from ..forms.bitmap import Bitmap
from .memory import DECISIVE, plain
from .saved_world import SavedWorld
from .values import SavedShape

_FIRST: Final = itemgetter(0)


def checksum_of(saved: SavedWorld) -> int:
    records, stream = saved.all_saved(), list[object]()
    numbers = {kind: number for number, kind in saved.kinds.items()}
    for entity, components in saved.table.rows.items():
        values: list[Any] = []
        shapes: list[Any] = []
        for kind, component in components.items():
            if isinstance(component, Shape):
                shapes.append((numbers[kind], component))
            elif isinstance(component, Component):
                values.append(records[id(component)].plain())
        # The order in which they were added does not count.
        stream.append((entity, sorted(values, key=_FIRST), sorted(shapes, key=_FIRST)))
    memory = plain(saved.memory)
    stream += [(saved.table.next_id, saved.table.dying), [memory[name] for name in DECISIVE]]
    return number_for(saved.shapes, *stream)


def number_for(shapes: dict[int, SavedShape] | None, *values: object) -> int:
    """A hash of plain data. It fits a signed integer of 64 bits."""
    return int(_Hasher(shapes, {}).hex(values), 16) >> 1


@final
class _Hasher:
    """Spells values out as text. The floats are kept aside, to be packed all at once.

    Without the records of the shapes, all components look alike.
    """

    def __init__(self, shapes: dict[int, SavedShape] | None, known: dict[int, str]) -> None:
        self.shapes: Final = shapes
        # The hashes of the responses that have turned up, by id.
        self.known: Final = known
        self.text: Final[list[str]] = []
        self.floats: Final[list[object]] = []

    def write(self, value: Any) -> None:
        text = self.text
        if type(value) is float:
            text.append("f")
            self.floats.append(value if value else 0.0)
        elif isinstance(value, (tuple, list)):
            text.append("(")
            for member in value:
                self.write(member)
            text.append(")")
        elif isinstance(value, int):
            text.append(str(int(value)))
        elif value is None:
            text.append("none")
        elif isinstance(value, str):
            text.append(f"{len(value)}:{value}")
        elif isinstance(value, dict):
            self.write(list(value.items()))
        else:
            text.append(self._hash_of(value))

    def hex(self, values: tuple[object, ...]) -> str:
        for value in values:
            self.write(value)
        digest = blake2b(" ".join(self.text).encode("utf-8", "surrogatepass"), digest_size=8)
        digest.update(pack(f"<{len(self.floats)}d", *self.floats))
        return digest.hexdigest()

    def _hash_of(self, value: object) -> str:
        if isinstance(value, Component):
            if self.shapes is None or not isinstance(value, Shape):
                return "component"
            saved = self.shapes[id(value)]
            saved.digest = saved.digest or self._apart(saved.plain())
            return saved.digest
        if isinstance(value, Loan):
            value.digest = value.digest or self._grid_hash(value)
            return value.digest
        if not isinstance(value, Response):
            raise TypeError(f"a {type(value).__name__} is not plain data")
        if id(value) not in self.known:
            settings = type(value).__name__, sorted(value._keywords().items())
            self.known[id(value)] = self._apart(settings)
        return self.known[id(value)]

    def _grid_hash(self, loan: Loan) -> str:
        grid = loan.grid
        if isinstance(grid, Bitmap):
            pixels = blake2b(bytes_from_bitmap(grid), digest_size=8).hexdigest()
            return self._apart((grid.columns, grid.rows, pixels))
        # A row of whole numbers has only one repr, which is quick to make.
        return self._apart([str(row) for row in grid.to_rows()])

    def _apart(self, value: object) -> str:
        return _Hasher(self.shapes, self.known).hex((value,))
