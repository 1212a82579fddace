"""One step of an entity with the Bounce response, among solids that may be moving too."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..components.responses import Bounce
from ..contacts.mover_contacts import MoverContact
from ..geometry.scalars import clamp, length, without_negative_zero
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, SLOP
from ..results import Contact
from ..world import CollisionWorld
from .depenetrate import depenetrate, depth_of
from .follow import is_still_crushed, speculate
from .kinematic import KinematicSolid, find_kinematic_solids
from .move_result import name_surface
from .mover import CollisionResponse, Mover, mover_of
from .push import PushSolver
from .shove import Shover
from .solve import finish
from .sweep import SweepHit
from .velocity import Velocity, capped, last_step

_MAX_HITS: Final = 50_000
# Of those, how many may come after next to no way. It is enough to leave a very narrow wedge.
_MAX_RATTLES: Final = 720
# Next to no way. Between facing walls with so little room, a ball runs along them instead.
_TIGHT: Final = 0.01
# A ball that rattles in a closing gap would gain speed without end.
_MAX_KICKS: Final = 4
# The sine of the narrowest wedge that squeezes a ball out. It has no friction to hold it.
_GRIP: Final = 0.1
# How many times its size a plain solid that moves may squeeze it along a wall.
_SQUEEZED_OUT: Final = 3.0


def start_flight(
    world: CollisionWorld, entity: i64, velocity: Velocity, dt: float, time: float
) -> Flight | None:
    """For the rest of a step from `time` on, adding to its Move. None if it has no active shape."""
    response = velocity._response
    assert isinstance(response, Bounce)
    mover = mover_of(speculate(world), entity, response, False)
    return None if mover is None else Flight(mover, velocity, response._restitution, dt).start(time)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Flight(CollisionResponse):
    """A ball's guarded move among all but other balls, from time 0 to 1. It may be led hit by hit.

    The sweep is reflected apart from the velocity. It is what is left of the way as seen from
    things that stand still while the ball moves, although they have a velocity of their own.
    """

    def __init__(self, mover: Mover, velocity: Velocity, restitution: float, dt: float) -> None:
        super().__init__(mover)
        self.velocity, self.restitution, self.dt = velocity, restitution, dt
        self.solids: list[KinematicSolid] | None = None
        # What the acceleration adds to the velocity in one step.
        self.pull_x, self.pull_y = velocity._acceleration_x * dt, velocity._acceleration_y * dt
        self.time = self.end = 0.0
        self.kicks = self.hits = self.rattles = i64(0)
        # The normal of the last hit, the ball's place along that, and whether it stayed there.
        self.last_x = self.last_y = self.last_offset = 0.0
        self.is_sliding = False
        self.memory: Final = mover.speculation.state.memory_of(mover.root)
        # Among moving solids it takes the whole step at once.
        self.is_over = self.is_pinned = False

    def start(self, time: float) -> Flight:
        mover, memory, velocity = self.mover, self.memory, self.velocity
        mover.move = last_step(velocity).as_move()
        mover.whole_distance = length(velocity._x * self.dt, velocity._y * self.dt)
        mover.travelled = mover.whole_distance * time
        self.is_pinned = is_still_crushed(mover, memory)
        may_be_pushed = time == 0.0 and mover.speculation.state.solids.any_since(memory.tick)
        if may_be_pushed and not self.is_pinned:
            self.solids = find_kinematic_solids(mover, memory, mover.whole_distance)
        if self.solids:
            self.is_pinned = not _BallPushSolver(self, self.solids).solve()
        elif not self.is_pinned:
            mover.move.crushed = not _depenetrate(mover)
        mover.move.crushed = mover.move.crushed or self.is_pinned
        self.is_over = bool(self.solids) or mover.move.crushed
        self.aim(1.0 if self.is_over else time, 1.0)
        return self

    def finish(self, old_x: float, old_y: float) -> None:
        """Go the rest of the way, and commit it. A ball that is crushed keeps its old velocity."""
        mover, velocity, move = self.mover, self.velocity, self.mover.move
        if not self.is_over:
            self.go(_MAX_HITS)
            mover.follow_floor_cell()
        x, y = move._moved_x, move._moved_y
        finish(mover, self.memory, self.is_pinned, None, False)
        move._moved_x, move._moved_y = move._moved_x + x, move._moved_y + y
        x, y = capped(velocity, velocity._x, velocity._y)
        x, y = without_negative_zero(x), without_negative_zero(y)
        velocity._x, velocity._y = (old_x, old_y) if move.crushed else (x, y)

    def aim(self, start: float, end: float) -> None:
        self.time, self.end, self.kicks = start, end, 0
        seconds = self.dt * (end - start)
        if self.hits >= _MAX_HITS or self.rattles >= _MAX_RATTLES:
            seconds = 0.0
        self.sweep_x, self.sweep_y = self.velocity._x * seconds, self.velocity._y * seconds

    def go(self, most_hits: i64) -> None:
        self._prefer_head_on()
        self.travel(most_hits)

    def path(self) -> tuple[float, float]:
        """Its way in a whole step, at the pace of this sweep."""
        left = self.end - self.time
        return (self.sweep_x / left, self.sweep_y / left) if left > 0.0 else (0.0, 0.0)

    def time_of_next_hit(self) -> float:
        size = length(self.sweep_x, self.sweep_y)
        hit = self.mover.cast(self.sweep_x, self.sweep_y)
        if hit is None:
            return INFINITY
        return min(self.time + (self.end - self.time) * (hit.distance / size), self.end)

    def go_until(self, time: float) -> None:
        """Part of the way. It needs to be aimed again."""
        x, y = self.path()
        self.sweep_x, self.sweep_y, self.end = x * (time - self.time), y * (time - self.time), time
        self.go(_MAX_HITS)

    def _prefer_head_on(self) -> None:
        size = length(self.sweep_x, self.sweep_y)
        if size > 0.0:
            self.preferred = -self.sweep_x / size, -self.sweep_y / size

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        share = hit.distance / length(self.sweep_x, self.sweep_y)
        self.time += (self.end - self.time) * share
        self.sweep_x, self.sweep_y = self.sweep_x * (1.0 - share), self.sweep_y * (1.0 - share)
        met = self.mover.record(hit)
        name_surface(self.mover.move, met)
        self.turn_at(met, hit.distance <= SLOP)
        self._prefer_head_on()
        self.hits += 1
        self.rattles += i64(hit.distance < _TIGHT)
        if self.hits >= _MAX_HITS or self.rattles >= _MAX_RATTLES:
            self.sweep_x = self.sweep_y = 0.0
        return True

    def turn_at(self, met: MoverContact, is_stalled: bool) -> None:
        """`is_stalled`: it has not moved since its last hit."""
        contact, velocity = met.contact(), self.velocity
        normal_x, normal_y = contact._normal_x, contact._normal_y
        surface_x, surface_y = self._speed_of(met.other, contact)
        x, y = velocity._x - surface_x, velocity._y - surface_y
        closing = -(x * normal_x + y * normal_y)
        into = -(self.sweep_x * normal_x + self.sweep_y * normal_y)
        back, is_dead = 0.0, False
        if closing > 0.0:
            rebound = self._rebound(closing, -(self.pull_x * normal_x + self.pull_y * normal_y))
            velocity._x = (velocity._x + normal_x * closing) + normal_x * rebound
            velocity._y = (velocity._y + normal_y * closing) + normal_y * rebound
            back, is_dead = max(into, 0.0) * (rebound / closing), rebound == 0.0
        offset = met.first_x * normal_x + met.first_y * normal_y
        faces_last = normal_x * self.last_x + normal_y * self.last_y < NOISE - 1.0
        if faces_last and abs(offset + self.last_offset) < _TIGHT:
            back = 0.0
        self.sweep_x = (self.sweep_x + normal_x * into) + normal_x * back
        self.sweep_y = (self.sweep_y + normal_y * into) + normal_y * back
        if back == 0.0 and self.is_sliding:
            self._pass_kink(x, y, (surface_x, surface_y), is_stalled, is_dead)
        self.last_x, self.last_y, self.last_offset = normal_x, normal_y, offset
        self.is_sliding = back == 0.0
        self._keep_to_cap(normal_x, normal_y, surface_x * normal_x + surface_y * normal_y, back)

    def _keep_to_cap(self, normal_x: float, normal_y: float, surface: float, back: float) -> None:
        """After a bounce off a surface that moves out at a speed, which sends it `back` so far."""
        velocity, seconds = self.velocity, self.dt * (self.end - self.time)
        x, y = capped(velocity, velocity._x, velocity._y)
        if x != velocity._x or y != velocity._y:
            velocity._x, velocity._y = x, y
            out = clamp((x * normal_x + y * normal_y - surface) * seconds, 0.0, back)
            along = (y * normal_x - x * normal_y) * seconds
            self.sweep_x = normal_x * out - normal_y * along
            self.sweep_y = normal_y * out + normal_x * along

    def _rebound(self, closing: float, pressing: float) -> float:
        """The speed at which it leaves a surface, into which a step's acceleration adds `pressing`.

        A step's velocity is the true one for its middle. It is that of the moment of the hit which
        is reflected, or else the ball would gain energy.
        """
        restitution, pull = self.restitution, length(self.pull_x, self.pull_y)
        excess = pressing * (0.5 - self.time)
        if restitution == 1.0:
            return max(closing - 2.0 * excess, 0.0)
        if pull == 0.0:
            return closing * restitution
        excess = max(excess, pull * (0.5 - self.time))
        most = (1.0 + restitution) * 0.5 * (closing - excess) - excess
        rebound = min(closing * restitution, most)
        return rebound if rebound > pull else 0.0

    def _pass_kink(
        self, x: float, y: float, surface: tuple[float, float], is_stalled: bool, is_dead: bool
    ) -> None:
        """It has slid from one surface onto another, at the velocity (x, y) relative to that."""
        kept, rounding = 1.0, NOISE * length(self.sweep_x, self.sweep_y)
        if is_stalled and self.sweep_x * self.last_x + self.sweep_y * self.last_y < -rounding:
            kept = 0.0
        new_x, new_y = self.velocity._x - surface[0], self.velocity._y - surface[1]
        speed, uphill = length(new_x, new_y), -(new_x * self.pull_x + new_y * self.pull_y)
        if is_dead and kept > 0.0 and uphill > 0.0:
            # As in a rebound: the excess, and the last of the speed, would keep it rocking.
            downhill = (x * self.pull_x + y * self.pull_y) / length(x, y)
            pull = max(downhill + uphill / speed, 0.0)
            left = speed - pull * max(0.5 - self.time, 0.0)
            kept = left / speed if left > pull else 0.0
        if kept < 1.0:
            self.sweep_x, self.sweep_y = self.sweep_x * kept, self.sweep_y * kept
            if is_dead:
                self.velocity._x = surface[0] + new_x * kept
                self.velocity._y = surface[1] + new_y * kept

    def _speed_of(self, other: Collider, contact: Contact) -> tuple[float, float]:
        """The velocity of a solid's surface: of one that pushes, or of a floor that sinks."""
        if self.dt == 0.0 or self.kicks >= _MAX_KICKS:
            return 0.0, 0.0
        if other.shape._pushes:
            for solid in self.solids or []:
                if solid.collider is other:
                    self.kicks += 1
                    dx, dy = solid.motion_at(contact._point_x, contact._point_y)
                    return dx / self.dt, dy / self.dt
        normal_x, normal_y = contact._normal_x, contact._normal_y
        if self.pull_x * normal_x + self.pull_y * normal_y >= 0.0:
            return 0.0, 0.0
        x, y = other.place()
        from_x, from_y = other.path_start()
        sinking = min((x - from_x) * normal_x + (y - from_y) * normal_y, 0.0) / self.dt
        return normal_x * sinking, normal_y * sinking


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

    def __init__(self, flight: Flight, solids: list[KinematicSolid]) -> None:
        super().__init__(flight.mover, solids, Shover(0, None, True))
        self.flight: Final = flight
        self.grip = _GRIP

    def solve(self) -> bool:
        self.rewind_solids()
        _depenetrate(self.mover)
        is_clear = self.run(self.mover.whole_distance)
        if is_clear and not _depenetrate(self.mover):
            self.mover.move.crushed = True
        return is_clear

    def before_step(self, start: float, end: float) -> None:
        self.flight.aim(start, end)

    def after_step(self) -> None:
        self.flight.go(_MAX_HITS)

    def on_push(self, solid: KinematicSolid, hit: SweepHit, depth: float) -> None:
        flight = self.flight
        flight.sweep_x -= hit.normal_x * depth
        flight.sweep_y -= hit.normal_y * depth
        # If not, it was getting away faster than the solid came.
        if flight.sweep_x * hit.normal_x + flight.sweep_y * hit.normal_y < -SLOP * 0.25:
            flight.turn_at(self.report(hit), False)
