"""Reflection: what a ball does with its velocity, and with the rest of its motion, at a hit."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..contacts.mover_contacts import MoverContact
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import INFINITY, NOISE, SLOP
from ..results import Contact
from .kinematic import KinematicSolid
from .move_result import name_surface
from .mover import CollisionResponse, Mover
from .sweep import SweepHit
from .velocity import Velocity, capped

MAX_HITS: Final = 50_000
# Of those, how many may come after next to no way. It is enough to leave a very narrow wedge.
_MAX_RATTLES: Final = 720
# Next to no way. Between facing walls with so little room, a ball runs along them instead.
_TIGHT: Final = 0.01
# A ball that rattles in a closing gap would gain speed without end.
_MAX_KICKS: Final = 4


@mypyc_attr(acyclic=True)
class Bouncer(CollisionResponse):
    """Time runs from 0 to 1 over the step.

    The sweep is reflected apart from the velocity. It is what is left of the way as seen from
    things that stand still while the ball moves, although they have a velocity of their own.
    """

    def __init__(self, mover: Mover, velocity: Velocity, restitution: float, dt: float) -> None:
        super().__init__(mover)
        self.velocity: Final = velocity
        self.restitution = restitution
        self.dt: Final = dt
        self.solids: list[KinematicSolid] | None = None
        # What the acceleration adds to the velocity in one step.
        self.pull_x: Final = velocity._acceleration_x * dt
        self.pull_y: Final = velocity._acceleration_y * dt
        self.time = self.end = 0.0
        self.kicks: i64 = 0
        self.hits: i64 = 0
        self.rattles: i64 = 0
        # The normal of the last hit, the ball's place along that, and whether it stayed there.
        self.last_x = self.last_y = self.last_offset = 0.0
        self.is_sliding = False

    def aim(self, start: float, end: float) -> None:
        self.time, self.end, self.kicks = start, end, 0
        seconds = self.dt * (end - start)
        if self.hits >= MAX_HITS or self.rattles >= _MAX_RATTLES:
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
        self.go(MAX_HITS)

    def _prefer_head_on(self) -> None:
        size = length(self.sweep_x, self.sweep_y)
        if size > 0.0:
            self.preferred = -self.sweep_x / size, -self.sweep_y / size

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        share = hit.distance / length(self.sweep_x, self.sweep_y)
        self.time += (self.end - self.time) * share
        self.sweep_x *= 1.0 - share
        self.sweep_y *= 1.0 - share
        met = self.mover.record(hit)
        name_surface(self.mover.move, met)
        self.turn_at(met, hit.distance <= SLOP)
        self._prefer_head_on()
        self.hits += 1
        self.rattles += i64(hit.distance < _TIGHT)
        if self.hits >= MAX_HITS or self.rattles >= _MAX_RATTLES:
            self.sweep_x = self.sweep_y = 0.0
        return True

    def turn_at(self, met: MoverContact, is_stalled: bool) -> None:
        """`is_stalled`: it has not moved since its last hit."""
        contact = met.contact()
        normal_x, normal_y = contact._normal_x, contact._normal_y
        surface_x, surface_y = self._speed_of(met.other, contact)
        x, y = self.velocity._x - surface_x, self.velocity._y - surface_y
        closing = -(x * normal_x + y * normal_y)
        into = -(self.sweep_x * normal_x + self.sweep_y * normal_y)
        back, is_dead = 0.0, False
        if closing > 0.0:
            rebound = self._rebound(closing, -(self.pull_x * normal_x + self.pull_y * normal_y))
            self._add_speed(normal_x, normal_y, closing)
            self._add_speed(normal_x, normal_y, rebound)
            back, is_dead = max(into, 0.0) * (rebound / closing), rebound == 0.0
        offset = met.first_x * normal_x + met.first_y * normal_y
        faces_last = normal_x * self.last_x + normal_y * self.last_y < NOISE - 1.0
        if faces_last and abs(offset + self.last_offset) < _TIGHT:
            back = 0.0
        self.sweep_x = (self.sweep_x + normal_x * into) + normal_x * back
        self.sweep_y = (self.sweep_y + normal_y * into) + normal_y * back
        if back == 0.0 and self.is_sliding:
            self._pass_kink(x, y, surface_x, surface_y, is_stalled, is_dead)
        self.last_x, self.last_y, self.is_sliding = normal_x, normal_y, back == 0.0
        self.last_offset = offset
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

    def _add_speed(self, normal_x: float, normal_y: float, speed: float) -> None:
        self.velocity._x += normal_x * speed
        self.velocity._y += normal_y * speed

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
        rebound = min(
            closing * restitution, (1.0 + restitution) * 0.5 * (closing - excess) - excess
        )
        return rebound if rebound > pull else 0.0

    def _pass_kink(
        self,
        x: float,
        y: float,
        surface_x: float,
        surface_y: float,
        is_stalled: bool,
        is_dead: bool,
    ) -> None:
        """It has slid from one surface onto another, at the velocity (x, y) relative to that."""
        kept = 1.0
        rounding = NOISE * length(self.sweep_x, self.sweep_y)
        if is_stalled and self.sweep_x * self.last_x + self.sweep_y * self.last_y < -rounding:
            kept = 0.0
        new_x, new_y = self.velocity._x - surface_x, self.velocity._y - surface_y
        speed, uphill = length(new_x, new_y), -(new_x * self.pull_x + new_y * self.pull_y)
        if is_dead and kept > 0.0 and uphill > 0.0:
            # As in a rebound: the excess, and the last of the speed, would keep it rocking.
            downhill = (x * self.pull_x + y * self.pull_y) / length(x, y)
            pull = max(downhill + uphill / speed, 0.0)
            left = speed - pull * max(0.5 - self.time, 0.0)
            kept = left / speed if left > pull else 0.0
        if kept < 1.0:
            self.sweep_x *= kept
            self.sweep_y *= kept
            if is_dead:
                self.velocity._x = surface_x + new_x * kept
                self.velocity._y = surface_y + new_y * kept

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
