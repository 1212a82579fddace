from collections import defaultdict

import esper
import pygame
import pytest
from pygame import Vector2

from ecs_collide import COMPILED, PixelMask, Position, Velocity

STILL = Vector2()


@pytest.fixture
def shooter(load_example):
    pygame.font.init()
    return load_example("shooter")


@pytest.fixture
def peaceful_game(shooter):
    game = shooter.Game()
    game.attack = lambda: None
    return game


def launch(shooter, shape, start, velocity):
    return esper.create_entity(Position(*start), Velocity(*velocity), shape)


def run_world(frames):
    """Projectiles fly, while the boss stays where it is."""
    for _ in range(frames):
        esper.process()


def play(game, frames, motion=STILL, firing=False):
    for _ in range(frames):
        game.update(Vector2(motion), firing)


def test_boss_is_damaged_only_where_its_pixels_are(shooter, peaceful_game):
    image = shooter.BOSS_IMAGE
    pixels = pygame.mask.from_surface(image)
    corner = peaceful_game.boss_at.xy - Vector2(image.get_size()) / 2
    outcomes = set()
    # Each probe is in the middle of one of the art's 6 px squares, and fits inside it.
    for x in range(3, image.get_width(), 12):
        for y in range(3, image.get_height(), 12):
            before = peaceful_game.boss.health
            shot = launch(shooter, shooter.SHOT, corner + Vector2(x, y), STILL)
            run_world(1)
            damage = before - peaceful_game.boss.health
            assert damage == pixels.get_at((x, y)), (x, y)
            outcomes.add(damage)
            for entity in [shot, *dict(esper.get_component(shooter.Spark))]:
                if esper.entity_exists(entity):
                    esper.delete_entity(entity)
    assert outcomes == {0, 1}


def test_shot_flies_up_between_claws_and_strikes_the_wing(shooter, peaceful_game):
    points = []
    shooter.collisions.on_enter(shooter.Shot, PixelMask)(lambda hit: points.append(hit.point))
    corner = peaceful_game.boss_at.xy - Vector2(shooter.BOSS_IMAGE.get_size()) / 2
    launch(shooter, shooter.SHOT, corner + Vector2(12.5 * 6, 250), (0, -18))
    run_world(15)
    assert [tuple(point - corner) for point in points] == [pytest.approx((12.5 * 6, 13 * 6))]
    assert peaceful_game.boss.health == shooter.BOSS_HEALTH - 1


def test_walls_stop_the_ship_and_it_slides_along_them(shooter, peaceful_game):
    play(peaceful_game, 40, (2, 4))
    floor = shooter.HEIGHT - shooter.TILE
    assert tuple(peaceful_game.ship_at.xy) == pytest.approx((480, floor - 12))


def test_wall_shelters_the_ship_and_shields_the_boss(shooter, peaceful_game):
    peaceful_game.ship_at.xy = 190, 450
    launch(shooter, shooter.BULLET, (190, 340), (0, 3))
    launch(shooter, shooter.SHOT, (190, 450), (0, -18))
    run_world(45)
    assert not esper.get_component(shooter.Bullet)
    assert not esper.get_component(shooter.Shot)
    assert peaceful_game.player.lives == 3
    assert peaceful_game.arena[5, 12] == shooter.WALL


def test_shot_breaks_a_crate_and_restart_mends_it(shooter, peaceful_game):
    peaceful_game.ship_at.xy = 240, 450
    play(peaceful_game, 8, firing=True)
    assert peaceful_game.arena[7, 12] == peaceful_game.arena.empty
    peaceful_game.restart()
    assert peaceful_game.arena[7, 12] == shooter.CRATE


@pytest.mark.parametrize(("miss_by", "lives"), [(0, 2), (5.5, 2), (6.5, 3), (12, 3)])
def test_only_the_dot_in_the_ship_can_be_hurt(shooter, peaceful_game, miss_by, lives):
    launch(shooter, shooter.BULLET, peaceful_game.ship_at.xy + Vector2(miss_by, -20), (0, 2))
    play(peaceful_game, 20)
    assert peaceful_game.player.lives == lives


def test_ramming_the_boss_costs_one_life_until_the_shield_ends(peaceful_game):
    peaceful_game.ship_at.xy = peaceful_game.boss_at.xy
    play(peaceful_game, 20)
    assert peaceful_game.player.lives == 2


def test_game_is_won_by_shooting_the_boss(shooter):
    game = shooter.Game()
    game.boss.health = 20
    for _ in range(200):
        game.update(*shooter.autopilot(game))
        if game.outcome != "playing":
            break
    assert game.outcome == "won"
    launch(shooter, shooter.BULLET, game.ship_at.xy, STILL)
    lives = game.player.lives
    play(game, 3)
    assert game.player.lives == lives


def test_game_is_lost_by_standing_still_and_restarts(shooter):
    game = shooter.Game()
    game.player.lives = 1
    play(game, 220)
    assert game.outcome == "lost"
    game.restart()
    play(game, 1, (4, 0))
    assert (game.outcome, game.player.lives, game.ship_at.x) == ("playing", 3, 404)
    assert not esper.get_component(shooter.Bullet)


def test_plays_itself_the_same_way_each_time(load_example, tmp_path, capsys):
    for name, flags in [("first", []), ("second", []), ("overlay", ["--debug"])]:
        esper.switch_world(name)
        screenshot = str(tmp_path / f"{name}.bmp")
        load_example("shooter").main(["--frames", "52", "--screenshot", screenshot, *flags])
    first, second, overlay = (
        (tmp_path / f"{name}.bmp").read_bytes() for name in ("first", "second", "overlay")
    )
    assert first == second != overlay
    assert capsys.readouterr().out.endswith(f"COMPILED={COMPILED}\n")


def test_main_loop_obeys_the_keyboard(shooter, monkeypatch, capsys):
    def press(key):
        return [pygame.Event(pygame.KEYDOWN, key=key)]

    script = [[], press(pygame.K_r), [], press(pygame.K_F1), [], press(pygame.K_ESCAPE)]
    held = defaultdict(bool, {pygame.K_LEFT: True, pygame.K_SPACE: True})
    overlays = []
    monkeypatch.setattr(pygame.event, "get", lambda: script.pop(0))
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: held)
    monkeypatch.setattr(shooter, "draw_debug", lambda *arguments: overlays.append(arguments))
    shooter.main([])
    [(_, (ship_at, _))] = esper.get_components(Position, shooter.Player)
    assert ship_at.x == 400 - 4 * 4
    assert len(esper.get_component(shooter.Shot)) == 1
    assert len(overlays) == 2
    assert "playing at frame 4" in capsys.readouterr().out
