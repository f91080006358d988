from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.disclosure import MINIMUM_BASE, draw_survey, fit_wave

from stagewise.analysis.tracking.pipeline import track_answers
from stagewise.analysis.trends.comparison import compare_waves
from stagewise.analysis.trends.decomposition import build_decomposition_table
from stagewise.analysis.trends.driver_changes import build_driver_changes_table
from stagewise.analysis.trends.wave_pair import WavePair


@pytest.fixture
def fit(make_wave):
    return partial(fit_wave, make_wave)


def build_tables(waves):
    shares = track_answers([fitted.wave for fitted in waves], {"y": None}, [], MINIMUM_BASE)[
        "waves"
    ]
    return {"waves": shares} | compare_waves(waves, MINIMUM_BASE)


def compare_last_wave(*waves):
    """Return the last wave's rows for the level "1" of each comparison table."""
    tables = {}
    for name, table in build_tables(waves).items():
        rows = table[table["wave"] == waves[-1].wave.name]
        level = rows.get("outcome_level", rows.get("level"))
        rows = rows if level is None else rows[level == "1"]
        keys = list(rows.columns.intersection(["variable", "part", "parent", "child"]))
        tables[name] = rows.set_index(keys) if keys else rows.squeeze(axis=0)
    return tables


def test_two_identical_waves_show_no_change(fit):
    sample = draw_survey(np.random.default_rng(1), cluster_count=40)
    tables = compare_last_wave(fit(sample, "a"), fit(sample, "b"))
    for name in ("waves", "trend", "decomposition", "driver_changes"):
        assert np.abs(tables[name]["change"]).max() < 1e-12
    for name in ("waves", "trend", "decomposition"):
        assert not np.any(tables[name]["significant"])
    assert not tables["waves"]["notable"].any()
    assert (
        set(tables["driver_changes"]["status"])
        == set(tables["edge_changes"]["status"])
        == {"steady"}
    )
    assert tables["forecast"]["verdict"] == "holds"


def test_a_single_wave_has_shares_and_empty_comparisons_of_the_same_dtypes(fit):
    sample = draw_survey(np.random.default_rng(1))
    single = build_tables([fit(sample, "a")])
    double = build_tables([fit(sample, "a"), fit(sample, "b")])
    assert single["waves"]["change"].isna().all() and single["waves"]["share"].notna().all()
    assert [name for name, table in single.items() if len(table)] == ["waves", "trend"]
    for name, table in single.items():
        pd.testing.assert_frame_equal(table, double[name][double[name]["wave"] == "a"])


def test_an_unweighted_change_matches_welchs_test(fit):
    rng = np.random.default_rng(2)
    first, second = (
        draw_survey(rng, n, intercept=p).assign(weight=1.0) for n, p in ((900, 0.3), (500, 0.35))
    )
    trend = compare_last_wave(fit(first, "a"), fit(second, "b"))["trend"]
    expected = stats.ttest_ind(second["y"], first["y"], equal_var=False)
    assert trend["p_value"] == pytest.approx(expected.pvalue, rel=0.02)
    interval = trend["change_low"], trend["change_high"]
    assert interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-4)


def test_comparison_is_invariant_to_the_scale_of_the_weights(fit):
    rng = np.random.default_rng(3)
    first, second = fit(draw_survey(rng), "a"), draw_survey(rng, intercept=0.4)
    unscaled = build_tables([first, fit(second, "b")])
    scaled = build_tables([first, fit(second.assign(weight=second["weight"] * 1000), "b")])
    for name, table in unscaled.items():
        pd.testing.assert_frame_equal(table, scaled[name])


def test_a_question_is_compared_with_the_last_wave_that_asked_it(fit):
    rng = np.random.default_rng(4)
    waves = draw_survey(rng), draw_survey(rng).drop(columns="age"), draw_survey(rng, old_share=0.6)
    tables = compare_last_wave(*map(fit, waves, "abc", strict=True))
    assert tables["waves"]["previous"].to_dict() == {"age": "a", "food": "b", "y": "b"}
    assert tables["waves"].loc["age", "change"] == pytest.approx(0.2, abs=0.03)
    assert tables["waves"].loc["age", "notable"]
    assert tables["driver_changes"].empty and tables["edge_changes"].empty


def test_a_question_that_is_no_longer_asked_is_summed_out_of_the_forecast(fit):
    sample = draw_survey(np.random.default_rng(4))
    forecast = compare_last_wave(fit(sample, "a"), fit(sample.drop(columns="age"), "b"))["forecast"]
    assert forecast["log_loss"] == pytest.approx(forecast["shares_log_loss"], abs=1e-3)
    assert forecast["verdict"] == "unclear"


def build_country_sample(**countries):
    """Build a sample from region code = (sample size, share with y = 1)."""
    parts = [
        pd.DataFrame({"region": code, "age": np.arange(n) % 2, "y": (np.arange(n) < n * share) * 1})
        for code, (n, share) in countries.items()
    ]
    return pd.concat(parts, ignore_index=True)


def test_added_and_dropped_countries_are_listed_and_excluded_like_for_like(fit):
    populations = {"AT": 1, "BE": 3, "DE": 4, "UK": 4}
    first = build_country_sample(AT=(1000, 0.1), BE=(1000, 0.5), UK=(1000, 0.1))
    second = build_country_sample(AT=(1000, 0.1), BE=(2000, 0.5), DE=(1000, 0.9))
    tables = compare_last_wave(
        *(fit(*wave, populations=populations) for wave in ((first, "a"), (second, "b")))
    )
    trend = tables["trend"]
    assert (trend["countries_added"], trend["countries_dropped"]) == ("DE", "UK")
    assert trend["significant"] and not trend["same_countries"] and not trend["like_significant"]
    # By construction: (0.1 + 1.5 + 0.4) / 8 becomes (0.1 + 1.5 + 3.6) / 8. AT and BE stay at 0.4.
    assert trend[["change", "like_before", "like_after"]].tolist() == pytest.approx([0.4, 0.4, 0.4])
    assert tables["decomposition"]["change"].tolist() == pytest.approx([0, 0, 0], abs=1e-3)
    assert tables["waves"].loc["y", "like_change"] == pytest.approx(0)


def test_waves_are_weighted_alike_when_only_one_has_populations(fit):
    sample = build_country_sample(AT=(1000, 0.1), BE=(1000, 0.5))
    first, second = fit(sample, "a"), fit(sample, "b", populations={"AT": 1, "BE": 3})
    trend = compare_last_wave(first, second)["trend"]
    assert (trend["average"], trend["like_average"], trend["change"]) == ("population", "sample", 0)


def test_a_boosted_region_is_no_change_when_only_one_wave_has_regions(fit):
    populations = {"MT": 1, "UK": 99, "UKI": 98, "UKN": 2}
    sample = build_country_sample(MT=(1000, 0.5), UKI=(700, 0.1), UKN=(300, 0.9))
    national = sample.assign(region=sample["region"].str[:2])
    waves = (fit(*wave, populations=populations) for wave in ((national, "a"), (sample, "b")))
    assert compare_last_wave(*waves)["trend"]["change"] == 0


@pytest.mark.parametrize(("belgium", "expected"), [(60, 23 / 83), (100, 20 / 80)])
def test_like_for_like_keeps_a_small_country_with_the_one_that_hosts_it(fit, belgium, expected):
    """Otherwise the like-for-like share minus Germany's would disclose Austria's."""
    first = build_country_sample(AT=(3, 1), BE=(belgium, 0.5), DE=(80, 0.25))
    second = build_country_sample(AT=(50, 1), DE=(80, 0.25))
    trend = compare_last_wave(fit(first, "a"), fit(second, "b"))["trend"]
    assert trend["like_before"] == pytest.approx(expected)


def test_country_under_the_minimum_base_is_no_change_of_countries(fit):
    first, second = (
        build_country_sample(DE=(500, 0.2)),
        build_country_sample(DE=(500, 0.4), AT=(1, 0)),
    )
    trend = compare_last_wave(fit(first, "a"), fit(second, "b"))["trend"]
    assert trend["same_countries"] and trend["like_significant"]


def test_waves_with_no_country_in_common_have_no_like_for_like_estimate(fit):
    first, second = build_country_sample(DE=(500, 0.2)), build_country_sample(AT=(500, 0.4))
    tables = compare_last_wave(fit(first, "a"), fit(second, "b"))
    assert np.isnan(tables["trend"]["like_change"]) and not tables["trend"]["like_significant"]
    assert tables["decomposition"].empty and tables["forecast"].empty


def test_a_change_of_nuts_level_is_no_change_in_the_answers(fit):
    """Estonia as a whole is sparse, though its capital is dense. The respondents are the same."""
    density = {"EE": 0, "EE001": 1, "EE004": 0, "LV": 0, "MT": 1}
    regional = pd.DataFrame({"density": density}, dtype=float)
    fine = build_country_sample(EE001=(400, 0.6), EE004=(600, 0.2), LV=(500, 0.2), MT=(500, 0.6))
    waves = []
    for name, sample in (("a", fine), ("b", fine.assign(region=fine["region"].str[:2]))):
        sample.insert(1, "density", sample["region"].map(density))
        result = fit(sample, name, ["density"], indicators=["density"])
        variables = dict(result.wave.variables)
        variables["density"] = replace(variables["density"], cuts=(0.5,))
        waves.append(
            replace(
                result, wave=replace(result.wave, variables=variables, regional_values=regional)
            )
        )
    tables = compare_last_wave(*waves)
    row = tables["waves"].loc["density"]
    assert row[["share", "change", "common_level"]].tolist() == [0.25, 0, True]
    assert tables["decomposition"]["change"].tolist() == pytest.approx([0, 0, 0])
    assert tables["driver_changes"].loc["density", "change"] == 0
    assert set(tables["edge_changes"]["status"]) == {"steady"}


def test_decomposition_matches_kitagawas_formula(fit):
    def build_counts(young, old, young_positive, old_positive):
        counts = [young - young_positive, young_positive, old - old_positive, old_positive]
        return {"count": counts, "age": [0, 0, 1, 1], "y": [0, 1, 0, 1]}

    first, second = build_counts(600, 400, 120, 200), build_counts(400, 600, 120, 420)
    pair = WavePair(fit(first, "a", learn=False), fit(second, "b", learn=False), MINIMUM_BASE)
    parts = build_decomposition_table(pair).tail(3)
    # By construction, the cell sizes move from (0.6, 0.4) to (0.4, 0.6), and the rates from
    # (0.2, 0.5) to (0.3, 0.7).
    composition, rate = -0.2 * 0.25 + 0.2 * 0.6, 0.5 * 0.1 + 0.5 * 0.2
    assert parts["change"].tolist() == pytest.approx([0.54 - 0.32, composition, rate])
    assert set(parts["variables"]) == {"age"}


def test_change_in_a_rating_is_a_rate_effect_not_a_composition_effect(fit):
    """The outcome equals `food`, whose share rises from 0.4 to 0.6."""

    def build_wave(name, liked):
        counts = [1000 - liked, liked] * 2
        columns = {"count": counts, "age": [0, 0, 1, 1], "food": [0, 1] * 2, "y": [0, 1] * 2}
        return fit(columns, name, learn=False)

    parts = build_decomposition_table(
        WavePair(build_wave("a", 400), build_wave("b", 600), MINIMUM_BASE)
    ).tail(3)
    assert parts["change"].tolist() == pytest.approx([0.2, 0, 0.2])


@pytest.mark.parametrize(
    ("before", "after", "driver", "edge"),
    [
        (0.0, 0.3, "appeared", "appeared"),
        (0.3, 0.0, "went", "went"),
        (0.15, 0.35, "rose", "rose"),
        (0.35, 0.15, "fell", "fell"),
        (0.2, -0.2, "reversed", "steady"),
        (0.2, 0.2, "steady", "steady"),
    ],
)
def test_simulated_change_in_a_driver_gets_the_expected_status(fit, before, after, driver, edge):
    rng = np.random.default_rng(6)
    waves = [
        fit(
            draw_survey(rng, 6000, food_effect=effect), name, ["age", "food"] if effect else ["age"]
        )
        for effect, name in ((before, "a"), (after, "b"))
    ]
    tables = compare_last_wave(*waves)
    assert tables["driver_changes"]["status"].to_dict() == {"age": "steady", "food": driver}
    assert tables["edge_changes"]["status"].to_dict() == {
        ("age", "y"): "steady",
        ("food", "y"): edge,
    }


def test_a_verdict_or_edge_that_flips_on_the_same_data_is_no_change(fit):
    sample = draw_survey(np.random.default_rng(7), food_effect=0.1)
    first, second = fit(sample, "a"), fit(sample, "b", ["age", "food"])
    first = replace(first, edges=first.edges[first.edges["parent"] != "food"])
    tables = compare_last_wave(first, second)
    assert tables["driver_changes"].loc["food", "status"] == "steady"
    edge = tables["edge_changes"].loc["food", "y"]
    assert edge[["in_model_before", "in_model_after", "status"]].tolist() == [False, True, "steady"]


def test_indicator_change_is_tested_with_paired_countries(fit):
    """Persistent country effects cancel, and a shock to one country is no change in the driver."""
    rng, country = np.random.default_rng(8), np.repeat(np.arange(20), 2000)
    country_rates = rng.uniform(0.1, 0.5, 20) + 0.1 * (np.arange(20) % 2)

    def build_wave(name, shift):
        probability = (country_rates + shift)[country]
        region = np.array([f"A{chr(65 + number)}" for number in range(20)])[country]
        sample = {
            "region": region,
            "income": country % 2,
            "y": (rng.random(40_000) < probability) * 1,
        }
        return fit(sample, name, ["income"], learn=False, indicators=["income"])

    def get_status(shift):
        pair = WavePair(build_wave("a", 0), build_wave("b", shift), MINIMUM_BASE)
        return build_driver_changes_table(pair)["status"].iloc[-1]

    assert get_status(0.05 * (np.arange(20) % 2)) == "rose"
    assert get_status(0.4 * (np.arange(20) == 1)) == "steady"


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "holds"),
        ({"food_effect": 0.3}, "weaker"),
        ({"intercept": 0.6, "age_effect": -0.3}, "fails"),
    ],
)
def test_the_old_model_is_scored_on_the_new_wave(fit, change, verdict):
    rng = np.random.default_rng(9)
    first, sample = fit(draw_survey(rng), "a"), draw_survey(rng, **change)
    forecast = compare_last_wave(first, fit(sample, "b"))["forecast"]
    by_age = [first.model.query("y", {"age": age})["1"] for age in "01"]
    probability = np.array(by_age)[sample["age"]]
    loss = -stats.bernoulli.logpmf(sample["y"], probability)
    expected = [np.average(x, weights=sample["weight"]) for x in (probability, sample["y"], loss)]
    assert forecast[["predicted", "observed", "log_loss"]].tolist() == pytest.approx(expected)
    assert forecast["verdict"] == verdict
