"""Random shapes, and the same shapes in shapely, built from their public fields alone."""

import math
from dataclasses import dataclass

import pygame
import shapely
from shapely import affinity

from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    Compound,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
)

KINDS = [AABB, Circle, Segment, Capsule, Polygon, Compound, PixelMask, TileMap]
ANCHORS = ["topleft", "center", "midbottom", "bottomright", "midleft", "topright"]


def random_shape(rng, kind, whole=False, **options):
    """About 20 px across. With `whole`, all its numbers are whole, so edges often coincide."""

    def between(low, high):
        return rng.randint(low, high) if whole else rng.uniform(low, high)

    def point():
        return between(-8, 8), between(-8, 8)

    options.setdefault("offset", (between(-3, 3), between(-3, 3)))
    if kind is AABB:
        return AABB(between(1, 14), between(1, 14), anchor=rng.choice(ANCHORS), **options)
    if kind is Circle:
        return Circle(between(1, 8), **options)
    if kind in (Segment, Capsule):
        start = point()
        end = rng.choice([(start[0] + 9, start[1]), (start[0], start[1] - 7), (9, between(-8, 8))])
        if kind is Segment:
            return Segment(start, end, **options)
        return Capsule(start, end, between(1, 4), **options)
    if kind is Polygon:
        while True:
            points = [point() for _ in range(rng.randint(3, 8))]
            points.sort(
                key=lambda p: math.atan2(p[1] + 0.1, p[0] + 0.2), reverse=rng.random() < 0.5
            )
            if shapely.Polygon(points).is_valid and shapely.Polygon(points).area > 4:
                return Polygon(points, **options)
    if kind is Compound:
        parts = [rng.choice([AABB, Circle, Capsule, Polygon]) for _ in range(rng.randint(2, 6))]
        return Compound([random_shape(rng, part, whole) for part in parts], **options)
    if kind is PixelMask:
        mask = pygame.Mask((rng.randint(2, 12), rng.randint(2, 12)))
        for _ in range(rng.randint(1, 4)):
            block = pygame.Mask((rng.randint(1, 5), rng.randint(1, 5)), fill=True)
            mask.draw(block, [rng.randrange(side) for side in mask.get_size()])
        return PixelMask(mask, anchor=rng.choice(ANCHORS), **options)
    width, height = between(2, 5), between(2, 5)
    rows = [[rng.choice([0, 0, 1, 1, 1, 2, 3]) for _ in range(4)] for _ in range(3)]
    rows[1][1] = 1
    tiles = {2: Polygon([(0, height), (width, height), (width, 0)]), 3: AABB(width, 1)}
    return TileMap(rows, (width, height), tiles=tiles, **{"static": False, **options})


def random_position(rng, origin=(0, 0), whole=False, spread=10):
    if whole:
        x, y = rng.randint(-spread, spread), rng.randint(-spread, spread)
        angle, scale = rng.choice([0, 0, 90, 180, -90]), rng.choice([1, 1, 2])
    else:
        x, y = rng.uniform(-spread, spread), rng.uniform(-spread, spread)
        angle, scale = rng.choice([0, rng.uniform(-360, 360)]), rng.choice([1, rng.uniform(0.5, 2)])
    flips = {"flip_x": rng.random() < 0.25, "flip_y": rng.random() < 0.25}
    return Position(origin[0] + x, origin[1] + y, angle=angle, scale=scale, **flips)


def _anchored_box(width, height, anchor):
    x, y = getattr(pygame.Rect(0, 0, 2, 2), anchor)
    return shapely.box(-width * x / 2, -height * y / 2, width * (1 - x / 2), height * (1 - y / 2))


def _local_pieces(shape):
    """(core, radius, stays upright) for each piece, in the frame of the shape's owner."""
    if isinstance(shape, AABB):
        pieces = [(_anchored_box(shape.width, shape.height, shape.anchor), 0, True)]
    elif isinstance(shape, Circle):
        pieces = [(shapely.Point(0, 0), shape.radius, False)]
    elif isinstance(shape, (Segment, Capsule)):
        line = shapely.LineString([tuple(shape.start), tuple(shape.end)])
        pieces = [(line, getattr(shape, "radius", 0), False)]
    elif isinstance(shape, Polygon):
        pieces = [(shapely.Polygon([tuple(point) for point in shape.points]), 0, False)]
    elif isinstance(shape, Compound):
        pieces = [piece for part in shape.parts for piece in _local_pieces(part)]
    elif isinstance(shape, PixelMask):
        mask, (width, height) = shape.to_mask(), shape.size
        left, top, _, _ = _anchored_box(width, height, shape.anchor).bounds
        cells = [(x, y) for x in range(width) for y in range(height) if mask.get_at((x, y))]
        boxes = [shapely.box(left + x, top + y, left + x + 1, top + y + 1) for x, y in cells]
        pieces = [(shapely.union_all(boxes), 0, False)]
    else:
        pieces = []
        width, height = shape.tile_size
        for row, values in enumerate(shape.rows):
            for column, value in enumerate(values):
                tile = shape.tiles.get(value, AABB(width, height))
                if value not in (0, " ", ".") and tile is not None:
                    for core, radius, _ in _local_pieces(tile):
                        core = affinity.translate(core, column * width, row * height)
                        pieces.append((core, radius, False))
    return [(affinity.translate(core, *shape.offset), *rest) for core, *rest in pieces]


@dataclass
class Figure:
    """Cores and the radii that they are grown by. Distances to it are exact, even on curves."""

    pieces: list

    def shifted(self, x, y):
        return Figure([(affinity.translate(core, x, y), radius) for core, radius in self.pieces])

    def gap(self, other):
        """Negative only where a radius reaches in."""
        return min(a.distance(b) - r - s for a, r in self.pieces for b, s in other.pieces)

    def gap_to(self, x, y):
        return self.gap(point_figure(x, y))

    def overlaps(self, other, margin=1e-5):
        """Whether they overlap by more than about `margin`."""
        sharp, other_sharp = self.sharp(), other.sharp()
        if sharp.geom_type == other_sharp.geom_type == "LineString":
            ends = [(a.boundary, b) for a, b in ((sharp, other_sharp), (other_sharp, sharp))]
            return sharp.intersects(other_sharp) and all(a.distance(b) > margin for a, b in ends)
        for one, another in ((sharp, other_sharp), (other_sharp, sharp)):
            if one.buffer(-margin, join_style="mitre").intersects(another):
                return True
        return self.gap(other) < -margin

    def sharp(self):
        """All cores that have no radius, with the cracks that rounding leaves closed."""
        cores = [core for core, radius in self.pieces if radius == 0]
        if len(cores) == 1:
            return cores[0]
        return shapely.union_all([core.buffer(1e-9, join_style="mitre") for core in cores])

    def swept(self, x, y):
        """Everything that it covers while it moves by (x, y)."""
        pieces = []
        for core, radius in self.pieces:
            parts = [core] if core.area else []
            for line in shapely.get_parts(core.boundary if core.area else core):
                corners = list(line.coords)
                for start, end in zip(corners, corners[1:] or corners, strict=False):
                    moved = [(start[0] + x, start[1] + y), (end[0] + x, end[1] + y)]
                    parts.append(shapely.MultiPoint([start, end, *moved]).convex_hull)
            pieces += [(part, radius) for part in parts if part.area or not core.area]
        return Figure(pieces)

    def bounds(self):
        boxes = [(*core.bounds, radius) for core, radius in self.pieces]
        return (
            min(box[0] - box[4] for box in boxes),
            min(box[1] - box[4] for box in boxes),
            max(box[2] + box[4] for box in boxes),
            max(box[3] + box[4] for box in boxes),
        )


def point_figure(x, y):
    return Figure([(shapely.Point(x, y), 0)])


def figure(shape, position, origin=(0, 0)):
    """Relative to `origin`, so that shapely keeps its precision."""
    scale = position.scale
    stretch = (-scale if position.flip_x else scale, -scale if position.flip_y else scale)
    pieces = []
    for core, radius, upright in _local_pieces(shape):
        placed = affinity.scale(core, *stretch, origin=(0, 0))
        placed = affinity.rotate(placed, position.angle, origin=(0, 0))
        if upright:
            placed = affinity.rotate(placed, -position.angle, origin="centroid")
        placed = affinity.translate(placed, position.x - origin[0], position.y - origin[1])
        pieces.append((placed, radius * scale))
    return Figure(pieces)


def moved(position, by):
    return Position(
        position.x + by[0],
        position.y + by[1],
        angle=position.angle,
        scale=position.scale,
        flip_x=position.flip_x,
        flip_y=position.flip_y,
    )
