"""Mends the C that mypyc writes for properties.

`del x.name` calls a property's setter with NULL. mypyc checks for that on plain attributes but not
on properties, where it crashes the interpreter. A `__delattr__` could refuse it too, but needs a
`__setattr__`, which would slow every assignment.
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


def refuse_deletion(folder: str) -> None:
    """Add the check to every setter that lacks it, in the C files under a folder."""
    for path in Path(folder).rglob("__native*.c"):
        code, count = _SETTER.subn(lambda match: match[0] + _CHECK, path.read_text("utf-8"))
        if count:
            path.write_text(code, "utf-8")
