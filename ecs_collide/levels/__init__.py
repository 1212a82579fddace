"""Levels from Tiled, LDtk and CSV files, turned into components."""

from .csv_grid import load_csv
from .errors import LevelError
from .ldtk import load_ldtk
from .level import Level
from .level_object import LevelObject
from .tiled.maps import load_tiled

__all__ = ["Level", "LevelError", "LevelObject", "load_csv", "load_ldtk", "load_tiled"]
