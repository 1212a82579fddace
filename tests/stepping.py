"""Setting up worlds that have a MotionProcessor."""

import itertools
import os
from typing import NamedTuple

import esper

from ecs_collide import CollisionProcessor, MotionProcessor, Position, Velocity

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
_numbers = itertools.count()


class Body(NamedTuple):
    entity: int
    position: Position
    velocity: Velocity


def new_world(**options):
    """Switch to an empty world with both processors, and return its CollisionProcessor."""
    esper.switch_world(f"stepped {next(_numbers)}")
    collisions = CollisionProcessor(**options)
    esper.add_processor(MotionProcessor(collisions), priority=1)
    esper.add_processor(collisions)
    return collisions


def spawn(at, speed, *components, **options):
    position, velocity = Position(*at), Velocity(*speed, **options)
    return Body(esper.create_entity(position, velocity, *components), position, velocity)


def run(steps, dt=1):
    for _ in range(steps):
        esper.process(dt)


def met(body):
    """The entities that its last step met."""
    return [contact.entity for contact in body.velocity.move.contacts]
