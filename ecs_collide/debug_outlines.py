"""The outlines of the pieces in a window, for drawing."""

from typing import Final, final

from .forms.form import Form
from .forms.visitor import Visitor
from .geometry.clipping import outline
from .geometry.convex import PIXEL, Convex

# pygame draws all of a circle, however little of it is in view.
_LARGEST_CIRCLE: Final = 4096.0

# A piece's flags, its corners, and for a circle round a single point, its radius. An upright run of
# pixels has just two opposite corners. Last, for a piece of a polygon, its part and cell.
Outline = tuple[int, list[tuple[float, float]], float, object]


@final
class OutlineCollector(Visitor):
    """Collects each piece's flags and outline, in view coordinates and cut to the view.

    A piece that is smaller than a dot of the view comes as a single point, once for each dot.
    """

    def __init__(self, x: float, y: float, width: float, height: float, zoom: float) -> None:
        super().__init__(Convex())
        self.x, self.y, self.zoom = x, y, zoom
        # Cut a little outside the view, so that the cut itself is not seen.
        margin = 2.0 / zoom
        self.look_at(x - margin, y - margin, x + width / zoom + margin, y + height / zoom + margin)
        self.piece.set_box(-margin, -margin, width / zoom + margin, height / zoom + margin, 0.0)
        self.frame = outline(self.piece, 0.0, 0.0, 0.0)
        self.outlines: list[Outline] = []
        self.dots: set[tuple[int, int]] = set()

    def of(self, form: Form, x: float, y: float) -> list[Outline]:
        self.outlines = []
        self.dots.clear()
        form.visit_at(self, x, y)
        return self.outlines

    def _in_view(self, x: float, y: float) -> tuple[float, float]:
        return (x - self.x) * self.zoom, (y - self.y) * self.zoom

    def take(self, piece: Convex) -> None:
        left, top, right, bottom = piece.left, piece.top, piece.right, piece.bottom
        radius, flags = piece.radius, piece.flags
        # With its sides swapped, a box is seen only if all of it is.
        in_view = self.sees(right + radius, bottom + radius, left - radius, top - radius)
        if (max(right - left, bottom - top) + 2.0 * radius) * self.zoom < 1.0:
            x, y = self._in_view(left, top)
            if (dot := (int(x), int(y))) not in self.dots:
                self.dots.add(dot)
                self.outlines.append((flags, [(float(dot[0]), float(dot[1]))], 0.0, None))
        elif piece.is_aabb and flags & PIXEL:
            top_left = self._in_view(max(left, self.left), max(top, self.top))
            bottom_right = self._in_view(min(right, self.right), min(bottom, self.bottom))
            self.outlines.append((flags, [top_left, bottom_right], 0.0, None))
        elif piece.is_point() and (in_view or radius * self.zoom < _LARGEST_CIRCLE):
            self.outlines.append((flags, [self._in_view(left, top)], radius * self.zoom, None))
        else:
            whole = outline(piece, -self.x, -self.y, radius)
            cut, zoom = whole if in_view else whole.inside(self.frame), self.zoom
            if points := [(cut.xs[i] * zoom, cut.ys[i] * zoom) for i in range(cut.count())]:
                is_polygon = not piece.is_aabb and piece.count > 2 and not flags & PIXEL
                source = (self.part, self.column, self.row) if is_polygon else None
                self.outlines.append((flags, points, 0.0, source))
