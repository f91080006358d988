"""The order and the polarity that level names imply."""

import pytest

from stagewise.preprocessing.scales import get_polarity, sort_levels


@pytest.mark.parametrize(
    "scale",
    [
        "Terrible|Very poor|Poor|Fair|Good|Very good|Excellent",
        "Strongly disagree|Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree"
        "|Agree|Strongly agree",
        "Do not agree at all|Don't agree|Agree|Completely agree",
        "Not at all satisfied|Not very satisfied|Fairly satisfied|Very satisfied",
        "Not at all likely|Slightly likely|Moderately likely|Very likely|Extremely likely",
        "Much worse|Worse|About the same|Better|Much better",
        "Sehr unzufrieden|Eher unzufrieden|Teils/teils|Eher zufrieden|Sehr zufrieden",
        "Stimme überhaupt nicht zu|Stimme eher nicht zu|Stimme eher zu|Stimme voll und ganz zu",
        "Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait",
        "Muy en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Muy de acuerdo",
        "Per niente soddisfatto|Poco soddisfatto|Abbastanza soddisfatto|Molto soddisfatto",
        "Never|Rarely|Sometimes|Often|Always",
        "Under 18|18-39|40 to 64|Over 64",
        "Less than $25,000|$25,000\u2013$99,999|$100k or more",
        "0|1|2-4|5+",
        "No|Yes",
    ],
)
def test_scale_is_sorted_from_the_worst_or_least(scale):
    levels = scale.split("|")
    assert sort_levels(sorted(levels)) == sort_levels(levels[::-1]) == levels


@pytest.mark.parametrize(
    "levels", ["Poor|Other|Good", "Line 1|Line 2|Line 3", "Bus|Car", "Fair|Average|Good"]
)
def test_names_that_do_not_determine_every_rank_have_no_order(levels):
    assert sort_levels(levels.split("|")) is None


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Do not agree", -1),
        ("Doesn\u2019t trust", -1),
        ("No trust", -1),
        ("No, dissatisfied", -1),
        ("Not bad", 1),
        ("Good, no problems", 1),
        ("Not working", 0),
    ],
)
def test_negation_reverses_the_polarity(label, expected):
    assert get_polarity(label) == expected
