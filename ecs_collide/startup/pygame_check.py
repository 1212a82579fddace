"""pygame and pygame-ce install into one folder, so each overwrites or removes the other's files."""

_CURE = """ecs_collide needs pygame-ce, but {problem}.
The two share a folder, so remove both and install pygame-ce again:

    python -m pip uninstall -y pygame pygame-ce
    python -m pip install pygame-ce"""


def require_pygame_ce() -> None:
    problem = _find_problem()
    if problem:
        raise ImportError(_CURE.format(problem=problem), name="pygame")


def _find_problem() -> str | None:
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
