import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagewise.errors import InputError
from stagewise.readers.numbers import normalize_codes, parse_numbers


def parse_texts(*texts, decimal=None, default_decimal="."):
    return list(parse_numbers(pd.Series(texts, dtype="str"), "here", decimal, default_decimal))


@pytest.mark.parametrize(
    "text",
    ["1234.5", "1234,5", "1,234.5", "1.234,5", "1 234,5", "1\u202f234.5", "1'234.5", "€1234.5"],
)
def test_regional_number_format_is_parsed(text):
    assert parse_texts(text) == [1234.5]


@pytest.mark.parametrize("text", ["", "NaN", "inf", "1e999", "1,2,3", "12-14", "about 5", "1.2.3"])
def test_non_numeric_text_is_nan(text):
    assert math.isnan(*parse_texts(text))


def test_decimal_mark_is_inferred_from_unambiguous_values():
    assert parse_texts("1,234", "0,876") == [1.234, 0.876]
    assert parse_texts("1,234", "12.5") == [1234, 12.5]
    assert parse_texts("1.234", "12,5") == [1234, 12.5]
    assert parse_texts("1.234", "12") == [1.234, 12]
    assert parse_texts("1,234", "12", decimal=".") == [1234, 12]


@pytest.mark.parametrize(
    ("text", "default_decimal"), [("1,234", "."), ("1,234", None), ("1.234", None)]
)
def test_unresolved_decimal_mark_is_an_error(text, default_decimal):
    with pytest.raises(InputError, match=f"here: '{text}' could mean .* `decimal"):
        parse_texts(text, "12", default_decimal=default_decimal)


def test_equal_numbers_normalize_to_one_code():
    assert set(normalize_codes(["1", "1.0", " 1 ", "01", "1,0", "+1"])) == {"1"}


def test_codes_that_resemble_numbers_are_unchanged():
    texts = ["12345678901234567890", "12345678901234567891", "1,234", "$5-$10", "5%", "55+"]
    assert list(normalize_codes(texts)) == texts


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_round_trip_with_either_decimal_mark(numbers):
    assert parse_texts(*map(repr, numbers), decimal=".") == numbers
    assert parse_texts(*(repr(n).replace(".", ",") for n in numbers), decimal=",") == numbers
