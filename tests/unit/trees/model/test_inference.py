"""Inference against pyAgrum, through the exported BIF, and against the full joint table."""

import numpy as np
import pandas as pd
import pyagrum
import pytest

import stagewise as sw
from stagewise.trees.model.empirical import EmpiricalDistribution


def round_to_single_precision(model):
    """Round probabilities to multiples of 2**-20, because pyAgrum parses BIF as 32-bit floats."""
    for node in model.nodes.values():
        cumulative = np.round(node.probabilities.cumsum(axis=1) * 2**20) / 2**20
        node.probabilities[:] = np.diff(cumulative, prepend=0)
    return model


@pytest.mark.parametrize("seed", range(12))
def test_query_matches_pyagrum(seed, tmp_path):
    rng = np.random.default_rng(seed)
    levels = 2 + seed % 3
    model = round_to_single_precision(sw.random_tree(8, 3, seed, levels))
    hard, other, soft, *targets = rng.permutation(model.variables).tolist()
    given = {hard: int(rng.integers(levels)), other: 0}
    weights = rng.uniform(0.1, 1, levels)
    model.save(tmp_path / "model.bif")
    network = pyagrum.loadBN(str(tmp_path / "model.bif"))
    engine = pyagrum.LazyPropagation(network)
    engine.setEvidence({**given, soft: weights.tolist()})
    for target in [soft, *targets]:
        actual = model.query(target, given, likelihood={soft: dict(enumerate(weights))})
        assert actual.to_numpy() == pytest.approx(engine.posterior(target).toarray(), abs=1e-9)


def test_shares_follow_jeffreys_rule():
    model = sw.random_tree(6, 3, seed=1, levels=3)
    shares = {0: 0.5, 1: 0.2, 2: 0.3}
    expected = sum(share * model.query("X6", {"X2": level}) for level, share in shares.items())
    assert model.query("X6", shares={"X2": shares}).to_numpy() == pytest.approx(expected)


def test_shares_on_two_variables_hold_jointly_and_preserve_the_odds_ratio():
    model = sw.random_tree(5, 4, seed=3)
    shares = {"X1": {0: 0.9, 1: 0.1}, "X2": {0: 0.3, 1: 0.7}}
    prior = model.marginal("X1", "X2")
    posterior = model.compute_marginal(["X1", "X2"], model.build_evidence(shares=shares))
    assert posterior.sum(axis=1) == pytest.approx([0.9, 0.1])
    assert posterior.sum(axis=0) == pytest.approx([0.3, 0.7])
    assert np.linalg.det(posterior / prior) == pytest.approx(0, abs=1e-9)


def test_shares_leave_the_missing_level_unchanged():
    table = pd.DataFrame({"a": ["x"] * 50 + ["y"] * 30 + [None] * 20, "b": ["u", "v"] * 50})
    posterior = sw.learn(table, smoothing=0).query("a", shares={"a": {"x": 0.25, "y": 0.75}})
    # By construction: 80% answered, and they are divided 1 to 3.
    assert posterior.to_dict() == pytest.approx({"x": 0.2, "y": 0.6, "No answer": 0.2})


def test_zero_probability_evidence_is_rejected():
    table = pd.DataFrame({"a": ["x", "y"], "b": ["x", "y"], "c": ["x", "y"], "n": 50})
    model = sw.learn(table, "bhc", count="n", smoothing=0)
    with pytest.raises(sw.InputError, match="No supporting data"):
        model.query("c", {"a": "x", "b": "y"})


def test_unknown_level_error_lists_the_valid_levels():
    with pytest.raises(sw.InputError, match=r"'Hihg'.*\[0, 1\]"):
        sw.random_tree(3, 1, seed=1).query("X3", {"X1": "Hihg"})


def test_query_above_max_operations_falls_back_to_monte_carlo():
    model = sw.random_tree(7, 3, seed=2)
    evidence = model.build_evidence({"X2": 1})
    approximate = model.compute_marginal(["X7"], evidence, max_operations=0)
    exact = model.compute_marginal(["X7"], evidence)
    # The standard error of 200,000 or more matching draws is at most 0.0012.
    assert 0 < np.abs(approximate - exact).max() < 0.005


@pytest.mark.parametrize("columns", [["X1", "X2", "X4", "X5"], ["X5"], []])
def test_predict_proba_matches_query_on_each_row(columns):
    model = sw.random_tree(5, 2, seed=4, levels=3)
    rows = model.sample(20, seed=1)[columns]
    expected = [model.query("X3", rows.iloc[row].to_dict()) for row in range(len(rows))]
    assert model.predict_proba(rows, "X3").to_numpy() == pytest.approx(np.array(expected))


def test_sample_frequencies_match_the_joint_distribution():
    model = sw.random_tree(4, 2, seed=5)
    shares = model.sample(200_000, seed=1).value_counts(normalize=True, sort=False).sort_index()
    assert shares.to_numpy() == pytest.approx(model.marginal(*model.variables).ravel(), abs=0.004)


@pytest.mark.parametrize(
    ("target", "evidence"),
    [
        ("X5", {"given": {"X1": 1}}),
        ("X2", {"given": {"X5": 0}}),
        ("X5", {"shares": {"X2": {0: 0.3, 1: 0.7}}, "likelihood": {"X3": {0: 1, 1: 4}}}),
    ],
)
def test_ensemble_query_agrees_with_its_enumerated_joint_distribution(target, evidence):
    table = sw.random_tree(5, 2, seed=12).sample(2000, seed=1)
    ensemble = sw.bootstrap(table, replicates=16).ensemble
    grid = dict(zip(table, np.indices([2] * 5).reshape(5, -1), strict=True))
    exact = EmpiricalDistribution(ensemble.levels, grid, np.exp(ensemble.compute_logliks(grid)))
    expected = exact.query(target, **evidence).to_numpy()
    assert ensemble.query(target, **evidence).to_numpy() == pytest.approx(expected, abs=0.01)
