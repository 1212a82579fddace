"""Tiled's `.world` files, which place maps by a list or by patterns in their names."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..model import LevelData, Listing, Point
from ..reading import FilePath, LevelError, Record, beside, inside, quote, to_integer
from .maps import MapFile
from .properties import Project, read_project

# Matching can take exponential time, and cannot be interrupted, unless a pattern is this simple.
MAX_PATTERN_CHOICES = 8

_ESCAPE_OR_SET = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")
_CHOICE = re.compile(r"(?<!\()[*+?{|]")
_REPEATED_GROUP = re.compile(r"\)[*+{]")


def list_maps(world: Record, path: Path, project_path: FilePath | None) -> list[Listing]:
    """List a world's maps, without opening any."""
    project, path = read_project(project_path), path.absolute()

    def listing(name: str, topleft: Point, size: Point) -> Listing:
        file, names = beside(path, name), tuple(name.split("/"))
        return Listing(names, topleft, partial(_size, size, file), partial(_read, file, project))

    listings = []
    for entry in world.records("maps"):
        name = entry.text("fileName").replace("\\", "/").removeprefix("./")
        size = entry.point("width", "height", 0)
        listings.append(listing(name, entry.point("x", "y", 0), size))
    for pattern in world.records("patterns"):
        with inside(f"pattern {quote(pattern.text('regexp'))}", re.error, OSError, OverflowError):
            known = {each.path for each in listings}
            listings += [listing(*new) for new in _matched(pattern, path) if new[:1] not in known]
    return listings


def _matched(pattern: Record, path: Path) -> Iterator[tuple[str, Point, Point]]:
    """Yield the files beside the world whose names match. Their two numbers give their places."""
    expression = _compiled(pattern.text("regexp"))
    step_x, step_y = pattern.point("multiplierX", "multiplierY", 1)
    left, top = pattern.point("offsetX", "offsetY", 0)
    size = pattern.number("mapWidth", abs(step_x)), pattern.number("mapHeight", abs(step_y))
    for file in sorted(path.parent.iterdir()):
        if (match := expression.search(file.name)) and file.is_file():
            x, y = (to_integer(text, f"each group in {file.name}") for text in match.groups())
            yield file.name, (left + x * step_x, top + y * step_y), size


def _compiled(text: str) -> re.Pattern[str]:
    if len(text) > 1000:
        raise LevelError("it is past the limit of 1,000 characters")
    operators = _ESCAPE_OR_SET.sub("x", text)
    if _REPEATED_GROUP.search(operators) or len(_CHOICE.findall(operators)) > MAX_PATTERN_CHOICES:
        raise LevelError(
            f"it repeats a group, or passes the limit of {MAX_PATTERN_CHOICES} repeats and choices"
        )
    # Python spells a named group in another way.
    with inside("it is nested too deeply", RecursionError):
        expression = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", text))
    if expression.groups != 2:
        raise LevelError(f"it must capture two numbers, but has {expression.groups} groups")
    return expression


def _size(stated: Point, path: Path) -> Point:
    """Old worlds leave a map's size at zero."""
    with inside(f"map {path}"):
        return stated if min(stated) > 0 else MapFile(path).size


def _read(path: Path, project: Project) -> LevelData:
    with inside(f"map {path}"):
        return MapFile(path).read(project)
