"""What the world does to a mover before its own motion: carry it, push it, or crush it.

Riders move one at a time, in any order, so some have followed their floor and some have not. A move
sees each of the latter where it is going to be, which it finds by solving that part of its move.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..components.responses import Walk
from .carry import carry, floor_has_moved, floor_of, still_stands, tipping
from .mover import Mover
from .push import PushSolver
from .pushers import find_pushers
from .shove import Shover
from .state import NO_KEY, MoverMemory
from .step_out import step_out
from .trial import MAX_DEPTH, Trial


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Forecasts(Trial):
    def forecast(self, other: Collider) -> bool:
        return self._forecast(other, 0)

    def _forecast(self, other: Collider, depth: i64) -> bool:
        if other.shape._static or not self.state.riders:
            return False
        root = other.root
        memory = self.state.active_walker(root)
        if memory is None or self.displacement(root) is not None or self.is_waiting(root):
            return False
        floor = floor_of(self, memory)
        if floor is not None and depth < MAX_DEPTH:
            # From the bottom of a stack up. That may already settle this one.
            self._forecast(floor, depth + 1)
            if self.displacement(root) is not None:
                return True
        solids = self.state.solids
        may_be_pushed = solids.any_since(memory.tick) and solids.any_near(other.box())
        if not (may_be_pushed or (floor is not None and floor_has_moved(self, memory, floor))):
            return False
        if self.posed is not None or not self.may_go_deeper():
            return False
        mover = self.walker_as_mover(memory)
        if mover is None:
            return False
        follow_solids(self, mover, memory, memory.walk, 0, 0.0)
        self.wait(mover)
        if not mover.move.crushed:
            step_out(self, mover, False)
        self.resume()
        self.show_at(mover, mover.x, mover.y)
        mover.near.release()
        return True


def is_still_crushed(mover: Mover, memory: MoverMemory) -> bool:
    x, y = mover.x, mover.y
    return memory.crushed and memory.is_at(x, y) and mover.near.overlaps_solid(x, y)


def follow_solids(
    trial: Trial,
    mover: Mover,
    memory: MoverMemory,
    walk: Walk | None,
    push_layers: i64,
    own_rise: float,
) -> None:
    """Carry and push a mover, which is about to go up by `own_rise`. Sets the Move's `crushed`."""
    if is_still_crushed(mover, memory):
        mover.move.crushed = True
        return
    floor = None if walk is None else floor_of(trial, memory)
    if floor is not None:
        if trial.forecast(floor):
            mover.near.forget_gathered()
        if floor_has_moved(trial, memory, floor) and still_stands(mover, memory, floor):
            carry(trial, mover, memory, floor)
            mover.was_carried = True
            mover.off_ground = tipping(mover, memory, floor)
    if trial.state.solids.any_since(memory.tick):
        _push(trial, mover, memory, walk, push_layers, own_rise)
    mover.travelled = 0.0


def _push(
    trial: Trial,
    mover: Mover,
    memory: MoverMemory,
    walk: Walk | None,
    push_layers: i64,
    own_rise: float,
) -> None:
    pushers = find_pushers(trial, mover, memory, 0.0)
    if not pushers:
        return
    move, start = mover.move, mover.mark()
    carried_x, carried_y = move._carried_x, move._carried_y
    solver = PushSolver(trial, mover, pushers, Shover(trial, push_layers, walk))
    solver.walk = walk
    solver.floor_key = NO_KEY if walk is None else memory.floor_key
    move.crushed = not solver.run(0.0)
    frame, dx, dy = move._frame, mover.x - start[0], mover.y - start[1]
    if solver.was_pushed:
        mover.was_pushed = True
        if memory.floor_key != NO_KEY:
            mover.off_ground += abs(frame.across(dx, dy)) * frame.tan_max_slope
    elif not move.crushed and frame.rise(dx, dy) <= own_rise and not solver.any_pushes():
        # It jumps faster than the one-way floor rose.
        mover.rewind(start)
        move._carried_x, move._carried_y = carried_x, carried_y
