from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.priorities import ITEMS, compute_additive_logit, draw_survey, fit_priorities

from stagewise.analysis.interventions import EXCLUDED_NOTE, EXTRAPOLATION_NOTE
from stagewise.analysis.scenarios import NOT_ASKED_NOTE, estimate_changed_outcome
from stagewise.config.schema import Scenario


def compute_logit(table):
    return compute_additive_logit(table) + 0.8 * table["group"]


@pytest.fixture(scope="module")
def table():
    """`shadow` repeats `rare`, except for the five respondents who have its level 2."""
    survey = draw_survey(compute_logit, 4000)
    survey.insert(0, "rare", np.where(survey.index < 5, 2, survey.index % 2))
    survey.insert(0, "shadow", survey["rare"].clip(upper=1))
    survey.insert(0, "barred", survey.index % 3)
    return survey


@pytest.fixture(scope="module")
def fit(make_wave, table):
    return fit_priorities(make_wave(table, ratings=ITEMS), forbidden=[("barred", "y")])


def estimate_top_level(fit, **scenario):
    return estimate_changed_outcome(*fit[:2], Scenario(**scenario)).set_index("level").loc["1"]


def test_improving_one_item_or_the_best_pair_repeats_its_gain(fit):
    tables = fit[2]
    for items, expected in ((["a"], tables["priorities"]), (["a", "b"], tables["packages"])):
        row = estimate_top_level(fit, improve=items)
        actual = row[["model_change", "change_low", "change_high"]].tolist()
        assert actual == pytest.approx(expected.iloc[0][["gain", "low", "high"]].tolist())
        assert row["source"] == "model" and row["low"] < row["estimate"] < row["high"]


@pytest.mark.parametrize("levels", [{"a": 4}, {"c": 4}, {"group": 1}, {"a": 3, "group": 0}])
def test_set_holds_the_other_predictors_equal(fit, table, levels):
    row = estimate_top_level(fit, set={name: str(level) for name, level in levels.items()})
    expected = expit(compute_logit(table.assign(**levels))).mean()
    assert row["estimate"] == pytest.approx(expected, abs=0.025)
    assert row["before"] == pytest.approx(table["y"].mean())


@pytest.mark.parametrize(
    ("scenario", "note"),
    [
        ({"set": {"rare": "2"}}, EXTRAPOLATION_NOTE),
        ({"set": {"shadow": "1"}}, EXTRAPOLATION_NOTE),
        ({"improve": ["shadow"]}, EXTRAPOLATION_NOTE),
        ({"set": {"a": "4", "b": "0", "c": "4", "d": "0"}}, EXTRAPOLATION_NOTE),
        ({"set": {"barred": "1"}}, EXCLUDED_NOTE),
        ({"improve": ["absent"]}, NOT_ASKED_NOTE),
    ],
)
def test_change_without_support_is_refused(fit, scenario, note):
    row = estimate_top_level(fit, **scenario)
    assert row["note"] == note
    assert row[["estimate", "low", "high", "probability", "change_low"]].isna().all()


def test_every_level_of_an_unordered_outcome_gets_its_own_change(make_wave):
    rng = np.random.default_rng(1)
    group = rng.integers(2, size=6000)
    shares = np.array([[0.2, 0.5, 0.3, 0], [0.4, 0.1, 0.5, 0]])
    outcome = (rng.random((6000, 1)) > shares[group].cumsum(axis=1)).sum(axis=1)
    wave = make_wave({"group": group, "y": pd.Categorical(outcome, range(4))})
    wave.variables["y"] = replace(wave.variables["y"], ordered=False)
    rows = estimate_changed_outcome(*fit_priorities(wave)[:2], Scenario(set={"group": "1"}))
    assert rows["estimate"].tolist() == pytest.approx(shares[1], abs=0.02)


def test_nested_variables_may_change_together(fit):
    assert estimate_top_level(fit, set={"shadow": "1", "rare": "1"})["note"] == ""
