"""Shapes that are switched off, put somewhere else and switched on again."""

import itertools

import esper
import pytest

from ecs_collide import AABB, Circle, Compound, Parent, Position, TileMap

SWITCHES = {
    "enabled": lambda position, shape, on: setattr(shape, "enabled", on),
    "part": lambda position, shape, on: setattr(shape.parts[0], "enabled", on),
    "size": lambda position, shape, on: setattr(shape.parts[0], "radius", int(on)),
    "scale": lambda position, shape, on: setattr(position, "scale", int(on)),
}
each_switch = pytest.mark.parametrize("switch", SWITCHES.values(), ids=SWITCHES)


class Bullet: ...


def bullet(x, **options):
    position, shape = Position(x, 0), Compound([Circle(1)], **options)
    return esper.create_entity(position, shape, Bullet()), position, shape


def listen(collisions):
    log = []
    collisions.on_enter(Bullet)(lambda hit: log.append(("enter", hit.b)))
    collisions.on_exit(Bullet)(lambda hit: log.append(("exit", hit.b)))
    return log


@each_switch
@pytest.mark.parametrize("event", ["on_enter", "on_hit"])
@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize("asks", [False, True])
@pytest.mark.parametrize(
    "body", [AABB(16, 16), TileMap(["o"], 16, tiles={"o": AABB(16, 16, sensor=True)})], ids=type
)
def test_a_shot_that_is_fired_again_at_once_enters_again(
    collisions, switch, event, swept, asks, body
):
    boss = esper.create_entity(Position(50, -8), body)
    shot, position, shape = bullet(55, swept=swept)
    log = listen(collisions)
    getattr(collisions, event)(Bullet)(lambda hit: switch(position, shape, False))
    for _ in range(3):
        esper.process()
        assert not asks or collisions.at_point((55, 0)) == [boss]
        switch(position, shape, True)
        collisions.teleport(shot, 0, 0)
        position.x = 55
    assert log == [("enter", boss), ("exit", boss)] * 2 + [("enter", boss)]


@each_switch
def test_it_leaves_all_its_pairs_whichever_handler_switches_it_off(collisions, switch):
    boss = esper.create_entity(Position(50, -8), AABB(16, 16))
    spark = esper.create_entity(Position(55, 0), Circle(1))
    _, position, shape = bullet(55)
    log = listen(collisions)
    esper.process()
    collisions.on_exit(Circle, AABB)(lambda hit: switch(position, shape, False))
    esper.delete_entity(spark)
    esper.process()
    switch(position, shape, True)
    esper.process()
    assert log[2:] == [("exit", spark), ("exit", boss), ("enter", boss)]


def test_it_has_left_although_the_handler_raised(collisions):
    boss = esper.create_entity(Position(50, -8), AABB(16, 16))
    _, _, shape = bullet(55)
    log = listen(collisions)

    @collisions.on_enter(Bullet)
    def fail(hit):
        collisions.off(fail)
        shape.enabled = False
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        esper.process()
    shape.enabled = True
    esper.process()
    assert log == [("enter", boss), ("exit", boss), ("enter", boss)]


@each_switch
@pytest.mark.parametrize("in_handler", [False, True])
def test_one_that_is_on_whenever_a_frame_ends_keeps_its_pairs(collisions, switch, in_handler):
    boss = esper.create_entity(Position(50, -8), AABB(16, 16))
    _, position, shape = bullet(55)
    log = listen(collisions)

    def blink(hit=None):
        switch(position, shape, False)
        assert collisions.at_point((55, 0)) == [boss]
        switch(position, shape, True)

    if in_handler:
        collisions.on_hit(Bullet)(blink)
    for _ in range(3):
        esper.process()
        if not in_handler:
            blink()
    assert log == [("enter", boss)]


@each_switch
@pytest.mark.parametrize("order", ["teleport on move", "on teleport move", "teleport move on"])
@pytest.mark.parametrize("how", ["by itself", "as a child", "by a selection"])
def test_a_path_starts_at_the_teleport_in_any_order(collisions, switch, order, how):
    behind = esper.create_entity(Position(-50, -9), AABB(1, 18))
    ahead = esper.create_entity(Position(51, -9), AABB(1, 18))
    shot, position, shape = bullet(0, swept=True)
    root, root_position = shot, position
    if how == "as a child":
        root = esper.create_entity(root_position := Position())
        esper.add_component(shot, Parent(root))
    steps = {
        "on": lambda: switch(position, shape, True),
        "move": lambda: setattr(root_position, "x", 100),
        "teleport": lambda: collisions.teleport(root, 0, 0),
    }
    if how == "by a selection":
        steps["teleport"] = lambda: collisions.select(Bullet).set_positions([(0, 0)], teleport=True)
    for asks, frames_off in itertools.product([False, True], [0, 1]):
        collisions.teleport(root, -100, 0)
        esper.process()
        esper.process()
        switch(position, shape, False)
        for _ in range(frames_off):
            esper.process()
        for step in order.split():
            steps[step]()
            assert not asks or collisions.at_point((-49.5, 0)) == [behind]
        esper.process()
        assert [(hit.b, hit.time) for hit in collisions.hits_of(shot)] == [(ahead, 0.5)]


@each_switch
def test_a_teleport_into_the_pool_starts_no_path_out_of_it(collisions, switch):
    esper.create_entity(Position(50, -9), AABB(1, 18))
    shot, position, shape = bullet(0, swept=True)
    switch(position, shape, False)
    collisions.teleport(shot, -1000, 0)
    esper.process()
    position.x = 100
    switch(position, shape, True)
    esper.process()
    assert collisions.hits == []
