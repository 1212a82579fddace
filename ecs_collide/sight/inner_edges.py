"""The stretches of a one-way face that stop a ray: those with no more of their form on top."""

from __future__ import annotations

from typing import Final, final

from ..forms.form import Form
from ..forms.visitor import Visitor
from ..geometry.convex import SENSOR, Convex
from ..geometry.ray import grazing_ray
from ..geometry.scalars import clamp, length
from ..geometry.tolerances import INFINITY
from ..narrowphase.cast_rules import JUST_OUTSIDE, is_inner_edge
from ..narrowphase.piece_pairs import LONE_PIECE
from .angles import FLATNESS, unit
from .face import Face

# The very ends of a face are not judged: there a neighbour's corner says nothing about the rest.
_INSET: Final = 0.005


@final
class InnerEdges(Visitor):
    """The rays' own rule judges each point. A cast along the face finds the points to ask about.

    Points on the face are given as shares of the way from its start to its end.
    """

    def __init__(self, face: Face, piece: Convex, form: Form, x: float, y: float) -> None:
        super().__init__(LONE_PIECE)
        self.skipped_flags = SENSOR
        self.face, self.one_way, self.form, self.x, self.y = face, piece, form, x, y
        move_x, move_y = face.end_x - face.start_x, face.end_y - face.start_y
        self.size = length(move_x, move_y)
        self.normal_x, self.normal_y = -move_y / self.size, move_x / self.size
        lift = JUST_OUTSIDE + (FLATNESS if face.radius > 0.0 else 0.0)
        up_x, up_y = self.normal_x * lift, self.normal_y * lift
        self.forth = grazing_ray(face.start_x + up_x, face.start_y + up_y, move_x, move_y)
        self.back = grazing_ray(face.end_x + up_x, face.end_y + up_y, -move_x, -move_y)
        self.marks = [0.0, 1.0]

    def take(self, piece: Convex) -> None:
        enter, leave = self.forth.cast(piece)[0], self.back.cast(piece)[0]
        if max(enter, leave) < INFINITY:
            self.marks.append(max(enter, 0.0) / self.size)
            self.marks.append(1.0 - max(leave, 0.0) / self.size)

    def exposed(self) -> list[Face]:
        left, top, right, bottom = self.forth.box(self.size)
        self.look_at(left, top, right, bottom)
        self.form.visit_at(self, self.x, self.y)
        marks, inset = sorted(self.marks), min(_INSET / self.size, 0.5)
        samples = [(marks[i - 1] + marks[i]) * 0.5 for i in range(1, len(marks))]
        faces: list[Face] = []
        start, last, was_inner = 0.0, inset, self._is_inner(inset, 1.0)
        for sample in [*samples, 1.0]:
            share = clamp(sample, inset, 1.0 - inset)
            if self._is_inner(share, 1.0) != was_inner:
                change = self._change(last, share, was_inner, 1.0)
                # The rule looks just above the face, and so stops short of the bottom of a narrow
                # valley. A lower look says by how much, so that no hairline of light gets through.
                beyond = 3.0 * self._change(last, share, was_inner, 0.5) - 2.0 * change
                change = min(change, beyond) if was_inner else max(change, beyond)
                if not was_inner:
                    faces.append(self._stretch(start, change))
                start, was_inner = change, not was_inner
            last = share
        return faces if was_inner else [*faces, self._stretch(start, 1.0)]

    def _point(self, share: float) -> tuple[float, float, float, float]:
        """And the normal there."""
        face = self.face
        x, y = face.along_chord(share)
        if face.radius == 0.0:
            return x, y, self.normal_x, self.normal_y
        x, y = unit((x - face.centre_x, y - face.centre_y))
        return face.centre_x + x * face.radius, face.centre_y + y * face.radius, x, y

    def _is_inner(self, share: float, height: float) -> bool:
        x, y, up_x, up_y = self._point(share)
        up_x, up_y = up_x * height, up_y * height
        return is_inner_edge(self.form, self.x, self.y, self.one_way, (x, y), (up_x, up_y))

    def _change(self, low: float, high: float, starts_inner: bool, height: float) -> float:
        """By bisection."""
        for _ in range(36):
            middle = (low + high) * 0.5
            if self._is_inner(middle, height) == starts_inner:
                low = middle
            else:
                high = middle
        return high

    def _stretch(self, start: float, end: float) -> Face:
        first, last, face = self._point(start), self._point(end), Face(self.face.owner)
        face.set_ends(first[0], first[1], last[0], last[1])
        face.set_circle(self.face.centre_x, self.face.centre_y, self.face.radius)
        return face
