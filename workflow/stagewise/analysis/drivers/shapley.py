"""The Shapley decomposition of a linear regression's explained variance over groups of regressors.

It is exact for few groups. Otherwise it averages over the orderings of component orthogonal arrays,
in which every pair of groups occupies every pair of positions equally often. That balance removes
most of the Monte Carlo error of independent random orderings.
"""

from collections.abc import Iterator
from itertools import count
from math import ceil, comb
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from stagewise.arrays import BoolArray, FloatArray, IndexArray

# Added to the diagonal of the regressors' correlation matrix, which collinear groups make singular.
_RIDGE = 1e-9
# Up to this many groups are always enumerated.
_MAX_EXACT_GROUPS = 12
# More groups are enumerated if 2^groups * (mean squared group size + 16) is at most this.
_MAX_EXACT_COST = 2**20
_MAX_ORDERINGS = 2000
# Limits orderings * regressors^3, except that one Latin square is always evaluated.
_MAX_SAMPLING_COST = 3e11
# Coefficients in one `SubsetRegressions`, unless a single ordering has more.
_MAX_BATCH_VALUES = 2**24


class SubsetRegressions(NamedTuple):
    """The regressions on some subsets of the groups."""

    membership: BoolArray  # shape (subsets, groups)
    coefficients: FloatArray  # shape (regressors, subsets, responses), 0 outside the subset
    # Shape (subsets, groups). Summed over batches, `v @ weights` is the Shapley value of a game v.
    weights: FloatArray


class ShapleyRegression:
    """A regression given by its second moments. Group g has the next `sizes[g]` regressors.

    `correlation` is the regressors' covariance matrix, and has a unit diagonal. `cross_covariance`
    has shape (regressors, responses). Explained variances are summed over the responses.
    """

    def __init__(
        self, correlation: FloatArray, cross_covariance: FloatArray, sizes: IndexArray, seed: int
    ) -> None:
        self._correlation = correlation + _RIDGE * np.eye(len(correlation))
        self._cross_covariance, self._sizes, self._seed = cross_covariance, sizes, seed
        self._group = np.repeat(np.arange(len(sizes)), sizes)

    def decompose_variance(self) -> FloatArray:
        """Return each group's Shapley value. They sum to the variance that all groups explain."""
        group_count = len(self._sizes)
        exact_cost = 2.0**group_count * (np.mean(self._sizes**2) + 16)
        if group_count <= _MAX_EXACT_GROUPS or exact_cost <= _MAX_EXACT_COST:
            return _compute_exact_shapley_values(self._explain_all_subsets())
        ordering_count = min(_MAX_ORDERINGS, ceil(_MAX_SAMPLING_COST / len(self._group) ** 3))
        orderings = _sample_orderings(group_count, ordering_count, self._seed)
        values = np.zeros(group_count)
        for ordering in orderings:
            columns, _, scores = self._orthogonalize(ordering)
            values += np.bincount(self._group[columns], (scores**2).sum(axis=1))
        return values / len(orderings)

    def fit_subsets(self, ordering_count: int) -> Iterator[SubsetRegressions]:
        """Yield batches of regressions on the prefixes of at least `ordering_count` orderings."""
        group_count = len(self._sizes)
        orderings = _sample_orderings(group_count, ordering_count, self._seed)
        batch_size = max(_MAX_BATCH_VALUES // (self._cross_covariance.size * group_count), 1)
        for start in range(0, len(orderings), batch_size):
            batch = orderings[start : start + batch_size]
            positions, lengths = np.argsort(batch)[:, None, :], np.arange(group_count)[:, None]
            membership = (positions <= lengths).reshape(-1, group_count)
            # A prefix counts for its last group, and against the group that follows it.
            signs = (positions == lengths) * 1.0 - (positions == lengths + 1)
            subsets, first, inverse = np.unique(
                membership, axis=0, return_index=True, return_inverse=True
            )
            weights = np.zeros(subsets.shape)
            np.add.at(weights, inverse, signs.reshape(-1, group_count) / len(orderings))
            coefficients = np.concatenate([self._fit_prefixes(row) for row in batch], axis=1)
            yield SubsetRegressions(subsets, coefficients[:, first], weights)

    def solve(self, targets: FloatArray) -> FloatArray:
        """Multiply `targets` by the inverse of the regressors' correlation matrix."""
        return np.asarray(np.linalg.solve(self._correlation, targets), np.float64)

    def _orthogonalize(self, ordering: IndexArray) -> tuple[IndexArray, FloatArray, FloatArray]:
        """Return the regressors in `ordering`, their Cholesky factor L, and L^-1 cov(x, y)."""
        columns = np.argsort(np.argsort(ordering)[self._group], kind="stable")
        matrix = self._correlation.take(columns, axis=0).take(columns, axis=1)
        factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        scores = solve_triangular(
            factor, self._cross_covariance[columns], lower=True, check_finite=False
        )
        return columns, factor, scores

    def _fit_prefixes(self, ordering: IndexArray) -> FloatArray:
        """Return coefficients of shape (regressors, prefixes of `ordering`, responses)."""
        columns, factor, scores = self._orthogonalize(ordering)
        in_prefix = np.arange(len(columns))[:, None] < np.cumsum(self._sizes[ordering])
        targets = (in_prefix[:, :, None] * scores[:, None, :]).reshape(len(columns), -1)
        solution = solve_triangular(factor, targets, trans="T", lower=True, check_finite=False)
        return np.asarray(solution[np.argsort(columns)].reshape(*in_prefix.shape, -1))

    def _explain_all_subsets(self) -> FloatArray:
        """Return the explained variance of every subset, whose index has bit g set for group g.

        Each step doubles the subsets: the next group is dropped, or partialled out of the rest.
        """
        matrix, cross = self._correlation[None], self._cross_covariance[None]
        explained = np.zeros(1)
        for size in self._sizes:
            inverse_factor = np.linalg.inv(np.linalg.cholesky(matrix[:, :size, :size]))
            loadings = inverse_factor @ matrix[:, :size, size:]
            scores = inverse_factor @ cross[:, :size]
            matrix, cross = matrix[:, size:, size:], cross[:, size:]
            matrix = np.concatenate([matrix, matrix - loadings.mT @ loadings])
            cross = np.concatenate([cross, cross - loadings.mT @ scores])
            explained = np.concatenate([explained, explained + (scores**2).sum(axis=(1, 2))])
        return explained


def _compute_exact_shapley_values(game: FloatArray) -> FloatArray:
    """Return the Shapley values of `game`, which has a value for each bit mask of players."""
    player_count = len(game).bit_length() - 1
    masks = np.arange(len(game))
    size_weights = 1 / np.array([comb(player_count - 1, size) for size in range(player_count)])
    values = np.empty(player_count)
    for player in range(player_count):
        others = masks[masks >> player & 1 == 0]
        increments = game[others | 1 << player] - game[others]
        values[player] = size_weights[np.bitwise_count(others)] @ increments / player_count
    return values


def _sample_orderings(group_count: int, ordering_count: int, seed: int) -> IndexArray:
    """Return at least `ordering_count` orderings as rows, in whole Latin squares.

    For a prime q, the maps i -> a i + b (mod q) form a component orthogonal array, with one Latin
    square for each a. The groups are padded to q with null players, which change no Shapley value.
    """
    prime = next(q for q in count(max(group_count, 2)) if all(q % d for d in range(2, q)))
    rng = np.random.default_rng(seed)
    squares: list[IndexArray] = []
    while len(squares) * prime < ordering_count:
        labels, positions = rng.permutation(prime), rng.permutation(prime)
        offsets = np.arange(prime)[:, None]
        squares += [labels[(a * positions + offsets) % prime] for a in range(1, prime)]
    orderings = np.concatenate(squares[: ceil(ordering_count / prime)])
    return orderings[orderings < group_count].reshape(-1, group_count)
