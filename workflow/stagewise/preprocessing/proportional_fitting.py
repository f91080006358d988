"""Iterative proportional fitting (IPF) with an upper bound on the weights.

The result is min(cap, weight * multiplier), where the multiplier is a product of one factor per
margin. Of all weights that meet the margins and the cap, these are the closest to the initial
weights in Kullback-Leibler divergence. An iteration takes time in proportion to the non-empty cells
of the margins' cross-classification, not to the rows.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from stagewise.arrays import FloatArray, IndexArray, factorize_rows, sum_by_code

MAX_ITERATIONS = 10_000
# A fit that has not converged after this many iterations continues only if a solution exists.
_FEASIBILITY_CHECK_ITERATION = 100
# The largest relative error in any margin.
_TOLERANCE = 1e-10
# Multipliers diverge if there is no solution.
_MAX_MULTIPLIER = 1e50


class ProportionalFitter:
    """Fits positive `weights` to margins. `codes` has each row's level in each margin.

    In the methods, `counts` is the number of respondents in each row, which may be fractional, and
    `targets` has each margin's required total weight by level.
    """

    def __init__(self, codes: Sequence[IndexArray], weights: FloatArray) -> None:
        self._weights = weights
        self._row_cell, cell_rows = factorize_rows(list(codes))
        self._cell_codes = [column[cell_rows] for column in codes]
        # In the order of (cell, weight), each cell's rows at the cap are a contiguous range.
        self._distinct_weights, ranks = np.unique(weights, return_inverse=True)
        keys = self._row_cell * len(self._distinct_weights) + ranks
        self._order = np.argsort(keys, kind="stable")
        self._sorted_keys = keys[self._order]
        self._cell_keys = np.arange(len(cell_rows)) * len(self._distinct_weights)
        self._cell_bounds = np.r_[np.searchsorted(self._sorted_keys, self._cell_keys), len(keys)]

    def fit_weights(
        self, counts: FloatArray, targets: Sequence[FloatArray], cap: float
    ) -> FloatArray | None:
        """Return each row's fitted weight, or None if IPF does not converge."""
        # Extended precision keeps a small cell's total exact as a difference of cumulative sums.
        cumulative_counts, cumulative_weights = (
            np.cumulative_sum(values[self._order], dtype=np.longdouble, include_initial=True)
            for values in (counts, counts * self._weights)
        )
        starts, ends = self._cell_bounds[:-1], self._cell_bounds[1:]
        multipliers = np.ones(len(starts))
        for iteration in range(MAX_ITERATIONS):
            max_error = 0.0
            for codes, target in zip(self._cell_codes, targets, strict=True):
                ranks = np.searchsorted(self._distinct_weights, cap / multipliers)
                splits = np.searchsorted(self._sorted_keys, self._cell_keys + ranks)
                totals = multipliers * (cumulative_weights[splits] - cumulative_weights[starts])
                totals += cap * (cumulative_counts[ends] - cumulative_counts[splits])
                margin = sum_by_code(codes, totals.astype(np.float64), len(target))
                if (target[margin == 0] > 0).any():
                    return None
                ratios = np.divide(target, margin, out=np.ones(len(target)), where=margin > 0)
                max_error = max(max_error, np.abs(ratios - 1).max())
                multipliers = (multipliers * ratios[codes]).clip(
                    1 / _MAX_MULTIPLIER, _MAX_MULTIPLIER
                )
            if max_error < _TOLERANCE:
                return np.minimum(self._weights * multipliers[self._row_cell], cap)
            is_check_due = iteration == _FEASIBILITY_CHECK_ITERATION
            if is_check_due and self.compute_min_cap(counts, targets) > cap:
                break
        return None

    def compute_min_cap(self, counts: FloatArray, targets: Sequence[FloatArray]) -> float:
        """Return the lowest cap at which any weights meet `targets`, or infinity if none do.

        The linear program maximizes the multiple of `targets` that weights of at most 1 can reach.
        """
        from scipy.optimize import linprog  # Slow to import, and rarely needed.

        cell_counts, total = np.bincount(self._row_cell, counts), targets[0].sum()
        indicators = [
            sparse.eye_array(len(target), format="csc")[:, codes]
            for codes, target in zip(self._cell_codes, targets, strict=True)
        ]
        shares = sparse.csc_array(np.concatenate(targets)[:, None] / total)
        constraints = sparse.hstack([sparse.vstack(indicators), -shares])
        solution = linprog(
            np.r_[np.zeros(len(cell_counts)), -1],
            A_eq=constraints,
            b_eq=np.zeros(constraints.shape[0]),
            bounds=np.c_[np.zeros(len(cell_counts) + 1), np.r_[cell_counts, np.inf]],
        )
        reachable_total = -(solution.fun or 0)
        return float(total / reachable_total) if reachable_total > 1e-6 else np.inf
