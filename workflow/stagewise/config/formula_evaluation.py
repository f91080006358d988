"""Vectorized evaluation of formulas. NaN is a missing value, true is 1 and false is 0."""

import ast
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from stagewise.arrays import FloatArray
from stagewise.config.formula import FUNCTION_NAMES, MISSING_FUNCTION, Constant, Formula

_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_FUNCTIONS: dict[str, np.ufunc] = {name: getattr(np, name) for name in FUNCTION_NAMES}
# Numbers that agree to this many digits are equal, so that 0.1 + 0.2 == 0.3.
SIGNIFICANT_DIGITS = 12


class Operand(Protocol):
    """The values of one name in a formula."""

    def get_numbers(self) -> FloatArray: ...

    def match_constants(self, constants: Sequence[Constant]) -> FloatArray:
        """Return whether each value is among `constants`, which include text."""

    def get_missing_mask(self) -> FloatArray: ...


def evaluate_formula(formula: Formula, operands: Mapping[str, Operand]) -> FloatArray:
    """Return the result for each row. It is NaN where it is undefined or not finite."""
    with np.errstate(all="ignore"):
        return _evaluate_node(formula.root, operands)


def evaluate_scalar(formula: Formula, numbers: Mapping[str, float]) -> float | None:
    """Return the result for one number per name, or None if it is undefined or not finite."""
    result = evaluate_formula(formula, {n: NumericOperand(np.array(v)) for n, v in numbers.items()})
    return float(result) if np.isfinite(result) else None


@dataclass(frozen=True)
class NumericOperand:
    """An operand without text or value labels."""

    numbers: FloatArray

    def get_numbers(self) -> FloatArray:
        return self.numbers

    def match_constants(self, constants: Sequence[Constant]) -> FloatArray:
        numbers = [np.array(constant) for constant in constants if not isinstance(constant, str)]
        tests = (_compare_numbers(np.equal, self.numbers, number) for number in numbers)
        return functools.reduce(np.maximum, tests, self.numbers * 0)

    def get_missing_mask(self) -> FloatArray:
        return np.isnan(self.numbers).astype(float)


def _evaluate_node(node: ast.expr, operands: Mapping[str, Operand]) -> FloatArray:
    def evaluate(child: ast.expr) -> FloatArray:
        return _evaluate_node(child, operands)

    match node:
        case ast.Name(id=name):
            return operands[name].get_numbers()
        case ast.UnaryOp(op=op, operand=child):
            return _apply_function(_OPERATORS[type(op)], evaluate(child))
        case ast.BinOp(left=left, op=op, right=right):
            return _apply_function(_OPERATORS[type(op)], evaluate(left), evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=[child]) if name != MISSING_FUNCTION:
            return _apply_function(_FUNCTIONS[name], evaluate(child))
        case ast.Call(args=[ast.Name(id=name)]):
            return operands[name].get_missing_mask()
        case ast.Call(args=[child]):
            return NumericOperand(evaluate(child)).get_missing_mask()
        case ast.BoolOp(op=op, values=children):
            return _combine_conditions(list(map(evaluate, children)), isinstance(op, ast.Or))
        case ast.Compare(left=left, ops=[op], comparators=[ast.List() as items]):
            constants = ast.literal_eval(items)
            if isinstance(left, ast.Name) and any(isinstance(c, str) for c in constants):
                is_listed = operands[left.id].match_constants(constants)
            else:
                is_listed = NumericOperand(evaluate(left)).match_constants(constants)
            return is_listed if isinstance(op, ast.In) else 1 - is_listed
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            return _compare_numbers(_OPERATORS[type(op)], evaluate(left), evaluate(right))
    return np.array(ast.literal_eval(node), float)


def _apply_function(function: np.ufunc, *arguments: FloatArray) -> FloatArray:
    """Apply `function`, with NaN wherever an argument is NaN or the result is not finite."""
    result = function(*arguments)
    is_missing = functools.reduce(np.logical_or, map(np.isnan, arguments), ~np.isfinite(result))
    return np.where(is_missing, np.nan, result)


def _compare_numbers(comparison: np.ufunc, left: FloatArray, right: FloatArray) -> FloatArray:
    is_close = np.isclose(left, right, rtol=10.0**-SIGNIFICANT_DIGITS, atol=0)
    return _apply_function(comparison, np.where(is_close, right, left), right)


def _combine_conditions(conditions: Sequence[FloatArray], is_disjunction: bool) -> FloatArray:
    """Apply Kleene's `or` or `and`: one true or false operand, respectively, overrides NaN."""
    truths = np.broadcast_arrays(*(np.abs(np.sign(condition)) for condition in conditions))
    is_decided = np.any(np.equal(truths, is_disjunction), axis=0)
    # Where no operand decides, all are equal or NaN, and `max` propagates NaN.
    return np.where(is_decided, float(is_disjunction), np.max(truths, axis=0))
