"""The esper mirror, the grid, pair tracking, events and queries."""
