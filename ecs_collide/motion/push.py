"""Being pushed by solids that move, or caught by one-way ones, as if they had travelled.

The solids go along their paths in steps. In each, seen from the solid, it is the mover that comes
towards it: so one slide against that solid alone finds where the mover must be, at any speed and
thickness. The mover is then forced there through the real world, or crushed.
"""

from __future__ import annotations

import math
from typing import Final

from mypy_extensions import i64, mypyc_attr

from ..components.responses import Walk
from ..contacts.mover_contacts import MoverContact
from ..geometry.convex import ONE_WAY
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import EPSILON, NOISE, PAD, SLOP
from ..geometry.trig import RADIAN
from .kinematic import KinematicSolid
from .move_result import Move, name_surface
from .mover import Mover
from .shove import Shover
from .slide import GRIP, force, slide
from .state import NO_KEY
from .surroundings import NOT_SOLID, Surroundings
from .sweep import SweepHit

# A step is at most this share of the mover's width, so that it is brushed round corners, not flung.
_STEP_TO_WIDTH: Final = 0.4
_STEP_DEGREES: Final = 2.0
_MAX_STEPS: Final = 128.0
_MAX_ROUNDS: Final = 12


@mypyc_attr(acyclic=True)
class PushSolver:
    def __init__(self, mover: Mover, solids: list[KinematicSolid], shover: Shover) -> None:
        self.speculation: Final = mover.speculation
        self.mover: Final = mover
        self.solids: Final = solids
        self.shover: Final = shover
        self.width: Final = mover.width()
        # The same mover, among one solid alone.
        own = mover.surroundings
        twin = Surroundings(self.speculation, own.own, own.origin_x, own.origin_y, own.layers)
        self.probe: Final = Mover(twin, Move(mover.move._frame, False))
        self.probe.is_clear = True
        self.grip = GRIP
        self.walk: Walk | None = None
        self.floor_key: i64 = NO_KEY
        # Whether anything did more than lift it as a floor does.
        self.was_pushed = False

    def before_step(self, start: float, end: float) -> None:
        """For a mover that does not stand still meanwhile. Time runs from 0 to 1."""

    def after_step(self) -> None:
        """The solids have had their turn."""

    def on_push(self, solid: KinematicSolid, hit: SweepHit, depth: float) -> None:
        """The mover has been put back on the surface from `depth` behind it."""
        if solid.pushes and not solid.is_reported:
            solid.is_reported = True
            self.report(hit)

    def report(self, hit: SweepHit) -> MoverContact:
        met = self.mover.record_one(hit)
        name_surface(self.mover.move, met)
        return met

    def rewind_solids(self) -> None:
        """From now until `run` is over, they are where their paths have got to."""
        self.speculation.posed = [solid.posed for solid in self.solids]

    def run(self, own_travel: float) -> bool:
        """Returns False if the mover is crushed."""
        steps = self._count_steps(own_travel)
        self.rewind_solids()
        self.speculation.hidden.append(self.mover.root)
        is_clear = all(self._step(step / steps, (step + 1) / steps) for step in range(steps))
        self.speculation.hidden.pop()
        self.speculation.posed = []
        return is_clear

    def _step(self, start: float, end: float) -> bool:
        mover = self.mover
        x, y = mover.x, mover.y
        for solid in self.solids:
            solid.go_to(end)
        self.before_step(start, end)
        for solid in self._deepest_first():
            if not self._keep_ahead(solid, x, y):
                return False
        self.after_step()
        return True

    def _deepest_first(self) -> list[KinematicSolid]:
        """In a wall of several solids, a face then pushes before a hidden corner can."""
        if len(self.solids) == 1:
            return self.solids
        own, x, y = self.mover.surroundings, self.mover.x, self.mover.y
        return sorted(self.solids, key=lambda one: -own.depth_in(one.collider, x, y, 0.0, False))

    def _count_steps(self, own_travel: float) -> int:
        steps = 1.0
        for solid in self.solids:
            travel = solid.travel_near(self.mover) + own_travel
            steps = max(steps, travel / max(self.width * _STEP_TO_WIDTH, EPSILON))
            steps = max(steps, abs(solid.turn) / _STEP_DEGREES)
        return math.ceil(clamp(steps, 1.0, _MAX_STEPS))

    def _keep_ahead(self, solid: KinematicSolid, from_x: float, from_y: float) -> bool:
        """One step of one solid, against a mover that began the step at a position."""
        mover, probe = self.mover, self.probe
        centre_x, centre_y = mover.surroundings.body.centre()
        drag_x, drag_y = solid.drag(from_x + centre_x, from_y + centre_y)
        probe.x, probe.y = from_x + drag_x, from_y + drag_y
        gap = length(mover.x - probe.x, mover.y - probe.y)
        tilt = abs(solid.basis.angle - solid.last_basis.angle) if solid.tilts else 0.0
        tipping = min(tilt, _STEP_DEGREES) * RADIAN * mover.size()
        if not solid.may_reach(mover.box(gap + tipping + PAD), False):
            return True
        own, other = probe.surroundings, solid.collider
        own.only = other
        own.skipped_flags = mover.surroundings.skipped_flags if solid.heeds_one_way else NOT_SOLID
        is_near = solid.tilts and gap < self.width * 0.5
        if is_near and not own.overlaps(other, mover.x, mover.y, SLOP, False):
            # The probe would cut across the arc that it really took, which could graze a curve.
            return True
        if tipping > 0.0 and other.form.any_flags() & ONE_WAY:
            self._raise_probe(solid, from_x, from_y, tipping)
        if not own.is_free(probe.x, probe.y):
            limit = tipping + self.width * 0.25 + PAD
            way_out = own.probe(probe.x, probe.y, limit, SLOP * 0.5).shortest(limit)
            if way_out is None:
                # A mover that was already deep in the solid is not pushed, and steps out later.
                return True
            probe.x, probe.y = probe.x + way_out[0], probe.y + way_out[1]
        return self._push(solid)

    def _raise_probe(self, solid: KinematicSolid, x: float, y: float, tipping: float) -> None:
        """As a one-way floor tilts, a corner of a mover on it dips in. Start from above that."""
        probe, posed = self.probe, solid.posed
        form, posed_x, posed_y = posed.form, posed.x, posed.y
        posed.form, posed.x, posed.y = solid.last_form, solid.last_x, solid.last_y
        up_x, up_y = -solid.basis.down_x * tipping, -solid.basis.down_y * tipping
        hit = probe.cast_from(x + up_x, y + up_y, -up_x, -up_y, (0.0, 0.0))
        posed.form, posed.x, posed.y = form, posed_x, posed_y
        if hit is None or hit.distance > tipping - PAD:
            probe.x, probe.y = probe.x + up_x, probe.y + up_y

    def _push(self, solid: KinematicSolid) -> bool:
        """Bring the mover to the side of the solid that the probe is on."""
        mover, probe = self.mover, self.probe
        for _ in range(_MAX_ROUNDS):
            x, y = mover.x, mover.y
            dx, dy = x - probe.x, y - probe.y
            hit = probe.cast_from(probe.x, probe.y, dx, dy, (dx, dy))
            if hit is None:
                return True
            depth = (hit.x - x) * hit.normal_x + (hit.y - y) * hit.normal_y
            lifts = self._lifts(solid, hit, depth, length(dx, dy))
            if lifts:
                lift_x, lift_y = mover.move._frame.vector(0.0, depth / hit.normal_up)
                probe.go_to(hit)
                goal_x, goal_y = x + lift_x, y + lift_y
            else:
                slide(probe, dx, dy, False)
                goal_x, goal_y = _unless_rounding(probe.x, x), _unless_rounding(probe.y, y)
            stop = self._force_to(solid, goal_x, goal_y, not hit.is_one_way)
            is_stuck = length(mover.x - x, mover.y - y) <= SLOP * 0.25 and depth > EPSILON
            if is_stuck and hit.is_one_way:
                solid.heeds_one_way, probe.surroundings.skipped_flags = False, NOT_SOLID
                continue
            if lifts and not is_stuck:
                mover.move._carried_x += mover.x - x
                mover.move._carried_y += mover.y - y
            else:
                self.was_pushed = self.was_pushed or solid.pushes
            if is_stuck or not lifts or self.walk is None:
                pushed = (mover.x - x) * hit.normal_x + (mover.y - y) * hit.normal_y
                self.on_push(solid, hit, pushed)
            if is_stuck:
                if stop is not None:
                    mover.report(stop)
                return False
            if depth <= EPSILON:
                return True
        return probe.surroundings.is_free(mover.x, mover.y, EPSILON)

    def _lifts(self, solid: KinematicSolid, hit: SweepHit, depth: float, travel: float) -> bool:
        """Whether it acts as a floor, and raises the mover straight up."""
        if solid.pushes and solid.collider.key != self.floor_key:
            return False
        is_floor = hit.normal_up >= self.mover.move._frame.cos_max_slope
        return is_floor or (hit.normal_up > NOISE and depth <= travel * hit.normal_up + SLOP)

    def _force_to(
        self, solid: KinematicSolid, x: float, y: float, is_solid: bool
    ) -> SweepHit | None:
        """Returns what stopped it short."""
        mover, own = self.mover, self.mover.surroundings
        mover.way_maker = self.shover
        own.ignore([solid.collider])
        travelled, skipped = mover.travelled, own.skipped_flags
        stop = force(mover, x - mover.x, y - mover.y, self.grip, self.walk, True)
        if is_solid and stop is not None and stop.is_one_way:
            # A one-way floor gives way rather than crush.
            own.skipped_flags = NOT_SOLID
            stop = force(mover, x - mover.x, y - mover.y, self.grip, self.walk, True)
            own.skipped_flags = skipped
        if abs(mover.x - x) + abs(mover.y - y) <= NOISE:
            # End on the very number, so that whole pixels stay whole.
            mover.x, mover.y = x, y
        mover.travelled, mover.way_maker, own.ignored = travelled, None, None
        return stop


def _unless_rounding(new: float, old: float) -> float:
    return old if abs(new - old) <= SLOP * 0.25 else new
