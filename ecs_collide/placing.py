"""From components and arguments to placed forms, and from two placed forms to a Contact."""

from . import checks
from .components.position import is_near_enough, placement
from .components.shape import checked_shape
from .forms.form import Form
from .narrowphase.overlap import least_depth, overlap
from .narrowphase.penetration import compute_contact
from .results import Contact


def placed_form(
    shape: object, at: object, shape_field: str, at_field: str
) -> tuple[Form | None, float, float]:
    """The form and place of a shape that is in no world. No form if it can meet nothing."""
    form = checked_shape(shape, shape_field)._form
    x, y, basis = placement(at, at_field)
    if form is None or basis.collapses or not is_near_enough(x, y):
        return None, x, y
    return form.transformed(basis), x, y


def contact_of(a: Form, a_x: float, a_y: float, b: Form, b_x: float, b_y: float) -> Contact:
    """Measured from `b`, which keeps precision far from the origin."""
    normal_x, normal_y, depth, point_x, point_y = compute_contact(a, a_x - b_x, a_y - b_y, b)
    return Contact(normal_x, normal_y, depth, point_x + b_x, point_y + b_y)


def contact_between(
    shape_a: object, at_a: object, shape_b: object, at_b: object, touching: object
) -> Contact | None:
    a, a_x, a_y = placed_form(shape_a, at_a, "shape_a", "at_a")
    b, b_x, b_y = placed_form(shape_b, at_b, "shape_b", "at_b")
    depth = least_depth(checks.flag(touching, "touching"))
    if a is None or b is None or not overlap(a, a_x - b_x, a_y - b_y, b, depth):
        return None
    return contact_of(a, a_x, a_y, b, b_x, b_y)
