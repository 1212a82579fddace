"""Compiles the core with mypyc where that is possible, and otherwise installs the same source."""

import os
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

# All else is compiled. These are cold, and keep their docstrings and signatures by staying plain.
UNCOMPILED = [
    "**/__init__.py",
    "build_info.py",
    "debug.py",
    "pairwise.py",
    "processor.py",
    "components/compound.py",
    "components/mask_io.py",
    "components/nesting.py",
    "components/pixelmask.py",
    "components/polygon.py",
    "components/tile_geometry.py",
    "components/tile_values.py",
    "components/tilemap.py",
    "levels/**/*.py",
    "queries/explain.py",
    "queries/tile_cells.py",
]


def compiled_sources():
    package = Path("ecs_collide")
    plain = {path for glob in UNCOMPILED for path in package.glob(glob)}
    return sorted(path.as_posix() for path in package.rglob("*.py") if path not in plain)


def fall_back(reason):
    print(f"ecs_collide: installing uncompiled, as {reason}", file=sys.stderr)


def extensions():
    # An editable install would leave binaries beside the source, where they outlive its edits.
    if os.environ.get("ECS_COLLIDE_PURE") == "1" or "editable_wheel" in sys.argv:
        return []
    if not {"bdist_wheel", "build", "build_ext", "install"}.intersection(sys.argv):
        return []
    sources = compiled_sources()
    try:
        from mypyc.build import mypycify

        return mypycify(["--follow-imports=silent", *sources], group_name="ecs_collide._core")
    except (Exception, SystemExit) as error:
        fall_back(f"mypyc failed: {error!r}")
        return []


def delete_built(folder, *patterns):
    for pattern in patterns:
        for path in Path(folder, "ecs_collide").rglob(pattern):
            path.unlink()


class BuildSource(build_py):
    def run(self):
        # A binary from an earlier build would win the import over this source.
        if not self.editable_mode:
            delete_built(self.build_lib, "*.so", "*.pyd", "*.py")
        super().run()


class BuildAllOrNothing(build_ext):
    """Half of the modules compiled would not even import."""

    def run(self):
        try:
            super().run()
        except Exception as error:
            fall_back(f"the C compiler failed: {error}")
            delete_built(self.build_lib, "*.so", "*.pyd")
            self.extensions = []

    def build_extension(self, extension):
        if self.compiler.compiler_type != "msvc":
            # Fused multiply-adds would round differently from uncompiled Python.
            flags = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
            extension.extra_compile_args = [*flags, "-ffp-contract=off", "-fno-math-errno"]
        super().build_extension(extension)


setup(ext_modules=extensions(), cmdclass={"build_py": BuildSource, "build_ext": BuildAllOrNothing})
