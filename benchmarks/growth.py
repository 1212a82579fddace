"""How time and memory grow with the size of a world."""

from __future__ import annotations

import gc
import random
import tracemalloc
from collections.abc import Callable

import esper
import numpy
import pygame
from crowds import OurCrowd, bullets, swarm
from timing import Contestant, Ours, delete_worlds, race

from ecs_collide import AABB, Circle, PixelMask, Position, TileMap


def ratio(small: Contestant, large: Contestant, frames: int, compare: bool = True) -> float:
    on_small, on_large = race((small, large), frames, compare)
    return on_large.work / on_small.work


def time_per_body(frames: int) -> float:
    return ratio(OurCrowd(swarm(10_000)), OurCrowd(swarm(100_000)), frames, compare=False) / 10


class OffsetSwarm(OurCrowd):
    def __init__(self) -> None:
        super().__init__(swarm(), by_velocity=True)
        for _, circle in esper.get_component(Circle):
            circle.offset = 1.5, -2.25


class SwarmWithBullet(OurCrowd):
    def __init__(self) -> None:
        super().__init__(swarm(), by_velocity=True)
        self.bullet = Position(0, 700)
        esper.create_entity(self.bullet, Circle(1, swept=True))

    def prepare(self) -> None:
        self.bullet.x = (self.bullet.x + 40) % 2400


class SwarmWithMap(OurCrowd):
    """It lies over a map that is empty, but for one cell far away that is written each frame."""

    def __init__(self) -> None:
        super().__init__(swarm(), by_velocity=True)
        self.map = TileMap([[0] * 256] * 256, 16)
        esper.create_entity(Position(-200, -200), self.map)

    def prepare(self) -> None:
        self.map[255, 255] = 1 - self.map[255, 255]


def against_swarm(variant: Callable[[], Contestant]) -> Callable[[int], float]:
    def measure(frames: int) -> float:
        plain, varied = race((OurCrowd(swarm(), by_velocity=True), variant()), frames, False)
        return varied.whole / plain.whole

    return measure


class SpawnsAndQueries(Ours):
    def __init__(self, count: int) -> None:
        super().__init__()
        for each in swarm(count).balls:
            esper.create_entity(Position(each.x, each.y), Circle(each.radius))

    def work(self) -> None:
        self.found = []
        for x in range(100):
            entity = esper.create_entity(Position(x * 7, 300), Circle(3))
            self.found.append(entity in self.collisions.at_point((x * 7, 300)))
            esper.delete_entity(entity, immediate=True)

    def answer(self) -> object:
        return self.found


def spawn_and_query(frames: int) -> float:
    return ratio(SpawnsAndQueries(1_000), SpawnsAndQueries(100_000), frames)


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
    """All that the first frames of swarm add, its pairs and each shape's geometry included."""
    tracemalloc.start()
    crowd = OurCrowd(swarm())
    before = traced_bytes()
    for _ in range(10):
        crowd.plan()
        crowd.prepare()
        crowd.work()
    crowd.plan()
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
        crowd.plan()
        crowd.prepare()
        crowd.work()
        if frame == 99_000:
            tracemalloc.reset_peak()
        if frame in (1000, 100_000):
            peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    delete_worlds()
    return peaks[1] / peaks[0]
