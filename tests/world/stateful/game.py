"""Random changes to entities, components and scenes."""

from collections import defaultdict

import esper
from oracle import KINDS, random_position, random_shape

from ecs_collide import (
    AABB,
    ALL,
    Bounce,
    Circle,
    Crowd,
    Parent,
    PixelMask,
    Position,
    Slide,
    TileMap,
    Velocity,
    Walk,
)

from .edits import reshape
from .frames import Pairs
from .model import COIN, SPREAD, Hurtbox, Tag, living, shapes_of

SCENES = ["town", "cave", "menu"]


def rank(entity):
    """A parent ranks below its child. That rules out cycles, yet it may be the younger one."""
    return entity * 5 % 7, entity


def kinds_of(entity):
    return [
        Tag if type(one) is object else type(one) for one in esper.components_for_entity(entity)
    ]


class Game:
    """Random changes to the current world. Each takes a `random.Random`."""

    def __init__(self, collisions, coins, on_new_scene):
        self.collisions = collisions
        # With coins all maps stay static, since a hit between two has the cells of only one.
        self.coins = coins
        self.on_new_scene = on_new_scene
        # Components that have been in any world, and may turn up again.
        self.shapes, self.positions, self.velocities = [], [], []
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
        velocities = [self.new_velocity(rng) for _ in range(rng.random() < 0.5)]
        esper.create_entity(self.new_position(rng), *shapes, *velocities)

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
        if kinds := kinds_of(entity):
            esper.remove_component(entity, rng.choice(kinds))

    def put_back_component(self, rng):
        entity = self.any_entity(rng)
        if kinds := kinds_of(entity):
            kind = rng.choice(kinds)
            esper.add_component(entity, esper.remove_component(entity, kind), kind)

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
        reshape(rng, self.any_shape(rng), self.coins)

    def edit_cells_and_pixels(self, rng):
        for entity in living():
            for shape in shapes_of(entity):
                if isinstance(shape, (TileMap, PixelMask)):
                    reshape(rng, shape, self.coins)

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

    def new_response(self, rng):
        layers, weight = rng.choice([ALL, ALL, 1]), rng.choice([1, 4])
        responses = [Slide(layers=layers), Walk(layers=layers, step=rng.choice([0, 2]))]
        responses += [Bounce(rng.choice([0, 0.5, 1]), weight=weight, layers=layers)]
        return rng.choice([None, None, *responses, *[Crowd(weight, layers=layers)] * 2])

    def new_velocity(self, rng):
        velocity = Velocity(rng.randint(-5, 5), rng.uniform(-5, 5), response=self.new_response(rng))
        velocity.spin = rng.choice([0, 0, 0, 90, 7.5])
        if not isinstance(velocity.response, Crowd):
            velocity.acceleration = rng.choice([(0, 0), (0, 1), (0.3, -0.1)])
        self.velocities.append(velocity)
        return velocity

    def add_velocity(self, rng):
        is_shared = self.velocities and rng.random() < 0.2
        velocity = rng.choice(self.velocities) if is_shared else self.new_velocity(rng)
        esper.add_component(self.any_entity(rng), velocity)

    def edit_velocity(self, rng):
        velocity = esper.try_component(self.any_entity(rng), Velocity)
        if velocity is not None:
            model = self.new_velocity(rng)
            velocity.acceleration = (0, 0)
            for name in "response", "acceleration", rng.choice(["x", "xy", "spin"]):
                setattr(velocity, name, getattr(model, name))

    def add_under_alias(self, rng):
        esper.add_component(self.any_entity(rng), object(), type_alias=Tag)

    def churn(self, rng):
        """Sometimes more than the journal keeps for a processor that does not look."""
        for _ in range(rng.choice([3, 3, 2200])):
            esper.delete_entity(esper.create_entity(Tag()), immediate=True)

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
    *["add_velocity", "edit_velocity"] * 2,
    *["add_under_alias", "churn"],
    *["switch_scene", "switch_scene", "delete_scene", "clear"],
]
