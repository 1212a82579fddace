"""One of every component, as the pickles in this folder hold them. Add to a new list, not this."""

import pygame

from ecs_collide import (
    AABB,
    Bounce,
    Capsule,
    Circle,
    Compound,
    Crowd,
    LevelObject,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    Slide,
    TileMap,
    Velocity,
    Walk,
)


class Hurtbox(AABB):
    def __init__(self, damage):
        super().__init__(4, 5, anchor="center", sensor=True)
        self.damage = damage


class Slotted(Position):
    __slots__ = ("tag",)

    def __init__(self, x, tag):
        super().__init__(x)
        self.tag = tag


class Thrust(Velocity):
    def __init__(self, fuel):
        super().__init__(0, -3)
        self.fuel = fuel


def every_component():
    """format_1.pickle"""
    mask = pygame.Mask((70, 3))
    for pixel in [(0, 0), (31, 1), (32, 1), (69, 2)]:
        mask.set_at(pixel)
    slope = Polygon([(0, 16), (16, 16), (16, 0)], one_way=True)
    flags = {"static": True, "sensor": True, "one_way": True, "swept": True, "enabled": False}
    return [
        Position(1.5, -2, angle=30, scale=2, flip_x=True, flip_y=True),
        Parent(900),
        AABB(3, 4, anchor="midbottom", offset=(1, 2), layer=6, collides_with=~2, **flags),
        Circle(2.5),
        Segment((0, 1), (2, 3)),
        Capsule((0, 1), (2, 3), 4),
        Polygon([(0, 0), (10, 0), (5, 2), (5, 10)], offset=(1, 0)),
        Compound([Circle(1, offset=(2, 0)), Compound([slope])], layer=2),
        PixelMask(mask, threshold=3, anchor="center"),
        TileMap([[-1, 0], [2**31 + 5, 7]], (16, 8), tiles={7: slope, 0: None}, empty=-1),
        TileMap(["#. /"], 16, tiles={"/": slope}, fill_unlisted=False, static=False),
        Hurtbox(3),
        Slotted(4, ["a", 1]),
        LevelObject("door", "Exit", {"to": "cave", "locked": True}),
    ]


def every_motion_component():
    """format_1_motion.pickle"""
    walk = Walk(
        layers=5, nudge=1, up=(1, 0), max_slope=30, snap=2, step=4, drop=True, push_layers=2
    )
    responses = [Slide(layers=3, nudge=2, push_layers=4), walk, Bounce(0.5, weight=3, layers=6)]
    hexagons = {"orientation": "hexagonal", "stagger_axis": "x", "stagger_index": "even"}
    return [
        Velocity(1.5, -2, spin=30, acceleration=(0, 9)),
        *[Velocity(1, 2, response=response) for response in [*responses, Crowd(2, layers=7)]],
        *[kind() for kind in (Slide, Walk, Bounce, Crowd)],
        Thrust(7),
        Circle(2, pushes=True, collision_group=-5),
        TileMap([[1, 0]], (16, 14), hex_side=8, **hexagons),
        TileMap([[1, 0]], (32, 16), orientation="isometric"),
        LevelObject("door", "Exit", {"to": "cave"}, id=12),
    ]


def summary(value):
    """Everything that can be read from a component through its public fields."""
    if isinstance(value, pygame.Mask):
        return pygame.image.tobytes(value.to_surface(), "RGB"), value.get_size()
    if isinstance(value, (list, tuple)):
        return [summary(item) for item in value]
    if hasattr(value, "items"):
        return {key: summary(item) for key, item in value.items()}
    if type(value).__module__ not in ("ecs_collide", __name__):
        return value
    fields = {name: getattr(value, name) for name in dir(value) if not name.startswith("_")}
    fields = {name: summary(field) for name, field in fields.items() if not callable(field)}
    if isinstance(value, PixelMask):
        fields["pixels"] = summary(value.to_mask())
    return type(value).__name__, fields
