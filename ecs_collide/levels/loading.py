"""The public loaders, and the levels of an LDtk project or a Tiled world as a mapping."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import SupportsIndex

from .drawing import Images
from .ldtk import is_project, list_levels
from .level import Level, Names
from .model import Listing
from .reading import FilePath, LevelError, Record, inside, is_xml, parse_json, read_bytes
from .tiled.maps import MapFile
from .tiled.properties import read_project
from .tiled.worlds import list_maps


def load_tiled(path: FilePath, *, project: FilePath | None = None) -> Level:
    """Read a Tiled map, saved as XML or JSON. No image is needed.

    With a `.tiled-project`, the map and its layers, objects and tiles get their class's defaults.
    """
    with inside(path):
        path, classes = Path(path), read_project(project)
        return Level(path, path.name, MapFile(path).read(classes))


def load_ldtk(path: FilePath, level: int | str = 0) -> Level:
    """Read one level of an LDtk project, in the level's own pixels. No image is needed.

    `level` is a name, `world/name`, an iid, or an index that counts through all the worlds.
    """
    with inside(path):
        path = Path(path)
        project = parse_json(read_bytes(path))
        if not is_project(project):
            raise LevelError("it has no 'levels', so it is not an LDtk project (.ldtk)")
        levels = LevelSet(path, list_levels(project, path))
        if isinstance(level, str):
            level = levels.index(level)
        elif not (isinstance(level, SupportsIndex) and -len(levels) <= level < len(levels)):
            raise levels.names.unknown(level)
        return Level(path, levels.names.unique[level], levels.listings[level].read())


def load_levels(path: FilePath, *, project: FilePath | None = None) -> Mapping[str, Level]:
    """Read an LDtk project or a Tiled `.world`, as a mapping from names to levels.

    The file is parsed once, and each level is built when it is first asked for. `project` is a
    `.tiled-project`, as for `load_tiled`.
    """
    with inside(path):
        path = Path(path)
        content = read_bytes(path)
        document = Record({}, "") if is_xml(content) else parse_json(content)
        if "maps" in document or "patterns" in document or document.fields.get("type") == "world":
            return LevelSet(path, list_maps(document, path, project))
        if not is_project(document):
            raise LevelError(
                "it is neither an LDtk project (.ldtk) nor a Tiled world (.world). "
                "Use load_tiled for one map"
            )
        if project is not None:
            raise LevelError("it is an LDtk project, and `project` is only for Tiled's worlds")
        return LevelSet(path, list_levels(document, path))


class _NoSuchLevel(LevelError, KeyError):
    """A KeyError too, as a mapping's `get` and its users expect."""

    __str__ = LevelError.__str__


class LevelSet(Mapping[str, Level]):
    """What `load_levels` returns: levels by their names, or by LDtk's iids."""

    def __init__(self, path: Path, listings: Sequence[Listing]) -> None:
        self._path, self.listings = path, listings
        self.names = Names("level", [listing.path for listing in listings])
        self._by_iid = {listing.iid: index for index, listing in enumerate(listings) if listing.iid}
        self._built: dict[int, Level] = {}
        self._images = Images()

    def __repr__(self) -> str:
        return f"<Levels of {str(self._path)!r}: {self.names.unique}>"

    def __len__(self) -> int:
        return len(self.listings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.names.unique)

    def __contains__(self, name: object) -> bool:
        return name in self._by_iid or len(self.names.matches(name)) == 1

    def __getitem__(self, name: str) -> Level:
        try:
            index = self.index(name)
        except LevelError as error:
            raise _NoSuchLevel(f"{self._path}: {error}") from None
        if index not in self._built:
            listing = self.listings[index]
            with inside(self._path):
                data = replace(listing.read(), size=listing.size)
            place = listing.topleft, partial(self._neighbors, listing), self._images
            self._built[index] = Level(self._path, self.names.unique[index], data, *place)
        return self._built[index]

    def index(self, name: str) -> int:
        return self._by_iid[name] if name in self._by_iid else self.names.index(name)

    def _neighbors(self, listing: Listing) -> list[str]:
        named = zip(self.names.unique, self.listings, strict=True)
        return [name for name, other in named if other is not listing and _touch(listing, other)]


def _touch(a: Listing, b: Listing) -> bool:
    """Whether two levels share at least a corner."""
    return (a.world, a.depth) == (b.world, b.depth) and all(
        a.topleft[i] <= b.topleft[i] + b.size[i] and b.topleft[i] <= a.topleft[i] + a.size[i]
        for i in (0, 1)
    )
