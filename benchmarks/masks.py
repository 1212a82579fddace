"""Moving pixel masks, against the usual pygame loop."""

from __future__ import annotations

import random

import esper
import pygame
from timing import Contestant, Ours

from ecs_collide import HIT_ENTER, HIT_EXIT, Hit, PixelMask, Position

SIDE = 3000


def ring() -> pygame.Mask:
    image = pygame.Surface((32, 32), pygame.SRCALPHA)
    pygame.draw.circle(image, "white", (16, 16), 16, 4)
    return pygame.mask.from_surface(image)


def layout() -> list[tuple[int, int, int, int]]:
    rng = random.Random(8)
    speeds = [-2, -1, 1, 2]
    return [
        (rng.randrange(SIDE), rng.randrange(SIDE), rng.choice(speeds), rng.choice(speeds))
        for _ in range(2000)
    ]


class OurMasks(Ours):
    def __init__(self) -> None:
        super().__init__()
        self.changes: list[tuple[int, int]] = []
        esper.set_handler(HIT_ENTER, self.note)
        esper.set_handler(HIT_EXIT, self.note)
        self.movers = [(Position(x, y), vx, vy) for x, y, vx, vy in layout()]
        for position, _, _ in self.movers:
            esper.create_entity(position, PixelMask(ring()))

    def note(self, hit: Hit) -> None:
        self.changes.append((hit.a, hit.b))

    def prepare(self) -> None:
        self.changes.clear()
        for position, vx, vy in self.movers:
            position.x += vx
            position.y += vy

    def work(self) -> None:
        esper.process()

    def answer(self) -> object:
        return [(hit.a - 1, hit.b - 1) for hit in self.collisions.hits]


class PygameMasks(Contestant):
    def __init__(self) -> None:
        self.rects = [pygame.Rect(x, y, 32, 32) for x, y, _, _ in layout()]
        self.speeds = [(vx, vy) for _, _, vx, vy in layout()]
        self.masks = [ring() for _ in self.rects]

    def prepare(self) -> None:
        for rect, speed in zip(self.rects, self.speeds, strict=True):
            rect.move_ip(speed)

    def work(self) -> None:
        rects, masks = self.rects, self.masks
        self.pairs = [
            (i, j)
            for i, rect in enumerate(rects)
            for j in rect.collidelistall(rects)
            if j > i and masks[i].overlap(masks[j], (rects[j].x - rect.x, rects[j].y - rect.y))
        ]

    def answer(self) -> object:
        return self.pairs
