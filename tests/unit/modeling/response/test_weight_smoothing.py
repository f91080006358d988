import numpy as np
import pytest
from support.priorities import ITEMS, compute_additive_logit, draw_survey

import stagewise as sw
from stagewise.modeling.response.fitting import fit_main_effects
from stagewise.modeling.response.sample import ResponseSample
from stagewise.modeling.response.weight_smoothing import estimate_weight_fraction
from stagewise.survey.respondents import Respondents


@pytest.fixture
def estimate_fraction(make_wave):
    def estimate(table):
        wave = make_wave(table.drop(columns="group"), ratings=ITEMS)
        sample = ResponseSample(Respondents(wave, 20))
        predictor, coefficients = fit_main_effects(sample, sample.data)
        logits = predictor.compute_logits(coefficients, sample.data.codes)
        return estimate_weight_fraction(sample, logits)

    return estimate


def compute_stratified_logit(table):
    return np.where(table["group"], 1.2 * (table["a"] - 2), 0.9 * (table["b"] - 2))


def test_weights_that_depend_only_on_the_predictors_are_mostly_removed(estimate_fraction):
    tables = [draw_survey(compute_additive_logit, 1000, seed) for seed in range(30)]
    fractions = np.array([estimate_fraction(table.eval("weight = 1 + a")) for table in tables])
    assert np.median(fractions) < 0.4
    assert np.mean(fractions == 1) < 0.15


@pytest.mark.parametrize("expression", ["1 + y", "1 + 3 * group"])
def test_informative_weights_are_kept_in_full(estimate_fraction, expression):
    table = draw_survey(compute_stratified_logit, 1000)
    assert estimate_fraction(table.eval(f"weight = {expression}")) == 1


def test_very_unequal_weights_change_little_since_the_test_has_no_power(estimate_fraction):
    table = draw_survey(compute_additive_logit, 1000)
    assert estimate_fraction(table.assign(weight=np.where(table.index < 50, 100, 1))) > 0.85


def test_leader_is_that_of_the_weighted_population():
    table = draw_survey(compute_stratified_logit, 1500).eval("weight = 5 - 4 * group")
    leaders = [
        sw.estimate_priorities(table, "y", ITEMS, weight, replicates=100)["variable"][0]
        for weight in (None, "weight")
    ]
    assert leaders == ["a", "b"]
