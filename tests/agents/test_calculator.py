import random
from decimal import Decimal
from fractions import Fraction

import pytest

from copydesk.agents.tools.calculator import evaluate


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("0.1 + 0.2", "0.3"),
        ("1 / 3 * 3", "1"),
        ("2 * 3^2", "18"),
        ("15% × 200", "30"),
        ("round(2.675, 2)", "2.68"),
        ("sum(1, 2,\n 3) − max(1, 2)", "4"),
        ("2 ** 100", str(2**100)),
        ("10 * 10", "100"),
    ],
)
def test_values(expression, value):
    assert str(evaluate(expression)) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9 ** 9 ** 9", "more than 40 digits"),
        ("1 / (2 - 2)", "divides by zero"),
        ("sum(1,500, 2,000)", "thousands separators"),
        ("1" * 3000, "longer than"),
        *(
            (text, "Cannot work out")
            for text in ["", "len('ab')", "(1).real", "True", "1,5", "sqrt(-1)", "-" * 1999 + "1"]
        ),
    ],
)
def test_refusals(expression, cause):
    with pytest.raises(ValueError, match=cause):
        evaluate(expression)


def test_random_expressions_agree_with_fractions():
    chance = random.Random(5)

    def build(depth):
        if not depth:
            text = f"{chance.randint(1, 999)}.{chance.randint(0, 99)}"
            return text, Fraction(text)
        (left, a), (right, b) = build(chance.randrange(depth)), build(chance.randrange(depth))
        sign, value = chance.choice([("+", a + b), ("-", a - b), ("*", a * b), ("/", a / b)])
        return f"({left} {sign} {right})", value

    for text, value in (build(3) for _ in range(300)):
        assert abs(Fraction(evaluate(text)) - value) <= abs(value) * Fraction(Decimal("1e-39")), text
