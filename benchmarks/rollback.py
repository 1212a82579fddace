"""Snapshots: a rollback against pymunk's copy of a space, and what an unedited mask adds."""

from __future__ import annotations

import esper
import pygame
from crowds import Layout, OurCrowd, PymunkCrowd, against_both, swarm
from growth import ratio
from timing import Races

from ecs_collide import PixelMask, Position, Velocity

COUNT = 1000


class OurRollback(OurCrowd):
    """It takes a snapshot, and goes back to the one of a frame ago: every circle has moved since.

    Then, untimed, it plays that frame again and one more, so that it keeps pace with its peer.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout, by_velocity=True)
        self.circles = self.collisions.select(Position, Velocity)
        self.earlier = self.latest = self.collisions.snapshot()
        self.frames_to_play = 1

    def plan(self) -> None:
        for _ in range(self.frames_to_play):
            super().plan()
            esper.process(1)
        self.frames_to_play = 2
        self.played = super().answer(), sorted(self.circles.points())

    def work(self) -> None:
        self.earlier, self.latest = self.latest, self.collisions.snapshot()
        self.collisions.restore(self.earlier)

    def answer(self) -> object:
        return self.played


class PymunkCopy(PymunkCrowd):
    """A copy is pymunk's snapshot. It needs no restore, as a game goes on with the copy."""

    def __init__(self, layout: Layout, spatial_hash: bool) -> None:
        super().__init__(layout, spatial_hash)
        # Methods as callbacks would take this whole object into each copy.
        self.space.on_collision(
            begin=lambda *_: self.entered.append(None), separate=lambda *_: self.exited.append(None)
        )

    def plan(self) -> None:
        self.copy = None
        super().plan()
        self.space.step(1)
        self.played = super().answer(), sorted(tuple(body.position) for body in self.space.bodies)

    def work(self) -> None:
        self.copy = self.space.copy()

    def answer(self) -> object:
        return self.played


def rollback_races() -> Races:
    return against_both(
        lambda spatial_hash: (OurRollback(swarm(COUNT)), PymunkCopy(swarm(COUNT), spatial_hash))
    )


class SnapshotsWithMask(OurCrowd):
    """A few circles beside a mask. No snapshot outlives its frame, to be shared with the next."""

    def __init__(self, side: int) -> None:
        super().__init__(swarm(10), by_velocity=True)
        esper.create_entity(Position(1000, 0), PixelMask(pygame.Mask((side, side), fill=True)))

    def prepare(self) -> None:
        esper.process(1)

    def work(self) -> None:
        self.collisions.snapshot()


def snapshot_with_mask(frames: int) -> float:
    return ratio(SnapshotsWithMask(64), SnapshotsWithMask(4096), frames)
