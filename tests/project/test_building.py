"""Which compiler the build chooses. The scripts in tools/ go on to compile with each."""

import importlib
import operator
import os
import runpy
import subprocess
import sys
import sysconfig

import pytest
from conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these set CC, and expect glibc")

ASK = """
from build_support import backend
backend.build_meta.get_requires_for_build_wheel = lambda settings: []
print(*backend.get_requires_for_build_wheel())
"""


def asks_for_zig(prelude="", **variables):
    command = [sys.executable, "-c", prelude + ASK]
    environment = os.environ | variables
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return "ziglang==" in done.stdout


@pytest.fixture(autouse=True)
def needs_headers():
    if not os.path.isfile(os.path.join(sysconfig.get_path("include"), "Python.h")):
        pytest.skip("this Python has no headers")


def test_a_compiler_that_works_needs_no_zig():
    assert not asks_for_zig(CC="true", LDSHARED="true")


@pytest.mark.parametrize(
    "tools",
    [{"CC": "no-such-compiler"}, {"CC": "false"}, {"CC": "true", "LDSHARED": "false"}],
    ids=["no compiler", "a broken one", "no linker"],
)
def test_otherwise_zig_is_asked_for(tools):
    assert asks_for_zig(**tools)


def test_not_when_plain_python_is_wanted():
    assert not asks_for_zig(CC="false", ECS_COLLIDE_PURE="1")


@pytest.mark.parametrize(
    "prelude",
    [
        "import platform; platform.machine = lambda: 'sparc64'",
        "import setuptools, sysconfig; sysconfig.get_path = lambda name: 'nowhere'",
    ],
    ids=["a processor with no wheel", "no headers"],
)
def test_nor_where_it_could_not_help(prelude):
    assert not asks_for_zig(prelude, CC="false")


def test_every_function_that_is_listed_for_inlining_exists():
    for module, names in runpy.run_path(ROOT / "build_support" / "hints.py")["INLINED"].items():
        for name in names.split():
            imported = importlib.import_module("ecs_collide." + module.replace("/", "."))
            assert callable(operator.attrgetter(name)(imported))
