"""The two uses of front faces: to block sight as they stop a ray, and to be seen."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from ..colliders.collider import Collider
from ..geometry.convex import SENSOR, Convex
from ..geometry.scalars import Bounds
from ..geometry.tolerances import EPSILON, NOISE, SLOP
from ..narrowphase.cast_rules import is_inner_edge
from .angles import FULL_TURN, half_turn_about, is_empty, pseudo_angle, shared
from .envelope import Envelope
from .face import Face
from .front_faces import FrontFaces, faces_up
from .inner_edges import InnerEdges

_RUN: Final = Convex()


@final
@mypyc_attr(acyclic=True)
class BlockerSearch(FrontFaces):
    """Adds to the envelope all that would stop a ray."""

    def __init__(self, envelope: Envelope) -> None:
        super().__init__(envelope, SENSOR, True)
        # Plain boxes that follow one another in a row, as tiles do, are joined into one first.
        self.has_run = False

    def search(self, collider: Collider, x: float, y: float) -> None:
        super().search(collider, x, y)
        self._end_run()

    def take(self, piece: Convex) -> None:
        run = _RUN
        if not piece.is_aabb or piece.radius > 0.0 or self.is_one_way(piece):
            super().take(piece)
        elif self.has_run and _continues(run, piece):
            run.right = piece.right
        else:
            self._end_run()
            run.set_box(piece.left, piece.top, piece.right, piece.bottom, 0.0)
            self.has_run = True

    def _end_run(self) -> None:
        if self.has_run:
            self.has_run = False
            super().take(_RUN)

    def on_face(self, face: Face, piece: Convex) -> None:
        if not self.envelope.shows(face, face.start, face.end, -NOISE):
            return
        collider = self.collider
        if self.is_one_way(piece) and collider is not None and not collider.form.is_convex():
            for stretch in InnerEdges(face, piece, collider.form, self.x, self.y).exposed():
                self.envelope.add(stretch)
        else:
            self.envelope.add(face)

    def on_touch(self, piece: Convex, gap: float, normal_x: float, normal_y: float) -> None:
        """A ray is free if it heads away from any side that it starts on, as in `Ray.cast`."""
        is_one_way, is_round = self.is_one_way(piece), piece.radius > 0.0
        if gap < (-SLOP if is_one_way or is_round else -EPSILON):
            if not is_one_way:
                self.envelope.shut(0.0, FULL_TURN, self.collider)
                self.stop()
            return
        if piece.is_segment():
            return
        inwards = half_turn_about(-normal_x, -normal_y)
        stops = is_round and self._stops_on(piece, normal_x, normal_y)
        if not is_round:
            piece.list_corners()
            is_first = True
            for edge in range(piece.count):
                if piece.beyond_edge(edge, 0.0, 0.0) >= -EPSILON:
                    x, y = piece.normal_xs[edge], piece.normal_ys[edge]
                    behind = half_turn_about(-x, -y)
                    inwards, is_first = behind if is_first else shared(inwards, behind), False
                    stops = stops or self._stops_on(piece, x, y)
        if stops and not is_empty(inwards):
            start, end = pseudo_angle(inwards[0], inwards[1]), pseudo_angle(inwards[2], inwards[3])
            self.envelope.shut(start, end, self.collider)

    def _stops_on(self, piece: Convex, normal_x: float, normal_y: float) -> bool:
        collider = self.collider
        if not self.is_one_way(piece) or collider is None:
            return True
        return faces_up(piece, normal_x, normal_y) and not is_inner_edge(
            collider.form, self.x, self.y, piece, (0.0, 0.0), (normal_x, normal_y)
        )


def _continues(run: Convex, box: Convex) -> bool:
    return box.left == run.right and box.top == run.top and box.bottom == run.bottom


@final
@mypyc_attr(acyclic=True)
class TargetSearch(FrontFaces):
    """Stops at the first part of a form that is seen, if only because it lies on a blocker."""

    def __init__(self, envelope: Envelope, skipped_flags: i64) -> None:
        super().__init__(envelope, skipped_flags, False)

    def on_piece(self, piece: Convex, box: Bounds) -> None:
        # A corner of the core settles most, and a segment that is seen end on has no face.
        if piece.is_aabb and self.envelope.shows_point(piece.left, piece.top):
            self.stop()
            return
        for corner in range(piece.count):
            if self.envelope.shows_point(piece.xs[corner], piece.ys[corner]):
                self.stop()
                return
        super().on_piece(piece, box)

    def on_face(self, face: Face, piece: Convex) -> None:
        if self.envelope.shows(face, face.start, face.end, EPSILON):
            self.stop()

    def on_touch(self, piece: Convex, gap: float, normal_x: float, normal_y: float) -> None:
        if not self.envelope.is_blind():
            self.stop()
