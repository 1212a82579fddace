"""One step of an entity with the Bounce response, among solids that may be moving too."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.layers import IS_BALL
from ..components.responses import Bounce
from ..geometry.scalars import length, without_negative_zero
from ..geometry.tolerances import EPSILON, SLOP
from ..world import CollisionWorld
from .bouncer import MAX_HITS, Bouncer
from .depenetrate import depenetrate, depth_of
from .follow import is_still_crushed
from .kinematic import KinematicSolid, find_kinematic_solids
from .move_result import Move
from .mover import Mover
from .push import PushSolver
from .shove import Shover
from .solve import finish, slider_of
from .state import MoverMemory
from .sweep import SweepHit
from .velocity import Velocity, capped

# The sine of the narrowest wedge that squeezes a ball out. It has no friction to hold it.
_GRIP: Final = 0.1
# How many times its size a plain solid that moves may squeeze it along a wall.
_SQUEEZED_OUT: Final = 3.0


def start_flight(
    world: CollisionWorld, entity: i64, velocity: Velocity, dt: float, time: float, move: Move
) -> Flight | None:
    """For the rest of a step from `time` on, adding to a Move. None if it has no active shape."""
    response = velocity._response
    assert isinstance(response, Bounce)
    mover = slider_of(world, entity, response._layers, IS_BALL)
    if mover is None:
        return None
    mover.move = move
    mover.start(length(velocity._x * dt, velocity._y * dt), 0.0)
    mover.travelled = mover.whole_distance * time
    flight = Flight(Bouncer(mover, velocity, response._restitution, dt), entity)
    flight.start(time)
    return flight


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Flight:
    """A ball's guarded move among all but other balls. Its Bouncer may be led from hit to hit."""

    def __init__(self, bouncer: Bouncer, entity: i64) -> None:
        self.bouncer: Final = bouncer
        self.memory: Final[MoverMemory] = bouncer.mover.speculation.state.memory_of(entity)
        # Among moving solids it takes the whole step at once.
        self.is_over = self.is_pinned = False

    def start(self, time: float) -> None:
        bouncer, memory, mover = self.bouncer, self.memory, self.bouncer.mover
        self.is_pinned = is_still_crushed(mover, memory)
        if (
            not self.is_pinned
            and time == 0.0
            and mover.speculation.state.solids.any_since(memory.tick)
        ):
            solids = find_kinematic_solids(mover, memory, mover.whole_distance)
            if solids:
                self.is_pinned = not _BallPushSolver(bouncer, solids).solve()
                self.is_over = True
        if not (self.is_over or self.is_pinned):
            mover.move.crushed = not _depenetrate(mover)
        mover.move.crushed = mover.move.crushed or self.is_pinned
        self.is_over = self.is_over or mover.move.crushed
        bouncer.aim(1.0 if self.is_over else time, 1.0)

    def finish(self) -> bool:
        """Go the rest of the way, and commit it. Returns False if the ball is crushed."""
        mover, velocity = self.bouncer.mover, self.bouncer.velocity
        move = mover.move
        if not self.is_over:
            self.bouncer.go(MAX_HITS)
            mover.follow_floor_cell()
        x, y = move._moved_x, move._moved_y
        finish(mover, self.memory, self.is_pinned, None, False)
        move._moved_x, move._moved_y = move._moved_x + x, move._moved_y + y
        x, y = capped(velocity, velocity._x, velocity._y)
        velocity._x, velocity._y = without_negative_zero(x), without_negative_zero(y)
        return not move.crushed


def _depenetrate(mover: Mover) -> bool:
    """A ball that is buried comes out from any depth. Any other goes only a little way."""
    depth, limit = depth_of(mover), 0.0
    if depth > EPSILON:
        size = limit = mover.size()
        for other in mover.surroundings.solids_at(mover.x, mover.y):
            form = other.form
            if depth > mover.width() * 0.5:
                limit = max(limit, size + min(form.right - form.left, form.bottom - form.top))
            elif other.path_start() != other.place():
                limit = max(limit, size * _SQUEEZED_OUT)
    return depenetrate(mover, depth, limit + EPSILON)


@final
@mypyc_attr(acyclic=True)
class _BallPushSolver(PushSolver):
    """In each step the solids move and then the ball does. A push counts towards its own way."""

    def __init__(self, bouncer: Bouncer, solids: list[KinematicSolid]) -> None:
        super().__init__(bouncer.mover, solids, Shover(0, None, True))
        self.bouncer: Final = bouncer
        self.grip = _GRIP
        bouncer.solids = solids

    def solve(self) -> bool:
        self.rewind_solids()
        _depenetrate(self.mover)
        is_clear = self.run(self.mover.whole_distance)
        if is_clear and not _depenetrate(self.mover):
            self.mover.move.crushed = True
        return is_clear

    def before_step(self, start: float, end: float) -> None:
        self.bouncer.aim(start, end)

    def after_step(self) -> None:
        self.bouncer.go(MAX_HITS)

    def on_push(self, solid: KinematicSolid, hit: SweepHit, depth: float) -> None:
        bouncer = self.bouncer
        bouncer.sweep_x -= hit.normal_x * depth
        bouncer.sweep_y -= hit.normal_y * depth
        # If not, it was getting away faster than the solid came.
        if bouncer.sweep_x * hit.normal_x + bouncer.sweep_y * hit.normal_y < -SLOP * 0.25:
            bouncer.turn_at(self.report(hit), False)
