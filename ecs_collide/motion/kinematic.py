"""Kinematic solids: those that have moved since a mover last did, as motions from then to now."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.proxies import boxes_touch
from ..colliders.collider import Collider
from ..forms.form import Box, Disc
from ..geometry.basis import make_basis
from ..geometry.convex import ONE_WAY
from ..geometry.scalars import Bounds, Pair, length, shifted, swept
from ..geometry.tolerances import EPSILON, PAD, SLOP
from ..geometry.trig import RADIAN, shortest_turn
from .mover import Mover
from .solid_paths import Pose, own_form, turning_extent
from .speculation import Posed
from .state import MoverMemory

# Along a wedge or on the rebound, a mover can go this many times as far as what pushed it.
_OVERSHOOT: Final = 3.0
_MAX_SEARCHES: Final = 3


@final
@mypyc_attr(acyclic=True)
class KinematicSolid:
    """Goes straight from an earlier pose to where it is, turning evenly, in steps.

    It is seen from a mover that its floor has already carried, so its start is shifted by that.
    """

    def __init__(self, collider: Collider, start: Pose, mover: Mover) -> None:
        self.collider: Final = collider
        self.own_form: Final = own_form(collider)
        # One that only catches, being one-way, neither passes on its speed nor crushes.
        self.pushes: Final = collider.shape._pushes
        self.heeds_one_way, self.is_reported = True, False
        self.end_basis: Final = collider.basis()
        self.end_x, self.end_y = mover.speculation.position_of(collider)
        self.dx = self.end_x - start.x - mover.move._carried_x
        self.dy = self.end_y - start.y - mover.move._carried_y
        self.turn: Final = shortest_turn(start.angle, self.end_basis.angle)
        # A box stays upright and a circle looks the same, so only their centres go round.
        self.tilts: Final = self.turn != 0.0 and not isinstance(self.own_form, (Box, Disc))
        self.posed: Final = Posed(collider, collider.form, self.end_x, self.end_y)
        self.basis = self.last_basis = self.end_basis
        self.last_form = collider.form
        self.last_x = self.last_y = 0.0
        self.go_to(0.0)

    def go_to(self, time: float) -> None:
        """From 0 to 1."""
        posed, time_left, end = self.posed, 1.0 - time, self.end_basis
        self.last_x, self.last_y = posed.x, posed.y
        self.last_basis, self.last_form = self.basis, posed.form
        posed.x, posed.y = self.end_x - self.dx * time_left, self.end_y - self.dy * time_left
        if self.turn == 0.0 or time_left == 0.0:
            self.basis, posed.form = end, self.collider.form
        else:
            angle = end.angle - self.turn * time_left
            self.basis = make_basis(angle, end.scale, end.flip_x, end.flip_y)
            posed.form = self.own_form.transformed(self.basis)

    def drag(self, x: float, y: float) -> Pair:
        """How far the last step would have taken a point that was fixed to it."""
        dx, dy = self.posed.x - self.last_x, self.posed.y - self.last_y
        if self.turn == 0.0:
            return dx, dy
        x, y = (x - self.last_x, y - self.last_y) if self.tilts else self.last_form.centre()
        own_x, own_y = self.last_basis.apply_inverse(x, y)
        turned_x, turned_y = self.basis.apply(own_x, own_y)
        return dx + (turned_x - x), dy + (turned_y - y)

    def motion_at(self, x: float, y: float) -> Pair:
        """The velocity of a point of its surface, with the whole path as the unit of time."""
        x, y = (x - self.posed.x, y - self.posed.y) if self.tilts else self.posed.form.centre()
        spin = self.turn * RADIAN
        return self.dx - y * spin, self.dy + x * spin

    def travel_near(self, mover: Mover) -> float:
        """At most how far any part of it near a mover goes."""
        travel = length(self.dx, self.dy)
        if self.turn == 0.0:
            return travel
        left, top, right, bottom = mover.box(travel)
        x, y = self.end_x, self.end_y
        farthest = max(x - left, right - x), max(y - top, bottom - y)
        x, y = farthest if self.tilts else self.collider.form.centre()
        radius = length(x, y)
        return travel + min(radius, turning_extent(self.collider)[2]) * abs(self.turn) * RADIAN

    def may_reach(self, box: Bounds, on_its_way: bool) -> bool:
        """Anywhere on its way, or else where it has got to."""
        if not on_its_way:
            return boxes_touch(shifted(self.posed.form.bounds(), self.posed.x, self.posed.y), box)
        extent = self.collider.form.bounds() if self.turn == 0.0 else turning_extent(self.collider)
        return boxes_touch(swept(shifted(extent, self.end_x, self.end_y), -self.dx, -self.dy), box)


def find_kinematic_solids(mover: Mover, memory: MoverMemory, reach: float) -> list[KinematicSolid]:
    """Those that may meet a mover, which itself goes up to `reach` meanwhile, in order of key."""
    world, paths = mover.speculation.world, mover.speculation.state.solids
    tick = _still_since(mover, memory)
    carried = abs(mover.move._carried_x) + abs(mover.move._carried_y)
    solids: list[KinematicSolid] = []
    margin = reach + PAD
    # A mover that is pushed may come within reach of more.
    for _ in range(_MAX_SEARCHES):
        solids.clear()
        needed = margin
        for path in paths.near(mover.box(margin + carried)):
            collider = world.collider(path.key)
            if collider is None or not mover.surroundings.may_stop(collider):
                continue
            start, last = path.pose_at(tick), path.poses[-1]
            # A one-way floor also catches a mover that was placed by hand, by its last move alone.
            catches = not collider.shape._pushes and collider.form.any_flags() & ONE_WAY
            if catches and last.tick > memory.tick and last.frame >= paths.frame - 1:
                start = start or last
            if start is not None:
                solid = KinematicSolid(collider, start, mover)
                travel = solid.travel_near(mover)
                if travel > SLOP * 0.25 and solid.may_reach(mover.box(margin), True):
                    solids.append(solid)
                    needed = max(needed, reach + PAD + travel * _OVERSHOOT)
        if needed <= margin:
            break
        margin = needed
    if memory.crushed:
        solids = [solid for solid in solids if not _began_in(mover, solid)]
    return solids


def _began_in(mover: Mover, solid: KinematicSolid) -> bool:
    mover.speculation.posed = [solid.posed]
    was_inside = mover.surroundings.overlaps(solid.collider, mover.x, mover.y, EPSILON, True)
    mover.speculation.posed = []
    return was_inside


def _still_since(mover: Mover, memory: MoverMemory) -> i64:
    """The earliest tick from which the mover is known to have been where its move began."""
    origin, solids = mover.surroundings, mover.speculation.state.solids
    if memory.tick >= 0 and memory.is_at(origin.origin_x, origin.origin_y):
        return memory.tick
    is_still = origin.own[0].path_start() == (origin.origin_x, origin.origin_y)
    put_down_at = solids.late_arrivals.get(origin.own[0].key, solids.frame_end_tick)
    return max(memory.tick, put_down_at) if is_still else solids.tick
