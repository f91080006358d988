import pandas as pd
import pytest

from stagewise.config.scales import NPS_LEVELS, format_points
from stagewise.i18n import use_language
from stagewise.preprocessing.discretization import format_bin_names
from stagewise.report.levels import is_missing_level, translate_level, translate_level_columns

GENERATED_LEVELS = [
    *format_bin_names([-2.5, 1990]),
    *format_bin_names([]),
    *map(format_points, [(4, 5), (0, 1, 2)]),
    *NPS_LEVELS,
    *["No answer", "No data", "a rare answer", "4 or 5 or a rare answer"],
]


@pytest.mark.parametrize("level", GENERATED_LEVELS)
def test_generated_level_is_translated_and_unchanged_in_english(level):
    assert translate_level(level) == level
    with use_language("de"):
        assert translate_level(level) != level


def test_bin_keeps_its_digits_and_takes_the_decimal_mark():
    with use_language("de"):
        assert translate_level("-2.5 to under 1990") == "-2,5 bis unter 1990"


@pytest.mark.parametrize("language", ["de", "fr", "es", "it"])
def test_missing_level_differs_from_a_real_answer_with_that_meaning(language):
    with use_language(language):
        level = translate_level("No answer")
        assert is_missing_level(level) and not is_missing_level(level.strip("()"))


def test_levels_are_translated_alone_in_lists_and_as_alternatives():
    table = pd.DataFrame(
        {
            "variable": ["4 or 5"] * 2,
            "level": ["4 or 5", "Gut"],
            "answers": ["55 or more", "Gut or Sehr gut"],
            "higher_than": ["Under 5; Nord", ""],
        }
    )
    with use_language("de"):
        assert translate_level_columns(table).to_dict("list") == {
            "variable": ["4 or 5"] * 2,
            "level": ["4 oder 5", "Gut"],
            "answers": ["55 oder mehr", "Gut oder Sehr gut"],
            "higher_than": ["Unter 5; Nord", ""],
        }
