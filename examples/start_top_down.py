"""A top-down game to copy and grow. Collect the coins with the arrow keys."""

import esper
import pygame

import ecs_collide as ec

TILE, SPEED = 48, 240  # pixels, and pixels a second
ROOM = """
##############
#......#.....#
#..##........#
#..##....##..#
#........##..#
#.....#......#
##############
"""


class Coin: ...


class Controls(esper.Processor):
    def process(self, dt: float) -> None:
        keys = pygame.key.get_pressed()
        across = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]
        way = pygame.Vector2(across, keys[pygame.K_DOWN] - keys[pygame.K_UP])
        esper.component_for_entity(player, ec.Velocity).xy = way.normalize() * SPEED if way else way


class Drawing(esper.Processor):
    def process(self, dt: float) -> None:
        screen.fill("#1b2040")
        for column, row in collisions.cells_in(walls, screen.get_rect()):
            screen.fill("#46528c", (column * TILE + 1, row * TILE + 1, TILE - 2, TILE - 2))
        for entity, _ in collisions.select(ec.Circle):
            colour = "#52e5a5" if entity == player else "gold"
            pygame.draw.ellipse(screen, colour, collisions.bounds(entity))
        pygame.display.set_caption(f"Coins left: {len(collisions.select(Coin))}")
        pygame.display.flip()


collisions = ec.CollisionProcessor()
esper.add_processor(Controls(), priority=3)  # the highest runs first
esper.add_processor(ec.MotionProcessor(collisions), priority=2)
esper.add_processor(collisions, priority=1)
esper.add_processor(Drawing())

walls = esper.create_entity(ec.Position(0, 0), ec.TileMap(ROOM, TILE))
player = esper.create_entity(ec.Position(96, 72), ec.Circle(16), ec.Velocity(response=ec.Slide()))
for x, y in (288, 72), (576, 96), (576, 264), (336, 168), (96, 264):
    esper.create_entity(ec.Position(x, y), ec.Circle(8, sensor=True), Coin())


@collisions.on_enter(Coin)
def collect(hit: ec.Hit) -> None:
    if hit.b == player:  # hit.a has the Coin
        esper.delete_entity(hit.a)


pygame.init()
screen, clock = pygame.display.set_mode((14 * TILE, 7 * TILE)), pygame.Clock()
while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    esper.process(min(clock.tick(60) / 1000, 0.05))  # in seconds, with no leap after a pause
