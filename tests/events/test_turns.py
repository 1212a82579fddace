"""Pairs that no handler wants take no turn, and nobody can tell."""

import random

import esper
import pytest

from ecs_collide import HIT, Circle, CollisionProcessor, Parent, Position


class Rare: ...


class Other: ...


def ids(hits):
    return [(hit.a, hit.b) for hit in hits]


def play(seed, every_pair_takes_a_turn):
    """A listener for HIT gives every pair a turn, which is the behaviour to match."""
    esper.clear_database()
    rng, collisions, story = random.Random(seed), CollisionProcessor(), []
    shapes = {}

    def spawn():
        shape, extra = Circle(8), [Rare()] if rng.random() < 0.1 else []
        place = Position(rng.uniform(0, 80), rng.uniform(0, 80))
        shapes[esper.create_entity(place, shape, *extra)] = shape

    def meddle(hit):
        story.append((hit.a, hit.b))
        entity, choice = rng.choice(list(shapes)), rng.randrange(12)
        if not esper.entity_exists(entity):
            spawn()
        elif choice == 0:
            esper.delete_entity(entity, immediate=rng.random() < 0.5)
        elif choice in (1, 2):
            shapes[entity].enabled = not shapes[entity].enabled
        elif choice == 3:
            esper.add_component(entity, rng.choice([Rare, Other])())
        elif choice == 4:
            shape = Circle(8)
            shapes[esper.create_entity(Position(9, 0), shape, Parent(entity))] = shape
        elif choice == 5:
            story.append(collisions.at_point((40, 40)))
        elif choice == 6:
            story.append(ids(collisions.hits))
        elif choice == 7 and rng.random() < 0.05:
            collisions.on_hit(Other)(lambda hit: story.append(("other", hit.a, hit.b)))

    def listen(hit):
        pass

    for _ in range(40):
        spawn()
    if every_pair_takes_a_turn:
        esper.set_handler(HIT, listen)
    collisions.on_hit(Rare, Circle)(meddle)
    collisions.on_exit(Rare)(meddle)
    for _ in range(10):
        esper.clear_dead_entities()
        for _, (position,) in collisions.select(Position):
            position.x += rng.uniform(-1, 1)
        collisions.process()
        story.append([ids(collisions.entered), ids(collisions.exited)])
        if rng.random() < 0.5:
            story.append(ids(collisions.hits))
    return story


@pytest.mark.parametrize("seed", range(8))
def test_it_is_as_if_every_pair_took_its_turn(seed):
    story = play(seed, False)
    assert story == play(seed, True) and len(story) > 20
