"""`sw.estimate_priorities`."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.priorities import ITEMS, compute_additive_logit, draw_ratings, draw_survey

import stagewise as sw
from stagewise.schemas import TABLES

LABELS = ["Terrible", "Poor", "Fair", "Good", "Excellent"]


@pytest.fixture(scope="module")
def table():
    return draw_survey(compute_additive_logit, 600)


def test_result_has_the_tables_columns_and_importance(table):
    result = sw.estimate_priorities(table, "y", ITEMS, replicates=100)
    importance_columns = ["importance", "importance_low", "importance_high"]
    assert list(result) == ["wave", *TABLES["priorities"].column_names, *importance_columns]
    assert result["variable"][0] == result.set_index("variable")["importance"].idxmax() == "a"
    assert result["importance"].sum() == pytest.approx(1)


def test_labels_row_order_counts_and_unused_rows_change_nothing(table):
    def estimate_gains(rows, **options):
        result = sw.estimate_priorities(rows, "y", ITEMS[:3], replicates=100, **options)
        return result[["gain", "low", "high", "importance"]].to_numpy()

    expected = estimate_gains(table)
    labelled = {name: pd.Categorical.from_codes(table[name], LABELS, True) for name in ITEMS}
    assert estimate_gains(table.assign(**labelled)[::-1]) == pytest.approx(expected, abs=1e-5)
    frequencies = table.value_counts([*ITEMS[:3], "y"]).reset_index()
    assert estimate_gains(frequencies, count="count") == pytest.approx(expected, abs=1e-5)
    padded = pd.concat([table.assign(w=7), table.assign(w=0), table.assign(w=1, y=np.nan)])
    assert estimate_gains(padded, weight="w") == pytest.approx(expected, abs=1e-5)


def test_level_selects_the_share_of_an_ordinal_outcome():
    rng = np.random.default_rng(1)
    table = draw_ratings(rng, 4000)
    table["y"] = np.digitize(compute_additive_logit(table) + rng.logistic(size=4000), [-2, 1.5])
    improved = table.assign(a=(table["a"] + 1).clip(upper=4))
    above = [
        (expit(compute_additive_logit(improved) - cut) - expit(compute_additive_logit(table) - cut))
        for cut in (-2, 1.5)
    ]
    for level, expected in ((None, above[1].mean()), (0, -above[0].mean())):
        row = sw.estimate_priorities(table, "y", ITEMS, replicates=100, level=level).iloc[0]
        assert row["variable"] == "a" and row["gain"] == pytest.approx(expected, rel=0.12)


def test_covariate_removes_confounding():
    table = draw_survey(lambda x: 2.5 * x["group"] - 1.2)
    table["a"] = (table["a"] + 2 * table["group"]).clip(upper=4)
    table["group"] = table["group"].map({0: "Leisure", 1: "Business"})
    for covariates, verdict in (([], "supported"), (["group"], "unsupported")):
        result = sw.estimate_priorities(table, "y", ITEMS, replicates=100, covariates=covariates)
        assert result.set_index("variable").loc["a", "verdict"] == verdict


def test_deterministic_outcome_gives_finite_gains(table):
    result = sw.estimate_priorities(table.assign(y=table["a"] > 2), "y", ITEMS, replicates=100)
    assert result["gain"][0] == pytest.approx(table["a"].eq(2).mean(), abs=0.04)
    assert result["verdict"].tolist() == ["supported"] + ["unsupported"] * 5


@pytest.mark.parametrize(
    ("columns", "arguments", "message"),
    [
        ({}, {"items": ["a", "absent"]}, "no column 'absent'"),
        ({}, {"items": "a"}, "`items` must be a list"),
        ({}, {"items": []}, "at least one column"),
        ({}, {"items": ["a", "y"]}, "'y' is named by two arguments"),
        ({}, {"level": 7}, "No respondent has the `level` 7"),
        ({"a": "Good"}, {}, "The levels of 'a' have no order"),
        ({"a": np.arange(600)}, {}, "600 different values"),
        ({"y": 1}, {}, "fewer than two levels"),
        ({"y": np.arange(600) < 3}, {}, "must each have 10 effective respondents"),
        ({"w": [1e6] + [1] * 599}, {"weight": "w"}, "trim extreme weights"),
        ({"w": -1}, {"weight": "w"}, "non-negative"),
        ({"psu": np.nan}, {"cluster": "psu"}, "'psu' is empty in row 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, columns, arguments, message):
    with pytest.raises(sw.InputError, match=message):
        sw.estimate_priorities(table.assign(**columns), "y", **{"items": ITEMS} | arguments)
