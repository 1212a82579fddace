"""Position, Parent, the shapes and the responses, and how they report changes."""

# It puts its hooks on Component, which must come before any is made.
from . import subclasses  # noqa: F401
