import numpy as np

import stagewise as sw
from stagewise.trees.learning.consensus import cluster_stagings


def test_stagings_are_clustered_by_complete_linkage():
    # The middle context's dissimilarities to the two others are 0.3 and 0.4, and theirs is 0.7.
    stagings = np.array([[0] * 10, [0] * 7 + [1] * 3, [1] * 4 + [0] * 3 + [1] * 3], np.int16)
    first, middle, last = cluster_stagings(stagings, 0.5)
    assert first == middle != last
    assert len(set(cluster_stagings(stagings, 0.75))) == 1
    assert len(set(cluster_stagings(stagings, 0.25))) == 3


def test_consensus_recovers_the_true_stages_from_a_large_sample():
    truth = sw.random_tree(4, 2, seed=18)
    fit = sw.bootstrap(truth.sample(200_000, seed=1), "k2", replicates=40)
    assert sw.hamming_distance(truth, fit.consensus) == 0
    dissimilarities = fit.dissimilarity("X4", truth.dag["X4"]).to_numpy()
    stages = truth.nodes["X4"].stages.ravel()
    assert ((dissimilarities > 0.5) == (stages[:, None] != stages)).all()
