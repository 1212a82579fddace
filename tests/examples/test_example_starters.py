"""The starters have no hooks for tests: they are played through pygame's input and clock."""

import runpy
from collections import defaultdict
from types import SimpleNamespace

import pygame
import pytest
from conftest import ROOT

KEYS = {
    "L": pygame.K_LEFT,
    "R": pygame.K_RIGHT,
    "U": pygame.K_UP,
    "D": pygame.K_DOWN,
    "J": pygame.K_SPACE,
}


@pytest.fixture
def play(monkeypatch):
    def play(name, script, milliseconds=20):
        """Each word is the keys held, then for how many frames. Then the window is closed."""
        words = [word.split(":") for word in script.split()]
        frames = iter([letters for letters, count in words for _ in range(int(count))])
        held = defaultdict(bool)

        def events():
            letters = next(frames, None)
            if letters is None:
                return [pygame.Event(pygame.QUIT)]
            held.update({key: letter in letters for letter, key in KEYS.items()})
            return []

        monkeypatch.setattr(pygame.event, "get", events)
        monkeypatch.setattr(pygame.key, "get_pressed", lambda: held)
        monkeypatch.setattr(pygame, "Clock", lambda: SimpleNamespace(tick=lambda _: milliseconds))
        game = runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return game["collisions"].bounds(game["player"])

    return play


def caption():
    return pygame.display.get_caption()[0]


def test_top_down_player_slides_along_a_wall_into_the_corner(play):
    player = play("start_top_down", "LD:70")
    assert player.bottomleft == pytest.approx((48, 288), abs=1e-3)
    assert pygame.display.get_surface().get_at(player.center) == pygame.Color("#52e5a5")
    assert caption() == "Coins left: 5"


def test_top_down_coins_can_all_be_collected(play):
    play("start_top_down", "R:40 D:20 R:10 U:10 R:50 U:5 D:35 L:40 U:10 L:40 D:10 L:20")
    assert caption() == "Coins left: 0"


def test_platformer_player_runs_up_the_slope(play):
    assert play("start_platformer", "R:100").midbottom == pytest.approx((560, 160), abs=1e-3)
    assert caption() == "Coins left: 4"


def test_platformer_player_jumps_up_through_a_ledge_and_lands_on_it(play):
    assert play("start_platformer", "R:10 J:1 :40").bottom == pytest.approx(160)


def test_platformer_coins_can_all_be_collected(play):
    play("start_platformer", "R:10 J:1 :35 R:16 RJ:1 R:30 R:45 J:1 :30 R:30 :30 J:1 L:100")
    assert caption() == "Coins left: 0"


@pytest.mark.parametrize(("name", "start"), [("start_top_down", 96), ("start_platformer", 80)])
def test_a_long_pause_is_a_short_step(play, name, start):
    assert play(name, "R:1", milliseconds=5000).centerx == pytest.approx(start + 12)
