"""Race every scene against its peer, and print a table: python benchmarks/run.py [scene ...]"""

from __future__ import annotations

import argparse
import multiprocessing
import os
import platform
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import crowds
import growth
from masks import OurMasks, PygameMasks
from timing import Timing, race
from walkers import InlinedWalkers, LoopWalkers, OurWalkers

import ecs_collide

Result = TypeVar("Result")

# Each scene's races, and the ratio that it aims for.
SCENES = {
    "swarm": (crowds.crowd_races(crowds.swarm), 5),
    "bullets": (crowds.crowd_races(crowds.bullets), 5),
    "mixed": (crowds.crowd_races(crowds.mixed), 4),
    "scenery": (crowds.crowd_races(crowds.scenery), 5),
    "rays": (crowds.against_both(crowds.ray_contestants), 3),
    "points": (crowds.against_both(crowds.point_contestants), 2),
    "masks": ({"pygame": lambda: (OurMasks(), PygameMasks())}, 20),
    "walkers": ({"plain loop": lambda: (OurWalkers(), LoopWalkers())}, 1),
    "walkers-2": ({"inlined loop": lambda: (OurWalkers(), InlinedWalkers())}, 1),
}
# Each row's measure, its description, and the most that it should be.
GROWTH = {
    "bodies": (growth.time_per_body, "swarm, time per body, 100,000 against 10,000", 2.5),
    "map": (growth.boxes_on_map, "2,000 boxes, 4096x4096 map against 64x64", 1.3),
    "mask-point": (growth.point_on_mask, "a point test, 4096 px mask against 64 px", 1.5),
    "crater": (growth.crater_in_mask, "erasing a crater, 4096 px mask against 64 px", 1.5),
    "memory": (growth.bytes_per_collider, "bytes that the processor adds per collider", 400),
    "leak": (growth.memory_after_many_frames, "memory, 100,000 frames against 1,000", 1.05),
}


def in_new_process(function: Callable[..., Result], *arguments: object) -> Result:
    """So that no figure depends on the heap that an earlier scene has left behind."""
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_race(name: str, peer: str, frames: int) -> list[Timing]:
    return race(SCENES[name][0][peer](), frames)


def run_scenes(names: list[str], frames: int) -> dict[str, float]:
    print("| Scene | Ours, ms | Peer | Peer, ms | Ratio | Aim | With the game's loop |")
    print("|---|---|---|---|---|---|---|")
    ratios = {}
    for name in names:
        races, aim = SCENES[name]
        # Where the peer has two ways of working, the one that does better against us counts.
        results = [(peer, *in_new_process(run_race, name, peer, frames)) for peer in races]
        peer, ours, theirs = min(results, key=lambda result: result[2].work / result[1].work)
        ratios[name] = theirs.work / ours.work
        whole = theirs.whole / ours.whole
        print(
            f"| {name} | {ours.work:.2f} | {peer} | {theirs.work:.2f} | "
            f"**{ratios[name]:.1f}x** | {aim}x{'' if ratios[name] >= aim else ', missed'} | "
            f"{whole:.1f}x |",
            flush=True,
        )
    return ratios


def run_growth(names: list[str], frames: int) -> None:
    print("\n| Growth | Measured | At most |\n|---|---|---|")
    for name in names:
        measure, description, most = GROWTH[name]
        value = in_new_process(measure, frames)
        print(
            f"| {description} | {value:.3g} | {most}{'' if value <= most else ', missed'} |",
            flush=True,
        )


def draw_chart(ratios: dict[str, float], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 0.4 * len(ratios) + 1.2), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), color="#3b82c4")
    axes.bar_label(bars, fmt="%.1fx", padding=4)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(
        xscale="log", xlim=(0.3, 2 * max(*ratios.values(), 1)), xlabel="times as fast as the peer"
    )
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join([*SCENES, *GROWTH])}")
    parser.add_argument("--frames", type=int, default=100)
    parser.add_argument(
        "--chart", type=Path, default=Path("benchmarks.png"), help="where to save it"
    )
    arguments = parser.parse_args()
    names = arguments.names or [*SCENES, *GROWTH]
    for name in names:
        if name not in SCENES and name not in GROWTH:
            parser.error(f"no scene is called {name!r}")

    build = "compiled" if ecs_collide.COMPILED else "UNCOMPILED"
    print(f"ecs_collide {build}, Python {platform.python_version()}, {platform.machine()}\n")
    if scenes := [name for name in names if name in SCENES]:
        draw_chart(run_scenes(scenes, arguments.frames), arguments.chart)
    if rows := [name for name in names if name in GROWTH]:
        run_growth(rows, arguments.frames)


if __name__ == "__main__":
    main()
