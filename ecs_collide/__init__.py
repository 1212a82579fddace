"""Collision detection and character movement for games on esper and pygame-ce."""

from . import startup as _startup  # noqa: F401

# isort: split
# `inspect` looks here for the names in a compiled signature.
from math import inf  # noqa: F401

from . import build_info as _build_info
from .build_info import COMPILED
from .checks import ALL
from .components.compound import Compound
from .components.parent import Parent
from .components.pixelmask import PixelMask
from .components.polygon import Polygon, trace_outline
from .components.position import Position
from .components.primitives import AABB, Capsule, Circle, Segment
from .components.responses import Bounce, Crowd, Response, Slide, Walk
from .components.shape import Shape
from .components.tilemap import TileMap
from .contacts.hit import Hit
from .debug import draw_debug
from .events.handlers import HIT, HIT_ENTER, HIT_EXIT
from .geometry.tolerances import EPSILON
from .levels.csv_grid import load_csv
from .levels.level import Level
from .levels.loading import load_ldtk, load_levels, load_tiled
from .levels.reading import LevelError
from .levels.spawning import LevelObject
from .motion.move_result import Move
from .motion.velocity import Velocity
from .motion_processor import MotionProcessor
from .navigation.navigator import Navigator
from .pairwise import collide, side_of_line
from .processor import CollisionProcessor, Stats
from .results import Cast, Contact, Gap, Nearest
from .selection import Selection
from .snapshots.snapshot import Snapshot

__all__ = [
    "AABB",
    "ALL",
    "COMPILED",
    "EPSILON",
    "HIT",
    "HIT_ENTER",
    "HIT_EXIT",
    "Bounce",
    "Capsule",
    "Cast",
    "Circle",
    "CollisionProcessor",
    "Compound",
    "Contact",
    "Crowd",
    "Gap",
    "Hit",
    "Level",
    "LevelError",
    "LevelObject",
    "MotionProcessor",
    "Move",
    "Navigator",
    "Nearest",
    "Parent",
    "PixelMask",
    "Polygon",
    "Position",
    "Response",
    "Segment",
    "Selection",
    "Shape",
    "Slide",
    "Snapshot",
    "Stats",
    "TileMap",
    "Velocity",
    "Walk",
    "collide",
    "draw_debug",
    "load_csv",
    "load_ldtk",
    "load_levels",
    "load_tiled",
    "side_of_line",
    "trace_outline",
]

for _name in __all__:
    if isinstance(globals()[_name], type):
        _build_info.publish(globals()[_name])
