"""setuptools' build commands, changed so that the core is either all compiled or all plain."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

from . import compilers, zig

OPT_LEVEL = os.environ.get("ECS_COLLIDE_OPT_LEVEL", "3")
KEEP_SYMBOLS = os.environ.get("ECS_COLLIDE_SYMBOLS") == "1"
DEBUG_LEVEL = "1" if KEEP_SYMBOLS else "0"
_STRIP = "-Wl,-x,-S" if sys.platform == "darwin" else "-s"


def fall_back(reason: str) -> None:
    print(f"ecs_collide: installing uncompiled, as {reason}", file=sys.stderr)


def _delete_built(folder: str, *patterns: str) -> None:
    for pattern in patterns:
        for path in Path(folder, "ecs_collide").rglob(pattern):
            path.unlink()


class BuildSource(build_py):
    def run(self) -> None:
        # A binary from an earlier build would win the import over this source.
        if not self.editable_mode:
            _delete_built(self.build_lib, "*.so", "*.pyd", "*.py")
        super().run()


class BuildAllOrNothing(build_ext):
    """Half of the modules compiled would not even import."""

    def run(self) -> None:
        self.chosen = compilers.choose()
        try:
            if self.chosen is None:
                raise RuntimeError("there is none that works, or Python's headers are missing")
            super().run()
            if isinstance(self.chosen, zig.Target) and self.chosen.is_native():
                self._import_what_was_built()
        except Exception as error:
            fall_back(f"the C compiler failed: {error}")
            _delete_built(self.build_lib, "*.so", "*.pyd")
            self.extensions = []

    def build_extensions(self) -> None:
        # The core is one C file. Each module's small loader is built while that compiles.
        if self.chosen != "system" or self.compiler.compiler_type != "msvc":
            self.parallel = self.parallel or True
        super().build_extensions()

    def build_extension(self, extension: Extension) -> None:
        flags = [f"-O{OPT_LEVEL}", f"-g{DEBUG_LEVEL}", *compilers.FLOAT_FLAGS]
        if isinstance(self.chosen, zig.Target):
            output = Path(self.get_ext_fullpath(extension.name))
            flags += [] if KEEP_SYMBOLS else ["-s"]
            zig.build(extension, self.chosen, flags, output, Path(self.build_temp))
            return
        # Microsoft's compiler neither fuses multiply-adds nor leaves symbols in a binary.
        if self.compiler.compiler_type != "msvc":
            is_slow = extension.name.endswith("__mypyc") and OPT_LEVEL != "0"
            if is_slow and compilers.system_compiler_works(*compilers.PARALLEL_FLAGS):
                flags += compilers.PARALLEL_FLAGS
            from_mypyc = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
            extension.extra_compile_args = [*from_mypyc, *flags]
            # With -flto it is the linker that generates the code, so it needs the flags too.
            extension.extra_link_args = [*flags, *([] if KEEP_SYMBOLS else [_STRIP])]
        super().build_extension(extension)

    def _import_what_was_built(self) -> None:
        """zig is not the compiler that built this Python, so its work is tried before use."""
        command = [sys.executable, "-B", "-c", "import ecs_collide"]
        subprocess.run(command, cwd=self.build_lib, check=True)
