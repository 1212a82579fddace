"""Position, Parent, the shapes and the responses, and how they report changes."""
