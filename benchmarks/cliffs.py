"""Worlds that could take for ever or fill the memory: python benchmarks/cliffs.py [case ...]

Each case runs in a process of its own, under limits, and must give the right answer or be refused
clearly. The times include building the world. It needs Linux, for the limit on memory.
"""

from __future__ import annotations

import argparse
import gc
import json
import math
import os
import resource
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import esper
from pygame import Mask

import ecs_collide
from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    CollisionProcessor,
    PixelMask,
    Polygon,
    Position,
    TileMap,
    collide,
)

MOST_BYTES = 2 << 30
MOST_SECONDS = 10
CROWD = 200_000
MEBIBYTE = 1 << 20


def start(**options):
    collisions = CollisionProcessor(**options)
    esper.add_processor(collisions)
    return collisions


def pairs_after_frame(collisions):
    esper.process()
    return [(hit.a, hit.b) for hit in collisions.hits]


def spawn_at(places, make_shape):
    """Entities are numbered from 1, in the order of the places."""
    positions = [Position(x, y) for x, y in places]
    for number, position in enumerate(positions):
        esper.create_entity(position, make_shape(number))
    return positions


def expect_pairs_while_moving(collisions, positions, pairs):
    """As they were made, then after a few have moved, then after all have."""
    assert pairs_after_frame(collisions) == pairs
    for movers in (positions[:: len(positions) // 100], positions):
        for position in movers:
            position.x += 0.125
        assert pairs_after_frame(collisions) == pairs


def heap(rules):
    """Shapes on one spot that never pair. The top bit is left for a visitor to meet them by."""
    collisions = start()
    positions = spawn_at([(0, 0)] * CROWD, lambda number: Circle(4, **rules(number)))
    expect_pairs_while_moving(collisions, positions, [])
    return collisions


def one_rule(number):
    return {"layer": 1, "collides_with": 1 << 31}


def many_rules(number):
    return {"layer": 1 + number % 1000, "collides_with": 1 << 31}


def opposed_rules(number):
    """Half of them would pair with the other half, which never returns the interest."""
    if number % 2:
        return {"layer": 1 | (number % 100) << 8, "collides_with": 2}
    return {"layer": 2 | (number % 100) << 8, "collides_with": 4}


def static_rule(number):
    return {"static": True}


def heap_queries():
    collisions = heap(one_rule)
    assert len(collisions.at_point((1, 1))) == CROWD
    assert len(collisions.in_rect((-1, -1, 2, 2))) == CROWD
    assert collisions.nearest((100, 0)).entity == 1
    assert collisions.raycast((100, 0), (-100, 0)).entity == 1
    assert len(collisions.raycast_all((100, 0), (-100, 0))) == CROWD
    for _ in range(1000):
        assert collisions.at_point((1, 1), layers=2) == []


def heap_members_move():
    collisions = heap(one_rule)
    for member in range(1, 1001):
        assert collisions.move_and_slide(member, (1, 0)).moved == (1, 0)


def heap_is_walked_into():
    collisions = heap(one_rule)
    visitor = esper.create_entity(Position(-20, 0), Circle(4, layer=1 << 31))
    assert abs(collisions.move_and_slide(visitor, (40, 0)).moved.x - 12.125) < 1e-3


def spaced(step_x, step_y, columns=CROWD, cell_size=None, queries=False):
    """Circles that are clear of each other, and one more that overlaps the first."""
    collisions = start(cell_size=cell_size)
    places = [
        ((n % columns) * step_x, (n if columns == CROWD else n // columns) * step_y)
        for n in range(CROWD)
    ]
    positions = spawn_at([*places, (-2, -2)], lambda _: Circle(2))
    expect_pairs_while_moving(collisions, positions, [(1, CROWD + 1)])
    if not queries:
        return
    for entity in range(100, CROWD, 100):
        x, y = positions[entity - 1].xy
        assert collisions.at_point((x, y)) == [entity]
        assert collisions.in_rect((x - 1, y - 1, 2, 2)) == [entity]
        assert collisions.nearest((x - 1.5, y + 1.5)).entity == entity
        towards = (x - 1e4 * step_x, y - (1e4 * step_y if columns == CROWD else 0))
        assert collisions.raycast((x, y), towards, ignore=entity).entity == entity - 1
        assert collisions.move_and_slide(entity, (0, 0.25)).moved == (0, 0.25)
    if columns == CROWD:
        assert len(collisions.raycast_all(positions[0].xy, positions[-2].xy)) >= CROWD
    assert len(collisions.in_rect((-1e12, -1e12, 2e12, 2e12))) == CROWD + 1


def all_sizes(cell_size=None):
    """A row of separate boxes for each power of ten, all lying on one static box."""
    collisions = start(cell_size=cell_size)
    ground = esper.create_entity(Position(-5e8, -5e8), AABB(1e9, 1e9, static=True))
    boxes = {}
    for power in range(-2, 9):
        size = 10.0**power
        for column in range(min(2000, int(2e8 / size))):
            position = Position(column * size * 2, size * 2)
            boxes[esper.create_entity(position, AABB(size, size))] = position, size
    for _ in range(3):
        assert pairs_after_frame(collisions) == [(ground, box) for box in boxes]
        for position, size in boxes.values():
            position.x += size / 8
    for box, (position, size) in list(boxes.items())[::20]:
        x, y = position.x + size / 2, position.y + size / 2
        assert collisions.at_point((x, y)) == [ground, box]
        assert collisions.nearest((x, y + size * 0.6), ignore=ground).entity == box
        assert collisions.raycast((x, y - size), (x, 1e9), ignore=ground).entity == box
    assert len(collisions.in_rect((-1e9, -1e9, 2e9, 2e9))) == len(boxes) + 1


def far_positions(swept=False):
    """Twins at each power of ten. Those beyond the horizon collide with nothing."""
    collisions = start()
    powers = [power for power in range(2, 301) if power != 15]
    places = [(sign * 10.0**power, 10.0**power) for power in powers for sign in (1, -1)]
    twins = [place for place in places for _ in range(2)]
    positions = spawn_at(twins + [(1e300, -1e300)] * 50_000, lambda _: Circle(4, swept=swept))
    near = [(n + 1, n + 2) for n in range(0, len(twins), 2) if twins[n][1] < 1e15]
    assert pairs_after_frame(collisions) == near
    assert collisions.at_point((1e300, -1e300)) == []
    assert len(collisions.in_rect((-1e300, -1e300, 2e300, 2e300))) == 2 * len(near)
    assert collisions.nearest((0, 0)).entity == 1
    assert collisions.raycast((100, 0), (100, 1e300)).entity == 1
    assert collisions.raycast((0, -1e300), (1e300, -1e300)) is None
    for position in positions:
        position.y *= 1.5
    assert pairs_after_frame(collisions) == near
    faller = esper.create_entity(Position(0, 0), AABB(8, 8))
    for move in (collisions.move_and_slide, collisions.walk):
        assert not move(faller, (0, 1e299)).on_floor
    assert pairs_after_frame(collisions) == near


def solid_map():
    return TileMap([[1] * 2000] * 2000, 1)


def checkered_map():
    return TileMap([[1, 0] * 1000, [0, 1] * 1000] * 1000, 1)


def solid_mask():
    return PixelMask(Mask((2000, 2000), fill=True), static=True)


def buried(make_ground, size):
    collisions = start()
    ground = make_ground()
    ground_entity = esper.create_entity(Position(0, 0), ground)
    for shape in (
        AABB(size, size, anchor="center"),
        Circle(size / 2),
        Capsule((-size / 4, 0), (size / 4, 0), size / 4),
        Polygon.box(size, size, anchor="center"),
    ):
        at = Position(1000.25, 1000.25, angle=30)
        entity = esper.create_entity(at, shape)
        assert pairs_after_frame(collisions) == [(ground_entity, entity)]
        hit = collisions.hits[0]
        push = -hit.normal * hit.depth
        assert collide(shape, Position(*(at.xy + push), angle=30), ground, (0, 0)) is None
        assert collisions.in_shape(shape, at, ignore=entity) == [ground_entity]
        assert collisions.shapecast(shape, at, (500, 0), ignore=entity).time == 0
        if size < 500:
            assert collisions.move_and_slide(entity, (5, 5)).crushed
            assert collisions.walk(entity, (5, 5)).crushed
        esper.delete_entity(entity)
    assert collisions.raycast((1000.5, 1000.5), (0, 0)).time == 0
    assert collisions.nearest((-3000, 0.5)).distance == 3000


def coincident():
    collisions = start()
    spawn_at([(0, 0)] * 10_000, lambda _: Circle(4))
    try:
        esper.process()
    except RuntimeError as refusal:
        assert "max_hits" in str(refusal) and "layers" in str(refusal)
    else:
        raise AssertionError("50 million hits were not refused")
    assert len(collisions.at_point((0, 0))) == 10_000
    assert collisions.raycast((-10, 0), (10, 0)).entity == 1
    assert collisions.move_and_slide(1, (1, 0)).moved.length() < 10
    for entity in range(4, 10_001):
        esper.delete_entity(entity)
    collisions.teleport(1, 0, 0)
    assert pairs_after_frame(collisions) == [(1, 2), (1, 3), (2, 3)]
    return "refused, naming max_hits"


def ring_points(inner_radius):
    turns = [math.tau * n / 10_000 for n in range(10_000)]
    radii = [1000, inner_radius] * 5000
    return [(r * math.cos(t), r * math.sin(t)) for r, t in zip(radii, turns, strict=True)]


def comb_points():
    """Teeth that reach up to y = -1000, on a back that covers the origin."""
    points = []
    for tooth in range(2499):
        left = tooth * 0.8 - 1000
        points += [(left, -1000), (left + 0.4, -1000), (left + 0.4, -100), (left + 0.8, -100)]
    return [*points, (1000, -100), (1000, 1000), (0, 1000), (-1000, 1000)]


def big_polygon(make_points):
    """Each covers the origin, and reaches up to y = -1000 above it."""
    collisions = start()
    shape, at = Polygon(make_points()), Position(0, 0)
    polygon = esper.create_entity(at, shape)
    for ball_y in (-990, -500, 0):
        ball = esper.create_entity(Position(0, ball_y), Circle(20))
        assert pairs_after_frame(collisions) == [(polygon, ball)]
        hit = collisions.hits[0]
        assert collide(shape, hit.normal * hit.depth, hit.shape_b, (0, ball_y)) is None
        esper.delete_entity(ball)
    assert collisions.at_point((1, 1)) == [polygon]
    assert abs(collisions.nearest((0, -1100)).distance - 100) < 0.1
    assert collisions.raycast((0.1, -2000), (0.1, 0)).entity == polygon
    walker = esper.create_entity(Position(0, -1100), AABB(16, 16, anchor="midbottom"))
    assert abs(collisions.move_and_slide(walker, (0, 100.5)).moved.y - 100) < 0.1
    for _ in range(60):
        assert collisions.walk(walker, (1, 2)).on_floor
    collisions.teleport(walker, 0, 0)
    for _ in range(10):
        at.angle += 1
        assert pairs_after_frame(collisions) == [(polygon, walker)]


def two_big_polygons(make_points):
    shape = Polygon(make_points())
    contact = collide(shape, (300, 200), shape, (0, 0))
    assert collide(shape, contact.normal * contact.depth + (300, 200), shape, (0, 0)) is None
    assert collide(shape, Position(1500, 1500, angle=45), shape, (-1500, -1500)) is None


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def scene_switches(one_processor):
    """Each world is deleted once the next has begun. One shape is in all of them."""
    shared_shape = Circle(3)
    shared_processor = CollisionProcessor()
    for scene in range(1000):
        esper.switch_world(f"scene {scene}")
        if scene > 0:
            esper.delete_world(f"scene {scene - 1}")
        collisions = shared_processor if one_processor else CollisionProcessor()
        esper.add_processor(collisions)
        # A handler that refers to its processor makes a cycle, as it does in most games.
        if not one_processor:
            collisions.on_enter(Circle)(collisions.separate)
        spawn_at([(n * 10, 0) for n in range(200)] + [(0, 1)], lambda _: shared_shape)
        shared_shape.radius = 3 + scene % 2
        assert pairs_after_frame(collisions) == [(1, 201)]
        assert collisions.at_point((50, 0)) == [6]
        assert collisions.move_and_slide(10, (0, 5)).moved == (0, 5)
        if scene == 100:
            early = resident_bytes()
    growth = (resident_bytes() - early) / MEBIBYTE
    assert growth < 16, f"memory grew by {growth:.0f} MiB"
    return f"right, memory grew by {max(growth, 0):.1f} MiB"


def living_scenes():
    collisions, shared_shape = CollisionProcessor(), Circle(3)
    for scene in range(1000):
        esper.switch_world(f"scene {scene}")
        esper.add_processor(collisions)
        spawn_at([(n * 10, 0) for n in range(50)] + [(0, 1)], lambda _: shared_shape)
    for scene in list(range(1000)) * 3:
        esper.switch_world(f"scene {scene}")
        assert pairs_after_frame(collisions) == [(1, 51)]


OUTLINES = {
    "round": partial(ring_points, 1000),
    "star": partial(ring_points, 100),
    "comb": comb_points,
}
CASES = {
    "200,000 on one spot, one layer rule": partial(heap, one_rule),
    "200,000 on one spot, 1,000 layer rules": partial(heap, many_rules),
    "200,000 on one spot, 100 one-sided layer rules": partial(heap, opposed_rules),
    "200,000 on one spot, static": partial(heap, static_rule),
    "200,000 on one spot, queries": heap_queries,
    "200,000 on one spot, 1,000 of them move": heap_members_move,
    "200,000 on one spot, walked into": heap_is_walked_into,
    "200,000 in a row": partial(spaced, 5, 0, queries=True),
    "200,000 in a column": partial(spaced, 0, 5, queries=True),
    "200,000 on a diagonal": partial(spaced, 5, 5, queries=True),
    "200,000 on multiples of the cell": partial(spaced, 32, 32, 500, 32, queries=True),
    "200,000 on multiples of 2,048 cells": partial(spaced, 65536, 65536, 500, 32, queries=True),
    "200,000 in a column, 65,536 cells apart": partial(spaced, 0, 1 << 21, cell_size=32),
    "sizes from 0.01 to 1e9": all_sizes,
    "sizes from 0.01 to 1e9, cell_size=0.01": partial(all_sizes, 0.01),
    "sizes from 0.01 to 1e9, cell_size=1e9": partial(all_sizes, 1e9),
    "positions out to 1e300": far_positions,
    "positions out to 1e300, swept": partial(far_positions, swept=True),
    **{
        f"{size:,} px shapes buried in a 2000x2000 {name}": partial(buried, make_ground, size)
        for name, make_ground in [
            ("map", solid_map),
            ("checkered map", checkered_map),
            ("mask", solid_mask),
        ]
        for size in (16, 1000)
    },
    "10,000 coincident that pair": coincident,
    **{f"10,000-point {name} polygon": partial(big_polygon, f) for name, f in OUTLINES.items()},
    **{
        f"two 10,000-point {name} polygons": partial(two_big_polygons, f)
        for name, f in OUTLINES.items()
    },
    "1,000 deleted scenes, one processor": partial(scene_switches, one_processor=True),
    "1,000 deleted scenes, a processor each": partial(scene_switches, one_processor=False),
    "1,000 living scenes, one processor": living_scenes,
}


def run_here(name):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    remark = CASES[name]()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([remark if isinstance(remark, str) else "right", f"{peak:.0f} MiB"]))


def run_apart(name):
    """Returns whether it passed, its outcome and its peak memory."""
    # numpy, which pygame imports, reserves address space for each thread.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, __file__, "--here", name]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=MOST_SECONDS, env=environment
        )
    except subprocess.TimeoutExpired:
        return False, "**too slow**", ""
    if done.returncode != 0:
        print(done.stderr, file=sys.stderr)
        reason = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        return False, f"**failed**: {reason}", ""
    return True, *json.loads(done.stdout.splitlines()[-1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="parts of the names of the cases to run")
    parser.add_argument("--here", help="run this one case in this process, as for a profile")
    arguments = parser.parse_args()
    if arguments.here:
        run_here(arguments.here)
        return 0
    names = [name for name in CASES if any(part in name for part in arguments.cases or [""])]
    if not names:
        parser.error("no case has such a name")
    if not ecs_collide.COMPILED:
        print("The limits are meant for the compiled core, which is not in use.", file=sys.stderr)
    print("| Case | Outcome | Seconds | Peak memory |\n|---|---|---:|---:|")
    failures = 0
    for name in names:
        began = time.perf_counter()
        passed, outcome, peak = run_apart(name)
        print(f"| {name} | {outcome} | {time.perf_counter() - began:.1f} | {peak} |", flush=True)
        failures += not passed
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
