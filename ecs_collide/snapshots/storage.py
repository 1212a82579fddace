"""The stored form of a Snapshot, as docs/snapshots.md describes it. Uncompiled: it is cold."""

from __future__ import annotations

import sys
from typing import Any

from ..components.component import Component
from ..components.tile_grid import TileValues
from ..components.tilemap import TileMap
from ..esper_link.rewriting import EntityTable
from ..pickling import check_format
from .checksum import checksum_of, number_for
from .game_objects import contents_of
from .memory import INCIDENTAL, Memory
from .saved_world import SavedWorld

# Format 2 only adds rows and values to the memory, and each loader takes them as optional.
FORMAT = 2


def to_stored(saved: SavedWorld, checksum: int) -> tuple[int, dict[str, Any]]:
    twin = saved.twin()
    listed = list(twin.components.listed)
    entities = {
        entity: {
            kind: component
            for kind, component in components.items()
            if isinstance(component, Component)
            or type(component) in listed
            or _is_marker(component)
        }
        for entity, components in twin.table.rows.items()
    }
    maps = [each.shape for each in twin.components.shapes.values()]
    palettes = [(each, each._grid.values) for each in maps if isinstance(each, TileMap)]
    memory = twin.memory | {"routes": _map_routes(twin.memory, _name_of)}
    return FORMAT, {
        "entities": entities,
        "deleted": twin.table.dying,
        "next_id": twin.table.next_id,
        "listed": listed,
        "shape_types": twin.kinds,
        "palettes": palettes,
        "memory": memory,
        "seal": _seal(checksum, memory, palettes),
    }


def from_stored(stored: Any) -> tuple[SavedWorld, int]:
    """The saved world, and its checksum."""
    if not (isinstance(stored, tuple) and stored and isinstance(stored[0], int)):
        raise ValueError("this Snapshot is damaged: it has no format number")
    check_format("Snapshot", stored[0], FORMAT)
    try:
        fields = stored[1]
        saved = _assemble(fields)
        checksum = checksum_of(saved)
        is_whole = fields["seal"] == _seal(checksum, fields["memory"], fields["palettes"])
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"this Snapshot is damaged: {error!r}") from error
    if not is_whole:
        raise ValueError("this Snapshot is damaged: its contents do not match its checksum")
    return saved, checksum


def _assemble(fields: dict[str, Any]) -> SavedWorld:
    for tilemap, values in fields["palettes"]:
        _widen_palette(tilemap, values)
    memory = fields["memory"] | {"routes": _map_routes(fields["memory"], _type_named)}
    table = EntityTable(fields["entities"], fields["deleted"], fields["next_id"])
    saved = SavedWorld(table, memory, tuple(fields["listed"]), [], None)
    saved.kinds = fields["shape_types"]
    return saved


def _seal(checksum: int, memory: Memory, palettes: list[Any]) -> int:
    """Covers what the checksum leaves out too, so that no restore can fail halfway."""
    names = [*INCIDENTAL, "trails"] if "trails" in memory else INCIDENTAL
    return number_for((checksum, [memory[name] for name in names], palettes))


def _is_marker(component: object) -> bool:
    contents = contents_of(component)
    if contents is None:
        # A frozen dataclass is not written in place, but may have no fields all the same.
        return getattr(type(component), "__dataclass_fields__", None) == {}
    return contents.is_bare()


def _widen_palette(tilemap: TileMap, values: list[Any]) -> None:
    """A map's bounds allow for every tile that it has ever held, but its rows show only some."""
    grid: TileValues = tilemap._grid
    for value in values:
        grid.entry_for(value)
    tilemap._reshape()


def _map_routes(memory: Memory, convert: Any) -> list[Any]:
    """Routes name types that are left out of the pickle too, which need not exist on loading."""
    return [
        tuple(None if kinds is None else tuple(filter(None, map(convert, kinds))) for kinds in pair)
        for pair in memory["routes"]
    ]


def _name_of(kind: object) -> tuple[str, str] | None:
    return (kind.__module__, kind.__qualname__) if isinstance(kind, type) else None


def _type_named(name: tuple[str, str]) -> type | None:
    """No module is imported for it: a handler can only ask for a type that has been."""
    found: object = sys.modules.get(name[0])
    for step in name[1].split("."):
        found = getattr(found, step, None)
    return found if isinstance(found, type) else None
