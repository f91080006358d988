"""A stratified permutation test of association between two sets of scores on the same units.

The mean and covariance of the cross products under permutation are exact (Strasser and Weber), and
the tail probability is the beta approximation of Pillai's trace. No permutation is drawn, so the
result does not depend on a seed.
"""

import numpy as np
from scipy.special import betaincc, gammaln

from stagewise.arrays import FloatArray, IndexArray


def compute_permutation_p_value(
    first: FloatArray, second: FloatArray, strata: IndexArray, model_df: int = 0
) -> float | None:
    """Return the p-value, or None if no stratum has variation in both `first` and `second`.

    Both have shape (units, scores). `model_df` is the number of covariates regressed out of them.
    """
    cross_products = np.zeros(first.shape[1] * second.shape[1])
    covariance = np.zeros((len(cross_products), len(cross_products)))
    first_scatter = np.zeros((first.shape[1], first.shape[1]))
    total_df, log_permutation_count = 0, 0.0
    for stratum in np.flatnonzero(np.bincount(strata) > 1):
        x, y = _center_columns(first[strata == stratum]), _center_columns(second[strata == stratum])
        if x.any() and y.any():
            cross_products += (x.T @ y).ravel()
            covariance += np.kron(x.T @ x, y.T @ y) / (len(x) - 1)
            first_scatter += x.T @ x
            total_df += len(x) - 1
            tie_counts = np.unique(x, axis=0, return_counts=True)[1]
            log_permutation_count += gammaln(len(x) + 1) - gammaln(tie_counts + 1).sum()
    if not total_df:
        return None
    rank = int(np.linalg.matrix_rank(covariance, rtol=1e-9))
    first_rank = int(np.linalg.matrix_rank(first_scatter, rtol=1e-9))
    max_trace = min(first_rank, rank / first_rank)
    residual_df = (total_df - model_df) * max_trace - rank
    if residual_df <= 0:
        return 1.0
    statistic = float(cross_products @ np.linalg.pinv(covariance, rtol=1e-9) @ cross_products)
    p_value = betaincc(rank / 2, residual_df / 2, min(statistic / total_df / max_trace, 1.0))
    # A two-sided exact test cannot go below 2 / (the number of distinct permutations).
    return float(min(max(p_value, 2 * np.exp(-log_permutation_count)), 1.0))


def _center_columns(scores: FloatArray) -> FloatArray:
    """Subtract the column means, and round so that a constant column becomes exactly 0."""
    return np.asarray(np.round(scores - scores.mean(axis=0), 8))
