"""Ten thousand bouncing bodies, with the time that the collision processor takes on screen.

Shows the `entered` list, which suits many hits better than handlers do, area queries, and moving
and drawing with no loop over the bodies. For balls that the library bounces, see pinball.py.
"""

import argparse
import itertools
import math
import os
import random
import statistics
import time
from collections import deque

import esper
import pygame
from pygame import Surface, Vector2

from ecs_collide import (
    COMPILED,
    Circle,
    CollisionProcessor,
    MotionProcessor,
    Position,
    Velocity,
    draw_debug,
)

WIDTH, HEIGHT = 1200, 660
STATUS_HEIGHT = 52
KEYS = "Hold a mouse button to scatter them     F1 colliders     Esc quit"
COVERED_SHARE = 0.12
BRUSH = Circle(70)
# What lies beyond each side of the window, and the way back in.
OUTSIDE = [
    ((-100, 0, 100, HEIGHT), Vector2(1, 0)),
    ((WIDTH, 0, 100, HEIGHT), Vector2(-1, 0)),
    ((0, -100, WIDTH, 100), Vector2(0, 1)),
    ((0, HEIGHT, WIDTH, 100), Vector2(0, -1)),
]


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
        self.motion = MotionProcessor(self.collisions, dt=1)  # velocities are in pixels a frame
        self.milliseconds: deque[float] = deque(maxlen=60)
        self.bounces = 0
        # Any number of bodies fills the same share of the window.
        self.radius = min(20, math.sqrt(COVERED_SHARE * WIDTH * HEIGHT / count / math.pi))
        images = [ball(hue, self.radius) for hue in range(0, 300, 10)]
        random.seed(1)
        for _ in range(count):
            x, y = random.uniform(0, WIDTH), random.uniform(0, HEIGHT)
            velocity = Velocity(random.uniform(-1, 1), random.uniform(-1, 1))
            image = images[int(x / WIDTH * len(images))]
            esper.create_entity(Position(x, y), Circle(self.radius), velocity, image)

    def update(self, brush_at: Vector2 | None) -> None:
        if brush_at is not None:
            self.scatter(brush_at)
        # They are called by hand, and not by `esper.process`, so that one of them can be timed.
        self.motion.process()
        started = time.perf_counter()
        self.collisions.process()
        self.milliseconds.append((time.perf_counter() - started) * 1000)
        self.bounce()
        self.keep_in_window()

    def scatter(self, centre: Vector2) -> None:
        for entity in self.collisions.in_shape(BRUSH, centre):
            away = esper.component_for_entity(entity, Position).xy - centre
            if away:
                esper.component_for_entity(entity, Velocity).xy = away.normalize() * 2.5

    def keep_in_window(self) -> None:
        for area, inwards in OUTSIDE:
            for entity in self.collisions.in_rect(area):
                velocity = esper.component_for_entity(entity, Velocity)
                if velocity.xy.dot(inwards) < 0:
                    velocity.xy = velocity.xy.reflect(inwards)

    def bounce(self) -> None:
        """Equal masses swap the parts of their velocities that lie along the normal."""
        for hit in self.collisions.entered:
            a = esper.component_for_entity(hit.a, Velocity)
            b = esper.component_for_entity(hit.b, Velocity)
            normal = hit.normal
            closing_speed = (b.xy - a.xy).dot(normal)
            if closing_speed > 0:
                a.xy += normal * closing_speed
                b.xy -= normal * closing_speed
                self.bounces += 1

    def draw(self, screen: Surface) -> None:
        screen.fill("#0d0b21")
        bodies = self.collisions.select(Position, Surface)
        corners = bodies.points((-self.radius, -self.radius))
        screen.fblits(zip(bodies.components(Surface), corners, strict=True))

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
