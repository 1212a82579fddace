"""Balls among balls, on lifts and in tight places."""

import itertools
import math
import random

import esper
import pytest
from pygame import Vector2
from pytest import approx
from stepping import ROUNDS, met, new_world, run, spawn

from ecs_collide import AABB, Bounce, Capsule, Circle, Polygon, Position, Segment, TileMap

GRAVITY = 0.25
SHAPES = {
    "circle": Circle,
    "box": lambda half: AABB(2 * half, 2 * half, anchor="center"),
    "capsule": lambda half: Capsule((-half / 4, 0), (half / 4, 0), half * 0.75),
}
each_shape = pytest.mark.parametrize("kind", SHAPES)


def ball(at, speed=(0, 0), shape=None, gravity=GRAVITY, restitution=0.5, **options):
    response = Bounce(restitution, **options)
    return spawn(at, speed, shape or Circle(4), acceleration=(0, gravity), response=response)


def make_bin(walls, width):
    """Its floor runs from (0, 0) to (width, 0)."""
    columns = width // 16
    corners = [(0, -480), (0, 0), (width, 0), (width, -480)]
    if walls == "tiles":
        rows = ["#" + "." * columns + "#"] * 30 + ["#" * (columns + 2)]
        shapes = [TileMap(rows, 16, offset=(-16, -480))]
    else:
        shapes = [Segment(start, end) for start, end in itertools.pairwise(corners)]
    for shape in shapes:
        esper.create_entity(Position(), shape)


def is_at_rest(balls):
    return all((*each.velocity.xy, *each.velocity.move.moved) == (0, 0, 0, 0) for each in balls)


def deepest(collisions):
    return max((hit.depth for hit in collisions.hits), default=0)


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize(
    ("kinds", "weights", "walls"),
    [
        (["circle"], [1], "tiles"),
        (["circle"], [1, 10, 100], "segments"),
        (list(SHAPES), [1], "tiles"),
    ],
)
def test_a_pile_comes_to_rest(seed, kinds, weights, walls):
    rng, collisions = random.Random(seed), new_world()
    count, across = (9, 2) if ROUNDS == 1 else (40, 5)
    make_bin(walls, 16 * across)
    pile = [
        ball(
            (8 + 16 * (n % across) + rng.uniform(-1, 1), -8 - 15 * (n // across)),
            shape=SHAPES[rng.choice(kinds)](rng.uniform(5, 7)),
            weight=rng.choice(weights),
        )
        for n in range(count)
    ]
    still = 0
    for _ in range(1500):
        run(1)
        still = still + 1 if is_at_rest(pile) else 0
        if still == 10:
            break
    assert still == 10
    assert deepest(collisions) < 0.5


@each_shape
@pytest.mark.parametrize("order", [1, -1])
def test_a_column_rests_and_falls_from_rest_when_its_floor_goes(kind, order):
    collisions = new_world()
    floor, shape = esper.create_entity(Position(-50, 0), AABB(100, 8)), SHAPES[kind](4)
    height = 6 if kind == "capsule" else 8
    levels = range(10)[::order]
    column = [ball((0, -height * (n + 0.5)), shape=shape, weight=1 + n) for n in levels][::order]
    run(30)
    assert is_at_rest(column) and deepest(collisions) < 0.1
    below = [floor] + [each.entity for each in column[:-1]]
    assert [each.velocity.move.floor for each in column] == below
    assert met(column[4]) == sorted([column[3].entity, column[5].entity])
    esper.delete_entity(floor)
    for step in range(1, 6):
        run(1)
        assert [each.velocity.y for each in column] == approx([GRAVITY * step] * 10, abs=0.01)


def test_a_heavy_ball_lands_on_a_light_one_and_not_in_it():
    collisions = new_world()
    make_bin("tiles", 32)
    light, heavy = ball((16, -4)), ball((16, -60), (0, 9), weight=1000)
    for _ in range(120):
        run(1)
        assert heavy.position.y < light.position.y and deepest(collisions) < 1
    assert is_at_rest([light, heavy])


@pytest.mark.parametrize("options", [{}, {"one_way": True}, {"pushes": True}], ids=str)
@pytest.mark.parametrize("speed", [2, 0.3, -2])
@pytest.mark.parametrize("count", [1, 3])
def test_balls_come_to_rest_on_a_lift(options, speed, count):
    new_world()
    lift = spawn((-20, 0), (0, speed), AABB(40, 8, **options))
    column = [ball((0, -4 - 9 * n)) for n in range(count)]
    run(90)
    for _ in range(5):
        run(1)
        heights = [lift.position.y - each.position.y for each in column]
        assert heights == approx([4, 12, 20][:count], abs=0.1)


def test_a_ball_rests_on_a_lift_that_is_lowered_by_hand():
    new_world()
    lift, body = Position(-20, 0), ball((0, -4))
    esper.create_entity(lift, AABB(40, 8))
    for _ in range(90):
        lift.y += 2
        run(1)
    assert (lift.y - body.position.y, body.velocity.y) == approx((4, 2))


@each_shape
@pytest.mark.parametrize("slope", [30, 70])
def test_an_elastic_ball_in_a_v_keeps_its_energy(kind, slope):
    new_world()
    for angle in -slope, 180 + slope:
        esper.create_entity(Position(), Segment((0, 0), Vector2(900, 0).rotate(angle)))
    body = ball((7, -60), (1, 0), SHAPES[kind](4), restitution=1)

    def energy():
        """A step's velocity is the one at its middle."""
        speed = body.velocity.xy + Vector2(0, GRAVITY / 2)
        return speed.length_squared() / 2 - GRAVITY * body.position.y

    start = energy()
    run(min(500 * ROUNDS, 36_000))
    assert energy() == approx(start, rel=1e-4)


@each_shape
@pytest.mark.parametrize("speed", [30, 5000])
def test_two_whose_paths_cross_within_a_step_meet(kind, speed):
    collisions = new_world()
    options = {"shape": SHAPES[kind](4), "gravity": 0, "restitution": 1}
    one = ball((-speed / 2, 0), (speed, 0), **options)
    other = ball((1, -speed / 2), (0, speed), **options)
    run(1)
    assert (met(one), met(other), len(collisions.hits)) == ([other.entity], [one.entity], 1)
    assert one.velocity.xy + other.velocity.xy == (speed, speed) and one.velocity.x < speed / 2
    energy = one.velocity.xy.length_squared() + other.velocity.xy.length_squared()
    assert energy == approx(2 * speed**2)


def test_blows_and_walls_are_taken_in_order_of_time():
    """The first comes back off a wall into the second, which then reaches a third."""
    new_world()
    wall = esper.create_entity(Position(-24, -50), AABB(10, 100))
    third, second, first = (ball((x, 0), gravity=0, restitution=1) for x in (50, 20, 0))
    first.velocity.x = -100
    run(1)
    assert [each.position.x for each in (first, second, third)] == approx([12, 42, 96])
    assert met(first) == [wall, second.entity] and met(second) == [first.entity, third.entity]
    assert [cast.time for cast in first.velocity.move.contacts] == approx([0.1, 0.32])
    assert first.velocity.move.moved == (12, 0)


def test_a_row_passes_a_blow_on():
    new_world()
    row = [ball((8 * n, 0), gravity=0, restitution=1) for n in range(40)]
    row[0].velocity.x = 3
    run(1)
    assert [each.velocity.x for each in row] == approx([0] * 39 + [3])


@pytest.mark.parametrize("seed", range(2 * ROUNDS))
def test_a_fast_gas_of_any_shapes_keeps_its_energy_and_never_overlaps(seed):
    rng, collisions = random.Random(seed), new_world()
    corners = [(0, 0), (120, 0), (140, 90), (0, 120)]
    for n in range(4):
        esper.create_entity(Position(), Segment(corners[n - 1], corners[n]))
    makers = [*SHAPES.values(), lambda half: Polygon([(-half, half), (half, half), (0, -half)])]
    gas = []
    for n in range(12):
        shape = rng.choice(makers if seed % 2 else [Circle])(rng.uniform(1, 8))
        speed = Vector2(rng.choice([0, 3, 25]), 0).rotate(rng.uniform(0, 360))
        at = 15 + 28 * (n % 4), 15 + 28 * (n // 4)
        gas.append(ball(at, speed, shape, 0, 1, weight=rng.choice([1, 2, 4])))

    def energy():
        return math.fsum(v.response.weight * v.xy.length_squared() for _, _, v in gas)

    start = energy()
    for _ in range(40):
        run(1)
        assert deepest(collisions) == 0
    assert energy() == approx(start, rel=1e-9)


@each_shape
def test_balls_on_one_spot_come_apart_and_gain_no_speed(kind):
    collisions = new_world()
    heap = [ball((0, 0), shape=SHAPES[kind](4), gravity=0, restitution=1) for _ in range(7)]
    run(70)
    assert deepest(collisions) < 0.5 and all(each.velocity.xy == (0, 0) for each in heap)


@pytest.mark.parametrize("speed", [6, 1][:ROUNDS])
def test_a_paddle_lifts_a_pile(speed):
    collisions = new_world()
    for x in -8, 27:
        esper.create_entity(Position(x, -2000), AABB(8, 2000))
    paddle = spawn((0, 0), (0, -speed), AABB(27, 8, pushes=True))
    pile = [ball((4.5 + 9 * (n % 3), -4 - 8 * (n // 3)), restitution=0.2) for n in range(12)]
    for _ in range(80):
        run(1)
        assert not any(each.velocity.move.crushed for each in pile)
        assert max(each.position.y for each in pile) <= paddle.position.y - 4 + 1e-6
    assert [each.velocity.y for each in pile] == approx([-speed] * 12, abs=0.3)
    assert deepest(collisions) < 0.5


@pytest.mark.parametrize("walls", ["tiles", "boxes"])
def test_a_ball_that_outgrows_its_corridor_stays_there(walls):
    new_world()
    if walls == "tiles":
        esper.create_entity(
            Position(0, -80), TileMap(["#" * 8] * 5 + ["." * 8] + ["#" * 8] * 5, 16)
        )
    else:
        for y in -80, 16:
            esper.create_entity(Position(0, y), AABB(128, 80))
    shape = Circle(6)
    body = ball((50, 8), (1, 0), shape, gravity=0)
    run(1)
    shape.radius = 8.5
    run(3)
    assert body.position.xy == (51, 8) and body.velocity.move.crushed


def test_a_pile_is_rolled_back_exactly():
    collisions = new_world()
    make_bin("tiles", 16)
    pile = [ball((5 + n % 2 * 5, -5 - 9 * n)) for n in range(6)]

    def play():
        run(12)
        moves = [(repr(each.velocity.move), met(each)) for each in pile]
        return [tuple(each.position.xy) for each in pile], moves, collisions.snapshot().checksum

    for _ in range(4):
        state, ending = collisions.snapshot(), play()
        collisions.restore(state)
        assert play() == ending


CHANGES = {
    "nothing": lambda body, shape, level: None,
    "velocity": lambda body, shape, level: setattr(body.velocity, "x", 9),
    "gravity": lambda body, shape, level: setattr(body.velocity, "acceleration", (3, 0)),
    "response": lambda body, shape, level: setattr(body.velocity, "response", Bounce(layers=4)),
    "radius": lambda body, shape, level: setattr(shape, "radius", 30),
    "scale": lambda body, shape, level: setattr(body.position, "scale", 7),
    "position": lambda body, shape, level: setattr(body.position, "x", 90),
    "tile": lambda body, shape, level: level.__setitem__((4, 2), "#"),
    "map": lambda body, shape, level: setattr(level, "offset", (-26, 0)),
    "wall": lambda body, shape, level: esper.create_entity(Position(64, 0), AABB(2, 80)),
    "shape": lambda body, shape, level: esper.add_component(body.entity, AABB(38, 2)),
    "tag": lambda body, shape, level: esper.add_component(body.entity, "tag"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_reading_the_moves_of_balls_changes_nothing(change):
    stories = []
    for is_read in False, True:
        collisions, level = new_world(), TileMap(["......#"] * 5, 16)
        esper.create_entity(Position(), level)
        shapes = [Circle(4, layer=2, collides_with=1) for _ in range(4)]
        balls = [ball((50, 48), (1, 0.1), shape, 0, 1) for shape in shapes]
        for step in range(40):
            if step == 6:
                CHANGES[change](balls[3], shapes[3], level)
                stories.append(collisions.snapshot().checksum if change == "tag" else None)
            run(1)
            assert not is_read or all(each.velocity.move for each in balls)
        stories.append((collisions.snapshot().checksum, tuple(balls[3].position.xy)))
    assert stories[:2] == stories[2:]
