import numpy as np
import pytest
from scipy.special import expit
from support.priorities import ITEMS, TOP_LEVEL, compute_additive_logit, draw_survey

from stagewise.modeling.response import sample as sample_module
from stagewise.modeling.response.design_effects import DesignEffect
from stagewise.modeling.response.ensemble import ResponseEnsemble, Standardizer
from stagewise.modeling.response.interventions import shift_levels
from stagewise.modeling.response.sample import ResponseSample
from stagewise.modeling.response.terms import Condition, Term
from stagewise.survey.respondents import Respondents


@pytest.mark.parametrize(("max_patterns", "tolerance"), [(20_000, 1e-6), (1_000, 5e-3)])
def test_effect_equals_row_by_row_standardization(make_wave, monkeypatch, max_patterns, tolerance):
    monkeypatch.setattr(sample_module, "MAX_THINNED_PATTERNS", max_patterns)
    rng = np.random.default_rng(2)
    table = draw_survey(compute_additive_logit).assign(weight=rng.lognormal(0, 0.5, 3000))
    table["a"] = table["a"].astype("Int64").mask(rng.random(3000) < 0.4)
    sample = ResponseSample(Respondents(make_wave(table, ratings=ITEMS), 20))
    in_group = Condition(sample.indices["group"], 0b10)
    coefficients = np.array([[1.0, 2.0, 0.5, -0.3], [0.5, 1.0, 1.5, 0.2]])
    ensemble = ResponseEnsemble(
        excluded=[],
        terms=[Term((0,)), Term((0, 1)), Term((0,), 0.75, (in_group,))],
        coefficients=coefficients.tolist(),
        design_effects=[DesignEffect(1.0, 100.0)] * len(sample.regressors),
    )

    def predict_shares(ratings):
        positions = ratings[["a", "b"]].astype(float) / TOP_LEVEL
        step = (positions["a"] >= 0.75).astype(float).mask(positions["a"].isna())
        slope, weakest, step = (
            (column - sample.mean_position).fillna(0)
            for column in (positions["a"], positions.min(axis=1), step)
        )
        logits = coefficients @ [slope, weakest, step * ratings["group"], np.ones(len(ratings))]
        return np.average(expit(logits), axis=1, weights=ratings["weight"])

    improved = table.assign(a=(table["a"] + 1).clip(upper=TOP_LEVEL))
    effect = Standardizer(sample, ensemble, {"1": 1}).estimate_effect(shift_levels(sample, [0], 1))
    expected = predict_shares(improved) - predict_shares(table)
    assert effect.draws == pytest.approx(expected, abs=tolerance)
