import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from support.learning import sample_independent_variables

import stagewise as sw
from stagewise.config.schema import ModelSpec
from stagewise.learner_names import STUDY_LEARNERS
from stagewise.modeling.calibration import build_calibration_table
from stagewise.modeling.cross_validation import validate_fold
from stagewise.modeling.problem import LearningProblem
from stagewise.survey.respondents import Respondents


def cross_validate(wave, minimum_base=20, **settings):
    """Return the tables of `validate_fold`, concatenated over the folds."""
    problem = LearningProblem(Respondents(wave, minimum_base), ModelSpec(replicates=8, **settings))
    results = [validate_fold(problem, fold + 1, None) for fold in range(problem.spec.folds)]
    return [pd.concat(tables[name] for tables in results) for name in results[0]]


def test_level_absent_from_the_training_rows_has_a_finite_score(make_wave):
    wave = make_wave({"a": ["rare"] + ["x", "y", "z"] * 33, "y": ["rare"] + [*"uv"] * 49 + ["u"]})
    validation, references, _ = cross_validate(wave, 0, learners=[*STUDY_LEARNERS, "k2"])
    assert np.isfinite(validation.select_dtypes("number")).all(axis=None)
    assert np.isfinite(references["outcome_log_loss"]).all()


def test_held_out_predictions_match_the_true_model_and_are_calibrated(make_wave):
    truth = sw.random_tree(5, 2, seed=2)
    table = truth.sample(8000, seed=1)
    validation, _, outcomes = cross_validate(
        make_wave(table), learners=["adaptive", "tabu"], folds=4
    )
    assert validation.groupby("learner")["test_loglik"].mean().tolist() == pytest.approx(
        [truth.score(table)] * 2, abs=0.005
    )
    bins = build_calibration_table(outcomes.query("learner == 'adaptive'"), minimum_base=1500)
    assert (bins.groupby("outcome_level")["base"].sum() == len(table)).all()
    assert bins["base"].min() >= 1500 and bins["bin"].max() > 1
    assert bins["observed"].tolist() == pytest.approx(bins["predicted"].tolist(), abs=0.04)


def test_test_rows_do_not_leak_into_training(make_wave):
    table = sample_independent_variables(300, variable_count=7, level_count=2)
    validation, *_ = cross_validate(make_wave(table), learners=["bhc"], folds=5)
    # Only leakage could beat the entropy of a fair coin.
    assert validation["outcome_log_loss"].mean() > np.log(2)


def test_em_scores_held_out_rows_by_their_observed_answers_alone(make_wave):
    rng = np.random.default_rng(1)
    a = rng.integers(0, 2, 4000)
    y = np.where(rng.random(len(a)) < 0.9, a, 1 - a)
    columns = {"a": pd.Series(a).astype("str").mask(np.arange(len(a)) % 2 == 0), "y": y}
    wave = make_wave(columns, imputed=["a"])
    validation, references, outcomes = cross_validate(wave, learners=["csbhc", "tabu"], folds=2)
    # Without `a`, the outcome is a fair coin. An imputation that used it would score far better.
    loss = (np.log(2) + entropy([0.9, 0.1])) / 2
    losses = [
        *validation["outcome_log_loss"],
        references.query("reference == 'logistic'").iat[0, -1],
    ]
    assert losses == pytest.approx([loss] * 5, abs=0.03)
    assert validation["test_loglik"].mean() == pytest.approx(-loss - np.log(2) / 2, abs=0.02)
    calibration = build_calibration_table(outcomes.query("learner == 'csbhc'"), minimum_base=500)
    assert calibration.groupby("outcome_level")["base"].sum().tolist() == [2000, 2000]
    assert calibration["observed"].tolist() == pytest.approx(calibration["predicted"], abs=0.04)
