"""The grid in which bodies find their neighbours, against brute force."""

import itertools
import math
import random

import pytest
from librt.vecs import vec
from stepping import ROUNDS, new_world, spawn

from ecs_collide import Circle, Crowd
from ecs_collide.systems.body_shapes import BodyShape
from ecs_collide.systems.grid import Grid
from ecs_collide.systems.step import velocity_table


def grid_of(circles, shapes):
    """Each circle is an x, a y and a reach. Also returns the grid's records of them."""
    collisions, records = new_world(), vec[BodyShape]()
    for circle, shape in zip(circles, shapes, strict=True):
        spawn(circle[:2], (0, 0), shape, response=Crowd())
    for number, body in enumerate(velocity_table(collisions._worlds.synced()).crowd.items):
        body.choose_shapes()
        records = body.add_shapes(records, number, (0.0, 0.0))
        records[number].reach = 1.0
    grid = Grid(records)
    # Balls know their reach only once they are launched.
    for record, circle in zip(records, circles, strict=True):
        record.reach = circle[2]
    return grid, records


def unpacked(pairs):
    return sorted({(a, b) for a, b in (divmod(pair, 1 << 32) for pair in pairs) if a != b})


@pytest.mark.parametrize("seed", range(30 * ROUNDS))
def test_it_finds_each_pair(seed):
    rng = random.Random(seed)
    width, height = (rng.choice([0, 30, 300, 3000]) for _ in range(2))
    reaches = rng.choice([[5], [5] * 9 + [60, 60, 1e300], [0.01, 3, 8, 20]])
    kinds = [
        Circle(1e-200, **rules)
        for rules in ({}, {"layer": 2, "collides_with": 1}, {"collision_group": 7})
    ]
    kinds, circles, shapes = rng.sample(kinds, rng.randint(1, 3)), [], []
    for _ in range(rng.choice([1, 5, 60])):
        far = rng.choice([0] * 30 + [1e14])
        circle = far + rng.uniform(0, width), rng.uniform(-height, 0), rng.choice(reaches)
        circles.append(circle)
        shapes.append(rng.choice(kinds))
    grid, records = grid_of(circles, shapes)

    def touching():
        pairs = itertools.combinations(enumerate(circles), 2)
        return [
            (i, j)
            for (i, a), (j, b) in pairs
            if math.dist(a[:2], b[:2]) <= a[2] + b[2]
            and (
                shapes[i] is not shapes[j] or (shapes[i].layer, shapes[i].collision_group) == (1, 0)
            )
        ]

    found = list(grid.all_pairs())
    assert unpacked(found) == touching() and found == sorted(found)
    for number in rng.choices(range(len(circles)), k=3):
        circles[number] = (*circles[number][:2], rng.uniform(0, 90))
        wanted = [pair for pair in touching() if number in pair]
        records[number].reach = circles[number][2]
        assert unpacked(grid.pairs_of(records[number])) == wanted


def test_a_heap_has_a_few_pairs_for_each_and_leaves_none_out():
    grid, _ = grid_of([(0, 0, 5)] * 300, [Circle(4)] * 300)
    pairs = unpacked(grid.all_pairs())
    assert len(pairs) <= 5 * 300 and set(itertools.chain(*pairs)) == set(range(300))
