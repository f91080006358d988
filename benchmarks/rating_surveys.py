"""Synthetic surveys of correlated ratings, whose items' true gains are known."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from stagewise.arrays import BoolArray, FloatArray

_POPULATION_SIZE, _CLUSTER_COUNT = 100_000, 60
# The standard deviation of a normal error that resembles the logistic.
_PROBIT_SCALE = 1.7
_OUTCOME_CUTS = {3: [0.25, 0.7], 5: [0.03, 0.1, 0.3, 0.72]}


class Truth(StrEnum):
    ADDITIVE = "additive"
    WEAKEST_LINK = "weakest link"
    CONTEXT = "context-specific"
    MANY_EFFECTS = "many small effects"


class Design(NamedTuple):
    """How a survey is sampled.

    With `has_weights`, people who give high ratings are oversampled. With `has_hidden_stratum`,
    a third of the population is, for whom each effect differs. Only the weights identify them.
    """

    has_weights: bool = False
    has_non_users: bool = False
    has_clusters: bool = False
    has_hidden_stratum: bool = False


class RatingPopulation:
    """A population whose scales, halo, effects and link function are drawn from `rng`.

    The first `effective_count` items affect the outcome. Under `Truth.CONTEXT`, item 1 does so only
    on one side of the median of item 0, and item 2 only on the other.
    """

    def __init__(self, truth: Truth, design: Design, rng: np.random.Generator) -> None:
        self.truth, self.design, self._rng = truth, design, rng
        item_count, self.level_count = rng.choice([10, 14, 14, 20]), rng.choice([3, 5, 5, 5, 7])
        self.names = [f"item_{index}" for index in rng.permutation(item_count)]
        self._loadings = rng.uniform(0.5, 0.8, item_count)
        self._topics, self._topic_loading = rng.integers(3, size=item_count), rng.uniform(0, 0.4)
        self._means = rng.normal(0.4, 0.45, item_count)
        is_optional = design.has_non_users & (rng.random(item_count) < 0.35)
        self._usage = np.where(is_optional, rng.uniform(0.12, 0.6, item_count), 1.0)
        self._ratings, _ = self._draw_ratings(_POPULATION_SIZE)

        # Each slope is the effect on the log-odds from the worst level to the best.
        slopes = rng.uniform(0.8, 4, rng.integers(4, 7))
        if truth == Truth.MANY_EFFECTS:
            slopes = rng.exponential(12 / item_count, item_count - 3)
        self.effective_count, step_count = len(slopes), self.level_count - 1
        steps = rng.dirichlet(np.full(step_count, rng.choice([1.5, 1e6])), len(slopes))
        self._curves = slopes[:, None] * np.pad(steps.cumsum(axis=1), [(0, 0), (1, 0)])
        self._weakest_share, self._weakest_slope = rng.choice([0.5, 1]), rng.uniform(3.5, 6.5)
        self._context_cut = min(np.nanmedian(self._ratings[:, 0]), step_count - 1)
        self._stratum_contrasts = np.zeros(len(slopes))
        if design.has_hidden_stratum:
            self._stratum_contrasts = rng.uniform(-0.9, 0.9, len(slopes))

        self._is_probit = rng.random() < 0.4
        quantiles = _OUTCOME_CUTS.get(int(rng.choice([2, 2, 3, 5])), [rng.uniform(0.2, 0.75)])
        self._cuts = np.quantile(self._draw_latent_outcome(self._ratings), quantiles)

    def compute_gain(self, items: Sequence[int]) -> float:
        """Return the true change in the top answer's share if `items` were one level higher."""
        improved = self._ratings.copy()
        improved[:, items] = np.minimum(improved[:, items] + 1, self.level_count - 1)
        margins = np.array([self._compute_index(x) for x in (self._ratings, improved)])
        margins -= self._cuts[-1]
        shares = (ndtr(margins / _PROBIT_SCALE) if self._is_probit else expit(margins)).mean(axis=1)
        return float(shares[1] - shares[0])

    def draw_survey(self, size: int) -> pd.DataFrame:
        """Draw about `size` respondents."""
        rng, (is_weighted, _, is_clustered, has_hidden_stratum) = self._rng, self.design
        ratings, halo = self._draw_ratings(4 * size)
        clusters = rng.integers(_CLUSTER_COUNT, size=len(halo))
        if is_clustered:
            # Clusters differ in their mean ratings, and the outcome's errors are correlated.
            order = np.argsort(halo + rng.normal(0, 3, len(halo)))
            clusters[order] = np.arange(len(halo)) * _CLUSTER_COUNT // len(halo)
        latent = self._compute_index(ratings) + self._draw_errors(clusters, 0.1 * is_clustered)
        outcome = np.searchsorted(self._cuts, latent)
        odds = np.exp(is_weighted * (0.3 * halo + 0.5 * rng.standard_normal(len(halo))))
        odds *= 1 + 3 * has_hidden_stratum * _match_stratum(len(halo))
        inclusion = np.minimum(odds / odds.mean() / 4, 1)
        columns = {
            name: pd.Categorical(column, range(self.level_count), ordered=True)
            for name, column in sorted(zip(self.names, ratings.T, strict=True))
        }
        columns["overall"] = pd.Categorical(outcome, range(len(self._cuts) + 1), ordered=True)
        table = pd.DataFrame(columns).assign(weight=1 / inclusion, cluster=clusters)
        return table[rng.random(len(table)) < inclusion]

    def _draw_ratings(self, size: int) -> tuple[FloatArray, FloatArray]:
        rng, shape = self._rng, (size, len(self.names))
        halo, topics = rng.standard_normal(size), rng.standard_normal((size, 3))[:, self._topics]
        unique_sd = np.sqrt(1 - self._loadings**2 - self._topic_loading**2)
        latent = np.outer(halo, self._loadings) + self._topic_loading * topics
        latent += self._means + unique_sd * rng.standard_normal(shape)
        cuts = np.linspace(-1.4 if self.level_count > 3 else -0.4, 1.1, self.level_count - 1)
        ratings = np.searchsorted(cuts, latent)
        return np.where(rng.random(shape) < self._usage, ratings, np.nan), halo

    def _draw_errors(self, clusters: np.ndarray, correlation: float) -> FloatArray:
        shared = self._rng.standard_normal(_CLUSTER_COUNT)[clusters]
        own = self._rng.standard_normal(len(clusters))
        normals = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
        if self._is_probit:
            return np.asarray(_PROBIT_SCALE * normals)
        return np.asarray(np.log(ndtr(normals) / ndtr(-normals)))

    def _draw_latent_outcome(self, ratings: FloatArray) -> FloatArray:
        return self._compute_index(ratings) + self._draw_errors(np.zeros(len(ratings), int), 0)

    def _compute_index(self, ratings: FloatArray) -> FloatArray:
        """Return the linear predictor. An item that was not rated counts as a middle rating."""
        ratings, levels = ratings[:, : self.effective_count], np.arange(self.level_count)
        filled = np.nan_to_num(ratings, nan=levels.mean())
        effects = np.array(
            [
                np.interp(column, levels, curve - np.interp(levels.mean(), levels, curve))
                for column, curve in zip(filled.T, self._curves, strict=True)
            ]
        )
        factors = 1 + np.outer(self._stratum_contrasts, 1.5 * _match_stratum(len(ratings)) - 0.5)
        effects *= factors
        if self.truth == Truth.CONTEXT:
            is_low = filled[:, 0] <= self._context_cut
            effects[1:3] *= 1.8 * np.array([is_low, ~is_low])
        if self.truth != Truth.WEAKEST_LINK:
            return np.asarray(effects.sum(axis=0))
        weakest = np.nan_to_num(ratings, nan=levels[-1]).min(axis=1) / levels[-1]
        weakest += (weakest - 0.5) * (factors[0] - 1)
        share = self._weakest_share
        return np.asarray(share * self._weakest_slope * weakest + (1 - share) * effects.sum(axis=0))


def _match_stratum(row_count: int) -> BoolArray:
    return np.arange(row_count) % 3 == 0
