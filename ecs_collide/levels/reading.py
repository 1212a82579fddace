"""Reading a level's files: bytes, checked fields, and an error that says where a fault lies."""

import json
import math
import os
import reprlib
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ..limits import MAX_CELLS, MAX_NESTING

# Shows a value from a file, which may be of any length, in a message.
quote = reprlib.repr
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}
# Editors write whole numbers of 32 bits, and up to here a float holds them exactly.
_LARGEST_INTEGER = 2**53
MAX_FILE_BYTES = 2**30
_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
FilePath = str | os.PathLike[str]


class LevelError(ValueError):
    """A level cannot be used. The message names the file and the cause."""


@contextmanager
def inside(place: object, *also: type[Exception]) -> Iterator[None]:
    """Start the message of a LevelError with `place`, and treat the errors in `also` as one."""
    try:
        yield
    except LevelError as error:
        raise LevelError(f"{place}: {error}") from error.__cause__
    except MemoryError:
        raise LevelError(f"{place}: it is past the limit of the memory that is free") from None
    except also as error:
        raise LevelError(f"{place}: {error}") from error


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names)) or "none"


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise LevelError(f"{count:,} cells are past the limit of {MAX_CELLS:,} in one file")


def check_nesting(depth: int, what: str) -> None:
    if depth > MAX_NESTING:
        raise LevelError(f"{what} are nested past the limit of {MAX_NESTING} levels")


def to_number(value: object, name: str) -> float:
    """Return a finite number, which XML gives as text."""
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        try:
            if math.isfinite(number := float(value)):
                return number
        except (ValueError, OverflowError):
            pass
    raise LevelError(f"{name} must be a finite number, not {quote(value)}")


def to_integer(value: object, name: str) -> int:
    number = to_number(value, name)
    if not number.is_integer() or abs(number) > _LARGEST_INTEGER:
        raise LevelError(f"{name} must be a whole number up to 2**53, not {quote(value)}")
    return int(number)


def to_boolean(value: object, name: str) -> bool:
    if isinstance(value, int | str) and (word := str(value).strip().lower()) in _BOOLEANS:
        return _BOOLEANS[word]
    raise LevelError(f"{name} must be true or false, not {quote(value)}")


def copy_value(value: Any, depth: int = 0) -> Any:
    """Copy a property's value, refusing one too deep for a game to pickle."""
    check_nesting(depth, "properties")
    if isinstance(value, dict):
        return {key: copy_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [copy_value(item, depth + 1) for item in value]
    return value


class Record:
    """A JSON object whose fields are checked as they are read.

    A null field counts as missing. A missing list or object is empty, and any other field that is
    read without a default is required.
    """

    def __init__(self, fields: object, name: str) -> None:
        if not isinstance(fields, dict):
            raise LevelError(f"{name} must be an object with named fields, not {quote(fields)}")
        self.fields: dict[str, Any] = fields

    def __contains__(self, key: str) -> bool:
        return self.fields.get(key) is not None

    def value(self, key: str, default: object = None) -> object:
        found = self.fields.get(key)
        if found is None and default is None:
            raise LevelError(f"'{key}' is missing")
        return default if found is None else found

    def text(self, key: str, default: str | None = None) -> str:
        if not isinstance(found := self.value(key, default), str):
            raise LevelError(f"'{key}' must be text, not {quote(found)}")
        return found

    def keyword(self, key: str, default: str = "") -> str:
        """Return one of the format's own words, in lower case."""
        return self.text(key, default).strip().lower()

    def number(self, key: str, default: float | None = None) -> float:
        return to_number(self.value(key, default), f"'{key}'")

    def point(self, x: str, y: str, default: float | None = None) -> tuple[float, float]:
        return self.number(x, default), self.number(y, default)

    def integer(self, key: str, default: int | None = None) -> int:
        return to_integer(self.value(key, default), f"'{key}'")

    def count(self, key: str, default: int | None = None, *, least: int = 0) -> int:
        if (found := self.integer(key, default)) < least:
            raise LevelError(f"'{key}' must be at least {least}, not {found}")
        return found

    def boolean(self, key: str, default: bool = False) -> bool:
        return to_boolean(self.value(key, default), f"'{key}'")

    def array(self, key: str) -> list[Any]:
        if not isinstance(found := self.value(key, []), list):
            raise LevelError(f"'{key}' must be a list, not {quote(found)}")
        return found

    def numbers(self, key: str, count: int) -> list[float]:
        if len(found := self.array(key)) != count:
            raise LevelError(f"'{key}' must be {count} numbers, not {quote(found)}")
        return [to_number(item, f"'{key}'") for item in found]

    def pair(self, key: str) -> tuple[float, float]:
        first, second = self.numbers(key, 2)
        return first, second

    def record(self, key: str) -> "Record":
        return Record(self.value(key, {}), f"'{key}'")

    def records(self, key: str) -> list["Record"]:
        return [Record(item, f"each of '{key}'") for item in self.array(key)]


def read_bytes(path: Path) -> bytes:
    try:
        path = path if path.exists() else _respelled(path)
        status = path.stat()
        # A level may name a device or a pipe as its tileset, and reading that would never end.
        if not stat.S_ISREG(status.st_mode):
            cause = "it is not a regular file"
        elif status.st_size == 0:
            cause = "it is empty"
        elif status.st_size > MAX_FILE_BYTES:
            cause = f"it is past the limit of {MAX_FILE_BYTES:,} bytes"
        else:
            return path.read_bytes()
    except OSError as error:
        raise LevelError(f"cannot be read: {error.strerror}") from error
    except ValueError as error:
        cause = str(error)
    raise LevelError(f"cannot be read: {cause}")


def _respelled(path: Path) -> Path:
    """Windows and macOS find a file whatever the case of its name, so levels come to rely on it."""
    found = Path()
    for part in path.parts:
        names = [part]
        if found.is_dir() and not (found / part).exists():
            folded = {name: normalize("NFD", name).casefold() for name in os.listdir(found)}
            names = sorted(n for n in folded if folded[n] == normalize("NFD", part).casefold())
        if len(names) > 1:
            raise LevelError(f"{part!r} may be any of {listed(names)}")
        found /= names[0] if names else part
    return found


def beside(path: Path, reference: str) -> Path:
    """Find the file that the one at `path` refers to, even if it was saved on Windows."""
    return path.parent / reference.replace("\\", "/")


def is_xml(content: bytes) -> bool:
    """Tell XML from JSON, in any of the encodings that their parsers read."""
    return content.lstrip(_MARKS_AND_SPACE).startswith(b"<")


def parse_json(content: bytes) -> Record:
    try:
        document = json.loads(content)
    except RecursionError:
        raise LevelError("the JSON is nested too deeply") from None
    except ValueError as error:
        raise LevelError(f"not valid JSON: {error}") from error
    return Record(document, "the file")
