"""The model of events."""

import itertools
from collections import Counter
from dataclasses import dataclass, field

import esper
from test_changing_worlds import may_pair

from ecs_collide import (
    HIT,
    HIT_ENTER,
    HIT_EXIT,
    collide,
)

from .model import (
    facets_of,
    has_extent,
    key_of,
    locate,
    placed_shapes,
)


@dataclass
class Pairs:
    """What one world has been told, and what an interrupted frame left untold."""

    entered: set = field(default_factory=set)
    owed_enters: set = field(default_factory=set)
    owed_exits: set = field(default_factory=set)
    # Pairs of which a handler took one shape away, in a way that may count as disabling it.
    may_leave: set = field(default_factory=set)
    # Entities that a step has moved by a response since the last frame.
    responders: set = field(default_factory=set)
    # Whether members of a crowd pressed on each other in the last step that had any time.
    is_pressed: bool = False


class Frame:
    """What brute force finds at the start of a frame, and what the handlers then hear."""

    def __init__(self, touching, responders):
        self.bodies = placed_shapes()
        self.contacts = {}
        # Paths are tested elsewhere. Here what is swept or has responded may hit whatever it pairs
        # with.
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
                if a.shape.swept or b.shape.swept or responders & {a.entity, b.entity}:
                    self.may_sweep.add(key)
                if contact:
                    # A rounding in the model's own transforms could tip a choice between pushes.
                    is_exact = not (a.ancestors or b.ancestors or key in self.may_sweep)
                    self.contacts[key] = contact if is_exact else None

    def note_disturbances(self):
        left = {(body.entity, id(body.shape)) for body in placed_shapes() if has_extent(body.shape)}
        for body in self.bodies:
            if (body.entity, id(body.shape)) not in left:
                self.disturbed.add((body.entity, type(body.shape)))

    def disabled(self, keys):
        """Those of which a shape is now disabled, but otherwise where it was."""
        off = {
            (body.entity, type(body.shape))
            for body in self.bodies
            if not body.shape.enabled
            and all(map(esper.entity_exists, (body.entity, *body.ancestors)))
            and esper.try_component(body.entity, type(body.shape)) is body.shape
            and (located := locate(body.entity))
            and located[1] == body.ancestors
        }
        return {key for key in keys if not off.isdisjoint([key[0:4:2], key[1:4:2]])}

    def undisturbed(self, keys):
        return {key for key in keys if self.disturbed.isdisjoint([key[0:4:2], key[1:4:2]])}


def is_there(entity, shape):
    held = esper.entity_exists(entity) and esper.try_component(entity, type(shape)) is shape
    return held and shape.enabled


def distinct_keys(hits):
    keys = [key_of(hit) for hit in hits]
    assert [key for key, count in Counter(keys).items() if count > 1] == []
    return set(keys)
