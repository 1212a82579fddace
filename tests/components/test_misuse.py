"""Deleting attributes, constructing twice, and shapes with no geometry."""

import copy
import inspect
import random
from unittest import mock

import esper
import pygame
import pytest
from oracle import KINDS, random_shape

import ecs_collide
from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    Compound,
    MotionProcessor,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    Shape,
    Slide,
    TileMap,
    Velocity,
)

PUBLIC = [getattr(ecs_collide, name) for name in ecs_collide.__all__]
OUR_CLASSES = [
    kind for kind in PUBLIC if isinstance(kind, type) and not issubclass(kind, (tuple, Exception))
]


def instance_of(kind, collisions):
    """A real one where it can be made; a setter must refuse before it looks at any other."""
    if kind in KINDS:
        return random_shape(random.Random(1), kind)
    wall = esper.create_entity(Position(10, -5), AABB(10, 10))
    ball = esper.create_entity(Position(0, 0), Circle(1))
    move = collisions.move_and_slide(ball, (20, 0))
    esper.process()
    contact = ecs_collide.collide(Circle(1), (0, 0), Circle(1), (1, 0))
    made = [collisions, move, move.contacts[0], collisions.hits[0], contact, Parent(wall)]
    for instance in made:
        if type(instance) is kind:
            return instance
    try:
        return kind()
    except TypeError:
        pass
    try:
        return kind.__new__(kind)
    except TypeError:
        return None


@pytest.mark.parametrize("kind", OUR_CLASSES)
def test_no_property_of_a_public_class_can_be_deleted(collisions, kind):
    instance = instance_of(kind, collisions)
    names = [
        name
        for name in dir(kind)
        if not name.startswith("__")
        for member in [inspect.getattr_static(kind, name)]
        if isinstance(member, property) or inspect.isgetsetdescriptor(member)
    ]
    if instance is None:
        pytest.skip("only the library makes one")
    for name in names:
        with pytest.raises(AttributeError):
            delattr(instance, name)


def test_patching_a_property_fails_cleanly():
    position = Position(1, 2)
    with pytest.raises(AttributeError), mock.patch.object(position, "x", 5):
        assert position.x == 5


def test_a_shape_needs_geometry():
    class Blob(Shape): ...

    for kind in (Shape, Blob):
        with pytest.raises(TypeError, match=f"{kind.__name__} has no geometry"):
            kind(layer=2)


SMALL_AND_LARGE = {
    AABB: lambda size: (size, size),
    Circle: lambda size: (size,),
    Segment: lambda size: ((0, 0), (size, size)),
    Capsule: lambda size: ((0, 0), (size, size), 1),
    Polygon: lambda size: ([(0, 0), (size, 0), (size, size)],),
    Compound: lambda size: ([AABB(size, size)],),
    PixelMask: lambda size: (pygame.Mask((size, size), fill=True),),
    TileMap: lambda size: (["#"], size),
}


@pytest.mark.parametrize("owner", [None, Compound, TileMap])
@pytest.mark.parametrize("by_state", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_shape_in_use_can_be_constructed_again(collisions, kind, by_state, owner):
    arguments = SMALL_AND_LARGE[kind]
    shape = whole = kind(*arguments(4))
    if owner is not None:
        whole = Compound([shape]) if owner is Compound else TileMap(["a"], 8, tiles={"a": shape})
    entities = [esper.create_entity(Position(0, 0), whole) for _ in range(2)]
    probe = (18, 18, 4, 4)
    assert collisions.in_rect(probe) == []
    if by_state:
        shape.__setstate__(kind(*arguments(40)).__getstate__())
    else:
        shape.__init__(*arguments(40))
    assert collisions.in_rect(probe) == entities
    shape.offset = (100, 0)
    assert collisions.in_rect(probe) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_refused_second_construction_changes_nothing(kind):
    good = SMALL_AND_LARGE[kind]
    shape = kind(*good(4), layer=2)
    before = repr(copy.deepcopy(shape))
    with pytest.raises(TypeError):
        shape.__init__(*good(9)[:-1], None, layer=4)
    with pytest.raises(TypeError, match="one_way"):
        shape.__init__(*good(9), layer=4, one_way="yes")
    assert repr(shape) == before


@pytest.mark.parametrize("by_state", [False, True])
@pytest.mark.parametrize("sharers", [1, 3])
def test_a_position_in_use_can_be_constructed_again(collisions, by_state, sharers):
    position = Position(0, 0)
    entities = [esper.create_entity(position, Circle(2)) for _ in range(sharers)]
    child = esper.create_entity(Position(10, 0), Parent(entities[0]), Circle(1))
    for keywords, child_at in [({}, (110, 100)), ({"angle": 90, "scale": 2}, (100, 120))]:
        esper.process()
        if by_state:
            position.__setstate__(Position(100, 100, **keywords).__getstate__())
        else:
            position.__init__(100, 100, **keywords)
        assert collisions.at_point((100, 100)) == entities
        assert collisions.at_point(child_at) == [child]
        position.x = 50
        assert collisions.at_point((50, 100)) == entities
    with pytest.raises(ValueError, match="scale"):
        position.__init__(7, 7, scale=-1)
    assert position.xy == (50, 100)


def test_a_velocity_in_use_can_be_constructed_again(collisions):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    position, velocity = Position(), Velocity(1, 0)
    esper.create_entity(position, velocity, Circle(1))
    esper.create_entity(Position(-50, 5), AABB(100, 9))
    esper.process()
    position.__init__(20, 0)
    velocity.__init__(0, 9, response=Slide())
    esper.process()
    assert position.xy == (20, 4)
    velocity.__setstate__(Velocity(0, 9).__getstate__())
    esper.process()
    assert position.xy == (20, 13)


def test_a_parent_in_use_can_be_constructed_again(collisions):
    near, far = esper.create_entity(Position(0, 0)), esper.create_entity(Position(50, 0))
    parent = Parent(near)
    child = esper.create_entity(Position(0, 0), Circle(1), parent)
    assert collisions.at_point((0, 0)) == [child]
    parent.__init__(far)
    assert collisions.at_point((50, 0)) == [child]
    parent.__setstate__(Parent(near).__getstate__())
    assert collisions.at_point((0, 0)) == [child]
    parent.entity = far
    assert collisions.at_point((50, 0)) == [child]


def test_a_subclass_may_forward_unknown_attributes():
    class Skinned(Circle):
        def __init__(self, sprite):
            super().__init__(3)
            self.sprite = sprite

        def __getattr__(self, name):
            return getattr(self.sprite, name)

    assert Skinned(pygame.Rect(0, 0, 7, 7)).width == 7
