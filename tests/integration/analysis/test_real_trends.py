"""Trends in the real surveys, against shares computed directly from the raw files."""

import numpy as np
import pandas as pd
import pytest
from support.disclosure import MINIMUM_BASE
from support.preprocessing import build_waves

from stagewise.analysis.headline import build_headline_table
from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.analysis.trends.share_changes import build_trend_table
from stagewise.analysis.trends.wave_pair import FittedWave, WavePair
from stagewise.config.loader import load_study
from stagewise.survey.weighting import select_weighting


def load_waves(shared, study):
    waves = build_waves(load_study(shared / "studies" / f"{study}.yaml"))
    return {name: wave.select_outcome(wave.outcome) for name, wave in waves.items()}


def build_last_pair(waves):
    *_, earlier, later = (FittedWave(wave, None, None, None) for wave in waves.values())
    return WavePair(earlier, later, MINIMUM_BASE)


def compute_raw_shares(shared, survey, column, value, populations):
    """Return the share with `column` equal to `value`: under `w1`, and post-stratified.

    Eurobarometer oversamples eastern Germany and Northern Ireland, so the post-strata are the NUTS1
    regions of those two countries, and otherwise whole countries.
    """
    path = shared / "data" / "surveys" / f"eurobarometer_{survey}.csv.gz"
    raw = pd.read_csv(path).dropna(subset=column)
    y, country = raw[column] == value, raw["geo"].str[:2].replace({"GR": "EL", "GB": "UK"})
    stratum = raw["geo"].str[:3].where(country.isin(["DE", "UK"]), country)
    weight = raw["w1"]
    for codes in (stratum, country):
        weight = weight / weight.groupby(codes).transform("sum") * codes.map(populations)
    return np.average(y, weights=raw["w1"]), (y * weight).sum() / weight.sum()


def test_concern_about_the_climate_fell_from_2015_to_2017(shared):
    pair = build_last_pair(load_waves(shared, "climate"))
    tables = track_answers(
        [pair.earlier.wave, pair.later.wave], {"concern": None}, [], MINIMUM_BASE
    )
    (_, before), (sample_share, after) = (
        compute_raw_shares(
            shared, f"climate_{wave.name}", "serious_world_problems_first", 1, wave.populations
        )
        for wave in (pair.earlier.wave, pair.later.wave)
    )
    row = tables["waves"].set_index(["wave", "variable", "level"]).loc["2017", "concern", "Yes"]
    assert (row["share"] - row["change"], row["share"]) == pytest.approx((before, after), abs=5e-4)
    assert row["sample_share"] == pytest.approx(sample_share)
    assert row["change"] < 0 and row["significant"] and row["population_significant"]

    trend = build_trend_table(pair.later, pair, MINIMUM_BASE).iloc[-1]
    assert (trend["average"], trend["like_significant"]) == ("population", True)
    assert (trend["like_before"], trend["like_after"]) == pytest.approx((before, after), abs=1e-3)

    source = tables["change_sources"].query("leading and variable == 'concern' and level == 'Yes'")
    assert list(source["group"]) == ["Germany"]
    assert source["share_of_change"].item() == pytest.approx(2 / 3, abs=0.07)


def test_life_satisfaction_is_lower_by_population_than_under_the_surveys_weights(shared):
    (wave,) = load_waves(shared, "wellbeing").values()
    expected = compute_raw_shares(
        shared, "wellbeing_2014", "life_satisfaction", 2, wave.populations
    )
    row = build_headline_table(wave, select_weighting(wave), MINIMUM_BASE).iloc[-1]
    assert (row["sample_share"], row["share"]) == pytest.approx(expected, abs=1e-3)
    assert row["share"] < row["sample_share"]


def test_airport_trend_includes_the_incomplete_rows_that_the_model_drops(shared):
    pair = build_last_pair(load_waves(shared, "airport"))
    complete_before, complete_after = (
        np.average(
            wave.answers["overall"] == "High",
            weights=wave.design["weight"] * wave.design["modelled"],
        )
        for wave in pair.waves
    )
    change = build_trend_table(pair.later, pair, MINIMUM_BASE)["change"].iloc[-1]
    assert complete_after - complete_before < 0 < change


def test_airport_tracker_has_the_published_measures(shared):
    """The expected figures are those of data/README.md in the shared directory."""
    study = load_study(shared / "data" / "sfo" / "tracker.yaml")
    waves = {name: study.survey.waves[name] for name in ("2010", "2017", "2018")}
    study = study.model_copy(update={"survey": study.survey.model_copy(update={"waves": waves})})
    outcomes = dict.fromkeys(study.outcomes)
    measures = track_answers(build_waves(study).values(), outcomes, [], MINIMUM_BASE)["measures"]
    measures = measures.set_index(["variable", "measure", "wave"]).sort_index()
    for key, decimals, estimates, bases in [
        (("overall", "top2"), 4, [0.8228, 0.8049], [2688, 2625]),
        (("overall", "mean"), 3, [4.071, 4.042], [2688, 2625]),
        (("recommend", "nps"), 1, [40.4, 35.1], [2746, 2650]),
    ]:
        rows = measures.loc[key].loc[["2017", "2018"]]
        assert (list(rows["estimate"].round(decimals)), list(rows["base"])) == (estimates, bases)
    assert measures.loc[("recommend", "nps", "2018"), "significant"]
    overall = measures.loc["overall", "top2", "2018"]
    assert overall["significant_from_first"] and not overall["significant"]
