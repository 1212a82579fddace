"""Artillery on destructible pixel terrain: blow up the red walkers before they get you.

Shows `walk` on a `PixelMask`, craters by `erase`, and grenades that bounce by `surface_normal`.
"""

import argparse
import math
import os
import random
from dataclasses import dataclass, field

import esper
import pygame
from pygame import K_DOWN, K_LEFT, K_RIGHT, K_SPACE, K_UP, K_x, Surface, Vector2

from ecs_collide import (
    COMPILED,
    Capsule,
    Circle,
    CollisionProcessor,
    Hit,
    PixelMask,
    Position,
    draw_debug,
)

VIEW, WORLD, SEA_LEVEL, FPS = (960, 540), (3200, 800), 760, 60
DT = 1 / FPS
GRAVITY, JUMP_SPEED, PLAYER_SPEED, ENEMY_SPEED, STEEPEST = 600, 290, 100, 45, 60
THROW_SPEED, FUSE_SECONDS, BOUNCE, GRIP, BLAST_RADIUS = 620, 2.5, 0.5, 0.8, 40
GRACE_FRAMES = 6
GROUND, WALKER, GRENADE = 1, 2, 4  # collision layers
CLEAR = (0, 0, 0, 0)
HELP = (
    "Left, Right: walk    Up, Down: aim    Space: jump    Hold X, let go: throw    "
    "R: restart    F1: shapes    Esc: quit"
)

collisions = CollisionProcessor()
esper.add_processor(collisions)


@dataclass
class Terrain:
    image: Surface


@dataclass
class Walker:
    velocity: Vector2 = field(default_factory=Vector2)
    pace: float = 0  # the sideways speed that it wants
    coyote: int = 0  # frames for which a jump still works after leaving the floor
    jump_wish: int = 0  # frames for which the wish to jump is remembered
    blocked: bool = False
    health: float = 1


@dataclass
class Player:
    aim: float = 40  # degrees above the horizon
    power: float = 0


@dataclass
class Enemy:
    reload: float  # seconds


@dataclass
class Grenade:
    velocity: Vector2
    thrower: int
    fuse: float = FUSE_SECONDS


class Trigger(Circle):
    """A grenade's second shape: it notices walkers, while the first bounces off the ground."""


@dataclass
class Flash:
    radius: float = BLAST_RADIUS


def ground_level(x: float) -> float:
    hills = 90 * math.sin(x / 210) + 40 * math.sin(x / 83 + 1) + 7 * math.sin(x / 23)
    shore = max(0, 200 - min(x, WORLD[0] - x))
    return 470 - hills + shore**2 / 90


def paint_terrain() -> Surface:
    image = Surface(WORLD, pygame.SRCALPHA)
    for x in range(WORLD[0]):
        top = int(ground_level(x))
        for depth, colour in (0, "#8acc5c"), (3, "#4ea04c"), (9, "#8a6244"), (70, "#74503a"):
            image.fill(colour, (x, top + depth, 1, WORLD[1]))
    scatter = random.Random(1)
    for x in range(350, WORLD[0] - 300, 310):
        cave = pygame.Rect(x, ground_level(x + 60) + scatter.randint(110, 150), 130, 50)
        pygame.draw.ellipse(image, "#503828", cave.inflate(8, 8))
        pygame.draw.ellipse(image, CLEAR, cave)
    return image


def new_game() -> None:
    esper.clear_database()
    image = paint_terrain()
    esper.create_entity(Position(), PixelMask(image, static=True, layer=GROUND), Terrain(image))
    add_walker(300, Player())
    for number, x in enumerate(range(900, WORLD[0] - 200, 400)):
        add_walker(x, Enemy(reload=2 + number * 0.7))


def add_walker(x: float, *components: object) -> int:
    body = Capsule((0, -5), (0, 5), 7, layer=WALKER, collides_with=GROUND | GRENADE)
    return esper.create_entity(Position(x, ground_level(x) - 40), body, Walker(), *components)


def aim_of(position: Position, degrees: float) -> Vector2:
    return Vector2(1, 0).rotate(180 + degrees if position.flip_x else -degrees)


def throw(thrower: int, place: Vector2, velocity: Vector2) -> int:
    return esper.create_entity(
        Position(*place),
        Circle(3, layer=GRENADE, collides_with=GROUND),
        Trigger(6, layer=GRENADE, collides_with=WALKER, sensor=True),
        Grenade(velocity, thrower),
    )


def steer_player(held: set[int], pressed: set[int]) -> None:
    for entity, (player, walker, position) in esper.get_components(Player, Walker, Position):
        walker.pace = ((K_RIGHT in held) - (K_LEFT in held)) * PLAYER_SPEED
        player.aim = pygame.math.clamp(player.aim + (K_UP in held) - (K_DOWN in held), -80, 90)
        if K_SPACE in pressed:
            walker.jump_wish = GRACE_FRAMES
        if K_x in held:
            player.power = min(player.power + DT, 1)
        elif player.power:
            throw(entity, position.xy, aim_of(position, player.aim) * player.power * THROW_SPEED)
            player.power = 0


def steer_enemies() -> None:
    """March on the player, hop over what is too steep, and lob a grenade when in range."""
    targets = collisions.select(Player, Position).points()
    for entity, (enemy, walker, position) in esper.get_components(Enemy, Walker, Position):
        way = Vector2(targets[0]) - position.xy if targets else Vector2()
        walker.pace = math.copysign(ENEMY_SPEED, way.x) if abs(way.x) > 150 else 0
        walker.jump_wish = int(walker.blocked)
        enemy.reload -= DT if 0 < way.length() < 450 else 0
        if enemy.reload < 0:
            enemy.reload, flight = 4, 1.3
            throw(entity, position.xy, way / flight - Vector2(0, GRAVITY * flight / 2))


def move_walkers() -> None:
    for entity, (walker, position) in esper.get_components(Walker, Position):
        velocity = walker.velocity
        # Less control in the air, so that a blast can throw a walker.
        most = (1200 if walker.coyote else 300) * DT
        velocity += pygame.math.clamp(walker.pace - velocity.x, -most, most), GRAVITY * DT
        if walker.coyote and walker.jump_wish:
            velocity.y = -JUMP_SPEED
            walker.coyote = walker.jump_wish = 0
        move = collisions.walk(entity, velocity * DT, max_slope=STEEPEST, step=3)
        walker.velocity, walker.blocked = move.clip(velocity), move.on_wall
        walker.coyote = GRACE_FRAMES if move.on_floor else max(walker.coyote - 1, 0)
        walker.jump_wish = max(walker.jump_wish - 1, 0)
        if walker.pace:
            position.flip_x = walker.pace < 0
        if walker.health <= 0 or position.y > SEA_LEVEL:
            esper.create_entity(Position(*position.xy), Flash(20))
            esper.delete_entity(entity)


def move_grenades() -> None:
    for entity, (grenade, position) in esper.get_components(Grenade, Position):
        grenade.velocity.y += GRAVITY * DT
        move = collisions.move_and_slide(entity, grenade.velocity * DT)
        if move.contacts:
            # The contact's own normal is that of one square pixel, not of the hillside.
            contact = move.contacts[0]
            normal = collisions.surface_normal(contact.entity, contact.point, radius=6)
            if normal is not None and grenade.velocity.dot(normal) < 0:
                into = grenade.velocity.project(normal)
                grenade.velocity = (grenade.velocity - into) * GRIP - into * BOUNCE
            else:
                grenade.velocity = move.clip(grenade.velocity)
        grenade.fuse -= DT
        if grenade.fuse <= 0:
            esper.delete_entity(entity)
            explode(position.xy)


@collisions.on_enter(Grenade, Walker)
def direct_hit(hit: Hit) -> None:
    grenade = esper.component_for_entity(hit.a, Grenade)
    if hit.b != grenade.thrower:
        grenade.fuse = 0


def explode(centre: Vector2) -> None:
    radius = BLAST_RADIUS
    crater = Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    pygame.draw.circle(crater, "white", (radius, radius), radius)
    corner = round(centre) - Vector2(radius)
    for _, (terrain, pixels) in esper.get_components(Terrain, PixelMask):
        pixels.erase(crater, corner)
        terrain.image.blit(crater, corner, special_flags=pygame.BLEND_RGBA_SUB)
    for entity in collisions.in_shape(Circle(1.5 * radius), centre, layers=WALKER):
        walker = esper.component_for_entity(entity, Walker)
        away = esper.component_for_entity(entity, Position).xy - centre
        force = max(1 - away.length() / (2 * radius), 0)
        walker.health -= force * (0.4 if esper.has_component(entity, Player) else 1.3)
        walker.velocity += Vector2(math.copysign(200, away.x), -280) * force
    esper.create_entity(Position(*centre), Flash())


def update(held: set[int], pressed: set[int]) -> None:
    steer_player(held, pressed)
    steer_enemies()
    move_walkers()
    move_grenades()
    for entity, flash in esper.get_component(Flash):
        flash.radius -= 3
        if flash.radius <= 0:
            esper.delete_entity(entity)
    esper.process()


def status() -> str:
    if not esper.get_component(Player):
        return "You lose. Press R to try again."
    enemies = len(esper.get_component(Enemy))
    return f"Enemies left: {enemies}" if enemies else "You win! Press R to play again."


def follow_player(camera: Vector2, share: float) -> None:
    for _, (_, position) in esper.get_components(Player, Position):
        ahead = position.xy + Vector2(-150 if position.flip_x else 150, 30)
        view = pygame.FRect((0, 0), VIEW).move_to(center=ahead).clamp((0, 0), WORLD)
        camera.update(camera.lerp(view.topleft, share))


def draw(screen: Surface, font: pygame.Font, camera: Vector2, debug: bool) -> None:
    screen.fill("#5a8fc4")
    for _, terrain in esper.get_component(Terrain):
        screen.blit(terrain.image, -camera)
    for entity, (walker, position) in esper.get_components(Walker, Position):
        x, y = centre = position.xy - camera
        player = esper.try_component(entity, Player)
        colour = "#fcd440" if player else "#d83c48"
        pygame.draw.rect(screen, colour, (x - 7, y - 12, 14, 24), border_radius=7)
        pygame.draw.circle(screen, "black", (x + (-3 if position.flip_x else 3), y - 5), 2)
        pygame.draw.rect(screen, "#202438", (x - 12, y - 20, 24, 3))
        pygame.draw.rect(screen, "#8aff8c", (x - 12, y - 20, 24 * max(walker.health, 0), 3))
        if player:
            launch = aim_of(position, player.aim) * (player.power or 0.4) * THROW_SPEED
            for dot in range(2, 9):
                time = dot * 0.05
                place = centre + launch * time + Vector2(0, GRAVITY * time**2 / 2)
                pygame.draw.circle(screen, "white" if player.power else "#a8c8e8", place, 2)
    for _, (grenade, position) in esper.get_components(Grenade, Position):
        blinks = grenade.fuse < 1 and grenade.fuse % 0.2 < 0.1
        pygame.draw.circle(screen, "red" if blinks else "#202438", position.xy - camera, 4)
    for _, (flash, position) in esper.get_components(Flash, Position):
        pygame.draw.circle(screen, "#ffe8a0", position.xy - camera, flash.radius)
    pygame.draw.rect(screen, "#28508c", (0, SEA_LEVEL - camera.y, *VIEW))

    if debug:
        screen.fill("gray40", special_flags=pygame.BLEND_MULT)
        draw_debug(screen, collisions, camera=camera)
    screen.fill("#202438", (0, 0, VIEW[0], 48))
    screen.blit(font.render(HELP, True, "gray75"), (8, 5))
    screen.blit(font.render(status(), True, "gold"), (8, 27))


def demo_keys(frame: int) -> set[int]:
    """Walk a little, throw, and wait for the bang."""
    beat = frame % 130
    return {K_RIGHT} if beat < 15 else {K_x} if beat < 55 else set()


def main() -> None:
    parser = argparse.ArgumentParser(description="Artillery on destructible pixel terrain.")
    parser.add_argument("--frames", type=int, help="play itself for this long, with no window")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    parser.add_argument("--debug", action="store_true", help="start with the overlay on")
    options = parser.parse_args()
    headless, debug = options.frames is not None, options.debug
    if headless:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Artillery")
    screen = pygame.display.set_mode(VIEW, 0 if headless else pygame.SCALED | pygame.RESIZABLE)
    font, clock = pygame.Font(None, 24), pygame.Clock()

    new_game()
    camera, frame = Vector2(), 0
    follow_player(camera, 1)
    while not headless or frame < options.frames:
        events = pygame.event.get()
        pressed = {event.key for event in events if event.type == pygame.KEYDOWN}
        if pygame.K_ESCAPE in pressed or any(event.type == pygame.QUIT for event in events):
            break
        state = pygame.key.get_pressed()
        held = {key for key in (K_LEFT, K_RIGHT, K_UP, K_DOWN, K_x) if state[key]}
        debug ^= pygame.K_F1 in pressed
        if pygame.K_r in pressed:
            new_game()
        update(demo_keys(frame) if headless else held, pressed)
        follow_player(camera, 0.05)
        draw(screen, font, round(camera), debug)
        pygame.display.flip()
        clock.tick(0 if headless else FPS)
        frame += 1

    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(f"artillery: frames={frame} status={status()!r} compiled={COMPILED}")


if __name__ == "__main__":
    main()
