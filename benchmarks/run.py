"""Race every scene against its peer, and print a table: python benchmarks/run.py [scene ...]"""

from __future__ import annotations

import argparse
import platform
from pathlib import Path

import crowds
import growth
from masks import mask_race
from timing import race
from walkers import walker_race

import ecs_collide

# Each scene's contestants, and the ratio that it aims for.
SCENES = {
    "swarm": (lambda: crowds.crowd_race(crowds.swarm()), 5),
    "bullets": (lambda: crowds.crowd_race(crowds.bullets()), 5),
    "mixed": (lambda: crowds.crowd_race(crowds.mixed()), 4),
    "scenery": (lambda: crowds.crowd_race(crowds.scenery()), 5),
    "rays": (crowds.ray_race, 3),
    "points": (crowds.point_race, 2),
    "masks": (mask_race, 20),
    "walkers": (walker_race, 1),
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


def run_scenes(names: list[str], frames: int) -> dict[str, float]:
    print("| Scene | Ours, ms | Peer | Peer, ms | Ratio | Aim | With the game's loop |")
    print("|---|---|---|---|---|---|---|")
    ratios = {}
    for name in names:
        make, aim = SCENES[name]
        # Where the peer has two ways of working, the one that does better against us counts.
        results = [(peer, *race(contestants, frames)) for peer, contestants in make()]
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
        value = measure(frames)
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
        xscale="log", xlim=(0.5, 2 * max(*ratios.values(), 1)), xlabel="times as fast as the peer"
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
