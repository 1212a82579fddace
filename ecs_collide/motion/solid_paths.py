"""Where the solids that push, and the one-way ones, have lately been.

Games move solids, move movers and call `process` in any order, so time is kept in ticks: one passes
whenever a solid moves after a mover or a frame has looked. A mover asks where each solid near it
was at the tick of its own last move.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..broadphase.broad_phase import BroadPhase
from ..broadphase.hash_grid import Entry
from ..colliders.collider import Collider
from ..forms.form import Form
from ..geometry.basis import Basis
from ..geometry.scalars import Bounds, length, union

# For movers that skip frames.
_MAX_POSES: Final = 32
_CELL_SIZE: Final = 64.0


@final
@mypyc_attr(acyclic=True)
class Pose:
    """Where a solid was until it moved, at a tick of a frame."""

    def __init__(self, tick: i64, frame: i64, x: float, y: float, angle: float) -> None:
        self.tick, self.frame, self.x, self.y, self.angle = tick, frame, x, y, angle


@final
class SolidPath(Entry):
    """One solid as it was last seen, and its earlier poses, oldest first."""

    def __init__(self, key: i64, basis: Basis, own_bounds: Bounds) -> None:
        super().__init__()
        self.key: Final = key
        self.basis = basis
        # The bounds of its form before any turning, which tell when it is resized.
        self.own_bounds = own_bounds
        self.poses: list[Pose] = []
        # Round all that it can have covered since the oldest pose.
        self.box: Bounds = (0.0, 0.0, 0.0, 0.0)

    def pose_at(self, tick: i64) -> Pose | None:
        """None if it has not moved since."""
        i: i64 = len(self.poses)
        while i > 0 and self.poses[i - 1].tick > tick:
            i -= 1
        return self.poses[i] if i < len(self.poses) else None


@final
class SolidPaths:
    def __init__(self) -> None:
        self.tick: i64 = 0
        # Whether the next move of a solid still belongs to this tick.
        self.tick_is_open = False
        self.frame: i64 = 0
        self.frame_end_tick: i64 = 0
        self.paths: dict[int, SolidPath] = {}
        # Those that have poses, and a broad phase of their boxes.
        self.moving: dict[int, SolidPath] = {}
        self.index = BroadPhase(_CELL_SIZE)
        # By key, the ticks of colliders that were put down after a solid had moved in this frame.
        self.late_arrivals: dict[int, int] = {}

    def now(self) -> i64:
        """The tick to remember. Every later move of a solid has a greater one."""
        self.tick_is_open = False
        return self.tick

    def any_since(self, tick: i64) -> bool:
        """Whether any solid that pushes or is one-way may have moved since."""
        return self.tick > tick and len(self.moving) > 0

    def has_moved_since(self, key: i64, tick: i64) -> bool:
        path = self.moving.get(key)
        return path is not None and path.pose_at(tick) is not None

    def note_arrival(self, key: i64) -> None:
        if self.tick > self.frame_end_tick:
            self.late_arrivals[key] = self.now()

    def near(self, box: Bounds) -> list[SolidPath]:
        """The paths that may have touched a box, by key."""
        entries: list[Entry] = []
        self.index.query_box_except(box, 1, 0, entries)
        found = [entry for entry in entries if isinstance(entry, SolidPath)]
        if len(found) > 1:
            found.sort(key=lambda path: path.key)
        return found

    def restart(self, collider: Collider) -> SolidPath:
        """It is here without having travelled."""
        self.forget(collider.key)
        path = SolidPath(collider.key, collider.basis(), own_form(collider).bounds())
        self.paths[collider.key] = path
        return path

    def forget(self, key: i64) -> None:
        path = self.paths.pop(key, None) if self.paths else None
        if path is not None and path.poses:
            del self.moving[key]
            self.index.remove(path)

    def add_move(self, collider: Collider, from_x: float, from_y: float) -> None:
        path = self.paths.get(collider.key) or self.restart(collider)
        old, new, bounds = path.basis, collider.basis(), own_form(collider).bounds()
        flipped = old.flip_x != new.flip_x or old.flip_y != new.flip_y
        resized = old.scale != new.scale or bounds != path.own_bounds
        if collider.shape._pushes and (flipped or resized or collider.position._is_new):
            self.restart(collider)
            return
        path.basis, path.own_bounds = new, bounds
        x, y = collider.place()
        if x != from_x or y != from_y or old.angle != new.angle:
            self._add_pose(path, from_x, from_y, old.angle)
        if path.poses:
            self.set_box(path, _box_round(path, collider))

    def _add_pose(self, path: SolidPath, x: float, y: float, angle: float) -> None:
        if not self.tick_is_open:
            self.tick, self.tick_is_open = self.tick + 1, True
        poses = path.poses
        if not poses:
            self.moving[path.key] = path
        elif poses[-1].tick == self.tick:
            return
        elif len(poses) == _MAX_POSES:
            del poses[0]
        poses.append(Pose(self.tick, self.frame, x, y, angle))

    def set_box(self, path: SolidPath, box: Bounds) -> None:
        path.box = box
        self.index.put(path, (1, 1, 0), 0.0, 0.0, box)

    def end_frame(self) -> None:
        self.frame += 1
        self.frame_end_tick = self.now()
        if self.late_arrivals:
            self.late_arrivals.clear()
        if self.moving:
            self.index.rebuild_if_needed()


def own_form(collider: Collider) -> Form:
    """That of an active collider, before any turning."""
    return collider.shape._form or collider.form


def turning_extent(collider: Collider) -> Bounds:
    """A box about its place that holds it at any angle."""
    form = collider.form
    radius = length(max(-form.left, form.right), max(-form.top, form.bottom))
    radius += own_form(collider).upright_overhang() * collider.basis().scale
    return -radius, -radius, radius, radius


def _box_round(path: SolidPath, collider: Collider) -> Bounds:
    x, y = collider.place()
    box, has_turned = (x, y, x, y), False
    for pose in path.poses:
        box = union(box, (pose.x, pose.y, pose.x, pose.y))
        has_turned = has_turned or pose.angle != path.basis.angle
    extent = turning_extent(collider) if has_turned else collider.form.bounds()
    return box[0] + extent[0], box[1] + extent[1], box[2] + extent[2], box[3] + extent[3]
