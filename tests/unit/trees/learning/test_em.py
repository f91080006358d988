"""Structural EM and its E-step, against the full joint table and against pyAgrum."""

import numpy as np
import pandas as pd
import pyagrum
import pytest
from support.learning import sample_random_tree
from support.networks import convert_to_pyagrum

import stagewise as sw
from stagewise.trees.model.completion import complete_rows


def remove_values(table, seed=1):
    """Remove 30% of the values at random, more of them where the complete first column is 0."""
    is_zero = (table.iloc[:, [0]] == 0).to_numpy()
    rate = 0.3 * table.shape[1] / (table.shape[1] - 1) + 0.3 * (is_zero - is_zero.mean())
    is_missing = np.random.default_rng(seed).random(table.shape) < rate
    return table.mask(is_missing & (np.arange(table.shape[1]) > 0))


def get_codes(table):
    return {name: column.cat.codes.to_numpy(np.int64) for name, column in table.items()}


def list_cells(table):
    """Return each row's index into the joint table, in which a missing value is a whole axis."""
    rows = np.column_stack(list(get_codes(table).values()))
    return [tuple(slice(None) if code < 0 else code for code in row) for row in rows]


def compute_joint(model):
    return model.marginal(*sorted(model.variables))


COMPLETE = sample_random_tree(2, variable_count=4, row_count=1500, level_count=2)
INCOMPLETE = remove_values(COMPLETE)


def test_saturated_model_equals_brute_force_em():
    cells, expected = list_cells(INCOMPLETE), np.full((2,) * 4, 1 / 16)
    masks = np.zeros((len(cells), *expected.shape))
    for mask, cell in zip(masks, cells, strict=True):
        mask[cell] = 1
    for _ in range(300):
        posteriors = masks * expected
        expected = (posteriors / posteriors.sum(axis=(1, 2, 3, 4), keepdims=True)).mean(axis=0)
    model = sw.learn(INCOMPLETE, "saturated", missing="em", smoothing=0)
    assert compute_joint(model) == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("learner", ["adaptive", "bhc", "tabu"])
def test_scores_and_predictions_sum_out_missing_values(learner, tmp_path):
    sw.learn(INCOMPLETE, learner, missing="em").save(tmp_path / "model.json")
    model = sw.load(tmp_path / "model.json")
    joint = compute_joint(model)
    expected = np.log([joint[cell].sum() for cell in list_cells(INCOMPLETE)]).sum()
    assert model.loglik == pytest.approx(expected)
    assert model.score(INCOMPLETE) * len(INCOMPLETE) == pytest.approx(expected)
    assert all(levels == (0, 1) for levels in model.levels.values())
    assert model.get_summary("X4")["size"].sum() == len(
        INCOMPLETE[[*model.dag["X4"], "X4"]].dropna()
    )


def test_ensemble_sums_out_missing_values():
    ensemble = sw.bootstrap(INCOMPLETE, replicates=8, missing="em").ensemble
    rows = pd.DataFrame({"X1": 0, "X2": [0, 1, None], "X3": 1, "X4": 0}, dtype=object)
    first, second, either = (np.exp(ensemble.score(rows.iloc[[i]])) for i in range(3))
    assert either == pytest.approx(first + second)


def test_em_is_closer_to_the_true_model_than_dropping_rows():
    truth = sw.random_tree(5, 2, seed=5)
    table = remove_values(truth.sample(4000, seed=1))
    em_error, drop_error = (
        np.abs(compute_joint(sw.learn(table, missing=method)) - compute_joint(truth)).sum() / 2
        for method in ("em", "drop")
    )
    assert em_error < 0.04 and em_error < drop_error / 2


def test_complete_table_gives_the_same_model_under_every_method():
    expected = sw.learn(COMPLETE, "bhc")
    for method in ("em", "drop"):
        assert sw.learn(COMPLETE, "bhc", missing=method).bic == pytest.approx(expected.bic)


def test_frequency_table_and_no_answer_text_equal_repeated_rows():
    as_text = INCOMPLETE.astype(object).fillna("No answer")
    frequencies = as_text.value_counts().reset_index(name="n").sample(frac=1, random_state=1)
    for method in ("em", "drop"):
        actual = sw.bootstrap(frequencies, replicates=8, count="n", missing=method).consensus
        expected = sw.bootstrap(INCOMPLETE, replicates=8, missing=method).consensus
        assert compute_joint(actual) == pytest.approx(compute_joint(expected))


def test_sampled_completions_of_30_variables_match_exact_inference():
    model = sw.random_tree(30, 2, seed=3, levels=3)
    table = remove_values(model.sample(60, seed=1))
    engine = pyagrum.LazyPropagation(convert_to_pyagrum(model))
    logliks, posteriors = [], []
    for _, row in table.iterrows():
        evidence = {name: int(value) for name, value in row.dropna().items()}
        engine.setEvidence(evidence)
        logliks.append(np.log(engine.evidenceProbability()))
        engine.setEvidence({name: value for name, value in evidence.items() if name != "X3"})
        posteriors.append(engine.posterior("X3").toarray())
    # The estimate of the likelihood is unbiased, even with one completion in the end.
    estimates = [complete_rows(model, get_codes(table), 1, seed).logliks for seed in range(50)]
    assert np.exp(estimates - np.array(logliks)).mean() == pytest.approx(1, abs=0.02)
    assert np.abs(model.predict_proba(table, "X3").to_numpy() - posteriors).mean() < 0.005


@pytest.mark.parametrize("method", ["em", "level"])
@pytest.mark.parametrize("seed", [None, 1])
def test_imputation_fills_only_missing_values_and_never_with_no_answer(method, seed):
    # "No answer" is the most frequent value of `b`, and is given both as text and as NaN.
    b = ["u", "v", None, "No answer", None, None] * 50
    table = pd.DataFrame({"a": ["x", "y"] * 150, "b": b, "note": "kept"})
    imputed = sw.learn(table[["a", "b"]], missing=method).impute(table, seed)
    assert imputed[["a", "note"]].equals(table[["a", "note"]])
    assert set(imputed["b"]) == {"u", "v"}
    assert (imputed["b"] == table["a"].map({"x": "u", "y": "v"})).mean() > 0.95


def test_imputation_with_a_seed_draws_from_the_posterior():
    model = sw.random_tree(3, 2, seed=21)
    table = model.sample(4000, seed=1).assign(X3=1, X2=lambda t: t["X2"].mask(t.index >= 0), X1=0)
    expected = model.query("X2", {"X1": 0, "X3": 1})
    drawn = model.impute(table, seed=1)["X2"]
    assert drawn.dtype == table["X2"].dtype
    assert (drawn == 1).mean() == pytest.approx(expected[1], abs=0.025)
    assert set(model.impute(table)["X2"]) == {expected.idxmax()}


def test_table_without_any_answer_is_rejected():
    table = pd.DataFrame({"a": [1, 2], "b": [None, None]})
    with pytest.raises(sw.InputError, match="'b' has only missing values"):
        sw.learn(table, missing="em")
    with pytest.raises(sw.InputError, match="Every row has a missing value"):
        sw.learn(table, missing="drop")
