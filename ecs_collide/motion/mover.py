"""An entity in the middle of a move: where it has got to, and what it has hit.

`Mover.advance` is the guarded displacement. Every slide, bounce, carry, push and shove is made of
its sweeps, so none can cross a solid. Only depenetration goes another way, with guards of its own.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.layers import IN_CROWD, IS_BALL
from ..checks import ALL
from ..colliders.collider import Collider, as_collider
from ..components.responses import Bounce, Crowd, Response, Walk
from ..contacts.mover_contacts import MoverContact
from ..geometry.ray import Ray
from ..geometry.scalars import Bounds, Pair, around, length
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, PAD, SLOP
from ..geometry.up_frame import UpFrame
from ..results import Contact
from .core_guard import Core
from .move_result import Move, name_surface
from .speculation import Displacement, Speculation
from .surroundings import NOT_SOLID, Surroundings, is_solid, responding_colliders
from .sweep import SweepHit, first_hit

# How far past a corner to look when slipping round it.
_PAST_CORNER: Final = 1e-3
# How far beyond its motion a rider looks for its neighbours.
_NEIGHBOURHOOD: Final = 2.0

Mark = tuple[float, float, float, i64, i64]


@mypyc_attr(acyclic=True)
class WayMaker:
    """Gets things out of a mover's way."""

    def make_way(self, mover: Mover, hit: SweepHit, dx: float, dy: float) -> SweepHit | None:
        """Returns what still stops it."""
        raise NotImplementedError

    def lets_through(self, mover: Mover, other: Collider) -> bool:
        """Whether it has found another way to take a collider out of the mover's way."""
        return False


@mypyc_attr(acyclic=True)
class CollisionResponse:
    """What a mover does with the rest of its motion at a hit: slide, land or bounce."""

    def __init__(self, mover: Mover) -> None:
        self.mover = mover
        # The straight line to go next.
        self.sweep_x = self.sweep_y = 0.0
        self.preferred: Pair = (0.0, 0.0)

    def respond(self, hit: SweepHit, stalls: i64) -> bool:
        """Set the next sweep, or return False to stop. The last `stalls` hits took no travel."""
        raise NotImplementedError

    def travel(self, max_sweeps: i64) -> None:
        """The one loop of every mover: go to the first hit, respond, and repeat."""
        stalls: i64 = 0
        for _ in range(max_sweeps):
            hit = self.mover.advance(self.sweep_x, self.sweep_y, self.preferred)
            if hit is None:
                return
            stalls = 0 if hit.distance > SLOP else stalls + 1
            if not self.respond(hit, stalls):
                return


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Mover:
    def __init__(self, surroundings: Surroundings, move: Move) -> None:
        self.surroundings: Final = surroundings
        self.speculation: Final = surroundings.speculation
        self.root: Final[i64] = surroundings.own[0].root
        self.move = move
        displacement = self.speculation.displacement(self.root)
        self.x = surroundings.origin_x if displacement is None else displacement.x
        self.y = surroundings.origin_y if displacement is None else displacement.y
        self.whole_distance = self.travelled = self.nudge_left = 0.0
        # Of several hits at once, the one whose normal is nearest this direction counts.
        self.preferred: Pair = (0.0, 0.0)
        # Where it has turned, as offsets from its start. Only swept shapes need them.
        self.corners: list[Pair] | None = None
        self.way_maker: WayMaker | None = None
        # What the world did to it before its own motion, and how far off the ground that left it.
        self.was_carried = self.was_pushed = False
        self.off_ground = 0.0
        # Whether it is known to overlap no solid.
        self.is_clear = False

    def advance(self, dx: float, dy: float, preferred: Pair) -> SweepHit | None:
        """Go as far as possible in a straight line."""
        self.preferred = preferred
        hit = self.cast(dx, dy)
        if hit is not None and self.way_maker is not None:
            hit = self.way_maker.make_way(self, hit, dx, dy)
        if not self.is_clear and (dx != 0.0 or dy != 0.0) and (held := self._held(dx, dy, hit)):
            if self.way_maker is not None and self.way_maker.lets_through(self, held.other):
                return self.advance(dx, dy, preferred)
            hit = held
        if hit is None:
            self.go_by_clear_way(self.x + dx, self.y + dy)
            self.travelled += length(dx, dy)
        else:
            self.go_to(hit)
        return hit

    def _held(self, dx: float, dy: float, hit: SweepHit | None) -> SweepHit | None:
        """What keeps it where it is, if a sweep would take it through a solid that it is in."""
        if not self.is_in_solid():
            return None
        x, y, distance, core = self.x, self.y, length(dx, dy), Core(self.surroundings)
        normal = 0.0 - dx / distance, 0.0 - dy / distance
        if hit is not None:
            dx, dy = hit.x - x, hit.y - y
        for other in self.surroundings.solids_at(x, y):
            if core.crosses(self.speculation.pose_of(other), x, y, dx, dy, False):
                hit = SweepHit(self.surroundings.own[0], other, x, y, normal)
                hit.point_x, hit.point_y = x + core.x, y + core.y
                hit.normal_across, hit.normal_up = self.move._frame.split(normal[0], normal[1])
                return hit
        return None

    def is_in_solid(self) -> bool:
        return not self.surroundings.is_free(self.x, self.y, EPSILON)

    def cast(self, dx: float, dy: float) -> SweepHit | None:
        return self.cast_from(self.x, self.y, dx, dy, self.preferred)

    def cast_from(
        self, x: float, y: float, dx: float, dy: float, preferred: Pair
    ) -> SweepHit | None:
        if dx == 0.0 and dy == 0.0:
            return None
        return first_hit(self.surroundings, Ray(x, y, dx, dy, SLOP), preferred, self.move._frame)

    def go_to(self, hit: SweepHit) -> None:
        self.go_by_clear_way(hit.x, hit.y)
        self.travelled += hit.distance

    def go_by_clear_way(self, x: float, y: float) -> None:
        """The caller has shown that the straight way there is clear."""
        corners = self.corners
        if corners is not None and (x != self.x or y != self.y):
            moved_x, moved_y = self.moved()
            if corners or moved_x != 0.0 or moved_y != 0.0:
                corners.append((moved_x, moved_y))
        self.x, self.y = x, y

    def moved(self) -> Pair:
        return self.x - self.surroundings.origin_x, self.y - self.surroundings.origin_y

    def mark(self) -> Mark:
        """What `rewind` needs to take back all that is done from here on."""
        count = 0 if self.corners is None else len(self.corners)
        return self.x, self.y, self.travelled, count, self.speculation.mark()

    def rewind(self, mark: Mark) -> None:
        self.x, self.y, self.travelled, count, changes = mark
        if self.corners is not None:
            del self.corners[count:]
        self.speculation.undo(changes)

    def show_at(self, x: float, y: float) -> Displacement:
        """Let the other moves see it at a position."""
        speculation, origin = self.speculation, self.surroundings
        known = speculation.displacement(self.root)
        members = speculation.world.family_colliders(self.root) if known is None else known.members
        displacement = Displacement(members, (origin.origin_x, origin.origin_y), x, y)
        speculation.displace(self.root, displacement)
        return displacement

    def box(self, margin: float) -> Bounds:
        """The box round its shapes, grown by a margin."""
        return self.surroundings.box(around(self.x, self.y, margin))

    def size(self) -> float:
        """The longer side of that box."""
        body = self.surroundings.body
        return max(body.right - body.left, body.bottom - body.top)

    def width(self) -> float:
        """The shorter side."""
        return self.surroundings.body.half_perimeter() - self.size()

    def predict_round(self, reach: float) -> list[Collider]:
        """Predict all that could block it within a distance, and return that by key."""
        near = self.surroundings.near(around(self.x, self.y, reach), 0.0)
        found = [each for each in map(as_collider, near) if self.surroundings.may_stop(each)]
        for other in found:
            self.speculation.predict(other)
        return found

    def drift(self) -> float:
        """How far off those who ride with it may be, until they have followed their floor too."""
        return abs(self.move._carried_x) + abs(self.move._carried_y) + _NEIGHBOURHOOD

    def correct_corner(self, ahead_x: float, ahead_y: float, drift: float) -> bool:
        """Corner correction: shift sideways, by what is left of `nudge`, past what is ahead.

        `drift` is the mover's own sideways motion, which the shift must not go against.
        """
        x, y = self.x + ahead_x * _PAST_CORNER, self.y + ahead_y * _PAST_CORNER
        shift, limit = INFINITY, self.nudge_left + EPSILON
        probe = self.surroundings.probe(x, y, limit, SLOP)
        for side in (1.0, -1.0):
            if drift * side > -NOISE:
                needed = probe.exit_distance(-ahead_y * side, ahead_x * side, limit, True)
                if 0.0 < needed <= limit and needed < abs(shift):
                    shift = needed * side
        if shift == INFINITY or self.cast(-ahead_y * shift, ahead_x * shift) is not None:
            return False
        self.go_by_clear_way(self.x - ahead_y * shift, self.y + ahead_x * shift)
        self.nudge_left -= abs(shift)
        return True

    def report(self, hit: SweepHit) -> None:
        """Record a hit, and tell the Move what kind of surface it was."""
        name_surface(self.move, self.record(hit))

    def follow_floor_cell(self) -> None:
        """It may have slid on to other cells since it met the floor."""
        met = self.move._floor_contact
        if met is None or met.second.is_convex():
            return
        contact, dx, dy = met.contact(), self.x - met.first_x, self.y - met.first_y
        is_along = abs(dx * contact._normal_x + dy * contact._normal_y) <= PAD
        if is_along and (dx != 0.0 or dy != 0.0):
            later = MoverContact(met.mover, self.x, self.y, met.other, contact, 1.0, 0.0)
            later.second_x, later.second_y = met.second_x, met.second_y
            self.move._slid_to = later

    def record(self, hit: SweepHit) -> MoverContact:
        """Note what stopped it, and any other collider that stopped it in the same place."""
        met, surroundings = self.record_one(hit), self.surroundings
        normal_x, normal_y, only = hit.normal_x, hit.normal_y, surroundings.only
        for member in surroundings.scene(around(hit.x, hit.y, 0.0)).members:
            if member.collider is not hit.other:
                surroundings.only, normal = member.collider, (normal_x, normal_y)
                also = self.cast_from(hit.x, hit.y, -normal_x * PAD, -normal_y * PAD, normal)
                if also and also.normal_x * normal_x + also.normal_y * normal_y > 1.0 - NOISE:
                    also.x, also.y, also.normal_x, also.normal_y = hit.x, hit.y, normal_x, normal_y
                    self.record_one(also)
        surroundings.only = only
        return met

    def record_one(self, hit: SweepHit) -> MoverContact:
        contact = Contact(hit.normal_x, hit.normal_y, 0.0, hit.point_x, hit.point_y)
        time = min(self.travelled / self.whole_distance, 1.0) if self.whole_distance > 0.0 else 0.0
        met = MoverContact(hit.own, hit.x, hit.y, hit.other, contact, time, self.travelled)
        posed = self.speculation.pose_of(hit.other)
        met.second_x, met.second_y = posed.x, posed.y
        if posed.form is not hit.other.form:
            met.second = posed.form
        self.move._contacts.append(met)
        return met


def mover_of(speculation: Speculation, entity: i64, how: Response, is_inner: bool) -> Mover | None:
    """The one set-up of a move. None if the entity has no active shape.

    An inner move is tried out by another's, and is not the entity's own.
    """
    own = responding_colliders(speculation.world.first_collider(entity))
    if not own:
        return None
    x, y = own[0].place()
    near = Surroundings(speculation, own, x, y, how._layers)
    near.skipped_traits = IN_CROWD * isinstance(how, Crowd) | IS_BALL * isinstance(how, Bounce)
    if isinstance(how, Walk) and how._drop:
        near.skipped_flags = NOT_SOLID
    mover = Mover(near, Move(how._frame, isinstance(how, Walk) and not is_inner))
    mover.corners = [] if speculation.world.has_swept() and not is_inner else None
    return mover


def family_of(speculation: Speculation, member: Collider, frame: UpFrame) -> Mover:
    """All that is solid in the family of a solid collider, as one mover."""
    root, family = member.root_position(), speculation.world.family_colliders(member.root)
    own = [collider for collider in family if is_solid(collider.shape._form)]
    return Mover(Surroundings(speculation, own, root._x, root._y, ALL), Move(frame, False))
