"""Results as text, to the last bit: the library's own reprs round their numbers."""

from pygame import Vector2

import ecs_collide

FIELDS = {
    ecs_collide.Hit: "a b shape_a shape_b normal depth point time cells parts_a parts_b sensor",
    ecs_collide.Cast: "entity shape part point normal time distance cell",
    ecs_collide.Nearest: "entity point distance",
    ecs_collide.Move: "moved carried on_floor on_wall on_ceiling floor crushed contacts "
    "floor_normal wall_normal floor_cell pushed",
}


def exact(value):
    if isinstance(value, Vector2):
        return f"({value.x!r}, {value.y!r})"
    if isinstance(value, list):
        return "[" + ", ".join(exact(item) for item in value) + "]"
    if isinstance(value, ecs_collide.Shape):
        return type(value).__name__
    fields = FIELDS.get(type(value))
    return exact([getattr(value, name) for name in fields.split()]) if fields else repr(value)
