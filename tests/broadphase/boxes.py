"""Boxes in a grid, and the brute force that it is checked against."""

import numpy as np

from ecs_collide import AABB, Position
from ecs_collide.broadphase.hash_grid import HashGrid
from ecs_collide.colliders.collider import Collider, DirtyQueue


class Boxes:
    def __init__(self, cell_size=16.0):
        self.grid = HashGrid(cell_size, False)
        self.boxes = {}

    def add(self, x, y, width, height):
        entry = Collider(DirtyQueue(), 0, AABB(1, 1), Position())
        self.put(entry, x, y, width, height)
        return entry

    def put(self, entry, x, y, width, height):
        self.grid.put(entry, float(x), float(y), (0.0, 0.0, float(width), float(height)))
        self.boxes[entry] = x, y, x + width, y + height

    def remove(self, entry):
        self.grid.remove(entry)
        del self.boxes[entry]

    def search(self, *window):
        count = self.grid.search_except(tuple(map(float, window)), 0)
        return sorted(self.grid.found[i] for i in range(count))

    def touched_by(self, left, top, right, bottom):
        return sorted(
            entry.proxy
            for entry, box in self.boxes.items()
            if box[0] <= right and box[1] <= bottom and box[2] >= left and box[3] >= top
        )


def pairs_within(boxes, gap):
    """Of a dict of (left, top, right, bottom): the pairs of keys that are no further apart."""
    keys, sides = sorted(boxes), np.array([boxes[key] for key in sorted(boxes)], dtype=float)
    apart = (sides[:, None, :2] - sides[None, :, 2:]).max(axis=2)
    near = np.triu(np.maximum(apart, apart.T) <= gap, 1)
    return {(keys[i], keys[j]) for i, j in zip(*np.nonzero(near), strict=True)}
