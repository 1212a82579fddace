"""Validation, editing, sharing, subclasses and storage."""

import copy
import enum
import gc
import inspect
import pickle
import random
import weakref
from dataclasses import dataclass
from pathlib import Path

import esper
import numpy
import pygame
import pytest
import shapely
from pygame import Vector2
from stored import Hurtbox, Slotted, every_component, summary

import ecs_collide
from ecs_collide import (
    AABB,
    ALL,
    Capsule,
    Circle,
    CollisionProcessor,
    Compound,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
    collide,
    side_of_line,
)

NAN, INF = float("nan"), float("inf")
BAD_NUMBERS = [NAN, INF, -INF, 10**400, "3", None, 1j, [1]]
BAD_SIZES = [*BAD_NUMBERS, -1]
BAD_PAIRS = [(NAN, 0), (0, INF), ("1", 2), (1,), (1, 2, 3), "12", 5, None]
TRIANGLE = [(0, 0), (9, 0), (0, 9)]
FIELDS = [
    (Position, {}, {"x": BAD_NUMBERS, "y": BAD_NUMBERS, "angle": BAD_NUMBERS, "scale": BAD_SIZES}),
    (Position, {}, {"flip_x": ["yes", None], "flip_y": [0.5]}),
    (Parent, {"entity": 1}, {"entity": [1.0, "1", None, -1]}),
    (AABB, {"width": 1, "height": 2}, {"width": BAD_SIZES, "height": BAD_SIZES}),
    (AABB, {"width": 1, "height": 2}, {"anchor": ["middle", 3], "offset": BAD_PAIRS}),
    (Circle, {"radius": 1}, {"radius": BAD_SIZES, "layer": [1.5, "1", 1 << 32]}),
    (Circle, {"radius": 1}, {"collides_with": [None, -(1 << 33)], "static": ["no"]}),
    (Circle, {"radius": 1}, {name: [None] for name in ("sensor", "one_way", "swept", "enabled")}),
    (Segment, {"start": (0, 0), "end": (1, 1)}, {"start": BAD_PAIRS, "end": BAD_PAIRS}),
    (Capsule, {"start": (0, 0), "end": (1, 1), "radius": 1}, {"radius": BAD_SIZES}),
    (Polygon, {"points": TRIANGLE}, {"points": [5, [], [(0, 0), (1, 1), (NAN, 2)], [1, 2, 3]]}),
    (Compound, {"parts": [Circle(1)]}, {"parts": [Circle(1), [Position()]]}),
    (PixelMask, {"source": pygame.Mask((2, 2))}, {"threshold": [256, 0.5], "anchor": ["x"]}),
    (TileMap, {"rows": [[1]], "tile_size": 8}, {"tile_size": [NAN, -1, "8", (1, -1), None]}),
    (TileMap, {"rows": [[1]], "tile_size": 8}, {"tiles": [[1], {1: "slope"}, {"#": None}]}),
    (TileMap, {"rows": [[1]], "tile_size": 8}, {"rows": [5, [1, 2], [[1.5]], [[1], [1, 2]]]}),
]


@pytest.mark.parametrize(("kind", "good", "fields"), FIELDS)
def test_bad_values_are_refused_by_name_and_change_nothing(kind, good, fields):
    component = kind(**good)
    before = repr(component)
    for field, values in fields.items():
        for value in values:
            with pytest.raises((TypeError, ValueError), match=field):
                kind(**{**good, field: value})
            with pytest.raises((TypeError, ValueError), match=field):
                setattr(component, field, value)
            assert repr(component) == before


def test_a_pair_is_assigned_whole_or_not_at_all():
    position = Position(1, 2)
    with pytest.raises(ValueError, match="xy"):
        position.xy = (5, NAN)
    position.xy += Vector2(1, 1) * 0.5
    assert (position.x, position.y) == (1.5, 2.5)


def test_numpy_values_and_flags_are_plain_values_afterwards():
    class Layer(enum.IntFlag):
        WALL = 1
        TOP = 1 << 31

    position = Position(numpy.float32(1.5), numpy.float64(2), flip_x=numpy.True_)
    position.xy += numpy.array([1, 1])
    assert repr(position) == "Position(x=2.5, y=3.0, flip_x=True)"
    circle = Circle(numpy.int64(3), layer=Layer.TOP | Layer.WALL, collides_with=~numpy.int32(2))
    assert (circle.radius, circle.layer, circle.collides_with) == (3, 2**31 + 1, ALL - 2)
    assert Parent(numpy.int64(4)).entity == 4


def test_a_misspelt_field_is_an_error():
    for component in every_component()[:10]:
        with pytest.raises(AttributeError):
            component.raduis = 3


@pytest.mark.parametrize(
    "anchor",
    [
        "topleft",
        "midtop",
        "topright",
        "midleft",
        "center",
        "midright",
        "bottomleft",
        "midbottom",
        "bottomright",
    ],
)
def test_anchors_are_those_of_rect(collisions, anchor):
    expected = pygame.FRect(0, 0, 6, 10)
    setattr(expected, anchor, (20, 30))
    mask = pygame.Mask((6, 10), fill=True)
    for shape in (
        AABB(6, 10, anchor=anchor),
        Polygon.box(6, 10, anchor=anchor),
        PixelMask(mask, anchor=anchor),
    ):
        assert collisions.bounds(esper.create_entity(Position(20, 30), shape)) == expected


def test_what_has_no_extent_or_is_too_far_away_collides_with_nothing(collisions):
    esper.create_entity(Position(), Circle(1e17))
    for shape in (
        Circle(0),
        AABB(0, 5),
        Segment((1, 1), (1, 1)),
        Compound([]),
        TileMap([], 8),
        PixelMask(pygame.Mask((0, 3))),
    ):
        esper.create_entity(Position(), shape)
    esper.create_entity(Position(scale=0), Circle(3))
    esper.create_entity(Circle(3))
    faller = Position()
    entity = esper.create_entity(faller, Circle(3))
    for faller.y, hits in [(0, [entity]), (2e15, []), (1e300, []), (1e15, [entity])]:
        esper.process()
        assert [hit.b for hit in collisions.hits] == hits


def test_shared_components_reach_all_their_entities_in_all_worlds(collisions):
    circle, position = Circle(1), Position()
    for world in ("one", "two"):
        esper.switch_world(world)
        esper.create_entity(position, circle)
        esper.create_entity(position, AABB(1, 1))
        esper.create_entity(Position(100, 0), circle)
        assert collisions.at_point((0.5, 0.5)) == [1, 2]
    circle.radius, position.x = 60, 50
    for world in ("one", "two"):
        esper.switch_world(world)
        assert collisions.at_point((50.5, 0.5)) == [1, 2, 3]


def test_editing_a_part_or_a_tile_shape_reaches_its_owners(collisions):
    part = Circle(1)
    tiles = TileMap([[0, 7]], 10, tiles={7: Compound([part])})
    entities = [
        esper.create_entity(Position(10, 0), Compound([Compound([part])])),
        esper.create_entity(Position(), tiles),
    ]
    assert collisions.at_point((10, -20)) == []
    part.radius = 25
    assert collisions.at_point((10, -20)) == entities
    part.enabled = False
    assert collisions.at_point((10, 0)) == []


def test_a_part_does_not_keep_its_owners_alive():
    slope = Polygon(TRIANGLE)
    owner = weakref.ref(TileMap([[1]], 9, tiles={1: slope}))
    gc.collect()
    assert owner() is None


def test_a_dataclass_subclass_is_told_to_call_init(collisions):
    @dataclass
    class Careless(Circle):
        damage: int

    @dataclass
    class Careful(Circle):
        damage: int

        def __post_init__(self):
            super().__init__(5)

    careless = esper.create_entity(Position(), Careless(1))
    with pytest.raises(TypeError, match=r"Careless.*__post_init__"):
        esper.process()
    esper.delete_entity(careless)
    pair = [esper.create_entity(Position(), Careful(1)) for _ in range(2)]
    assert collisions.at_point((0, 0)) == pair


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        *(lambda c, p=p: pickle.loads(pickle.dumps(c, p)) for p in (0, 2, 5)),
    ],
)
def test_components_survive_copying_and_pickling(collisions, duplicate):
    for component in every_component():
        esper.create_entity(Position(), component)
        esper.process()
        again = duplicate(component)
        assert type(again) is type(component)
        assert summary(again) == summary(component)
    assert (duplicate(Hurtbox(3)).damage, duplicate(Slotted(1, "it")).tag) == (3, "it")


def test_components_stored_in_format_1_still_open():
    """The file is never written again: a later format gets a file of its own."""
    stored = pickle.loads(
        (Path(__file__).parent.parent / "stored" / "format_1.pickle").read_bytes()
    )
    assert [summary(c) for c in stored] == [summary(c) for c in every_component()]


def test_pickles_name_nothing_private():
    data = pickle.dumps(every_component(), 0)
    assert b"ecs_collide." not in data
    assert b"pygame" not in data


def test_every_public_name_has_a_docstring():
    for name in ecs_collide.__all__:
        public = getattr(ecs_collide, name)
        if callable(public):
            assert len(public.__doc__ or "") > 20, name
    for kind in (CollisionProcessor, TileMap, PixelMask, Polygon, Compound, ecs_collide.Level):
        for name, member in vars(kind).items():
            assert name.startswith("_") or inspect.getdoc(member), (kind, name)


def test_a_polygon_is_refused_exactly_when_it_crosses_itself_or_is_flat():
    rng = random.Random(1)
    refused = 0
    for _ in range(400):
        points = [(rng.uniform(0, 9), rng.uniform(0, 9)) for _ in range(rng.randint(3, 7))]
        if shapely.Polygon(points).is_valid:
            Polygon(points)
        else:
            refused += 1
            with pytest.raises(ValueError, match="crosses itself"):
                Polygon(points)
    assert 100 < refused < 300
    for crossed in ([(0, 0), (1, 1), (2, 2), (2, 0), (1, 1), (0, 2)], TRIANGLE * 2):
        with pytest.raises(ValueError, match="crosses itself"):
            Polygon(crossed)
    with pytest.raises(ValueError, match="no area"):
        Polygon([(0, 0), (1, 1), (3, 3), (1, 1)])


def test_a_polygon_may_repeat_points_and_touch_itself():
    outer = [(0, 0), (0, 0), (5, 0), (10, 0), (10, 10), (0, 10), (0, 0)]
    hole = [(3, 3), (3, 7), (7, 7), (7, 3), (3, 3)]
    frame = Polygon(outer + hole)
    assert collide(Circle(1.9), (5, 5), frame, (0, 0)) is None
    assert collide(Circle(0.1), (1.5, 1.5), frame, (0, 0)) is not None


def test_limits_are_named():
    with pytest.raises(ValueError, match="10,000 points"):
        Polygon((i, i * i) for i in range(10**9))
    with pytest.raises(ValueError, match=r"2\^28"):
        TileMap(numpy.broadcast_to(0, (20_000, 20_000)), 1)
    with pytest.raises(ValueError, match="32,767"):
        TileMap([range(1, 32_769)], 1)
    inner = nested = Compound([Circle(1)])
    for _ in range(99):
        nested = Compound([nested])
    assert collide(nested, (0, 0), copy.deepcopy(nested), (1, 0)).depth == 1
    with pytest.raises(ValueError, match="100 levels"):
        Compound([nested])
    with pytest.raises(ValueError, match="100 levels"):
        inner.parts = [Compound([Circle(1)])]
    with pytest.raises(ValueError, match="part of itself"):
        inner.parts = [nested]


@pytest.mark.parametrize(
    "rows",
    [
        "\n#.\n #x\n",
        "\ufeff#.\r\n #x",
        "\n#.\n #x\n    ",
        ["#.\n", " #x\n"],
        [["#", "."], [" ", "#", "x"]],
    ],
)
def test_text_rows_read_the_same_however_they_are_written(rows):
    assert TileMap(rows, 8).rows == ["#. ", " #x"]


def test_cells_are_read_and_written_without_wrapping(collisions):
    tiles = TileMap(numpy.array([[-1, 0], [2**31 + 5, -1]]), (8, 4), empty=-1)
    entity = esper.create_entity(Position(), tiles)
    assert [tiles[cell] for cell in [(1, 0), (0, 1), (-1, 0), (0, 2)]] == [0, 2**31 + 5, -1, -1]
    assert collisions.cells_in(entity, (-99, -99, 1e12, 1e12)) == [(1, 0), (0, 1)]
    tiles[0, 0], tiles[1, 0] = 9, -1
    assert [collisions.contains(entity, (x, 1)) for x in (1, 9)] == [True, False]
    with pytest.raises(IndexError, match="outside"):
        tiles[-1, 0] = 1
    with pytest.raises(ValueError, match="empty=-1"):
        TileMap([[0, -1]], 8)


def test_values_that_have_left_the_map_do_not_count_against_the_limit():
    tiles = TileMap([range(1, 32_768)], 1)
    tiles[0, 0] = 40_000
    assert (tiles[0, 0], tiles[1, 0]) == (40_000, 2)


def random_mask(rng):
    mask = pygame.Mask((rng.choice([1, 7, 31, 32, 33, 64, 65, 100]), rng.randint(1, 9)))
    for _ in range(rng.randint(0, 40)):
        mask.set_at([rng.randrange(side) for side in mask.get_size()])
    if rng.random() < 0.2:
        mask.invert()
    return mask


def pixels(mask):
    width, height = mask.get_size()
    return [[mask.get_at((x, y)) for x in range(width)] for y in range(height)]


def test_masks_agree_with_pygame_at_whole_pixels():
    rng = random.Random(2)
    collisions = CollisionProcessor()
    overlaps = 0
    for _ in range(300):
        one, other = random_mask(rng), random_mask(rng)
        offset = rng.randint(-other.get_size()[0], one.get_size()[0]), rng.randint(-5, 5)
        ours = PixelMask(one)
        a, b = (
            esper.create_entity(Position(-7, 3), ours),
            esper.create_entity(Position(offset[0] - 7, offset[1] + 3), PixelMask(other)),
        )
        assert collisions.overlaps(a, b) == (one.overlap(other, offset) is not None)
        overlaps += collisions.overlaps(a, b)
        edit = rng.choice(["draw", "erase"])
        getattr(ours, edit)(other, offset)
        getattr(one, edit)(other, offset)
        assert pixels(ours.to_mask()) == pixels(one)
        assert collisions.overlaps(a, b) == (one.overlap(other, offset) is not None)
    assert 40 < overlaps < 260


def test_a_surface_is_read_by_its_threshold_and_copied():
    image = pygame.Surface((3, 1), pygame.SRCALPHA)
    for x, alpha in enumerate((10, 127, 128)):
        image.set_at((x, 0), (0, 0, 0, alpha))
    usual, faint = PixelMask(image), PixelMask(image, threshold=10)
    image.fill("white")
    assert (pixels(usual.to_mask()), pixels(faint.to_mask())) == ([[0, 0, 1]], [[0, 1, 1]])


def test_side_of_line():
    assert [side_of_line((5, y), (0, 0), (10, 0)) for y in (3, -3, 0)] == [1, -1, 0]
    assert side_of_line((0.1 * 3, 0.3), (0, 0), (1, 1)) == 0
