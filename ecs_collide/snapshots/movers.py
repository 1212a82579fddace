"""What movers remember, as nested tuples of numbers: equal for states that would behave alike."""

from __future__ import annotations

from bisect import bisect_right
from typing import Any

from mypy_extensions import i64

from ..components.responses import Walk
from ..forms.form import Disc
from ..geometry.basis import Basis, make_basis
from ..motion.core_guard import core_of
from ..motion.solid_paths import Pose, SolidPath, SolidPaths
from ..motion.state import NO_KEY, MotionState, MoverMemory


def save_movers(state: MotionState) -> tuple[Any, ...]:
    # Only a tick's rank among these matters, so that is what is saved.
    ticks = sorted({int(pose.tick) for path in state.solids.moving.values() for pose in path.poses})
    movers = [_save_mover(state, state.movers[entity], ticks) for entity in sorted(state.movers)]
    return _save_solids(state.solids, ticks), tuple(movers)


def load_movers(state: MotionState, value: Any) -> None:
    """Once the world is in sync with its restored components."""
    solids, movers = value
    state.solids, state.heap_proof = _load_solids(solids), None
    for old in list(state.movers.values()):
        state.forget(old)
    for entity, move, walk, floor, neighbours, predictions, *since_format_1 in movers:
        memory = state.memory_of(entity)
        memory.key, memory.x, memory.y, memory.tick, memory.frame = move[:5]
        memory.crushed = bool(move[5])
        memory.walk = _load_walk(walk)
        memory.predicted_by, memory.predictions = predictions[:2]
        for given, x, y in predictions[2:]:
            state.keep_prediction(memory, given, (x, y))
        if floor:
            memory.floor_key, memory.floor_basis = floor[0], _load_basis(floor[1])
            memory.floor_x, memory.floor_y, memory.foot_x, memory.foot_y = floor[2]
            state.list_under(memory, memory.floor_key)
        if neighbours:
            memory.neighbours = list(neighbours[0])
        core, drop = since_format_1 or ((), ())
        memory.clear_form = Disc(core[0], core[1], 0.0, 0) if core else None
        memory.drop = drop or None


def _age(solids: SolidPaths, frame: i64) -> i64:
    """0 for this frame, -1 for the last, and -2 for all before."""
    return max(frame - solids.frame, -2)


def _save_mover(state: MotionState, memory: MoverMemory, ticks: list[int]) -> tuple[Any, ...]:
    tick, frame = bisect_right(ticks, memory.tick), _age(state.solids, memory.frame)
    # The stored format has room for one more number here.
    move = memory.key, memory.x, memory.y, tick, frame, int(memory.crushed), 0.0
    floor: object = ()
    if memory.floor_key != NO_KEY:
        positions = memory.floor_x, memory.floor_y, memory.foot_x, memory.foot_y
        floor = memory.floor_key, _save_basis(memory.floor_basis), positions
    neighbours: object = ()
    if memory.neighbours is not None:
        neighbours = (tuple(memory.neighbours),)
    predictions: tuple[Any, ...] = memory.predicted_by, memory.predictions
    known = state.prediction_of(memory)
    if known is not None:
        predictions = (*predictions, (known[0], *known[1]))
    saved = memory.entity, move, _save_walk(memory.walk), floor, neighbours, predictions
    form, drop = memory.clear_form, memory.drop
    if form is None and drop is None:
        return saved
    core: object = () if form is None else core_of(form)
    return (*saved, core, () if drop is None else drop)


def _save_walk(walk: Walk | None) -> object:
    """Only the options that bear on being carried and pushed."""
    if walk is None:
        return ()
    snap: object = () if walk._snaps_to_slope else (walk._snap,)
    up = walk._up_x, walk._up_y
    return walk._layers, up, walk._max_slope, snap, walk._step, int(walk._drop)


def _load_walk(value: Any) -> Walk | None:
    if not value:
        return None
    layers, up, max_slope, snap, step, drop = value
    reach = snap[0] if snap else None
    return Walk(layers=layers, up=up, max_slope=max_slope, snap=reach, step=step, drop=drop)


def _save_solids(solids: SolidPaths, ticks: list[int]) -> tuple[Any, ...]:
    paths = []
    for key in sorted(solids.paths):
        path = solids.paths[key]
        poses = [
            (bisect_right(ticks, pose.tick), _age(solids, pose.frame), pose.x, pose.y, pose.angle)
            for pose in path.poses
        ]
        box: object = path.box if poses else ()
        paths.append((key, _save_basis(path.basis), path.own_bounds, box, tuple(poses)))
    is_open, late = solids.tick_is_open and solids.tick in ticks, solids.late_arrivals
    arrivals = [(key, bisect_right(ticks, late[key])) for key in sorted(late)]
    frame_end = bisect_right(ticks, solids.frame_end_tick)
    return len(ticks), int(is_open), frame_end, tuple(paths), tuple(arrivals)


def _load_solids(value: Any) -> SolidPaths:
    solids = SolidPaths()
    solids.tick, is_open, solids.frame_end_tick, paths, arrivals = value
    solids.tick_is_open, solids.late_arrivals = bool(is_open), dict(arrivals)
    for key, basis, own_bounds, box, poses in paths:
        path = solids.paths[key] = SolidPath(key, _load_basis(basis), own_bounds)
        path.poses = [Pose(tick, frame, x, y, angle) for tick, frame, x, y, angle in poses]
        if poses:
            solids.moving[key] = path
            solids.set_box(path, box)
    return solids


def _save_basis(basis: Basis) -> tuple[float, float, int, int]:
    return basis.angle, basis.scale, int(basis.flip_x), int(basis.flip_y)


def _load_basis(value: Any) -> Basis:
    angle, scale, flip_x, flip_y = value
    return make_basis(angle, scale, bool(flip_x), bool(flip_y))
