"""The package under test is this checkout's, built the way that was intended."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import ecs_collide

PACKAGE = Path(ecs_collide.__file__).resolve().parent
SOURCE = ROOT.resolve() / "ecs_collide"
EXPECTED_BUILD = os.environ.get("ECS_COLLIDE_EXPECT")

COUNT_WARNINGS = """
import warnings

with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    import ecs_collide

    counts = []
    for _ in range(3):
        counts.append(sum("uncompiled" in str(warning.message) for warning in caught))
        ecs_collide.CollisionProcessor()
print(ecs_collide.COMPILED, *counts)
"""


def sources_in(package):
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*.py")}


def test_the_imported_package_is_not_stale():
    imported, current = sources_in(PACKAGE), sources_in(SOURCE)
    differing = [
        str(name) for name in imported | current if imported.get(name) != current.get(name)
    ]
    assert differing == [], f"{PACKAGE} is not this checkout's code: install it again"


def test_no_compiled_module_hides_the_source():
    compiled = [path for path in SOURCE.rglob("*") if path.suffix in (".so", ".pyd")]
    assert compiled == [], "these would be imported instead of the source: delete them"


@pytest.mark.skipif(not EXPECTED_BUILD, reason="ECS_COLLIDE_EXPECT is not set")
def test_the_build_is_the_expected_one():
    build = "compiled" if ecs_collide.COMPILED else "uncompiled"
    assert build == EXPECTED_BUILD


@pytest.mark.parametrize(
    ("package", "compiled"),
    [(PACKAGE, ecs_collide.COMPILED), (SOURCE, False)],
    ids=["imported", "source"],
)
def test_only_the_first_uncompiled_processor_warns(package, compiled, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    command = [sys.executable, "-c", COUNT_WARNINGS]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1] == ("True 0 0 0" if compiled else "False 0 1 1")
