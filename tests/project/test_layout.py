"""Imports point down, and all is compiled but what build_support/modules.py lists."""

import ast
import importlib
import importlib.util
import runpy
from importlib.machinery import ExtensionFileLoader

import pytest
from conftest import ROOT

import ecs_collide

SOURCE = ROOT / "ecs_collide"
FILES = sorted(SOURCE.rglob("*.py"))
MODULES = runpy.run_path(ROOT / "build_support" / "modules.py")

# From the top down. A part may import itself and the parts below it.
ORDER = [
    "__init__",
    "debug",
    "motion_processor",
    "navigation",
    "processor",
    "pairwise",
    "debug_outlines",
    "levels",
    "snapshots",
    "selection",
    "systems",
    "motion",
    "sight",
    "queries",
    "worlds",
    "world",
    "events",
    "contacts",
    "colliders",
    "swings",
    "esper_link",
    "placing",
    "results",
    "components",
    "checks",
    "pickling",
    "limits",
    "broadphase",
    "narrowphase",
    "forms",
    "geometry",
    "startup",
    "build_info",
    "_core__mypyc",
]


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def part_of(path):
    return path.relative_to(SOURCE).parts[0].removesuffix(".py")


def imported_parts(text, package):
    """Also those imported in a function, or only for their types."""
    names = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{base}.{alias.name}" for alias in node.names]
    parts = [(*name.split("."), "")[1] for name in names if name.split(".")[0] == "ecs_collide"]
    return {part if part in ORDER else "__init__" for part in parts}


def imports_of(path):
    return imported_parts(path.read_bytes(), module_name(path.with_name("__init__.py")))


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("from ..motion.walk import Walker", "motion"),
        ("from .. import checks", "checks"),
        ("from . import convex", "geometry"),
        ("def late():\n    import ecs_collide.world", "world"),
        ("from ecs_collide import Circle", "__init__"),
        ("import ecs_collide", "__init__"),
    ],
)
def test_each_way_to_import_is_seen(line, part):
    assert imported_parts(line, "ecs_collide.geometry") == {part}


def test_imports_point_down():
    assert {part_of(path) for path in FILES} - set(ORDER) == set(), "add these to ORDER"
    upward = [
        f"{module_name(path)} imports {part}"
        for path in FILES
        for part in sorted(imports_of(path))
        if ORDER.index(part) < ORDER.index(part_of(path))
    ]
    assert upward == []


def test_the_broad_phase_knows_nothing_of_shapes():
    imported = set().union(*map(imports_of, (SOURCE / "broadphase").rglob("*.py")))
    assert imported <= {"broadphase", "geometry"}


@pytest.mark.parametrize("name", ["UNCOMPILED", "HOT", "COLD", "PUBLIC"])
def test_all_that_the_build_lists_exists(name):
    assert [pattern for pattern in MODULES[name] if not any(SOURCE.glob(pattern))] == []


def test_each_function_that_the_build_inlines_is_in_a_hot_module():
    names = set()
    for path in {path for pattern in MODULES["HOT"] for path in SOURCE.glob(pattern)}:
        for owner in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(owner, (ast.Module, ast.ClassDef)):
                prefix = getattr(owner, "name", path.stem)
                own = [node.name for node in owner.body if isinstance(node, ast.FunctionDef)]
                names.update(own, [f"{prefix}.{name}" for name in own])
    assert set(MODULES["INLINED"]) - names == set()


@pytest.mark.skipif(not ecs_collide.COMPILED, reason="the package under test is uncompiled")
def test_all_the_rest_is_compiled():
    listed = {path for pattern in MODULES["UNCOMPILED"] for path in SOURCE.glob(pattern)}
    loaders = {path: importlib.import_module(module_name(path)).__spec__.loader for path in FILES}
    plain = {path for path in FILES if not isinstance(loaders[path], ExtensionFileLoader)}
    assert plain == listed
