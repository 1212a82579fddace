"""Runs before the rest of the package is imported, to see that what it imports is there."""

import sys
from importlib.util import find_spec

from ..build_info import COMPILED
from . import plain_vecs
from .pygame_check import require_pygame_ce

require_pygame_ce()

# mypyc knows a vec only by its import from librt.vecs, so the stand-in must take that name.
if not COMPILED and find_spec("librt") is None:
    sys.modules.setdefault("librt.vecs", plain_vecs)
