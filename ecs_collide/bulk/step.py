"""One step of the MotionProcessor."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from .. import checks
from ..components.position import Position, is_near_enough, place, turn_by
from ..components.responses import Crowd, Slide, Walk
from ..geometry.tolerances import LARGEST
from ..motion.move_result import clip
from ..motion.solve import slide_entity, walk_entity
from ..motion.state import motion_state
from ..motion.velocity import Velocity, note_free_step, note_move
from ..world import CollisionWorld
from ..worlds import Worlds
from .crowd import CrowdSolver
from .crowd_pushes import NO_PUSHES
from .velocity_table import Moving, VelocityTable


@final
class Stepper(VelocityTable):
    """Moves one world's entities by their Velocity."""

    def __init__(self, world: CollisionWorld) -> None:
        super().__init__(world)
        self.crowd: CrowdSolver | None = None
        # A new object for each step, with which to mark what that has dealt with.
        self.token = object()

    def step(self, dt: float) -> None:
        self.free.merge_late()
        self.responding.merge_late()
        self.check_responses()
        self.token = object()
        self._move_free(dt)
        crowd: list[Moving] = []
        others: list[Moving] = []
        for moving in self.responding.items:
            if isinstance(moving, Moving):
                (crowd if isinstance(moving.velocity._response, Crowd) else others).append(moving)
        self._move_crowd(crowd, dt)
        for moving in others:
            self._move_after_its_floor(moving, dt)

    def _move_free(self, dt: float) -> None:
        roster, world = self.free, self.world
        positions, velocities = roster.positions, roster.velocities
        has_foreign = world.has_foreign_positions()
        for row in range(len(positions)):
            position, velocity = positions[row], velocities[row]
            if position is None or velocity is None:
                continue
            if not velocity._is_steady:
                self._accelerate(roster.entities[row], position, velocity, dt)
            x, y = position._x + velocity._x * dt, position._y + velocity._y * dt
            if is_near_enough(x, y) and not has_foreign:
                place(position, x, y)
            else:
                _check_finite(roster.entities[row], x, y)
                world.move_to(roster.entities[row], position, x, y)
        world.sync()

    def _accelerate(self, entity: i64, position: Position, velocity: Velocity, dt: float) -> None:
        if velocity._stepped_in is not self.token:
            velocity._stepped_in = self.token
            x = velocity._x + velocity._acceleration_x * dt
            y = velocity._y + velocity._acceleration_y * dt
            _check_finite(entity, x, y)
            velocity._x, velocity._y = x, y
        if velocity._spin != 0.0:
            _check_finite(entity, position._basis.angle + velocity._spin * dt, 0.0)
            turn_by(position, velocity._spin * dt)

    def _move_crowd(self, crowd: list[Moving], dt: float) -> None:
        if not crowd:
            self.crowd, self.pushes = None, NO_PUSHES
            return
        for moving in crowd:
            moving.stepped_in = self.token
            if not moving.velocity._is_steady:
                self._accelerate(moving.entity, moving.position, moving.velocity, dt)
        self.world.sync()
        if dt == 0.0:
            # A paused crowd would otherwise go on opening its overlaps, and forget its pushes.
            for moving in crowd:
                note_free_step(moving.velocity, 0.0, 0.0)
            return
        if self.crowd is None:
            self.crowd = CrowdSolver()
        self.pushes = self.crowd.step(self.world, crowd, dt, self.pushes)

    def _move_after_its_floor(self, moving: Moving, dt: float) -> None:
        """Down the stack, then back up it. A loop, as a stack may be of any height."""
        stack: list[Moving] | None = None
        while moving.stepped_in is not self.token:
            moving.stepped_in = self.token
            floor = self._responding_floor(moving)
            if floor is None or floor.stepped_in is self.token:
                self._respond(moving, dt)
                break
            stack = [] if stack is None else stack
            stack.append(moving)
            moving = floor
        while stack:
            self._respond(stack.pop(), dt)

    def _responding_floor(self, moving: Moving) -> Moving | None:
        collider = moving.first_collider
        ground = None if collider is None else motion_state(self.world).grounds.get(collider.key)
        if ground is None or ground.floor is None:
            return None
        floor = self.responding.item_of(ground.floor.root)
        return floor if isinstance(floor, Moving) else None

    def _respond(self, moving: Moving, dt: float) -> None:
        world, entity, velocity = self.world, moving.entity, moving.velocity
        if not velocity._is_steady:
            self._accelerate(entity, moving.position, velocity, dt)
            if velocity._spin != 0.0:
                world.sync()
        response = velocity._response
        x, y = velocity._x * dt, velocity._y * dt
        _check_finite(entity, x, y)
        if isinstance(response, Walk):
            move = walk_entity(world, entity, x, y, response)
        else:
            assert isinstance(response, Slide)
            move = slide_entity(world, entity, x, y, response)
        velocity._x, velocity._y = clip(move, velocity._x, velocity._y)
        note_move(velocity, move)

    def release(self) -> None:
        super().release()
        self.crowd = None


def _check_finite(entity: i64, x: float, y: float) -> None:
    if not (abs(x) <= LARGEST and abs(y) <= LARGEST):
        raise ValueError(f"the Velocity of entity {entity} takes it beyond what a float can hold")


_NAME: Final = "velocities"


def stepper_of(world: CollisionWorld) -> Stepper:
    """A world keeps track of velocities from the first time that it is asked to."""
    stepper = world.observer(_NAME)
    if stepper is None:
        stepper = Stepper(world)
        world.add_observer(_NAME, stepper)
    assert isinstance(stepper, Stepper)
    return stepper


def step_world(worlds: Worlds, dt: object) -> None:
    seconds = checks.size(dt, "dt")
    world = worlds.synced()
    world.sync_foreign()
    stepper_of(world).step(seconds)
