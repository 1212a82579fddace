"""Two scripted games that log all that they are told: python tests/replay.py [cell size ...]

It prints where the package came from, then the whole log once for each cell size. With no cell
size, it prints the hash of the log, which tests/project/test_replay.py keeps.
"""

import hashlib
import random
import sys

import esper
from logs import exact
from oracle import KINDS, random_position, random_shape
from pygame import Vector2
from yard import Yard

import ecs_collide
from ecs_collide import (
    AABB,
    Capsule,
    Circle,
    CollisionProcessor,
    Parent,
    Polygon,
    Position,
    TileMap,
)

FRAMES, YARD_FRAMES = 12, 60
NEXT_LOG, NEXT_GAME = "-- next log --", "-- next game --"
SOLID, BULLET, DUST = 1, 2, 4


class Bullet:
    pass


class Crate:
    pass


class Game:
    def __init__(self, cell_size):
        self.rng = random.Random(7)
        self.lines = []
        self.collisions = collisions = CollisionProcessor(cell_size=cell_size)
        esper.add_processor(collisions)
        collisions.on_enter(Position)(lambda hit: self.log("enter", hit))
        collisions.on_hit(Position)(lambda hit: self.log("hit", hit))
        collisions.on_exit(Position)(lambda hit: self.log("exit", hit))
        collisions.on_enter(Bullet)(lambda hit: esper.delete_entity(hit.a))
        collisions.on_hit(Crate, Crate)(self.separate)
        self.build_level()
        self.drifters = [self.spawn_drifter(kind) for kind in KINDS * 3]
        # Enough of them for their grid to be swept in strips.
        self.drifters += [self.spawn_dust() for _ in range(220)]
        self.walkers = [
            esper.create_entity(Position(x, 70), shape)
            for x, shape in [(-90, AABB(8, 12)), (0, Circle(5)), (-40, Capsule((0, 0), (0, 6), 4))]
        ]
        self.slider = esper.create_entity(Position(-100, -60), Circle(4))

    def log(self, label, value):
        self.lines.append(f"{label} {exact(value)}")

    def point(self):
        return Vector2(self.rng.uniform(-120, 120), self.rng.uniform(-100, 100))

    def build_level(self):
        tiles = {
            "/": Polygon([(0, 16), (16, 16), (16, 0)]),
            "-": AABB(16, 2, one_way=True),
            "o": Circle(5, offset=(8, 8), sensor=True),
        }
        rows = ["#  --    o     #", "# o o /##  o  /#", "################"]
        esper.create_entity(Position(-128, 64), TileMap(rows, 16, tiles=tiles))
        self.lift = Position(-50, 86)
        esper.create_entity(self.lift, AABB(24, 3, one_way=True))
        # Whole numbers and twins make ties, which only a rule can break alike.
        for x in (-60, -52, -52, -44):
            esper.create_entity(Position(x, -40), AABB(8, 8, static=True))
        for n in range(8):
            esper.create_entity(Position(60 + n % 3 * 6, n // 3 * 6), AABB(8, 8), Crate())

    def spawn_drifter(self, kind):
        rng = self.rng
        position = random_position(rng, origin=(0, -30), spread=60)
        entity = esper.create_entity(position, random_shape(rng, kind))
        if rng.random() < 0.3:
            esper.create_entity(Position(12, 0), Parent(entity), Circle(3), AABB(9, 2, swept=True))
        return position

    def spawn_dust(self):
        position = Position(*(self.point() * 1.5))
        esper.create_entity(position, Circle(2.5, layer=DUST, collides_with=DUST | BULLET))
        return position

    def separate(self, hit):
        self.collisions.separate(hit)
        self.log("separate", [self.collisions.world_position(e).xy for e in (hit.a, hit.b)])

    def move_everything(self, frame):
        rng, collisions = self.rng, self.collisions
        for position in self.drifters[:: 1 if frame % 3 else 10]:
            position.xy += (rng.uniform(-3, 3), rng.uniform(-3, 3))
        for position in self.drifters[:8]:
            position.angle += 7
        self.lift.y -= 1.5
        for _ in range(3):
            shape = Circle(1, swept=True, layer=BULLET)
            esper.create_entity(Position(*self.point()), shape, Bullet())
        for _, (position, _) in esper.get_components(Position, Bullet):
            position.xy += (90, 35)
        for walker in self.walkers:
            self.log("walk", collisions.walk(walker, (rng.uniform(-2, 9), 6), step=3))
        self.log("slide", collisions.move_and_slide(self.slider, (9, 4), nudge=2))

    def ask_questions(self):
        collisions = self.collisions
        for start, end in [(self.point(), self.point()), (Vector2(-52, -70), Vector2(-52, 90))]:
            self.log("at_point", collisions.at_point(start))
            self.log("in_rect", collisions.in_rect((*start, 40, 30)))
            self.log("in_shape", collisions.in_shape(Circle(20), end))
            self.log("nearest", collisions.nearest(start))
            self.log("raycast", collisions.raycast(start, end, layers=SOLID))
            self.log("raycast_all", collisions.raycast_all(start, end))
            self.log("shapecast", collisions.shapecast(AABB(4, 4), start, end - start))

    def play(self):
        for frame in range(FRAMES):
            self.log("frame", frame)
            self.move_everything(frame)
            esper.process()
            self.ask_questions()
        return self.lines


def play_both(cell_size):
    esper.switch_world(f"game {cell_size}")
    lines = Game(cell_size).play()
    esper.switch_world(f"yard {cell_size}")
    return [*lines, NEXT_GAME, *Yard(cell_size).play(YARD_FRAMES)]


def hash_of(log):
    return hashlib.sha256("\n".join(log).encode()).hexdigest()[:16]


if __name__ == "__main__":
    print(ecs_collide.__file__)
    for argument in sys.argv[1:]:
        print(NEXT_LOG, *play_both(None if argument == "auto" else float(argument)), sep="\n")
    if not sys.argv[1:]:
        print(hash_of(play_both(None)))
