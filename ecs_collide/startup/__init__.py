"""Runs before the rest of the package is imported, to see that what it imports is there."""

import sys
from importlib.util import find_spec

from ..build_info import COMPILED
from . import plain_vecs

# pygame and pygame-ce install into one folder, so each overwrites or removes the other's files.
_CURE = """ecs_collide needs pygame-ce, but {problem}.
The two share a folder, so remove both and install pygame-ce again:

    python -m pip uninstall -y pygame pygame-ce
    python -m pip install pygame-ce"""


def _pygame_problem() -> str | None:
    """Judged by what imports, not by what pip lists: with both listed, pygame-ce may be whole."""
    try:
        import pygame
    except (ImportError, AttributeError) as error:
        return f"pygame is missing, or mixed up with the original pygame ({error})"
    if not hasattr(pygame, "__version__"):
        origin = getattr(pygame, "__file__", None) or next(iter(pygame.__path__))
        return f"{origin} is something else, or what is left after removing the original pygame"
    if not getattr(pygame, "IS_CE", False):
        return f"the original pygame {pygame.__version__} is installed"
    if not hasattr(pygame, "FRect"):
        return "some of its files are those of the original pygame"
    return None


if _problem := _pygame_problem():
    raise ImportError(_CURE.format(problem=_problem), name="pygame")

# mypyc knows a vec only by its import from librt.vecs, so the stand-in must take that name.
if not COMPILED and find_spec("librt") is None:
    sys.modules.setdefault("librt.vecs", plain_vecs)
