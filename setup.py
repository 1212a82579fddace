"""Compiles the core with mypyc where that is possible, and otherwise installs the same source."""

import gc
import os
import sys

from setuptools import Extension, setup

from build_support import modules
from build_support.commands import C_FOLDER, BuildAllOrNothing, BuildSource, fall_back
from build_support.repairs import repair
from build_support.units import check_patterns


def extensions() -> list[Extension]:
    # An editable install would leave binaries beside the source, where they outlive its edits.
    if os.environ.get("ECS_COLLIDE_PURE") == "1" or "editable_wheel" in sys.argv:
        return []
    if not {"bdist_wheel", "build", "build_ext", "install"}.intersection(sys.argv):
        return []
    # mypy's objects live to the end, and to search them for garbage takes a tenth of an install.
    gc.disable()
    try:
        from mypyc.build import mypycify

        generated = mypycify(
            ["--follow-imports=silent", "--cache-dir", os.devnull, *modules.compiled()],
            group_name="ecs_collide._core",
            multi_file=True,
            target_dir=str(C_FOLDER),
        )
    except (Exception, SystemExit) as error:
        fall_back(f"mypyc failed: {error!r}")
        return []
    gc.freeze()
    repair(generated[0].sources)
    check_patterns(generated[0].sources)
    return generated


setup(ext_modules=extensions(), cmdclass={"build_py": BuildSource, "build_ext": BuildAllOrNothing})
