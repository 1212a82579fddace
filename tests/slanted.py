"""Random isometric, staggered and hexagonal maps, and their cells in shapely."""

import oracle
import shapely
from shapely import affinity

from ecs_collide import AABB, Circle, Compound, Polygon, TileMap

LAYOUTS = {
    "isometric": {"orientation": "isometric"},
    **{
        f"{orientation}-{axis}-{index}": {
            "orientation": orientation,
            "stagger_axis": axis,
            "stagger_index": index,
        }
        for orientation in ("staggered", "hexagonal")
        for axis in "xy"
        for index in ("odd", "even")
    },
}


def cell_polygon(tilemap, column, row):
    """A cell as its centre and the spokes to its corners, in the map's frame less its offset."""
    width, height = tilemap.tile_size
    side = tilemap.hex_side if tilemap.orientation == "hexagonal" else 0
    if tilemap.orientation == "isometric":
        x, y = (tilemap.size[1] + column - row) * width / 2, (column + row + 1) * height / 2
    elif tilemap.stagger_axis == "y":
        shifted = row % 2 == (tilemap.stagger_index == "odd")
        x, y = (column + 0.5 + shifted / 2) * width, height / 2 + row * (height + side) / 2
    else:
        shifted = column % 2 == (tilemap.stagger_index == "odd")
        x, y = width / 2 + column * (width + side) / 2, (row + 0.5 + shifted / 2) * height
    spokes = (
        [(width, side), (0, height)]
        if tilemap.stagger_axis == "y"
        else [(width, 0), (side, height)]
    )
    corners = [(x + u * i / 2, y + v * j / 2) for u, v in spokes for i in (-1, 1) for j in (-1, 1)]
    return shapely.MultiPoint(corners).convex_hull


def figure(shape, position, origin=(0, 0)):
    """As `oracle.figure`, for slanted maps too."""
    if getattr(shape, "orientation", "orthogonal") == "orthogonal":
        return oracle.figure(shape, position, origin)
    parts = []
    for row, values in enumerate(shape.rows):
        for column, value in enumerate(values):
            cell = cell_polygon(shape, column, row)
            tile = shape.tiles.get(value)
            if tile is not None:
                # In a map of one cell, the oracle turns a box as a tile should turn.
                parts.append(TileMap([[1]], 1, tiles={1: tile}, offset=cell.bounds[:2]))
            elif value:
                parts.append(Polygon(cell.exterior.coords))
    return oracle.figure(Compound(parts, offset=shape.offset), position, origin)


def placed_cell(tilemap, position, column, row):
    """A cell's polygon in the world."""
    cell = affinity.translate(cell_polygon(tilemap, column, row), *tilemap.offset)
    return oracle.figure(Polygon(cell.exterior.coords), position).pieces[0][0]


def random_map(rng, layout, whole=False, **options):
    """About 20 px across. With `whole`, its corners are at whole numbers."""

    def between(low, high):
        return rng.randint(low, high) if whole else rng.uniform(low, high)

    width, height = 2 * between(2, 4), 2 * between(2, 3)
    rows = [[rng.choice([0, 0, 1, 1, 1, 1, 2, 3]) for _ in range(4)] for _ in range(3)]
    rows[1][1] = 1
    tiles = {2: Circle(2, offset=(width / 2, -1)), 3: AABB(width + 2, 1, offset=(-1, 2))}
    # Hexagons range from diamonds to bricks.
    room = width if LAYOUTS[layout].get("stagger_axis") == "x" else height
    side = rng.choice([0, 2, 2, 2 * between(1, 2), room])
    options = {"static": False, "offset": (between(-9, 0), between(-9, 0)), **options}
    return TileMap(rows, (width, height), tiles=tiles, hex_side=side, **LAYOUTS[layout], **options)
