"""Groups mypyc's C files into a few translation units, by how hot their code is.

mypyc writes a file for each module, and a loader for each. Compiled one by one, most of the time
would go to reading Python's headers. A unit only includes those files: it changes none.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from setuptools import Extension

from . import modules

# Compiled frames are left out of tracebacks, as those of any C extension are. Error paths then
# merge, which leaves much less code, and lets the compiler inline small functions. The common case
# of `i64(float)` is made inline too.
_PRELUDE = """\
#include <Python.h>
#ifdef __GNUC__
__attribute__((cold)) PyAPI_FUNC(void) PyErr_SetNone(PyObject *);
#endif
#include "__native_internal__core.h"
#define CPy_AddTraceback(...) ((void)0)
static inline CPyTagged tagged_from_float(double value) {
    if (likely(fabs(value) < CPY_TAGGED_MAX / 2)) return (CPyTagged)(Py_ssize_t)value << 1;
    return CPyTagged_FromFloat(value);
}
#define CPyTagged_FromFloat tagged_from_float
#ifdef __GNUC__
#define INLINE inline __attribute__((always_inline))
#else
#define INLINE
#endif
#if defined(__clang__)
#define COLD __attribute__((optnone))
#elif defined(__GNUC__)
#define COLD __attribute__((optimize("O0")))
#else
#define COLD
#endif
"""
# The parts of mypyc's runtime that inner loops call.
_HOT_RUNTIME = ["float_ops.c", "int_ops.c", "list_ops.c"]
_MOST_LOADERS = 48
_HEAD = r"^(?:static )?(?:PyObject \*|int|char)\s*(?:{})\(.*\)(?=\s*\{{)"
_AT_IMPORT = [r"CPyInit_\w+", r"CPyInitOnly_\w+", r"CPyExec_\w+", r"\w+_top_level__"]
# The wrappers of functions, and the getters and setters of attributes.
_FOR_PYTHON = [
    r"CPyPy_\w+",
    r"\w+(?=\(\w+ \*self, void \*closure)",
    r"\w+(?=\(\w+ \*self, PyObject \*value, void \*closure)",
]
_NAMES = "|".join(modules.INLINED).replace(".", "___")
_INLINED = re.compile(rf"^\w[\w *]*\bCPyDef_(?:\w+___)?(?:{_NAMES})\(.*\)(?= \{{)", re.MULTILINE)
# What all modules share. It runs once, at import.
_SHARED = "__native__core.c"


class Unit(NamedTuple):
    source: str
    # The C compiler's -O level.
    level: int


def check_patterns(sources: list[str]) -> None:
    """Raises if a name here matches nothing that mypyc wrote. The build would only be slower."""
    files = {path.name: path for path in map(Path, sources)}
    hot = _c_names(modules.HOT) - _c_names(modules.UNCOMPILED)
    missing = sorted({*hot, *_HOT_RUNTIME, _SHARED}.difference(files))
    generated = [path for name, path in files.items() if name.startswith("__native")]
    for name in _AT_IMPORT + _FOR_PYTHON:
        if not any(_heads([name], path) for path in generated):
            missing.append(name)
    if not any(_INLINED.search(path.read_text("utf-8")) for path in generated):
        missing.append("INLINED")
    if missing:
        raise RuntimeError(f"mypyc wrote nothing that matches {missing}: update {__name__}")


def core_units(core: Extension, folder: Path) -> list[Unit]:
    """The hot modules are one unit, so that they can inline one another."""
    hot, cold, public = (_c_names(each) for each in (modules.HOT, modules.COLD, modules.PUBLIC))
    files = [Path(source) for source in core.sources]
    by_level: dict[int, list[Path]] = {0: [], 1: [], 2: []}
    for path in files:
        is_hot = path.name in hot or path.name in _HOT_RUNTIME
        is_cold = path.name in cold or path.name == _SHARED
        by_level[0 if is_cold else 2 if is_hot else 1].append(path)

    def unit(level: int) -> Unit:
        generated = [path for path in by_level[level] if path.name.startswith("__native")]
        lines = [_include(path) for path in by_level[level] if path not in generated] + [_PRELUDE]
        for path in generated if level > 0 else []:
            names = _AT_IMPORT if path.name in public else _AT_IMPORT + _FOR_PYTHON
            lines += [f"COLD {head};" for head in _heads(names, path)]
            if level == 2:
                lines += [f"INLINE {head};" for head in _INLINED.findall(path.read_text("utf-8"))]
        return Unit(_write(folder / f"level_{level}.c", lines, generated), level)

    return [unit(2), unit(1), unit(0)]


def loader_groups(loaders: list[Extension]) -> list[list[Extension]]:
    """Few binaries, but small ones. A loader's function is named for its file, so those differ."""
    groups: list[dict[str, Extension]] = []
    for loader in loaders:
        name = loader.name.rpartition(".")[2]
        roomy = [group for group in groups if name not in group and len(group) < _MOST_LOADERS]
        if not roomy:
            groups.append({})
        (roomy or groups[-1:])[0][name] = loader
    return [list(group.values()) for group in groups]


def loader_unit(loaders: list[Extension], folder: Path) -> str:
    """One source for a group of loaders. Its binary is then copied under each name."""
    lines = []
    for number, loader in enumerate(loaders):
        # Each also defines this name, for Microsoft's linker.
        lines += ["#undef PyInit___init__", f"#define PyInit___init__ PyInit___init__{number}"]
        lines.append(_include(Path(loader.sources[0])))
    return _write(folder / f"load_{loaders[0].name}.c", lines, [])


def _heads(names: list[str], path: Path) -> list[str]:
    """The first lines of a C file's functions whose names match."""
    return re.findall(_HEAD.format("|".join(names)), path.read_text("utf-8"), re.MULTILINE)


def _c_names(patterns: list[str]) -> set[str]:
    sources = modules.matching(patterns)
    return {f"__native_{'___'.join(path.with_suffix('').parts)}.c" for path in sources}


def _include(path: Path) -> str:
    return f'#include "{path.resolve().as_posix()}"'


def _write(path: Path, lines: list[str], included: list[Path]) -> str:
    path.write_text("\n".join([*lines, *map(_include, included), ""]), "utf-8")
    return str(path)
