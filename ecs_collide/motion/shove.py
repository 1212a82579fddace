"""Making room: shoving the crates in a mover's way, and lifting the walkers on top of it.

A work list takes the place of recursion. From near to far, each load is collected once, with the
move that it needs. From far to near, each is then swept that far, or as far as it can go.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..components.responses import Walk
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, NOISE, SLOP
from .mover import Mover, WayMaker, family_of, mover_of
from .slide import GRIP, force
from .sweep import SweepHit

# A grip that any slant stops, so that a walker is lifted straight up or not at all.
_RIGID: Final = 0.999999
# A load that was turned aside, or is concave, may be in the way again.
_MAX_ROUNDS: Final = 3
_PACK: Final = 6


@final
@mypyc_attr(acyclic=True)
class _Load:
    """A crate or a walker, and the move that it needs to make way for what `hit` it."""

    def __init__(self, body: Mover, is_lifted: bool, hit: SweepHit, by: Mover, rank: float) -> None:
        self.body, self.is_lifted, self.hit, self.by = body, is_lifted, hit, by
        # How far ahead of the mover it is.
        self.rank: Final = rank
        self.dx = self.dy = 0.0
        # The other loads that are in its way, and how far it has gone.
        self.ahead: list[Collider] = []
        self.gone = 0.0, 0.0

    def need(self, dx: float, dy: float, distance: float) -> None:
        """It must go at least a distance in a direction, besides what others need of it."""
        missing = max(distance - (self.dx * dx + self.dy * dy), 0.0)
        self.dx += dx * missing
        self.dy += dy * missing


@mypyc_attr(acyclic=True)
class Shover(WayMaker):
    """Shoves what is on `push_layers`, only sideways with `walk`. If it `lifts`, it also raises
    walkers, as a mover does that something else moves.
    """

    def __init__(self, push_layers: i64, walk: Walk | None, lifts: bool) -> None:
        self.push_layers: Final = push_layers
        self.walk: Final = walk
        self.lifts: Final = lifts
        # For a mover on a moving floor: how far off a crate's neighbours may be, until they follow.
        self.drift = 0.0
        # The work list, in order of rank and by root, and how many of them have been looked past.
        self.loads: list[_Load] = []
        self.by_root: dict[int, _Load] = {}
        self.planned: i64 = 0
        self.ahead_x = self.ahead_y = 0.0
        # The roots that have gone as far as they can for this sweep, and those that have moved.
        self.stuck: set[int] = set()
        self.moved: set[int] = set()
        # Loads that go different ways get in one another's, so those of a pack all go the same way.
        self.is_jammed = False

    def make_way(self, mover: Mover, hit: SweepHit, dx: float, dy: float) -> SweepHit | None:
        if self.planned > 0:
            return self._collect(mover, hit, dx, dy)
        start = mover.mark()
        last = self._clear(mover, hit, dx, dy)
        if last is None or not self.moved or self.moved == {last.other.root}:
            return last
        # Some went further than the mover will get: do it again for the shorter way.
        mover.rewind(start)
        dx, dy = last.x - mover.x, last.y - mover.y
        first = mover.cast(dx, dy) if last.distance > 0.0 else None
        return self._clear(mover, first, dx, dy) or last

    def _clear(self, mover: Mover, hit: SweepHit | None, dx: float, dy: float) -> SweepHit | None:
        self.stuck.clear()
        self.moved.clear()
        self.ahead_x, self.ahead_y = dx, dy
        for _ in range(_MAX_ROUNDS):
            hit = self._collect(mover, hit, dx, dy)
            if not self.loads:
                break
            self._move_loads(mover)
            hit = mover.cast(dx, dy)
        return hit

    def _collect(self, body: Mover, hit: SweepHit | None, dx: float, dy: float) -> SweepHit | None:
        """Note all that can make way for a sweep. Returns the first thing that cannot."""
        passed = self.loads[self.planned - 1].ahead if self.planned > 0 else []
        while hit is not None:
            other, share_left = hit.other, 1.0 - hit.distance / length(dx, dy)
            if self.planned > 0 or not self.lets_through(body, other):
                if not self._add_load(body, hit, dx * share_left, dy * share_left):
                    break
                passed.append(other)
                body.surroundings.ignore([other])
            hit = body.cast(dx, dy)
        body.surroundings.heed(passed)
        return hit

    def _add_load(self, body: Mover, hit: SweepHit, dx: float, dy: float) -> bool:
        """Whether what a body has hit can make way for the rest of its sweep."""
        other, frame = hit.other, body.move._frame
        if other.shape._static or other.root in self.stuck:
            return False
        is_lifted = self.planned > 0 and self.loads[self.planned - 1].is_lifted
        depth = -(dx * hit.normal_x + dy * hit.normal_y)
        is_on_top = hit.normal_up <= -frame.cos_max_slope and frame.rise(dx, dy) > 0.0
        if is_on_top and (is_lifted or (self.lifts and self.planned == 0)):
            load = self._load_of(body, hit, True)
            if load is not None:
                load.need(frame.up_x, frame.up_y, depth / -hit.normal_up)
                return True
        is_crate = other.shape._layer & self.push_layers != 0
        if is_lifted or not is_crate or not body.surroundings.skipped_own_flags:
            return False
        away_x, away_y = -hit.normal_x, -hit.normal_y
        if self.walk is not None:
            across = frame.across(dx, dy)
            if hit.normal_up >= frame.cos_max_slope or across * hit.normal_across >= 0.0:
                return False
            away_x, away_y = frame.vector(1.0 if across > 0.0 else -1.0, 0.0)
            depth = abs(across)
        elif (self.is_jammed or len(self.loads) >= _PACK) and depth > 0.0:
            depth = length(dx, dy)
            away_x, away_y = dx / depth, dy / depth
        load = self._load_of(body, hit, False)
        if load is not None:
            load.need(away_x, away_y, depth)
        return load is not None

    def _load_of(self, body: Mover, hit: SweepHit, is_lifted: bool) -> _Load | None:
        other, speculation = hit.other, body.speculation
        load = self.by_root.get(other.root)
        if load is not None or not speculation.may_move_another():
            return load
        mover = _walker(body, other) if is_lifted else _crate(body, other)
        if mover is None:
            return None
        x, y = mover.surroundings.body.centre()
        rank = (mover.x + x) * self.ahead_x + (mover.y + y) * self.ahead_y
        load = self.by_root[other.root] = _Load(mover, is_lifted, hit, body, rank)
        at: i64 = len(self.loads)
        while at > self.planned and self.loads[at - 1].rank > rank:
            at -= 1
        self.loads.insert(at, load)
        return load

    def _move_loads(self, mover: Mover) -> None:
        speculation, first = mover.speculation, self.loads[0].hit
        # The mover will get this far at least, so nothing may be squeezed into it there.
        shown, is_hidden = speculation.displacement(mover.root), mover.root in speculation.hidden
        while self.planned < len(self.loads):
            if len(self.loads) - self.planned > 2 * _PACK and not (self.is_jammed or self.walk):
                # So wide a front would only jam, so the next round plans it as a pack.
                self.is_jammed, self.loads = True, []
                break
            load = self.loads[self.planned]
            self.planned += 1
            body, x, y = load.body, load.body.x, load.body.y
            if self.drift > 0.0:
                body.predict_round(self.drift + length(load.dx, load.dy))
                ride = speculation.displacement(body.root)
                x, y = (x, y) if ride is None else (ride.x, ride.y)
            # This sweep only finds what is in the way, and is taken back.
            body.way_maker, body.x, body.y, body.is_clear = self, x, y, True
            self._force(load)
            body.way_maker, body.x, body.y, body.is_clear = None, x, y, False
        if not is_hidden:
            mover.show_at(first.x, first.y)
        self.is_jammed = self.is_jammed or len(self.loads) > _PACK
        while self.loads:
            self._move(self.loads.pop())
        if not is_hidden:
            speculation.displace(mover.root, shown)
        self.by_root.clear()
        self.planned = 0

    def _force(self, load: _Load) -> SweepHit | None:
        body, walk = load.body, self.walk
        speculation, posed = body.speculation, body.speculation.posed
        grip = GRIP if walk is None else max(walk._frame.cos_max_slope, NOISE)
        solids, memory = speculation.state.solids, speculation.state.movers.get(body.root)
        if posed and memory is not None:
            # It sees on their way only the solids that have moved since it did.
            tick = memory.tick
            speculation.posed = [p for p in posed if solids.has_moved_since(p.collider.key, tick)]
        # Concave shapes may be hooked into each other, and then only move together.
        forms = body.surroundings.body, load.by.surroundings.body
        is_hooked = not (forms[0].is_convex() and forms[1].is_convex())
        if is_hooked:
            speculation.hidden.append(load.by.root)
        stop = force(body, load.dx, load.dy, _RIGID if load.is_lifted else grip, walk, False)
        if is_hooked:
            speculation.hidden.pop()
        speculation.posed = posed
        return stop

    def _follows(self, load: _Load) -> bool:
        """It gets no deeper in one that has gone as far the same way, so that cannot stop it."""
        body, start, size = load.body, load.body.mark(), length(load.dx, load.dy)
        for other in load.ahead:
            x, y = self.by_root[other.root].gone
            along, aside = x * load.dx + y * load.dy, x * load.dy - y * load.dx
            if along >= size * (size - NOISE) and abs(aside) <= size * NOISE:
                body.surroundings.ignore([other])
        is_stopped = body.advance(load.dx, load.dy, (0.0, 0.0)) is not None
        body.surroundings.heed(load.ahead)
        if is_stopped:
            body.rewind(start)
        return not is_stopped

    def _move(self, load: _Load) -> None:
        body, x, y = load.body, load.body.x, load.body.y
        stop = None if self.is_jammed and self._follows(load) else self._force(load)
        dx, dy, speculation = body.x - x, body.y - y, body.speculation
        has_moved = length(dx, dy) > SLOP * 0.25
        if has_moved:
            before, known = speculation.mark(), speculation.displacement(body.root)
            new = body.show_at(body.x, body.y)
            if known is not None:
                new.followed = known.followed
                new.shove_x, new.shove_y = known.shove_x, known.shove_y
                new.is_shoved, new.is_lifted = known.is_shoved, known.is_lifted
            if load.is_lifted:
                new.is_lifted = True
            else:
                new.is_shoved, new.shove_x, new.shove_y = True, new.shove_x + dx, new.shove_y + dy
            # A slanted surface may have turned it into another part of what shoves it.
            if abs(dx * load.dy - dy * load.dx) > SLOP * length(dx, dy) and _is_in_shover(load):
                speculation.undo(before)
                has_moved = False
        if has_moved:
            self.moved.add(body.root)
            load.gone = dx, dy
        # In a pack, only what cannot be shoved is a reason to give up.
        may_retry = len(self.by_root) > _PACK
        if stop is not None:
            root, shape = stop.other.root, stop.other.shape
            is_crate = may_retry and shape._layer & self.push_layers != 0 and not shape._static
            may_retry = (is_crate or root in self.by_root) and root not in self.stuck
        if may_retry and self.walk is None:
            self.is_jammed = True
        elif stop is not None or not has_moved:
            self.stuck.add(body.root)


def _crate(body: Mover, other: Collider) -> Mover | None:
    crate = family_of(body.speculation, other, body.move._frame)
    return None if any(member.shape._static for member in crate.surroundings.own) else crate


def _walker(body: Mover, other: Collider) -> Mover | None:
    speculation, root = body.speculation, other.root
    memory, known = speculation.state.active_walker(root), speculation.displacement(root)
    if memory is None or memory.walk is None or (known is not None and known.is_shoved):
        return None
    return mover_of(speculation, root, memory.walk, True)


def _is_in_shover(load: _Load) -> bool:
    shover, x, y = load.by.surroundings, load.hit.x, load.hit.y
    return any(shover.overlaps(each, x, y, EPSILON, True) for each in load.body.surroundings.own)
