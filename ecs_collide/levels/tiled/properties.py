"""Tiled's custom properties as plain Python values."""

from typing import Any

from ..errors import check_nesting
from ..model import Properties
from ..record import Record, copy_value, to_boolean, to_integer, to_number


def read_properties(owner: Record, depth: int = 1) -> Properties:
    """Return the custom properties of a layer, tile or object."""
    if isinstance(found := owner.value("properties", []), dict):
        # JSON before Tiled 1.2 maps names straight to values.
        return dict(copy_value(found))
    return {entry.text("name"): _value(entry, depth) for entry in owner.records("properties")}


def _value(entry: Record, depth: int) -> Any:
    check_nesting(depth, "properties")
    kind = entry.keyword("type")
    value = entry.fields.get("value")
    if kind == "list":
        return [_value(item, depth + 1) for item in entry.records("value")]
    if kind == "class" and value is None:
        return read_properties(entry, depth + 1)
    name = f"property {entry.text('name', kind)!r}"
    if kind == "bool":
        return to_boolean(value or False, name)
    if kind in ("int", "object"):
        return to_integer(value or 0, name)
    if kind == "float":
        return to_number(value or 0, name)
    return copy_value(value, depth)
