"""Crowds that move, grow and shrink, against brute force through `collide`."""

import copy
import math
import os
import random
from dataclasses import dataclass

import esper
import numpy as np
import pytest
from oracle import KINDS, random_shape
from pygame import Vector2

from ecs_collide import (
    AABB,
    ALL,
    COMPILED,
    Circle,
    CollisionProcessor,
    Position,
    Segment,
    Shape,
    collide,
)

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
# Distances are checked by growing a circle or a ray to this much less, and this much more.
SLACK = 1e-3


@dataclass(eq=False)
class Placed:
    """An enabled shape, where it is in the world. None of it is farther than `reach` from there."""

    entity: int
    shape: Shape
    at: Position
    reach: float = math.inf
    ancestors: tuple = ()


def may_pair(a, b):
    accepted = a.layer & b.collides_with and b.layer & a.collides_with
    return bool(accepted) and not (a.static and b.static)


def met_by(bodies, probe, point, reach, touching=False):
    return sorted(
        {
            body.entity
            for body in bodies
            if body.at.xy.distance_to(point) <= body.reach + reach
            and collide(probe, point, body.shape, body.at, touching=touching)
        }
    )


def crossed_by(bodies, start, motion):
    probe = Segment(-motion / 2, motion / 2)
    return met_by(bodies, probe, start + motion / 2, motion.length() / 2, touching=True)


def check_areas(collisions, bodies, point, size, touching, **filters):
    assert collisions.at_point(point, **filters) == met_by(bodies, Circle(1e-5), point, 1)
    corner = Vector2(round(point.x), round(point.y))
    in_rect = met_by(bodies, AABB(*size), corner, math.hypot(*size), touching)
    assert collisions.in_rect((*corner, *size), **filters) == in_rect


def check_nearest(collisions, bodies, point, farthest, **filters):
    def within(distance):
        return met_by(bodies, Circle(distance), point, distance)

    nearest = collisions.nearest(point, farthest, **filters)
    if nearest is None:
        assert within(min(farthest, 1e6) - SLACK) == []
    else:
        assert nearest.distance <= farthest
        assert nearest.entity in within(nearest.distance + SLACK)
        assert within(max(nearest.distance - SLACK, 0)) == []


def check_rays(collisions, bodies, start, motion, **filters):
    casts = collisions.raycast_all(start, start + motion, **filters)
    first = collisions.raycast(start, start + motion, **filters)
    distances = [cast.distance for cast in casts]
    assert distances == sorted(distances)
    if first is None:
        assert casts == []
    else:
        assert (first.entity, first.distance) in [(c.entity, distances[0]) for c in casts]
    # Whether a one-way shape stops a ray is not something that `collide` can tell.
    one_way = {body.entity for body in bodies if body.shape.one_way}
    casts = [cast for cast in casts if cast.entity not in one_way]
    bodies = [body for body in bodies if body.entity not in one_way]
    assert sorted(cast.entity for cast in casts) == crossed_by(bodies, start, motion)
    for cast in casts:
        own = [body for body in bodies if body.entity == cast.entity]
        assert crossed_by(own, start, motion.normalize() * (cast.distance + SLACK))
        if cast.distance > 2 * SLACK:
            assert not crossed_by(own, start, motion.normalize() * (cast.distance - SLACK))


def one_rule(rng):
    return {}


def two_teams(rng):
    """A crowd that only a few things can touch."""
    if rng.random() < 0.95:
        return {"layer": 1, "collides_with": 2}
    return {"layer": 2, "collides_with": ALL, "static": rng.random() < 0.3}


def few_rules(rng):
    layer, collides_with = rng.choice([(1, ALL)] * 6 + [(2, 1), (4, 5), (6, 3)])
    return {"layer": layer, "collides_with": collides_with, "static": rng.random() < 0.15}


def many_rules(rng):
    layer, collides_with = rng.randrange(1, 32), rng.randrange(1, 32)
    return {"layer": layer, "collides_with": collides_with, "static": rng.random() < 0.2}


class Crowd:
    """One world, watched by a processor for each cell size."""

    HALF_SIDE = 150

    def __init__(self, rng, centre, rules, touching, cell_sizes):
        self.rng, self.centre, self.rules, self.touching = rng, Vector2(centre), rules, touching
        self.processors = [
            CollisionProcessor(cell_size=size, touching=touching) for size in cell_sizes
        ]
        for processor in self.processors:
            esper.add_processor(processor)
        self.bodies = []
        self.pairs = []
        # The part of the crowd that changes are drawn from.
        self.focus = slice(None)

    def number(self, low, high, whole):
        """Whole numbers make edges meet each other, and the edges of cells."""
        return self.rng.randint(low, high) if whole else self.rng.uniform(low, high)

    def point(self, whole=False):
        return self.centre + [self.number(-self.HALF_SIDE, self.HALF_SIDE, whole) for _ in "xy"]

    def shape_and_reach(self, whole):
        rng, options = self.rng, self.rules(self.rng)
        if rng.random() < 0.08:
            return random_shape(rng, rng.choice(KINDS), whole, **options), 35
        low, high = rng.choices([(4, 14), (1, 2), (15, 60), (100, 500)], [90, 6, 3.5, 0.5])[0]
        width, height = self.number(low, high, whole), self.number(1, min(high, 30), whole)
        if low == 1 and not whole:
            width /= 50
        if rng.random() < 0.5 and width < 100:
            return Circle(width / 2, **options), width / 2
        return AABB(*rng.sample([width, height], 2), **options), math.hypot(width, height)

    def spawn(self, count):
        for _ in range(count):
            whole = self.rng.random() < 0.6
            shape, reach = self.shape_and_reach(whole)
            at = Position(*self.point(whole))
            self.bodies.append(Placed(esper.create_entity(at, shape), shape, at, reach + 1))

    def some(self, share):
        bodies = self.bodies[self.focus]
        return self.rng.sample(bodies, round(share * len(bodies)))

    def delete(self, share):
        for body in self.some(share):
            self.bodies.remove(body)
            esper.delete_entity(body.entity, immediate=self.rng.random() < 0.5)

    def move(self, share):
        for body in self.some(share):
            whole = body.at.x.is_integer()
            if self.rng.random() < 0.05:
                body.at.xy = self.point(whole)
            else:
                body.at.xy += [self.number(-3, 3, whole) for _ in "xy"]

    def edit(self, share):
        for body in self.some(share):
            for name, value in self.rules(self.rng).items():
                setattr(body.shape, name, value)
            scale = self.rng.choice([0.25, 1, 2])
            body.reach = (body.reach - 1) * scale / body.at.scale + 1
            body.at.scale = scale

    def replace(self, share):
        for body in self.some(share):
            body.shape = copy.deepcopy(body.shape)
            esper.add_component(body.entity, body.shape)

    def overlapping_pairs(self):
        places = np.array([complex(*body.at.xy) for body in self.bodies])
        reaches = np.array([body.reach for body in self.bodies])
        near = np.triu(abs(places - places[:, None]) <= reaches + reaches[:, None], 1)
        candidates = [(self.bodies[i], self.bodies[j]) for i, j in np.argwhere(near)]
        return [
            (a.entity, b.entity)
            for a, b in candidates
            if may_pair(a.shape, b.shape)
            and collide(a.shape, a.at, b.shape, b.at, touching=self.touching)
        ]

    def check_frame(self):
        before, self.pairs = self.pairs, self.overlapping_pairs()
        entered, exited = set(self.pairs) - set(before), set(before) - set(self.pairs)
        esper.process()
        for collisions in self.processors:
            assert [(hit.a, hit.b) for hit in collisions.hits] == self.pairs
            assert [(hit.a, hit.b) for hit in collisions.entered] == sorted(entered)
            assert [(hit.a, hit.b) for hit in collisions.exited] == sorted(exited)

    def check_queries(self):
        rng = self.rng
        for collisions in self.processors:
            layers = rng.choice([ALL, ALL, 1, 2, 12])
            bodies = [body for body in self.bodies if body.shape.layer & layers]
            size = rng.randint(1, 60), rng.randint(1, 60)
            check_areas(collisions, bodies, self.point(), size, self.touching, layers=layers)
            outside = self.point() + Vector2(rng.choice([0, 400]), 0).rotate(rng.uniform(0, 360))
            check_nearest(collisions, bodies, outside, rng.choice([5, math.inf]), layers=layers)
            angle = rng.choice([0, 90, 180, 270, rng.uniform(0, 360), rng.uniform(0, 360)])
            motion = Vector2(rng.choice([20, 100, 400]), 0).rotate(angle)
            check_rays(collisions, bodies, self.point(), motion, layers=layers)


# With cells of 14 or 28 pixels, the strips that a busy grid is swept in end at multiples of this.
STRIP_END = 8192
CELL_SIZES = [None, 0.7, 14, 28, 1000]
WORLDS = {
    "near the origin": ((200, 200), few_rules, False),
    "across the origin": ((0, 0), one_rule, True),
    "across the origin, many layer rules": ((0, 0), many_rules, False),
    "across the end of a strip": ((STRIP_END, STRIP_END), one_rule, False),
    "across a negative end of a strip": ((-3 * STRIP_END, -STRIP_END), few_rules, True),
    "two teams across the origin": ((0, 0), two_teams, True),
    "two teams far away": ((-9e7, 5e7), two_teams, False),
    "far away": ((12_000 * STRIP_END, -9e7), one_rule, True),
}


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("name", WORLDS if COMPILED else list(WORLDS)[::2])
def test_a_changing_world_agrees_with_brute_force(name, seed):
    rng = random.Random(f"{name} {seed}")
    centre, rules, touching = WORLDS[name]
    crowd = Crowd(rng, centre, rules, touching, CELL_SIZES)
    crowd.spawn(400)
    crowd.check_frame()
    assert len(crowd.pairs) > 10
    if rules is many_rules:
        assert len({(body.shape.layer, body.shape.collides_with) for body in crowd.bodies}) > 60
    for moving in rng.sample([1, 1, 0.9, 0.5, 0.03, 0.03, 0], 7):
        crowd.move(moving)
        if moving and rng.random() < 0.5:
            crowd.delete(0.05)
            crowd.spawn(20)
            crowd.edit(0.03)
            crowd.replace(rng.choice([0.02, 0.2]))
        # A query refiles what has moved, so frames must also be tried without one.
        if rng.random() < 0.4:
            crowd.check_queries()
        crowd.check_frame()
    crowd.check_queries()
    crowd.delete(0.9)
    crowd.check_frame()
    crowd.move(1)
    crowd.check_queries()
    crowd.check_frame()


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_changes_to_entities_with_neighbouring_ids_are_all_noticed(seed):
    rng = random.Random(seed)
    crowd = Crowd(rng, (0, 0), one_rule, False, [None])
    crowd.spawn(40)
    for step in range(150):
        if step % 10 == 0:
            first = rng.randrange(35)
            crowd.focus = slice(first, first + 5)
        for change in rng.sample([crowd.replace, crowd.delete, crowd.edit], rng.randint(0, 2)):
            change(rng.choice([0.2, 0.4]))
        crowd.spawn(rng.randint(0, 40 - len(crowd.bodies)))
        if rng.random() < 0.5:
            crowd.check_frame()
        everything = crowd.processors[0].in_rect((-1e4, -1e4, 2e4, 2e4))
        assert everything == [body.entity for body in crowd.bodies]
