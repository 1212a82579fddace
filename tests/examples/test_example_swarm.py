import esper
import pygame
import pytest
from pygame import Vector2

from ecs_collide import COMPILED, Position, Velocity


@pytest.fixture
def example(load_example):
    pygame.font.init()
    return load_example("swarm")


def bodies():
    return [components for _, components in sorted(esper.get_components(Position, Velocity))]


def test_bodies_that_meet_head_on_swap_velocities(example):
    swarm = example.Swarm(2)
    (left_at, left), (right_at, right) = bodies()
    left_at.xy, left.xy = (300, 300), Vector2(1, 0)
    right_at.xy, right.xy = (350, 300), Vector2(-0.5, 0)
    for _ in range(20):
        swarm.update(None)
    assert (left.xy, right.xy, swarm.bounces) == ((-0.5, 0), (1, 0), 1)


def test_swarm_keeps_its_energy_and_stays_in_the_window(example):
    def energy():
        return sum(body.xy.length_squared() for _, body in bodies())

    swarm = example.Swarm(150)
    before = energy()
    for _ in range(80):
        swarm.update(None)
    assert swarm.bounces > 20
    assert energy() == pytest.approx(before)
    window = pygame.FRect(0, 0, example.WIDTH, example.HEIGHT).inflate(8, 8)
    assert all(window.collidepoint(position.xy) for position, _ in bodies())


def test_mouse_scatters_only_what_is_near_it(example, monkeypatch):
    swarm = example.Swarm(2)
    (near_at, near), (far_at, far) = bodies()
    near_at.xy, far_at.xy = (330, 300), (600, 300)
    near.xy, far.xy = Vector2(), Vector2()
    monkeypatch.setattr(pygame.mouse, "get_pos", lambda: (300, 300))
    monkeypatch.setattr(pygame.mouse, "get_pressed", lambda: (True, False, False))
    swarm.update(example.read_mouse())
    assert (near.xy, far.xy) == ((2.5, 0), (0, 0))


def test_has_ten_thousand_bodies_by_default(example, capsys):
    example.main(["--frames", "0"])
    assert len(bodies()) == 10_000
    assert capsys.readouterr().out.endswith(f"COMPILED={COMPILED}\n")


def test_plays_itself_the_same_way_each_time(example, tmp_path):
    pictures = []
    for name, flags in [("first", []), ("second", []), ("overlay", ["--debug"])]:
        esper.switch_world(name)
        screenshot = str(tmp_path / f"{name}.bmp")
        example.main(["--bodies", "100", "--frames", "5", "--screenshot", screenshot, *flags])
        # The status line holds timings.
        field = pygame.image.load(screenshot).subsurface(0, 0, example.WIDTH, example.HEIGHT)
        pictures.append(pygame.image.tobytes(field, "RGB"))
    assert pictures[0] == pictures[1] != pictures[2]


def test_refuses_an_empty_swarm(example, capsys):
    with pytest.raises(SystemExit):
        example.main(["--bodies", "0"])
    assert "--bodies must be at least 1" in capsys.readouterr().err


def test_f1_toggles_the_overlay_and_escape_quits(example, monkeypatch):
    keys = [pygame.K_x, pygame.K_F1, pygame.K_x, pygame.K_F1, pygame.K_ESCAPE]
    overlays = []
    monkeypatch.setattr(
        pygame.event, "get", lambda: [pygame.Event(pygame.KEYDOWN, key=keys.pop(0))]
    )
    monkeypatch.setattr(example, "draw_debug", lambda *_, **__: overlays.append(len(keys)))
    example.main(["--bodies", "10"])
    assert overlays == [3, 2]
