"""The adjusted contrasts, and the links that are classified from the same regression."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.analysis import simulate_population

import stagewise as sw
from stagewise.analysis.drivers.links import classify_links
from stagewise.analysis.drivers.table import build_drivers_table
from stagewise.survey.estimators import UNKNOWN_ESTIMATE, Estimate
from stagewise.survey.respondents import Respondents


def adjust_drivers(wave, parents=(), p_values=None):
    model = sw.learn(wave.build_model_table(), "dag", dag={})
    table = build_drivers_table(Respondents(wave, 20), model, parents, p_values)
    return table[table["outcome_level"] == "1"].set_index("variable")


@pytest.mark.parametrize("parents", [(), ("z", "unrelated", "x")])
def test_contrast_equals_least_squares_slope_with_sandwich_error(make_wave, parents):
    table = simulate_population(2).assign(weight=np.random.default_rng(1).uniform(0.5, 2, 6000))
    row = adjust_drivers(make_wave(table), parents).loc["x"]
    controls = [np.eye(3)[table["z"]], table["unrelated"]]
    if parents:
        controls = [np.eye(6)[2 * table["z"] + table["unrelated"]]]
    roots = np.sqrt(table["weight"].to_numpy())
    design_matrix, y = np.column_stack([table["x"], *controls]) * roots[:, None], table["y"] * roots
    inverse = np.linalg.pinv(design_matrix)
    slopes = inverse @ y
    sandwich = np.linalg.norm(inverse[0] * (y - design_matrix @ slopes))
    assert row["adjusted_change"] == pytest.approx(slopes[0])
    assert row["adjusted_high"] - row["adjusted_change"] == pytest.approx(1.96 * sandwich, rel=0.01)


def test_ratings_that_only_share_the_halo_have_no_link_of_their_own(make_wave):
    rng = np.random.default_rng(1)
    latent = rng.normal(size=(4000, 1)) + rng.normal(size=(4000, 14))
    table = pd.DataFrame(np.digitize(latent, [-2, -1, 0, 1.3])).add_prefix("q")
    table["y"] = (rng.random(4000) < expit(0.4 * (table.iloc[:, :5] - 2.5).sum(axis=1))) * 1
    drivers = adjust_drivers(make_wave(table), ["q0", "q1"])
    assert set(drivers["verdict"]) == {"supported"}
    assert set(drivers["link"][:5]) == {"remains"}
    assert set(drivers["link"][5:]) <= {"disappears", "unclear"}
    assert drivers["link"].eq("disappears").sum() >= 8
    assert drivers["importance"][:5].min() > drivers["importance"][5:].max()


def test_contexts_absorb_a_proxy_for_an_interaction_of_parents(make_wave):
    rng = np.random.default_rng(1)
    a, b = rng.integers(0, 2, (2, 4000))
    proxy, y = (rng.random((2, 4000)) < 0.2 + 0.6 * (a ^ b)) * 1
    wave = make_wave({"a": a, "b": b, "proxy": proxy, "y": y})
    # The overall gap is 0.6 * 0.6, and the estimates have standard errors of about 0.016.
    for parents, expected in (([], 0.36), (["a", "b"], 0)):
        adjusted = adjust_drivers(wave, parents).loc["proxy", "adjusted_change"]
        assert adjusted == pytest.approx(expected, abs=0.05)


def test_simpsons_paradox_reverses_the_link(make_wave):
    rng = np.random.default_rng(1)
    z = rng.integers(0, 2, 3000)
    x = (rng.random(3000) < 0.15 + 0.7 * z) * 1
    y = (rng.random(3000) < 0.3 + 0.6 * z - 0.2 * x) * 1
    assert adjust_drivers(make_wave({"z": z, "x": x, "y": y})).loc["x", "link"] == "reverses"


@pytest.mark.parametrize("difference", [0, 1, 5])
def test_contrast_that_few_respondents_determine_is_unknown(make_wave, difference):
    table = simulate_population(1, 1000)
    table.insert(0, "copy", table["x"] ^ (table.index < difference))
    drivers = adjust_drivers(make_wave(table))
    assert list(drivers.index[drivers["adjusted_change"].isna()]) == ["copy", "x"]
    assert set(drivers.loc[["copy", "x"], "link"]) == {"unclear"}


def test_indicator_has_the_intervals_of_its_countries(make_wave):
    table, country = simulate_population(1), np.arange(6000) % 12
    table["region"], table["unrelated"] = [f"A{chr(65 + code)}" for code in country], country % 2
    table.loc[country < 3, "y"] = 1
    table.loc[country == 3, "y"] = 0
    question = adjust_drivers(make_wave(table)).loc["unrelated"]
    wave = make_wave(table, indicators=["unrelated"])
    indicator = adjust_drivers(wave, p_values={"unrelated": 0.01}).loc["unrelated"]
    assert indicator["importance"] == pytest.approx(question["importance"])
    assert indicator["importance_low"] == 0 and question["importance_low"] > 0.1
    assert (indicator["link"], question["link"]) == ("unclear", "remains")


def test_links_allow_for_the_number_of_drivers():
    # A t of 2.5 has a p-value of 0.013: significant alone, but not as one of five.
    fractions = {"borderline": Estimate(0.1, 0.04, 1000)}
    assert classify_links(fractions) == {"borderline": "remains"}
    fractions |= {
        "precise": Estimate(0.02, 0.05, 1000),
        "imprecise": Estimate(0.02, 0.2, 1000),
        "unknown": UNKNOWN_ESTIMATE,
        "strong": Estimate(0.5, 0.05, 1000),
    }
    expected = ["unclear", "disappears", "unclear", "unclear", "remains"]
    assert list(classify_links(fractions).values()) == expected


def test_link_of_an_item_with_a_supported_gain_never_disappears():
    fractions = {name: Estimate(0.05, 0.05, 1000) for name in ("with_gain", "without_gain")}
    fractions["negative"] = Estimate(-0.05, 0.05, 1000)
    links = classify_links(fractions, supported_items={"with_gain", "negative"})
    assert links == {"with_gain": "remains", "without_gain": "disappears", "negative": "unclear"}
