"""Every shape against every other, and against rays and points, checked by shapely."""

import itertools
import math
import os
import random

import esper
import pytest
import shapely
from oracle import KINDS, Figure, figure, moved, point_figure, random_position, random_shape
from pygame import Vector2

from ecs_collide import AABB, COMPILED, Capsule, Circle, Segment, collide

ROUNDS = int(os.environ.get("ECS_COLLIDE_ROUNDS", "1"))
LAYOUTS = [((0, 0), False), ((0, 0), True), ((7e6, -3e7), False), ((-9e7, 5e6), True)]
# Near misses within this are too close for shapely's answer to be trusted.
TOLERANCE = 1e-5


def layouts(count, *seed):
    for (origin, whole), number in itertools.product(LAYOUTS, range(count * ROUNDS)):
        yield random.Random(f"{seed} {origin} {whole} {number}"), Vector2(origin), whole


def names(*kinds):
    return " ".join(kind.__name__ for kind in kinds)


def random_motion(rng, whole):
    if whole:
        return Vector2(rng.choice([(40, 0), (0, 40), (-30, 0), (30, 30), (-20, 40), (25, -25)]))
    return Vector2(rng.uniform(5, 60), 0).rotate(rng.uniform(0, 360))


def check_contact(a, at_a, b, at_b, origin):
    one, other = figure(a, at_a, origin), figure(b, at_b, origin)
    contact = collide(a, at_a, b, at_b)
    assert (collide(b, at_b, a, at_a) is None) == (contact is None)
    touching = collide(a, at_a, b, at_b, touching=True)
    if one.gap(other) < 1e-7:
        assert touching is not None
        assert touching.normal.length() == pytest.approx(1)
        assert max(f.gap_to(*touching.point - origin) for f in (one, other)) < TOLERANCE
    elif one.gap(other) > TOLERANCE:
        assert touching is None
    if contact is None:
        assert not one.overlaps(other)
        return False
    assert one.overlaps(other, 1e-7)
    assert contact.normal.length() == pytest.approx(1)
    assert max(f.gap_to(*contact.point - origin) for f in (one, other)) < TOLERANCE
    push = contact.normal * contact.depth
    assert collide(a, moved(at_a, push), b, at_b) is None
    assert not one.shifted(*push).overlaps(other)
    if {type(a), type(b)} <= {AABB, Circle, Segment, Capsule} and contact.depth > 0.01:
        for angle in range(0, 360, 30):
            assert one.shifted(*(push * 0.99).rotate(angle)).overlaps(other, 1e-7)
    return True


def check_cast(cast, mover, motion, target, origin):
    """`mover` is a figure at the start of its motion."""
    if cast is None:
        assert not mover.swept(*motion).overlaps(target)
        return
    assert cast.normal.length() == pytest.approx(1)
    assert cast.normal.dot(motion) < TOLERANCE
    assert cast.distance == pytest.approx(cast.time * motion.length())
    arrived = mover.shifted(*motion * cast.time)
    assert max(f.gap_to(*cast.point - origin) for f in (arrived, target)) < TOLERANCE
    if mover.overlaps(target):
        assert cast.time == 0
        assert cast.normal == -motion.normalize()
    elif cast.time > 0:
        # Just short of the touch: a segment between what has left it and what has arrived is free.
        assert not mover.swept(*motion * (cast.time - 1e-8)).overlaps(target)


@pytest.mark.parametrize("kind_b", KINDS)
@pytest.mark.parametrize("kind_a", KINDS)
def test_every_pair_overlaps_parts_and_casts_as_shapely_says(collisions, kind_a, kind_b):
    overlaps = casts = 0
    for rng, origin, whole in layouts(4 if COMPILED else 2, names(kind_a, kind_b)):
        a, b = random_shape(rng, kind_a, whole), random_shape(rng, kind_b, whole)
        at_a, at_b = (random_position(rng, origin, whole, spread=4) for _ in "ab")
        overlapping = check_contact(a, at_a, b, at_b, origin)
        overlaps += overlapping

        esper.clear_database()
        entity = esper.create_entity(at_b, b)
        assert collisions.in_shape(a, at_a) == ([entity] if overlapping else [])
        motion = random_motion(rng, whole)
        start = moved(at_a, -motion * rng.choice([0, 0.5, 0.5, 1]))
        cast = collisions.shapecast(a, start, motion)
        mover, target = figure(a, start, origin), figure(b, at_b, origin)
        check_cast(cast, mover, motion, target, origin)
        if cast is not None and not mover.overlaps(target, 1e-7):
            casts += 1
            # It was stopped for a reason, and the normal is that of a real surface.
            assert mover.swept(*motion).overlaps(target, 1e-7)
            arrived = mover.shifted(*motion * cast.time)
            # Where corner meets corner, which only whole numbers bring about, it may slip by.
            slips = whole or kind_a is kind_b is Segment
            assert slips or arrived.swept(*cast.normal * -0.01).overlaps(target, 1e-7)
    assert overlaps + casts > 0


@pytest.mark.parametrize("kind", KINDS)
def test_rays_hit_where_shapely_says(collisions, kind):
    hits = 0
    for rng, origin, whole in layouts(6, "ray", names(kind)):
        shape, at = random_shape(rng, kind, whole), random_position(rng, origin, whole, spread=3)
        esper.clear_database()
        esper.create_entity(at, shape)
        target = figure(shape, at, origin)
        for _ in range(6):
            motion = random_motion(rng, whole)
            start = random_position(rng, origin, whole, spread=6).xy - motion * rng.choice([0, 0.5])
            cast = collisions.raycast(start, start + motion)
            assert len(collisions.raycast_all(start, start + motion)) == (cast is not None)
            point = point_figure(*start - origin)
            check_cast(cast, point, motion, target, origin)
            if point.gap(target) > TOLERANCE:
                # A ray hits even what it grazes, and nothing sooner.
                reached = 1 if cast is None else cast.time - 1e-3
                assert point.swept(*motion * max(reached, 0)).gap(target) > 1e-10
            if cast is not None and cast.time > 0:
                hits += 1
                outside = cast.point - origin + cast.normal * 1e-3
                assert not point_figure(*outside).overlaps(target) or not whole
    assert hits > 5


@pytest.mark.parametrize("kind", KINDS)
def test_points_nearest_and_bounds_agree_with_shapely(collisions, kind):
    for rng, origin, whole in layouts(6, "point", names(kind)):
        shape, at = random_shape(rng, kind, whole), random_position(rng, origin, whole, spread=3)
        esper.clear_database()
        entity = esper.create_entity(at, shape)
        target = figure(shape, at, origin)
        for _ in range(10):
            point = random_position(rng, origin, whole, spread=12).xy
            gap = target.gap_to(*point - origin)
            inside = collisions.contains(entity, point)
            assert collisions.at_point(point) == ([entity] if inside else [])
            if gap > TOLERANCE:
                assert not inside
            elif point_figure(*point - origin).overlaps(target):
                assert inside
            nearest = collisions.nearest(point)
            assert nearest.distance == pytest.approx(max(gap, 0), abs=TOLERANCE)
            assert nearest.point.distance_to(point) == pytest.approx(max(gap, 0), abs=TOLERANCE)
            assert target.gap_to(*nearest.point - origin) < TOLERANCE
        box = collisions.bounds(entity)
        left, top, right, bottom = target.bounds()
        around = Figure([(shapely.box(box.left, box.top, box.right, box.bottom), 0)])
        around = around.shifted(*-origin).bounds()
        assert max(around[0] - left, around[1] - top, right - around[2], bottom - around[3]) < 1e-7
        if not origin and kind.__name__ not in ("PixelMask", "TileMap"):
            assert math.dist(around, (left, top, right, bottom)) < 1e-4
