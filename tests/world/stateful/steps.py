"""The model of a MotionProcessor's step.

With no response, it is the Python loop. A response must keep the promises in `check_response`. And
where no ride or push is remembered, the step must equal that of a new copy of the world, in which
Slide and Walk are replaced by the calls.
"""

import copy
import itertools
from collections import Counter
from dataclasses import dataclass

import esper
import pytest
from pygame import Vector2
from test_changing_worlds import may_pair

from ecs_collide import (
    Bounce,
    CollisionProcessor,
    Crowd,
    MotionProcessor,
    Parent,
    Position,
    Slide,
    TileMap,
    Velocity,
    Walk,
    collide,
)

from .model import COIN, SOLID_PART, facets_of, has_extent, living, placed_shapes


@dataclass
class Moving:
    """An entity, and what the Python loop would make of it."""

    entity: int
    position: Position
    velocity: Velocity
    start: Vector2
    speed: Vector2

    @property
    def response(self):
        return self.velocity.response


def moving_entities(dt):
    return [
        Moving(entity, position, velocity, position.xy, velocity.xy + velocity.acceleration * dt)
        for entity, (position, velocity) in sorted(esper.get_components(Position, Velocity))
        if esper.entity_exists(entity)
    ]


def values():
    return [(one.entity, repr(one.position), repr(one.velocity)) for one in moving_entities(0)]


def check_step(rng, collisions, motion, pairs):
    """Takes one step. Returns the pairs of entities that must be hits at the next frame."""
    dt = rng.choice([1, 1, 0.3, 0])
    hold_maps_with_coins()
    check_refusal(motion, dt)
    movers = moving_entities(dt)
    responders = [one for one in movers if one.response]
    wanted = None
    if not pairs.is_pressed and rng.random() < 0.5:
        forget_rides(collisions)
        wanted = step_of_a_copy(dt)
    places = {one.position: (*one.start, one.position.angle) for one in movers}
    for one in movers:
        x, y, angle = places[one.position]
        x, y = x + one.speed.x * dt, y + one.speed.y * dt
        places[one.position] = x, y, angle + one.velocity.spin * dt

    motion.process(dt)

    assert wanted in (None, values())
    for one in movers:
        if not one.response:
            assert (*one.velocity.xy, one.velocity.move) == (*one.speed, None)
        if all(other.position is not one.position for other in responders):
            assert (*one.position.xy, one.position.angle) == places[one.position]
    pairs.responders |= {one.entity for one in responders}
    members = [one for one in responders if isinstance(one.response, Crowd)]
    pairs.is_pressed = len(members) > 0 if dt else pairs.is_pressed
    bodies = [body for body in placed_shapes() if has_extent(body.shape)]
    return set().union(*[check_response(one, responders, bodies, dt) for one in responders])


def hold_maps_with_coins():
    """If such a map runs into something, the cells of the hit may not tell which pair it is."""
    for _, (tilemap, velocity) in esper.get_components(TileMap, Velocity):
        if COIN in tilemap.tiles:
            velocity.response = None


def check_refusal(motion, dt):
    """A response on a child or on a shared Velocity stops the step, and is then taken off."""
    movers = moving_entities(dt)
    uses = Counter(one.velocity for one in movers)
    faulty = [
        one
        for one in movers
        if one.response and (uses[one.velocity] > 1 or esper.has_component(one.entity, Parent))
    ]
    if faulty:
        before, names = values(), "|".join(str(one.entity) for one in faulty)
        with pytest.raises(ValueError, match=rf"^entit\w+ ({names})\b"):
            motion.process(dt)
        assert values() == before
        for one in faulty:
            one.velocity.response = None


def forget_rides(collisions):
    for entity, position in esper.get_component(Position):
        collisions.teleport(entity, position.x, position.y)


def step_of_a_copy(dt):
    home = esper.current_world
    world = copy.deepcopy({entity: esper.components_for_entity(entity) for entity in living()})
    esper.switch_world("copy")
    for entity, components in sorted(world.items()):
        esper._entity_count = itertools.count(entity)
        esper.create_entity(*components)
    collisions, movers = CollisionProcessor(), moving_entities(dt)
    solid = {body.entity for body in placed_shapes() if is_solid(body)}
    called = [one for one in movers if one.response and not isinstance(one.response, Crowd)]
    if any(isinstance(one.response, Bounce) or one.entity not in solid for one in called):
        called = []
    for one in called:
        esper.remove_component(one.entity, Velocity)
    MotionProcessor(collisions).process(dt)
    for one in called:
        move_by_call(collisions, one, dt)
        esper.add_component(one.entity, one.velocity)
    result = values()
    esper.switch_world(home)
    esper.delete_world("copy")
    return result


def move_by_call(collisions, one, dt):
    one.position.angle += one.velocity.spin * dt
    motion, layers = one.speed * dt, one.response.layers
    if isinstance(one.response, Walk):
        move = collisions.walk(one.entity, motion, layers=layers, step=one.response.step)
    else:
        move = collisions.move_and_slide(one.entity, motion, layers=layers)
    one.velocity.xy = move.clip(one.speed)


def solid_part(body):
    return facets_of(body.shape)[SOLID_PART]


def is_solid(body):
    return not body.shape.sensor and has_extent(solid_part(body))


def family_of(body):
    return (body.entity, *body.ancestors)[-1]


def blocks(other, own, layers):
    agree = other.shape.layer & own.shape.collides_with & layers
    agree = agree and own.shape.layer & other.shape.collides_with
    return agree and is_solid(other) and family_of(other) != own.entity


def check_response(one, responders, bodies, dt):
    move, response = one.velocity.move, one.response
    if isinstance(response, (Slide, Walk)):
        assert one.velocity.xy == move.clip(one.speed)
    elif isinstance(response, Crowd) or not move.contacts:
        assert one.velocity.xy == one.speed
    # What shares its Position, or that of another that responds, is moved behind its back.
    uses = Counter(position for _, position in esper.get_component(Position))
    if any(uses[other.position] > 1 for other in responders):
        return set()
    assert move.moved.distance_to(one.position.xy - one.start) < 1e-6
    shapes = [body for body in bodies if body.entity == one.entity]
    own = [body for body in shapes if is_solid(body)] or shapes
    near = [(a, b) for a in own for b in bodies if blocks(b, a, response.layers)]
    others = {other.entity for other in responders} - {one.entity}
    if not near and not (others and isinstance(response, (Bounce, Crowd))):
        assert move.moved.distance_to(one.speed * dt) < 1e-6 and move.contacts == []
    is_paused = isinstance(response, Crowd) and dt == 0
    for a, b in [] if move.crushed or is_paused else near:
        if family_of(b) not in others and not b.shape.one_way:
            contact = collide(solid_part(a) if is_solid(a) else a.shape, a.at, solid_part(b), b.at)
            assert contact is None or contact.depth < 1e-4
    stopped = set()
    for cast in move.contacts:
        met = [(a, b) for a, b in near if b.entity == cast.entity and b.shape is cast.shape]
        assert met or cast.entity in others
        if met and all(may_pair(a.shape, b.shape) for a, b in met):
            stopped.add((min(one.entity, cast.entity), max(one.entity, cast.entity)))
    return stopped
