"""The package imports without librt or zstd, and says what is wrong with the wrong pygame."""

import ast
import os
import shutil
import subprocess
import sys

import mypy_extensions
import pytest
from conftest import ROOT
from librt import vecs
from mypy_extensions import i16, i32, i64, u8

from ecs_collide.startup import plain_vecs

SOURCE = ROOT / "ecs_collide"

# None in sys.modules makes a module look as if it were not installed.
REPLAY = """
import runpy, sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
sys.argv[1:] = ["auto"]
runpy.run_module("replay", run_name="__main__")
"""

CURE = "python -m pip uninstall -y pygame pygame-ce\n    python -m pip install pygame-ce"


def run(*arguments, path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, cwd=path[0], capture_output=True, text=True)


def test_the_replay_is_the_same_without_librt_and_zstd():
    path = [ROOT, ROOT / "tests"]
    usual = run("-c", REPLAY, path=path)
    bare = run("-c", REPLAY, "librt", "backports.zstd", "compression.zstd", path=path)
    assert (usual.returncode, bare.returncode) == (0, 0), usual.stderr + bare.stderr
    assert bare.stdout.splitlines() == usual.stdout.splitlines()


def test_the_stand_in_has_all_that_the_package_imports_from_librt():
    imported = set()
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                module = getattr(node, "module", None)
                imported |= {".".join(filter(None, [module, alias.name])) for alias in node.names}
    from_librt = {name for name in imported if name.startswith("librt")}
    assert "librt.vecs.vec" in from_librt
    assert from_librt <= {f"librt.vecs.{name}" for name in vars(plain_vecs)}


@pytest.mark.parametrize("item_type", [float, i64, i32, i16, u8, str | None])
def test_the_stand_in_holds_what_a_vec_holds(item_type):
    a, b, c = ("a", None, "c") if item_type == str | None else (1, 200, 3)

    def use(module):
        items = module.append(module.vec[item_type](), a)
        copy = module.vec[item_type](items, capacity=8)
        items = module.extend(items, module.vec[item_type]([b, b]))
        items[1] = c
        return repr([list(items), list(copy), list(items[1:]), items[-1], len(items), c in items])

    assert use(plain_vecs) == use(vecs)


# What pip leaves in the folder that the two pygames share.
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"pygame/__init__.py": "__version__ = '2.6.1'"}, "the original pygame 2.6.1 is installed"),
        ({"pygame/__init__.py": "from pygame.rect import FRect", "pygame/rect.py": ""}, "FRect"),
        ({"pygame/__init__.py": "__version__ = '2.5.9'; IS_CE = True"}, "some of its files"),
        ({"pygame/window.pyi": ""}, "what is left after removing"),
        ({"pygame.py": ""}, "pygame.py is something else"),
        ({}, "No module named 'pygame'"),
    ],
    ids=["original", "mixed and failing", "mixed", "half removed", "a game's own file", "missing"],
)
def test_the_wrong_pygame_is_named_with_the_cure(files, cause, tmp_path):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    # -S hides all that is installed, and so the real pygame.
    shutil.copy(mypy_extensions.__file__, tmp_path)
    done = run("-S", "-c", "import ecs_collide", path=[tmp_path, ROOT])
    message = done.stderr.partition("ImportError: ecs_collide needs pygame-ce")[2]
    assert cause in message, done.stderr
    assert CURE in message
