"""Arithmetic that cannot run code or run for long."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from vaultagent.mind.tools.tool import Refused
from vaultagent.mind.turn.turn import Turn

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda value, digits=0: round(float(value), max(-300, min(300, digits))),
    **{name: getattr(math, name) for name in ("sqrt", "log", "log10", "exp", "sin", "cos", "tan")},
}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_MOST_DIGITS = 300


def calculate(turn: Turn, expression: Annotated[str, Field(max_length=500)]) -> str:
    """Work out arithmetic such as (1200 * 1.21) / 12, with sqrt, log, round, min and max."""
    try:
        value = _value(ast.parse(expression.replace("^", "**"), mode="eval").body)
    except (SyntaxError, ArithmeticError, ValueError, TypeError, RecursionError) as error:
        raise Refused(f"That cannot be calculated: {error}") from None
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as value) if not isinstance(value, bool):
            result: Any = value
        case ast.Name(name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            result = _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            one, other = _value(left), _value(right)
            if isinstance(sign, ast.Pow) and one and other * math.log10(abs(one)) > _MOST_DIGITS:
                raise OverflowError("the result is too large")
            result = _OPERATORS[type(sign)](one, other)
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            result = _FUNCTIONS[name](*map(_value, arguments))
        case _:
            raise ValueError("it is not plain arithmetic")
    if not isinstance(result, int | float) or not abs(result) < 10**_MOST_DIGITS:
        raise OverflowError("the result is too large, or not a real number")
    return result
