"""Making room: forcing a mover along, and shoving what is in its way."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..components.responses import Walk
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, NOISE, SLOP
from .move_result import Move
from .mover import Leg, Mover, WayMaker
from .obstacle_cast import ObstacleHit
from .travel import Deflector
from .trial import MAX_DEPTH, Trial
from .walk import Walker

# The sine of the narrowest wedge that squeezes a mover out, 25 degrees. A narrower one grips it.
GRIP: Final = 0.42
# A grip that any slant stops, so that a walker is lifted straight up or not at all.
_RIGID: Final = 0.999999
_MAX_LEGS: Final = 64
_MAX_STALLS: Final = 2
_MAX_OBSTACLES: Final = 256


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class _Forcer(Deflector):
    """Goes along each surface as far as it takes to make a distance in the original direction."""

    def __init__(self, mover: Mover, dx: float, dy: float, grip: float) -> None:
        super().__init__(mover)
        self.leg_x, self.leg_y = dx, dy
        self.distance_left = length(dx, dy)
        self.preferred_x = dx / self.distance_left
        self.preferred_y = dy / self.distance_left
        self.grip = grip
        self.stopped_by: ObstacleHit | None = None

    def deflect(self, hit: ObstacleHit, stalls: i64) -> bool:
        self.distance_left *= 1.0 - hit.distance / length(self.leg_x, self.leg_y)
        into = self.preferred_x * hit.normal_x + self.preferred_y * hit.normal_y
        along_x = self.preferred_x - hit.normal_x * into
        along_y = self.preferred_y - hit.normal_y * into
        pace = length(along_x, along_y)
        if pace < self.grip or stalls > _MAX_STALLS:
            self.stopped_by = hit
            return False
        scale = self.distance_left / (pace * pace)
        self.leg_x, self.leg_y = along_x * scale, along_y * scale
        return True


def force(
    mover: Mover, dx: float, dy: float, grip: float, walk: Walk | None, takes_steps: bool
) -> ObstacleHit | None:
    """Move it without loss of pace along slanted surfaces. Returns what stopped it short.

    With `walk`, a sideways force also takes it over rough ground.
    """
    if dx == 0.0 and dy == 0.0:
        return None
    forcer = _Forcer(mover, dx, dy, grip)
    forcer.travel(_MAX_LEGS)
    hit = forcer.stopped_by
    if hit is None or walk is None:
        return hit
    sideways = walk._frame.across(forcer.preferred_x, forcer.preferred_y)
    step = walk._step if takes_steps else 0.0
    if abs(sideways) < GRIP or (hit.obstacle.pixel_size == 0.0 and step == 0.0):
        return hit
    return None if _walks(mover, walk, forcer.distance_left / sideways, step) else hit


def _walks(mover: Mover, walk: Walk, across: float, step: float) -> bool:
    """Whether it gets all the way on foot. What it meets is not part of its Move."""
    x, y, move, nudge = mover.x, mover.y, mover.move, mover.nudge_left
    mover.move, mover.nudge_left = Move(walk._frame, True), 0.0
    walker = Walker(mover, walk)
    walker.ground.step = step
    dx, dy = walk._frame.vector(across, 0.0)
    walker.walk(dx, dy)
    mover.move, mover.nudge_left = move, nudge
    return abs(walk._frame.across(mover.x - x, mover.y - y) - across) <= SLOP


@mypyc_attr(acyclic=True)
class Shover(WayMaker):
    """Shoves crates ahead of a mover, in chains. With `walk`, only sideways."""

    def __init__(self, trial: Trial, push_layers: i64, walk: Walk | None) -> None:
        self.trial: Final = trial
        self.push_layers: Final = push_layers
        self.walk: Final = walk
        # Whether walkers on top of the mover are lifted, as they are when something else moves it.
        self.lifts = False
        # The roots that have gone as far as they can for this leg, and those that were shoved.
        self.stuck: list[int] = []
        self.shoved: list[int] = []
        # For a mover on a moving floor: how far off a crate's neighbours may be, until they follow.
        self.drift = 0.0

    def make_way(self, mover: Mover, hit: ObstacleHit, leg: Leg) -> ObstacleHit | None:
        self.shoved.clear()
        start = mover.mark()
        last = self._clear(mover, hit, leg)
        if last is None or not self.shoved:
            return last
        if len(self.shoved) == 1 and self.shoved[0] == mover.near.collider_of(last.obstacle).root:
            return last
        # Some were shoved further than the mover will get: do it again for the shorter way.
        mover.rewind(start)
        dx, dy = last.x - mover.x, last.y - mover.y
        first = mover.cast(dx, dy, leg[2], leg[3]) if last.distance > 0.0 else None
        sooner = None if first is None else self._clear(mover, first, (dx, dy, leg[2], leg[3]))
        # The Move is to name all that stopped it there.
        mover.near.gather_round(last.x, last.y, 1.0)
        return sooner or last

    def _clear(self, mover: Mover, hit: ObstacleHit, leg: Leg) -> ObstacleHit | None:
        self.stuck.clear()
        dx, dy, preferred_x, preferred_y = leg
        for _ in range(_MAX_OBSTACLES):
            share_left = 1.0 - hit.distance / length(dx, dy)
            if not self.gives_way(mover, hit, dx * share_left, dy * share_left):
                break
            mover.near.forget_gathered()
            following = mover.cast(dx, dy, preferred_x, preferred_y)
            if following is None:
                return None
            hit = following
        return hit

    def gives_way(self, mover: Mover, hit: ObstacleHit, dx: float, dy: float) -> bool:
        """Try to get what was hit out of the way of the rest of a leg."""
        other = mover.near.collider_of(hit.obstacle)
        if other.root in self.stuck or other.shape._static:
            return False
        depth = -(dx * hit.normal_x + dy * hit.normal_y)
        frame = mover.move._frame
        normal_up = frame.rise(hit.normal_x, hit.normal_y)
        if self.lifts and normal_up <= -frame.cos_max_slope and frame.rise(dx, dy) > 0.0:
            lift_x, lift_y = frame.vector(0.0, depth / -normal_up)
            if self._lift(mover, other, lift_x, lift_y):
                return True
        if not self.is_crate(other) or mover.near.is_all_sensor():
            return False
        if self.walk is None:
            return self._shove(mover, hit, -hit.normal_x * depth, -hit.normal_y * depth, GRIP)
        across = frame.across(dx, dy)
        is_floor = normal_up >= frame.cos_max_slope
        if is_floor or across * frame.across(hit.normal_x, hit.normal_y) >= 0.0:
            return False
        shove_x, shove_y = frame.vector(across, 0.0)
        return self._shove(mover, hit, shove_x, shove_y, max(frame.cos_max_slope, NOISE))

    def is_crate(self, other: Collider) -> bool:
        return other.shape._layer & self.push_layers != 0

    def for_next_in_chain(self) -> Shover:
        shover = Shover(self.trial, self.push_layers, self.walk)
        shover.drift = self.drift
        return shover

    def _shove(self, mover: Mover, hit: ObstacleHit, dx: float, dy: float, grip: float) -> bool:
        other = mover.near.collider_of(hit.obstacle)
        trial, root = self.trial, other.root
        if not trial.may_go_deeper(MAX_DEPTH):
            return False
        crate = trial.family_as_mover(other, mover.move._frame)
        if any(member.shape._static for member in crate.near.own_colliders):
            crate.near.release()
            return False
        known = trial.displacement(root)
        x, y = crate.x, crate.y
        crate.way_maker = self.for_next_in_chain()
        if self.drift > 0.0:
            trial.forecast_round(crate, self.drift + length(dx, dy))
        before = trial.displaced
        self._force_aside(mover, crate, dx, dy, grip)
        has_moved = length(crate.x - x, crate.y - y) > SLOP * 0.25
        if has_moved:
            displacement = trial.show_at(crate, crate.x, crate.y)
            displacement.is_shoved = True
            displacement.is_lifted = known is not None and known.is_lifted
            displacement.shoved_from_x = x if known is None else known.shoved_from_x
            displacement.shoved_from_y = y if known is None else known.shoved_from_y
            # A slanted surface may have turned it into another part of the mover.
            is_turned = abs((crate.x - x) * dy - (crate.y - y) * dx) > SLOP * length(dx, dy)
            has_moved = not (is_turned and _is_in_any(mover, hit, crate.near.own_colliders))
        if not has_moved:
            trial.displaced = before
        elif root not in self.shoved:
            self.shoved.append(root)
        crate.near.release()
        return has_moved

    def _force_aside(self, mover: Mover, other: Mover, dx: float, dy: float, grip: float) -> None:
        trial, posed = self.trial, self.trial.posed
        trial.posed = trial.posed_for(other.root())
        trial.wait(mover)
        if force(other, dx, dy, grip, self.walk, False) is not None:
            self.stuck.append(other.root())
        trial.resume()
        trial.posed = posed

    def _lift(self, mover: Mover, other: Collider, dx: float, dy: float) -> bool:
        """Raise a walker that is on top of the mover, or just above it."""
        trial = self.trial
        memory, known = trial.state.active_walker(other.root), trial.displacement(other.root)
        if (
            memory is None
            or (known is not None and known.is_shoved)
            or not trial.may_go_deeper(MAX_DEPTH)
        ):
            return False
        load = trial.walker_as_mover(memory)
        if load is None:
            return False
        x, y = load.x, load.y
        load.way_maker = lifter = Shover(trial, 0, None)
        lifter.lifts = True
        self._force_aside(mover, load, dx, dy, _RIGID)
        has_moved = length(load.x - x, load.y - y) > SLOP * 0.25
        if has_moved:
            trial.show_at(load, load.x, load.y).is_lifted = True
        load.near.release()
        return has_moved


def _is_in_any(mover: Mover, hit: ObstacleHit, colliders: list[Collider]) -> bool:
    return any(mover.near.overlaps(other, hit.x, hit.y, EPSILON, True) for other in colliders)
