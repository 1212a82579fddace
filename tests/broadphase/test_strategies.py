"""Each way to find pairs, and each way to give one up, runs and finds what brute force does."""

import random

import esper
import pytest
from boxes import pairs_within

from ecs_collide import AABB, CollisionProcessor, Position, Segment, collide

COUNTERS = {
    "searches_from_moved",
    "searches_from_small",
    "sweeps",
    "sweeps_given_up",
    "tables",
    "tables_given_up",
}
CELL = 16
# The small set's table repeats at this distance.
PERIOD = 128 * CELL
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

    def counts(self):
        tally = self.collisions._worlds.current().finder.pair_finder.tally
        assert {name for name in dir(tally) if not name.startswith("_")} == COUNTERS
        return {name: getattr(tally, name) for name in COUNTERS}

    def wanted(self):
        boxes = {e: (p.x, p.y, p.x + s.width, p.y + s.height) for e, (p, s) in self.bodies.items()}
        shapes = {entity: shape for entity, (_, shape) in self.bodies.items()}
        return [
            (a, b)
            for a, b in sorted(pairs_within(boxes, -0.5))
            if shapes[a].layer & shapes[b].collides_with
            and shapes[b].layer & shapes[a].collides_with
        ]

    def strategies(self, moving):
        """Those of the last of some frames, each of which leaves a freed proxy behind."""
        for _ in range(4):
            gone = moving.pop(0)
            esper.delete_entity(gone, immediate=True)
            del self.bodies[gone]
            for entity in moving:
                self.bodies[entity][0].xy += self.rng.choice([(3, 1), (-3, 2), (1, -3)])
            before = self.counts()
            self.collisions.process()
            assert [(hit.a, hit.b) for hit in self.collisions.hits] == self.wanted()
        assert self.collisions.entered and self.collisions.exited
        return {name for name, count in self.counts().items() if count > before[name]}


ONE, OTHER = {"layer": 1, "collides_with": 2}, {"layer": 2, "collides_with": 1}


@pytest.fixture
def scene():
    return Scene()


def test_a_few_that_move_search_their_own_grid(scene):
    assert scene.strategies(scene.add(300, 100)[:25]) == set()


def test_many_that_move_are_swept(scene):
    assert scene.strategies(scene.add(300, 150)[:200]) == {"sweeps"}


def test_the_sweep_gives_up_far_out(scene):
    moving = scene.add(150, 100) + scene.add(50, 50, x=FAR)
    assert scene.strategies(moving) == {"sweeps_given_up"}


def test_a_few_that_move_search_the_other_grid(scene):
    moving = scene.add(300, 100, **ONE)[:12] + scene.add(300, 100, **OTHER)[:8]
    assert scene.strategies(moving) == {"searches_from_moved"}


def test_a_very_small_grid_searches_a_large_one_that_moves(scene):
    moving = scene.add(300, 60, **ONE)
    scene.add(2, 40, size=15, **OTHER)
    assert scene.strategies(moving) == {"searches_from_small"}


def test_a_small_grid_is_made_a_table_for_a_large_one_that_moves(scene):
    moving = scene.add(800, 300, **ONE) + scene.add(40, 300, **OTHER)[:20]
    assert scene.strategies(moving) == {"tables"}


def test_the_table_gives_up_when_all_share_one_of_its_cells(scene):
    moving = scene.add(600, 8, period=PERIOD, **ONE)
    scene.add(60, 8, period=PERIOD, **OTHER)
    assert "tables_given_up" in scene.strategies(moving)


def test_with_too_many_layer_rules_groups_are_shared(scene):
    moving = []
    for _ in range(150):
        layer, wanted = 1 << scene.rng.randrange(8), scene.rng.randrange(256)
        moving += scene.add(1, 50, layer=layer, collides_with=wanted)
    scene.strategies(moving)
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
