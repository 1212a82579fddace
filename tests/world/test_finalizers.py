"""A `__del__` runs wherever the last reference goes, and may do anything."""

import gc

import esper
import pytest
from stepping import new_world, run

from ecs_collide import Circle, Parent, Position, Slide, Velocity

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")


class Will:
    def __init__(self, deed):
        self.deed = deed

    def __del__(self):
        self.deed()


class Spot(Position): ...


class Ball(Circle): ...


class Thrust(Velocity): ...


class Link(Parent): ...


class Plain: ...


MAKERS = {
    Plain: Plain,
    Spot: lambda: Spot(1, 0),
    Ball: lambda: Ball(4),
    Thrust: lambda: Thrust(response=Slide(layers=0)),
}
ENDINGS = {
    "delete": lambda entity, kind: esper.delete_entity(entity),
    "delete at once": lambda entity, kind: esper.delete_entity(entity, immediate=True),
    "remove": esper.remove_component,
    "replace": lambda entity, kind: esper.add_component(entity, MAKERS[kind]()),
}


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("asks", [False, True])
@pytest.mark.parametrize("in_handler", [False, True])
def test_a_finalizer_may_delete_spawn_and_ask(kind, ending, asks, in_handler):
    collisions = new_world()
    others = [
        esper.create_entity(Position(x, 1), Circle(4), Velocity(response=Slide(layers=0)))
        for x in range(-3, 4)
    ]
    owner = esper.create_entity(*[make() for make in MAKERS.values()])
    selection, balls = collisions.select(kind), collisions.select(Circle)
    assert len(selection) == 1 and balls.entities == others
    heirs, pairs = [], set()

    def deed():
        for victim in others[1:6]:
            esper.delete_entity(victim, immediate=True)
        heirs.extend(esper.create_entity(Position(0, y), Circle(4)) for y in (0, 40, 80))
        if asks:
            assert balls.entities == [others[0], others[6], *heirs]
            assert set(collisions.at_point((0, 0))) - {owner} == {others[0], others[6], heirs[0]}

    def end(hit=None):
        collisions.off(end)
        ENDINGS[ending](owner, kind)

    esper.component_for_entity(owner, kind).will = Will(deed)
    collisions.on_enter(None)(lambda hit: pairs.add((hit.a, hit.b)))
    collisions.on_exit(None)(lambda hit: pairs.remove((hit.a, hit.b)))
    run(1)
    if in_handler:
        collisions.on_hit(None)(end)
    else:
        end()
    for _ in range(5):
        run(1)
        # A moved pair is looked at again, and so lets go of a replaced shape in mid-search.
        esper.component_for_entity(others[0], Position).y += 0.01
    near = collisions.at_point((0, 0))
    assert len(heirs) == 3 and set(near) - {owner} == {others[0], others[6], heirs[0]}
    assert pairs == {(a, b) for a in near for b in near if a < b}
    assert pairs == {(hit.a, hit.b) for hit in collisions.hits}


def test_a_chain_of_finalizers_is_followed_to_its_end(collisions):
    root = esper.create_entity(Position())
    for entity in range(2, 42):
        link = Link(root)
        link.will = Will(lambda e=entity: e < 41 and esper.delete_entity(e + 1, immediate=True))
        esper.create_entity(Position(), Circle(1), link)
    del link
    assert len(collisions.at_point((0, 0))) == 40
    esper.delete_entity(2, immediate=True)
    assert collisions.at_point((0, 0)) == []


@pytest.mark.parametrize("leave", [esper.clear_database, lambda: esper.switch_world("other")])
@pytest.mark.parametrize("call", ["query", "select", "step"])
def test_a_finalizer_may_end_the_scene(leave, call):
    collisions, ball = new_world(), Ball(1)
    ball.will, position = Will(leave), Position()
    owner = esper.create_entity(Position(50, 0), ball)
    esper.create_entity(position, Circle(1), Velocity(0.5, 0))
    del ball
    balls = collisions.select(Circle)
    assert len(balls) == 1
    esper.delete_entity(owner, immediate=True)
    if call == "step":
        run(1)
    answer = balls.entities if call == "select" else collisions.at_point((0, 0))
    assert answer == [] and position.x == 0


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("how", ["clear", "delete"])
def test_a_finalizer_may_ask_while_its_world_is_being_dropped(kind, how):
    collisions, answers = new_world(), []
    selection = collisions.select(kind)

    def deed():
        answers.append((collisions.at_point((0, 0)), selection.entities))

    for _ in range(3):
        owner = esper.create_entity(*[make() for make in MAKERS.values()])
        esper.component_for_entity(owner, kind).will = Will(deed)
    run(1)
    assert len(selection) == 3
    if how == "clear":
        esper.clear_database()
    else:
        scene = esper.current_world
        esper.switch_world("next")
        esper.delete_world(scene)
    ball = esper.create_entity(Position(), Circle(1))
    assert collisions.at_point((0, 0)) == [ball]
    gc.collect()
    assert answers == [([ball], [])] * 3
