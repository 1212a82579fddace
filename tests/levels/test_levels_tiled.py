"""Tiled maps: the file formats, the geometry they describe, and what is refused."""

import base64
import copy
import gzip
import json
import math
import pickle
import shutil
import struct
import sys
import tracemalloc
import zlib
from itertools import product
from pathlib import Path

import esper
import pytest
import shapely
from pygame import Vector2

from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    CollisionProcessor,
    Compound,
    LevelError,
    LevelObject,
    Polygon,
    Position,
    Segment,
    Shape,
    TileMap,
    load_tiled,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(__file__).parent / "files"
H, V, D, HEX = 0x80000000, 0x40000000, 0x20000000, 0x10000000
COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}
SLOPE = '<object><polygon points="0,16 16,16 16,0"/></object>'
CORNER = '<object width="4" height="2"/>'


@pytest.fixture
def load(tmp_path):
    """Load a map of 16 px cells, given as the XML inside it or as its JSON fields."""

    def load(body, **fields):
        fields = {"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16, **fields}
        if isinstance(body, str):
            text = f"<map {attributes(fields)}>{body}</map>"
        else:
            text = json.dumps(fields | body)
        (tmp_path / "map.tmx").write_text(text, encoding="utf-8")
        return load_tiled(tmp_path / "map.tmx")

    return load


def attributes(fields):
    return " ".join(f'{key}="{value}"' for key, value in fields.items())


def tileset(*tiles, extra="", **fields):
    fields = {"firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16, **fields}
    tiles = "".join(f'<tile id="{number}">{tile}</tile>' for number, tile in enumerate(tiles))
    return f"<tileset {attributes(fields)}>{extra}{tiles}</tileset>"


def drawn(*shapes):
    return f"<objectgroup>{''.join(shapes)}</objectgroup>"


def flag(name, value="true"):
    return f'<properties><property name="{name}" type="bool" value="{value}"/></properties>'


def row(*gids, name="tiles", extra=""):
    data = f'<data encoding="csv">{",".join(map(str, gids))}</data>'
    return f'<layer name="{name}" width="{len(gids)}" height="1">{extra}{data}</layer>'


def objects(*items):
    return f'<objectgroup name="things">{"".join(items)}</objectgroup>'


def encoded(content, compression="", **fields):
    text = base64.b64encode(content).decode()
    data = f'<data encoding="base64" compression="{compression}">\n {text}\n</data>'
    return f'<layer name="tiles" {attributes(fields)}>{data}</layer>'


def cells(level, name="tiles"):
    tilemap = esper.component_for_entity(*level.spawn(name), TileMap)
    columns, rows = tilemap.size
    return [[tilemap[column, row] for column in range(columns)] for row in range(rows)]


def shape_of(entity):
    return next((c for c in esper.components_for_entity(entity) if isinstance(c, Shape)), None)


def record_of(entity):
    return esper.component_for_entity(entity, LevelObject)


def solid(*points, **options):
    collisions = CollisionProcessor()
    return [bool(collisions.at_point(point, **options)) for point in points]


def assert_covers(left, top, width, height):
    """The world's one collider reaches each side of this box, and no further."""
    inside, outside = [], []
    for side_x, side_y in product((-1, 1), repeat=2):
        x, y = left + width * (1 + side_x) / 2, top + height * (1 + side_y) / 2
        inside.append((x - side_x / 10, y - side_y / 10))
        outside += [(x + side_x / 10, y - side_y / 10), (x - side_x / 10, y + side_y / 10)]
    assert solid(*inside, *outside) == [True] * 4 + [False] * 8


class TestFiles:
    @pytest.mark.parametrize("name", ["cave.tmx", "cave.tmj"])
    @pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
    def test_syntax_encoding_and_line_ends_change_nothing(self, name, encoding, tmp_path):
        folder = shutil.copytree(SAMPLES, tmp_path / "Höhle 洞")
        for file in (name, "cave.tsx", "door.tx"):
            text = (
                (SAMPLES / file).read_text("utf-8").replace("UTF-8", encoding.removesuffix("-sig"))
            )
            (folder / file).write_text(text, encoding, newline="\r\n")
        level = load_tiled(str((folder / name).rename(folder / "no extension")))
        assert level.layers == ["Ground", "Things"]
        assert cells(level, "Ground")[4] == [1, 0, 0, 4, 0, 2, 1, 2 | H, 0, 0, 0, 1]
        start, door, stalactite = level.spawn("Things")
        assert record_of(door) == LevelObject(
            "exit", "Door", {"leads_to": "Höhle 2", "sensor": True}
        )
        assert tuple(CollisionProcessor().bounds(door)) == (160, 48, 16, 32)
        assert (shape_of(start), type(shape_of(stalactite))) == (None, Polygon)

    @pytest.mark.parametrize("compression", COMPRESSORS)
    def test_base64_in_both_syntaxes(self, load, compression):
        content = COMPRESSORS[compression](struct.pack("<4I", 1, 0, 2 | H | D, 3 | HEX))
        layer = {"type": "tilelayer", "name": "tiles", "encoding": "base64"}
        layer |= {"compression": compression, "data": base64.b64encode(content).decode()}
        for body in (encoded(content, compression), {"layers": [layer]}):
            assert cells(load(body)) == [[1, 0], [2 | H | D, 3]]

    def test_tile_elements_and_json_lists(self, load):
        xml = (
            '<layer name="tiles"><data><tile gid="1"/><tile/><tile/><tile gid="2"/></data></layer>'
        )
        layer = {"type": "tilelayer", "name": "tiles", "data": [1, 0, 0, 2.0]}
        assert cells(load(xml)) == cells(load({"layers": [layer]})) == [[1, 0], [0, 2]]

    def test_an_infinite_layer_starts_at_its_top_left_chunk(self, load):
        chunks = (
            '<chunk x="1" y="1" width="2" height="1">0,7</chunk>'
            '<chunk x="-2" y="-1" width="2" height="1">5,0</chunk>'
        )
        level = load(
            f'<layer name="tiles"><data encoding="csv">{chunks}</data></layer>', infinite=1
        )
        assert cells(level) == [[5, 0, 0, 0, 0], [0] * 5, [0, 0, 0, 0, 7]]
        assert solid((-31, -15), (-15, -15), (47, 31), (31, 31)) == [True, False, True, False]

    def test_json_chunks_are_compressed_one_by_one(self, load):
        data = base64.b64encode(gzip.compress(struct.pack("<2I", 5, 6))).decode()
        chunks = [{"x": x, "y": -1, "width": 1, "height": 2, "data": data} for x in (-1, 1)]
        layer = {"type": "tilelayer", "name": "tiles", "encoding": "base64", "compression": "gzip"}
        level = load({"layers": [layer | {"chunks": chunks, "startx": -9}]}, infinite=True)
        assert cells(level) == [[5, 0, 5], [6, 0, 6]]

    def test_json_marks_the_kind_of_each_object(self, load):
        line = [{"x": 0, "y": 0}, {"x": 5, "y": 5}]
        markers = [{"ellipse": False}, {"ellipse": True}, {"capsule": True}, {"polyline": line}]
        things = [{"width": 8, "height": 4, **marker} for marker in [*markers, {"text": {}}]]
        level = load({"layers": [{"type": "objectgroup", "name": "things", "objects": things}]})
        kinds = [type(shape_of(entity)) for entity in level.spawn("things")]
        assert kinds == [AABB, Polygon, Capsule, Segment, type(None)]

    def test_an_infinite_layer_may_have_no_chunks(self, load):
        layer = {"type": "tilelayer", "name": "tiles", "chunks": []}
        for body in ('<layer name="tiles"><data encoding="csv"/></layer>', {"layers": [layer]}):
            assert cells(load(body, infinite=1)) == [[0]]

    def test_offsets_add_up_and_hidden_layers_count(self, load):
        inner = f'<group name="in" offsetx="-3" parallaxx="2">{row(1)}</group>'
        level = load(f'<group name="out" offsetx="0.5" offsety="7" visible="0">{inner}</group>')
        level.spawn("out/in/tiles", at=Vector2(100, -200))
        assert_covers(97.5, -193, 16, 16)

    def test_every_layer_has_a_name_of_its_own(self, load):
        groups = f'<group name="a">{row(1)}</group><group name="b">{row(2)}{row(3)}</group>'
        level = load(f'<imagelayer name="sky"/>{groups}{row(4, name="other")}')
        assert level.layers == ["a/tiles", "b/tiles#1", "b/tiles#2", "other"]
        assert [cells(level, name) for name in level.layers] == [[[1]], [[2]], [[3]], [[4]]]
        with pytest.raises(LevelError, match=r"ambiguous.*'a/tiles', 'b/tiles#1'"):
            level.spawn("tiles")
        with pytest.raises(LevelError, match=r"map\.tmx: no layer 'walls'.*'other'"):
            level.spawn("walls")

    def test_properties_have_their_types_in_both_syntaxes(self, load):
        xml = """<object><properties>
            <property name="n" type="int" value="-3"/><property name="f" type="float" value="2"/>
            <property name="b" type="bool" value="false"/><property name="s" value="7"/>
            <property name="to" type="object" value="4"/><property name="lines">a\nb</property>
            <property name="c" type="class"><properties>
              <property name="hp" type="int" value="1"/></properties></property>
            <property name="l" type="list"><item type="int" value="1"/>
              <item type="list"><item value="x"/></item></property>
        </properties></object>"""
        expected = {"n": -3, "f": 2.0, "b": False, "s": "7", "to": 4, "lines": "a\nb"}
        expected |= {"c": {"hp": 1}, "l": [1, ["x"]]}
        items = [{"type": "int", "value": 1}, {"type": "list", "value": [{"value": "x"}]}]
        kinds = ["int", "float", "bool", "string", "object", "string", "class", "list"]
        values = (expected | {"f": 2, "l": items}).items()
        entries = [
            {"name": name, "type": kind, "value": value}
            for (name, value), kind in zip(values, kinds, strict=True)
        ]
        layer = {"type": "objectgroup", "name": "things", "objects": [{"properties": entries}]}
        for body in (objects(xml), {"layers": [layer]}):
            assert repr(record_of(*load(body).spawn("things")).properties) == repr(expected)

    def test_old_json_keys_tiles_by_id(self, load):
        old = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tileproperties": {"2": {"hp": 3}}}
        old["tiles"] = {"0": {"objectgroup": {"objects": [{"width": 4, "height": 2}]}}}
        layer = {"type": "tilelayer", "name": "tiles", "data": [1, 0, 0, 0], "properties": {}}
        level = load({"tilesets": [old], "layers": [layer]})
        level.spawn("tiles")
        assert_covers(0, 0, 4, 2)
        assert level.tile_properties(3) == {"hp": 3}

    def test_the_doctype_of_old_maps_is_harmless(self, tmp_path):
        head = '<!DOCTYPE map SYSTEM "map.dtd"><map tilewidth="8" tileheight="8">'
        (tmp_path / "old.tmx").write_text(f"{head}{row(1)}</map>")
        assert cells(load_tiled(tmp_path / "old.tmx")) == [[1]]

    def test_a_templates_gid_counts_in_its_own_tileset(self, load, tmp_path):
        (tmp_path / "parts").mkdir()
        tall = {"tilewidth": 8, "tileheight": 40}
        (tmp_path / "parts" / "tall.json").write_text(json.dumps(tall))
        template = {"tileset": {"firstgid": 1, "source": "tall.json"}, "object": {"gid": 1}}
        (tmp_path / "parts" / "post.tj").write_text(json.dumps(template))
        instances = (f'<object template="parts\\post.tj" {more}/>' for more in ("", 'gid="1"'))
        entities = load(tileset() + objects(*instances)).spawn("things")
        bounds = [tuple(CollisionProcessor().bounds(entity)) for entity in entities]
        assert bounds == [(0, -40, 8, 40), (0, -16, 16, 16)]

    def test_an_instance_overrides_its_template(self, load, tmp_path):
        ball = 'name="ball" class="Toy" width="8" height="8" rotation="90"'
        (tmp_path / "t.tx").write_text(f"<template><object {ball}><ellipse/></object></template>")
        plain, changed, point = load(
            objects(
                '<object template="t.tx" width="99"/>',
                '<object template="t.tx" name="big" type="Rock" '
                'width="20" height="20" rotation="0"/>',
                '<object template="t.tx"><point/></object>',
            )
        ).spawn("things")
        assert (record_of(plain), shape_of(plain).radius) == (LevelObject("ball", "Toy"), 4)
        assert (record_of(changed), shape_of(changed).radius) == (LevelObject("big", "Rock"), 10)
        assert [esper.component_for_entity(e, Position).angle for e in (plain, changed)] == [90, 0]
        assert shape_of(point) is None

    def test_a_tileset_and_a_template_may_name_each_other(self, load, tmp_path):
        (tmp_path / "set.tsx").write_text(tileset(drawn('<object template="t.tx" y="2"/>')))
        (tmp_path / "t.tx").write_text(
            '<template><tileset firstgid="1" source="set.tsx"/>'
            '<object gid="1" width="16" height="16"/></template>'
        )
        load(objects('<object template="t.tx"/>')).spawn("things")
        assert_covers(0, -30, 16, 16)


class TestTiles:
    @pytest.mark.parametrize(("d", "h", "v"), list(product((0, D), (0, H), (0, V))))
    def test_a_flipped_tile_does_not_keep_its_unflipped_shape(self, load, d, h, v):
        def flipped(x, y):
            x, y = (y, x) if d else (x, y)
            return 16 - x if h else x, 16 - y if v else y

        # The slope is its own diagonal flip, so the corner shows that one.
        shapes = tileset(drawn(SLOPE, CORNER))
        load(shapes + row(1 | d | h | v)).spawn("tiles")
        points = [flipped(*point) for point in ((13, 6), (3, 6), (3, 1), (1, 3))]
        assert solid(*points) == [True, False, True, False]

    @pytest.mark.parametrize(
        ("gid", "fields", "box"),
        [
            (1, {}, (3, -11, 4, 2)),
            (1 | H, {}, (23, -11, 4, 2)),
            (1 | D, {}, (3, -3, 2, 4)),
            (1 | D | H, {}, (33, -3, 2, 4)),
            (1, {"tilerendersize": "grid"}, (2, 2.5, 8 / 3, 1)),
            (1, {"tilerendersize": "grid", "fillmode": "preserve-aspect-fit"}, (3.5, 2.5, 2, 1)),
        ],
    )
    def test_a_big_tile_grows_up_and_right(self, load, gid, fields, box):
        offset = '<tileoffset x="3" y="5"/>'
        big = tileset(drawn(CORNER), extra=offset, tilewidth=24, tileheight=32, **fields)
        load(big + row(gid)).spawn("tiles")
        assert_covers(*box)

    @pytest.mark.parametrize(("size", "top"), [("", -24), ('width="10" height="20"', -4)])
    def test_a_collections_tile_has_its_own_size(self, load, size, top):
        tile = f'<tile id="90" {size}><image width="30" height="40"/>{drawn(CORNER)}</tile>'
        load(tileset(extra=tile, firstgid=10, tilecount=1) + tileset() + row(100)).spawn("tiles")
        assert_covers(0, top, 4, 2)

    @pytest.mark.parametrize(
        ("geometry", "expected"),
        [("auto", [1, 0, 1, 1]), ("cells", [1, 1, 1, 1]), ("authored", [1, 0, 0, 0])],
    )
    def test_geometry_chooses_between_shapes_and_cells(self, load, geometry, expected):
        shapes = tileset(drawn(SLOPE), drawn("<object><point/></object>"), flag("sensor"))
        things = objects(*(f'<object gid="{n + 1}" x="{16 * n}" y="16"/>' for n in range(3)))
        level = load(shapes + row(1, 2, 3) + things)
        for name in level.layers:
            esper.clear_database()
            level.spawn(name, geometry=geometry)
            assert solid((13, 6), (3, 6), (20, 6), (40, 6)) == expected
            assert solid((40, 6), sensors=False) == [False]

    def test_a_tile_written_later_has_its_shapes(self, load):
        level = load(tileset() + tileset(drawn(SLOPE), firstgid=50) + row(1))
        shape_of(*level.spawn("tiles"))[0, 0] = 50 | H
        assert solid((3, 6), (13, 6)) == [True, False]

    def test_tiles_replaces_the_files_shapes(self, load):
        level = load(tileset(drawn(SLOPE)) + row(1, 2))
        level.spawn("tiles", tiles={1: AABB(4, 2), 2: None})
        assert solid((1, 1), (13, 6), (20, 6)) == [True, False, False]

    def test_tile_properties_ignore_flips_and_are_copies(self):
        level = load_tiled(SAMPLES / "cave.tmx")
        level.tile_properties(4).clear()
        assert level.tile_properties(4 | H | D) == {"sensor": True, "worth": 5}
        assert [level.tile_properties(value) for value in (0, 1, 999, -1)] == [{}] * 4

    def test_each_shape_of_a_tile_has_its_own_flags(self, load):
        aura = f'<object y="8" width="16" height="8">{flag("sensor")}</object>'
        load(tileset(drawn(CORNER, aura)) + row(1)).spawn("tiles")
        assert solid((1, 1), (1, 9)) == [True, True]
        assert solid((1, 1), (1, 9), sensors=False) == [True, False]

    @pytest.mark.parametrize(
        "body",
        [
            tileset(flag("one_way")) + row(1),
            tileset(flag("one_way") + drawn(SLOPE, CORNER)) + row(1),
            tileset(drawn(SLOPE)) + row(1, extra=flag("one_way")),
            f"<group>{flag('One_Way', 'True')}{row(1)}</group>",
        ],
    )
    def test_a_one_way_tile_stops_only_what_comes_from_above(self, load, body):
        load(body).spawn("tiles")
        collisions = CollisionProcessor()
        assert collisions.raycast((8, -9), (8, 30))
        assert not collisions.raycast((8, 30), (8, -9))


class TestObjects:
    def test_a_tile_object_does_not_hang_from_the_wrong_corner(self, load):
        load(tileset() + objects('<object gid="1" x="32" y="48"/>')).spawn("things")
        assert_covers(32, 32, 16, 16)

    @pytest.mark.parametrize(
        ("alignment", "rotation", "box"),
        [
            ("topleft", 0, (0, 0, 32, 8)),
            ("center", 0, (-16, -4, 32, 8)),
            ("right", 0, (-32, -4, 32, 8)),
            ("bottom", 0, (-16, -8, 32, 8)),
            ("unspecified", 90, (0, 0, 8, 32)),
            ("top", -90, (0, -16, 8, 32)),
        ],
    )
    def test_a_tile_object_turns_about_its_anchor(self, load, alignment, rotation, box):
        thing = f'<object gid="{1 | V}" width="32" height="8" rotation="{rotation}"/>'
        load(tileset(objectalignment=alignment) + objects(thing)).spawn("things")
        assert_covers(*box)

    def test_a_tile_object_flips_scales_and_inherits_from_its_tile(self, load):
        tile = f'<tile id="0" type="Spike">{flag("sensor")}{drawn(CORNER)}</tile>'
        thing = f'<object id="6" gid="{1 | H}" width="32" height="48"/>'
        (entity,) = load(tileset(extra=tile) + objects(thing)).spawn("things")
        assert_covers(24, -48, 8, 6)
        assert record_of(entity) == LevelObject("", "Spike", {"sensor": True})
        assert (record_of(entity).id, shape_of(entity).sensor) == (6, True)

    @pytest.mark.parametrize(
        ("fields", "marker", "kind"),
        [
            ('width="8" height="4"', "", AABB),
            ('width="8" height="4" rotation="30"', "", Polygon),
            ('width="8" height="8" rotation="30"', "<ellipse/>", Circle),
            ('width="8" height="4"', "<ellipse/>", Polygon),
            ('width="8" height="4"', "<capsule/>", Capsule),
            ('width="8" height="8"', "<capsule/>", Circle),
            ("", '<polyline points="0,0 5,5 5,5"/>', Segment),
            ("", '<polyline points="0,0 5,5 9,0"/>', Compound),
            ('width="8" height="4"', "<text>hello</text>", type(None)),
            ("", "", type(None)),
        ],
    )
    def test_each_kind_has_its_simplest_shape(self, load, fields, marker, kind):
        (entity,) = load(objects(f"<object {fields}>{marker}</object>")).spawn("things")
        assert type(shape_of(entity)) is kind

    def test_a_rectangle_turns_clockwise_about_its_corner(self, load):
        load(objects('<object x="10" y="20" width="30" height="4" rotation="90"/>')).spawn("things")
        assert_covers(6, 20, 4, 30)

    def test_a_polyline_is_open(self, load):
        load(objects('<object x="5"><polyline points="0,0 0,9 9,9 9,0"/></object>')).spawn("things")
        assert CollisionProcessor().raycast((9, -5), (9, 20)).point == (9, 9)

    @pytest.mark.parametrize(("width", "height"), [(3, 1), (40, 90), (900, 30)])
    def test_an_ellipse_is_within_a_tenth_of_a_pixel(self, load, width, height):
        thing = f'<object width="{width}" height="{height}"><ellipse/></object>'
        polygon = shape_of(*load(objects(thing)).spawn("things"))
        outline = shapely.LinearRing([tuple(point) for point in polygon.points])
        turns = [step * math.tau / 1000 for step in range(1000)]
        curve = [(width * (1 + math.cos(t)) / 2, height * (1 + math.sin(t)) / 2) for t in turns]
        assert shapely.distance(outline, shapely.points(curve)).max() <= 0.1

    def test_a_stretched_capsule_keeps_its_straight_sides(self, load):
        capsule = drawn('<object width="16" height="8"><capsule/></object>')
        thing = '<object gid="1" y="64" width="16" height="64"/>'
        load(tileset(capsule) + objects(thing)).spawn("things")
        assert solid((4.1, 0.1), (11.9, 31.9), (0.2, 16), (1.4, 5)) == [True] * 4
        assert solid((1, 4.5), (15, 27.5), (8, 32.1)) == [False] * 3

    @pytest.mark.parametrize(
        "thing",
        [
            '><polygon points="0,0 10,0 0,10 10,10"/>',
            '><polygon points="0,0 5,0 10,0"/>',
            '><polygon points="0,0 10,0"/>',
            'width="10">',
            'width="10"><ellipse/>',
        ],
    )
    def test_a_shape_that_polygon_refuses_keeps_its_outline(self, load, thing):
        thing = f'<object id="7" name="knot" {thing}</object>'
        level = load(tileset(drawn(thing)) + row(1) + objects(thing))
        for name in level.layers:
            esper.clear_database()
            with pytest.warns(UserWarning, match=r"map\.tmx.*'knot' \(id 7\)") as caught:
                level.spawn(name)
            assert [warning.filename for warning in caught] == [__file__]
            assert CollisionProcessor().raycast((4, -5), (4, 1)).point == (4, 0)

    def test_keywords_beat_objects_which_beat_layers(self, load):
        box = '<object width="4" height="4">{}</object>'
        level = load(objects(flag("sensor"), box.format(""), box.format(flag("sensor", "false"))))
        shapes = [shape_of(entity) for entity in level.spawn("things")]
        assert [(shape.sensor, shape.static) for shape in shapes] == [(True, True), (False, True)]
        shapes = [shape_of(e) for e in level.spawn("things", sensor=True, static=False, layer=8)]
        assert {(shape.sensor, shape.static, shape.layer) for shape in shapes} == {(True, False, 8)}

    def test_offset_adds_to_the_shapes_own(self, load):
        load(tileset() + objects('<object gid="1"/>')).spawn("things", offset=(1, 2))
        assert_covers(1, -14, 16, 16)

    def test_two_spawns_share_nothing(self):
        level = load_tiled(SAMPLES / "cave.tmx")
        door = level.spawn("Things")[1]
        record_of(door).properties.clear()
        shape_of(door).enabled = False
        door = level.spawn("Things")[1]
        assert (len(record_of(door).properties), shape_of(door).enabled) == (2, True)


class Marked(LevelObject):
    pass


def test_a_level_object_survives_pickle_and_deepcopy():
    original = Marked("exit", "Door", {"keys": [1]}, id=3)
    original.visits = 2
    for twin in (pickle.loads(pickle.dumps(original)), copy.deepcopy(original)):
        assert (type(twin), vars(twin)) == (Marked, vars(original))
        assert twin.properties["keys"] is not original.properties["keys"]
    assert b"cecs_collide\nLevelObject\n" in pickle.dumps(LevelObject(), 0)
    assert repr(original) == "Marked(name='exit', kind='Door', properties={'keys': [1]}, id=3)"


class TestRefusals:
    @pytest.mark.parametrize("orientation", ["oblique", "spherical"])
    def test_other_orientations_are_named(self, load, orientation):
        with pytest.raises(LevelError, match=rf"map\.tmx: the map is '{orientation}'"):
            load("", orientation=orientation)

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            ('<tileset firstgid="1" source="gone.tsx"/>', r"gone\.tsx: cannot be read"),
            ('<tileset firstgid="1" source="."/>', "not a regular file"),
            ('<tileset firstgid="1" source="map.tmx"/>', "expected a Tiled tileset"),
            (objects('<object template="gone.tx"/>'), r"gone\.tx: cannot be read"),
            (objects('<object id="4" x="nan"/>'), r"'things': object \(id 4\): 'x'"),
            ('<layer name="a"><data encoding="csv">1,1,1</data></layer>', "'a': .* truncated"),
            ('<layer><data encoding="csv">1,1,1,1,1</data></layer>', "too long"),
            ('<layer><data encoding="csv">1,1,1,-1</data></layer>', "whole numbers"),
            ('<layer><data encoding="hex">01</data></layer>', "encoding 'hex'"),
            ('<layer><data encoding="base64">AQ!A</data></layer>', "base64"),
            (encoded(bytes(15)), "truncated"),
            (encoded(bytes(16), "lzma"), "compression 'lzma'"),
            (encoded(bytes(16), "zstd"), "damaged"),
            (encoded(zlib.compress(bytes(16))[:-2], "zlib"), "truncated"),
            (encoded(zstd.compress(bytes(16))[:-2], "zstd"), "truncated"),
            ("<layer>", "not valid XML"),
            ({"levels": []}, "not a Tiled map"),
        ],
        ids=lambda value: str(value)[:20],
    )
    def test_a_bad_file_is_named_with_its_cause(self, load, body, cause):
        with pytest.raises(LevelError, match=rf"map\.tmx: .*{cause}"):
            load(body)

    def test_a_template_cycle(self, load, tmp_path):
        (tmp_path / "t.tx").write_text('<template><object template="t.tx"/></template>')
        with pytest.raises(LevelError, match="based on a template"):
            load(objects('<object template="t.tx"/>'))

    def test_xml_entities(self, tmp_path):
        (tmp_path / "map.tmx").write_text('<!DOCTYPE map [<!ENTITY a "aa">]><map>&a;</map>')
        with pytest.raises(LevelError, match="entities"):
            load_tiled(tmp_path / "map.tmx")

    def test_nesting(self, load, tmp_path):
        assert load("<group>" * 100 + row(1) + "</group>" * 100).layers == ["tiles"]
        deep = '<properties><property name="p" type="class">' * 5000
        deep += "</property></properties>" * 5000
        group = {"layers": []}
        for _ in range(101):
            group = {"layers": [{"type": "group", **group}]}
        for body in ("<group>" * 5000 + "</group>" * 5000, objects(deep), group):
            with pytest.raises(LevelError, match="limit of 100"):
                load(body)
        (tmp_path / "deep.json").write_text("[" * 200_000)
        with pytest.raises(LevelError, match=r"deep\.json"):
            load_tiled(tmp_path / "deep.json")

    @pytest.mark.parametrize("case", ["layer", "layers", "chunks", "zlib", "gzip", "zstd"])
    def test_sizes_are_refused_before_the_memory_is_taken(self, load, case):
        chunk = '<chunk x="{0}" y="{0}" width="1" height="1">1</chunk>'.format
        bomb = COMPRESSORS.get(case, zlib.compress)(bytes(8_000_000))
        body = {
            "layer": encoded(bomb, "zlib", width=10**6, height=10**6),
            "layers": encoded(bomb, "zlib", width=2**14, height=2**13) * 3,
            "chunks": f'<layer><data encoding="csv">{chunk(-9999)}{chunk(9999)}</data></layer>',
        }.get(case) or encoded(bomb, case)
        tracemalloc.start()
        try:
            with pytest.raises(LevelError, match="limit"):
                load(body)
            assert tracemalloc.get_traced_memory()[1] < 2_000_000
        finally:
            tracemalloc.stop()

    @pytest.mark.parametrize(
        "thing",
        [
            '<object id="2" width="1e12" height="1"><ellipse/></object>',
            f'<object id="2"><polygon points="{"0,0 " * 10_001}"/></object>',
        ],
        ids=["ellipse", "polygon"],
    )
    def test_a_spawn_that_fails_half_way_creates_nothing(self, load, thing):
        level = load(objects(CORNER, thing))
        with pytest.raises(LevelError, match=r"map\.tmx.*id 2.*10,000 points"):
            level.spawn("things")
        assert not esper.get_component(Position)

    def test_a_layer_has_a_limit_on_all_its_points(self, load, monkeypatch):
        monkeypatch.setattr("ecs_collide.levels.spawning.MAX_LAYER_POINTS", 10)
        with pytest.raises(LevelError, match="limit of 10 points"):
            load(objects(SLOPE * 4)).spawn("things")

    @pytest.mark.parametrize("name", ["tiles", "things"])
    @pytest.mark.parametrize(
        "keywords",
        [{"geometry": "pixels"}, {"at": (math.nan, 0)}, {"at": 3}, {"sensr": 1}, {"layer": "top"}],
    )
    def test_bad_keywords_create_nothing(self, load, name, keywords):
        level = load(row(1) + objects("<object><point/></object>"))
        with pytest.raises(
            LevelError, match=rf"map\.tmx: layer '{name}': .*{next(iter(keywords))}"
        ):
            level.spawn(name, **keywords)
        assert not esper.get_component(Position)
