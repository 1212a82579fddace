"""esper's components, mirrored as colliders."""
