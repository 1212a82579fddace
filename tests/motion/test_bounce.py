"""The Bounce response. ECS_COLLIDE_ROUNDS=80 makes over 10,000 flips."""

import math
import random

import esper
import pytest
from bodies import BODIES, any_body, in_some_views, terrain
from pygame import Vector2
from pytest import approx
from stepping import ROUNDS
from test_random_walks import SIDE, pixel_room, polygon_room, tile_room
from views import View

from ecs_collide import (
    AABB,
    Bounce,
    Capsule,
    Circle,
    MotionProcessor,
    Polygon,
    Position,
    Segment,
    TileMap,
    Velocity,
)

GRAVITY = 0.25


@pytest.fixture(autouse=True)
def motion(collisions):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)


def ball(x, y, speed=(0, 0), shape=None, gravity=(0, 0), **options):
    position = Position(x, y)
    velocity = Velocity(*speed, acceleration=gravity, response=Bounce(**options))
    esper.create_entity(position, shape or Circle(4), velocity)
    return position, velocity


def run(frames):
    for _ in range(frames):
        esper.process()


def test_it_is_reflected_as_often_as_it_takes(collisions):
    level = esper.create_entity(Position(), TileMap(["#..#"] * 9, 16))
    position, velocity = ball(32, 20, (24 * 10 + 1, 100))
    run(1)
    assert (*position.xy, *velocity.xy) == approx((33, 120, 241, 100))
    assert [cast.normal.x for cast in velocity.move.contacts] == [-1, 1] * 5
    (hit,) = collisions.hits_of(level)
    assert len(hit.cells) > 5


@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_restitution_scales_the_part_into_the_wall(restitution):
    esper.create_entity(Position(10, -50), AABB(5, 100))
    position, velocity = ball(0, 0, (10, 3), restitution=restitution)
    run(1)
    assert (*position.xy, *velocity.xy) == approx((6 - 4 * restitution, 3, -10 * restitution, 3))


@any_body
@pytest.mark.parametrize("room", [tile_room, polygon_room, pixel_room])
def test_in_a_closed_room_it_keeps_its_speed(collisions, room, body):
    for seed in range(ROUNDS):
        rng = random.Random(f"{room.__name__} {body} {seed}")
        esper.clear_database()
        room(rng, View())
        speed = rng.choice([3, 9, 40, 150])
        angle = rng.choice([rng.uniform(0, 360), 45])
        position, velocity = ball(0, 0, Vector2(speed, 0).rotate(angle), BODIES[body]())
        entity = collisions.select(Velocity).entities[0]
        while position.x == 0 or not collisions.fits(entity):
            position.xy = rng.randrange(16, SIDE - 16, 8), rng.randrange(24, 120, 8)
        for _ in range(40 if ROUNDS == 1 else 400):
            run(1)
            assert velocity.xy.length() == approx(speed, rel=1e-11), seed
            assert 0 < position.x < SIDE and 0 < position.y <= SIDE + 1e-6, seed
            assert collisions.fits(entity), seed


def test_it_runs_along_a_corridor_of_its_own_width():
    esper.create_entity(Position(), TileMap(["#" * 9, "." * 9, "#" * 9], 8))
    position, velocity = ball(4, 12, (3, 4))
    run(10)
    assert (*position.xy, velocity.xy.length()) == approx((34, 12, 5))


def test_a_ball_with_next_to_no_room_does_not_rattle_without_end():
    for angle in (0, 110, 235):
        esper.create_entity(Position(*Vector2(14.001, 0).rotate(angle)), Circle(10))
    position, velocity = ball(0, 0, (30, 40))
    run(1)
    assert 0 < len(velocity.move.contacts) < 1000
    assert (position.xy.length(), velocity.xy.length()) == approx((0, 50), abs=0.01)


def dip(left, right):
    return [Segment((0, 0), Vector2(400, 0).rotate(angle)) for angle in (180 + left, -right)]


GROUNDS = {
    "flat": lambda: [TileMap(["#" * 8], 16, offset=(-64, 0))],
    "one-way": lambda: [AABB(200, 2, anchor="midtop", one_way=True)],
    "pixels": lambda: [terrain(lambda x: 0, width=40, depth=4)],
    "shallow dip": lambda: dip(12, 12),
    "uneven dip": lambda: dip(8, 50),
    "narrow dip": lambda: dip(70, 75),
    "slope to a wall": lambda: dip(90, 5),
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("restitution", [0, 0.5, 0.9])
@pytest.mark.parametrize("body", ["circle", "box"])
def test_below_one_it_comes_to_a_dead_rest(ground, restitution, body):
    for shape in GROUNDS[ground]():
        esper.create_entity(Position(), shape)
    position, velocity = ball(9, -50, (0, 0), BODIES[body](), (0, GRAVITY), restitution=restitution)
    for _ in range(2500):
        run(1)
        if velocity.move.moved == (0, 0) == velocity.xy and velocity.move.contacts:
            break
    place = tuple(position.xy)
    for _ in range(10):
        run(1)
        assert (tuple(position.xy), tuple(velocity.xy)) == (place, (0, 0))


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_it_stops_rocking_in_any_dip(seed):
    rng = random.Random(seed)
    for shape in dip(rng.uniform(8, 30), rng.uniform(3, 12)):
        esper.create_entity(Position(), shape)
    restitution = rng.uniform(0, 0.8)
    _, velocity = ball(rng.uniform(-1, 1), -5, gravity=(0, GRAVITY), restitution=restitution)
    assert any(run(1) or velocity.move.moved == velocity.xy == (0, 0) for _ in range(900))


@in_some_views
def test_it_slides_down_a_slope_without_friction(view):
    view.spawn(0, 0, Polygon([(-40, -30), (800, 600), (-40, 600)]))
    start = view.point(2.4, -3.2)
    _, velocity = ball(*start, gravity=view.vector(0, GRAVITY), restitution=0.7)
    run(60)
    assert view.points(velocity.xy, 60 * GRAVITY * 0.6 * 0.8, 60 * GRAVITY * 0.6 * 0.6)


def test_bouncing_to_rest_leaves_the_sideways_speed_alone():
    esper.create_entity(Position(-99, 0), TileMap(["#" * 50], 16))
    position, velocity = ball(0, -40, (2, 0), gravity=(0, GRAVITY), restitution=0.6)
    run(200)
    assert (*position.xy, *velocity.xy) == approx((400, -4, 2, 0))


def test_a_pile_comes_to_rest():
    esper.create_entity(Position(), TileMap(["#..#"] * 9 + ["####"], 12))
    rng = random.Random(1)
    pile = [
        ball(rng.uniform(17, 31), 10 * i, gravity=(0, GRAVITY), restitution=0.5) for i in range(6)
    ]
    run(250)
    places = [tuple(position.xy) for position, _ in pile]
    run(5)
    assert [tuple(position.xy) for position, _ in pile] == places


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("weight", "restitution", "speeds"), [(1, 1, (0, 6)), (2, 1, (-2, 4)), (2, 0, (2, 2))]
)
def test_two_balls_share_the_impulse(collisions, order, weight, restitution, speeds):
    makers = [
        lambda: ball(0, 0, (6, 0)),
        lambda: ball(12, 0, weight=weight, restitution=restitution),
    ]
    (_, one), (_, other) = [make() for make in makers[::order]][::order]
    run(1)
    assert (one.x, other.x) == approx(speeds)
    assert [cast.normal for cast in one.move.contacts] == [(-1, 0)]
    assert [cast.normal for cast in other.move.contacts] == [(1, 0)]
    assert len(collisions.hits) == 1


def test_a_gas_keeps_its_energy(collisions):
    esper.create_entity(Position(), TileMap(["#####"] + ["#...#"] * 3 + ["#####"], 16))
    rng = random.Random(2)
    weights = [rng.choice([1, 3]) for _ in range(12)]
    gas = [
        ball(22 + i % 4 * 11, 24 + i // 4 * 14, Vector2(3, 0).rotate(i * 71), weight=weights[i])[1]
        for i in range(12)
    ]
    for _ in range(60):
        run(1)
        assert all(hit.depth == 0 for hit in collisions.hits)
    energy = math.fsum(w * v.xy.length_squared() for w, v in zip(weights, gas, strict=True))
    assert energy == approx(9 * sum(weights), rel=1e-11)
    assert len({round(velocity.xy.length(), 3) for velocity in gas}) > 6


def test_a_sensor_ball_bounces_off_a_ball_and_leaves_it_alone():
    _, ghost = ball(0, 0, (6, 0), Circle(4, sensor=True))
    _, solid = ball(12, 0)
    run(1)
    assert (ghost.x, solid.x) == (-6, 0)


@pytest.mark.parametrize("way", [3, 12, 40])
def test_it_never_freezes_in_a_solid_that_moved_into_it(collisions, way):
    paddle = Position(-90, -45)
    esper.create_entity(paddle, AABB(85, 90))
    position, velocity = ball(0, 0, (-0.5, 0))
    run(1)
    paddle.x += way
    run(1)
    assert not velocity.move.crushed
    assert (*position.xy, *velocity.xy) == approx((way - 0.5, 0, 0.5, 0))


def test_a_solid_squeezes_it_out_along_a_thin_wall_and_not_through():
    esper.create_entity(Position(4, 0), Segment((0, -99), (0, 99)))
    paddle = Position(-44, -15)
    esper.create_entity(paddle, AABB(40, 40))
    position, velocity = ball(0, 0, (0, -1))
    paddle.x += 3
    run(1)
    assert (velocity.move.crushed, position.x) == (False, approx(0))
    assert position.y < -18


@any_body
@pytest.mark.parametrize("speed", [3, 90])
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_paddle_passes_on_its_speed(body, speed, restitution):
    shape = BODIES[body]()
    paddle = Position(0, 2)
    esper.create_entity(paddle, Segment((-50, 0), (50, 0), pushes=True), Velocity(0, -speed))
    position, velocity = ball(0, 0, (1, 0), shape, restitution=restitution)
    run(1)
    assert (*velocity.xy,) == approx((1, -speed * (1 + restitution)))
    assert (*position.xy,) == approx((1, -(speed - 2) * (1 + restitution)))
    assert [cast.normal for cast in velocity.move.contacts] == [(0, -1)]


@pytest.mark.parametrize("speed", [-2, 0.2])
def test_it_rests_on_a_floor_that_pushes_as_it_moves(speed):
    floor = Position(0, 4)
    esper.create_entity(floor, AABB(40, 4, anchor="midtop", pushes=True), Velocity(0, speed))
    position, velocity = ball(0, 0, gravity=(0, GRAVITY), restitution=0.5)
    run(60)
    for _ in range(5):
        run(1)
        assert (floor.y - position.y, velocity.y) == approx((4, speed))


def test_a_flipper_throws_harder_at_its_tip():
    speeds = []
    for x in (20, 40):
        esper.clear_database()
        esper.create_entity(Position(), Segment((0, 0), (60, 0), pushes=True), Velocity(spin=-1))
        _, velocity = ball(x, -4)
        run(1)
        speeds.append(-velocity.y)
    assert speeds == approx([2 * math.radians(x) for x in (20, 40)], rel=0.01)


def test_a_crushed_ball_keeps_its_velocity_until_it_is_clear():
    esper.create_entity(Position(4, -50), AABB(9, 100))
    press = Position(-24, -50)
    esper.create_entity(press, AABB(20, 100, pushes=True))
    position, velocity = ball(0, 0, (0, 1))
    run(1)
    press.x += 3
    for _ in range(3):
        run(1)
        assert (velocity.move.crushed, position.xy, velocity.xy) == (True, (0, 1), (0, 1))
    press.x -= 9
    run(1)
    assert (velocity.move.crushed, position.xy) == (False, (0, 2))


def test_a_paddle_drives_a_row_of_balls_before_it():
    paddle = Position(-5, 0)
    esper.create_entity(paddle, Segment((0, -9), (0, 9), pushes=True), Velocity(30, 0))
    row = [ball(x, 0, restitution=0.2) for x in (8, 0, 16)]
    for _ in range(9):
        run(1)
        assert all(at.x >= paddle.x + 4 - 1e-6 and not v.move.crushed for at, v in row)


FLIPPERS = {
    "segment": lambda: Segment((0, 0), (70, 0), pushes=True),
    "capsule": lambda: Capsule((0, 0), (70, 0), 3, pushes=True),
    "polygon": lambda: Polygon([(0, -5), (70, -1), (70, 1), (0, 5)], pushes=True),
}


@pytest.mark.parametrize("flipper", FLIPPERS)
def test_no_ball_passes_through_a_flipper(collisions, flipper):
    rng = random.Random(flipper)
    struck, flips = 0, 45 * ROUNDS
    for flip in range(flips):
        esper.clear_database()
        view = View((rng.uniform(-999, 999), 40.3), rng.uniform(0, 360), rng.random() < 0.5)
        _, pivot = view.spawn(0, 0, FLIPPERS[flipper]())
        radius, turn = rng.choice([1, 4, 8]), rng.choice([30, rng.uniform(3, 30)])
        shape = rng.choice([Circle(radius), Circle(radius), AABB(radius, radius, anchor="center")])
        start = view.point(rng.uniform(15, 60), -5.01 - radius - rng.choice([0, rng.uniform(0, 9)]))
        speed = view.vector(rng.uniform(-2, 2), rng.choice([0, rng.uniform(0, 60)]))
        restitution = rng.choice([0, 0.5, 1])
        position, velocity = ball(*start, (0, 0), shape, restitution=restitution)
        run(1)
        velocity.xy, velocity.acceleration = speed, view.vector(0, GRAVITY)
        met = False
        for _ in range(math.ceil(60 / turn)):
            pivot.angle += turn if view.mirrored else -turn
            run(1)
            met = met or bool(velocity.move.contacts)
            assert not velocity.move.crushed, flip
            assert all(hit.depth == 0 for hit in collisions.hits), flip
            local = pivot.to_local(position.xy)
            if not 0 < local.x < 70:
                break
            assert local.y < 0, flip
        struck += met
    assert struck > 0.95 * flips
