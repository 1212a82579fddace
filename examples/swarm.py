"""Ten thousand bouncing bodies, with the time that the collision processor takes on screen.

Shows the `entered` list, which suits many hits better than handlers do, and `in_shape`.
"""

import argparse
import itertools
import math
import os
import random
import statistics
import time
from collections import deque
from dataclasses import dataclass

import esper
import pygame
from pygame import Surface, Vector2

from ecs_collide import COMPILED, Circle, CollisionProcessor, Position, draw_debug

WIDTH, HEIGHT = 1200, 660
STATUS_HEIGHT = 52
KEYS = "Hold a mouse button to scatter them     F1 colliders     Esc quit"
COVERED_SHARE = 0.12
BRUSH = Circle(70)


@dataclass(slots=True)
class Body:
    velocity: Vector2
    image: Surface


def ball(hue: float, radius: float) -> Surface:
    side = max(1, round(2 * radius))
    image = Surface((side, side))
    image.set_colorkey("black")
    pygame.draw.ellipse(image, pygame.Color.from_hsva(hue, 65, 100, 100), image.get_rect())
    return image


class Swarm:
    def __init__(self, count: int) -> None:
        self.font = pygame.Font(None, 24)
        self.collisions = CollisionProcessor()
        esper.add_processor(self.collisions)
        self.milliseconds: deque[float] = deque(maxlen=60)
        self.bounces = 0
        # Any number of bodies fills the same share of the window.
        self.radius = min(20, math.sqrt(COVERED_SHARE * WIDTH * HEIGHT / count / math.pi))
        images = [ball(hue, self.radius) for hue in range(0, 300, 10)]
        random.seed(1)
        for _ in range(count):
            x, y = random.uniform(0, WIDTH), random.uniform(0, HEIGHT)
            velocity = Vector2(random.uniform(-1, 1), random.uniform(-1, 1))
            image = images[int(x / WIDTH * len(images))]
            esper.create_entity(Position(x, y), Circle(self.radius), Body(velocity, image))

    def update(self, brush_at: Vector2 | None) -> None:
        if brush_at is not None:
            self.scatter(brush_at)
        self.move()
        started = time.perf_counter()
        esper.process()
        self.milliseconds.append((time.perf_counter() - started) * 1000)
        self.bounce()

    def scatter(self, centre: Vector2) -> None:
        for entity in self.collisions.in_shape(BRUSH, centre):
            away = esper.component_for_entity(entity, Position).xy - centre
            if away:
                esper.component_for_entity(entity, Body).velocity = away.normalize() * 2.5

    def move(self) -> None:
        for _, (position, body) in esper.get_components(Position, Body):
            # In a loop this hot, `x` and `y` save making a Vector2 for `xy`.
            velocity = body.velocity
            x = position.x = position.x + velocity.x
            y = position.y = position.y + velocity.y
            if not 0 < x < WIDTH:
                velocity.x = math.copysign(velocity.x, WIDTH / 2 - x)
            if not 0 < y < HEIGHT:
                velocity.y = math.copysign(velocity.y, HEIGHT / 2 - y)

    def bounce(self) -> None:
        """Equal masses swap the parts of their velocities that lie along the normal."""
        for hit in self.collisions.entered:
            a, b = esper.component_for_entity(hit.a, Body), esper.component_for_entity(hit.b, Body)
            normal = hit.normal
            closing_speed = (b.velocity - a.velocity).dot(normal)
            if closing_speed > 0:
                a.velocity += normal * closing_speed
                b.velocity -= normal * closing_speed
                self.bounces += 1

    def draw(self, screen: Surface) -> None:
        screen.fill("#0d0b21")
        radius = self.radius
        screen.fblits(
            (body.image, (position.x - radius, position.y - radius))
            for _, (position, body) in esper.get_components(Position, Body)
        )

    def draw_status(self, screen: Surface, frames_per_second: float) -> None:
        stats = self.collisions.stats
        status = (
            f"CollisionProcessor {self.typical_milliseconds():.1f} ms"
            f" ({'compiled' if COMPILED else 'uncompiled'})     {stats.colliders:,} bodies"
            f"     {stats.hits:,} hits     {frames_per_second:.0f} fps with moving and drawing"
        )
        screen.fill("#222a52", (0, HEIGHT, WIDTH, STATUS_HEIGHT))
        screen.blit(self.font.render(status, True, "white"), (12, HEIGHT + 7))
        screen.blit(self.font.render(KEYS, True, "#a0aae0"), (12, HEIGHT + 29))

    def typical_milliseconds(self) -> float:
        return statistics.median(self.milliseconds or [0])


def read_mouse() -> Vector2 | None:
    return Vector2(pygame.mouse.get_pos()) if any(pygame.mouse.get_pressed()) else None


def autopilot(frame: int) -> Vector2:
    return Vector2(WIDTH / 2, HEIGHT / 2) + Vector2(200, 0).rotate(frame * 1.5)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bodies", type=int, metavar="N", default=10_000, help="default: 10000")
    parser.add_argument("--frames", type=int, metavar="N", help="play itself, with no window")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    parser.add_argument("--debug", action="store_true", help="start with the colliders shown")
    options = parser.parse_args(arguments)
    if options.bodies < 1:
        parser.error("--bodies must be at least 1")
    headless = options.frames is not None
    if headless:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("ecs_collide: swarm")
    screen = pygame.display.set_mode((WIDTH, HEIGHT + STATUS_HEIGHT))
    clock, swarm = pygame.Clock(), Swarm(options.bodies)

    for frame in range(options.frames) if headless else itertools.count():
        events = pygame.event.get()
        pressed = [event.key for event in events if event.type == pygame.KEYDOWN]
        if pygame.K_ESCAPE in pressed or any(event.type == pygame.QUIT for event in events):
            break
        if pygame.K_F1 in pressed:
            options.debug = not options.debug
        swarm.update(autopilot(frame) if headless else read_mouse())
        swarm.draw(screen)
        if options.debug:
            draw_debug(screen, swarm.collisions, grid=True)
        swarm.draw_status(screen, clock.get_fps())
        pygame.display.flip()
        clock.tick(0 if headless else 60)

    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(
        f"swarm: {options.bodies} bodies, {swarm.bounces} bounces, "
        f"processor {swarm.typical_milliseconds():.2f} ms a frame, COMPILED={COMPILED}"
    )


if __name__ == "__main__":
    main()
