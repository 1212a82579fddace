"""Everything that a game can do, in any order and from handlers too, against a brute-force model.

The model keeps nothing but the pairs that it has been told of. It reads the rest from esper's
public functions and the components' public fields, each time that it is asked.
"""

import math
import random
from collections import Counter
from contextlib import suppress

import esper
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from pygame import Vector2
from stateful.frames import Frame, distinct_keys, is_there
from stateful.game import CHANGES, SCENES, Game
from stateful.model import SOLID_PART, SPREAD, facets_of, key_of, living, placed_shapes
from stateful.selections import Selections
from stateful.steps import check_step
from test_changing_worlds import ROUNDS, check_areas, check_nearest, check_rays

from ecs_collide import (
    ALL,
    COMPILED,
    HIT,
    HIT_ENTER,
    HIT_EXIT,
    CollisionProcessor,
    MotionProcessor,
    Shape,
)


class HandlerError(Exception):
    pass


SEEDS = st.integers(0, 1 << 16)


class Worlds(RuleBasedStateMachine):
    def __init__(self, cell_size):
        super().__init__()
        self.cell_size = cell_size
        self.steps = 0

    def random(self, seed):
        """Hypothesis likes to repeat a seed, which must not repeat a choice."""
        self.steps += 1
        return random.Random(seed * 1000 + self.steps)

    @initialize(seed=SEEDS)
    def begin(self, seed):
        rng = self.random(seed)
        self.touching = rng.random() < 0.3
        self.collisions = CollisionProcessor(cell_size=self.cell_size, touching=self.touching)
        # The processor takes short cuts past events that nobody listens to.
        self.handlers = {
            event: lambda hit, event=event: self.hear(event, hit)
            for event in (HIT_EXIT, HIT_ENTER, HIT)
            if rng.random() < 0.7
        }
        by_decorator = rng.random() < 0.5
        if by_decorator:
            decorators = {HIT_EXIT: "on_exit", HIT_ENTER: "on_enter", HIT: "on_hit"}
            for event, handler in self.handlers.items():
                getattr(self.collisions, decorators[event])(Shape)(handler)

        def listen():
            for event, handler in {} if by_decorator else self.handlers.items():
                esper.set_handler(event, handler)

        self.game = Game(self.collisions, rng.random() < 0.5, listen)
        self.game.enter_scene(SCENES[0], rng)
        self.motion = MotionProcessor(self.collisions)
        # It is in no world's list, and shares the journal of each that it is asked about.
        self.onlooker = CollisionProcessor(touching=self.touching)
        self.selections = Selections(self.game, [self.collisions, self.onlooker])

    def teardown(self):
        esper.switch_world("test")
        for name in set(SCENES) & set(esper.list_worlds()):
            # esper's callback for a handler that dies looks for it in whichever world is current.
            esper.switch_world(name)
            esper.event_registry.clear()
            esper.switch_world("test")
            esper.delete_world(name)

    @rule(seed=SEEDS, count=st.integers(1, 4), then_query=st.booleans())
    def change(self, seed, count, then_query):
        rng = self.random(seed)
        for name in rng.choices(CHANGES, k=count):
            getattr(self.game, name)(rng)
        if then_query:
            self.query(rng)

    @rule(seed=SEEDS, changes=st.integers(0, 3))
    def quiet_frame(self, seed, changes):
        self.change(seed, changes, then_query=False)
        self.run_frame(self.random(seed), [])

    @rule(seed=SEEDS, changes=st.integers(0, 3), count=st.integers(1, 8))
    def frame_with_busy_handlers(self, seed, changes, count):
        self.change(seed, changes, then_query=False)
        rng = self.random(seed)
        deeds = [*CHANGES, *["query"] * 8, *["select"] * 4, "step", "fail", "fail"]
        self.run_frame(rng, rng.choices(deeds, k=count))

    @rule(seed=SEEDS, changes=st.integers(0, 3))
    def use_a_selection(self, seed, changes):
        self.change(seed, changes, then_query=False)
        self.selections.use(self.random(seed))

    @rule(seed=SEEDS, changes=st.integers(0, 3), steps=st.integers(1, 3), then_frame=st.booleans())
    def move_by_velocity(self, seed, changes, steps, then_frame):
        self.change(seed, changes, then_query=False)
        rng = self.random(seed)
        for _ in range(steps):
            stopped = self.step(rng)
        if then_frame:
            self.run_frame(rng, [])
            assert stopped <= {(hit.a, hit.b) for hit in self.collisions.hits}

    def step(self, rng):
        return check_step(rng, self.collisions, self.motion, self.game.pairs[esper.current_world])

    def select(self, rng):
        self.selections.check(rng)

    def query(self, rng):
        bodies = placed_shapes()
        collisions = self.onlooker if rng.random() < 0.2 else self.collisions
        for body in bodies[:3]:
            assert collisions.world_position(body.entity).xy.distance_to(body.at.xy) < 1e-6
        ignore = rng.sample(living(), min(len(living()), rng.choice([0, 0, 1, 2])))
        layers, sensors = rng.choice([ALL, ALL, 1, 2]), rng.random() < 0.5
        wanted = [
            body
            for body in bodies
            if body.shape.layer & layers
            and (sensors or not body.shape.sensor)
            and {body.entity, *body.ancestors}.isdisjoint(ignore)
        ]
        for body in [] if sensors else wanted:
            solid = facets_of(body.shape)[SOLID_PART]
            if solid is not body.shape:
                solid.one_way = body.shape.one_way
                body.shape = solid
        filters = {"layers": layers, "ignore": ignore, "sensors": sensors}
        point = Vector2(rng.uniform(-SPREAD, SPREAD), rng.uniform(-SPREAD, SPREAD))
        check, *arguments = rng.choice(
            [
                (check_areas, (rng.randint(1, 20), rng.randint(1, 20)), self.touching),
                (check_nearest, rng.choice([3, math.inf])),
                (check_rays, Vector2(40, 0).rotate(rng.uniform(0, 360))),
            ]
        )
        check(collisions, wanted, point, *arguments, **filters)

    def hear(self, event, hit):
        frame = self.frame
        assert not self.is_interrupted
        frame.heard[event].append(key_of(hit))
        if event == HIT_EXIT:
            assert frame.order == []
        else:
            frame.order.append((hit.time, hit.a, hit.b))
            assert is_there(hit.a, hit.shape_a) and is_there(hit.b, hit.shape_b)
        if event == HIT_ENTER:
            assert key_of(hit) not in frame.heard[HIT]
        if not self.deeds or self.rng.random() < 0.4:
            return
        deed = self.deeds.pop()
        if deed == "fail":
            self.is_interrupted = True
            raise HandlerError
        getattr(self.game if deed in CHANGES else self, deed)(self.rng)
        self.is_interrupted = self.game.pairs[esper.current_world] is not self.pairs
        if not self.is_interrupted:
            frame.note_disturbances()

    def run_frame(self, rng, deeds):
        scene = esper.current_world
        self.rng, self.deeds, self.is_interrupted = rng, deeds, False
        self.pairs = self.game.pairs[scene]
        self.frame, self.pairs.responders = Frame(self.touching, self.pairs.responders), set()
        with suppress(HandlerError):
            esper.process()
        assert self.frame.order == sorted(self.frame.order)
        if self.game.pairs[scene] is self.pairs:
            current = esper.current_world
            esper.switch_world(scene)
            self.check_frame(self.frame, self.pairs)
            esper.switch_world(current)

    def check_frame(self, frame, pairs):
        collisions = self.collisions
        listed = {HIT_EXIT: collisions.exited, HIT_ENTER: collisions.entered, HIT: collisions.hits}
        exited, entered, hits = [distinct_keys(listed[event]) for event in listed]
        for event in self.handlers:
            if not (event == HIT and self.is_interrupted):
                assert Counter(frame.heard[event]) == Counter(map(key_of, listed[event]))
        found = set(frame.contacts)
        possible = found | frame.may_sweep | pairs.owed_enters
        going_on = pairs.entered - (exited - pairs.owed_exits)
        assert exited <= pairs.owed_exits | pairs.may_leave | (pairs.entered - found)
        assert entered <= possible - (going_on - exited if self.is_interrupted else going_on)
        assert hits <= possible
        if self.is_interrupted:
            # Whether a swept pair has ended is known only from its absence.
            ended = (pairs.entered - found) - hits
            pairs.owed_exits = (pairs.owed_exits | ended) - exited
            pairs.entered = (going_on - ended) | entered
            pairs.owed_enters = possible - (pairs.entered - pairs.may_leave)
            self.note_leavers(frame, pairs, pairs.may_leave - exited)
            return
        assert exited >= pairs.owed_exits | (pairs.entered - possible)
        assert hits >= frame.undisturbed(found | entered | going_on)
        assert hits <= going_on | entered
        pairs.entered, pairs.owed_enters, pairs.owed_exits = going_on | entered, set(), set()
        self.note_leavers(frame, pairs, set())
        self.check_contacts(frame)

    def note_leavers(self, frame, pairs, still_in_doubt):
        """A shape that is disabled when a frame ends has left its pairs."""
        left = frame.disabled(pairs.entered)
        pairs.entered, pairs.owed_exits = pairs.entered - left, pairs.owed_exits | left
        pairs.may_leave = pairs.entered & still_in_doubt
        pairs.may_leave |= pairs.entered - frame.undisturbed(pairs.entered)

    def check_contacts(self, frame):
        """They are first read here, after the handlers have changed everything."""
        hits = self.collisions.hits
        if self.rng.random() < 0.3:
            self.game.edit_cells_and_pixels(self.rng)
        assert [(h.time, h.a, h.b) for h in hits] == sorted((h.time, h.a, h.b) for h in hits)
        for hit in hits:
            if contact := frame.contacts.get(key_of(hit)):
                assert hit.depth == pytest.approx(contact.depth, abs=1e-6)
        for entity in living():
            others = [hit.a + hit.b - entity for hit in hits if entity in (hit.a, hit.b)]
            turned = [(hit.a, hit.b) for hit in self.collisions.hits_of(entity)]
            assert sorted(turned) == [(entity, other) for other in sorted(others)]


@pytest.mark.parametrize("cell_size", [None, 0.5, 8, 1000])
def test_any_sequence_of_changes_agrees_with_the_model(cell_size):
    class WorldsOfThisCellSize(Worlds):
        def random(self, seed):
            return random.Random(f"{cell_size} {super().random(seed).random()}")

    run_state_machine_as_test(
        lambda: WorldsOfThisCellSize(cell_size),
        settings=settings(
            max_examples=(12 if COMPILED else 4) * ROUNDS,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
