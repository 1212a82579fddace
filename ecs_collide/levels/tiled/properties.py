"""Tiled's custom properties as plain Python values, and the defaults of a project's classes."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from .. import reading
from ..model import Properties
from ..reading import FilePath, LevelError, Record, beside, copy_value, inside

# Classes may have members of other classes, so a few of them can describe astronomically many.
MAX_CLASS_VALUES = 10_000


class Project(NamedTuple):
    """The classes of a `.tiled-project`, by their name and by what they may be used as."""

    path: Path
    classes: dict[tuple[str, str], Record]


def read_project(path: FilePath | None) -> Project:
    if path is None:
        return Project(Path(), {})
    with inside(f"project {path}", TypeError):
        project = reading.parse_json(reading.read_bytes(Path(path)))
        if "propertyTypes" not in project and "folders" not in project:
            raise LevelError("it has no 'propertyTypes', so it is not a .tiled-project")
        classes = {
            (entry.text("name"), str(use)): entry
            for entry in project.records("propertyTypes")
            if entry.keyword("type") == "class"
            for use in entry.array("useAs") or ["property", "map", "layer", "object", "tile"]
        }
    return Project(Path(path).absolute(), classes)


class PropertyReader:
    """Reads properties for one map. `path` is always that of the file in which they stand."""

    def __init__(self, map_path: Path, project: Project) -> None:
        self._folder = map_path.absolute().parent
        self._project = project
        self._defaults: dict[tuple[str, str], Properties] = {}
        self._unfinished: set[tuple[str, str]] = set()

    def own(self, owner: Record, path: Path) -> Properties:
        if isinstance(found := owner.value("properties", []), dict):
            # JSON before Tiled 1.2 maps names straight to values, and keeps their types apart.
            types = owner.record("propertytypes").fields
            return {
                name: self._file(value, path) if types.get(name) == "file" else copy_value(value, 1)
                for name, value in found.items()
            }
        entries = owner.records("properties")
        return {entry.text("name"): self._value(entry, path, 1) for entry in entries}

    def with_class(self, owner: Record, use: str, path: Path) -> Properties:
        """Return a map's or a layer's properties, over the defaults of its class."""
        return self.defaults(owner.text("class", ""), use) | self.own(owner, path)

    def defaults(self, name: str, use: str, depth: int = 1) -> Properties:
        """Return the members of a class, if the project has it for that use."""
        key, path = (name, use), self._project.path
        if key not in self._project.classes:
            return {}
        if key not in self._defaults:
            with inside(f"class {name!r} of {path.name}"):
                if key in self._unfinished:
                    raise LevelError("it contains itself")
                self._unfinished.add(key)
                members = self._project.classes[key].records("members")
                values = {each.text("name"): self._value(each, path, depth) for each in members}
                if _count(values) > MAX_CLASS_VALUES:
                    raise LevelError(f"it passes the limit of {MAX_CLASS_VALUES:,} values")
                self._unfinished.remove(key)
            self._defaults[key] = values
        return self._defaults[key]

    def _value(self, entry: Record, path: Path, depth: int, inherited: object = None) -> Any:
        reading.check_nesting(depth, "properties")
        kind = entry.keyword("type")
        value = entry.fields.get("value")
        if kind == "list":
            return [self._value(item, path, depth + 1) for item in entry.records("value")]
        if kind == "class":
            return self._class_value(entry, path, depth + 1, inherited)
        name = f"property {entry.text('name', kind)!r}"
        if kind == "bool":
            return reading.to_boolean(value or False, name)
        if kind in ("int", "object"):
            return reading.to_integer(value or 0, name)
        if kind == "float":
            return reading.to_number(value or 0, name)
        return self._file(value, path) if kind == "file" else copy_value(value, depth)

    def _class_value(self, entry: Record, path: Path, depth: int, inherited: object) -> Properties:
        """`inherited` is the default that an outer class gives this, which beats its own type's."""
        name = entry.text("propertytype", entry.text("propertyType", ""))
        base = inherited if isinstance(inherited, dict) else self.defaults(name, "property", depth)
        if "value" not in entry:
            members = {member.text("name"): member for member in entry.records("properties")}
        else:
            # JSON gives members no types. The project has them, if there is one.
            declared = self._project.classes.get((name, "property"), entry).records("members")
            types = {member.text("name"): member.fields for member in declared}
            values = entry.record("value").fields
            members = {key: _typed(value, types.get(key)) for key, value in values.items()}
        return base | {
            key: self._value(member, path, depth, base.get(key)) for key, member in members.items()
        }

    def _file(self, value: object, path: Path) -> Any:
        """Make a file's name relative to the map, whichever file names it."""
        if not isinstance(value, str) or not value or path.absolute().parent == self._folder:
            return copy_value(value)
        if PureWindowsPath(value).anchor or "://" in value:
            return value
        with inside(f"the file {value!r}", ValueError):
            return Path(os.path.relpath(beside(path, value), self._folder)).as_posix()


def _typed(value: object, declared: dict[str, Any] | None) -> Record:
    """Give a member of a class the layout of a property."""
    kind = "class" if isinstance(value, dict) else ""
    if isinstance(value, list) and all(isinstance(item, dict) and "type" in item for item in value):
        kind = "list"
    return Record({"type": kind, **(declared or {}), "value": value}, "a member")


def _count(value: object) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + sum(map(_count, items))
