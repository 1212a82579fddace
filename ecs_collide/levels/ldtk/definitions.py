"""What an LDtk project says about the values, tiles and entities of all its levels."""

from pathlib import Path

from ..files import beside
from ..model import ImageFile, Tile
from ..record import Record, to_integer

_NOTHING = Record({}, "a definition")


class Definitions:
    """A project's definitions, by the uid that layers and entities refer to."""

    def __init__(self, project: Record, path: Path) -> None:
        self.path = path
        self.default_grid_size = project.count("defaultGridSize", 0)
        self._layers, self._tilesets, self._entities = (
            {entry.integer("uid"): entry for entry in project.record("defs").records(kind)}
            for kind in ("layers", "tilesets", "entities")
        )
        self._int_grids = {uid: _int_grid_values(entry) for uid, entry in self._layers.items()}
        self._tiles = {uid: _tileset_values(entry) for uid, entry in self._tilesets.items()}

    def image(self, reference: str) -> ImageFile:
        """Return an image that the project names."""
        return ImageFile(str(beside(self.path, reference)))

    def layer(self, layer: Record) -> Record:
        """Return a layer's definition, empty if it has none."""
        return self._layers.get(layer.integer("layerDefUid", -1), _NOTHING)

    def entity(self, entity: Record) -> Record:
        """Return an entity's definition, empty if it has none."""
        return self._entities.get(entity.integer("defUid", -1), _NOTHING)

    def tileset(self, uid: int) -> Record:
        """Return a tileset's definition, empty if there is none."""
        return self._tilesets.get(uid, _NOTHING)

    def tileset_uid(self, layer: Record) -> int:
        """Return the uid of a layer's tileset, which old projects keep only in its definition."""
        definition = self.layer(layer)
        default = definition.integer("tilesetDefUid", definition.integer("autoTilesetDefUid", -1))
        return layer.integer("__tilesetDefUid", default)

    def int_grid_values(self, layer: Record) -> dict[int, Tile]:
        """Return what the values of an IntGrid layer stand for."""
        return self._int_grids.get(layer.integer("layerDefUid", -1), {})

    def tile_values(self, layer: Record) -> dict[int, Tile]:
        """Return what the values of a layer of tiles stand for."""
        return self._tiles.get(self.tileset_uid(layer), {})


def _int_grid_values(definition: Record) -> dict[int, Tile]:
    # Old projects have no `value`: their values count from 1.
    return {
        entry.integer("value", place): Tile({"identifier": entry.text("identifier")})
        for place, entry in enumerate(definition.records("intGridValues"), 1)
        if "identifier" in entry
    }


def _tileset_values(definition: Record) -> dict[int, Tile]:
    tiles: dict[int, Tile] = {}
    for tag in definition.records("enumTags"):
        for tile_id in tag.array("tileIds"):
            tile = tiles.setdefault(to_integer(tile_id, "each of 'tileIds'") + 1, Tile({}))
            tile.properties[tag.text("enumValueId")] = True
    for entry in definition.records("customData"):
        tile = tiles.setdefault(entry.integer("tileId") + 1, Tile({}))
        tile.properties["customData"] = entry.text("data", "")
    return tiles
