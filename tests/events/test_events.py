"""Order, routing, deletion, scenes and exceptions."""

import gc
from dataclasses import dataclass

import esper
import pygame
import pytest
from pytest import approx

from ecs_collide import (
    AABB,
    HIT,
    HIT_ENTER,
    HIT_EXIT,
    Circle,
    CollisionProcessor,
    Parent,
    PixelMask,
    Position,
    TileMap,
)


class Player: ...


class Enemy: ...


class Hurtbox(AABB): ...


def ball(x=0, *more, **options):
    return esper.create_entity(Position(x, 0), Circle(5, **options), *more)


def place(entity, x):
    esper.component_for_entity(entity, Position).x = x


def ids(hits):
    return [(hit.a, hit.b) for hit in hits]


def log_of(collisions, events=("exit", "enter", "hit")):
    log = []
    for event in events:
        decorate = getattr(collisions, f"on_{event}")(None)
        decorate(lambda hit, event=event: log.append((event, hit.a, hit.b)))
    return log


def test_exits_come_first_and_then_each_pairs_enter_and_hit(collisions):
    log = log_of(collisions)
    a, b, c, d = ball(0), ball(100), ball(104), ball(4)
    esper.process(0.016, anything="else")
    assert log == [("enter", a, d), ("hit", a, d), ("enter", b, c), ("hit", b, c)]
    log.clear()
    place(c, -8)
    esper.process()
    assert log == [("exit", b, c), ("enter", a, c), ("hit", a, c), ("hit", a, d)]
    assert ids(collisions.entered) == [(a, c)]
    assert ids(collisions.hits) == [(a, c), (a, d)]
    assert ids(collisions.exited) == [(b, c)]
    assert ids(collisions.hits_of(d)) == [(d, a)]
    assert collisions.hits_of(d)[0].normal == (1, 0)
    assert collisions.stats[:2] == (4, 1)
    assert collisions.stats[3:] == (2, 1, 1)


def test_esper_events_carry_the_same_hits_and_a_handler_may_remove_itself(collisions):
    log = []

    def once(hit):
        log.append("hit")
        esper.remove_handler(HIT, once)

    entered, exited = (lambda hit: log.append("enter")), (lambda hit: log.append("exit"))
    for event, handler in [(HIT_ENTER, entered), (HIT, once), (HIT_EXIT, exited)]:
        esper.set_handler(event, handler)
    first, *_ = ball(0), ball(6), ball(12)
    esper.process()
    place(first, -50)
    esper.process()
    assert log == ["enter", "hit", "enter", "exit"]


def test_esper_handlers_stay_weak(collisions):
    class Listener:
        def on_hit(self, hit):
            log.append(hit)

    log, listener = [], Listener()
    esper.set_handler(HIT, listener.on_hit)
    ball(), ball()
    esper.process()
    del listener
    esper.process()
    assert len(log) == 1


def test_a_shape_type_matches_only_the_shape_that_hit(collisions):
    enemy = ball(30, Enemy())
    player = esper.create_entity(Position(), Player(), AABB(4, 4), Hurtbox(4, 4, offset=(28, 0)))
    seen = {"hurt": [], "any box": [], "circle": []}
    collisions.on_hit((Player, Hurtbox), Enemy)(seen["hurt"].append)
    collisions.on_hit(AABB)(seen["any box"].append)
    collisions.on_hit((Player, Circle))(seen["circle"].append)
    esper.process()
    place(enemy, 0)
    esper.process()
    assert [type(hit.shape_a) for hit in seen["hurt"]] == [Hurtbox]
    assert [type(hit.shape_a) for hit in seen["any box"]] == [Hurtbox, AABB]
    assert ids(seen["hurt"]) == [(player, enemy)]
    assert seen["circle"] == []


def test_handlers_run_once_per_pair_in_the_order_added_until_taken_off(collisions):
    class Game:
        def note(self, hit):
            log.append("method")

    log, game = [], Game()
    collisions.on_hit(Enemy, Enemy)(lambda hit: log.append("lambda"))
    collisions.on_hit(Enemy)(game.note)
    gc.collect()
    ball(0, Enemy()), ball(1, Enemy())
    esper.process()
    collisions.off(game.note)
    esper.process()
    assert log == ["lambda", "method", "lambda"]


def test_a_decorator_without_its_types_says_how_to_use_it(collisions):
    with pytest.raises(TypeError, match=r"on_enter\(Bullet, Enemy\)"):
        collisions.on_enter(lambda hit: None)


REMOVALS = {
    "deferred": esper.delete_entity,
    "immediate": lambda entity: esper.delete_entity(entity, immediate=True),
    "removed": lambda entity: esper.remove_component(entity, Circle),
    "disabled": lambda entity: setattr(
        esper.component_for_entity(entity, Circle), "enabled", False
    ),
}


@pytest.mark.parametrize("queries", [False, True])
@pytest.mark.parametrize("events", [("exit", "enter"), ("exit", "enter", "hit")])
@pytest.mark.parametrize("removal", REMOVALS)
def test_a_removed_shape_is_in_nothing_later_that_frame(collisions, removal, events, queries):
    bullet, first, _ = ball(0, Player()), ball(-8, Enemy()), ball(8, Enemy())
    others = ball(100), ball(100)

    @collisions.on_enter(Player, Enemy)
    def strike(hit):
        REMOVALS[removal](hit.a)
        if queries:
            assert bullet not in collisions.at_point((0, 0))

    log = log_of(collisions, events)
    exits = []
    collisions.on_exit(Enemy, Player)(exits.append)
    esper.process()
    assert [entry for entry in log if bullet in entry[1:]] == [("enter", bullet, first)]
    assert ids(collisions.entered) == [(bullet, first), others]
    assert ids(collisions.hits) == [others]
    esper.process()
    assert ids(exits) == [(first, bullet)]
    assert ids(collisions.exited) == [(bullet, first)]


def test_a_skipped_enter_comes_later_if_the_shape_is_back(collisions):
    circle = Circle(5)
    a, b, c = esper.create_entity(Position(), circle), ball(-8), ball(8)
    disable = collisions.on_enter(None)(lambda hit: setattr(circle, "enabled", False))
    esper.process()
    collisions.off(disable)
    circle.enabled = True
    esper.process()
    assert (ids(collisions.entered), ids(collisions.exited)) == ([(a, b), (a, c)], [(a, b)])


def test_a_child_leaves_the_frame_with_its_deleted_parent(collisions):
    parent, _ = ball(0, Player()), ball(4)
    esper.create_entity(Position(50, 0), Parent(parent), Circle(5))
    ball(50)
    collisions.on_enter(Player)(lambda hit: esper.delete_entity(hit.a))
    esper.process()
    assert len(collisions.entered) == 1


@pytest.mark.parametrize("asks_between", [False, True])
def test_replacing_a_shape_does_not_end_its_pair(collisions, asks_between):
    a, _ = ball(), ball(4)
    esper.process()
    if asks_between:
        esper.remove_component(a, Circle)
        assert a not in collisions.at_point((0, 0))
    esper.add_component(a, bigger := Circle(7))
    esper.process()
    assert (collisions.entered, collisions.exited) == ([], [])
    assert collisions.hits[0].shape_a is bigger
    assert collisions.hits[0].depth == 8


def test_an_exception_propagates_and_what_was_unannounced_comes_next_frame(collisions):
    log = log_of(collisions, ("exit", "enter"))
    failures = ["enter", "exit"]

    def fail(hit):
        if failures and log[-1][0] == failures[0]:
            raise KeyError(failures.pop(0))

    collisions.on_enter(None)(fail)
    collisions.on_exit(None)(fail)
    a, b, c, d = ball(0), ball(0), ball(50), ball(50)
    with pytest.raises(KeyError):
        esper.process()
    place(d, 99)
    esper.process()
    place(b, -99)
    with pytest.raises(KeyError):
        esper.process()
    esper.process()
    assert log == [("enter", a, b), ("enter", c, d), ("exit", a, b), ("exit", c, d)]


def test_clearing_the_database_forgets_pairs_silently_even_in_a_handler(collisions):
    log = log_of(collisions)

    @collisions.on_enter(Player)
    def restart(hit):
        esper.clear_database()
        ball(), ball()

    ball(0, Player()), ball(), ball()
    esper.process()
    assert collisions.hits == []
    esper.process()
    assert log == [("enter", 1, 2), ("enter", 1, 2), ("hit", 1, 2)]


def test_one_processor_serves_several_worlds(collisions):
    log = log_of(collisions, ("exit", "enter"))
    collisions.on_enter(Player)(lambda hit: esper.switch_world("cave"))
    ball(0, Player()), ball(), ball(50), ball(50)
    esper.process()
    esper.add_processor(collisions)
    ball(300), ball(0), ball(300)
    esper.process()
    assert collisions.at_point((0, 0)) == [2]
    esper.switch_world("test")
    assert collisions.at_point((0, 0)) == [1, 2]
    esper.process()
    assert log == [("enter", 1, 2), ("enter", 1, 3), ("enter", 3, 4)]


@pytest.mark.parametrize("has_run", [False, True])
def test_it_does_nothing_in_a_world_that_it_was_not_added_to(collisions, has_run):
    class Leaver(esper.Processor):
        def process(self):
            esper.switch_world("menu")
            ball(), ball()

    if has_run:
        esper.process()
    esper.add_processor(Leaver(), priority=1)
    log = log_of(collisions)
    esper.process()
    assert log == []


def test_a_processor_that_was_never_added_can_be_called_by_hand():
    collisions = CollisionProcessor()
    pair = ball(), ball()
    collisions.process()
    assert ids(collisions.hits) == [pair]


def test_process_inside_a_handler_is_refused(collisions):
    ball(), ball()
    collisions.on_enter(None)(lambda hit: esper.process())
    with pytest.raises(RuntimeError, match="handler"):
        esper.process()


def test_too_many_hits_suggest_layers_and_leave_the_world_usable():
    collisions = CollisionProcessor(max_hits=5)
    esper.add_processor(collisions)
    crowd = [ball(0), ball(0)]
    esper.process()
    crowd += [ball(0), ball(0)]
    with pytest.raises(RuntimeError, match=r"max_hits=5.*layers"):
        esper.process()
    esper.delete_entity(crowd[3])
    esper.process()
    assert (ids(collisions.entered), collisions.exited) == ([(1, 3), (2, 3)], [])


def test_a_contact_is_that_of_the_detection(collisions):
    terrain = PixelMask(pygame.Mask((20, 20), fill=True), static=True)
    tiles = TileMap(["##"], 10)
    box = Position(2, -7)
    esper.create_entity(box, AABB(10, 10))
    esper.create_entity(Position(), terrain)
    esper.create_entity(Position(), tiles)
    esper.process()
    box.xy = (500, 500)
    assert collisions.at_point((0, -5)) == []
    terrain.erase(pygame.Mask((20, 20), fill=True))
    tiles[0, 0] = tiles[1, 0] = "."
    for hits in (collisions.hits, esper.process() or collisions.exited):
        assert [(hit.normal, hit.depth) for hit in hits] == [((0, -1), 3)] * 2
        assert [hit.cells for hit in hits] == [[], [(0, 0), (1, 0)]]


def test_each_sensor_tile_is_a_pair_of_its_own(collisions):
    tiles = TileMap([".oo", "###"], 10, tiles={"o": Circle(4, offset=(5, 5), sensor=True)})
    esper.create_entity(Position(), tiles)
    player = Position(0, 2)
    esper.create_entity(player, AABB(9, 9))
    seen = []
    for player.x in (0, 6, 15, 21):
        esper.process()
        seen.append(
            [[hit.cells[0] for hit in hits] for hits in (collisions.entered, collisions.exited)]
        )
    assert seen == [[[(0, 1)], []], [[(1, 0)], []], [[(2, 0)], []], [[], [(1, 0)]]]
    assert [hit.sensor for hit in collisions.hits] == [False, True]
    tiles[2, 0] = "."
    esper.process()
    assert [hit.cells for hit in collisions.exited] == [[(2, 0)]]


@pytest.mark.parametrize(("touching", "count"), [(False, 0), (True, 3)])
def test_touching_counts_only_when_asked(touching, count):
    collisions = CollisionProcessor(touching=touching)
    esper.create_entity(Position(0.1, 0), AABB(10, 10, layer=2))
    esper.create_entity(Position(10.1, 10), AABB(10, 10, collides_with=2))
    esper.create_entity(Position(-4.9, 5), Circle(5, collides_with=2))
    esper.create_entity(Position(-3, -8), TileMap(["##"], 8, collides_with=2))
    collisions.process()
    assert [hit.depth for hit in collisions.hits] == approx([0] * count, abs=1e-9)


def test_a_games_own_position_class_is_read_at_process_sync_and_moves():
    @dataclass
    class Place:
        x: float
        y: float

    collisions = CollisionProcessor(position=Place)
    own = Place(0, 0)
    mover = esper.create_entity(own, AABB(10, 10))
    wall = esper.create_entity(Position(50, 0), AABB(10, 10))
    child = esper.create_entity(Place(0, 100), Parent(mover), Circle(1))
    assert collisions.at_point((5, 5)) == [mover]
    own.x = 20
    collisions.sync()
    assert collisions.at_point((20, 100)) == [child]
    own.x = 45
    collisions.process()
    assert ids(collisions.hits) == [(mover, wall)]
    own.x = 100
    collisions.move_and_slide(mover, (-100, 0))
    assert own == Place(60, 0)
    collisions.teleport(mover, 1, 2)
    assert own == Place(1, 2)
    own.y = float("nan")
    with pytest.raises(ValueError, match=r"Place\.y"):
        collisions.process()


def test_an_entity_deleted_between_two_edited_ones_leaves_no_ghost(collisions):
    for x in range(0, 200, 20):
        ball(x)
    esper.process()
    for entity in (4, 6):
        esper.add_component(entity, Circle(3))
    esper.process()
    esper.delete_entity(5, immediate=True)
    assert collisions.at_point((80, 0)) == []


def test_an_owed_enter_never_names_a_shape_that_has_been_replaced(collisions):
    @collisions.on_enter(None)
    def fail(hit):
        collisions.off(fail)
        raise KeyError

    *_, last = ball(0), ball(0), ball(100), ball(100)
    with pytest.raises(KeyError):
        esper.process()
    esper.add_component(last, Circle(3, offset=(50, 0)))
    esper.process()
    assert collisions.entered == []


@pytest.mark.parametrize("replaced", [False, True])
def test_editing_a_map_that_has_left_the_world_does_not_change_its_hits(collisions, replaced):
    tiles = TileMap([[1]], 16)
    level = esper.create_entity(Position(-8, 3), tiles)
    ball()
    esper.process()
    if replaced:
        esper.add_component(level, TileMap([[0]], 16))
    else:
        esper.delete_entity(level)
    esper.process()
    tiles[0, 0] = 0
    assert [(hit.depth, hit.cells) for hit in collisions.exited] == [(2, [(0, 0)])]
