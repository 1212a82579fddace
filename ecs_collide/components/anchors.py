"""The nine points of a box, by the names that pygame's Rect gives them."""

from typing import Final

from ..checks import wrong_type

_SHARES: Final = {
    "topleft": (0.0, 0.0),
    "midtop": (0.5, 0.0),
    "topright": (1.0, 0.0),
    "midleft": (0.0, 0.5),
    "center": (0.5, 0.5),
    "midright": (1.0, 0.5),
    "bottomleft": (0.0, 1.0),
    "midbottom": (0.5, 1.0),
    "bottomright": (1.0, 1.0),
}


def checked_anchor(value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type("anchor", "a name such as 'topleft' or 'center'", value)
    if value not in _SHARES:
        raise ValueError(f"anchor must be one of {', '.join(_SHARES)}; not {value!r}")
    return str(value)


def anchored(anchor: str, width: float, height: float) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of a box whose anchor is at the origin."""
    across, down = _SHARES[anchor]
    # Subtracting from zero, unlike negating, never gives -0.0.
    return 0.0 - width * across, 0.0 - height * down, width * (1.0 - across), height * (1.0 - down)
