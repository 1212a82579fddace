"""Where a mover that goes in a straight line first strikes an obstacle."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import mypyc_attr

from ..geometry.clipping import facing_span, touch_point
from ..geometry.convex import ONE_WAY, SEGMENT, SENSOR
from ..geometry.ray import INSIDE, Ray, miss
from ..geometry.signed_distance import separation
from ..geometry.tolerances import EPSILON, INFINITY, NOISE, SLOP
from ..narrowphase.normal_cones import Cones, is_corner
from ..narrowphase.shape_cast import ShapeCast, is_inner_edge, one_way_normal
from .obstacles import UNLIMITED, Obstacle, ObstacleSet

# A long way is gathered in strides, which shrink where pieces are dense.
_FIRST_STRIDE: Final = 64.0
_SHORTEST_STRIDE: Final = 8.0
_MOST_PER_STRIDE: Final = 256
_MARGIN: Final = 2.0

_PATH: Final = Ray(0.0, 0.0, 0.0, 0.0, SLOP)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class ObstacleHit:
    """The mover stops at (x, y), flush with an obstacle, after `distance`."""

    def __init__(
        self,
        obstacle: Obstacle,
        distance: float,
        x: float,
        y: float,
        normal_x: float,
        normal_y: float,
    ) -> None:
        self.obstacle = obstacle
        self.distance = distance
        self.x = x
        self.y = y
        self.normal_x = normal_x
        self.normal_y = normal_y

    def point(self) -> tuple[float, float]:
        return _point_on(self.obstacle, self.x, self.y, self.normal_x, self.normal_y)

    def is_at_corner(self) -> bool:
        return is_corner(self.obstacle.minkowski, self.x, self.y)

    def face_ahead(self, dx: float, dy: float) -> float:
        """How far the mover can slide along the struck face, in a direction, before it ends."""
        low, high = facing_span(
            self.obstacle.minkowski, self.x, self.y, self.normal_x, self.normal_y
        )
        return high if dy * self.normal_x - dx * self.normal_y > 0.0 else -low


def _point_on(
    obstacle: Obstacle, x: float, y: float, normal_x: float, normal_y: float
) -> tuple[float, float]:
    piece = obstacle.piece
    return touch_point(obstacle.own_piece, x, y, piece, normal_x, normal_y, piece.radius)


def cast_obstacles(
    near: ObstacleSet,
    x: float,
    y: float,
    move_x: float,
    move_y: float,
    preferred_x: float,
    preferred_y: float,
) -> ObstacleHit | None:
    """Of several strikes at once, the one whose normal is nearest the liked direction."""
    path = _PATH
    path.aim(x, y, move_x, move_y)
    if near.covers(x, y) and near.covers(x + move_x, y + move_y):
        return _among_gathered(near, path, preferred_x, preferred_y)
    done = 0.0
    stride = _FIRST_STRIDE
    while True:
        end = min(done + stride, path.length)
        if not _gather_along(near, path, done, end):
            stride = (end - done) * 0.25
            continue
        hit = _among_gathered(near, path, preferred_x, preferred_y)
        if end == path.length or (hit is not None and hit.distance <= end):
            return hit
        done = end
        stride = max(stride * 2.0, done * NOISE)


def _gather_along(near: ObstacleSet, path: Ray, start: float, end: float) -> bool:
    start_x, start_y = path.at(start)
    end_x, end_y = path.at(end)
    is_short = end - start <= max(_SHORTEST_STRIDE, start * NOISE * 8.0)
    return near.gather(
        min(start_x, end_x) - _MARGIN,
        min(start_y, end_y) - _MARGIN,
        max(start_x, end_x) + _MARGIN,
        max(start_y, end_y) + _MARGIN,
        UNLIMITED if is_short else _MOST_PER_STRIDE,
    )


def _among_gathered(
    near: ObstacleSet, path: Ray, preferred_x: float, preferred_y: float
) -> ObstacleHit | None:
    best: Obstacle | None = None
    nearest = INFINITY
    best_score = best_x = best_y = 0.0
    left, top, right, bottom = path.box(path.length)
    for i in range(near.first, near.count):
        obstacle = near.obstacles[i]
        if not obstacle.reaches(left, top, right, bottom):
            continue
        distance, normal_x, normal_y = strike_on(near, obstacle, path)
        if distance == INFINITY or distance > nearest + SLOP:
            continue
        x, y = path.at(distance)
        # A corner may be one end of a seam, so it gives way to any face.
        score = normal_x * preferred_x + normal_y * preferred_y
        if is_corner(obstacle.minkowski, x, y):
            score -= 4.0
        if distance < nearest - SLOP or score > best_score + NOISE:
            best, best_score, best_x, best_y = obstacle, score, normal_x, normal_y
        nearest = min(nearest, distance)
    if near.has_segments:
        in_seam = _segment_in_own_seam(near, path, nearest)
        if in_seam is not None:
            return in_seam
    if best is None:
        return None
    # Closing a gap that is only rounding would make a resting mover shiver.
    if nearest < SLOP * 0.25:
        nearest = 0.0
    x, y = path.at(nearest)
    if best_score < -2.0 and not best.is_one_way():
        best_x, best_y = cones_at(near, x, y, False).best_normal(
            path.dx, path.dy, preferred_x, preferred_y
        )
    blocked = best.minkowski
    if blocked.is_aabb:
        # Land on the very number, so that whole pixels stay whole.
        flush_x = blocked.left - blocked.radius if best_x < 0.0 else blocked.right + blocked.radius
        flush_y = blocked.top - blocked.radius if best_y < 0.0 else blocked.bottom + blocked.radius
        if best_y == 0.0 and abs(flush_x - x) <= SLOP:
            x = flush_x
        elif best_x == 0.0 and abs(flush_y - y) <= SLOP:
            y = flush_y
    return ObstacleHit(best, nearest, x, y, best_x + 0.0, best_y + 0.0)


def _segment_in_own_seam(near: ObstacleSet, path: Ray, nearest: float) -> ObstacleHit | None:
    """A segment in line with a seam of the mover only grazes each piece, yet would run into it."""
    hit: ObstacleHit | None = None
    tried: set[tuple[int, int]] = set()
    for i in range(near.first, near.count):
        obstacle = near.obstacles[i]
        own, other = near.own_colliders[obstacle.own], near.others[obstacle.other]
        if own.form.is_convex() or not obstacle.piece.flags & SEGMENT or obstacle.is_one_way():
            continue
        piece, key = obstacle.piece, (int(obstacle.own), int(obstacle.other))
        if (
            abs(piece.normal_xs[0] * path.dx + piece.normal_ys[0] * path.dy) > EPSILON
            or key in tried
        ):
            continue
        tried.add(key)
        touch = ShapeCast(own.form, path, SENSOR | ONE_WAY)
        touch.skipped_mover_flags = SENSOR
        touch.leaves_start = True
        x, y = near.place_of(other, own)
        if touch.against(other.form, x, y, nearest) and touch.distance < nearest - EPSILON:
            nearest = touch.distance
            x, y = path.at(nearest)
            hit = ObstacleHit(obstacle, nearest, x, y, touch.normal_x, touch.normal_y)
    return hit


def strike_on(near: ObstacleSet, obstacle: Obstacle, path: Ray) -> tuple[float, float, float]:
    """The distance and normal at which one obstacle stops a path, as from `Path.hit`."""
    blocked = obstacle.minkowski
    distance, normal_x, normal_y = path.cast(blocked)
    if distance == INFINITY:
        return miss()
    if distance == INSIDE:
        # What it is already in, it may leave or slide along, but not enter further.
        gap, normal_x, normal_y = separation(blocked, path.x, path.y)
        if normal_x * path.dx + normal_y * path.dy > -NOISE:
            return miss()
        if obstacle.is_one_way() and gap < -EPSILON:
            return miss()
        distance = 0.0
    if obstacle.is_one_way():
        piece = obstacle.piece
        normal_x, normal_y = one_way_normal(blocked, piece, path, distance, normal_x, normal_y)
        if normal_x == 0.0 and normal_y == 0.0:
            return miss()
        x, y = path.at(distance)
        other = near.others[obstacle.other]
        point = _point_on(obstacle, x, y, normal_x, normal_y)
        if is_inner_edge(other.form, other.x, other.y, piece, point, normal_x, normal_y):
            return miss()
    return distance, normal_x, normal_y


def cones_at(near: ObstacleSet, x: float, y: float, with_one_way: bool) -> Cones:
    """The normals of everything that the mover touches at a position."""
    cones = Cones()
    for i in range(near.first, near.count):
        if with_one_way or not near.obstacles[i].is_one_way():
            cones.add_if_touching(near.obstacles[i].minkowski, x, y)
    return cones
