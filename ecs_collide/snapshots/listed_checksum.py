"""`Snapshot.checksum_with`: a game's own saved values, as plain data for the hash."""

import numbers
from collections import OrderedDict, deque
from collections.abc import Mapping, Set
from enum import Enum, Flag
from operator import itemgetter
from typing import Any

from pygame import Color, FRect, Rect, Vector2, Vector3

from ..components.component import Component, subclass_attributes
from ..components.responses import Response
from ..components.shape import Shape
from .checksum import number_for
from .game_objects import Contents, contents_of, is_frozen
from .saved_world import SavedWorld

_COLLECTIONS = (tuple, list, deque, Set, range, Vector2, Vector3, Rect, FRect, Color)


def checksum_with(saved: SavedWorld, checksum: int, types: tuple[type, ...]) -> int:
    asked = [
        (entity, kind.__name__, component)
        for entity, components in saved.table.rows.items()
        for kind, component in components.items()
        if isinstance(component, types) or kind in types
    ]
    speller, values = _Speller(saved), []
    for entity, name, component in sorted(asked, key=itemgetter(0, 1)):
        if id(component) in saved.replaced:
            values.append((entity, name, speller.spell(saved.replaced[id(component)], name)))
        elif id(component) in saved.objects:
            values.append((entity, name, speller.spell_contents(component, name)))
        elif not isinstance(component, Component):
            raise ValueError(f"this Snapshot has no values of {name}: list it in snapshot(...)")
    return number_for(saved.shapes, (checksum, values))


class _Speller:
    """Turns values into tuples of numbers and text that depend on no address and no hash seed."""

    def __init__(self, saved: SavedWorld) -> None:
        self.saved, self.records = saved, saved.all_saved()
        self.contents = dict(zip(saved.objects, saved.contents, strict=True))
        self.not_saved = {*map(id, saved.references), *saved.groups}
        # What stands for an object, by its id: a component's entity, or else the order in which it
        # was first met, which also ends cycles. The object is held so that its id stays its own.
        self.names: dict[int, tuple[object, object]] = {}
        for entity, components in saved.table.rows.items():
            for component in components.values():
                if id(component) not in saved.replaced:
                    self.names.setdefault(id(component), (("of", entity), component))
        self.first_number = len(self.names)

    def spell(self, value: Any, where: str) -> object:
        if value is None or isinstance(value, (str, Response)):
            return value
        if isinstance(value, numbers.Number) or type(value).__name__ in ("bool", "bool_"):
            return _spell_number(value)
        if isinstance(value, (bytes, bytearray)):
            return "bytes", value.hex()
        if isinstance(value, Enum):
            return type(value).__name__, value.value if isinstance(value, Flag) else value.name
        # Whether two equal immutable values are one object is up to the interpreter.
        if not (isinstance(value, (tuple, frozenset, range)) or is_frozen(value)):
            if id(value) in self.names:
                return type(value).__name__, self.names[id(value)][0]
            self.names[id(value)] = len(self.names) - self.first_number, value
        return self.spell_contents(value, where)

    def spell_contents(self, value: Any, where: str) -> object:
        if type(value) is tuple and all(type(member) is int for member in value):
            # A random generator's state is hundreds of these.
            return "tuple", " ".join(map(hex, value))
        contents = self.contents.get(id(value)) or self._contents_of(value, where)
        fields, state = contents[0] | contents[1], contents[2]
        if type(state) is dict and all(type(name) is str for name in state):
            fields, state = fields | state, None
        state = self.spell(state, where)
        # Groups are not part of the world.
        fields.pop("_Sprite__g", None)
        spelt = [(name, self.spell(fields[name], f"{where}.{name}")) for name in sorted(fields)]
        items, pairs = contents[3] or [], contents[4] or []
        if isinstance(value, Set):
            items = sorted(self._hash_alone(item, where) for item in items)
        if not isinstance(value, OrderedDict):
            pairs = sorted(pairs, key=lambda pair: self._hash_alone(pair[0], where))
        members = [self.spell(item, f"{where}[{i}]") for i, item in enumerate(items)]
        members += [(self.spell(k, where), self.spell(v, f"{where}[{k!r}]")) for k, v in pairs]
        return type(value).__name__, self._library_part(value, where), spelt, state, members

    def _hash_alone(self, value: object, where: str) -> int:
        """As if nothing else in its set had been met, since those come in any order."""
        count = len(self.names)
        number = number_for(self.saved.shapes, self.spell(value, where))
        while len(self.names) > count:
            self.names.popitem()
        return number

    def _library_part(self, value: object, where: str) -> object:
        if id(value) in self.records:
            return value if isinstance(value, Shape) else self.records[id(value)].plain()
        return self.spell(value._keywords(), where) if isinstance(value, Component) else None

    def _contents_of(self, value: Any, where: str) -> Contents:
        kind: Any = type(value)
        if id(value) not in self.not_saved:
            if (contents := contents_of(value)) is not None:
                return contents
            attributes = dict(getattr(value, "__dict__", {}))
            if isinstance(value, Mapping):
                return attributes, {}, None, None, list(value.items())
            if isinstance(value, _COLLECTIONS):
                return attributes, {}, None, list(value), None
            if kind.__new__ is object.__new__ and kind.__module__ != "ecs_collide":
                return attributes, subclass_attributes(value), None, None, None
        raise TypeError(
            f"checksum_with cannot take {where}, which is a {kind.__name__}. Keep it in a "
            "component of another type, or leave it out by __getstate__"
        )


def _spell_number(value: Any) -> object:
    """Equal numbers are spelt alike. A NaN's bits depend on the processor."""
    if isinstance(value, complex):
        return _spell_number(value.real), _spell_number(value.imag)
    if not hasattr(value, "as_integer_ratio"):
        value = int(value)
    try:
        return ("{:x}/{:x}".format(*value.as_integer_ratio()),)
    except (OverflowError, ValueError):
        return (str(float(value)),)
