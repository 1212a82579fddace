"""One scene seen mirrored, turned and shifted, so that a test covers its fault's whole kind."""

from dataclasses import dataclass

import esper
import pytest
from pygame import Vector2

from ecs_collide import AABB, Polygon, Position


@dataclass
class View:
    origin: tuple = (0, 0)
    angle: float = 0
    mirrored: bool = False

    def vector(self, x, y):
        return Vector2(-x if self.mirrored else x, y).rotate(self.angle)

    def point(self, x, y):
        return self.vector(x, y) + self.origin

    def position(self, x, y):
        return Position(*self.point(x, y), angle=self.angle, flip_x=self.mirrored)

    def spawn(self, x, y, *components):
        position = self.position(x, y)
        return esper.create_entity(position, *components), position

    def box(self, left, top, width, height, **options):
        """An AABB where the view leaves it upright, and else the polygon that it turns into."""
        kind = AABB if self.angle % 180 == 0 else Polygon.box
        return self.spawn(left, top, kind(width, height, **options))

    def is_at(self, found, x, y):
        found = found.xy if isinstance(found, Position) else found
        return found.distance_to(self.point(x, y)) < 1e-6

    def points(self, found, x, y):
        return found.distance_to(self.vector(x, y)) < 1e-6

    @property
    def up(self):
        return self.vector(0, -1)


VIEWS = [
    View(),
    View(mirrored=True),
    View((-1000.3, -777.7)),
    View((0.1, 0.7), 180),
    View((-33.25, 5e6 + 0.1), 90, True),
    View((12.5, -3.1), -90),
    View((-250.6, 41.9), 33),
    View((6e7 + 0.3, -9e7 + 0.1), 211.5, True),
]
in_every_view = pytest.mark.parametrize(
    "view", VIEWS, ids=lambda view: f"{view.origin}-{view.angle}-{view.mirrored}"
)
