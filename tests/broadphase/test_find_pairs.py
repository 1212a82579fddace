"""The search for pairs finds what brute force does, and looks at little else."""

import random

import esper
import pytest
from boxes import pairs_within
from stepping import ROUNDS

from ecs_collide import AABB, CollisionProcessor, Parent, Position, Segment, collide

CELL = 16
FAR = 9e14


class Scene:
    """Boxes at whole pixels, which brute force judges exactly even far out."""

    def __init__(self):
        self.collisions, self.rng = CollisionProcessor(cell_size=CELL), random.Random(0)
        self.bodies = {}

    def add(self, count, spread, size=6, x=0, period=0, **options):
        entities = []
        for n in range(count):
            at = [self.rng.randint(0, spread) for _ in range(2)]
            body = Position(x + n * period + at[0], at[1]), AABB(size, size, **options)
            entities.append(esper.create_entity(*body))
            self.bodies[entities[-1]] = body
        return entities

    def followed(self):
        return self.collisions._worlds.current().finder.walk.followed

    def wanted(self):
        boxes = {e: (p.x, p.y, p.x + s.width, p.y + s.height) for e, (p, s) in self.bodies.items()}
        shapes = {entity: shape for entity, (_, shape) in self.bodies.items()}
        return [
            (a, b)
            for a, b in sorted(pairs_within(boxes, -0.5))
            if shapes[a].layer & shapes[b].collides_with
            and shapes[b].layer & shapes[a].collides_with
            and shapes[a].collision_group != (shapes[b].collision_group or None)
        ]

    def play(self, moving):
        """Returns the links followed in the last of some frames. Each leaves a freed proxy."""
        for _ in range(4):
            gone = moving.pop(0)
            esper.delete_entity(gone, immediate=True)
            del self.bodies[gone]
            for entity in moving:
                self.bodies[entity][0].xy += self.rng.choice([(3, 1), (-3, 2), (1, -3)])
            before = self.followed()
            self.collisions.process()
            assert [(hit.a, hit.b) for hit in self.collisions.hits] == self.wanted()
        assert self.collisions.entered and self.collisions.exited
        return self.followed() - before


ONE, OTHER = {"layer": 1, "collides_with": 2}, {"layer": 2, "collides_with": 1}


@pytest.fixture
def scene():
    return Scene()


@pytest.mark.parametrize("moving", [25, 200, 300])
def test_within_a_grid_only_those_that_have_moved_seek(scene, moving):
    assert 0 < scene.play(scene.add(300, 150)[:moving]) < 20 * moving


@pytest.mark.parametrize("x", [-FAR, -40, FAR])
def test_it_works_far_out_and_across_zero(scene, x):
    assert scene.play(scene.add(150, 100, x=x) + scene.add(50, 50))


def test_a_few_that_move_seek_in_the_other_grid(scene):
    moving = scene.add(300, 100, **ONE)[:12] + scene.add(300, 100, **OTHER)[:12]
    assert 0 < scene.play(moving) < 1000


def test_a_small_grid_seeks_in_a_large_one_that_moves(scene):
    moving = scene.add(800, 300, **ONE) + scene.add(40, 300, **OTHER)[:20]
    assert 0 < scene.play(moving) < 700


def test_a_very_small_grid_scans_a_large_one_that_moves(scene):
    moving = scene.add(300, 60, **ONE)
    scene.add(2, 40, size=15, **OTHER)
    assert scene.play(moving) == 0 and scene.collisions.stats.candidates < 200


@pytest.mark.parametrize(("size", "is_alone"), [(150, False), (1100, True)])
def test_boxes_of_very_many_cells_search_one_by_one(scene, size, is_alone):
    moving = scene.add(600, 3 * size, **ONE) + scene.add(12, 3 * size, size=size, **OTHER)
    assert (scene.play(moving) == 0) == is_alone


@pytest.mark.parametrize("cells", [128, 1024, 1 << 20])
def test_regular_distances_do_not_crowd_a_bucket(scene, cells):
    moving = scene.add(300, 8, period=cells * CELL) + scene.add(300, 8, period=cells * CELL)
    assert scene.play(moving) < 3 * len(moving)


@pytest.mark.parametrize("group", [1, -7, 2**63 - 1])
@pytest.mark.parametrize("moving", [slice(None), slice(None, None, 3)])
def test_a_heap_of_one_collision_group_is_jumped_over(scene, group, moving):
    heap = scene.add(150, 4, collision_group=group) + scene.add(3, 14)
    heap += scene.add(150, 4, collision_group=group, layer=3) + scene.add(2, 14, collision_group=2)
    assert scene.play(heap[moving]) < 4000 and scene.collisions.stats.candidates < 2000


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_groups_that_mingle_and_change_still_meet_all_others(scene, seed):
    scene.rng.seed(seed)
    for n in range(12):
        scene.add(12, 40, collision_group=n % 4)
    for _ in range(4):
        for entity in scene.rng.sample(list(scene.bodies), 10):
            scene.bodies[entity][1].collision_group = scene.rng.randrange(4)
        moving = scene.rng.sample(list(scene.bodies), scene.rng.choice([30, 100]))
        scene.play(moving)


@pytest.mark.parametrize("speed", [1, 100])
def test_a_swept_heap_meets_only_outsiders(scene, speed):
    heap = scene.add(100, 2, collision_group=5, swept=True)
    (wall,) = scene.add(1, 0, x=8 + speed // 2, size=20)
    scene.bodies[wall][0].x -= 3
    for entity in heap:
        scene.bodies[entity][0].x += speed
    scene.collisions.process()
    assert sorted((hit.a, hit.b) for hit in scene.collisions.hits) == [(a, wall) for a in heap]


def test_a_heap_of_one_family_is_jumped_over(scene):
    root = esper.create_entity(at := Position())
    for _ in range(300):
        esper.create_entity(Position(), AABB(6, 6), Parent(root))
    visitor = esper.create_entity(Position(3, 3), AABB(6, 6))
    for _ in range(2):
        at.x += 1
        scene.collisions.process()
        assert len(scene.collisions.hits) == len(scene.collisions.hits_of(visitor)) == 300
    assert scene.followed() < 2000


def test_after_too_many_hits_the_grid_is_whole():
    collisions = CollisionProcessor(max_hits=100)
    entities = [esper.create_entity(Position(n * 0.1, 0), AABB(6, 6)) for n in range(600)]
    with pytest.raises(RuntimeError, match="max_hits"):
        collisions.process()
    assert collisions.at_point((65.85, 1)) == [entities[-1]]


def test_with_too_many_layer_rules_groups_are_shared(scene):
    moving = []
    for _ in range(150):
        layer, wanted = 1 << scene.rng.randrange(8), scene.rng.randrange(256)
        moving += scene.add(1, 50, layer=layer, collides_with=wanted)
    scene.play(moving)
    groups = scene.collisions._worlds.current().broad_phase.groups
    assert any(group.is_mixed for group in groups) and len(groups) <= 80


@pytest.mark.parametrize("movers", ["boxes", "lines"])
def test_long_diagonals_are_searched_along_their_spines(scene, movers):
    scene.add(400, 300, **ONE)
    lines = {}
    for n in range(6):
        line = Position(10 * n, 0), Segment((0.5, 0), (250, 300 - 30 * n), **OTHER)
        lines[esper.create_entity(*line)] = line
    for _ in range(3):
        for position, _ in (lines if movers == "lines" else scene.bodies).values():
            position.x += 3
        scene.collisions.process()
    wanted = [
        (a, b)
        for a, (position, box) in scene.bodies.items()
        for b, (at, line) in lines.items()
        if collide(box, position, line, at)
    ]
    assert [(hit.a, hit.b) for hit in scene.collisions.hits] == wanted
    # By their boxes alone, most of the 2,400 pairs would be candidates.
    assert 20 < len(wanted) <= scene.collisions.stats.candidates < 400


def test_a_ray_hits_a_diagonal_long_after_it_has_entered_its_box(collisions):
    line = esper.create_entity(Position(), Segment((0, 0), (1000, 1000)))
    for start in range(-2000, 0, 50):
        cast = collisions.raycast((start, 900), (2000, 900))
        assert (cast.entity, cast.point) == (line, (900, 900))


def test_many_still_diagonals_seek_when_many_boxes_move(scene):
    boxes = scene.add(400, 300, **ONE)
    for n in range(40):
        esper.create_entity(Position(n - 20, 0), Segment((0.5, 0), (300, 300), **OTHER))
    for _ in range(2):
        for entity in boxes:
            scene.bodies[entity][0].x += 1
        scene.collisions.process()
    assert 0 < scene.collisions.stats.hits <= scene.collisions.stats.candidates < 2000
