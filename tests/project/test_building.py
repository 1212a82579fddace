"""Which compiler the build chooses. The scripts in tools/ go on to compile with each."""

import os
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path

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


def test_a_macos_build_runs_on_the_oldest_macos_that_it_is_made_on():
    def target_on(version):
        program = (
            "import platform, sys; from build_support import zig\n"
            "zig.native_target(); sys.platform = 'darwin'\n"
            f"platform.mac_ver = lambda: ('{version}', '', '')\n"
            "print(getattr(zig.native_target(), 'triple', None))"
        )
        return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip()

    assert target_on("11.7") == "None"
    assert target_on("12.0").endswith("-macos.12.0")
    assert target_on("15.1").endswith("-macos.12.0")


SETTER = "a_set_x(A *self, PyObject *value, void *closure)\n{\n    return 0;\n}\n"
DEALLOCATOR = "a_dealloc(A *self)\n{\n    CPy_TRASHCAN_BEGIN(self, a_dealloc)\n}\n"


@pytest.mark.parametrize(("code", "missing"), [(SETTER, "trashcan"), (DEALLOCATOR, "setter")])
def test_a_repair_that_no_longer_applies_stops_the_build(tmp_path, code, missing):
    repair = runpy.run_path(ROOT / "build_support" / "repairs.py")["repair"]
    source = tmp_path / "__native_a.c"
    source.write_text(SETTER + DEALLOCATOR)
    repair([str(source)])
    assert "value == NULL" in source.read_text() and "TRASHCAN" not in source.read_text()
    source.write_text(code)
    with pytest.raises(RuntimeError, match=missing):
        repair([str(source)])


# One of each kind of function that is never optimised, as mypyc writes it.
COLD_FUNCTIONS = {
    "CPyInit_": "PyObject *CPyInit_a(void)\n{\n}\n",
    "CPyInitOnly_": "PyObject *CPyInitOnly_a(void)\n{\n}\n",
    "CPyExec_": "static int CPyExec_a__impl(PyObject *module)\n{\n}\n",
    "top_level": "char CPyDef_a_____top_level__(void) {\n}\n",
    "CPyPy_": "PyObject *CPyPy_a___f(PyObject *self, PyObject *args, PyObject *kw) {\n}\n",
    "self, void": "static PyObject *\na_get_x(A *self, void *closure)\n{\n}\n",
    "value, void": "static int\n" + SETTER,
}


@pytest.fixture
def written(tmp_path, monkeypatch):
    """`units`, and files with the names that mypyc gives. The first is that of a hot module."""
    monkeypatch.chdir(ROOT)
    monkeypatch.syspath_prepend(ROOT)
    from build_support import modules, units

    compiled = [path.removesuffix(".py").replace("/", "___") for path in modules.compiled()]
    compiled.sort(key=lambda name: name != "ecs_collide___world")
    names = [f"__native_{name}.c" for name in [*compiled, "_core"]] + units._HOT_RUNTIME
    sources = [tmp_path / name for name in names]
    for source in sources:
        source.touch()
    inlined = f"char CPyDef_a___{modules.INLINED[0].replace('.', '___')}(void) {{\n}}\n"
    functions = COLD_FUNCTIONS | {"INLINED": inlined}
    sources[0].write_text("".join(functions.values()))
    return units, sources, functions


@pytest.mark.parametrize("missing", [*COLD_FUNCTIONS, "INLINED", "float_ops.c", "checks.c"])
def test_a_pattern_for_cold_or_hot_code_that_matches_nothing_stops_the_build(written, missing):
    units, sources, functions = written
    units.check_patterns(sources)
    sources[0].write_text("".join(code for key, code in functions.items() if key != missing))
    with pytest.raises(RuntimeError, match=missing):
        units.check_patterns([source for source in sources if not source.name.endswith(missing)])


def test_the_hot_unit_marks_its_cold_and_its_inlined_functions(written, tmp_path):
    units, sources, _ = written
    hot = units.core_units(units.Extension("core", list(map(str, sources))), tmp_path)[0]
    text = Path(hot.source).read_text()
    assert (text.count("\nCOLD "), text.count("\nINLINE ")) == (len(COLD_FUNCTIONS), 1)
