"""Pushing the two sides of a hit apart."""

from __future__ import annotations

import math
from typing import Final

from mypy_extensions import i64

from .. import checks
from ..checks import ALL
from ..geometry.contact import measure
from ..geometry.convex import ONE_WAY, SENSOR
from ..geometry.escape import Escape
from ..geometry.overlap import overlap_except
from ..geometry.scalars import length
from ..geometry.tolerances import EPSILON, INFINITY, SLOP
from ..world.body import KIND_BITS, Body
from ..world.facets import WHOLE
from ..world.hit import Hit
from ..world.mirror import Mirror
from ..world.scenes import Scenes
from .move import Move
from .mover import Mover
from .movers import is_solid
from .slide import slide
from .stance import UPRIGHT
from .surroundings import SURROUNDINGS

_NOT_SOLID: Final = SENSOR | ONE_WAY
_GOLDEN_ANGLE: Final = 2.399963229728653


def separate(scenes: Scenes, hit: object) -> None:
    if not isinstance(hit, Hit):
        raise checks.wrong_type("hit", "a Hit", hit)
    mirror = scenes.synced().mirror
    a, b = _body_now(mirror, hit._key_a), _body_now(mirror, hit._key_b)
    if a is None or b is None or hit._facet_a != WHOLE or hit._facet_b != WHOLE:
        return
    if a.shape._static:
        a, b = b, a
    if a.shape._static or a.family == b.family:
        return
    push_x, push_y = _push_apart(a, b)
    depth = length(push_x, push_y)
    if depth <= EPSILON:
        return
    if b.shape._static:
        _push_out_of_static(mirror, a, push_x, push_y)
        return
    dx, dy = push_x / depth, push_y / depth
    # What a wall keeps one from doing falls to the other.
    left = depth - _push(mirror, a, dx, dy, depth * 0.5)
    left -= _push(mirror, b, -dx, -dy, left)
    if left > SLOP:
        _push(mirror, a, dx, dy, left)


def _body_now(mirror: Mirror, key: i64) -> Body | None:
    entity = key >> KIND_BITS
    for body in mirror.bodies_of(entity):
        if body.key == key:
            mirror.positions.reread(body.family)
            mirror.placer.refresh()
            return None if body.grid is None else body
    return None


def _push_apart(a: Body, b: Body) -> tuple[float, float]:
    x, y = a.x - b.x, a.y - b.y
    if x == 0.0 and y == 0.0:
        # A crowd that starts on one spot should fan out, not form a line.
        turn = float(a.entity() * 3 + b.entity()) * _GOLDEN_ANGLE
        x, y = math.cos(turn) * SLOP * 0.25, math.sin(turn) * SLOP * 0.25
    if not overlap_except(a.form, x, y, b.form, EPSILON, _NOT_SOLID):
        return 0.0, 0.0
    if (a.form.any_flags() | b.form.any_flags()) & _NOT_SOLID:
        escape = Escape(x, y, SLOP, _NOT_SOLID)
        escape.add(a.form, b.form, 0.0, 0.0)
        return escape.shortest(INFINITY) or (0.0, 0.0)
    normal_x, normal_y, depth, _, _ = measure(a.form, x, y, b.form)
    return normal_x * depth, normal_y * depth


def _family_as_mover(mirror: Mirror, body: Body) -> Mover:
    """All that is solid in a body's family, among static solids only."""
    near = SURROUNDINGS
    near.end()
    for member in mirror.family_bodies(body.family):
        if is_solid(member.shape._form):
            near.own_bodies.append(member)
    root = body.root_position()
    near.begin(mirror.index, root._x, root._y, ALL, True)
    near.only_static = True
    return Mover(near, Move(UPRIGHT, False), 0.0, 0.0)


def _put_down(mirror: Mirror, body: Body, mover: Mover) -> None:
    mover.near.end()
    mirror.positions.write(body.family, body.root_position(), mover.x, mover.y)
    mirror.placer.refresh()


def _push(mirror: Mirror, body: Body, dx: float, dy: float, distance: float) -> float:
    """Returns how far it got in that direction."""
    mover = _family_as_mover(mirror, body)
    x, y = mover.x, mover.y
    mover.look_ahead(0.0, 0.0, distance + 0.5)
    slide(mover, dx * distance, dy * distance, False)
    _put_down(mirror, body, mover)
    return (mover.x - x) * dx + (mover.y - y) * dy


def _push_out_of_static(mirror: Mirror, body: Body, push_x: float, push_y: float) -> None:
    """The shortest way out of one wall may lead into the next, so leave them all at once."""
    mover = _family_as_mover(mirror, body)
    limit = length(push_x, push_y) + mover.size()
    push = mover.near.escape_from(mover.x, mover.y, limit, SLOP)
    if push is None:
        slide(mover, push_x, push_y, False)
    else:
        mover.x += push[0]
        mover.y += push[1]
    _put_down(mirror, body, mover)
