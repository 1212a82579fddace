"""Everything that a game can do, in any order and from handlers too, against a brute-force model.

The model keeps nothing but the pairs that it has been told of. It reads the rest from esper's
public functions and the components' public fields, each time that it is asked.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import esper
import pygame
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test
from oracle import ANCHORS, KINDS, random_position, random_shape
from pygame import Vector2
from test_changing_worlds import ROUNDS, Placed, check_areas, check_nearest, check_rays, may_pair

from ecs_collide import (
    AABB,
    ALL,
    HIT,
    HIT_ENTER,
    HIT_EXIT,
    Capsule,
    Circle,
    CollisionProcessor,
    Compound,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    Shape,
    TileMap,
    collide,
)

SCENES = ["town", "cave", "menu"]
SPREAD = 14
# Sensor tiles keep to the top row of a map, so a hit's cells tell which pair it is.
COIN = 4
SOLID_PART = -1


class Hurtbox(AABB):
    pass


class Tag:
    pass


class HandlerError(Exception):
    pass


def living():
    return [entity for entity in esper.get_entities() if esper.entity_exists(entity)]


def shapes_of(entity):
    return [c for c in esper.components_for_entity(entity) if isinstance(c, Shape)]


def under(parent, child):
    mirrored = parent.flip_x != parent.flip_y
    flipped = Vector2(
        -child.x if parent.flip_x else child.x, -child.y if parent.flip_y else child.y
    )
    turn = math.radians(parent.angle)
    across = Vector2(math.cos(turn), math.sin(turn)) * parent.scale
    return Position(
        *(parent.xy + across * flipped.x + Vector2(-across.y, across.x) * flipped.y),
        angle=parent.angle + (-child.angle if mirrored else child.angle),
        scale=parent.scale * child.scale,
        flip_x=parent.flip_x != child.flip_x,
        flip_y=parent.flip_y != child.flip_y,
    )


def locate(entity):
    """Its place in the world and its ancestors, or None if it has no place."""
    position = esper.try_component(entity, Position)
    if position is None or not esper.entity_exists(entity):
        return None
    parent = esper.try_component(entity, Parent)
    if parent is None:
        return position, ()
    above = locate(parent.entity)
    return above and (under(above[0], position), (parent.entity, *above[1]))


def placed_shapes():
    return [
        Placed(entity, shape, located[0], ancestors=located[1])
        for entity in living()
        if (located := locate(entity)) and located[0].scale > 0
        for shape in shapes_of(entity)
        if shape.enabled
    ]


def facets_of(shape):
    """What makes pairs of its own: each sensor tile, by its column, and all the rest."""
    if not isinstance(shape, TileMap) or COIN not in shape.rows[0]:
        return {SOLID_PART: shape}
    top, *below = shape.rows
    rows = {SOLID_PART: [[0] * len(top), *below]}
    rows |= {n: [[0] * n + [COIN]] for n, value in enumerate(top) if value == COIN}
    options = {"tiles": shape.tiles, "offset": shape.offset}
    return {facet: TileMap(cells, shape.tile_size, **options) for facet, cells in rows.items()}


def key_of(hit):
    facet = SOLID_PART
    for shape in (hit.shape_a, hit.shape_b):
        if isinstance(shape, TileMap) and COIN in shape.tiles and hit.cells:
            column, row = hit.cells[0]
            facet = column if row == 0 else SOLID_PART
    return hit.a, hit.b, type(hit.shape_a), type(hit.shape_b), facet


def rank(entity):
    """A parent ranks below its child. That rules out cycles, yet it may be the younger one."""
    return entity * 5 % 7, entity


class Game:
    """Random changes to the current world. Each takes a `random.Random`."""

    def __init__(self, collisions, coins, on_new_scene):
        self.collisions = collisions
        # With coins all maps stay static, since a hit between two has the cells of only one.
        self.coins = coins
        self.on_new_scene = on_new_scene
        # Components that have been in any world, and may turn up again.
        self.shapes, self.positions = [], []
        self.pairs = defaultdict(Pairs)

    def new_shape(self, rng, kind=None):
        kind = kind or rng.choice([*KINDS, AABB, AABB, Circle, Circle, Hurtbox, TileMap])
        options = {"static": rng.random() < 0.15, "layer": rng.choice([1, 1, 2, 3])}
        if kind is Hurtbox:
            shape = Hurtbox(rng.randint(1, 20), rng.randint(1, 20), **options)
        elif kind is Circle:
            shape = Circle(rng.randint(1, 12), **options)
        else:
            shape = random_shape(rng, kind, rng.random() < 0.7, **options)
        if kind is TileMap and self.coins:
            shape.static = True
            shape.rows = [[rng.choice([0, COIN]) for _ in range(4)], *shape.rows[1:]]
            shape.tiles = {**shape.tiles, COIN: AABB(2, 2, sensor=True)}
        self.shapes.append(shape)
        return shape

    def new_position(self, rng):
        self.positions.append(random_position(rng, whole=rng.random() < 0.7, spread=SPREAD))
        return self.positions[-1]

    def any_entity(self, rng):
        if not living():
            self.spawn(rng)
        return rng.choice(living())

    def any_shape(self, rng):
        held = shapes_of(self.any_entity(rng))
        return rng.choice(held if held and rng.random() < 0.9 else self.shapes)

    def any_position(self, rng):
        return esper.try_component(self.any_entity(rng), Position) or rng.choice(self.positions)

    def spawn(self, rng):
        shapes = [self.new_shape(rng) for _ in range(rng.choice([1, 1, 1, 2]))]
        esper.create_entity(self.new_position(rng), *shapes)

    def spawn_sharing(self, rng):
        position = rng.choice([self.any_position, self.new_position])(rng)
        esper.create_entity(rng.choice(self.shapes), position)

    def delete_later(self, rng):
        esper.delete_entity(self.any_entity(rng))

    def delete_now(self, rng):
        esper.delete_entity(self.any_entity(rng), immediate=True)

    def clear_dead(self, rng):
        esper.clear_dead_entities()

    def add_component(self, rng):
        entity = self.any_entity(rng)
        make = rng.choice([self.new_shape, self.any_shape, self.new_position, self.any_position])
        esper.add_component(entity, make(rng) if rng.random() < 0.8 else Tag())

    def remove_component(self, rng):
        entity = self.any_entity(rng)
        if components := esper.components_for_entity(entity):
            esper.remove_component(entity, type(rng.choice(components)))

    def put_back_component(self, rng):
        entity = self.any_entity(rng)
        if components := esper.components_for_entity(entity):
            kind = type(rng.choice(components))
            esper.add_component(entity, esper.remove_component(entity, kind))

    def replace_shape(self, rng):
        entity = self.any_entity(rng)
        for shape in shapes_of(entity)[:1]:
            esper.add_component(entity, self.new_shape(rng, type(shape)))

    def move(self, rng):
        position = self.any_position(rng)
        position.x += rng.randint(-4, 4)
        position.y -= rng.choice([0, 1, -1, rng.uniform(-4, 4)])

    def edit_position(self, rng):
        name = rng.choice(["xy", "angle", "scale", "flip_x", "flip_y"])
        position, model = self.any_position(rng), self.new_position(rng)
        vanishes = name == "scale" and rng.random() < 0.2
        setattr(position, name, 0 if vanishes else getattr(model, name))

    def teleport(self, rng):
        entity = self.any_entity(rng)
        if esper.has_component(entity, Position):
            x, y = rng.choice([self.new_position(rng).xy] * 4 + [(500, -500)])
            self.collisions.teleport(entity, x, y)
            assert esper.component_for_entity(entity, Position).xy == (x, y)

    def edit_keyword(self, rng):
        shape = self.any_shape(rng)
        name = rng.choice(
            ["offset", "layer", "collides_with", "static", "sensor", "one_way", "swept", "enabled"]
        )
        if name == "offset":
            shape.offset = rng.randint(-9, 9), rng.randint(-9, 9)
        elif name in ("layer", "collides_with"):
            setattr(shape, name, rng.choice([0, 1, 2, 3, ALL]))
        elif not (name == "static" and self.coins and isinstance(shape, TileMap)):
            setattr(shape, name, not getattr(shape, name))

    def toggle_enabled(self, rng):
        shape = self.any_shape(rng)
        shape.enabled = not shape.enabled

    def edit_geometry(self, rng):
        self.reshape(rng, self.any_shape(rng))

    def reshape(self, rng, shape):
        size = rng.choice([0, 0.01, 2, 5, 9, 12.5, 40, 300])
        if isinstance(shape, AABB):
            name = rng.choice(["width", "height", "anchor"])
            setattr(shape, name, rng.choice(ANCHORS) if name == "anchor" else size)
        elif isinstance(shape, Circle) or (isinstance(shape, Capsule) and rng.random() < 0.5):
            shape.radius = size
        elif isinstance(shape, (Segment, Capsule)):
            setattr(shape, rng.choice(["start", "end"]), (rng.randint(-20, 20), size))
        elif isinstance(shape, Polygon):
            shape.points = random_shape(rng, Polygon).points
        elif isinstance(shape, Compound):
            self.reshape_compound(rng, shape)
        elif isinstance(shape, PixelMask):
            self.reshape_mask(rng, shape)
        else:
            self.reshape_map(rng, shape)

    def reshape_compound(self, rng, compound):
        part, choice = rng.choice(compound.parts), rng.random()
        if choice < 0.3:
            compound.parts = [part, random_shape(rng, Circle)]
        elif choice < 0.6:
            part.enabled = not part.enabled
        else:
            self.reshape(rng, part)

    def reshape_mask(self, rng, mask):
        block = pygame.Mask((rng.randint(1, 12), rng.randint(1, 12)), fill=True)
        choice = rng.random()
        if choice < 0.15:
            mask.set_mask(block)
        elif choice < 0.3:
            mask.anchor = rng.choice(ANCHORS)
        else:
            rng.choice([mask.draw, mask.erase])(block, (rng.randint(-3, 6), rng.randint(-3, 6)))

    def reshape_map(self, rng, tilemap):
        choice = rng.random()
        if choice < 0.1:
            # Tile shapes must still fit their cells.
            tilemap.tile_size += Vector2(1, 2)
        elif choice < 0.2:
            tilemap.rows = [row[::-1] for row in tilemap.rows]
        elif choice < 0.3:
            tilemap.tiles = {**tilemap.tiles, 2: rng.choice([None, AABB(1, 2)])}
        elif choice < 0.4:
            tilemap.tiles[3].height = rng.choice([0, 1, 2])
        else:
            for _ in range(4):
                column, row = rng.randrange(4), rng.randrange(3)
                values = [0, COIN] if self.coins and row == 0 else [0, 0, 1, 2, 3]
                tilemap[column, row] = rng.choice(values)

    def edit_cells_and_pixels(self, rng):
        for entity in living():
            for shape in shapes_of(entity):
                if isinstance(shape, (TileMap, PixelMask)):
                    self.reshape(rng, shape)

    def reparent(self, rng):
        child = self.any_entity(rng)
        link = esper.try_component(child, Parent)
        holders = [e for e in esper.get_entities() if esper.try_component(e, Parent) is link]
        lowest = min(map(rank, holders)) if link else rank(child)
        unborn = max(esper.get_entities()) + 1
        parents = [entity for entity in [*living(), unborn] if rank(entity) < lowest]
        if link and rng.random() < 0.3:
            esper.remove_component(child, Parent)
        elif link and parents and rng.random() < 0.7:
            link.entity = rng.choice(parents)
        elif parents:
            esper.add_component(child, Parent(rng.choice(parents)))

    def share_parent(self, rng):
        entity = self.any_entity(rng)
        for other in living():
            link = esper.try_component(other, Parent)
            if link and rank(link.entity) < rank(entity):
                esper.add_component(entity, link)

    def populate(self, rng):
        for _ in range(rng.randint(3, 7)):
            self.spawn(rng)

    def enter_scene(self, name, rng):
        is_new = name not in esper.list_worlds()
        esper.switch_world(name)
        if is_new:
            esper.add_processor(self.collisions)
            self.on_new_scene()
            self.populate(rng)

    def switch_scene(self, rng):
        self.enter_scene(rng.choice(SCENES), rng)

    def change_other_scene(self, rng):
        home = esper.current_world
        self.switch_scene(rng)
        if esper.current_world != home:
            rng.choice([self.spawn, self.delete_later, self.clear, self.move])(rng)
            esper.switch_world(home)

    def delete_scene(self, rng):
        name = rng.choice(SCENES)
        if name in esper.list_worlds() and name != esper.current_world:
            esper.delete_world(name)
            self.pairs.pop(name, None)

    def clear(self, rng):
        esper.clear_database()
        self.pairs.pop(esper.current_world, None)
        self.populate(rng)


# Repeats make the everyday changes more likely than those that start afresh.
CHANGES = [
    *["move", "spawn", "edit_keyword", "edit_geometry", "edit_position", "reparent"] * 3,
    *["delete_later", "delete_now", "add_component", "replace_shape", "toggle_enabled"] * 2,
    *["spawn_sharing", "remove_component", "put_back_component", "edit_cells_and_pixels"] * 2,
    *["teleport", "share_parent", "clear_dead", "change_other_scene"],
    *["switch_scene", "switch_scene", "delete_scene", "clear"],
]


@dataclass
class Pairs:
    """What one world has been told, and what an interrupted frame left untold."""

    entered: set = field(default_factory=set)
    owed_enters: set = field(default_factory=set)
    owed_exits: set = field(default_factory=set)


class Frame:
    """What brute force finds at the start of a frame, and what the handlers then hear."""

    def __init__(self, touching):
        self.bodies = placed_shapes()
        self.contacts = {}
        # Paths are tested elsewhere. Here a swept shape may hit anything that it can pair with.
        self.may_sweep = set()
        # Shapes, as (entity, type), that a handler took out of the frame, if only for a while.
        self.disturbed = set()
        self.heard = {HIT_EXIT: [], HIT_ENTER: [], HIT: []}
        self.order = []
        facets = {body: facets_of(body.shape).items() for body in self.bodies}
        for a, b in itertools.combinations(self.bodies, 2):
            related = (a.entity, *a.ancestors)[-1] == (b.entity, *b.ancestors)[-1]
            if related or not may_pair(a.shape, b.shape):
                continue
            for (facet_a, part_a), (facet_b, part_b) in itertools.product(facets[a], facets[b]):
                key = a.entity, b.entity, type(a.shape), type(b.shape), max(facet_a, facet_b)
                contact = collide(part_a, a.at, part_b, b.at, touching=touching)
                if a.shape.swept or b.shape.swept:
                    self.may_sweep.add(key)
                if contact:
                    # A rounding in the model's own transforms could tip a choice between pushes.
                    is_exact = not (a.ancestors or b.ancestors or key in self.may_sweep)
                    self.contacts[key] = contact if is_exact else None

    def note_disturbances(self):
        left = {(body.entity, id(body.shape)) for body in placed_shapes() if has_extent(body)}
        for body in self.bodies:
            if (body.entity, id(body.shape)) not in left:
                self.disturbed.add((body.entity, type(body.shape)))

    def undisturbed(self, keys):
        return {key for key in keys if self.disturbed.isdisjoint([key[0:4:2], key[1:4:2]])}


def has_extent(body):
    return collide(body.shape, (0, 0), AABB(1e4, 1e4, anchor="center"), (0, 0)) is not None


def is_there(entity, shape):
    held = esper.entity_exists(entity) and esper.try_component(entity, type(shape)) is shape
    return held and shape.enabled


def distinct_keys(hits):
    keys = [key_of(hit) for hit in hits]
    assert [key for key, count in Counter(keys).items() if count > 1] == []
    return set(keys)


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
        self.run_frame(rng, rng.choices([*CHANGES, *["query"] * 8, "fail", "fail"], k=count))

    def query(self, rng):
        bodies, collisions = placed_shapes(), self.collisions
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
        if deed == "query":
            self.query(self.rng)
            return
        getattr(self.game, deed)(self.rng)
        self.is_interrupted = self.game.pairs[esper.current_world] is not self.pairs
        if not self.is_interrupted:
            frame.note_disturbances()

    def run_frame(self, rng, deeds):
        scene = esper.current_world
        self.rng, self.deeds, self.is_interrupted = rng, deeds, False
        self.pairs, self.frame = self.game.pairs[scene], Frame(self.touching)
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
        assert exited <= pairs.owed_exits | (pairs.entered - found)
        assert entered <= possible - (going_on - exited if self.is_interrupted else going_on)
        assert hits <= possible
        if self.is_interrupted:
            # Whether a swept pair has ended is known only from its absence.
            ended = (pairs.entered - found) - hits
            pairs.owed_exits = (pairs.owed_exits | ended) - exited
            pairs.entered = (pairs.entered - ended) | entered
            pairs.owed_enters = possible - pairs.entered
            return
        assert exited >= pairs.owed_exits | (pairs.entered - possible)
        assert hits >= frame.undisturbed(found | entered | going_on)
        assert hits <= going_on | entered
        pairs.entered, pairs.owed_enters, pairs.owed_exits = going_on | entered, set(), set()
        self.check_contacts(frame)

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
            max_examples=20 * ROUNDS,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
