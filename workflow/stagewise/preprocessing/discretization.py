"""Cut points by weighted quantiles or weighted k-means, and the names of the resulting bins."""

import itertools
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

import numpy as np
import pandas as pd

from stagewise.arrays import FloatArray, IndexArray

# Clustering is quadratic in the distinct values, so adjacent values are pooled above this count.
_MAX_CLUSTERING_POINTS = 1500


def compute_quantile_cuts(
    numbers: FloatArray, weights: FloatArray, bin_count: int
) -> tuple[float, ...]:
    """Return cut points for bins of near-equal weight. Ties give fewer bins, never empty ones."""
    values, totals = _sum_weights_by_value(numbers, weights)
    if len(values) < 2:
        return ()
    cdf = np.cumsum(totals)[:-1] / totals.sum()
    # Rounding breaks an exact tie the same way at any scale of the weights.
    ends = {int(np.abs(cdf - k / bin_count).round(10).argmin()) for k in range(1, bin_count)}
    starts = np.array(sorted(ends)) + 1
    return _round_cuts(values, starts, (values[starts - 1] + values[starts]) / 2)


def compute_cluster_cuts(
    numbers: FloatArray, weights: FloatArray, bin_count: int
) -> tuple[float, ...]:
    """Return the midpoints between the centres of weighted k-means, by dynamic programming."""
    values, totals = _sum_weights_by_value(numbers, weights)
    if len(values) < 2:
        return ()
    edges = np.arange(len(values) + 1)
    if len(values) > _MAX_CLUSTERING_POINTS:
        grid_size = _MAX_CLUSTERING_POINTS // 2
        by_rank = np.linspace(0, len(values), grid_size).astype(int)
        by_value = np.searchsorted(values, np.linspace(values[0], values[-1], grid_size))
        edges = np.union1d(by_rank, by_value)
    centred = values - np.average(values, weights=totals)
    # Element [i, j] is the weight, or the weighted sum, of the cluster from edge i to edge j.
    cumulative = (np.append(0, np.cumsum(terms))[edges] for terms in (totals, totals * centred))
    sizes, sums = (prefix_sums - prefix_sums[:, None] for prefix_sums in cumulative)
    # Minimizing the within-cluster sum of squares maximizes the between-cluster sum of squares.
    gains = np.divide(sums**2, sizes, out=np.full(sizes.shape, -np.inf), where=sizes > 0)
    best_gains, backpointers = gains[0], []
    for _ in range(min(bin_count, len(edges) - 1) - 1):
        candidates = best_gains[:, None] + gains
        backpointers.append(candidates.argmax(axis=0))
        best_gains = candidates.max(axis=0)
    bounds = [len(edges) - 1]
    for previous_edges in reversed(backpointers):
        bounds.insert(0, previous_edges[bounds[0]])
    clusters = itertools.starmap(slice, itertools.pairwise([0, *edges[bounds]]))
    centres = [np.average(values[cluster], weights=totals[cluster]) for cluster in clusters]
    return _round_cuts(values, edges[bounds[:-1]], np.convolve(centres, [0.5, 0.5], "valid"))


def assign_bins(numbers: FloatArray, cuts: Sequence[float]) -> IndexArray:
    """Return each number's bin index, or -1 for NaN. A bin includes its lower cut point."""
    return np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers, side="right"))


def format_bin_names(cuts: Sequence[float], labels: Sequence[str] | None = None) -> tuple[str, ...]:
    """Return `labels`, or else the ranges. Surplus labels are dropped from the middle."""
    if not cuts:
        return ("All",)
    if labels:
        indices = np.linspace(0, len(labels) - 1, len(cuts) + 1).round().astype(int)
        return tuple(labels[index] for index in indices)
    edges = [np.format_float_positional(cut, trim="-") for cut in cuts]
    middle = [f"{low} to under {high}" for low, high in itertools.pairwise(edges)]
    return (f"Under {edges[0]}", *middle, f"{edges[-1]} or more")


def _sum_weights_by_value(
    numbers: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the sorted distinct `numbers` that have positive weight, and their total weights."""
    totals = pd.Series(weights).groupby(numbers).sum()
    totals = totals[totals > 0]
    return np.asarray(totals.index, np.float64), np.asarray(totals, np.float64)


def _round_cuts(values: FloatArray, starts: IndexArray, cuts: FloatArray) -> tuple[float, ...]:
    """Round `cuts` up to the fewest significant digits, at least 3, that keep every value's bin.

    `starts` holds, for each cut, the index in the sorted `values` of the first value above it.
    """
    cuts = cuts.clip(np.nextafter(values[starts - 1], np.inf), values[starts])
    if (values % 1 == 0).all():
        cuts = np.ceil(cuts)
    contexts = [Context(prec=digits, rounding=ROUND_CEILING) for digits in range(3, 18)]
    return tuple(
        next(rounded for c in contexts if (rounded := float(c.create_decimal(str(cut)))) <= limit)
        for cut, limit in zip(cuts + 0.0, values[starts], strict=True)
    )
