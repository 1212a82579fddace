"""The radix sort, and the sweep over what it has sorted."""

import random

import pytest
from boxes import Boxes, pairs_within

from ecs_collide.broadphase.candidates import unpacked
from ecs_collide.broadphase.sweep_and_prune import SweepAndPrune

CELL = 14.0
# With that cell, a fine cell is 2 px, and a strip is 4096 px by 32.
FINE, STRIP = 2, 4096
COLUMN_AT = 41


def scatter(count, spread, x=0, y=0):
    rng, boxes = random.Random(count), Boxes(CELL)
    for _ in range(count):
        corner = x + rng.randint(-spread, spread), y + rng.randint(-spread, spread)
        boxes.add(*corner, rng.choice([0, 3, 14]), rng.choice([0.5, 3, 14]))
    return boxes


def swept_pairs(sweep):
    pairs = []
    while count := sweep.next_batch():
        pairs += [tuple(sorted(unpacked(sweep.pairs[i]))) for i in range(count)]
    return pairs


@pytest.mark.parametrize("count", [0, 1, 2, 300, 511, 513, 2000])
@pytest.mark.parametrize("spread", [40, 10**7])
def test_the_sort_orders_by_strip_and_column_and_is_stable(count, spread):
    rng, boxes, sweep = random.Random(count), Boxes(CELL), SweepAndPrune()
    for _ in range(count):
        # Each is within one fine cell, and so makes one item.
        boxes.add(*[FINE * rng.randint(0, spread) + 0.5 for _ in range(2)], 1, 1)
    assert sweep.load(boxes.grid)
    rows = [(sweep.items[i] >> COLUMN_AT, sweep.items[i] & 0xFFFFFF) for i in range(sweep.count)]
    assert rows == sorted(rows) and sorted(proxy for _, proxy in rows) == list(range(count))


@pytest.mark.parametrize("count", [60, 700])
@pytest.mark.parametrize(("x", "y"), [(0, 0), (STRIP, 32), (-3 * STRIP, -64), (4e13, -4e13)])
def test_it_finds_each_touching_pair_once_and_few_others(count, x, y):
    boxes, sweep = scatter(count, 60, x, y), SweepAndPrune()
    for entry in list(boxes.boxes)[::7]:
        boxes.remove(entry)
    assert sweep.load(boxes.grid)
    pairs, by_proxy = swept_pairs(sweep), {entry.proxy: box for entry, box in boxes.boxes.items()}
    assert len(pairs) == len(set(pairs)) > 10
    # The fine cell at the origin is twice as wide as the others.
    assert pairs_within(by_proxy, 0) <= set(pairs) <= pairs_within(by_proxy, 2 * FINE)


def test_a_heap_on_the_corner_of_four_strips_outgrows_the_buffers_and_the_batch():
    boxes, sweep = Boxes(CELL), SweepAndPrune()
    for _ in range(80):
        boxes.add(STRIP - 5, 27, 10, 10)
    assert sweep.load(boxes.grid) and sweep.count == 4 * 80
    assert sorted(swept_pairs(sweep)) == [(a, b) for a in range(80) for b in range(a + 1, 80)]


def test_it_refuses_a_box_that_is_too_far_out_and_can_be_used_again():
    boxes, sweep = Boxes(CELL), SweepAndPrune()
    far = [boxes.add(x, 0, 5, 5) for x in (0, 3, 9e14)][-1]
    assert not sweep.load(boxes.grid)
    boxes.remove(far)
    assert sweep.load(boxes.grid) and swept_pairs(sweep) == [(0, 1)]
