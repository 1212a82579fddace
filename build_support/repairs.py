"""Mends two faults in the C that mypyc writes. Each crashes the interpreter.

`del x.name` calls a property's setter with NULL. mypyc checks for that on plain attributes but not
on properties. A `__delattr__` could refuse it too, but needs a `__setattr__`, which would slow
every assignment.

Deep in a chain of deallocations, Python's "trashcan" puts an object aside by writing to its garbage
collector's header. mypyc also uses it for `acyclic` classes, which have no such header. They need
no trashcan either, as limits.py keeps their own chains short.
"""

from __future__ import annotations

import re
from pathlib import Path

_SETTER = re.compile(
    r"^\w+_set_\w+\(\w+ \*self, PyObject \*value, void \*closure\)\n\{\n"
    r"(?!    if \(value == NULL\))",
    re.MULTILINE,
)
_CHECK = """\
    if (value == NULL) {
        PyErr_Format(PyExc_AttributeError,
            "a property of a '%s' object cannot be deleted", Py_TYPE(self)->tp_name);
        return -1;
    }
"""
# A class with that header begins its deallocator by untracking the object.
_ACYCLIC_DEALLOCATOR = re.compile(
    r"^\w+_dealloc\(\w+ \*self\)\n\{\n(?:(?!.*PyObject_GC_UnTrack) .*\n)*\}", re.MULTILINE
)
_TRASHCAN = re.compile(r"^ +CPy_TRASHCAN_(?:BEGIN|END)\(.*\n", re.MULTILINE)


def repair(folder: str) -> None:
    """Mend the C files under a folder. Doing it again changes nothing."""
    for path in Path(folder).rglob("__native*.c"):
        code = path.read_text("utf-8")
        mended = _SETTER.sub(lambda match: match[0] + _CHECK, code)
        mended = _ACYCLIC_DEALLOCATOR.sub(lambda match: _TRASHCAN.sub("", match[0]), mended)
        if mended != code:
            path.write_text(mended, "utf-8")
