"""The hash table of pairs, against a dict."""

import itertools
import random

import pytest

from ecs_collide import Circle, Position
from ecs_collide.colliders.collider import Collider, DirtyQueue
from ecs_collide.colliders.keys import KIND_BITS
from ecs_collide.contacts.pair import Pair
from ecs_collide.contacts.pair_table import PairTable
from ecs_collide.contacts.sub_shapes import NO_SUB_SHAPE

DIRTY, SHAPE, POSITION = DirtyQueue(), Circle(1), Position()


def key(entity, kind=2):
    return entity << KIND_BITS | kind


def make_pair(key_a, sub_a, key_b, sub_b):
    a, b = Collider(DIRTY, key_a, SHAPE, POSITION), Collider(DIRTY, key_b, SHAPE, POSITION)
    return Pair(a, sub_a, b, sub_b, 0)


def chain_lengths(table):
    for pair in table.buckets:
        length = 0
        while pair is not None:
            length, pair = length + 1, pair.next_in_bucket
        yield length


@pytest.mark.parametrize("first_entity", [1, 1 << 42])
def test_it_agrees_with_a_dict_as_it_grows_and_shrinks(first_entity):
    rng, table, model, sizes = random.Random(0), PairTable(), {}, []
    keys = [key(first_entity + n, kind) for n in range(12) for kind in (1, 2)]
    subs = [NO_SUB_SHAPE, 0, 1, 31]
    names = [(a, m, b, n) for a, b in itertools.combinations(keys, 2) for m in subs for n in subs]
    for name in rng.choices(names, k=3000) + [None] * 3000:
        if name is None and not model:
            break
        name = name or rng.choice(list(model))
        assert table.find(*name) is model.get(name)
        if name in model:
            table.remove(model.pop(name))
        else:
            model[name] = make_pair(*name)
            table.add(model[name])
        assert table.find(*name) is model.get(name) and table.count == len(model)
        sizes.append(len(table.buckets))
    assert max(sizes) > 2000 and sizes[-1] == sizes[0] and not any(chain_lengths(table))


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
        table.add(make_pair(*name_of(n)))
    lengths = list(chain_lengths(table))
    assert sum(lengths) == 2000 and max(lengths) <= 8
