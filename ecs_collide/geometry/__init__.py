"""One convex piece, and the arithmetic beneath it."""
