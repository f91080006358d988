"""The second demo study, against its raw files and the effects that its comments state."""

import numpy as np
import pandas as pd
import pytest
from support.preprocessing import build_waves

from stagewise.config.loader import load_study
from stagewise.demo.tracker import ITEMS, RESPONDENT_COUNT, YEARS, generate_tracker_wave
from stagewise.runtime.default_study import ensure_demo_study


@pytest.fixture(scope="module")
def raw_table():
    table = pd.concat(generate_tracker_wave(year).assign(year=year) for year in YEARS)
    table[list(ITEMS)] = table[list(ITEMS)].replace(9, np.nan)
    return table[table["status"] == "Complete"]


def test_tracker_is_added_to_an_existing_demo_and_reproduces_its_raw_rows(tmp_path, raw_table):
    (tmp_path / "data").mkdir()
    (tmp_path / "study.yaml").write_text("edited")
    assert ensure_demo_study(tmp_path).read_text() == "edited"
    waves = build_waves(load_study(tmp_path / "tracker.yaml"))
    assert ["recommend" in wave.variables for wave in waves.values()] == [False, True, True, True]
    wave, raw = waves["2025"], raw_table[raw_table["year"] == 2025]
    assert len(wave.answers) == RESPONDENT_COUNT
    is_frequent = raw["weekday_trips"] + raw["weekend_trips"] >= 5
    actual = wave.mentions["problems"].groupby(wave.answers["frequency"] == "Frequent").sum()
    np.testing.assert_array_equal(actual, raw.filter(like="had_").groupby(is_frequent).sum())
    weights = wave.design["weight"]
    age_shares = weights.groupby(wave.answers["age"]).sum() / weights.sum()
    np.testing.assert_allclose(age_shares, [0.4, 0.35, 0.25], atol=1e-4)


@pytest.mark.parametrize("outcome", ["overall", "recommend"])
def test_punctuality_matters_most_and_information_has_no_effect(raw_table, outcome):
    table = raw_table[[*ITEMS, outcome]].dropna().assign(intercept=1)
    answers = table.pop(outcome)
    slopes = pd.Series(np.linalg.lstsq(table, answers)[0], table.columns)[list(ITEMS)]
    relative_slopes = slopes / slopes["punctuality"]
    assert relative_slopes.drop("punctuality").max() < 0.5
    assert abs(relative_slopes["information"]) < 0.05


def test_only_cleanliness_changes_and_mostly_on_one_line(raw_table):
    means = raw_table.groupby([raw_table["year"] == 2025, "line"])[list(ITEMS)].mean()
    changes = (means.loc[True] - means.loc[False]).stack()
    assert changes.pop(("Harbour", "cleanliness")) > 1
    assert changes.abs().max() < 0.3
