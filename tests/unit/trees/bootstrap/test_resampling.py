import numpy as np
import pandas as pd
import pytest

import stagewise as sw
from stagewise.trees.bootstrap.resampling import ResamplingConfig, map_replicates, split_fold
from stagewise.trees.data.dataset import encode_dataset


def draw_level_totals(data, replicate_count=2000, **settings):
    """Return the weight of each level of the first variable, with shape (replicates, levels)."""
    one_hot = np.eye(data.cardinalities[0])[data.codes[0]]
    batches = map_replicates(
        data,
        ResamplingConfig(replicate_count, **settings),
        lambda cache: (cache.weights.T @ one_hot)[: cache.lane_count],
    )
    return np.vstack(batches)


def test_replicate_shares_have_the_binomial_variance():
    data = encode_dataset(pd.DataFrame({"a": [0] * 300 + [1] * 700}))
    shares = draw_level_totals(data)[:, 0] / 1000
    assert shares.mean() == pytest.approx(0.3, abs=0.001)
    assert shares.var() == pytest.approx(0.3 * 0.7 / 1000, rel=0.1)


def test_replicate_depends_on_its_index_and_fold_but_not_on_its_batch():
    data = encode_dataset(pd.DataFrame({"a": [0, 1, 2] * 30}))
    totals = draw_level_totals(data, 40)
    assert (draw_level_totals(data, 30, first_replicate=13) == totals[13:30]).all()
    assert (draw_level_totals(data, 30, fold=1) != totals[:30]).any()


def test_clusters_are_the_sampling_units():
    table = pd.DataFrame({"a": np.repeat([0, 1] * 20, 25)})
    totals = draw_level_totals(encode_dataset(table, cluster=pd.Series(np.arange(1000) // 25)))
    # The binomial variance of 39 draws from 40 homogeneous clusters.
    assert (totals[:, 0] / totals.sum(axis=1)).var() == pytest.approx(0.25 / 39, rel=0.1)


def test_stratum_totals_are_constant_across_replicates():
    table = pd.DataFrame({"a": [0] * 30 + [1] * 70})
    totals = draw_level_totals(encode_dataset(table, strata=table["a"]), 50)
    assert totals == pytest.approx(np.tile([30, 70], (50, 1)))


@pytest.mark.parametrize("stratum_sizes", [[1, 1, 20], [20, 1]], ids=["two", "one"])
def test_singleton_stratum_is_resampled_with_another(stratum_sizes):
    table = pd.DataFrame({"a": np.repeat(range(len(stratum_sizes)), stratum_sizes)})
    totals = draw_level_totals(encode_dataset(table, strata=table["a"]), 50)
    assert totals[:, 1].std() > 0
    assert totals[:, :2].sum(axis=1) == pytest.approx(sum(stratum_sizes[:2]))


def test_weights_are_scaled_to_the_kish_effective_size():
    table = pd.DataFrame({"a": list("wxyz"), "w": [1, 1, 1, 9]})
    expected = table["w"].sum() ** 2 / (table["w"] ** 2).sum()
    assert sw.learn(table, weight="w").effective_size == pytest.approx(expected)


@pytest.mark.parametrize("is_clustered", [False, True])
def test_folds_partition_the_sampling_units(is_clustered):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(0, 3, (500, 3)), columns=list("abc"))
    cluster = pd.Series(rng.integers(0, 40, 500))
    data = encode_dataset(table, cluster=cluster if is_clustered else None)
    splits = [split_fold(data, 5, fold, seed=1) for fold in range(1, 6)]
    assert (sum(test.cell_count for _, test in splits) == data.cell_count).all()
    # Each fold tests a fifth of the 40 clusters, or of the 500 respondents.
    for train, test in splits:
        assert (train.cell_count + test.cell_count == data.cell_count).all()
        if is_clustered:
            train_ids, test_ids = (set(data.cell_cluster[p.cell_count > 0]) for p in (train, test))
            assert (len(train_ids), len(test_ids), train_ids & test_ids) == (32, 8, set())
        else:
            assert test.cell_count.sum() == 100
