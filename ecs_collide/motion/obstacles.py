"""The solid pieces near a mover, gathered once, each as the set of positions that it blocks.

From there on the mover is a point among convex obstacles, whatever its shape.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.hash_grid import Entry
from ..colliders.collider import Collider, as_collider, sort_by_key
from ..colliders.pairing import may_block
from ..forms.form import Form
from ..forms.tiles import basis_of
from ..geometry.convex import ONE_WAY, PIXEL, SEGMENT, SENSOR, Convex
from ..geometry.minkowski import minkowski_difference
from ..geometry.ray import exit_distance
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, LARGEST, PAD, SLOP
from ..narrowphase.depenetration import Depenetration
from ..narrowphase.internal_edges import enters_seam, segment_ray
from ..narrowphase.piece_pairs import PairSearch

UNLIMITED: Final = 1 << 60
_MAX_KEPT: Final = 1024


def is_solid(form: Form | None) -> bool:
    """Whether any piece of a form is no sensor."""
    if form is None:
        return False
    return not form.any_flags() & SENSOR or form.filtered(False) is not None


@final
class Obstacle:
    """One piece of a mover against one piece of another collider."""

    def __init__(self) -> None:
        self.minkowski = Convex()
        self.own_piece = Convex()
        self.piece = Convex()
        # Indices into the lists of the set: obstacles are reused, and must not hold colliders.
        self.own: i64 = 0
        self.other: i64 = 0
        # The size of a pixel, if the piece is made of them.
        self.pixel_size = 0.0

    def reaches(self, left: float, top: float, right: float, bottom: float) -> bool:
        """Whether its bounds reach into a range of positions by more than rounding."""
        blocked = self.minkowski
        grow = blocked.radius - SLOP * 0.25
        return (
            blocked.top - grow < bottom
            and blocked.left - grow < right
            and blocked.right + grow > left
            and blocked.bottom + grow > top
        )

    def is_one_way(self) -> bool:
        return self.piece.flags & ONE_WAY != 0


@final
class ObstacleSet(PairSearch):
    """The configuration-space obstacles of one mover. After `gather`, they are those from `first`
    up to `count`, each against `others[obstacle.other]`.
    """

    def __init__(self, broad_phase: BroadPhase, pool: ObstaclePool) -> None:
        super().__init__()
        self.broad_phase: Final = broad_phase
        self.pool: Final = pool
        self.own_colliders: list[Collider] = []
        self.others: list[Collider] = []
        self.near: list[Entry] = []
        self.obstacles: list[Obstacle] = []
        # The latest gathering is this range of the obstacles. The caller may still be looking at an
        # earlier one, so they are reused only by the next move.
        self.first: i64 = 0
        self.count: i64 = 0
        self.most: i64 = UNLIMITED
        self.own: i64 = 0
        self.skipped_moving_flags = SENSOR
        # Where the mover's position was when its colliders were last placed.
        self.origin_x = self.origin_y = 0.0
        self.layers: i64 = 0
        self.only_static = self.skips_crowd = False
        self.ignored_root: i64 = -1
        self.largest_pixel = 0.0
        self.has_segments = False

    def reset(self, layers: i64) -> None:
        self.layers = layers
        self.skipped_flags = self.skipped_moving_flags = SENSOR
        self.only_static = self.skips_crowd = False
        self.ignore_root(-1)
        self.largest_pixel = 0.0
        self.has_segments = False
        self.first = self.count = 0

    def add_own(self, first: Collider) -> bool:
        """Take an entity's solid colliders for the mover, or else its sensors, if it has any."""
        own = self.own_colliders
        for wants_solid in (True, False):
            collider: Collider | None = first
            while collider is not None:
                if collider.is_active() and is_solid(collider.shape._form) == wants_solid:
                    own.append(collider)
                collider = collider.sibling
            if own:
                self.origin_x, self.origin_y = own[0].place()
                self.skipped_moving_flags = SENSOR if wants_solid else 0
                return True
        return False

    def add_family(self, members: list[Collider], x: float, y: float) -> None:
        """Take all that is solid in a family for the mover, whose root is at (x, y)."""
        for member in members:
            if is_solid(member.shape._form):
                self.own_colliders.append(member)
        self.origin_x, self.origin_y = x, y

    def skip_one_way(self) -> None:
        self.skipped_flags |= ONE_WAY

    def release(self) -> None:
        """Let go of the colliders, and go back to the pool."""
        self.own_colliders.clear()
        self.others.clear()
        self.pool.spare.append(self)

    def ignore_root(self, root: i64) -> None:
        self.ignored_root = root
        self._cover_nothing()

    def _cover_nothing(self) -> None:
        self.positions = (INFINITY, INFINITY, -INFINITY, -INFINITY)

    def blocks(self, own: Collider, other: Collider) -> bool:
        return (
            other.form.flags & self.skipped_flags == 0
            and may_block(own, other, self.layers)
            and other.root != self.ignored_root
            and (other.shape._static or not self.only_static)
            and not (self.skips_crowd and other.in_crowd)
        )

    def _offset(self, own: Collider) -> tuple[float, float]:
        """Not zero only for the children of a family that is pushed as one."""
        x, y = own.place()
        return x - self.origin_x, y - self.origin_y

    def place_of(self, other: Collider, own: Collider) -> tuple[float, float]:
        """Where another collider is, as if `own` were at the mover's position."""
        x, y = other.place()
        offset_x, offset_y = self._offset(own)
        return x - offset_x, y - offset_y

    def _find_near(
        self, own: Collider, left: float, top: float, right: float, bottom: float
    ) -> None:
        x, y = self._offset(own)
        form = own.form
        self.broad_phase.query_box(
            left + x + form.left,
            top + y + form.top,
            right + x + form.right,
            bottom + y + form.bottom,
            own.shape._collides_with & self.layers,
            self.near,
        )
        sort_by_key(self.near)

    def covers(self, x: float, y: float) -> bool:
        left, top, right, bottom = self.positions
        return left <= x <= right and top <= y <= bottom

    def gather(self, left: float, top: float, right: float, bottom: float, most: i64) -> bool:
        """Find the obstacles for a range of positions. Gives up if there are more than `most`."""
        if self.count > _MAX_KEPT:
            self.obstacles = []
            self.count = 0
        self.first = self.count
        self.most = most
        self.limit = LARGEST
        self.positions = (left, top, right, bottom)
        for number in range(len(self.own_colliders)):
            self.own = number
            own = self.own_colliders[number]
            self._find_near(own, left, top, right, bottom)
            for entry in self.near:
                other = as_collider(entry)
                if self.blocks(own, other) and not self.stopped():
                    self.others.append(other)
                    x, y = self.place_of(other, own)
                    self.search(own.form, other.form, x, y)
            self.near.clear()
        if self.stopped():
            self._cover_nothing()
        return not self.stopped()

    def gather_round(self, x: float, y: float, reach: float) -> None:
        if not (self.covers(x - PAD, y - PAD) and self.covers(x + PAD, y + PAD)):
            self.gather(x - reach, y - reach, x + reach, y + reach, UNLIMITED)

    def take(self, piece: Convex) -> None:
        if self.count == len(self.obstacles):
            self.obstacles.append(Obstacle())
        obstacle = self.obstacles[self.count]
        self.count += 1
        minkowski_difference(obstacle.minkowski, self.moving, piece)
        obstacle.own_piece.set_copy(self.moving)
        obstacle.piece.set_copy(piece)
        obstacle.own = self.own
        obstacle.other = len(self.others) - 1
        obstacle.pixel_size = basis_of(self.others[-1].form).scale if piece.flags & PIXEL else 0.0
        self.largest_pixel = max(self.largest_pixel, obstacle.pixel_size)
        self.has_segments = self.has_segments or (piece.flags | self.moving.flags) & SEGMENT != 0
        if self.count - self.first > self.most:
            self.stop()

    def deepest_at(self, x: float, y: float) -> tuple[Obstacle | None, float]:
        """The solid obstacle that a position is deepest in, and how deep."""
        self.gather_round(x, y, 8.0)
        deepest: Obstacle | None = None
        depth = 0.0
        for i in range(self.first, self.count):
            obstacle = self.obstacles[i]
            if not obstacle.reaches(x, y, x, y):
                continue
            gap = separation(obstacle.minkowski, x, y)[0]
            if -gap > depth and not obstacle.is_one_way():
                deepest, depth = obstacle, -gap
        if self.has_segments and depth <= EPSILON:
            in_seam = self._segment_in_seam(x, y)
            if in_seam is not None:
                return in_seam, PAD
        return deepest, depth

    def _segment_in_seam(self, x: float, y: float) -> Obstacle | None:
        """A segment along a seam of the other side is inside it, yet only touches each piece."""
        touched: list[Obstacle] = []
        from_above = from_below = False
        for i in range(self.first, self.count):
            obstacle = self.obstacles[i]
            if (obstacle.own_piece.flags | obstacle.piece.flags) & SEGMENT:
                gap, normal_x, normal_y = separation(obstacle.minkowski, x, y)
                if gap <= EPSILON and not obstacle.is_one_way():
                    touched.append(obstacle)
                    is_above = normal_y < 0.0 or (normal_y == 0.0 and normal_x < 0.0)
                    from_above, from_below = from_above or is_above, from_below or not is_above
        if from_above and from_below:
            for obstacle in touched:
                if self._lies_in_seam(obstacle, x, y):
                    return obstacle
        return None

    def _lies_in_seam(self, obstacle: Obstacle, x: float, y: float) -> bool:
        own, other = self.own_colliders[obstacle.own], self.others[obstacle.other]
        if obstacle.piece.is_segment():
            ray = segment_ray(obstacle.piece, 0.0, 0.0)
            return enters_seam(ray, own.form, x, y, self.skipped_moving_flags) < INFINITY
        ray = segment_ray(obstacle.own_piece, x, y)
        other_x, other_y = self.place_of(other, own)
        return enters_seam(ray, other.form, other_x, other_y, SENSOR | ONE_WAY) < INFINITY

    def is_free(self, x: float, y: float) -> bool:
        return self.deepest_at(x, y)[1] <= SLOP

    def clearance(
        self, x: float, y: float, dx: float, dy: float, limit: float, whole: bool
    ) -> float:
        """How far to go in a direction to be free, or more than `limit`.

        With `whole`, free of each obstacle's whole width, not just of the part that is here.
        """
        distance = 0.0
        while distance <= limit:
            at_x, at_y = x + dx * distance, y + dy * distance
            obstacle, depth = self.deepest_at(at_x, at_y)
            if obstacle is None or depth <= SLOP:
                break
            blocked = obstacle.minkowski
            hop = (
                blocked.support_distance(at_x, at_y, dx, dy)
                if whole
                else exit_distance(blocked, at_x, at_y, dx, dy)
            )
            # The hop is zero for a segment in a seam, which only touches the piece.
            hop = max(hop, depth)
            if distance + hop <= distance:
                return INFINITY
            distance += hop
        return distance

    def escape_from(
        self, x: float, y: float, limit: float, least: float
    ) -> tuple[float, float] | None:
        """The shortest push within `limit` that leaves no solid piece deeper than `least`."""
        escape = Depenetration(x, y, least, SENSOR | ONE_WAY)
        escape.skipped_moving_flags = self.skipped_moving_flags
        for own in self.own_colliders:
            self._find_near(own, x - limit, y - limit, x + limit, y + limit)
            for entry in self.near:
                other = as_collider(entry)
                if self.blocks(own, other):
                    at_x, at_y = self.place_of(other, own)
                    escape.add(own.form, other.form, at_x, at_y)
            self.near.clear()
        return escape.shortest(limit)


@final
class ObstaclePool:
    """A world's idle sets, kept for their buffers. A move within a move takes a second one."""

    def __init__(self) -> None:
        self.spare: list[ObstacleSet] = []

    def take(self, broad_phase: BroadPhase, layers: i64) -> ObstacleSet:
        near = self.spare.pop() if self.spare else ObstacleSet(broad_phase, self)
        near.reset(layers)
        return near
