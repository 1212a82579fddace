"""The layer rule. It has this one home, so that groups, events and movers cannot disagree."""

from mypy_extensions import i64


def layers_agree(
    layer: i64, collides_with: i64, other_layer: i64, other_collides_with: i64
) -> bool:
    """Whether each side's `collides_with` has a bit of the other's `layer`."""
    return collides_with & other_layer != 0 and other_collides_with & layer != 0
