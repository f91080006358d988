"""Backward hill climbing against a naive implementation."""

import itertools

import numpy as np
import pytest
from scipy.special import xlogy

from stagewise.trees.staging.merging import UNOBSERVED, merge_stages


def compute_loglik(counts):
    return xlogy(counts, counts / counts.sum()).sum()


def merge_by_brute_force(table, penalty):
    """Run backward hill climbing, scoring every pair of stages at every step."""
    stages = [[context] for context in np.flatnonzero(table.any(axis=1))]

    def compute_loss(pair):
        first, second = (table[stage].sum(axis=0) for stage in pair)
        return compute_loglik(first) + compute_loglik(second) - compute_loglik(first + second)

    while len(stages) > 1:
        first, second = min(itertools.combinations(stages, 2), key=compute_loss)
        if compute_loss((first, second)) > penalty * (table.shape[1] - 1):
            break
        stages.remove(second)
        first += second
    return sorted(map(sorted, stages))


@pytest.mark.parametrize("seed", range(10))
def test_staging_of_sparse_weighted_table_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    table = rng.gamma(1, 5, (30, 3)) * (rng.random((30, 3)) < 0.5)
    (staging,) = merge_stages(table[None], np.array([len(table)]), 2.0)
    stages = [np.flatnonzero(staging == stage).tolist() for stage in set(staging) - {UNOBSERVED}]
    assert sorted(stages) == merge_by_brute_force(table, 2.0)
