"""A bullet-hell game: a pixel-perfect boss, a tiny hitbox and tile walls.

Shows layers, handlers, several shapes on one entity, `Velocity` and `swept` shots.
"""

import argparse
import itertools
import math
import os
import random
from dataclasses import dataclass
from enum import IntFlag, auto

import esper
import pygame
from pygame import Surface, Vector2

from ecs_collide import (
    COMPILED,
    Circle,
    CollisionProcessor,
    Hit,
    MotionProcessor,
    PixelMask,
    Position,
    TileMap,
    Velocity,
    draw_debug,
)

SIZE = WIDTH, HEIGHT = 800, 608
TILE = 32
BOSS_HEALTH = 450
KEYS = "Arrows/WASD move     Space fire     Shift slow     R restart     F1 colliders     Esc quit"
ARENA = """\
#########################
#.......................#
#.......................#
#.......................#
#.......................#
#.......................#
#.......................#
##.....................##
###...................###
#.......................#
#.......................#
#.......................#
#....##+.........+##....#
#.......................#
#.......................#
#.......................#
#.......................#
##.....................##
#########################"""
WALL, CRATE = "#", "+"

# The left halves of the sprites.
SHIP_ART = "......w .....ww .....wc ....wwc .b..wwc .b.bwww .bbbwww bbbbwww bb.bbww b...b.b ......y"
BOSS_ART = """
..........l.........l.
..........pl.......lp.
...........pl...llllpp
l...........plllpppppp
pl.......llllppppppppp
ppl...lllppppppddddppp
pppllllpppppppdyyyydpp
dpppppppp...pppdywyydp
.dpppppp.....pppdyyydp
.dppdppp.....ppppddddp
.dpd.dppp...pppppppppp
.dpd..dpppppppdppppddd
.dpd...dppdddd.dppdccc
.dpd...dpd.....dpdccww
.dpd...dpd.....dpdccww
..dpd..dpd.....dppdccc
..dpd..ccc......dppddd
...dpd..c.......dpd...
....dpd.........dpd...
.....dcc.........dcc..
.......c...........c..
"""
PALETTE = {"w": "#f4f8ff", "c": "#52e5ff", "b": "#3f7df0", "y": "#ffd447"}
PALETTE |= {"l": "#d9a6ff", "p": "#9452e0", "d": "#4f2a8c", ".": "#00000000"}


class Layer(IntFlag):
    WALLS = auto()
    PLAYER = auto()
    BOSS = auto()
    SHOTS = auto()
    BULLETS = auto()


@dataclass
class Player:
    lives: int = 3
    shielded_frames: int = 0


@dataclass
class Boss:
    health: int = BOSS_HEALTH


@dataclass
class Spark:
    frames_left: int


class Hull(Circle):
    """The whole ship, which only walls stop."""


class Hurtbox(Circle):
    """The dot in the cockpit, which is all that can be hurt."""


class Shot(Circle):
    """Fired by the player."""


class Bullet(Circle):
    """Fired by the boss."""


def pixel_art(left_half: str, zoom: int) -> Surface:
    rows = [row + row[::-1] for row in left_half.split()]
    image = Surface((len(rows[0]), len(rows)), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            image.set_at((x, y), PALETTE[letter])
    return pygame.transform.scale_by(image, zoom)


def glowing_ball(colour: str, radius: int) -> Surface:
    reach = radius * 2
    image = Surface((reach * 2 + 1, reach * 2 + 1), pygame.SRCALPHA)
    glow = pygame.Color(colour)
    for ring in range(reach, radius, -1):
        glow.a = 90 * (reach + 1 - ring) // radius
        pygame.draw.circle(image, glow, (reach, reach), ring)
    pygame.draw.aacircle(image, colour, (reach, reach), radius)
    pygame.draw.aacircle(image, "white", (reach, reach), radius // 2)
    return image


SHIP_IMAGE, BOSS_IMAGE = pixel_art(SHIP_ART, 2), pixel_art(BOSS_ART, 6)
PINK, AMBER, GREEN = (glowing_ball(colour, 5) for colour in ("#ff4f9a", "#ffa630", "#5cf29a"))
SHOT_IMAGE = pygame.transform.smoothscale(glowing_ball("#52e5ff", 5), (11, 34))
SPARK_IMAGE = glowing_ball("#ffe9a0", 2)

# Any number of entities may share one shape. Layers keep bullets from being tested on each other.
BULLET = Bullet(4, layer=Layer.BULLETS, collides_with=Layer.WALLS | Layer.PLAYER)
SHOT = Shot(2, layer=Layer.SHOTS, collides_with=Layer.WALLS | Layer.BOSS, swept=True)

collisions = CollisionProcessor()


def throw_sparks(point: Vector2, count: int, speed: float = 3) -> None:
    for _ in range(count):
        velocity = Vector2(random.uniform(0.3, 1) * speed, 0).rotate(random.uniform(0, 360))
        esper.create_entity(Position(*point), Velocity(*velocity), Spark(count + 8), SPARK_IMAGE)


@collisions.on_enter(Shot, Boss)
def damage_boss(hit: Hit) -> None:
    boss = esper.component_for_entity(hit.b, Boss)
    boss.health -= 1
    esper.delete_entity(hit.a)
    throw_sparks(hit.point, 3)
    if boss.health == 0:
        throw_sparks(esper.component_for_entity(hit.b, Position).xy, 120, speed=8)
        esper.delete_entity(hit.b)


@collisions.on_enter(Shot, TileMap)
def break_crate(hit: Hit) -> None:
    esper.delete_entity(hit.a)
    arena = esper.component_for_entity(hit.b, TileMap)
    if arena[hit.cells[0]] == CRATE:
        throw_sparks(hit.point, 12)
        arena[hit.cells[0]] = arena.empty


@collisions.on_enter(Bullet, TileMap)
def stop_bullet(hit: Hit) -> None:
    esper.delete_entity(hit.a)


# Every frame, so that whatever still overlaps when the shield ends hurts then.
@collisions.on_hit(Hurtbox)
def hurt_player(hit: Hit) -> None:
    player = esper.component_for_entity(hit.a, Player)
    if player.shielded_frames == 0:
        player.lives -= 1
        player.shielded_frames = 120
        throw_sparks(hit.point, 30, speed=5)
        for bullet in collisions.in_shape(Circle(120), hit.point, layers=Layer.BULLETS):
            esper.delete_entity(bullet)
        if player.lives == 0:
            esper.delete_entity(hit.a)


class Fading(esper.Processor):
    def process(self) -> None:
        for entity, (spark,) in collisions.select(Spark):
            spark.frames_left -= 1
            if spark.frames_left == 0:
                esper.delete_entity(entity)


class Game:
    def __init__(self) -> None:
        self.font, self.big_font = pygame.Font(None, 22), pygame.Font(None, 72)
        esper.add_processor(Fading(), priority=2)
        # With a step of 1, velocities are in pixels a frame.
        esper.add_processor(MotionProcessor(collisions, dt=1), priority=1)
        esper.add_processor(collisions)
        self.restart()

    def restart(self) -> None:
        esper.clear_database()
        random.seed(1)
        self.frame = 0
        self.outcome = "playing"
        self.stars = [(random.randrange(WIDTH), random.randrange(HEIGHT)) for _ in range(120)]
        self.arena = TileMap(ARENA, TILE, layer=Layer.WALLS)
        self.walls = esper.create_entity(Position(), self.arena)
        self.boss, self.boss_at = Boss(), Position(WIDTH / 2, 125)
        body = PixelMask(BOSS_IMAGE, anchor="center", layer=Layer.BOSS)
        esper.create_entity(self.boss, self.boss_at, body, BOSS_IMAGE)
        self.player, self.ship_at = Player(), Position(WIDTH / 2, 520)
        hull = Hull(12, layer=Layer.PLAYER, collides_with=Layer.WALLS)
        dot = Hurtbox(2, layer=Layer.PLAYER, collides_with=Layer.BULLETS | Layer.BOSS, sensor=True)
        self.ship = esper.create_entity(self.player, self.ship_at, hull, dot)

    def update(self, motion: Vector2, firing: bool) -> None:
        self.frame += 1
        if self.outcome == "playing":
            self.player.shielded_frames = max(0, self.player.shielded_frames - 1)
            collisions.move_and_slide(self.ship, motion)
            if firing and self.frame % 4 == 0:
                esper.create_entity(Position(*self.ship_at.xy), Velocity(0, -18), SHOT, SHOT_IMAGE)
            self.boss_at.x = WIDTH / 2 + 190 * math.sin(self.frame / 110)
            self.boss_at.y = 125 + 16 * math.sin(self.frame / 37)
            self.attack()
        esper.process()
        if self.outcome == "playing" and (self.boss.health == 0 or self.player.lives == 0):
            self.outcome = "won" if self.boss.health == 0 else "lost"
            self.player.shielded_frames = 1  # It counts down no more, so a winner stays safe.

    def attack(self) -> None:
        """Another pattern joins in for each third of its health that the boss loses."""
        mouth = self.boss_at.xy + Vector2(0, 20)

        def fire(image: Surface, speed: float, angles: list[float]) -> None:
            for angle in angles:
                velocity = Velocity(*Vector2(speed, 0).rotate(angle))
                esper.create_entity(Position(*mouth), velocity, BULLET, image)

        if self.frame % 50 == 0:
            fire(PINK, 2, [self.frame + spoke * 10 for spoke in range(36)])
        if self.frame % 110 in (80, 86, 92):
            aim = (self.ship_at.xy - mouth).as_polar()[1]
            fire(AMBER, 3.4, [aim - 14, aim, aim + 14])
        if self.frame % 7 == 0 and self.boss.health <= BOSS_HEALTH * 2 / 3:
            fire(GREEN, 2.5, [self.frame * 1.1 + arm * 90 for arm in range(4)])
        if self.frame % 9 == 0 and self.boss.health <= BOSS_HEALTH / 3:
            fire(AMBER, 1.7, [self.frame * -0.9 + arm * 120 for arm in range(3)])

    def draw(self, screen: Surface) -> None:
        screen.fill("#0d0b21")
        for index, (x, y) in enumerate(self.stars):
            nearness = 1 + index % 3
            star = x, (y + self.frame * nearness / 2) % HEIGHT, 1 + nearness // 3, nearness * 2
            screen.fill((35 * nearness, 35 * nearness, 55 * nearness), star)
        if self.player.lives and (self.outcome == "won" or self.player.shielded_frames % 10 < 6):
            screen.blit(SHIP_IMAGE, SHIP_IMAGE.get_rect(center=self.ship_at.xy))
            pygame.draw.circle(screen, "#ff2040", self.ship_at.xy, 3)
        # Oldest first, so that the boss is under its bullets.
        for _, (position, image) in collisions.select(Position, Surface):
            screen.blit(image, image.get_rect(center=position.xy))
        for column, row in collisions.cells_in(self.walls, screen.get_rect()):
            is_wall = self.arena[column, row] == WALL
            face, edge = ("#222a52", "#36427c") if is_wall else ("#7a4d2b", "#c08a4a")
            tile = screen.fill(face, (column * TILE, row * TILE, TILE, TILE))
            pygame.draw.rect(screen, edge, tile.inflate(-2, -2), 2, border_radius=4)
        self.draw_status(screen)

    def draw_status(self, screen: Surface) -> None:
        screen.fill("#0d0b21", (197, 7, 406, 18))
        screen.fill("#ff4f9a", (200, 10, 400 * self.boss.health / BOSS_HEALTH, 12))
        for life in range(self.player.lives):
            screen.blit(SHIP_IMAGE, (34 + life * TILE, 5))
        keys = self.font.render(f"  {KEYS}  ", True, "#c8d0ff", "#0d0b21")
        screen.blit(keys, keys.get_rect(center=(WIDTH / 2, HEIGHT - TILE / 2)))
        if self.outcome != "playing":
            banner = self.big_font.render(f"You {self.outcome}!  R plays again", True, "white")
            screen.blit(banner, banner.get_rect(center=(WIDTH / 2, HEIGHT / 2)))


def read_keyboard() -> tuple[Vector2, bool]:
    held = pygame.key.get_pressed()
    motion = Vector2(
        (held[pygame.K_RIGHT] or held[pygame.K_d]) - (held[pygame.K_LEFT] or held[pygame.K_a]),
        (held[pygame.K_DOWN] or held[pygame.K_s]) - (held[pygame.K_UP] or held[pygame.K_w]),
    )
    if motion:
        motion.scale_to_length(1.8 if held[pygame.K_LSHIFT] or held[pygame.K_RSHIFT] else 4)
    return motion, held[pygame.K_SPACE]


def autopilot(game: Game) -> tuple[Vector2, bool]:
    """Stay under the boss, by whichever way the next few frames are safest."""
    ship, goal = game.ship_at.xy, Vector2(game.boss_at.x, 500)
    threats = [
        (collisions.world_position(bullet).xy, esper.component_for_entity(bullet, Velocity).xy)
        for bullet in collisions.in_shape(Circle(60), ship, layers=Layer.BULLETS)
    ]

    def cost(motion: Vector2) -> float:
        gaps = [
            (ship + motion * frames).distance_to(start + velocity * frames)
            for start, velocity in threats
            for frames in (1, 3, 6, 9)
        ]
        return goal.distance_to(ship + motion) + sum(max(0, 16 - gap) ** 2 for gap in gaps)

    motions = [Vector2(), *(Vector2(3, 0).rotate(angle) for angle in range(0, 360, 45))]
    return min(motions, key=cost), True


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, metavar="N", help="play itself, with no window")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    parser.add_argument("--debug", action="store_true", help="start with the colliders shown")
    options = parser.parse_args(arguments)
    headless = options.frames is not None
    if headless:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("ecs_collide: shooter")
    screen, clock, game = pygame.display.set_mode(SIZE), pygame.Clock(), Game()

    for _ in range(options.frames) if headless else itertools.count():
        events = pygame.event.get()
        pressed = [event.key for event in events if event.type == pygame.KEYDOWN]
        if pygame.K_ESCAPE in pressed or any(event.type == pygame.QUIT for event in events):
            break
        if pygame.K_F1 in pressed:
            options.debug = not options.debug
        if pygame.K_r in pressed:
            game.restart()
        game.update(*(autopilot(game) if headless else read_keyboard()))
        game.draw(screen)
        if options.debug:
            draw_debug(screen, collisions)
        pygame.display.flip()
        clock.tick(0 if headless else 60)

    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(
        f"shooter: {game.outcome} at frame {game.frame}, lives {game.player.lives}, "
        f"boss health {game.boss.health}, COMPILED={COMPILED}"
    )


if __name__ == "__main__":
    main()
