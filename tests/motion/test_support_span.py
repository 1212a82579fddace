"""A walk along a straight floor takes a short cut, which must give what the full walk gives."""

import random

import esper
import pytest
from bodies import BODIES, any_body
from pytest import approx
from stepping import ROUNDS, new_world

from ecs_collide import AABB, Circle, Polygon, Position, Segment, TileMap, Walk
from ecs_collide.motion.solve import move_entity
from ecs_collide.motion.state import motion_state

TILES = {
    "/": Polygon([(0, 16), (16, 16), (16, 0)]),
    "\\": Polygon([(0, 0), (16, 16), (0, 16)]),
    "-": AABB(16, 4, one_way=True),
    "_": Segment((0, 11), (16, 13), one_way=True),
    "o": AABB(16, 16, sensor=True),
    "s": None,
}


def hills(rng):
    rows, ground = [["."] * 30 for _ in range(9)], 5
    for column in range(30):
        if column % 3 == 0:
            slope = rng.choice([0, -1 * (ground > 4), ground < 5])
        top = ground - (slope < 0)
        for row in range(9):
            rows[row][column] = "#" if row >= top else rng.choice("." * 30 + "s--_o#")
        if slope:
            rows[top][column] = "/" if slope < 0 else "\\"
        ground = min(ground + slope, 8)
    return ["".join(row) for row in rows]


def walks(seed, way):
    rng = random.Random(seed)
    collisions = new_world()
    x, y = rng.choice([(0, 0), (-1000.3, 77.7), (3e7 + 0.1, -8e7)])
    tiles = TileMap(hills(rng), 16, tiles=TILES)
    esper.create_entity(Position(x, y), tiles)
    slab = Position(x - 200, y + rng.choice([64, 80]))
    esper.create_entity(slab, AABB(rng.choice([200, 300]), 9, one_way=rng.random() < 0.5))
    position, shape = Position(), rng.choice([*BODIES.values(), lambda: AABB(40, 9)])()
    hero = esper.create_entity(position, shape)
    options = Walk(step=rng.choice([0, 4]), snap=rng.choice([None, None, 3]))
    for step in range(150):
        if step % 30 == 0:
            position.xy = x + rng.randrange(-60, 450), y + 20
            slab.x += 1
            speed = rng.choice([1, -1.5, 3, -8, rng.uniform(-20, 20)])
        if step % 10 == 0:
            tiles[min(max(int((position.x - x) / 16 + speed / 4), 0), 29), 5] = rng.choice(".#")
        dx, dy = rng.choice([0, -speed, *[speed] * 8]), rng.choice([0, 0.25, *[9] * 8, -1])
        world = collisions._worlds.synced()
        if way == "full":
            move = move_entity(world, hero, dx, dy, options, False)
        else:
            move = collisions.walk(hero, (dx, dy), step=options.step, snap=options.snap)
        if way == "fresh":
            motion_state(world).movers[hero].span = None
            motion_state(world).spans.clear()
        casts = [(c.entity, *c.point, *c.normal, c.time, c.distance, c.cell) for c in move.contacts]
        numbers = (position.x - x, position.y - y, *move.moved, *move.clip((3, 4)))
        yield numbers, (move.floor, move.on_wall, move.on_ceiling, move.crushed), casts


@pytest.mark.parametrize("seed", range(8 * ROUNDS))
def test_a_span_gives_what_the_full_walk_gives_wherever_it_was_found(seed):
    kept = list(walks(seed, "kept"))
    assert kept == list(walks(seed, "fresh"))
    for (numbers, flags, _), full in zip(kept, walks(seed, "full"), strict=True):
        assert numbers == approx(full[0], abs=1e-4) and flags == full[1]


@any_body
@pytest.mark.parametrize(
    ("rows", "start"),
    [
        (["......", "######"], (20, 0)),
        (["oooooo", "------"], (20, 0)),
        (["..../", ".../#", "../##", "./###"], (36, 0)),
    ],
    ids=["flat", "one-way", "slope"],
)
def test_the_short_cut_is_taken(collisions, body, rows, start):
    tiles = TileMap(rows, 16, tiles=TILES)
    esper.create_entity(Position(), tiles)
    position = Position(*start)
    hero = esper.create_entity(position, BODIES[body](), AABB(30, 30, sensor=True))
    collisions.walk(hero, (0, 99))
    memory, spans = motion_state(collisions._worlds.synced()).movers[hero], []
    for _ in range(8):
        # Only a full walk looks at this, and then drops it.
        memory.heap_proof = []
        assert collisions.walk(hero, (1, 0.25)).on_floor
        spans.append((memory.span, memory.heap_proof))
    assert position.x == start[0] + 8
    assert spans[1:] == [(spans[0][0], [])] * 7


def test_an_edit_renews_only_the_spans_near_it(collisions):
    tiles = TileMap(["." * 40, "#" * 40], 16)
    esper.create_entity(Position(), tiles)
    hero = esper.create_entity(Position(40, 12), Circle(4))
    for _ in range(2):
        collisions.walk(hero, (0, 1))
    memory = motion_state(collisions._worlds.synced()).movers[hero]
    span, tiles[30, 1] = memory.span, "."
    assert collisions.walk(hero, (1, 1)).on_floor and memory.span is span is not None
    tiles[2, 1] = "."
    assert not collisions.walk(hero, (1, 1)).on_floor


@pytest.mark.parametrize("orientation", ["orthogonal", "isometric"])
@pytest.mark.parametrize("nothing", [".", " ", "scenery"])
def test_cells_that_hold_nothing_are_open_space_whatever_their_value(nothing, orientation):
    nothing = nothing[0]
    tiles = TileMap(
        ["#" + nothing * 8] + [nothing * 9] * 8, 16, tiles={"s": None}, orientation=orientation
    )
    assert not tiles._form.may_touch(70, 70, 74, 74)
    tiles[4, 4] = "#"
    assert tiles._form.may_touch(70, 70, 74, 74)
