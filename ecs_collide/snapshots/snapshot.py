"""The public Snapshot: taking one, restoring it, and the form that docs/snapshots.md describes."""

from __future__ import annotations

import copyreg
import sys
from typing import Any

from .. import checks
from ..colliders.keys import kind_of
from ..components.component import Component
from ..components.tilemap import TileMap
from ..esper_link.rewriting import EntityTable, processors, read_entities, write_entities
from ..pickling import check_format
from ..world import CollisionWorld
from ..worlds import Worlds
from .checksum import checksum_of, number_for
from .game_objects import contents_of
from .listed_checksum import checksum_with
from .memory import INCIDENTAL, Memory, load_memory, save_memory
from .saved_world import SavedWorld

# Format 2 only adds rows and values to the memory, and each loader takes them as optional.
FORMAT = 2


class Snapshot:
    """An esper world at one moment, from `CollisionProcessor.snapshot`. It never changes.

    Pickle it for a saved game. `copy.deepcopy` gives one with components of its own, to restore
    into a second world.
    """

    __slots__ = ("__weakref__", "_checksum", "_saved")

    _saved: SavedWorld
    _checksum: int | None

    def __init__(self) -> None:
        raise TypeError("a Snapshot is made by CollisionProcessor.snapshot()")

    @property
    def checksum(self) -> int:
        """A number over the library's part, equal for equal states on any platform."""
        if self._checksum is None:
            self._checksum = checksum_of(self._saved)
        return self._checksum

    def checksum_with(self, *types: type) -> int:
        """`checksum`, together with the saved values of these listed types.

        It takes numbers, text, bytes, enums, pygame's vectors and rectangles, a `random.Random`,
        components, and containers and plain objects of those. Anything else is a TypeError.
        """
        checks.component_types(types, "checksum_with")
        return checksum_with(self._saved, self.checksum, types) if types else self.checksum

    def __repr__(self) -> str:
        return f"<Snapshot of {len(self._saved.table.rows)} entities>"

    def __copy__(self) -> Snapshot:
        return self

    def __deepcopy__(self, memo: object) -> Snapshot:
        return _snapshot_of(self._saved.twin())

    def __reduce__(self) -> tuple[Any, ...]:
        fields = _to_stored(self._saved.twin(), self.checksum)
        return vars(copyreg)["__newobj__"], (Snapshot,), (FORMAT, fields)

    def __setstate__(self, state: Any) -> None:
        if not (isinstance(state, tuple) and state and isinstance(state[0], int)):
            raise ValueError("this Snapshot is damaged: it has no format number")
        check_format("Snapshot", state[0], FORMAT)
        try:
            saved = _from_stored(fields := state[1])
            checksum = checksum_of(saved)
            is_whole = fields["seal"] == _seal(checksum, fields["memory"], fields["palettes"])
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(f"this Snapshot is damaged: {error!r}") from error
        if not is_whole:
            raise ValueError("this Snapshot is damaged: its contents do not match its checksum")
        self._saved, self._checksum = saved, checksum


def _snapshot_of(saved: SavedWorld) -> Snapshot:
    snapshot = Snapshot.__new__(Snapshot)
    snapshot._saved, snapshot._checksum = saved, None
    return snapshot


def take_snapshot(worlds: Worlds, processor: object, types: tuple[type, ...]) -> Snapshot:
    checks.component_types(types, "snapshot")
    world, own_position = _between_frames(worlds, "snapshot"), worlds.settings.position_class
    listed = types if own_position is None else (*types, own_position)
    references = [processor, *processors()]
    world.sync_foreign()
    table = read_entities(world.registry.view)
    saved = SavedWorld(table, save_memory(world, table.rows), listed, references)
    saved.kinds = {kind_of(world.registry.kinds.key(0, kind)): kind for kind in saved.shape_kinds}
    return _snapshot_of(saved)


def restore_snapshot(worlds: Worlds, snapshot: object) -> None:
    if not isinstance(snapshot, Snapshot):
        raise checks.wrong_type("state", "a Snapshot", snapshot)
    if not hasattr(snapshot, "_saved"):
        raise ValueError("this Snapshot is damaged: it is empty")
    saved, world = snapshot._saved, _between_frames(worlds, "restore")
    # Only this step can fail, and it then changes nothing.
    table = EntityTable(saved.write_back(), saved.table.dying, saved.table.next_id)
    # These hold what the world lets go of until it is whole, as a `__del__` may do anything.
    dropped: list[object] = [world.pair_cache.table, world.pair_cache.log]
    dropped.append(write_entities(world.registry.view, table))
    if not world.registry.kinds.adopt(saved.kinds):
        for entity in table.rows:
            world.look_again(entity)
    world.sync_foreign()
    load_memory(world, saved.memory)
    dropped.clear()


def _between_frames(worlds: Worlds, call: str) -> CollisionWorld:
    if any(world.in_frame for world in worlds.worlds):
        raise RuntimeError(
            f"{call} was called from a hit handler, in the middle of a frame. Note the wish "
            "there, and act on it once process has returned"
        )
    return worlds.current()


def _to_stored(twin: SavedWorld, checksum: int) -> dict[str, Any]:
    entities = {
        entity: {kind: each for kind, each in components.items() if _is_stored(each, twin)}
        for entity, components in twin.table.rows.items()
    }
    maps = [each.shape for each in twin.shapes.values()]
    palettes = [(each, each._grid.values) for each in maps if isinstance(each, TileMap)]
    memory = twin.memory | {"routes": _map_routes(twin.memory, _name_of)}
    return {
        "entities": entities,
        "deleted": twin.table.dying,
        "next_id": twin.table.next_id,
        "listed": list(twin.listed),
        "shape_types": twin.kinds,
        "palettes": palettes,
        "memory": memory,
        "seal": _seal(checksum, memory, palettes),
    }


def _from_stored(fields: dict[str, Any]) -> SavedWorld:
    for tilemap, values in fields["palettes"]:
        # A map's bounds allow for every tile that it has ever held, but its rows show only some.
        for value in values:
            tilemap._grid.entry_for(value)
        tilemap._reshape()
    memory = fields["memory"] | {"routes": _map_routes(fields["memory"], _type_named)}
    table = EntityTable(fields["entities"], fields["deleted"], fields["next_id"])
    saved = SavedWorld(table, memory, tuple(fields["listed"]), [])
    saved.kinds = fields["shape_types"]
    return saved


def _seal(checksum: int, memory: Memory, palettes: list[Any]) -> int:
    """Covers what the checksum leaves out too, so that no restore can fail halfway."""
    names = [*INCIDENTAL, "trails"] if "trails" in memory else INCIDENTAL
    return number_for(None, (checksum, [memory[name] for name in names], palettes))


def _is_stored(component: object, saved: SavedWorld) -> bool:
    """The library's are, and listed ones, and markers, which hold nothing."""
    if isinstance(component, Component) or type(component) in saved.listed:
        return True
    if (contents := contents_of(component)) is None:
        # A frozen dataclass is not written in place, but may have no fields all the same.
        return getattr(type(component), "__dataclass_fields__", None) == {}
    return not any(contents[:2]) and all(part is None for part in contents[2:])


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
