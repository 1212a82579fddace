"""A game's own components: copied deeply, and written in place wherever Python allows."""

import copy
import enum
import pickle
import random
import threading
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

import esper
import pytest
from pygame import Rect, Vector2

from ecs_collide import AABB, Circle, Compound, LevelObject, Position


@dataclass
class Bag:
    items: list = field(default_factory=list)


@dataclass(slots=True)
class Slotted:
    value: int


@dataclass(frozen=True)
class Frozen:
    items: list


class Pair(NamedTuple):
    items: list


class Mood(enum.Enum):
    CALM = 1


class Heading(Vector2):
    def update(self):
        raise AssertionError("a game's own method")


class Tags(set): ...


class Queue(list): ...


class Hurtbox(AABB):
    __slots__ = ("__dict__", "damage")


class Cached:
    """Leaves out what cannot be copied."""

    def __init__(self):
        self.value, self.lock = 1, threading.Lock()

    def __getstate__(self):
        return {"value": self.value}


class Moody:
    """Its own code fails when told to."""

    fails_in = ""

    def __init__(self):
        self.value = 1

    def __getstate__(self):
        return [self.value]

    def __setstate__(self, state):
        (self.value,) = state
        if self.value == 1 and Moody.fails_in == "__setstate__":
            raise OSError("not now")


class Touchy:
    def __deepcopy__(self, memo):
        if Moody.fails_in == "__deepcopy__":
            raise OSError("not now")
        return Touchy()


WAYS = [lambda state: state, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))]
each_way = pytest.mark.parametrize("way", WAYS, ids=["itself", "copied", "pickled"])

IN_PLACE = {
    "dataclass": (lambda: Bag([[1]]), lambda bag: bag.items[0].append(2)),
    "slots": (lambda: Slotted(1), lambda slotted: delattr(slotted, "value")),
    "namespace": (lambda: SimpleNamespace(a=1), lambda space: setattr(space, "b", 2)),
    "vector": (lambda: Heading(1, 2), lambda heading: setattr(heading, "x", 5)),
    "rect": (lambda: Rect(1, 2, 3, 4), lambda rect: rect.move_ip(1, 1)),
    "set": (lambda: Tags("ab"), lambda tags: tags.add("c")),
    "list": (lambda: Queue([[1]]), lambda queue: queue[0].append(queue.pop())),
    "deque": (lambda: deque([1]), lambda queue: queue.append(2)),
    "dict": (lambda: OrderedDict(a=1), lambda table: table.update(a=2, b=3)),
    "level object": (lambda: LevelObject("a", "b", {"c": 1}), lambda it: it.properties.clear()),
}
REPLACED = {
    "frozen": (lambda: Frozen([1]), lambda frozen: frozen.items.append(2)),
    "tuple": (lambda: Pair([1]), lambda pair: pair.items.append(2)),
    "defaultdict": (lambda: defaultdict(int, a=1), lambda table: table["b"]),
    "enum": (lambda: Mood.CALM, repr),
    "number": (lambda: 7, repr),
}


@each_way
@pytest.mark.parametrize("name", [*IN_PLACE, *REPLACED])
def test_values_come_back_again_and_again(collisions, name, way):
    make, change = (IN_PLACE | REPLACED)[name]
    component = make()
    kind, entity = type(component), esper.create_entity(component)
    original = collisions.snapshot(*[kind] * (kind is not LevelObject))
    change(component)
    state = way(original)
    for _ in range(2):
        collisions.restore(state)
        restored = esper.component_for_entity(entity, kind)
        assert (type(restored), restored) == (kind, make())
        if name in IN_PLACE:
            assert (restored is component) == (state is original)
        change(restored)


@each_way
def test_a_random_generator_gives_the_same_numbers_again(collisions, way):
    rng = random.Random(1)
    entity = esper.create_entity(rng)
    state = collisions.snapshot(random.Random)
    drawn = rng.random()
    collisions.restore(way(state))
    assert esper.component_for_entity(entity, random.Random).random() == drawn


@each_way
def test_references_between_components_stay_references(collisions, way):
    position, part, frozen = Position(), Circle(1), Frozen([])
    bag, hurtbox = Bag([position, part, frozen]), Hurtbox(1, 1)
    bag.items.append(bag)
    hurtbox.owner = bag
    frozen.items.append(position)
    first = esper.create_entity(position, Compound([part]), frozen)
    second = esper.create_entity(bag, hurtbox)
    state = collisions.snapshot(Bag, Frozen)
    bag.items.clear()
    collisions.restore(way(state))
    position, compound, frozen = esper.components_for_entity(first)
    bag, hurtbox = esper.components_for_entity(second)
    assert list(map(id, bag.items)) == list(map(id, [position, compound.parts[0], frozen, bag]))
    assert hurtbox.owner is bag
    assert frozen.items[0] is position


@each_way
def test_components_that_no_entity_has_are_saved_in_place_too(collisions, way):
    crouching, home, frozen = Hurtbox(4, 2), Position(1, 1), Frozen([Circle(1)])
    crouching.shadow = shadow = Circle(3)
    entity = esper.create_entity(Bag([{"low": crouching}, Slotted(home)]), frozen)
    original = collisions.snapshot(Bag, Frozen)
    crouching.height = home.x = shadow.radius = frozen.items[0].radius = 9
    state = way(original)
    collisions.restore(state)
    bag, new_frozen = esper.components_for_entity(entity)
    found = [bag.items[0]["low"], bag.items[1].value, new_frozen.items[0]]
    assert (found[0].height, found[0].shadow.radius, found[1].x, found[2].radius) == (2, 3, 1, 1)
    assert (found == [crouching, home, frozen.items[0]]) == (state is original)


def test_a_position_that_no_world_had_seen_starts_its_path_where_it_was_made(collisions):
    start = Position(0, 0)
    esper.create_entity(Position(50, -5), AABB(1, 10), Bag([start]))
    state = collisions.snapshot(Bag)
    for _ in range(2):
        esper.create_entity(start, Circle(1, swept=True))
        start.x = 100
        esper.process()
        assert len(collisions.hits) == 1
        collisions.restore(state)


def test_references_to_unlisted_components_and_to_processors_are_not_copied(collisions):
    lock = threading.Lock()
    bag = Bag([lock, collisions, collisions.select(Bag)])
    entity = esper.create_entity(bag, lock)
    collisions.restore(collisions.snapshot(Bag))
    assert bag.items[:2] == [lock, collisions]
    assert bag.items[2].entities == [entity]


@each_way
def test_a_subclass_has_its_attributes_saved(collisions, way):
    hurtbox = Hurtbox(4, 4)
    hurtbox.damage, hurtbox.victims = 3, [1]
    entity = esper.create_entity(hurtbox)
    state = collisions.snapshot()
    hurtbox.damage, hurtbox.width, hurtbox.later = 0, 9, True
    hurtbox.victims.append(2)
    collisions.restore(way(state))
    restored = esper.component_for_entity(entity, Hurtbox)
    assert (restored.damage, restored.width, vars(restored)) == (3, 4, {"victims": [1]})


def test_a_component_is_listed_by_its_alias_or_by_a_base_class(collisions):
    aliased, derived = Slotted(1), Queue([1])
    esper.add_component(esper.create_entity(derived), aliased, type_alias=Bag)
    state = collisions.snapshot(Bag, list)
    aliased.value, derived[0] = 2, 2
    collisions.restore(state)
    assert (aliased.value, derived) == (1, [1])


def test_what_getstate_leaves_out_is_left_alone(collisions):
    cached = Cached()
    esper.create_entity(cached)
    lock, state = cached.lock, collisions.snapshot(Cached)
    cached.value = 2
    collisions.restore(state)
    assert (cached.value, cached.lock) == (1, lock)


def test_a_type_that_cannot_be_copied_is_named(collisions):
    esper.create_entity(Bag([threading.Lock()]))
    with pytest.raises(TypeError, match=r"a Bag cannot be copied.*lock"):
        collisions.snapshot(Bag)


@pytest.mark.parametrize(
    ("method", "message"),
    [("__deepcopy__", "a Touchy cannot be copied"), ("__setstate__", "a Moody could not be")],
)
def test_a_restore_that_fails_changes_nothing(collisions, monkeypatch, method, message):
    bag, moody, position = Bag([1]), Moody(), Position()
    esper.create_entity(position, Circle(1), bag, moody, Touchy())
    state = collisions.snapshot(Bag, Moody, Touchy)
    items = bag.items = [2]
    moody.value = position.x = 2
    esper.create_entity(Position(), Circle(5))
    esper.process()
    before = collisions.snapshot().checksum
    monkeypatch.setattr(Moody, "fails_in", method)
    with pytest.raises(TypeError, match=f"{message}.*not now"):
        collisions.restore(state)
    assert bag.items is items
    assert (moody.value, collisions.snapshot().checksum) == (2, before)
