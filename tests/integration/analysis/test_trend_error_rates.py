"""Monte Carlo checks of the coverage and the error rate of the tests of change."""

import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from support.disclosure import MINIMUM_BASE, draw_survey, fit_wave

from stagewise.analysis.trends.decomposition import build_decomposition_table
from stagewise.analysis.trends.driver_changes import build_driver_changes_table
from stagewise.analysis.trends.edge_changes import build_edge_changes_table
from stagewise.analysis.trends.wave_pair import WavePair


@pytest.fixture
def fit(make_wave):
    return partial(fit_wave, make_wave)


@pytest.mark.parametrize("cluster_count", [0, 40])
def test_intervals_of_changes_have_nominal_coverage(fit, cluster_count):
    rng, covered = np.random.default_rng(5), []
    # By construction: 0.2 more are old, at an effect of 0.3, and the intercept rises by 0.05.
    truth = {"total": 0.11, "mix": 0.06, "answers": 0.05, "age": 0.0}
    for _ in range(80):
        first = draw_survey(rng, 1500, food_effect=0.1, cluster_count=cluster_count)
        second = draw_survey(
            rng, 800, old_share=0.6, intercept=0.35, food_effect=0.1, cluster_count=cluster_count
        )
        pair = WavePair(fit(first, "a", learn=False), fit(second, "b", learn=False), MINIMUM_BASE)
        rows = pd.concat(
            [build_decomposition_table(pair).tail(3), build_driver_changes_table(pair).tail(1)]
        )
        covered.append((rows["low"] < list(truth.values())) & (rows["high"] > list(truth.values())))
    assert (np.mean(covered, axis=0) >= 0.88).all() and 0.92 <= np.mean(covered) <= 0.985


def test_edge_tests_control_the_familywise_error_rate(fit):
    """Five skewed ratings that share one latent factor, in waves of unequal size."""
    rng, names = np.random.default_rng(10), list("vwxyz")
    edges = pd.DataFrame(itertools.combinations(names, 2), columns=["parent", "child"])
    edges = edges.assign(strength=1.0, in_model=True, label="symmetric")

    def build_wave(name, n):
        ratings = (rng.normal(size=n) + rng.normal(size=(5, n)) > -1) * 1
        sample = {"weight": rng.lognormal(0, 0.5, n), **dict(zip(names, ratings, strict=True))}
        return replace(fit(sample, name, learn=False), edges=edges)

    tables = [
        build_edge_changes_table(
            WavePair(build_wave("a", 600), build_wave("b", 1800), MINIMUM_BASE)
        )
        for _ in range(40)
    ]
    assert sum(table["status"].ne("steady").any() for table in tables) <= 5
