"""Shapes as sources of convex pieces."""
