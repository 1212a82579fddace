"""LDtk projects."""

import json
from pathlib import Path

import esper
import pytest

from ecs_collide import (
    AABB,
    CollisionProcessor,
    LevelError,
    LevelObject,
    Position,
    TileMap,
    load_ldtk,
)

KEEP = Path(__file__).parent / "files" / "keep.ldtk"
WALLS = {(0, 0): 1, (3, 0): 2, (0, 1): 1, (3, 1): 2} | {(column, 2): 1 for column in range(4)}


@pytest.fixture
def project():
    return json.loads(KEEP.read_bytes())


@pytest.fixture
def load(project, tmp_path):
    def load(*level):
        path = tmp_path / "keep.ldtk"
        path.write_text(json.dumps(project))
        return load_ldtk(path, *level)

    return load


def layer_of(project, name):
    layers = project["levels"][0]["layerInstances"]
    return next(layer for layer in layers if layer["__identifier"] == name)


def filled(level, name):
    (entity,) = level.spawn(name)
    tilemap = esper.component_for_entity(entity, TileMap)
    columns, rows = tilemap.size
    cells = ((column, row) for column in range(columns) for row in range(rows))
    return {cell: tilemap[cell] for cell in cells if tilemap[cell]}


def test_an_int_grid_is_in_the_levels_own_pixels():
    level = load_ldtk(KEEP)
    assert level.layers == ["Actors", "Decor", "Walls"]
    assert filled(level, "Walls") == WALLS
    collisions = CollisionProcessor()
    assert collisions.at_point((1, 1))
    assert not collisions.at_point((17, 1))


def test_int_grid_names_go_by_value_not_by_place():
    level = load_ldtk(KEEP)
    assert level.tile_properties(1) == {"identifier": "stone"}
    assert level.tile_properties(2) == {"identifier": "ladder"}
    assert level.tile_properties(3) == {}


def test_a_tile_layer_has_its_own_grid_the_total_offset_and_the_top_of_each_stack():
    level = load_ldtk(KEEP)
    assert filled(level, "Decor") == {(0, 0): 1, (2, 1): 5}
    assert level.tile_properties(5) == {"Sensor": True, "customData": "hot"}
    collisions = CollisionProcessor()
    assert collisions.at_point((3.5, -4.5), sensors=False)
    assert not collisions.at_point((2.5, -4.5))
    assert not collisions.at_point((11.5, -4.5))
    assert collisions.at_point((20, 4))
    assert not collisions.at_point((20, 4), sensors=False)


def test_auto_tiles_off_the_grid_take_the_nearest_cell(project, load):
    tiles = [{"px": [7, -2], "t": 2}, {"px": [-8, 8], "t": 2}, {"px": [64, 0], "t": 2}]
    layer_of(project, "Decor").update(__type="AutoLayer", gridTiles=[], autoLayerTiles=tiles)
    assert filled(load(), "Decor") == {(1, 0): 3}


def test_a_value_with_two_meanings_needs_its_layer(project, load):
    project["defs"]["tilesets"][0]["customData"].append({"tileId": 0, "data": "moss"})
    level = load()
    with pytest.raises(LevelError, match="'Decor', 'Walls'"):
        level.tile_properties(1)
    assert level.tile_properties(1, "Decor") == {"customData": "moss"}
    assert level.tile_properties(1, "Walls") == {"identifier": "stone"}


def test_an_entity_hangs_from_its_pivot():
    (chest,) = load_ldtk(KEEP).spawn("Actors", at=(100, 0))
    assert esper.component_for_entity(chest, Position).xy == (126, 32)
    assert tuple(CollisionProcessor().bounds(chest)) == (120, 12, 12, 20)
    box, record = (esper.component_for_entity(chest, kind) for kind in (AABB, LevelObject))
    assert box.sensor
    assert box.static
    assert record == LevelObject("Chest", "Chest", {"Loot": ["key", "Schlüssel"], "Sensor": True})
    assert record.id == "chest-iid"


def test_an_old_project_loads_the_same(project, load):
    walls, decor = layer_of(project, "Walls"), layer_of(project, "Decor")
    values = walls.pop("intGridCsv")
    walls["intGrid"] = [{"coordId": i, "v": value - 1} for i, value in enumerate(values) if value]
    for tile in decor["gridTiles"]:
        tile["d"] = [0, tile.pop("t")]
    for key in ("width", "height", "__pivot", "iid"):
        del layer_of(project, "Actors")["entityInstances"][0][key]
    level = load()
    assert filled(level, "Walls") == WALLS
    assert filled(level, "Decor") == {(0, 0): 1, (2, 1): 5}
    assert tuple(CollisionProcessor().bounds(*level.spawn("Actors"))) == (20, 12, 12, 20)


def test_an_external_level_is_read_from_beside_the_project(project, load, tmp_path):
    hall = project["levels"][0]
    content = json.dumps(hall)
    hall.update(layerInstances=None, externalRelPath="keep/Hall.ldtkl")
    with pytest.raises(LevelError, match=r"keep\.ldtk: .*Hall\.ldtkl: cannot be read"):
        load()
    (tmp_path / "keep").mkdir()
    (tmp_path / "keep" / "Hall.ldtkl").write_text(content, encoding="utf-8-sig")
    assert filled(load(), "Walls") == WALLS
    with pytest.raises(LevelError, match="not an LDtk project"):
        load_ldtk(tmp_path / "keep" / "Hall.ldtkl")


def test_levels_are_found_through_all_worlds(project, load):
    bare = [{"identifier": name, "layerInstances": []} for name in ("Hall", "Yard")]
    project["worlds"] = [
        {"identifier": "Day", "levels": bare},
        {"identifier": "Night", "levels": project["levels"]},
    ]
    project["levels"] = []
    assert [len(load(level).layers) for level in (0, "Yard", "Day/Hall")] == [0, 0, 0]
    assert [len(load(level).layers) for level in (2, "hall-iid", "Night/Hall")] == [3, 3, 3]
    with pytest.raises(LevelError, match=r"ambiguous.*'Day/Hall', 'Night/Hall'"):
        load("Hall")


@pytest.mark.parametrize("level", ["Attic", 1, -2, 0.0, None])
def test_an_unknown_level_lists_those_there_are(level):
    with pytest.raises(LevelError, match=r"keep\.ldtk: no level .*'Hall'"):
        load_ldtk(KEEP, level)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("Walls", {"intGridCsv": [1, 1]}, "'Walls': the data is truncated"),
        ("Walls", {"intGridCsv": None, "intGrid": [{"coordId": 12, "v": 0}]}, "outside"),
        ("Walls", {"__gridSize": 0}, "__gridSize"),
        ("Decor", {"__cWid": 10**6, "__cHei": 10**6}, "limit"),
        ("Decor", {"__type": "Voxels"}, "Voxels"),
    ],
)
def test_a_bad_layer_is_refused_with_its_cause(project, load, name, change, cause):
    layer_of(project, name).update(change)
    with pytest.raises(LevelError, match=cause):
        load()
