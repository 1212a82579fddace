import itertools
import math
import sys

import esper
import pygame
import pytest
from pygame import K_SPACE, K_x, Vector2

from ecs_collide import COMPILED, EPSILON, PixelMask, Position


@pytest.fixture
def game(load_example):
    example = load_example("artillery")
    example.new_game()
    return example


@pytest.fixture
def empty_game(game):
    for entity, _ in esper.get_component(game.Walker):
        esper.delete_entity(entity, immediate=True)
    return game


def play(game, frames, *keys):
    for _ in range(frames):
        game.update(set(keys), set())


def terrain_pixels():
    ((_, pixels),) = esper.get_component(PixelMask)
    return pixels.to_mask()


def gap_to_terrain(pixels, position):
    """From a walker's capsule to the nearest pixel, worked out without the library."""
    x, y = position.x, position.y
    columns, rows = range(int(x) - 9, int(x) + 10), range(int(y) - 14, int(y) + 15)
    distances = [
        math.hypot(max(left - x, x - left - 1, 0), max(top - y - 5, y - 5 - top - 1, 0))
        for left, top in itertools.product(columns, rows)
        if pixels.get_at((left, top))
    ]
    return min(distances, default=math.inf) - 7


def add_walker(game, x):
    entity = game.add_walker(x)
    walker = esper.component_for_entity(entity, game.Walker)
    return walker, esper.component_for_entity(entity, Position)


def test_walkers_cross_the_terrain_on_its_surface(empty_game):
    game, pixels = empty_game, terrain_pixels()
    # Half the island each, in opposite directions.
    (first, from_left), (second, from_right) = add_walker(game, 200), add_walker(game, 3000)
    play(game, 40)
    first.pace, second.pace = game.PLAYER_SPEED, -game.PLAYER_SPEED
    for _ in range(850):
        play(game, 1)
        assert abs(gap_to_terrain(pixels, from_left)) <= EPSILON
        assert abs(gap_to_terrain(pixels, from_right)) <= EPSILON
    assert from_left.x > 1600 > from_right.x


def test_an_enemy_gets_through_a_crater_without_overlapping_it(empty_game):
    game, middle = empty_game, 1110
    game.add_walker(300, game.Player())
    enemy = game.add_walker(middle + 70, game.Enemy(reload=math.inf))
    position = esper.component_for_entity(enemy, Position)
    game.explode(Vector2(middle, game.ground_level(middle)))
    pixels, deepest = terrain_pixels(), 0
    for _ in range(260):
        play(game, 1)
        assert gap_to_terrain(pixels, position) >= -EPSILON
        deepest = max(deepest, position.y - game.ground_level(position.x))
    assert deepest > 15
    assert position.x < middle - game.BLAST_RADIUS


@pytest.mark.parametrize("x", range(250, 3000, 250))
def test_a_grenade_bounces_by_the_true_slope(empty_game, x):
    game = empty_game
    entity = game.throw(0, Vector2(x, game.ground_level(x) - 30), Vector2(0, 300))
    grenade = esper.component_for_entity(entity, game.Grenade)
    for _ in range(10):
        arriving = grenade.velocity + Vector2(0, game.GRAVITY * game.DT)
        play(game, 1)
        if grenade.velocity != arriving:
            break
    # The hillside is known from the formula that it was painted by.
    normal = Vector2(game.ground_level(x + 1) - game.ground_level(x - 1), -2)
    into = arriving.project(normal)
    expected = (arriving - into) * game.GRIP - into * game.BOUNCE
    assert grenade.velocity.distance_to(expected) < 0.12 * arriving.length()


def test_a_grenade_erases_a_crater_from_the_collider_and_the_picture(empty_game):
    game = empty_game
    entity = game.throw(0, Vector2(1000, game.ground_level(1000) - 30), Vector2())
    position = esper.component_for_entity(entity, Position)
    before = terrain_pixels()
    play(game, round(game.FUSE_SECONDS * game.FPS) + 1)
    after = terrain_pixels()

    assert not esper.entity_exists(entity)
    half_disc = math.pi * game.BLAST_RADIUS**2 / 2
    assert before.count() - after.count() == pytest.approx(half_disc, rel=0.3)
    nearest = game.collisions.nearest(position.xy)
    assert nearest.distance == pytest.approx(game.BLAST_RADIUS, abs=2)
    ((_, terrain),) = esper.get_component(game.Terrain)
    picture = pygame.mask.from_surface(terrain.image)
    assert picture.count() == after.count() == picture.overlap_area(after, (0, 0))


def test_a_walker_falls_when_its_ground_is_blown_away(empty_game):
    game = empty_game
    walker, position = add_walker(game, 1000)
    play(game, 40)
    game.explode(position.xy + Vector2(0, 25))
    walker.health, walker.velocity, height = 1, Vector2(), position.y
    play(game, 40)
    assert position.y > height + 40
    assert abs(gap_to_terrain(terrain_pixels(), position)) <= EPSILON


def test_a_direct_hit_on_the_last_enemy_wins(empty_game):
    game = empty_game
    game.add_walker(300, game.Player(aim=0))
    play(game, 30)
    game.add_walker(370, game.Enemy(reload=math.inf))
    play(game, 60, K_x)
    assert game.status() == "Enemies left: 1"
    play(game, 20)
    assert game.status().startswith("You win")


def test_space_jumps_and_the_sea_drowns(empty_game):
    game = empty_game
    player = game.add_walker(300, game.Player())
    position = esper.component_for_entity(player, Position)
    play(game, 30)
    height = position.y
    game.update(set(), {K_SPACE})
    play(game, 25)
    assert position.y < height - 60
    game.collisions.teleport(player, -20, game.SEA_LEVEL - 10)
    play(game, 20)
    assert game.status().startswith("You lose")


def test_it_plays_itself_headless(game, monkeypatch, capsys, tmp_path):
    picture = tmp_path / "frame.png"
    arguments = ["--frames", "10", "--debug", "--screenshot", str(picture)]
    monkeypatch.setattr(sys, "argv", ["artillery.py", *arguments])
    game.main()
    assert f"frames=10 status='Enemies left: 6' compiled={COMPILED}" in capsys.readouterr().out
    assert pygame.image.load(picture).get_size() == game.VIEW
