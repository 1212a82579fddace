"""Whatever a game does, doing it again after a restore gives the same, bit for bit."""

import copy
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import esper
import pytest
from conftest import ROOT
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from meddling import Meddler, replay
from yard import Yard

import ecs_collide

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
PACKAGE = Path(ecs_collide.__file__).resolve().parent
SOURCE = ROOT.resolve() / "ecs_collide"
SEEDS = st.integers(0, 2**32)
WAYS = {
    "itself": lambda state: state,
    "copied": copy.deepcopy,
    "pickled": lambda state: pickle.loads(pickle.dumps(state)),
}


class Timeline:
    """One history: each deed's seed and log, and a snapshot before the first and after each."""

    def __init__(self, warm_up):
        esper.switch_world("default")
        esper.delete_world("test")
        esper.switch_world("test")
        self.meddler = Meddler(Yard())
        self.meddler.yard.play(warm_up)
        self.seeds, self.logs, self.states, self.looks = [], [], [], []
        self.take_snapshot()

    def take_snapshot(self):
        self.states.append(self.meddler.collisions.snapshot(*Yard.saved_types))
        self.looks.append(self.meddler.look())

    def act(self, seed):
        self.seeds.append(seed)
        log = self.meddler.act(seed)
        self.take_snapshot()
        self.logs.append(log + self.looks[-1])

    def check(self, result, start, end):
        logs, checksum = result
        for log, expected in zip(logs, [self.looks[start], *self.logs[start:end]], strict=True):
            assert log == expected
        assert checksum == self.states[end].checksum

    def go_back(self, start, end, way):
        """Play the deeds from start to end again. Those after them never happened."""
        self.check(
            replay(self.meddler, WAYS[way](self.states[start]), self.seeds[start:end]), start, end
        )
        del self.seeds[end:], self.logs[end:], self.states[end + 1 :], self.looks[end + 1 :]


class Rollbacks(RuleBasedStateMachine):
    @initialize(warm_up=st.integers(0, 12))
    def begin(self, warm_up):
        self.timeline = Timeline(warm_up)

    @rule(seed=SEEDS)
    def play(self, seed):
        for step in range(4):
            self.timeline.act(seed * 4 + step + 1000 * len(self.timeline.seeds))

    @rule(back=st.integers(0, 9), lost=st.integers(0, 2), way=st.sampled_from(list(WAYS)))
    def roll_back(self, back, lost, way):
        end = max(len(self.timeline.seeds) - lost, 0)
        self.timeline.go_back(max(end - back, 0), end, way)

    @rule(index=st.integers(0, 200))
    def visit_and_return(self, index):
        timeline = self.timeline
        for at in (index % len(timeline.states), len(timeline.seeds)):
            timeline.meddler.act(index + at)
            timeline.check(replay(timeline.meddler, timeline.states[at], []), at, at)


def test_snapshots_and_restores_at_random():
    options = settings(
        max_examples=(30 if ecs_collide.COMPILED else 4) * ROUNDS,
        stateful_step_count=25,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Rollbacks, settings=options)


def timeline_of(seed, deeds):
    rng = random.Random(seed)
    timeline = Timeline(rng.randrange(20))
    for _ in range(deeds):
        timeline.act(rng.getrandbits(32))
    return timeline


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_taking_snapshots_changes_nothing(seed):
    timeline = timeline_of(seed, 40)
    esper.switch_world("never saved")
    meddler = Meddler(Yard())
    meddler.yard.play(random.Random(seed).randrange(20), with_rollbacks=False)
    meddler.look()
    for deed, expected in zip(timeline.seeds, timeline.logs, strict=True):
        assert meddler.act(deed) + meddler.look() == expected


@pytest.mark.parametrize("package", sorted({PACKAGE, SOURCE}), ids=lambda path: path.parent.name)
def test_a_pickle_goes_on_alike_in_a_new_process(package, tmp_path):
    """Where the package under test is compiled, the new process is first that, and then not."""
    timelines = [timeline_of(100 + seed, 45) for seed in range(2 * ROUNDS)]
    cases = [(timeline, start, start + 8) for timeline in timelines for start in (0, 11, 23, 37)]
    path = tmp_path / "cases"
    stored = [
        (pickle.dumps(line.states[start]), line.seeds[start:end]) for line, start, end in cases
    ]
    path.write_bytes(pickle.dumps(stored))
    environment = os.environ | {"PYTHONHASHSEED": "77", "PYTHONPATH": str(package.parent)}
    command = [sys.executable, ROOT / "tests" / "meddling.py", path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    origin, results = pickle.loads(path.read_bytes())
    assert Path(origin).resolve().parent == package
    for (timeline, start, end), result in zip(cases, results, strict=True):
        timeline.check(result, start, end)
