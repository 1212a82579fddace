"""A loaded level: the one place where a file's layers become entities and pictures."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import esper
from pygame import FRect, Surface, Vector2

from .. import checks
from ..components import Position, Shape
from .affine import Point
from .errors import LevelError, inside, listed, quote
from .images import Blit, Painter
from .level_object import LevelObject
from .model import GridLayer, ImageLayer, Layer, LevelData, Tile
from .names import Names
from .record import copy_value
from .spawning import Geometry, Spawner

_Made = TypeVar("_Made")


class Placement(NamedTuple):
    """What a level's world says about it."""

    name: str
    topleft: Point
    size: Point
    neighbors: Callable[[], list[str]]


class Level:
    """The layers of a level, as `load_tiled`, `load_ldtk` and `load_levels` return them.

    A level holds no entities, so it can be spawned many times and in any world.
    """

    def __init__(self, path: Path, data: LevelData, place: Placement, painter: Painter) -> None:
        self._path = path
        self._data = data
        self._place = place
        self._painter = painter
        spawnable = [layer for layer in data.layers if not isinstance(layer, ImageLayer)]
        image_layers = [layer for layer in data.layers if isinstance(layer, ImageLayer)]
        # Image layers come last and are named apart, so that they never change another's name.
        self._layers = [*spawnable, *image_layers]
        self._names = Names("layer", [layer.path for layer in spawnable])
        self._all_names = self._names.extended([layer.path for layer in image_layers])
        self._blits: dict[int, list[Blit]] = {}

    def __getstate__(self) -> dict[str, Any]:
        # Surfaces cannot be pickled, and can be made again.
        return vars(self) | {"_blits": {}}

    def __repr__(self) -> str:
        return f"<Level {str(self._path)!r}, layers={self.layers}>"

    @property
    def name(self) -> str:
        """An LDtk level's name as `load_ldtk` takes it, or a Tiled map's file name."""
        return self._place.name

    @property
    def rect(self) -> FRect:
        """Its size in pixels, at its place in the world of `load_levels`, or else at the origin."""
        return FRect(self._place.topleft, self._place.size)

    @property
    def depth(self) -> int:
        """LDtk's world depth. In Tiled, 0."""
        return self._data.depth

    @property
    def tile_size(self) -> Vector2:
        """The width and height of a cell. LDtk's layers may each have their own."""
        return Vector2(self._data.tile_size)

    @property
    def properties(self) -> dict[str, Any]:
        """A copy of the map's custom properties, or of the LDtk level's fields."""
        return dict(copy_value(self._data.properties))

    @property
    def neighbors(self) -> list[str]:
        """From `load_levels`, the levels of its depth that touch it, even at a corner."""
        with inside(self._path):
            return self._place.neighbors()

    @property
    def layers(self) -> list[str]:
        """The names that `spawn` takes, in the file's order.

        Layers that share a name are listed as `group/name`, or failing that `name#1`, `name#2`.
        """
        return list(self._names.unique)

    @property
    def image_layers(self) -> list[str]:
        """The names of the layers that are one image each, which `images` takes too."""
        return self._all_names.unique[len(self._names.unique) :]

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
        entities = self._make(Spawner.entities, name, at, geometry, tiles, shape_keywords)
        return [esper.create_entity(*components) for components in entities]

    def objects(
        self,
        name: str,
        *,
        at: Iterable[float] = (0, 0),
        geometry: Geometry = "auto",
        tiles: Mapping[int, Shape | None] | None = None,
        **shape_keywords: Any,
    ) -> list[tuple[LevelObject, Position, Shape | None]]:
        """Return the components that `spawn` would give each object of a layer, in no entity."""
        return self._make(Spawner.objects, name, at, geometry, tiles, shape_keywords)

    def _make(
        self,
        make: Callable[[Spawner, Layer], _Made],
        name: str,
        at: Iterable[float],
        geometry: Geometry,
        tiles: Mapping[int, Shape | None] | None,
        keywords: dict[str, Any],
    ) -> _Made:
        with inside(self._path):
            layer = self._layers[self._names.index(name)]
        place = f"{self._path}: layer {name!r}"
        with inside(place, ValueError, TypeError):
            spawner = Spawner(_origin(at), geometry, {} if tiles is None else tiles, keywords)
            made = make(spawner, layer)
        for message in spawner.shapes.warnings.values():
            warnings.warn(f"{place}: {message}", stacklevel=3)
        return made

    def images(
        self, name: str, *, at: Iterable[float] = (0, 0)
    ) -> list[tuple[Surface, tuple[float, float]]]:
        """Return a Surface and its top-left for each picture of a layer, in drawing order.

        `at` is where the level's origin goes. Pass the list to `Surface.blits`. The Surfaces are
        made at the first call, which reads the images, and are shared: copy one to change it.
        """
        index = self._index_of_any(name)
        with inside(f"{self._path}: layer {name!r}", OverflowError):
            x, y = _origin(at)
            if index not in self._blits:
                self._blits[index] = self._painter.blits(self._layers[index])
        return [(surface, (x + left, y + top)) for surface, left, top in self._blits[index]]

    def layer_properties(self, name: str) -> dict[str, Any]:
        """Return a copy of a layer's own custom properties. LDtk's layers have none."""
        return dict(copy_value(self._layers[self._index_of_any(name)].properties))

    def _index_of_any(self, name: str) -> int:
        with inside(self._path):
            return self._all_names.index(name)

    def tile_kind(self, value: int) -> str:
        """Return the class in Tiled of a cell's value, flipped or not, or "" if it has none."""
        with inside(self._path, TypeError):
            value = checks.whole(value, "a cell's value")
            tile = None if self._data.tiles is None else self._data.tiles.get(value)
        return "" if tile is None else tile.kind

    def tile_properties(self, value: int, layer: str | None = None) -> dict[str, Any]:
        """Return a copy of the properties of a cell's value, flipped or not: empty if it has none.

        `layer` is needed only in LDtk, when several layers use the value for different things.
        """
        with inside(self._path):
            if layer is not None:
                chosen = self._layers[self._names.index(layer)]
                tiles = chosen.tiles if isinstance(chosen, GridLayer) else {}
            elif self._data.tiles is not None:
                tiles = self._data.tiles
            else:
                tiles = self._tiles_that_define(value)
            tile = tiles.get(value)
        return {} if tile is None else dict(copy_value(tile.properties))

    def _tiles_that_define(self, value: int) -> Mapping[int, Tile]:
        grids = {
            name: layer
            for name, layer in zip(self._all_names.unique, self._layers, strict=True)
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


def lone_level(path: Path, name: str, data: LevelData) -> Level:
    """Return a level that is in no world."""
    return Level(path, data, Placement(name, (0, 0), data.size, neighbors=list), Painter())


def _origin(at: Iterable[float]) -> Point:
    try:
        x, y = at
    except (ValueError, TypeError):
        raise LevelError(f"at must be a pair of numbers, not {quote(at)}") from None
    with inside("at", ValueError, TypeError):
        return checks.pair((x, y), "each of its numbers")
