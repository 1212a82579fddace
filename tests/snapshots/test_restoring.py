"""Entities, the library's components and the processors' memory, one rule at a time."""

import copy
import gc
import math
import tracemalloc
import weakref

import esper
import pygame
import pytest

from ecs_collide import (
    AABB,
    Circle,
    CollisionProcessor,
    Compound,
    Crowd,
    MotionProcessor,
    Parent,
    PixelMask,
    Position,
    Snapshot,
    TileMap,
    Velocity,
    Walk,
)


class Sprite:
    def __init__(self, frame=0):
        self.frame = frame


def heard_by(collisions):
    heard = []
    collisions.on_enter(None)(lambda hit: heard.append(("enter", hit.a, hit.b)))
    collisions.on_exit(None)(lambda hit: heard.append(("exit", hit.a, hit.b)))
    return heard


def overlapping_pair():
    return [esper.create_entity(Position(x, 0), Circle(5)) for x in (0, 8)]


def test_ids_and_pending_deletions_come_back(collisions):
    kept, dying, gone, bare = (esper.create_entity() for _ in range(4))
    esper.add_component(dying, Position())
    esper.delete_entity(gone, immediate=True)
    esper.delete_entity(dying)
    state = collisions.snapshot()
    esper.process()
    esper.delete_entity(kept)
    esper.delete_entity(bare, immediate=True)
    first_new = esper.create_entity(Position())
    for _ in range(2):
        collisions.restore(state)
        assert sorted(esper.get_entities()) == [kept, dying, bare]
        assert (esper.entity_exists(kept), esper.entity_exists(dying)) == (True, False)
        assert [entity for entity, _ in esper.get_component(Position)] == [dying]
        assert esper.create_entity() == first_new
        esper.process()
        assert sorted(esper.get_entities()) == [kept, bare, first_new]


def test_each_entity_gets_back_the_same_objects_and_no_others(collisions):
    components = Position(1, 2, angle=30), Circle(3), Velocity(4, 5), Sprite()
    position, circle, velocity, sprite = components
    entity = esper.create_entity(*components)
    state = collisions.snapshot()
    position.xy, position.angle, circle.radius, circle.layer, velocity.x = (9, 9), 0, 7, 2, 0
    sprite.frame = 6
    esper.remove_component(entity, Sprite)
    esper.add_component(entity, Circle(1))
    esper.add_component(entity, AABB(1, 1))
    collisions.restore(state)
    assert list(map(id, esper.components_for_entity(entity))) == list(map(id, components))
    assert (position.xy, position.angle, circle.radius, circle.layer) == ((1, 2), 30, 3, 1)
    assert (velocity.x, sprite.frame) == (4, 6)
    assert (collisions.at_point((1, 4.5)), collisions.at_point((9, 9))) == ([entity], [])


def test_the_sign_of_a_zero_comes_back(collisions):
    position = Position(-0.0, 0.0)
    esper.create_entity(position)
    state = collisions.snapshot()
    position.x, position.x = 1, 0.0
    collisions.restore(state)
    assert math.copysign(1, position.x) == -1


def test_a_restore_announces_nothing_and_old_overlaps_are_not_new(collisions):
    heard = heard_by(collisions)
    a, b = overlapping_pair()
    esper.process()
    state = collisions.snapshot()
    esper.delete_entity(b)
    esper.process()
    heard.clear()
    collisions.restore(state)
    assert [(hit.a, hit.b, hit.depth) for hit in collisions.entered] == [(a, b, 2)]
    assert (collisions.exited, collisions.stats.hits) == ([], 1)
    esper.process()
    assert (heard, len(collisions.hits)) == ([], 1)


def test_an_exit_that_was_due_still_comes_by_the_types_at_the_enter(collisions):
    exits = []
    collisions.on_exit(Sprite, Circle)(lambda hit: exits.append((hit.a, hit.b)))
    a, b = overlapping_pair()
    esper.add_component(b, Sprite())
    esper.process()
    esper.delete_entity(b, immediate=True)
    state = collisions.snapshot()
    for _ in range(2):
        esper.process()
        collisions.restore(state)
    assert exits == [(b, a)] * 2


def test_a_path_that_is_under_way_comes_back_and_the_restore_makes_none(collisions):
    position = Position(0, 0)
    bullet = esper.create_entity(position, Circle(1, swept=True))
    wall = esper.create_entity(Position(50, -5), AABB(1, 10))
    esper.process()
    at_rest = collisions.snapshot()
    position.x = 100
    under_way = collisions.snapshot()
    esper.process()
    collisions.restore(at_rest)
    esper.process()
    assert collisions.hits == []
    collisions.restore(under_way)
    esper.process()
    assert [(hit.a, hit.b, hit.time) for hit in collisions.hits] == [(bullet, wall, 0.49)]


def test_a_ride_and_the_last_move_come_back(collisions):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    deck, velocity = AABB(40, 4), Velocity(acceleration=(0, 1), response=Walk())
    lift = esper.create_entity(Position(0, 10), deck, Velocity(2, 0))
    rider = esper.create_entity(Position(10, 0), AABB(4, 10), velocity)
    esper.process()
    state = collisions.snapshot()
    collisions.teleport(rider, 500, 0)
    esper.process()
    collisions.restore(state)
    assert (velocity.move.floor, velocity.move.contacts[0].shape) == (lift, deck)
    esper.process()
    assert velocity.move.carried == (2, 0)


def test_a_crowd_members_move_comes_back_read_or_not_with_one_checksum(collisions):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    wall = esper.create_entity(Position(-9, -20), AABB(4, 40))
    velocities = [Velocity(-1, 0, response=Crowd()) for _ in range(2)]
    inner, outer = (
        esper.create_entity(Position(10 * i, 0), Circle(5), velocities[i]) for i in (0, 1)
    )

    def met():
        return [[cast.entity for cast in velocity.move.contacts] for velocity in velocities]

    esper.process()
    unread = collisions.snapshot()
    assert met() == [[wall, outer], [inner]]
    read = collisions.snapshot()
    assert read.checksum == unread.checksum
    for state in (unread, unread, read):
        collisions.teleport(outer, 90, 0)
        esper.process()
        collisions.restore(state)
        assert met() == [[wall, outer], [inner]]


def test_a_hit_keeps_the_cells_and_parts_that_it_had(collisions):
    spike, arm = Circle(8, offset=(8, 8)), Circle(3)
    tilemap = TileMap([[1, 2]], 16, tiles={2: spike})
    esper.create_entity(Position(), tilemap)
    body = Compound([Circle(1, offset=(0, -50)), arm])
    esper.create_entity(Position(17, 8), body)
    esper.process()
    tilemap[1, 0], body.parts = 0, []
    state = collisions.snapshot()
    esper.process()
    collisions.restore(state)
    (hit,) = collisions.hits
    assert (hit.cells, hit.parts_a, hit.parts_b) == ([(1, 0), (0, 0)], [spike, tilemap], [arm])


def test_a_mover_contact_may_outlast_the_compound_that_made_it(collisions):
    mover = esper.create_entity(Position(0, 0), Circle(1))
    wall = esper.create_entity(Position(5, 0), Compound([Circle(1), Circle(1, offset=(9, 0))]))
    collisions.move_and_slide(mover, (10, 0))
    replacement = Compound([Circle(0.5)])
    esper.add_component(wall, replacement)
    collisions.restore(collisions.snapshot())
    esper.process()
    assert collisions.hits[0].parts_b == [replacement]


def test_edits_of_maps_and_masks_are_undone_any_number_of_times(collisions):
    tilemap, mask = TileMap(["#."], 16), PixelMask(pygame.Mask((8, 8), fill=True))
    esper.create_entity(Position(), Compound([tilemap]))
    esper.create_entity(Position(0, 50), mask)
    states, expected = [], []
    for value in "ab.":
        states.append(collisions.snapshot())
        expected.append((tilemap.rows, mask.to_mask().count()))
        tilemap[1, 0] = value
        mask.erase(pygame.Mask((1, 1), fill=True), (len(states), 0))
    for index in (0, 2, 2, 1, 0):
        collisions.restore(states[index])
        assert (tilemap.rows, mask.to_mask().count()) == expected[index]
        assert bool(collisions.at_point((20, 8))) == (index > 0)
        tilemap[0, 0] = "x"
        mask.erase(pygame.Mask((8, 8), fill=True))


def test_an_unedited_map_or_mask_is_not_copied(collisions):
    mask, tilemap = PixelMask(pygame.Mask((1024, 1024))), TileMap([[0] * 256] * 256, 16)
    esper.create_entity(Position(), mask, tilemap)
    esper.process()
    tracemalloc.start()
    first = collisions.snapshot()
    mask.offset = tilemap.offset = 1, 1
    collisions.restore(collisions.snapshot())
    collisions.restore(first)
    unedited = tracemalloc.get_traced_memory()[1]
    tilemap[0, 0] = 1
    edited = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert unedited < 50_000 < 256 * 256 * 2 < edited


def test_a_restore_mends_a_world_that_has_become_impossible(collisions):
    a, b = overlapping_pair()
    state = collisions.snapshot()
    esper.add_component(a, Parent(b))
    esper.add_component(b, Parent(a))
    with pytest.raises(ValueError, match="cycle"):
        collisions.snapshot()
    collisions.restore(state)
    assert collisions.overlaps(a, b)


def test_the_world_stays_the_same_one_to_another_processor_and_to_a_selection(collisions):
    other = CollisionProcessor()
    heard, circles = heard_by(other), collisions.select(Circle)
    a, b = overlapping_pair()
    other.process()
    state = collisions.snapshot()
    esper.create_entity(Position(90, 0), Circle(1))
    assert len(circles) == 3
    collisions.restore(state)
    esper.switch_world("elsewhere")
    other.process()
    esper.switch_world("test")
    other.process()
    assert (heard, circles.entities) == ([("enter", a, b)], [a, b])


def test_a_snapshot_outlasts_clear_database(collisions):
    heard = heard_by(collisions)
    a, b = overlapping_pair()
    esper.process()
    state = collisions.snapshot()
    esper.clear_database()
    esper.process()
    collisions.restore(state)
    esper.process()
    assert (heard, len(collisions.hits), esper.create_entity()) == ([("enter", a, b)], 1, 3)


def test_a_deep_copy_has_components_of_its_own_with_the_saved_values(collisions):
    position, tilemap, sprite = Position(1, 2), TileMap([[1]], 16), Sprite()
    entity = esper.create_entity(position, tilemap, sprite)
    state = collisions.snapshot()
    position.x = 50
    twin = copy.deepcopy(state)
    esper.switch_world("second")
    collisions.restore(twin)
    own_position, own_map, same_sprite = esper.components_for_entity(entity)
    assert (own_position.x, position.x, same_sprite) == (1, 50, sprite)
    assert twin.checksum == state.checksum
    own_map[0, 0] = 0
    assert tilemap[0, 0] == 1


def test_shape_types_of_one_name_may_have_been_seen_in_another_order(collisions):
    one, other = (type("Zone", (Circle,), {}) for _ in range(2))
    heard = heard_by(collisions)
    a, b = (esper.create_entity(Position(), kind(5)) for kind in (one, other))
    esper.process()
    state = collisions.snapshot()
    esper.clear_database()
    for kind in (other, one):
        esper.create_entity(Position(), kind(5))
    collisions.at_point((0, 0))
    collisions.restore(state)
    esper.process()
    assert (heard, len(collisions.hits)) == ([("enter", a, b)], 1)


def test_a_games_own_position_class_is_saved_without_being_listed():
    class Place:
        def __init__(self, x, y):
            self.x, self.y = x, y

    collisions, place = CollisionProcessor(position=Place), Place(0, 0)
    entity = esper.create_entity(place, Circle(1))
    state = collisions.snapshot()
    place.x = 40
    collisions.process()
    collisions.restore(state)
    assert (place.x, collisions.at_point((0, 0))) == (0, [entity])


def test_nothing_is_kept_for_a_snapshot_that_the_game_has_dropped(collisions):
    circle = Circle(1)
    entity, watched = esper.create_entity(Position(), circle), weakref.ref(circle)
    state = collisions.snapshot()
    esper.delete_entity(entity, immediate=True)
    esper.process()
    del circle
    assert watched() is not None
    del state
    gc.collect()
    assert watched() is None


def test_a_finalizer_sees_the_world_whole(collisions):
    seen = []

    class Doomed(Circle):
        def __del__(self):
            seen.append((collisions.stats.hits, collisions.at_point((0, 0))))

    a, _ = overlapping_pair()
    esper.process()
    state = collisions.snapshot()
    gone, _ = (esper.create_entity(Position(), Doomed(1)) for _ in range(2))
    esper.process()
    esper.delete_entity(gone)
    esper.process()
    collisions.restore(state)
    assert seen == [(1, [a])] * 2


@pytest.mark.parametrize("call", ["snapshot", "restore"])
def test_neither_call_may_come_from_a_handler(collisions, call):
    overlapping_pair()
    arguments = [collisions.snapshot()] if call == "restore" else []
    collisions.on_enter(None)(lambda hit: getattr(collisions, call)(*arguments))
    with pytest.raises(RuntimeError, match=f"{call} was called from a hit handler"):
        esper.process()


def test_wrong_arguments_are_named(collisions):
    with pytest.raises(TypeError, match="each argument of snapshot must be a component type"):
        collisions.snapshot([Sprite])
    with pytest.raises(TypeError, match="state must be a Snapshot"):
        collisions.restore(b"bytes")
    with pytest.raises(TypeError, match=r"made by CollisionProcessor\.snapshot"):
        Snapshot()
