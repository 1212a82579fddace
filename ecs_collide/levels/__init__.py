"""Levels from Tiled, LDtk and CSV files, turned into components and pictures.

The readers in tiled/ and ldtk/ put a file into the plain data of model.py. A Level makes components
from that with spawning.py, and Surfaces with images.py.
"""

from .csv_grid import load_csv
from .errors import LevelError
from .ldtk.project import load_ldtk
from .level import Level
from .level_object import LevelObject
from .loading import load_levels
from .tiled.maps import load_tiled

__all__ = [
    "Level",
    "LevelError",
    "LevelObject",
    "load_csv",
    "load_ldtk",
    "load_levels",
    "load_tiled",
]
