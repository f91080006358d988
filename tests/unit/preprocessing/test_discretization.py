import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stagewise.preprocessing.discretization import (
    assign_bins,
    compute_cluster_cuts,
    compute_quantile_cuts,
    format_bin_names,
)

few_examples = settings(max_examples=60, deadline=None, derandomize=True, database=None)
finite_numbers = st.one_of(st.integers(-3, 9).map(float), st.floats(-1e6, 1e6, width=32))
samples = st.lists(st.tuples(finite_numbers, st.integers(1, 9)), min_size=1, max_size=9)


def compute_within_ss(numbers, weights, bin_indices):
    """Return the weighted within-bin sum of squares."""
    masks = [bin_indices == index for index in set(bin_indices)]
    deviations = [
        numbers[mask] - np.average(numbers[mask], weights=weights[mask]) for mask in masks
    ]
    return sum(weights[mask] @ d**2 for mask, d in zip(masks, deviations, strict=True))


@few_examples
@given(samples, st.integers(2, 5), st.sampled_from([compute_quantile_cuts, compute_cluster_cuts]))
def test_bins_are_non_empty_and_uniquely_named(sample, bin_count, compute_cuts):
    numbers, weights = np.array(sample).T
    cuts = compute_cuts(numbers, weights, bin_count)
    assert set(assign_bins(numbers, cuts)) == set(range(len(cuts) + 1))
    assert (
        min(2, len(set(numbers))) <= len(set(format_bin_names(cuts))) == len(cuts) + 1 <= bin_count
    )


@few_examples
@given(samples, st.integers(2, 5))
def test_weighted_quantiles_equal_those_of_repeated_rows_at_any_scale(sample, bin_count):
    numbers, weights = np.array(sample).T
    repeated = numbers.repeat(weights.astype(int))
    expected = compute_quantile_cuts(repeated, np.ones(len(repeated)), bin_count)
    assert compute_quantile_cuts(numbers, weights / 7, bin_count) == expected


def test_quantiles_of_distinct_values_give_equal_bins():
    numbers = np.random.default_rng(1).lognormal(size=1000)
    assert (
        list(np.bincount(assign_bins(numbers, compute_quantile_cuts(numbers, np.ones(1000), 4))))
        == [250] * 4
    )


@few_examples
@given(samples, st.integers(2, 4))
def test_clusters_match_exhaustive_search(sample, bin_count):
    numbers, weights = np.array(sample).T
    values = np.unique(numbers)
    partitions = itertools.combinations(values[1:], min(bin_count, len(values)) - 1)
    expected = min(
        compute_within_ss(numbers, weights, assign_bins(numbers, cuts)) for cuts in partitions
    )
    actual = compute_within_ss(
        numbers, weights, assign_bins(numbers, compute_cluster_cuts(numbers, weights, bin_count))
    )
    assert actual == pytest.approx(
        expected, abs=1e-12 * compute_within_ss(numbers, weights, 0 * numbers)
    )


def test_clusters_of_many_values_match_scikit_learn():
    from sklearn.cluster import KMeans

    rng = np.random.default_rng(1)
    numbers = np.concatenate([rng.normal(mean, 1, 4000) for mean in (0, 5, 12)])
    centres = np.sort(
        KMeans(3, n_init=2, random_state=0).fit(numbers[:, None]).cluster_centers_[:, 0]
    )
    cuts = compute_cluster_cuts(numbers, np.ones(len(numbers)), 3)
    assert cuts == pytest.approx((centres[1:] + centres[:-1]) / 2, abs=0.03)
