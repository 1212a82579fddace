"""Pairs that no handler wants take no turn, and nothing shows it."""

import random
from contextlib import suppress

import esper
import pytest
from stateful.game import CHANGES, SCENES, Game
from stateful.model import Hurtbox, Tag
from stepping import ROUNDS

from ecs_collide import Circle, CollisionProcessor, Parent, Position, Velocity


class Rare: ...


FILTERS = [
    (Tag, None),
    (Rare, Position),
    (Parent, Tag),
    ((Circle, Rare), None),
    (Hurtbox, Velocity),
]


def story(seed, hears_all):
    rng, collisions, log = random.Random(seed), CollisionProcessor(), []
    game = Game(collisions, rng.random() < 0.5, lambda: None)

    def act():
        choice = rng.random()
        if choice < 0.3:
            esper.add_component(game.any_entity(rng), rng.choice([Tag, Rare])())
        elif choice < 0.35:
            listen(rng.choice(["on_enter", "on_hit", "on_exit"]))
        else:
            getattr(game, rng.choice([*CHANGES, "toggle_enabled", "delete_later"]))(rng)

    def listen(event):
        number = len(log)

        @getattr(collisions, event)(*rng.choice(FILTERS))
        def hear(hit):
            log.append((event, number, hit.a, hit.b, hit.time, hit.depth))
            if rng.random() < 0.3:
                act()
            elif rng.random() < 0.01:
                raise ZeroDivisionError

    if hears_all:
        collisions.on_hit(None)(lambda hit: None)
    listen("on_hit")
    game.enter_scene(SCENES[0], rng)
    for _ in range(25):
        for _ in range(3):
            act()
        with suppress(ZeroDivisionError):
            esper.process()
        lists = collisions.entered, collisions.hits, collisions.exited
        log.append([[(hit.a, hit.b) for hit in hits] for hits in lists])
    esper.switch_world("test")
    for name in set(SCENES) & set(esper.list_worlds()):
        esper.delete_world(name)
    return log


@pytest.mark.parametrize("seed", range(12 * ROUNDS))
def test_a_handler_of_all_hits_that_does_nothing_changes_nothing(seed):
    assert story(seed, hears_all=False) == story(seed, hears_all=True)
