"""Questions about a world between frames."""
