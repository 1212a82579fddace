"""A platformer to copy and grow. Collect the coins: the arrow keys run, and Space jumps."""

import esper
import pygame

import ecs_collide as ec

TILE, SPEED, JUMP, GRAVITY = 40, 240, 660, 1800  # in pixels and seconds
LEVEL = """
##################
#.......o.....o..#
#......===...===.#
#..o.............#
#.===......./###.#
#.......o../####o#
##################
"""
SLOPE = [(0, TILE), (TILE, 0), (TILE, TILE)]
TILES = {  # any other letter is a solid square
    "/": ec.Polygon(SLOPE),
    "=": ec.AABB(TILE, 8, one_way=True),
    "o": ec.Circle(8, offset=(TILE / 2, TILE / 2), sensor=True),
}


class Controls(esper.Processor):
    def process(self, dt: float) -> None:
        keys, velocity = pygame.key.get_pressed(), esper.component_for_entity(player, ec.Velocity)
        velocity.x = (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * SPEED
        if keys[pygame.K_SPACE] and velocity.move and velocity.move.on_floor:
            velocity.y = -JUMP


class Drawing(esper.Processor):
    def process(self, dt: float) -> None:
        screen.fill("#1b2040")
        for column, row in collisions.cells_in(ground, screen.get_rect()):
            tile, x, y = level[column, row], column * TILE, row * TILE
            if tile == "o":
                pygame.draw.aacircle(screen, "gold", (x + TILE / 2, y + TILE / 2), 8)
            elif tile == "/":
                pygame.draw.polygon(screen, "#46528c", [(x + a, y + b) for a, b in SLOPE])
            else:
                screen.fill("#46528c", (x, y, TILE, 8 if tile == "=" else TILE))
        pygame.draw.rect(screen, "#52e5a5", collisions.bounds(player))
        pygame.display.set_caption(f"Coins left: {''.join(level.rows).count('o')}")
        pygame.display.flip()


collisions = ec.CollisionProcessor()
esper.add_processor(Controls(), priority=3)  # the highest runs first
esper.add_processor(ec.MotionProcessor(collisions), priority=2)
esper.add_processor(collisions, priority=1)
esper.add_processor(Drawing())

level = ec.TileMap(LEVEL, TILE, tiles=TILES)
ground = esper.create_entity(ec.Position(0, 0), level)
falling = ec.Velocity(acceleration=(0, GRAVITY), response=ec.Walk())
player = esper.create_entity(ec.Position(80, 240), ec.AABB(22, 30, anchor="midbottom"), falling)


@collisions.on_enter(ec.TileMap)
def collect(hit: ec.Hit) -> None:
    if hit.b == player and level[hit.cells[0]] == "o":  # hit.a has the TileMap
        level[hit.cells[0]] = level.empty


pygame.init()
screen, clock = pygame.display.set_mode((18 * TILE, 7 * TILE)), pygame.Clock()
while not any(event.type == pygame.QUIT for event in pygame.event.get()):
    esper.process(min(clock.tick(60) / 1000, 0.05))  # in seconds, with no leap after a pause
