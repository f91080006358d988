"""The likelihood-ratio test, the summary and the confidence intervals, against SciPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.learning import sample_random_tree

import stagewise as sw

TABLE = sample_random_tree(3, variable_count=4, row_count=900, level_count=3)


@pytest.mark.parametrize("smoothing", [0, 1, 20])
def test_lr_test_of_independence_is_the_g_test_at_any_smoothing(smoothing, tmp_path):
    table = TABLE[["X1", "X4"]]
    expected = stats.chi2_contingency(pd.crosstab(table["X1"], table["X4"]), lambda_=0)
    sw.learn(table, "saturated", smoothing=smoothing).save(tmp_path / "model.json")
    independent = sw.learn(table, max_parents=0, smoothing=smoothing)
    actual = sw.compute_lr_test(independent, sw.load(tmp_path / "model.json"))
    assert actual == pytest.approx((expected.statistic, expected.dof, expected.pvalue))


@pytest.mark.parametrize("smoothing", [0, 1])
def test_empty_contexts_affect_neither_nesting_nor_df(smoothing):
    table = TABLE[:60]
    saturated, model = (sw.learn(table, name, smoothing=smoothing) for name in ("saturated", "bhc"))
    observed_counts = [table.groupby(list(table)[:depth]).ngroups for depth in (1, 2, 3)]
    assert observed_counts[-1] < 27
    stage_count = (model.get_summary()["size"] > 0).sum()
    assert sw.compute_lr_test(model, saturated).df == 2 * (1 + sum(observed_counts) - stage_count)


def test_model_against_itself_has_no_degrees_of_freedom():
    assert sw.compute_lr_test(sw.learn(TABLE), sw.learn(TABLE)) == (0, 0, 1)


def test_lr_test_refuses_models_that_cannot_be_compared():
    saturated, model = sw.learn(TABLE, "saturated"), sw.learn(TABLE, "bhc")
    first, second = (sw.learn(TABLE, "dag", dag={"X4": [name]}) for name in ("X1", "X2"))
    other_rows = sample_random_tree(4, variable_count=4, row_count=900, level_count=3)
    for smaller, larger, message in [
        (first, second, "not nested: for 'X4'"),
        (saturated, model, "Swap the arguments"),
        (model, sw.learn(TABLE[:800], "saturated"), "same rows"),
        (model, sw.learn(other_rows, "saturated"), "same rows"),
        (model, sw.learn(TABLE[["X1", "X2"]]), "same variables"),
        (sw.random_tree(4, 0, 1, levels=3), saturated, "must come from `learn`"),
    ]:
        with pytest.raises(sw.InputError, match=message):
            sw.compute_lr_test(smaller, larger)


def select_rows(rule):
    """Evaluate a rule of `get_summary` with pandas."""
    for text, replacement in {";": "", " = ": " == ", "{": "[", "}": "]"}.items():
        rule = rule.replace(text, replacement)
    return TABLE if rule == "always" else TABLE.query(rule)


@pytest.mark.parametrize("learner", ["csbhc", "k2"])
def test_summary_rules_select_the_rows_of_their_stages(learner):
    summary = sw.learn(TABLE, learner, smoothing=0).get_summary().query("rule != 'unobserved'")
    assert summary.groupby("variable")["size"].sum().tolist() == [len(TABLE)] * 4
    for stage in summary.itertuples():
        answers = select_rows(stage.rule)[stage.variable]
        assert len(answers) == stage.size
        assert answers.value_counts(normalize=True).to_dict() == pytest.approx(stage.probabilities)


@pytest.mark.parametrize(("method", "scipy_level"), [("wilson", 0.9), ("goodman", 1 - 0.1 / 3)])
def test_score_intervals_match_scipy(method, scipy_level):
    model = sw.learn(TABLE, "k1", smoothing=0)
    for row in model.get_confidence_intervals("X4", 0.9, method).itertuples():
        test = stats.binomtest(round(row.probability * row.size), round(row.size))
        assert (row.low, row.high) == pytest.approx(test.proportion_ci(scipy_level, "wilson"))


def test_wald_interval_and_unobserved_stage():
    table = pd.DataFrame({"a": pd.Categorical(["x"] * 100, ["x", "z"]), "b": [0] * 20 + [1] * 80})
    model = sw.learn(table, "saturated", smoothing=0)
    intervals = model.get_confidence_intervals("b", method="wald")[["low", "high"]].to_numpy()
    margin = stats.norm.ppf(0.975) * np.sqrt(0.2 * 0.8 / 100)
    assert intervals[0] == pytest.approx([0.2 - margin, 0.2 + margin])
    assert intervals[2:].tolist() == [[0, 1], [0, 1]]
    with pytest.raises(sw.InputError, match="not fitted to data"):
        sw.random_tree(2, 1, seed=1).get_confidence_intervals("X1")
