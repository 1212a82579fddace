"""A loaded level: the one place where a file's layers become entities."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import esper

from ..components import Position, Shape
from .errors import LevelError, inside, listed
from .model import GridLayer, Layer, Tile
from .names import Names
from .record import copy_value
from .spawning import Geometry, Spawner


class Level:
    """The layers of a level, as `load_tiled` and `load_ldtk` return them.

    A level holds no entities, so it can be spawned many times and in any world.
    """

    def __init__(
        self, path: Path, layers: Sequence[Layer], tiles: Mapping[int, Tile] | None = None
    ) -> None:
        self._path = path
        self._layers = layers
        self._names = Names("layer", [layer.path for layer in layers])
        # Tiled numbers its tiles across the map. LDtk does so for each layer, and passes None.
        self._tiles = tiles

    def __repr__(self) -> str:
        return f"<Level {str(self._path)!r}, layers={self.layers}>"

    @property
    def layers(self) -> list[str]:
        """The names that `spawn` takes, in the file's order.

        Layers that share a name are listed as `group/name`, or failing that `name#1`, `name#2`.
        """
        return list(self._names.unique)

    def spawn(
        self,
        name: str,
        *,
        at: Iterable[float] = (0, 0),
        geometry: Geometry = "auto",
        tiles: Mapping[int, Shape | None] | None = None,
        **shape_keywords: Any,
    ) -> list[int]:
        """Create a layer's entities in the current world, and return their ids.

        A layer of cells is one entity with a Position and a TileMap. Each object is an entity with
        a Position, a LevelObject and, unless it is a point or text, a static shape.

        `at` is where the level's origin goes. `geometry` gives a tile the shapes drawn for it
        ("authored"), its whole cell ("cells"), or its cell only if none were drawn ("auto").
        `tiles` replaces the shapes of chosen cell values. The other keywords are those of every
        shape, and override the file's. On a LevelError, no entity has been created.
        """
        with inside(self._path):
            layer = self._layers[self._names.index(name)]
        place = f"{self._path}: layer {name!r}"
        with inside(place, ValueError, TypeError):
            with inside("at", ValueError, TypeError):
                x, y = at
                origin = Position(x, y)
            spawner = Spawner(origin, geometry, {} if tiles is None else tiles, shape_keywords)
            entities = spawner.entities(layer)
        for message in spawner.shapes.warnings.values():
            warnings.warn(f"{place}: {message}", stacklevel=2)
        return [esper.create_entity(*components) for components in entities]

    def tile_properties(self, value: int, layer: str | None = None) -> dict[str, Any]:
        """Return a copy of the properties of a cell's value, flipped or not: empty if it has none.

        `layer` is needed only in LDtk, when several layers use the value for different things.
        """
        with inside(self._path):
            if layer is not None:
                chosen = self._layers[self._names.index(layer)]
                tiles = chosen.tiles if isinstance(chosen, GridLayer) else {}
            elif self._tiles is not None:
                tiles = self._tiles
            else:
                tiles = self._tiles_that_define(value)
        return dict(copy_value(tiles[value].properties)) if value in tiles else {}

    def _tiles_that_define(self, value: int) -> Mapping[int, Tile]:
        grids = {
            name: layer
            for name, layer in zip(self.layers, self._layers, strict=True)
            if isinstance(layer, GridLayer) and value in layer.tiles
        }
        if not grids:
            return {}
        first, *others = (grid.tiles for grid in grids.values())
        if any(tiles[value] != first[value] for tiles in others):
            raise LevelError(
                f"the value {value} means different things in the layers {listed(grids)}: "
                "pass one of them as `layer`"
            )
        return first
