"""Processors hear of every change to esper's entities, and of nothing else."""

import copy
import gc
import pickle
import random
import tracemalloc

import esper
import numpy as np
import pytest
from stepping import ROUNDS

from ecs_collide import (
    AABB,
    Circle,
    CollisionProcessor,
    MotionProcessor,
    Parent,
    Position,
    Velocity,
)
from ecs_collide.esper_link.journal import journal_of
from ecs_collide.esper_link.tables import EsperView

FUNCTIONS = {name: value for name, value in vars(esper).items() if callable(value)}


class Tag: ...


class Body: ...


def ball(*components):
    return esper.create_entity(Position(), Circle(1), *components)


def found(collisions):
    return collisions.at_point((0.5, 0.5))


def polled(view):
    changed = {}
    return sorted(changed) if view.poll_changes(changed) else None


def churn(count):
    for _ in range(count):
        esper.delete_entity(ball(), immediate=True)


def test_a_poll_names_only_what_has_changed():
    entities, view = [ball(Tag()) for _ in range(50)], EsperView()
    assert polled(view) is None and polled(view) == [] and not view.is_stale()
    esper.delete_entity(entities[3])
    assert view.is_stale() and polled(view) == [entities[3]]
    esper.remove_component(entities[5], Tag)
    esper.add_component(entities[7], Body())
    new = ball()
    assert polled(view) == [entities[5], entities[7], new]
    esper.get_components(Position, Tag)
    esper.switch_world("other")
    esper.switch_world("test")
    assert polled(view) == []


def test_espers_functions_are_left_as_they_are(collisions):
    ball()
    esper.process()
    assert all(getattr(esper, name) is function for name, function in FUNCTIONS.items())


def test_a_shape_is_followed_under_any_alias(collisions):
    ball(Tag())
    entity = esper.create_entity(Position(), Tag())
    assert found(collisions) == [1]
    for alias in Tag, Body:
        esper.add_component(entity, Circle(1), type_alias=alias)
        assert found(collisions) == [1, entity]
        esper.add_component(entity, Tag(), type_alias=alias)
        assert found(collisions) == [1]


@pytest.mark.parametrize("looks_between", [False, True])
def test_a_set_that_esper_drops_and_makes_again_is_followed(collisions, looks_between):
    first, second = ball(), esper.create_entity(Position())
    for giver, taker in (first, second), (second, first), (first, second):
        assert found(collisions) == [giver]
        circle = esper.remove_component(giver, Circle)
        assert not looks_between or found(collisions) == []
        esper.add_component(taker, circle)
    esper.delete_entity(second, immediate=True)
    assert found(collisions) == []


@pytest.mark.parametrize("number", [np.int64, np.int32, np.uint16, np.float64, float])
def test_an_id_may_be_any_number_that_esper_takes(collisions, number):
    entities = [esper.create_entity(Position(), Velocity()) for _ in range(3)]
    esper.add_processor(MotionProcessor(collisions, dt=1))
    balls = collisions.select(Circle)
    assert balls.entities == []
    for entity in entities:
        esper.add_component(number(entity), Circle(1))
    assert found(collisions) == balls.entities == entities
    assert {type(entity) for entity, _ in balls} == {int}
    esper.delete_entity(number(1))
    esper.delete_entity(number(2), immediate=True)
    esper.process()
    assert found(collisions) == balls.entities == [3]


@pytest.mark.parametrize("stranger", [None, "boss", 99, -1, 1 << 70, 1.5, float("nan")])
def test_a_call_that_esper_shrugs_off_does_no_harm(collisions, stranger):
    entity, balls = ball(), collisions.select(Circle)
    assert balls.entities == [entity]
    with pytest.raises(KeyError):
        esper.try_remove_component(stranger, Circle)
    assert found(collisions) == balls.entities == [entity]


def change_at_random(rng):
    alive = [entity for entity in esper.get_entities() if esper.entity_exists(entity)]
    choice, make = rng.random(), rng.choice([Position, Tag, lambda: Circle(1), lambda: AABB(1, 1)])
    if choice < 0.25 or not alive:
        rng.choice([ball, ball, esper.create_entity])()
    elif choice < 0.5:
        esper.add_component(rng.choice(alive), make(), rng.choice([None, None, Tag, Body]))
    elif choice < 0.7:
        esper.try_remove_component(rng.choice(alive), rng.choice([Tag, Body, type(make())]))
    elif choice < 0.92:
        esper.delete_entity(rng.choice(alive), rng.random() < 0.5)
    elif choice < 0.96:
        esper.clear_dead_entities()
    elif choice < 0.995:
        esper.switch_world(rng.choice(["test", "other"]))
    else:
        esper.clear_database()


def holds(entity, kinds):
    return any(isinstance(one, kinds) for one in esper.components_for_entity(entity))


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_several_processors_miss_nothing_however_seldom_each_looks(seed):
    rng, chances = random.Random(seed), [0.5, 0.1, 0.01]
    processors = [CollisionProcessor() for _ in chances]
    for _ in range(2000):
        change_at_random(rng)
        if rng.random() < 0.005:
            processors[rng.randrange(3)] = CollisionProcessor()
        for processor, chance in zip(processors, chances, strict=True):
            if rng.random() < chance:
                alive = filter(esper.entity_exists, esper.get_entities())
                wanted = [e for e in alive if holds(e, Position) and holds(e, (Circle, AABB))]
                assert found(processor) == wanted


@pytest.mark.parametrize("another_reads", [False, True])
def test_one_that_falls_far_behind_starts_afresh_and_keeps_its_pairs(collisions, another_reads):
    other, motion = CollisionProcessor(), MotionProcessor(collisions, dt=1)
    stays, also, goes, loses_shape = [ball() for _ in range(4)]
    child, spark = ball(Parent(goes)), Position(50, 0)
    shapeless, tagged = esper.create_entity(spark, Velocity(1, 0), Tag()), collisions.select(Tag)
    motion.process()
    esper.process()
    assert tagged.entities == [shapeless] and child in found(collisions)
    esper.delete_entity(goes, immediate=True)
    esper.delete_entity(shapeless, immediate=True)
    esper.remove_component(loses_shape, Circle)
    for _ in range(30):
        churn(100)
        assert not another_reads or found(other) == [stays, also]
    assert journal_of(esper._dead_entities).readers[0].is_lost
    late = ball(Tag())
    motion.process()
    esper.process()
    assert found(collisions) == [stays, also, late] and tagged.entities == [late] and spark.x == 51
    assert [(hit.a, hit.b) for hit in collisions.entered] == [(stays, late), (also, late)]
    assert len(collisions.exited) == 8


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_journal_that_nobody_reads_does_not_grow(is_dropped):
    ball()
    collisions = CollisionProcessor()
    assert found(collisions) == [1]
    if is_dropped:
        del collisions
    tracemalloc.start()
    try:
        churn(15_000)
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    # Every id, kept, would take over a megabyte.
    assert held < 300_000


def test_processors_and_cleared_worlds_leave_no_readers_behind(collisions):
    for _ in range(5):
        esper.clear_database()
        assert [ball()] == found(CollisionProcessor()) == found(collisions)
    gc.collect()
    assert len(journal_of(esper._dead_entities).readers) == 1


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda members: members.copy(),
        *[lambda members, n=n: pickle.loads(pickle.dumps(members, n)) for n in (0, 2, 5)],
    ],
)
def test_espers_sets_are_copied_and_pickled_as_plain_sets(collisions, duplicate):
    ball()
    esper.delete_entity(ball())
    assert found(collisions) == [1]
    for members, wanted in (esper._components[Circle], {1, 2}), (esper._dead_entities, {2}):
        assert type(members) is not set and b"ecs_collide" not in pickle.dumps(members)
        assert type(duplicate(members)) is set and duplicate(members) == wanted


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v))])
def test_a_game_may_save_espers_tables_and_write_them_back(collisions, duplicate):
    first, second = ball(), ball()
    assert found(collisions) == [first, second]
    saved = duplicate((esper._entities, esper._components))
    esper.delete_entity(first, immediate=True)
    esper.component_for_entity(second, Position).x = 50
    assert [esper.create_entity(Position(), AABB(1, 1))] == found(collisions)
    for table, values in zip((esper._entities, esper._components), saved, strict=True):
        table.clear()
        table.update(values)
    esper.clear_cache()
    assert found(collisions) == [first, second]
    esper.delete_entity(first, immediate=True)
    assert found(collisions) == [second]


def test_a_world_is_followed_while_another_is_being_asked_about(collisions):
    first = ball()
    assert found(collisions) == [first]
    esper.delete_entity(first)
    second = ball()
    esper.switch_world("other")
    assert found(collisions) == []
    esper.switch_world("test")
    assert found(collisions) == [second]


@pytest.mark.parametrize("how", ["clear", "delete"])
def test_ids_that_are_used_again_are_new_entities(collisions, how):
    ball()
    esper.delete_entity(ball())
    assert found(collisions) == [1]
    if how == "clear":
        esper.clear_database()
    else:
        esper.switch_world("other")
        esper.delete_world("test")
        esper.switch_world("test")
    assert (esper.create_entity(), ball()) == (1, 2)
    assert found(collisions) == [2]
    esper.delete_entity(2)
    assert found(collisions) == []
