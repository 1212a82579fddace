"""The motion of a shape through one frame, as it and its ancestors move and turn evenly."""

from __future__ import annotations

import math
from typing import Final, final

from ..forms.form import Box, Disc, Form
from ..geometry.basis import Basis, make_basis
from ..geometry.polyline import Place, Polyline
from ..geometry.scalars import Bounds, length, within_horizon
from ..geometry.trig import RADIAN

# A place in the world, and the basis there.
Pose = tuple[float, float, Basis]


@final
class Joint:
    """One Position, in its parent's frame. It turns by `turn` degrees, and ends on `basis`."""

    def __init__(self, path: Polyline, basis: Basis, turn: float) -> None:
        self.path: Final = path
        self.basis: Final = basis
        self.turn: Final = turn

    def basis_at(self, time: float) -> Basis:
        end = self.basis
        if self.turn == 0.0:
            return end
        angle = math.fmod(end.angle, 360.0) - self.turn * (1.0 - time)
        return make_basis(angle, end.scale, end.flip_x, end.flip_y)


@final
class Arc:
    """A form at the end of a chain of joints, which runs from its own to the root's."""

    def __init__(self, form: Form, joints: list[Joint]) -> None:
        self.form: Final = form
        self.joints: Final = joints
        # A box stays upright and a circle is round, so either only goes where its centre goes.
        self.centre: Place | None = None
        lever = length(max(-form.left, form.right), max(-form.top, form.bottom))
        reach = lever + form.upright_overhang()
        if isinstance(form, (Box, Disc)):
            x, y = form.centre()
            self.centre, lever = (x, y), length(x, y)
        # No point of the form goes faster than `speed`. Turning accounts for `turning_speed`.
        speed = turning_speed = offset = 0.0
        for joint in joints:
            scale = joint.basis.scale
            lever, reach = (lever + offset) * scale, (reach + offset) * scale
            by_turning = abs(joint.turn) * RADIAN * lever
            turning_speed = turning_speed * scale + by_turning
            speed = speed * scale + by_turning + joint.path.speed()
            offset = max([length(x, y) for x, y in joint.path.points()])
        self.speed: Final = speed
        self.turning_speed: Final = turning_speed
        self.box: Final = self._box(reach)

    def pose(self, time: float) -> Pose:
        x, y = self.joints[0].path.at(time)
        basis = self.joints[0].basis_at(time)
        for i in range(1, len(self.joints)):
            outer = self.joints[i].basis_at(time)
            x, y = outer.apply(x, y)
            outer_x, outer_y = self.joints[i].path.at(time)
            x, y, basis = x + outer_x, y + outer_y, outer.compose(basis)
        return x, y, basis

    def shift(self, x: float, y: float, before: Pose, time: float) -> Place:
        """How far the point of the form that is at (x, y) in one pose has gone by a time."""
        centre, after = self.centre, self.pose(time)
        x, y = before[2].apply_inverse(x - before[0], y - before[1]) if centre is None else centre
        from_x, from_y = before[2].apply(x, y)
        to_x, to_y = after[2].apply(x, y)
        return (after[0] - before[0]) + (to_x - from_x), (after[1] - before[1]) + (to_y - from_y)

    def _box(self, reach: float) -> Bounds:
        """The form stays within `reach` of the root, and within half its way of its middle pose."""
        x, y, basis = self.pose(0.5)
        left, top, right, bottom = self.form.transformed_bounds(basis, 0)
        most, half = self.joints[-1].path.box((-reach, -reach, reach, reach)), self.speed * 0.5
        return (
            within_horizon(max(x + left - half, most[0])),
            within_horizon(max(y + top - half, most[1])),
            within_horizon(min(x + right + half, most[2])),
            within_horizon(min(y + bottom + half, most[3])),
        )
