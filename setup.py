"""Compiles the core with mypyc where that is possible, and otherwise installs the same source."""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup

from build_support.commands import DEBUG_LEVEL, OPT_LEVEL, BuildAllOrNothing, BuildSource, fall_back
from build_support.hints import add_hints
from build_support.repairs import repair

C_FOLDER = "build"

# All else is compiled. These are cold, and keep their docstrings and signatures by staying plain.
UNCOMPILED = [
    "**/__init__.py",
    "build_info.py",
    "debug.py",
    "motion_processor.py",
    "pairwise.py",
    "processor.py",
    "selection.py",
    "components/compound.py",
    "components/loans.py",
    "components/mask_io.py",
    "components/nesting.py",
    "components/outline.py",
    "components/pixelmask.py",
    "components/polygon.py",
    "components/tile_geometry.py",
    "components/tile_values.py",
    "components/tilemap.py",
    "esper_link/noting_set.py",
    "levels/**/*.py",
    "queries/explain.py",
    "queries/tile_cells.py",
    "snapshots/snapshot.py",
    "snapshots/storage.py",
    "startup/*.py",
]


def compiled_sources() -> list[str]:
    package = Path("ecs_collide")
    plain = {path for glob in UNCOMPILED for path in package.glob(glob)}
    return sorted(path.as_posix() for path in package.rglob("*.py") if path not in plain)


def extensions() -> list[Extension]:
    # An editable install would leave binaries beside the source, where they outlive its edits.
    if os.environ.get("ECS_COLLIDE_PURE") == "1" or "editable_wheel" in sys.argv:
        return []
    if not {"bdist_wheel", "build", "build_ext", "install"}.intersection(sys.argv):
        return []
    try:
        from mypyc.build import mypycify

        modules = mypycify(
            ["--follow-imports=silent", *compiled_sources()],
            group_name="ecs_collide._core",
            opt_level=OPT_LEVEL,
            debug_level=DEBUG_LEVEL,
            target_dir=C_FOLDER,
        )
        repair(C_FOLDER)
        add_hints(C_FOLDER)
        return modules
    except (Exception, SystemExit) as error:
        fall_back(f"mypyc failed: {error!r}")
        return []


setup(ext_modules=extensions(), cmdclass={"build_py": BuildSource, "build_ext": BuildAllOrNothing})
