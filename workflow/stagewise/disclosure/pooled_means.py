"""Intervals and tests for pooled groups, which use none of those groups' exact figures.

A standard error or a p-value of the exact answers would hint at them, and so undo the pooling. A
pooled group's variance is that of its protected scores at Kish's effective base, times the design
effect that the whole sample has beyond its unequal weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stagewise.arrays import FloatArray
from stagewise.survey.estimators import Estimate, compute_wilson_interval
from stagewise.survey.means import MeanEstimates


class Moments(NamedTuple):
    """The protected mean and variance of a group's scores. Both are NaN if it is suppressed."""

    mean: float
    variance: float


@dataclass(frozen=True)
class PooledMeans(MeanEstimates):
    """The groups' `exact` means, except at the indices in `moments`. `whole` has one group."""

    exact: MeanEstimates
    whole: MeanEstimates
    moments: Mapping[int, Moments]

    @cached_property
    def estimates(self) -> list[Estimate]:
        return [
            self._estimate_pooled_group(index) if index in self.moments else estimate
            for index, estimate in enumerate(self.exact.estimates)
        ]

    @cached_property
    def values(self) -> FloatArray:
        return np.array([estimate.value for estimate in self.estimates])

    @cached_property
    def covariance(self) -> FloatArray:
        """The exact groups' covariances. A pooled group counts as independent of the others."""
        is_exact = ~np.isin(np.arange(len(self.values)), list(self.moments))
        return self.exact.covariance * np.outer(is_exact, is_exact)

    def compute_interval(self, index: int) -> tuple[float, float]:
        """Return the 95% limits of pooled group `index`: Wilson's for a share, or else Wald's."""
        estimate = self.estimates[index]
        if not self.is_share:
            return estimate.compute_interval(np.inf)
        unit_error = np.sqrt(self._get_variance_factor(index)) if self.domains.df[index] else 1e6
        margin = estimate._replace(standard_error=unit_error).compute_margin()
        low, high = compute_wilson_interval(np.array(estimate.value), np.array(margin**2))
        return float(low), float(high)

    def compare_with_whole(self, index: int) -> Estimate:
        """Estimate the mean of pooled group `index` minus that of the whole sample."""
        group, (whole,) = self.estimates[index], self.whole.estimates
        size = self.domains.weight[index] / self.whole.domains.weight[0]
        # The whole is `size` times the group plus `1 - size` times the rest.
        variance = (1 - size) ** 2 * group.standard_error**2 + (1 - size) * whole.standard_error**2
        return Estimate(group.value - whole.value, float(np.sqrt(variance)), group.df)

    def _estimate_pooled_group(self, index: int) -> Estimate:
        (mean, variance), df = self.moments[index], self.domains.df[index]
        # As for an exact group, unanimous answers get the variance of half a respondent.
        variance = np.maximum(variance, 0.5 / self.domains.base[index])
        error = np.sqrt(variance * self._get_variance_factor(index)) if df else np.inf
        return Estimate(mean, float(error), max(df, 1.0))

    def _get_variance_factor(self, index: int) -> float:
        """Return the variance of the mean of group `index` for scores of unit variance."""
        return self._design_effect / float(self.domains.effective_base[index])

    @cached_property
    def _design_effect(self) -> float:
        """The whole sample's variance over that at Kish's effective base, and at least 1."""
        whole, weights = self.whole, self.whole.domains.design.total_weight
        variance = np.average((whole.scores - whole.values[0]) ** 2, weights=weights)
        kish_variance = variance / whole.domains.effective_base[0]
        return max(float(whole.covariance[0, 0] / kish_variance), 1.0) if variance > 1e-12 else 1.0
