"""Random Tiled maps whose art is exactly their colliders, and Tiled's own pictures of them.

`python tests/levels/random_maps.py` makes the maps in rendered/ again. That needs `tmxrasterizer`.
"""

import os
import random
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pygame

ORIENTATIONS = ["orthogonal", "isometric", "staggered", "hexagonal"]
LAYERS = ["Tiles", "Cells", "Props", "Shapes", "Backdrop"]
RENDERED = Path(__file__).parent / "rendered"
# One pixel of this colour is in every picture, so that the map's origin can be found.
MARK = (255, 0, 255, 255)
ALIGNMENTS = ["unspecified", "unspecified", "topleft", "center", "right", "bottom", "bottomleft"]


def tag(kind, *children, **attributes):
    words = "".join(f" {key}={quoteattr(str(value))}" for key, value in attributes.items())
    return f"<{kind}{words}>{''.join(children)}</{kind}>\n"


def points(corners):
    return " ".join(f"{x},{y}" for x, y in corners)


class RandomMap:
    def __init__(self, rng, folder, orientation):
        self.rng, self.folder, self.orientation = rng, folder, orientation
        self.columns, self.rows = rng.randint(3, 6), rng.randint(3, 6)
        self.width, self.height = rng.choice([(16, 16), (32, 16), (20, 28), (24, 24)])
        self.axis, self.side = rng.choice("xy"), rng.choice([4, 8, 12])
        self.infinite = rng.random() < 0.3

    def write(self):
        rng = self.rng
        mark = pygame.Surface((1, 1))
        mark.fill(MARK)
        mark_x = self.rows * self.width // 2 if self.orientation == "isometric" else 0
        text = tag(
            "map",
            self.sheet(1),
            self.collection(11),
            self.whole_cell(21),
            self.image_layer("Backdrop", self.art(40, 30)[0], *self.offset().values()),
            tag("group", self.tile_layer("Tiles", self.gid, **self.offset()), **self.offset()),
            self.tile_layer("Cells", lambda: 21, **self.offset()),
            self.props(),
            self.shapes(),
            # Tiled widens its picture by the offsets of layers, so these show what overhangs.
            *[tag("objectgroup", name=shift, offsetx=shift, offsety=shift) for shift in (-20, 20)],
            self.image_layer("Mark", mark, mark_x, 0),
            orientation=self.orientation,
            renderorder=rng.choice(["right-down", "right-up", "left-down", "left-up"]),
            width=self.columns,
            height=self.rows,
            tilewidth=self.width,
            tileheight=self.height,
            infinite=int(self.infinite),
            staggeraxis=self.axis,
            staggerindex=rng.choice(["odd", "even"]),
            hexsidelength=self.side,
        )
        (self.folder / "map.tmx").write_text(text, encoding="utf-8", newline="\n")
        return self.folder / "map.tmx"

    def offset(self):
        return {"offsetx": self.rng.randint(-9, 9), "offsety": self.rng.randint(-9, 9)}

    def image(self, name, surface, **attributes):
        pygame.image.save(surface, self.folder / f"{name}.png")
        width, height = surface.get_size()
        return tag("image", source=f"{name}.png", width=width, height=height, **attributes)

    def image_layer(self, name, surface, x, y):
        return tag("imagelayer", self.image(name.lower(), surface), name=name, offsetx=x, offsety=y)

    def art(self, width, height):
        """An L of two colours, which no flip or turn maps onto itself, and its collision shapes."""
        surface = pygame.Surface((width, height), pygame.SRCALPHA)
        boxes = [(0, 0, width // 2 - 1, height), (0, height - 5, width, 5)]
        for box in boxes:
            surface.fill([self.rng.randrange(20, 240) for _ in "rgb"], box)
        shapes = [tag("object", x=x, y=y, width=w, height=h) for x, y, w, h in boxes]
        return surface, tag("objectgroup", *shapes)

    def tileset(self, first, size, *children, **attributes):
        x, y = self.rng.choice([(0, 0), (3, -5), (-2, 4)])
        return tag(
            "tileset",
            tag("tileoffset", x=x, y=y),
            *children,
            firstgid=first,
            name=f"set {first}",
            tilewidth=size[0],
            tileheight=size[1],
            objectalignment=self.rng.choice(ALIGNMENTS),
            **attributes,
        )

    def sheet(self, first):
        width, height = self.rng.choice([(self.width, self.height), (18, 34), (30, 14)])
        margin, spacing = self.rng.randint(0, 2), self.rng.randint(0, 2)
        sheet = pygame.Surface([2 * margin + 2 * side + spacing for side in (width, height)])
        sheet.fill("#00ff00")
        tiles = []
        for number in range(4):
            art, shapes = self.art(width, height)
            row, column = divmod(number, 2)
            sheet.blit(
                art, (margin + column * (width + spacing), margin + row * (height + spacing))
            )
            tiles.append(tag("tile", shapes, id=number))
        image = self.image("sheet", sheet, trans="00ff00")
        return self.tileset(first, (width, height), image, *tiles, margin=margin, spacing=spacing)

    def collection(self, first):
        tiles = []
        for number, size in ((0, (14, 22)), (5, (36, 20))):
            art, shapes = self.art(*size)
            tiles.append(tag("tile", self.image(f"tile{number}", art), shapes, id=number))
        return self.tileset(first, (36, 22), *tiles, columns=0)

    def whole_cell(self, first):
        """A tile with no drawn shape, whose art fills its cell."""
        width, height = self.width, self.height
        side = self.side if self.orientation == "hexagonal" else 0
        across, down = (side, 0) if self.axis == "x" else (0, side)
        surface = pygame.Surface((width, height), pygame.SRCALPHA)
        for y in range(height):
            for x in range(width):
                out_x = (abs(2 * x + 1 - width) - across) / (width - across)
                out_y = (abs(2 * y + 1 - height) - down) / (height - down)
                if out_x + out_y <= 1 or self.orientation == "orthogonal":
                    surface.set_at((x, y), (40, 120, 200))
        image = self.image("cell", surface)
        return tag(
            "tileset", image, firstgid=first, name="cell", tilewidth=width, tileheight=height
        )

    def gid(self):
        return self.rng.choice([1, 2, 3, 4, 11, 16]) | self.rng.randrange(16) << 28

    def tile_layer(self, name, gid, **attributes):
        def cells(columns, rows):
            gids = [gid() if self.rng.random() < 0.45 else 0 for _ in range(columns * rows)]
            return ",".join(map(str, gids))

        if self.infinite:
            places = [(-self.rng.randint(2, 3), -self.rng.randint(2, 3)), (0, 1)]
            data = [tag("chunk", cells(3, 3), x=x, y=y, width=3, height=3) for x, y in places]
        else:
            data = [cells(self.columns, self.rows)]
        data = tag("data", *data, encoding="csv")
        return tag("layer", data, name=name, width=self.columns, height=self.rows, **attributes)

    def place(self):
        # An isometric map's objects count a tile's height for a cell on both axes.
        width = self.height if self.orientation == "isometric" else self.width
        x, y = self.rng.randrange(0, 3 * width, 4), self.rng.randrange(0, 3 * self.height, 4)
        return {
            "x": x,
            "y": y,
            "rotation": self.rng.choice([0, 0, 90, self.rng.randint(-180, 180)]),
        }

    def props(self):
        objects = []
        for _ in range(4):
            size = self.rng.choice([{}, {"width": 36, "height": 28}, {"width": 20, "height": 44}])
            objects.append(tag("object", gid=self.gid(), **size, **self.place()))
        order = self.rng.choice(["index", "topdown"])
        return tag("objectgroup", *objects, name="Props", draworder=order, **self.offset())

    def shapes(self):
        size = {"width": self.rng.randint(10, 30), "height": self.rng.randint(10, 30)}
        corners = [(0, 0), (30, -4), (16, 10), (22, 26), (-6, 14)]
        objects = [
            tag("object", **size, **self.place()),
            tag("object", tag("polygon", points=points(corners)), **self.place()),
        ]
        # On most isometric grids, Tiled 1.8 draws an ellipse far outside its own box.
        if self.orientation != "isometric":
            objects.append(tag("object", tag("ellipse"), **size, **self.place()))
        return tag("objectgroup", *objects, name="Shapes", **self.offset())


def write_and_render(seed, folder, orientation):
    """Write map.tmx, and beside it Tiled's picture of each layer."""
    folder.mkdir(parents=True, exist_ok=True)
    path = RandomMap(random.Random(f"{orientation} {seed}"), folder, orientation).write()
    for layer in LAYERS:
        shown = ["--show-layer", layer, "--show-layer", "Mark"]
        subprocess.run(
            ["tmxrasterizer", "--no-smoothing", *shown, path, folder / f"tiled_{layer}.png"],
            env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
            check=True,
            capture_output=True,
        )


if __name__ == "__main__":
    for name in ORIENTATIONS:
        write_and_render("kept", RENDERED / name, name)
