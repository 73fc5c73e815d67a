from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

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


def combine(left, sign, right):
    (left_text, a), (right_text, b) = left, right
    value = {"+": a + b, "-": a - b, "*": a * b, "/": a / b}[sign]
    return f"({left_text} {sign} {right_text})", value


NUMBERS = st.decimals("1.00", "999.99", places=2).map(lambda number: (str(number), Fraction(number)))
EXPRESSIONS = st.recursive(
    NUMBERS,
    lambda parts: st.builds(combine, parts, st.sampled_from("+-*/"), parts).filter(lambda made: made[1]),
    max_leaves=8,
)


@given(EXPRESSIONS)
def test_any_expression_agrees_with_fractions(expression):
    text, value = expression
    assert abs(Fraction(evaluate(text)) - value) <= abs(value) * Fraction("1e-30")
