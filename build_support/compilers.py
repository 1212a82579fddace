"""Which C compiler builds the core: the machine's own, else zig, else none."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Literal

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

from . import zig

# Fused multiply-adds would round differently from uncompiled Python.
FLOAT_FLAGS = ["-ffp-contract=off", "-fno-math-errno"]
# With these gcc spreads one C file over all cores, and its code runs as fast. clang refuses them.
PARALLEL_FLAGS = ["-flto=auto", "-flto-partition=balanced"]

_PROBE = """
#include <Python.h>
PyMODINIT_FUNC PyInit_probe(void) { return PyErr_NoMemory(); }
"""


def choose() -> zig.Target | Literal["system"] | None:
    if os.environ.get("ECS_COLLIDE_PURE") == "1":
        return None
    if windows_python := os.environ.get("ECS_COLLIDE_WINDOWS_PYTHON"):
        return zig.windows_target("x86_64", Path(windows_python))
    return "system" if system_compiler_works() else zig.native_target()


def system_compiler_works(*flags: str) -> bool:
    """Builds a tiny extension, as a compiler that is found may still lack a linker or headers."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text(_PROBE)
        probe = Extension("probe", [str(source)])
        probe.extra_compile_args = probe.extra_link_args = list(flags)
        command = build_ext(Distribution({"ext_modules": [probe]}))
        command.build_lib = command.build_temp = folder
        try:
            command.ensure_finalized()
            command.run()
        except Exception:
            return False
    return True
