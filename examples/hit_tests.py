"""A gallery of hit tests under the mouse. Each panel says "hit" or "none".

The mouse is repeated in every panel, so that they can be compared. A panel is a class that builds
its entities and has one `test`. Each lives in an esper world of its own, and one processor
serves them all.
"""

import argparse
import itertools
import math
import os

import esper
import pygame
from pygame import Surface, Vector2

from ecs_collide import (
    AABB,
    COMPILED,
    Capsule,
    Circle,
    CollisionProcessor,
    Parent,
    PixelMask,
    Polygon,
    Position,
    Segment,
    TileMap,
    draw_debug,
    side_of_line,
)

COLUMNS, PANEL_WIDTH, PANEL_HEIGHT = 4, 250, 290
SIZE = WIDTH, HEIGHT = COLUMNS * PANEL_WIDTH, 2 * PANEL_HEIGHT + 30
CENTRE = Vector2(125, 150)
KEYS = "Move the mouse over any panel     F1 colliders     Esc quit"
BLUE, AMBER, GREY, SHADE = "#5b8ff5", "#ffb84d", "#8089b8", "#343d70"

collisions = CollisionProcessor()


def flower(radius: int, colour: str) -> Surface:
    """Five petals round a hole: much of its box is empty."""
    image = Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
    centre = Vector2(radius, radius)
    for angle in range(0, 360, 72):
        petal = centre + Vector2(0, -0.68 * radius).rotate(angle)
        pygame.draw.circle(image, colour, petal, 0.3 * radius)
    pygame.draw.circle(image, "#e8ecff", centre, 0.48 * radius, radius // 4)
    return image


def create_drawing(position: Position, image: Surface) -> int:
    return esper.create_entity(position, PixelMask(image, anchor="center"), image)


def draw_drawing(surface: Surface, entity: int, *, boxed: bool) -> None:
    image = esper.component_for_entity(entity, Surface)
    surface.blit(image, image.get_rect(center=collisions.world_position(entity).xy))
    if boxed:
        pygame.draw.rect(surface, GREY, collisions.bounds(entity), 1)


class Panel:
    title: str
    call: str

    def test(self, mouse: Vector2, frame: int) -> bool:
        """Move what moves, and say whether it is a hit."""
        raise NotImplementedError

    def draw(self, surface: Surface) -> None:
        raise NotImplementedError


class PointInShape(Panel):
    title, call = "A point, by shape", "contains(flower, mouse)"

    def __init__(self) -> None:
        self.flower = create_drawing(Position(*CENTRE), flower(75, BLUE))

    def test(self, mouse: Vector2, frame: int) -> bool:
        return collisions.contains(self.flower, mouse)

    def draw(self, surface: Surface) -> None:
        draw_drawing(surface, self.flower, boxed=False)


class PointInBox(PointInShape):
    title, call = "A point, by box", "contains(flower, mouse, exact=False)"

    def test(self, mouse: Vector2, frame: int) -> bool:
        return collisions.contains(self.flower, mouse, exact=False)

    def draw(self, surface: Surface) -> None:
        draw_drawing(surface, self.flower, boxed=True)


class TwoDrawings(Panel):
    title, call = "Two drawings, by box", "overlaps(small, large, exact=False)"

    def __init__(self) -> None:
        self.small_at = Position()
        self.small = create_drawing(self.small_at, flower(24, AMBER))
        self.large = create_drawing(Position(*CENTRE), flower(50, BLUE))

    def test(self, mouse: Vector2, frame: int) -> bool:
        self.small_at.xy = mouse
        return collisions.overlaps(self.small, self.large, exact=False)

    def draw(self, surface: Surface) -> None:
        draw_drawing(surface, self.large, boxed=True)
        draw_drawing(surface, self.small, boxed=True)


class OrbitingBox(Panel):
    title, call = "A box, and one in orbit", "overlaps(follower, orbiter)"

    def __init__(self) -> None:
        self.follower_at, self.orbiter_at = Position(), Position()
        self.follower = esper.create_entity(self.follower_at, AABB(44, 32, anchor="center"))
        self.orbiter = esper.create_entity(self.orbiter_at, AABB(50, 50, anchor="center"))

    def test(self, mouse: Vector2, frame: int) -> bool:
        self.follower_at.xy = mouse
        self.orbiter_at.xy = CENTRE + Vector2(65, 0).rotate(frame)
        return collisions.overlaps(self.follower, self.orbiter)

    def draw(self, surface: Surface) -> None:
        pygame.draw.aacircle(surface, GREY, CENTRE, 65, 1)
        pygame.draw.rect(surface, BLUE, collisions.bounds(self.orbiter))
        pygame.draw.rect(surface, AMBER, collisions.bounds(self.follower))


class TwoCircles(Panel):
    title, call = "Two circles", "overlaps(small, large)"

    def __init__(self) -> None:
        self.small_at = Position()
        self.small = esper.create_entity(self.small_at, Circle(25))
        self.large = esper.create_entity(Position(*CENTRE), Circle(50))

    def test(self, mouse: Vector2, frame: int) -> bool:
        self.small_at.xy = mouse
        return collisions.overlaps(self.small, self.large)

    def draw(self, surface: Surface) -> None:
        pygame.draw.aacircle(surface, BLUE, CENTRE, 50)
        pygame.draw.aacircle(surface, AMBER, self.small_at.xy, 25)


class SideOfLine(Panel):
    title, call = "Which side of a line", "side_of_line(mouse, start, end) > 0"
    start, end = Vector2(0, 200), Vector2(PANEL_WIDTH, 100)

    def __init__(self) -> None:
        # Only for the overlay: `side_of_line` needs no world.
        esper.create_entity(Position(), Segment(self.start, self.end))

    def test(self, mouse: Vector2, frame: int) -> bool:
        return side_of_line(mouse, self.start, self.end) > 0

    def draw(self, surface: Surface) -> None:
        front = [self.start, self.end, self.end + Vector2(0, 200), self.start + Vector2(0, 200)]
        pygame.draw.polygon(surface, SHADE, front)
        pygame.draw.line(surface, BLUE, self.start, self.end, 3)


class TableOfWalls(Panel):
    """A token steps towards the mouse, a cell at a time. It is a hit when a wall is in its way."""

    title, call = "A 5x5 table of walls", "walls[column, row]"
    tile, corner = 36, Vector2(35, 60)

    def __init__(self) -> None:
        rows = [
            [0, 0, 0, 1, 0],
            [0, 1, 0, 0, 0],
            [0, 1, 0, 1, 0],
            [0, 0, 0, 1, 0],
            [1, 0, 0, 0, 0],
        ]
        self.walls = TileMap(rows, self.tile)
        self.table = esper.create_entity(Position(*self.corner), self.walls)
        self.token = self.next_cell = (0, 0)

    def test(self, mouse: Vector2, frame: int) -> bool:
        column, row = self.token
        goal_column, goal_row = collisions.cell_at(self.table, mouse)
        across, down = min(max(goal_column, 0), 4) - column, min(max(goal_row, 0), 4) - row
        if abs(across) > abs(down):
            column += 1 if across > 0 else -1
        elif down:
            row += 1 if down > 0 else -1
        self.next_cell = column, row
        blocked: bool = self.walls[column, row] != self.walls.empty
        if not blocked and frame % 8 == 0:
            self.token = self.next_cell
        return blocked

    def draw(self, surface: Surface) -> None:
        for cell in itertools.product(range(5), range(5)):
            box = pygame.Rect(self.corner + Vector2(cell) * self.tile, (self.tile, self.tile))
            pygame.draw.rect(surface, BLUE if self.walls[cell] else SHADE, box.inflate(-2, -2))
            if cell == self.token:
                pygame.draw.aacircle(surface, AMBER, box.center, 12)
            elif cell == self.next_cell:
                pygame.draw.rect(surface, AMBER, box, 2)


class NestedFigure(Panel):
    """A body with two arms, each with a smaller forearm, each with a hand."""

    title, call = "A nested, turning figure", "contains(body, mouse)"

    def __init__(self) -> None:
        self.body_at = Position(*CENTRE)
        self.body = esper.create_entity(self.body_at, Polygon.box(36, 52, anchor="center"))
        esper.create_entity(Parent(self.body), Position(0, -40), Circle(14))
        self.elbows: list[Position] = []
        limb = Capsule((0, 0), (36, 0), 7)
        for side in (-1, 1):
            # The flip mirrors everything that hangs from this shoulder, angles too.
            shoulder = Position(20 * side, -16, flip_x=side < 0)
            elbow = Position(36, 0, scale=0.75)
            arm = esper.create_entity(Parent(self.body), shoulder, limb)
            forearm = esper.create_entity(Parent(arm), elbow, limb)
            esper.create_entity(Parent(forearm), Position(42, 0), Circle(13))
            self.elbows.append(elbow)

    def test(self, mouse: Vector2, frame: int) -> bool:
        self.body_at.angle = frame / 2
        for elbow in self.elbows:
            elbow.angle = 80 * math.sin(frame / 30)
        return collisions.contains(self.body, mouse)

    def draw(self, surface: Surface) -> None:
        for entity, polygon in esper.get_component(Polygon):
            at = collisions.world_position(entity)
            pygame.draw.polygon(surface, BLUE, [at.to_world(point) for point in polygon.points])
        for entity, limb in esper.get_component(Capsule):
            at = collisions.world_position(entity)
            for step in range(21):
                centre = at.to_world(limb.start.lerp(limb.end, step / 20))
                pygame.draw.aacircle(surface, "#9dbcff", centre, limb.radius * at.scale)
        for entity, circle in esper.get_component(Circle):
            at = collisions.world_position(entity)
            pygame.draw.aacircle(surface, "#e8ecff", at.xy, circle.radius * at.scale)
        pygame.draw.rect(surface, GREY, collisions.bounds(self.body), 1)


PANELS = [PointInShape, PointInBox, TwoDrawings, OrbitingBox]
PANELS += [TwoCircles, SideOfLine, TableOfWalls, NestedFigure]


class Gallery:
    def __init__(self) -> None:
        self.font, self.small_font = pygame.Font(None, 26), pygame.Font(None, 18)
        self.frame = 0
        self.mouse = Vector2()
        self.verdicts: dict[str, str] = {}
        self.panels: list[Panel] = []
        for panel_class in PANELS:
            esper.switch_world(panel_class.title)
            esper.add_processor(collisions)
            self.panels.append(panel_class())

    def update(self, mouse: Vector2) -> None:
        self.frame += 1
        self.mouse = Vector2(mouse.x % PANEL_WIDTH, mouse.y % PANEL_HEIGHT)
        for panel in self.panels:
            esper.switch_world(panel.title)
            self.verdicts[panel.title] = "hit" if panel.test(self.mouse, self.frame) else "none"
            # Queries are up to date without this. It finds the contacts that the overlay shows.
            esper.process()

    def draw(self, screen: Surface, debug: bool) -> None:
        screen.fill("#0d0b21")
        for index, panel in enumerate(self.panels):
            esper.switch_world(panel.title)
            corner = index % COLUMNS * PANEL_WIDTH, index // COLUMNS * PANEL_HEIGHT
            surface = screen.subsurface(corner, (PANEL_WIDTH, PANEL_HEIGHT))
            surface.fill("#1b2040")
            panel.draw(surface)
            if debug:
                draw_debug(surface, collisions)
            pygame.draw.aacircle(surface, "black", self.mouse, 4)
            pygame.draw.aacircle(surface, "white", self.mouse, 2)
            verdict = self.verdicts[panel.title]
            surface.fill("#d8365d" if verdict == "hit" else "#272e5a", (0, 256, PANEL_WIDTH, 34))
            write(surface, self.font, panel.title, "white", 20)
            write(surface, self.small_font, panel.call, GREY, 40)
            write(surface, self.font, verdict, "white", 272)
            pygame.draw.rect(surface, "#0d0b21", surface.get_rect(), 3)
        write(screen, self.font, KEYS, GREY, HEIGHT - 15)


def write(surface: Surface, font: pygame.Font, text: str, colour: str, y: int) -> None:
    image = font.render(text, True, colour)
    surface.blit(image, image.get_rect(center=(surface.get_width() / 2, y)))


def autopilot(frame: int) -> Vector2:
    return CENTRE + Vector2(95 * math.sin(frame / 40), 85 * math.sin(frame / 27))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, metavar="N", help="play itself, with no window")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    parser.add_argument("--debug", action="store_true", help="start with the colliders shown")
    options = parser.parse_args(arguments)
    headless = options.frames is not None
    if headless:
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("ecs_collide: hit tests")
    screen, clock, gallery = pygame.display.set_mode(SIZE), pygame.Clock(), Gallery()

    for frame in range(options.frames) if headless else itertools.count():
        events = pygame.event.get()
        pressed = [event.key for event in events if event.type == pygame.KEYDOWN]
        if pygame.K_ESCAPE in pressed or any(event.type == pygame.QUIT for event in events):
            break
        if pygame.K_F1 in pressed:
            options.debug = not options.debug
        gallery.update(autopilot(frame) if headless else Vector2(pygame.mouse.get_pos()))
        gallery.draw(screen, options.debug)
        pygame.display.flip()
        clock.tick(0 if headless else 60)

    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    verdicts = " ".join(gallery.verdicts.values())
    print(f"hit_tests: {verdicts} at frame {gallery.frame}, COMPILED={COMPILED}")


if __name__ == "__main__":
    main()
