"""`csbhc` against a direct implementation that rescores every fibre at every step."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy
from support.learning import sample_random_tree

import stagewise as sw
from stagewise.trees.staging.context_specific import merge_fibres


def score_staging(table, stages, penalty):
    pooled = pd.DataFrame(table).groupby(stages.ravel()).sum().to_numpy()
    loglik = xlogy(pooled, pooled / pooled.sum(axis=1, keepdims=True)).sum()
    return loglik - penalty * len(pooled) * (table.shape[1] - 1)


def search_directly(table, shape, penalty):
    stages = np.arange(len(table)).reshape(shape)
    while True:
        candidates = [stages] + [
            np.where(np.isin(stages, fibre), fibre[0], stages)
            for axis, size in enumerate(shape)
            for fibre in np.moveaxis(stages, axis, -1).reshape(-1, size)
        ]
        best = max(candidates, key=lambda c: round(score_staging(table, c, penalty), 8))
        if best is stages:
            return stages.ravel()
        stages = best


@pytest.mark.parametrize("seed", range(4))
def test_staging_equals_the_direct_search(seed):
    rng = np.random.default_rng(seed)
    shape = rng.permutation([2, 3, 2])
    table = rng.gamma(3, 4, (12, 3))
    (actual,) = merge_fibres(table[None], shape, 2.0)
    assert 1 < len(set(actual)) < 12
    expected = search_directly(table, shape, 2.0)
    assert pd.factorize(actual)[0].tolist() == pd.factorize(expected)[0].tolist()


def test_30_variables_fit_nearly_as_well_as_the_true_model():
    table = sample_random_tree(1, variable_count=30, row_count=5000, level_count=2)
    true_score = sw.random_tree(30, 2, seed=1).score(table)
    assert sw.learn(table, "csbhc").score(table) == pytest.approx(true_score, abs=0.02)
