"""Differences between waves: per-wave overrides, reversed scales and changes of NUTS level."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from stagewise.errors import InputError
from stagewise.preprocessing.common_level import coarsen_to_common_level

RATING = "{levels: {Low: [1, 2, 3], High: [4, 5]}}"


def format_study(variables, second="", first="", survey="", other_keys=""):
    return f"""
outcome: y
variables: {{{variables}}}
survey:
  waves:
    one: {{file: one.csv, year: 2015, {first}}}
    two: {{file: two.csv, year: 2018, {second}}}
  {survey}
{other_keys}
"""


def draw_ratings(seed, mean=3.9, size=1500):
    """Draw four ratings from 1 to 5 that share one latent factor."""
    rng = np.random.default_rng(seed)
    factor = rng.normal(size=size)
    scores = {name: mean + factor * 0.7 + rng.normal(0, 0.7, size) for name in "abcy"}
    return pd.DataFrame(scores).clip(1, 5).round().astype(int)


def get_reversal_notices(result):
    return result.tables["notices"].query("kind == 'reversed_scale' and prominent")


def test_wave_overrides_harmonize_columns_levels_and_missing_codes(build_study):
    one = "y,a,b,c,w\n1,1,Small town,1,1\n5,4,City,2,2\n4,,City,2,2\n"
    two = "Q9,a,b,wt\n1,poor,Small/middle town,1\n5,good,City,2\n4,-9,City,2\n"
    second = (
        "columns: {y: Q9}, weight: wt, levels: {a: {Low: poor, High: good}}, missing: {a: -9}, "
        "recode: {b: {Small/middle town: Small town}}, not_asked: c"
    )
    text = format_study(f"a: {RATING}, b: {{}}, c: {{}}, y: {RATING}", second, survey="weight: w")
    first, later = (result.wave for result in build_study(text, one_csv=one, two_csv=two).values())
    pd.testing.assert_frame_equal(first.answers.drop(columns="c"), later.answers)
    pd.testing.assert_frame_equal(first.design, later.design)


@pytest.mark.parametrize("spec", ["{}", "{levels: [Rural, Small town]}"])
def test_new_label_error_suggests_a_working_recode(build_study, spec):
    files = {"one_csv": "y\nRural\nSmall town\n", "two_csv": 'y\nRural\n"Small, middle town"\n'}
    with pytest.raises(InputError, match=r"'Small, middle town'.*survey.waves.two") as error:
        build_study(format_study(f"y: {spec}"), **files)
    line = re.search(r"`(recode: .*?)`", str(error.value))[1]
    corrected = build_study(format_study(f"y: {spec}", line), **files)["two"].wave
    assert list(corrected.answers["y"]) == ["Rural", "Small town"]


@pytest.mark.parametrize("two", ["y\n1\n", "y,a\n1,\n"])
def test_absent_or_empty_column_error_suggests_not_asked(build_study, two):
    with pytest.raises(InputError, match=r"`not_asked: \[a\]`"):
        build_study(format_study("a: {}, y: {}"), one_csv="y,a\n1,1\n", two_csv=two)


@pytest.mark.parametrize(("survey", "cut"), [("", 3), ("baseline: two", 7)])
def test_the_baseline_fixes_the_cuts(build_study, survey, cut):
    files = {"one_csv": "y,a\n1,1\n1,2\n1,3\n1,4\n", "two_csv": "y,a\n1,5\n1,6\n1,7\n1,8\n"}
    results = build_study(format_study("a: {quantiles: 2}, y: {}", survey=survey), **files)
    assert [result.wave.variables["a"].cuts for result in results.values()] == [(cut,), (cut,)]


def test_question_absent_from_the_baseline_takes_cuts_from_its_first_wave(build_study):
    text = format_study(
        "a: {quantiles: 2}, y: {}",
        first="not_asked: a",
        survey="  three: {file: 3.csv, year: 2020}",
    )
    files = {"one_csv": "y\n1\n", "two_csv": "y,a\n1,1\n1,2\n", "3_csv": "y,a\n1,5\n1,6\n"}
    assert build_study(text, **files)["three"].wave.variables["a"].cuts == (2,)


@pytest.mark.parametrize(
    ("names", "mean"), [("a", 3.9), ("y", 3.9), ("abcy", 3.9), ("a", 3.0)], ids=str
)
def test_reversed_scale_notice_suggests_a_working_recode(build_study, names, mean):
    two = draw_ratings(2, mean)
    two[list(names)] = 6 - two[list(names)]
    files = {"one_csv": draw_ratings(1, mean), "two_csv": two}
    variables = ", ".join(f"{name}: {RATING}" for name in "abcy")
    notices = get_reversal_notices(build_study(format_study(variables), **files)["two"])
    assert "".join(notices["variable"]) == names
    swaps = [re.search(r"`recode: \{(.*)\}`", message)[1] for message in notices["message"]]
    assert get_reversal_notices(
        build_study(format_study(variables, f"recode: {{{', '.join(swaps)}}}"), **files)["two"]
    ).empty


@pytest.mark.parametrize("shift", [0, -0.4, -1.8])
def test_mean_shift_is_not_flagged_as_a_reversal(build_study, shift):
    two = draw_ratings(2).assign(a=draw_ratings(2, 3.9 + shift)["a"])
    variables = ", ".join(f"{name}: {RATING}" for name in "abcy")
    assert get_reversal_notices(
        build_study(format_study(variables), one_csv=draw_ratings(1), two_csv=two)["two"]
    ).empty


def test_swapped_value_labels_are_flagged(build_study, tmp_path):
    for name, labels in {"one": ["Bad", "Good"], "two": ["Good", "Bad"]}.items():
        pyreadstat.write_sav(
            pd.DataFrame({"y": [1, 2]}),
            str(tmp_path / f"{name}.csv"),
            variable_value_labels={"y": dict(enumerate(labels, 1))},
        )
    notices = get_reversal_notices(
        build_study(format_study("y: {levels: {Low: 1, High: 2}}"))["two"]
    )
    assert "value labels" in notices["message"].item()


@pytest.fixture
def join_waves(build_study):
    """A function that joins two waves, given their regions, to a density indicator."""

    def run(one, two):
        density = "geo,2015,2018\nEE,30,31\nEE001,130,131\nEE008,20,21\nFI,18,19\nFI1B,170,171\n"
        other_keys = "indicators: {x: {file: x.csv, kind: per_area}}"
        text = format_study(
            "x: {indicator: x, cuts: [100]}, y: {}", survey="region: geo", other_keys=other_keys
        )
        waves = {
            f"{n}_csv": pd.DataFrame({"geo": g, "y": 1}) for n, g in [("one", one), ("two", two)]
        }
        return list(build_study(text, x_csv=density, **waves).values())

    return run


def test_each_wave_gets_its_own_years_values_no_finer_than_the_baseline(join_waves):
    first, second = join_waves(["EE", "EE"], ["EE001", "EE008", "FI1B"])
    assert list(first.wave.values["x"]) == [30, 30]
    assert list(second.wave.values["x"]) == [31, 31, 171]
    assert list(second.tables["regions"]["region"]) == ["EE001", "EE008", "FI1B"]
    assert "Estonia" in second.tables["notices"].query("kind == 'nuts_level'")["message"].item()


def test_a_country_that_became_coarser_is_compared_at_the_coarser_level(join_waves):
    first, second = (
        result.wave for result in join_waves(["EE001", "EE008", "FI1B"], ["EE", "EE", "FI1B"])
    )
    assert list(first.answers["x"]) != list(second.answers["x"])
    earlier, later = coarsen_to_common_level(first, second)
    pd.testing.assert_frame_equal(earlier.answers, later.answers)
    assert list(earlier.values["x"]) == [30, 30, 170]
