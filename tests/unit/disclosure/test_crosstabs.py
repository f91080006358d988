"""No crosstab reveals a small group's answers, by subtraction or through its change."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.disclosure.answers import disclose_answers
from stagewise.disclosure.crosstabs import CrosstabGroups
from stagewise.disclosure.rounding import round_table
from stagewise.survey.design import SurveyDesign

STUDY = """
outcome: y
survey: {weight: weight, waves: {a: {file: a.csv, year: 2020}, b: {file: b.csv, year: 2021}}}
variables:
  y: {}
  food: {scale: [1, 5], measures: [top2, mean]}
  area: {levels: [Tiny, Small, Large]}
"""


def build_answers(rare_answer, rare_weight=1.0, rare_count=3):
    """Build areas of `rare_count`, 60 and 80 respondents. The last two have means of 3 and 3.5."""
    return pd.DataFrame(
        {
            "area": np.repeat(["Tiny", "Small", "Large"], [rare_count, 60, 80]),
            "food": np.repeat([rare_answer, 2, 4, 2, 5], [rare_count, 30, 30, 40, 40]),
            "y": np.arange(140 + rare_count) % 2,
            "weight": np.repeat([rare_weight, 1.0], [rare_count, 140]),
        }
    )


@pytest.fixture
def disclose_tables(build_study):
    def build_tables(earlier, later):
        results = build_study(STUDY, a_csv=earlier, b_csv=later).values()
        waves = [result.wave for result in results]
        tables = {
            name: pd.concat(r.tables[name] for r in results) for name in next(iter(results)).tables
        }
        tables |= track_answers(waves, {"y": None}, ["area"], 20, "area", ["b"])
        tables["sources"] = tables["inputs"]
        return disclose_answers(waves, tables, ["y"], 20, "area")

    return build_tables


@pytest.fixture
def disclose(disclose_tables):
    def build_crosstabs(earlier, later):
        crosstabs = disclose_tables(earlier, later)["crosstabs"]
        return crosstabs.query("wave == 'b'").set_index(["group", "measure"])

    return build_crosstabs


@pytest.mark.parametrize("rare_answer", [1, 5])
def test_small_group_is_unnamed_and_pooled_into_the_largest(disclose, rare_answer):
    table = disclose(build_answers(3), build_answers(rare_answer))
    assert table["estimate"].to_dict() == {
        ("Small", "top2"): 0.5,
        ("Large", "top2"): round((40 + 3 * (rare_answer == 5)) / 83, 2),
        ("Small", "mean"): 3.0,
        ("Large", "mean"): round((280 + 3 * rare_answer) / 83, 1),
    }
    assert list(table["pooled"]) == [False, True] * 2
    # The exact change of 0 would show that the large group's own figure is 0.5.
    assert table.loc[("Large", "top2"), "change"] == round(3 * (rare_answer == 5) / 83, 2)


def test_published_tables_do_not_depend_on_who_in_a_pool_gave_which_answer(disclose_tables):
    """Swapping answers between the small group and its host changes only their exact figures.

    The host's exact share is 52 or 55 of 80, which lie on either side of each test's threshold.
    """
    earlier = build_answers(3).assign(food=np.repeat([2, 2, 4, 2, 5], [3, 50, 10, 40, 40]))
    later, swapped = (
        build_answers(3).assign(
            food=np.repeat([answer, 2, 5, 2, 5], [3, 29, 31, 80 - count, count])
        )
        for answer, count in ((5, 52), (2, 55))
    )
    tables, others = (disclose_tables(earlier, answers) for answers in (later, swapped))
    for name in ("crosstabs", "change_sources"):
        assert "Large" in set(tables[name]["group"])
        pd.testing.assert_frame_equal(tables[name], others[name])


def test_pooled_group_has_the_interval_and_tests_of_the_pool(disclose):
    earlier, later = build_answers(3), build_answers(1)
    later.loc[later["area"] == "Large", "food"] = np.repeat([3, 5], [10, 70])
    row = disclose(earlier, later).loc["Large", "top2"]
    # The base stays that of the group, which is about that of the pool.
    interval = stats.binomtest(70, 83).proportion_ci(method="wilson")
    assert [row["low"], row["high"]] == pytest.approx(list(interval), abs=0.01)
    assert row["difference"] == round(70 / 83 - 100 / 143, 2)
    assert row["change"] == round(30 / 83, 2)
    assert row["higher_than"] == "Small" and row["above_whole"] and row["notable"]


def test_interval_of_a_pooled_mean_does_not_show_that_the_host_is_unanimous(disclose):
    answers = build_answers(5).assign(food=np.repeat([5, 3, 1], [3, 60, 80]))
    row, pool = disclose(answers, answers).loc["Large", "mean"], np.repeat([5, 1], [3, 80])
    high = stats.ttest_1samp(pool, 0).confidence_interval().high
    assert [row["low"], row["high"]] == [1, round(high, 1)]


def test_pooled_mean_is_limited_by_the_scale_and_not_by_the_observed_answers(build_study):
    answers = build_answers(3).assign(food=np.arange(143) % 2 + 2)
    wave = build_study(STUDY, a_csv=answers, b_csv=answers)["b"].wave
    table = track_answers([wave], {"y": None}, ["area"], 20)["crosstabs"].query("variable != 'y'")
    first_row = list(table["group"]).index("Large")
    # A projection can leave the observed range: these totals give a mean of 4.5, and then of 6.
    for total, expected in ((360, 4.5), (480, 5)):
        totals = np.array([[40, total, 40, 2000, 80]], float)
        design = SurveyDesign.from_frame(wave.design)
        rows = CrosstabGroups(wave, table).replace_estimates(np.array([first_row]), totals, design)
        assert rows.query("pooled and measure == 'mean'")["estimate"].item() == expected


def test_group_that_cannot_be_pooled_has_no_figure_letter_or_change(disclose):
    later = build_answers(5, rare_weight=9.0)
    later.loc[later["area"] == "Small", "food"] = 5
    table = disclose(build_answers(3), later)
    assert set(table.index.get_level_values("group")) == {"Small"}
    assert set(table["higher_than"]) == {""}


def test_each_measure_is_rounded_in_its_own_units():
    table = pd.DataFrame(
        {"measure": ["top2", "mean", "nps"], "estimate": [0.80485, 4.0421, 35.114]}
    )
    table = table.assign(base=2625, hidden=False)
    assert list(round_table("measures", table)["estimate"]) == [0.805, 4.04, 35.1]
    assert list(round_table("crosstabs", table)["estimate"]) == [0.8, 4.0, 35]


@pytest.mark.parametrize("rare_count", [6, 12])
def test_split_pools_any_group_under_the_minimum_base(disclose_tables, rare_count):
    earlier, later = (build_answers(answer, rare_count=rare_count) for answer in (1, 5))
    later["food"] = later["food"].mask(later["area"].eq("Small"), 5)
    tables = disclose_tables(earlier, later)
    selection = "wave == 'b' and measure == 'top2' and group == 'Large'"
    (row,) = tables["crosstabs"].query(selection).itertuples()
    change = round(rare_count / (80 + rare_count), 2)
    assert (row.estimate, row.change) == (round((40 + rare_count) / (80 + rare_count), 2), change)
    assert list(tables["change_sources"].query(selection)["change"]) == [change]
