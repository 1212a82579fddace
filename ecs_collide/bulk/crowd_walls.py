"""The solids round a crowd member, as a few planes for the solver."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.signed_distance import separation
from ..geometry.tolerances import PAD
from ..motion.obstacles import UNLIMITED, ObstacleSet
from .crowd_neighbours import Member

# Enough for a corner or the end of a corridor. The final slide sees to anything more.
_MOST_WALLS: Final = 3


@final
@mypyc_attr(acyclic=True)
class Wall:
    """The member may go no more than `gap` against the normal."""

    def __init__(self, member: Member, gap: float, normal_x: float, normal_y: float) -> None:
        self.member: Final = member
        self.gap: Final = gap
        self.normal_x: Final = normal_x
        self.normal_y: Final = normal_y
        self.push = 0.0

    def solve(self) -> None:
        member = self.member
        excess = -(member.move_x * self.normal_x + member.move_y * self.normal_y) - self.gap
        change = max(excess, -self.push)
        self.push += change
        member.move_x += self.normal_x * change
        member.move_y += self.normal_y * change


def add_walls(member: Member, near: ObstacleSet, walls: list[Wall]) -> None:
    """The nearest obstacle, then the nearest that is not wholly behind that one, and so on.

    Leaving out what is hidden keeps the corner of the next tile from being a ghost collision.
    """
    x, y, reach = near.origin_x, near.origin_y, member.margin
    near.gather(x - reach, y - reach, x + reach, y + reach, UNLIMITED)
    first: i64 = len(walls)
    for _ in range(_MOST_WALLS):
        nearest, nearest_x, nearest_y = reach, 0.0, 0.0
        for i in range(near.first, near.count):
            obstacle = near.obstacles[i]
            is_hidden = obstacle.is_one_way()
            for j in range(first, len(walls)):
                wall = walls[j]
                front = obstacle.minkowski.support_distance(x, y, wall.normal_x, wall.normal_y)
                is_hidden = is_hidden or front + wall.gap <= PAD
            if not is_hidden:
                gap, normal_x, normal_y = separation(obstacle.minkowski, x, y)
                # What it is already inside is left to the slide, which steps out.
                if -PAD <= gap < nearest:
                    nearest, nearest_x, nearest_y = gap, normal_x, normal_y
        if nearest == reach:
            return
        walls.append(Wall(member, max(nearest, 0.0), nearest_x, nearest_y))
