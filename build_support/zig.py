"""Compiling extensions with `zig cc`: clang, a linker and C libraries, all in one wheel."""

from __future__ import annotations

import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

from setuptools import Extension

REQUIREMENT = "ziglang==0.16.0"

_PROCESSORS = {"amd64": "x86_64", "x86_64": "x86_64", "arm64": "aarch64", "aarch64": "aarch64"}
_FLAGS = [
    "-shared",
    # zig would tune for this very processor, and a frozen game must run on its players' too.
    "-mcpu=baseline",
    # As Python builds extensions. mypyc's code counts on integers that wrap.
    "-DNDEBUG",
    "-fwrapv",
    "-fvisibility=hidden",
    # zig turns this on at -O0.
    "-fno-sanitize=undefined",
    "-w",
]


class Target(NamedTuple):
    """A platform by zig's name for it, and the arguments that build for its Python."""

    triple: str
    arguments: list[str]

    def is_native(self) -> bool:
        return ("windows" in self.triple) == (sys.platform == "win32")


def windows_target(processor: str, python_folder: Path) -> Target:
    """The same on Windows and from Linux. That Python must be of this one's version."""
    library = python_folder / "libs" / f"python3{sys.version_info.minor}.lib"
    # Older versions of pyconfig.h define MS_WIN64 only for Microsoft's compiler.
    arguments = ["-DMS_WIN64", f"-I{python_folder / 'include'}", str(library)]
    return Target(f"{processor}-windows-gnu", arguments)


def native_target() -> Target | None:
    """None where zig has no wheel, or Python has no headers: to ask for it would do no good."""
    include = Path(sysconfig.get_path("include"))
    is_usual_python = (
        sys.implementation.name == "cpython"
        and sys.maxsize > 2**32
        and not sysconfig.get_config_var("Py_GIL_DISABLED")
    )
    # On Windows, platform.machine() names the processor even when Python is emulated.
    machine = sysconfig.get_platform().removeprefix("win-") if sys.platform == "win32" else ""
    processor = _PROCESSORS.get(machine or platform.machine())
    if not (is_usual_python and processor and (include / "Python.h").is_file()):
        return None
    if sys.platform == "win32":
        return windows_target(processor, Path(sys.base_prefix))
    if sys.platform == "darwin" and int(platform.mac_ver()[0].split(".")[0]) >= 12:
        return Target(f"{processor}-macos", [f"-I{include}", "-undefined", "dynamic_lookup"])
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        # Debian's pyconfig.h includes another, from beside its own folder.
        arguments = [f"-I{include}", "-idirafter", str(include.parent)]
        return Target(f"{processor}-linux-gnu.2.17", arguments)
    return None


def build(
    extension: Extension, target: Target, flags: list[str], output: Path, scratch: Path
) -> None:
    # Linked in a folder of its own, as on Windows an import library appears beside it.
    linked = scratch / extension.name / output.name
    linked.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "ziglang", "cc", "-target", target.triple, *_FLAGS, *flags]
    command += [f"-I{folder}" for folder in extension.include_dirs]
    command += [*extension.sources, *target.arguments, "-o", str(linked)]
    # Otherwise zig leaves its caches in the user's home.
    cache = str(scratch.resolve() / "zig")
    caches = {"ZIG_GLOBAL_CACHE_DIR": cache, "ZIG_LOCAL_CACHE_DIR": cache}
    subprocess.run(command, env=caches | dict(os.environ), check=True)
    output.parent.mkdir(parents=True, exist_ok=True)
    linked.replace(output)
