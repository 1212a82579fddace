"""Our own sine and cosine, against series summed in 60-digit decimals; and our own length."""

import math
import random
from decimal import Decimal, localcontext
from fractions import Fraction

import pytest

from ecs_collide.geometry.scalars import length
from ecs_collide.geometry.trig import cos_sin

PI = Decimal("3.14159265358979323846264338327950288419716939937510582097494459")


def exact_cos_sin(degrees):
    turn = Fraction(abs(degrees)) % 360
    with localcontext() as context:
        context.prec = 60
        x = Decimal(turn.numerator) / turn.denominator * PI / 180
        sums, term = [Decimal(0)] * 4, Decimal(1)
        for power in range(90):
            sums[power % 4] += term
            term = term * x / (power + 1)
        return sums[0] - sums[2], (sums[1] - sums[3]) * (-1 if degrees < 0 else 1)


@pytest.mark.parametrize("quarters", [*range(-9, 10), 4 * 10**12 + 1])
def test_right_angles_are_exact_and_have_no_negative_zero(quarters):
    expected = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)][quarters % 4]
    assert repr(cos_sin(90.0 * quarters)) == repr(expected)


def test_halves_and_diagonals_are_exact():
    assert cos_sin(30.0)[1] == cos_sin(60.0)[0] == 0.5
    assert cos_sin(45.0) == (math.sqrt(0.5), math.sqrt(0.5))


def test_a_length_neither_overflows_nor_underflows():
    for exponent in range(-323, 308):
        x, y = 3 * 10.0**exponent, -1.7 * 10.0**exponent
        assert abs(length(x, y) - math.hypot(x, y)) <= 2 * math.ulp(math.hypot(x, y))
        assert length(0.0, y) == -y
    assert length(1.7e308, 1.7e308) == math.inf


def test_every_other_angle_is_within_an_ulp():
    rng = random.Random(1)
    angles = [float(whole) for whole in range(-360, 361)]
    angles += [rng.uniform(-720, 720) for _ in range(2000)]
    angles += [rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300) for _ in range(500)]
    angles += [45.0 * rng.randint(-8, 8) + 10.0 ** rng.uniform(-13, 0) for _ in range(500)]
    for angle in angles:
        if angle % 90:
            for ours, exact in zip(cos_sin(angle), exact_cos_sin(angle), strict=True):
                assert abs(Decimal(ours) - exact) < math.ulp(ours), angle
