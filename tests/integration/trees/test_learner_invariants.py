"""Invariants that must hold for every registered learner."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy
from support.learning import sample_random_tree

import stagewise as sw
from stagewise.trees.learning.registry import LEARNERS

# `dag` learns no structure: it needs a network as an argument. Its own unit test covers it.
LEARNER_NAMES = [*(name for name in LEARNERS if name != "dag"), "k1", "k2", "k4"]
pytestmark = pytest.mark.parametrize("learner", LEARNER_NAMES)
each_seed = pytest.mark.parametrize("seed", range(3))


def compute_joint(model):
    return model.marginal(*sorted(model.variables))


def compute_results(table, learner, **options):
    """Return the joint distributions of a single model and of the consensus, and the edges."""
    fit = sw.bootstrap(table, learner, replicates=10, **options)
    return (
        compute_joint(sw.learn(table, learner, **options)),
        compute_joint(fit.consensus),
        fit.edges,
    )


def assert_results_equal(first, second):
    assert first[0] == pytest.approx(second[0], abs=1e-12)
    assert first[1] == pytest.approx(second[1], abs=1e-12)
    pd.testing.assert_frame_equal(first[2], second[2])


def get_max_in_degree(model):
    return max(map(len, model.dag.values()))


@each_seed
def test_loglik_matches_the_joint_distribution(learner, seed):
    table = sample_random_tree(seed)
    model = sw.learn(table, learner, smoothing=0)
    probabilities = compute_joint(model)[tuple(table[name].cat.codes for name in sorted(table))]
    assert compute_joint(model).sum() == pytest.approx(1)
    assert model.loglik == pytest.approx(np.log(probabilities).sum())
    assert model.score(table) * len(table) == pytest.approx(model.loglik)
    assert model.bic == pytest.approx(-2 * model.loglik + model.n_parameters * np.log(len(table)))
    level_counts = np.concatenate([table[name].value_counts() for name in table])
    independence_loglik = xlogy(level_counts, level_counts / len(table)).sum()
    saturated_loglik = sw.learn(table, "saturated", smoothing=0).loglik
    assert independence_loglik - 1e-6 <= model.loglik <= saturated_loglik + 1e-6


@each_seed
def test_parents_precede_their_child_and_affect_its_stages(learner, seed):
    model = sw.bootstrap(sample_random_tree(seed), learner, replicates=10).consensus
    for child, parents in model.dag.items():
        assert set(parents) <= set(model.variables[: model.variables.index(child)])
        stages = model.nodes[child].stages
        assert all(np.ptp(stages, axis=axis).any() for axis in range(len(parents)))


@each_seed
def test_shuffled_frequency_table_equals_repeated_rows(learner, seed):
    table = sample_random_tree(seed)
    frequencies = table.value_counts().reset_index(name="n").sample(frac=1, random_state=seed)
    assert_results_equal(
        compute_results(table, learner), compute_results(frequencies, learner, count="n")
    )


def test_results_are_invariant_to_the_scale_of_weights(learner):
    table = sample_random_tree(1).assign(w=np.random.default_rng(1).uniform(0.2, 3, 600))
    scaled = table.assign(w=table["w"] * 1000)
    assert_results_equal(
        compute_results(table, learner, weight="w"), compute_results(scaled, learner, weight="w")
    )


def test_results_are_invariant_to_the_core_count(learner):
    table = sample_random_tree(2)
    serial, parallel = (sw.bootstrap(table, learner, 20, cores=cores) for cores in (1, 3))
    assert (compute_joint(serial.consensus) == compute_joint(parallel.consensus)).all()
    assert serial.edges.equals(parallel.edges)
    assert serial.ensemble.score(table) == parallel.ensemble.score(table)


def test_ensemble_is_a_joint_distribution(learner):
    table = sample_random_tree(4, variable_count=4, level_count=2)
    ensemble = sw.bootstrap(table, learner, replicates=10).ensemble
    rows = pd.MultiIndex.from_product([[0, 1]] * 4, names=list(table)).to_frame(index=False)
    joint = np.exp([ensemble.score(rows.iloc[[i]]) for i in range(len(rows))]).reshape(2, 2, 4)
    assert joint.sum() == pytest.approx(1)
    expected = (joint[:, 1] / joint.sum(axis=1)).ravel()
    actual = ensemble.predict_proba(rows[rows["X2"] == 0], "X2")[1]
    assert actual.to_numpy() == pytest.approx(expected)


def test_strong_dependence_is_in_every_replicate(learner):
    rng, agreement = np.random.default_rng(1), 0.85
    cause = rng.integers(0, 2, 2000)
    table = pd.DataFrame({"a": cause, "z": rng.integers(0, 2, 2000)})
    table["y"] = np.where(rng.random(2000) < agreement, cause, 1 - cause)
    fit = sw.bootstrap(table, learner, replicates=10, last="y")
    assert fit.edges.set_index(["parent", "child"]).loc[("a", "y"), "strength"] == 1
    assert fit.consensus.query("y", {"a": 1})[1] == pytest.approx(agreement, abs=0.03)


def test_forbidden_edges_and_children_of_last_are_absent(learner):
    table = sample_random_tree(0, row_count=3000)
    forbidden = [tuple(edge) for edge in sw.learn(table, learner).aldag().to_numpy()[:2, :2]]
    fit = sw.bootstrap(table, learner, replicates=10, forbidden=forbidden, last="X3")
    edges = {(parent, child) for child, parents in fit.consensus.dag.items() for parent in parents}
    edges |= set(zip(fit.edges["parent"], fit.edges["child"], strict=True))
    assert len(forbidden) == 2 and edges and not edges & set(forbidden)
    assert all(parent != "X3" for parent, _ in edges)


def test_max_parents_limits_the_model_and_the_consensus(learner):
    table = sw.random_tree(5, max_parents=4, seed=3).sample(4000, seed=1)
    assert learner == "k1" or get_max_in_degree(sw.learn(table, learner)) > 1
    assert get_max_in_degree(sw.learn(table, learner, max_parents=1)) == 1
    assert get_max_in_degree(sw.bootstrap(table, learner, 8, max_parents=1).consensus) == 1


@pytest.mark.parametrize(
    "columns",
    [
        {"a": ["x"] * 10 + ["y"] * 10, "b": ["x"] * 10 + ["y"] * 10},
        {"a": ["x", "y", "y", "y"]},
        {"constant": ["x"] * 6, "a": ["x", "y"] * 3},
        {"a": ["x"], "b": ["y"]},
    ],
    ids=["separated", "one variable", "constant", "one row"],
)
def test_degenerate_table_gives_a_valid_model(learner, columns):
    table = pd.DataFrame(columns)
    fit = sw.bootstrap(table, learner, replicates=3, smoothing=0)
    for model in (sw.learn(table, learner, smoothing=0), fit.consensus):
        assert np.isfinite(model.bic)
        assert model.query("a")["x"] == pytest.approx((table["a"] == "x").mean())


def test_unseen_patterns_have_a_finite_score(learner):
    table = sample_random_tree(5, row_count=400, level_count=3)
    fit = sw.bootstrap(table[:25], learner, replicates=5)
    assert np.isfinite([fit.consensus.score(table), fit.ensemble.score(table)]).all()


def test_model_survives_a_json_round_trip(learner, tmp_path):
    model = sw.learn(sample_random_tree(6), learner)
    model.save(tmp_path / "model.json")
    loaded = sw.load(tmp_path / "model.json")
    assert (compute_joint(loaded) == compute_joint(model)).all()
    assert (loaded.bic, loaded.levels) == (model.bic, model.levels)
    assert loaded.aldag().equals(model.aldag())
