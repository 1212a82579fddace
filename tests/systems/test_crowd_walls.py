"""However a crowd presses, none of it enters or crosses a wall. shapely is the judge."""

import random

import esper
import numpy as np
import pygame
import pytest
import shapely
from oracle import figure
from pygame import Vector2
from stepping import ROUNDS, met, new_world, run, spawn

from ecs_collide import (
    AABB,
    COMPILED,
    Capsule,
    Circle,
    Crowd,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
    Velocity,
)

SIDE = 96
INSIDE = 2e-6


def random_member(rng, at):
    size = rng.uniform(2, 6)
    shape = rng.choice(
        [Circle(size)] * 4
        + [AABB(size * 2, size, anchor="center"), Capsule((-size / 2, 0), (size / 2, 0), size / 2)]
        + [Polygon([(-size, size / 2), (size, size / 2), (0, -size)])]
    )
    shape.sensor = rng.random() < 0.05
    return spawn(at, (0, 0), shape, response=Crowd(rng.choice([1, 1, 0.01, 500]))), shape


def build_room(rng):
    """A closed square with a shut door across it at x = 48, as (Position, shape) pairs."""
    corners = [(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)]
    frame = pygame.Mask((SIDE + 2, SIDE + 2), fill=True)
    frame.erase(pygame.Mask((SIDE, SIDE), fill=True), (1, 1))
    rows = [
        "#" * 8,
        "#......#",
        "#......#",
        "#......#",
        "#......#",
        "#.....##",
        "##....##",
        "#" * 8,
    ]
    walls = rng.choice(
        [
            [(Position(), Segment(corners[n - 1], corners[n])) for n in range(4)],
            [(Position(-16, -16), TileMap(rows, 16))],
            [(Position(-1, -1), PixelMask(frame))],
        ]
    )
    lean = rng.choice([0, rng.uniform(-8, 8)])
    door = rng.choice(
        [
            Segment((-lean, -1), (lean, SIDE + 1)),
            AABB(0.01, SIDE),
            Capsule((-lean, 0), (lean, SIDE), 0.1),
        ]
    )
    pillar = rng.choice([Circle(4), Polygon([(0, 0), (9, 2), (1, 5)]), Segment((0, 0), (8, -5))])
    solids = [*walls, (Position(48, 0), door), (Position(rng.uniform(4, 30), 62), pillar)]
    for position, shape in solids:
        shape.static = rng.random() < 0.5
        esper.create_entity(position, shape)
    return solids


class Judge:
    def __init__(self, solids):
        self.pieces = [piece for at, shape in solids for piece in figure(shape, at).pieces]
        self.cores = np.array([core for core, _ in self.pieces])
        self.radii = np.array([radius for _, radius in self.pieces])

    def check_clear(self, body, shape):
        ((core, radius),) = figure(shape, body.position).pieces
        if radius == 0:
            core, radius = core.buffer(-0.1, join_style="mitre"), 0.1
        gaps = shapely.distance(core, self.cores) - radius - self.radii
        assert gaps.min() > -INSIDE, (body, shape)


def steer(rng, bodies):
    speed = rng.choice([0.5, 2, 2, 9, 300])
    target = Vector2(rng.uniform(-60, 160), rng.uniform(-60, 160))
    for body, _ in bodies:
        heading = (target - body.position.xy).normalize()
        body.velocity.xy = heading.rotate(rng.choice([0, 0, 0, rng.uniform(0, 360)])) * speed


@pytest.mark.parametrize("seed", range(5 * ROUNDS))
def test_nobody_enters_a_wall_or_gets_past_a_thin_door(seed):
    rng = random.Random(seed)
    new_world(cell_size=rng.choice([None, 3, 200]))
    judge = Judge(build_room(rng))
    # In a long run there are more than the room can hold.
    count = 14 if seed < 5 else rng.choice([14, 40, 120])
    spots = [(rng.choice([20, 30, 70]), rng.choice([20, 40])) for _ in range(count)]
    bodies = [random_member(rng, spot) for spot in spots]
    for step in range(48 if seed < 5 else 200):
        if step % 12 == 0:
            steer(rng, bodies)
        esper.process(rng.choice([1, 1, 1, 0.3]))
        for (body, shape), spot in zip(bodies, spots, strict=True):
            x, y = body.position.xy
            assert 0 < x < SIDE and 0 < y < SIDE and not body.velocity.move.crushed
            assert abs(x - 48) < 8 or (x < 48) == (spot[0] < 48)
            if step % 4 == 0:
                judge.check_clear(body, shape)


@pytest.mark.parametrize("seed", range((4 if COMPILED else 2) * ROUNDS))
def test_a_moving_solid_keeps_a_crowd_on_its_own_side(seed):
    """One that `pushes` at any speed, and any other while it is slower than they are wide."""
    rng = random.Random(seed)
    new_world()
    pushes = seed % 2 == 1
    options = {"pushes": pushes}
    shape = rng.choice([AABB(0.5, 4000, **options), Segment((0, 0), (0, 4000), **options)])
    plough = spawn((0, -2000), (0, 0), shape)
    bodies = [random_member(rng, (rng.uniform(8, 50), rng.uniform(-20, 20))) for _ in range(12)]
    touched = set()
    for step in range(40):
        if step % 5 == 0:
            plough.velocity.x = rng.choice([-2, 3, 25, 90]) if pushes else rng.uniform(-0.4, 0.9)
            for body, _ in bodies:
                body.velocity.xy = rng.uniform(-6, 1), -body.position.y / 50
        run(1)
        judge = Judge([(plough.position, shape)])
        for body, own in bodies:
            assert body.position.x > plough.position.x
            judge.check_clear(body, own)
            touched.update(met(body))
    assert plough.entity in touched


def test_it_slides_along_tiles_with_no_loss_of_speed():
    new_world()
    esper.create_entity(Position(0, 8), TileMap(["#" * 20], 8))
    bodies = [
        spawn((x, 0), (2, 1), shape, response=Crowd())
        for x, shape in [(10, Circle(8)), (40, AABB(8, 8))]
    ]
    run(40)
    assert [body.position.xy for body in bodies] == [(90, 0), (120, 0)]


def test_a_crowd_drains_through_a_doorway():
    collisions = new_world()
    esper.create_entity(Position(0, -88), TileMap([*"#####", ".", *"#####"], 16))
    for n in range(12):
        spawn((-20 - 9 * (n // 4), 9 * (n % 4) - 13), (0, 0), Circle(4), response=Crowd())
    crowd = collisions.select(Velocity)
    for _ in range(120):
        crowd.set_velocities([(1, -y / 30 * (x < 8)) for x, y in crowd.points()])
        run(1)
    assert min(x for x, _ in crowd.points()) > 20


def test_a_one_way_shape_holds_from_one_side_only():
    new_world()
    esper.create_entity(Position(-50, 0), AABB(100, 2, one_way=True))
    above = [spawn((0, -y), (0, 2), Circle(4), response=Crowd()) for y in (5, 14, 23)]
    below = spawn((30, 20), (0, -2), Circle(4), response=Crowd())
    run(20)
    assert [body.position.y for body in above] == pytest.approx([-4, -12, -20], abs=0.25)
    assert below.position.y == -20


@pytest.mark.parametrize("pushes", [False, True])
def test_a_row_that_a_moving_wall_drives_back_is_not_squashed(pushes):
    new_world()
    wall = spawn((-10, -50), (1, 0), AABB(10, 100, pushes=pushes))
    row = [spawn((8 + 16 * n, 0), (-0.5, 0), Circle(8), response=Crowd()) for n in range(4)]
    run(60)
    assert wall.position.x == 50
    assert [body.position.x for body in row] == pytest.approx([68, 84, 100, 116], abs=0.5)
