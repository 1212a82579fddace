"""The hash table of pairs, against a dict."""

import itertools
import random
from collections import Counter

import pytest

from ecs_collide import Circle, Position
from ecs_collide.colliders.collider import Collider, DirtyQueue
from ecs_collide.colliders.keys import KIND_BITS
from ecs_collide.contacts.pair import Pair
from ecs_collide.contacts.pair_table import NO_ROW, PairTable
from ecs_collide.contacts.pairs_by_entity import PairsByEntity
from ecs_collide.contacts.sub_shapes import NO_SUB_SHAPE

DIRTY, SHAPE, POSITION = DirtyQueue(), Circle(1), Position()


def key(entity, kind=2):
    return entity << KIND_BITS | kind


def make_pair(key_a, sub_a, key_b, sub_b):
    a, b = Collider(DIRTY, key_a, SHAPE, POSITION), Collider(DIRTY, key_b, SHAPE, POSITION)
    return Pair(a, sub_a, b, sub_b, 0)


def chain_lengths(table):
    buckets = Counter(table.hashes[row] % len(table.heads) for row in range(table.count()))
    return list(buckets.values())


def find(table, name):
    row = table.row_of(*name)
    return None if row == NO_ROW else table.pair(row)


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
        assert find(table, name) is model.get(name)
        if name in model:
            table.remove(table.row_of(*name))
            del model[name]
        else:
            model[name] = make_pair(*name)
            table.add(model[name])
        assert find(table, name) is model.get(name) and table.count() == len(model)
        sizes.append(len(table.heads))
    assert max(sizes) > 2000 and sizes[-1] == sizes[0] and set(table.heads) == {NO_ROW}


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
    lengths = chain_lengths(table)
    assert sum(lengths) == 2000 and max(lengths) <= 8


def test_a_steady_pair_catches_up_when_it_is_asked_for_wherever_its_row_has_gone():
    table = PairTable()
    names = [(key(n), NO_SUB_SHAPE, key(n + 1), NO_SUB_SHAPE) for n in range(200)]
    for n, name in enumerate(names):
        table.add(make_pair(*name))
        table.keep_steady(n, 7, (n, 1), (2, -n))
    for name in names[:-5]:
        table.remove(table.row_of(*name))
    for n in range(195, 200):
        row = table.row_of(*names[n])
        assert table.is_steady_in(row, 7) and table.row_of(key(n), 0, key(n + 1), 0) == NO_ROW
        pair = table.pair(row)
        assert (pair.frame_id, pair.a_x, pair.a_y, pair.b_x, pair.b_y) == (7, n, 1, 2, -n)
        assert not table.is_steady(row)


def test_the_index_gives_each_entity_its_own_pairs():
    rng, table = random.Random(1), PairTable()
    for a, b in rng.sample(list(itertools.combinations(range(0, 4000, 50), 2)), 150):
        table.add(make_pair(key(a), NO_SUB_SHAPE, key(b), NO_SUB_SHAPE))
    index = PairsByEntity(table)
    for entity in range(0, 4000, 25):
        found = []
        index.add_pairs(entity, found)
        wanted = [pair for pair in table.pairs if key(entity) in (pair.key_a, pair.key_b)]
        assert sorted(map(id, found)) == sorted(map(id, wanted))
