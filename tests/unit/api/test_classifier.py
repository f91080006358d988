"""`StagedTreeClassifier` on synthetic data."""

import doctest
import importlib
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

import stagewise as sw
from stagewise.api import classifier as classifier_module
from stagewise.api.classifier import StagedTreeClassifier

ROW_COUNT = 1500


@pytest.fixture(scope="module")
def sample():
    """Features of every dtype, the outcome, and its true probability of "yes"."""
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "seat": rng.choice(["good", "poor"], ROW_COUNT, p=[0.75, 0.25]),
            "cabin": pd.Categorical(rng.choice(["b", "a", None], ROW_COUNT), ["b", "unused", "a"]),
            "is_member": rng.random(ROW_COUNT) < 0.5,
            "is_late": pd.array(rng.choice([True, False, None], ROW_COUNT), "boolean"),
            "rating": pd.array(rng.choice([1, 2, 5, None], ROW_COUNT), "Int64"),
            "age": rng.uniform(20, 80, ROW_COUNT),
        }
    )
    logits = 2.0 * (X["seat"] == "good") - 2 * X["rating"].isna() + (X["age"] - 70) / 20
    probabilities = 1 / (1 + np.exp(-logits))
    y = pd.Series(np.where(rng.random(ROW_COUNT) < probabilities, "yes", "no"), name="satisfied")
    return X, y, probabilities


@pytest.fixture(scope="module")
def fitted(sample):
    return StagedTreeClassifier().fit(*sample[:2])


@parametrize_with_checks([StagedTreeClassifier()])
def test_passes_scikit_learn_check(estimator, check):
    check(estimator)


def test_checks_column_names_as_scikit_learn_does():
    check_dataframe_column_names_consistency("StagedTreeClassifier", StagedTreeClassifier())


def test_docstring_examples_run():
    results = doctest.testmod(classifier_module)
    assert results.attempted > 0
    assert results.failed == 0


def test_held_out_log_loss_is_near_that_of_the_true_probabilities(sample):
    X, y, probabilities = sample
    predicted = StagedTreeClassifier().fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    assert log_loss(y[1000:], predicted) < 1.05 * log_loss(y[1000:], probabilities[1000:])


def test_model_has_the_true_parents_and_no_other_edge(fitted):
    model = fitted.model_
    assert model.dag == {
        "seat": [],
        "rating": [],
        "age": [],
        "satisfied": ["seat", "rating", "age"],
    }
    assert model.levels["rating"] == (1, 2, 5, "No answer")
    assert list(model.subtree("satisfied").columns) == ["stage", "no", "yes"]
    assert "No answer" in model.draw("satisfied")


def test_unsmoothed_saturated_tree_predicts_the_weighted_shares(sample):
    X, y, _ = sample
    X, weights = X[["cabin", "is_late", "rating"]], np.random.default_rng(2).random(ROW_COUNT)
    classifier = StagedTreeClassifier("saturated", replicates=0, smoothing=0).fit(X, y, weights)
    totals = X.assign(yes=weights * (y == "yes"), total=weights)
    totals = totals.groupby(list(X), dropna=False).transform("sum")
    assert_allclose(classifier.predict_proba(X)[:, 1], totals["yes"] / totals["total"])


@pytest.mark.parametrize("learner", ["adaptive", "k2", "bhc", "tabu", "pc", "mmhc"])
def test_max_parents_limits_every_learner(sample, learner):
    classifier = StagedTreeClassifier(learner, replicates=4, max_parents=1).fit(*sample[:2])
    assert len(classifier.model_.dag["satisfied"]) == 1


def test_bins_are_weighted_quantiles():
    # 0 to 9 have half of the weight.
    X, weights = np.arange(100)[:, None], np.where(np.arange(100) < 10, 9, 1)
    classifier = StagedTreeClassifier(max_bins=2).fit(X, X[:, 0] < 10, weights)
    assert classifier.model_.levels["x0"] == ("Under 10", "10 or more")


@pytest.mark.parametrize(("row_count", "bin_count"), [(3**4, 3), (5**4, 5), (12**4, 11)])
def test_bin_count_is_the_fourth_root_of_the_sample_size(row_count, bin_count):
    X = np.arange(row_count)[:, None]
    classifier = StagedTreeClassifier(replicates=0).fit(X, X[:, 0] < row_count / 2)
    assert len(classifier.model_.levels["x0"]) == bin_count


def test_whole_weights_equal_repeated_and_removed_rows(sample):
    X, y, _ = sample
    counts = np.random.default_rng(2).integers(0, 4, ROW_COUNT)
    # This row would add a level and a class.
    X, y, counts[0] = X.copy(), y.copy(), 0
    X.loc[0, "seat"], y[0] = "other", "maybe"
    rows = X.index.repeat(counts)
    weighted = StagedTreeClassifier().fit(X, y, counts)
    repeated = StagedTreeClassifier().fit(X.loc[rows], y[rows])
    assert weighted.model_.levels == repeated.model_.levels
    assert_array_equal(weighted.predict_proba(X[1:]), repeated.predict_proba(X[1:]))


def test_equal_fractional_weights_equal_no_weights(sample, fitted):
    X, y, _ = sample
    weighted = StagedTreeClassifier().fit(X, y, np.full(ROW_COUNT, 0.001))
    assert_allclose(weighted.predict_proba(X), fitted.predict_proba(X))


def test_survey_weights_are_rescaled_to_kish_effective_size(sample):
    X, y, _ = sample
    weights = np.random.default_rng(2).integers(1000, 9000, ROW_COUNT)
    population = StagedTreeClassifier(weight_type="survey").fit(X, y, weights)
    shares = StagedTreeClassifier().fit(X, y, weights / weights.sum())
    assert shares.model_.effective_size == pytest.approx(weights.sum() ** 2 / (weights**2).sum())
    assert_allclose(population.predict_proba(X), shares.predict_proba(X), atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_large_whole_weights_warn_unless_declared_as_frequencies():
    arguments = [["a"], ["b"]], [0, 1], [400, 600]
    with pytest.warns(UserWarning, match="2 rows count as 1,000 observations"):
        StagedTreeClassifier().fit(*arguments)
    classifier = StagedTreeClassifier(weight_type="frequency").fit(*arguments)
    assert classifier.model_.effective_size == 1000


def test_result_depends_on_the_seed_but_not_on_cores_or_row_order(sample):
    X, y, _ = sample
    weights = pd.Series(np.random.default_rng(2).random(ROW_COUNT))
    expected = StagedTreeClassifier(n_jobs=None).fit(X, y, weights).predict_proba(X)
    reordered = StagedTreeClassifier(n_jobs=3).fit(X[::-1], y[::-1], weights[::-1])
    assert_array_equal(reordered.predict_proba(X), expected)
    reseeded = StagedTreeClassifier(random_state=2).fit(X, y, weights)
    assert not np.allclose(reseeded.predict_proba(X), expected)


def test_arrays_and_lists_equal_a_data_frame(sample):
    X, y, _ = sample
    X = X.drop(columns="cabin")
    expected = StagedTreeClassifier().fit(X, y).predict_proba(X)
    for values in (X.to_numpy(), X.to_numpy().tolist()):
        assert_array_equal(StagedTreeClassifier().fit(values, y).predict_proba(values), expected)


@pytest.mark.parametrize("value", ["new", None])
def test_unseen_level_is_averaged_over_the_training_shares(sample, fitted, value):
    X = sample[0]
    shares = X["seat"].value_counts(normalize=True)
    expected = sum(fitted.predict_proba(X.assign(seat=key)) * shares[key] for key in shares.index)
    is_unseen = X.index % 2 == 0
    with pytest.warns(UserWarning, match=r"\['seat'\] have levels"):
        actual = fitted.predict_proba(X.assign(seat=X["seat"].mask(is_unseen, value)))
    # 32 imputations represent a share to within 1/64.
    assert_allclose(actual[is_unseen], expected[is_unseen], atol=1 / 64)
    assert_array_equal(actual[~is_unseen], fitted.predict_proba(X[~is_unseen]))


@pytest.mark.filterwarnings("ignore:The features")
def test_widest_table_predicts_with_scattered_missing_values():
    rng = np.random.default_rng(1)
    X = rng.integers(0, 3, (400, 59)).astype(float)
    y = X[:, -1] > 0
    classifier = StagedTreeClassifier(replicates=8).fit(X, y)
    X[rng.random(X.shape) < 0.1] = np.nan
    probabilities, is_missing = classifier.predict_proba(X)[:, 1], np.isnan(X[:, -1])
    assert_allclose(probabilities, np.where(is_missing, y.mean(), y), atol=0.05)
    assert_array_equal(classifier.predict_proba(X[7:8])[0, 1], probabilities[7])


@pytest.mark.filterwarnings("error")
def test_new_number_takes_the_nearest_training_value():
    classifier = StagedTreeClassifier().fit([[1], [2], [6]] * 30, ["a", "b", "c"] * 30)
    assert classifier.predict([[-5], [1.6], [3.9], [4.1], [99]]).tolist() == list("abbcc")


@pytest.mark.filterwarnings("error")
def test_category_matches_by_value_or_by_string_form():
    X = pd.DataFrame({"y": [1, "other"] * 30, "code": pd.Categorical([1, 1, 2, 2] * 15)})
    classifier = StagedTreeClassifier().fit(X, [0, 1, 2, 3] * 15)
    assert classifier.predict(pd.DataFrame({"y": [1, 1], "code": [1.0, 2.0]})).tolist() == [0, 2]
    assert classifier.model_.variables == ("y", "code", "y_")


def test_grid_search_over_a_pipeline_selects_parents_and_pickles(sample):
    X, y, _ = sample
    grid = {"stagedtreeclassifier__max_parents": [0, 3]}
    pipeline = make_pipeline(StagedTreeClassifier(replicates=0))
    search = GridSearchCV(pipeline, grid, scoring="neg_log_loss", cv=2).fit(X, y)
    assert search.best_estimator_[-1].max_parents == 3
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({"learner": "forest"}, {}, "no learner 'forest'"),
        ({"replicates": -1}, {}, "`replicates` must be an integer of 0 or more"),
        ({"max_bins": 61}, {}, "`max_bins` must be an integer from 2 to 60"),
        ({"n_jobs": 0}, {}, "`n_jobs` must be"),
        ({"weight_type": "count"}, {}, "`weight_type` must be one of"),
        ({"weight_type": "frequency"}, {"sample_weight": [0.5] * 62}, "must hold whole numbers"),
        ({}, {"sample_weight": [-1] * 62}, "'sample_weight' holds -1"),
        ({}, {"X": np.zeros((62, 60))}, "60 features; the limit is 59"),
        ({}, {"X": [[f"id{index}"] for index in range(62)]}, "'x0' has 62 different values"),
        ({}, {"X": np.full((62, 1), np.inf)}, "'x0' holds inf"),
    ],
)
def test_invalid_input_is_refused(parameters, arguments, message):
    with pytest.raises(sw.InputError, match=message):
        StagedTreeClassifier(**parameters).fit(**{"X": [[0]] * 62, "y": [0, 1] * 31} | arguments)


def test_text_in_a_numeric_feature_is_refused(sample, fitted):
    with pytest.raises(sw.InputError, match="'age' holds 'old'"):
        fitted.predict(sample[0].assign(age="old"))


def test_import_without_scikit_learn_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, classifier_module.__name__)
    with pytest.raises(ImportError, match=r'pip install "\.\[sklearn\]"'):
        importlib.import_module(classifier_module.__name__)
