"""Boxes that walk on a tile map, against the x-then-y loop that platformer tutorials teach."""

from __future__ import annotations

import math
import random

import esper
from timing import Contestant, Ours

from ecs_collide import AABB, Position, TileMap, Velocity, Walk

TILE, WIDTH, HEIGHT = 16, 12, 14
COLUMNS, ROWS = 200, 100
WALLS, WALKERS = 1, 2
# Sums of these are exact, so the two ways can be compared to the last digit.
GRAVITY, SPEEDS = 0.25, (-1.5, -1.0, 1.0, 1.5)


def level() -> list[list[int]]:
    """Storeys with a wall now and then. Walkers drop in, land, and turn at the walls."""
    rng = random.Random(9)
    rows = [[int(row % 5 == 4)] * COLUMNS for row in range(ROWS)]
    for storey in range(0, ROWS, 5):
        for column in (0, *rng.sample(range(2, COLUMNS - 2), 14), COLUMNS - 1):
            for row in range(storey, storey + 4):
                rows[row][column] = 1
    return rows


def starts(rows: list[list[int]]) -> list[tuple[float, float, float]]:
    rng = random.Random(10)
    free = [(c, r) for r in range(ROWS) for c in range(COLUMNS) if not rows[r][c]]
    return [(c * TILE + 2.0, r * TILE + 1.0, rng.choice(SPEEDS)) for c, r in rng.sample(free, 1000)]


class OurWalkers(Ours):
    def __init__(self) -> None:
        super().__init__(with_motion=True)
        rows = level()
        esper.create_entity(Position(), TileMap(rows, TILE, layer=WALLS))
        box, walk = AABB(WIDTH, HEIGHT, layer=WALKERS, collides_with=WALLS), Walk()
        for x, y, speed in starts(rows):
            velocity = Velocity(speed, 0, acceleration=(0, GRAVITY), response=walk)
            esper.create_entity(Position(x, y), box, velocity)
        self.walkers = self.collisions.select(Position, Velocity)
        self.speeds = self.walkers.velocities()[:, 0]

    def work(self) -> None:
        """Unlike the peer, this also keeps a pair for every walker and the map."""
        esper.process(1)
        velocities = self.walkers.velocities()
        self.speeds[velocities[:, 0] == 0] *= -1
        velocities[:, 0] = self.speeds
        self.walkers.set_velocities(velocities)

    def answer(self) -> object:
        return [(round(x, 6), round(y, 6)) for x, y in self.walkers.points()]


class CallingWalkers(Ours):
    """The same by a Python loop that calls `walk`."""

    def __init__(self) -> None:
        super().__init__()
        rows = level()
        esper.create_entity(Position(), TileMap(rows, TILE, layer=WALLS))
        box = AABB(WIDTH, HEIGHT, layer=WALKERS, collides_with=WALLS)
        self.walkers = [
            [esper.create_entity(Position(x, y), box), speed, 0.0] for x, y, speed in starts(rows)
        ]

    def work(self) -> None:
        walk = self.collisions.walk
        for walker in self.walkers:
            entity, vx, vy = walker
            vy += GRAVITY
            move = walk(entity, (vx, vy))
            walker[1] = -vx if move.on_wall else vx
            walker[2] = 0.0 if move.on_floor else vy
        esper.process()

    def answer(self) -> object:
        points = self.collisions.select(Position, AABB).points()
        return [(round(x, 6), round(y, 6)) for x, y in points]


class InlinedWalkers(Contestant):
    """The loop tuned by hand: no calls, and only the leading edge is looked at."""

    def __init__(self) -> None:
        self.rows = level()
        self.walkers = [[x, y, speed, 0.0] for x, y, speed in starts(self.rows)]

    def answer(self) -> object:
        return [(round(x, 6), round(y, 6)) for x, y, _, _ in self.walkers]

    def work(self) -> None:
        rows, ceil = self.rows, math.ceil
        for walker in self.walkers:
            x, y, vx, vy = walker
            vy += GRAVITY
            x += vx
            column = ceil((x + WIDTH) / TILE) - 1 if vx > 0 else int(x // TILE)
            for row in range(int(y // TILE), ceil((y + HEIGHT) / TILE)):
                if rows[row][column]:
                    x = column * TILE - WIDTH if vx > 0 else (column + 1) * TILE
                    vx = -vx
                    break
            y += vy
            row = ceil((y + HEIGHT) / TILE) - 1 if vy > 0 else int(y // TILE)
            for column in range(int(x // TILE), ceil((x + WIDTH) / TILE)):
                if rows[row][column]:
                    y = row * TILE - HEIGHT if vy > 0 else (row + 1) * TILE
                    vy = 0.0
                    break
            walker[:] = x, y, vx, vy
