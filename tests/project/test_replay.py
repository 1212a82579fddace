"""The same game gives the same log, to the last bit, however it is run."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import esper
import pytest
from conftest import ROOT
from replay import NEXT_GAME, NEXT_LOG, YARD_FRAMES, hash_of
from yard import Yard

import ecs_collide

PACKAGE = Path(ecs_collide.__file__).resolve().parent
SOURCE = ROOT.resolve() / "ecs_collide"

# After a change that is meant to alter an answer, `python tests/replay.py` prints the new one.
# If it differs on one platform only, that is a bug: compare the logs of `tests/replay.py auto`.
REPLAY_HASH = "00993a58f1dfbb8b"


def logs(*cell_sizes, hash_seed=0, package=PACKAGE):
    environment = os.environ | {
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONPATH": str(package.parent),
        "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    }
    command = [sys.executable, ROOT / "tests" / "replay.py", *map(str, cell_sizes)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    origin, *found = done.stdout.split(NEXT_LOG + "\n")
    assert Path(origin.strip()).parent == package
    return [log.splitlines() for log in found]


@pytest.fixture(scope="module")
def reference():
    return logs("auto")[0]


def test_the_log_is_the_same_on_every_platform(reference):
    assert hash_of(reference) == REPLAY_HASH


def test_the_first_game_does_a_bit_of_everything(reference):
    log = reference[: reference.index(NEXT_GAME)]
    counts = Counter(line.split()[0] for line in log if not line.endswith((" None", " []")))
    events = {"enter", "hit", "exit", "separate", "walk", "slide"}
    queries = {"at_point", "in_rect", "in_shape", "nearest", "raycast", "raycast_all", "shapecast"}
    assert set(counts) == {"frame"} | events | queries
    swept = [line for line in log if line.startswith("enter") and ", 1.0, [" not in line]
    assert len(swept) > 5


def test_the_second_game_has_every_response_and_every_push():
    seen, yard = set(), Yard()

    def note_moves():
        for _, velocity in esper.get_component(ecs_collide.Velocity):
            move = velocity.move
            if move is not None and move.contacts:
                seen.add(type(velocity.response).__name__)
                seen.update(
                    name for name in ("carried", "pushed", "crushed") if getattr(move, name)
                )
                seen.update("pushes" for cast in move.contacts if cast.shape.pushes)

    yard.report = note_moves
    checksums = {line for line in yard.play(YARD_FRAMES) if line.startswith("checksum")}
    assert seen == {"Slide", "Walk", "Bounce", "Crowd", "carried", "pushed", "crushed", "pushes"}
    assert len(checksums) > 5


@pytest.mark.parametrize("hash_seed", [1, 4242])
def test_the_hash_seed_changes_nothing(reference, hash_seed):
    assert logs("auto", hash_seed=hash_seed)[0] == reference


def test_the_cell_size_changes_nothing(reference):
    cell_sizes = [0.3, 8, 50, 1e6] if ecs_collide.COMPILED else [0.3, 1e6]
    for cell_size, log in zip(cell_sizes, logs(*cell_sizes), strict=True):
        assert log == reference, f"cell_size={cell_size}"


@pytest.mark.skipif(PACKAGE == SOURCE, reason="the package under test is the source itself")
def test_the_uncompiled_source_gives_what_the_installed_package_does(reference):
    assert logs("auto", package=SOURCE)[0] == reference
