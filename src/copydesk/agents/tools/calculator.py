"""Decimal arithmetic on an expression that a model wrote. It is parsed, never executed."""

import ast
import decimal
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

MAX_LENGTH = 2000
DIGITS = 40  # of a result; twenty more are carried on the way, so that 1 / 3 * 3 is 1
HELP = "Use numbers such as 1500.5 or 15%, + - * / ^, brackets, and abs, min, max, sum, sqrt, round(x, places)."

_WORKING = decimal.Context(prec=DIGITS + 20, Emax=DIGITS - 1, Emin=-DIGITS, rounding=decimal.ROUND_HALF_UP)
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "sum": lambda *numbers: sum(numbers, Decimal(0)),
    "sqrt": Decimal.sqrt,
    "round": lambda number, *places: number.quantize(Decimal(1).scaleb(-Decimal(*places))),
}


def evaluate(expression: str) -> Decimal:
    """The value, to 40 digits. Raises ValueError with the cause."""
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"The expression is longer than {MAX_LENGTH} characters. Work it out in parts.")
    if re.search(r"\d,\d{3}\b", expression):
        raise ValueError("Write numbers without thousands separators, and put a space after a comma between numbers.")
    source = re.sub(r"(?<![\w.])([\d.]+) ?%", r"(\1 / 100)", " ".join(expression.translate(_SIGNS).split()))
    try:
        with decimal.localcontext(_WORKING) as context:
            value = _value(ast.parse(source, mode="eval").body, source.encode())
            context.prec = DIGITS
            if not value.is_finite():
                raise ZeroDivisionError
            return Decimal(f"{(value + 0).normalize():f}")
    except ZeroDivisionError:
        raise ValueError("The expression divides by zero.") from None
    except decimal.Overflow:
        raise ValueError(f"The result has more than {DIGITS} digits.") from None
    except (SyntaxError, TypeError, ValueError, ArithmeticError, RecursionError, MemoryError):
        raise ValueError(f"Cannot work out {expression!r}. {HELP}") from None


def _value(node: ast.expr, source: bytes) -> Decimal:
    match node:
        case ast.Constant(int() | float()):
            return +Decimal(source[node.col_offset : node.end_col_offset].decode())  # the digits, not a float
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            function, operands = _OPERATORS[type(sign)], [left, right]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            function, operands = _OPERATORS[type(sign)], [operand]
        case ast.Call(ast.Name(name), operands, []) if name in _FUNCTIONS:
            function = _FUNCTIONS[name]
        case _:
            raise SyntaxError
    return Decimal(function(*(_value(operand, source) for operand in operands)))
