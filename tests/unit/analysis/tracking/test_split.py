"""The groups of `report.split_by`, and their comparison with the whole sample."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.preprocessing import write_study

from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.analysis.tracking.split import find_split
from stagewise.commands.check import check_study

ITEMS = [f"q{index}" for index in range(8)]
STUDY = f"""
outcome: y
survey:
  weight: weight
  country: nation
  waves: {{a: {{file: a.csv, year: 2020}}, b: {{file: b.csv, year: 2021}}}}
variables:
  y: {{scale: [1, 5], measures: [mean]}}
question_sets:
  items: {{type: rating, scale: [1, 5], measures: [mean], columns: {ITEMS}}}
"""


def draw_answers(seed, sizes):
    """Draw independent answers in countries of `sizes`. Austria rates `q0` a point lower."""
    rng, nation = np.random.default_rng(seed), np.repeat(list(sizes), list(sizes.values()))
    answers = pd.DataFrame(rng.integers(2, 6, (len(nation), 9)), columns=["y", *ITEMS])
    return answers.assign(q0=answers["q0"] - (nation == "AT"), nation=nation, weight=1.0)


@pytest.fixture
def track(build_study):
    def build_crosstabs(earlier, later):
        waves = [item.wave for item in build_study(STUDY, a_csv=earlier, b_csv=later).values()]
        return track_answers(waves, {"y": None}, [], 20, "country", ["b"])["crosstabs"]

    return build_crosstabs


def test_countries_match_pandas_and_are_tested_against_the_rest_with_holms_correction(track):
    earlier = draw_answers(0, {"FR": 150, "DE": 150})
    later = draw_answers(1, {"FR": 150, "AT": 100, "DE": 150})
    table = track(earlier, later)
    assert table.query("wave == 'a'")["difference"].isna().all()
    table = table.query("wave == 'b'").set_index(["group", "variable"])
    for (country, name), row in table.iterrows():
        inside, outside = (later[name][later["nation"].eq(country) == x] for x in (True, False))
        assert row["difference"] == pytest.approx(inside.mean() - later[name].mean())
        expected = stats.ttest_ind(inside, outside, equal_var=False).pvalue
        assert row["difference_p_value"] == pytest.approx(expected, abs=0.005)
        before = earlier[name][earlier["nation"] == country].mean()
        assert row["change"] == pytest.approx(inside.mean() - before, nan_ok=True)
    assert list(table.index[table["below_whole"]]) == [("AT", "q0")]
    assert set(table.index[table["above_whole"]]) == {("DE", "q0"), ("FR", "q0")}
    # Without the correction, chance would have marked another rating.
    assert (table.drop("q0", level="variable")["difference_p_value"] < 0.05).any()


def test_group_is_not_tested_against_a_rest_under_the_minimum_base(track):
    answers = draw_answers(2, {"DE": 200, "AT": 15})
    table = track(answers, answers).query("wave == 'b' and group == 'DE'")
    assert table["difference"].notna().all() and table["difference_p_value"].isna().all()


def test_minimum_base_applies_to_the_effective_base(build_study):
    answers = draw_answers(3, {"AT": 30, "DE": 60, "FR": 19, "IT": 20})
    answers.loc[0, "weight"] = 10
    wave = build_study(STUDY, a_csv=answers, b_csv=answers)["b"].wave
    assert find_split(wave, "country", 20) == (["DE", "IT"], 2)


def check_split(directory, split_by, survey="", wave="", nations=("AT", "DE"), minimum_base=20):
    text = f"""
outcome: y
survey:
  waves: {{w: {{file: s.csv, year: 2018, {wave}}}}}
  {survey}
variables: {{y: {{}}, area: {{}}}}
report: {{split_by: {split_by}, minimum_base: {minimum_base}}}
"""
    rows = [f"{n % 2},{'AB'[n < 5]},{nations[n % len(nations)]}\n" for n in range(130)]
    return check_study(write_study(directory, text, s_csv="y,area,nation\n" + "".join(rows)))


@pytest.mark.parametrize(
    ("split_by", "settings", "message"),
    [
        ("aera", {}, "Did you mean 'area'?"),
        ("Country", {}, "Did you mean 'country'?"),
        ("y", {}, "'y' is an outcome"),
        ("country", {}, "has no countries. Name a column in `survey.country`"),
        ("area", {"wave": "not_asked: [area]"}, "is `not_asked` in the latest wave, w"),
        ("country", {"survey": "country: nation", "nations": ["AT"]}, "fewer than 2 groups"),
        ("area", {"minimum_base": 126}, "no group that reaches the minimum base of 126"),
    ],
)
def test_check_reports_a_split_that_cannot_be_made(tmp_path, split_by, settings, message):
    (error,) = check_split(tmp_path, split_by, **settings).errors
    assert "report.split_by" in error and message in error


def test_check_reports_too_many_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("stagewise.analysis.tracking.split.MAX_LEVELS", 2)
    result = check_split(tmp_path, "country", "country: nation", nations=["AT", "DE", "FR"])
    assert "'country' has 3 groups, and the limit is 2" in result.errors[0]


def test_check_counts_the_groups_without_a_report(tmp_path):
    result = check_split(tmp_path, "area")
    assert not result.errors
    assert any("no report for 1 of the 2 groups" in notice for notice in result.notices)
