"""Drawing the geometry that is really tested."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter

import pygame
from pygame import FRect, Surface, Vector2

from . import checks
from .broadphase.hash_grid import Entry
from .checks import Point
from .colliders.collider import Collider, as_collider, sort_by_key
from .debug_outlines import Outline, OutlineCollector
from .geometry.convex import ONE_WAY, PIXEL, SENSOR
from .processor import CollisionProcessor
from .world import CollisionWorld

Colour = tuple[int, int, int]
Dot = tuple[float, float]

_MOVING = (90, 230, 120)
_STATIC = (110, 160, 255)
_SENSOR = (255, 220, 80)
_ONE_WAY = (220, 130, 255)
_HIT = (255, 70, 70)
_NORMAL = (255, 255, 255)
_LINK = (170, 170, 170)
_GRID = (60, 60, 72)
_NORMAL_LENGTH = 12
# Far below a dot of the view, and far above rounding.
_SAME = 1 / 997


def draw_debug(
    surface: Surface,
    collisions: CollisionProcessor,
    *,
    camera: Point = (0, 0),
    zoom: float = 1,
    grid: bool = False,
    hits: bool = True,
) -> None:
    """Draw the current world's colliders, and with `hits` the last frame's hits and normals.

    `camera` is the world point at the surface's top-left. `grid` adds the broad phase's cells.
    Moving shapes are green, static ones blue, sensors yellow, one-way shapes violet, hits red.
    """
    if not isinstance(surface, Surface):
        raise checks.wrong_type("surface", "a pygame Surface", surface)
    if not isinstance(collisions, CollisionProcessor):
        raise checks.wrong_type("collisions", "a CollisionProcessor", collisions)
    if checks.size(zoom, "zoom") == 0:
        raise ValueError("zoom must be above zero")
    hits = checks.flag(hits, "hits")
    view = _View(surface, Vector2(checks.pair(camera, "camera")), float(zoom))
    world = collisions._worlds.synced()
    if grid:
        view.draw_grid(world)
    collector = view.collector
    entries: list[Entry] = []
    world.query_box((collector.left, collector.top, collector.right, collector.bottom), -1, entries)
    sort_by_key(entries)
    colliders = [as_collider(entry) for entry in entries]
    for collider in colliders:
        view.draw_collider(collider, world.last_path(collider))
    if hits:
        view.draw_hits(world, colliders)


class _View:
    def __init__(self, surface: Surface, camera: Vector2, zoom: float) -> None:
        self.surface, self.camera, self.zoom = surface, camera, zoom
        self.collector = OutlineCollector(camera.x, camera.y, *surface.get_size(), zoom)

    def on_screen(self, x: float, y: float) -> Vector2:
        return (Vector2(x, y) - self.camera) * self.zoom

    def draw_grid(self, world: CollisionWorld) -> None:
        """The lines of the grid that holds the most."""
        grids = world.broad_phase.grids()
        size = max(grids, key=lambda grid: grid.count).cell_size if grids else 0.0
        spacing = size * self.zoom
        if spacing < 4:
            return
        width, height = self.surface.get_size()
        first = Vector2(-self.camera.x % size, -self.camera.y % size) * self.zoom
        for column in range(math.ceil((width - first.x) / spacing)):
            self.surface.fill(_GRID, (first.x + column * spacing, 0, 1, height))
        for row in range(math.ceil((height - first.y) / spacing)):
            self.surface.fill(_GRID, (0, first.y + row * spacing, width, 1))

    def draw_collider(self, collider: Collider, path: list[Dot]) -> None:
        usual = _STATIC if collider.shape._static else _MOVING
        outlines = self.collector.of(collider.form, collider.x, collider.y)
        for (flags, source), run in groupby(outlines, itemgetter(0, 3)):
            colour = _SENSOR if flags & SENSOR else _ONE_WAY if flags & ONE_WAY else usual
            pieces = list(run)
            if source is not None and len(pieces) > 1:
                for ends in _outer_edges([points for _, points, _, _ in pieces]):
                    pygame.draw.line(self.surface, colour, *ends)
            else:
                for outline in pieces:
                    self._draw_outline(outline, colour)
        for start, end in pairwise(path):
            self._draw_line(_LINK, start, end)
        if collider.parents is not None:
            self._draw_line(_LINK, collider.parents.to_world(0.0, 0.0), (collider.x, collider.y))

    def _draw_outline(self, outline: Outline, colour: Colour) -> None:
        flags, points, radius, _ = outline
        if radius >= 1:
            pygame.draw.circle(self.surface, colour, points[0], radius, 1)
        elif len(points) == 1:
            self.surface.set_at((int(points[0][0]), int(points[0][1])), colour)
        elif flags & PIXEL and len(points) == 2:
            # Tinted, so that the sprite shows through.
            left, top, right, bottom = (max(round(value), 0) for point in points for value in point)
            tint = [channel // 3 for channel in colour]
            self.surface.fill(tint, (left, top, right - left, bottom - top), pygame.BLEND_RGB_ADD)
        else:
            pygame.draw.lines(self.surface, colour, True, points)

    def _draw_line(self, colour: Colour, start: Dot, end: Dot) -> None:
        ends = self.on_screen(*start), self.on_screen(*end)
        # Beyond this pygame's whole-number coordinates overflow.
        if ends[0] != ends[1] and max(abs(value) for point in ends for value in point) < 1e6:
            pygame.draw.line(self.surface, colour, *ends)

    def draw_hits(self, world: CollisionWorld, colliders: list[Collider]) -> None:
        seen = {collider.entity() for collider in colliders}
        screen = FRect(self.surface.get_rect()).inflate(2 * _NORMAL_LENGTH, 2 * _NORMAL_LENGTH)
        for hit in chain.from_iterable(map(world.lists.hits_of, seen)):
            # Each hit once, from the side that shows the normal coming out of what is static.
            is_ours = (hit.shape_a._static, hit.a) < (hit.shape_b._static, hit.b)
            if is_ours and hit.b in seen and screen.collidepoint(at := self.on_screen(*hit.point)):
                pygame.draw.line(self.surface, _NORMAL, at, at + hit.normal * _NORMAL_LENGTH)
                pygame.draw.circle(self.surface, _HIT, at, 2)


def _outer_edges(pieces: list[list[Dot]]) -> Iterator[tuple[Dot, Dot]]:
    """The outline of pieces that abut: along a seam, their edges run opposite ways and cancel."""
    lines: dict[object, list[tuple[float, int, Dot]]] = defaultdict(list)
    for points in pieces:
        for start, end in pairwise([*points, points[0]]):
            way = Vector2(end) - start
            if way.length() > _SAME:
                way.normalize_ip()
                way *= 1 if (round(way.x, 6), way.y) > (0, 0) else -1
                line = round(way.x, 6), round(way.y, 6), round(way.cross(start) / _SAME)
                lines[line] += (way.dot(start), 1, start), (way.dot(end), -1, end)
    for marks in lines.values():
        winding = 0
        for (here, change, start), (there, _, end) in pairwise(sorted(marks)):
            winding += change
            if winding and there - here > _SAME:
                yield start, end
