"""The hash table of pairs, against a dict."""

import itertools
import random

import pytest

from ecs_collide import Circle, Position
from ecs_collide.colliders.collider import NO_FORM, Collider, DirtyQueue, Side
from ecs_collide.colliders.keys import KIND_BITS
from ecs_collide.contacts.pair_table import NEXT, NO_ROW, PairTable
from ecs_collide.contacts.sub_shapes import NO_SUB_SHAPE

DIRTY, SHAPE, POSITION = DirtyQueue(), Circle(1), Position()


def key(entity, kind=2):
    return entity << KIND_BITS | kind


def add(table, key_a, sub_a, key_b, sub_b):
    a, b = Collider(DIRTY, key_a, SHAPE, POSITION), Collider(DIRTY, key_b, SHAPE, POSITION)
    return table.add(Side(a, sub_a, SHAPE, NO_FORM), Side(b, sub_b, SHAPE, NO_FORM), 0, 0)


def chain_length(table, row):
    return 0 if row == NO_ROW else 1 + chain_length(table, table.get(row, NEXT))


@pytest.mark.parametrize("first_entity", [1, 1 << 42])
def test_it_agrees_with_a_dict_and_uses_freed_rows_again(first_entity):
    rng, table, model, most = random.Random(0), PairTable(), {}, 0
    keys = [key(first_entity + n, kind) for n in range(12) for kind in (1, 2)]
    subs = [NO_SUB_SHAPE, 0, 1, 31]
    names = [(a, m, b, n) for a, b in itertools.combinations(keys, 2) for m in subs for n in subs]
    for name in rng.choices(names, k=4000):
        assert table.row_of(*name) == model.get(name, NO_ROW)
        if name in model:
            table.end(model[name])
            table.free(model.pop(name))
        else:
            model[name] = add(table, *name)
        assert table.row_of(*name) == model.get(name, NO_ROW) and table.count == len(model)
        most = max(most, len(model))
    assert table.used == most > 1000


@pytest.mark.parametrize(
    "name_of",
    [
        lambda n: (key(n), NO_SUB_SHAPE, key(n + 1), NO_SUB_SHAPE),
        lambda n: (key(1), NO_SUB_SHAPE, key(n + 2), NO_SUB_SHAPE),
        lambda n: (key(n << 10), NO_SUB_SHAPE, key(1 << 30), NO_SUB_SHAPE),
        lambda n: (key(n // 50), NO_SUB_SHAPE, key(50 + n % 50), NO_SUB_SHAPE),
        lambda n: (key(1), n, key(2), NO_SUB_SHAPE),
        lambda n: (key(1), NO_SUB_SHAPE, key(2), n << 8),
    ],
    ids=["a row", "a star", "strides", "all with all", "cells", "a column of cells"],
)
def test_regular_keys_are_spread_over_the_buckets(name_of):
    table = PairTable()
    for n in range(2000):
        add(table, *name_of(n))
    lengths = [chain_length(table, head) for head in table.heads]
    assert sum(lengths) == 2000 and max(lengths) <= 8
