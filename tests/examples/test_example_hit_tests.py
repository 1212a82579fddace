import esper
import pygame
import pytest
from pygame import Vector2

from ecs_collide import COMPILED


@pytest.fixture
def example(load_example):
    pygame.font.init()
    return load_example("hit_tests")


@pytest.fixture
def gallery(example):
    return example.Gallery()


# The mouse is given from the middle of the panel.
@pytest.mark.parametrize(
    ("panel", "frame", "mouse", "verdict"),
    [
        ("PointInShape", 1, (0, -55), "hit"),
        ("PointInShape", 1, (0, 0), "none"),
        ("PointInShape", 1, (60, -60), "none"),
        ("PointInBox", 1, (0, 0), "hit"),
        ("PointInBox", 1, (60, -60), "hit"),
        ("PointInBox", 1, (76, 0), "none"),
        ("TwoDrawings", 1, (70, -70), "hit"),
        ("TwoDrawings", 1, (75, 0), "none"),
        ("OrbitingBox", 90, (46, 65), "hit"),
        ("OrbitingBox", 90, (48, 65), "none"),
        ("OrbitingBox", 270, (46, 65), "none"),
        ("TwoCircles", 1, (44, 60), "hit"),
        ("TwoCircles", 1, (45, 60), "none"),
        ("SideOfLine", 1, (100, -39), "hit"),
        ("SideOfLine", 1, (100, -41), "none"),
        ("SideOfLine", 1, (-100, 39), "none"),
        ("NestedFigure", 0, (87, -16), "hit"),
        ("NestedFigure", 0, (-87, -16), "hit"),
        ("NestedFigure", 0, (99, -16), "none"),
        ("NestedFigure", 0, (60, 10), "none"),
        # A quarter turn, with the elbows bent by -22 degrees.
        ("NestedFigure", 180, (28, 85), "hit"),
        ("NestedFigure", 180, (28, -85), "hit"),
        ("NestedFigure", 180, (87, -16), "none"),
    ],
)
def test_panel_verdict(example, gallery, panel, frame, mouse, verdict):
    gallery.frame = frame - 1
    gallery.update(example.CENTRE + Vector2(mouse))
    assert gallery.verdicts[getattr(example, panel).title] == verdict


def test_token_steps_until_a_wall_is_in_its_way(example):
    table = example.TableOfWalls()

    def point_at(column, row):
        mouse = table.corner + Vector2(column + 0.5, row + 0.5) * table.tile
        is_hit = [table.test(mouse, frame) for frame in range(48)][-1]
        return table.token, is_hit

    assert point_at(4, 0) == ((2, 0), True)
    assert point_at(2, 9) == ((2, 4), False)
    assert point_at(9, 4) == ((4, 4), False)
    assert point_at(-3, 4) == ((1, 4), True)


@pytest.mark.parametrize("frame", [0, 47, 200, 555])
def test_figure_is_drawn_where_it_is_hit_and_its_box_fits(example, frame):
    figure = example.NestedFigure()
    figure.test(Vector2(), frame)
    surface = pygame.Surface((example.PANEL_WIDTH, example.PANEL_HEIGHT), pygame.SRCALPHA)
    figure.draw(surface)
    box = example.collisions.bounds(figure.body)
    pygame.draw.rect(surface, (0, 0, 0, 0), box, 1)
    assert tuple(surface.get_bounding_rect(128)) == pytest.approx(tuple(box), abs=4)
    for x in range(20, 230, 9):
        for y in range(45, 255, 9):
            around = [(x + dx, y + dy) for dx in (-3, 0, 3) for dy in (-3, 0, 3)]
            painted = {surface.get_at(pixel).a > 127 for pixel in around}
            if len(painted) == 1:
                assert {example.collisions.contains(figure.body, (x, y))} == painted, (x, y)


def test_plays_itself_the_same_way_each_time(load_example, tmp_path, capsys):
    pictures = []
    for flags in [], [], ["--debug"]:
        screenshot = tmp_path / "gallery.bmp"
        load_example("hit_tests").main(["--frames", "5", "--screenshot", str(screenshot), *flags])
        pictures.append(screenshot.read_bytes())
        esper.switch_world("default")
        for world in set(esper.list_worlds()) - {"default"}:
            esper.delete_world(world)
    assert pictures[0] == pictures[1] != pictures[2]
    assert capsys.readouterr().out.endswith(f"COMPILED={COMPILED}\n")


def test_main_loop_follows_the_mouse_in_any_panel(example, monkeypatch, capsys):
    keys = [pygame.K_x, pygame.K_F1, pygame.K_ESCAPE]
    mouse = example.CENTRE + Vector2(2 * example.PANEL_WIDTH, example.PANEL_HEIGHT + 2)
    overlays = []
    monkeypatch.setattr(
        pygame.event, "get", lambda: [pygame.Event(pygame.KEYDOWN, key=keys.pop(0))]
    )
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: mouse)
    monkeypatch.setattr(example, "draw_debug", lambda *_: overlays.append(esper.current_world))
    example.main([])
    assert "none hit hit none hit hit none hit at frame 2" in capsys.readouterr().out
    assert overlays == [panel.title for panel in example.PANELS]
