"""Check the level loaders against every `expected.json` under a folder.

Usage: python .ci/check_levels.py FOLDER

Such a file is a list of records. Each has a `file` (relative to the list) and its `kind`, "tiled"
or "ldtk". Then it has either `refuse`, a word that the LevelError must contain, or a `layer` (and
for LDtk a `level`) with `probes` of [x, y, is solid], and optionally the layer's `tile_size` and
its number of `filled` cells. Tiles are whole cells unless the record is marked `shapes`.
"""

import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import esper

from ecs_collide import CollisionProcessor, Level, LevelError, TileMap, load_ldtk, load_tiled

Record = dict[str, Any]


def load(folder: Path, record: Record) -> Level:
    """Load the level that a record is about."""
    path = folder / record["file"]
    if record["kind"] == "ldtk":
        return load_ldtk(path, record.get("level") or 0)
    return load_tiled(path)


def refusal_faults(folder: Path, record: Record) -> Iterator[str]:
    """Yield what is wrong with how a file is refused."""
    try:
        load(folder, record)
    except LevelError as error:
        # The file's own name must not pass for the cause.
        if record["refuse"] not in str(error).replace(str(folder / record["file"]), ""):
            yield f"the refusal does not say {record['refuse']!r}: {error}"
    else:
        yield "it was not refused"


def layer_faults(folder: Path, record: Record) -> Iterator[str]:
    """Yield each way in which a spawned layer differs from its record."""
    esper.clear_database()
    level = load(folder, record)
    entities = level.spawn(record["layer"], geometry="auto" if record.get("shapes") else "cells")
    if "tile_size" in record or "filled" in record:
        (entity,) = entities
        tilemap = esper.component_for_entity(entity, TileMap)
        columns, rows = tilemap.size
        filled = sum(tilemap[column, row] != 0 for row in range(rows) for column in range(columns))
        for key, found in (("tile_size", list(tilemap.tile_size)), ("filled", filled)):
            if record.get(key, found) != found:
                yield f"{key} is {found}, not {record[key]}"
    collisions = CollisionProcessor()
    for x, y, solid in record["probes"]:
        if bool(collisions.at_point((x, y))) != solid:
            yield f"({x}, {y}) should be {'solid' if solid else 'free'}"


def main(root: Path) -> int:
    """Check every record under `root`, and return the exit status."""
    checked = failed = 0
    for listing in sorted(root.rglob("expected.json")):
        for record in json.loads(listing.read_bytes()):
            check = refusal_faults if "refuse" in record else layer_faults
            try:
                faults = list(check(listing.parent, record))
            except LevelError as error:
                faults = [str(error)]
            checked += 1
            failed += bool(faults)
            for fault in faults:
                print(f"{listing.parent / record['file']}, layer {record.get('layer')!r}: {fault}")
    print(f"{checked - failed} of {checked} level records under {root} pass")
    return 0 if checked and not failed else 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # Real maps have self-crossing outlines, and the probes judge what became of them.
    warnings.filterwarnings("ignore", message=".*kept as an outline")
    sys.exit(main(Path(sys.argv[1])))
