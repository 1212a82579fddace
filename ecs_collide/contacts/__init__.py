"""Finding the pairs that meet, and keeping them from frame to frame."""
