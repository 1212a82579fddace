"""The tolerances that the whole library shares, and why they have their sizes.

A threshold that only one algorithm needs is named and explained beside that algorithm.
A float 1e8 from the origin is rounded by up to 1.5e-8, which sets the floor for all distances.
"""

from typing import Final

# Shapes overlap when parting them takes more than this.
EPSILON: Final = 1e-6

# How far a mover may dip into a surface while it slides along it, and how near a ray must pass to
# graze. Well above rounding, so seams neither snag nor leak; well below EPSILON, so no overlap.
SLOP: Final = 2.5e-7

# The margin round a search window, so that whatever merely touches it is still found.
PAD: Final = 2e-6

# A difference in direction, or in length near the origin, that is only rounding.
NOISE: Final = 1e-9

# A shape placed beyond this collides with nothing: floats there are an eighth of a pixel apart.
FAR: Final = 1e15

# Bounds are cut off here, beyond anything they could meet, so cell numbers always fit 64 bits.
HORIZON: Final = 4e15

INFINITY: Final = 1e999
LARGEST: Final = 1.7976931348623157e308
