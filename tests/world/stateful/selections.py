"""The model of selections: esper's own query, sorted."""

import esper
import pytest

from ecs_collide import AABB, Circle, Parent, Position, Velocity

from .model import SPREAD, Tag, locate

TYPES = [(Position,), (Velocity, Position), (Tag,), (Position, Parent), (AABB,), (Circle, Velocity)]
# What a loop may do as it goes, short of leaving its world.
DEEDS = ["spawn", "delete_later", "delete_now", "clear_dead", "add_component", "remove_component"]


def rows_of(types):
    return sorted(row for row in esper.get_components(*types) if esper.entity_exists(row[0]))


class Selections:
    """They are made once, and serve every scene."""

    def __init__(self, game, processors):
        self.game = game
        self.all = [(types, one.select(*types)) for types in TYPES for one in processors]

    def use(self, rng):
        rng.choice([self.check, self.loop, self.write])(rng)
        self.check(rng)

    def check(self, rng):
        types, selection = rng.choice(self.all)
        rows = rows_of(types)
        entities = [entity for entity, _ in rows]
        assert (len(selection), list(selection), selection.entities) == (len(rows), rows, entities)
        for kind, read in (Position, selection.positions), (Velocity, selection.velocities):
            components = [esper.try_component(entity, kind) for entity in entities]
            if None in components:
                with pytest.raises(ValueError, match=f"entity {entities[components.index(None)]} "):
                    read()
                continue
            assert selection.components(kind) == components
            assert read().tolist() == [[one.x, one.y] for one in components]
            if kind is Position:
                for entity, point in zip(entities, selection.points((1, 2)), strict=True):
                    if located := locate(entity):
                        assert (located[0].xy + (1, 2)).distance_to(point) < 1e-6  # noqa: RUF005

    def loop(self, rng):
        types, selection = rng.choice(self.all)
        waiting = rows_of(types)
        for row in selection:
            assert row == waiting.pop(0)
            getattr(self.game, rng.choice(DEEDS))(rng)
            if rng.random() < 0.3:
                self.check(rng)
            waiting = [row for row in waiting if esper.entity_exists(row[0])]
        assert waiting == []

    def write(self, rng):
        types, selection = rng.choice(self.all)
        entities, kind = selection.entities, rng.choice([Position, Velocity])
        values = [(rng.randint(-SPREAD, SPREAD), rng.uniform(-5, 5)) for _ in entities]
        setter = selection.set_positions if kind is Position else selection.set_velocities
        options = {"teleport": rng.random() < 0.5} if kind is Position else {}
        if rng.random() < 0.5:
            getattr(self.game, rng.choice(DEEDS))(rng)
        components = [esper.try_component(entity, kind) for entity in entities]
        wanted = {one: (one.x, one.y) for one in components if one is not None}
        if entities != [entity for entity, _ in rows_of(types)]:
            with pytest.raises(RuntimeError, match="have changed"):
                setter(values, **options)
        elif None in components:
            with pytest.raises(ValueError, match=f"has no {kind.__name__}"):
                setter(values, **options)
        else:
            setter(values, **options)
            wanted = dict(zip(components, values, strict=True))
        assert {one: (one.x, one.y) for one in wanted} == wanted
