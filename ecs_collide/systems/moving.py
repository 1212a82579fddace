"""An entity that has a Position and a Velocity, as the step sees it."""

from __future__ import annotations

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from ..components.component import Watcher
from ..components.position import Position
from ..components.responses import Bounce, Crowd, Response, Walk
from ..geometry.scalars import Bounds, Pair, length
from ..motion.core_guard import core_of
from ..motion.state import NO_KEY, MotionState, MoverMemory
from ..motion.surroundings import responding_colliders
from ..motion.velocity import Velocity, accelerate, check_finite, is_constant, last_step
from ..world import CollisionWorld
from .body_shapes import BodyShape, sensors_of, size_of
from .roster import Roster

# How far past its own motion a body looks, as a share of its size.
_LOOK_PAST: Final = 0.1
_NO_RESPONSE: Final = Crowd()


class Moving(Watcher):
    """It hears when its Velocity is written, or gets another kind of response."""

    def __init__(
        self, world: CollisionWorld, roster: Roster, entity: i64, at: Position, velocity: Velocity
    ) -> None:
        self.world, self.roster, self.entity = world, roster, entity
        self.position: Final = at
        self.velocity: Final = velocity
        self.is_walker: Final = isinstance(velocity._response, Walk)
        self.first_collider = None if velocity._response is None else world.first_collider(entity)
        self.known_memory: MoverMemory | None = None

    def last_move(self, state: MotionState) -> MoverMemory | None:
        memory = self.known_memory
        if memory is None or memory.key == NO_KEY:
            memory = self.known_memory = state.movers.get(self.entity)
        return memory

    def memory(self, state: MotionState) -> MoverMemory:
        """The same, or a blank one. For an entity that is about to move an active collider."""
        return self.last_move(state) or state.memory_of(self.entity)

    def accelerate(self, dt: float) -> Pair:
        """For one with a response. Returns the motion that its velocity then asks for."""
        velocity = self.velocity
        if not is_constant(velocity):
            accelerate(self.entity, self.position, velocity, dt)
            if velocity._spin != 0.0:
                self.world.sync()
        x, y = velocity._x * dt, velocity._y * dt
        check_finite(self.entity, abs(x) + abs(y), 0.0)
        return x, y

    def moved(self) -> None:
        self.roster.drop_copy(self.entity)

    def changed(self) -> None:
        self.world.look_again(self.entity)


@final
class Body(Moving):
    """A crowd member or a ball, which is solved together with the others of its kind."""

    # A range of positions in which it is clear of static solids, and how those lay then.
    clearing: Bounds = (0.0, 0.0, 0.0, 0.0)
    survey: object = None
    # These are worked out from its response and its colliders, and again when either changes.
    response: Response = _NO_RESPONSE
    version: i64 = 0
    # The first of the shapes that it responds with, and SENSOR if they leave its sensors out.
    shape: BodyShape | None = None
    skipped: i64 = 0
    # It has no path to keep, and no core that a turn can swing past a wall.
    is_plain = False
    # The longest side of their boxes, and how far round itself it looks in this step.
    size = 0.0
    margin = 0.0
    # A crowd member's HELD and BACKED. Nothing else that it keeps affects the next step.
    standing: i64 = 0
    # Its wall planes, and whether they cannot stand for all the solids near it.
    first_wall: i64 = 0
    end_wall: i64 = 0
    must_slide = False
    # The motion that moving solids force on it.
    forced_x = 0.0
    forced_y = 0.0
    # How many steps its next clearing is to have room for.
    steps_ahead: i64 = 0

    def begin_step(self, dt: float) -> Pair:
        """Returns the motion that its velocity asks for."""
        motion = self.accelerate(dt)
        if not self.is_fresh():
            self.choose_shapes()
        last_step(self.velocity).restart(0.0, 0.0)
        return motion

    def is_fresh(self) -> bool:
        return self._version_now() == self.version and self.velocity._response is self.response

    def _version_now(self) -> i64:
        version, own = i64(0), self.first_collider
        while own is not None:
            # One that goes too far away is made inactive with no edit.
            version, own = version + (own.edit_count << 16) + i64(own.is_active()), own.sibling
        return version

    def choose_shapes(self) -> None:
        response = self.velocity._response
        assert isinstance(response, (Crowd, Bounce))
        self.version, self.response, self.survey = self._version_now(), response, None
        self.shape, self.size, self.is_plain, self.skipped = None, 0.0, False, 0
        for own in responding_colliders(self.first_collider)[::-1]:
            self.shape = BodyShape(own, response._layers, response._weight, self.shape)
            self.size, self.skipped = max(self.size, size_of(own)), sensors_of(own.form)
            self.is_plain = core_of(own.form) == (0.0, 0.0) and not own.shape._swept

    def look_past(self, x: float, y: float) -> float:
        """Set the margin for a motion. Returns that motion's length."""
        distance = length(x, y)
        # Further out than its own size, a straight constraint would stop what would only pass by.
        self.margin = min(distance, self.size) + _LOOK_PAST * self.size
        return distance

    def add_shapes(self, shapes: vec[BodyShape], number: i64, heading: Pair) -> vec[BodyShape]:
        """Bodies come in order of id, so the shapes are in order of key."""
        shape = self.shape
        while shape is not None:
            shape.x, shape.y = self.position._x + shape.offset_x, self.position._y + shape.offset_y
            shape.heading_x, shape.heading_y = heading
            shape.number, shape.margin, shape.squeeze = number, self.margin, 0.0
            shape.standing, shape.has_wall = self.standing, self.end_wall > self.first_wall
            shape.reach = shape.outer_radius + self.margin
            shapes, shape = append(shapes, shape), shape.next
        return shapes
