"""Objects that are freed deep within a chain of others leave the heap whole."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ecs_collide

NESTED_COMPOUNDS = """
shape = Circle(1)
for _ in range(60):
    shape = Compound([shape, Circle(1)])
assert collide(shape, (0, 0), Circle(1), (1, 0))
del shape
"""
RESULTS_IN_A_GAME_S_OWN_CHAIN = """
chain = None
for _ in range(5000):
    chain = [collide(Circle(1), (0, 0), Circle(1), (1, 0)), Slide(), chain]
del chain
"""


@pytest.mark.parametrize(
    "script", [NESTED_COMPOUNDS, RESULTS_IN_A_GAME_S_OWN_CHAIN], ids=["compounds", "results"]
)
def test_the_debug_allocator_finds_no_damage(script, tmp_path):
    package = Path(ecs_collide.__file__).parent.parent
    environment = os.environ | {"PYTHONMALLOC": "debug", "PYTHONPATH": str(package)}
    script = f"import gc\nfrom ecs_collide import *\n{script}\ngc.collect()"
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
