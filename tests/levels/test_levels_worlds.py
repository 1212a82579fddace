"""All the levels of a Tiled world or an LDtk project."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from ecs_collide import LevelError, load_ldtk, load_levels

SAMPLES = Path(__file__).parent / "files"


@pytest.fixture
def load(tmp_path):
    """Load a file with these JSON fields, beside copies of the samples."""
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)

    def load(project=None, **fields):
        (tmp_path / "world").write_text(json.dumps(fields), encoding="utf-8")
        return load_levels(tmp_path / "world", project=project)

    return load


def level(name, x=-1, y=-1, size=(100, 50), **fields):
    place = {"worldX": x, "worldY": y, "pxWid": size[0], "pxHei": size[1]}
    return {"identifier": name, "iid": f"{name}-iid", "layerInstances": [], **place, **fields}


def rects(levels):
    return {name: tuple(each.rect) for name, each in levels.items()}


class TestLdtk:
    def test_neighbors_touch_at_the_same_depth(self, load):
        levels = load(
            worldLayout="Free",
            levels=[
                level("Hub", 0, 0),
                level("Corner", -100, -50),
                level("Side", 100, 20),
                level("Apart", 0, 51, (99, 9)),
                level("Cellar", 0, 0, worldDepth=-1),
            ],
        )
        assert levels["Hub"].neighbors == ["Corner", "Side"]
        assert (levels["Cellar"].depth, levels["Cellar"].neighbors) == (-1, [])
        assert levels["Corner"].rect == (-100, -50, 100, 50)

    @pytest.mark.parametrize(
        ("layout", "places"),
        [
            ("LinearHorizontal", [(0, 0), (7, 0), (107, 0)]),
            ("LinearVertical", [(0, 0), (0, 9), (0, 59)]),
        ],
    )
    def test_linear_layouts_are_laid_end_to_end(self, load, layout, places):
        levels = load(worldLayout=layout, levels=[level("A", size=(7, 9)), level("B"), level("C")])
        assert [each.rect.topleft for each in levels.values()] == places
        assert [each.neighbors for each in levels.values()] == [["B"], ["A", "C"], ["B"]]

    def test_several_worlds_keep_apart(self, load, tmp_path):
        worlds = [
            {"identifier": "Sky", "levels": [level("Start", 0, 0), level("Cloud", 100, 0)]},
            {"identifier": "Sea", "levels": [level("Start", 0, 0, iid="wet")]},
        ]
        levels = load(levels=[], worlds=worlds)
        assert list(levels) == ["Sky/Start", "Cloud", "Sea/Start"]
        assert levels["Cloud"].neighbors == ["Sky/Start"]
        assert levels["Sky/Cloud"] is levels["Cloud-iid"] is levels["Cloud"]
        assert ("wet" in levels, "Start" in levels, levels.get("Moon")) == (True, False, None)
        for error in (KeyError, LevelError):
            with pytest.raises(error, match=r"world: no level 'Moon'; its levels: 'Sky/Start'"):
                levels["Moon"]
        alone = load_ldtk(tmp_path / "world", "Cloud")
        assert (alone.name, alone.rect, alone.neighbors) == ("Cloud", (0, 0, 100, 50), [])

    def test_the_file_is_read_once_and_a_level_only_when_asked_for(
        self, load, tmp_path, monkeypatch
    ):
        away = level("Away", 100, 0, layerInstances=None, externalRelPath="away.ldtkl")
        field = {"__identifier": "Music", "__value": "drip"}
        load(levels=[level("Home", 0, 0), away])
        monkeypatch.chdir(tmp_path)
        levels = load_levels("world")
        monkeypatch.chdir(SAMPLES)
        (tmp_path / "world").unlink()
        assert "Away" in levels
        assert levels["Home"].neighbors == ["Away"]
        with pytest.raises(LevelError, match=r"away\.ldtkl: cannot be read"):
            levels.get("Away")
        (tmp_path / "away.ldtkl").write_text(json.dumps(level("Away", fieldInstances=[field])))
        assert levels["Away"].properties == {"Music": "drip"}

    def test_the_sample(self):
        hall = pickle.loads(pickle.dumps(load_levels(SAMPLES / "keep.ldtk")["Hall"]))
        assert (hall.name, hall.rect, hall.tile_size) == ("Hall", (512, -256, 64, 48), (16, 16))
        assert (hall.layer_properties("Walls"), hall.tile_kind(1)) == ({}, "")

    @pytest.mark.parametrize(
        "version", [{"jsonVersion": "0.4.0"}, {"jsonVersion": 1}, {"dataVersion": 1}]
    )
    def test_a_project_that_is_too_old_is_named(self, load, version):
        with pytest.raises(LevelError, match=r"before LDtk 0\.5"):
            load(levels=[], **version)
        assert list(load(levels=[level("A")], jsonVersion="0.10.0")) == ["A"]


class TestTiled:
    def test_listed_maps_are_opened_only_when_needed(self, load):
        levels = load(
            maps=[
                {"fileName": "cave.tmx", "x": -192, "y": 5},
                {"fileName": "cave.tmj", "x": 0, "y": 101, "width": 192, "height": 96},
                {"fileName": "far\\gone.tmx", "x": 900, "y": 0, "width": 8, "height": 8},
            ]
        )
        assert list(levels) == ["cave.tmx", "cave.tmj", "gone.tmx"]
        assert levels["cave.tmx"].rect == (-192, 5, 192, 96)
        assert levels["cave.tmj"].neighbors == ["cave.tmx"]
        with pytest.raises(LevelError, match=r"gone\.tmx: cannot be read"):
            levels["far/gone.tmx"]

    def test_patterns(self, load, tmp_path):
        for name in ("x0y0.tmx", "x-1y02.tmx", "x1y1.png"):
            shutil.copy(SAMPLES / "cave.tmx", tmp_path / name)
        pattern = {"regexp": r"x(-?\d+)y(?<y>[0-9]+)\.tmx", "multiplierX": 192, "multiplierY": -96}
        assert rects(load(patterns=[pattern | {"offsetX": 5}])) == {
            "x-1y02.tmx": (-187, -192, 192, 96),
            "x0y0.tmx": (5, 0, 192, 96),
        }
        both = load(patterns=[pattern | {"mapWidth": 9}], maps=[{"fileName": "x0y0.tmx", "x": 7}])
        assert rects(both) == {"x0y0.tmx": (7, 0, 192, 96), "x-1y02.tmx": (-192, -192, 9, 96)}

    @pytest.mark.parametrize(
        ("regexp", "cause"),
        [
            (r"(\d+)", "two numbers"),
            (r"(\d+)(", "unterminated"),
            (r"(.*)*(x)", "repeats a group"),
            (".?" * 30 + "(a)(b)", "limit of 8"),
            (r"(c)(a)ve", "must be a finite number"),
        ],
    )
    def test_a_bad_pattern_is_named(self, load, regexp, cause):
        with pytest.raises(LevelError, match=f"pattern .*{cause}"):
            load(patterns=[{"regexp": regexp}])

    def test_a_project_gives_its_defaults_to_every_map(self, load, tmp_path):
        door = {"name": "Door", "type": "class", "members": [{"name": "locked", "value": True}]}
        (tmp_path / "p").write_text(json.dumps({"propertyTypes": [door]}))
        levels = load(tmp_path / "p", maps=[{"fileName": "cave.tmx"}])
        assert levels["cave.tmx"].objects("Things")[1][0].properties["locked"] is True
        with pytest.raises(LevelError, match="only for Tiled"):
            load(tmp_path / "p", levels=[])

    @pytest.mark.parametrize("name", ["cave.tmx", "cave.tmj"])
    def test_one_map_is_no_world(self, name):
        with pytest.raises(LevelError, match="Use load_tiled"):
            load_levels(SAMPLES / name)
