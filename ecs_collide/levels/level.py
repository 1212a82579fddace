"""A loaded level: the one place where a file's layers become entities and pictures."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import esper
from pygame import Color, FRect, Rect, Surface, Vector2

from .. import checks
from ..components.position import Position
from ..components.shape import Shape, ShapeOptions
from ..components.tile_grid import TileValues
from ..components.tilemap import TileMap
from .drawing import Drawing, GridDrawing, Images, parse_color
from .model import GridLayer, Layer, LevelData, Point, Tile
from .reading import LevelError, copy_value, inside, listed, quote
from .spawning import Geometry, LevelObject, Spawner

if TYPE_CHECKING:
    from typing_extensions import Unpack

_T = TypeVar("_T")


class Level:
    """The layers of a level, as `load_tiled`, `load_ldtk` and `load_levels` return them.

    A level holds no entities, so it can be spawned many times and in any world.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        data: LevelData,
        topleft: Point = (0, 0),
        neighbors: Callable[[], list[str]] = list,
        images: Images | None = None,
    ) -> None:
        self._path, self._name, self._data = path, name, data
        self._topleft, self._neighbors = topleft, neighbors
        self._images = Images() if images is None else images
        spawnable = [layer for layer in data.layers if type(layer) is not Layer]
        image_layers = [layer for layer in data.layers if type(layer) is Layer]
        # Image layers come last and are named apart, so that they never change another's name.
        self._layers = [*spawnable, *image_layers]
        self._names = Names("layer", [layer.path for layer in spawnable])
        self._all_names = self._names.extended([layer.path for layer in image_layers])
        self._drawings: dict[int, Drawing] = {}

    def __getstate__(self) -> dict[str, Any]:
        # Surfaces cannot be pickled, and can be made again.
        return vars(self) | {"_drawings": {}}

    def __repr__(self) -> str:
        return f"<Level {str(self._path)!r}, layers={self.layers}>"

    @property
    def name(self) -> str:
        """An LDtk level's name as `load_ldtk` takes it, or a Tiled map's file name."""
        return self._name

    @property
    def rect(self) -> FRect:
        """Its size in pixels, at its place in the world of `load_levels`, or else at the origin."""
        return FRect(self._topleft, self._data.size)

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
            return self._neighbors()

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

    @property
    def drawing_order(self) -> list[str]:
        """The names of the layers that the editor shows, image layers too, from back to front."""
        names = dict(zip(map(id, self._layers), self._all_names.unique, strict=True))
        shown = [names[id(layer)] for layer in self._data.layers if layer.visible]
        return shown[::-1] if self._data.lists_top_first else shown

    @property
    def background_color(self) -> Color | None:
        """The colour behind its layers, if it has one."""
        with inside(self._path):
            return parse_color(text) if (text := self._data.background_color) else None

    def spawn(
        self,
        name: str,
        *,
        at: Iterable[float] = (0, 0),
        geometry: Geometry = "auto",
        tiles: Mapping[int, Shape | None] | None = None,
        **shape_keywords: Unpack[ShapeOptions],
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
        **shape_keywords: Unpack[ShapeOptions],
    ) -> list[tuple[LevelObject, Position, Shape | None]]:
        """Return the components that `spawn` would give each object of a layer, in no entity."""
        return self._make(Spawner.objects, name, at, geometry, tiles, shape_keywords)

    def _make(self, make: Callable[[Spawner, Layer], _T], name: str, at: Any, *how: Any) -> _T:
        with inside(self._path):
            layer = self._layers[self._names.index(name)]
        place = f"{self._path}: layer {name!r}"
        with inside(place, ValueError, TypeError):
            spawner = Spawner(_origin(at), *how)
            made = make(spawner, layer)
        for message in spawner.warnings.values():
            warnings.warn(f"{place}: {message}", stacklevel=3)
        return made

    def images(
        self,
        name: str,
        *,
        at: Iterable[float] = (0, 0),
        view: Rect | FRect | Sequence[float] | Sequence[checks.Point] | None = None,
        tilemap: TileMap | None = None,
    ) -> list[tuple[Surface, tuple[float, float]]]:
        """Return a Surface and its top-left for each picture of a layer, for `Surface.blits`.

        `at` is where the level's origin goes. With `view`, a rectangle, only the pictures that then
        reach into it. With `tilemap`, the TileMap that this layer spawned, its cells as they are
        now. The Surfaces are shared, also between calls: copy one to change it.
        """
        index = self._index_of_any(name)
        layer = self._layers[index]
        with inside(f"{self._path}: layer {name!r}", OverflowError, ValueError, TypeError):
            x, y = _origin(at)
            cells = None if tilemap is None else _cells_of(tilemap, layer)
            if (drawing := self._drawings.get(index)) is None:
                kind: Any = GridDrawing if isinstance(layer, GridLayer) else Drawing
                drawing = self._drawings[index] = kind(layer, self._images)
            if view is None:
                return [(image, (x + u, y + v)) for image, u, v, _ in drawing.sprites(None, cells)]
            left, top, width, height = checks.rectangle(view, "view")
            right, bottom = left + width, top + height
            near = drawing.sprites((left - x, top - y, right - x, bottom - y), cells)
        return [
            (image, (x + u, y + v))
            for image, u, v, _ in (near if width and height else ())
            if left - image.get_width() < x + u < right
            and top - image.get_height() < y + v < bottom
        ]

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
            names = self._names.unique
            asked = range(len(names)) if layer is None else [self._names.index(layer)]
            tables = {names[index]: self._layers[index].tiles for index in asked}
            if layer is None and self._data.tiles is not None:
                tables = {"": self._data.tiles}
            tiles = {name: tile for name, table in tables.items() if (tile := table.get(value))}
            first, *others = tiles.values() or [Tile({})]
            if any(tile != first for tile in others):
                raise LevelError(
                    f"the value {value} means different things in the layers {listed(tiles)}: "
                    "pass one of them as `layer`"
                )
        return dict(copy_value(first.properties))


def _cells_of(tilemap: object, layer: Layer) -> TileValues:
    if not isinstance(tilemap, TileMap):
        raise checks.wrong_type("tilemap", "a TileMap", tilemap)
    if not isinstance(layer, GridLayer):
        raise LevelError("it is no layer of cells, so it takes no tilemap")
    if tilemap.size != layer.bounds[2:] or isinstance(tilemap.empty, str):
        wanted = f"{layer.bounds.columns}x{layer.bounds.rows} numbers"
        raise LevelError(f"tilemap must be the one that it spawned, of {wanted}, not {tilemap!r}")
    return tilemap._grid


def _origin(at: Iterable[float]) -> Point:
    try:
        x, y = at
    except (ValueError, TypeError):
        raise LevelError(f"at must be a pair of numbers, not {quote(at)}") from None
    with inside("at", ValueError, TypeError):
        return checks.pair((x, y), "each of its numbers")


class Names:
    """The names of several things, each given as its groups' names followed by its own."""

    def __init__(self, what: str, paths: Sequence[tuple[str, ...]]) -> None:
        self._what, self._paths = what, paths
        own_names = Counter(path[-1] for path in paths)
        names = [path[-1] if own_names[path[-1]] == 1 else "/".join(path) for path in paths]
        uses, numbers = Counter(names), Counter[str]()
        # One name each: its own, else `group/name`, else `group/name#2`.
        self.unique: list[str] = []
        for name in names:
            numbered = name
            # The loop also steps over a name such as "walls#1" that the file itself uses.
            while uses[name] > 1 and numbered in uses:
                numbers[name] += 1
                numbered = f"{name}#{numbers[name]}"
            self.unique.append(numbered)

    def extended(self, paths: Sequence[tuple[str, ...]]) -> Names:
        """Return these names as they are, followed by names for more things."""
        names = Names(self._what, [*self._paths, *paths])
        taken = set(self.unique)
        for index in range(len(self.unique), len(names.unique)):
            while names.unique[index] in taken:
                names.unique[index] += "#2"
            taken.add(names.unique[index])
        names.unique[: len(self.unique)] = self.unique
        return names

    def matches(self, name: object) -> list[int]:
        """Return the places of the things that `name` may mean."""
        if name in self.unique:
            return [self.unique.index(name)]
        endings = (["/".join(path[start:]) for start in range(len(path))] for path in self._paths)
        return [index for index, choices in enumerate(endings) if name in choices]

    def index(self, name: str) -> int:
        if len(matches := self.matches(name)) == 1:
            return matches[0]
        if matches:
            choices = listed(self.unique[index] for index in matches)
            raise LevelError(f"the {self._what} name {name!r} is ambiguous: use one of {choices}")
        raise self.unknown(name)

    def unknown(self, wanted: object) -> LevelError:
        return LevelError(f"no {self._what} {wanted!r}; its {self._what}s: {listed(self.unique)}")
