"""No subclass loses touch with its collider: it works, or an error names the field and the cure."""

import abc
import copy
import functools
import gc
import inspect
import math
import pickle
import weakref
from dataclasses import FrozenInstanceError, dataclass, field
from pathlib import Path

import esper
import pygame
import pytest
from stored import subclasses
from stored.subclasses import Ball, Bat, Gem, Place, Radians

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
    Slide,
    TileMap,
    Velocity,
)
from ecs_collide.components.component import _FIELDS

TRIANGLE = [(0, 0), (4, 0), (0, 4)]
ARGUMENTS = {
    Position: {},
    Velocity: {},
    Parent: {"entity": 1},
    AABB: {"width": 1, "height": 1},
    Circle: {"radius": 1},
    Segment: {"start": (0, 0), "end": (1, 0)},
    Capsule: {"start": (0, 0), "end": (1, 0), "radius": 1},
    Polygon: {"points": TRIANGLE},
    Compound: {"parts": []},
    PixelMask: {"source": pygame.Mask((1, 1))},
    TileMap: {"rows": ["#"], "tile_size": 8},
}
# Two values for each field that is not a number.
VALUES = {
    **dict.fromkeys(["flip_x", "flip_y", "sensor", "one_way", "swept", "pushes"], (True, False)),
    **dict.fromkeys(["enabled", "fill_unlisted"], (False, True)),
    **dict.fromkeys(["offset", "start", "end", "acceleration"], ((2, 3), (4, 5))),
    "static": (True, False),
    "anchor": ("center", "midtop"),
    "response": (Slide(), Slide(nudge=1)),
    "points": (((0, 0), (5, 0), (0, 5)), ((0, 0), (6, 0), (0, 6))),
    "parts": ((Circle(1),), (Circle(2),)),
    "rows": (("##",), ("###",)),
    "tiles": (None, {"#": None}),
    "empty": ("x", "y"),
    "orientation": ("isometric", "staggered"),
    "stagger_axis": ("x", "y"),
    "stagger_index": ("even", "odd"),
}
FIELDS = [
    (base, name)
    for base in ARGUMENTS
    for owner in [base, ecs_collide.Shape][: 1 + issubclass(base, ecs_collide.Shape)]
    for name in inspect.signature(owner).parameters
    if hasattr(base, name)
]


def by_attribute(base, name, value, rest):
    return type("Sub", (base,), {name: value})(**rest)


def by_mixin(base, name, value, rest):
    return type("Sub", (type("Mixin", (), {name: value}), base), {})(**rest)


def by_early_assignment(base, name, value, rest, **namespace):
    scope = {"base": base, "rest": rest}
    exec(f"def init(self, value): self.{name} = value; base.__init__(self, **rest)", scope)
    return type("Sub", (base,), {"__init__": scope["init"], **namespace})(value)


def by_helper(base, name, value, rest):
    scope = {"base": base, "rest": rest}
    exec(f"def store(self, value): self.{name} = value", scope)
    exec("def load(self, value): self.store(*value) if value else self.load(1)", scope)
    exec("def __init__(self, value): self.load([value]); base.__init__(self, **rest)", scope)
    return type("Sub", (base,), {key: scope[key] for key in ("store", "load", "__init__")})(value)


def by_slot(base, name, value, rest):
    return by_early_assignment(base, name, value, rest, __slots__=(name,))


def by_dataclass(base, name, value, rest, *, default=None, **options):
    namespace = {} if default is None else {name: default(value)}
    namespace["__annotations__"] = {name: object}
    namespace["__post_init__"] = lambda self: base.__init__(self, **rest)
    kind = dataclass(type("Sub", (base,), namespace), **options)
    return kind(value) if default is None else kind()


def by_attrs(base, name, value, rest, **options):
    namespace = {
        "__annotations__": {name: object, "other": int},
        "__attrs_post_init__": lambda self: base.__init__(self, **rest),
    }
    return pytest.importorskip("attrs").define(type("Sub", (base,), namespace), **options)(value, 1)


WAYS = {
    "attribute": by_attribute,
    "mixin": by_mixin,
    "early": by_early_assignment,
    "helper": by_helper,
    "slot": by_slot,
    "dataclass": by_dataclass,
    "default": functools.partial(by_dataclass, default=lambda value: field(default=value)),
    "factory": functools.partial(
        by_dataclass, default=lambda value: field(default_factory=lambda: value)
    ),
    "dataclass slots": functools.partial(by_dataclass, slots=True),
    "attrs": by_attrs,
    "attrs dict": functools.partial(by_attrs, slots=False),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_field_of_every_component_stays_in_touch(way):
    assert len(FIELDS) > 100
    for base, name in FIELDS:
        first, second = VALUES.get(name, (2, 3))
        rest = {key: value for key, value in ARGUMENTS[base].items() if key != name}
        component, plain = WAYS[way](base, name, first, rest), base(**rest, **{name: first})
        for _ in range(2):
            # The library's own repr shows what the collider goes by.
            assert base.__repr__(component) == repr(plain).replace(base.__name__, "Sub", 1)
            assert getattr(component, name) == getattr(plain, name)
            setattr(component, name, second)
            setattr(plain, name, second)
        assert base.__repr__(copy.copy(component)) == base.__repr__(component)


def test_a_dataclass_position_moves_its_collider_and_is_moved(collisions):
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    place = Place(3, 4)
    entity = esper.create_entity(place, Circle(1), Velocity(10, 0))
    place.y = 50
    esper.process()
    assert collisions.at_point((13, 50)) == [entity]
    assert (place, repr(place), vars(place)) == (Place(13, 50), "Place(x=13.0, y=50.0)", {})


class Coin(Circle):
    sensor = True


class Field(TileMap):
    sensor = True


def test_a_class_attribute_is_a_default(collisions):
    esper.create_entity(Position(10, 0), Coin(4))
    solid = esper.create_entity(Position(30, 0), Coin(4, sensor=False))
    assert collisions.raycast((0, 0), (50, 0)).entity == solid
    assert Coin.sensor is True
    assert Circle(4).sensor is False

    class Spawn(Position):
        xy = (5, 6)

    assert [Spawn().xy, Spawn(0, 0).xy, Spawn((1, 0)).xy, Spawn(y=0).xy] == [
        (5, 6),
        (0, 0),
        (1, 0),
        (5, 0),
    ]


@pytest.mark.parametrize("make", [lambda: Coin(4), lambda: Field(["#"], 8)])
def test_copies_and_snapshots_do_not_fall_back_on_the_default(collisions, make):
    shape = make()
    shape.sensor = False
    entity = esper.create_entity(Position(), shape)
    state = collisions.snapshot()
    shape.sensor = True
    for each in (state, copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
        collisions.restore(each)
        shape = esper.component_for_entity(entity, type(shape))
        assert (shape.sensor, copy.copy(shape).sensor) == (False, False)
        assert collisions.raycast((-9, 1), (9, 1)).entity == entity


def test_a_field_with_no_default_is_required_and_may_come_first():
    @dataclass
    class Shot(Circle):
        radius: float
        damage: int

        def __post_init__(self):
            super().__init__(self.radius, sensor=True)

    assert ecs_collide.collide(Shot(5, 1), (0, 0), Circle(1), (5, 0)).depth == 1
    with pytest.raises(TypeError, match="radius"):
        Shot(damage=1)
    with pytest.raises(TypeError, match="radius must be a number"):
        Shot("wide", 1)
    assert list(inspect.signature(Shot).parameters) == ["radius", "damage"]


def test_a_bad_first_argument_does_not_spoil_the_class():
    @dataclass(slots=True)
    class Shot(Circle):
        radius: float

        def __post_init__(self):
            Circle.__init__(self, self.radius)

    with pytest.raises(TypeError, match="radius must be a number"):
        Shot("wide")
    shot = Shot(1)
    shot.radius = 2
    assert Circle.radius.__get__(shot) == 2


def test_a_pool_can_construct_a_subclass_again():
    @dataclass
    class Spot(Position):
        x: float = 0

        def __post_init__(self):
            super().__init__()

    spot, coin = Spot(1), Coin(1, sensor=False)
    spot.__init__(7)
    coin.__init__(2)
    assert (spot.xy, coin.sensor) == ((7, 0), True)


def test_a_dataclass_that_never_calls_init_is_told_its_fields(collisions):
    @dataclass
    class Careless(Position):
        x: float = 0

    assert Careless(2).x == 2
    esper.create_entity(Careless(2), Circle(1))
    with pytest.raises(TypeError, match=r"Careless.* has x\. .*__post_init__"):
        esper.process()


def test_fields_may_be_set_in_a_loop_or_only_annotated():
    class Loaded(Circle):
        radius: float

        def __init__(self, **fields):
            for name, value in fields.items():
                setattr(self, name, value)
            super().__init__()

    assert repr(Loaded(radius=2, layer=4)) == "Loaded(radius=2.0, layer=4)"
    assert Loaded.radius is Circle.radius


@pytest.mark.parametrize("slots", [False, True])
def test_a_frozen_dataclass_collides(collisions, slots):
    @dataclass(frozen=True, slots=slots)
    class Rock(Circle):
        radius: float = 1

        def __post_init__(self):
            Circle.__init__(self)

    rock = copy.deepcopy(Rock(5))
    entity = esper.create_entity(Position(), rock)
    assert collisions.at_point((4, 0)) == [entity]
    with pytest.raises(FrozenInstanceError):
        rock.radius = 1


def test_inheritance_and_other_hooks_go_on_working():
    seen = []

    class Registered(abc.ABC):
        def __init_subclass__(cls, tag=None, **keywords):
            super().__init_subclass__(**keywords)
            seen.append(tag)

        @abc.abstractmethod
        def worth(self): ...

    class Big(Coin, Registered, tag="big"):
        radius: float = 9

        def worth(self): ...

    class Dull(Big):
        sensor = False

    assert [(each.radius, each.sensor) for each in (Coin(1), Big(), Dull())] == [
        (1, True),
        (9, True),
        (9, False),
    ]
    assert seen == ["big", None]


def test_a_bad_default_is_refused_by_name():
    with pytest.raises(ValueError, match="radius must not be negative"):
        by_attribute(Circle, "radius", -1, {})


def test_a_value_given_to_the_class_later_is_the_default_from_then_on(collisions):
    class Tuned(Circle):
        radius = 2

    old = Tuned()
    Tuned.radius = 8
    new = Tuned()
    old.radius = 3
    assert [Circle.radius.__get__(each) for each in (old, new)] == [3, 8]


@pytest.mark.parametrize("is_in_world", [False, True])
@pytest.mark.parametrize("on_mixin", [False, True])
def test_one_that_older_components_would_miss_is_refused(collisions, is_in_world, on_mixin):
    class Mixin: ...

    class Late(Mixin, Circle): ...

    esper.create_entity(Position(), late := Late(1))
    if is_in_world:
        esper.process()
    (Mixin if on_mixin else Late).sensor = True
    with pytest.raises(TypeError, match=r"Late\.sensor is True.*class's body"):
        esper.process() if is_in_world else collisions.at_point((0, 0))
    del (Mixin if on_mixin else Late).sensor
    esper.process()
    assert late.sensor is False


def test_a_mixin_that_swallows_init_subclass_hides_nothing(collisions):
    class Mixin:
        def __init_subclass__(cls): ...

    class Odd(Mixin, Circle):
        sensor = property(lambda self: True)

    esper.create_entity(Position(), Odd(1))
    with pytest.raises(TypeError, match=r"Odd\.sensor"):
        collisions.at_point((0, 0))


def test_a_property_that_calls_the_base_may_convert(collisions):
    turned = Radians()
    entity = esper.create_entity(turned, Circle(1, offset=(10, 0)))
    turned.angle = math.pi / 2
    esper.process()
    assert (collisions.at_point((0, 10)), turned.angle) == ([entity], math.pi / 2)


def test_a_property_may_keep_its_value_in_the_private_slot(collisions):
    class Clamped(Circle):
        @property
        def radius(self):
            return self._radius

        @radius.setter
        def radius(self, value):
            self._radius = float(min(value, 5))

    entity = esper.create_entity(Position(), shape := Clamped(1))
    assert collisions.at_point((4, 0)) == []
    shape.radius = 50
    assert [collisions.at_point((x, 0)) for x in (4, 6)] == [[entity], []]


class Detached(Position):
    own = 0

    @property
    def x(self):
        return self.own

    @x.setter
    def x(self, value):
        self.own = value


def test_a_property_with_a_value_of_its_own_is_refused_once_it_differs(collisions):
    cure = r"Detached\.x is .*super\(\)\.x.*Position\.x\.__set__"
    with pytest.raises(TypeError, match=cure):
        Detached().x = 5
    with pytest.raises(TypeError, match=cure):
        collisions.in_shape(Circle(1), Detached(5, 0))
    entity = esper.create_entity(Detached(), Circle(1))
    esper.process()
    collisions.teleport(entity, 5, 0)
    with pytest.raises(TypeError, match=cure):
        esper.process()


def test_a_computed_property_is_refused_once_it_differs(collisions):
    class Blast(Circle):
        damage = 2

        @property
        def radius(self):
            return self.damage * 2

    esper.create_entity(Position(), blast := Blast(4))
    esper.process()
    blast.damage = 3
    with pytest.raises(TypeError, match=r"Blast\.radius is 6.*4\.0"):
        esper.process()


def test_a_name_that_means_something_else_is_left_alone(collisions):
    class Laser(Segment):
        layer = "foreground"

        def start(self):
            return "humming"

    class Thrust(Velocity):
        acceleration = 0.5

    laser, thrust = Laser((0, 0), (9, 0)), Thrust(1, 0)
    esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
    entity = esper.create_entity(Position(), laser, thrust)
    with pytest.warns(RuntimeWarning, match="another name") as caught:
        esper.process()
        esper.process()
    assert sorted(str(each.message).split()[0] for each in caught) == [
        "Laser.layer",
        "Thrust.acceleration",
    ]
    assert (laser.start(), laser.layer, thrust.acceleration) == ("humming", "foreground", 0.5)
    assert collisions.raycast((10, -5), (10, 5)).entity == entity


@pytest.mark.filterwarnings("ignore:Board")
def test_the_library_never_reads_what_a_subclass_shows(collisions):
    class Upwards(Position):
        @property
        def y(self):
            return -super().y

    class Board(TileMap):
        size = rows = offset = 3

    entity = esper.create_entity(Upwards(0, 80), board := Board(["#.", ".#"], 8))
    assert collisions.cell_at(entity, (9, 89)) == (1, 1)
    assert collisions.cell_center(entity, (1, 1)) == (12, 92)
    assert copy.copy(board)[1, 1] == "#"


def test_a_dataclass_field_that_means_something_else_is_not_dropped():
    with pytest.raises(TypeError, match=r"Sub\.points.*another name"):
        by_dataclass(Polygon, "points", 10, {"points": TRIANGLE})


def test_a_subclass_that_names_no_field_is_untouched_and_none_is_kept_alive():
    class Plain(Circle):
        damage: int = 1

    class Hiding(Circle):
        radius: float = 1

    assert (Plain.__bases__, Plain.radius) == ((Circle,), Circle.radius)
    watched = [weakref.ref(Plain), weakref.ref(Hiding)]
    del Plain, Hiding
    gc.collect()
    assert [each() for each in watched] == [None, None]


def test_the_pickles_of_the_first_release_open(collisions):
    data = Path(subclasses.__file__).with_suffix(".pickle").read_bytes()
    # The second time, the classes have been adapted already.
    for _ in range(2):
        state, (place, ball, bat, gem) = pickle.loads(data)
        assert (place, ball, bat.radius, bat.sensor) == (Place(3, 4), Ball(5, 2), 6, True)
        assert (type(gem), gem.points, Bat.radius) == (Gem, 15, 6)
        collisions.restore(state)
        esper.process()
        assert (len(collisions.hits), collisions.entered) == (1, [])
        esper.component_for_entity(1, Place).x += 100
        assert collisions.at_point((113, 4)) == [1]


def test_a_library_class_is_surveyed_only_at_its_first_use(collisions, monkeypatch):
    monkeypatch.delitem(_FIELDS, Circle, raising=False)
    collisions.in_shape(Circle(1), (0, 0))
    assert Circle in _FIELDS
