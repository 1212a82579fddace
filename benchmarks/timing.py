"""Running contestants side by side."""

from __future__ import annotations

import gc
import itertools
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import esper

from ecs_collide import CollisionProcessor, MotionProcessor


class Contestant:
    """One way of doing a scene's work. A whole frame is `prepare` and `work`."""

    # Frames that are played before any is timed.
    warm_up = 5

    def plan(self) -> None:
        """What is never timed, such as drawing random numbers for the next spawns."""

    def prepare(self) -> None:
        """The game's side of a frame: spawning, and any moving by hand."""

    def work(self) -> None:
        raise NotImplementedError

    def answer(self) -> object:
        """What it found in the last frame, in a form that all contestants share."""
        return None

    def judge(self) -> str:
        """Where answers cannot be compared: check the last frame, and say what was seen."""
        return ""


class Ours(Contestant):
    """Has an esper world of its own, with processors at their default settings."""

    _numbers = itertools.count()

    def __init__(self, *, with_motion: bool = False) -> None:
        self.world = f"benchmark {next(self._numbers)}"
        esper.switch_world(self.world)
        self.collisions = CollisionProcessor()
        esper.add_processor(self.collisions)
        if with_motion:
            esper.add_processor(MotionProcessor(self.collisions), priority=1)


@dataclass
class Timing:
    """Medians, in milliseconds a frame."""

    work: float
    whole: float
    remark: str


# For each way in which a scene's peer can work: what makes the contestants, ours first.
Races = dict[str, Callable[[], tuple[Contestant, Contestant]]]


def race(contestants: Sequence[Contestant], frames: int, compare: bool = True) -> list[Timing]:
    """Frames alternate between the contestants, and their answers must agree on every one."""
    work: list[list[float]] = [[] for _ in contestants]
    whole: list[list[float]] = [[] for _ in contestants]
    warm_up = contestants[0].warm_up
    gc.collect()
    for frame in range(warm_up + frames):
        answers = []
        for number, contestant in enumerate(contestants):
            if isinstance(contestant, Ours) and esper.current_world != contestant.world:
                esper.switch_world(contestant.world)
            contestant.plan()
            start = time.perf_counter()
            contestant.prepare()
            middle = time.perf_counter()
            contestant.work()
            end = time.perf_counter()
            work[number].append((end - middle) * 1000)
            whole[number].append((end - start) * 1000)
            answers.append(contestant.answer())
        if compare and any(answer != answers[0] for answer in answers):
            raise RuntimeError(f"answers differ in frame {frame}: {str(answers)[:400]}")
    remarks = [contestant.judge() for contestant in contestants]
    delete_worlds()
    return [
        Timing(statistics.median(works[warm_up:]), statistics.median(wholes[warm_up:]), remark)
        for works, wholes, remark in zip(work, whole, remarks, strict=True)
    ]


def delete_worlds() -> None:
    esper.switch_world("default")
    for name in esper.list_worlds():
        if name != "default":
            esper.delete_world(name)
