"""Which entities are at a point, in an area, or nearest."""

from __future__ import annotations

from typing import Final

from pygame import Vector2

from .. import checks
from ..geometry.forms import Box, Form
from ..geometry.overlap import overlap_except
from ..geometry.points import NearestPoint, holds
from ..geometry.tolerances import HORIZON, INFINITY
from ..placing import placed_form
from ..results import Nearest
from ..world.body import as_body, sort_by_key
from ..world.grid import Entry
from ..world.scenes import Scene, Scenes
from .sieve import Sieve

_FIRST_REACH: Final = 16.0


def at_point(
    scenes: Scenes, point: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    x, y = checks.pair(point, "point")
    sieve = Sieve(layers, ignore, sensors)
    near: list[Entry] = []
    scenes.synced().mirror.index.collect(x, y, x, y, sieve.layers, near)
    entities: list[int] = []
    for entry in near:
        body = as_body(entry)
        at_x, at_y = body.place()
        if holds(body.form, at_x, at_y, x, y, sieve.skipped_flags) and sieve.admits(body):
            entities.append(body.entity())
    return _each_once(entities)


def box_form(rect: object) -> Form | None:
    """A rectangle argument as a form at the origin; None if it has no area."""
    left, top, width, height = checks.rectangle(rect, "rect")
    return Box(left, top, left + width, top + height, 0) if width > 0.0 and height > 0.0 else None


def in_rect(
    scenes: Scenes, rect: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    form = box_form(rect)
    return _overlapping(scenes.synced(), form, 0.0, 0.0, Sieve(layers, ignore, sensors))


def in_shape(
    scenes: Scenes, shape: object, at: object, layers: object, ignore: object, sensors: object
) -> list[int]:
    form, x, y = placed_form(shape, at, "shape", "at")
    return _overlapping(scenes.synced(), form, x, y, Sieve(layers, ignore, sensors))


def _overlapping(scene: Scene, form: Form | None, x: float, y: float, sieve: Sieve) -> list[int]:
    if form is None:
        return []
    near: list[Entry] = []
    scene.mirror.index.collect(
        x + form.left, y + form.top, x + form.right, y + form.bottom, sieve.layers, near
    )
    entities: list[int] = []
    for entry in near:
        body = as_body(entry)
        if sieve.admits(body) and overlap_except(
            form, x - body.x, y - body.y, body.form, scene.least_depth, sieve.skipped_flags
        ):
            entities.append(body.entity())
    return _each_once(entities)


def _each_once(entities: list[int]) -> list[int]:
    return sorted(set(entities)) if len(entities) > 1 else entities


def nearest(
    scenes: Scenes,
    point: object,
    max_distance: object,
    layers: object,
    ignore: object,
    sensors: object,
) -> Nearest | None:
    x, y = checks.pair(point, "point")
    unlimited = isinstance(max_distance, float) and max_distance == INFINITY
    farthest = INFINITY if unlimited else checks.size(max_distance, "max_distance")
    sieve = Sieve(layers, ignore, sensors)
    scene = scenes.synced()
    reach = _FIRST_REACH
    while True:
        if reach > HORIZON:
            reach = INFINITY
        found = _nearest_within(scene, x, y, min(reach, farthest), sieve)
        if found is not None or reach >= farthest:
            return found
        # Once a search has to look at everything, more of them only repeat the work.
        reach *= 4.0 if reach < 1e4 else 4096.0


def _nearest_within(scene: Scene, x: float, y: float, reach: float, sieve: Sieve) -> Nearest | None:
    near: list[Entry] = []
    scene.mirror.index.collect(x - reach, y - reach, x + reach, y + reach, sieve.layers, near)
    sort_by_key(near)
    best: NearestPoint | None = None
    entity = 0
    for entry in near:
        body = as_body(entry)
        if sieve.admits(body):
            search = NearestPoint(x, y, reach, sieve.skipped_flags)
            body.form.visit_at(search, body.x, body.y)
            if search.distance < reach or (best is None and search.distance == reach < INFINITY):
                best, entity, reach = search, body.entity(), search.distance
    return None if best is None else Nearest(entity, Vector2(best.point()), best.distance)
