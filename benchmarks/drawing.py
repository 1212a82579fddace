"""The bullets scene and the list to draw it from: by `select`, and as esper teaches."""

from __future__ import annotations

from dataclasses import dataclass

import esper
from crowds import Ball, OurCrowd, bullets

from ecs_collide import Circle, Position, Velocity

CAMERA = (12.0, 34.0)


@dataclass
class Sprite:
    image: object


@dataclass
class Speed:
    x: float
    y: float


class SelectDrawing(OurCrowd):
    def __init__(self, *, by_velocity: bool = True) -> None:
        self.sprite = Sprite(object())
        super().__init__(bullets(), by_velocity=by_velocity)
        self.sprites = self.collisions.select(Position, Sprite)

    def spawn(self, new: Ball) -> tuple[int, Position, float, float]:
        position = Position(new.x, new.y)
        circle = Circle(new.radius, layer=new.layer, collides_with=new.collides_with)
        motion = (Velocity if self.by_velocity else Speed)(new.vx, new.vy)
        return esper.create_entity(position, circle, motion, self.sprite), position, 0, 0

    def work(self) -> None:
        esper.process(1)
        points = self.sprites.points((-CAMERA[0], -CAMERA[1]))
        images = [sprite.image for sprite in self.sprites.components(Sprite)]
        self.blits = list(zip(images, points, strict=True))

    def answer(self) -> object:
        return super().answer(), sorted(point for _, point in self.blits)


class QueryDrawing(SelectDrawing):
    def __init__(self) -> None:
        super().__init__(by_velocity=False)

    def prepare(self) -> None:
        for new in self.arrivals:
            esper.delete_entity(self.movers.popleft()[0])
            self.movers.append(self.spawn(new))

    def work(self) -> None:
        esper.clear_dead_entities()
        for _, (position, speed) in esper.get_components(Position, Speed):
            position.x += speed.x
            position.y += speed.y
        esper.process(1)
        left, top = CAMERA
        self.blits = [
            (sprite.image, (position.x - left, position.y - top))
            for _, (position, sprite) in esper.get_components(Position, Sprite)
        ]
