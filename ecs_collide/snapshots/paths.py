"""What has moved since the last frame, and by which way, as plain data."""

from __future__ import annotations

from typing import Any

from mypy_extensions import i64

from ..broadphase.layers import SWINGS
from ..broadphase.proxies import IN_USE, NO_SWEEP, RESHAPED
from ..colliders.collider import Collider, as_collider
from ..colliders.paths import is_dropped
from ..contacts.swept_path import SweptPath
from ..swings.swing import Swing
from ..world import CollisionWorld
from .contacts import Record


def save_paths(world: CollisionWorld) -> tuple[list[int], Record]:
    """The keys of the colliders that the next frame will look at, and the paths."""
    moved: list[int] = []
    starts: list[Any] = []
    for grid in world.broad_phase.grids():
        for i in range(grid.moved_count):
            if grid.has(proxy := i64(grid.moved[i]), IN_USE):
                key, start = grid.keys[proxy], grid.start(proxy)
                moved.append(key)
                if grid.has(proxy, NO_SWEEP):
                    starts.append((key, None))
                elif start != grid.place(proxy):
                    starts.append((key, start))
    paths, last_paths = world.finder.paths, world.finder.continuous.last_paths
    corners = [(key, paths.corners[key].copy()) for key in sorted(paths.corners)]
    waiting = sorted(paths.waiting_starts.items())
    drawn = [(key, last_paths[key].drawn()) for key in sorted(last_paths) if world.collider(key)]
    record = sorted(starts), corners, waiting, drawn
    swings = _save_swings(world)
    return sorted(moved), (*record, swings) if swings else record


def _save_swings(world: CollisionWorld) -> list[tuple[int, list[Any]]]:
    """Those that are under way."""
    records: dict[int, list[Any]] = {}
    for collider in _swinging(world):
        swing = collider.swing
        if swing is not None and not (collider.is_active() and is_dropped(collider)):
            record = swing.save()
            if record != Swing(collider.chain()).save():
                records[collider.key] = record
    return sorted(records.items())


def _swinging(world: CollisionWorld) -> list[Collider]:
    """With repeats. Inactive colliders count if they have a path waiting."""
    found = [world.registry.find(key) for key in world.finder.paths.waiting_starts]
    for group in world.broad_phase.groups:
        if group.traits & SWINGS:
            found += [as_collider(entry) for entry in group.entries()]
    return [collider for collider in found if collider is not None]


def load_paths(world: CollisionWorld, moved: list[int], record: Any) -> None:
    """The restore has itself moved things, which must leave no trace."""
    starts, corners, waiting, drawn = record[:4]
    paths = world.finder.paths
    for grid in world.broad_phase.grids():
        grid.end_frame()
    for key in moved:
        if collider := world.collider(key):
            collider.home().touch(collider.proxy, RESHAPED)
    for key, start in starts:
        collider = world.collider(key)
        if collider is not None and start is None:
            paths.drop(collider)
        elif collider is not None:
            paths.start_at(collider, start[0], start[1])
    paths.corners = {key: places.copy() for key, places in corners}
    paths.waiting_starts = dict(waiting)
    paths.find_arcs([])
    swings = dict(record[4]) if len(record) > 4 else {}
    for collider in _swinging(world):
        collider.restart_swing()
        if collider.swing is not None and collider.key in swings:
            collider.swing.load(swings[collider.key])
    last_paths = world.finder.continuous.last_paths
    last_paths.clear()
    for key, places in drawn:
        if collider := world.collider(key):
            last_paths[key] = SweptPath(collider, paths)
            last_paths[key].places = places
