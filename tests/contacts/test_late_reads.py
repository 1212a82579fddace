"""A hit or a Move that is first read after edits tells the same as one that is read at once."""

import random

import esper
import pygame
import pytest
from oracle import random_position, random_shape
from stepping import ROUNDS, new_world, spawn

from ecs_collide import AABB, Bounce, Circle, Compound, Crowd, PixelMask, Position, Slide, TileMap


def edit(rng, shape):
    if isinstance(shape, TileMap):
        for _ in range(6):
            shape[rng.randrange(4), rng.randrange(3)] = rng.choice([0, 0, 1, 2, 3])
    else:
        block = pygame.Mask((rng.randint(1, 9), rng.randint(1, 9)), fill=True)
        rng.choice([shape.draw, shape.erase])(block, (rng.randint(-3, 6), rng.randint(-3, 6)))


def read(hits, moves):
    casts = [cast for move in moves for cast in move.contacts]
    return (
        [(h.a, h.b, *h.normal, h.depth, *h.point, h.cells, len(h.parts_a)) for h in hits],
        [(cast.entity, *cast.normal, cast.cell) for cast in casts],
    )


def story(seed, is_late):
    rng, collisions = random.Random(seed), new_world()
    edited = [random_shape(rng, kind, whole=True) for kind in (TileMap, PixelMask, PixelMask)]
    # One map serves two entities, and one mask is also a part of two compounds.
    compounds = [Compound([edited[2], Circle(2)]), Compound([edited[1], edited[2]])]
    for shape in *edited, edited[0], *compounds:
        esper.create_entity(random_position(rng, whole=True, spread=7), shape)
    responses = None, Slide(), Bounce(), Crowd()
    shots = [spawn((0, 0), (0, 0), Circle(1, swept=True), response=one) for one in responses]
    log = []
    for _ in range(6):
        for shot in shots:
            heading = pygame.Vector2(40, 0).rotate(rng.uniform(0, 360))
            collisions.teleport(shot.entity, *-heading)
            shot.velocity.xy = heading
        esper.process(1)
        results = collisions.hits + collisions.exited, [shot.velocity.move for shot in shots[1:]]
        answer = None if is_late else read(*results)
        for _ in range(4):
            edit(rng, rng.choice(edited))
            if rng.random() < 0.3:
                collisions.at_point((0, 0))
        log.append(answer or read(*results))
        log.append([edited[0].rows, *[mask.to_mask().count() for mask in edited[1:]]])
    return log


@pytest.mark.parametrize("seed", range(6 * ROUNDS))
def test_edits_of_cells_and_pixels_change_no_result(seed):
    log = story(seed, is_late=True)
    assert log == story(seed, is_late=False) and all(log[0])


@pytest.mark.parametrize("then", ["nothing", "snapshot", "restore"])
def test_a_hit_outlasts_edits_on_both_sides_of_a_snapshot(collisions, then):
    level = TileMap(["###"], 8)
    esper.create_entity(Position(), level)
    esper.create_entity(Position(3, -2), AABB(19, 4))
    esper.process()
    (hit,) = collisions.hits
    level[0, 0] = "."
    state = None if then == "nothing" else collisions.snapshot()
    level[1, 0] = "."
    if then == "restore":
        collisions.restore(state)
    level[2, 0] = "."
    assert (hit.cells, hit.depth) == ([(1, 0), (2, 0), (0, 0)], 2)
    assert level.rows == [".#." if then == "restore" else "..."]
