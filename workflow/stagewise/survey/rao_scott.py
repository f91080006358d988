"""Pearson's test of independence with the second-order Rao-Scott correction, as an F test.

Under a complex design, Pearson's X^2 is a sum of chi-squared variables whose coefficients are the
generalized design effects. Satterthwaite's approximation needs only the sum of those and of their
squares, which are traces of the covariance of the Pearson residuals and of its square.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import fdtrc

from stagewise.arrays import FloatArray, IndexArray, sum_by_code
from stagewise.survey.design import SurveyDesign
from stagewise.survey.estimators import estimate_shares


def compute_rao_scott_p_value(
    groups: ArrayLike, group_count: int, levels: ArrayLike, level_count: int, design: SurveyDesign
) -> float:
    """Test the independence of the codes `groups` and `levels`, excluding rows with a code of -1.

    Design effects are evaluated under the null hypothesis: at the observed proportions, sparse
    tables have an inflated type I error rate. A table with a single row or column gives 1.
    """
    shares = estimate_shares(groups, group_count, levels, level_count, design)
    design = shares.design
    group, level = _drop_unused_codes(shares.groups), _drop_unused_codes(shares.levels)
    shape = (group.max(initial=0) + 1, level.max(initial=0) + 1)
    if min(shape) < 2:
        return 1.0
    unit_count = design.count.sum() if design.cluster is None else len(np.unique(design.cluster))
    design_df = min(float(design.compute_df(unit_count)), float(shares.df.sum()))
    design_df = min(design_df, design.compute_max_df())
    cell = group * shape[1] + level
    design = design.scale_weights(1 / design.total_weight.sum())
    p = sum_by_code(cell, design.total_weight, shape[0] * shape[1]).reshape(shape)

    row_map, column_map = _build_residual_map(p.sum(axis=1)), _build_residual_map(p.sum(axis=0))
    # Both `phi_squared` and `trace` omit the factor n, which cancels in F.
    phi_squared = ((row_map @ p @ column_map.T) ** 2).sum()
    covariance = _estimate_cell_covariance(cell, p.size, design).reshape(shape + shape)
    for matrix in (row_map, column_map, row_map, column_map):
        covariance = np.tensordot(covariance, matrix, axes=(0, 1))
    trace = np.einsum("abab", covariance)
    if not design_df or phi_squared < 1e-24:
        return 1.0
    if trace < 1e-24:
        # A perfect association in a balanced table has an estimated variance of zero.
        return float(fdtrc(1, design_df, unit_count))
    numerator_df = trace**2 / (covariance**2).sum()
    return float(fdtrc(numerator_df, numerator_df * design_df, phi_squared / trace))


def _drop_unused_codes(codes: IndexArray) -> IndexArray:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def _build_residual_map(marginal: FloatArray) -> FloatArray:
    """Return the matrix that maps a one-hot vector to its Pearson residuals from `marginal`."""
    return (np.eye(len(marginal)) - marginal[:, None]) / np.sqrt(marginal)[:, None]


def _estimate_cell_covariance(
    cell: IndexArray, cell_count: int, design: SurveyDesign
) -> FloatArray:
    """Estimate the covariance matrix of the cells' weighted totals."""

    def sum_outer_products(block: IndexArray, stratum_factor: FloatArray) -> FloatArray:
        values = design.total_weight * np.sqrt(stratum_factor)[design.stratum]
        totals = sparse.csr_array((values, (block, cell)), shape=(block.max() + 1, cell_count))
        return np.asarray((totals.T @ totals).toarray())

    if design.cluster is None:
        w2 = design.total_squared_weight * design.bessel_factor[design.stratum]
        uncentered = np.diag(sum_by_code(cell, w2, cell_count))
    else:
        uncentered = sum_outer_products(design.cluster, design.bessel_factor)
    covariance = uncentered - sum_outer_products(
        design.stratum, design.bessel_factor * design.centering_factor
    )
    for item in design.replicates:
        changes = item.sum_changes_by_code(cell, design.total_weight, cell_count)
        deviations = item.scale_differences(changes)
        covariance += deviations @ deviations.T
    return covariance
