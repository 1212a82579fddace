"""A scripted game with a bit of all that a snapshot must save, which logs all that it is told.

It uses nothing whose last bits may differ between platforms: no libm, numpy or turning of vectors.
It keeps no state outside its components, so it can be restored into a new process.
"""

from dataclasses import dataclass, field

import esper
from logs import exact
from pygame import Mask

from ecs_collide import (
    AABB,
    Bounce,
    Capsule,
    Circle,
    CollisionProcessor,
    Compound,
    Crowd,
    MotionProcessor,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Slide,
    TileMap,
    Velocity,
    Walk,
)

SOLID, CRATE, BALL, SHEEP, SHOT = 1, 2, 4, 8, 16
GRAVITY = 0, 0.4
ROWS = """
################
#      =    =  #
#  =           #
#        ---   #
# o   o      o #
#o   /#   o   /#
################
"""


@dataclass
class Tally:
    frame: int = 0
    coins: list = field(default_factory=list)


@dataclass
class Player:
    side: int


@dataclass
class Shuttle:
    """Turns round every so many frames."""

    period: int


class Sheep: ...


class Shot: ...


class Ball: ...


def filled(width, height):
    return Mask((width, height), fill=True)


class Yard:
    saved_types = (Tally, Player, Shuttle)

    def __init__(self, cell_size=None, *, is_empty=False):
        self.lines = []
        self.collisions = collisions = CollisionProcessor(cell_size=cell_size)
        self.motion = MotionProcessor(collisions, dt=1)
        esper.add_processor(self.motion, priority=1)
        esper.add_processor(collisions)
        collisions.on_enter(Position)(lambda hit: self.log("enter", hit))
        collisions.on_exit(Position)(lambda hit: self.log("exit", hit))
        collisions.on_exit(Shot)(lambda hit: self.log("spent", hit.a))
        collisions.on_enter(Player, TileMap)(self.collect)
        collisions.on_hit(Ball, TileMap)(self.break_bricks)
        collisions.on_enter(Shot)(self.strike)
        if not is_empty:
            self.build()

    def build(self):
        spawn = esper.create_entity
        spawn(Tally())
        tiles = {
            "/": Polygon([(0, 16), (16, 16), (16, 0)]),
            "-": AABB(16, 2, one_way=True),
            "o": Circle(5, offset=(8, 8), sensor=True),
            # It is in no cell at first, and sticks out of any.
            "T": Capsule((8, -20), (8, 8), 2),
        }
        spawn(Position(), TileMap(ROWS, 16, tiles=tiles))
        spawn(Position(170, 90), PixelMask(filled(30, 6), static=True))
        spawn(Position(110, 94), AABB(30, 3, one_way=True), Velocity(0, -0.75), Shuttle(30))
        spawn(Position(38, 60), AABB(4, 35, pushes=True), Velocity(-0.75, 0), Shuttle(24))
        paddle = Polygon.box(30, 3, anchor="center", pushes=True)
        spawn(Position(200, 40), paddle, Velocity(spin=5))
        for side, x in enumerate((44, 120)):
            walk = Velocity(acceleration=GRAVITY, response=Walk(step=3, push_layers=CRATE))
            player = spawn(Position(x, 80), AABB(6, 10), walk, Player(side))
            spawn(Position(8, 2), Parent(player), Circle(2, sensor=True, swept=True))
        for x, y in (26, 88), (52, 88), (52, 78), (132, 80):
            fall = Velocity(acceleration=GRAVITY, response=Walk())
            spawn(Position(x, y), AABB(8, 8, layer=CRATE), fall)
        dumbbell = Compound([Circle(3, offset=(-3, 0)), Circle(3, offset=(3, 0))])
        spawn(Position(70, 50), dumbbell, Velocity(2, 1, response=Slide(nudge=1)), Shuttle(40))
        for x, y, bounce in (
            (60, 40, Bounce()),
            (90, 24, Bounce(0.75, weight=2)),
            (190, 52, Bounce()),
        ):
            ball = Circle(3, layer=BALL, swept=x == 60)
            spawn(Position(x, y), ball, Velocity(x / 40, -2.5, response=bounce), Ball())
        wool = Circle(4, layer=SHEEP)
        for n in range(7):
            wish = Velocity(response=Crowd(1 + n % 2))
            spawn(Position(140 + n % 3 * 7, 22 + n // 3 * 7), wool, wish, Sheep())

    def log(self, label, value):
        self.lines.append(f"{label} {exact(value)}")

    def tally(self):
        return self.collisions.select(Tally).components(Tally)[0]

    def collect(self, hit):
        for cell in hit.cells:
            if hit.sensor and hit.shape_b[cell] == "o":
                hit.shape_b[cell] = " "
                self.tally().coins.append(cell)

    def break_bricks(self, hit):
        for cell in hit.cells:
            if hit.shape_b[cell] == "=":
                hit.shape_b[cell] = " "

    def strike(self, hit):
        if isinstance(hit.shape_b, PixelMask):
            corner = self.collisions.world_position(hit.b)
            hit.shape_b.erase(filled(4, 4), (hit.point.x - corner.x - 2, hit.point.y - corner.y))
        esper.delete_entity(hit.a)

    def steer(self, keys):
        select, tally = self.collisions.select, self.tally()
        tally.frame += 1
        for _, (player, velocity) in select(Player, Velocity):
            across, down = keys[player.side]
            velocity.x = across * 1.5
            if down < 0 and velocity.move is not None and velocity.move.on_floor:
                velocity.y = -5
        for _, (shuttle, velocity) in select(Shuttle, Velocity):
            if tally.frame % shuttle.period == 0:
                velocity.xy = -velocity.x or (2 if velocity.response else 0), -velocity.y
        for _, (position, velocity, _) in select(Position, Velocity, Sheep):
            velocity.xy = (150 - position.x) / 16, (20 - position.y) / 16
        if tally.frame % 5 == 0:
            shot = Circle(1, swept=True, sensor=True, layer=SHOT)
            start = Position(172 + tally.frame % 27, 66)
            esper.create_entity(start, shot, Velocity(-1, 14), Shot())

    def step(self, keys):
        self.steer(keys)
        esper.process()

    def report(self):
        """Log all that can be seen from outside."""
        collisions = self.collisions
        self.log("tally", self.tally())
        self.log("ids", [(e, esper.entity_exists(e)) for e in sorted(esper.get_entities())])
        for name in ("entered", "hits", "exited"):
            self.log(name, getattr(collisions, name))
        for entity, (position,) in collisions.select(Position):
            self.log("at", [entity, position.xy, position.angle])
        for entity, (velocity,) in collisions.select(Velocity):
            self.log("velocity", [entity, velocity.xy, velocity.move])

    def play(self, frames, with_rollbacks=True):
        """Every ten frames it makes a detour, and rolls that back."""
        for frame in range(frames):
            self.step(
                [(1 if frame % 50 < 35 else -1, -(frame % 17 == 16)), (frame // 20 % 3 - 1, 0)]
            )
            self.report()
            if with_rollbacks and frame % 10 == 0:
                state = self.collisions.snapshot(*self.saved_types)
                self.log("checksum", state.checksum)
                self.step([(-1, -1), (1, -1)])
                self.collisions.restore(state)
        return self.lines
