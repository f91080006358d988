"""The conditions of the formula language."""

import itertools

import numpy as np
import pandas as pd
import pytest

from stagewise.config.formula import Formula
from stagewise.config.formula_evaluation import NumericOperand, evaluate_formula


def evaluate(text, **columns):
    operands = {name: NumericOperand(np.array(v, float)) for name, v in columns.items()}
    return evaluate_formula(Formula(text, allow_conditions=True), operands)


@pytest.mark.parametrize(
    ("text", "compute_expected"),
    [
        ("a and b or not c", lambda a, b, c: (a != 0) & (b != 0) | (c == 0)),
        ("a or b or c", lambda a, b, c: (a != 0) | (b != 0) | (c != 0)),
        ("a < b <= c + 1", lambda a, b, c: (a < b) & (b <= c + 1)),
        ("a in [-1, 2] and 0 != b", lambda a, b, c: ((a == -1) | (a == 2)) & (b != 0)),
        ("a + b not in (1, 2)", lambda a, b, c: (a + b != 1) & (a + b != 2)),
        ("(a > 0) + (b == c)", lambda a, b, c: (a > 0).astype("Int64") + (b == c)),
        ("is_missing(a) or is_missing(b * c)", lambda a, b, c: a.isna() | (b * c).isna()),
        ("1 < 2 and a >= b", lambda a, b, c: a >= b),
    ],
)
def test_logic_agrees_with_the_nullable_types_of_pandas(text, compute_expected):
    rows = pd.DataFrame(itertools.product([-1, 0, 1, 2, np.nan], repeat=3), columns=list("abc"))
    expected = compute_expected(**rows.astype("Int64")).to_numpy(float, na_value=np.nan)
    np.testing.assert_array_equal(evaluate(text, **rows), expected)


@pytest.mark.parametrize("text", ["1 / a > 0", "log(a) < 0", "b ^ a", "1 ** b", "sqrt(a - 1)"])
def test_undefined_result_is_missing(text):
    assert np.isnan(evaluate(text, a=[0], b=[np.nan])).all()


def test_comparison_ignores_rounding_error():
    assert evaluate("a + 0.2 == 0.3 and a + 0.2 <= 0.3", a=[0.1, 0.1001]).tolist() == [1, 0]


def test_quotes_and_backticks_keep_their_contents():
    formula = Formula("`Q 1.a^2` == 'x^`y`\\n' or\n`class` in [\"it's\", 2]", allow_conditions=True)
    assert formula.constants == {"Q 1.a^2": ["x^`y`\\n"], "class": ["it's", 2]}
