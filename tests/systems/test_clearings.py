"""What a body keeps from step to step, its shapes and its clearing, never outlives its truth."""

import esper
import pytest
from stepping import new_world, run, spawn

from ecs_collide import AABB, Bounce, Circle, Crowd, MotionProcessor, Position, Segment, TileMap
from ecs_collide.broadphase.proxies import IS_CLEAR
from ecs_collide.systems.step import velocity_table

each_response = pytest.mark.parametrize("response", [Bounce(0), Crowd()], ids=repr)


def record_of(collisions, body):
    table = velocity_table(collisions._worlds.synced())
    return table.balls.item_of(body.entity) or table.crowd.item_of(body.entity)


@each_response
def test_a_body_in_the_open_keeps_its_shapes_and_seldom_looks_for_walls(response):
    collisions = new_world()
    esper.create_entity(Position(), TileMap(["." * 50] * 5 + ["#" * 50], 16))
    body = spawn((20, 20), (1, 0), Circle(4), response=response)
    run(1)
    record, clearings = record_of(collisions, body), set()
    shape = record.shape
    for _ in range(100):
        run(1)
        clearings.add(record.clearing)
    assert record.shape is shape and 1 < len(clearings) < 15
    assert body.position.xy == (121, 20) and body.velocity.move.moved == (1, 0)


@each_response
@pytest.mark.parametrize("change", ["cell", "move", "spawn", "enable", "layers", "grow", "loose"])
def test_a_wall_that_comes_into_a_clearing_is_heeded_at_once(response, change):
    new_world()
    rows = ["." * 30] * 3
    tilemap, ball = TileMap(rows, 16), Circle(4)
    esper.create_entity(Position(), tilemap)
    post = AABB(4, 99, layer=2, static=True, enabled=change != "enable")
    at = Position(112 if change in ("enable", "layers") else 128 if change == "grow" else 900, 0)
    esper.create_entity(at, post)
    blind = response.replace(layers=1) if change == "layers" else response
    body = spawn((20, 24), (1, 0), ball, response=blind)
    run(86)
    if change == "cell":
        tilemap[7, 1] = "#"
    elif change == "move":
        at.x = 112
    elif change in ("spawn", "loose"):
        esper.create_entity(Position(112, 0), AABB(4, 99, static=change == "spawn"))
    post.enabled, body.velocity.response = True, response
    if change == "grow":
        ball.radius = 20
    for x in 107, 108, 108:
        run(1)
        assert body.position.x == pytest.approx(x)


@each_response
@pytest.mark.parametrize(
    "shape", [Circle(3, offset=(20, 0)), AABB(6, 6, offset=(17, -3))], ids=repr
)
def test_an_off_centre_shape_that_is_turned_past_a_thin_wall_comes_back(response, shape):
    new_world()
    esper.create_entity(Position(19, 0), Segment((0, -99), (0, 99), static=True))
    body = spawn((0, 0), (0, 1), shape, response=response)
    body.position.angle = 90
    run(3)
    body.position.angle = 0
    run(1)
    assert body.position.x == pytest.approx(-4)


@each_response
@pytest.mark.parametrize("change", ["cell", "map", "body", "grow", "sensor", "layers", "none"])
def test_a_clearing_spares_the_test_against_a_map_but_hides_no_hit(response, change):
    collisions = new_world()
    is_passed = change in ("sensor", "layers")
    rows = ["....", "####" if is_passed else "....", "....", "####"]
    at, tilemap, ball = Position(), TileMap(rows, 16, sensor=change == "sensor"), Circle(4)
    esper.create_entity(at, tilemap)
    response = response.replace(layers=2) if change == "layers" else response
    body = spawn((20, 24), (1, 0), ball, response=response)
    run(3)
    esper.get_processor(MotionProcessor).process(1)
    own = record_of(collisions, body).first_collider
    assert own.grid.has(own.proxy, IS_CLEAR) != is_passed
    if change == "cell":
        tilemap[1, 1] = "#"
    at.y -= 24 * (change == "map")
    body.position.y += 24 * (change == "body")
    if change == "grow":
        ball.radius = 30
    collisions.process()
    assert len(collisions.hits) == (change != "none")
