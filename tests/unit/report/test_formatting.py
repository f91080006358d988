import pytest

from stagewise.i18n import use_language
from stagewise.report.formatting import (
    format_country_name,
    format_number,
    format_percent,
    format_significant,
    join_words,
    wrap_text,
)


@pytest.mark.parametrize(("width", "max_lines"), [(12, 1), (18, 3), (26, 2)])
def test_elided_text_keeps_its_ending_and_fits_the_limits(width, max_lines):
    stem = "How satisfied are you, all things considered, with the quality of our"
    food, seats = (wrap_text(f"{stem} {item}", width, max_lines) for item in ("food", "seats"))
    assert food[-1].endswith("food") and seats[-1].endswith("seats")
    assert len(food) <= max_lines and max(map(len, food)) <= width


def test_word_longer_than_a_line_is_split_with_a_hyphen():
    assert wrap_text("Das Haushaltseinkommen", 14) == ["Das Haushalts-", "einkommen"]
    assert wrap_text("Das Haushaltseinkommen", 18) == ["Das", "Haushaltseinkommen"]


def test_number_has_a_minus_sign_unless_it_rounds_to_zero():
    assert format_number(-0.04, 1, signed=True) == "0.0"
    assert format_number(-1234.56, 1) == "\N{MINUS SIGN}1,234.6"


def test_joined_words_use_the_conjunction_and_count_those_beyond_the_limit():
    assert join_words("abc", "or") == "a, b or c"
    assert join_words("abcde", limit=2) == "a, b and 3 more"


# The conventions are those of the Unicode CLDR.
@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["12,345.6", "64.3%", "Greece", "a, b or c"]),
        ("de", ["12.345,6", "64,3\u00a0%", "Griechenland", "a, b oder c"]),
        ("fr", ["12\u202f345,6", "64,3\u00a0%", "Grèce", "a, b ou c"]),
        ("es", ["12.345,6", "64,3\u00a0%", "Grecia", "a, b o c"]),
        ("it", ["12.345,6", "64,3%", "Grecia", "a, b o c"]),
    ],
)
def test_numbers_countries_and_lists_follow_the_language(language, expected):
    with use_language(language):
        texts = format_number(12345.6, 1), format_percent(0.643), format_country_name("EL")
        assert [*texts, join_words("abc", "or")] == expected


def test_significant_digits_have_no_exponent_and_no_trailing_zero():
    values = (0.000012345, 2.5, 123456.0)
    assert [format_significant(value, 3) for value in values] == ["0.0000123", "2.5", "123,000"]
