"""Priorities, packages and contexts of synthetic surveys whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from support.priorities import (
    ITEMS,
    TOP_LEVEL,
    compute_additive_logit,
    compute_context_logit,
    compute_true_change,
    compute_weakest_link_logit,
    draw_survey,
    fit_priorities,
)


@pytest.fixture
def estimate_tables(make_wave):
    def estimate(table, outcome_level=None, **settings):
        *_, tables = fit_priorities(make_wave(table, ratings=ITEMS), outcome_level, **settings)
        return tables | {"priorities": tables["priorities"].set_index("variable")}

    return estimate


@pytest.mark.parametrize(
    ("compute_logit", "effective_items"),
    [
        (compute_additive_logit, "ab"),
        (compute_weakest_link_logit, "abc"),
        (compute_context_logit, "ab"),
    ],
)
def test_gains_and_losses_recover_the_truth(estimate_tables, compute_logit, effective_items):
    rows = estimate_tables(draw_survey(compute_logit, 8000))["priorities"]
    assert set(rows.query("verdict == 'supported'").index) == set(effective_items)
    assert rows["rank"].tolist() == rows["gain"].rank(ascending=False).tolist()
    for column, step in (("gain", 1), ("loss", -1)):
        expected = [compute_true_change(compute_logit, name, step) for name in rows.index]
        assert rows[column].tolist() == pytest.approx(expected, abs=0.012)


def test_rare_answer_that_is_common_in_one_context_converges(estimate_tables):
    def compute_logit(table):
        return 6.0 * (table["a"] == TOP_LEVEL) * (table["b"] > 2) - 5

    rows = estimate_tables(draw_survey(compute_logit, 6000))["priorities"].loc[["a", "b", "c"]]
    expected = [compute_true_change(compute_logit, name) for name in rows.index]
    assert rows["gain"].tolist() == pytest.approx(expected, abs=0.015)


def test_gain_scales_with_the_share_who_rated(estimate_tables):
    is_user = np.arange(6000) % 4 == 0
    table = draw_survey(lambda x: 0.9 * (x["a"] - 2) * is_user + 0.5 * (x["b"] - 2), 6000)
    rows = estimate_tables(table.assign(a=table["a"].astype("Int64").where(is_user)))["priorities"]
    expected = compute_true_change(lambda x: 0.9 * (x["a"] - 2) + 0.5 * (x["b"] - 2), "a") / 4
    assert rows.loc["a", "low"] < expected < rows.loc["a", "high"] < rows.loc["b", "low"]
    assert rows.loc["a", "coverage"] == 0.25


def test_weights_decide_between_subpopulations_with_different_priorities(estimate_tables):
    table = draw_survey(lambda x: np.where(x["group"], x["a"], x["b"]) - 2.0)
    for weights, expected in (([1, 5], "a"), ([5, 1], "b")):
        weighted = table.drop(columns="group").assign(weight=np.take(weights, table["group"]))
        rows = estimate_tables(weighted)["priorities"]
        assert rows.query("leading").index.tolist() == [expected]


def test_copies_within_clusters_do_not_narrow_the_interval(estimate_tables):
    table = draw_survey(compute_additive_logit, 800).assign(cluster=np.arange(800))
    copies = pd.concat([table] * 4, ignore_index=True)
    original, clustered, unclustered = (
        estimate_tables(rows)["priorities"].eval("high - low")["a"]
        for rows in (table, copies, copies.drop(columns="cluster"))
    )
    assert clustered == pytest.approx(original, rel=0.2)
    assert unclustered < 0.65 * original


def test_equal_items_are_tied_and_pure_noise_has_no_leader(estimate_tables):
    rows = estimate_tables(draw_survey(lambda x: 0.7 * (x["a"] + x["b"]) - 3))["priorities"]
    assert set(rows.query("leading").index) == {"a", "b"}
    tables = estimate_tables(draw_survey(lambda x: 0 * x["a"]))
    assert not tables["priorities"]["leading"].any()
    assert tables["packages"].empty and tables["priority_contexts"].empty


def test_asymmetry_follows_the_shape_of_the_effect(estimate_tables):
    table = draw_survey(
        lambda x: 1.5 * (x["a"] == TOP_LEVEL) - 1.5 * (x["b"] == 0) + 0.4 * (x["c"] - 2), 8000
    )
    rows = estimate_tables(table)["priorities"].loc[["a", "b", "c"]]
    assert rows["asymmetry"].tolist() == ["rewards excellence", "punishes failure", ""]


def test_two_level_items_are_classified_by_loss_and_gain(estimate_tables):
    table = draw_survey(lambda x: 1.2 * (x["a"] > 3) + 1.2 * (x["b"] > 0) - 1.2)
    rows = estimate_tables(table.assign(a=table["a"] > 3, b=table["b"] > 0))["priorities"]
    assert rows.loc[["a", "b"], "asymmetry"].tolist() == ["rewards excellence", "punishes failure"]
    assert rows["penalty"][["a", "b"]].isna().all()


def test_unfavourable_headline_level_keeps_the_ranking(estimate_tables):
    table = draw_survey(compute_additive_logit)
    favourable, unfavourable = (estimate_tables(table, level)["priorities"] for level in "10")
    pd.testing.assert_series_equal(unfavourable["gain"], -favourable["gain"], atol=1e-6)
    assert unfavourable["verdict"].equals(favourable["verdict"])
    reversed_scale = estimate_tables(table.assign(y=1 - table["y"]))["priorities"]
    assert reversed_scale.loc["a", ["rank", "direction"]].tolist() == [1, "down"]


def test_items_without_an_estimable_gain(estimate_tables):
    table = draw_survey(compute_additive_logit, 1000)
    table["d"] = table["d"].astype("Int64").where(table.index < 12)
    table["e"] = pd.Categorical([TOP_LEVEL] * 1000, range(TOP_LEVEL + 1))
    rows = estimate_tables(table, forbidden=[("b", "y")])["priorities"]
    assert "b" not in rows.index
    assert rows.index[-1] == "d" and rows.loc["d", "hidden"] and np.isnan(rows.loc["d", "gain"])
    assert rows.loc["e", ["gain", "verdict"]].tolist() == [0, "unsupported"]


def test_weakest_links_work_better_together(estimate_tables):
    packages = estimate_tables(draw_survey(compute_weakest_link_logit))["packages"]
    pair, triple = packages.itertuples()
    assert sorted(triple.variables.split("; ")) == ["a", "b", "c"]
    for package in (pair, triple):
        expected = compute_true_change(compute_weakest_link_logit, package.variables.split("; "))
        assert package.low < expected < package.high
    assert triple.interaction_low > 0
    assert triple.interaction == pytest.approx(triple.gain - triple.sum_of_gains)


def test_additive_truth_has_no_context_and_no_package_with_a_useless_item(estimate_tables):
    tables = estimate_tables(draw_survey(compute_additive_logit))
    assert tables["packages"]["variables"].tolist() == ["a; b"]
    assert tables["priority_contexts"].empty


def test_context_specific_item_is_named_with_its_context(estimate_tables):
    (row,) = estimate_tables(draw_survey(compute_context_logit))["priority_contexts"].itertuples()
    assert (row.variable, row.context_variable, row.context_levels) == ("a", "group", "1")
    expected = compute_true_change(lambda x: compute_context_logit(x.assign(group=1)), "a")
    assert row.low < expected < row.high
    assert row.other_low < 0 < row.other_high


def test_item_that_matters_everywhere_has_no_context(estimate_tables):
    table = draw_survey(lambda x: (0.9 + 0.6 * x["group"]) * (x["a"] - 2), 8000)
    assert estimate_tables(table)["priority_contexts"].empty
