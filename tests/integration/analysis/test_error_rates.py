"""Monte Carlo error rates of the drivers, scenarios and segments."""

import numpy as np
from support.analysis import (
    build_confirmation,
    estimate_drivers,
    fit_wave,
    query_scenario,
    simulate_population,
)

from stagewise.analysis.segments.segmentation import Segmentation
from stagewise.trees.learning.fitting import fit_model


def test_independent_predictor_is_rarely_supported(make_wave):
    verdicts = [
        estimate_drivers(*fit_wave(make_wave(simulate_population(seed, 1000)))).loc[
            "unrelated", "verdict"
        ]
        for seed in range(60)
    ]
    # Twice the 3 expected of 60 tests at the 5% level.
    assert verdicts.count("supported") <= 6


def test_coverage_is_nominal_under_informative_weights(make_wave):
    covered = []
    for seed in range(60):
        table = simulate_population(seed, row_count=1500)
        table["weight"] = np.where(table["y"] == 1, 1.0, 3.0)
        table = table[np.random.default_rng([seed, 1]).random(1500) < 1 / table["weight"]]
        respondents, model = fit_wave(make_wave(table.reset_index(drop=True)))
        driver = estimate_drivers(respondents, model).loc["z"]
        scenario = query_scenario(respondents, model, given={"x": "1"}).loc["y", "1"]
        # By construction: the contrast is 0.6 - 0.2, and P(y | x = 1) is 0.72 / 1.5.
        covered += [
            driver["low"] <= 0.4 <= driver["high"],
            scenario["low"] <= 0.48 <= scenario["high"],
        ]
    assert 0.9 <= np.mean(covered) <= 0.99


def test_spurious_groups_of_random_outcome_are_not_confirmed(make_wave):
    unconfirmed_count = confirmed_count = 0
    for seed in range(20):
        problem, confirmation = build_confirmation(make_wave, seed, effect=0)
        config = problem.apply_order(problem.build_config("k2"), problem.data.names)
        segments = Segmentation(problem.respondents, fit_model(problem.data, config))
        unconfirmed_count += segments.build_table(lambda *_: True)["headline"].ne("").any()
        confirmed_count += segments.build_table(confirmation.confirm_group)["headline"].ne("").any()
    assert unconfirmed_count >= 2 and confirmed_count == 0
