"""`level.images`, for what test_levels_rendered.py cannot ask Tiled about."""

import json
import pickle

import pygame
import pytest
from test_levels_tiled import objects, row, tileset

from ecs_collide import LevelError, load_ldtk, load_tiled

# Each pixel of the sheet has its own column and row as its red and green.
SHEET = '<image source="sheet.png"/>'


@pytest.fixture(autouse=True)
def sheet(tmp_path):
    image = pygame.Surface((32, 16))
    for x in range(32):
        for y in range(16):
            image.set_at((x, y), (x, y, 200))
    pygame.image.save(image, tmp_path / "sheet.png")


@pytest.fixture
def tiled(tmp_path):
    def load(body):
        text = f'<map width="4" height="2" tilewidth="16" tileheight="16">{body}</map>'
        (tmp_path / "map.tmx").write_text(text, encoding="utf-8")
        return load_tiled(tmp_path / "map.tmx")

    return load


@pytest.fixture
def ldtk(tmp_path):
    def load(layer, entity=(), level=(), tileset=(), definition=()):
        sheet = {"uid": 1, "relPath": "sheet.png", "tileGridSize": 4, "__cWid": 6, **dict(tileset)}
        layer = {"__identifier": "A", "__cWid": 4, "__cHei": 4, "__gridSize": 4, **layer}
        layer["layerDefUid"] = 3
        entities, layers = [{"uid": 2, **dict(entity)}], [{"uid": 3, **dict(definition)}]
        project = {
            "defs": {"tilesets": [sheet], "entities": entities, "layers": layers},
            "levels": [{"identifier": "L", "layerInstances": [layer], **dict(level)}],
        }
        (tmp_path / "p.ldtk").write_text(json.dumps(project), encoding="utf-8")
        return load_ldtk(tmp_path / "p.ldtk")

    return load


def summary(blits):
    """Each picture's box, and where in the sheet its first and last pixels are from."""
    return [
        (*place, *image.get_size(), *image.get_at((0, 0))[:2], *image.get_at(last)[:2])
        for image, place in blits
        for last in [(image.get_width() - 1, image.get_height() - 1)]
    ]


class TestTiled:
    def test_equal_pictures_share_a_surface_and_at_is_added(self, tiled):
        level = tiled(tileset(extra=SHEET) + row(2, 0, 2))
        (first, here), (second, there) = level.images("tiles", at=(0.5, -3))
        assert (first is second is level.images("tiles")[0][0], here, there) == (
            True,
            (0.5, -3),
            (32.5, -3),
        )
        assert summary(pickle.loads(pickle.dumps(level)).images("tiles")) == summary(
            level.images("tiles")
        )
        with pytest.raises(LevelError, match="at must be a pair of numbers, not 3"):
            level.images("tiles", at=3)

    @pytest.mark.parametrize("content", [None, b"not an image"])
    def test_only_images_needs_the_image(self, tiled, tmp_path, content):
        if content:
            (tmp_path / "gone.png").write_bytes(content)
        level = tiled(tileset(extra='<image source="gone.png"/>') + row(1))
        assert len(level.spawn("tiles")) == 1
        with pytest.raises(LevelError, match=r"map\.tmx: layer 'tiles': image .*gone\.png"):
            level.images("tiles")

    def test_opacity_and_tint_multiply_through_groups(self, tiled):
        layer = row(2).replace("<layer", '<layer opacity="0.5" tintcolor="#8000ff" visible="0"')
        level = tiled(f'{tileset(extra=SHEET)}<group tintcolor="#80ffff80">{layer}</group>')
        color = level.images("tiles")[0][0].get_at((4, 9))
        assert tuple(color) == pytest.approx((10, 0, 100, 64), abs=1)

    def test_hidden_objects_and_stray_tiles_are_left_out(self, tiled):
        things = objects('<object gid="1" visible="0"/><object gid="3"/><object gid="2"/><object/>')
        with pytest.warns(UserWarning, match=r"\.tmx: tile 3 is left out"):
            blits = tiled(tileset(extra=SHEET) + things).images("things")
        assert summary(blits) == [(0, -16, 16, 16, 16, 0, 31, 15)]

    def test_a_part_of_an_image_fitted_to_its_cell(self, tiled):
        tiles = tileset(SHEET, tilerendersize="grid", fillmode="preserve-aspect-fit")
        tiles = tiles.replace('id="0"', 'id="0" x="3" y="2" width="8" height="4"')
        assert summary(tiled(tiles + row(1)).images("tiles")) == [(0, 4, 16, 8, 3, 2, 10, 5)]

    def test_image_layers_repeat_over_the_map(self, tiled):
        level = tiled(
            f'<imagelayer name="sky" offsetx="5" offsety="3" repeatx="1">{SHEET}</imagelayer>'
            f'<imagelayer name="old" x="7" y="8">{SHEET}</imagelayer><imagelayer name="none"/>'
        )
        assert (level.layers, level.image_layers) == ([], ["sky", "old", "none"])
        places = [[place for _, place in level.images(name)] for name in level.image_layers]
        assert places == [[(-27, 3), (5, 3), (37, 3)], [(7, 8)], []]

    def test_limits(self, tiled, monkeypatch):
        level = tiled(
            tileset(extra=SHEET) + row(1, 1, 1) + objects('<object gid="1" width="1e9"/>')
        )
        with pytest.raises(LevelError, match="limit of 16,384 px"):
            level.images("things")
        for name in ("MAX_LAYER_PIXELS", "MAX_PICTURES"):
            monkeypatch.setattr(f"ecs_collide.levels.drawing.{name}", 2)
            with pytest.raises(
                LevelError, match="limit of 2 " + ("in" if "PICT" in name else "pixels")
            ):
                level.images("tiles")


class TestLdtk:
    def test_tiles_stack_flip_and_fade(self, ldtk):
        tiles = [{"px": [4, 0], "src": [8, 4], "f": flips, "t": 0, "a": 0.5} for flips in range(4)]
        layer = {"__type": "Tiles", "__tilesetDefUid": 1, "__pxTotalOffsetY": 3, "__opacity": 0.5}
        blits = ldtk({**layer, "gridTiles": tiles}).images("A")
        corners = [(8, 4, 11, 7), (11, 4, 8, 7), (8, 7, 11, 4), (11, 7, 8, 4)]
        assert summary(blits) == [(4, 3, 4, 4, *each) for each in corners]
        assert blits[0][0].get_at((0, 0)).a == pytest.approx(64, abs=1)

    def test_an_int_grid_shows_the_tiles_of_its_rules(self, ldtk):
        layer = {"__type": "IntGrid", "__tilesetDefUid": 1, "intGridCsv": [1] * 16}
        assert ldtk(layer).images("A") == []
        layer["autoLayerTiles"] = [{"px": [-1, 2], "t": 7}]
        level = ldtk(layer, tileset={"padding": 2, "spacing": 1})
        assert summary(level.images("A")) == [(0, 2, 3, 4, 8, 7, 10, 10)]
        with pytest.raises(LevelError, match=r"lost\.png"):
            ldtk(layer, tileset={"relPath": "lost.png"}).images("A")

    @pytest.mark.parametrize(
        ("mode", "expected"),
        [
            ("Stretch", [(14, 16, 12, 4, 2, pytest.approx(1, abs=1), 7, pytest.approx(8, abs=1))]),
            ("FitInside", [(19, 16, 3, 4, *[pytest.approx(n, abs=1) for n in (2, 1, 7, 8)])]),
            ("Cover", [(14, 16, 12, 4, 2, 7, 7, 8)]),
            ("FullSizeCropped", [(17, 16, 6, 4, 2, 5, 7, 8)]),
            ("FullSizeUncropped", [(17, 12, 6, 8, 2, 1, 7, 8)]),
            ("Repeat", [(14, 16, 6, 4, 2, 1, 7, 4), (20, 16, 6, 4, 2, 1, 7, 4)]),
        ],
    )
    def test_an_entitys_tile(self, ldtk, mode, expected):
        assert summary(self.entity_images(ldtk, tileRenderMode=mode)) == expected

    def test_nine_slices_keep_the_corners(self, ldtk):
        canvas = pygame.Surface((40, 40))
        canvas.blits(
            self.entity_images(ldtk, tileRenderMode="NineSlice", nineSliceBorders=[1, 2, 1, 1])
        )
        assert [canvas.get_at((x, 16)).r for x in range(14, 26)] == [2, *[3, 4, 5] * 3, 6, 7]
        assert [canvas.get_at((14, y)).g for y in range(16, 20)] == [1, 2, 3, 8]

    def entity_images(self, ldtk, **definition):
        tile = {"tilesetUid": 1, "x": 2, "y": 1, "w": 6, "h": 8}
        box = {
            "__identifier": "E",
            "defUid": 2,
            "px": [20, 20],
            "__pivot": [0.5, 1],
            "width": 12,
            "height": 4,
        }
        entities = [box, box | {"__tile": tile}]
        return ldtk({"__type": "Entities", "entityInstances": entities}, definition).images("A")

    def test_the_background(self, ldtk):
        place = {"topLeftPx": [1, 2], "scale": [2, 2], "cropRect": [0, 4, 32, 8]}
        level = ldtk({"__type": "Tiles"}, level={"bgRelPath": "sheet.png", "__bgPos": place})
        assert (level.layers, level.image_layers) == (["A"], ["Background"])
        assert summary(level.images("Background")) == [(1, 2, 64, 16, 0, 4, 31, 11)]
