"""Many movers at once: stacks and packs that are shoved, and heaps on one spot."""

import itertools
import math

import esper
import pytest
from pytest import approx
from stepping import new_world, run, spawn

from ecs_collide import AABB, Circle, Crowd, Position, Slide, TileMap, Walk

CRATES = 2


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("insets", "expected"),
    [((0, 0), [4, 4]), ((0, 1), [4, 4]), ((1, 0), [3, 4]), ((0, 5, 0), [4, 4, 4])],
    ids=str,
)
def test_a_shove_counts_towards_the_ride(collisions, order, insets, expected):
    esper.create_entity(Position(-99, 0), AABB(300, 9, static=True))
    hero = esper.create_entity(Position(-12, -34), AABB(12, 34))
    positions = [Position(inset, -10 * level - 10) for level, inset in enumerate(insets)]
    crates = [esper.create_entity(at, AABB(10, 10, layer=CRATES)) for at in positions]
    for frame in range(4):
        assert collisions.walk(hero, (4 * (frame == 1), 1), push_layers=CRATES).on_floor
        for crate in crates[::order]:
            collisions.walk(crate, (0, 1))
        esper.process()
    assert [at.x - inset for at, inset in zip(positions, insets, strict=True)] == expected


def honeycomb(rings, spacing):
    for row, column in itertools.product(range(-rings, rings + 1), repeat=2):
        if 0 < max(abs(row), abs(column), abs(row + column)) <= rings:
            yield (column + row / 2) * spacing, row * spacing * math.sqrt(0.75)


@pytest.mark.parametrize("overlap", [0, 0.05])
@pytest.mark.parametrize("rings", [1, 2, 3])
def test_a_pack_of_circles_gives_way(collisions, rings, overlap):
    hero = Position()
    entity = esper.create_entity(hero, Circle(8))
    pack = [Position(x, y) for x, y in honeycomb(rings, 16 - overlap)]
    for position in pack:
        esper.create_entity(position, Circle(8, layer=CRATES))
    move = collisions.move_and_slide(entity, (2, 0), push_layers=CRATES)
    assert not move.crushed and tuple(move.moved) == approx((2, 0), abs=0.25)
    gaps = [a.xy.distance_to(b.xy) for a, b in itertools.combinations([hero, *pack], 2)]
    assert min(gaps) > 16 - overlap - 1e-5


def test_a_player_shoves_his_way_through_a_crowd():
    new_world()
    player = spawn((0, 0), (0, 0), Circle(8), response=Slide(push_layers=CRATES))
    crowd = [
        spawn(at, (0, 0), Circle(8, layer=CRATES), response=Crowd()) for at in honeycomb(3, 17)
    ]
    for frame in range(40):
        player.velocity.xy = 2 * (frame >= 10), 0
        for member in crowd:
            member.velocity.xy = (player.position.xy - member.position.xy).normalize()
        run(1)
        assert not player.velocity.move.crushed
        assert min(each.position.xy.distance_to(player.position.xy) for each in crowd) > 15.99
    assert player.position.x > 50


@pytest.mark.parametrize("shape", [Circle(8), AABB(16, 16, anchor="center")], ids=repr)
def test_a_crowd_that_presses_hard_does_not_stall_a_player(shape):
    new_world()
    player = spawn((0, 0), (0, 0), shape, response=Slide(push_layers=CRATES))
    places = [(x + y % 1, y + x % 1) for x, y in honeycomb(5, 16.7) if max(abs(x), abs(y)) > 17]
    crowd = [spawn(at, (0, 0), Circle(8, layer=CRATES), response=Crowd()) for at in places]
    for frame in range(30):
        player.velocity.xy = 2 * (frame >= 20), 0
        for member in crowd:
            member.velocity.xy = (player.position.xy - member.position.xy).normalize() * 2
        run(1)
        assert frame < 20 or player.velocity.move.moved.x > 1.9


def test_a_chain_is_not_bounded_by_recursion(collisions):
    hero = esper.create_entity(Position(-4, 0), AABB(4, 4))
    chain = [Position(4 * number, 0) for number in range(400)]
    for position in chain:
        esper.create_entity(position, AABB(4, 4, layer=CRATES))
    esper.create_entity(Position(1603, 0), AABB(4, 4))
    assert collisions.move_and_slide(hero, (5, 0), push_layers=CRATES).moved == (3, 0)
    assert [position.x for position in chain] == [4 * number + 3 for number in range(400)]


def heap(response, shape, count):
    collisions = new_world()
    esper.create_entity(Position(-800, 0), TileMap(["#" * 100], 16))
    falls = (0, 0.25 * isinstance(response, Walk))
    options = {"response": response, "acceleration": falls}
    return collisions, [spawn((0, -8), (0, 0), shape, **options) for _ in range(count)]


@pytest.mark.parametrize("response", [Slide(), Walk()], ids=repr)
@pytest.mark.parametrize("shape", [Circle(8), AABB(16, 16, anchor="center")], ids=repr)
def test_a_heap_comes_apart_as_its_members_leave(response, shape):
    collisions, bodies = heap(response, shape, 12)
    run(1)
    assert sum(body.velocity.move.crushed for body in bodies) == 9
    for _ in range(40):
        for body in bodies:
            body.velocity.x = math.copysign(9, body.position.x)
        run(1)
    assert all(collisions.fits(body.entity) and body.position.y <= -8 for body in bodies)


def test_a_heap_is_not_searched_again():
    collisions, bodies = heap(Slide(), Circle(8), 30)
    run(1)
    proofs = [memory.heap_proof for memory in collisions._worlds.synced().listener.movers.values()]
    assert len({id(proof) for proof in proofs if proof}) <= 6 < sum(map(bool, proofs)) == 27
    state = collisions.snapshot()
    esper.delete_entity(bodies[0].entity, immediate=True)
    run(2)
    played = collisions.snapshot().checksum
    collisions.restore(state)
    esper.delete_entity(bodies[0].entity, immediate=True)
    run(2)
    assert collisions.snapshot().checksum == played
    assert not bodies[3].velocity.move.crushed
