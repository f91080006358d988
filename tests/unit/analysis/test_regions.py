"""Population weighting, as the headline and the regional estimates show it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stagewise.analysis.headline import build_headline_table
from stagewise.analysis.regions import build_places_table
from stagewise.config.schema import ModelSpec
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents
from stagewise.survey.weighting import select_weighting


@pytest.fixture
def make_regional_wave(make_wave):
    def build_wave(bases, populations=None):
        region = np.repeat(list(bases), list(bases.values()))
        outcome = np.random.default_rng(1).integers(2, size=len(region))
        return make_wave({"region": region, "y": outcome}, populations=populations)

    return build_wave


def tabulate_regions(wave):
    table = build_places_table(Respondents(wave, 20))
    return table[table["outcome_level"] == "1"].set_index(["kind", "code"])


def list_suppressed_codes(wave):
    table = tabulate_regions(wave)
    assert table["share"].isna().tolist() == table["hidden"].tolist()
    assert table.loc[table["hidden"], ["low", "high"]].isna().all(axis=None)
    return [code for _, code in table.index[table["hidden"]]]


def test_region_shares_equal_weighted_means(make_wave):
    rng = np.random.default_rng(2)
    sample = pd.DataFrame({"region": rng.choice(["AT1", "AT2", "MT"], 600)})
    sample = sample.assign(weight=rng.lognormal(size=600), y=rng.integers(2, size=600))
    table = tabulate_regions(make_wave(sample))
    for (_, code), row in table.iterrows():
        domain = sample[sample["region"].str.startswith(code)]
        assert row["share"] == pytest.approx(np.average(domain["y"], weights=domain["weight"]))
        assert (row["base"], row["country"]) == (len(domain), code[:2])
    assert len(table) == 5


def test_only_regions_under_minimum_base_are_suppressed(make_regional_wave):
    wave = make_regional_wave({"AT1": 3, "AT2": 60, "AT3": 80, "BE1": 3, "DE1": 80, None: 1})
    assert list_suppressed_codes(wave) == ["BE", "AT1", "BE1"]


def estimate_two_country_headline(make_wave, populations, weights=(1.0, 1.0)):
    """The outcome is 1 for all of Malta, and for a quarter of Germany."""
    columns = {"region": ["MT"] * 100 + ["DE1"] * 100, "weight": np.repeat(weights, 100)}
    wave = make_wave(columns | {"y": [1] * 125 + [0] * 75}, populations=populations)
    return build_headline_table(wave, select_weighting(wave), 20).iloc[1]


def test_disproportionate_weights_are_scaled_to_population(make_wave):
    row = estimate_two_country_headline(make_wave, {"MT": 1, "DE": 99})
    assert (row["average"], row["countries"]) == ("population", 2)
    assert (row["share"], row["sample_share"]) == pytest.approx((0.01 + 0.99 / 4, 125 / 200))


def test_weights_proportional_to_population_are_kept(make_wave):
    row = estimate_two_country_headline(make_wave, {"MT": 1, "DE": 99}, weights=(2.0, 98.0))
    assert (row["average"], row["share"]) == ("weights", pytest.approx(0.02 + 0.98 / 4))


@pytest.mark.parametrize("populations", [{}, {"DE": 99}])
def test_unknown_populations_give_sample_average(make_wave, populations):
    row = estimate_two_country_headline(make_wave, populations)
    assert (row["average"], row["share"]) == ("sample", 125 / 200)


def test_country_with_too_few_respondents_is_not_scaled(make_regional_wave):
    wave = make_regional_wave({"AT1": 500, "BE1": 500, "DE1": 2}, {"AT": 9, "BE": 3, "DE": 80})
    weights = select_weighting(wave).design.total_weight
    assert [weights[:500].sum(), weights[-2:].sum()] == pytest.approx([1000 * 9 / (9 + 3), 2])
    assert select_weighting(wave).unscaled_countries == ("DE",)


@pytest.mark.parametrize(("is_scaled", "expected"), [(True, 0.75), (False, 0.5)])
def test_headline_groups_and_model_share_one_weighting_scheme(make_wave, is_scaled, expected):
    columns = {"region": ["AT"] * 100 + ["BE"] * 100, "x": [0, 1] * 100, "y": [1] * 100 + [0] * 100}
    wave = make_wave(columns, populations={"AT": 3, "BE": 1})
    respondents = Respondents(replace(wave, scale_to_population=is_scaled), 20)
    data = LearningProblem(respondents, ModelSpec()).data
    assert [
        build_headline_table(wave, respondents.weighting, 20)["share"][1],
        respondents.estimate_outcome(["x"]).share[0, 1],
        np.average(data.pattern_codes["y"], weights=data.weights),
    ] == pytest.approx([expected] * 3)


# A sample share of 0.3 is scaled to the population share of 0.02, and one of 0.1 is kept.
@pytest.mark.parametrize(("boosted_base", "share"), [(300, 0.02), (100, 0.1)])
def test_only_oversampled_region_is_scaled_to_its_population(
    make_regional_wave, boosted_base, share
):
    populations = {"MT": 1, "UK": 99, "UKI": 98, "UKN": 2}
    wave = make_regional_wave(
        {"UKN0": boosted_base, "UKI3": 1000 - boosted_base, "MT": 1000}, populations
    )
    weights = select_weighting(wave).design.total_weight / 2000
    assert [weights[:boosted_base].sum(), weights[:1000].sum()] == pytest.approx(
        [0.99 * share, 0.99]
    )


def test_oversampled_region_does_not_bias_its_country(make_wave):
    region = np.repeat(["UKN0", "UKI3", "MT"], [300, 700, 1000])
    populations = {"MT": 1, "UK": 99, "UKI": 98, "UKN": 2}
    wave = make_wave({"region": region, "y": (region == "UKN0") * 1}, populations=populations)
    assert tabulate_regions(wave).loc[("country", "UK"), "share"] == pytest.approx(0.02)


def test_respondents_without_region_are_weighted_with_their_country(make_regional_wave):
    wave = make_regional_wave(
        {"AT1": 60, "AT2": 80, "AT9": 3, "BE1": 90, "BE9": 50}, {"AT": 3, "BE": 1}
    )
    wave.design["region"] = wave.design["region"].mask(lambda region: region.str.endswith("9"))
    weights = select_weighting(wave).design.total_weight
    assert weights[:143].sum() / weights.sum() == pytest.approx(0.75)
    assert tabulate_regions(wave).loc["country", "base"].to_dict() == {"AT": 143, "BE": 140}


def test_headline_includes_unmodelled_rows_and_is_suppressed_under_minimum_base(make_wave):
    wave = make_wave({"modelled": [True] * 30 + [False] * 10, "y": [0] * 30 + [1] * 10})
    row = build_headline_table(wave, select_weighting(wave), 20).iloc[1]
    assert (row["share"], row["base"], row["average"]) == (0.25, 40, "survey")
    assert (
        build_headline_table(wave, select_weighting(wave), 41)[["share", "sample_share"]]
        .isna()
        .all(axis=None)
    )
