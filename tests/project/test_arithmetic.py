"""The package uses only operations whose results IEEE 754 fixes, so all platforms agree.

The C library's functions differ between systems in the last place, and pygame's vectors call them.
`sum` of floats has been compensated since Python 3.12, and so differs between versions.
"""

import ast

import pytest
from conftest import ROOT

SOURCE = ROOT / "ecs_collide"

EXACT_MATH = {
    *("sqrt", "isqrt", "floor", "ceil", "trunc", "fabs", "fmod", "copysign", "ldexp", "frexp"),
    *("nextafter", "ulp", "gcd", "lcm", "isfinite", "isinf", "isnan", "inf", "nan", "pi", "tau"),
}
INEXACT_MODULES = {"cmath", "statistics", "random"}
INEXACT_METHODS = {
    *("length", "length_squared", "magnitude", "magnitude_squared", "dot", "cross", "normalize"),
    *("distance_to", "distance_squared_to", "angle_to", "as_polar", "from_polar", "project"),
    *("rotate", "rotate_rad", "reflect", "lerp", "slerp", "smoothstep", "scale_to_length"),
    *("move_towards", "clamp_magnitude", "sum", "mean"),
}
# These only make pictures.
DRAWING = ["debug.py", "levels/drawing.py"]
# Level readers add up whole numbers, to hold a file to the limits.
COUNTING = ["levels/**/*.py"]


def is_whole(node):
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("len", "int")
    return isinstance(node, ast.Constant) and isinstance(node.value, int)


def is_inexact(node, counts):
    match node:
        case ast.Attribute(value=ast.Name("math"), attr=name):
            return name not in EXACT_MATH
        case ast.ImportFrom(module="math", names=names):
            return any(alias.name not in EXACT_MATH for alias in names)
        case ast.ImportFrom(module=module, level=0):
            return module in INEXACT_MODULES
        case ast.alias(name=name, asname=other_name):
            return name in INEXACT_MODULES or (name == "math" and other_name is not None)
        case ast.BinOp(op=ast.Pow(), left=base, right=exponent):
            return not (is_whole(base) and is_whole(exponent))
        case ast.AugAssign(op=ast.Pow()) | ast.Name("pow"):
            return True
        case ast.Call(func=ast.Name("sum"), args=[terms, *_]):
            return not counts and not is_whole(getattr(terms, "elt", None))
        case ast.Call(func=ast.Attribute(attr=name)):
            return name.removesuffix("_ip") in INEXACT_METHODS
    return False


def inexact_in(text, counts=False):
    return [node for node in ast.walk(ast.parse(text)) if is_inexact(node, counts)]


@pytest.mark.parametrize(
    "line",
    [
        "math.sin(x)",
        "map(math.hypot, xs, ys)",
        "from math import sqrt, atan2",
        "import math as m",
        "import cmath",
        "from statistics import fmean",
        "x**2",
        "2**0.5",
        "10**-3",
        "x **= 2",
        "pow(x, 2)",
        "sum(areas)",
        "sum(part.area for part in parts)",
        "(a - b).length()",
        "vector.rotate_ip(30)",
    ],
)
def test_each_inexact_operation_is_seen(line):
    assert inexact_in(line)


def test_exact_operations_pass():
    assert not inexact_in("math.sqrt(x * x) / 2**30 + ray.length + sum(len(row) for row in rows)")


def test_the_package_has_none():
    drawing, counting = (
        {path for pattern in patterns for path in SOURCE.glob(pattern)}
        for patterns in (DRAWING, COUNTING)
    )
    found = [
        f"{path.relative_to(SOURCE)}:{node.lineno}: {ast.unparse(node)}"
        for path in sorted(set(SOURCE.rglob("*.py")) - drawing)
        for node in inexact_in(path.read_bytes(), path in counting)
    ]
    assert found == []
