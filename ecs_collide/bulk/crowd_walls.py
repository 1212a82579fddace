"""The solids round a crowd member, as a few planes for the solver."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..geometry.ray import Ray
from ..geometry.signed_distance import separation
from ..geometry.tolerances import INFINITY, PAD, SLOP
from ..motion.move_result import Move
from ..motion.obstacle_cast import strike_on
from ..motion.obstacles import UNLIMITED, Obstacle, ObstacleSet
from ..world import CollisionWorld
from .crowd_neighbours import Member
from .crowd_pushes import nearby_contact

# Enough for a corner or the end of a corridor. The final slide sees to anything more.
_MOST_WALLS: Final = 3


@final
@mypyc_attr(acyclic=True)
class Wall:
    """The member may go no more than `gap` against the normal. If negative, it must back off."""

    def __init__(self, member: Member, gap: float, normal_x: float, normal_y: float) -> None:
        self.member: Final = member
        self.gap: Final = gap
        self.normal_x: Final = normal_x
        self.normal_y: Final = normal_y
        self.push = 0.0
        # The member's collider and the solid's.
        self.own_key: i64 = 0
        self.other_key: i64 = 0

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
        chosen: i64 = 0
        for i in range(near.first, near.count):
            obstacle = near.obstacles[i]
            is_hidden = False
            for j in range(first, len(walls)):
                wall = walls[j]
                front = obstacle.minkowski.support_distance(x, y, wall.normal_x, wall.normal_y)
                is_hidden = is_hidden or front + wall.gap <= PAD
            if not is_hidden:
                gap, normal_x, normal_y = separation(obstacle.minkowski, x, y)
                if gap < nearest and _holds(near, obstacle, gap, normal_x, normal_y):
                    nearest, nearest_x, nearest_y, chosen = gap, normal_x, normal_y, i
        if nearest == reach:
            return
        obstacle = near.obstacles[chosen]
        wall = Wall(member, 0.0 if abs(nearest) <= PAD else nearest, nearest_x, nearest_y)
        wall.own_key = near.own_colliders[obstacle.own].key
        wall.other_key = near.others[obstacle.other].key
        walls.append(wall)


def _holds(
    near: ObstacleSet, obstacle: Obstacle, gap: float, normal_x: float, normal_y: float
) -> bool:
    """Whether an obstacle at this gap is a wall to the member."""
    if obstacle.is_one_way():
        reach = gap + 2.0 * PAD + SLOP
        ray = Ray(near.origin_x, near.origin_y, -normal_x * reach, -normal_y * reach, SLOP)
        return gap >= -PAD and strike_on(near, obstacle, ray)[0] < INFINITY
    # A solid that has moved into a member drives those behind it too. Out of scenery it just steps.
    return gap >= -PAD or not near.others[obstacle.other].shape._static


def report_if_missed(world: CollisionWorld, wall: Wall, move: Move) -> None:
    """A plane turns a member along a tangent, so the slide never meets a corner or a curve."""
    for met in move._contacts:
        if met.other.key == wall.other_key:
            return
    contact = nearby_contact(world, wall.own_key, wall.other_key, -INFINITY)
    if contact is not None:
        move._contacts.append(contact)
        world.add_mover_contact(contact)
