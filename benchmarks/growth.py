"""How time and memory grow with the size of a world."""

from __future__ import annotations

import gc
import random
import tracemalloc

import esper
import numpy
import pygame
from crowds import OurCrowd, bullets, swarm
from timing import Contestant, Ours, delete_worlds, race

from ecs_collide import AABB, PixelMask, Position, TileMap


def ratio(small: Contestant, large: Contestant, frames: int, compare: bool = True) -> float:
    on_small, on_large = race((small, large), frames, compare)
    return on_large.work / on_small.work


def time_per_body(frames: int) -> float:
    return ratio(OurCrowd(swarm(10_000)), OurCrowd(swarm(100_000)), frames, compare=False) / 10


class BoxesOnMap(Ours):
    """One 64x64 pattern all over, and the boxes in the copy of it that is in the middle."""

    def __init__(self, cells: int) -> None:
        super().__init__()
        pattern = numpy.random.default_rng(11).random((64, 64)) < 0.3
        pattern[:3] = pattern[-3:] = pattern[:, :3] = pattern[:, -3:] = False
        copies = cells // 64
        rows = numpy.tile(pattern.astype(numpy.int8), (copies, copies))
        esper.create_entity(Position(), TileMap(rows, 16, layer=2))
        rng, corner = random.Random(12), copies // 2 * 1024
        self.positions = [
            Position(corner + rng.randrange(16, 990), corner + rng.randrange(16, 990))
            for _ in range(2000)
        ]
        for position in self.positions:
            esper.create_entity(position, AABB(12, 12, collides_with=2))
        self.frame = 0

    def prepare(self) -> None:
        self.frame += 1
        for position in self.positions:
            position.x += 1 if self.frame % 16 < 8 else -1

    def work(self) -> None:
        esper.process()

    def answer(self) -> object:
        return self.collisions.stats.hits


def boxes_on_map(frames: int) -> float:
    return ratio(BoxesOnMap(64), BoxesOnMap(4096), frames)


class PointsOnMask(Ours):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.terrain = PixelMask(pygame.Mask((side, side), fill=True))
        self.entity = esper.create_entity(Position(), self.terrain)
        rng = random.Random(14)
        self.places = [(rng.randrange(side - 32), rng.randrange(side - 32)) for _ in range(200)]

    def work(self) -> None:
        self.found = [self.collisions.contains(self.entity, place) for place in self.places]

    def answer(self) -> object:
        return self.found


class CratersInMask(PointsOnMask):
    """Each crater is followed by a query, so that any work put off until then is counted."""

    def __init__(self, side: int) -> None:
        super().__init__(side)
        image = pygame.Surface((32, 32), pygame.SRCALPHA)
        pygame.draw.circle(image, "white", (16, 16), 16)
        self.crater = pygame.mask.from_surface(image)

    def work(self) -> None:
        self.found = []
        for x, y in self.places:
            self.terrain.erase(self.crater, (x, y))
            self.found.append(self.collisions.contains(self.entity, (x + 16, y + 16)))


def point_on_mask(frames: int) -> float:
    return ratio(PointsOnMask(64), PointsOnMask(4096), frames)


def crater_in_mask(frames: int) -> float:
    return ratio(CratersInMask(64), CratersInMask(4096), frames)


def traced_bytes() -> int:
    gc.collect()
    return tracemalloc.get_traced_memory()[0]


def bytes_per_collider(frames: int) -> float:
    """All that is allocated by the first frames of swarm, its pairs included."""
    crowd = OurCrowd(swarm())
    tracemalloc.start()
    before = traced_bytes()
    for _ in range(10):
        crowd.prepare()
        crowd.work()
    crowd.prepare()
    added = traced_bytes() - before
    tracemalloc.stop()
    delete_worlds()
    return added / len(crowd.layout.balls)


def memory_after_many_frames(frames: int) -> float:
    """The peak over a thousand frames, as the number of pairs varies from one to the next."""
    tracemalloc.start()
    layout = bullets(100, 4, (300, 200))
    for enemy in layout.balls[100:]:
        enemy.vx = enemy.vy = 0
    crowd = OurCrowd(layout)
    peaks = []
    for frame in range(1, 100_001):
        crowd.prepare()
        crowd.work()
        if frame == 99_000:
            tracemalloc.reset_peak()
        if frame in (1000, 100_000):
            peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    delete_worlds()
    return peaks[1] / peaks[0]
